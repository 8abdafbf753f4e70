#include "context/recorder.h"

#include <pthread.h>

bool kiln_recorder_attach(kiln_recorder_slot *slot, kiln_recorder *recorder)
{
    if (!atomic_compare_exchange_strong(&slot->thread, &(uintptr_t){0}, (uintptr_t)pthread_self()))
        return false;
    slot->recorder = recorder;
    return true;
}

void kiln_recorder_discard(kiln_recorder_slot *slot)
{
    if (!slot->thread)
        return;
    kiln_recorder *recorder = slot->recorder;
    slot->recorder = NULL;
    slot->thread = 0;
    recorder->destroy(recorder);
}

kiln_recorder *kiln_own_recorder(const kiln_recorder_slot *slot)
{
    return slot->thread == (uintptr_t)pthread_self() ? slot->recorder : NULL;
}

clkiln_status kiln_recorder_refuse(const kiln_recorder_slot *slot, const char *function, clkiln_error **error)
{
    const kiln_recorder *recorder = kiln_own_recorder(slot);
    int length = kiln_public_name_length(function);
    if (!recorder)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "%.*s: another thread is recording a graph on this queue; use a queue of your own", length,
                         function);
    return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                     "step %zu: %.*s cannot be recorded in a graph, which holds only primitives, formulas, fills, "
                     "copies and launches; call it before clkiln_graph_begin or after clkiln_graph_end",
                     recorder->step_count + 1, length, function);
}
