"""The rule for formulas, case by case, through the program."""

import numpy as np
from support import Case, main, write

U8, S8, U16, U32, S32, F32, F64 = np.uint8, np.int8, np.uint16, np.uint32, np.int32, np.float32, np.float64


class Formulas(Case):
    def inputs(self, role="in", **arrays):
        for name, values in arrays.items():
            np.save(f"{name}.npy", np.atleast_2d(values))
        return [f"{name}:{role}={name}.npy" for name in arrays]

    def results(self, cases, *words, skeleton="map", first="", **options):
        """Runs (depth, expression, expected) cases as one program."""
        code = first + "".join(f"y{i} = {case[1]};\n" for i, case in enumerate(cases))
        self.clkiln(skeleton, code, *words, *(f"y{i}:out:{case[0]}=y{i}.npy" for i, case in enumerate(cases)), **options)
        for i, (depth, text, expected) in enumerate(cases):
            actual = np.load(f"y{i}.npy")
            tolerance = {"f32": 3e-6, "f64": 1e-15}.get(depth, 0)
            np.testing.assert_allclose(actual, np.reshape(expected, actual.shape), tolerance, err_msg=text)

    def output(self, *words, depth="", **options):
        self.clkiln(*words, f"y:out{depth and ':'}{depth}=y.npy", **options)
        return np.load("y.npy").squeeze().tolist()


class Arithmetic(Formulas):
    def test_a_sum_of_squared_differences_on_16_and_32_bits(self):
        words = "reduce", "(a - b) * (a - b)", "e:sum"
        self.assertEqual(self.json(*words, *self.inputs(a=U16([60000]), b=U16([10000]))), {"e": [2500000000]})
        self.assertEqual(self.json(*words, *self.inputs(a=U32([2 ** 32 - 1]), b=U32([0]))), {"e": [float((2 ** 32 - 1) ** 2)]})

    def test_32_bit_integers_do_not_wrap(self):
        operands = self.inputs(a=U32([5]), b=U32([10]), c=S32([2000000000]), d=S32([-2 ** 31]))
        self.results([("u32", "a - b", 0), ("s32", "(c + c) / 2", 2000000000), ("s32", "a - b", -5), ("u8", "d < a", 1),
                      ("u32", "-d", 2 ** 31), ("u32", "d / -1", 2 ** 31), ("s32", "d % -1", 0), ("u32", "abs(d)", 2 ** 31),
                      ("s32", "c * c * c / (c * c)", 2000000000), ("s32", "d * c * c % 1000003", -(2 ** 31 * 4 * 10 ** 18 % 1000003)),
                      ("s32", "-7 / 2", -3), ("s32", "c / (a - 5) + c % (a - 5)", 0), ("s32", "(c << 40) >> 41", 10 ** 9),
                      ("s32", "d >> b * 9", -1), ("s32", "c * 0.5f + 0.75f", 1000000001), ("s32", "mad24(c, a, d * 4)", 1410065408),
                      ("s32", "zero", 0), ("s32", "third", -2), ("f32", "rest", 1.5)],
                     *operands, first="int zero = 7, third = c; zero /= a - 5; third /= 3 - 1000000000; float rest = 7.5f; rest %= a - 2;")

    def test_division_of_small_integers_is_exact_at_each_multiple(self):
        divisors = np.arange(-32768, 32768).reshape(256, 256)
        n = 2 ** 19 - 1
        a = n // np.maximum(abs(divisors), 1) * abs(divisors)
        quotient = lambda x: np.sign(x) * np.sign(divisors) * (abs(x) // np.maximum(abs(divisors), 1))
        self.results([("s32", f"(a & {n}) / b", quotient(a)), ("s32", f"((a & {n}) - 1) / b", quotient(a - 1)), ("s32", f"-(a & {n}) / b", quotient(-a)),
                      ("s32", f"(1 - (a & {n})) % b", np.where(divisors, 1 - a - quotient(1 - a) * divisors, 0))],
                     *self.inputs(a=S32(a), b=np.int16(divisors)))

    def test_built_in_functions_take_any_mix(self):
        a, b, x = np.array([7, 200, 0]), np.array([7, 20, 255]), np.array([-0.5, 0.25, 3])
        self.results([("u8", "abs(a - b) - 20", [0, 160, 235]), ("u8", "fabs(a - b)", abs(a - b)), ("f32", "sqrt(a)", a ** 0.5),
                      ("u8", "min(a * 1.5, 255)", [10, 255, 0]), ("f32", "max(a, k)", [7.5, 200, 7.5]),
                      ("f32", "max(x, 0)", [0, 0.25, 3]), ("f32", "clamp(x, 0, 1)", [0, 0.25, 1]), ("f32", "abs(x)", abs(x)),
                      ("f32", "pow(abs(x), 2.2)", abs(x) ** 2.2), ("f32", "fabs(a - 8) / 2", [0.5, 96, 4]),
                      ("f32", "mix(a, b, 0.5)", (a + b) / 2), ("f32", "a % k", a % 7.5), ("f32", "ldexp(a, b % 3)", a * 2 ** (b % 3)),
                      ("u8", "isnan(a) + popcount(a) + hadd(a, -b)", [3, 93, 0]), ("f32", "native_sqrt(b * 0.0 + 4)", [2, 2, 2]),
                      ("u8", "x ? select(a, b, x > 1) : 9", [7, 200, 255]), ("f32", "clkiln_log(a + 1)", np.log(a + 1))],
                     *self.inputs(a=U8(a), b=U8(b), x=F32(x)), "k=7.5", "--header", self.header("#include <clkiln/math.clh>"))

    def header(self, text):
        write("header.clh", text)
        return "header.clh"

    def test_scalars_keep_their_neighbours_precision(self):
        self.assertEqual(self.output("map", "a + k", *self.inputs(a=S32([123456789])), "k=1"), 123456790)
        self.results([("f64", "a * k", 0.1), ("f64", "a * t[1] + sqrt(2)", 0.7 + 2 ** 0.5)], *self.inputs(a=F64([1])), "k=0.1", "t:taps=0.3,0.7")
        self.assertEqual(self.output("map", "a * k / j", *self.inputs(a=U8([9])), "k=1e300", "j=3e300"), 3)
        self.assertEqual(self.json("reduce", "a * a * k", *self.inputs(a=U16([65535])), "k=0.1", "e:sum"), {"e": [65535 ** 2 * 0.1]})

    def test_a_scalar_that_is_an_integer_serves_as_one(self):
        operands = self.inputs(a=U8([0b1101])) + self.inputs("table", t=U8([4, 5, 6]))
        self.assertEqual(self.output("map", "(a & k) + (a << k) + t[k - 1] + a / k", *operands, "k=3"), 1 + 104 + 6 + 4)
        self.refused(["map", "a & k", *operands, "k=2.5", "y:out=y.npy"], "& takes integers", "(int)x")

    def test_declarations_casts_and_functions_keep_the_rules_of_c(self):
        a = 4000000000
        header = self.header("typedef uint word; typedef struct { int x; float y; } pair; enum { THREE = 3, FOUR };\n"
                             "word mixed(word v) { return v * 2654435761u; } constant short WEIGHTS[] = {1, -2, 1};\n"
                             "#define SQUARE(v) ((v) * (v))\n#define JOIN(p, q) p##q\n"
                             "#ifdef cl_khr_fp64\n#define real double\n#else\n#define real float\n#endif\n")
        self.results([("u32", "h", a * a % 2 ** 32), ("u32", "h * 31 >> 4", a * a * 31 % 2 ** 32 >> 4), ("s32", "small", 1),
                      ("u32", "(uint)(a * a * a * a * a)", a ** 5 % 2 ** 32), ("u8", "(uchar)(a + 300)", (a + 300) % 256),
                      ("u32", "mixed(a)", a * 2654435761 % 2 ** 32), ("u32", "SQUARE(a) / JOIN(a,)", a), ("u32", "~(uint)a", 2 ** 32 - 1 - a),
                      ("f64", "p.x * p.x + WEIGHTS[1] * FOUR", 4e18 - 8), ("f32", "dot(v * k, v) + v.y", 12), ("f64", "(real)a / 2 + r", a / 2 + 3),
                      ("u32", "as_uint(1.f) + convert_uchar_sat(a)", 0x3f800000 + 255), ("s32", "(sizeof a) + ({ int z = 2; z; })", 6)],
                     *self.inputs(a=U32([a])), "k=2", "--header", header,
                     first="word h = a; h *= a; int small = 1.9f; pair p = {.x = a / 2, .y = 1};\n"
                           "float2 v = (float2)(1, 2); real r = THREE;\n")

    def test_loops_and_branches_widen_their_variables_too(self):
        a = np.array([65535, 3])
        self.results([("f64", "s * s", (30.0 * a) ** 2), ("f64", "n * n * n", [65536.0 ** 3, 64]), ("f64", "w * w", [1e10, 4]),
                      ("f64", "t[1] * t[1]", (a * 1.0) ** 2), ("f64", "p * p", [1e10, 1e10])], *self.inputs(a=U16(a)),
                     first="int s = 0, n = 0, w = 1, t[2] = {0}, p = 0, *q = &p; *q = 100000; t[1] = a;\n"
                           "#pragma unroll\nfor (int i = 0; i < 30; i++) s += a;\ndo n++; while (n <= a);\n"
                           "switch (a) { case 3: w++; break; default: w = 100000; }\n")
        self.assertEqual(self.output("map", "int n = 1; again: n *= 10; if (n < a) goto again; y = n * n / 1000", "a:in=a.npy", depth="s32"), [10 ** 7, 0])

    def test_return_and_continue_end_the_code(self):
        operands = self.inputs(a=U8([[[1, 50, 200]]]))
        for word, shape in ("return", ""), ("continue", "gpu"):
            code = f"y = a; for (int i = 0; i < 2; i++) continue; if (a < 100) {word}; y = 255;"
            self.assertEqual(self.output("map", code, *operands, env={"CLKILN_KERNEL_SHAPE": shape}), [1, 50, 255])
        self.assertEqual(self.json("reduce", "e = 0; if (a < 100) return; e = 1;", *self.inputs(a=U8([1, 50, 200])), "e:sum"), {"e": [1]})

    def test_combiners_and_results_follow_the_rule(self):
        self.assertEqual(self.json("reduce", "a", *self.inputs(a=U16([60000, 60000])), "p:custom:u16", "--combine", "a * b", "--identity", "1",
                                   "--result", "max(p, 1) + abs(count)"), {"max(p, 1) + abs(count)": [65537]})

    def test_without_doubles_what_needs_them_is_refused(self):
        env = {"CLKILN_NO_DOUBLES": "1"}
        operands = self.inputs(a=S32([123456789]))
        self.refused(["map", "a * 0.5", *operands, "y:out=y.npy"], "lacks doubles", "(float)", env=env)
        self.results([("s32", "a * a / (a + 1)", 123456788), ("f32", "(float)a * 0.5", 61728394.5)], *operands, env=env)


class Bounds(Formulas):
    def setUp(self):
        super().setUp()
        self.a = np.random.default_rng(1).integers(0, 256, (37, 45), dtype=U8)
        self.source = self.inputs("source", a=self.a)
        self.padded = np.pad(self.a.astype(int), 40, "reflect")

    def test_a_loop_past_the_window_is_refused(self):
        for reach in 2, 15:
            code = f"int s = 0; for (int i = -{reach}; i <= {reach}; i++) s += a(i, i); y = s"
            self.refused(["stencil", code, *self.source, "y:out=y.npy"], f"offset -{reach}", "from -1 to 1", code)
        self.refused(["stencil", "h(2)", "--across", "a(0)", "h:partial", *self.source, "y:out=y.npy"], "h is read at the offset 2")

    def test_a_reach_that_is_a_scalar_is_checked_at_each_call(self):
        words = "stencil", "int s = 0; for (int i = -r; i <= r; i++) s += a(i, 0); y = s", "--size", "5", *self.source
        self.assertEqual(self.output(*words, "r=2", depth="s16"), sum(self.padded[40:-40, 40 + i:85 + i] for i in range(-2, 3)).tolist())
        self.refused([*words, "r=3", "y:out=y.npy"], "offset -3")

    def test_an_offset_that_depends_on_pixels_reads_the_right_one(self):
        rows, cols = np.indices(self.a.shape) + 40
        far = self.a.astype(int) % 61 - 30
        for shape in "", "gpu":
            env = {"CLKILN_KERNEL_SHAPE": shape}
            self.assertEqual(self.output("stencil", "a(a(0, 0) % 61 - 30, 1)", *self.source, env=env), self.padded[rows + 1, cols + far].tolist())
        self.assertEqual(self.output("stencil", "h(b % 61 - 30)", "--across", "a(1)", "h:partial", "b:in=a.npy", *self.source),
                         self.padded[rows + far, cols + 1].tolist())

    def test_a_window_far_taller_than_the_picture_keeps_each_border(self):
        words = "stencil", "h(-9000) + 2 * h(20) - h(8999)", "--across", "a(-1) - 3 * a(7000)", "--size", "20001", "h:partial:s32", "--fill", "9"
        for border, mode in ("constant", {"constant_values": 9}), ("reflect-101", {"mode": "reflect"}):
            h = np.pad(np.pad(self.a.astype(int), ((0, 0), (7000, 7000)), **mode)[:, np.r_[6999:7044, 14000:14045]], ((9000, 9000), (0, 0)), **mode)
            h = h[:, :45] - 3 * h[:, 45:]
            self.assertEqual(self.output(*words, "--border", border, *self.source, depth="s16"), (h[:37] + 2 * h[9020:9057] - h[17999:18036]).tolist())

    def test_an_index_stays_in_its_array(self):
        operands = self.inputs(b=S32([-2 ** 31, 1, 2 ** 31 - 1])) + self.inputs("table", t=U8([4, 5, 6])) + ["w:taps=7,8,9"]
        self.results([("u8", "t[b]", [4, 5, 6]), ("u8", "t[b * b * b]", [4, 5, 6]), ("u8", "w[b]", [7, 8, 9])], *operands)
        self.refused(["map", "w[3]", *operands, "y:out=y.npy"], "index 3", "from 0 to 2")
        self.refused(["map", "--per-pixel", "p[3]", *self.inputs(p=U8([[[1, 2, 3]]])), "y:out:u8c1=y.npy"], "p is read or written at the index 3")

    def test_a_position_may_be_of_any_type(self):
        cols = np.arange(45)
        self.results([("u8", "a(abs(col - 5), row)", self.a[:, abs(cols - 5)]), ("u8", "a(col * 100000 * 100000 + 1, 0u)", np.tile(np.where(cols, 0, self.a[0, 1]), (37, 1)))],
                     *self.source, skeleton="resample")

    def test_partials_are_as_wide_as_their_values(self):
        big = np.random.default_rng(2).integers(0, 256, (2160, 3840), dtype=U8)
        self.clkiln("scan", "s", "--summand", "a", *self.inputs(a=big), "s:partial", "y:out:f64=y.npy")
        np.testing.assert_array_equal(np.load("y.npy"), big.astype(int).cumsum(0).cumsum(1))
        self.refused(["scan", "s", "--summand", "a", "a:in=a.npy", "s:partial", "y:out:f32=y.npy"], "lacks doubles", "integer type", env={"CLKILN_NO_DOUBLES": "1"})
        self.assertEqual(self.output("stencil", "h(0) / 2", "--across", "a(0) + a(0)", "h:partial", *self.inputs("source", a=S32([123456789]))), 123456789)


class Errors(Formulas):
    def refuses(self, code, *causes, words=()):
        done = self.refused(["map", code, *self.inputs(a=U32([1])), *words, "y:out=y.npy"], *causes)
        self.assertNotRegex(done.stderr, "KILN_|kiln_")
        return done.stderr

    def test_they_quote_the_formula(self):
        self.assertIn("\n    y = (t + ;\n             ^\n", self.refuses("int t = a;\r\ny = (t + ;", "code:2:", "a value is missing"))
        self.refuses("int t = a;\n\ny = t * a + typo", "code:3:", "typo", "y = t * a + typo")
        self.refuses("a * a * a * a * a + 1", "128 bits", "double", "a * a * a * a * a + 1")
        self.refuses("1 << a", "n & 31")
        self.refuses("a >> a - 2", "may be negative")
        self.refuses("~a", "(uint)~x")
        self.refuses("a = 2; y = a", "a can only be read")
        self.refuses("(float2)(a, a)", "one number")
        self.refuses("int t[2 = {a};\ny = t[0]", "code:1:", "this '[' is never closed")
        self.refuses("min(a)", "min takes 2")
        self.refuses("a +\u00a01", "no-break space")
        self.refuses("y = a /* unclosed", "code:1:")
        self.refuses("#ifdef cl_khr_fp16\ny = 1;\n#endif", "move it to the header")
        self.refuses("#define TWICE(v) \\\n  2 * v\ny = TWICE(a) + typo", "code:3:", "y = TWICE(a) + typo")
        self.refused(["reduce", "a", "a:in=a.npy", "e:sum", "--result", "e / cuont"], "result:1:", "e / cuont")
        write("broken.clh", "int f(int v)\n{\n    return w;\n}\n")
        self.refuses("f(a)", "broken.clh:3:", "'w'", words=["--header", "broken.clh"])
        self.refused(["stencil", "h(0)", "--across", "a(0) + typo", "h:partial", "a:source=a.npy", "y:out=y.npy"], "across:1:", "a(0) + typo")

    def test_limits_are_stated(self):
        self.refuses("(" * 300 + "a" + ")" * 300, "nest more than 200")
        self.refuses("a" + "+a" * 5000, "more than 4000 operators")
        doubling = "#define M0 a\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(40))
        self.refuses(doubling + "M40", "tokens")


main()
