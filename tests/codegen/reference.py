"""Random formulas, each with the values that the manual's rule allows it to have.

An integer is a Python int. A float is a Real: bounds, in exact fractions, that widen by the stated rounding at each step.
"""

import math
import operator
from fractions import Fraction

import numpy as np

DEPTHS = {"u8": np.uint8, "s8": np.int8, "u16": np.uint16, "s16": np.int16, "u32": np.uint32, "s32": np.int32,
          "f16": np.float16, "f32": np.float32, "f64": np.float64}
LONG_DEPTHS = {"u64": np.uint64, "s64": np.int64}
CASTS = {"uchar": np.uint8, "short": np.int16, "int": np.int32, "long": np.int64}
VARIABLES = {"p": "int", "q": "int", "r": "short", "s": "uchar"}


class Undecided(Exception):
    """Rounding could send this pixel either way, or a float may have overflowed."""


class Real:
    takes_large_integers_as_doubles = True  # set for each program, by its depths

    def __init__(self, low, high, is_double, ulps=0):
        size = max(abs(low), abs(high))
        if size > (10 ** 300 if is_double else 3 * 10 ** 38):
            raise Undecided
        # A device may flush a subnormal float to zero.
        room = ulps and ulps * size / 2 ** (52 if is_double else 23) + Fraction(1, 2 ** (1022 if is_double else 126))
        self.low, self.high, self.is_double = Fraction(low) - room, Fraction(high) + room, is_double


def real(value):
    if isinstance(value, Real):
        return value
    is_double = abs(value) > 2 ** 24 and Real.takes_large_integers_as_doubles
    return Real(value, value, is_double, ulps=4 * (abs(value) > 2 ** (53 if is_double else 24)))


def on_corners(function, ulps, *values):
    """For a function that is monotonic in each argument."""
    x, y = real(values[0]), real(values[-1])
    corners = [function(p, q) for p in (x.low, x.high) for q in (y.low, y.high)]
    # A large integer asks for doubles unless it is a constant that a float holds.
    return Real(min(corners), max(corners), any(real(v).is_double and not is_float_constant(v) for v in values), ulps)


def is_float_constant(value):
    return isinstance(value, int) and abs(value) < 2 ** 127 and int(np.float32(value)) == value


def compare(function, x, y):
    if isinstance(x, int) and isinstance(y, int):
        return int(function(x, y))
    x, y = real(x), real(y)
    if x.low <= y.high and y.low <= x.high and not x.low == x.high == y.low == y.high:
        raise Undecided
    return int(function(x.low, y.low))


def truncated_quotient(x, y):
    return y and abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def divide(x, y):
    if isinstance(x, int) and isinstance(y, int):
        return truncated_quotient(x, y)
    if real(y).low <= 0 <= real(y).high:
        raise Undecided
    return on_corners(operator.truediv, 3, x, y)


def either_kind(function, ulps):
    return lambda x, y: (function(x, y) if isinstance(x, int) and isinstance(y, int) else on_corners(function, ulps, x, y))


def absolute(x):
    if isinstance(x, int):
        return abs(x)
    return Real(max(x.low, -x.high, 0), max(x.high, -x.low), x.is_double)


def root(x):
    x = absolute(real(x))
    return Real(Fraction(math.sqrt(x.low)), Fraction(math.sqrt(x.high)), x.is_double, 4)


def wrap(x, dtype):
    info = np.iinfo(dtype)
    return (x - info.min) % 2 ** info.bits + info.min


ARITHMETIC = {"+": either_kind(operator.add, 1), "-": either_kind(operator.sub, 1), "*": either_kind(operator.mul, 1),
              "/": divide}
CHOICES = {"min": either_kind(min, 0), "max": either_kind(max, 0)}
ON_INTEGERS = {"%": lambda x, y: y and x - truncated_quotient(x, y) * y, "&": operator.and_, "|": operator.or_,
               "^": operator.xor}
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
               "!=": operator.ne}


class Expression:
    def __init__(self, text, is_integer, evaluate):
        self.text, self.is_integer, self.evaluate = text, is_integer, evaluate


def applied(pattern, function, *parts, is_integer=None):
    is_integer = all(part.is_integer for part in parts) if is_integer is None else is_integer

    def evaluate(names):
        value = function(*(part.evaluate(names) for part in parts))
        return value if is_integer else real(value)

    return Expression(pattern.format(*(part.text for part in parts)), is_integer, evaluate)


class Generator:
    """kinds tells of each name whether it is an integer."""

    def __init__(self, random, kinds):
        self.random, self.kinds = random, kinds

    def leaf(self, integer, variables=VARIABLES):
        names = [name for name, is_integer in self.kinds.items() if is_integer or not integer] + [*variables]
        if self.random.random() < 0.75:
            name = self.random.choice(names)
            return Expression(name, self.kinds.get(name, True), lambda values: values[name])
        if integer or self.random.random() < 0.6:
            value = self.random.choice([0, 1, 2, 3, 7, 20, 255, 1000, 65536, 2 ** 31 - 1, 2 ** 32 - 1, 10 ** 12])
            return Expression(self.random.choice([str(value), hex(value), f"{value}u"]), True, lambda values: value)
        text = self.random.choice(["0.5", "1.5f", "0.1", "0.1f", "1e9", "2.2f"])
        value = Fraction(float(np.float32(text[:-1]) if text.endswith("f") else text))
        return Expression(text, False, lambda values: Real(value, value, not text.endswith("f")))

    def expression(self, depth, integer=False):
        pick = self.random.choice
        if depth == 0 or self.random.random() < 0.1:
            return self.leaf(integer)

        def part(integer=integer):
            return self.expression(depth - 1, integer)

        form = pick(["arithmetic"] * 8 + ["integers", "integers", "compare", "choice", "choice", "shift", "negate", "abs",
                                          "clamp", "select", "logic", "cast", "function"])
        if form == "arithmetic":
            sign = pick("++--***/")
            return applied(f"({{}} {sign} {{}})", ARITHMETIC[sign], part(), part())
        if form == "integers":
            sign = pick(list(ON_INTEGERS))
            return applied(f"({{}} {sign} {{}})", ON_INTEGERS[sign], part(True), part(True))
        if form == "compare":
            sign = pick(list(COMPARISONS))
            return applied(f"({{}} {sign} {{}})", lambda x, y: compare(COMPARISONS[sign], x, y), part(False), part(False),
                           is_integer=True)
        if form == "choice":
            name = pick(list(CHOICES))
            return applied(name + "({}, {})", CHOICES[name], part(), part())
        if form == "shift":
            sign, function, mask = pick([("<<", operator.lshift, 7), ("<<", operator.lshift, 31), (">>", operator.rshift, 127)])
            return applied(f"({{}} {sign} ({{}} & {mask}))", lambda x, n: function(x, n & mask), part(True), self.leaf(True, ()))
        if form == "negate":
            return pick([applied("(-{})", lambda x: ARITHMETIC["-"](0, x), part()),
                         applied("(~(0 + {}))", operator.invert, part(True))])
        if form == "abs":
            return pick([applied("abs({})", absolute, part()),
                         applied("abs_diff({}, {})", lambda x, y: abs(x - y), part(True), part(True))])
        if form == "clamp":
            return applied("clamp({}, {}, {})", lambda x, low, high: CHOICES["min"](CHOICES["max"](x, low), high), part(),
                           self.leaf(integer), self.leaf(integer))
        if form == "select":
            x, y = part(), part()
            return applied(pick(["({0} ? {1} : {2})", "select({2}, {1}, {0})"]),
                           lambda test, p, q: p if compare(operator.ne, test, 0) else q, part(False), x, y,
                           is_integer=x.is_integer and y.is_integer)
        if form == "logic":
            return applied("({} && !{})", lambda x, y: compare(operator.ne, x, 0) and compare(operator.eq, y, 0),
                           part(False), part(False), is_integer=True)
        if form == "cast" or integer:
            name = pick(list(CASTS))
            return applied(f"({name})({{}})", lambda x: wrap(x, CASTS[name]), part(True))
        return pick([applied("sqrt(fabs({}))", root, part(), is_integer=False),
                     applied("floor({})", lambda x: on_corners(lambda p, q: math.floor(p), 0, x), part(), is_integer=False)])

    def statement(self, depth):
        """Its evaluation changes the variables among the names."""
        form = self.random.choice(["=", "=", "+=", "if", "if", "for", "while"] if depth else ["=", "+="])
        if form in ("=", "+="):
            name, value = self.random.choice(list(VARIABLES)), self.expression(self.random.randint(0, 2), True)
            return Expression(f"{name} {form} {value.text};", None, lambda names: names.update(
                {name: wrap(value.evaluate(names) + (names[name] if form == "+=" else 0), CASTS[VARIABLES[name]])}))
        first, second = self.statement(depth - 1), self.statement(depth - 1)
        x, y, sign = self.leaf(True), self.leaf(True), self.random.choice(list(COMPARISONS))

        def holds(names):
            return COMPARISONS[sign](x.evaluate(names), y.evaluate(names))

        def loop(names):
            for _ in range(5 if form == "for" else names["col"] % 7):
                first.evaluate(names)
                if holds(names):
                    break
                second.evaluate(names)

        if form == "if":
            return Expression(f"if ({x.text} {sign} {y.text}) {{ {first.text} }} else {{ {second.text} }}", None,
                              lambda names: (first if holds(names) else second).evaluate(names))
        body = f"{{ {first.text} if ({x.text} {sign} {y.text}) break; {second.text} }}"
        return Expression(f"for (int i = 0; i < 5; i++) {body}" if form == "for" else
                          f"{{ int j = col % 7; while (j-- > 0) {body} }}", None, loop)


def allowed(value, dtype):
    """The least and the greatest that an output may hold."""
    if np.issubdtype(dtype, np.integer):
        info = np.iinfo(dtype)
        low, high = (value, value) if isinstance(value, int) else (round(value.low), round(value.high))
        return min(max(low, info.min), info.max), min(max(high, info.min), info.max)
    value, info = Real(value, value, True, ulps=4) if isinstance(value, int) else value, np.finfo(dtype)
    size = max(abs(value.low), abs(value.high))
    room = size * Fraction(float(info.eps)) + Fraction(float(info.tiny))
    largest = Fraction(float(info.max))
    low, high = value.low - room, value.high + room
    return (-math.inf if low < -largest else min(low, largest)), (math.inf if high > largest else max(high, -largest))


def extreme_values(random, dtype, count):
    if np.issubdtype(dtype, np.integer):
        info = np.iinfo(dtype)
        edges = [info.min, info.max, info.min + 1, info.max - 1, 0, 1, 2, max(info.min, -1)]
        return np.array([random.choice([random.choice(edges), random.randint(info.min, info.max), random.randint(0, 99)])
                         for _ in range(count)], dtype)
    largest = float(np.finfo(dtype).max) / 2
    edges = [0, 1, -1, 0.5, 2.5, -1.5, largest, -largest, 4 / largest]
    return np.array([random.choice([random.choice(edges), random.uniform(-300, 300), random.uniform(-6e4, 6e4)])
                     for _ in range(count)], dtype)
