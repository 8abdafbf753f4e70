/* The text of generated programs, with no driver. UPDATE_EXPECTED=1 rewrites the files in expected/ first. */
#include "codegen/program.h"
#include "support/support.h"

static const clkiln_total sum = CLKILN_TOTAL("e", CLKILN_SUM, CLKILN_S16),
                          peak = CLKILN_TOTAL("peak", CLKILN_MAX_PLACE, CLKILN_F32),
                          bits = CLKILN_CUSTOM_TOTAL("bits", CLKILN_U8, "a | b", "0");

#define TERM(its_name, its_role, its_depth, its_channels, ...) \
    {.name = its_name, .role = its_role, .depth = CLKILN_##its_depth, .channels = its_channels, __VA_ARGS__}
#define TERMS(...) .terms = {__VA_ARGS__}, .term_count = COUNT(((kiln_term[]){__VA_ARGS__}))

static const kiln_formula blend = {.code = "y = a * k + b",
                                   .channels = 3,
                                   .batch = 1,
                                   TERMS(TERM("a", KILN_IN, U8, 3, ), TERM("b", KILN_IN, F32, 1, ),
                                         TERM("k", KILN_SCALAR, F32, 1, ), TERM("y", KILN_OUT, U8, 3, ))};

static const kiln_formula masked = {
    .code = "t[a] + col",
    .channels = 1,
    .batch = 2,
    TERMS(TERM("a", KILN_IN, U8, 1, ), TERM("t", KILN_TABLE, F32, 1, .passes_length = true),
          TERM("y", KILN_OUT, F16, 1, ), TERM("the mask", KILN_MASK, U8, 1, .member = "mask"))};

static const kiln_formula statistics = {
    .code = "e = a; peak = a * 0.5f; bits = a",
    .channels = 2,
    .batch = 1,
    .results = (const char *const[]){"e / count", "peak_col"},
    .result_count = 2,
    TERMS(TERM("a", KILN_IN, U8, 2, ), TERM("the result", KILN_RESULT, F64, 1, .member = "result"),
          TERM("e", KILN_TOTAL, S16, 2, .total = &sum), TERM("peak", KILN_TOTAL, F32, 2, .total = &peak),
          TERM("bits", KILN_TOTAL, U8, 2, .total = &bits))};

static const kiln_formula edges = {.first = "h = a(1) - a(-1)",
                                   .code = "w[0] * h(-1) + w[1] * h(0) + w[2] * h(1)",
                                   .channels = 1,
                                   .batch = 1,
                                   TERMS(TERM("a", KILN_SOURCE, U8, 1, ), TERM("h", KILN_PARTIAL, S16, 1, ),
                                         TERM("w", KILN_TAPS, F32, 1, .value_count = 3),
                                         TERM("y", KILN_OUT, S16, 1, ))};

static const kiln_formula means = {
    .first = "a",
    .code = "s / (col + 1)",
    .header = "/* the caller's header */\n",
    .channels = 1,
    .batch = 1,
    TERMS(TERM("a", KILN_IN, U8, 1, ), TERM("s", KILN_PARTIAL, S32, 1, ), TERM("y", KILN_OUT, U8, 1, ))};

static const kiln_program_desc programs[] = {
    {"map", "skeletons/map.cl", &blend, .is_gpu = true, .has_doubles = true},
    {"masked-map", "skeletons/map.cl", &masked, .is_gpu = false, .has_doubles = false},
    {"reduce", "skeletons/reduce.cl", &statistics, .is_gpu = false, .has_doubles = true},
    {"separable", "skeletons/stencil.cl", &edges, .is_gpu = true, .has_doubles = true},
    {"scan", "skeletons/scan.cl", &means, .is_gpu = true, .has_doubles = true},
};

/* The pieces that are not empty, each under its name. */
static char *text_for(kiln_program_desc desc)
{
    kiln_program_text text;
    char *all = text_of("%s", "");
    clkiln_status status = kiln_program_text_write(&desc, &text, &err);
    ck_assert_int_eq(status, clkiln_error_status(err));
    for (size_t i = 0; status == CLKILN_OK && i < COUNT(text.pieces); i++)
        if (*text.pieces[i].text)
            all = text_of("%s%s==== %s\n%s", all, *all ? "\n" : "", text.pieces[i].name, text.pieces[i].text);
    kiln_program_text_free(&text);
    return all;
}

static char *text_with(const kiln_formula *formula, const char *file)
{
    return text_for((kiln_program_desc){"test", file, formula, .is_gpu = true, .has_doubles = true});
}

TEST_CASES(a_program_has_the_expected_text, "", COUNT(programs))
{
    const char *path = source_path(text_of("tests/codegen/expected/%s.txt", programs[_i].title));
    const char *actual = text_for(programs[_i]);
    assert_ok();
    if (getenv("UPDATE_EXPECTED"))
        write_file(path, actual);
    const char *expected = read_file(path, NULL);
    for (size_t line = 1; *actual || *expected; line++) {
        size_t size = strcspn(actual, "\n");
        ck_assert_msg(strncmp(actual, expected, size + 1) == 0, "line %zu of %s is now\n%.*s", line, path, (int)size,
                      actual);
        size += actual[size] != '\0';
        actual += size, expected += size;
    }
}

TEST(a_kernel_without_a_formula_is_only_included, "")
{
    ck_assert_str_eq(text_with(NULL, "ops/mark.cl"),
                     "==== definitions\n#define KILN_GPU 1\n#define KILN_DOUBLES 1\n#include <clkiln/ops/mark.cl>\n");
}

TEST(only_assignments_to_outputs_saturate, "")
{
    kiln_formula f = blend;
    f.code = "p.y = 1; if (y == 2) y = a ? b, 1 : (y = 3), k; /* y = 4 */";
    assert_contains(text_with(&f, "skeletons/map.cl"),
                    "p.y = 1; if (y == 2) y = kiln_to_uchar( a ? b, 1 : (y = kiln_to_uchar( 3))), k; /* y = 4 */");
    assert_ok();
}

TEST(what_the_code_never_assigns_is_named, "")
{
    kiln_formula f = blend;
    f.code = "int t = a; t++;";
    text_with(&f, "skeletons/map.cl");
    assert_error(CLKILN_ERROR_INVALID, "the code never assigns y");

    f = statistics;
    f.code = "e = a; bits = a";
    text_with(&f, "skeletons/reduce.cl");
    assert_error(CLKILN_ERROR_INVALID, "the code never assigns peak");
    f.code = "a + 1"; /* a bare expression does not say which total it is for */
    text_with(&f, "skeletons/reduce.cl");
    assert_error(CLKILN_ERROR_INVALID, "the code never assigns");

    f = edges;
    f.first = "";
    text_with(&f, "skeletons/stencil.cl");
    assert_error(CLKILN_ERROR_INVALID, "the code never assigns h");
}

/* Each is one of the formulas above with one thing changed. */
TEST(the_hash_differs_whenever_the_text_does, "")
{
    static const clkiln_total lowest = CLKILN_TOTAL("peak", CLKILN_MIN_PLACE, CLKILN_F32),
                              other_combiner = CLKILN_CUSTOM_TOTAL("bits", CLKILN_U8, "a ^ b", "0"),
                              other_identity = CLKILN_CUSTOM_TOTAL("bits", CLKILN_U8, "a | b", "1");
    static kiln_formula formulas[32];
    const char *texts[COUNT(formulas)];
    size_t count = 0;
#define VARY(base, file, change)                                \
    do {                                                        \
        ck_assert_uint_lt(count, COUNT(formulas));              \
        kiln_formula *f = &formulas[count];                     \
        *f = (base), (change);                                  \
        texts[count++] = text_with(f, "skeletons/" file ".cl"); \
    } while (0)
    VARY(blend, "map", (void)0);
    VARY(blend, "map", f->code = "y = a * k - b");
    VARY(blend, "map", f->header = "int g(void);");
    VARY(blend, "map", f->per_pixel = true);
    VARY(blend, "map", f->channels = 1);
    VARY(blend, "map", f->batch = 4);
    VARY(blend, "map", f->uses_helpers = true);
    VARY(blend, "map", f->is_first_stage = true);
    VARY(blend, "map", f->terms[0].name = "c");
    VARY(blend, "map", f->terms[0].depth = CLKILN_S8);
    VARY(blend, "map", f->terms[1].channels = 3);
    VARY(blend, "map", f->terms[1].role = KILN_TABLE);
    VARY(blend, "map", f->terms[2].channels = 3);
    VARY(masked, "map", (void)0);
    VARY(masked, "map", f->term_count--);
    VARY(masked, "map", f->terms[1].passes_length = false);
    VARY(statistics, "reduce", (void)0);
    VARY(statistics, "reduce", f->result_count = 1);
    VARY(statistics, "reduce", (f->result_count = 1, f->results++));
    VARY(statistics, "reduce", f->terms[3].total = &lowest);
    VARY(statistics, "reduce", f->terms[4].total = &other_combiner);
    VARY(statistics, "reduce", f->terms[4].total = &other_identity);
    VARY(edges, "stencil", (void)0);
    VARY(edges, "stencil", f->first = "h = a(1)");
    VARY(edges, "stencil", f->terms[2].value_count = 5);
    VARY(edges, "stencil", f->first = NULL);
    VARY(edges, "stencil", (f->first = NULL, f->offsets = KILN_DOWN_ONLY));
    assert_ok();
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            ck_assert_msg(strcmp(texts[i], texts[j]) != 0, "%zu and %zu have the same text, so test nothing", j, i);
            ck_assert_msg(!XXH128_isEqual(kiln_formula_hash(&formulas[i], 0), kiln_formula_hash(&formulas[j], 0)),
                          "%zu and %zu have the same hash", j, i);
        }
    }
}

TEST(the_values_of_scalars_and_taps_change_neither_text_nor_hash, "")
{
    kiln_formula f = edges;
    f.code = text_of("%s", edges.code);
    f.terms[2].values = (const double[]){1, 2, 1};
    ck_assert_str_eq(text_with(&f, "skeletons/stencil.cl"), text_with(&edges, "skeletons/stencil.cl"));
    ck_assert(XXH128_isEqual(kiln_formula_hash(&f, 7), kiln_formula_hash(&edges, 7)));
}
