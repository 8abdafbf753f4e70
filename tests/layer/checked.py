"""Checked mode from outside a program: under clkiln exec, for the clkiln program, and for a program that has no log."""

import numpy as np
import support
from support import BUILD, Case, main, write

OVERRUN = BUILD / "tests/layer/overrun"
CHECK = {"CLKILN_CHECK": "1", "ASAN_OPTIONS": "detect_leaks=0:use_sigaltstack=0"}
INVALID_OPERATION = "-59"


class Exec(Case):
    def setUp(self):
        super().setUp()
        self.env["HOST_PLATFORM"] = support.device()["platform"]

    def checked(self, *words):
        return self.clkiln("exec", "--", OVERRUN, *words, env=CHECK)

    def test_a_right_program_prints_what_it_does_alone(self):
        for scene in "buffer", "sub-buffer", "aliased", "user-event":
            done = self.checked(scene, 0, 0)
            self.assertEqual(done.stdout, self.call(OVERRUN, scene, 0, 0).stdout, scene)
            self.assertEqual(done.stderr, "" if scene != "user-event" else "clkiln: warning: a launch of kernel add_one was not "
                             "checked, because checking has to wait, and a user event has not been set yet\n")

    def test_a_write_past_either_end_fails_the_launch_and_reaches_nothing(self):
        for scene, repeats in ("buffer", 1), ("sub-buffer", 64):
            done = self.checked(scene, 3, -2, 0)
            self.assertEqual(done.stderr.splitlines(), [
                "clkiln: error: kernel add_one wrote outside parameter 1 (y), first at index 64, which is past the end of its 64 elements",
                "clkiln: error: kernel add_one wrote outside parameter 1 (y), first at index -2, which is before the start of its 64 elements"])
            codes, sums = zip(*(line.split() for line in done.stdout.splitlines()))
            self.assertEqual(codes, (INVALID_OPERATION, INVALID_OPERATION, "0"))
            self.assertEqual(int(sums[2]), (repeats + 1) * sum(range(64)) + 64)

    def test_a_malformed_setting_is_reported(self):
        done = self.clkiln("exec", "--", OVERRUN, "buffer", env={**CHECK, "CLKILN_CHECK": "on"})
        self.assertIn("nothing is checked: CLKILN_CHECK is 'on', and must be 1 or 0", done.stderr)


class Run(Case):
    def setUp(self):
        super().setUp()
        write("k.cl", "kernel void k(global int *y, int end) { if (get_global_id(0) < end) y[get_global_id(0)] = 7; }")

    def words(self, end):
        return "run", "k.cl", "k", "--global", 128, "--local", 64, "out:ptr:100:s32=y.npy", end

    def test_an_error_writes_no_file_and_a_warning_does(self):
        self.refused(self.words(101), "kernel k wrote outside parameter 0 (y), first at index 100,", env=CHECK)
        self.assertFalse((self.folder / "y.npy").exists())
        done = self.clkiln(*self.words(90), env=CHECK)
        self.assertIn("warning: kernel k left 10 of the 100 values of parameter 0 (y) unwritten, first at index 90", done.stderr)
        np.testing.assert_array_equal(np.load("y.npy"), [7] * 90 + [0] * 10)

    def test_a_program_without_a_log_is_warned_on_its_standard_error(self):
        write("copy.cl", (support.EXAMPLES / "copy.cl").read_text().replace("rowsPerWI, rows)", "rowsPerWI, rows - 1)"))
        done = self.call(BUILD / "examples/one-by-one", "copy.cl", env=CHECK)
        self.assertRegex(done.stderr, r"^clkiln: warning: kernel \w+ left .* unwritten, first at row 1, col 0\n$")


main()
