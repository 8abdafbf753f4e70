#ifndef KILN_CONTEXT_EVENT_H
#define KILN_CONTEXT_EVENT_H

#include "context/queue.h"

struct clkiln_event {
    kiln_refs refs;
    clkiln_context *context;
    cl_event id;
};

/* Takes over the event of a command that was just queued; with NULL, it marks the queue. */
clkiln_status kiln_event_make(clkiln_queue *queue, cl_event id, clkiln_event **event, clkiln_error **error);

#endif
