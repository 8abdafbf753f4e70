"""Usage: generate.py DESCRIBE TREE

Writes each primitive's declaration, its C function and a test of that function, from the rows that DESCRIBE prints."""

import itertools
import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path

NOTICE = "/* Generated from the rows in lib/ops by `make generate`. Do not edit anything below this line. */\n"
USUAL_DECLARATIONS = {"number": "double {0}", "integer": "int {0}", "depth": "clkiln_depth depth",
                      "array": "const double *{0}, size_t {1}"}


def name_in(declaration):
    return re.search(r"(\w+)(\[\d+\])?$", declaration)[1]


def wrap(start, items, end):
    """Fills lines of 120 columns, and aligns each with the first item."""
    lines = [start + items[0]]
    for item in [*items[1:-1], items[-1] + end]:
        if len(lines[-1]) + len(item) + (2 if item.endswith(end) else 3) <= 120:
            lines[-1] += ", " + item
        else:
            lines[-1] += ","
            lines.append(" " * len(start) + item)
    return "\n".join(lines) + "\n"


class Function:
    """A primitive's C function. Its arguments come in groups, each of which fills one part of a clkiln_op_desc."""

    def __init__(self, row):
        self.row, self.name = row, "clkiln_" + row["name"].replace("-", "_")
        self.arguments = {"clkiln_queue *queue": "queue"}  # each declaration, and what the test passes for it
        self.fields, self.values, self.notes, self.second = [], [], [], None
        self.expected = {"inputs": [], "values": [], "outputs": ["out"]}  # as tests/ops/functions.c describes a call
        self.numbers = itertools.count(2)
        self.add_inputs(*row["input_range"])
        # The mask follows the inputs, or the parameters if there is no input.
        self.add_mask(row["has_mask"] and self.fields)
        for param in row["params"]:
            self.add_param(param)
        self.add_mask(row["has_mask"] and not self.fields)
        self.add_outputs(*row["output_range"])
        self.arguments["clkiln_error **error"] = "&err"

    def add_inputs(self, fewest, most):
        if fewest < most:
            self.arguments.update({"clkiln_mat *const *planes": "planes", "size_t count": "3"})
            self.fields += [".inputs = planes", ".input_count = count"]
            self.expected["inputs"] += "b", "c", "a"
        elif most:
            names = self.row["inputs"].lower().split()
            self.arguments.update({f"clkiln_mat *{name}": mat for name, mat in zip(names, "abcd")})
            self.fields += [f".inputs = (clkiln_mat *[]){{{', '.join(names)}}}", f".input_count = {most}"]
            self.expected["inputs"] += "abcd"[:most]

    def add_mask(self, is_here):
        if is_here:
            self.arguments["clkiln_mat *mask"] = "mask"
            self.fields.append(".mask = mask")
            self.expected["inputs"].append("mask")

    def add_param(self, param):
        name, declared = param["name"].replace("-", "_"), param["in_c"]
        if declared is None:
            arrays = sum(other["kind"] == "array" and other["in_c"] is None for other in self.row["params"])
            declared = USUAL_DECLARATIONS[param["kind"]].format(name, f"{name}_count" if arrays > 1 else "count")
        declarations = declared.split(", ")
        if not declared:
            value, numbers = "NULL, 0", []
        elif declared == "*out":
            value = "CLKILN_VALUES((double)clkiln_mat_cols(out ? *out : NULL), (double)clkiln_mat_rows(out ? *out : NULL))"
            numbers = [13, 11]
            self.notes.append("An output that is given may have any size, and one that is made has A's.")
        elif declared.startswith("const double "):
            value, numbers = self.add_array(*declarations)
        else:
            numbers = [1 if declaration.startswith("bool") else next(self.numbers) for declaration in declarations]
            self.arguments.update(zip(declarations, map(str, numbers)))
            cast = ", ".join(("" if each.startswith("double") else "(double)") + name_in(each) for each in declarations)
            count = f"{name_in(declared)} != 0" if param["kind"] == "depth" and param["is_optional"] else len(numbers)
            value = f"(const double[]){{{cast}}}, {count}"
        self.values.append(f"{{{value}}}")
        if numbers:
            self.expected["values"].append(f"{param['name']}={','.join(map(str, numbers))}")
        if declared not in ("", "*out"):
            self.notes.append(f"  {', '.join(map(name_in, declarations))}: {param['summary']}")

    def add_array(self, array, count=None):
        """Its length is in its declaration, or follows it, or else is the `count` of a later array."""
        fixed = re.search(r"\[(\d+)\]", array)
        length = int(fixed[1]) if fixed else 3 if name_in(count or "count") == "count" else next(self.numbers)
        numbers = list(itertools.islice(self.numbers, length))
        self.arguments[array] = f"(double[]){{{', '.join(map(str, numbers))}}}"
        if count:
            self.arguments[count] = str(length)
        return f"{name_in(array)}, {length if fixed else name_in(count or 'count')}", numbers

    def add_outputs(self, fewest, most):
        if fewest > 1:
            self.arguments["clkiln_mat **planes"] = "planes"
            self.fields += [".outputs = planes", ".output_count = clkiln_type_channels(clkiln_mat_type(a))"]
            self.expected["outputs"] = "b", "c", "a"
            return
        if self.row["outputs"].startswith("FRAME"):
            self.arguments.update({"clkiln_mat **planes": "planes", "size_t count": "3"})
            self.fields += [".outputs = planes", ".output_count = count"]
            self.expected["outputs"] = "b", "c", "a"
            return
        self.arguments["clkiln_mat **out"] = "&out"
        self.fields += [".outputs = out", ".output_count = 1"]
        if most > 1:
            self.second = self.row["outputs"].split()[1].strip("[]").lower()
            self.arguments[f"clkiln_mat **{self.second}"] = "&d"
            self.expected["outputs"].append("d")
            self.notes.append(f"  {self.second}: a second output, or NULL")

    def declaration(self):
        row = self.row
        types = row["types"].replace("u8 s8 u16 s16 u32 s32 f32 f64", "any depth").replace(" with 1 to 4 channels", "")
        types = types.replace("any depth u64 s64", "any depth (also U64 and S64)")
        text = f"Gives {row['summary']}."
        text += f" It takes {types}." if types != "any depth" else ""
        text += f" Its rows are: {row['results'].replace(',', ', ')}." if "," in (row["results"] or "") else ""
        paragraphs = f"{text} {row['details'] or ''}".split("\n") + sorted(self.notes, key=lambda note: note[0] == " ")
        lines = [line for each in paragraphs for line in textwrap.wrap(each, 114, subsequent_indent="    " * (each[0] == " "))]
        return "/* " + "\n * ".join(lines) + " */\n" + wrap(f"CLKILN_API clkiln_status {self.name}(", [*self.arguments], ");")

    def definition(self):
        values = "".join(f"        {value},\n" for value in self.values)
        fields = self.fields + [".values = given", f".value_count = {len(self.values)}"] * bool(values)
        call, second = ("kiln_op_call_with_second", f"{self.second}, ") if self.second else ("kiln_op_call", "")
        return (wrap(f"clkiln_status {self.name}(", [*self.arguments], ")") + "{\n    static _Atomic(const clkiln_op *) row;\n"
                + (f"    const clkiln_value given[] = {{\n{values}    }};\n" if values else "")
                + wrap("    const clkiln_op_desc *desc = CLKILN_OP(", fields, ");")
                + f'    return {call}(&row, "{self.row["name"]}", queue, desc, {second}error);\n}}\n')

    def test(self):
        expected = "; ".join(" ".join(part) for part in self.expected.values())
        return wrap(f"    {self.name}(", [*self.arguments.values()], ");") + f'    assert_passed("{self.row["name"]}", "{expected}");\n'


def generate(functions, tree):
    """Yields each path and its text. A header keeps what is written by hand above the notice."""
    for header in {function.row["header"] for function in functions}:
        path = tree / "include/clkiln" / header
        text = path.read_text().split(NOTICE)[0] + NOTICE
        own = [function for function in functions if function.row["header"] == header]
        for family, members in itertools.groupby(own, lambda function: function.row["family"]):
            text += f"\n/* Family: {family} */\n\n" + "\n".join(function.declaration() for function in members)
        yield path, text + "\nCLKILN_END_DECLS\n#endif\n"
    start = NOTICE + "/* clang-format off */\n"
    yield tree / "lib/ops/generated/functions.c", (
        start + '#include "ops/run.h"\n\n#include <clkiln.h>\n\n' + "\n".join(map(Function.definition, functions)))
    yield tree / "tests/ops/generated/calls.c", (
        start + '#include "ops/functions.h"\n\n/* NOLINTNEXTLINE(readability-function-size) */\nvoid call_each_function(void)\n{\n'
        + "".join(map(Function.test, functions)) + "}\n")


rows = json.loads(subprocess.run([sys.argv[1]], check=True, stdout=subprocess.PIPE).stdout)
for path, text in generate([Function(row) for row in rows], Path(sys.argv[2])):
    # Leaving an unchanged file alone spares a rebuild.
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
