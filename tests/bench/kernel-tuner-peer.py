"""Kernel Tuner's side of sweep.c. Arguments: matmul.cl, the headers' folder, the side, and the device's index.
Prints the seconds that its sweep took, without Python's start, and the winner's options."""

import sys
import time
from pathlib import Path

import numpy as np
import pyopencl as cl
from kernel_tuner import tune_kernel

source, include, side, index = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
platform, device = [(p, d) for p, own in enumerate(cl.get_platforms()) for d in range(len(own.get_devices()))][index]
a, b = np.random.default_rng(1).random((2, side, side), np.float32)
fields = [np.int32(value) for value in (4 * side, 0, side, side)]
arguments = [a, *fields, b, *fields, np.zeros_like(a), *fields]
answer = [a @ b if i == 10 else None for i in range(len(arguments))]
space = {"GX": [8, 16, 32], "GY": [4, 8, 16], "COLS": [1, 2, 4, 8], "ROWS": [1, 2, 4, 8], "DEPTH": [8, 16]}
# With the header inlined, PyOpenCL's cache need not look for it.
text = Path(source).read_text().replace("#include <clkiln/mat.clh>", Path(include, "clkiln/mat.clh").read_text())

start = time.perf_counter()
results, _ = tune_kernel("matmul", text, (side, side), arguments, space, block_size_names=["GX", "GY"], grid_div_x=["GX", "COLS"],
                         grid_div_y=["GY", "ROWS"], answer=answer, atol=1e-2, lang="OpenCL", platform=platform, device=device, quiet=True)
best = min((result for result in results if isinstance(result.get("time"), float)), key=lambda result: result["time"])
print(time.perf_counter() - start, *(f"{name}={best[name]}" for name in space))
