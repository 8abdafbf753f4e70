"""Formulas on 64-bit integers, through the program, against Python's own integers.

With LONGS=all each test runs in both shapes of the kernels, with doubles and without. Otherwise it takes one of those.
"""

import itertools
import os
import random

import numpy as np
from reference import extreme_values, truncated_quotient, wrap
from support import Case, main, write

S64, U64 = np.int64, np.uint64
SETTINGS = [{"CLKILN_KERNEL_SHAPE": shape, "CLKILN_NO_DOUBLES": lacks} for lacks in ("", "1") for shape in ("cpu", "gpu")]
DTYPES = {"s64": S64, "u64": U64, "s32": np.int32, "u8": np.uint8}
MASK = 2 ** 64 - 1


def saturated(value, depth):
    ends = np.iinfo(DTYPES[depth])
    return min(max(value, ends.min), ends.max)


def splitmix(x):
    x = (x + 0x9E3779B97F4A7C15) & MASK
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
    return x ^ x >> 31


class Longs(Case):
    def settings(self, usual):
        for setting in SETTINGS if os.environ.get("LONGS") == "all" else [SETTINGS[usual]]:
            self.env.update(setting)
            yield setting

    def save(self, name, dtype, *shape):
        """Returns the values as Python's integers."""
        values = extreme_values(random.Random(name), dtype, int(np.prod(shape))).reshape(shape)
        np.save(f"{name}.npy", values)
        return values.astype(object)

    def assert_map(self, cases, inputs, *words, first=""):
        """Runs (depth, expression, function of the inputs) cases as one program."""
        code = first + "".join(f"y{i} = {case[1]};\n" for i, case in enumerate(cases))
        self.clkiln("map", code, *(f"{name}:in={name}.npy" for name in inputs), *words,
                    *(f"y{i}:out:{case[0]}=y{i}.npy" for i, case in enumerate(cases)))
        for i, (depth, text, function) in enumerate(cases):
            self.assertEqual(np.load(f"y{i}.npy").tolist(), [saturated(function(*each), depth) for each in zip(*inputs.values())], text)

    def test_arithmetic_is_exact_and_saturates_once(self):
        inputs = {"a": self.save("a", S64, 1009), "b": self.save("b", S64, 1009), "u": self.save("u", U64, 1009), "v": self.save("v", U64, 1009)}
        same = ["a + b", "u - v", "a * b", "u * v", "u * a * b * v", "(a - b) * (a - b)", "(u + v) >> 1", "-a", "abs(a)", "a ^ u", "~a | b & u",
                "max(a, u)", "(a < u) + (u >= v)", "a * b >> 64", "(a << 9) - (u >> 70)", "u - 9223372036854775808"]
        cases = [("su"[i % 2] + "64", text, eval(f"lambda a, b, u, v: {text}")) for i, text in enumerate(same)]
        cases += [("u64", "a / b", lambda a, b, u, v: truncated_quotient(a, b)), ("u64", "u % v", lambda a, b, u, v: v and u % v),
                  ("s32", "u * a", lambda a, b, u, v: u * a), ("u64", "(u % p) * (v % p) % p", lambda a, b, u, v: u * v % (2 ** 61 - 1))]
        for _ in self.settings(1):
            self.assert_map(cases[:10], inputs)
            self.assert_map(cases[10:], inputs, "-D", f"p={2 ** 61 - 1}")

    def test_hashes_wrap_around(self):
        inputs = {"a": self.save("a", S64, 257), "u": self.save("u", U64, 257)}
        seed = 2 ** 64 - 59
        code = "ulong h = a + 0x9E3779B97F4A7C15; h = (h ^ h >> 30) * 0xBF58476D1CE4E5B9; h ^= h >> 27; h *= 0x94D049BB133111EB; h ^= h >> 31;"
        for _ in self.settings(2):
            self.assert_map([("u64", "h", lambda a, u: splitmix(a)), ("s64", "(long)h", lambda a, u: wrap(splitmix(a), S64)),
                             ("u64", "h % seed", lambda a, u: splitmix(a) % seed), ("u64", "(ulong)(u * seed + a)", lambda a, u: (u * seed + a) & MASK),
                             ("u64", "(u ^ seed) * 0x100000001B3 * u & 0xFFFFFFFFFFFFFFFF", lambda a, u: (u ^ seed) * 0x100000001B3 * u & MASK),
                             ("u64", "rotate(u, 13)", lambda a, u: (u << 13 | u >> 51) & MASK), ("u64", "mul_hi(u, h)", lambda a, u: u * splitmix(a) >> 64)],
                            inputs, f"seed:u64={seed}", first=code)

    def test_a_scalar_with_no_type_is_exact_but_divides_as_a_float(self):
        inputs, large = {"a": self.save("a", S64, 101)}, 2 ** 62 + 1
        for _ in self.settings(0):
            self.assert_map([("s64", "a + k", lambda a: a + 3), ("s64", "a * k - big", lambda a: a * 3 - large), ("u8", "a > big", lambda a: a > large),
                             ("s64", "a >> k", lambda a: a >> 3), ("s64", "t[a & 1]", lambda a: [-large, 7][a & 1]), ("s64", "a / n", lambda a: truncated_quotient(a, 3)),
                             ("s64", "(a & 255) / k", lambda a: round((a & 255) / 3))], inputs, "k=3", f"big={large}", "n:s64=3", f"t:taps={-large},7")

    def test_floats_round_and_saturate(self):
        values = [0.5, 1.5, -2.5, 2.0 ** 63, 2.0 ** 64, -2.0 ** 63, 2.0 ** 63 - 2.0 ** 39, 2.0 ** 64 - 2.0 ** 40, 1e30, -1e30]
        for setting in self.settings(0):
            np.save("x.npy", np.array(values + [np.nan], np.float32 if setting["CLKILN_NO_DOUBLES"] else np.float64))
            self.assert_map([("s64", "x", round), ("u64", "x", round)], {"x": values + [0]})

    def test_sums_are_exact_at_any_length(self):
        for _, (depth, length) in itertools.product(self.settings(1), [("s64", 0), ("s64", 1), ("s64", 100003), ("u64", 7919)]):
            a = self.save("a", DTYPES[depth], length).tolist()
            found = self.json("reduce", "s = a; part = a >> 20; low = a; high = a", "a:in=a.npy", "s:sum", "part:sum", "low:min-place", "high:max")
            ends = np.iinfo(DTYPES[depth])
            self.assertEqual({name: int(value[0]) for name, value in found.items()},
                             {"s": saturated(sum(a), depth), "part": sum(x >> 20 for x in a), "low": min(a, default=ends.max),
                              "low_col": a.index(min(a)) if a else -1, "low_row": 0 if a else -1, "high": max(a, default=ends.min)})

    def test_a_sum_may_pass_the_range_on_its_way(self):
        np.save("a.npy", np.repeat([2 ** 63 - 1, 1 - 2 ** 63, 2 ** 53 + 1], [40009, 40009, 1]))
        np.save("b.npy", np.full(4194319, 2 ** 32 - 1, np.uint32))
        for _ in self.settings(2):
            self.assertEqual(self.clkiln("reduce", "s = a; t = abs(a)", "a:in=a.npy", "s:sum", "t:sum", "--type", "s64", "--result", "s", "--result", "t / count").stdout,
                             f"s: {2 ** 53 + 1}\nt / count: {(80018 * (2 ** 63 - 1) + 2 ** 53 + 1) // 80019}\n")
            self.assertEqual(self.json("reduce", "b", "b:in=b.npy", "s:sum:u32", "--type", "u64"), {"s": [4194319 * (2 ** 32 - 1)]})

    def test_totals_of_floats_stay_floats(self):
        np.save("a.npy", np.array([3, 2 ** 62]))
        self.assertEqual(self.json("reduce", "s = (a & 7) * 0.5f; q = a * a", "a:in=a.npy", "s:sum", "q:sum"), {"s": [1.5], "q": [2.0 ** 124]})

    def test_running_sums_saturate_once_or_wrap_around(self):
        words = "scan", "y = s; z = w", "--summand", "s = a; w = a", "a:in=a.npy", "s:partial", "w:partial:s64", "y:out=y.npy", "z:out=z.npy"
        for _, shape in itertools.product(self.settings(3), [(1, 1), (1, 100003), (67, 263)]):
            sums = self.save("a", S64, *shape).cumsum(0).cumsum(1).ravel()
            self.clkiln(*words)
            self.assertEqual(np.load("y.npy").ravel().tolist(), [saturated(s, "s64") for s in sums])
            self.assertEqual(np.load("z.npy").ravel().tolist(), [wrap(s, S64) for s in sums])

    def test_windows_and_their_borders(self):
        fill = 2 ** 64 - 3
        a = np.full((39, 47), fill, object)
        a[1:-1, 1:-1] = self.save("a", U64, 37, 45)
        words = "a:source=a.npy", "--border", "constant", "--fill", fill, "y:out=y.npy"
        for _ in self.settings(1):
            self.clkiln("stencil", "(h(-1) + h(1)) >> 1", "--across", "max(a(-1), a(1))", "h:partial", *words)
            h = np.maximum(a[:, :-2], a[:, 2:])
            self.assertEqual(np.load("y.npy").tolist(), ((h[:-2] + h[2:]) // 2).tolist())
            self.clkiln("resample", "a(col + 1, row - 1)", "--interpolation", "nearest", *words)
            self.assertEqual(np.load("y.npy").tolist(), a[:-2, 2:].tolist())

    def test_a_launch_and_a_sweep_tell_neighbouring_integers_apart(self):
        a = self.save("a", U64, 1, 13)
        write("k.cl", "kernel void k(global const ulong *a, global ulong *y, ulong2 k) { y[get_global_id(0)] = (a[get_global_id(0)] ^ k.x) + k.y + OFF; }")
        words = "k.cl", "k", "--global", "13", "in:ptr=a.npy", "out:ptr=y.npy", f"{MASK - 1},{2 ** 53 + 1}"
        self.clkiln("run", *words, "-D", "OFF=0")
        self.assertEqual(np.load("y.npy").tolist(), (((a ^ MASK - 1) + 2 ** 53 + 1) & MASK).tolist())
        np.save("a.npy", np.full((1, 13), 2 ** 60, U64))
        right = ((2 ** 60 ^ MASK - 1) + 2 ** 53 + 1) & MASK
        done = self.clkiln("sweep", *words, "--vary", "OFF=0,1")
        self.assertIn(f"is {right + 1}, and should be {right}", done.stdout + done.stderr)

    def test_what_cannot_be_exact_is_refused(self):
        self.save("a", U64, 5, 5)
        words = "a:in=a.npy", "y:out=y.npy"
        self.refused(["map", "a + k", *words, "k:u64=1e16"], "for k", "2^53")
        self.refused(["map", "a + k", *words, f"k:s64={2 ** 63}"], f"cannot hold {2 ** 63}")
        self.refused(["map", "a * a % 7", *words], "128 bits")
        self.refused(["map", "a * 0.5f", *words], "lacks doubles", env={"CLKILN_NO_DOUBLES": "1"})
        self.refused(["stencil", "a(1, 0)", "a:source=a.npy", "--border", "constant", "--fill", "1e18", "y:out=y.npy"], "fill", "2^53")
        self.refused(["stencil", "h(0)", "--across", "a(0) + a(1)", "a:source=a.npy", "h:partial", "y:out=y.npy"], "every value of h", "f64")
        self.refused(["scan", "s", "--summand", "s = a; s = s + 1", "s:partial", *words], "can only assign")


main()
