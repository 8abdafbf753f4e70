"""Compiles the built-in programs for GPUs that this machine need not have, and reports registers and scratch memory.

AMD's targets need clang 15 or later with the ROCm device libraries (Debian: clang-15 rocm-device-libs), and Intel's
need ocloc (Debian: intel-opencl-icd). It fails if a program does not compile, if on AMD a total has no fence of device
scope, or if on gfx1030 a pointwise kernel or one with a window of up to 5x5 uses scratch memory.
"""

import argparse
import fnmatch
import glob
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from support import BUILD, SOURCE, write

# Settings that lead to other kernels than a primitive's examples do.
OTHER_WAYS = ["gaussian-blur size=3", "gaussian-blur size=31", "box size=3", "box size=41", "erode size=5", "erode size=41",
              "median size=3", "median size=7", "sobel size=5", "laplace size=5", "resize interpolation=nearest",
              "resize interpolation=cubic", "resize interpolation=area", "rotate interpolation=cubic"]


class Program(NamedTuple):
    title: str
    kernel: str
    options: str
    text: str

    def must_fit_registers(self):
        sides = [int(side) for side in re.findall(r"WINDOW_(?:WIDTH|HEIGHT)=(\d+)", self.options)]
        return self.kernel == "map" or (self.kernel == "stencil" and max(sides) <= 5)


def list_programs(folder, types, fake_settings):
    write(folder / "vendors/fake.icd", str(BUILD / "tests/driver/.libs/fake.so"))
    env = {name: value for name, value in os.environ.items() if not name.startswith(("CLKILN_", "OCL_ICD_"))}
    env.update(fake_settings, OCL_ICD_VENDORS=f"{folder}/vendors/")
    yield Program("fill", "fill", "-D PERIOD=48", (SOURCE / "kernels/fill.cl").read_text())
    yield Program("differs", "differs", "", (SOURCE / "kernels/differs.cl").read_text())
    for pixel_type in types:
        for name, *settings in (way.split() for way in ["all", *OTHER_WAYS]):
            listed = subprocess.run([BUILD / "tests/offline/programs", name, pixel_type, *settings], env=env,
                                    stdout=subprocess.PIPE, check=True)
            for row in map(json.loads, listed.stdout.splitlines()):
                yield Program(" ".join([row["primitive"], pixel_type, *settings]), row["kernel"], row["options"],
                              "\n".join(row["pieces"]))


def link_headers(folder, kernels):
    """Lays the kernels' files out as a program includes them."""
    (folder / "clkiln").mkdir()
    for path in [kernels / "skeletons", kernels / "ops", *kernels.glob("include/clkiln/*")]:
        (folder / "clkiln" / path.name).symlink_to(path)


class Fault(Exception):
    pass


def run_compiler(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise Fault(f"it does not compile\n{done.stdout}")


class Amd:
    """Registers are a work-item's vector registers."""
    needs = "clang 15 or later and the ROCm device libraries (Debian: clang-15 rocm-device-libs)"
    fake_settings = {"FAKE_CL_PLATFORM": "AMD Accelerated Parallel Processing", "FAKE_CL_DRIVER_VERSION": "1.0 (HSA1.1,LC)"}

    def __init__(self):
        self.clang = next(filter(shutil.which, [f"clang-{version}" for version in range(15, 30)]), None)
        self.libraries = next(iter(glob.glob("/usr/lib/*/amdgcn/bitcode") + glob.glob("/opt/rocm/amdgcn/bitcode") +
                                   glob.glob("/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode")), None)
        self.is_installed = self.clang and self.libraries

    def compile(self, target, source, options, kernel):
        output = source.with_suffix(".s")
        run_compiler(self.clang, "-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", "-cl-std=CL1.2", "-O3", "-S",
                     f"--rocm-device-lib-path={self.libraries}", *shlex.split(options), source, "-o", output)
        code, summary = output.read_text().split(f".amdhsa_kernel {kernel}\n")
        if kernel in ("reduce", "histogram") and not re.search(r"buffer_wbinvl1_vol|buffer_gl1_inv", code):
            raise Fault("its work-groups meet without a fence that reaches the whole device")
        return [int(re.search(rf"; {name}: (\d+)", summary)[1]) for name in ("NumVgprs", "ScratchSize")]


class Intel:
    """Registers are those that a hardware thread is given, and scratch memory is a thread's too."""
    needs = "ocloc (Debian: intel-opencl-icd)"
    # Most of Intel's recent GPUs have no doubles.
    fake_settings = {"FAKE_CL_PLATFORM": "Intel(R) OpenCL Graphics", "CLKILN_NO_DOUBLES": "1"}

    def __init__(self):
        self.is_installed = shutil.which("ocloc")

    def compile(self, target, source, options, kernel):
        output = source.with_suffix("")
        run_compiler("ocloc", "compile", "-file", source, "-device", target, "-options", options, "--format", "zebin",
                     "-out_dir", output)
        summary = next(output.glob("*.bin")).read_bytes().decode("latin-1")
        summary = re.split(r"\n  - name: ", re.split(rf"\n  - name: +{kernel}\n", summary)[1])[0]
        buffers = re.findall(r"usage: +(?:private|spill_fill|single)_space\n +size: +(\d+)", summary)
        return [int(re.search(r"grf_count: +(\d+)", summary)[1]), sum(map(int, buffers))]


TARGETS = {"gfx90a": Amd, "gfx1030": Amd, "tgllp": Intel, "dg2": Intel}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--types", nargs="+", default=["u8c1", "u8c3", "f32c1"])
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns for the primitives' names")
    parser.add_argument("--kernels", type=Path, default=SOURCE / "kernels", help="a folder of edited kernels")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the sources and the compilers' output")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def report(folder, target, compiler, programs, jobs):
    """Prints a line for each program, and returns how many are at fault."""
    def compile_one(index, program):
        source = folder / f"{target}-{index}-{program.title.split()[0]}.cl"
        source.write_text(program.text)
        try:
            return compiler.compile(target, source, f"-I {folder} {program.options}", program.kernel)
        except Fault as fault:
            return fault

    faults = with_scratch = 0
    with ThreadPoolExecutor(jobs) as pool:
        for program, result in zip(programs, pool.map(compile_one, range(len(programs)), programs)):
            start = f"{target:8} {program.title:42} {program.kernel:14}"
            if isinstance(result, Fault):
                faults += 1
                print(f"{start} FAULT: {result}", flush=True)
                continue
            registers, scratch = result
            is_fault = scratch > 0 and target == "gfx1030" and program.must_fit_registers()
            faults += is_fault
            with_scratch += scratch > 0
            print(f"{start} {registers:4} registers {scratch:6} bytes of scratch{'  MUST HAVE NONE' * is_fault}", flush=True)
    print(f"{target}: {len(programs)} kernels, {with_scratch} with scratch memory, {faults} at fault")
    return faults


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="clkiln-test-") as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        link_headers(folder, arguments.kernels.resolve())
        faults = []
        for target in arguments.targets:
            compiler = TARGETS[target]()
            if not compiler.is_installed:
                print(f"NOT RUN: {target}: it needs {compiler.needs}")
                continue
            distinct = {}
            for program in list_programs(folder, arguments.types, compiler.fake_settings):
                if any(fnmatch.fnmatch(program.title.split()[0], pattern) for pattern in arguments.only):
                    distinct.setdefault(program[1:], program)
            faults.append(report(folder, target, compiler, list(distinct.values()), arguments.jobs))
    return 1 if any(faults) else 0 if faults else 77


if __name__ == "__main__":
    sys.exit(main())
