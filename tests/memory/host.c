/* The caller's memory, mappings, pinned memory and images. PoCL has unified memory, and Oclgrind has not. */
#include "support/support.h"

static void double_it(clkiln_mat *m)
{
    clkiln_kernel *kernel = kernel_of("#include <clkiln/mat.clh>\nkernel void k(MAT_INOUT(int, m)) {\n"
                                      "    int c = get_global_id(0), r = get_global_id(1);\n"
                                      "    if (c < m_cols && r < m_rows) AT(m, r, c) *= 2;\n}",
                                      NULL);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, CLKILN_ARGS(m)), &err);
}

TEST(a_matrix_over_host_memory_goes_both_ways, "oclgrind")
{
    _Alignas(128) int memory[7] = {0, 1, 2, -1, 3, 4, -1};
    open_context(NULL);
    clkiln_mat *m =
        clkiln_mat_wrap(ctx, memory + 1, CLKILN_MAT(.rows = 2, .cols = 2, .type = CLKILN_S32C1, .step = 12), &err);
    memory[1] = 10;
    clkiln_mat_sync_device(queue, m, &err);
    double_it(m);
    clkiln_queue_finish(queue, &err);
    uint64_t unified = 0;
    clkiln_device_number(clkiln_context_device(ctx), CLKILN_PROPERTY_UNIFIED_MEMORY, &unified);
    ck_assert_int_eq(memory[1], unified ? 20 : 10);
    memory[3] = -2;
    clkiln_mat_sync_host(queue, m, &err);
    assert_bytes(memory, ((int[]){0, 20, 4, -2, 6, 8, -1}), sizeof memory);

    memory[5] = 50;
    clkiln_mat_sync_device(queue, m, &err);
    double_it(m);
    clkiln_mat *column = clkiln_mat_view(m, 0, 0, 1, 2, &err);
    clkiln_mat_fill(queue, column, &(double){7}, 1, &err);
    ck_assert_ptr_eq(clkiln_mat_map(queue, m, CLKILN_MAP_READ, &err), memory + 1);
    assert_bytes(memory, ((int[]){0, 7, 8, -2, 7, 100, -1}), sizeof memory);
    clkiln_mat_unref(column);
    clkiln_mat_unref(m);

    clkiln_mat_wrap(ctx, (char *)memory + 1, CLKILN_MAT(.rows = 1, .cols = 1, .type = CLKILN_S32C1), &err);
    assert_error(CLKILN_ERROR_INVALID, "misaligned");
    clkiln_mat_sync_host(queue, matrix(1, 1, CLKILN_U8C1, NULL), &err);
    assert_error(CLKILN_ERROR_INVALID, "clkiln_mat_read");
}

TEST(releasing_a_wrapped_matrix_waits_for_its_work, "")
{
    enum {
        SIDE = 2000
    };
    open_context(NULL);
    int *memory = calloc((size_t)SIDE * SIDE, sizeof *memory);
    clkiln_mat *m = clkiln_mat_wrap(ctx, memory, CLKILN_MAT(.rows = SIDE, .cols = SIDE, .type = CLKILN_S32C1), &err);
    for (int i = 0; i < 20; i++)
        double_it(m);
    clkiln_event *done = KEEP(clkiln_queue_mark(queue, &err));
    clkiln_mat_unref(m);
    free(memory); /* unmaps it, so a kernel that was still running would crash */
    ck_assert_int_eq(clkiln_event_wait(done, &err), CLKILN_OK);
}

TEST(a_view_maps_for_reading_and_writing, "oclgrind")
{
    clkiln_mat *whole = matrix(3, 3, CLKILN_S32C1, (int[]){1, 2, 3, 4, 5, 6, 7, 8, 9}),
               *view = KEEP(clkiln_mat_view(whole, 1, 1, 2, 2, &err));
    double_it(view);
    int *pixels = clkiln_mat_map(queue, view, CLKILN_MAP_READ_WRITE, &err);
    ck_assert(pixels[0] == 10 && pixels[4] == 18);
    pixels[1] = 0;
    double_it(whole);
    assert_error(CLKILN_ERROR_INVALID, "is mapped");
    clkiln_mat_unmap(queue, view, &err);
    assert_bytes(pixels_of(whole), ((int[]){1, 2, 3, 4, 10, 0, 7, 16, 18}), 9 * sizeof(int));

    pixels = clkiln_mat_map(queue, view, CLKILN_MAP_WRITE, &err);
    pixels[0] = pixels[1] = pixels[3] = pixels[4] = -1;
    clkiln_mat_unmap(queue, view, &err);
    assert_bytes(pixels_of(whole), ((int[]){1, 2, 3, 4, -1, -1, 7, -1, -1}), 9 * sizeof(int));
    clkiln_mat_unmap(queue, view, &err);
    assert_error(CLKILN_ERROR_INVALID, "not mapped");
}

TEST(pinned_memory_moves_asynchronously_between_queues, "oclgrind")
{
    open_context(NULL);
    const clkiln_mat_desc *shape =
        CLKILN_MAT(.rows = 2, .cols = 2, .type = CLKILN_S32C1, .step = 12, .data = (int[]){1, 2, 0, 3, 4});
    clkiln_host_mat *in = KEEP(clkiln_host_mat_new(ctx, shape, &err)),
                    *out = KEEP(clkiln_host_mat_new(ctx, shape, &err));
    clkiln_queue *bus = KEEP(clkiln_queue_new(ctx, NULL, &err));
    clkiln_mat *m = matrix(2, 2, CLKILN_S32C1, NULL);
    clkiln_event *sent = NULL, *fetched = NULL;
    size_t step = clkiln_host_mat_shape(in)->step;
    clkiln_mat_write_async(bus, m, clkiln_host_mat_data(in), CLKILN_TRANSFER(.step = step, .event = &sent), &err);
    clkiln_queue_wait_for(queue, (clkiln_event *[]){KEEP(sent)}, 1, &err);
    double_it(m);
    clkiln_event *doubled = KEEP(clkiln_queue_mark(queue, &err));
    clkiln_mat_read_async(bus, m, clkiln_host_mat_data(out),
                          CLKILN_TRANSFER(.step = step, .wait = &doubled, .wait_count = 1, .event = &fetched), &err);
    clkiln_event_wait(KEEP(fetched), &err);
    assert_ok();
    assert_bytes(clkiln_host_mat_data(out), ((int[]){2, 4, 0, 6, 8}), 5 * sizeof(int));
}

TEST(images_and_samplers_are_arguments, "oclgrind")
{
    clkiln_kernel *kernel =
        kernel_of("kernel void k(read_only image2d_t from, sampler_t s, write_only image2d_t to) {\n"
                  "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
                  "    write_imagef(to, at, read_imagef(from, s, convert_float2(at) + (float2)(1.0f, 0.5f)));\n}",
                  NULL);
    unsigned char bytes[3][3][4] = {[1][1] = {0, 255, 51, 0}, [1][2] = {255, 255, 153, 0}};
    clkiln_mat *view = KEEP(clkiln_mat_view(matrix(3, 3, CLKILN_U8C4, bytes), 1, 1, 2, 2, &err));
    clkiln_image *from = KEEP(clkiln_image_new_from_mat(queue, view, true, &err));
    clkiln_image *to = KEEP(clkiln_image_new(ctx, CLKILN_IMAGE(.rows = 2, .cols = 2, .type = CLKILN_F32C4), &err));
    clkiln_sampler *sampler = KEEP(clkiln_sampler_new(ctx, CLKILN_SAMPLER(.linear = true), &err));
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {2, 2}, CLKILN_ARGS(from, sampler, to)), &err);
    clkiln_mat *whole = matrix(2, 3, CLKILN_F32C4, (float[24]){9});
    clkiln_image_copy_to(queue, to, KEEP(clkiln_mat_view(whole, 1, 0, 2, 2, &err)), &err);
    const float *pixels = pixels_of(whole), expected[24] = {9, 0, 0, 0, 0.5F, 1, 0.4F, 0, 1, 1, 0.6F, 0};
    for (size_t i = 0; i < COUNT(expected); i++)
        ck_assert_float_eq_tol(pixels[i], expected[i], 0.01);

    clkiln_mat *cube = KEEP(
        clkiln_mat_new(ctx, CLKILN_MAT(.slices = 2, .rows = 2, .cols = 2, .type = CLKILN_U8C4, .data = bytes), &err));
    clkiln_image *volume = KEEP(clkiln_image_new_from_mat(queue, cube, false, &err));
    clkiln_mat_fill(queue, cube, &(double){1}, 1, &err);
    clkiln_image_copy_to(queue, volume, cube, &err);
    assert_bytes(pixels_of(cube), bytes, 32);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(volume, sampler, to)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "wants an image2d_t", "2x2x2 u8c4 image");
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(view, sampler, to)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "wants an image2d_t");
    clkiln_image_new(ctx, CLKILN_IMAGE(.rows = 2, .cols = 2, .type = CLKILN_U8C3), &err);
    assert_error(CLKILN_ERROR_UNSUPPORTED, "u8c3");
    clkiln_image_new(ctx, CLKILN_IMAGE(.rows = 2, .cols = 1 << 24, .type = CLKILN_U8C4), &err);
    assert_error(CLKILN_ERROR_LIMIT, "cols");
    clkiln_image_copy_from(queue, to, view, &err);
    assert_error(CLKILN_ERROR_INVALID, "u8c4 to 2x2 f32c4");
    clkiln_sampler_new(ctx, CLKILN_SAMPLER(.addressing = CLKILN_ADDRESS_REPEAT), &err);
    assert_error(CLKILN_ERROR_INVALID, "normalized");
}
