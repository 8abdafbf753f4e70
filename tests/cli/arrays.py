"""One-dimensional data on the command line, against NumPy."""

import os
import unittest
from pathlib import Path

import numpy as np
from support import EXAMPLES, POCL, Case, device, driver_is, main, write

SCALE = EXAMPLES / "scale.cl"
LENGTHS = 0, 1, 1009, 70001
KERNELS = """
kernel void flip(global const long *a, global long *b, long n)
{
    size_t i = get_global_id(0);
    if (i < n)
        b[i] = a[i] ^ i;
}
kernel void number(global int *a, int width, int height, int depth)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < width && y < height && z < depth)
        a[(z * height + y) * width + x] += 10000 * z + 100 * y + x;
}
"""


class Arrays(Case):
    def assert_file(self, path, expected):
        np.testing.assert_array_equal(np.load(path), expected, strict=True)

    def check_length(self, length):
        write("k.cl", KERNELS)
        a = np.random.default_rng(length).integers(-2**63, 2**63, length)
        np.save("a.npy", a)
        self.clkiln("run", "k.cl", "flip", "--at-least", length, "in:ptr=a.npy", f"out:ptr:{length}:s64=b.npy", length)
        a ^= np.arange(length)
        self.assert_file("b.npy", a)
        os.remove("b.npy")


class Small(Arrays):
    def test_a_kernel_runs_on_any_length(self):
        for length in LENGTHS:
            self.check_length(length)
            np.save("a.npy", np.arange(length, dtype=np.float32))
            self.clkiln("run", SCALE, "scale", "--at-least", length, "inout:ptr=a.npy", "to=b.npy", length)
            self.assert_file("b.npy", 2 * np.load("a.npy"))

    def test_a_grid_has_up_to_three_dimensions(self):
        write("k.cl", KERNELS)
        self.clkiln("run", "k.cl", "number", "--at-least", "7,5,3", "out:ptr:105:s32=a.npy", 7, 5, 3)
        z, y, x = np.indices((3, 5, 7), np.int32)
        self.assert_file("a.npy", (10000 * z + 100 * y + x).ravel())

    def test_axpy_dot_and_scan(self):
        for length in LENGTHS:
            x, y = np.random.default_rng(length).integers(-99, 100, (2, length)).astype(np.float32)
            np.save("x.npy", x), np.save("y.npy", y)
            self.clkiln("map", "3 * x + y", "x:in=x.npy", "y:in=y.npy", "z:out=z.npy")
            self.assert_file("z.npy", 3 * x + y)
            self.assertEqual(self.json("reduce", "x * y", "x:in=x.npy", "y:in=y.npy", "dot:sum"), {"dot": [x.astype(float) @ y]})
            self.clkiln("scan", "s", "--summand", "x", "x:in=x.npy", "s:partial:f32", "z:out=z.npy")
            self.assert_file("z.npy", x.cumsum())

    def test_mistakes_are_named_and_write_nothing(self):
        np.save("a.npy", np.arange(5))
        run = ["run", SCALE, "scale", "inout:ptr:f32=a.npy", "to=b.npy", 5]
        self.refused(["run", SCALE, "scale", "--at-least", 5, "inout:ptr=a.npy", "to=b.npy", 5], "float *a", "s64c1")
        self.refused([*run[:-1], 2**31, "--at-least", 5], "int n", "2147483647", "2147483648")
        self.refused([*run, "--at-least", 0], "a launch needs")
        self.refused([*run, "--at-least", "5,x"], "--at-least takes", status=2)
        self.refused([*run, "--at-least", 5, "--global", 5], "not both", status=2)
        self.assertFalse(Path("b.npy").exists())

    def test_a_sweep_stores_a_winner_for_other_lengths_and_exports_it(self):
        result = self.json("sweep", SCALE, "scale", "--at-least", 1003, "--vary", "EACH=2,4", "--per-item", "EACH",
                           "--export", "ship", "inout:ptr:1003:f32=random", 1003)
        self.assertEqual([variant["status"] for variant in result["variants"]], ["ok", "ok"])
        self.assertEqual([kind for kind, check in result["shapes"].items() if check["status"] == "passed"], ["ragged", "tiny", "offset"])
        self.assertIn("0 failed", self.clkiln("precompile", "ship/manifest.json").stdout)

    def test_a_manifest_without_launches_covers_every_length(self):
        write("manifest.json", {"programs": [{"source": str(SCALE)}]})
        self.clkiln("precompile", "manifest.json")
        for length in 1003, 100003:
            self.clkiln("run", SCALE, "scale", "--at-least", length, f"out:ptr:{length}:f32=a.npy", length,
                        env={"CLKILN_CACHE": "fail-on-miss", "POCL_CACHE_DIR": f"{self.folder}/pocl"})
            if driver_is(POCL):
                self.assertEqual({path.parent.name.split("-")[0] for path in Path("pocl").rglob("scale.so")}, {"128"})


@unittest.skipUnless(os.environ.get("LARGE_ARRAYS"), "it is for make check-large-arrays")
class Large(Arrays):
    def test_more_than_2_to_the_31_bytes(self):
        length = 2**28 + 3
        self.skip_unless(device()["max_allocation"] > 8 * length, "the device cannot allocate that much")
        self.check_length(length)
        self.clkiln("scan", "s", "--summand", "a", "a:in=a.npy", "s:partial:s64", "b:out=b.npy")
        self.assert_file("b.npy", np.load("a.npy").cumsum())


main()
