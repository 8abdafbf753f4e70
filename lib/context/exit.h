/* Drivers compile and run on threads of their own, which crash if the process's exit handlers take their libraries
 * apart meanwhile. So a process that exits first waits for the work that its contexts have queued. */
#ifndef KILN_CONTEXT_EXIT_H
#define KILN_CONTEXT_EXIT_H

#include "context/context.h"

void kiln_exit_watch(clkiln_context *context);
/* The context need not be watched. */
void kiln_exit_forget(clkiln_context *context);

#endif
