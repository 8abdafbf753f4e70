/* Matrices that have different buffers and the same bytes. */
#include "support/support.h"

enum {
    ROW = 4096, /* a multiple of every device's alignment for sub-buffers */
    ROWS = 8
};

static clkiln_mat *adopt_rows(cl_mem parent, size_t first, size_t rows)
{
    cl_int code = CL_SUCCESS;
    cl_mem part =
        clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){first * ROW, rows * ROW}, &code);
    ck_assert_int_eq(code, CL_SUCCESS);
    clkiln_mat *mat = KEEP(clkiln_mat_adopt(ctx, part, CLKILN_MAT(.rows = rows, .cols = ROW), &err));
    clReleaseMemObject(part);
    return mat;
}

TEST_CASES(a_buffer_overlaps_its_sub_buffers, "oclgrind", 2)
{
    unsigned char *before = random_bytes((size_t)ROWS * ROW);
    clkiln_mat *whole = matrix(ROWS, ROW, CLKILN_U8C1, before);
    cl_mem buffer = clkiln_mat_cl(whole, &err);
    clkiln_mat *top = KEEP(clkiln_mat_adopt(ctx, buffer, CLKILN_MAT(.rows = 6, .cols = ROW), &err));
    clkiln_mat *low = adopt_rows(buffer, 2, 6);
    ck_assert_int_eq(clkiln_mat_overlap(top, low), CLKILN_OVERLAPPING);
    ck_assert_int_eq(clkiln_mat_overlap(adopt_rows(buffer, 7, 1), low), CLKILN_OVERLAPPING);
    ck_assert_int_eq(clkiln_mat_overlap(adopt_rows(buffer, 6, 2), top), CLKILN_APART);
    ck_assert_int_eq(clkiln_mat_overlap(KEEP(clkiln_mat_view(whole, 0, 2, ROW, 6, &err)), low), CLKILN_SAME_PIXELS);

    if (_i)
        clkiln_mat_copy(queue, top, low, &err);
    else
        clkiln_flip(queue, top, CLKILN_FLIP_VERTICAL, &low, &err);
    const unsigned char *after = pixels_of(low);
    for (size_t row = 0; row < 6; row++)
        assert_bytes(after + row * ROW, before + (_i ? row : 5 - row) * ROW, ROW);
}

TEST(buffers_over_the_same_host_memory_overlap, "pocl")
{
    const size_t size = (size_t)ROWS * ROW;
    unsigned char *before = random_bytes(size), *memory = memcpy(aligned_alloc(ROW, size), before, size);
    open_context(NULL);
    KEEP(memory);
    cl_mem buffer = clCreateBuffer(clkiln_context_cl(ctx), CL_MEM_USE_HOST_PTR, size, memory, NULL);
    clkiln_mat *top = clkiln_mat_wrap(ctx, memory, CLKILN_MAT(.rows = 3, .cols = ROW - 1, .step = ROW), &err);
    clkiln_mat *low = clkiln_mat_wrap(ctx, memory + ROW, CLKILN_MAT(.rows = 3, .cols = ROW - 1, .step = ROW), &err);
    ck_assert_int_eq(clkiln_mat_overlap(top, adopt_rows(buffer, 2, 2)), CLKILN_OVERLAPPING);
    ck_assert_int_eq(clkiln_mat_overlap(top, adopt_rows(buffer, 3, 2)), CLKILN_APART);
    clkiln_mat_copy(queue, top, low, &err);
    clkiln_mat_sync_host(queue, low, &err);
    for (size_t row = 0; row < 3; row++)
        assert_bytes(memory + (row + 1) * ROW, before + row * ROW, ROW - 1);
    clkiln_mat_unref(top);
    clkiln_mat_unref(low);
    clReleaseMemObject(buffer);
}

TEST(overlap_is_told_by_the_byte, "")
{
    clkiln_mat *parent = matrix(1, 400, CLKILN_U8C1, NULL);
    size_t seen[3] = {0};
    for (int round = 0; round < 3000; round++) {
        clkiln_mat *mats[2];
        unsigned char owners[400] = {0};
        bool is_shared = false;
        for (int i = 0; i < 2; i++) {
            size_t slices = random_below(3), rows = 1 + random_below(3), cols = 1 + random_below(3),
                   step = cols + random_below(5);
            size_t slice_step = slices ? rows * step + random_below(9) : 0, offset = random_below(14);
            mats[i] = clkiln_mat_reshape(parent,
                                         CLKILN_MAT(.slices = slices, .rows = rows, .cols = cols, .step = step,
                                                    .slice_step = slice_step, .offset = offset),
                                         &err);
            for (size_t at = 0; at < (slices + !slices) * rows * cols; at++)
                is_shared |=
                    ++owners[offset + at / (rows * cols) * slice_step + at / cols % rows * step + at % cols] == 2;
        }
        clkiln_overlap overlap = clkiln_mat_overlap(mats[0], mats[1]);
        ck_assert_int_eq(overlap != CLKILN_APART, is_shared);
        ck_assert(overlap != CLKILN_SAME_PIXELS || !memchr(owners, 1, sizeof owners));
        seen[overlap]++;
        clkiln_mat_unref(mats[0]);
        clkiln_mat_unref(mats[1]);
    }
    ck_assert(seen[CLKILN_APART] && seen[CLKILN_SAME_PIXELS] && seen[CLKILN_OVERLAPPING]);
}
