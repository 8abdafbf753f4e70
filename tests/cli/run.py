"""clkiln run and clkiln build."""

import os
from pathlib import Path

import numpy as np
from PIL import Image
from support import EXAMPLES, PLAIN_KERNEL, RUSTICL, Case, driver_is, main, write

KERNELS = """
#include <clkiln/mat.clh>
kernel void mix_in(MAT_IN_NO_SIZE(float, a), MAT_INOUT(float, b), MAT_OUT(int, c), float scale, long shift, int2 pair,
                   local int *scratch)
{
    int x = get_global_id(0);
    for (int y = get_global_id(1) * 2; y < get_global_id(1) * 2 + 2; y++)
        if (x < b_cols && y < b_rows) {
            AT(b, y, x) += scale * AT(a, y, x);
            if (x == 0 && y == 0)
                AT(c, 0, 0) = shift + pair.y + get_local_size(0);
        }
}
kernel void two(global uchar *a, global uchar *b) {}
"""


def box_blur(pixels, radius):
    padded = np.pad(pixels.astype(int), ((radius,) * 2, (radius,) * 2, (0, 0)), "edge")
    side = 2 * radius + 1
    sums = np.lib.stride_tricks.sliding_window_view(padded, (side, side), (0, 1)).sum((3, 4))
    return (sums + side * side // 2) // (side * side)


class Run(Case):
    def test_a_kernel_without_a_guard_writes_each_pixel_once(self):
        write("bare.cl", "#include <clkiln/mat.clh>\n"
              "kernel void k(MAT_OUT(int, m)) { atomic_inc(&AT(m, get_global_id(1), get_global_id(0))); }")
        self.clkiln("run", "bare.cl", "k", "out:480x639:s32=m.npy")
        self.assertTrue((np.load("m.npy") == 1).all())

    def test_blur_gives_numpys_pixels_cold_and_warm(self):
        """On the photograph that $PHOTOGRAPH names, if any."""
        Image.fromarray(np.random.default_rng(2).integers(0, 256, (131, 257, 3), np.uint8)).save("noise.jpg")
        photograph = os.environ.get("PHOTOGRAPH", "noise.jpg")
        for origin in ("compiled", "from the cache"):
            done = self.clkiln("run", EXAMPLES / "blur.cl", "blur", "-D", "RADIUS=3", f"in={photograph}", "out=b.png")
            self.assertIn(origin, done.stdout)
            self.assertEqual(done.stderr, "")
            np.testing.assert_array_equal(np.asarray(Image.open("b.png")), box_blur(np.asarray(Image.open(photograph)), 3))

    def test_every_form_of_argument(self):
        write("k.cl", KERNELS)
        a = np.arange(30, dtype=np.uint8).reshape(5, 2, 3)
        Image.fromarray(a).save("a=1.png")
        np.save("b.npy", np.ones((5, 2, 3), np.float32))
        self.clkiln("run", "k.cl", "mix_in", "in:nosize:f32=a=1.png", "inout:channels=b.npy", "to=c.npy", "--per-item", "1,2",
                    "out:1x2:s32c1=d.npy", "-0.5", "-100", "-1,0x10", "--local", "4", "local=1K")
        np.testing.assert_array_equal(np.load("c.npy"), 1 - 0.5 * a)
        np.testing.assert_array_equal(np.load("b.npy"), 1)
        self.assertEqual(np.load("d.npy").tolist(), [[-80, 0]])

    def test_mistakes_are_named(self):
        write("k.cl", KERNELS)
        np.save("a.npy", np.zeros((2, 3), np.float32))
        two = ["run", "k.cl", "two"]
        self.refused([*two, "input=a.npy"], "'input=a.npy' is not", status=2)
        self.refused([*two, "in:u9=a.npy"], "'u9'", status=2)
        self.refused([*two, "in=a.npy", "to=b.npy"], "right after an inout", status=2)
        self.refused([*two, "in=a.npy", "--local", "0"], "--local", status=2)
        self.refused([*two, "1"], "--global", status=2)
        self.refused([*two, "inout=a.npy"], "to=PATH")
        self.refused([*two, "in:3x2=a.npy"], "ROWSxCOLS")
        self.refused([*two, "out=b.npy"], "needs a shape and a type")
        self.refused([*two, "in=a.npy", "out=b.png"], "b.png cannot hold a 2x3 f32c1")
        self.refused([*two, "in=a.npy", "out=b.bmp"], ".png, .jpg or .npy")
        self.refused([*two, "in=a.npy", "out=b.npy", "out=b.npy"], "two results")
        self.refused([*two, "in=absent.npy"], "absent.npy: No such file")
        self.refused([*two, "in=a.npy", "out=b.npy"], "parameter 1 (global uchar *b)", "its step, 12")
        self.refused([*two, "in=a.npy", "--device", "nonesuch"], "the choices are", status=3)
        self.refused(["run", "k.cl", "three", "in=a.npy"], "mix_in, two")

    def test_a_failed_run_replaces_no_output(self):
        write("k.cl", KERNELS)
        write("old.npy", "old")
        self.refused(["run", "k.cl", "two", "out:ptr:2x2:u8=old.npy", "out:ptr:2x2:u8=absent/new.npy"], "absent/new.npy")
        self.assertEqual(Path("old.npy").read_text(), "old")
        self.assertEqual(sorted(os.listdir()), ["cache", "k.cl", "old.npy"])

    def test_build_lists_kernels_and_shows_errors(self):
        write("my dir/a.cl", '#include <b.h>\nkernel void k(global T *a) { printf(TEXT); }\n')
        write("inc/b.h", "\n")
        flags = ["build", "my dir/a.cl", "-I", "inc", "-D", 'TEXT="a \\" b"', "--options", "-D T=float", "--binary-path", "own"]
        for origin in ("compiled", "from the cache"):
            self.assertRegex(self.clkiln(*flags).stdout, rf"{origin}.*\n  k\(global float \*a\)\n")
        self.refused(flags[:6], "my dir/a.cl:2:", "CL_BUILD_PROGRAM_FAILURE")

    def test_build_shows_warnings_from_the_compiler_and_from_the_cache(self):
        self.skip_unless(not driver_is(RUSTICL), "Rusticl gives no log for a build that succeeds")
        write("a.cl", "#include <b.h>\n" + PLAIN_KERNEL)
        write("inc/b.h", "\n#warning careful\n")
        for origin in ("compiled", "from the cache"):
            done = self.clkiln("build", "a.cl", "-I", "inc")
            self.assertIn(origin, done.stdout)
            self.assertRegex(done.stderr, "inc/b.h:2:.*careful")


main()
