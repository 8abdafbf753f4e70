/* Template matching. A small template is compared at each location, and a large one is correlated by FFT. */
#include "ops/analysis/steps.h"

#include <clkiln/analysis.h>

enum {
    MAX_DIRECT_AREA = 18 * 18
};

typedef struct matching {
    const kiln_operation *op;
    clkiln_match method;
    clkiln_mat *pattern; /* the template in the working depth, minus its mean or the centre where the method says so */
    clkiln_mat *centre;  /* if not NULL, a value for each channel that is taken from the picture too */
    clkiln_mat_desc result;
} matching;

static bool takes_mean_away(clkiln_match method)
{
    return method == CLKILN_MATCH_COEFFICIENT || method == CLKILN_MATCH_COEFFICIENT_NORMED;
}

static bool is_normed(clkiln_match method)
{
    return method == CLKILN_MATCH_SQUARED_NORMED || method == CLKILN_MATCH_CORRELATION_NORMED ||
           method == CLKILN_MATCH_COEFFICIENT_NORMED;
}

static clkiln_mat *template_means(const kiln_operation *op, bool are_rounded)
{
    kiln_call *call = op->call;
    clkiln_mat *means = kiln_temporary(call, 1, op->channels, call->has_doubles ? CLKILN_F64C1 : CLKILN_F32C1);
    kiln_graph_add(op->graph, KILN_SKELETON(reduce, .code = "a", CLKILN_OPERANDS(CLKILN_IN("a", *op->inputs[1])),
                                            CLKILN_TOTALS(CLKILN_TOTAL("sum", CLKILN_SUM, 0)),
                                            CLKILN_RESULTS(are_rounded ? "rint(sum / count)" : "sum / count"),
                                            .to_device = &means));
    return means;
}

/* means may be NULL. */
static clkiln_mat *make_pattern(const kiln_operation *op, clkiln_depth depth, clkiln_mat *means)
{
    clkiln_mat *given = *op->inputs[1];
    clkiln_mat *pattern =
        kiln_temporary(op->call, clkiln_mat_rows(given), clkiln_mat_cols(given), clkiln_type_make(depth, op->channels));
    const clkiln_operand operands[] = {CLKILN_IN("a", given), CLKILN_OUT("out", &pattern, 0),
                                       CLKILN_TABLE("means", means)};
    kiln_graph_add(op->graph, KILN_SKELETON(map, .code = means ? "a - means[channel]" : "a", .operands = operands,
                                            .operand_count = means ? 3 : 2));
    return pattern;
}

static void start_node(const kiln_operation *step, kiln_builder *builder, const char *code)
{
    kiln_builder_start(builder, step);
    kiln_builder_define(builder, "CHANNELS", step->channels);
    builder->desc.code = code;
}

static void compare_directly(matching *m, const char *code, clkiln_mat **out)
{
    const kiln_operation step = kiln_step(m->op, m->op->inputs[0], out);
    const kiln_window window = {0, clkiln_mat_cols(m->pattern) - 1, 0, clkiln_mat_rows(m->pattern) - 1};
    kiln_builder builder;
    start_node(&step, &builder, code);
    builder.operands[0].role = CLKILN_ROLE_SOURCE;
    builder.desc.size = &m->result;
    kiln_builder_add(&builder, (clkiln_operand){"pattern", CLKILN_ROLE_TABLE, .mats = &m->pattern});
    builder.desc.skeleton = &kiln_stencil;
    builder.desc.params = (kiln_skeleton_params){.window = window, .is_total = true, .border = CLKILN_BORDER_REPLICATE};
    kiln_builder_finish(&builder);
}

/* The next length whose factors are all small. */
static size_t smooth_length(size_t min)
{
    for (size_t length = min;; length++) {
        size_t rest = length;
        for (size_t factor = 2; factor <= 5; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return length;
    }
}

/* One channel, minus any centre, to a spectrum. Zeros follow the pattern. What follows the picture reaches no score,
 * and need only be as small as the rest. */
static void transform(const matching *m, clkiln_mat *from, clkiln_mat *centre, size_t channel, clkiln_mat *spectrum)
{
    static const char *const codes[][2] = {
        {"out[0] = a(col, row)", "out[0] = a(col, row, which)"},
        {"out[0] = a(col, row) - centre[0]", "out[0] = a(col, row, which) - centre[which]"}};
    kiln_call *call = m->op->call;
    clkiln_mat *alone = kiln_view(call, from, 0, 0, clkiln_mat_cols(from), clkiln_mat_rows(from));
    const clkiln_operand operands[] = {CLKILN_SOURCE("a", alone),
                                       CLKILN_SCALAR_OF("which", CLKILN_S32, (double)channel),
                                       CLKILN_OUT("out", &spectrum, 0), CLKILN_TABLE("centre", centre)};
    kiln_graph_add(m->op->graph,
                   KILN_SKELETON(resample, .per_pixel = true,
                                 .params.border = centre ? CLKILN_BORDER_REPLICATE : CLKILN_BORDER_CONSTANT,
                                 .code = codes[centre != NULL][m->op->channels > 1], .operands = operands,
                                 .operand_count = centre ? 4 : 3));
    kiln_fft(m->op->graph, spectrum, false);
}

static void correlate_by_fft(const matching *m, clkiln_mat **out)
{
    static const char product[] = "out[0] = a[0] * t[0] + a[1] * t[1] + (is_first ? 0 : sum[0]);"
                                  "out[1] = a[1] * t[0] - a[0] * t[1] + (is_first ? 0 : sum[1])";
    kiln_call *call = m->op->call;
    clkiln_mat *picture = *m->op->inputs[0], *spectra[3];
    for (size_t i = 0; i < KILN_COUNT(spectra); i++)
        spectra[i] =
            i == 2 && m->op->channels == 1
                ? spectra[0]
                : kiln_temporary(call, smooth_length(clkiln_mat_rows(picture)), smooth_length(clkiln_mat_cols(picture)),
                                 clkiln_type_make(clkiln_type_depth(clkiln_mat_type(m->pattern)), 2));
    for (size_t c = 0; c < m->op->channels; c++) {
        transform(m, picture, m->centre, c, spectra[0]);
        transform(m, m->pattern, NULL, c, spectra[1]);
        kiln_graph_add(m->op->graph,
                       KILN_SKELETON(map, .per_pixel = true, .code = product,
                                     CLKILN_OPERANDS(CLKILN_IN("a", spectra[0]), CLKILN_IN("t", spectra[1]),
                                                     CLKILN_IN("sum", spectra[c ? 2 : 0]),
                                                     CLKILN_SCALAR_OF("is_first", CLKILN_S32, c == 0),
                                                     CLKILN_OUT("out", &spectra[2], 0))));
    }
    kiln_fft(m->op->graph, spectra[2], true);
    clkiln_mat *valid = kiln_view(call, spectra[2], 0, 0, m->result.cols, m->result.rows);
    kiln_graph_add(m->op->graph, KILN_SKELETON(map, .per_pixel = true, .code = "a[0]",
                                               CLKILN_OPERANDS(CLKILN_IN("a", valid), CLKILN_OUT("out", out, 0))));
}

/* Adds the four corners of each window in an integral of the picture. */
static void add_corners(const matching *m, const char *summand, size_t channels, const char *const *names,
                        clkiln_mat **corners, kiln_builder *builder)
{
    kiln_call *call = m->op->call;
    const clkiln_mat *picture = *m->op->inputs[0];
    clkiln_mat *sums = kiln_temporary(call, clkiln_mat_rows(picture) + 1, clkiln_mat_cols(picture) + 1,
                                      clkiln_type_make(CLKILN_F64, channels));
    const kiln_operation step = kiln_step(m->op, m->op->inputs[0], &sums);
    kiln_integrate(&step, summand, m->centre);
    for (size_t i = 0; i < 4; i++) {
        corners[i] = kiln_view(call, sums, i % 2 * clkiln_mat_cols(m->pattern), i / 2 * clkiln_mat_rows(m->pattern),
                               m->result.cols, m->result.rows);
        kiln_builder_add(builder, (clkiln_operand)CLKILN_IN_LIST(names[i], &corners[i]));
    }
}

#define SQUARES "const double squares = q3 - q2 - (q1 - q0), own = pattern_squares[0];"
#define SUM_OF_SQUARES(value) "double t = 0; KILN_EACH(c, CHANNELS) { const double v = " value "; t += v * v; } sum = t"

/* Makes the method's scores from plain ones, which are a, and from the squares of each window and of the pattern. */
static void weigh_by_energy(const matching *m, clkiln_mat *scores, clkiln_mat **out)
{
    static const char *const codes[] = {
        [CLKILN_MATCH_SQUARED] = SQUARES "const double apart = squares - 2.0 * a + own; out = apart < 0 ? 0 : apart",
        [CLKILN_MATCH_SQUARED_NORMED] = SQUARES "out = normalise(a, squares, squares, own, 1)",
        [CLKILN_MATCH_CORRELATION_NORMED] = SQUARES "out = normalise(a, squares, squares, own, 0)",
        [CLKILN_MATCH_COEFFICIENT_NORMED] = SQUARES
        "double variance = squares; KILN_EACH(c, CHANNELS) {"
        "const double sum = OF(s3, c) - OF(s2, c) - (OF(s1, c) - OF(s0, c)); variance -= sum * sum / area; }"
        "out = own < DBL_EPSILON ? 1 : normalise(a, squares, variance, own, 0)",
    };
    static const char *const summands[][2] = {
        {"(double)a * a", SUM_OF_SQUARES("a[c]")},
        {"(a - centre[0]) * (a - centre[0])", SUM_OF_SQUARES("a[c] - centre[c]")}};
    kiln_call *call = m->op->call;
    clkiln_mat *corners[8], *own = kiln_temporary(call, 1, 1, CLKILN_F64C1);
    kiln_operation step = *m->op;
    step.inputs[0] = &scores;
    step.outputs[0] = out;
    step.input_count = 1;
    kiln_builder builder;
    start_node(&step, &builder, codes[m->method]);
    kiln_graph_add(m->op->graph,
                   KILN_SKELETON(reduce, .per_pixel = true, .code = summands[0][step.channels > 1],
                                 .options = builder.desc.options, CLKILN_OPERANDS(CLKILN_IN("a", m->pattern)),
                                 CLKILN_TOTALS(CLKILN_TOTAL("sum", CLKILN_SUM, CLKILN_F64)), .to_device = &own));
    add_corners(m, summands[m->centre != NULL][step.channels > 1], 1, (const char *const[]){"q0", "q1", "q2", "q3"},
                corners, &builder);
    if (takes_mean_away(m->method))
        add_corners(m, "a", step.channels, (const char *const[]){"s0", "s1", "s2", "s3"}, corners + 4, &builder);
    kiln_builder_add(&builder, (clkiln_operand){"pattern_squares", CLKILN_ROLE_TABLE, .mats = &own});
    kiln_builder_add_scalar(&builder, "area", CLKILN_F64,
                            (double)(clkiln_mat_rows(m->pattern) * clkiln_mat_cols(m->pattern)));
    kiln_builder_finish(&builder);
}

/* A distance is what is left of three large sums. Taking the template's mean from both sides changes no distance, and
 * makes the sums as small as they can be. Even so, those of 16-bit values have more digits than a float. */
static void find_distances_by_fft(const kiln_operation *op, const clkiln_mat_desc *result, clkiln_mat **out)
{
    clkiln_depth depth = op->depth <= CLKILN_S8 || op->depth == CLKILN_F32 ? CLKILN_F32 : CLKILN_F64;
    clkiln_mat *centre = template_means(op, op->depth <= CLKILN_S32);
    const matching m = {op, CLKILN_MATCH_SQUARED, make_pattern(op, depth, centre), centre, *result};
    clkiln_mat *correlation = kiln_temporary(op->call, result->rows, result->cols, clkiln_type_make(depth, 1));
    correlate_by_fft(&m, &correlation);
    weigh_by_energy(&m, correlation, out);
}

static void match_template(const kiln_operation *op)
{
    kiln_call *call = op->call;
    clkiln_match method = (clkiln_match)kiln_integer(op, "method");
    const clkiln_mat_desc shape = kiln_shape_of(*op->outputs[0]), *result = &shape;
    bool is_squared = method == CLKILN_MATCH_SQUARED || method == CLKILN_MATCH_SQUARED_NORMED;
    bool is_direct = clkiln_mat_rows(*op->inputs[1]) * clkiln_mat_cols(*op->inputs[1]) <= MAX_DIRECT_AREA ||
                     !kiln_has_fft() || method == CLKILN_MATCH_ABSOLUTE || (is_squared && !call->has_doubles);
    if (method == CLKILN_MATCH_SQUARED && !is_direct) {
        find_distances_by_fft(op, result, op->outputs[0]);
        return;
    }
    clkiln_mat *means = takes_mean_away(method) ? template_means(op, false) : NULL;
    matching m = {op, method, make_pattern(op, clkiln_type_depth(result->type), means), NULL, *result};
    clkiln_mat *scores =
        is_normed(method) ? kiln_temporary(call, result->rows, result->cols, result->type) : *op->outputs[0];
    if (is_direct)
        compare_directly(&m,
                         method == CLKILN_MATCH_ABSOLUTE ? "COMPARE(sum, pattern, fabs(x - y)); out = sum"
                         : is_squared                    ? "COMPARE(sum, pattern, (x - y) * (x - y)); out = sum"
                                                         : "COMPARE(sum, pattern, x * y); out = sum",
                         &scores);
    else if (is_squared)
        find_distances_by_fft(op, result, &scores);
    else
        correlate_by_fft(&m, &scores);
    if (is_normed(method))
        weigh_by_energy(&m, scores, op->outputs[0]);
}

static void infer_scores(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    kiln_call *call = op->call;
    const clkiln_mat_desc picture = *outputs, given = kiln_shape_of(*op->inputs[1]);
    if (given.type != picture.type || given.slices || given.rows - 1 >= picture.rows || given.cols - 1 >= picture.cols)
        kiln_call_raise(call, CLKILN_ERROR_INVALID,
                        "the template is %s, and must have pixels, and fit in the picture's %s", KILN_SHAPE(&given),
                        KILN_SHAPE(&picture));
    *outputs = *CLKILN_MAT(.rows = picture.rows - given.rows + 1, .cols = picture.cols - given.cols + 1,
                           .type = clkiln_type_make(kiln_work_depth(op->depth), 1));
    kiln_require_depth(call, "this depth", kiln_work_depth(op->depth));
    if (is_normed((clkiln_match)kiln_integer(op, "method")))
        kiln_require_depth(call, "a normed method", CLKILN_F64);
}

static void example_template(clkiln_mat_desc *inputs)
{
    inputs[1].rows = kiln_clamp(inputs->rows, 0, 8);
    inputs[1].cols = kiln_clamp(inputs->cols, 0, 8);
}

static const kiln_primitive rows[] = {
    {KILN_OP("match-template", "matching", "a score for each location at which PATTERN fits inside A",
             KILN_CHOICE_PARAM("method", "the distance or correlation to use", "coefficient-normed", KILN_DEFAULT(0),
                               KILN_CHOICES("squared", "squared-normed", "correlation", "correlation-normed",
                                            "coefficient", "coefficient-normed", "absolute"),
                               .in_c = "clkiln_match method")),
     KILN_INPUTS("A PATTERN", 2, 2), KILN_ONE_OUTPUT, KILN_ANY_TYPE, KILN_ONE_PLANE,
     .info.details =
         "A score covers all channels, and is F32C1, or F64C1 for 32-bit integers and F64. The normed methods "
         "need a device with doubles. Each size of pattern compiles a separate program.\n"
         "For a pattern of more than 324 pixels, every method but the absolute one uses the FFT if that was "
         "built, and each size of picture then compiles a program too. Rounding errors are then relative to "
         "the whole picture's values, or for the squared methods to their differences from the pattern's "
         "mean, and one NaN in the picture makes every score NaN. With a normed method and no FFT, a NaN "
         "spreads to the scores below it and to its right.",
     .has_mixed_inputs = true, .infer = infer_scores, .add_nodes = match_template, .example_inputs = example_template,
     .header = KILN_INCLUDE("matching"), .per_pixel = true},
};

const kiln_op_table kiln_matching_ops = {"analysis.h", rows, KILN_COUNT(rows)};
