/* Kernels that are right when `fault` is 0, and have one mistake when it is 1. faults.c says what must be reported. */
#include <clkiln/mat.clh>

#define MATRICES MAT_IN(float, x), MAT_OUT(float, y), int fault
#define ARRAYS global const int *x, global int *y, int n, int fault
#define PIXEL int c = get_global_id(0), r = get_global_id(1)
#define INSIDE (c < y_cols && r < y_rows)
#define INDEX int i = get_global_id(0)

kernel void row_too_many(MATRICES)
{
    PIXEL;
    if (c < y_cols && r < y_rows + fault)
        AT(y, r, c) = r + c;
}

kernel void column_too_many(MATRICES)
{
    PIXEL;
    if (c < y_cols + fault && r < y_rows)
        AT(y, r, c) = r + c;
}

kernel void flip_rows(MATRICES)
{
    PIXEL;
    if (INSIDE)
        AT(y, y_rows - 1 - fault - r, c) = AT(x, r, c);
}

kernel void mirror_columns(MATRICES)
{
    PIXEL;
    if (INSIDE)
        AT(y, r, y_cols - 1 - fault - c) = AT(x, r, c);
}

kernel void vectors_without_a_tail(MATRICES)
{
    PIXEL;
    if (INSIDE && c % 4 == 0 && (c + 4 <= y_cols || fault))
        vstore4((float4)(2), 0, &AT(y, r, c));
    else if (INSIDE && c >= y_cols / 4 * 4 && !fault)
        AT(y, r, c) = 2;
}

kernel void offset_ignored(MATRICES)
{
    PIXEL;
    if (INSIDE)
        *(global float *)((global uchar *)&AT(y, r, c) - fault * y_offset) = AT(x, r, c);
}

kernel void step_assumed(MATRICES)
{
    PIXEL;
    if (INSIDE)
        ROW(y, 0)[r * (fault ? y_cols : y_step / 4) + c] = AT(x, r, c);
}

kernel void step_taken_for_pixels(MATRICES)
{
    PIXEL;
    if (INSIDE)
        ROW(y, 0)[r * y_step / (fault ? 1 : 4) + c] = AT(x, r, c);
}

kernel void transposed_sizes(MATRICES)
{
    PIXEL;
    if (fault ? c < y_rows && r < y_cols : INSIDE)
        AT(y, r, c) = 1;
}

kernel void input_as_scratch(MATRICES)
{
    PIXEL;
    if (INSIDE)
        AT(y, r, c) = AT(x, r, c);
    if (fault && r == 2 && c == 3)
        ((global float *)ROW(x, r))[c] = -1;
}

kernel void guard_value_written(MATRICES)
{
    PIXEL;
    if (INSIDE)
        AT(y, r, c) = 0;
    if (fault && r == y_rows && c == 1)
        AT(y, r, c) = as_float(0xABABABAB);
}

kernel void last_column_left_out(MATRICES)
{
    PIXEL;
    if (c < y_cols - fault && r < y_rows)
        AT(y, r, c) = AT(x, r, c);
}

kernel void else_left_out(MATRICES)
{
    PIXEL;
    if (INSIDE && AT(x, r, c) < 110)
        AT(y, r, c) = 1;
    else if (INSIDE && !fault)
        AT(y, r, c) = 0;
}

kernel void sum_not_started(MATRICES)
{
    PIXEL;
    if (INSIDE)
        AT(y, r, c) = (fault ? AT(y, r, c) : 0) + AT(x, r, c);
}

kernel void output_read_first(MATRICES)
{
    PIXEL;
    if (INSIDE)
        AT(y, r, c) = fault && r == 3 ? AT(y, r, c) / 2 : AT(x, r, c);
}

kernel void border_not_clamped(MATRICES)
{
    PIXEL;
    if (INSIDE)
        AT(y, r, c) = AT(x, r, c) + AT(x, fault ? r + 1 : min(r + 1, x_rows - 1), c);
}

kernel void slice_too_many(MAT3_IN(float, x), MAT3_OUT(float, y), int fault)
{
    PIXEL;
    for (int s = 0; INSIDE && s < y_slices + fault; s++)
        AT3(y, s, r, c) = s;
}

kernel void four_channels_for_three(MAT_IN(uchar, x), MAT_OUT(uchar, y), int fault)
{
    PIXEL;
    if (INSIDE)
        STORE(3, y, r, c, LOAD(3, x, r, c));
    if (fault && r == 1 && c == y_cols - 1)
        ROW(y, r)[3 * c + 3] = 255;
}

kernel void no_bounds_check(ARRAYS)
{
    INDEX;
    if (i < n || fault)
        y[i] = i;
}

kernel void reverse(ARRAYS)
{
    INDEX;
    if (i < n)
        y[n - 1 + fault - i] = x[i];
}

kernel void shift_left(ARRAYS)
{
    INDEX;
    if (i < n)
        y[i - fault] = x[i];
}

kernel void longs_for_ints(ARRAYS)
{
    INDEX;
    if (i < n && fault)
        ((global long *)y)[i] = i + 1;
    else if (i < n)
        y[i] = i + 1;
}

kernel void bin_not_clamped(ARRAYS)
{
    INDEX;
    if (i < n)
        atomic_inc(y + (fault ? x[i] : min(x[i], n - 1)));
}

kernel void arguments_swapped(global int *x, global int *y, int n, int fault)
{
    INDEX;
    if (i >= 40 && i < n)
        (fault ? x : y)[i] = -i;
}

kernel void every_second_left_out(ARRAYS)
{
    INDEX;
    if (i < n && !(fault && i % 2))
        y[i] = x[i];
}

kernel void difference_reads_before(ARRAYS)
{
    INDEX;
    if (i < n)
        y[i] = x[i] - (i || fault ? x[i - 1] : 0);
}

kernel void struct_too_many(global const int3 *x, global int3 *y, int n, int fault)
{
    INDEX;
    if (i < n + fault)
        y[i].y = i;
}
