"""clkiln inspect, and the same figures in a sweep."""

import csv
import re
import shutil

from support import INTEL, POCL, Case, device, driver_is, main, write

NVIDIA = "NVIDIA CUDA"
RESOURCES = ("max_work_group", "local_memory", "private_memory", "registers", "spills", "spill_loads")

# One name starts with the other. `held` has N values alive at once, and an array that only memory can index.
KERNELS = """
#include <clkiln/mat.clh>
typedef struct { float a, b; } pair;
kernel __attribute__((reqd_work_group_size(8, 4, 1)))
void held_tile(MAT_IN_NO_SIZE(float, in), constant pair *pairs, local int *spare, global float4 *out)
{
    local float tile[4][80];
    tile[get_local_id(1)][get_local_id(0)] = AT(in, get_global_id(1), get_global_id(0)) * pairs->b;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[3 - get_local_id(1)][7 - get_local_id(0)] * 1234.5f;
}

kernel void held(global float *data, int rounds)
{
    float x[N];
    _Pragma("unroll") for (int i = 0; i < N; i++) x[i] = data[i];
    for (int round = 0; round < rounds; round++)
        _Pragma("unroll") for (int i = 0; i < N; i++) x[i] = x[i] * x[(i + 7) % N] + round;
    float sum = 0;
    _Pragma("unroll") for (int i = 0; i < N; i++) sum += x[i];
    data[512 + get_global_id(0)] = rounds ? sum : 0;
}
"""


def figures(kernel):
    return {name: kernel[name] for name in RESOURCES}


class Inspect(Case):
    def setUp(self):
        super().setUp()
        write("k.cl", KERNELS)

    def inspect(self, *words, **options):
        return {kernel["name"]: kernel for kernel in self.json("inspect", "k.cl", *words, **options)["kernels"]}

    def test_the_same_answers_cold_and_from_each_state_of_the_cache(self):
        cold = self.inspect("-DN=4")
        tile = cold["held_tile"]
        self.assertEqual(list(cold), ["held", "held_tile"])
        self.assertEqual([(p["name"], p["type"], p["address_space"]) for p in tile["parameters"]],
                         [("in", "float*", "global"), ("in_step", "int", "private"), ("in_offset", "int", "private"),
                          ("pairs", "pair*", "constant"), ("spare", "int*", "local"), ("out", "float4*", "global")])
        self.assertEqual((tile["required_work_group"], cold["held"]["required_work_group"]), ([8, 4, 1], None))
        self.assertGreaterEqual(cold["held"]["max_work_group"], 32)
        if tile["local_memory"] is not None:
            self.assertIn(tile["local_memory"], range(4 * 80 * 4, 4 * 80 * 4 + 129))
            self.assertEqual(cold["held"]["local_memory"], 0)
        if device()["type"] == "cpu":
            self.assertEqual((tile["registers"], tile["spills"]), (None, None))

        only_cached = {"CLKILN_CACHE": "fail-on-miss"}
        self.assertEqual(self.inspect("-DN=4", env=only_cached), cold)
        self.clkiln("run", "k.cl", "held", "-DN=4", "--global", "64", "out:ptr:1024:f32=a.npy", "1")
        self.assertEqual(self.inspect("-DN=4", env=only_cached), cold)
        self.assertEqual(self.inspect("held", "-DN=4"), {"held": cold["held"]})

        done = self.clkiln("inspect", "k.cl", "-DN=4")
        self.assertEqual(done.stderr, "")
        self.assertRegex(done.stdout, r"(?s)\nheld\n.*at most \d+.*\nheld_tile\n.* 0  global const float \*in\n.*must be 8x4x1")
        self.assertRegex(done.stdout, rf"registers +{tile['registers'] or 'the driver does not tell'}")

    def test_assembly_of_one_kernel_and_of_all(self):
        self.skip_unless(driver_is(NVIDIA) or (device()["type"] == "cpu" and (driver_is(POCL) or driver_is(INTEL))),
                         "the driver gives no assembly")
        instruction = r"\bfma\.rn\.f32" if driver_is(NVIDIA) else r"(?m)^ +[0-9a-f]+:\t\w+"
        # A launch makes the entry ready, which drops the code of the other kernel on PoCL, and the PTX on NVIDIA.
        self.clkiln("run", "k.cl", "held", "-DN=4", "--global", "64", "--local", "32", "out:ptr:1024:f32=a.npy", "1")
        one, everything = (self.clkiln("inspect", "k.cl", *name, "-DN=4", "--asm").stdout for name in (["held"], []))
        self.assertRegex(one, instruction)
        self.assertRegex(one, r"\bheld\b")
        self.assertNotRegex(one, r"(entry |<|# )held_tile\b")
        self.assertRegex(everything, r"(entry |<|# )held_tile\b")
        self.assertEqual(self.inspect("held", "-DN=4", "--asm")["held"]["assembly"], one)
        if driver_is(POCL):
            self.assertIn("# held, for the work-group 32-1-1", one)
        if not driver_is(NVIDIA):
            self.refused(["inspect", "k.cl", "held", "-DN=4", "--asm"], "objdump", "binutils", env={"PATH": "/absent"})

    def test_mistakes_are_named(self):
        self.use_fake_driver()
        write("k.cl", "kernel void first(int a) {}\nkernel void second(int a) {}\n")
        self.refused(["inspect"], "name a file", status=2)
        self.refused(["inspect", "k.cl", "first", "second"], "Too many arguments", status=2)
        self.refused(["inspect", "absent.cl"], "absent.cl: No such file")
        for flags in ([], ["--json"], ["--asm"]):
            self.assertEqual(self.refused(["inspect", "k.cl", "third", *flags], "first, second").stdout, "")
        self.refused(["inspect", "k.cl", "--asm"], "gives no assembly")
        self.assertIsNone(self.inspect("--asm")["first"]["assembly"])

    def test_a_sweep_carries_the_same_figures(self):
        write("k.cl", "kernel void k(global int *out) {\n local int tile[N]; tile[get_local_id(0)] = 1;\n"
                      " barrier(CLK_LOCAL_MEM_FENCE); out[get_global_id(0)] = tile[7 - get_local_id(0)] + (N > 100); }\n")
        sweep = ["sweep", "k.cl", "k", "out:ptr:64:s32=a.npy", "--global", "64", "--local", "8", "--vary", "N=64,256,-1",
                 "--no-store"]
        write("first.json", self.clkiln(*sweep, "--json", "--csv", "a.csv").stdout)
        variants = self.json(*sweep, "--merge", "first.json")["variants"]
        self.assertEqual([variant["status"] for variant in variants], ["ok", "build-failed", "wrong-output"])
        expected = [figures(self.inspect("-DN=64")["k"]), dict.fromkeys(RESOURCES), figures(self.inspect("-DN=256")["k"])]
        self.assertEqual([figures(variant) for variant in variants], expected)
        with open("a.csv") as file:
            self.assertEqual([{name: int(row[name]) if row[name] else None for name in RESOURCES}
                              for row in csv.DictReader(file)], expected)

        heading, *rows = self.clkiln(*sweep, "--merge", "first.json").stdout.splitlines()[1:5]
        known = [name for name in RESOURCES[:5] if expected[0][name] is not None]
        self.assertEqual([word in heading for word in ("group", "local", "private", "registers", "spills")],
                         [name in known for name in RESOURCES[:5]])
        for row, values in zip(rows, expected):
            self.assertEqual(row[:heading.index("variant")].split()[-len(known):],
                             ["-" if values[name] is None else str(values[name]) for name in known])

    def test_registers_and_spills_agree_with_ptxas(self):
        self.skip_unless(driver_is(NVIDIA) and shutil.which("ptxas"), "it needs NVIDIA's driver, and ptxas")
        spills = []
        for options, limit in (("-DN=4", []), ("-DN=100", []), ("-DN=400", []),
                               ("-DN=100 -cl-nv-maxrregcount=32", ["--maxrregcount=32"])):
            cold = self.inspect("--options", options)
            for name, kernel in cold.items():
                ptx = self.clkiln("inspect", "k.cl", name, "--options", options, "--asm").stdout
                write("k.ptx", ptx)
                report = self.call("ptxas", "-v", "-arch", re.search(r"\.target (\w+)", ptx)[1], *limit, "k.ptx").stderr
                self.assertEqual([kernel[key] for key in ("private_memory", "spills", "spill_loads", "registers")],
                                 [int(re.search(rf"(\d+) {words}", report)[1]) for words in
                                  ("bytes stack frame", "bytes spill stores", "bytes spill loads", "registers")], options)
            self.assertEqual(self.inspect("--options", options, env={"CLKILN_CACHE": "fail-on-miss"}), cold)
            self.assertEqual(self.inspect("--options", options, "--binary-path", "only-the-driver-is-warm"), cold)
            spills.append(cold["held"]["spills"] > 0)
        self.assertEqual(spills, [False, False, True, True])
        self.assertIsNotNone(self.inspect("--options", "-DN=4 -cl-nv-verbose")["held"]["registers"])


main()
