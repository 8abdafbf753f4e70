/* Wrapped memory with gaps between its rows, on a driver that keeps a copy of CL_MEM_USE_HOST_PTR memory, as OpenCL
 * allows and as Intel's for GPUs does. The linker puts these three functions before the real driver's, to make it one.
 */
#include "support/support.h"

__typeof__(clCreateBuffer) __real_clCreateBuffer, __wrap_clCreateBuffer;
__typeof__(clEnqueueMapBuffer) __real_clEnqueueMapBuffer, __wrap_clEnqueueMapBuffer;
__typeof__(clEnqueueUnmapMemObject) __real_clEnqueueUnmapMemObject, __wrap_clEnqueueUnmapMemObject;

static struct {
    char *host; /* the memory whose buffer is a copy */
    cl_mem buffer;
    size_t offset, written_size; /* of the mapping */
} copied;

cl_mem __wrap_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    if (!host || host != copied.host)
        return __real_clCreateBuffer(context, flags, size, host, code);
    return copied.buffer = __real_clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, code);
}

void *__wrap_clEnqueueMapBuffer(cl_command_queue q, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                                size_t size, cl_uint count, const cl_event *wait, cl_event *event, cl_int *code)
{
    if (buffer != copied.buffer)
        return __real_clEnqueueMapBuffer(q, buffer, blocks, flags, offset, size, count, wait, event, code);
    copied.offset = offset;
    copied.written_size = flags == CL_MAP_READ ? 0 : size;
    *code = flags == CL_MAP_WRITE_INVALIDATE_REGION
                ? CL_SUCCESS
                : clEnqueueReadBuffer(q, buffer, CL_TRUE, offset, size, copied.host + offset, count, wait, event);
    return copied.host + offset;
}

cl_int __wrap_clEnqueueUnmapMemObject(cl_command_queue q, cl_mem buffer, void *mapped, cl_uint count,
                                      const cl_event *wait, cl_event *event)
{
    if (buffer != copied.buffer)
        return __real_clEnqueueUnmapMemObject(q, buffer, mapped, count, wait, event);
    return copied.written_size ? clEnqueueWriteBuffer(q, buffer, CL_TRUE, copied.offset, copied.written_size, mapped,
                                                      count, wait, event)
                               : CL_SUCCESS;
}

/* The second case is the driver as it is. */
TEST_CASES(syncing_and_mapping_leave_the_gaps_between_rows_alone, "oclgrind", 2)
{
    char memory[] = "ab..cd..ef";
    copied.host = _i ? NULL : memory;
    open_context(NULL);
    clkiln_mat *m = clkiln_mat_wrap(ctx, memory, CLKILN_MAT(.rows = 3, .cols = 2, .step = 4), &err);
    clkiln_mat_write(queue, m, "ABCDEF", 0, &err);
    memory[2] = '1';
    clkiln_mat_sync_host(queue, m, &err);
    ck_assert_str_eq(memory, "AB1.CD..EF");

    memory[7] = '2';
    ck_assert_ptr_eq(clkiln_mat_map(queue, m, CLKILN_MAP_READ_WRITE, &err), memory);
    memory[4] = 'x';
    clkiln_mat_unmap(queue, m, &err);
    ck_assert_str_eq(memory, "AB1.xD.2EF");
    assert_bytes(pixels_of(m), "ABxDEF", 6);

    /* A view's gaps hold the other view's pixels, which are newer on the device. */
    clkiln_mat *left = clkiln_mat_view(m, 0, 0, 1, 3, &err), *right = clkiln_mat_view(m, 1, 0, 1, 3, &err);
    clkiln_mat_write(queue, right, "RST", 0, &err);
    memory[0] = 'y';
    clkiln_mat_sync_device(queue, left, &err);
    assert_bytes(pixels_of(m), "yRxSET", 6);
    clkiln_mat_unref(left);
    clkiln_mat_unref(right);
    clkiln_mat_unref(m);
}
