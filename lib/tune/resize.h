/* A rig like another, whose matrices have other sizes and steps. */
#ifndef KILN_TUNE_RESIZE_H
#define KILN_TUNE_RESIZE_H

#include "tune/rig.h"

/* What becomes of a side. */
typedef enum kiln_resizing {
    KILN_SAME,
    KILN_ONE_LESS,
    KILN_TWO_MORE,
    KILN_HALVED,  /* to a prime, which no block divides */
    KILN_DOUBLED, /* likewise */
    KILN_ROUNDED, /* up to a multiple of the usual blocks */
    KILN_TO_ONE,
    KILN_TO_FEW,
} kiln_resizing;

typedef struct kiln_resize {
    kiln_resizing sides[KILN_AXES]; /* of .over, and of those that follow it */
    bool is_mixed;                  /* every other side changes too, each to a length of its own */
    bool is_offset;                 /* every matrix is a view, with an offset and a step of its own */
    const void *const *expected;    /* as in a rig's descriptor */
} kiln_resize;

/* Writes why a rig's arguments cannot be resized, and nothing if they can. */
void kiln_why_not_resizable(const clkiln_rig *rig, const clkiln_variant *variant, kiln_buffer *reason);

/* The pixels are the old ones, cut or repeated. Only `expected` is borrowed. */
clkiln_rig *kiln_rig_resize(const clkiln_rig *rig, const kiln_resize *resize, clkiln_error **error);

#endif
