/* A CPU's buffers are host memory, and its drivers take that in ordinary pages. */
#ifndef KILN_MEMORY_HUGE_PAGES_H
#define KILN_MEMORY_HUGE_PAGES_H

#include "context/context.h"

/* Asks Linux to give huge pages to a large new buffer on a CPU, which spares most of the page faults of its first use.
 * It does nothing for any other buffer, and a failure does no harm. */
void kiln_ask_for_huge_pages(clkiln_context *context, cl_mem buffer, size_t size);

#endif
