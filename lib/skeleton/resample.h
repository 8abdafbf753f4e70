/* What the resample skeleton shares with the stencil, which falls back to its kernel, and with resizing. */
#ifndef KILN_SKELETON_RESAMPLE_H
#define KILN_SKELETON_RESAMPLE_H

#include "skeleton/traversal.h"

/* Refuses a formula that lacks one source and an output. */
const kiln_term *kiln_find_source(kiln_call *call, const kiln_formula *formula);
/* Opens the source of a traversal, which has one entry of a list, and copies it if an output overlaps it. */
void kiln_traversal_open_source(kiln_call *call, const kiln_traversal *traversal, kiln_source *source,
                                const kiln_window *window);
/* Dispatches kernels/skeletons/resample.cl. */
void kiln_add_resample_dispatch(kiln_call *call, kiln_traversal *traversal, const kiln_source *source,
                                clkiln_interpolation interpolation);
/* What kernels/skeletons/weights.clh needs, for a source of this type. */
void kiln_dispatch_define_blending(const kiln_call *call, kiln_dispatch *dispatch, clkiln_type type,
                                   clkiln_interpolation interpolation);
/* All that kernels/skeletons/interpolate.clh needs, for a resample stage among tiles. */
void kiln_define_sampling(const kiln_call *call, kiln_dispatch *dispatch, const kiln_source *source,
                          clkiln_interpolation interpolation, bool is_computed);
/* Whether the matrix is large enough for the fast path to read it as it is. */
bool kiln_has_room_for_taps(const clkiln_mat *mat);
/* How many neighbours in a row a GPU's work-item takes, so that it stores whole words. */
static inline size_t kiln_gpu_lanes(size_t channels)
{
    return channels % 2 ? 4 : channels == 2 ? 2 : 1;
}

#endif
