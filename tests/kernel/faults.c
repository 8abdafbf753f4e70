/* Checked mode on the seeded faults of faults.cl. */
#include "context/queue.h"
#include "support/support.h"

enum {
    ROWS = 5,
    COLS = 7,
    LENGTH = 100,
    BLOCK_BYTES = 16384
};

/* How the output lies in its buffer. The input lies in another in the same way. */
typedef enum shape {
    WHOLE,
    VIEW,
    VOLUME,
    COLOUR_VIEW,
    ARRAY,
    ALIGNED_SLICE,
    ODD_SLICE,
    STRUCTS,
} shape;

enum {
    IS_SET = 1,        /* the output has pixels before the launch */
    IS_WRITE_ONLY = 2, /* and is passed as that */
    IS_WARNING = 4,
};

#define OUTSIDE_MATRIX "wrote outside parameter 5 (y), first at "
#define OUTSIDE_ARRAY "wrote outside parameter 1 (y), first at "
#define UNSET "gave results that depend on memory that nobody set: "

static const struct fault {
    const char *kernel;
    shape shape;
    unsigned traits;
    const char *report; /* after the kernel's name */
} faults[] = {
    {"row_too_many", WHOLE, 0, OUTSIDE_MATRIX "row 5, col 0, which is past the end of the 5x7 f32c1 matrix"},
    {"row_too_many", VIEW, IS_SET, OUTSIDE_MATRIX "row 5, col 0, which is past the end"},
    {"column_too_many", VIEW, IS_SET, OUTSIDE_MATRIX "row 0, col 7, which is between the rows"},
    {"column_too_many", VIEW, 0, OUTSIDE_MATRIX "row 0, col 7, which is between the rows"},
    {"flip_rows", WHOLE, 0, OUTSIDE_MATRIX "row -1, col 0, which is before the start"},
    {"mirror_columns", VIEW, IS_SET, OUTSIDE_MATRIX "row 0, col -1, which is before the start"},
    {"vectors_without_a_tail", VIEW, IS_SET, OUTSIDE_MATRIX "row 0, col 7,"},
    {"offset_ignored", VIEW, IS_SET, OUTSIDE_MATRIX "row -2, col -3,"},
    {"step_assumed", VIEW, IS_SET, OUTSIDE_MATRIX "row 0, col 7,"},
    {"step_taken_for_pixels", WHOLE, 0, OUTSIDE_MATRIX "row 8, col 0,"},
    {"transposed_sizes", WHOLE, 0, OUTSIDE_MATRIX "row 5, col 0,"},
    {"input_as_scratch", VIEW, 0, "wrote to parameter 0 (x), which is an input, first at row 2, col 3"},
    {"guard_value_written", WHOLE, 0, OUTSIDE_MATRIX "row 5, col 1,"},
    {"slice_too_many", VOLUME, 0, "wrote outside parameter 7 (y), first at slice 3, row 0, col 0,"},
    {"four_channels_for_three", COLOUR_VIEW, IS_SET, OUTSIDE_MATRIX "row 1, col 7,"},
    {"no_bounds_check", ARRAY, 0, OUTSIDE_ARRAY "index 100, which is past the end of its 100 elements"},
    {"no_bounds_check", ODD_SLICE, IS_SET, OUTSIDE_ARRAY "index 100,"},
    {"reverse", ALIGNED_SLICE, IS_SET, OUTSIDE_ARRAY "index 100,"},
    {"shift_left", ARRAY, 0, OUTSIDE_ARRAY "index -1, which is before the start"},
    {"shift_left", ALIGNED_SLICE, IS_SET, OUTSIDE_ARRAY "index -1,"},
    {"longs_for_ints", ARRAY, 0, OUTSIDE_ARRAY "index 100,"},
    {"bin_not_clamped", ARRAY, IS_SET, OUTSIDE_ARRAY "index 100,"},
    {"arguments_swapped", ARRAY, IS_SET, "wrote to parameter 0 (x), which is an input, first at index 40"},
    {"struct_too_many", STRUCTS, IS_SET, OUTSIDE_ARRAY "index 100,"},
    {"last_column_left_out", WHOLE, IS_WARNING,
     "left 5 of the 35 values of parameter 5 (y) unwritten, first at row 0, col 6"},
    {"else_left_out", WHOLE, IS_WARNING | IS_SET | IS_WRITE_ONLY,
     "left 25 of the 35 values of parameter 5 (y) unwritten, first at row 1, col 3"},
    {"every_second_left_out", ODD_SLICE, IS_WARNING,
     "left 50 of the 100 values of parameter 1 (y) unwritten, first at index 1"},
    {"sum_not_started", WHOLE, IS_WARNING, UNSET "35 of the 35 values of parameter 5 (y), first at row 0, col 0"},
    {"output_read_first", VIEW, IS_WARNING | IS_SET | IS_WRITE_ONLY,
     UNSET "7 of the 35 values of parameter 5 (y), first at row 3, col 0"},
    {"border_not_clamped", WHOLE, IS_WARNING, UNSET "7 of the 35 values of parameter 5 (y), first at row 4, col 0"},
    {"difference_reads_before", ARRAY, IS_WARNING, UNSET "1 of the 100 values of parameter 1 (y), first at index 0"},
};

typedef struct operand {
    clkiln_mat *parent, *mat;
    size_t size; /* of the parent */
} operand;

static operand make_operand(shape s, const void *data)
{
    static const size_t firsts[] = {[ALIGNED_SLICE] = 1024, [ODD_SLICE] = 3};
    operand o;
    if (s >= ARRAY) {
        o.parent = KEEP(s == STRUCTS ? clkiln_array_new_structs(ctx, 16, LENGTH, data, &err)
                                     : clkiln_array_new(ctx, CLKILN_S32C1, s == ARRAY ? LENGTH : 2000, data, &err));
        o.mat = s == ARRAY || s == STRUCTS ? o.parent : KEEP(clkiln_array_slice(o.parent, firsts[s], LENGTH, &err));
    } else {
        size_t margin = s == VIEW || s == COLOUR_VIEW ? 10 : 0;
        o.parent =
            KEEP(clkiln_mat_new(ctx,
                                CLKILN_MAT(.slices = s == VOLUME ? 3 : 0, .rows = ROWS + margin, .cols = COLS + margin,
                                           .type = s == COLOUR_VIEW ? CLKILN_U8C3 : CLKILN_F32C1, .data = data),
                                &err));
        o.mat = margin ? KEEP(clkiln_mat_view(o.parent, 3, 2, COLS, ROWS, &err)) : o.parent;
    }
    assert_ok();
    o.size = clkiln_mat_slices(o.parent) * clkiln_mat_rows(o.parent) * clkiln_mat_step(o.parent);
    return o;
}

/* Floats from 100 up, or integers from 1 up. */
static void *counting(shape s)
{
    void *block = KEEP(malloc(BLOCK_BYTES));
    for (int i = 0; i < BLOCK_BYTES / 4; i++)
        if (s >= ARRAY)
            ((int *)block)[i] = i + 1;
        else
            ((float *)block)[i] = (float)(i + 100);
    return block;
}

static void *bytes_of(clkiln_mat *mat)
{
    void *bytes = KEEP(calloc(BLOCK_BYTES, 1));
    ck_assert_int_eq(clkiln_mat_read(queue, mat, bytes, 0, NULL), CLKILN_OK);
    return bytes;
}

/* Whatever the kernel does, its input must stay as it was. */
static operand run(clkiln_queue *on, clkiln_program *program, const struct fault *f, int fault)
{
    const void *data = counting(f->shape);
    operand x = make_operand(f->shape, data), y = make_operand(f->shape, f->traits & IS_SET ? data : NULL);
    clkiln_arg args[] = {clkiln_arg_mat(x.mat, CLKILN_READ_ONLY),
                         clkiln_arg_mat(y.mat, f->traits & IS_WRITE_ONLY ? CLKILN_WRITE_ONLY : CLKILN_READ_WRITE),
                         clkiln_arg_int(f->shape >= ARRAY ? LENGTH : fault), clkiln_arg_int(fault)};
    *warnings = '\0';
    clkiln_launch(on, KEEP(clkiln_program_kernel_new(program, f->kernel, &err)),
                  f->shape >= ARRAY ? CLKILN_LAUNCH(.global = {128}, .local = {32}, .args = args, .arg_count = 4)
                                    : CLKILN_LAUNCH(.global = {8, 8}, .local = {8, 1}, .args = args, .arg_count = 3),
                  &err);
    clkiln_queue_finish(on, NULL);
    assert_bytes(bytes_of(x.parent), data, x.size);
    return y;
}

static void assert_same_around(operand a, operand b)
{
    clkiln_mat_fill(queue, a.mat, &(double){0}, 1, &err);
    clkiln_mat_fill(queue, b.mat, &(double){0}, 1, &err);
    assert_bytes(bytes_of(a.parent), bytes_of(b.parent), a.size);
}

TEST(each_seeded_fault_is_reported_and_its_right_form_is_not, "")
{
    setenv("CLKILN_CHECK", "1", 1);
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_OFF));
    clkiln_program *program = program_of_file(source_path("tests/kernel/faults.cl"), NULL);
    clkiln_queue *plain = KEEP(clkiln_queue_new(ctx, NULL, &err));
    assert_ok();
    plain->is_observed = false;
    for (const struct fault *f = faults; f < faults + COUNT(faults); f++) {
        operand unchecked = run(plain, program, f, 0), right = run(queue, program, f, 0);
        assert_ok();
        ck_assert_str_eq(warnings, "");
        assert_bytes(bytes_of(right.mat), bytes_of(unchecked.mat), BLOCK_BYTES);

        operand wrong = run(queue, program, f, 1);
        const char *report = text_of("kernel %s %s", f->kernel, f->report);
        if (f->traits & IS_WARNING) {
            assert_ok();
            assert_contains(warnings, report);
            ck_assert_msg(count_of(warnings, "\n") == 1, "%s", warnings);
        } else {
            assert_error(CLKILN_ERROR_STRAY_WRITE, report);
        }
        if (f->traits & IS_SET)
            assert_same_around(wrong, unchecked);
    }
}
