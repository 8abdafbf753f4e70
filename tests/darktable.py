"""Real sources: darktable's kernels. It is optional, and run by

    apt-get download darktable && dpkg -x darktable_*.deb /tmp/darktable
    make check-darktable DARKTABLE_KERNELS=/tmp/darktable/usr/share/darktable/kernels
"""

import os
import shutil
from pathlib import Path

from support import Case, main


class Darktable(Case):
    def compiled(self, folder):
        programs = sorted(Path(folder).glob("*.cl"))
        self.assertGreaterEqual(len(programs), 36)
        return {path.name for path in programs if ": compiled for" in self.clkiln("build", path, "-I", folder).stdout}

    def test_all_build_then_hit_when_moved_and_a_header_rebuilds_its_users(self):
        shutil.copytree(os.environ["DARKTABLE_KERNELS"], "kernels")
        everything = self.compiled("kernels")
        self.assertEqual(everything, {path.name for path in Path("kernels").glob("*.cl")})
        Path("kernels").rename("moved copy")
        self.assertEqual(self.compiled("moved copy"), set())

        with open("moved copy/colorspace.h", "a") as header:
            header.write("/* touched */\n")
        users = {name for name in everything if "colorspace.h" in self.call("cpp", "-xc", "-MM", f"moved copy/{name}").stdout}
        self.assertTrue(0 < len(users) < len(everything))
        self.assertEqual(self.compiled("moved copy"), users)


main()
