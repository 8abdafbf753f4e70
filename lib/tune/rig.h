#ifndef KILN_TUNE_RIG_H
#define KILN_TUNE_RIG_H

#include "tune/shape.h"
#include "tune/specimen.h"

struct clkiln_rig {
    kiln_refs refs;
    clkiln_rig_desc desc;
    kiln_launch_shape shape;
    const size_t *work; /* for one of the library's kernels, as in builtin.h; or NULL */
    clkiln_queue *queue;
    clkiln_kernel *differs;
    clkiln_mat *flags; /* an int for each specimen */
    clkiln_arg *args;
    clkiln_mat *over;
    kiln_specimen *specimens;
    size_t specimen_count;
    bool has_run; /* a variant that was right */
    double best_us;
};

/* desc is whole and has been checked. rooms has one for each argument, or is NULL. */
clkiln_rig *kiln_rig_new(clkiln_context *context, const clkiln_rig_desc *desc, const kiln_room *rooms,
                         clkiln_error **error);

/* As clkiln_rig_run, for a variant that need not be of the space. One that is not timed runs once. */
clkiln_status kiln_rig_try(clkiln_rig *rig, const clkiln_variant *variant, bool is_timed, clkiln_trial *trial,
                           clkiln_error **error);
/* Queues a variant on the matrices as they are. */
clkiln_status kiln_rig_launch(clkiln_rig *rig, const clkiln_variant *variant, clkiln_error **error);
void kiln_rig_restore(const clkiln_rig *rig, bool inputs_too, clkiln_error **error);

/* Runs the reference variant, unless one has run. */
clkiln_status kiln_rig_use_reference(clkiln_rig *rig, size_t reference, clkiln_error **error);
/* The next variant that runs will be the reference. */
void kiln_rig_forget_reference(clkiln_rig *rig);

#endif
