/* A matrix that a kernel reads at any place; see kernels/skeletons/source.clh. */
#ifndef KILN_OPS_SOURCE_H
#define KILN_OPS_SOURCE_H

#include "ops/job.h"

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
} kiln_source;

/* Refuses a matrix that is 3-D or too large. */
bool kiln_check_plane(kiln_run *run, const char *name, const clkiln_mat *mat);
/* Points the source at a view and, if that says so, its parent; with a window, only at what it can reach. */
void kiln_source_open(kiln_run *run, kiln_source *source, clkiln_mat *view, const kiln_window *window);
/* Takes a copy if the output overlaps it. */
void kiln_source_protect(kiln_run *run, kiln_source *source, const clkiln_mat *output);
/* Adds the macros and KILN_SOURCE_PARAMETERS. */
/* Refuses one that has none, for an output that has. */
bool kiln_source_has_pixels(kiln_run *run, const kiln_source *source);
void kiln_job_add_source(kiln_job *job, const kiln_source *source);

#endif
