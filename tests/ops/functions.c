/* That each primitive's C function passes its arguments on rightly. They all end in kiln_op_call, which the linker
 * sends here, so what they pass is seen by name and nothing need be compiled. primitives.c checks the results. */
#include "ops/functions.h"

clkiln_mat *a, *b, *c, *d, *mask, *out, *planes[3];
static bool is_watching;
static const clkiln_op *called;
static const char *passed;
static size_t call_count;

static const char *names_of(clkiln_mat *const *mats, size_t count, const clkiln_mat *last)
{
    const clkiln_mat *known[] = {a, b, c, d, mask, out};
    const char *names[] = {"a", "b", "c", "d", "mask", "out", "another"}, *text = "";
    for (size_t i = 0; i < count + (last != NULL); i++) {
        size_t k = 0;
        while (k < COUNT(known) && known[k] != (i < count ? mats[i] : last))
            k++;
        text = text_of("%s%s%s", text, i ? " " : "", names[k]);
    }
    return text;
}

static const char *describe(const clkiln_op *op, const clkiln_op_desc *desc)
{
    const char *values = "";
    ck_assert_msg(!desc->mask || op->takes_mask, "%s takes no mask", op->name);
    for (size_t i = 0; i < desc->value_count; i++) {
        ck_assert_msg(op->params[i], "%s is passed too many parameters", op->name);
        for (size_t k = 0; k < desc->values[i].count; k++)
            values =
                text_of("%s%s%g", values, k ? "," : text_of(" %s=", op->params[i]->name), desc->values[i].numbers[k]);
    }
    return text_of("%s;%s; %s", names_of(desc->inputs, desc->input_count, desc->mask), *values ? values : " ",
                   names_of(desc->outputs, desc->output_count, NULL));
}

typedef clkiln_status op_call(_Atomic(const clkiln_op *) *row, const char *name, clkiln_queue *given,
                              const clkiln_op_desc *desc, clkiln_error **error);
op_call __real_kiln_op_call, __wrap_kiln_op_call; /* NOLINT(*-reserved-identifier,cert-dcl*) */

/* NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
clkiln_status __wrap_kiln_op_call(_Atomic(const clkiln_op *) *row, const char *name, clkiln_queue *given,
                                  const clkiln_op_desc *desc, clkiln_error **error)
{
    if (!is_watching)
        return __real_kiln_op_call(row, name, given, desc, error);
    /* With no queue, it goes only as far as finding the row. */
    ck_assert_int_eq(__real_kiln_op_call(row, name, NULL, desc, NULL), CLKILN_ERROR_INVALID);
    called = *row;
    ck_assert_msg(called && given == queue && error == &err, "%s", name);
    passed = describe(called, desc);
    call_count++;
    return CLKILN_OK;
}

void assert_passed(const char *name, const char *expected)
{
    ck_assert_ptr_eq(called, clkiln_op_find(name, &err));
    ck_assert_msg(strcmp(passed, expected) == 0, "%s passed '%s', and not '%s'", name, passed, expected);
}

static void start_watching(void)
{
    clkiln_mat **mats[] = {&a, &b, &c, &d, &mask, &out};
    for (size_t i = 0; i < COUNT(mats); i++)
        *mats[i] = matrix(mats[i] == &out ? 11 : 2, mats[i] == &out ? 13 : 3, CLKILN_U8C3, NULL);
    planes[0] = b, planes[1] = c, planes[2] = a;
    call_count = 0;
    is_watching = true;
}

TEST(each_function_passes_its_arguments_on, "")
{
    start_watching();
    call_each_function();
    is_watching = false;
    ck_assert_uint_eq(call_count, op_count());
}

#define CALL(name, inputs, values, ...) \
    (clkiln_##name(queue, __VA_ARGS__, &out, &err), assert_passed(#name, inputs "; " values "; out"))

/* The generated calls follow the rows. These are written by hand, so a row that reorders its arguments is caught. */
TEST(released_functions_keep_the_order_of_their_arguments, "")
{
    const clkiln_border wrap = CLKILN_BORDER_WRAP;
    start_watching();
    CALL(convert, "a", "type=4 scale=2 offset=3", a, CLKILN_S16, 2, 3);
    CALL(scale_range, "a", "from=2,3 to=4,5", a, 2, 3, 4, 5);
    CALL(copy, "a mask", "", a, mask);
    CALL(set, "mask", "value=2,3,4", CLKILN_VALUES(2, 3, 4), mask);
    CALL(select, "a b c", "", a, b, c);
    CALL(merge, "b a c", "", (clkiln_mat *[]){b, a, c}, 3);
    CALL(add_weighted, "a b", "alpha=2 beta=3 gamma=4", a, b, 2, 3, 4);
    CALL(add_weighted_constant, "a", "value=5,6,7 alpha=2 beta=3 gamma=4", a, CLKILN_VALUES(5, 6, 7), 2, 3, 4);
    CALL(levels, "a", "levels=2,3 values=4,5", a, (double[]){2, 3}, (double[]){4, 5}, 2);
    CALL(levels_linear, "a", "levels=2,3 values=4,5", a, (double[]){2, 3}, (double[]){4, 5}, 2);
    CALL(threshold, "a", "level=7 value=8 relation=3", a, 7, 8, CLKILN_LESS);
    CALL(threshold_greater, "a", "level=7 value=8", a, 7, 8);
    CALL(threshold_less, "a", "level=7 value=8", a, 7, 8);
    CALL(threshold_both, "a", "low=2 low-value=3 high=4 high-value=5", a, 2, 3, 4, 5);
    CALL(compare_constant, "a", "value=5,6,7 relation=3", a, CLKILN_VALUES(5, 6, 7), CLKILN_LESS);
    CALL(in_range, "a", "low=2 high=5,6,7", a, CLKILN_VALUES(2), CLKILN_VALUES(5, 6, 7));
    CALL(histogram, "a mask", "bins=7 range=2,9", a, mask, 7, 2, 9);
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
    CALL(rotate, "a", "angle=30 size=13,11 interpolation=2 border=5", a, 30, CLKILN_CUBIC, wrap);
    CALL(shear, "a", "x=7 y=8 size=13,11 interpolation=2 border=5", a, 7, 8, CLKILN_CUBIC, wrap);
    CALL(warp_affine, "a", "matrix=1,2,3,4,5,6 size=13,11 interpolation=2 border=5", a, (double[]){1, 2, 3, 4, 5, 6},
         CLKILN_CUBIC, wrap);
    CALL(remap, "a b c", "interpolation=2 border=5", a, b, c, CLKILN_CUBIC, wrap);
    CALL(resize, "a", "size=7,9 interpolation=2", a, 7, 9, CLKILN_CUBIC);
    CALL(inverse_fft, "a", "part=1", a, true);
    is_watching = false;
}

TEST(a_second_output_is_handed_back, "")
{
    clkiln_mat *first = NULL, *second = NULL;
    clkiln_otsu(queue, matrix(1, 3, CLKILN_U8C1, (unsigned char[]){7, 200, 9}), &first, &second, &err);
    assert_bytes(pixels_of(KEEP(first)), ((unsigned char[]){0, 255, 0}), 3);
    ck_assert_int_eq(*(int *)pixels_of(KEEP(second)), 9);
    first = second = NULL;
    clkiln_renumber(queue, matrix(1, 3, CLKILN_S32C1, (int[]){3, 0, 2}), &first, &second, &err);
    assert_bytes(pixels_of(KEEP(first)), ((int[]){2, 0, 1}), 3 * sizeof(int));
    ck_assert_int_eq(*(int *)pixels_of(KEEP(second)), 2);
}
