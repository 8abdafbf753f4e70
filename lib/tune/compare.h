/* Deciding whether a variant has left the right pixels in a guarded buffer. */
#ifndef KILN_TUNE_COMPARE_H
#define KILN_TUNE_COMPARE_H

#include "tune/guarded-buffer.h"

#include <clkiln/tune.h>

/* What one guarded buffer is compared with. */
typedef struct kiln_baseline {
    const void *expected; /* the caller's packed pixels, or NULL */
    void *reference;      /* those of the reference variant, or NULL; owned */
    clkiln_mat *accepted; /* the whole buffer after the last correct run, if has_accepted */
    bool has_accepted;
} kiln_baseline;

/* Reads the buffer back. If it is wrong, message, which starts empty, says how. If there is nothing to compare the
 * pixels with, they become the reference. */
void kiln_compare_buffer(const kiln_guarded_buffer *s, kiln_baseline *baseline, clkiln_queue *queue,
                         const clkiln_rig_desc *desc, kiln_buffer *message, clkiln_error **error);

#endif
