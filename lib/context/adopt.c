/* A context over the caller's cl_context. */
#include "context/context.h"

/* `list` receives the context's devices, and is the caller's to free. */
static clkiln_status choose_device(cl_context context, cl_command_queue queue, cl_device_id *device, kiln_buffer *list,
                                   clkiln_error **error)
{
    size_t size = 0;
    cl_int code = clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &size);
    cl_device_id *members = kiln_buffer_extend(list, size);
    if (code == CL_SUCCESS)
        code = members ? clGetContextInfo(context, CL_CONTEXT_DEVICES, size, members, NULL) : CL_OUT_OF_HOST_MEMORY;
    if (code == CL_SUCCESS && !*device && queue)
        code = clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), device, NULL);
    if (code != CL_SUCCESS)
        return KILN_CHECK_CL(error, code, "cannot adopt the cl_context");
    size_t count = size / sizeof(cl_device_id);
    if (!*device && count != 1)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the cl_context has %zu devices; pass the one to use", count);
    if (!*device)
        *device = members[0];
    for (size_t i = 0; i < count; i++)
        if (members[i] == *device)
            return CLKILN_OK;
    /* PoCL lists a sub-device's parent in its place, so the driver is left to judge those. */
    cl_device_id parent = NULL;
    clGetDeviceInfo(*device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, NULL);
    return parent ? CLKILN_OK : KILN_FAIL(error, CLKILN_ERROR_INVALID, "the device is not one of the cl_context's");
}

clkiln_context *clkiln_context_adopt(cl_context context, cl_device_id device, cl_command_queue queue,
                                     const clkiln_context_desc *desc, clkiln_error **error)
{
    clkiln_context_desc ours;
    if (KILN_ENTER_CL(error, context, "a cl_context") != CLKILN_OK || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK)
        return NULL;
    if (ours.device || ours.selector) {
        kiln_raise(error, CLKILN_ERROR_INVALID,
                   "an adopted context already has a device, so leave out .device and .selector");
        return NULL;
    }
    kiln_buffer list = {0};
    if (choose_device(context, queue, &device, &list, error) == CLKILN_OK)
        ours.device = kiln_device_from_id(device, error);
    kiln_buffer_free(&list);
    clkiln_context *adopted = ours.device ? kiln_context_make(&ours, context, queue, error) : NULL;
    clkiln_device_unref(ours.device);
    return adopted;
}
