/* A progress bar on standard error, if that is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stddef.h>

/* The progress callback of a descriptor. The bar goes away when done reaches total. */
void cli_report_progress(void *unused, const char *stage, size_t done, size_t total);
/* Call this before anything else is printed, and at the end. */
void cli_clear_progress(void);

#endif
