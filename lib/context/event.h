#ifndef KILN_CONTEXT_EVENT_H
#define KILN_CONTEXT_EVENT_H

#include "context/queue.h"

struct clkiln_event {
    kiln_refs refs;
    clkiln_context *context;
    cl_event id;
    bool is_untimed; /* its queue is known to have no timing; Rusticl would give times all the same */
};

/* Takes over the event of a command that was just queued; with NULL, it marks the queue. */
clkiln_status kiln_event_make(clkiln_queue *queue, cl_event id, clkiln_event **event, clkiln_error **error);

/* Adds an event to those that are watched, if it is a user event. */
cl_int kiln_user_event_note(clkiln_context *context, cl_event event);
/* Whether the caller has yet to set a user event that it has adopted. A queue may be held behind it, so waiting for one
 * unasked could last for ever. */
bool kiln_user_event_is_pending(clkiln_context *context);
void kiln_user_events_free(clkiln_context *context);

#endif
