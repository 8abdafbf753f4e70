"""clkiln precompile, recording and embedding."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
from support import BUILD, CLKILN, EXAMPLES, PLAIN_KERNEL, POCL, RUSTICL, SOURCE, Case, device, driver_is, entries, main, write


def manifest(**fields):
    return {"programs": [{"source": "a.cl", **fields}]}


def compiler(*files):
    return [*os.environ["TEST_CC"].split(), "-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-DCL_TARGET_OPENCL_VERSION=120",
            *files, f"-I{SOURCE}/include", f"-L{BUILD}/.libs", f"-Wl,-rpath,{BUILD}/.libs", "-lclkiln"]


class WithFakeDriver(Case):
    def setUp(self):
        super().setUp()
        self.use_fake_driver()
        write("kernels/a.cl", "#include <h.h>\n" + PLAIN_KERNEL)
        write("kernels/inc/h.h", "// one")

    def precompile(self, *flags, defines=None, **options):
        if defines is not None:
            write("kernels/m.json", manifest(include=["inc"], options="-cl-mad-enable", defines=defines))
        return self.clkiln("precompile", "kernels/m.json", *flags, **options)

    def test_values_multiply_and_only_what_is_missing_is_built(self):
        done = self.precompile(defines={"T": ["uchar", "unsigned int"], "N": [1, 0.1, None], "ON": True})
        self.assertIn("6 built, 0 already there, 0 failed", done.stdout)
        self.assertIn("from the cache", self.clkiln("build", "kernels/a.cl", "-Ikernels/inc", "-DN=0.1", "-DON", "-D", "T=unsigned int",
                                                    "--options", "-cl-mad-enable").stdout)
        entries()[0].write_bytes(b"")
        self.assertIn("1 built, 5 already there", self.precompile().stdout)
        self.assertEqual(self.compiles(), 7)

    def test_one_device_or_all(self):
        self.env["FAKE_CL_DEVICES"] = "cpu,old,dgpu"
        self.precompile("--device", "cpu", defines={"N": [1, 2]})
        self.assertIn("2 built, 2 already there", self.precompile("--all-devices").stdout)
        self.assertEqual({d["device"]: d["portable"] for d in self.json("cache", "list", "--devices")}, {"Fake cpu": 2, "Fake dgpu": 2})

    def test_no_device_has_its_own_status(self):
        self.precompile(defines={}, env={"FAKE_CL_DEVICES": "none"}, status=3)
        os.remove("vendors/fake.icd")
        self.precompile(status=3)

    def test_a_failed_crashed_or_hung_build_is_reported_and_the_rest_go_on(self):
        write("kernels/m.json", {"programs": [{"source": "a.cl", "include": "inc", "defines": {name: [1, 0]}}
                                              for name in ("FAKE_CRASH", "FAKE_REJECT", "FAKE_HANG")]})
        done = self.precompile("-j", "2", "--timeout", "3", status=1)
        self.assertIn("3 built, 0 already there, 3 failed", done.stdout)
        self.assertRegex(done.stderr, r"FAKE_CRASH=1 .*crashed \(Aborted\):\nfake compiler: internal error")
        self.assertRegex(done.stderr, "FAKE_REJECT=1 .*CL_BUILD_PROGRAM_FAILURE")
        self.assertRegex(done.stderr, "FAKE_HANG=1 .*in time")

    def test_an_interruption_loses_no_finished_entry(self):
        write("kernels/m.json", manifest(include="inc", options="-cl-mad-enable", defines={"N": [1, 2, 3], "FAKE_HANG": [0, 1]}))
        process = subprocess.Popen([CLKILN, "precompile", "kernels/m.json", "-j", "1"], env={**self.env, "TMPDIR": str(self.folder)},
                                   start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        while self.compiles() < 4 and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        self.assertIn("3 to go", process.communicate()[1])
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual(list(self.folder.glob("clkiln-*")), [])
        self.assertIn("0 built, 3 already there", self.precompile(defines={"N": [1, 2, 3], "FAKE_HANG": 0}).stdout)

    def test_check_builds_nothing_and_names_what_is_stale(self):
        self.precompile("--check", defines={"N": [1, 2]}, status=1)
        self.assertFalse(Path("cache").exists())
        self.precompile()
        self.precompile("--check")
        self.env["FAKE_CL_DRIVER_VERSION"] = "2.0"
        report = self.precompile("--check", status=1).stdout
        for n in (1, 2):
            self.assertIn(f"missing or stale: a.cl -D N={n} [Fake dgpu]: device: driver version is '2.0', and was '1.0'", report)
        self.assertEqual(self.compiles(), 2)
        self.clkiln("run", "kernels/a.cl", "k", "-Ikernels/inc", "-DN=1", "out:ptr:1x1:s32=out.npy",
                    env={"CLKILN_SYSTEM_PATH": "cache", "CLKILN_BINARY_PATH": "own"})
        self.assertEqual(len(entries("own")), 1)

    def test_shards_cover_the_work_once_from_0_or_from_1(self):
        for first in (0, 1):
            for shard in range(first, first + 3):
                self.precompile("--shard", f"{shard}/3", "--binary-path", f"shared{first}", defines={"N": list(range(10))})
            self.assertEqual((len(entries(f"shared{first}")), self.compiles()), (10, 10 + 10 * first))
        self.precompile("--shard", "4/3", status=2)

    def test_a_system_cache_goes_under_destdir_for_all_to_read(self):
        self.precompile("--binary-path", "/var/cache/app", defines={}, env={"DESTDIR": "stage"}, umask=0o077)
        self.assertEqual([path.stat().st_mode & 0o777 for path in (Path("stage/var"), Path("stage/var/cache/app"), *entries("stage/var/cache/app"))],
                         [0o755, 0o755, 0o644])
        self.precompile("--system", env={"DESTDIR": "root"}, umask=0)
        self.assertEqual([path.stat().st_mode & 0o777 for path in Path("root").rglob("*.entry")], [0o644])

    def test_a_terminal_gets_a_progress_bar(self):
        self.assertNotIn("\r", self.precompile("--binary-path", "other", defines={"N": [1, 2]}).stderr)
        screen, terminal = pty.openpty()
        subprocess.run([CLKILN, "precompile", "kernels/m.json"], env=self.env, stdout=terminal, stderr=terminal, check=True)
        self.assertRegex(os.read(screen, 65536).decode(), r"building \[#+ +\] 1/2")

    def test_a_malformed_manifest_names_the_place_and_builds_nothing(self):
        good = {"source": "a.cl", "include": "inc"}
        for contents, *causes in [
            ('{"programs": [\n  {"source": "a.cl",}]}', "kernels/m.json:2:21"),
            ('{"programs": [], "programs": []}', "duplicate"),
            ('{"programs": []}'.encode("utf-16"), "UTF-16"),
            ([], "at the top"),
            ({"programs": [good, {"source": "a.cl", "define": {}}]}, 'kernels/m.json: programs[1]: unknown key "define"', "defines"),
            ({"programs": [good, {"source": "absent.cl"}]}, "programs[1].source", "kernels/absent.cl"),
            (manifest(defines={"T": []}), "programs[0].defines.T", "empty"),
            (manifest(defines={"T": [{}]}), "programs[0].defines.T"),
            (manifest(defines={"a b": 1}), "not a macro's name"),
            (manifest(defines={name: list(range(200)) for name in "ABC"}), "1000000 variants"),
            (manifest(options="-I inc"), '"include"'),
            (manifest(options="-w\t-Iinc"), '"include"'),
            ({}, '"programs"'),
            ({"programs": [good], "recorded_on": ["cpu"]}, "recorded_on[0]"),
            (manifest(launches=[{"kernel": "k", "local": [64, 0]}]), "programs[0].launches[0].local"),
        ]:
            write("kernels/m.json", contents)
            self.refused(["precompile", "kernels/m.json"], *causes)
        self.assertEqual(self.compiles(), 0)
        write("kernels/m.json", "\ufeff" + json.dumps({"programs": [good]}, indent=1).replace("\n", "\r\n"))
        self.assertIn("1 built", self.precompile().stdout)

    def test_a_macro_that_looks_like_an_include_folder_survives_recording(self):
        write("a.cl", PLAIN_KERNEL)
        self.clkiln("build", "a.cl", "-D", "LOW=x -INFINITY", env={"CLKILN_RECORD": "record"})
        self.clkiln("precompile", "record/manifest.json", "--check")

    def test_what_cannot_be_recorded_is_not_covered_and_spoils_nothing_else(self):
        latin = os.fsdecode("é".encode("latin-1"))
        write(f"{latin}.h", "")
        write("header.cl", '#include "é.h"\n'.encode("latin-1") + PLAIN_KERNEL.encode())
        write("a.cl", PLAIN_KERNEL)
        self.env["CLKILN_RECORD"] = "record"
        for words in (["header.cl"], ["a.cl", f"-DNAME={latin}"]):
            self.assertIn("UTF-8", self.clkiln("build", *words).stderr)
        self.clkiln("build", "a.cl", "-DNAME=é")
        self.assertEqual([entry["options"] for entry in json.loads(Path("record/manifest.json").read_bytes())["programs"]], ["-D NAME=é"])
        self.assertIn("1 built", self.clkiln("precompile", "record/manifest.json", "--binary-path", "made").stdout)
        report = self.clkiln("precompile", "record/manifest.json", "--binary-path", "made", "--check", status=1).stdout
        self.assertRegex(report, r"not covered: header.cl .*'\?.h'.*\nnot covered: a.cl .*NAME=\?.*\n1 of 1 are in")

    def test_a_recording_does_not_spoil_a_manifest_that_was_typed(self):
        typed = '{"programs": [\n{"source": "a.cl"}\n], "primitives": [\n{"name": "invert", "type": "u8"}\n]}\n'
        write("kernels/manifest.json", typed)
        write("a.cl", PLAIN_KERNEL)
        self.assertIn("another folder", self.clkiln("build", "a.cl", env={"CLKILN_RECORD": "kernels"}).stderr)
        self.assertEqual(Path("kernels/manifest.json").read_text(), typed)

    def test_a_statically_linked_program_finds_the_helper_beside_it(self):
        write("kernels/m.json", manifest(include="inc", defines={"FAKE_CRASH": [0, 1]}))
        write("main.c", """#include <clkiln.h>
            int main(void) {
                clkiln_manifest *manifest = clkiln_manifest_new(CLKILN_MANIFEST(.path = "kernels/m.json"), NULL);
                clkiln_manifest_totals *totals = clkiln_manifest_precompile(manifest, NULL, NULL);
                int survived = totals->built == 1 && totals->failed == 1;
                clkiln_free(totals), clkiln_manifest_unref(manifest);
                return !survived;
            }""")
        libraries = self.call("pkg-config", "--static", "--libs", BUILD / "clkiln.pc").stdout.replace("-lclkiln", "").split()
        self.call(*os.environ["TEST_CC"].split(), "main.c", f"-I{SOURCE}/include", BUILD / "lib/.libs/libkiln.a", *libraries)
        shutil.copy(BUILD / "clkiln-worker", ".")
        self.call("./a.out")

    def test_embedded_kernels_share_entries_with_their_files(self):
        write("3-x.cl", '#include "é/b.h"\n#include <b.h>\n' + PLAIN_KERNEL)
        write("é/b.h", '#pragma once\n// "?? \\ é\n')
        self.clkiln("build", "3-x.cl", "-I", "é")
        self.clkiln("embed", "3-x.cl", "-I", "é", "-o", "out.c", "--header", "out.h", "--depfile", "out.d")
        self.assertIn("out.c: é/b.h\n", Path("out.d").read_text())
        shutil.rmtree("é")
        write("main.c", """#include "out.h"
            int main(void) {
                clkiln_context *ctx = clkiln_context_new(NULL, NULL);
                clkiln_program_source *source = cl_3_x_source_new(NULL);
                clkiln_program *program = clkiln_program_new(ctx, source, NULL, NULL);
                clkiln_origin origin = clkiln_program_origin(program);
                clkiln_program_unref(program), clkiln_program_source_unref(source), clkiln_context_unref(ctx);
                return origin != CLKILN_ORIGIN_DISK;
            }""")
        self.call(*compiler("main.c", "out.c"))
        self.call("./a.out")


class WithRealDriver(Case):
    def test_an_entry_is_native_although_the_drivers_own_cache_had_it_all(self):
        self.skip_unless(driver_is(POCL), "the driver is not PoCL")
        write("a.cl", PLAIN_KERNEL)
        write("m.json", manifest())
        for folder in ("cold", "warm"):
            self.clkiln("precompile", "m.json", "--binary-path", folder, env={"POCL_CACHE_DIR": str(self.folder / "pocl")})
            self.assertEqual([entry["code"] for entry in self.json("cache", "list", "--binary-path", folder)], ["native"])

    def test_record_precompile_relocate_and_run_read_only(self):
        """The last run is an unprivileged user's, with an empty home and so an empty driver cache."""
        program = shutil.copy(BUILD / "examples/.libs/one-by-one", ".")
        shutil.copy(BUILD / ".libs/libclkiln.so.1", ".")
        shutil.copy(EXAMPLES / "copy.cl", ".")
        self.env["LD_LIBRARY_PATH"] = f"{self.folder}:{self.env.get('LD_LIBRARY_PATH', '')}"
        for _ in range(2):
            self.call(program, env={"CLKILN_RECORD": "record"})
        self.clkiln("run", EXAMPLES / "julia.cl", "julia", "out:8x8:u8c3=a.png", "0,0", "--local", "4,2", env={"CLKILN_RECORD": "record"})
        recorded = json.loads(Path("record/manifest.json").read_text())["programs"]
        self.assertEqual([[launch["kernel"] for launch in entry["launches"]] for entry in recorded], [["copy"], ["julia"]])
        self.assertEqual(recorded[1]["launches"][0]["local"], [4, 2, 1])

        Path("record").rename("shipped")
        # One worker must make both work-groups.
        self.clkiln("precompile", "shipped/manifest.json", "-j1", "--binary-path", "/cache", env={"DESTDIR": "stage"})
        Path("stage/cache").rename("moved")
        self.clkiln("precompile", "shipped/manifest.json", "--binary-path", "moved", "--check")
        self.assertEqual({entry["code"] for entry in self.json("cache", "list", "--binary-path", "moved")},
                         {"portable" if driver_is(RUSTICL) else "native"})
        stored = b"".join(entry.read_bytes() for entry in entries("moved"))
        self.call("chmod", "-R", "a-w", "moved")
        self.addCleanup(self.call, "chmod", "-R", "u+w", "moved")

        home = self.folder / "home"
        home.mkdir()
        user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        os.chown(home, user.get("user", -1), -1)
        for name in ("CLKILN_BINARY_PATH", "XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"):
            self.env.pop(name, None)
        done = self.call(program, env={"HOME": str(home), "CLKILN_SYSTEM_PATH": "moved", "CLKILN_TRACE": "home/trace.json"}, **user)
        self.assertEqual(done.stdout, "11 12 21 22\n")
        steps = {event.get("cat") for event in json.loads((home / "trace.json").read_text())}
        self.assertEqual(steps & {"compile", "disk hit"}, {"disk hit"})
        self.assertFalse((home / ".cache/clkiln").exists())
        # PoCL unpacks the entry into its cache, and any code that it compiles lands there too. NVIDIA keeps what it
        # compiles, under the kernel's name.
        for path in home.rglob("*.so"):
            self.assertTrue(path.read_bytes() in stored, path)
        for path in home.glob(".nv/**/*"):
            self.assertFalse(path.is_file() and b".text.copy\0" in path.read_bytes(), path)


class Recordings(Case):
    RECORD = {"CLKILN_RECORD": "record"}
    SHIPPED = {"CLKILN_BINARY_PATH": "empty", "CLKILN_SYSTEM_PATH": "shipped", "CLKILN_CACHE": "fail-on-miss"}

    def precompile(self, *flags, **options):
        return self.clkiln("precompile", "record/manifest.json", "--binary-path", "shipped", *flags, **options)

    def edit_manifest(self, old, new):
        text = Path("record/manifest.json").read_text()
        self.assertIn(old, text)
        write("record/manifest.json", text.replace(old, new))

    def test_a_primitive_recorded_on_one_kind_of_device_precompiles_for_another(self):
        np.save("a.npy", np.zeros((8, 8), np.uint8))
        blur = "op", "gaussian-blur", "--size", "3", "a.npy", "y.npy"
        self.clkiln(*blur, env={**self.RECORD, "CLKILN_KERNEL_SHAPE": "cpu"})
        (call,) = json.loads(Path("record/manifest.json").read_text())["calls"]
        self.assertEqual(call, {"call": "gaussian-blur", "matrices": {"m1": "8x8 u8c1", "m2": "8x8 u8c1"},
                                "parameters": {"size": 3}, "inputs": "m1", "outputs": "m2"})
        self.env["CLKILN_KERNEL_SHAPE"] = "gpu"
        self.assertIn("1 built, 0 already there", self.precompile().stdout)
        self.precompile("--check")
        self.clkiln(*blur, env=self.SHIPPED)

    def test_an_application_ships_with_the_winner_that_it_used(self):
        def sweep(side, width, **options):
            self.clkiln("sweep", EXAMPLES / "matmul.cl", "matmul", "--vary", f"GX={width}", "--vary", "ROWS=2", "--per-item", "1,ROWS",
                        *[f"in:{side}x{side}:f32=random"] * 2, "out=c", **options)

        def run(side, **options):
            return self.call(BUILD / "examples/tuned", EXAMPLES / "matmul.cl", side, **options).stdout

        sweep(70, 8)
        self.assertIn("the winner: 8x16", run(70, env=self.RECORD))
        sweep(20, 4, env={"CLKILN_BINARY_PATH": "shipped"})
        self.assertRegex(self.precompile("--check", status=1).stdout, r"missing or stale: .*\.tuned")
        self.precompile()
        self.precompile("--check")
        self.assertIn("the winner: 8x16", run(70, env=self.SHIPPED))
        self.assertIn("the winner: 4x16", run(20, env=self.SHIPPED))
        self.edit_manifest(json.dumps(device()["name"]), '"another device"')
        self.assertIn("not covered: the tuned kernels", self.precompile("--check", status=1).stdout)

    def test_a_listed_primitive_is_built_in_the_variant_of_its_shipped_winner(self):
        np.save("a.npy", np.zeros((23, 37), np.uint8))
        self.clkiln("tune", "invert", "--type", "u8c1", "--shape", "23x37", "--trials", "1")
        (winners,) = Path("cache").glob("*.tuned")
        write(winners, winners.read_text().replace("-D ", "-D WINNER=1 -D ", 1))
        self.clkiln("op", "invert", "a.npy", "y.npy", env=self.RECORD)
        write("record/manifest.json", {"primitives": [{"name": "invert", "type": "u8c1", "size": [23, 37]}]})
        self.precompile()
        self.assertIn("WINNER", self.json("cache", "list", "--binary-path", "shipped")[0]["options"])
        self.clkiln("op", "invert", "a.npy", "y.npy", env=self.SHIPPED)

    def test_morphology_is_built_for_a_rectangle_unless_an_element_is_listed(self):
        np.save("a.npy", np.zeros((23, 37), np.uint8))
        erode = {"name": "erode", "type": "u8c1", "shape": [23, 37]}
        write("record/manifest.json", {"primitives": [{**erode, "parameters": {"size": 5}},
                                                      {**erode, "parameters": {"size": 7, "element": "cross"}}]})
        self.precompile()
        self.clkiln("op", "erode", "--size", "5", "a.npy", "y.npy", env=self.SHIPPED)
        self.clkiln("op", "erode", "--size", "7", "--element", "cross", "a.npy", "y.npy", env=self.SHIPPED)

    def test_work_groups_that_were_not_seen_are_not_covered(self):
        """Only a driver that compiles for each work-group needs to know them."""
        def check(cause):
            self.precompile()
            report = self.precompile("--check", status=int(driver_is(POCL))).stdout
            self.assertEqual(bool(re.search(f"not covered: .*{cause}", report)), driver_is(POCL), report)

        write("a.cl", PLAIN_KERNEL)
        self.clkiln("build", "a.cl", env=self.RECORD)
        check('a.cl .*"launches"')
        run = ["run", "a.cl", "k", "out:ptr:1x1:s32=y.npy", "--global"]
        self.clkiln(*run, "4", "--local", "2", env=self.RECORD)
        self.precompile()
        self.precompile("--check")
        seen = Path("record/manifest.json").read_text()

        self.clkiln(*run, "7", env=self.RECORD)
        check('a.cl .*"launches"')
        write("record/manifest.json", seen)
        self.edit_manifest(f'"type": "{device()["type"]}"', '"type": "accelerator"')
        check("work-groups that clkiln picks")

        write("record/manifest.json", seen)
        write("main.c", """#include <clkiln.h>
            #include <clkiln/interop.h>
            int main(void) {
                clkiln_context *ctx = clkiln_context_new(NULL, NULL);
                clkiln_program_source *source = clkiln_program_source_new_file("a.cl", NULL);
                clkiln_program *program = clkiln_program_new(ctx, source, NULL, NULL);
                int failed = !clkiln_program_cl(program);
                clkiln_program_unref(program), clkiln_program_source_unref(source), clkiln_context_unref(ctx);
                return failed;
            }""")
        self.call(*compiler("main.c"))
        self.call("./a.out", env=self.RECORD)
        check('a.cl .*"launches"')

    def take_release(self, name):
        shutil.copytree(SOURCE / "tests/data/manifests-0.1.0" / name, "record")
        self.assertIn("1 built, 0 already there, 0 failed", self.precompile().stdout)

    def test_a_kernel_that_0_1_0_recorded_precompiles_and_its_recording_can_be_added_to(self):
        self.take_release("kernel")
        self.precompile("--check")
        write("gain.h", next(Path("record/sources").glob("*-gain.h")).read_bytes())
        write("scale.cl", next(Path("record/sources").glob("*-scale.cl")).read_bytes())
        np.save("a.npy", np.full((4, 8), 5, np.uint8))
        run = ["run", "scale.cl", "scale", "-I.", "-DBIAS=1", "in=a.npy", "out=y.npy", "--local"]
        self.clkiln(*run, "8,2", env=self.SHIPPED)
        np.testing.assert_array_equal(np.load("y.npy"), np.full((4, 8), 16))
        self.clkiln(*run, "4,4", env=self.RECORD)
        (program,) = json.loads(Path("record/manifest.json").read_text())["programs"]
        self.assertEqual([launch["local"] for launch in program["launches"]], [[4, 4, 1], [8, 2, 1]])

    def test_a_primitive_that_0_1_0_recorded_precompiles_and_is_known_to_be_outdated(self):
        self.take_release("primitive")
        self.assertRegex(self.precompile("--check", status=1).stdout, "not covered: clkiln-gaussian-blur.cl .* earlier version.*\n1 of 1 are in")

    def test_a_winner_that_0_1_0_exported_is_installed(self):
        self.take_release("export")
        self.precompile("--check")
        (winners,) = Path("record").glob("*.tuned")
        self.assertRegex(Path("shipped", winners.name).read_text(), r" 16 1 .* 48 64 .*-D BIAS=1\n")


main()
