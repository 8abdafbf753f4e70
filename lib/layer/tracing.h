/* Putting the host's commands into the trace. Their times need queues with profiling, which the host is not shown. */
#ifndef KILN_LAYER_TRACING_H
#define KILN_LAYER_TRACING_H

#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdint.h>

/* Does nothing unless there is a trace. */
void kiln_intercept_for_tracing(cl_icd_dispatch *table);

/* A command that is being queued. */
typedef struct kiln_traced {
    cl_command_queue queue;
    cl_event *event; /* the host's, or &own; NULL if there is no trace */
    cl_event own;
    uint64_t queued_ns;
} kiln_traced;

/* Returns the event argument to give the driver in place of the host's. */
cl_event *kiln_traced_begin(kiln_traced *traced, cl_command_queue queue, cl_event *event);
/* Returns the command's code. */
cl_int kiln_traced_end(kiln_traced *traced, cl_int code, const char *category, const char *name, bool has_waited);

#endif
