/* The harness, which the public API calls a rig. It runs a variant on guarded buffers, checks it and times it. */
#ifndef KILN_TUNE_HARNESS_H
#define KILN_TUNE_HARNESS_H

#include "base/hash.h"
#include "tune/compare.h"
#include "tune/shape.h"

struct clkiln_rig {
    kiln_refs refs;
    clkiln_rig_desc desc; /* its args and over are the guarded copies below */
    kiln_launch_shape shape;
    const size_t *work; /* for one of the library's kernels, as in builtin.h; or NULL */
    clkiln_queue *queue;
    clkiln_kernel *differs;
    clkiln_mat *flags; /* an int for each guarded buffer */
    clkiln_arg *args;
    clkiln_mat *over;
    clkiln_mat **views; /* for each argument, its matrix in a shared buffer, or NULL */
    kiln_guarded_buffer *buffers;
    size_t buffer_count;
    bool has_run; /* a correct variant */
    double best_us;
    kiln_hash args_hash; /* kept for check-cache.c */
    bool has_args_hash;
};

/* Reads a caller's descriptor, and fails if it or the context is incomplete. The caller frees *args. */
clkiln_status kiln_harness_desc_read(clkiln_rig_desc *ours, const clkiln_rig_desc *theirs, size_t arg_size, void **args,
                                     const clkiln_context *context, const char *function, clkiln_error **error);
/* Fails for arguments that no harness can take. */
clkiln_status kiln_harness_check_args(const clkiln_rig_desc *desc, clkiln_error **error);
/* desc has this version's size. capacities has one for each argument, or is NULL. */
clkiln_rig *kiln_harness_new(clkiln_context *context, const clkiln_rig_desc *desc, const kiln_capacity *capacities,
                             clkiln_error **error);

/* From here on, error must not be NULL. */

/* As clkiln_rig_run, for a variant that need not be of the space. One that is not timed runs once. */
clkiln_status kiln_harness_try(clkiln_rig *harness, const clkiln_variant *variant, bool is_timed, clkiln_trial *trial,
                               clkiln_error **error);
/* Queues a variant on the matrices as they are. */
void kiln_harness_launch(clkiln_rig *harness, const clkiln_variant *variant, clkiln_error **error);
void kiln_harness_restore(const clkiln_rig *harness, bool inputs_too, clkiln_error **error);

/* Fills a message of a public struct. A text that is too long is cut between two UTF-8 characters. */
void kiln_set_message(char *message, size_t size, const char *text);

/* Runs the reference variant, unless one has run. */
clkiln_status kiln_harness_use_reference(clkiln_rig *harness, size_t reference, clkiln_error **error);
/* The next variant that runs will be the reference. */
void kiln_harness_forget_reference(clkiln_rig *harness);

#endif
