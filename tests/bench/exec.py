"""Usage: exec.py CLKILN HOST ROUNDS [launch|start|OpenCV|CLBlast]...

Times unmodified programs under clkiln exec and alone. HOST is tests/layer/host. Each line of output is a JSON array: the
row's name, and then the microseconds under exec and those of each peer. A program that is not installed is skipped."""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLKILN, HOST, ROUNDS = sys.argv[1], sys.argv[2], int(sys.argv[3])
SCRIPTS = Path(__file__).resolve().parent.parent / "layer"
PROGRAMS = {"OpenCV": ("umat.py", "import cv2"), "CLBlast": ("clblast.py", "import ctypes; ctypes.CDLL('libclblast.so.1')")}
EXEC = [CLKILN, "exec", "--"]


def machine(own_cache=None, **more):
    """The environment of a machine on which nothing has been compiled, though it may have OpenCV's cache of another."""
    home = tempfile.mkdtemp(dir=scratch)
    if own_cache:
        shutil.copytree(own_cache, f"{home}/opencv")
    os.makedirs(f"{home}/opencv", exist_ok=True)
    return {**os.environ, "XDG_CACHE_HOME": home, "POCL_CACHE_DIR": f"{home}/pocl", "CUDA_CACHE_PATH": f"{home}/cuda",
            "OPENCV_OPENCL_CACHE_DIR": f"{home}/opencv", "CLKILN_BINARY_PATH": f"{home}/clkiln", "CLKILN_SYSTEM_PATH": "", **more}


def run(command, env):
    """The finished process, with the microseconds that it took as .us."""
    began = time.perf_counter()
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    done.us = 1e6 * (time.perf_counter() - began)
    if done.returncode or "no effect" in done.stderr:
        sys.exit(f"{command}: {done.stdout}{done.stderr}")
    return done


def row(name, own, **peers):
    print(json.dumps([name, own, {peer.replace("_", " "): value for peer, value in peers.items()}]), flush=True)


def medians(samples):
    return [statistics.median(column) for column in zip(*samples)]


def first_results(name):
    command, outputs = [sys.executable, SCRIPTS / PROGRAMS[name][0]], set()

    def timed(prefix, env):
        """The times to the first results, and of the whole process."""
        done = run([*prefix, *command], env)
        outputs.add(done.stdout)
        assert len(outputs) == 1, "the results differ"
        return 1e3 * float(re.search(r"first results in (\S+) ms", done.stderr)[1]), done.us

    alone, shipped = machine(), f"{scratch}/{name}"
    peers = {"alone": timed([], alone)}
    if os.listdir(alone["OPENCV_OPENCL_CACHE_DIR"]):
        peers["its_own_cache_shipped"] = timed([], machine(alone["OPENCV_OPENCL_CACHE_DIR"]))
    recording = timed([CLKILN, "exec", "--record", f"{shipped}-recording", "--"], machine())
    run([CLKILN, "precompile", f"{shipped}-recording/manifest.json", "--binary-path", shipped], machine())
    fresh = medians(timed(EXEC, machine(CLKILN_SYSTEM_PATH=shipped)) for _ in range(min(ROUNDS, 3)))

    served = machine(CLKILN_SYSTEM_PATH=shipped)
    rounds = [timed(EXEC, served) + timed([], alone) for _ in range(2 + ROUNDS)]
    warm = medians(rounds[2:])
    for i, what in enumerate(["first results", "whole process"]):
        row(f"{name}, shipped cache: {what}", fresh[i], **{peer: times[i] for peer, times in peers.items()})
        row(f"{name}, all warm: {what}", warm[i], alone=warm[2 + i])
    # By then the program loads the binaries that it saved from the first run's hits.
    row(f"{name}, second run: first results", rounds[1][0], alone=rounds[1][2])
    row(f"{name}, recording cold: whole process", recording[1], alone=peers["alone"][1])


def small_program(*words):
    Path(scratch, "k.cl").write_text("kernel void k(global int *out) { *out = 1; }\n")
    return [HOST, "source", f"{scratch}/k.cl", "build", "", *words]


def launch():
    command, env = small_program("time", "k", "1000"), machine()
    own, peer = medians([float(run(prefix + command, env).stdout.split()[-1]) for prefix in (EXEC, [])] for _ in range(ROUNDS))
    row("a launch under exec", own, alone=peer)


def start():
    """Small C programs, in which what exec itself costs weighs the most. A service sets the variables and needs no exec."""
    env, launches = machine(), ["run", "k", "1", "1"]
    service = {**env, **dict(line.split("=", 1) for line in run([CLKILN, "exec"], env).stdout.splitlines())}
    run(small_program("save", f"{scratch}/k.bin"), env)
    for name, command in [("a source", small_program(*launches)), ("its own binary", [HOST, "binary", f"{scratch}/k.bin", "build", "", *launches]),
                          ("nothing", [HOST])]:
        rounds = [[run(EXEC + command, env).us, run(command, env).us, run(command, service).us] for _ in range(2 + ROUNDS)]
        own, peer, served = medians(rounds[2:])
        row(f"a C program that builds {name}, all warm: whole process", own, alone=peer, as_a_service=served)


with tempfile.TemporaryDirectory() as scratch:
    for wanted in sys.argv[4:] or ["launch", "start", *PROGRAMS]:
        if wanted == "launch":
            launch()
        elif wanted == "start":
            start()
        elif subprocess.run([sys.executable, "-c", PROGRAMS[wanted][1]], capture_output=True).returncode == 0:
            first_results(wanted)
        else:
            print(f"{wanted} is not installed", file=sys.stderr)
