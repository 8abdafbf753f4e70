"""The examples, and the library as a plug-in."""

import os
import re
import subprocess
import sys
import unittest

import numpy as np
import scipy.sparse.linalg
from PIL import Image
from support import BUILD, EXAMPLES, SOURCE, Case, entries, main


class Examples(Case):
    def program(self, name):
        return BUILD / "examples" / name

    def test_axpy(self):
        self.assertEqual(self.call(self.program("axpy")).stdout, "2.5 15\n")

    def test_blobs_colours_two_red_discs_and_passes_over_a_speck_and_a_blue_one(self):
        y, x = np.mgrid[:90, :151]
        scene = np.full((90, 151, 3), (40, 160, 60), np.uint8)
        for col, radius, colour in (25, 15, (220, 30, 20)), (70, 20, (200, 40, 30)), (100, 2, (220, 30, 20)), (125, 15, (20, 30, 220)):
            scene[(x - col) ** 2 + (y - 45) ** 2 < radius ** 2] = colour
        Image.fromarray(scene).save("scene.ppm")
        done = self.call("sh", "-c", '"$0" <scene.ppm >blobs.ppm', self.program("blobs"))
        self.assertEqual(done.stderr.splitlines()[-1], "2 blobs")
        self.assertEqual(np.asarray(Image.open("blobs.ppm"))[45, [70, 25, 125]].tolist(), [[215, 131, 173], [174, 198, 90], [5, 7, 55]])

    def test_one_by_one(self):
        self.assertEqual(self.call(self.program("one-by-one"), EXAMPLES / "copy.cl").stdout, "11 12 21 22\n")

    @unittest.skipUnless((BUILD / "examples/opencv-mat").exists(), "built without OpenCV")
    def test_opencv_mat(self):
        self.assertEqual(self.call(self.program("opencv-mat"), EXAMPLES / "copy.cl").stdout, "[11, 12, 13, 21, 22, 23]\n")

    def test_eight_services_on_one_empty_cache_compile_each_program_once(self):
        service = [self.program("service"), "200"]
        copies = [subprocess.Popen(service, env=self.env, stdout=subprocess.PIPE, text=True) for _ in range(8)]
        reports = [re.match(r"200 frames, (\d+) compiled", copy.communicate()[0]) for copy in copies]
        self.assertEqual([copy.returncode for copy in copies], [0] * 8)
        self.assertEqual(sum(int(report[1]) for report in reports), len(entries()))

    def test_stream(self):
        self.assertRegex(self.call(self.program("stream"), 10, 37, 91).stdout, "^10 frames on ")

    def test_tuned_uses_the_defaults_and_then_the_winner_of_a_sweep(self):
        tuned = [self.program("tuned"), EXAMPLES / "matmul.cl", 70]
        self.assertEqual(self.call(*tuned).stdout, "the defaults: 16x16 work-items of 1x1 results give 420\n")
        self.clkiln("sweep", EXAMPLES / "matmul.cl", "matmul", "--vary", "GX=8", "--vary", "ROWS=2", "--per-item", "1,ROWS",
                    "in:100x65:f32=random", "in:65x100:f32=random", "out:100x100=c")
        self.assertEqual(self.call(*tuned).stdout, "the winner: 8x16 work-items of 1x2 results give 420\n")


class ExamplesOfTheFirstRelease(Examples):
    """The same tests, on the unchanged sources of 0.1.0."""

    def program(self, name):
        source = next((SOURCE / "tests/data/examples-0.1.0").glob(f"{name}.*"))
        command = f'{os.environ["TEST_CC"]} -std=c11 -D_GNU_SOURCE -pthread "$0"'
        if source.suffix == ".cc":
            opencv = " ".join(re.findall(r"^OPENCV_(?:CFLAGS|LIBS) = (.*)", (BUILD / "Makefile").read_text(), re.M))
            command = f'c++ -std=c++17 "$0" {opencv}'
        self.call("sh", "-c", f"{command} -Wall -Wextra -Werror -I{SOURCE}/include -L{BUILD}/.libs "
                              f"-Wl,-rpath,{BUILD}/.libs -lclkiln -o {name}", source)
        return self.folder / name


class Arrays(Case):
    def test_conjugate_gradients_agree_with_scipy_step_by_step_and_at_the_end(self):
        for side, iterations in (1, 60), (31, 7), (31, 1000):
            line = scipy.sparse.diags([-1, 2, -1], [-1, 0, 1], (side, side))
            matrix, ones = scipy.sparse.kronsum(line, line, "csr"), np.ones(side * side)
            expected = scipy.sparse.linalg.spsolve(matrix, ones)
            if iterations == 7:
                expected, _ = scipy.sparse.linalg.cg(matrix, ones, maxiter=iterations, atol=0)
            done = self.call(BUILD / "examples/conjugate-gradients", side, iterations)
            np.testing.assert_allclose(np.array(done.stdout.split(), float), expected, rtol=1e-4)
        self.assertLess(int(done.stderr.split()[0]), 200)

    def test_particles_move_as_in_numpy(self):
        for count in 0, 1, 1009:
            x, v, bounces = 1 + np.arange(count) % 16.0, np.zeros(count), np.zeros(count, np.int64)
            for step in range(100):
                v[count // 3:] += 2 * (step == 50)
                v -= 10 / 16
                x += v / 16
                hit = x < 0
                x[hit], v[hit], bounces[hit] = -x[hit], -v[hit], bounces[hit] + 1
            lines = [line.split() for line in self.call(BUILD / "examples/particles", count).stdout.splitlines()]
            self.assertEqual([(int(i), float(at), int(n)) for i, at, n in lines],
                             list(zip(2**60 + np.arange(count), x, bounces)))


class OtherUses(Case):
    def test_motion_compares_each_frame_with_the_one_before(self):
        frames = np.zeros((4, 480, 640, 3), np.uint8)
        frames[1:3, :100] = 255
        frames[3] = 255
        frames.tofile("video.raw")
        done = self.call("sh", "-c", '"$0" <video.raw', BUILD / "examples/motion")
        # The blur moves an edge by 5/16 of 255 in the next row, and by 1/16, which is under the level, in the one after.
        self.assertEqual(re.findall(r"(\d+) pixels", done.stdout), [str(101 * 640), "0", str(381 * 640)])

    def test_camera_makes_a_tensor_of_each_region_that_moved(self):
        """A square comes, stays, and goes as another comes. Each region is the square and a rim of the background."""
        frames = np.full((5, 180, 160), 128, np.uint8)
        frames[:, :120] = 16
        frames[1:3, 20:50, 30:60] = frames[3:, 70:100, 100:130] = 235
        frames.tofile("video.nv12")
        done = self.call("sh", "-c", '"$0" 160 120 0 <video.nv12 >tensors.f32', BUILD / "examples/camera")
        self.assertEqual(re.findall(r"frame (\d+): (\d+)x(\d+) at (\d+),(\d+)", done.stderr),
                         [("1", "40", "40", "25", "15"), ("3", "40", "40", "25", "15"), ("3", "40", "40", "95", "65")])
        tensors = np.fromfile("tensors.f32", np.float32).reshape(3, 3, 64, 64)
        square = np.pad(np.ones((30, 30), np.float32), 5)
        expected = np.asarray(Image.fromarray(square).resize((64, 64), Image.BILINEAR))
        np.testing.assert_allclose(tensors, np.stack([expected, 0 * expected, expected])[:, None].repeat(3, 1), atol=1e-5)

        done = self.call("sh", "-c", 'head -c 60000 video.nv12 | "$0" 160 120 0 >tensors.f32', BUILD / "examples/camera", status=1)
        self.assertIn("ends in the middle of a frame", done.stderr)
        self.assertEqual(os.path.getsize("tensors.f32"), 3 * 64 * 64 * 4)

    def test_ctypes(self):
        self.assertEqual(self.call(sys.executable, EXAMPLES / "axpy.py", BUILD / ".libs/libclkiln.so").stdout, "2.5 15\n")

    def test_julia(self):
        """For c = 0 the set is the unit disc."""
        self.clkiln("run", EXAMPLES / "julia.cl", "julia", "out:320x320:u8c3=disc.png", "0,0")
        inside = np.asarray(Image.open("disc.png"))[..., 1] == 255
        self.assertAlmostEqual(inside.sum() / 100**2, np.pi, 1)

    def test_a_host_loads_and_unloads_the_library_and_exits_with_live_objects(self):
        self.call(BUILD / "tests/context/plugin-host", BUILD / ".libs/libclkiln.so", env={"ASAN_OPTIONS": "detect_leaks=0"})


main()
