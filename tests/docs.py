"""The manual: its code runs, its names and links exist, and its generated pages are current."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from support import BUILD, CLKILN, EXAMPLES, SOURCE, Case, main, write

PAGES = [SOURCE / "README", *sorted(SOURCE.glob("docs/*.md"))]
LINKING = f"-I{SOURCE}/include -L{BUILD}/.libs -Wl,-rpath,{BUILD}/.libs -lclkiln -lOpenCL"

# What the fragments of C take for granted.
AROUND_FRAGMENT = """#include <clkiln/interop.h>
#include <stdio.h>
#define MAT(name, t) clkiln_mat *name = clkiln_mat_new(ours, CLKILN_MAT(.rows = 9, .cols = 9, .type = t, .data = zeros), &err)
int main(void) {
    static float zeros[81];
    const char *text = "#include <clkiln/mat.clh>\\nkernel void axpy(MAT_IN(T, x), MAT_INOUT(T, y), float a) {}";
    clkiln_error *err = NULL;
    clkiln_context *ours = clkiln_context_new(NULL, &err), *ctx = ours;
    clkiln_queue *queue = clkiln_context_queue(ctx);
    cl_context my_cl_context = clkiln_context_cl(ctx);
    clkiln_program_source *matmul_source = clkiln_program_source_new_file("examples/matmul.cl", &err);
    MAT(a, CLKILN_F32C1); MAT(b, CLKILN_F32C1); MAT(c, CLKILN_F32C1); MAT(x, CLKILN_F32C1); MAT(y, CLKILN_F32C1);
    MAT(photo, CLKILN_U8C3);
#define clkiln_context_new(desc, error) ours
    {
        %s
        clkiln_queue_finish(queue, &err);
        return fputs(clkiln_error_message(err), stderr), err != NULL;
    }
}
"""

# Sweeps are cut short and given smaller matrices, and jobs for other hosts run here.
AROUND_SHELL = """set -e
clkiln() { if [ "$1" = sweep ]; then "$CLKILN" "${@/1024x1024/128x128}" --trials 2; else "$CLKILN" "$@"; fi; }
parallel() {
    while [[ $1 == -* ]]; do shift 2; done
    local job="$*"
    for part in ${job#*:::}; do local line=${job%:::*}; eval "${line//\\{\\}/$part}"; done
}
"""


def blocks(language):
    """Those of the tutorial depend on each other, and tests/tutorial.py runs them."""
    found = [(page, block) for page in PAGES if page.name != "tutorial.md"
             for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)]
    assert found, language
    return found


class Manual(Case):
    def setUp(self):
        super().setUp()
        os.symlink(EXAMPLES, "examples")
        Image.fromarray(np.random.default_rng(1).integers(0, 256, (48, 64, 3), np.uint8)).save("photo.jpg")
        write("gain.cl", blocks("opencl")[0][1])
        write("manifest.json", {"programs": [{"source": "gain.cl", "defines": {"OFFSET": [1, 2]}}]})

    def test_commands(self):
        write("app.cl", "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }")
        write("app", f"#!/bin/sh\nexec {BUILD}/tests/layer/host source app.cl build '' run fill 64 16\n")
        os.chmod("app", 0o755)
        for page, block in blocks("sh"):
            with self.subTest(page.name):
                installs = {"DESTDIR": f"{self.folder}/root"} if "precompile" in block else {}
                self.call("bash", "-c", AROUND_SHELL + block, env={"CLKILN": str(CLKILN), **installs})

    def test_c_and_cpp(self):
        for language, compiler in ("c", os.environ["TEST_CC"]), ("cpp", "c++ -std=c++17"):
            for page, block in blocks(language):
                with self.subTest(page.name):
                    write(f"main.{language}", block if "main(" in block else AROUND_FRAGMENT % block)
                    self.call("sh", "-c", f"{compiler} -Werror main.{language} {LINKING}")
                    self.assertEqual(self.call("./a.out").stdout.strip(), "".join(re.findall(r"prints ([\d ]*\d)", block)))

    def test_manifests(self):
        shutil.copy(EXAMPLES / "blur.cl", ".")
        os.mkdir("inc")
        for _, block in blocks("json"):
            write("manifest.json", block)
            self.assertRegex(self.clkiln("precompile", "manifest.json").stdout, "^[1-9].* 0 failed")

    def test_build_rules_are_those_of_the_packaged_example(self):
        for language, name in ("make", "Makefile.am"), ("cmake", "CMakeLists.txt"):
            for _, block in blocks(language):
                self.assertIn(block, (EXAMPLES / "packaged" / name).read_text())

    def test_names_are_in_the_headers(self):
        names = set(re.findall(r"\w+", " ".join(path.read_text() for path in [
            *SOURCE.glob("include/**/*.h"), *SOURCE.glob("kernels/include/*/*"), *SOURCE.glob("lib/install/*")])))
        names |= {name for path in SOURCE.glob("lib/*/*.c") for name in re.findall(r'(?:kiln_setting|secure_getenv)\("(\w+)"', path.read_text())}
        for page in PAGES:
            self.assertLessEqual(set(re.findall(r"\b(?:clkiln|CLKILN)_\w+", page.read_text())), names, page)
        for row in re.findall(r"^\|.*\| (.*) \|$", (SOURCE / "docs/porting.md").read_text(), re.M):
            self.assertLessEqual({f"clkiln_{name}" for name in re.findall(r"`([a-z_]+)`", row)} - {"clkiln_sync"}, names)

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                if anchor:
                    titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], page)

    def test_generated_pages_are_current(self):
        self.call(sys.executable, SOURCE / "docs/generate.py", CLKILN, ".")
        for name in "clkiln.1", "primitives.md":
            self.assertEqual(Path(name).read_text(), (SOURCE / "docs" / name).read_text(), "run make generate")


main()
