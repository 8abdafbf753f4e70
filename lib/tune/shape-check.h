/* Checking a winner on shapes other than the one that was swept. */
#ifndef KILN_TUNE_SHAPE_CHECK_H
#define KILN_TUNE_SHAPE_CHECK_H

#include "tune/harness.h"

typedef struct kiln_shape_check {
    clkiln_rig *harness; /* its arguments can be resized, and number at most KILN_MAX_SHAPE_ARGS */
    const clkiln_variant *winner;
    const clkiln_variant *references[2]; /* to compare it with; each may be NULL */
    unsigned passed;                     /* the kinds that it has passed so far */
} kiln_shape_check;

/* If the winner is wrong on a shape of this kind, message, which starts empty, says where and how. error must not be
 * NULL. */
clkiln_status kiln_check_shape_kind(const kiln_shape_check *check, clkiln_shape_kind kind, kiln_buffer *message,
                                    clkiln_error **error);

#endif
