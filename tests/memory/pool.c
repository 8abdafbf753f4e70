#include "support/support.h"

static clkiln_mat *temporary(size_t bytes)
{
    return clkiln_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = bytes), &err);
}

TEST(the_pool_reuses_buffers_within_its_bound, "")
{
    fake_state *fake = use_fake_driver();
    open_context(CLKILN_CONTEXT(.pool_limit = 1 << 20));
    for (size_t i = 0; i < 100; i++)
        clkiln_mat_unref(temporary(100000 - i));
    ck_assert(COUNTED(BUFFERS) == 1 && COUNTED(POOL_HITS) == 99);
    for (int i = 0; i < 1000; i++) {
        clkiln_mat_unref(temporary(1 + random_below(1 << 21)));
        ck_assert(fake->live_bytes <= 1 << 20 && (uint64_t)fake->live_bytes == COUNTED(POOL_BYTES));
    }
    clkiln_context_trim(ctx);
    ck_assert_int_eq(fake->live_bytes, 0);
}

TEST_CASES(the_pool_gives_memory_back_before_an_allocation_fails, "", 2)
{
    fake_state *fake = use_fake_driver();
    fake->memory_limit = 1 << 20;
    fake->allocates_lazily = _i;
    clkiln_kernel *kernel = kernel_of("kernel void k(global uchar* m) {}", NULL);
    clkiln_mat_unref(temporary(600000));
    for (int i = 0; i < 2; i++) {
        clkiln_mat *large = KEEP(temporary(800000));
        clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(clkiln_arg_mat(large, CLKILN_PTR_ONLY))),
                      &err);
    }
    ck_assert_int_eq(fake->launches, 1);
    assert_error(CLKILN_ERROR_MEMORY, "CL_MEM_OBJECT_ALLOCATION_FAILURE");
}

TEST(a_buffer_passes_between_queues_only_after_its_work, "")
{
    open_context(NULL);
    clkiln_queue *second = KEEP(clkiln_queue_new(ctx, NULL, &err));
    cl_event gate = clCreateUserEvent(clkiln_context_cl(ctx), NULL);
    clkiln_queue_wait_for(queue, (clkiln_event *[]){KEEP(clkiln_event_adopt(ctx, gate, &err))}, 1, &err);
    clkiln_mat *old = temporary(64);
    clkiln_mat_fill(queue, old, &(double){1}, 1, &err);
    clkiln_mat_unref(old);

    /* Making a matrix from data does not wait behind the gate. */
    ck_assert(matrix(1, 64, CLKILN_U8C1, (char[64]){0}) && COUNTED(POOL_HITS) == 0);
    clkiln_mat *fresh = KEEP(temporary(64));
    ck_assert_uint_eq(COUNTED(POOL_HITS), 1);
    clkiln_mat_fill(second, fresh, &(double){2}, 1, &err);
    clkiln_event *filled = KEEP(clkiln_queue_mark(second, &err));
    usleep(100000);
    ck_assert(!clkiln_event_is_done(filled));
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    clkiln_event_wait(filled, &err);
    ck_assert_int_eq(*(char *)pixels_of(fresh), 2);
}

/* The fake is a discrete device, so these go through the staging threads. */
TEST(staging_threads_move_every_piece_once, "threads")
{
    fake_state *fake = use_fake_driver();
    open_context(NULL);
    char *host = KEEP(calloc(20, 1 << 20));
    clkiln_mat *m = KEEP(temporary(20 << 20));
    for (int round = 0; round < 20; round++) {
        fake->bytes_moved = 0;
        clkiln_mat_write(queue, m, host, 0, &err);
        clkiln_mat_read(queue, m, host, 0, &err);
        ck_assert_int_eq(fake->bytes_moved, 40 << 20);
    }
    release_all();
    ck_assert_int_eq(fake->live_objects, 0);
}

/* With the pool, and with none. */
TEST_CASES(launches_with_temporaries_and_no_wait_level_off, "plain", 2)
{
    open_context(CLKILN_CONTEXT(.pool_limit = _i ? 1 : 0));
    clkiln_kernel *kernel = kernel_of("kernel void k(global int *scratch, global int *count) {\n"
                                      "    for (int i = 0; i < 16384; i += 16) scratch[i] = i;\n"
                                      "    ++*count;\n}",
                                      NULL);
    clkiln_mat *count = matrix(1, 1, CLKILN_S32C1, &(int){0});
    size_t early = 0, peak = 0;
    /* Rusticl's CPU device takes 0.3 ms for each launch. With no bound, half as many would still exceed both limits. */
    const int launches = driver_is(RUSTICL) ? 50000 : 100000;
    for (int i = 0; i < launches; i++) {
        clkiln_mat *scratch = clkiln_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = 16384, .type = CLKILN_S32C1), &err);
        clkiln_launch(queue, kernel,
                      CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(clkiln_arg_mat(scratch, CLKILN_PTR_ONLY),
                                                               clkiln_arg_mat(count, CLKILN_PTR_ONLY))),
                      &err);
        clkiln_mat_unref(scratch);
        size_t now = i % 1000 ? 0 : resident_bytes();
        *(i < 20000 ? &early : &peak) = now > (i < 20000 ? early : peak) ? now : i < 20000 ? early : peak;
    }
    ck_assert_int_eq(*(int *)pixels_of(count), launches);
    /* With no bound, the 80,000 later temporaries would take 5 GiB, and their commands alone 40 MiB. */
    ck_assert_uint_lt(peak, early + ((size_t)(_i ? 300 : 16) << 20));
}
