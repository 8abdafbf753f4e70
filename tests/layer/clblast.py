"""A CLBlast program that knows nothing of clkiln: four routines on the first device of the platform whose name holds
$HOST_PLATFORM. It checks their results, and prints as umat.py does. It needs only libclblast.so.1."""

import hashlib
import os
import sys
import time
from array import array
from ctypes import CDLL, byref, c_float, c_size_t, c_uint, c_ulong, c_void_p, create_string_buffer

N = 64
ROW_MAJOR, AS_IS = 101, 111
cl, blas = CDLL("libOpenCL.so.1"), CDLL("libclblast.so.1")
cl.clCreateContext.restype = cl.clCreateCommandQueue.restype = cl.clCreateBuffer.restype = c_void_p


def name_of(get_info, handle, query):
    text = create_string_buffer(256)
    get_info(handle, query, c_size_t(256), text, None)
    return text.value.decode()


platforms, count, device = (c_void_p * 16)(), c_uint(), c_void_p()
cl.clGetPlatformIDs(16, platforms, byref(count))
platform = next(each for each in map(c_void_p, platforms[:count.value])
                if os.environ.get("HOST_PLATFORM", "") in name_of(cl.clGetPlatformInfo, each, 0x0902))
cl.clGetDeviceIDs(platform, c_ulong(0xFFFFFFFF), 1, byref(device), None)
context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
queue = c_void_p(cl.clCreateCommandQueue(context, device, c_ulong(0), None))


def transfer(function, buffer, values):
    assert function(queue, buffer, 1, c_size_t(0), c_size_t(4 * len(values)), c_void_p(values.buffer_info()[0]), 0, None, None) == 0
    return values


def upload(values):
    buffer = c_void_p(cl.clCreateBuffer(context, c_ulong(1), c_size_t(4 * len(values)), None, None))
    transfer(cl.clEnqueueWriteBuffer, buffer, array("f", values))
    return buffer


def call(routine, *arguments):
    words = [c_size_t(each) if isinstance(each, int) else c_float(each) if isinstance(each, float) else each for each in arguments]
    assert getattr(blas, f"CLBlastS{routine}")(*words, byref(queue), None) == 0


matrix, vector = [i * 7 % 11 for i in range(N * N)], [i % 5 for i in range(N)]
a, x, scaled, dot, product, square = map(upload, [matrix, vector, vector, [0], [0] * N, [0] * N * N])

start = time.perf_counter()
call("axpy", N, 2.0, x, 0, 1, scaled, 0, 1)
call("dot", N, dot, 0, x, 0, 1, x, 0, 1)
call("gemv", ROW_MAJOR, AS_IS, N, N, 1.0, a, 0, N, x, 0, 1, 0.0, product, 0, 1)
call("gemm", ROW_MAJOR, AS_IS, AS_IS, N, N, N, 1.0, a, 0, N, a, 0, N, 0.0, square, 0, N)
results = [transfer(cl.clEnqueueReadBuffer, buffer, array("f", bytes(4 * size)))
           for buffer, size in [(scaled, N), (dot, 1), (product, N), (square, N * N)]]
took = time.perf_counter() - start

rows = [matrix[i * N:i * N + N] for i in range(N)]
assert [list(result[:N]) for result in results] == [
    [3 * v for v in vector], [sum(v * v for v in vector)], [sum(m * v for m, v in zip(row, vector)) for row in rows],
    [sum(m * row[j] for m, row in zip(rows[0], rows)) for j in range(N)]]
print(hashlib.sha256(b"".join(map(bytes, results))).hexdigest())
print(f"{name_of(cl.clGetDeviceInfo, device, 0x102B)}: first results in {1000 * took:.3f} ms", file=sys.stderr)
