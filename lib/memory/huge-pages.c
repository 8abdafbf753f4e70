#include "memory/huge-pages.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    MIN_BYTES = 48 << 20 /* kernels were no faster on smaller buffers, and some were slower */
};

void kiln_ask_for_huge_pages(clkiln_context *context, cl_mem buffer, size_t size)
{
    const clkiln_device *device = context->device;
    if (size < MIN_BYTES || device->type != CLKILN_DEVICE_CPU ||
        !kiln_device_value(device, CLKILN_PROPERTY_UNIFIED_MEMORY))
        return;
    /* Mapping tells where the memory is. On a queue of its own it waits for no other work. */
    cl_command_queue queue = clCreateCommandQueue(context->id, device->id, 0, NULL);
    if (!queue)
        return;
    char *start =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, size, 0, NULL, NULL, NULL);
    if (start) {
        const size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)start % page;
        madvise(start + skipped, (size - skipped) / page * page, MADV_HUGEPAGE);
        clEnqueueUnmapMemObject(queue, buffer, start, 0, NULL, NULL);
    }
    clFinish(queue);
    clReleaseCommandQueue(queue);
}
