/* Deciding whether a variant has left the right pixels in a guarded buffer. */
#ifndef KILN_TUNE_COMPARE_H
#define KILN_TUNE_COMPARE_H

#include "tune/guarded-buffer.h"

#include <clkiln/tune.h>

/* Reads the buffer back. If it is wrong, message, which starts empty, says how. If there is nothing to compare the
 * pixels with, they become the reference. */
void kiln_compare_buffer(kiln_guarded_buffer *s, clkiln_queue *queue, const clkiln_rig_desc *desc, kiln_buffer *message,
                         clkiln_error **error);

#endif
