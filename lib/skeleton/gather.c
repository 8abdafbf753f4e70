#include "skeleton/gather.h"

#include "device/device.h"
#include "memory/scratch.h"

/* As in skeletons/last-group.clh. */
enum {
    LEAVE_PARTS = 1,
    GATHER = 2,
    BOTH_STEPS = 3
};

static void add_steps(kiln_call *call, kiln_dispatch dispatch, clkiln_mat *scratch, unsigned steps)
{
    /* Both steps together leave the scratch as it was, which a sweep then checks. */
    unsigned access = steps == BOTH_STEPS ? CLKILN_READ_ONLY : CLKILN_READ_WRITE;
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(scratch, CLKILN_PTR_ONLY | CLKILN_REINTERPRET | access));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(steps));
    dispatch.is_untunable |= steps != BOTH_STEPS;
    dispatch.is_not_launched = steps == BOTH_STEPS;
    dispatch.repeats_program = steps == GATHER;
    kiln_add_dispatch(call, &dispatch);
}

void kiln_add_dispatch_and_gather(kiln_call *call, kiln_traversal *traversal, size_t counted_bytes)
{
    kiln_dispatch *dispatch = &traversal->dispatch;
    if (kiln_device_has_fence(clkiln_context_device(call->context))) {
        /* It is read-only in that a launch leaves it as it was. */
        kiln_dispatch_arg(dispatch, clkiln_arg_mat(NULL, CLKILN_PTR_ONLY | CLKILN_READ_ONLY | CLKILN_REINTERPRET));
        dispatch->takes_queue_scratch = true;
        kiln_add_dispatch(call, dispatch);
        return;
    }
    /* Another thread may launch on the queue between the two steps, so the parts cannot wait in the queue's scratch. */
    bool is_tuned = traversal->operands->will_be_tuned;
    clkiln_mat *scratch =
        kiln_temporary(call, 1, counted_bytes && !is_tuned ? counted_bytes : KILN_SCRATCH_BYTES, CLKILN_U8C1);
    kiln_dispatch_define(dispatch, "KILN_TWO_LAUNCHES", 1);
    if (counted_bytes || is_tuned)
        kiln_add_zero(call, scratch);
    if (is_tuned)
        add_steps(call, *dispatch, scratch, BOTH_STEPS);
    add_steps(call, *dispatch, scratch, LEAVE_PARTS);
    add_steps(call, *dispatch, scratch, GATHER);
}
