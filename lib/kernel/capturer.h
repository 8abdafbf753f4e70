/* Taking a capture from a device, in OpenCL's terms, so that it serves the library's launches and the layer's alike.
 *
 *   c = kiln_capturer_new(...);     then describe the grid and each argument
 *   kiln_capturer_begin(c, ...);    then queue the launch
 *   kiln_capturer_end(c, ...);
 *
 * The first trouble stops the rest, and becomes a warning at the end. The launch itself is never held back. */
#ifndef KILN_KERNEL_CAPTURER_H
#define KILN_KERNEL_CAPTURER_H

#include "context/capture-request.h"
#include "program/build.h"

typedef struct kiln_capture_region kiln_capture_region;

typedef struct kiln_capturer {
    clkiln_capture *capture; /* the caller fills its grid, and the arguments that no function below describes */
    const clkiln_arg *args;  /* the library's own, until the launch; NULL for the layer, whose kernels are no winners */
    clkiln_error *error;

    struct kiln_capturer *next;
    kiln_capture_request *request;
    const kiln_logger *logger;
    kiln_capture_region *regions; /* one for each argument */
    cl_command_queue queue;
    cl_event reads_done;
    int folder;
    bool is_deferred, is_written, is_cancelled, has_run;
} kiln_capturer;

/* For a launch that has taken the request. NULL, with a warning, if it has too many arguments or memory runs out. */
kiln_capturer *kiln_capturer_new(kiln_capture_request *request, const kiln_logger *logger, size_t arg_count);

/* Names an argument after its parameter, which may be NULL, and gives it a copy of the value, without any handle. */
kiln_captured_arg *kiln_capturer_set(kiln_capturer *c, size_t index, const kiln_param *param, clkiln_arg value);
/* These follow it. The kernel can reach so many bytes of a buffer from an offset on, which the argument's own offset
 * counts from. */
void kiln_capturer_set_buffer(kiln_capturer *c, size_t index, cl_mem buffer, size_t offset, size_t size);
void kiln_capturer_set_image(kiln_capturer *c, size_t index, cl_mem image);
void kiln_capturer_set_sampler(kiln_capturer *c, size_t index, cl_sampler sampler);
/* The reason follows the argument's name in a sentence. */
void kiln_capturer_refuse(kiln_capturer *c, size_t index, const char *reason);

typedef struct kiln_capture_order {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *wait;
    /* The queue may be held behind an event that the program sets later, so the capture is written when that happens.
     * Otherwise it is written before the launch, and survives a kernel that crashes. */
    bool must_not_wait;
} kiln_capture_order;

/* build may be NULL after an error. */
void kiln_capturer_begin(kiln_capturer *c, const kiln_build *build, kiln_capture_order order);

typedef enum kiln_launch_outcome {
    KILN_LAUNCH_QUEUED,
    KILN_LAUNCH_FAILED,  /* the capture is kept, without results */
    KILN_LAUNCH_INVALID, /* it does not count, and the next one is captured instead */
} kiln_launch_outcome;

/* Frees the capturer. */
void kiln_capturer_end(kiln_capturer *c, kiln_launch_outcome outcome);

#endif
