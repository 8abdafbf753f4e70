/* A trace in the Trace Event format, which Perfetto opens. Every call takes a NULL trace and then does nothing. */
#ifndef KILN_CONTEXT_TRACE_H
#define KILN_CONTEXT_TRACE_H

#include "context/context.h"

/* NULL if memory runs out. A file that cannot be written is logged. */
kiln_trace *kiln_trace_new(const char *path, const kiln_logger *logger);
void kiln_trace_free(kiln_trace *trace);

/* Work on the host, from start_ns until now. */
void kiln_trace_span(kiln_trace *trace, const char *category, const char *name, uint64_t start_ns);
/* Work on the device, which was queued at queued_ns. It is written by the first collect after it is done. */
void kiln_trace_command(kiln_trace *trace, cl_event event, unsigned queue, const char *category, const char *name,
                        uint64_t queued_ns);
void kiln_trace_collect(kiln_trace *trace);

#endif
