"""clkiln devices, doctor and cache."""

import os
import re

from support import PLAIN_KERNEL, POCL, Case, driver_is, entries, main, write

# clinfo --raw's names for the properties, where they are not CL_DEVICE_ and ours in capitals.
CLINFO_NAMES = {
    "driver_version": "DRIVER_VERSION", "little_endian": "ENDIAN_LITTLE", "compute_units": "MAX_COMPUTE_UNITS",
    "clock": "MAX_CLOCK_FREQUENCY", "timer_resolution": "PROFILING_TIMER_RESOLUTION", "global_memory": "GLOBAL_MEM_SIZE",
    "max_allocation": "MAX_MEM_ALLOC_SIZE", "global_cache": "GLOBAL_MEM_CACHE_SIZE", "local_memory": "LOCAL_MEM_SIZE",
    "global_cache_line": "GLOBAL_MEM_CACHELINE_SIZE", "constant_memory": "MAX_CONSTANT_BUFFER_SIZE",
    "printf_buffer": "PRINTF_BUFFER_SIZE", "base_alignment_bits": "MEM_BASE_ADDR_ALIGN", "ecc": "ERROR_CORRECTION_SUPPORT",
    "unified_memory": "HOST_UNIFIED_MEMORY", "max_work_group": "MAX_WORK_GROUP_SIZE", "images": "IMAGE_SUPPORT",
    "max_work_dimensions": "MAX_WORK_ITEM_DIMENSIONS", "max_sub_groups": "MAX_NUM_SUB_GROUPS",
    "image_max_buffer_pixels": "IMAGE_MAX_BUFFER_SIZE", "image_max_array": "IMAGE_MAX_ARRAY_SIZE",
    "image_base_alignment": "IMAGE_BASE_ADDRESS_ALIGNMENT", "max_read_images": "MAX_READ_IMAGE_ARGS",
    "max_write_images": "MAX_WRITE_IMAGE_ARGS", "integrated": "INTEGRATED_MEMORY_NV", "warp_size": "WARP_SIZE_NV",
    "compute_capability_major": "COMPUTE_CAPABILITY_MAJOR_NV", "compute_capability_minor": "COMPUTE_CAPABILITY_MINOR_NV",
    "registers_per_group": "REGISTERS_PER_BLOCK_NV", "kernel_timeout": "KERNEL_EXEC_TIMEOUT_NV",
    "copy_overlap": "GPU_OVERLAP_NV", "copy_engines": "ATTRIBUTE_ASYNC_ENGINE_COUNT_NV",
}
FP_BITS = ["DENORM", "INF_NAN", "ROUND_TO_NEAREST", "ROUND_TO_ZERO", "ROUND_TO_INF", "FMA", "SOFT_FLOAT",
           "CORRECTLY_ROUNDED_DIVIDE_SQRT"]


def as_clinfo_has_them(device):
    told = {"MAX_WORK_ITEM_SIZES": " ".join(str(device[f"max_work_items_{axis}"]) for axis in "xyz")}
    for name, value in device.items():
        if name.endswith("_config") and value:
            shown = FP_BITS if name == "float_config" else FP_BITS[:-1]
            flags = " | ".join(f"CL_FP_{flag}" for bit, flag in enumerate(shown) if value >> bit & 1)
            told[name.upper().replace("FLOAT", "SINGLE").replace("_CONFIG", "_FP_CONFIG")] = flags
        elif name not in ("type", "execution_capabilities", "platform") and value is not None:
            own = re.sub(r"IMAGE_(\dD)", r"IMAGE\1", re.sub("(PREFERRED|NATIVE)_WIDTH", r"\1_VECTOR_WIDTH", name.upper()))
            # clinfo prints the vendor with C's %#x, which gives a zero no prefix.
            text = f"CL_{str(value).upper()}" if isinstance(value, bool) else hex(value) if name == "vendor_id" and value else str(value)
            told[CLINFO_NAMES.get(name, own)] = text.strip()
    return told


class Devices(Case):
    def test_properties_agree_with_clinfo(self):
        theirs = {}
        raw = self.call("clinfo", "--raw").stdout
        for device, name, value in re.findall(r"^\[(\w+/\d+)\] +CL_(?:DEVICE_)?(\w+) *(.*)$", raw, re.M):
            theirs.setdefault(device, {})[name] = value.strip()
        devices = self.json("devices")
        self.assertEqual(len(devices), len(theirs))
        self.assertEqual(sum(device["chosen"] for device in devices), 1)
        for device, reference in zip(devices, theirs.values()):
            ours = as_clinfo_has_them(device)
            both = ours.keys() & reference.keys()
            self.assertGreater(len(both), 55)
            self.assertEqual({name: ours[name] for name in both}, {name: reference[name] for name in both})
            self.assertIn(device["type"].upper(), reference["TYPE"])
            if device["pci_bus"] is not None:
                self.assertIn("{pci_bus:02x}:{pci_device:02x}.{pci_function}".format(**device), reference["PCI_BUS_INFO_KHR"])

    def test_unknown_is_null_and_no_driver_is_an_empty_list(self):
        self.use_fake_driver(devices="cpu,dgpu")
        devices = self.json("devices")
        self.assertEqual([(d["name"], d["type"], d["chosen"], d["clock"]) for d in devices],
                         [("Fake cpu", "cpu", False, None), ("Fake dgpu", "gpu", True, None)])
        self.assertRegex(self.clkiln("devices", "-v", "--device", "cpu").stdout, r"(?s)^\* 0 .* clock +unknown")
        os.remove("vendors/fake.icd")
        self.assertEqual(self.json("devices"), [])
        self.assertIn("no OpenCL driver", self.clkiln("devices").stderr)

    def test_a_driver_that_does_not_load_is_named_and_is_a_failure(self):
        self.use_fake_driver(devices="cpu")
        write("m.json", {"programs": []})
        write("vendors/gone.icd", "libgone.so\n")
        self.clkiln("precompile", "m.json")
        self.refused(["precompile", "m.json", "--device", "gpu"], "Fake cpu", "gone.icd", "libgone.so")
        os.remove("vendors/fake.icd")
        for words in (["precompile", "m.json"], ["devices"], ["op", "invert", "a.png", "b.png"]):
            done = self.refused(words, "vendors/gone.icd", "libgone.so: cannot open")
            self.assertNotIn("no OpenCL driver is installed", done.stderr)
        for contents, cause in [("", "names no driver"), ("libm.so.6\n", "undefined symbol")]:
            write("vendors/gone.icd", contents)
            self.refused(["devices"], cause, env={"OCL_ICD_VENDORS": "vendors/gone.icd"})
        self.refused(["precompile", "m.json"], "no OpenCL driver is installed", status=3, env={"OCL_ICD_VENDORS": "/nowhere"})

    def test_pocl_without_a_cache_folder_is_a_failure(self):
        self.skip_unless(driver_is(POCL), "the driver is not PoCL")
        write("a.cl", PLAIN_KERNEL)
        self.refused(["build", "a.cl", "--device", POCL], "cannot start", "POCL_CACHE_DIR", env={"POCL_CACHE_DIR": "/dev/null/pocl"})

    def test_doctor_passes_a_sound_machine_and_names_each_fault(self):
        self.assertRegex(self.clkiln("doctor").stdout, r"(?s)the loader is .*right result.*\n0 problems")
        self.use_fake_driver()
        write("vendors/gone.icd", "libgone.so\n")
        write(f"cache/{'0' * 32}.entry", "damaged")
        report = self.clkiln("doctor", status=1).stdout
        for finding in ("libgone.so", "first discrete GPU", "1 damaged; clkiln cache prune", "a trivial kernel", "3 problems"):
            self.assertIn(finding, report)
        os.remove("vendors/fake.icd")
        self.clkiln("doctor", status=1)
        os.remove("vendors/gone.icd")
        self.assertIn("pocl-opencl-icd", self.clkiln("doctor", status=3).stdout)


class Cache(Case):
    def setUp(self):
        super().setUp()
        self.use_fake_driver()
        write("a.cl", '#include "h.h"\n' + PLAIN_KERNEL)
        write("h.h", "// one")
        self.clkiln("build", "a.cl", "-D", 'N="x y"')
        self.clkiln("build", "a.cl", env={"FAKE_CL_DRIVER_VERSION": "2.0"})

    def test_list(self):
        self.assertEqual([(e["source"], e["options"], e["driver_version"], e["code"]) for e in self.json("cache", "list")],
                         [("a.cl", "", "2.0", "portable"), ("a.cl", '-D "N=\\"x y\\""', "1.0", "portable")])
        self.assertEqual(self.clkiln("cache", "list", "--devices").stdout,
                         "Fake dgpu, driver 2.0: 0 native, 1 portable\nFake dgpu, driver 1.0: 0 native, 1 portable\n")
        self.assertEqual(self.json("cache", "list", "--binary-path", "absent"), [])

    def test_explain(self):
        flags = ["cache", "explain", "a.cl", "-D", 'N="x y"']
        self.assertRegex(self.clkiln(*flags).stdout, "^hit: portable code")
        write("h.h", "// two")
        self.assertEqual([self.json(*flags)[key] for key in ("hit", "differs", "reason")],
                         [False, ["source"], "source: h.h is new or has changed"])
        self.assertEqual(self.compiles(), 2)

    def test_verify_and_prune(self):
        self.assertEqual(self.json("cache", "verify")["damaged"], 0)
        entries()[0].write_bytes(entries()[1].read_bytes())
        self.assertEqual(self.json("cache", "verify", status=1)["problems"][0]["problem"], "belongs to another key")
        pruned = self.json("cache", "prune")
        self.assertEqual((pruned["removed"], pruned["kept"]), (1, 1))
        self.refused(["cache", "list", "--all"], "go with prune", status=2)
        self.assertEqual(self.json("cache", "prune", "--max-size", "10")["kept"], 0)


main()
