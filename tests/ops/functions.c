/* That each primitive's plain function passes its arguments on rightly. All but two end in kiln_op_call, which the
 * linker sends here, so what they pass is seen by name and nothing need be compiled. primitives.c checks what is made
 * of it. */
#include "ops/trial.h"

#include <stdatomic.h>

static clkiln_mat *a, *b, *c, *mask, *out;
static const clkiln_border wrap = CLKILN_BORDER_WRAP;
static bool is_watching;
static const char *passed, *called = " ";

static const char *name_of(const clkiln_mat *mat)
{
    return mat == a ? "a" : mat == b ? "b" : mat == c ? "c" : mat == mask ? "mask" : "another";
}

/* As in "add-weighted: a b: alpha=2 beta=3". */
static const char *describe(const clkiln_op *op, const clkiln_op_desc *desc)
{
    const char *text = text_of("%s:", op->name);
    for (size_t i = 0; i < desc->input_count + (desc->mask != NULL); i++)
        text = text_of("%s %s", text, name_of(i < desc->input_count ? desc->inputs[i] : desc->mask));
    ck_assert_msg(!desc->mask || op->takes_mask, "%s takes no mask", op->name);
    text = text_of("%s:", text);
    for (size_t i = 0; i < desc->value_count; i++) {
        ck_assert_msg(op->params[i], "%s is passed too many parameters", op->name);
        for (size_t k = 0; k < desc->values[i].count; k++)
            text = text_of("%s%s%g", text, k ? "," : text_of(" %s=", op->params[i]->name), desc->values[i].numbers[k]);
    }
    return text;
}

typedef clkiln_status op_call(_Atomic(const clkiln_op *) *row, const char *function, clkiln_queue *given,
                              const clkiln_op_desc *desc, clkiln_error **error);
op_call __real_kiln_op_call, __wrap_kiln_op_call; /* NOLINT(*-reserved-identifier,cert-dcl*) */

/* NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
clkiln_status __wrap_kiln_op_call(_Atomic(const clkiln_op *) *row, const char *function, clkiln_queue *given,
                                  const clkiln_op_desc *desc, clkiln_error **error)
{
    if (!is_watching)
        return __real_kiln_op_call(row, function, given, desc, error);
    /* With no queue, it goes only as far as finding the row. */
    ck_assert_int_eq(__real_kiln_op_call(row, function, NULL, desc, NULL), CLKILN_ERROR_INVALID);
    const clkiln_op *op = *row;
    ck_assert_msg(op && given == queue && error == &err && desc->outputs == &out, "%s", function);
    ck_assert_uint_eq(desc->output_count, strcmp(op->name, "split") == 0 ? 3 : 1);
    passed = describe(op, desc);
    return CLKILN_OK;
}

static void assert_passed(const char *function, const char *inputs, const char *settings)
{
    const clkiln_op *op = clkiln_op_find(function, &err);
    ck_assert_ptr_nonnull(op);
    ck_assert_str_eq(passed, text_of("%s: %s:%s%s", op->name, inputs, *settings ? " " : "", settings));
    called = text_of("%s%s ", called, op->name);
}

#define CALL(name, inputs, settings, ...) \
    (clkiln_##name(queue, __VA_ARGS__, &out, &err), assert_passed(#name, inputs, settings))

static void call_conversions(void)
{
    CALL(convert, "a", "type=4 scale=2 offset=3", a, CLKILN_S16, 2, 3);
    CALL(scale_to_type, "a", "type=4", a, CLKILN_S16);
    CALL(scale_range, "a", "from=2,3 to=4,5", a, 2, 3, 4, 5);
    CALL(copy, "a mask", "", a, mask);
    CALL(set, "mask", "value=2,3,4", CLKILN_VALUES(2, 3, 4), mask);
    CALL(select, "a b c", "", a, b, c);
    CALL(select_channel, "a", "index=2", a, 2);
    CALL(reorder_channels, "a", "order=2,0", a, CLKILN_VALUES(2, 0));
    CALL(merge, "b a c", "", (clkiln_mat *[]){b, a, c}, 3);
    CALL(swap_red_blue, "a", "", a);
    CALL(split, "a", "", a);
    CALL(rgb_to_gray, "a", "", a);
    CALL(bgr_to_gray, "a", "", a);
    CALL(gray_to_rgb, "a", "", a);
    CALL(gray_to_bgr, "a", "", a);
    CALL(rgb_to_hsv, "a", "", a);
    CALL(bgr_to_hsv, "a", "", a);
    CALL(hsv_to_rgb, "a", "", a);
    CALL(hsv_to_bgr, "a", "", a);
    CALL(rgb_to_ycrcb, "a", "", a);
    CALL(bgr_to_ycrcb, "a", "", a);
    CALL(ycrcb_to_rgb, "a", "", a);
    CALL(ycrcb_to_bgr, "a", "", a);
}

static void call_arithmetic(void)
{
    CALL(add, "a b", "", a, b);
    CALL(subtract, "a b", "", a, b);
    CALL(absdiff, "a b", "", a, b);
    CALL(min, "a b", "", a, b);
    CALL(max, "a b", "", a, b);
    CALL(average, "a b", "", a, b);
    CALL(add_square, "a b", "", a, b);
    CALL(magnitude, "a b", "", a, b);
    CALL(and, "a b", "", a, b);
    CALL(or, "a b", "", a, b);
    CALL(xor, "a b", "", a, b);
    CALL(multiply, "a b", "scale=2", a, b, 2);
    CALL(divide, "a b", "scale=2", a, b, 2);
    CALL(reverse_divide, "a b", "scale=2", a, b, 2);
    CALL(add_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(subtract_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(absdiff_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(min_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(max_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(average_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(add_square_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(magnitude_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(and_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(or_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(xor_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(multiply_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(divide_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(reverse_divide_constant, "a", "value=2,3,4", a, CLKILN_VALUES(2, 3, 4));
    CALL(add_weighted, "a b", "alpha=2 beta=3 gamma=4", a, b, 2, 3, 4);
    CALL(add_weighted_constant, "a", "value=5,6,7 alpha=2 beta=3 gamma=4", a, CLKILN_VALUES(5, 6, 7), 2, 3, 4);
    CALL(abs, "a", "", a);
    CALL(invert, "a", "", a);
    CALL(square, "a", "", a);
    CALL(exp, "a", "", a);
    CALL(log, "a", "", a);
    CALL(sqrt, "a", "", a);
    CALL(sin, "a", "", a);
    CALL(cos, "a", "", a);
    CALL(not, "a", "", a);
}

static void call_lookups_and_thresholds(void)
{
    CALL(lut, "a b", "", a, b);
    CALL(levels, "a", "levels=2,3 values=4,5", a, (double[]){2, 3}, (double[]){4, 5}, 2);
    CALL(levels_linear, "a", "levels=2,3 values=4,5", a, (double[]){2, 3}, (double[]){4, 5}, 2);
    CALL(threshold, "a", "level=7 value=8 relation=3", a, 7, 8, CLKILN_LESS);
    CALL(threshold_greater, "a", "level=7 value=8", a, 7, 8);
    CALL(threshold_less, "a", "level=7 value=8", a, 7, 8);
    CALL(threshold_both, "a", "low=2 low-value=3 high=4 high-value=5", a, 2, 3, 4, 5);
    CALL(threshold_matrix, "a b", "relation=3", a, b, CLKILN_LESS);
    CALL(compare, "a b", "relation=3", a, b, CLKILN_LESS);
    CALL(compare_constant, "a", "value=5,6,7 relation=3", a, CLKILN_VALUES(5, 6, 7), CLKILN_LESS);
    CALL(in_range, "a", "low=2 high=5,6,7", a, CLKILN_VALUES(2), CLKILN_VALUES(5, 6, 7));
}

static void call_statistics(void)
{
    CALL(minimum, "a mask", "", a, mask);
    CALL(maximum, "a mask", "", a, mask);
    CALL(min_abs, "a mask", "", a, mask);
    CALL(max_abs, "a mask", "", a, mask);
    CALL(min_place, "a mask", "", a, mask);
    CALL(max_place, "a mask", "", a, mask);
    CALL(min_abs_place, "a mask", "", a, mask);
    CALL(max_abs_place, "a mask", "", a, mask);
    CALL(min_max, "a mask", "", a, mask);
    CALL(min_max_place, "a mask", "", a, mask);
    CALL(sum, "a mask", "", a, mask);
    CALL(sum_squares, "a mask", "", a, mask);
    CALL(mean, "a mask", "", a, mask);
    CALL(mean_square, "a mask", "", a, mask);
    CALL(count_non_zero, "a mask", "", a, mask);
    CALL(deviation, "a mask", "", a, mask);
    CALL(histogram, "a mask", "bins=7 range=2,9", a, mask, 7, 2, 9);
    CALL(equalise, "a", "", a);
}

static void call_filters(void)
{
    CALL(gaussian_blur, "a", "size=7,9 sigma=2 border=5", a, 7, 9, 2, wrap);
    CALL(box, "a", "size=7,9 border=5", a, 7, 9, wrap);
    CALL(sharpen, "a", "size=7 type=4 border=5", a, 7, CLKILN_S16, wrap);
    CALL(high_pass, "a", "size=7 type=4 border=5", a, 7, CLKILN_S16, wrap);
    CALL(laplace, "a", "size=7 type=4 border=5", a, 7, CLKILN_S16, wrap);
    CALL(laplace, "a", "size=7 border=5", a, 7, 0, wrap);
    CALL(median, "a", "size=7 border=5", a, 7, wrap);
    CALL(sobel, "a", "gradient=1 size=7 type=4 border=5", a, CLKILN_GRADIENT_Y, 7, CLKILN_S16, wrap);
    CALL(prewitt, "a", "gradient=1 type=4 border=5", a, CLKILN_GRADIENT_Y, CLKILN_S16, wrap);
    CALL(scharr, "a", "gradient=1 type=4 border=5", a, CLKILN_GRADIENT_Y, CLKILN_S16, wrap);
    CALL(filter, "a", "taps=7,8,9 width=3 type=4 border=5", a, CLKILN_VALUES(7, 8, 9), 3, CLKILN_S16, wrap);
    CALL(separable_filter, "a", "across=7,8,9 down=2,3 type=4 border=5", a, CLKILN_VALUES(7, 8, 9), CLKILN_VALUES(2, 3),
         CLKILN_S16, wrap);
    CALL(erode, "a", "size=7,9 iterations=2 border=5", a, 7, 9, 2, wrap);
    CALL(dilate, "a", "size=7,9 iterations=2 border=5", a, 7, 9, 2, wrap);
    CALL(gradient, "a", "size=7,9 iterations=2 border=5", a, 7, 9, 2, wrap);
    CALL(open, "a", "size=7,9 iterations=2 border=5", a, 7, 9, 2, wrap);
    CALL(close, "a", "size=7,9 iterations=2 border=5", a, 7, 9, 2, wrap);
    CALL(top_hat, "a", "size=7,9 iterations=2 border=5", a, 7, 9, 2, wrap);
    CALL(black_hat, "a", "size=7,9 iterations=2 border=5", a, 7, 9, 2, wrap);
}

static void call_geometry_and_analysis(void)
{
    CALL(mirror, "a", "", a);
    CALL(transpose, "a", "", a);
    CALL(fft, "a", "", a);
    CALL(flip, "a", "direction=2", a, CLKILN_FLIP_BOTH);
    CALL(rotate, "a", "angle=30 size=13,11 interpolation=2 border=5", a, 30, CLKILN_CUBIC, wrap);
    CALL(shear, "a", "x=7 y=8 size=13,11 interpolation=2 border=5", a, 7, 8, CLKILN_CUBIC, wrap);
    CALL(warp_affine, "a", "matrix=1,2,3,4,5,6 size=13,11 interpolation=2 border=5", a, (double[]){1, 2, 3, 4, 5, 6},
         CLKILN_CUBIC, wrap);
    CALL(remap, "a b c", "interpolation=2 border=5", a, b, c, CLKILN_CUBIC, wrap);
    CALL(resize, "a", "size=7,9 scale=1 interpolation=2", a, 7, 9, CLKILN_CUBIC);
    CALL(integral, "a", "type=8", a, CLKILN_F32);
    CALL(integral_squares, "a", "type=8", a, CLKILN_F32);
    CALL(label, "a", "connectivity=4", a, 4);
    CALL(match_template, "a b", "method=4", a, b, CLKILN_MATCH_COEFFICIENT);
    CALL(inverse_fft, "a", "part=1", a, true);
}

/* These have a second output, and take another way. */
static void run_otsu_and_renumber(void)
{
    clkiln_mat *first = NULL, *second = NULL;
    clkiln_otsu(queue, matrix(1, 3, CLKILN_U8C1, (unsigned char[]){7, 200, 9}), &first, &second, &err);
    assert_bytes(pixels_of(KEEP(first)), ((unsigned char[]){0, 255, 0}), 3);
    ck_assert_int_eq(*(int *)pixels_of(KEEP(second)), 9);
    first = second = NULL;
    clkiln_renumber(queue, matrix(1, 3, CLKILN_S32C1, (int[]){3, 0, 2}), &first, &second, &err);
    assert_bytes(pixels_of(KEEP(first)), ((int[]){2, 0, 1}), 3 * sizeof(int));
    ck_assert_int_eq(*(int *)pixels_of(KEEP(second)), 2);
    called = text_of("%sotsu renumber ", called);
}

TEST(each_function_passes_its_arguments_on, "")
{
    clkiln_mat **mats[] = {&a, &b, &c, &mask, &out};
    for (size_t i = 0; i < COUNT(mats); i++)
        *mats[i] = matrix(mats[i] == &out ? 11 : 2, mats[i] == &out ? 13 : 3, CLKILN_U8C3, NULL);
    is_watching = true;
    call_conversions();
    call_arithmetic();
    call_lookups_and_thresholds();
    call_statistics();
    call_filters();
    call_geometry_and_analysis();
    is_watching = false;
    run_otsu_and_renumber();
    for (size_t i = 0; i < op_count(); i++)
        ck_assert_msg(strstr(called, text_of(" %s ", clkiln_op_at(i)->name)), "%s is not called",
                      clkiln_op_at(i)->name);
}
