/* Matrices in device memory.
 *
 * The pixel at (slice, row, col) lies offset + slice * slice_step + row * step + col * pixel size bytes into a buffer.
 * A view is a matrix that shares its parent's buffer and keeps it alive.
 *
 * A matrix with no pixels is valid, and work on it does nothing. But a call that is given pixels refuses a descriptor
 * with columns and no rows, or with several rows and no columns, since one was probably forgotten. That applies to
 * .data, to memory that is wrapped, to a buffer that is adopted, and to a matrix that is reshaped without a .step.
 */
#ifndef CLKILN_MAT_H
#define CLKILN_MAT_H

#include <clkiln/queue.h>
#include <clkiln/type.h>

CLKILN_BEGIN_DECLS

/* The shape is immutable. Queues put accesses to the pixels in order. */
typedef struct clkiln_mat clkiln_mat;

typedef struct clkiln_mat_desc {
    size_t struct_size;
    size_t rows, cols;
    size_t slices;     /* 0: the matrix is 2-D */
    clkiln_type type;  /* default: CLKILN_U8C1; for clkiln_mat_reshape, the parent's */
    size_t step;       /* bytes from row to row, in data and on the device; default: tightly packed */
    size_t slice_step; /* default: rows * step */
    size_t offset;     /* for clkiln_mat_reshape and clkiln_mat_adopt: bytes before the first pixel */
    const void *data;  /* copied before the call returns; without it the pixels are undefined */
} clkiln_mat_desc;
#define CLKILN_MAT(...) CLKILN_DESC(clkiln_mat_desc, __VA_ARGS__)

/* Steps and offsets must be multiples of one channel's size. */
CLKILN_API clkiln_mat *clkiln_mat_new(clkiln_context *context, const clkiln_mat_desc *desc, clkiln_error **error);
CLKILN_API clkiln_mat *clkiln_mat_ref(clkiln_mat *mat);
CLKILN_API void clkiln_mat_unref(clkiln_mat *mat);

/* A view of a rectangle, which must lie inside the matrix. In a 3-D matrix it takes that rectangle of every slice. */
CLKILN_API clkiln_mat *clkiln_mat_view(clkiln_mat *mat, size_t x, size_t y, size_t cols, size_t rows,
                                       clkiln_error **error);
/* The same, but filters and resampling read the parent's pixels around this view, and extrapolate a border only beyond
 * the parent. If the parent is such a view too, they read its parent's as well. They treat every other view as a
 * separate image. */
CLKILN_API clkiln_mat *clkiln_mat_view_in_parent(clkiln_mat *mat, size_t x, size_t y, size_t cols, size_t rows,
                                                 clkiln_error **error);
/* For such a view, returns the outermost parent and the view's position in it. For any other matrix, returns the matrix
 * itself and 0, 0. */
CLKILN_API clkiln_mat *clkiln_mat_surroundings(clkiln_mat *mat, size_t *x, size_t *y);
/* The first makes a 3-D view of some slices of a 3-D matrix. The second makes a 2-D view of one slice. */
CLKILN_API clkiln_mat *clkiln_mat_view_slices(clkiln_mat *mat, size_t first, size_t count, clkiln_error **error);
CLKILN_API clkiln_mat *clkiln_mat_view_slice(clkiln_mat *mat, size_t index, clkiln_error **error);
/* A view with any shape, type and steps. It must lie between the parent's first byte and its last. */
CLKILN_API clkiln_mat *clkiln_mat_reshape(clkiln_mat *mat, const clkiln_mat_desc *desc, clkiln_error **error);

CLKILN_API clkiln_context *clkiln_mat_context(const clkiln_mat *mat);
CLKILN_API clkiln_type clkiln_mat_type(const clkiln_mat *mat);
/* 2 or 3. */
CLKILN_API size_t clkiln_mat_dims(const clkiln_mat *mat);
CLKILN_API size_t clkiln_mat_rows(const clkiln_mat *mat);
CLKILN_API size_t clkiln_mat_cols(const clkiln_mat *mat);
/* 1 for a 2-D matrix. */
CLKILN_API size_t clkiln_mat_slices(const clkiln_mat *mat);
CLKILN_API size_t clkiln_mat_step(const clkiln_mat *mat);
CLKILN_API size_t clkiln_mat_slice_step(const clkiln_mat *mat);
CLKILN_API size_t clkiln_mat_offset(const clkiln_mat *mat);

typedef enum clkiln_overlap {
    CLKILN_APART = 0,   /* no byte is shared, though rows may interleave */
    CLKILN_SAME_PIXELS, /* each pixel of one is the same bytes in the other */
    CLKILN_OVERLAPPING,
} clkiln_overlap;

/* The answer is also correct for views, sub-buffers, and different buffers over the same host memory. */
CLKILN_API clkiln_overlap clkiln_mat_overlap(const clkiln_mat *a, const clkiln_mat *b);

/* These copy the pixels to or from host memory, after the queue's earlier work, and return when that is done. step is
 * the distance between rows in host memory, or 0 if they are tightly packed. Slices there are rows * step apart. The
 * bytes between rows are not changed on either side. */
CLKILN_API clkiln_status clkiln_mat_read(clkiln_queue *queue, clkiln_mat *mat, void *data, size_t step,
                                         clkiln_error **error);
CLKILN_API clkiln_status clkiln_mat_write(clkiln_queue *queue, clkiln_mat *mat, const void *data, size_t step,
                                          clkiln_error **error);

typedef struct clkiln_transfer_desc {
    size_t struct_size;
    size_t step, slice_step;   /* in host memory; default: tightly packed */
    clkiln_event *const *wait; /* the queue waits for these first */
    size_t wait_count;
    clkiln_event **event; /* receives a reference to the transfer's event */
} clkiln_transfer_desc;
#define CLKILN_TRANSFER(...) CLKILN_DESC(clkiln_transfer_desc, __VA_ARGS__)

/* These queue the transfer and return at once. Do not touch data until it is done. If data belongs to a
 * clkiln_host_mat, the transfer overlaps with kernels and runs at the bus's full speed. desc may be NULL. */
CLKILN_API clkiln_status clkiln_mat_read_async(clkiln_queue *queue, clkiln_mat *mat, void *data,
                                               const clkiln_transfer_desc *desc, clkiln_error **error);
CLKILN_API clkiln_status clkiln_mat_write_async(clkiln_queue *queue, clkiln_mat *mat, const void *data,
                                                const clkiln_transfer_desc *desc, clkiln_error **error);

/* Queues a copy between matrices of the same shape and type. They may overlap. */
CLKILN_API clkiln_status clkiln_mat_copy(clkiln_queue *queue, clkiln_mat *from, clkiln_mat *to, clkiln_error **error);

/* Queues a fill of every pixel. Give one value for all channels, or one for each. They are converted as in
 * clkiln_depth_convert. For a matrix of 64-bit integers, a double of magnitude 2^53 or more is refused, because it may
 * not be the integer that was meant. The last two functions give any such integer exactly. */
CLKILN_API clkiln_status clkiln_mat_fill(clkiln_queue *queue, clkiln_mat *mat, const double *values, size_t count,
                                         clkiln_error **error);
CLKILN_API clkiln_status clkiln_mat_fill_s64(clkiln_queue *queue, clkiln_mat *mat, const int64_t *values, size_t count,
                                             clkiln_error **error);
CLKILN_API clkiln_status clkiln_mat_fill_u64(clkiln_queue *queue, clkiln_mat *mat, const uint64_t *values, size_t count,
                                             clkiln_error **error);

CLKILN_END_DECLS
#endif
