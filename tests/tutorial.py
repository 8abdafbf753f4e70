"""docs/tutorial.md, followed from top to bottom."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image
from support import BUILD, CLKILN, SOURCE, Case, main, write

PAGE = (SOURCE / "docs/tutorial.md").read_text()
AROUND_SHELL = f"""set -e
clkiln() {{ {shlex.quote(str(CLKILN))} "$@"; }}
cc() {{ command {os.environ["TEST_CC"]} -Wall -Werror "$@"; }}
pkg-config() {{ echo -I{SOURCE}/include -L{BUILD}/.libs -Wl,-rpath,{BUILD}/.libs -lclkiln; }}
"""


def trimmed_mean(pixels):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(pixels, 2, "edge"), (5, 5))
    return np.sort(windows.reshape(*pixels.shape, 25))[..., 1:-1].sum(2) // 23


class Tutorial(Case):
    def take(self, language):
        kind, text = self.blocks.pop(0)
        self.assertEqual(kind, language, text)
        return text

    def run_commands(self, status=0):
        done = self.call("bash", "-c", AROUND_SHELL + self.take("sh"), status=status)
        return done.stdout + done.stderr

    def edit_kernel(self):
        lines = self.take("diff").splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        text = Path("despeckle.cl").read_text()
        self.assertIn(old, text)
        write("despeckle.cl", text.replace(old, new))

    def assert_shown(self, printed, *patterns):
        """Both the program and the page's copy of its output say these things."""
        shown = self.take("")
        for pattern in patterns:
            self.assertRegex(printed, pattern)
            self.assertRegex(shown, pattern)

    def edit_while_watching(self):
        command = ["timeout", "300", CLKILN, *shlex.split(self.take("sh"))[1:]]
        with subprocess.Popen(command, env=self.env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            try:
                self.assertTrue(any("time: " in line for line in process.stdout))
                self.edit_kernel()
                return "".join(process.stdout.readline() for _ in range(3))
            finally:
                process.terminate()

    def test_each_step_does_what_the_page_says(self):
        self.blocks = re.findall(r"^```(\w*)\n(.*?)^```$", PAGE, re.M | re.S)
        write("despeckle.cl", self.take("opencl"))
        self.assert_shown(self.run_commands(status=1), r"wrote outside parameter 5 \(dst\), first at row 480, col 0")
        self.edit_kernel()
        self.assertNotIn("clkiln:", self.run_commands())
        sorted_pixels = np.asarray(Image.open("clean.png"))

        self.assert_shown(self.run_commands(), "time: median", "600.0 KiB .* copy rate")
        self.assert_shown(self.run_commands(), "private memory", "registers")
        self.assert_shown(self.edit_while_watching(), "clean.png: unchanged", "time: .* before")
        np.testing.assert_array_equal(np.asarray(Image.open("clean.png")), sorted_pixels)

        write("app.c", self.take("c"))
        printed = self.run_commands()
        expected = trimmed_mean(np.load("capture/before/src.npy").reshape(480, 640))
        np.testing.assert_array_equal(np.load("capture/after/dst.npy").reshape(480, 640), expected)
        result = f"is now {expected[0, 101]} "
        self.assert_shown(printed, result + r"\(not tuned\)", "the same bytes as when captured")
        self.assert_shown(self.run_commands(), "4 of 4 variants tried, 4 ok", result + r"\(tuned\)")
        self.assert_shown(self.run_commands(), " 0 failed", result + r"\(tuned\)")
        self.assertEqual(self.blocks, [])


main()
