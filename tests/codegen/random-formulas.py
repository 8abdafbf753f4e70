"""Seeded random formulas on every depth, with extreme values, against an exact reference.

FORMULA_PROGRAMS sets how many programs are tried, and FORMULA_SEED the first seed.
"""

import collections
import os
import random
import re
import subprocess
from fractions import Fraction

import numpy as np
from reference import DEPTHS, LONG_DEPTHS, VARIABLES, Generator, Real, Undecided, allowed, extreme_values
from support import CLKILN, Case, main

DTYPES = {**DEPTHS, **LONG_DEPTHS}
PIXELS = 67
OUTPUTS = 16


def is_integer(depth):
    return depth[0] != "f"


class RandomFormulas(Case):
    def run_program(self, statements, formulas, operands, depths, shape):
        """Drops each formula that is refused, and gives the indices of the rest."""
        kept = list(range(len(formulas)))
        while True:
            code = "".join(f"{kind} {name} = 1; " for name, kind in VARIABLES.items()) + " ".join(s.text for s in statements)
            code += "".join(f"\ny{i} = {formulas[i].text};" for i in kept)
            outputs = [f"y{i}:out:{depths[i]}=y{i}.npy" for i in kept]
            done = subprocess.run([CLKILN, "map", code, *operands, *outputs], capture_output=True, text=True,
                                  env={**self.env, "CLKILN_KERNEL_SHAPE": shape})
            if done.returncode == 0:
                return kept
            refusal = re.search(r"code:(\d+): .*(more than 128 bits|always saturate to 0)", done.stderr)
            self.assertTrue(refusal and refusal[1] != "1", f"{code}\n{operands}\n{done.stderr}")
            del kept[int(refusal[1]) - 2]

    def try_seed(self, seed, counts, has_longs):
        chance = random.Random(seed)
        # Every other program has narrow operands alone, for a wide one makes all scalars doubles.
        choices = [depth for depth in DEPTHS if seed % 2 or depth not in ("u32", "s32", "f64")]
        choices = [*LONG_DEPTHS] * 3 + ["u8", "s32", "f64"] if has_longs else choices
        inputs = dict(zip("abc", [choices[seed // 2 % len(choices)], *chance.choices(choices, k=2)]))
        depths = chance.choices(choices, k=OUTPUTS)
        k, n = chance.choice([0.1, 1.0, -2.5, 123456789.0, 1e-3]), chance.choice([3, -7, 30000, -2 ** 31])
        arrays = {name: extreme_values(chance, DTYPES[depth], PIXELS) for name, depth in inputs.items()}
        for name, values in arrays.items():
            np.save(f"{name}.npy", values[None])
        generator = Generator(chance, {**{name: is_integer(d) for name, d in inputs.items()}, "k": False, "n": True, "col": True})
        statements = [generator.statement(2) for _ in range(4)]
        formulas = [generator.expression(chance.randint(1, 4)) for _ in range(OUTPUTS)]
        operands = [f"{name}:in={name}.npy" for name in inputs] + [f"k={k!r}", f"n:s32={n}"]
        kept = self.run_program(statements, formulas, operands, depths, "gpu" if seed % 4 == 3 else "")
        counts.update(formulas=OUTPUTS, refused=OUTPUTS - len(kept))
        is_wide = bool({"u32", "s32", "f64", *LONG_DEPTHS} & {*inputs.values(), *(depths[i] for i in kept)})
        Real.takes_large_integers_as_doubles = is_wide or bool({"u16", "s16"} & {*inputs.values()})
        results = {i: np.load(f"y{i}.npy").ravel().tolist() for i in kept}
        for col in range(PIXELS):
            pixel = {name: values[col].item() for name, values in arrays.items()}
            names = {"k": Real(Fraction(k), Fraction(k), is_wide, ulps=not is_wide), "n": n, "col": col, **dict.fromkeys(VARIABLES, 1)}
            try:
                names.update({name: value if is_integer(inputs[name]) else Real(Fraction(value), Fraction(value), inputs[name] == "f64")
                              for name, value in pixel.items()})
                for statement in statements:
                    statement.evaluate(names)
            except Undecided:
                counts.update(undecided=len(kept))
                continue
            for i in kept:
                try:
                    low, high = allowed(formulas[i].evaluate(names), DTYPES[depths[i]])
                except Undecided:
                    counts.update(undecided=1)
                    continue
                counts.update(compared=1)
                self.assertTrue(low <= results[i][col] <= high,
                                f"seed {seed}: {[s.text for s in statements]} {depths[i]} {formulas[i].text} on {inputs} {pixel}, k={k}, n={n}, col={col} "
                                f"gave {results[i][col]}, not {float(low)} to {float(high)}")

    def try_seeds(self, has_longs, usual_count, most_refused):
        counts = collections.Counter()
        first = int(os.environ.get("FORMULA_SEED", 0))
        for seed in range(first, first + int(os.environ.get("FORMULA_PROGRAMS", usual_count))):
            self.try_seed(seed, counts, has_longs)
        print(f"{counts['refused']} of {counts['formulas']} formulas were refused; {counts['compared']} values were compared, "
              f"and the reference left {counts['undecided']} undecided")
        self.assertLess(counts["refused"], most_refused * counts["formulas"])
        self.assertLess(counts["undecided"], 0.1 * counts["compared"])

    def test_each_result_is_within_the_stated_bound_or_refused(self):
        self.try_seeds(False, 20, 0.05)

    def test_the_same_on_64_bit_integers(self):
        self.try_seeds(True, 4, 0.2)


main()
