/* The host's user events. A mode that waits inside a launch would wait for ever behind one that the host sets later. */
#ifndef KILN_LAYER_USER_EVENTS_H
#define KILN_LAYER_USER_EVENTS_H

#include <CL/cl_icd.h>
#include <stdbool.h>

void kiln_intercept_user_events(cl_icd_dispatch *table);

/* Whether the host has set every user event that it has made. */
bool kiln_host_may_wait(void);

#endif
