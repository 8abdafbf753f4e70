/* Generated from the rows in lib/ops by `make generate`. Do not edit anything below this line. */
/* clang-format off */
#include "ops/run.h"

#include <clkiln.h>

clkiln_status clkiln_convert(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, double scale, double offset,
                             clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)depth}, 1},
        {(const double[]){scale}, 1},
        {(const double[]){offset}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 3);
    return kiln_op_call(&row, "convert", queue, desc, error);
}

clkiln_status clkiln_scale_to_type(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, clkiln_mat **out,
                                   clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)depth}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "scale-to-type", queue, desc, error);
}

clkiln_status clkiln_scale_range(clkiln_queue *queue, clkiln_mat *a, double from_low, double from_high, double to_low,
                                 double to_high, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){from_low, from_high}, 2},
        {(const double[]){to_low, to_high}, 2},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "scale-range", queue, desc, error);
}

clkiln_status clkiln_copy(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "copy", queue, desc, error);
}

clkiln_status clkiln_set(clkiln_queue *queue, const double *value, size_t count, clkiln_mat *mask, clkiln_mat **out,
                         clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.mask = mask, .outputs = out, .output_count = 1, .values = given,
                                           .value_count = 1);
    return kiln_op_call(&row, "set", queue, desc, error);
}

clkiln_status clkiln_select(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat *condition, clkiln_mat **out,
                            clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b, condition}, .input_count = 3,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "select", queue, desc, error);
}

clkiln_status clkiln_select_channel(clkiln_queue *queue, clkiln_mat *a, int index, clkiln_mat **out,
                                    clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)index}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "select-channel", queue, desc, error);
}

clkiln_status clkiln_reorder_channels(clkiln_queue *queue, clkiln_mat *a, const double *order, size_t count,
                                      clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {order, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "reorder-channels", queue, desc, error);
}

clkiln_status clkiln_swap_red_blue(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "swap-red-blue", queue, desc, error);
}

clkiln_status clkiln_split(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **planes, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = planes,
                                           .output_count = clkiln_type_channels(clkiln_mat_type(a)));
    return kiln_op_call(&row, "split", queue, desc, error);
}

clkiln_status clkiln_merge(clkiln_queue *queue, clkiln_mat *const *planes, size_t count, clkiln_mat **out,
                           clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = planes, .input_count = count, .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "merge", queue, desc, error);
}

clkiln_status clkiln_rgb_to_gray(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "rgb-to-gray", queue, desc, error);
}

clkiln_status clkiln_bgr_to_gray(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "bgr-to-gray", queue, desc, error);
}

clkiln_status clkiln_gray_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "gray-to-rgb", queue, desc, error);
}

clkiln_status clkiln_gray_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "gray-to-bgr", queue, desc, error);
}

clkiln_status clkiln_rgb_to_hsv(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "rgb-to-hsv", queue, desc, error);
}

clkiln_status clkiln_bgr_to_hsv(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "bgr-to-hsv", queue, desc, error);
}

clkiln_status clkiln_hsv_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "hsv-to-rgb", queue, desc, error);
}

clkiln_status clkiln_hsv_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "hsv-to-bgr", queue, desc, error);
}

clkiln_status clkiln_rgb_to_ycrcb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "rgb-to-ycrcb", queue, desc, error);
}

clkiln_status clkiln_bgr_to_ycrcb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "bgr-to-ycrcb", queue, desc, error);
}

clkiln_status clkiln_ycrcb_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "ycrcb-to-rgb", queue, desc, error);
}

clkiln_status clkiln_ycrcb_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "ycrcb-to-bgr", queue, desc, error);
}

clkiln_status clkiln_add(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "add", queue, desc, error);
}

clkiln_status clkiln_add_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                  clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "add-constant", queue, desc, error);
}

clkiln_status clkiln_subtract(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "subtract", queue, desc, error);
}

clkiln_status clkiln_subtract_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                       clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "subtract-constant", queue, desc, error);
}

clkiln_status clkiln_absdiff(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "absdiff", queue, desc, error);
}

clkiln_status clkiln_absdiff_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                      clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "absdiff-constant", queue, desc, error);
}

clkiln_status clkiln_min(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "min", queue, desc, error);
}

clkiln_status clkiln_min_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                  clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "min-constant", queue, desc, error);
}

clkiln_status clkiln_max(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "max", queue, desc, error);
}

clkiln_status clkiln_max_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                  clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "max-constant", queue, desc, error);
}

clkiln_status clkiln_average(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "average", queue, desc, error);
}

clkiln_status clkiln_average_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                      clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "average-constant", queue, desc, error);
}

clkiln_status clkiln_add_square(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                                clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "add-square", queue, desc, error);
}

clkiln_status clkiln_add_square_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                         clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "add-square-constant", queue, desc, error);
}

clkiln_status clkiln_magnitude(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out,
                               clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "magnitude", queue, desc, error);
}

clkiln_status clkiln_magnitude_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                        clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "magnitude-constant", queue, desc, error);
}

clkiln_status clkiln_multiply(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double scale, clkiln_mat **out,
                              clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){scale}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "multiply", queue, desc, error);
}

clkiln_status clkiln_multiply_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                       clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "multiply-constant", queue, desc, error);
}

clkiln_status clkiln_divide(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double scale, clkiln_mat **out,
                            clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){scale}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "divide", queue, desc, error);
}

clkiln_status clkiln_divide_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                     clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "divide-constant", queue, desc, error);
}

clkiln_status clkiln_reverse_divide(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double scale, clkiln_mat **out,
                                    clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){scale}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "reverse-divide", queue, desc, error);
}

clkiln_status clkiln_reverse_divide_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                             clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "reverse-divide-constant", queue, desc, error);
}

clkiln_status clkiln_add_weighted(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, double alpha, double beta,
                                  double gamma, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){alpha}, 1},
        {(const double[]){beta}, 1},
        {(const double[]){gamma}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 3);
    return kiln_op_call(&row, "add-weighted", queue, desc, error);
}

clkiln_status clkiln_add_weighted_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                           double alpha, double beta, double gamma, clkiln_mat **out,
                                           clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
        {(const double[]){alpha}, 1},
        {(const double[]){beta}, 1},
        {(const double[]){gamma}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 4);
    return kiln_op_call(&row, "add-weighted-constant", queue, desc, error);
}

clkiln_status clkiln_abs(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "abs", queue, desc, error);
}

clkiln_status clkiln_invert(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "invert", queue, desc, error);
}

clkiln_status clkiln_square(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "square", queue, desc, error);
}

clkiln_status clkiln_exp(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "exp", queue, desc, error);
}

clkiln_status clkiln_log(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "log", queue, desc, error);
}

clkiln_status clkiln_sqrt(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "sqrt", queue, desc, error);
}

clkiln_status clkiln_sin(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "sin", queue, desc, error);
}

clkiln_status clkiln_cos(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "cos", queue, desc, error);
}

clkiln_status clkiln_and(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "and", queue, desc, error);
}

clkiln_status clkiln_and_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                  clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "and-constant", queue, desc, error);
}

clkiln_status clkiln_or(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "or", queue, desc, error);
}

clkiln_status clkiln_or_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                 clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "or-constant", queue, desc, error);
}

clkiln_status clkiln_xor(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "xor", queue, desc, error);
}

clkiln_status clkiln_xor_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                  clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "xor-constant", queue, desc, error);
}

clkiln_status clkiln_not(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "not", queue, desc, error);
}

clkiln_status clkiln_lut(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *table, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, table}, .input_count = 2, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "lut", queue, desc, error);
}

clkiln_status clkiln_levels(clkiln_queue *queue, clkiln_mat *a, const double *levels, const double *values,
                            size_t count, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {levels, count},
        {values, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "levels", queue, desc, error);
}

clkiln_status clkiln_levels_linear(clkiln_queue *queue, clkiln_mat *a, const double *levels, const double *values,
                                   size_t count, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {levels, count},
        {values, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "levels-linear", queue, desc, error);
}

clkiln_status clkiln_threshold(clkiln_queue *queue, clkiln_mat *a, double level, double value, clkiln_relation relation,
                               clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){level}, 1},
        {(const double[]){value}, 1},
        {(const double[]){(double)relation}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 3);
    return kiln_op_call(&row, "threshold", queue, desc, error);
}

clkiln_status clkiln_threshold_greater(clkiln_queue *queue, clkiln_mat *a, double level, double value, clkiln_mat **out,
                                       clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){level}, 1},
        {(const double[]){value}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "threshold-greater", queue, desc, error);
}

clkiln_status clkiln_threshold_less(clkiln_queue *queue, clkiln_mat *a, double level, double value, clkiln_mat **out,
                                    clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){level}, 1},
        {(const double[]){value}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "threshold-less", queue, desc, error);
}

clkiln_status clkiln_threshold_both(clkiln_queue *queue, clkiln_mat *a, double low, double low_value, double high,
                                    double high_value, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){low}, 1},
        {(const double[]){low_value}, 1},
        {(const double[]){high}, 1},
        {(const double[]){high_value}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 4);
    return kiln_op_call(&row, "threshold-both", queue, desc, error);
}

clkiln_status clkiln_threshold_matrix(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_relation relation,
                                      clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)relation}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "threshold-matrix", queue, desc, error);
}

clkiln_status clkiln_compare(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_relation relation,
                             clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)relation}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "compare", queue, desc, error);
}

clkiln_status clkiln_compare_constant(clkiln_queue *queue, clkiln_mat *a, const double *value, size_t count,
                                      clkiln_relation relation, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {value, count},
        {(const double[]){(double)relation}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "compare-constant", queue, desc, error);
}

clkiln_status clkiln_in_range(clkiln_queue *queue, clkiln_mat *a, const double *low, size_t low_count,
                              const double *high, size_t high_count, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {low, low_count},
        {high, high_count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "in-range", queue, desc, error);
}

clkiln_status clkiln_minimum(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                             clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "minimum", queue, desc, error);
}

clkiln_status clkiln_maximum(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                             clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "maximum", queue, desc, error);
}

clkiln_status clkiln_min_abs(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                             clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "min-abs", queue, desc, error);
}

clkiln_status clkiln_max_abs(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                             clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "max-abs", queue, desc, error);
}

clkiln_status clkiln_min_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                               clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "min-place", queue, desc, error);
}

clkiln_status clkiln_max_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                               clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "max-place", queue, desc, error);
}

clkiln_status clkiln_min_abs_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                   clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "min-abs-place", queue, desc, error);
}

clkiln_status clkiln_max_abs_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                   clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "max-abs-place", queue, desc, error);
}

clkiln_status clkiln_min_max(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                             clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "min-max", queue, desc, error);
}

clkiln_status clkiln_min_max_place(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                   clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "min-max-place", queue, desc, error);
}

clkiln_status clkiln_sum(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "sum", queue, desc, error);
}

clkiln_status clkiln_sum_squares(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                 clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "sum-squares", queue, desc, error);
}

clkiln_status clkiln_mean(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "mean", queue, desc, error);
}

clkiln_status clkiln_mean_square(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                 clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "mean-square", queue, desc, error);
}

clkiln_status clkiln_count_non_zero(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                                    clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "count-non-zero", queue, desc, error);
}

clkiln_status clkiln_deviation(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_mat **out,
                               clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "deviation", queue, desc, error);
}

clkiln_status clkiln_dot(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat *mask, clkiln_mat **out,
                         clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .mask = mask,
                                           .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "dot", queue, desc, error);
}

clkiln_status clkiln_norm(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, clkiln_norm_type norm_type,
                          clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)norm_type}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "norm", queue, desc, error);
}

clkiln_status clkiln_norm_difference(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *b, clkiln_mat *mask,
                                     clkiln_norm_type norm_type, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)norm_type}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, b}, .input_count = 2, .mask = mask,
                                           .outputs = out, .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "norm-difference", queue, desc, error);
}

clkiln_status clkiln_histogram(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *mask, int bins, double low, double high,
                               clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)bins}, 1},
        {(const double[]){low, high}, 2},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .mask = mask,
                                           .outputs = out, .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "histogram", queue, desc, error);
}

clkiln_status clkiln_equalise(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "equalise", queue, desc, error);
}

clkiln_status clkiln_otsu(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_mat **levels,
                          clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call_with_second(&row, "otsu", queue, desc, levels, error);
}

clkiln_status clkiln_clahe(clkiln_queue *queue, clkiln_mat *a, double clip_limit, int tiles_x, int tiles_y,
                           clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){clip_limit}, 1},
        {(const double[]){(double)tiles_x, (double)tiles_y}, 2},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "clahe", queue, desc, error);
}

clkiln_status clkiln_gaussian_blur(clkiln_queue *queue, clkiln_mat *a, int width, int height, double sigma,
                                   clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {(const double[]){sigma}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 4);
    return kiln_op_call(&row, "gaussian-blur", queue, desc, error);
}

clkiln_status clkiln_box(clkiln_queue *queue, clkiln_mat *a, int width, int height, clkiln_border border,
                         clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 3);
    return kiln_op_call(&row, "box", queue, desc, error);
}

clkiln_status clkiln_sharpen(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_depth depth, clkiln_border border,
                             clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)size}, 1},
        {(const double[]){(double)depth}, depth != 0},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 4);
    return kiln_op_call(&row, "sharpen", queue, desc, error);
}

clkiln_status clkiln_high_pass(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_depth depth, clkiln_border border,
                               clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)size}, 1},
        {(const double[]){(double)depth}, depth != 0},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 4);
    return kiln_op_call(&row, "high-pass", queue, desc, error);
}

clkiln_status clkiln_adaptive_threshold(clkiln_queue *queue, clkiln_mat *a, double max_value,
                                        clkiln_adaptive_method method, bool inverts, int size, double c,
                                        clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){max_value}, 1},
        {(const double[]){(double)method}, 1},
        {(const double[]){(double)inverts}, 1},
        {(const double[]){(double)size}, 1},
        {(const double[]){c}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 7);
    return kiln_op_call(&row, "adaptive-threshold", queue, desc, error);
}

clkiln_status clkiln_median(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_border border, clkiln_mat **out,
                            clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)size}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 3);
    return kiln_op_call(&row, "median", queue, desc, error);
}

clkiln_status clkiln_bilateral(clkiln_queue *queue, clkiln_mat *a, int size, double sigma_color, double sigma_space,
                               clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)size}, 1},
        {(const double[]){sigma_color}, 1},
        {(const double[]){sigma_space}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 5);
    return kiln_op_call(&row, "bilateral", queue, desc, error);
}

clkiln_status clkiln_sobel(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient, int size,
                           clkiln_depth depth, clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)gradient}, 1},
        {(const double[]){(double)size}, 1},
        {(const double[]){(double)depth}, depth != 0},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 5);
    return kiln_op_call(&row, "sobel", queue, desc, error);
}

clkiln_status clkiln_prewitt(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient, clkiln_depth depth,
                             clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)gradient}, 1},
        {(const double[]){(double)depth}, depth != 0},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 4);
    return kiln_op_call(&row, "prewitt", queue, desc, error);
}

clkiln_status clkiln_scharr(clkiln_queue *queue, clkiln_mat *a, clkiln_gradient_part gradient, clkiln_depth depth,
                            clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)gradient}, 1},
        {(const double[]){(double)depth}, depth != 0},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 4);
    return kiln_op_call(&row, "scharr", queue, desc, error);
}

clkiln_status clkiln_laplace(clkiln_queue *queue, clkiln_mat *a, int size, clkiln_depth depth, clkiln_border border,
                             clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)size}, 1},
        {(const double[]){(double)depth}, depth != 0},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 4);
    return kiln_op_call(&row, "laplace", queue, desc, error);
}

clkiln_status clkiln_filter(clkiln_queue *queue, clkiln_mat *a, const double *weights, size_t count, int width,
                            clkiln_depth depth, clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {weights, count},
        {(const double[]){(double)width}, 1},
        {(const double[]){(double)depth}, depth != 0},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 5);
    return kiln_op_call(&row, "filter", queue, desc, error);
}

clkiln_status clkiln_separable_filter(clkiln_queue *queue, clkiln_mat *a, const double *across, size_t width,
                                      const double *down, size_t height, clkiln_depth depth, clkiln_border border,
                                      clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {across, width},
        {down, height},
        {(const double[]){(double)depth}, depth != 0},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 5);
    return kiln_op_call(&row, "separable-filter", queue, desc, error);
}

clkiln_status clkiln_erode(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                           clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {(const double[]){(double)iterations}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
        {NULL, 0},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 6);
    return kiln_op_call(&row, "erode", queue, desc, error);
}

clkiln_status clkiln_dilate(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                            clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {(const double[]){(double)iterations}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
        {NULL, 0},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 6);
    return kiln_op_call(&row, "dilate", queue, desc, error);
}

clkiln_status clkiln_gradient(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                              clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {(const double[]){(double)iterations}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
        {NULL, 0},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 6);
    return kiln_op_call(&row, "gradient", queue, desc, error);
}

clkiln_status clkiln_open(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                          clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {(const double[]){(double)iterations}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
        {NULL, 0},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 6);
    return kiln_op_call(&row, "open", queue, desc, error);
}

clkiln_status clkiln_close(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                           clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {(const double[]){(double)iterations}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
        {NULL, 0},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 6);
    return kiln_op_call(&row, "close", queue, desc, error);
}

clkiln_status clkiln_top_hat(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                             clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {(const double[]){(double)iterations}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
        {NULL, 0},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 6);
    return kiln_op_call(&row, "top-hat", queue, desc, error);
}

clkiln_status clkiln_black_hat(clkiln_queue *queue, clkiln_mat *a, int width, int height, int iterations,
                               clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {(const double[]){(double)iterations}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
        {NULL, 0},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 6);
    return kiln_op_call(&row, "black-hat", queue, desc, error);
}

clkiln_status clkiln_morphology(clkiln_queue *queue, clkiln_mat *a, clkiln_morph operation, int width, int height,
                                int iterations, clkiln_border border, clkiln_element element, const double *kernel,
                                size_t count, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)operation}, 1},
        {(const double[]){(double)width, (double)height}, 2},
        {(const double[]){(double)iterations}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
        {(const double[]){(double)element}, 1},
        {kernel, count},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 7);
    return kiln_op_call(&row, "morphology", queue, desc, error);
}

clkiln_status clkiln_canny(clkiln_queue *queue, clkiln_mat *a, double low, double high, int size, bool l2_gradient,
                           clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){low}, 1},
        {(const double[]){high}, 1},
        {(const double[]){(double)size}, 1},
        {(const double[]){(double)l2_gradient}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 6);
    return kiln_op_call(&row, "canny", queue, desc, error);
}

clkiln_status clkiln_mirror(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "mirror", queue, desc, error);
}

clkiln_status clkiln_flip(clkiln_queue *queue, clkiln_mat *a, clkiln_flip_direction direction, clkiln_mat **out,
                          clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)direction}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "flip", queue, desc, error);
}

clkiln_status clkiln_transpose(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "transpose", queue, desc, error);
}

clkiln_status clkiln_rotate(clkiln_queue *queue, clkiln_mat *a, double degrees, clkiln_interpolation interpolation,
                            clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){degrees}, 1},
        {CLKILN_VALUES((double)clkiln_mat_cols(out ? *out : NULL), (double)clkiln_mat_rows(out ? *out : NULL))},
        {(const double[]){(double)interpolation}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 5);
    return kiln_op_call(&row, "rotate", queue, desc, error);
}

clkiln_status clkiln_shear(clkiln_queue *queue, clkiln_mat *a, double x, double y, clkiln_interpolation interpolation,
                           clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){x}, 1},
        {(const double[]){y}, 1},
        {CLKILN_VALUES((double)clkiln_mat_cols(out ? *out : NULL), (double)clkiln_mat_rows(out ? *out : NULL))},
        {(const double[]){(double)interpolation}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 6);
    return kiln_op_call(&row, "shear", queue, desc, error);
}

clkiln_status clkiln_warp_affine(clkiln_queue *queue, clkiln_mat *a, const double matrix[6],
                                 clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                 clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {matrix, 6},
        {CLKILN_VALUES((double)clkiln_mat_cols(out ? *out : NULL), (double)clkiln_mat_rows(out ? *out : NULL))},
        {(const double[]){(double)interpolation}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 5);
    return kiln_op_call(&row, "warp-affine", queue, desc, error);
}

clkiln_status clkiln_remap(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *x, clkiln_mat *y,
                           clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                           clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)interpolation}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, x, y}, .input_count = 3, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 3);
    return kiln_op_call(&row, "remap", queue, desc, error);
}

clkiln_status clkiln_warp_perspective(clkiln_queue *queue, clkiln_mat *a, const double matrix[9],
                                      clkiln_interpolation interpolation, clkiln_border border, clkiln_mat **out,
                                      clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {matrix, 9},
        {CLKILN_VALUES((double)clkiln_mat_cols(out ? *out : NULL), (double)clkiln_mat_rows(out ? *out : NULL))},
        {(const double[]){(double)interpolation}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 5);
    return kiln_op_call(&row, "warp-perspective", queue, desc, error);
}

clkiln_status clkiln_undistort(clkiln_queue *queue, clkiln_mat *a, const double camera_matrix[9],
                               const double *dist_coeffs, size_t count, clkiln_interpolation interpolation,
                               clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {camera_matrix, 9},
        {dist_coeffs, count},
        {NULL, 0},
        {CLKILN_VALUES((double)clkiln_mat_cols(out ? *out : NULL), (double)clkiln_mat_rows(out ? *out : NULL))},
        {(const double[]){(double)interpolation}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 7);
    return kiln_op_call(&row, "undistort", queue, desc, error);
}

clkiln_status clkiln_resize(clkiln_queue *queue, clkiln_mat *a, size_t width, size_t height,
                            clkiln_interpolation interpolation, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {NULL, 0},
        {(const double[]){(double)interpolation}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 3);
    return kiln_op_call(&row, "resize", queue, desc, error);
}

clkiln_status clkiln_pyr_down(clkiln_queue *queue, clkiln_mat *a, clkiln_border border, clkiln_mat **out,
                              clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)border}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "pyr-down", queue, desc, error);
}

clkiln_status clkiln_pyr_up(clkiln_queue *queue, clkiln_mat *a, size_t width, size_t height, clkiln_mat **out,
                            clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "pyr-up", queue, desc, error);
}

clkiln_status clkiln_pad(clkiln_queue *queue, clkiln_mat *a, int top, int bottom, int left, int right,
                         clkiln_border border, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)top}, 1},
        {(const double[]){(double)bottom}, 1},
        {(const double[]){(double)left}, 1},
        {(const double[]){(double)right}, 1},
        {(const double[]){(double)border}, 1},
        {NULL, 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 6);
    return kiln_op_call(&row, "pad", queue, desc, error);
}

clkiln_status clkiln_integral(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, clkiln_mat **out,
                              clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)depth}, depth != 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "integral", queue, desc, error);
}

clkiln_status clkiln_integral_squares(clkiln_queue *queue, clkiln_mat *a, clkiln_depth depth, clkiln_mat **out,
                                      clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)depth}, depth != 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "integral-squares", queue, desc, error);
}

clkiln_status clkiln_label(clkiln_queue *queue, clkiln_mat *a, int connectivity, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)connectivity}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "label", queue, desc, error);
}

clkiln_status clkiln_renumber(clkiln_queue *queue, clkiln_mat *labels, clkiln_mat **out, clkiln_mat **count,
                              clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){labels}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call_with_second(&row, "renumber", queue, desc, count, error);
}

clkiln_status clkiln_label_stats(clkiln_queue *queue, clkiln_mat *labels, int max_label, clkiln_mat **out,
                                 clkiln_mat **centroids, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)max_label}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){labels}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call_with_second(&row, "label-stats", queue, desc, centroids, error);
}

clkiln_status clkiln_match_template(clkiln_queue *queue, clkiln_mat *a, clkiln_mat *pattern, clkiln_match method,
                                    clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)method}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a, pattern}, .input_count = 2, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "match-template", queue, desc, error);
}

clkiln_status clkiln_fft(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "fft", queue, desc, error);
}

clkiln_status clkiln_inverse_fft(clkiln_queue *queue, clkiln_mat *a, bool real, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)real}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "inverse-fft", queue, desc, error);
}

clkiln_status clkiln_nv12_to_rgb(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                 clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                 clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = planes, .input_count = count, .outputs = out, .output_count = 1,
                                           .values = given, .value_count = 2);
    return kiln_op_call(&row, "nv12-to-rgb", queue, desc, error);
}

clkiln_status clkiln_nv12_to_bgr(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                 clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                 clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = planes, .input_count = count, .outputs = out, .output_count = 1,
                                           .values = given, .value_count = 2);
    return kiln_op_call(&row, "nv12-to-bgr", queue, desc, error);
}

clkiln_status clkiln_nv12_to_gray(clkiln_queue *queue, clkiln_mat *const *planes, size_t count, clkiln_mat **out,
                                  clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = planes, .input_count = count, .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "nv12-to-gray", queue, desc, error);
}

clkiln_status clkiln_nv21_to_rgb(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                 clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                 clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = planes, .input_count = count, .outputs = out, .output_count = 1,
                                           .values = given, .value_count = 2);
    return kiln_op_call(&row, "nv21-to-rgb", queue, desc, error);
}

clkiln_status clkiln_nv21_to_bgr(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                 clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                 clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = planes, .input_count = count, .outputs = out, .output_count = 1,
                                           .values = given, .value_count = 2);
    return kiln_op_call(&row, "nv21-to-bgr", queue, desc, error);
}

clkiln_status clkiln_nv21_to_gray(clkiln_queue *queue, clkiln_mat *const *planes, size_t count, clkiln_mat **out,
                                  clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = planes, .input_count = count, .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "nv21-to-gray", queue, desc, error);
}

clkiln_status clkiln_i420_to_rgb(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                 clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                 clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = planes, .input_count = count, .outputs = out, .output_count = 1,
                                           .values = given, .value_count = 2);
    return kiln_op_call(&row, "i420-to-rgb", queue, desc, error);
}

clkiln_status clkiln_i420_to_bgr(clkiln_queue *queue, clkiln_mat *const *planes, size_t count,
                                 clkiln_yuv_standard standard, clkiln_yuv_range range, clkiln_mat **out,
                                 clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = planes, .input_count = count, .outputs = out, .output_count = 1,
                                           .values = given, .value_count = 2);
    return kiln_op_call(&row, "i420-to-bgr", queue, desc, error);
}

clkiln_status clkiln_i420_to_gray(clkiln_queue *queue, clkiln_mat *const *planes, size_t count, clkiln_mat **out,
                                  clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = planes, .input_count = count, .outputs = out, .output_count = 1);
    return kiln_op_call(&row, "i420-to-gray", queue, desc, error);
}

clkiln_status clkiln_yuyv_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                 clkiln_yuv_range range, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "yuyv-to-rgb", queue, desc, error);
}

clkiln_status clkiln_yuyv_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                 clkiln_yuv_range range, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 2);
    return kiln_op_call(&row, "yuyv-to-bgr", queue, desc, error);
}

clkiln_status clkiln_yuyv_to_gray(clkiln_queue *queue, clkiln_mat *a, clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1);
    return kiln_op_call(&row, "yuyv-to-gray", queue, desc, error);
}

clkiln_status clkiln_rgb_to_nv12(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                 clkiln_yuv_range range, clkiln_mat **planes, size_t count, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = planes,
                                           .output_count = count, .values = given, .value_count = 2);
    return kiln_op_call(&row, "rgb-to-nv12", queue, desc, error);
}

clkiln_status clkiln_bgr_to_nv12(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                 clkiln_yuv_range range, clkiln_mat **planes, size_t count, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = planes,
                                           .output_count = count, .values = given, .value_count = 2);
    return kiln_op_call(&row, "bgr-to-nv12", queue, desc, error);
}

clkiln_status clkiln_rgb_to_i420(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                 clkiln_yuv_range range, clkiln_mat **planes, size_t count, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = planes,
                                           .output_count = count, .values = given, .value_count = 2);
    return kiln_op_call(&row, "rgb-to-i420", queue, desc, error);
}

clkiln_status clkiln_bgr_to_i420(clkiln_queue *queue, clkiln_mat *a, clkiln_yuv_standard standard,
                                 clkiln_yuv_range range, clkiln_mat **planes, size_t count, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)standard}, 1},
        {(const double[]){(double)range}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = planes,
                                           .output_count = count, .values = given, .value_count = 2);
    return kiln_op_call(&row, "bgr-to-i420", queue, desc, error);
}

clkiln_status clkiln_bayer_to_rgb(clkiln_queue *queue, clkiln_mat *a, clkiln_bayer_pattern pattern, clkiln_mat **out,
                                  clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)pattern}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "bayer-to-rgb", queue, desc, error);
}

clkiln_status clkiln_bayer_to_bgr(clkiln_queue *queue, clkiln_mat *a, clkiln_bayer_pattern pattern, clkiln_mat **out,
                                  clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)pattern}, 1},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 1);
    return kiln_op_call(&row, "bayer-to-bgr", queue, desc, error);
}

clkiln_status clkiln_to_tensor(clkiln_queue *queue, clkiln_mat *a, size_t width, size_t height, const double *regions,
                               size_t regions_count, clkiln_fit fit, double fill, bool swap_rb, const double *mean,
                               size_t mean_count, const double *scale, size_t scale_count, clkiln_depth depth,
                               clkiln_mat **out, clkiln_error **error)
{
    static _Atomic(const clkiln_op *) row;
    const clkiln_value given[] = {
        {(const double[]){(double)width, (double)height}, 2},
        {regions, regions_count},
        {(const double[]){(double)fit}, 1},
        {(const double[]){fill}, 1},
        {(const double[]){(double)swap_rb}, 1},
        {mean, mean_count},
        {scale, scale_count},
        {(const double[]){(double)depth}, depth != 0},
    };
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = (clkiln_mat *[]){a}, .input_count = 1, .outputs = out,
                                           .output_count = 1, .values = given, .value_count = 8);
    return kiln_op_call(&row, "to-tensor", queue, desc, error);
}
