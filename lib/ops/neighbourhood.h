/* What the primitives that look beyond one pixel share. */
#ifndef KILN_OPS_NEIGHBOURHOOD_H
#define KILN_OPS_NEIGHBOURHOOD_H

#include "ops/table.h"
#include "skeleton/resample.h"

enum {
    KILN_MAX_FLOAT_PLACE = 1 << 16 /* up to which floats find a place to within 1/64 pixel */
};

extern const char *const kiln_border_names[];

/* The last two parameters of a row that has a border. */
#define KILN_BORDER_PARAM(usual)                                                                                  \
    KILN_PARAM(KILN_NOT_PASSED, "border", "what lies outside, by default " usual, CLKILN_PARAM_CHOICE, "default", \
               KILN_OPTIONAL(0), .choices = kiln_border_names)
#define KILN_FILL_PARAM(summary, preset) \
    KILN_PARAM(KILN_NOT_PASSED, "fill", summary, CLKILN_PARAM_PER_CHANNEL, "0", KILN_OPTIONAL(preset))
#define KILN_BORDER_PARAMS(usual) KILN_BORDER_PARAM(usual), KILN_FILL_PARAM("a constant border's pixel", 0)
#define KILN_PAIR(name, summary, example, preset) \
    KILN_PARAM(KILN_NOT_PASSED, name, summary, CLKILN_PARAM_LIST, example, KILN_OPTIONAL(preset), .least = 1, .most = 2)
#define KILN_SIZE_PARAM KILN_PAIR("size", "the window's side, or its width and height", "5", 3)
#define KILN_TYPE_PARAM(usual)                                                                                \
    KILN_PARAM(KILN_NOT_PASSED, "type", "the output's depth (default: " usual ")", CLKILN_PARAM_DEPTH, "f32", \
               KILN_OPTIONAL((double)NAN))

/* A parameter of one or two numbers, for x and y. */
static inline double kiln_pair(const kiln_operation *op, size_t param, size_t axis)
{
    const clkiln_value value = op->values[param];
    return value.count ? value.numbers[axis % value.count] : (double)NAN;
}

/* Refuses a side that is not a whole number from 1 to most, or is even where it must be odd. Then it gives 1. */
size_t kiln_side(const kiln_operation *op, double number, size_t most, bool must_be_odd);
/* The output's type, by an optional parameter for its depth. */
clkiln_type kiln_out_type(const kiln_operation *op, size_t param, clkiln_depth usual);
/* The call's border and fill, with no pixels yet. */
kiln_source kiln_border_of(const kiln_operation *op, clkiln_border usual);

/* With the first input as the source. */
void kiln_builder_start_with_source(const kiln_operation *op, kiln_builder *builder);
/* Adds the two halves of a FIXED number of kernels/ops/geometry.clh, the high one first. */
void kiln_builder_add_fixed_point(kiln_builder *builder, const char *const names[2], double value);
/* These add the output, and run the skeleton. */
void kiln_builder_stencil(const kiln_operation *op, kiln_builder *builder, const char *across,
                          const kiln_skeleton_params *params, clkiln_border usual, clkiln_type out_type);
void kiln_builder_resample(const kiln_operation *op, kiln_builder *builder, const kiln_source *border,
                           clkiln_interpolation interpolation, size_t rows, size_t cols);

/* out has the other's columns as its rows, and does not overlap it. */
void kiln_transpose(kiln_call *call, clkiln_mat *from, clkiln_mat *out);
/* steps are the source's pixels for each of the output's, across and down. */
void kiln_resize(const kiln_operation *op, size_t rows, size_t cols, const double steps[2],
                 clkiln_interpolation interpolation);
/* Whether a window is so large that sliding it costs less than reading all of it. */
bool kiln_should_slide(const kiln_call *call, const kiln_window *window);
/* The minimum, the maximum, or for CLKILN_SUM the mean, of each window of the call's input, in its output. source has
 * only the border. */
void kiln_slide(const kiln_operation *op, kiln_source source, const kiln_window *window, clkiln_combiner combiner);

/* A call like this one on other matrices. */
static inline kiln_operation kiln_step(const kiln_operation *op, clkiln_mat **input, clkiln_mat **output)
{
    kiln_operation step = *op;
    step.inputs[0] = input;
    step.outputs[0] = output;
    step.input_count = 1;
    step.depth = clkiln_type_depth(clkiln_mat_type(*input));
    step.channels = clkiln_type_channels(clkiln_mat_type(*input));
    return step;
}

#define KILN_SIZED_FUNCTION(name)                                                                                   \
    clkiln_status clkiln_##name(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_depth depth,                   \
                                clkiln_border border, clkiln_mat **out, clkiln_error **error)                       \
    {                                                                                                               \
        KILN_CALL(KILN_FROM(a), KILN_TO_OUT, KILN_WITH(KILN_ONE(size), KILN_UNLESS_ZERO(depth), KILN_ONE(border))); \
    }

#endif
