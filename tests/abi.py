"""The public structs can grow, and the tests call every exported function. See also tests/base/growth.c."""

import os
import re
import shutil
from pathlib import Path

from support import BUILD, SOURCE, Case, main, write

CC = os.environ["TEST_CC"]
INCLUDE = SOURCE / "include"
LINKING = f"-L{BUILD}/.libs -Wl,-rpath,{BUILD}/.libs -lclkiln"
STRUCT = re.compile(r"^typedef struct (clkiln_\w+) \{\n(.*?)^\} \1;", re.M | re.S)

HEADERS = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in INCLUDE.glob("clkiln/*.h")), flags=re.S)
STRUCTS = dict(STRUCT.findall(HEADERS))
PLAIN = {name for name, body in STRUCTS.items() if body.split(";")[0].split() != ["size_t", "struct_size"]}


def structs_reached(declarations):
    """The structs that these declarations name, and those that their fields lead to. Callbacks do not count."""
    named = set(re.findall(r"\w+", re.sub(r"\(\*\w+\)\([^;]*", "", declarations))) & set(STRUCTS)
    return named.union(*(structs_reached(STRUCTS[name]) for name in named))


class Structs(Case):
    def test_every_struct_is_seen(self):
        self.assertEqual(len(re.findall(r"\bstruct\s*\w*\s*\{", HEADERS)), len(STRUCTS))

    def test_each_function_is_told_the_size_of_each_struct_that_has_no_struct_size(self):
        passed = set()
        for declaration, name in re.findall(r"^CLKILN_API([^;(]*?(clkiln_\w+)\([^;]*);", HEADERS, re.M):
            call = re.search(rf"return\s+{name}\(([^;]*);", HEADERS)
            sizes = set(re.findall(r"sizeof\((\w+)\)", call[1])) if call else set()
            with self.subTest(name):
                self.assertLessEqual(structs_reached(declaration) & PLAIN, sizes)
            passed |= sizes
        self.assertEqual(PLAIN - passed, set())

    def test_no_struct_holds_another_or_takes_fields_from_a_macro(self):
        for name, body in STRUCTS.items():
            with self.subTest(name):
                self.assertEqual(set(re.findall(r"(\w+) +\w+[\[,;]", body)) & set(STRUCTS), set())
                self.assertNotRegex(body, r"(?m)^\s*CLKILN_")

    def test_no_struct_ends_in_padding(self):
        write("a.c", "#include <clkiln/interop.h>\nstruct padded { long first; char last; };\n")
        warnings = self.call("sh", "-c", f"{CC} -Wpadded -fsyntax-only -I{INCLUDE} a.c", env={"LC_ALL": "C"}).stderr
        ends = re.findall(r"^(.*?:\d+):.*to alignment boundary", warnings, re.M)
        self.assertEqual(ends, ["a.c:2"])


class OldSources(Case):
    def build_and_run(self, compiler, source):
        self.call("sh", "-c", f'{compiler} -Werror "$0" {LINKING}', source)
        self.call("./a.out")

    def grow_every_struct(self):
        shutil.copytree(INCLUDE, "grown", copy_function=shutil.copyfile)
        for path in Path("grown").glob("clkiln/*.h"):
            path.write_text(STRUCT.sub(r"typedef struct \1 {\n\2uint64_t added_later[3];\n} \1;", path.read_text()))

    def test_structs_filled_by_hand_for_0_1_0(self):
        self.build_and_run(f"{CC} -std=c11 -Wall -Wextra -Wpedantic -I{INCLUDE}", SOURCE / "tests/data/by-hand-0.1.0.c")

    def test_the_same_after_every_struct_has_grown(self):
        self.grow_every_struct()
        self.build_and_run(f"{CC} -std=c11 -Wall -Igrown", SOURCE / "tests/data/by-hand-0.1.0.c")

    def test_the_cpp_header_after_every_struct_has_grown(self):
        self.grow_every_struct()
        self.build_and_run("c++ -std=c++17 -Wall -Igrown", SOURCE / "tests/wrapper.cc")


class Functions(Case):
    def test_each_exported_function_is_used_by_a_c_test(self):
        """It reads the objects of the test programs, so they must have been built, as make check does."""
        rule = "objects: ; @echo $(foreach p,$(check_PROGRAMS),$($(subst /,_,$(subst -,_,$p))_OBJECTS))"
        objects = self.call("make", "-s", "--eval", rule, "objects", cwd=BUILD, env={"MAKEFLAGS": ""}).stdout.split()
        used = set(re.findall(r"\bclkiln_\w+", self.call("nm", "-u", *objects, cwd=BUILD).stdout))
        exported = set(re.findall(r" T (\w+)", self.call("nm", "-D", BUILD / ".libs/libclkiln.so").stdout))
        self.assertIn("clkiln_version", exported)
        self.assertEqual(sorted(exported - used), [])


main()
