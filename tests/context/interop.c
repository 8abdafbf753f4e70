/* Living in another program: its OpenCL objects, its forks, its dlclose and its exit. */
#include "support/support.h"

#include <signal.h>

static cl_uint count_of_refs(cl_int (*get)(void *, cl_uint, size_t, void *, size_t *), void *object, cl_uint query)
{
    cl_uint count = 0;
    ck_assert_int_eq(get(object, query, sizeof count, &count, NULL), CL_SUCCESS);
    return count;
}

#define REFS(get, object, query) \
    count_of_refs((cl_int(*)(void *, cl_uint, size_t, void *, size_t *))(void (*)(void))(get), object, query)

TEST(the_callers_objects_are_adopted_and_given_back, "")
{
    cl_device_id device = clkiln_device_cl(KEEP(clkiln_device_new(NULL, &err)));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue own_queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 12, (int[]){1, 2, 3}, NULL);
    for (int round = 0; round < 2; round++) {
        ctx = KEEP(clkiln_context_adopt(context, NULL, round ? own_queue : NULL, NULL, &err));
        queue = round ? clkiln_context_queue(ctx) : KEEP(clkiln_queue_adopt(ctx, own_queue, &err));
        clkiln_mat *m = KEEP(
            clkiln_mat_adopt(ctx, buffer, CLKILN_MAT(.rows = 1, .cols = 2, .type = CLKILN_S32C1, .offset = 4), &err));
        clkiln_launch(
            queue,
            kernel_of("kernel void k(global int *m, int step, int offset) { m[offset / 4 + get_global_id(0)] *= 10; }",
                      NULL),
            CLKILN_LAUNCH(.over = m, CLKILN_ARGS(clkiln_arg_mat(m, CLKILN_NO_SIZE))), &err);
        ck_assert(clkiln_context_cl(ctx) == context && clkiln_queue_cl(queue) == own_queue &&
                  clkiln_mat_cl(m, &err) == buffer);
        clkiln_mat_adopt(ctx, buffer, CLKILN_MAT(.rows = 1, .cols = 3, .type = CLKILN_S32C1, .offset = 4), &err);
        assert_error(CLKILN_ERROR_INVALID, "out of range");
        release_all();
    }
    int values[3];
    ck_assert_int_eq(clEnqueueReadBuffer(own_queue, buffer, CL_TRUE, 0, 12, values, 0, NULL, NULL), CL_SUCCESS);
    assert_bytes(values, ((int[]){1, 200, 300}), 12);

    open_context(NULL);
    clkiln_mat_adopt(ctx, buffer, CLKILN_MAT(.rows = 1, .cols = 1), &err);
    assert_error(CLKILN_ERROR_INVALID, "another context");
    clkiln_queue_adopt(ctx, own_queue, &err);
    assert_error(CLKILN_ERROR_INVALID, "another context");

    /* PoCL's worker thread lets go of a finished command a moment after it reports it. */
    for (int wait = 0; wait < 1000 && REFS(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT) > 1; wait++)
        usleep(1000);
    ck_assert_uint_eq(REFS(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT), 1);
    clReleaseMemObject(buffer);
    for (int wait = 0; wait < 1000 && REFS(clGetCommandQueueInfo, own_queue, CL_QUEUE_REFERENCE_COUNT) > 1; wait++)
        usleep(1000);
    ck_assert_uint_eq(REFS(clGetCommandQueueInfo, own_queue, CL_QUEUE_REFERENCE_COUNT), 1);
    clReleaseCommandQueue(own_queue);
    ck_assert_uint_eq(REFS(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT), 1);
    clReleaseContext(context);
}

TEST(a_lent_buffer_never_returns_to_the_pool, "")
{
    clkiln_mat *m = clkiln_mat_ref(matrix(1, 4, CLKILN_U8C1, "abcd"));
    clkiln_context *kept = clkiln_context_ref(ctx);
    cl_mem buffer = clkiln_mat_cl(m, &err);
    clRetainMemObject(buffer);
    release_all();
    clkiln_mat_unref(m);
    ctx = KEEP(kept);
    matrix(1, 4, CLKILN_U8C1, "wxyz");
    char text[5] = "";
    clEnqueueReadBuffer(clkiln_queue_cl(clkiln_context_queue(ctx)), buffer, CL_TRUE, 0, 4, text, 0, NULL, NULL);
    clReleaseMemObject(buffer);
    ck_assert_str_eq(text, "abcd");
}

TEST(handles_of_two_contexts_do_not_mix, "")
{
    const char *text = RESULT_KERNEL " { *out = 5; }";
    clkiln_kernel *kernel = kernel_of(text, NULL);
    clkiln_mat *m = matrix(1, 1, CLKILN_S32C1, NULL);
    clkiln_event *event = KEEP(clkiln_queue_mark(queue, &err));
    ctx = KEEP(clkiln_context_new(NULL, &err));
    queue = clkiln_context_queue(ctx);
    ck_assert_int_eq(result_of(program_of(text, NULL)), 5);
    const clkiln_launch_desc *launch = CLKILN_LAUNCH(.over = m, CLKILN_ARGS(clkiln_arg_mat(m, CLKILN_PTR_ONLY)));
    clkiln_launch(queue, kernel, launch, &err);
    assert_error(CLKILN_ERROR_INVALID, "kernel k is of another context");
    clkiln_launch(queue, kernel_of(text, NULL), launch, &err);
    assert_error(CLKILN_ERROR_INVALID, "matrix is of another context");
    clkiln_queue_wait_for(queue, &event, 1, &err);
    assert_error(CLKILN_ERROR_INVALID, "of another context");
}

static void use_after_fork(int unused)
{
    alarm(20);
    clkiln_queue_finish(queue, &err);
    assert_error(CLKILN_ERROR_FORKED, "forked");
    clkiln_context_new(NULL, &err);
    assert_error(CLKILN_ERROR_FORKED, "forked");
    clkiln_current_context(&err);
    assert_error(CLKILN_ERROR_FORKED, "forked");
}

TEST(a_child_forked_after_first_use_gets_a_named_error, "")
{
    clkiln_program *program = program_of(RESULT_KERNEL " { *out = 5; }", NULL);
    result_of(program);
    ck_assert_int_eq(wait_for(start_process(use_after_fork, 0)), 0);
    ck_assert_int_eq(result_of(program), 5);
}
