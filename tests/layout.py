"""Which files of lib/ may include which."""

import re
from graphlib import CycleError, TopologicalSorter

from support import SOURCE, Case, main

LIB = SOURCE / "lib"
# A folder includes only from rows above its own. The program, in cli, uses only the public headers.
LAYERS = [{"base"}, {"source", "cache"}, {"device", "manifest"}, {"context"}, {"memory", "program"}, {"kernel"},
          {"worker"}, {"tune"}, {"codegen"}, {"skeleton"}, {"graph"}, {"ops"}, {"precompile"}, {"helper", "layer"}]
ALLOWED = {"cli": {"cli"}, **{own: {own}.union(*LAYERS[:row]) for row, layer in enumerate(LAYERS) for own in layer}}


def includes():
    """For each file, the files of lib/ that it includes, however they are spelled. All are relative to lib/."""
    found = {}
    for path in LIB.rglob("*"):
        if path.is_file() and path.parent != LIB / "install" and path.suffix in (".c", ".h", ".def"):
            names = re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', path.read_text(), re.M)
            targets = [(folder / name).resolve() for name in names for folder in (path.parent, LIB)]
            found[path.relative_to(LIB)] = {target.relative_to(LIB.resolve()) for target in targets if target.is_file()}
    return found


class Layout(Case):
    def test_folders_include_only_from_rows_above(self):
        found = includes()
        self.assertEqual({path.parts[0] for path in found}, set(ALLOWED))
        self.assertEqual([f"{path} includes {target}" for path, targets in found.items() for target in targets
                          if target.parts[0] not in ALLOWED[path.parts[0]]], [])

    def test_no_modules_include_each_other(self):
        """A module is NAME.c together with NAME.h."""
        modules = TopologicalSorter()
        for path, targets in includes().items():
            modules.add(path.with_suffix(""), *{target.with_suffix("") for target in targets} - {path.with_suffix("")})
        try:
            modules.prepare()
        except CycleError as error:
            self.fail(" includes ".join(str(module) for module in reversed(error.args[1])))

    def test_each_command_has_a_file(self):
        commands = re.findall(r"^  (\w+) ", self.clkiln("--help").stdout, re.M)
        self.assertEqual(sorted(commands), sorted(path.stem for path in LIB.glob("cli/cmd/*.c")))


main()
