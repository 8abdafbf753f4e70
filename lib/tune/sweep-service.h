/* What a worker does for a sweep. Each request starts with its kind, and the rest is as follows.
 *
 *   prepare                        makes the harness, and has an empty reply
 *   build     variant*             compiles variants that share a build into the cache, and has an empty reply
 *   measure   trial, reference     the reply is the trial
 *   finalize  kiln_finalization    the reply is the same, one step further
 *
 * Only the worker that runs variants needs the arguments, so it asks the owner for them when it first does.
 */
#ifndef KILN_TUNE_SWEEP_SERVICE_H
#define KILN_TUNE_SWEEP_SERVICE_H

#include "worker/worker.h"

#include <clkiln/tune.h>

typedef enum kiln_sweep_request {
    KILN_SWEEP_PREPARE,
    KILN_SWEEP_BUILD,
    KILN_SWEEP_MEASURE,
    KILN_SWEEP_FINALIZE,
} kiln_sweep_request;

/* The owner's side of a sweep, and the `user` of its pool. A worker in the owner's process uses it directly. */
typedef struct kiln_sweep_owner {
    clkiln_context *context;
    clkiln_rig_desc desc;
    const size_t *work; /* for one of the library's kernels, as in builtin.h; or NULL */
} kiln_sweep_owner;

extern const kiln_service kiln_sweep_service;

/* The pool's setup message, and its kiln_answer_fn. */
void kiln_sweep_put_setup(kiln_buffer *out, const kiln_sweep_owner *owner, clkiln_error **error);
void kiln_sweep_answer(void *user, kiln_reader *question, kiln_buffer *answer);

/* Whether a worker could add anything to the cache by serving this request to build. It compiles nothing. */
bool kiln_sweep_needs_build(const kiln_sweep_owner *owner, const kiln_buffer *request);

#endif
