/* The OpenCL API, its errors, and what it demands of the whole process. */
#ifndef KILN_DEVICE_OPENCL_H
#define KILN_DEVICE_OPENCL_H

#include "base/error.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <clkiln/interop.h>
#include <stdatomic.h>

const char *kiln_cl_name(cl_int code);

/* Appends the code's name to the message. */
void kiln_raise_cl(clkiln_error **error, cl_int code, const char *format, ...) KILN_PRINTF(3, 4);

/* For a code that is in a variable: CLKILN_OK, or the error. */
#define KILN_CHECK_CL(error, code, ...) \
    ((code) == CL_SUCCESS ? CLKILN_OK : (kiln_raise_cl(error, code, __VA_ARGS__), kiln_cl_failure(code)))

static inline clkiln_status kiln_cl_failure(cl_int code)
{
    bool memory = code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return memory ? CLKILN_ERROR_MEMORY : CLKILN_ERROR_DRIVER;
}

/* An event that has failed counts as done. */
bool kiln_cl_event_is_done(cl_event id);

/* Drivers' threads do not survive fork, so in the child any call, even a release, may hang. */
extern atomic_bool kiln_is_forked_child;

static inline bool kiln_forked(void)
{
    return atomic_load_explicit(&kiln_is_forked_child, memory_order_relaxed);
}

/* KILN_ENTER for a call that reaches the driver. */
static inline clkiln_status kiln_enter_cl(clkiln_error **error, bool given, const char *function, const char *needs)
{
    clkiln_status status = kiln_enter(error, given, function, needs);
    if (status != CLKILN_OK || !kiln_forked())
        return status;
    return KILN_FAIL(
        error, CLKILN_ERROR_FORKED,
        "%.*s: this process was forked from one that had used OpenCL, and drivers do not work after a fork; "
        "fork before the first use, or call exec",
        kiln_public_name_length(function), function);
}
#define KILN_ENTER_CL(error, given, needs) kiln_enter_cl(error, given, __func__, needs)

/* Around asking for platforms and devices: while PoCL starts up in one thread, it tells others that it has no device.
 */
void kiln_discovery_begin(void);
void kiln_discovery_end(void);

#endif
