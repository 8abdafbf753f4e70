/* The skeletons of clkiln/stencil.h, as steps of a run. */
#ifndef KILN_OPS_STENCIL_H
#define KILN_OPS_STENCIL_H

#include "ops/pass.h"
#include "ops/source.h"

typedef struct kiln_stencil_extras {
    kiln_window window;          /* instead of the descriptor's width and height */
    const clkiln_mat_desc *size; /* of the outputs, if it is not the source's */
    size_t cost;                 /* operations for each value, if that is not about one for each tap */
    bool is_total;               /* the code is a WINDOW_TOTAL, which can be taken in turns */
} kiln_stencil_extras;

/* extras may be NULL. */
void kiln_stencil(kiln_run *run, const clkiln_stencil_desc *desc, const kiln_stencil_extras *extras);
/* With CLKILN_BORDER_DEFAULT the code must read nothing outside. */
void kiln_resample(kiln_run *run, const clkiln_resample_desc *desc);
void kiln_scan(kiln_run *run, const clkiln_scan_desc *desc);

/* For the first two. Each pass has one entry of a list. */
const kiln_term *kiln_find_source(kiln_run *run, const kiln_formula *formula);
/* Opens a pass's source, apart from its outputs. */
void kiln_pass_open_source(kiln_run *run, const kiln_pass *pass, kiln_source *source, const kiln_window *window);
/* Launches kernels/skeletons/resample.cl. */
void kiln_launch_resample(kiln_run *run, kiln_pass *pass, const kiln_source *source,
                          clkiln_interpolation interpolation);
/* What kernels/skeletons/weights.clh needs, for a source of this type. */
void kiln_job_define_blending(const kiln_run *run, kiln_job *job, clkiln_type type, clkiln_interpolation interpolation);
/* How many neighbours in a row a GPU's work-item takes, so that it stores whole words. */
static inline size_t kiln_gpu_lanes(size_t channels)
{
    return channels % 2 ? 4 : channels == 2 ? 2 : 1;
}

#endif
