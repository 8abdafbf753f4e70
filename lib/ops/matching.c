/* Template matching. All but the two plain distances come of the correlation, which for a large template is by FFT. */
#include "ops/analysis.h"

#include <clkiln/analysis.h>

enum {
    MAX_DIRECT_AREA = 18 * 18
};

typedef struct matching {
    kiln_call *call;
    clkiln_match method;
    clkiln_mat *pattern; /* the template in the working depth, less its mean where the method says so */
    clkiln_mat_desc result;
} matching;

static bool takes_mean_away(clkiln_match method)
{
    return method == CLKILN_MATCH_COEFFICIENT || method == CLKILN_MATCH_COEFFICIENT_NORMED;
}

static clkiln_mat *make_pattern(const kiln_call *call, clkiln_match method)
{
    kiln_run *run = call->run;
    clkiln_mat *given = *call->inputs[1],
               *means = kiln_run_temporary(run, 1, call->channels, run->has_doubles ? CLKILN_F64C1 : CLKILN_F32C1);
    clkiln_mat *pattern = kiln_run_temporary(run, clkiln_mat_rows(given), clkiln_mat_cols(given),
                                             clkiln_type_make(kiln_fraction_depth(call->depth), call->channels));
    if (takes_mean_away(method))
        kiln_reduce(run, CLKILN_REDUCE(.code = "a", CLKILN_OPERANDS(CLKILN_IN("a", given)),
                                       CLKILN_TOTALS(CLKILN_TOTAL("sum", CLKILN_SUM, 0)), CLKILN_RESULTS("sum / count"),
                                       .to_device = &means));
    const clkiln_operand operands[] = {CLKILN_IN("a", given), CLKILN_OUT("out", &pattern, 0),
                                       CLKILN_TABLE("means", means)};
    kiln_map(run,
             CLKILN_MAP(.code = takes_mean_away(method) ? "a - means[channel]" : "a", .operands = operands,
                        .operand_count = takes_mean_away(method) ? 3 : 2),
             false);
    return pattern;
}

static void start_recipe(const kiln_call *step, kiln_recipe *recipe, const char *code)
{
    kiln_recipe_start(step, recipe);
    kiln_recipe_define(recipe, "channels", (long)step->channels);
    recipe->desc.code = code;
}

static void compare_directly(matching *m, const char *code, clkiln_mat **out)
{
    const kiln_call step = kiln_step(m->call, m->call->inputs[0], out);
    const kiln_window window = {0, clkiln_mat_cols(m->pattern) - 1, 0, clkiln_mat_rows(m->pattern) - 1};
    kiln_recipe recipe;
    start_recipe(&step, &recipe, code);
    recipe.operands[0].role = CLKILN_ROLE_SOURCE;
    kiln_recipe_add(&recipe, (clkiln_operand){"pattern", CLKILN_ROLE_TABLE, .mats = &m->pattern});
    kiln_recipe_stencil(&step, &recipe, NULL,
                        &(kiln_stencil_extras){.window = window, .size = &m->result, .is_total = true},
                        CLKILN_BORDER_REPLICATE, m->result.type);
}

/* The next length whose factors are all small. */
static size_t smooth_length(size_t least)
{
    for (size_t length = least;; length++) {
        size_t rest = length;
        for (size_t factor = 2; factor <= 5; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return length;
    }
}

/* One channel, with zeros after it, to a spectrum. */
static void transform(const matching *m, clkiln_mat *from, size_t channel, clkiln_mat *spectrum)
{
    kiln_run *run = m->call->run;
    clkiln_mat *alone =
        kiln_run_keep(run, clkiln_mat_view(from, 0, 0, clkiln_mat_cols(from), clkiln_mat_rows(from), &run->error));
    kiln_resample(
        run, CLKILN_RESAMPLE(.per_pixel = true, .border = CLKILN_BORDER_CONSTANT,
                             .code = m->call->channels > 1 ? "out[0] = a(col, row, which)" : "out[0] = a(col, row)",
                             CLKILN_OPERANDS(CLKILN_SOURCE("a", alone),
                                             CLKILN_SCALAR_OF("which", CLKILN_S32, (double)channel),
                                             CLKILN_OUT("out", &spectrum, 0))));
    kiln_fft(run, spectrum, false);
}

static void correlate_by_fft(const matching *m, clkiln_mat **out)
{
    static const char product[] = "out[0] = a[0] * t[0] + a[1] * t[1] + (is_first ? 0 : sum[0]);"
                                  "out[1] = a[1] * t[0] - a[0] * t[1] + (is_first ? 0 : sum[1])";
    kiln_run *run = m->call->run;
    clkiln_mat *picture = *m->call->inputs[0], *spectra[3];
    for (size_t i = 0; i < KILN_COUNT(spectra); i++)
        spectra[i] = i == 2 && m->call->channels == 1
                         ? spectra[0]
                         : kiln_run_temporary(run, smooth_length(clkiln_mat_rows(picture)),
                                              smooth_length(clkiln_mat_cols(picture)),
                                              clkiln_type_make(clkiln_type_depth(m->result.type), 2));
    for (size_t c = 0; c < m->call->channels; c++) {
        transform(m, picture, c, spectra[0]);
        transform(m, m->pattern, c, spectra[1]);
        kiln_map(run,
                 CLKILN_MAP(.per_pixel = true, .code = product,
                            CLKILN_OPERANDS(CLKILN_IN("a", spectra[0]), CLKILN_IN("t", spectra[1]),
                                            CLKILN_IN("sum", spectra[c ? 2 : 0]),
                                            CLKILN_SCALAR_OF("is_first", CLKILN_S32, c == 0),
                                            CLKILN_OUT("out", &spectra[2], 0))),
                 false);
    }
    kiln_fft(run, spectra[2], true);
    clkiln_mat *valid =
        kiln_run_keep(run, clkiln_mat_view(spectra[2], 0, 0, m->result.cols, m->result.rows, &run->error));
    kiln_map(run,
             CLKILN_MAP(.per_pixel = true, .code = "a[0]",
                        CLKILN_OPERANDS(CLKILN_IN("a", valid), CLKILN_OUT("out", out, m->result.type))),
             false);
}

/* Adds the four corners of each window in an integral of the picture. */
static void add_corners(const matching *m, const char *summand, size_t channels, const char *const *names,
                        clkiln_mat **corners, kiln_recipe *recipe)
{
    kiln_run *run = m->call->run;
    const clkiln_mat *picture = *m->call->inputs[0];
    clkiln_mat *sums = kiln_run_temporary(run, clkiln_mat_rows(picture) + 1, clkiln_mat_cols(picture) + 1,
                                          clkiln_type_make(CLKILN_F64, channels));
    const kiln_call step = kiln_step(m->call, m->call->inputs[0], &sums);
    kiln_integrate(&step, summand, clkiln_mat_type(sums));
    for (size_t i = 0; i < 4; i++) {
        corners[i] = kiln_run_keep(run, clkiln_mat_view(sums, i % 2 * clkiln_mat_cols(m->pattern),
                                                        i / 2 * clkiln_mat_rows(m->pattern), m->result.cols,
                                                        m->result.rows, &run->error));
        kiln_recipe_add(recipe, (clkiln_operand)CLKILN_IN_LIST(names[i], &corners[i]));
    }
}

#define SQUARES \
    "const double squares = q3 - q2 - (q1 - q0), own = pattern_squares[0], apart = fmax(squares - 2.0 * a + own, 0);"

static void weigh_by_energy(const matching *m, clkiln_mat *correlation)
{
    static const char *const codes[] = {
        [CLKILN_MATCH_SQUARED] = SQUARES "out = apart",
        [CLKILN_MATCH_SQUARED_NORMED] = SQUARES "out = normalise(apart, squares, squares, own, 1)",
        [CLKILN_MATCH_CORRELATION_NORMED] = SQUARES "out = normalise(a, squares, squares, own, 0)",
        [CLKILN_MATCH_COEFFICIENT_NORMED] = SQUARES
        "double variance = squares; KILN_EACH(c, CHANNELS) {"
        "const double sum = OF(s3, c) - OF(s2, c) - (OF(s1, c) - OF(s0, c)); variance -= sum * sum / area; }"
        "out = own < DBL_EPSILON ? 1 : normalise(a, squares, variance, own, 0)",
    };
    const char *squares = m->call->channels > 1
                              ? "double t = 0; KILN_EACH(c, CHANNELS) t += (double)a[c] * a[c]; sum = t"
                              : "(double)a * a";
    kiln_run *run = m->call->run;
    clkiln_mat *corners[8], *own = kiln_run_temporary(run, 1, 1, CLKILN_F64C1);
    kiln_call step = *m->call;
    step.inputs[0] = &correlation;
    step.input_count = 1;
    kiln_recipe recipe;
    start_recipe(&step, &recipe, codes[m->method]);
    kiln_reduce(run, CLKILN_REDUCE(.per_pixel = true, .code = squares, .options = recipe.options,
                                   CLKILN_OPERANDS(CLKILN_IN("a", m->pattern)),
                                   CLKILN_TOTALS(CLKILN_TOTAL("sum", CLKILN_SUM, CLKILN_F64)), .to_device = &own));
    add_corners(m, squares, 1, (const char *const[]){"q0", "q1", "q2", "q3"}, corners, &recipe);
    if (takes_mean_away(m->method))
        add_corners(m, "a", step.channels, (const char *const[]){"s0", "s1", "s2", "s3"}, corners + 4, &recipe);
    kiln_recipe_add(&recipe, (clkiln_operand){"pattern_squares", CLKILN_ROLE_TABLE, .mats = &own});
    kiln_recipe_add_scalar(&recipe, "area", CLKILN_F64,
                           (double)(clkiln_mat_rows(m->pattern) * clkiln_mat_cols(m->pattern)));
    kiln_recipe_map(&step, &recipe, m->result.type);
}

static void match_template(kiln_call *call)
{
    kiln_run *run = call->run;
    const clkiln_mat_desc picture = kiln_shape_of(*call->inputs[0]), given = kiln_shape_of(*call->inputs[1]);
    if (given.type != picture.type || given.slices || given.rows - 1 >= picture.rows ||
        given.cols - 1 >= picture.cols) {
        kiln_run_raise(run, CLKILN_ERROR_INVALID,
                       "the template is %s, and must have pixels, and fit in the picture's %s", KILN_SHAPE(&given),
                       KILN_SHAPE(&picture));
        return;
    }
    clkiln_match method = (clkiln_match)kiln_number(call, 0);
    matching m = {call, method, make_pattern(call, method),
                  *CLKILN_MAT(.rows = picture.rows - given.rows + 1, .cols = picture.cols - given.cols + 1,
                              .type = clkiln_type_make(kiln_fraction_depth(call->depth), 1))};
    bool is_direct = given.rows * given.cols <= MAX_DIRECT_AREA || !kiln_has_fft();
    bool is_correlation = method == CLKILN_MATCH_CORRELATION || method == CLKILN_MATCH_COEFFICIENT;
    if (!kiln_run_output(run, "out", call->outputs[0], &m.result))
        return;
    if (method == CLKILN_MATCH_ABSOLUTE || (method == CLKILN_MATCH_SQUARED && is_direct)) {
        compare_directly(&m,
                         method == CLKILN_MATCH_SQUARED ? "COMPARE(sum, pattern, (x - y) * (x - y)); out = sum"
                                                        : "COMPARE(sum, pattern, fabs(x - y)); out = sum",
                         call->outputs[0]);
        return;
    }
    clkiln_mat *correlation =
        is_correlation ? *call->outputs[0] : kiln_run_temporary(run, m.result.rows, m.result.cols, m.result.type);
    if (is_direct)
        compare_directly(&m, "COMPARE(sum, pattern, x * y); out = sum", &correlation);
    else
        correlate_by_fft(&m, &correlation);
    if (!is_correlation)
        weigh_by_energy(&m, correlation);
}

static void shape_template(const clkiln_mat_desc *picture, clkiln_mat_desc *inputs, size_t *count)
{
    (void)count;
    inputs[1].rows = kiln_clamp(picture->rows, 0, 8);
    inputs[1].cols = kiln_clamp(picture->cols, 0, 8);
}

static const char *const methods[] = {"squared",     "squared-normed",     "correlation", "correlation-normed",
                                      "coefficient", "coefficient-normed", "absolute",    NULL};

static const kiln_op rows[] = {
    {{"match-template", "matching", "a score for each place at which the template fits inside A",
      KILN_TAKES(2, "A TEMPLATE"), KILN_GIVES_ONE, KILN_ANY_TYPE,
      .params = {KILN_PARAM(KILN_NOT_PASSED, "method", "a distance or a correlation", CLKILN_PARAM_CHOICE,
                            "coefficient-normed", KILN_OPTIONAL(0), .choices = methods)}},
     .run = match_template,
     .runs_entries_apart = true,
     .shape_inputs = shape_template,
     .mixes_types = true,
     .per_pixel = true,
     .header = KILN_INCLUDE("matching")},
};

const kiln_family kiln_matching = {rows, KILN_COUNT(rows)};

clkiln_status clkiln_match_template(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *pattern, clkiln_match method,
                                    clkiln_mat **out, clkiln_error **error)
{
    KILN_CALL(KILN_FROM(a, pattern), KILN_TO_OUT, KILN_WITH(KILN_ONE(method)));
}
