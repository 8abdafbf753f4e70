"""PyOpenCL's side of startup.c. Arguments: a device's index, the image's side, the work-group, options, and files."""

import sys
import time
from pathlib import Path

import numpy as np
import pyopencl as cl

index, side, group, options, *files = sys.argv[1:]
device = [device for platform in cl.get_platforms() for device in platform.get_devices()][int(index)]
context = cl.Context([device])
queue = cl.CommandQueue(context)
size, zero = np.int32(side), np.int32(0)
a, b = (cl.Buffer(context, cl.mem_flags.READ_WRITE, int(side) ** 2) for _ in range(2))
for buffer in (a, b):
    cl.enqueue_copy(queue, buffer, np.zeros(int(side) ** 2, np.uint8))

for file in files:
    text = Path(file).read_text()
    start = time.perf_counter()
    kernel = cl.Kernel(cl.Program(context, text).build(options.split()), "copy")
    kernel(queue, (int(side), int(side)), tuple(map(int, group.split(","))), a, size, zero, b, size, zero, size, size).wait()
    print((time.perf_counter() - start) * 1e6)
