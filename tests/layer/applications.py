"""Other people's programs, unmodified, give the same results under clkiln exec as alone. It is optional, and run by

    apt-get install python3-opencv libclblast1 darktable ffmpeg python3-pyopencl python3-pytest python3-mako
    make check-exec PYOPENCL_TESTS=FOLDER

where FOLDER is the test folder of the source of that version of PyOpenCL. Try PyOpenCL's wheel too, through PYTHON,
because it brings a newer ICD loader of its own. A program that is missing is skipped. With KEEP_CACHES=FOLDER, PoCL's own
cache is kept there, which saves a second run most of its compiling."""

import os
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import support
from PIL import Image
from support import CLKILN, Case, main

HERE = Path(__file__).resolve().parent

PYOPENCL_SCRIPT = """
import numpy as np, pyopencl as cl, pyopencl.array as array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
values = array.to_device(queue, np.arange(1000, dtype=np.int32))
print(array.sum(values * 2 + 1).get())
"""


class Applications(Case):
    def setUp(self):
        super().setUp()
        platform = support.device()["platform"]
        self.env.update(HOST_PLATFORM=platform, OPENCV_OPENCL_DEVICE=f"{platform}:ALL:", PYOPENCL_CTX=platform, PYOPENCL_TEST=platform,
                        POCL_CACHE_DIR=os.environ.get("KEEP_CACHES", str(self.folder / "driver")))
        # Some of their kernels overflow the usual stack of PoCL's threads.
        resource.setrlimit(resource.RLIMIT_STACK, (64 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))
        coarse = np.random.default_rng(1).integers(0, 256, (12, 16, 3), np.uint8)
        Image.fromarray(coarse).resize((128, 96), Image.BICUBIC).save("in.png")

    def need_python(self, statement):
        runs = subprocess.run([sys.executable, "-c", statement], capture_output=True).returncode == 0
        self.skip_unless(runs, f"Python cannot run: {statement}")

    def check(self, command, result=lambda done: done.stdout, strict=True):
        """Runs it alone, with clkiln's cache cold, with it warm, with the program's own cache warm too, and on a new machine
        with a precompiled recording. It must keep its own cache in ./own. Returns the result, which must be the same each
        time. Without strict, it may fail, and may build what it did not build before."""
        warm = {"CLKILN_CACHE": "fail-on-miss" if strict else "on"}
        runs = {"alone": {}, "cold": {"CLKILN_RECORD": "recording"}, "warm": warm, "own cache": warm}
        if strict:
            runs["shipped"] = {**warm, "CLKILN_BINARY_PATH": "empty", "CLKILN_SYSTEM_PATH": f"{self.folder}/shipped",
                               "POCL_CACHE_DIR": f"{self.folder}/new/pocl", "CUDA_CACHE_PATH": f"{self.folder}/new/cuda"}
        results, outcomes = {}, {}
        for run, settings in runs.items():
            if run != "own cache":
                shutil.rmtree("own", ignore_errors=True)
                os.mkdir("own")
            if run == "shipped":
                for flags in [], ["--check"]:
                    self.clkiln("precompile", "recording/manifest.json", "--binary-path", "shipped", *flags)
            env = {**self.env, "XDG_CACHE_HOME": f"{self.folder}/own", "OPENCV_OPENCL_CACHE_DIR": f"{self.folder}/own", **settings}
            prefix = [] if run == "alone" else [CLKILN, "exec", "--stats", "--"]
            done = subprocess.run([*prefix, *command], env=env, capture_output=True, text=True, errors="replace")
            self.assertIn(done.returncode, (0,) if strict else (0, 1), f"{run}\n{done.stdout}\n{done.stderr}")
            results[run] = result(done)
            self.assertEqual(results[run], results["alone"], run)
            outcomes[run] = set(re.findall(r"^clkiln: (hit|miss|passed through|refused): ", done.stderr, re.M))
            if prefix:
                print(f"\n  {run}: {done.stderr.splitlines()[-1]} ", end="", file=sys.stderr, flush=True)
        self.assertIn("miss", outcomes["cold"])
        self.assertIn("hit", outcomes["warm"])
        if strict:
            self.assertEqual(outcomes["warm"] | outcomes["shipped"], {"hit"})
        return results["alone"]

    def replay(self, command, kernel, *variants):
        """Captures one of its kernels, and then replays and sweeps a moved copy. Every variant must be right."""
        shutil.rmtree("own")
        os.mkdir("own")
        self.clkiln("exec", "--", *command, env={"CLKILN_CAPTURE": f"{kernel}:capture", "XDG_CACHE_HOME": f"{self.folder}/own"})
        shutil.copytree("capture", "moved")
        shutil.rmtree("capture")
        self.env.pop("POCL_EXTRA_BUILD_FLAGS", None)
        self.assertTrue(os.listdir("moved/after"))
        self.assertIn("the same bytes", self.clkiln("run", "--replay", "moved").stdout)
        self.assertEqual([each["status"] for each in self.json("sweep", "--replay", "moved", *variants)["variants"]], ["ok", "ok"])

    def test_opencv(self):
        self.need_python("import cv2")
        self.check([sys.executable, HERE / "umat.py"])

    def test_clblast(self):
        self.need_python("import ctypes; ctypes.CDLL('libclblast.so.1')")
        self.check([sys.executable, HERE / "clblast.py"])
        self.replay([sys.executable, HERE / "clblast.py"], "XgemmDirectTN", "--vary", "KWID=1,2")

    def test_ffmpeg(self):
        self.skip_unless(shutil.which("ffmpeg"), "there is no ffmpeg")
        filters = "format=rgba,hwupload,avgblur_opencl=2,unsharp_opencl,sobel_opencl,transpose_opencl,hwdownload,format=rgba"
        digest = self.check(["ffmpeg", "-v", "error", "-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl", "-i", "in.png",
                             "-vf", filters, "-f", "md5", "-"])
        self.assertRegex(digest, "^MD5=")

    def test_darktable(self):
        self.skip_unless(shutil.which("darktable-cli"), "there is no darktable-cli")

        def pixels(done):
            self.assertRegex(done.stdout, r"processed `[\w ]+' on GPU")
            picture = np.array(Image.open("out.png"))
            os.remove("out.png")
            return picture.tobytes()

        command = ["darktable-cli", "in.png", "out.png", "--width", "100", "--core", "-d", "opencl", "-d", "perf",
                   "--configdir", "config", "--cachedir", "own", "--conf", "opencl=TRUE"]
        # PoCL 3.1 does not find the headers through darktable's own -I, which has quotes.
        self.env["POCL_EXTRA_BUILD_FLAGS"] = f"-I{Path(shutil.which('darktable-cli')).resolve().parents[1]}/share/darktable/kernels"
        # It disables a CPU when it first meets one. That is the eighth number in the device's line of its settings.
        self.call(*command)
        os.remove("out.png")
        settings = Path("config/darktablerc")
        settings.write_text(re.sub(r"(?m)^(cldevice_\w+=(?:\d+ ){7})1 ", r"\g<1>0 ", settings.read_text()))
        self.check(command, pixels)
        self.replay(command, "colorin_unbound", "--vary", "local=16x16,16x1")

    def test_pyopencl_arrays(self):
        self.need_python("import pyopencl, mako")
        self.assertEqual(self.check([sys.executable, "-c", PYOPENCL_SCRIPT]), "1000000\n")

    def test_pyopencl_suite(self):
        self.skip_unless("PYOPENCL_TESTS" in os.environ, "PYOPENCL_TESTS is not set")

        def verdicts(done):
            return {re.sub(r" at 0x\w+", "", f"{case.get('classname')}.{case.get('name')}"): [part.tag for part in case]
                    for case in ElementTree.parse("results.xml").iter("testcase")}

        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--junitxml=results.xml", os.environ["PYOPENCL_TESTS"]]
        found = self.check(command, verdicts, strict=False)
        self.assertIn([], found.values())
        print(f"\n  {list(found.values()).count([])} of {len(found)} pass", file=sys.stderr)


main()
