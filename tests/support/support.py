"""What the Python tests share. Each runs in an empty folder of its own, with ./cache as its cache."""

import functools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(os.environ["SOURCE_DIR"])
BUILD = Path(os.environ["BUILD_DIR"])
EXAMPLES = SOURCE / "examples"
CLKILN = Path(os.environ.get("CLKILN", BUILD / "clkiln"))
PLAIN_KERNEL = "kernel void k(global int* out) {}\n"

# The driver's own cache. ./bootstrap check shares one among all the scripts and builds.
_own_driver_cache = tempfile.TemporaryDirectory(prefix="clkiln-test-")
DRIVER_CACHE = os.environ.get("TEST_DRIVER_CACHE", _own_driver_cache.name)

POCL, INTEL, RUSTICL = "Portable Computing Language", "Intel(R) OpenCL", "rusticl"


@functools.cache
def device():
    """The real device that the tests run on, as clkiln devices --json describes it."""
    listed = subprocess.run([CLKILN, "devices", "--json"], capture_output=True, check=True,
                            env={**os.environ, "XDG_CACHE_HOME": DRIVER_CACHE})
    return next(entry for entry in json.loads(listed.stdout) if entry["chosen"])


def driver_is(platform):
    return platform in device()["platform"]


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="clkiln-test-")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        os.chmod(".", 0o755)
        os.umask(0o022)
        self.folder = Path.cwd()
        self.env = {name: value for name, value in os.environ.items()
                    if name != "DESTDIR" and (not name.startswith("CLKILN_") or name in ("CLKILN_DEVICE", "CLKILN_CHECK"))}
        self.env.update(CLKILN_BINARY_PATH=str(self.folder / "cache"), CLKILN_SYSTEM_PATH="",
                        XDG_CACHE_HOME=DRIVER_CACHE)

    def skip_unless(self, applies, reason):
        """Unless the test applies, ends it with the reason, such as "the device has no doubles"."""
        if not applies:
            self.skipTest(reason)

    def use_fake_driver(self, **settings):
        write("vendors/fake.icd", str(BUILD / "tests/driver/.libs/fake.so"))
        self.env.pop("OCL_ICD_FILENAMES", None)
        self.env.pop("CLKILN_DEVICE", None)
        self.env.pop("RUSTICL_FEATURES", None)  # it would be part of every key
        self.env.update(OCL_ICD_VENDORS=f"{self.folder}/vendors/", FAKE_CL_COMPILE_LOG=str(self.folder / "compiles"))
        self.env.update({f"FAKE_CL_{name.upper()}": str(value) for name, value in settings.items()})

    def compiles(self):
        log = self.folder / "compiles"
        return len(log.read_text().splitlines()) if log.exists() else 0

    def call(self, *command, status=0, env=None, **options):
        """Runs a command that must end with this status."""
        done = subprocess.run([str(word) for word in command], env={**self.env, **(env or {})}, capture_output=True,
                              text=True, errors="replace", timeout=900, **options)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}\n{done.stderr}")
        if "CLKILN_CHECK" in os.environ:
            self.assertNotIn("warning: kernel ", done.stderr)
        return done

    def clkiln(self, *words, **options):
        return self.call(CLKILN, *words, **options)

    def json(self, *words, **options):
        return json.loads(self.clkiln(*words, "--json", **options).stdout)

    def refused(self, words, *causes, status=1, **options):
        done = self.clkiln(*words, status=status, **options)
        for cause in causes:
            self.assertIn(cause, " ".join(done.stderr.split()))
        return done


def write(path, contents):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(contents, (str, bytes)):
        contents = json.dumps(contents)
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)


def entries(folder="cache"):
    return sorted(Path(folder).glob("*.entry"))


def main():
    unittest.main(verbosity=2)
