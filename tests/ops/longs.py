"""The primitives on 64-bit integers, through the program, against Python's own integers.

Each case takes one depth and one shape of the kernels, and by default only every eighth case runs. LONGS=each runs all
the cases, and LONGS=all runs each on both depths and in both shapes. None may need doubles.
"""

import itertools
import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
from support import SOURCE, Case, main

sys.path.append(str(SOURCE / "tests/codegen"))
from reference import extreme_values, wrap  # noqa: E402

ROWS, COLS = 29, 37
K = 2 ** 62 + 1


def each(function):
    return np.vectorize(function, [object])


def windows(a, side, **padding):
    padded = np.pad(a, side // 2, "edge")
    if padding:
        padded[:], padded[side // 2:-(side // 2), side // 2:-(side // 2)] = padding["fill"], a
    return np.lib.stride_tricks.sliding_window_view(padded, (side, side)).reshape(*a.shape, -1)


def erode(a, side=3):
    return windows(a, side).min(2)


def dilate(a, side=3):
    return windows(a, side).max(2)


def median(a, side):
    return np.sort(windows(a, side))[..., side * side // 2]


def located(a, value):
    row, col = np.argwhere(a == value)[0].tolist()
    return [[value], [col], [row]]


quotient = each(lambda a, b: b and round(Fraction(a, b)))
flag = each(lambda holds: 255 * bool(holds))

# The words of the command, and what it gives before saturation for a and b, which have the range `ends`.
CASES = {
    "add b": lambda a, b, ends: a + b,
    "subtract b": lambda a, b, ends: a - b,
    "absdiff b": lambda a, b, ends: abs(a - b),
    "min b": lambda a, b, ends: np.minimum(a, b),
    "max b": lambda a, b, ends: np.maximum(a, b),
    "average b": lambda a, b, ends: quotient(a + b, 2),
    "add-square b": lambda a, b, ends: a + b * b,
    "multiply b": lambda a, b, ends: a * b,
    "divide b": lambda a, b, ends: quotient(a, b),
    "reverse-divide b": lambda a, b, ends: quotient(b, a),
    f"add-constant --value={-K}": lambda a, b, ends: a - K,
    f"subtract-constant --value={2 ** 63 + 1}": lambda a, b, ends: a - 2 ** 63 - 1,
    "absdiff-constant --value=-2.5": lambda a, b, ends: abs(a + 2),
    f"min-constant --value={K}": lambda a, b, ends: np.minimum(a, K),
    "max-constant --value=-7": lambda a, b, ends: np.maximum(a, -7),
    f"average-constant --value={K}": lambda a, b, ends: quotient(a + K, 2),
    f"threshold --level={K} --value={K + 2} --relation=le": lambda a, b, ends: (a <= K).astype(object) * (K + 2),
    "add-square-constant --value=3037000500": lambda a, b, ends: a + 3037000500 ** 2,
    "multiply-constant --value=-3": lambda a, b, ends: a * -3,
    "divide-constant --value=2": lambda a, b, ends: quotient(a, 2),
    f"reverse-divide-constant --value={2 ** 64 - 1}": lambda a, b, ends: quotient(2 ** 64 - 1, a),
    "abs": lambda a, b, ends: abs(a),
    "invert": lambda a, b, ends: ends.min + ends.max - a,
    "square": lambda a, b, ends: a * a,
    "sum": lambda a, b, ends: [[a.sum()]],
    "and b": lambda a, b, ends: a & b,
    "or b": lambda a, b, ends: a | b,
    "xor b": lambda a, b, ends: a ^ b,
    f"and-constant --value={K}": lambda a, b, ends: a & K,
    f"or-constant --value={K}": lambda a, b, ends: a | K,
    f"xor-constant --value={K}": lambda a, b, ends: a ^ K,
    "not": lambda a, b, ends: wrap(~a, ends.dtype),
    "top-hat": lambda a, b, ends: a - dilate(erode(a)),
    "threshold-greater --level=-0.5 --value=5": lambda a, b, ends: np.where(a >= 0, 5, a),
    f"threshold-less --level=1.5 --value={K}": lambda a, b, ends: np.where(a < 2, K, a),
    f"threshold-both --low=2 --low-value=9 --high={K} --high-value=8": lambda a, b, ends: np.where(a < 2, 9, np.where(a > K, 8, a)),
    "threshold-matrix --relation=ge b": lambda a, b, ends: np.maximum(a, b),
    "compare --relation=lt b": lambda a, b, ends: flag(a < b),
    f"compare-constant --value={2 ** 63 - 2} --relation=eq": lambda a, b, ends: flag(a == 2 ** 63 - 2),
    f"in-range --low=-1 --high={2 ** 63 - 2}": lambda a, b, ends: flag((a >= -1) & (a <= 2 ** 63 - 2)),
    "compare-constant --value=1.5 --relation=ge": lambda a, b, ends: flag(a >= 2),
    "convert --type=u64": lambda a, b, ends: a,
    "convert --type=s64": lambda a, b, ends: a,
    "convert --type=s16": lambda a, b, ends: a,
    "copy": lambda a, b, ends: a,
    f"set --value={K}": lambda a, b, ends: a * 0 + K,
    "merge b": lambda a, b, ends: np.dstack([a, b]),
    "reorder-channels --order=0,-1": lambda a, b, ends: np.dstack([a, a * 0 + ends.max]),
    "max-abs-place": lambda a, b, ends: located(abs(a), abs(a).max()),
    "min-abs": lambda a, b, ends: [[abs(a).min()]],
    "min-max-place": lambda a, b, ends: located(a, a.min()) + located(a, a.max()),
    "maximum": lambda a, b, ends: [[a.max()]],
    "count-non-zero": lambda a, b, ends: [[(a != 0).sum()]],
    "erode": lambda a, b, ends: erode(a),
    "dilate --size=35": lambda a, b, ends: dilate(a, 35),
    "gradient": lambda a, b, ends: dilate(a) - erode(a),
    f"erode --size=5 --fill={K}": lambda a, b, ends: windows(a, 5, fill=K).min(2),
    "gradient --size=33": lambda a, b, ends: dilate(a, 33) - erode(a, 33),
    "black-hat": lambda a, b, ends: erode(dilate(a)) - a,
    "median": lambda a, b, ends: median(a, 3),
    "median --size=5": lambda a, b, ends: median(a, 5),
    "median --size=7": lambda a, b, ends: median(a, 7),
    "flip --direction=both": lambda a, b, ends: a[::-1, ::-1],
    "transpose": lambda a, b, ends: a.T,
    "integral": lambda a, b, ends: np.pad(wrap(a.cumsum(0).cumsum(1), ends.dtype), (1, 0)),
    "resize --scale=2 --interpolation=nearest": lambda a, b, ends: a.repeat(2, 0).repeat(2, 1),
    "rotate --angle=180 --interpolation=nearest": lambda a, b, ends: a[::-1, ::-1],
}


class Primitives(Case):
    def setUp(self):
        super().setUp()
        for dtype, name in itertools.product(("i8", "u8"), "ab"):
            np.save(f"{name}-{dtype}.npy", extreme_values(random.Random(name), dtype, ROWS * COLS).reshape(ROWS, COLS))

    def check(self, number, words, dtype, shape):
        a, b = (np.load(f"{name}-{dtype}.npy").astype(object) for name in "ab")
        inputs = [f"{name}-{dtype}.npy" for name in ("ab" if words.endswith(" b") else "a")]
        self.clkiln("op", *words.removesuffix(" b").split(), *inputs, f"{number}.npy", env={"CLKILN_KERNEL_SHAPE": shape, "CLKILN_NO_DOUBLES": "1"})
        actual, expected = np.load(f"{number}.npy"), np.array(CASES[words](a, b, np.iinfo(dtype)), object)
        if words != "count-non-zero":
            expected = expected.clip(np.iinfo(actual.dtype).min, np.iinfo(actual.dtype).max)
        self.assertTrue(actual.tolist() == expected.tolist(), f"{words} on {dtype} in the shape of a {shape}")

    def test_each_is_exact(self):
        settings, amount = list(itertools.product(("i8", "u8"), ("cpu", "gpu"))), os.environ.get("LONGS")
        runs = [(words, *setting) for i, words in enumerate(CASES) if amount or i % 8 == 0
                for setting in (settings if amount == "all" else [settings[(i + i // 8) % 4]])]
        with ThreadPoolExecutor(os.cpu_count() if amount else 1) as pool:
            failures = [done.exception() for done in [pool.submit(self.check, i, *run) for i, run in enumerate(runs)]]
        self.assertFalse(any(failures), "\n".join(str(failure)[:600] for failure in failures if failure))

    def test_a_mean_is_that_of_the_exact_sum(self):
        np.save("a.npy", np.array([2 ** 63 - 1] * 3 + [1 - 2 ** 63] * 3 + [21]))
        self.assertEqual(self.json("op", "mean", "a.npy"), {"mean": [3]})

    def test_the_rest_is_refused_by_name(self):
        for words, cause in [("gaussian-blur", "is given s64c1"), ("sqrt", "is given s64c1"), ("resize --scale 2", "nearest"),
                             ("multiply-constant --value 0.5", "value must be an integer"), ("divide --scale 2 b-i8.npy", "takes no scale"),
                             ("add-constant --value 1e17", "2^53"), ("convert --type s32 --scale 2", "cannot scale")]:
            self.refused(["op", *words.split(), "a-i8.npy", "y.npy"], words.split()[0], cause)

    def test_32_bit_integers_are_moved_and_compared_without_doubles(self):
        a = extreme_values(random.Random(1), np.int32, ROWS * COLS).reshape(ROWS, COLS)
        np.save("a.npy", a)
        for words, expected in ("erode", erode(a)), ("reorder-channels --order=0,0", np.dstack([a, a])):
            self.clkiln("op", *words.split(), "a.npy", "y.npy", env={"CLKILN_NO_DOUBLES": "1"})
            np.testing.assert_array_equal(np.load("y.npy"), expected)
        self.refused(["op", "gaussian-blur", "a.npy", "y.npy"], "doubles", env={"CLKILN_NO_DOUBLES": "1"})


main()
