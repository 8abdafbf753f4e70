"""Usage: first-result.py CLKILN

Times a whole process that blurs a small array: with empty caches, with a shipped cache, and with every cache warm."""

import os
import subprocess
import sys
import tempfile
import time

import numpy

ROUNDS = 7
BLUR = ["op", "gaussian-blur", "--size", "5", "in.npy", "out.npy"]


def milliseconds(clkiln, words, own_cache, driver_cache, **settings):
    env = {name: value for name, value in os.environ.items() if name not in ("POCL_CACHE_DIR", "MESA_SHADER_CACHE_DIR")}
    env.update(settings, CLKILN_BINARY_PATH=own_cache, CLKILN_SYSTEM_PATH="", XDG_CACHE_HOME=driver_cache,
               CUDA_CACHE_PATH=driver_cache)
    start = time.perf_counter()
    subprocess.run([clkiln, *words], env=env, check=True, capture_output=True)
    return 1e3 * (time.perf_counter() - start)


def main(clkiln):
    def empty():
        return tempfile.mkdtemp(dir=os.getcwd())

    numpy.save("in.npy", numpy.random.default_rng(1).integers(0, 256, (70, 300, 3), numpy.uint8))
    shipped, warm = empty(), empty()
    milliseconds(clkiln, BLUR, empty(), empty(), CLKILN_RECORD="record")
    milliseconds(clkiln, ["precompile", "record/manifest.json"], shipped, empty())
    for title, own_cache, driver_cache in ("compiled", None, None), ("shipped", shipped, None), ("warm", shipped, warm):
        mode = {"CLKILN_CACHE": "fail-on-miss"} if own_cache else {}
        times = [milliseconds(clkiln, BLUR, own_cache or empty(), driver_cache or empty(), **mode) for _ in range(ROUNDS)]
        print(f"{title}: {min(times):.0f} ms")


if len(sys.argv) != 2:
    sys.exit(__doc__)
program = os.path.abspath(sys.argv[1])
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main(program)
