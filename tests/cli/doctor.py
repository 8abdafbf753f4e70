"""The self-checks of clkiln doctor."""

import re

import numpy
from support import RUSTICL, SOURCE, Case, device, driver_is, main, write

TITLES = ["a trivial kernel", "a long loop", "a map", "a stencil", "a scan", "a reduction"]


def ends_long_loops():
    return driver_is(RUSTICL) and "llvmpipe" in device()["name"] and device()["driver_version"].startswith("22.")


class SelfChecks(Case):
    def break_kernel(self, name, right, wrong):
        text = (SOURCE / "kernels" / name).read_text()
        self.assertIn(right, text)
        write(f"edited/{name}", text.replace(right, wrong))

    def test_the_checks_that_compute_wrongly_are_named_with_the_driver(self):
        self.skip_unless(not ends_long_loops(), "skeletons are refused on this driver")
        self.break_kernel("skeletons/scan.cl", "return KILN_DOWN && get_global_id(1) ?", "return false ?")
        self.break_kernel("skeletons/border.clh", "KILN_MAX(i, 0), count - 1)", "KILN_MAX(i, 0), count - 2)")
        report = self.clkiln("doctor", "--device", device()["index"], status=1, env={"CLKILN_KERNEL_PATH": "edited"}).stdout
        self.assertEqual(re.findall(r"PROBLEM +(.*) gives wrong results", report), ["a stencil", "a scan"])
        self.assertEqual(re.findall(r"ok +(.*) compiled, ran", report), TITLES[:3] + TITLES[5:])
        self.assertIn(f"the driver {device()['platform']} {device()['driver_version']} computes wrongly", report)

    def test_every_usable_device_is_checked_unless_one_is_named(self):
        self.use_fake_driver(devices="cpu,old,dgpu")
        for words, expected in [([], ["2", "0"]), (["--device", "cpu"], ["0"])]:
            report = self.clkiln("doctor", *words, status=1).stdout
            self.assertEqual(re.findall(r"Test kernels on device (\d)", report), expected)

    def test_a_driver_that_ends_long_loops_is_named_and_runs_no_primitive(self):
        self.skip_unless(ends_long_loops(), "it is about llvmpipe in Mesa 22")
        self.assertIn("a long loop gives wrong results", self.clkiln("doctor", status=1).stdout)
        numpy.save("in.npy", numpy.zeros((4, 4), "u1"))
        self.refused(["op", "invert", "in.npy", "out.npy"], "65,535", "Mesa 25")


main()
