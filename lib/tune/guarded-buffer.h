/* A copy of a kernel's matrix or image between guard bytes, which show whether the kernel wrote outside it. */
#ifndef KILN_TUNE_GUARDED_BUFFER_H
#define KILN_TUNE_GUARDED_BUFFER_H

#include "memory/guards.h"
#include "memory/mat.h"

#include <clkiln/arg.h>

#define KILN_POISON 0xCD /* fills an output before a run */

/* The row step and the span that a buffer must have room for, if they exceed its matrix's. */
typedef struct kiln_capacity {
    size_t step, span;
} kiln_capacity;

typedef struct kiln_guarded_buffer {
    size_t argument; /* the first one that passes this matrix or image */
    bool is_read, is_written;
    size_t size;             /* of work and initial, a multiple of 16 */
    clkiln_mat *work, *view; /* what the kernel gets: the buffer, and the matrix in it */
    clkiln_mat *initial;     /* the buffer before a run */
    clkiln_image *image;     /* the kernel gets this for an image argument, and its pixels are copied through view */

    /* What it is compared with. */
    const void *expected; /* the caller's packed pixels, or NULL */
    void *own_expected;   /* holds those, if they were put together for a shared buffer */
    void *reference;      /* those of the reference variant, or NULL; owned */
    clkiln_mat *accepted; /* the whole buffer after the last correct run, if has_accepted */
    bool has_accepted;
} kiln_guarded_buffer;

/* NULL unless the argument is a matrix or an image. */
const kiln_layout *kiln_layout_of_arg(const clkiln_arg *arg);
/* The first argument that passes the same matrix or image as this one. */
size_t kiln_first_alias(const clkiln_arg *args, size_t index);
/* The flags of a matrix over all the arguments that pass it: it is read-only or write-only if it is so in each. */
unsigned kiln_combined_flags(const clkiln_arg *args, size_t count, const clkiln_mat *mat);
/* All the bytes of the buffer that a matrix lies in, as one row. */
clkiln_mat *kiln_underlying_bytes(const clkiln_mat *mat, clkiln_error **error);
/* A new matrix with a copy of an image's pixels. */
clkiln_mat *kiln_image_pixels(clkiln_queue *queue, clkiln_image *image, clkiln_error **error);

/* Copies the matrix or image of args[index]. error must not be NULL. Free the buffer even if this fails. */
void kiln_guarded_buffer_init(kiln_guarded_buffer *buffer, clkiln_queue *queue, const clkiln_arg *args, size_t count,
                              size_t index, kiln_capacity capacity, clkiln_error **error);
void kiln_guarded_buffer_free(kiln_guarded_buffer *buffer);

/* Returns the packed pixels, for the caller to free. If a guard byte has changed, it says so in message and returns
 * NULL. */
unsigned char *kiln_guarded_buffer_read(const kiln_guarded_buffer *buffer, clkiln_queue *queue, kiln_buffer *message,
                                        clkiln_error **error);

bool kiln_is_poison(const void *bytes, size_t size);

#endif
