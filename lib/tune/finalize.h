/* The steps that make a variant a stored winner: it is timed beside the winner that is already stored (its rival),
 * checked on each kind of shape, and written to the cache. In this file, error must not be NULL. */
#ifndef KILN_TUNE_FINALIZE_H
#define KILN_TUNE_FINALIZE_H

#include <clkiln/tune.h>

/* It holds no pointer, so that each step can be taken in another process. */
typedef struct kiln_finalization {
    clkiln_winner winner;
    size_t references[2]; /* the variants that it must agree with on other shapes, or CLKILN_NO_VARIANT */
    size_t step;
    uint64_t rival_id; /* 0 if there is no rival */
} kiln_finalization;

/* Call it until the winner is stored. may_crash says that this process is a worker, which can be lost. After an error
 * the harness can no longer be used, but if the step has advanced, a new harness can go on. */
void kiln_finalize_step(kiln_finalization *state, clkiln_rig *harness, bool may_crash, clkiln_error **error);
/* Whether the next step runs the winner on other shapes. */
bool kiln_finalize_is_checking(const kiln_finalization *state);
/* Records that the current step has failed, and moves to the next. Returns false if the step cannot be skipped. */
bool kiln_finalize_fail_step(kiln_finalization *state, clkiln_verdict verdict, const char *message);

/* Stores a variant for the shape of .over without running it. Fails if it has a rival. */
void kiln_finalize_untried(clkiln_context *context, const clkiln_rig_desc *desc, const clkiln_variant *variant,
                           clkiln_error **error);

#endif
