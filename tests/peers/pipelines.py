"""The peers of the pipelines' benchmarks that run in Python: OpenCV's Mat, UMat and G-API Fluid, and Halide.

Each line of the standard input is a request, and is answered with a number:

    prepare PEER PIPELINE FILE,TYPE,ROWS,COLS...    1, or 0 if the peer lacks the pipeline or is not installed
    time PEER FRAMES WAITS                          microseconds for each frame
    write PEER OUTPUT TYPE FILE                     1, after writing that output's bytes

A peer's module gives, for a pipeline and its inputs, a list of ways to do it. The fastest of them is kept. A way is a
function that does a frame and returns the outputs. An output may be a function, which is called only to check it."""

import ctypes
import importlib
import os
import sys
import time

MODULES = {"Mat": "pipelines_opencv", "UMat": "pipelines_opencv", "Fluid": "pipelines_fluid", "Halide": "pipelines_halide"}
DEPTHS = {"u8": "u1", "u16": "u2", "s16": "i2", "u32": "u4", "s32": "i4", "f32": "f4", "f64": "f8"}
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
prepared, missing = {}, set()


def read_input(text):
    import numpy
    path, type_name, rows, cols = text.split(",")
    depth, channels = type_name.split("c")
    shape = (int(rows), int(cols)) + ((int(channels),) if channels != "1" else ())
    return numpy.fromfile(path, DEPTHS[depth]).reshape(shape)


def microseconds(way, finish, frames, waits=False):
    start = time.perf_counter()
    for _ in range(frames):
        way()
        if waits:
            finish()
    finish()
    return (time.perf_counter() - start) * 1e6 / frames


def prepare(peer, pipeline, *inputs):
    prepared.pop(peer, None)
    try:
        ways, finish = importlib.import_module(MODULES[peer]).ways(peer, pipeline, [read_input(text) for text in inputs])
    except ImportError as error:
        if peer not in missing:
            print(f"{peer} is left out: {error}. `make tests/peers/venv` installs the Python peers.", file=sys.stderr)
        missing.add(peer)
        return 0
    if len(ways) > 1:
        ways.sort(key=lambda way: min(microseconds(way, finish, 1) for _ in range(7)))
    if ways:
        prepared[peer] = ways[0], finish
    return int(bool(ways))


def write(peer, index, type_name, path):
    import numpy
    output = prepared[peer][0]()[int(index)]
    output = output() if callable(output) else output.get() if hasattr(output, "get") else output
    numpy.asarray(output).astype(DEPTHS[type_name.split("c")[0]], copy=False).tofile(path)
    return 1


# OpenCV keeps its device buffers, and the heap keeps the outputs that G-API makes for each frame.
os.environ["OPENCV_OPENCL_BUFFERPOOL_LIMIT"] = "4096MB"
if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
    mallopt(M_MMAP_MAX, 0)
    mallopt(M_TRIM_THRESHOLD, 1 << 30)

ANSWERS = {"prepare": prepare, "write": write,
           "time": lambda peer, frames, waits: microseconds(*prepared[peer], int(frames), waits == "1")}
for line in sys.stdin:
    request, *arguments = line.split()
    print(ANSWERS[request](*arguments), flush=True)
