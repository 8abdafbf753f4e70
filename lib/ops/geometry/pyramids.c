/* One step down or up a Gaussian pyramid. */
#include "ops/neighbourhood.h"

static const kiln_tunables for_gpu = {{CLKILN_AXIS("KILN_GROUP_X", "32", "64", "16"),
                                       CLKILN_AXIS("KILN_GROUP_Y", "4", "2", "8"),
                                       CLKILN_AXIS("KILN_ROWS", "4", "8", "2", "16")},
                                      .per_item = {"KILN_CHUNK", "KILN_ROWS"},
                                      .local = {"KILN_GROUP_X", "KILN_GROUP_Y"}};
static const kiln_tunables for_cpu = {{CLKILN_AXIS("KILN_GROUP_X", "1"), CLKILN_AXIS("KILN_GROUP_Y", "1"),
                                       CLKILN_AXIS("KILN_CHUNK", "1024", "512", "256"),
                                       CLKILN_AXIS("KILN_ROWS", "32", "8", "128")},
                                      .per_item = {"KILN_CHUNK", "KILN_ROWS"}};
static const kiln_template kernel_template = {"ops/pyramid.cl", "pyramid", &for_gpu, &for_cpu};

static void add_level(const kiln_operation *op, kiln_source source, bool is_up)
{
    kiln_call *call = op->call;
    clkiln_mat *out = *op->outputs[0];
    kiln_require_depth(call, "this depth", op->depth);
    if (!kiln_check_plane(call, "out", out) || !clkiln_mat_rows(out) || !clkiln_mat_cols(out))
        return;
    kiln_source_protect(call, &source, out);
    clkiln_arg args[KILN_MAX_ARGS];
    kiln_dispatch dispatch = {
        .kernel = &kernel_template, .over = out, .work = {clkiln_mat_cols(out), clkiln_mat_rows(out)}, .args = args};
    const size_t pixel = clkiln_type_size(clkiln_mat_type(out));
    if (call->is_gpu)
        kiln_dispatch_define(&dispatch, "KILN_CHUNK", pixel == 1 ? 8 : pixel <= 4 ? 4 : 2);
    kiln_dispatch_define(&dispatch, "DEPTH", op->depth);
    kiln_dispatch_define(&dispatch, "IS_UP", is_up);
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(out, CLKILN_READ_WRITE));
    kiln_dispatch_source(&dispatch, &source);
    kiln_add_dispatch(call, &dispatch);
}

static void infer_down(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    if (kiln_integer(op, "border") == CLKILN_BORDER_CONSTANT)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "takes any border but a constant one");
    outputs->rows = kiln_divide_up(outputs->rows, 2);
    outputs->cols = kiln_divide_up(outputs->cols, 2);
}

static void down(const kiln_operation *op)
{
    const clkiln_border border = (clkiln_border)kiln_integer(op, "border");
    add_level(op, (kiln_source){*op->inputs[0], .border = border ? border : CLKILN_BORDER_REFLECT_101}, false);
}

static void infer_up(const kiln_operation *op, clkiln_mat_desc *outputs)
{
    const size_t rows = kiln_output_side(op, 1, 2), cols = kiln_output_side(op, 0, 2);
    if (kiln_divide_up(rows, 2) != outputs->rows || kiln_divide_up(cols, 2) != outputs->cols)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID,
                        "A is %zu wide and %zu high, and each side of the output is twice that or one less, not %zu "
                        "and %zu",
                        outputs->cols, outputs->rows, cols, rows);
    outputs->rows = rows, outputs->cols = cols;
}

static void up(const kiln_operation *op)
{
    add_level(op, (kiln_source){*op->inputs[0], .border = CLKILN_BORDER_REFLECT_101}, true);
}

#define PYRAMID(name, ...) KILN_OP(name, "geometry", __VA_ARGS__), KILN_UNARY, KILN_ANY_TYPE, KILN_ONE_PLANE
#define AS_IN_OPENCV "As in OpenCV, a tie is rounded up, and the pixels around a view are never read."

static const kiln_primitive rows[] = {
    {PYRAMID("pyr-down", "every other row and column of A, after a Gaussian blur of 5 by 5",
             KILN_BORDER_PARAM(REFLECT_101)),
     .info.details = "The size is half of A's, rounded up. The border may not be constant. " AS_IN_OPENCV,
     .infer = infer_down, .add_nodes = down},
    {PYRAMID("pyr-up", "A at twice its size, interpolated with a Gaussian of 5 by 5",
             KILN_SIZE_PARAM("the size of the output, with each side twice A's or one less; 0 is twice", "0",
                             KILN_DEFAULT(0), .in_c = "size_t width, size_t height")),
     .info.details = AS_IN_OPENCV, .infer = infer_up, .add_nodes = up},
};

const kiln_op_table kiln_pyramid_ops = {"geometry.h", rows, KILN_COUNT(rows)};
