"""Usage: summary.py CHART.svg BENCH.json...

Prints the geometric means of the primitives' benchmarks, and draws each row of a device's largest size as a dot."""

import json
import math
import re
import statistics
import sys
from collections import defaultdict
from html import escape
from pathlib import Path

REFERENCE = (Path(__file__).parents[2] / "docs/primitives.md").read_text()
FAMILY_OF = {name: part.split()[0] for part in REFERENCE.split("\n## ")[1:] for name in re.findall(r"^\| `(.*?)`", part, re.M)}
FAMILIES = list(dict.fromkeys(FAMILY_OF.values()))
FALLEN_BACK = 50  # UMat is this much slower where it has left the work to the CPU
COLOURS = {"NPP": "#2a7f62", "UMat": "#c8641e", "Mat": "#3b62b5"}
PANEL, LEFT, TOP, LINE = 330, 90, 50, 24


def read(paths):
    """Gives device, size and peer their pairs of a family and a ratio."""
    found = defaultdict(list)
    for path in paths:
        run = json.loads(Path(path).read_text())
        for row in run["rows"]:
            named = re.fullmatch(r"(\S+).* [usf]\d+c\d (.*)", row["name"])
            for peer, result in row["peers"].items() if named and named[1] in FAMILY_OF else ():
                if peer != "UMat" or result["ratio"] < FALLEN_BACK or "NVIDIA" not in run["device"]:
                    found[run["device"], named[2], peer].append((FAMILY_OF[named[1]], result["ratio"]))
    return found


def print_means(found):
    pointwise = FAMILIES[:FAMILIES.index("filters")]
    for key, pairs in found.items():
        for title, wanted in ("pointwise and statistics", True), ("neighbourhoods and geometry", False):
            if ratios := [ratio for family, ratio in pairs if (family in pointwise) == wanted]:
                print(*key, title, f"{statistics.geometric_mean(ratios):.2f}x of {len(ratios)} rows",
                      f"from {min(ratios):.2f} to {max(ratios):.1f}", sep=", ")


def panel(left, device, found):
    sizes = [size for own, size, _ in found if own == device and re.fullmatch(r"\d+x\d+", size)]
    size = max(sizes, key=lambda text: math.prod(map(int, text.split("x"))))
    peers = [peer for peer in COLOURS if (device, size, peer) in found]

    def x_of(ratio):
        return round(left + (PANEL - 30) * (math.log2(min(max(ratio, 0.125), 64)) + 3) / 9, 1)

    names = " ".join(f'<tspan fill="{COLOURS[peer]}">{peer}</tspan>' for peer in peers)
    yield f'<text x="{left}" y="16">{escape(device)}</text><text x="{left}" y="34">{size}, times as fast as {names}</text>'
    bottom = TOP + LINE * len(FAMILIES)
    for tick in 0.25, 1, 4, 16, 64:
        yield f'<path d="M{x_of(tick)} {TOP}V{bottom}" stroke="{"#000" if tick == 1 else "#ddd"}"/>'
        yield f'<text x="{x_of(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>'
    for index, peer in enumerate(peers):
        dots = {f"M{x_of(ratio):.0f} {TOP + LINE * FAMILIES.index(family) + 8 + 8 * index}h0" for family, ratio in found[device, size, peer]}
        yield f'<path d="{"".join(sorted(dots))}" stroke="{COLOURS[peer]}" stroke-width="5" stroke-linecap="round"/>'


def chart(found):
    devices = list(dict.fromkeys(device for device, _, _ in found))
    width, height = LEFT + PANEL * len(devices), TOP + LINE * len(FAMILIES) + 24
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="12">'
    yield '<rect width="100%" height="100%" fill="#fff"/>'
    yield from (f'<text x="6" y="{TOP + LINE * i + 16}">{family}</text>' for i, family in enumerate(FAMILIES))
    for i, device in enumerate(devices):
        yield from panel(LEFT + PANEL * i, device, found)
    yield "</svg>\n"


results = read(sys.argv[2:])
print_means(results)
Path(sys.argv[1]).write_text("\n".join(chart(results)))
