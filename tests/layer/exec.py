"""clkiln exec and its layer, with the small programs beside this file as the unmodified ones."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import support
from support import BUILD, CLKILN, POCL, SOURCE, Case, entries, main, write

HOST, OPENER, LAUNCHER = (BUILD / "tests/layer" / name for name in ("host", "opener", "launcher"))
LAYER = BUILD / "lib/layer/.libs/clkiln-layer.so"
FILL = "\nkernel void fill(global int* out) { out[get_global_id(0)] = N + get_local_size(0); }\n"
MANY = """typedef struct { int a; float b; } pair;
__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void many(global const float *restrict in, volatile global int *out, constant pair *table, local uint *room,
                 pair p, read_only image2d_t image, sampler_t sampler) { *out = N; }
"""
BUILD_FILL = ["source", "fill.cl", "build", "-DN=1"]
FAIL_ON_MISS = {"CLKILN_CACHE": "fail-on-miss"}


class Exec(Case):
    def setUp(self):
        super().setUp()
        write("fill.cl", FILL)

    def exec(self, *words, flags=(), program=HOST, **options):
        return self.clkiln("exec", "--stats", *flags, "--", program, *words, **options)

    def outcomes(self, done):
        return re.findall(r"^clkiln: (hit|miss|passed through|refused): ", done.stderr, re.M)

    def alike(self, words, *runs, env=None):
        """Each run under exec must print what the host does alone, and have these outcomes. Returns the last."""
        alone = self.call(HOST, *words, env=env).stdout
        for expected in runs:
            done = self.exec(*words, env=env)
            self.assertEqual(done.stdout, alone)
            self.assertEqual(self.outcomes(done), expected, done.stderr)
        return done

    def printed_variables(self, *flags, **options):
        return dict(line.split("=", 1) for line in self.clkiln("exec", *flags, **options).stdout.splitlines())

    def recorded(self):
        return json.loads(Path("recording/manifest.json").read_text())


class RealDriver(Exec):
    maxDiff = None

    def setUp(self):
        super().setUp()
        self.env["HOST_PLATFORM"] = support.device()["platform"]

    def new_machine(self, **more):
        """Settings under which the driver's own cache is empty."""
        self.driver_cache = Path(f"driver-{len(list(Path().glob('driver-*')))}").resolve()
        self.driver_cache.mkdir()
        return {"POCL_CACHE_DIR": str(self.driver_cache), **more}

    def assert_compiled_nothing(self, cache):
        """PoCL keeps the code for each work-group in a folder, whether it has compiled it or unpacked it from an entry."""
        held = b"".join(path.read_bytes() for path in entries(cache))
        used = [f"/{path.parent.parent.name}/{path.parent.name}/" for path in self.driver_cache.rglob("[1-9]*/*.so")]
        self.assertTrue(used)
        self.assertEqual([folder for folder in used if folder.encode() not in held], [])

    def test_the_program_cannot_tell(self):
        write("both.cl", FILL + MANY)
        words = ["source", "both.cl", "build-with-callback", "-DN=3 -cl-kernel-arg-info", "describe", "references", "fill",
                 "arguments", "many", "mistakes", "fill", "run", "fill", "64", "8"]
        done = self.alike(words, ["miss"], ["hit"])
        for seen in "'pair*'", "fill gives 11 704", "called back with the program":
            self.assertIn(seen, done.stdout)
        self.assertEqual(self.exec(*words, env=FAIL_ON_MISS).stdout, done.stdout)

    def test_the_driver_answers_what_an_entry_cannot(self):
        write("zero.cl", FILL.replace("N", "0"))
        done = self.alike(["source", "zero.cl", "build", "null", "arguments", "fill", "references", "fill"], ["miss", "passed through"])
        self.assertIn("asked for information on a kernel's arguments", done.stderr)

    def test_a_second_build_replaces_the_first_and_nothing_keeps_the_context(self):
        done = self.alike([*BUILD_FILL, "run", "fill", "8", "8", "build", "-DN=2", "run", "fill", "8", "8"], ["miss", "miss"])
        self.assertEqual(re.findall(r"gives (\d+)", done.stdout), ["9", "10"])
        done = self.alike(["watch-context", *BUILD_FILL, "release-context", "release-before-kernel", "fill", "await-context"], ["hit"])
        self.assertIn("the context is destroyed", done.stdout)

    def test_a_failed_build_is_the_drivers_own(self):
        write("bad.cl", "kernel void k() { undeclared_thing = 1; }\n")
        done = self.alike(["source", "bad.cl", "build-with-callback", "", "describe"], ["passed through"])
        self.assertIn("it does not build", done.stderr)
        self.assertRegex(self.exec("source", "bad.cl", "build", "", "log").stdout, r"(?s)build -11\n.*undeclared_thing")
        self.assertEqual(entries(), [])

    def test_the_log_of_a_hit_has_the_warnings(self):
        write("warns.cl", "\n#warning mind the gap\nkernel void k() {}\n")
        cold, warm = (self.exec("source", "warns.cl", "build", "", "log") for _ in range(2))
        self.assertEqual((self.outcomes(warm), warm.stdout), (["hit"], cold.stdout))
        self.assertRegex(warm.stdout, r":2:.*mind the gap")

    def test_separate_compiling_and_linking_pass_through(self):
        words = ["source", "fill.cl", "compile-and-link", "-DN=5", "run", "fill", "8", "8"]
        done = self.alike(words, ["passed through", "passed through"])
        self.assertRegex(done.stderr, r"(?s)clCompileProgram.*clLinkProgram")
        self.assertIn("compile -15", self.exec(*words[:4], env=FAIL_ON_MISS).stdout)

    def test_several_devices(self):
        self.skip_unless(support.driver_is(POCL), "only PoCL has two devices on demand")
        two = {"POCL_DEVICES": "basic pthread"}
        on_both = ["run", "fill", "8", "8", "device", "1", "run", "fill", "8", "4"]
        done = self.alike([*BUILD_FILL, "describe", "references", "fill", *on_both], ["miss", "miss"], ["hit", "hit"], env=two)
        self.assertEqual(re.findall(r"gives (\d+)", done.stdout), ["9", "5"])
        on_second = ["source", "fill.cl", "device", "1", "build-for-device", "-DN=1", "run", "fill", "8", "4"]
        self.alike(on_second, ["hit"], env=two)

    def test_a_sub_device(self):
        self.skip_unless(support.driver_is(POCL), "only PoCL is known to divide its device")
        words = ["sub-device", "source", "fill.cl", "build-with-callback", "-DN=1", "run", "fill", "8", "8"]
        self.assertIn("status 0\nfill gives 9", self.alike(words, ["miss"], ["hit"]).stdout)

    def test_entries_become_ready_to_launch_though_nothing_is_released(self):
        words = [*BUILD_FILL, "run", "fill", "64", "16", "run", "fill", "70000", "0", "end", "thread"]
        first = self.exec(*words, env=self.new_machine())
        if support.driver_is(POCL):
            self.assertEqual([entry["code"] for entry in self.json("cache", "list")], ["native"])
            shutil.copytree("cache", "shipped")
        self.assertEqual(self.exec(*words, env=self.new_machine(**FAIL_ON_MISS)).stdout, first.stdout)
        if support.driver_is(POCL):
            self.assert_compiled_nothing("shipped")

    def test_a_programs_own_binary_becomes_ready_to_launch(self):
        self.skip_unless(support.driver_is(POCL), "the fake driver stands for NVIDIA's, and the others have nothing to add")
        self.call(HOST, *BUILD_FILL, "save", "own.bin", env=self.new_machine())
        words = ["binary", "own.bin", "build", "", "describe", "run", "fill", "64", "32", "save", "again.bin"]
        self.alike(words, ["miss"], env=self.new_machine())
        self.assertEqual(self.outcomes(self.exec(*words, env=self.new_machine(**FAIL_ON_MISS))), ["hit"])
        self.assert_compiled_nothing("cache")
        self.assertEqual(Path("again.bin").read_bytes(), Path("own.bin").read_bytes())

    def test_a_recording_becomes_a_system_cache(self):
        write("inc/n.h", "#define N 0\n")
        write("uses.cl", '#include "n.h"' + FILL)
        write("idle.cl", "kernel void idle() {}\n")
        words = ["source", "idle.cl", "build", "", "source", "uses.cl", "build", f'-I "{self.folder}/inc" -cl-mad-enable',
                 "run", "fill", "64", "16", "run", "fill", "1001", "0"]
        recorded = self.exec(*words, flags=["--record", "recording"])
        idle, uses = self.recorded()["programs"]
        chosen = int(re.findall(r"gives (\d+)", recorded.stdout)[1])
        self.assertEqual((uses["options"], list(uses["headers"]), idle["launches"]), ("-cl-mad-enable", ["n.h"], []))
        self.assertEqual([launch["local"] for launch in uses["launches"]],
                         [[chosen, 1, 1] if support.driver_is(POCL) else "unknown", [16, 1, 1]])

        staged = {"DESTDIR": f"{self.folder}/root"}
        self.clkiln("precompile", "recording/manifest.json", "--system", env=self.new_machine(**staged))
        self.clkiln("precompile", "recording/manifest.json", "--system", "--check", env=staged)
        system = next(Path("root").resolve().rglob("*.entry")).parent
        shutil.rmtree("cache")
        done = self.exec(*words, "save", "own.bin", env=self.new_machine(CLKILN_SYSTEM_PATH=str(system), **FAIL_ON_MISS))
        self.assertEqual((done.stdout, self.outcomes(done)), (recorded.stdout, ["hit", "hit"]))
        if support.driver_is(POCL):
            self.assert_compiled_nothing(system)
            self.assertEqual(list(self.driver_cache.rglob("fill/0-0-0/*.so")), [], "asking for the binary made PoCL compile")
        done = self.alike(["binary", "own.bin", "build", "", "run", "fill", "64", "16"], ["passed through"], env=self.new_machine())
        self.assertIn(done.stdout, recorded.stdout)

    def test_a_trace_has_every_process_and_does_not_show(self):
        run = [*BUILD_FILL, "run", "fill", "64", "8"]
        words = [*run, "queues", "exec", *run, "fork", *run]
        self.assertEqual(self.exec(*words, flags=["--trace", "trace.json"]).stdout, self.call(HOST, *words).stdout)
        events = [event for event in json.loads(Path("trace.json").read_text()) if event["ph"] == "X"]
        named = [f"{event['cat']} {event['name']}" for event in events]
        self.assertEqual({name: named.count(name) for name in named},
                         {"compile fill.cl": 1, "disk hit fill.cl": 2, "launch fill": 3, "transfer write": 3, "transfer read": 3,
                          "transfer fill": 4, "transfer map": 4, "transfer unmap": 4})
        self.assertEqual(len({event["pid"] for event in events}), 2)
        compiled, launched = (events[named.index(name)] for name in ("compile fill.cl", "launch fill"))
        self.assertTrue(compiled["ts"] + compiled["dur"] < launched["ts"] < time.monotonic() * 1e6 and launched["dur"] > 0)

    def test_a_program_that_uses_clkiln_is_cached_once(self):
        write("fill.cl", FILL.replace("fill", "ours"))
        words = ["run", "fill.cl", "ours", "-D", "N=2", "--global", "8", "--local", "8", "out:ptr:1x8:s32=out.npy"]
        for _ in range(2):
            done = self.exec(*words, program=CLKILN, flags=["--record", "recording", "--trace", "trace.json"])
            self.assertEqual(set(self.outcomes(done)), {"passed through"})
            self.assertEqual(Path("out.npy").read_bytes()[-32:], (10).to_bytes(4, "little") * 8)
        self.exec(*words, program=CLKILN, env=FAIL_ON_MISS)
        self.assertEqual([entry["source"] for entry in self.json("cache", "list")].count("fill.cl"), 1)
        self.assertNotIn("omitted", self.recorded())
        self.assertEqual([event["name"] for event in json.loads(Path("trace.json").read_text())].count("ours"), 1)


class FakeDriver(Exec):
    def setUp(self):
        super().setUp()
        self.use_fake_driver()


class Cache(FakeDriver):
    def test_the_cache_is_the_librarys(self):
        self.exec(*BUILD_FILL)
        self.assertIn("from the cache", self.clkiln("build", "fill.cl", "-D", "N=1").stdout)
        self.clkiln("build", "fill.cl", "-D", "N=2", "--binary-path", "other")
        done = self.exec("cd", "/", "source", self.folder / "fill.cl", "build", "-D N=2", flags=["--binary-path", "other"])
        self.assertEqual((self.outcomes(done), self.compiles()), (["hit"], 2))

    def test_stats_give_reasons_and_the_time_saved(self):
        self.assertRegex(self.exec(*BUILD_FILL, env={"FAKE_CL_COMPILE_MS": "300"}).stderr, "miss: fill.cl .*no entry is for this source")
        summary = self.exec(*BUILD_FILL, "build", "-DN=2", "il", "fill.cl", "build", "").stderr
        self.assertRegex(summary, "miss: fill.cl .*'-D N=2', and were '-D N=1'")
        self.assertRegex(summary, "passed through: .*IL")
        self.assertGreater(float(re.search(r"1 hit, 1 miss, 1 passed through; (\S+) s of compiling saved", summary)[1]), 0.1)
        self.assertEqual(self.clkiln("exec", HOST, *BUILD_FILL).stderr, "")

    def test_modes(self):
        for mode, outcome in ("off", "passed through"), ("read-only", "miss"), ("fail-on-miss", "refused"):
            self.assertEqual((self.outcomes(self.exec(*BUILD_FILL, env={"CLKILN_CACHE": mode})), entries()), ([outcome], []))
        self.assertEqual(self.compiles(), 2)
        done = self.exec("source", "fill.cl", "build-with-callback", "", "log", "il", "fill.cl", "build", "", env=FAIL_ON_MISS)
        self.assertRegex(done.stdout, r"(?s)status -2\nlog: fill.cl is not cached.*fail-on-miss.*build -11")
        self.assertIn("warning: fill.cl is not cached", done.stderr)
        self.exec(*BUILD_FILL)
        for mode, outcome in ("off", "passed through"), ("read-only", "hit"), ("fail-on-miss", "hit"):
            self.assertEqual(self.outcomes(self.exec(*BUILD_FILL, env={"CLKILN_CACHE": mode})), [outcome])

    def test_an_edited_header_misses(self):
        write("uses.cl", "#include <n.h>" + FILL)
        for value, outcome in (1, "miss"), (1, "hit"), (2, "miss"):
            write("my headers/n.h", f"#define N {value}\n")
            self.assertEqual(self.outcomes(self.exec("source", "uses.cl", "build", '-I"my headers"')), [outcome])

    def test_pyopencls_random_ending_is_not_in_the_key(self):
        for digit, after, outcome in ("1", "", "miss"), ("2", "", "hit"), ("3", " int more;", "miss"):
            write("a.cl", f"{FILL}\n\n__constant int pyopencl_defeat_cache_{digit * 32} = 0;{after}")
            self.assertEqual(self.outcomes(self.exec("source", "a.cl", "build", "")), [outcome])

    def test_what_the_driver_might_read_differently_passes_through(self):
        write("n.h", "")
        write("inc/n.h", "")
        for text, options, reason in [("#include <n.h>", "-I inc", "working folder"), ('#include "n.h"', "", "working folder"),
                                      ("", '-D N="1"', "quotes"), ("", "-DN='a'", "quotes"), ("int d = __DATE__;", "", "date"),
                                      ("#include <clkiln/mat.clh>", "", "own copy"), ("", "stray", "not an option")]:
            write("a.cl", text + FILL)
            self.assertRegex(self.exec("source", "a.cl", "build", options).stderr, f"passed through: fill.cl .*{reason}")
        self.assertEqual(entries(), [])
        write("a.cl", "#include <n.h>" + FILL)
        self.assertEqual(self.outcomes(self.exec("source", "a.cl", "build", "-I .")), ["miss"])

    def test_nvidias_sources_and_binaries_become_machine_code(self):
        self.use_fake_driver(platform="NVIDIA CUDA")
        self.env["LD_LIBRARY_PATH"] = str(BUILD / "tests/driver/.libs")
        self.call(HOST, *BUILD_FILL, "save", "own.bin")
        words = [*BUILD_FILL, "binary", "own.bin", "build", "", "save", "again.bin", "end", "_exit"]
        self.alike(words, ["miss", "miss"], ["hit", "hit"])
        self.assertEqual([entry["code"] for entry in self.json("cache", "list")], ["native", "native"])
        self.assertEqual(Path("again.bin").read_bytes(), Path("own.bin").read_bytes())
        write("fill.cl", FILL + "\n")
        self.call(HOST, *BUILD_FILL, "save", "own.bin")
        self.assertRegex(self.exec("binary", "own.bin", "build", "", env=FAIL_ON_MISS).stderr, "passed through: .*: no entry is for this binary")
        self.assertEqual(self.outcomes(self.exec("binary", "own.bin", "build", "")), ["miss"])

    def test_threads(self):
        self.assertEqual(self.outcomes(self.exec("build-in-threads", "fill.cl")).count("hit"), 78)
        self.assertEqual(self.compiles(), 2)


class Trouble(FakeDriver):
    words = [*BUILD_FILL, "run", "fill", "8", "8", "release"]

    def test_a_cache_that_cannot_be_used(self):
        write("file", "")
        self.assertIn("warning", self.alike(self.words, ["miss"], env={"CLKILN_BINARY_PATH": "file/cache"}).stderr)
        self.assertIn("CLKILN_CACHE is 'maybe'", self.alike(self.words, [], env={"CLKILN_CACHE": "maybe"}).stderr)
        self.assertIn("the recording in", self.alike(self.words, ["miss"], env={"CLKILN_RECORD": "file/recording"}).stderr)
        write(entries()[0], entries()[0].read_bytes()[:-9])
        self.alike(self.words, ["miss"], ["hit"])

    def test_a_driver_that_refuses_its_binaries(self):
        for refusal in "1234":
            self.alike(self.words, ["miss"], ["miss"], ["miss"], env={"FAKE_CL_REFUSAL": refusal, "CLKILN_BINARY_PATH": refusal})

    def test_no_failure_of_the_layers_own_calls_reaches_the_program(self):
        def failures(env, is_cold=False):
            outputs = []
            for call in range(1, 180):
                if is_cold:
                    shutil.rmtree("cache", ignore_errors=True)
                done = subprocess.run([HOST, *self.words], env={**env, "FAKE_CL_FAIL_CALL": str(call)}, capture_output=True, text=True)
                self.assertIn(done.returncode, (0, 1), done.stderr)
                self.assertEqual(done.stderr, "")
                outputs.append(done.stdout)
            return {output for output in outputs if output != outputs[-1]}

        alone, layered = failures(self.env), {**self.env, **self.printed_variables()}
        with_own_build = {output for output in alone if "build 0" in output or "build" not in output}
        self.assertLess(with_own_build, alone)
        self.assertEqual(failures(layered, is_cold=True), with_own_build)
        self.assertEqual(failures(layered), with_own_build)


class Recording(FakeDriver):
    def test_however_the_program_ends(self):
        for ending, status in ([], 0), (["end", "thread"], 0), (["end", "_exit"], 0), (["end", "kill"], -signal.SIGKILL):
            shutil.rmtree("recording", ignore_errors=True)
            self.exec(*BUILD_FILL, "run", "fill", "64", "16", *ending, flags=["--record", "recording"], status=status)
            self.assertEqual(self.recorded()["programs"][0]["launches"], [{"kernel": "fill", "local": [16, 1, 1]}])

    def test_children_in_other_folders(self):
        words = [["source", self.folder / "fill.cl", "build", f"-DN={n}"] for n in range(3)]
        self.exec(*words[0], "cd", "/", "fork", *words[1], "exec", *words[2], env={"CLKILN_RECORD": "recording", "CLKILN_CACHE": "off"})
        self.assertEqual([program["options"] for program in self.recorded()["programs"]], ["-D N=0", "-D N=1", "-D N=2"])

    def test_programs_with_no_source_are_named(self):
        write("other.cl", "\nkernel void other() {}\n")
        self.call(HOST, *BUILD_FILL, "save", "own.bin")
        self.exec("binary", "own.bin", "build", "", "il", "other.cl", "build", "", flags=["--record", "recording"])
        self.assertRegex(self.clkiln("precompile", "recording/manifest.json", "--check", status=1).stdout,
                         r"not covered: fill.bin .*no source.*\nnot covered: other .*IL")

    def test_the_manuals_package(self):
        scripts = re.findall(r"^```shell\n(.*?)^```", (SOURCE / "docs/exec.md").read_text(), re.M | re.S)
        wrapper, postinst = (script.replace("/usr/libexec/app/app", str(HOST)).replace("/usr/share/app/kernels", "recording")
                             for script in scripts)
        self.exec(*BUILD_FILL, flags=["--record", "recording", "--binary-path", "packager"])
        self.env.update(PATH=f"{CLKILN.parent}:{self.env['PATH']}", DESTDIR=f"{self.folder}/root")
        self.assertNotIn("app:", self.call("sh", "-c", postinst, "postinst", "configure", env={"FAKE_CL_DEVICES": "none"}).stderr)
        self.call("sh", "-c", postinst, "postinst", "triggered")
        system = {"CLKILN_SYSTEM_PATH": str(entries(next(Path("root").rglob("ledger")).parent)[0].parent), **FAIL_ON_MISS}
        self.assertEqual(self.call("sh", "-c", wrapper, "app", *BUILD_FILL, env=system).stdout, "build 0\n")


class Loaders(FakeDriver):
    def setUp(self):
        """cuda/ has a loader that ignores layers, as the CUDA toolkit's does."""
        super().setUp()
        self.loader = Path(re.search(r"libOpenCL.so.1 => (\S+)", self.call("ldd", HOST).stdout)[1])
        write("cuda/libOpenCL.so.1", self.loader.read_bytes().replace(b"OPENCL_LAYERS", b"OPENCL_LAYERX"))
        os.symlink("libOpenCL.so.1", "cuda/libOpenCL.so")
        self.cuda = {"LD_LIBRARY_PATH": f"{self.folder}/cuda"}

    def test_a_linked_loader_that_ignores_layers(self):
        self.call(HOST, *BUILD_FILL, env={**self.cuda, "OPENCL_LAYERS": str(LAYER)})
        self.assertEqual(entries(), [])
        self.alike([*BUILD_FILL, "run", "fill", "8", "8", "fork", *BUILD_FILL], ["miss", "hit"], env=self.cuda)
        nested = self.clkiln("exec", "--", CLKILN, "exec", "--stats", HOST, *BUILD_FILL, env=self.cuda)
        self.assertEqual(self.outcomes(nested), ["hit"])
        scrubbed = self.exec("-u", "CLKILN_LAYER_LOADERS", HOST, *BUILD_FILL, program="env", env=self.cuda)
        self.assertEqual(self.outcomes(scrubbed), ["hit"])

    def test_dlopen(self):
        self.assertEqual(self.outcomes(self.exec("libOpenCL.so.1", program=OPENER)), ["miss"])
        for name in "libOpenCL.so", "libOpenCL.so.1":
            self.assertEqual(self.outcomes(self.exec(name, program=OPENER, env=self.cuda)), ["hit"])
        os.remove("cuda/libOpenCL.so")
        os.rename("cuda/libOpenCL.so.1", "cuda/libOpenCL.so")
        for name in "libOpenCL.so", "libOpenCL.so.1":
            self.assertEqual(self.outcomes(self.exec(name, program=OPENER, env=self.cuda)), ["hit"])

    def test_two_loaders_in_one_process(self):
        self.skip_unless(b"OPENCL_LAYERS" in self.loader.read_bytes(), "this machine's loader ignores layers")
        shutil.copy(self.loader, "bundled.so")
        self.assertEqual(self.outcomes(self.exec("./bundled.so", self.loader, program=OPENER)), ["miss", "hit"])

    def test_a_loader_in_the_programs_own_search_path(self):
        write("a.c", "int clGetPlatformIDs(int, void *, void *);\nint main(void) { return clGetPlatformIDs(0, 0, &(int){0}); }\n")
        self.env["ASAN_OPTIONS"] = f"{self.env.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0"
        for tags in "enable", "disable":
            self.call("sh", "-c", f"{os.environ['TEST_CC']} a.c cuda/libOpenCL.so.1 -Wl,--{tags}-new-dtags,-rpath,'$ORIGIN/cuda'")
            self.assertIn("0 hits", self.exec(program="./a.out").stderr)

    def test_no_effect_is_explained(self):
        def cause(*command, **options):
            return re.search("exec had no effect on .*?: (.*)", self.clkiln("exec", *command, **options).stderr)[1]

        self.assertIn("by its full path", cause(OPENER, self.folder / "cuda/libOpenCL.so.1"))
        self.assertIn("no OpenCL call", cause("true"))
        if b"OPENCL_LAYERS" in self.loader.read_bytes():  # with another loader, exec does without that variable
            self.assertIn("cleared its environment", cause("env", "-u", "OPENCL_LAYERS", HOST))
        os.mkdir("none")
        self.assertIn("no OpenCL driver", cause(HOST, status=1, env={"OCL_ICD_VENDORS": f"{self.folder}/none"}))
        write("a.c", "int main(void) { return 0; }\n")
        self.call("cc", "-static", "a.c")
        self.assertIn("statically", cause("./a.out"))
        if os.geteuid() == 0:
            os.chown("a.out", 1, 1)
            os.chmod("a.out", 0o4755)
            self.assertIn("set-user-ID", self.call(LAUNCHER, "./a.out").stdout)

    def test_a_service_sets_the_printed_variables(self):
        for env in {}, self.cuda:
            variables = self.printed_variables("--binary-path", "service", env={**env, "OPENCL_LAYERS": "other.so"})
            self.assertEqual(variables["OPENCL_LAYERS"], f"{LAYER.resolve()}:other.so")
            self.call(HOST, *BUILD_FILL, env={**variables, "CLKILN_LAYER_STATS": "stats"})
        self.assertEqual([json.loads(line)["outcome"] for line in Path("stats").read_text().splitlines()], ["miss", "hit"])
        self.call(LAUNCHER, HOST, *BUILD_FILL, env={"CLKILN_BINARY_PATH": "service", **self.cuda})
        self.assertEqual((self.compiles(), len(entries("service"))), (1, 1))
        self.assertIn("OPENCL_LAYERS=", self.clkiln("exec", "--print-env", "false").stdout)

    def test_the_layer_links_no_loader(self):
        self.assertNotIn("libOpenCL", self.call("objdump", "-p", LAYER).stdout)
        self.assertEqual(re.findall(r"\bcl[A-Z]\w*|\w*kiln\w*", self.call("nm", "-D", LAYER).stdout),
                         ["clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties"])


class Process(FakeDriver):
    def test_status_streams_and_arguments_are_the_programs(self):
        done = self.exec("-c", 'cat; printf "[%s]" "$@"; exit 42', "sh", "-1", "--stats", "--", "", program="sh", input="in", status=42)
        self.assertEqual(done.stdout, "in[-1][--stats][--][]")
        self.assertEqual(self.clkiln("exec", "printf", "%s", "--help").stdout, "--help")
        self.exec("-c", "kill -SEGV $$", program="sh", status=-signal.SIGSEGV)

    def test_a_program_that_cannot_start(self):
        self.refused(["exec", "--", "no-such-program"], "cannot run no-such-program", status=127)
        self.refused(["exec", "--", "./fill.cl"], "Permission denied", status=126)
        self.refused(["exec", "--trace", "no/trace.json", "--", "touch", "ran"], "cannot write no/trace.json")
        self.refused(["exec", "--stats"], "needs a program", status=2)
        self.assertFalse(Path("ran").exists())

    def test_signal_settings_are_inherited(self):
        def ignore_and_block():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

        # Not through libtool's wrapper, which is a shell script.
        program = BUILD / ".libs/clkiln" if CLKILN == BUILD / "clkiln" else CLKILN
        command = ["grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"]
        done = self.call(program, "exec", *command, preexec_fn=ignore_and_block, env={"LD_LIBRARY_PATH": str(BUILD / ".libs")})
        self.assertEqual(done.stdout, self.call(*command, preexec_fn=ignore_and_block).stdout)

    def test_signals_reach_the_program(self):
        os.mkdir("tmp")
        script = "trap 'exit 7' TERM; trap 'echo one' USR1; echo ready; while :; do sleep 0.02; done"
        for last, status in (signal.SIGTERM, 7), (signal.SIGALRM, -signal.SIGALRM), (signal.SIGKILL, -signal.SIGKILL):
            self.assertEqual(os.listdir("tmp"), [])
            with subprocess.Popen([CLKILN, "exec", "sh", "-c", script], env={**self.env, "TMPDIR": f"{self.folder}/tmp"},
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
                self.assertEqual(process.stdout.readline(), b"ready\n")
                process.send_signal(signal.SIGUSR1)
                self.assertEqual(process.stdout.readline(), b"one\n")
                process.send_signal(last)
                # The pipe closes only when the program has ended too.
                self.assertEqual((process.communicate(timeout=60)[0], process.returncode), (b"", status))

    def test_without_a_temporary_folder_the_cache_still_serves(self):
        for _ in range(2):
            self.assertIn("needs a temporary folder", self.exec(*BUILD_FILL, env={"TMPDIR": "/no/such/folder"}).stderr)
        self.assertEqual(self.compiles(), 1)


main()
