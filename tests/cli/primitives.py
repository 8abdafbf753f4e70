"""clkiln op, map, reduce and tune, and precompiling primitives. NumPy is the reference."""

import json
import re
from pathlib import Path

import numpy as np
from PIL import Image
from support import BUILD, SOURCE, Case, entries, main, write


class WithPictures(Case):
    def setUp(self):
        super().setUp()
        random = np.random.default_rng(7)
        self.a, self.b = random.integers(0, 256, (2, 23, 37, 3), np.uint8)
        self.mask = random.integers(0, 2, (23, 37)).astype(bool)
        Image.fromarray(self.a).save("a.png")
        np.save("b.npy", self.b)
        np.save("mask.npy", self.mask)
        self.env["CLKILN_CACHE"] = "off"


def picture(path):
    return np.asarray(Image.open(path))


class Op(WithPictures):
    def test_the_list_the_help_and_the_functions_agree(self):
        names = re.findall(r"^  (\S+) ", self.clkiln("op").stdout, re.M)
        declared = {name for header in ("pointwise", "statistics", "filters", "geometry", "analysis", "camera")
                    for name in re.findall(r"clkiln_status clkiln_(\w+)\(", (SOURCE / f"include/clkiln/{header}.h").read_text())}
        declared.remove("read_doubles")
        self.assertEqual({name.replace("-", "_") for name in names}, declared)
        self.assertEqual(len(names), len(declared))
        text = " ".join(self.clkiln("op", "threshold", "--help").stdout.split())
        for part in "--level", "eq, gt", "default: gt", "--mask", "A OUTPUT", "1 to 4 channels":
            self.assertIn(part, text)
        text = " ".join(self.clkiln("op", "resize", "--help").stdout.split())
        for part in "--size=WIDTH[,HEIGHT]", "--scale=X[,Y]", "Area interpolation":
            self.assertIn(part, text)

    def test_pictures(self):
        self.clkiln("op", "absdiff", "a.png", "b.npy", "d.png")
        np.testing.assert_array_equal(picture("d.png"), abs(self.a.astype(int) - self.b))
        self.clkiln("op", "add-constant", "--value", "-100,0,100", "--mask", "mask.npy", "a.png", "a.png")
        np.testing.assert_array_equal(picture("a.png"), (self.a + [-100, 0, 100]).clip(0, 255) * self.mask[..., None])
        self.clkiln("op", "set", "--value", "9", "--mask", "mask.npy", "b.npy", "s.npy")
        np.testing.assert_array_equal(np.load("s.npy"), np.where(self.mask[..., None], 9, self.b))
        self.clkiln("op", "CONVERT", "--type", "F32", "--scale", "0.5", "b.npy", "f.npy")
        np.testing.assert_array_equal(np.load("f.npy"), self.b.astype(np.float32) / 2)

    def test_several_inputs_and_outputs(self):
        self.clkiln("op", "split", "a.png", "r.png", "g.npy", "b.png")
        self.clkiln("op", "merge", "b.png", "g.npy", "r.png", "r.png", "m.npy")
        np.testing.assert_array_equal(np.load("m.npy"), self.a[..., [2, 1, 0, 0]])

    def test_windows_and_geometry(self):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(self.a, ((1, 1), (1, 1), (0, 0)), "edge"), (3, 3), (0, 1))
        self.clkiln("op", "median", "--size", "3", "a.png", "m.png")
        np.testing.assert_array_equal(picture("m.png"), np.median(windows, (3, 4)))
        self.clkiln("op", "rotate", "--angle", "-90", "--size", "23,37", "a.png", "r.png")
        np.testing.assert_array_equal(picture("r.png"), np.rot90(self.a, -1))

    def test_numbers(self):
        self.assertEqual(self.clkiln("op", "sum", "a.png").stdout, "sum: %d %d %d\n" % tuple(self.a.sum((0, 1))))
        result = self.json("op", "deviation", "a.png", "--mask", "mask.npy")
        np.testing.assert_allclose(result["deviation"], self.a[self.mask].std(0), 1e-13)
        counts = self.json("op", "histogram", "--bins", "4", "a.png")
        self.assertEqual(counts, [np.bincount(self.a[..., c].ravel() // 64).tolist() for c in range(3)])

    def test_the_service_example_reads_its_means_without_doubles(self):
        self.assertIn("3 frames", self.call(BUILD / "examples/service", 3, env={"CLKILN_NO_DOUBLES": "1"}).stdout)

    def test_an_empty_array(self):
        np.save("empty.npy", np.zeros((0, 5), np.uint8))
        self.assertEqual(self.clkiln("op", "sum", "empty.npy").stdout, "sum: 0\n")

    def test_refusals_leave_the_output_alone(self):
        write("old.png", "old")
        np.save("small.npy", self.b[1:])
        self.refused(["op", "add", "a.png", "small.npy", "old.png"], "22x37 u8c3", "23x37 u8c3")
        self.refused(["op", "convert", "--type", "f32", "a.png", "old.png"], "old.png", "f32")
        self.refused(["op", "split", "a.png", "old.png", "x.png"], "3 channels", "2 outputs")
        self.refused(["op", "add", "a.png", "old.png"], "A B OUTPUT", status=2)
        self.refused(["op", "threshold", "a.png", "old.png"], "--level", status=2)
        self.refused(["op", "compare", "--relation", "big", "a.png", "a.png", "old.png"], "eq, gt", status=2)
        self.refused(["op", "add-constant", "--value", "1,,2", "a.png", "old.png"], "'1,,2'", status=2)
        self.refused(["op", "resize", "--size", "23x37", "a.png", "old.png"], "'23x37'", status=2)
        self.refused(["op", "hsv"], "rgb-to-hsv", status=2)
        self.assertEqual(Path("old.png").read_text(), "old")


class Chains(WithPictures):
    def test_each_step_has_its_own_flags_and_files(self):
        del self.env["CLKILN_CACHE"]
        steps = "add-constant", "--value", "-9", "--then", "subtract", "--then=add-constant", "--value", "1,2,3"
        expected = ((self.a.astype(int) - 9 - self.b).clip(0) + [1, 2, 3]).clip(0, 255)
        self.clkiln("op", *steps, "a.png", "b.npy", "y.png")
        np.testing.assert_array_equal(picture("y.png"), expected)
        self.clkiln("op", *steps[:5], "b.npy", *steps[5:], "a.png", "a.png")
        np.testing.assert_array_equal(picture("a.png"), expected)

    def test_several_outputs_a_mask_and_a_printed_result(self):
        self.clkiln("op", "split", "--then", "merge", "--then", "invert", "--then", "split", "a.png", "r.npy", "g.npy", "b.png")
        np.testing.assert_array_equal(np.dstack([np.load("r.npy"), np.load("g.npy"), picture("b.png")]), 255 - self.a)
        result = self.json("op", "set", "--value", "9", "--mask", "mask.npy", "--then", "sum", "a.png")
        self.assertEqual(result["sum"], np.where(self.mask[..., None], 9, self.a).sum((0, 1)).tolist())

    def test_a_list_of_files(self):
        np.save("my small.npy", self.b[:5])
        write("list", "\ufeffa.png\t1.npy\r\n\r\nb.npy\t2.npy\r\nmy small.npy\t3.npy\r\nabsent.png\t4.npy")
        self.refused(["op", "invert", "--then", "add-constant", "--value", "-5", "--files-from", "list"], "absent.png", "line 5 of list")
        for name, source in ("1.npy", self.a), ("2.npy", self.b), ("3.npy", self.b[:5]):
            np.testing.assert_array_equal(np.load(name), (250 - source.astype(int)).clip(0))
        write("list", "a.png\nb.npy\n")
        self.assertEqual(self.clkiln("op", "sum", "--files-from", "list").stdout,
                         "a.png:\nsum: %d %d %d\nb.npy:\nsum: %d %d %d\n" % (*self.a.sum((0, 1)), *self.b.sum((0, 1))))
        for lines, cause in ("a.png\tnew.png\nb.npy new.npy", "tabs"), ("a.png\tnew.png\nb.npy\tnew.png", "two results"):
            write("list", lines)
            self.refused(["op", "invert", "--files-from", "list"], cause, "line 2")
        self.assertFalse(Path("new.png").exists())

    def test_an_explanation_runs_nothing(self):
        words = "op", "invert", "--then", "add-constant", "--value", "-5", "a.png"
        self.assertRegex(self.clkiln(*words, "y.png", "--explain").stdout, "(?s)^2 steps in 1 launch.*invert.*add-constant")
        self.assertRegex(self.clkiln(*words, "--graphviz").stdout, "(?s)^digraph.*invert")
        self.assertFalse(Path("y.png").exists())

    def test_errors_name_the_step(self):
        for words, *causes in [("invert --then blurr a.png y.png", "step 2", "blurr"), ("invert --then", "step 2", "name comes first"),
                               ("invert --then threshold a.png y.png", "step 2", "--level"),
                               ("median --size x --then invert a.png y.png", "step 1", "'x'"),
                               ("invert a.png y.png --then invert", "step 1", "y.png"),
                               ("invert --then add a.png y.png", "2 inputs and then OUTPUT, and 2 are named"),
                               ("sum --json --then invert a.png", "step 1", "--json")]:
            self.refused(["op", *words.split()], *causes, status=2)
        self.refused("op rgb-to-gray --then rgb-to-hsv a.png y.png".split(), "step 2", "rgb-to-hsv", "u8c1")
        self.refused("tune invert --then invert a.png".split(), "name no files", status=2)
        self.refused("tune rgb-to-gray --then rgb-to-hsv --shape 4x4".split(), "rgb-to-")
        self.assertFalse(Path("y.png").exists())


class Skeletons(WithPictures):
    def test_map(self):
        write("my headers/gain.clh", "\ufeff#include \"more.clh\"\r\nfloat gain(float v) { return v * TWO; }")
        write("my headers/more.clh", "#define TWO 2")
        np.save("t.npy", np.arange(256, dtype=np.int16) * -3)
        self.clkiln("map", "y = gain(a) * k - n; z = t[b] + SHIFT", "--header", "my headers/gain.clh", "-DSHIFT=1", "a:in=a.png",
                    "b:in=b.npy", "t:table=t.npy", "k=0.25,0.5,1", "n:s32=-3", "y:out=y.png", "z:out:s16=z.npy")
        np.testing.assert_array_equal(picture("y.png"), np.rint(self.a * [0.5, 1, 2] + 3).clip(0, 255))
        np.testing.assert_array_equal(np.load("z.npy"), self.b.astype(int) * -3 + 1)

    def test_map_per_pixel_and_without_an_input(self):
        self.clkiln("map", "--per-pixel", "max(p[0], p[2])", "p:in=a.png", "y:out:u8c1=y.png")
        np.testing.assert_array_equal(picture("y.png"), self.a[..., ::2].max(2))
        self.clkiln("map", "col - row", "y:out:3x5:s8c1=y.npy")
        np.testing.assert_array_equal(np.load("y.npy"), np.arange(5) - np.arange(3)[:, None])

    def test_reduce(self):
        difference = self.a.astype(int) - self.b
        result = self.json("reduce", "(a - b) * (a - b)", "a:in=a.png", "b:in=b.npy", "e:sum", "--result", "e / count")
        np.testing.assert_allclose(result["e / count"], (difference ** 2).mean((0, 1)), 1e-15)
        result = self.json("reduce", "low = a - b; bits = a", "a:in=a.png", "b:in=b.npy", "low:min-place:s16", "bits:custom:u8",
                           "--combine", "a ^ b", "--identity", "0")
        rows, cols = np.divmod(difference.reshape(-1, 3).argmin(0), 37)
        self.assertEqual(result, {"low": difference.min((0, 1)).tolist(), "low_col": cols.tolist(), "low_row": rows.tolist(),
                                  "bits": np.bitwise_xor.reduce(self.a.reshape(-1, 3)).tolist()})

    def test_stencil_and_separable(self):
        wide = np.pad(self.a.astype(int), ((1, 1), (2, 2), (0, 0)), "wrap")
        flags = "--size", "5,3", "--border", "wrap", "a:source=a.png"
        self.clkiln("stencil", "a(-2, 1) - a(1, -1)", *flags, "y:out:s16=y.npy")
        np.testing.assert_array_equal(np.load("y.npy"), wide[2:, :-4] - wide[:-2, 3:-1])
        self.clkiln("stencil", "h(-1) * t[1]", "--across", "a(2) * t[0]", *flags, "t:taps=0.5,-4", "h:partial", "y:out:s16=y.npy")
        np.testing.assert_array_equal(np.load("y.npy"), wide[:-2, 4:] * -2)

    def test_resample_and_scan(self):
        self.clkiln("resample", "a(col * 2 + 0.5f, row - 1)", "--fill", "7", "a:source=a.png", "y:out:5x9:f32=y.npy")
        np.testing.assert_array_equal(np.load("y.npy")[1:], (self.a[:4, 0:18:2] / 2 + self.a[:4, 1:18:2] / 2))
        np.testing.assert_array_equal(np.load("y.npy")[0], 7)
        self.clkiln("scan", "y = -s", "--summand", "a", "--direction", "columns", "a:in=a.png", "s:partial:s32", "y:out:s32=y.npy")
        np.testing.assert_array_equal(np.load("y.npy"), -self.a.astype(int).cumsum(0))

    def test_refusals(self):
        self.refused(["map", "a + typo", "a:in=a.png", "y:out=y.png"], "code:1:", "typo")
        self.refused(["map", "a", "a=a.png", "y:out=y.png"], "NAME:in=PATH", status=2)
        self.refused(["reduce", "a", "a:in=a.png"], "name a total", status=2)
        self.refused(["reduce", "a", "a:in=a.png", "s:total"], "NAME:COMBINER", status=2)
        for flag, value in ("--size", "3,3,3"), ("--fill", "1,2,3,4,5"), ("--border", "mirror"):
            self.refused(["stencil", "a(0, 0)", flag, value, "a:source=a.png", "y:out=y.png"], flag, value, status=2)
        self.assertFalse(Path("y.png").exists())


class Preparing(WithPictures):
    def setUp(self):
        super().setUp()
        del self.env["CLKILN_CACHE"]

    def without_compiler(self, *words):
        return self.clkiln(*words, "--binary-path", "made", env={"CLKILN_CACHE": "fail-on-miss"})

    def test_primitives_by_name_and_type(self):
        write("m.json", {"primitives": [{"name": "compare", "type": "u8c3", "parameters": {"relation": ["lt"]}, "mask": True}]})
        words = "precompile", "m.json", "--op", "add-constant,rgb-to-gray", "--type", "u8c3", "--binary-path", "made"
        self.assertIn("3 built", self.clkiln(*words).stdout)
        self.assertEqual(len(entries("made")), 4)
        self.assertIn("3 of 3", self.clkiln(*words, "--check").stdout)
        self.without_compiler("op", "add-constant", "--value", "1,2,3", "a.png", "y.png")
        self.without_compiler("op", "compare", "--relation", "lt", "--mask", "mask.npy", "a.png", "b.npy", "y.png")
        np.testing.assert_array_equal(picture("y.png"), ((self.a < self.b) & self.mask[..., None]) * 255)

    def test_slips_in_primitives_show_before_any_work(self):
        self.refused(["precompile", "--op", "rgb-to-hsv", "--type", "s16c3"], "u8 f32 f64 with 3 to 4")
        self.refused(["precompile", "--op", "add"], "--type", status=2)
        for entry, cause in [({"name": "ad"}, "primitives[0].name"), ({"type": "u9"}, "primitives[0].type"),
                             ({"parameters": {"size": 3}}, "no parameter size"), ({"size": [1]}, "ROWS, COLS")]:
            write("m.json", {"primitives": [{"name": "add", "type": "u8", **entry}]})
            self.refused(["precompile", "m.json"], cause)

    def test_a_recorded_map_precompiles(self):
        words = "map", "a * k", "a:in=a.png", "k=2", "y:out=y.png"
        self.clkiln(*words, env={"CLKILN_RECORD": "seen"})
        self.assertEqual([call["code"] for call in json.loads(Path("seen/manifest.json").read_text())["calls"]], ["a * k"])
        self.clkiln("precompile", "seen/manifest.json", "--binary-path", "made")
        self.without_compiler(*words)

    def test_tune(self):
        done = self.clkiln("tune", "invert", "--type", "u8c3", "--shape", "23x37", "--trials", "2")
        self.assertRegex(done.stdout, r"invert u8c3, kernel map: .* best of 2")
        self.assertEqual(len(list(Path("cache").glob("*.tuned"))), 1)
        self.clkiln("op", "invert", "a.png", "y.png", env={"CLKILN_CACHE": "fail-on-miss"})
        np.testing.assert_array_equal(picture("y.png"), 255 - self.a)

    def test_tune_a_manifest(self):
        write("m.json", {"calls": [{"name": "mine", "call": "not", "matrices": {"a": "2x3x5 u8"}, "inputs": "a", "outputs": "a"}],
                         "graphs": [{"steps": [{"call": "launch"}]}]})
        self.assertRegex(self.clkiln("tune", "--manifest", "m.json", "--trials", "1").stdout, r"^mine \(calls.0.\), kernel map: .*\n$")

    def test_tune_a_chain(self):
        steps = "invert", "--then", "absdiff"
        done = self.clkiln("tune", "--type", "u8c3", *steps, "--shape", "23x37", "--trials", "1")
        self.assertRegex(done.stdout, r"(?s)the graph on u8c3, kernel .* best of .*absdiff")
        self.assertTrue(list(Path("cache").glob("*.tuned")))
        self.clkiln("op", *steps, "a.png", "b.npy", "y.png", env={"CLKILN_CACHE": "fail-on-miss"})
        np.testing.assert_array_equal(picture("y.png"), abs(255 - self.a.astype(int) - self.b))


if __name__ == "__main__":
    main()
