/* A rig's copy of one matrix, between guard bytes, and the judging of what a variant leaves in it. */
#ifndef KILN_TUNE_SPECIMEN_H
#define KILN_TUNE_SPECIMEN_H

#include "memory/mat.h"

#include <clkiln/tune.h>

#define KILN_POISON 0xCD

/* What a buffer must hold, if that is more than its matrix needs. */
typedef struct kiln_room {
    size_t step, span;
} kiln_room;

typedef struct kiln_specimen {
    size_t argument;
    kiln_room room;
    clkiln_mat *original;
    bool is_read, is_written;
    bool keeps_offset;       /* other arguments tell the kernel where the matrix is in its buffer */
    size_t size;             /* of the three buffers, a multiple of 16 */
    clkiln_mat *work, *view; /* what the kernel gets: the buffer, and the matrix in it */
    clkiln_mat *pristine;    /* the buffer before a run */
    clkiln_mat *accepted;    /* the buffer after the last run that was right, once has_accepted */
    bool has_accepted;
    clkiln_image *image;  /* for an image argument: what the kernel gets instead, whose pixels pass through view */
    const void *expected; /* packed pixels, or NULL */
    void *reference;      /* owned: those of the reference variant */
} kiln_specimen;

/* Free it either way. */
clkiln_status kiln_specimen_make(kiln_specimen *specimen, clkiln_queue *queue, bool needs_no_offset,
                                 clkiln_error **error);
/* The same for an image, which may be read and written. */
clkiln_status kiln_specimen_make_of_image(kiln_specimen *specimen, clkiln_queue *queue, clkiln_image *image,
                                          clkiln_error **error);
void kiln_specimen_free(kiln_specimen *specimen);

/* Reads the buffer back. If it is wrong, message, which starts empty, says how. If there is nothing to compare the
 * pixels with, they become the reference. */
clkiln_status kiln_specimen_judge(kiln_specimen *specimen, clkiln_queue *queue, const clkiln_rig_desc *desc,
                                  kiln_buffer *message, clkiln_error **error);

#endif
