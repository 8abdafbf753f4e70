"""The installed tree, and other projects' builds against it."""

import os
import re
import shutil
from pathlib import Path

from support import BUILD, EXAMPLES, SOURCE, Case, main, write

CC = os.environ["TEST_CC"]


class Installed(Case):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "prefix"
        self.env["MAKEFLAGS"] = ""
        self.call("make", "-C", BUILD, "install", f"DESTDIR={self.folder}/stage")
        configured = re.search("^prefix=(.*)", (BUILD / "clkiln.pc").read_text(), re.M)[1]
        Path(f"stage/{configured}").rename(self.prefix)
        pc = next(self.prefix.rglob("clkiln.pc"))
        pc.write_text(pc.read_text().replace(f"={configured}", f"={self.prefix}"))
        self.libdir = pc.parent.parent
        self.env.update(PKG_CONFIG_PATH=str(pc.parent), ACLOCAL_PATH=f"{self.prefix}/share/aclocal", CC=CC,
                        LD_LIBRARY_PATH=str(self.libdir))

    def test_the_first_example_builds_with_pkg_config(self):
        self.call("sh", "-c", f'{CC} "$0" $(pkg-config --cflags --libs clkiln)', EXAMPLES / "axpy.c")
        self.assertEqual(self.call("./a.out").stdout, "2.5 15\n")

    def test_the_first_example_links_statically(self):
        if "\nbuild_old_libs=no" in (BUILD / "libtool").read_text():
            self.skipTest("configured with --disable-static")
        flags = self.call("pkg-config", "--static", "--cflags", "--libs", "clkiln").stdout.replace("-lclkiln", "-l:libclkiln.a")
        self.call("sh", "-c", f'{CC} "$0" {flags}', EXAMPLES / "axpy.c")
        shutil.rmtree(self.prefix)
        self.assertEqual(self.call("./a.out").stdout, "2.5 15\n")

    def test_the_helper_is_found_in_a_moved_installation(self):
        """Without it, a crash in the compiler would end the program."""
        self.use_fake_driver()
        write("a.cl", "kernel void k() {}")
        write("m.json", {"programs": [{"source": "a.cl", "defines": {"FAKE_CRASH": 1}}]})
        self.assertIn("the driver crashed", self.call(self.prefix / "bin/clkiln", "precompile", "m.json", status=1).stderr)

    def test_the_layer_is_found_in_a_moved_installation(self):
        self.use_fake_driver()
        write("a.cl", "\nkernel void k() {}")
        self.assertIn(f"OPENCL_LAYERS={self.libdir.resolve()}/clkiln/clkiln-layer.so", self.call(self.prefix / "bin/clkiln", "exec").stdout)
        self.assertTrue((self.libdir / "clkiln/libOpenCL.so.1").exists())
        for _ in range(2):
            self.call(self.prefix / "bin/clkiln", "exec", "--", BUILD / "tests/layer/host", "source", "a.cl", "build", "")
        self.assertEqual(self.compiles(), 1)

    def test_completion(self):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _clkiln "$1" "${@: -1}" "${@: -2:1}"; echo ${COMPREPLY[*]}'
        for words, expected in [("re", "reduce resample"), ("op gr", "gray-to-rgb gray-to-bgr gradient"), ("cache p", "prune"),
                                ("op resize --s", "--scale --size"), ("op resize --interpolation l", "linear lanczos"),
                                ("op invert --then gr", "gray-to-rgb gray-to-bgr gradient"), ("op invert --then resize --s", "--scale --size"),
                                ("stencil --border = w", "wrap"), ("precompile --j", "--jobs"), ("run b", "")]:
            done = self.call("bash", "-c", script, self.prefix / "share/bash-completion/completions/clkiln",
                             self.prefix / "bin/clkiln", *words.split())
            self.assertEqual(done.stdout.strip(), expected)

    def test_the_cpp_header_stands_alone(self):
        write("a.cc", "#include <clkiln.hpp>\n")
        self.call("c++", "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wsign-conversion", "-Werror",
                  "-fsyntax-only", f"-I{self.prefix}/include", "a.cc")

    def test_each_header_stands_alone_in_c_and_cpp(self):
        for header in self.prefix.glob("include/**/*.h"):
            write("a.c", f"#include <{header.relative_to(self.prefix / 'include')}>\nint x;\n")
            for compiler in (["cc", "-std=c11"], ["c++", "-std=c++17", "-xc++"]):
                self.call(*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{self.prefix}/include", "a.c")
            self.assertEqual("<CL/" in header.read_text(), header.name == "interop.h")

    def test_the_library_exports_what_the_headers_declare_and_links_little(self):
        declared = {name for header in self.prefix.glob("include/clkiln/*.h")
                    for name in re.findall(r"^CLKILN_API[^;(]*?\b(clkiln_\w+)\(", header.read_text(), re.M)}
        library = self.libdir / "libclkiln.so"
        self.assertEqual(set(re.findall(r" [B-Z] (\w+)@", self.call("nm", "-D", "--defined-only", library).stdout)), declared)
        self.assertEqual(set(re.findall(r"(clkiln_\w+);", (BUILD / "clkiln.map").read_text())), declared)
        needed = set(re.findall(r"NEEDED +lib(\w+)", self.call("objdump", "-p", library).stdout))
        self.assertEqual(needed - {"asan", "ubsan"}, {"c", "m", "OpenCL", "xxhash", "jansson"})

    def check_packaged(self, *rebuild):
        """Installed under DESTDIR, it runs with no compile; and an edit to a header reaches the program."""
        system = next(Path("root").rglob("*.entry")).parent
        self.assertEqual(len(list(system.glob("*.entry"))), 2)
        program = next(Path("root").rglob("amplify"))
        done = self.call(program, env={"CLKILN_SYSTEM_PATH": str(system), "CLKILN_CACHE": "fail-on-miss"})
        self.assertEqual(done.stdout, "3 6, from disk\n")
        write("project/kernels/include/gain.clh", "#define AMPLIFY(x) ((x) + GAIN)\n")
        write("none/.keep", "")
        program.unlink()  # CMake would take a copy made within the same second to be up to date
        self.call(*rebuild, env={"OCL_ICD_VENDORS": f"{self.folder}/none/", "OCL_ICD_FILENAMES": ""})
        self.assertEqual(self.call(program).stdout, "4 5, compiled\n")

    def copy_project(self):
        shutil.copytree(EXAMPLES / "packaged", "project")
        self.call("chmod", "-R", "u+w", "project")
        self.env["DESTDIR"] = f"{self.folder}/root"
        os.mkdir("build")

    def test_an_automake_project(self):
        self.copy_project()
        self.call("autoreconf", "-i", "project")
        self.call("../project/configure", cwd="build")
        self.call("make", "-C", "build", "install")
        self.check_packaged("make", "-C", "build", "install")

    def test_a_cmake_project(self):
        self.copy_project()
        self.call("cmake", "-S", "project", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.call("cmake", "--build", "build", "--target", "install")
        self.check_packaged("cmake", "--build", "build", "--target", "install")


main()
