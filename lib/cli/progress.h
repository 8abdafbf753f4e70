/* A progress bar on standard error, if that is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "cli/cli.h"

typedef struct cli_progress {
    const char *label;
    size_t total;
    double start;
    bool shown;
} cli_progress;

cli_progress cli_progress_start(const char *label, size_t total);
void cli_progress_show(cli_progress *progress, size_t done);
/* Before anything else is printed, and at the end. */
void cli_progress_clear(cli_progress *progress);

/* The progress callback of a descriptor. The bar goes away when done reaches total, or at cli_clear_progress. */
void cli_report_progress(void *unused, const char *stage, size_t done, size_t total);
void cli_clear_progress(void);

#endif
