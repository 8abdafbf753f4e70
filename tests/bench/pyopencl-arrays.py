"""PyOpenCL's side of arrays.c. Arguments: a device's name, and then lengths, or "cg", the iterations and the sides.

It prints each row's name and its microseconds. Memory comes from a pool, and no scalar is read back inside a loop."""

import sys
import time

import numpy as np
import pyopencl as cl
import pyopencl.array as array
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.scan import InclusiveScanKernel
from pyopencl.tools import ImmediateAllocator, MemoryPool

device_name, *words = sys.argv[1:]
device = next(device for platform in cl.get_platforms() for device in platform.get_devices() if device.name.strip() == device_name)
context = cl.Context([device])
queue = cl.CommandQueue(context)
pool = MemoryPool(ImmediateAllocator(queue))


def send(values, dtype=np.float32):
    return array.to_device(queue, np.asarray(values, dtype), allocator=pool)


def sample(call, count):
    start = time.perf_counter()
    for _ in range(count):
        call()
    queue.finish()
    return (time.perf_counter() - start) * 1e6 / count


def measure(name, call):
    sample(call, 1)
    count = int(np.clip(4000 / sample(call, 1), 3, 500))
    print(f"{name}: {np.median([sample(call, count) for _ in range(5)])}")


def basics(lengths):
    axpy = ElementwiseKernel(context, "float a, float *x, float *y", "y[i] += a * x[i]")
    scan = InclusiveScanKernel(context, np.float32, "a + b", neutral="0")
    for length in lengths:
        x, y = send(np.full(length, 0.25, np.float32)), send(np.full(length, 0.5, np.float32))
        measure(f"axpy {length}", lambda: axpy(np.float32(0.5), x, y))
        measure(f"dot {length}", lambda: array.dot(x, y))
        measure(f"scan {length}", lambda: scan(x, y, allocator=pool))


def conjugate_gradients(side, iterations):
    """The method and the matrix of examples/conjugate-gradients.c, with a kernel for each group of updates."""
    multiply = ElementwiseKernel(context, "float *q, int *starts, int *columns, float *values, float *p",
                                 "float s = 0; for (int k = starts[i]; k < starts[i + 1]; k++) s += values[k] * p[columns[k]];"
                                 "q[i] = s")
    step = ElementwiseKernel(context, "float *x, float *r, float *p, float *q, float *rr, float *pq",
                             "float a = *pq > 0 ? *rr / *pq : 0; x[i] += a * p[i]; r[i] -= a * q[i]")
    turn = ElementwiseKernel(context, "float *p, float *r, float *now, float *old",
                             "p[i] = r[i] + (*old > 0 ? *now / *old : 0) * p[i]")
    n = side * side
    at = np.arange(n)[:, None]
    columns = at + [-side, -1, 0, 1, side]
    exists = (columns >= 0) & (columns < n) & (abs(columns % side - at % side) <= 1)
    matrix = (send(np.r_[0, exists.sum(1).cumsum()], np.int32), send(columns[exists], np.int32),
              send(np.where(columns == at, 4, -1)[exists]))
    x, r, p, q = (send(np.full(n, value)) for value in (0, 1, 1, 0))
    rr = array.dot(r, r)

    def iterate():
        nonlocal rr
        multiply(q, *matrix, p)
        step(x, r, p, q, rr, array.dot(p, q))
        old, rr = rr, array.dot(r, r)
        turn(p, r, rr, old)

    sample(iterate, 1)
    print(f"conjugate gradients {n}: {np.median([sample(iterate, iterations // 5) for _ in range(5)])}")


if words[0] == "cg":
    for word in words[2:]:
        conjugate_gradients(int(word), int(words[1]))
else:
    basics([int(word) for word in words])
