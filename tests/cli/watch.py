"""clkiln run --time and --watch."""

import os
import queue
import re
import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
from support import CLKILN, Case, main, write

# It adds to its output and changes its in-out array, so a run that does not start from the first data shows.
KERNEL = """#include "step.h"
kernel void k(global int *total, global int *state, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        total[i] += i >= FROM ? STEP : 1;
        state[i] *= 2;
    }
}
"""
RUN = ["run", "k.cl", "k", "-I", "inc", "--at-least", "3000", "out:ptr=total.npy", "inout:ptr=state.npy", "to=state.npy", "3000"]


def header(start, step):
    return f"#define FROM {start}\n#define STEP {step}\n"


def save_by_rename(path, text):
    write(f"{path}.tmp", text)
    os.rename(f"{path}.tmp", path)


def save_after_moving_the_old_file(path, text):
    os.rename(path, f"{path}~")
    write(path, text)


def save_with_the_old_time(path, text):
    old = os.stat(path)
    write(f"{path}.tmp", text)
    os.utime(f"{path}.tmp", ns=(old.st_atime_ns, old.st_mtime_ns))
    os.rename(f"{path}.tmp", path)


class Watched(Case):
    def setUp(self):
        super().setUp()
        write("k.cl", KERNEL)
        write("inc/step.h", header(0, 1))
        np.save("state.npy", np.arange(3000, dtype=np.int32))

    def assert_outputs(self, start, step):
        np.testing.assert_array_equal(np.load("total.npy"), np.where(np.arange(3000) >= start, step, 1))
        np.testing.assert_array_equal(np.load("state.npy"), 2 * np.arange(3000))

    def forward_lines(self):
        for line in self.process.stdout:
            self.lines.put(line)
        self.lines.put(None)

    def watch(self):
        self.process = subprocess.Popen([CLKILN, *RUN, "--watch"], env=self.env, text=True, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT,
                                        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.lines = queue.Queue()
        reader = threading.Thread(target=self.forward_lines)
        self.addCleanup(self.process.stdout.close)
        self.addCleanup(reader.join)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)
        reader.start()

    def read_until(self, pattern):
        text = ""
        while not re.search(pattern, text):
            line = self.lines.get(timeout=120)
            self.assertIsNotNone(line, f"clkiln has ended after:\n{text}")
            text += line
        return text

    def test_time_repeats_the_launch_and_leaves_the_outputs_of_one(self):
        printed = self.clkiln(*RUN, "--time").stdout
        self.assert_outputs(0, 1)
        median, runs = re.search(r"time: median ([\d.]+) us, spread [\d.]+ us, (\d+) runs\n", printed).groups()
        rate, share, copy_rate = map(float, re.search(
            r"rate: ([\d.]+) GB/s for 35.2 KiB .* ([\d.]+)% of this device's copy rate, ([\d.]+) GB/s\n", printed).groups())
        self.assertGreaterEqual(int(runs), 3)
        self.assertAlmostEqual(rate, 3 * 12000 / float(median) / 1e3, delta=0.01 + rate / 50)
        self.assertAlmostEqual(share / 100 * copy_rate, rate, delta=0.01 + share / 1e4 + (rate + copy_rate) / 50)

    def test_each_way_of_saving_runs_it_again(self):
        self.watch()
        self.assertNotIn("before", self.read_until("time: .*\n"))
        # The two texts take turns, so only two are compiled.
        saves = [write, save_by_rename, save_after_moving_the_old_file, save_with_the_old_time]
        for turn, save in enumerate(saves):
            start, step = (0, 1) if turn % 2 else (2, 8)
            save("inc/step.h", header(start, step))
            self.read_until(r"total.npy: 2998 of 3000 values changed, by at most 7; the first is at index 2\n"
                            r"  state.npy: unchanged\n  time: .*before \([\d.]+ us\)\n")
            self.assert_outputs(start, step)
        save_by_rename("k.cl", KERNEL)
        self.read_until("total.npy: unchanged")
        self.process.send_signal(signal.SIGINT)
        self.assertEqual(self.process.wait(60), -signal.SIGINT)

    def test_it_outlives_errors_and_follows_the_includes(self):
        os.remove("inc/step.h")
        self.watch()
        self.read_until("step.h.* not found")
        self.assertFalse(Path("total.npy").exists())
        write("elsewhere/real.h", header(0, 1))
        os.symlink("../elsewhere/real.h", "inc/step.h")
        self.read_until("time: ")

        save_by_rename("k.cl", KERNEL + "mistake\n")
        self.read_until("k.cl:10:")
        os.remove("k.cl")
        self.read_until("k.cl: No such file")
        self.assert_outputs(0, 1)
        save_by_rename("k.cl", KERNEL)
        self.read_until("total.npy: unchanged")

        save_by_rename("elsewhere/real.h", header(2, 8))
        self.read_until("2998 of 3000")
        self.assert_outputs(2, 8)
        # A header beside the source comes before the one in inc.
        save_by_rename("step.h", header(0, 1))
        self.read_until("2998 of 3000")
        self.assert_outputs(0, 1)


main()
