/* The fake driver's queues, memory and events. Every command is done as soon as it is queued. */
#include "driver/objects.h"

static void *create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties, cl_int *code)
{
    return fake_new(context, code);
}

static cl_int queue_info(cl_command_queue id, cl_command_queue_info what, size_t room, void *out, size_t *told)
{
    ENTER();
    if (what == CL_QUEUE_PROPERTIES)
        return ANSWER(cl_command_queue_properties, 0);
    return ANSWER(void *, what == CL_QUEUE_CONTEXT ? (void *)OBJECT(id)->parent : OBJECT(id)->device);
}

static void *create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    if (fake.memory_limit && !fake.allocates_lazily && fake.live_bytes + (long)size > fake.memory_limit)
        return fake_refuse(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    object *buffer = fake_new(context, code);
    if (buffer) {
        buffer->size = size;
        fake.live_bytes += (long)size;
    }
    return buffer;
}

static cl_int buffer_info(cl_mem id, cl_mem_info what, size_t room, void *out, size_t *told)
{
    ENTER();
    if (what == CL_MEM_TYPE)
        return ANSWER(cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    return what == CL_MEM_SIZE ? ANSWER(size_t, OBJECT(id)->size)
                               : ANSWER(void *, what == CL_MEM_CONTEXT ? OBJECT(id)->parent : NULL);
}

static void *create_image(cl_context context, cl_mem_flags flags, const void *format, const void *desc, void *host,
                          cl_int *code)
{
    return fake_new(context, code);
}

static void *create_sampler(cl_context context, cl_bool normalized, cl_uint addressing, cl_uint filter, cl_int *code)
{
    return fake_new(context, code);
}

static cl_int complete(cl_command_queue queue, cl_event *event)
{
    cl_int code = CL_SUCCESS;
    if (event)
        *event = fake_new(queue, &code);
    else
        ENTER();
    return code;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset, const size_t *global,
                     const size_t *local, cl_uint count, const cl_event *wait, cl_event *event)
{
    size_t items = 1;
    for (cl_uint axis = 0; axis < 3; axis++) {
        fake.global[axis] = axis < dims ? global[axis] : 1;
        fake.local[axis] = !local ? 0 : axis < dims ? local[axis] : 1;
        items *= fake.local[axis];
        if (local && fake.global[axis] % fake.local[axis])
            return CL_INVALID_WORK_GROUP_SIZE;
    }
    if (items > (fake.kernel_limit ? fake.kernel_limit : 256))
        return CL_INVALID_WORK_GROUP_SIZE;
    if (fake.memory_limit && fake.live_bytes > fake.memory_limit)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    fake.launches++;
    return complete(queue, event);
}

/* Commands differ here only in how many word-sized parameters stand between the queue and the event. */
typedef uintptr_t word;

static cl_int command_of_4(cl_command_queue queue, word a, word b, cl_event *event)
{
    return complete(queue, event);
}

static cl_int command_of_6(cl_command_queue queue, word a, word b, word c, word d, cl_event *event)
{
    return complete(queue, event);
}

static cl_int command_of_9(cl_command_queue queue, word a, word b, word c, word d, word e, word f, word g,
                           cl_event *event)
{
    return complete(queue, event);
}

static cl_int command_of_13(cl_command_queue queue, word a, word b, word c, word d, word e, word f, word g, word h,
                            word i, word j, word k, cl_event *event)
{
    return complete(queue, event);
}

static cl_int command_of_14(cl_command_queue queue, word a, word b, word c, word d, word e, word f, word g, word h,
                            word i, word j, word k, word l, cl_event *event)
{
    return complete(queue, event);
}

static void *map(cl_command_queue queue, cl_mem id, cl_bool blocking, cl_map_flags flags, size_t offset, size_t size,
                 cl_uint count, const cl_event *wait, cl_event *event, cl_int *code)
{
    *code = complete(queue, event);
    if (!OBJECT(id)->text)
        OBJECT(id)->text = calloc(OBJECT(id)->size, 1);
    return *code == CL_SUCCESS ? OBJECT(id)->text + offset : NULL;
}

static cl_int move(cl_command_queue queue, cl_mem id, cl_bool blocking, size_t offset, size_t size, void *host,
                   cl_uint count, const cl_event *wait, cl_event *event)
{
    fake.bytes_moved += (long)size;
    return complete(queue, event);
}

static cl_int succeed(void *handle)
{
    ENTER();
    return CL_SUCCESS;
}

static cl_int wait_for(cl_uint count, const cl_event *events)
{
    return succeed(NULL);
}

static cl_int event_info(cl_event id, cl_event_info what, size_t room, void *out, size_t *told)
{
    ENTER();
    return what == CL_EVENT_CONTEXT ? ANSWER(void *, OBJECT(id)->parent->parent) : ANSWER(cl_int, CL_COMPLETE);
}

static cl_int event_time(cl_event id, cl_profiling_info what, size_t room, void *out, size_t *told)
{
    ENTER();
    return ANSWER(cl_ulong, (cl_ulong)1000 * what);
}

void fake_add_commands(void)
{
    DISPATCH(clCreateCommandQueue, create_queue);
    DISPATCH(clGetCommandQueueInfo, queue_info);
    DISPATCH(clRetainCommandQueue, fake_retain);
    DISPATCH(clReleaseCommandQueue, fake_release);
    DISPATCH(clFlush, succeed);
    DISPATCH(clFinish, succeed);
    DISPATCH(clCreateBuffer, create_buffer);
    DISPATCH(clGetMemObjectInfo, buffer_info);
    DISPATCH(clCreateImage, create_image);
    DISPATCH(clRetainMemObject, fake_retain);
    DISPATCH(clReleaseMemObject, fake_release);
    DISPATCH(clCreateSampler, create_sampler);
    DISPATCH(clReleaseSampler, fake_release);
    DISPATCH(clEnqueueNDRangeKernel, launch);
    DISPATCH(clEnqueueMarkerWithWaitList, command_of_4);
    DISPATCH(clEnqueueBarrierWithWaitList, command_of_4);
    DISPATCH(clEnqueueUnmapMemObject, command_of_6);
    DISPATCH(clEnqueueReadBuffer, move);
    DISPATCH(clEnqueueWriteBuffer, move);
    DISPATCH(clEnqueueCopyBuffer, command_of_9);
    DISPATCH(clEnqueueFillBuffer, command_of_9);
    DISPATCH(clEnqueueCopyBufferToImage, command_of_9);
    DISPATCH(clEnqueueCopyImageToBuffer, command_of_9);
    DISPATCH(clEnqueueCopyBufferRect, command_of_13);
    DISPATCH(clEnqueueReadBufferRect, command_of_14);
    DISPATCH(clEnqueueWriteBufferRect, command_of_14);
    DISPATCH(clEnqueueMapBuffer, map);
    DISPATCH(clWaitForEvents, wait_for);
    DISPATCH(clGetEventInfo, event_info);
    DISPATCH(clGetEventProfilingInfo, event_time);
    DISPATCH(clRetainEvent, fake_retain);
    DISPATCH(clReleaseEvent, fake_release);
}
