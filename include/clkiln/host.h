/* Pixels that the host can reach: the caller's own memory, mappings, and pinned memory. */
#ifndef CLKILN_HOST_H
#define CLKILN_HOST_H

#include <clkiln/mat.h>

CLKILN_BEGIN_DECLS

/* Makes a matrix over the caller's memory, laid out as desc says. desc must not have .data. A device with unified
 * memory works in that memory directly. Any other device gets a copy when the matrix is first used.
 *
 * The memory must outlive the matrix and its views, and releasing the last of them waits for the work that uses it.
 * With the two calls below, the same code is correct on both kinds of device. Neither they nor mapping change the bytes
 * between rows.
 */
CLKILN_API clkiln_mat *clkiln_mat_wrap(clkiln_context *context, void *data, const clkiln_mat_desc *desc,
                                       clkiln_error **error);
/* Waits for the queue, and brings the device's changes to these pixels into the caller's memory. */
CLKILN_API clkiln_status clkiln_mat_sync_host(clkiln_queue *queue, clkiln_mat *mat, clkiln_error **error);
/* Brings the caller's changes to these pixels to the device. */
CLKILN_API clkiln_status clkiln_mat_sync_device(clkiln_queue *queue, clkiln_mat *mat, clkiln_error **error);

typedef enum clkiln_map_access {
    CLKILN_MAP_READ = 1,
    CLKILN_MAP_WRITE = 2, /* without READ, the pixels start undefined, and all of them must be written */
    CLKILN_MAP_READ_WRITE = 3,
} clkiln_map_access;

/* Waits for the queue, and returns the address of the first pixel. The steps are those of the matrix. A handle has one
 * mapping at a time, and only one thread may use it meanwhile. Other work on its buffer is refused until it is unmapped
 * or released. An empty matrix cannot be mapped. */
CLKILN_API void *clkiln_mat_map(clkiln_queue *queue, clkiln_mat *mat, clkiln_map_access access, clkiln_error **error);
CLKILN_API clkiln_status clkiln_mat_unmap(clkiln_queue *queue, clkiln_mat *mat, clkiln_error **error);

/* Pinned (page-locked) host memory in the shape of a matrix, for transfers at the bus's full speed. Making one is slow,
 * so keep it. Releasing it waits for the context's queues. The shape is immutable. */
typedef struct clkiln_host_mat clkiln_host_mat;

CLKILN_API clkiln_host_mat *clkiln_host_mat_new(clkiln_context *context, const clkiln_mat_desc *desc,
                                                clkiln_error **error);
CLKILN_API clkiln_host_mat *clkiln_host_mat_ref(clkiln_host_mat *mat);
CLKILN_API void clkiln_host_mat_unref(clkiln_host_mat *mat);
CLKILN_API void *clkiln_host_mat_data(const clkiln_host_mat *mat);
/* Its shape, with every default filled in and no .data. */
CLKILN_API const clkiln_mat_desc *clkiln_host_mat_shape(const clkiln_host_mat *mat);

CLKILN_END_DECLS
#endif
