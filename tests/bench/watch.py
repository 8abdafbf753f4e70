"""Usage: watch.py CLKILN

Times clkiln run --watch from the save of a header to the line that reports the result, which follows the output file.

A new text is compiled, and clkiln's log says how long the build took. PoCL compiles once more at the first launch, which
that leaves out. A text that the process has built before needs no compiler, so its whole time is beyond the compiler's."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 9
KERNEL = """#include <clkiln/mat.clh>
#include "offset.h"
kernel void gain(MAT_IN(uchar, a), MAT_OUT(uchar, b))
{
    int col = get_global_id(0), row = get_global_id(1);
    if (col < b_cols && row < b_rows)
        AT(b, row, col) = AT(a, row, col) / 2 + OFFSET;
}
"""


def save(offset):
    Path("offset.tmp").write_text(f"#define OFFSET {offset}\n")
    os.rename("offset.tmp", "offset.h")


def next_result(process):
    """Returns when the result came, the milliseconds of the build, and the device."""
    build_ms, result = 0, None
    for line in process.stdout:
        if built := re.search(r"compiled as \w+ in (\d+) ms", line):
            build_ms = int(built[1])
        if ran := re.search(r"ran on (.*) in ", line):
            result = time.perf_counter(), build_ms, ran[1]
        if "time: " in line:
            return result
    sys.exit("clkiln has ended")


def measure(clkiln, shape, output):
    save(0)
    command = [clkiln, "run", "k.cl", "gain", f"in:channels:{shape}:u8c3=random", f"out:channels={output}", "--watch", "-v"]
    env = dict(os.environ, CLKILN_BINARY_PATH="cache", POCL_CACHE_DIR=tempfile.mkdtemp(dir=os.getcwd()))
    with subprocess.Popen(command, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            device = next_result(process)[2]
            print(f"{shape} to {output} on {device}")
            for title in "a new text", "a text built before":
                rows = []
                for offset in range(1, ROUNDS + 1):
                    time.sleep(0.02 + offset / 1e3)
                    start = time.perf_counter()
                    save(offset)
                    end, build_ms, _ = next_result(process)
                    rows.append((build_ms, 1e3 * (end - start) - build_ms))
                builds, rests = zip(*rows)
                print(f"  {title}: the build takes {statistics.median(builds):.0f} ms, and the rest "
                      f"{statistics.median(rests):.0f} ms (at most {max(rests):.0f})")
        finally:
            process.terminate()


if len(sys.argv) != 2:
    sys.exit(__doc__)
program = os.path.abspath(sys.argv[1])
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    Path("k.cl").write_text(KERNEL)
    for size, name in ("480x640", "out.png"), ("1080x1920", "out.npy"), ("1080x1920", "out.png"):
        measure(program, size, name)
