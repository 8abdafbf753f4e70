#include "layer/user-events.h"

#include "context/event.h"

/* Only its list of user events is used. */
static clkiln_context watcher = {.lock = PTHREAD_MUTEX_INITIALIZER};

static cl_event CL_API_CALL create(cl_context context, cl_int *code)
{
    cl_event event = clCreateUserEvent(context, code);
    if (!event || kiln_user_event_note(&watcher, event) == CL_SUCCESS)
        return event;
    clReleaseEvent(event);
    if (code)
        *code = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

bool kiln_host_may_wait(void)
{
    return !kiln_user_event_is_pending(&watcher);
}

/* The list lets go of the event now, so that it does not keep the host's context alive. */
static cl_int CL_API_CALL set(cl_event event, cl_int status)
{
    cl_int code = clSetUserEventStatus(event, status);
    kiln_user_event_is_pending(&watcher);
    return code;
}

void kiln_intercept_user_events(cl_icd_dispatch *table)
{
    table->clCreateUserEvent = create;
    table->clSetUserEventStatus = set;
}
