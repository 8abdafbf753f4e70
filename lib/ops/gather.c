#include "ops/gather.h"

#include "device/device.h"
#include "memory/scratch.h"

/* As in skeletons/last-group.clh. */
enum {
    LEAVE_PARTS = 1,
    GATHER = 2,
    BOTH_STEPS = 3
};

/* Another thread may launch on the queue between the two steps, so the parts cannot wait in the queue's scratch. */
static clkiln_mat *make_scratch(kiln_run *run, size_t size, bool is_zeroed)
{
    clkiln_mat *scratch = kiln_run_temporary(run, 1, size, CLKILN_U8C1);
    if (is_zeroed && !run->prepare.precompile)
        clkiln_mat_fill(run->queue, scratch, &(double){0}, 1, &run->error);
    return scratch;
}

static void launch_steps(kiln_run *run, kiln_job job, clkiln_mat *scratch, unsigned steps)
{
    /* Both steps together leave the scratch as it was, which a sweep then checks. */
    unsigned access = steps == BOTH_STEPS ? CLKILN_READ_ONLY : CLKILN_READ_WRITE;
    kiln_job_add(&job, clkiln_arg_mat(scratch, CLKILN_PTR_ONLY | CLKILN_REINTERPRET | access));
    kiln_job_add(&job, clkiln_arg_uint(steps));
    job.is_untunable |= steps != BOTH_STEPS;
    kiln_job_launch(run, &job);
}

void kiln_job_launch_and_gather(kiln_run *run, kiln_job *job, size_t counted_bytes)
{
    if (kiln_device_has_fence(clkiln_context_device(run->context))) {
        kiln_job_add_scratch(run, job);
        kiln_job_launch(run, job);
        return;
    }
    kiln_job_define(job, "KILN_TWO_LAUNCHES", 1);
    if (run->prepare.tune)
        launch_steps(run, *job, make_scratch(run, KILN_SCRATCH_BYTES, true), BOTH_STEPS);
    clkiln_mat *scratch = make_scratch(run, counted_bytes ? counted_bytes : KILN_SCRATCH_BYTES, counted_bytes > 0);
    launch_steps(run, *job, scratch, LEAVE_PARTS);
    if (!run->prepare.precompile)
        launch_steps(run, *job, scratch, GATHER);
}
