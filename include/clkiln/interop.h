/* Sharing OpenCL objects with the caller's own code.
 *
 * Adopting an object retains it, and the last unref releases it, so the caller's own reference is unaffected. The _cl
 * getters do not retain what they return.
 */
#ifndef CLKILN_INTEROP_H
#define CLKILN_INTEROP_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <clkiln.h>

CLKILN_BEGIN_DECLS

typedef struct clkiln_cl_program_desc {
    size_t struct_size;
    /* The devices to build for. Default: all of the context's. */
    const cl_device_id *devices;
    size_t device_count;
    /* Instead of a text: a file, several pieces, or headers in memory. */
    clkiln_program_source *source;
    /* The cache's folders and mode, the log callback and so on. It must have neither .device nor .selector. */
    const clkiln_context_desc *settings;
    /* On success these receive where the program came from, and the compiler's warnings for the first device. Free the
     * log with clkiln_free. */
    clkiln_origin *origin;
    char **log;
} clkiln_cl_program_desc;
#define CLKILN_CL_PROGRAM(...) CLKILN_DESC(clkiln_cl_program_desc, __VA_ARGS__)

/* Replaces clCreateProgramWithSource and clBuildProgram with one call that goes through the cache. It returns a built
 * program of the caller's context, which the caller releases with clReleaseProgram. clkiln keeps no reference to
 * either. options and desc may be NULL. The headers of a text are looked for in the working folder, and then in the -I
 * folders.
 *
 * If the source does not compile, the result is NULL, and clkiln_error_build_log has the compiler's messages.
 *
 * A cached program is made from a binary, so the driver need not report its source, its log or the names and types of
 * its kernels' parameters. */
CLKILN_API cl_program clkiln_cl_program_new(cl_context context, const char *text, const char *options,
                                            const clkiln_cl_program_desc *desc, clkiln_error **error);
/* Adds to the cache entries of those programs the code that the driver has compiled for their launches so far. This
 * also happens when the process exits, so only a process that may be killed, or that ends with _exit, needs to call it.
 * It never compiles, and does not wait for queued work. */
CLKILN_API void clkiln_cl_flush_cache(void);

/* queue becomes the default queue, and must be an in-order queue. If it is NULL, one is made. device may be NULL if
 * queue is given or the context has only one device. desc may be NULL, and must have neither .device nor .selector. */
CLKILN_API clkiln_context *clkiln_context_adopt(cl_context context, cl_device_id device, cl_command_queue queue,
                                                const clkiln_context_desc *desc, clkiln_error **error);
/* The adopted object must belong to the context's cl_context. */
CLKILN_API clkiln_queue *clkiln_queue_adopt(clkiln_context *context, cl_command_queue queue, clkiln_error **error);
CLKILN_API clkiln_event *clkiln_event_adopt(clkiln_context *context, cl_event event, clkiln_error **error);
/* desc gives the shape, and its .offset says where in the buffer the matrix starts. */
CLKILN_API clkiln_mat *clkiln_mat_adopt(clkiln_context *context, cl_mem buffer, const clkiln_mat_desc *desc,
                                        clkiln_error **error);

CLKILN_API cl_device_id clkiln_device_cl(const clkiln_device *device);
CLKILN_API cl_context clkiln_context_cl(const clkiln_context *context);
CLKILN_API cl_command_queue clkiln_queue_cl(const clkiln_queue *queue);
CLKILN_API cl_event clkiln_event_cl(const clkiln_event *event);
CLKILN_API cl_program clkiln_program_cl(const clkiln_program *program);
CLKILN_API cl_mem clkiln_image_cl(const clkiln_image *image);
/* Returns the whole buffer, of which the matrix may be a view, or NULL for an empty matrix or after an error. The first
 * call may wait for earlier work on the buffer. From then on the buffer is never reused for another matrix. */
CLKILN_API cl_mem clkiln_mat_cl(clkiln_mat *mat, clkiln_error **error);

CLKILN_END_DECLS
#endif
