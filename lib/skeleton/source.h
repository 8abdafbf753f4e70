/* A matrix that a kernel reads at any location; see kernels/skeletons/source.clh. */
#ifndef KILN_SKELETON_SOURCE_H
#define KILN_SKELETON_SOURCE_H

#include "skeleton/dispatch.h"

#include <clkiln/stencil.h>

typedef struct kiln_window {
    size_t left, right, above, below;
} kiln_window;

static inline kiln_window kiln_window_of(size_t width, size_t height)
{
    return (kiln_window){width / 2, (width - 1) / 2, height / 2, (height - 1) / 2};
}

typedef struct kiln_source {
    clkiln_mat *pixels; /* all that may be read */
    long x, y;          /* of the first output among them */
    clkiln_border border;
    double fill[4];
    clkiln_depth fill_depth;   /* as in kiln_skeleton_params */
    clkiln_type computed_type; /* if stages of a fused formula compute its pixels; `pixels` then only has their size */
} kiln_source;

/* Refuses a matrix that is 3-D or too large. */
bool kiln_check_plane(kiln_call *call, const char *name, const clkiln_mat *mat);
/* Points the source at a view and, if that says so, its parent; with a window, only at what it can reach. */
void kiln_source_open(kiln_call *call, kiln_source *source, clkiln_mat *view, const kiln_window *window);
/* Takes a copy if the output overlaps it. */
void kiln_source_protect(kiln_call *call, kiln_source *source, const clkiln_mat *output);
/* Refuses an empty source. Call it only if the output has pixels. */
bool kiln_source_has_pixels(kiln_call *call, const kiln_source *source);
clkiln_type kiln_source_type(const kiln_source *source);
/* Adds the macros for kernels/skeletons/source.clh. The second also adds the arguments for KILN_SOURCE_PARAMETERS. */
void kiln_define_source(kiln_dispatch *dispatch, const kiln_source *source);
void kiln_dispatch_source(kiln_dispatch *dispatch, const kiln_source *source);

#endif
