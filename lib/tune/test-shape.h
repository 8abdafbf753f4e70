/* The shapes on which a winner is checked: the swept matrices with other sizes, steps and offsets. */
#ifndef KILN_TUNE_TEST_SHAPE_H
#define KILN_TUNE_TEST_SHAPE_H

#include "tune/harness.h"

/* How the length of a side changes. */
typedef enum kiln_side_change {
    KILN_SAME,
    KILN_ONE_LESS,
    KILN_TWO_MORE,
    KILN_HALVED,  /* to a prime, which no block divides */
    KILN_DOUBLED, /* likewise */
    KILN_ROUNDED, /* up to a multiple of the usual blocks */
    KILN_TO_ONE,
    KILN_TO_FEW,
} kiln_side_change;

typedef struct kiln_test_shape {
    kiln_side_change sides[KILN_AXES]; /* of .over, and of those that follow it */
    bool is_mixed;                     /* every other side changes too, each to a length of its own */
    bool is_offset;                    /* every matrix is a view, with an offset and a step of its own */
    const void *const *expected;       /* as in a harness's descriptor */
} kiln_test_shape;

/* Writes why a harness's arguments cannot be resized, and nothing if they can. */
void kiln_why_not_resizable(const clkiln_rig *harness, const clkiln_variant *variant, kiln_buffer *reason);

/* The pixels are the old ones, cut or repeated. Only `expected` is borrowed. error must not be NULL. */
clkiln_rig *kiln_harness_for_shape(const clkiln_rig *harness, const kiln_test_shape *shape, clkiln_error **error);

#endif
