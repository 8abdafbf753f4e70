/* Tuning the library's own kernels. Every variant of those is right on every shape, so a winner is not checked on
 * others, and serves the whole size class of .over. A variant's per_item is the work of a whole work-group. */
#ifndef KILN_TUNE_BUILTIN_H
#define KILN_TUNE_BUILTIN_H

#include <clkiln/tune.h>

/* Fills a launch's grid from its work-group, for so many units of work along each axis. In all three, 0 is 1. */
static inline void kiln_builtin_grid(const size_t work[3], const size_t per_group[3], clkiln_launch_desc *launch)
{
    for (size_t axis = 0; axis < 3; axis++) {
        size_t groups = (work[axis] - (work[axis] > 0)) / (per_group[axis] + !per_group[axis]) + 1;
        launch->local[axis] += !launch->local[axis];
        launch->global[axis] = groups * launch->local[axis];
    }
}

/* As clkiln_sweep, on the grid for that work. It is refused if the cache is not written. */
clkiln_search *kiln_builtin_sweep(clkiln_context *context, const clkiln_rig_desc *rig, const size_t work[3],
                                  const clkiln_search_desc *search, clkiln_error **error);

/* As clkiln_winner_options. */
char *kiln_builtin_winner_options(clkiln_context *context, const char *name, clkiln_program_source *source,
                                  const char *options, clkiln_launch_desc *launch, clkiln_error **error);

#endif
