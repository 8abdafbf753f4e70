"""Usage: generate.py CLKILN FOLDER

Writes clkiln.1 and primitives.md there, from the program's own help."""

import os
import re
import subprocess
import sys
from pathlib import Path

SHARED_FLAGS = ("--binary-path", "--device", "--verbose", "--help", "--usage")


def help_of(*words: str) -> str:
    """With each paragraph on one line."""
    settings = {**os.environ, "ARGP_HELP_FMT": "rmargin=2000,no-dup-args-note", "LC_ALL": "C"}
    return subprocess.run([sys.argv[1], *words, "--help"], env=settings, check=True, capture_output=True, text=True).stdout


def flags_of(text: str) -> list[tuple[str, str]]:
    return re.findall(r"^ +(-.*?)(?:  +|\n {20,})(\S.*?) *$", text, re.M)


def is_shared(flag: str) -> bool:
    return flag.split()[-1].split("=")[0] in SHARED_FLAGS


def roff(text: str) -> str:
    return re.sub(r"^(?=[.'])", r"\\&", text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq"))


def tagged(pairs: list[tuple[str, str]]) -> list[str]:
    return [f".TP\n.B {roff(tag)}\n{roff(text)}" for tag, text in pairs]


def command_section(name: str) -> list[str]:
    text = help_of(name)
    if name == "op":
        text = text.split("\n\n")[0]
    lines = [f".SS clkiln {name}"]
    for line in text.splitlines():
        if usage := re.match(r"(?:Usage:|  or: ) (.*)", line):
            lines.append(f".PP\n.B {roff(usage[1])}")
        elif line.strip() and not re.match(r" +-| {20}", line):
            lines.append(f".PP\n{roff(line.strip())}")
    return lines + tagged([pair for pair in flags_of(text) if not is_shared(pair[0])])


def man_page() -> str:
    overview = help_of()
    settings = (Path(__file__).parent / "environment.md").read_text().replace("`", "")
    lines = ['.\\" Written by docs/generate.py.', ".TH CLKILN 1", ".SH NAME",
             r"clkiln \- compile, cache and run OpenCL kernels", ".SH SYNOPSIS", ".B clkiln\nCOMMAND [ARGUMENT]...",
             ".SH OPTIONS", "These go after the command."]
    lines += tagged([pair for pair in flags_of(help_of("build")) if is_shared(pair[0])]) + [".SH COMMANDS"]
    for name in re.findall(r"^  (\w+) ", overview, re.M):
        lines += command_section(name)
    lines += [".SH ENVIRONMENT"] + tagged(re.findall(r"^\| (CLKILN_\w+) \| (.*?) \|", settings, re.M))
    return "\n".join(lines + [".SH EXIT STATUS", roff(overview.split("Exit status: ")[1])])


def cell(text: str) -> str:
    return re.sub(r"[|*<]", r"\\\g<0>", text)


def parameter(flag: str, meaning: str) -> str:
    """Those that many share are explained once, in skeletons.md."""
    if flag == "--border":
        meaning = re.search("by default [^:]*", meaning)[0]
    return f"`{flag}`" if flag in ("--mask", "--fill") else f"`{flag}` {cell(meaning)}"


def primitive_row(name: str, summary: str) -> str:
    text = help_of("op", name)
    flags = [pair for pair in flags_of(text) if not is_shared(pair[0]) and pair[0] != "--json"]
    files = re.search(r"\[OPTION...\] (.*)", text)[1]
    takes = re.search(r"It takes (.*)\.", text)[1].replace("u8 s8 u16 s16 u32 s32 f32 f64", "any").replace(" with 1 to 4 channels", "")
    parameters = "<br>".join(parameter(flag.split("=")[0], meaning) for flag, meaning in flags)
    return f"| `{name}` {files} | {cell(summary)} | {takes} | {parameters} |"


def reference() -> str:
    lines = ["# The primitives", "", "<!-- Written by docs/generate.py. -->",
             "Each is `clkiln op NAME`, and a C function with underscores for its hyphens. [Skeletons and primitives](skeletons.md)",
             "says how to call them. Any type is any depth but F16, and there are 1 to 4 channels unless a row says otherwise."]
    for family in help_of("op").split("\n\n")[1:]:
        title, *rows = family.splitlines()
        lines += ["", f"## {title}", "", "| Name and files | Gives | Types | Parameters |", "| --- | --- | --- | --- |"]
        lines += [primitive_row(*row.split(None, 1)) for row in rows]
    return "\n".join(lines) + "\n"


Path(sys.argv[2], "clkiln.1").write_text(man_page())
Path(sys.argv[2], "primitives.md").write_text(reference())
