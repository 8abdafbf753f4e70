"""CLKILN_CAPTURE, under clkiln exec too, and --replay. tests/kernel/capture.c has each kind of argument."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import support
from support import BUILD, EXAMPLES, POCL, SOURCE, Case, main, write

SUBJECT = BUILD / "tests/layer/subject"
BLEND = """#include "real.h"
#ifndef FAULT
#define FAULT 0
#endif
kernel void blend(global real *whole, global real *upper, constant real *hidden, global int *nothing, local real *room, real shift,
                int2 pair, read_only image2d_t picture, sampler_t sampler, write_only image2d_t canvas)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * 16 + x;
    room[i] = hidden[x] + pair.y + !nothing;
    upper[i] = whole[i] * GAIN + room[i] + shift;
    whole[i] = whole[1024 + i] * (FAULT == 1 ? 1.000001f : FAULT == 2 ? 1.01f : 1);
    write_imagef(canvas, (int2)(x, y), read_imagef(picture, sampler, (int2)(x + 1, y)) + (FAULT == 3 && i == 21));
}
"""
SCALE = """#include <clkiln/mat.clh>
#include "factor.h"
#ifndef ROWS
#define ROWS 1
#endif
kernel void scale(MAT_IN(float, src), MAT_OUT(float, dst), float add)
{
    int x = get_global_id(0), first = get_global_id(1) * ROWS;
    for (int y = first; x < dst_cols && y < min(first + ROWS, dst_rows); y++)
        AT(dst, y, x) = AT(src, y, x) * (ROWS == 3 ? 0 : FACTOR) + add;
}
"""
SAME = "results: the same bytes as when captured"


def statuses(sweep, axis):
    return {variant["defines"][axis]: variant["status"] for variant in sweep["variants"]}


class Library(Case):
    def setUp(self):
        super().setUp()
        write("app/scale.cl", SCALE)
        write("app/inc/factor.h", "#ifndef FACTOR\n#define FACTOR 2\n#endif\n")
        self.pixels = np.random.default_rng(1).random((12, 20), np.float32)
        np.save("app/in.npy", self.pixels)

    def capture(self, request="scale:capture"):
        return self.clkiln("run", "app/scale.cl", "scale", "-I", "app/inc", "in=app/in.npy", "out=app/out.npy", 0.5,
                           env={"CLKILN_CAPTURE": request})

    def test_a_capture_needs_nothing_else(self):
        self.assertEqual(self.capture().stderr, "")
        result = np.load("app/out.npy")
        shutil.rmtree("app")
        os.rename("capture", "a: b")
        np.testing.assert_array_equal(np.load("a: b/before/src.npy"), self.pixels)
        np.testing.assert_array_equal(np.load("a: b/after/dst.npy"), result)
        self.assertRegex(self.clkiln("run", "--replay", "a: b", "--time", "--output", "out").stdout, f"(?s){SAME}.*time: median")
        self.assertEqual(os.listdir("out"), ["dst.npy"])
        np.testing.assert_allclose(np.load("out/dst.npy"), self.pixels * 2 + 0.5, rtol=1e-6)

        write("edited.cl", SCALE.replace("+ add", "- add"))
        done = self.clkiln("run", "--replay", "a: b", "--source", "edited.cl", "-D", "FACTOR=4", "--output", "out")
        self.assertIn("dst differs in 240 of 240 values, first at [0, 0]", done.stdout)
        np.testing.assert_allclose(np.load("out/dst.npy"), self.pixels * 4 - 0.5, atol=1e-6)
        self.refused(["run", "--replay", "a: b", "--output", "a: b/after"], "would overwrite")
        self.refused(["run", "--replay", "a: b", "edited.cl", "scale"], "no file, kernel or argument", status=2)

    def test_it_says_why_there_is_no_capture(self):
        self.assertIn("no launch of a kernel named scael; it saw scale", self.capture("scael:capture").stderr)
        os.mkdir("capture")
        self.assertEqual(self.capture().stderr, "")
        self.assertEqual(os.stat("capture").st_mode & 0o777, 0o700)
        self.assertIn("capture already exists", self.capture().stderr)

    def test_the_captured_variant_is_the_reference(self):
        self.capture()
        sweep = self.json("sweep", "--replay", "capture", "--vary", "ROWS=3,2", "--per-item", "1,ROWS", "--no-store")
        self.assertEqual(statuses(sweep, "ROWS"), {"3": "wrong-output", "2": "ok"})

    def test_a_macro_that_the_source_defines_can_be_varied(self):
        write("app/inc/factor.h", "#ifndef FACTOR_H\n#define FACTOR_H\n#define FACTOR \\\n 2\n#endif\n")
        self.capture()
        done = self.clkiln("sweep", "--replay", "capture", "--vary", "FACTOR=3,2", "--json")
        self.assertEqual(statuses(json.loads(done.stdout), "FACTOR"), {"3": "wrong-output", "2": "ok"})
        self.assertIn("no winner is stored, because the variants replace a #define", done.stderr)

    def test_the_winner_serves_the_application_even_one_that_had_a_winner(self):
        application = [BUILD / "examples/tuned", EXAMPLES / "matmul.cl", 16]
        self.assertIn("the defaults", self.call(*application, env={"CLKILN_CAPTURE": "matmul:first"}).stdout)
        self.clkiln("sweep", "--replay", "first", "--vary", "GX=4", "--vary", "GY=2", "--local", "GX,GY", "--global", "16,16")
        self.assertIn("the winner: 4x2 work-items", self.call(*application, env={"CLKILN_CAPTURE": "matmul:second"}).stdout)
        self.assertIn(SAME, self.clkiln("run", "--replay", "second").stdout)
        for path in Path("cache").glob("*.tuned"):
            path.unlink()
        self.clkiln("sweep", "--replay", "second", "--vary", "GX=4", "--vary", "GY=2", "--local", "GX,GY")
        self.assertIn("the winner: 4x2 work-items", self.call(*application).stdout)


class Refusals(Case):
    """All of these come before a device is opened."""

    def setUp(self):
        super().setUp()
        self.env["CLKILN_DEVICE"] = "no such device"
        self.renew()

    def renew(self):
        shutil.rmtree("c", ignore_errors=True)
        shutil.copytree(SOURCE / "tests/data/capture-1", "c", copy_function=shutil.copyfile)
        for folder in "c", *Path("c").glob("*/"):
            os.chmod(folder, 0o700)
        self.document = json.loads(Path("c/capture.json").read_text())

    def assert_refused(self, *causes):
        self.refused(["run", "--replay", "c"], *causes)
        self.renew()

    def assert_refused_with(self, path, value, *causes):
        *outer, last = path
        place = self.document
        for key in outer:
            place = place[key]
        place[last] = value
        write("c/capture.json", self.document)
        self.assert_refused(*causes)

    def test_each_file_is_needed_whole_and_unchanged(self):
        for path in sorted(path for path in Path("c").rglob("*.*") if path.name != ".clang-format"):
            name, contents = str(path.relative_to("c")), path.read_bytes()
            with self.subTest(name):
                path.unlink()
                self.assert_refused("incomplete", f"{name} is missing")
                path.write_bytes(contents[:-3])
                self.assert_refused(name)
                path.write_bytes(contents[:-2] + bytes([contents[-2] ^ 1]) + contents[-1:])
                self.assert_refused(name)
        self.refused(["sweep", "--replay", "nowhere", "--vary", "A=1"], "cannot open the capture nowhere")

    def test_text_as_editors_save_it(self):
        for path in Path("c/capture.json"), *Path("c/sources").iterdir():
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.refused(["run", "--replay", "c"], "no such device", status=3)

    def test_no_file_outside(self):
        shutil.copytree("c", "other")
        for name in "../other/before/src.npy", f"{self.folder}/other/before/src.npy":
            self.assert_refused_with(["buffers", 0, "before", "file"], name, f"{name} is outside its folder")
        self.assert_refused_with(["headers", "gain.h"], "sources/../../other/capture.json", "is outside its folder")
        self.assert_refused_with(["arguments", 1, "name"], "../dst", "arguments[1].name")
        for options in "-I .", "-include gain.h", "-s other/file", "-fplugin=x":
            self.assert_refused_with(["options"], options, "outside the capture")
        write("c/sources/own.cl", f'#include "{self.folder}/other/capture.json"\n')
        self.assert_refused_with(["source"], ["sources/own.cl"], "other/capture.json is included, and is outside")
        for name in "before/src.npy", "sources", "capture.json":
            os.rename(f"c/{name}", f"c/{name}.old")
            os.symlink(self.folder / "other" / name, f"c/{name}")
            self.assert_refused(name, "symbolic link")
        os.remove("c/before/src.npy")
        os.mkfifo("c/before/src.npy")
        self.assert_refused("before/src.npy is not a regular file")

    def test_a_document_that_makes_no_sense(self):
        for path, value, cause in [(["format"], 2, "has format 2, and this version of clkiln reads up to 1"),
                                   (["extra"], 1, 'unknown key "extra"'),
                                   (["kernel"], 1, "kernel: must be a string"),
                                   (["grid", "over"], 11, "grid.over: must be the index of an argument that is a matrix"),
                                   (["grid", "global"], [1, 0, 0], "exactly one of"),
                                   (["grid", "local"], [-1, 0, 0], "grid.local: must be three integers"),
                                   (["arguments"], [{}] * 5000, "the limit is 4096"),
                                   (["arguments", 0, "buffer"], 9, "arguments[0]: needs a \"buffer\""),
                                   (["arguments", 0, "rows"], 2**62, "arguments[0].rows: must be at most"),
                                   (["arguments", 4, "value"], "abc", "two hexadecimal digits"),
                                   (["arguments", 5, "kind"], "pipe", "must be one of matrix"),
                                   (["buffers", 0, "size"], 4, "does not have the size"),
                                   (["buffers", 0, "size"], 2**40, "over the limit of 16 GiB")]:
            with self.subTest(cause):
                self.assert_refused_with(path, value, cause)


class Exec(Case):
    def setUp(self):
        super().setUp()
        self.env["HOST_PLATFORM"] = support.device()["platform"]
        write("blend.cl", BLEND)
        write("inc/real.h", "typedef float real;\n")

    def capture(self, *quirk, **more):
        shutil.rmtree("capture", ignore_errors=True)
        return self.clkiln("exec", "--", SUBJECT, "blend.cl", *quirk, env={"CLKILN_CAPTURE": "blend:capture", **more}).stderr

    def assert_replays(self, folder="capture"):
        self.assertIn(SAME, self.clkiln("run", "--replay", folder, "--output", "out").stdout)
        for name in "whole", "canvas":
            self.assertEqual(np.load(f"out/{name}.npy").tobytes(), Path(f"{name}.bin").read_bytes())

    def test_an_unmodified_program_is_replayed_and_swept(self):
        self.assertEqual(self.capture(), "")
        whole, first = np.fromfile("whole.bin", np.float32), np.arange(64) / 8
        np.testing.assert_allclose(whole[:64], first * 2 + first % 2 + 5.1, rtol=1e-6)
        self.assertEqual(np.load("capture/after/whole.npy").dtype, np.float32)
        os.rename("capture", "moved")
        os.rename("inc", "gone")
        self.assert_replays("moved")
        sweep = self.json("sweep", "--replay", "moved", "--vary", "FAULT=3,2,1")
        self.assertEqual(statuses(sweep, "FAULT"), {"3": "wrong-output", "2": "wrong-output", "1": "ok"})
        self.assertIn("argument 10, at row 1, col 5", " ".join(variant.get("message", "") for variant in sweep["variants"]))
        self.assertTrue(sweep["stored"])

        os.rename("gone", "inc")
        for quirk in "gate", "mistake", "offset":
            with self.subTest(quirk):
                self.assertEqual(self.capture(quirk), "")
                self.assert_replays()
        done = self.clkiln("sweep", "--replay", "capture", "--vary", "FAULT=1")
        self.assertIn("1 ok", done.stdout)
        self.assertIn("no winner is stored", done.stderr)

        self.assertIn("blend was not captured: its argument 8 (picture) is an image whose format", self.capture("bgra"))
        self.assertFalse(os.path.exists("capture"))
        if support.driver_is(POCL):
            self.assertIn("its argument 4 (nothing) is a pointer to shared virtual memory", self.capture("svm"))
        self.assertIn("named blnd; it saw blend", self.capture(CLKILN_CAPTURE="blnd:capture"))
        self.assertIn("must be KERNEL:FOLDER", self.capture(CLKILN_CAPTURE="blend"))

    def test_a_kernel_that_crashes_its_program_is_captured(self):
        self.skip_unless(support.driver_is(POCL), "only PoCL's kernels crash the process")
        write("blend.cl", BLEND.replace("room[i] =", "if (!FAULT) nothing[i] = 1;\nroom[i] ="))
        self.clkiln("exec", "--", "sh", "-c", f"! {SUBJECT} blend.cl", env={"CLKILN_CAPTURE": "blend:capture"})
        self.assertIn("its launch did not finish", self.clkiln("run", "--replay", "capture", "-D", "FAULT=1").stdout)


main()
