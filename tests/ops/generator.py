"""What is generated from the primitives' rows is up to date, and the examples of docs/adding-a-primitive.md compile."""

import os
import re
import shutil
import sys
from pathlib import Path

from support import BUILD, SOURCE, Case, main, write


class Generator(Case):
    def test_the_generated_code_is_up_to_date(self):
        shutil.copytree(SOURCE / "include", "include", copy_function=shutil.copyfile)
        self.call("chmod", "-R", "u+w", "include")
        for header in Path("include").rglob("*.h"):
            header.write_text(re.sub(r"(Do not edit anything below.*?\n).*", r"\1", header.read_text(), flags=re.S))
        for folder in "lib/ops/generated", "tests/ops/generated":
            os.makedirs(folder)
        self.call(sys.executable, "-B", SOURCE / "lib/ops/generator/generate.py", BUILD / "lib/ops/generator/describe", ".")
        self.assertEqual(len(list(Path().glob("*/ops/generated/*"))), 2)
        for path in Path().rglob("*.[ch]"):
            self.assertEqual(path.read_text(), (SOURCE / path).read_text(), f"{path}: run make generate")

    def test_the_examples_of_the_manual_compile(self):
        page = (SOURCE / "docs/adding-a-primitive.md").read_text()
        patches = re.findall(r"^```diff\n\+\+\+ (\S+)\n(.*?)^```", page, re.M | re.S)
        self.assertEqual(len(patches), page.count("```diff"))
        for name, patch in patches:
            text = (Path(name) if Path(name).exists() else SOURCE / name).read_text()
            context = "".join(re.findall(r"^ (.*\n)", patch, re.M))
            self.assertEqual(text.count(context), 1, f"{name}: {context}")
            write(name, text.replace(context, re.sub(r"(?m)^.", "", patch)))
        if "clkiln_rms(" in (SOURCE / "include/clkiln/filters.h").read_text():
            self.skipTest("the examples have been added to this tree")
        flags = f"-std=c11 -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300 -I{SOURCE}/include -I{SOURCE}/lib -I{SOURCE}/tests"
        for name in dict(patches):
            self.call("sh", "-c", f"{os.environ['TEST_CC']} {flags} -Wall -Werror -c -o /dev/null {name}")


main()
