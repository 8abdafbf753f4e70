#include "cli/progress.h"

#include <string.h>
#include <unistd.h>

enum {
    WIDTH = 30
};

cli_progress cli_progress_start(const char *label, size_t total)
{
    cli_progress progress = {.label = label, .total = total, .start = cli_seconds()};
    cli_progress_show(&progress, 0);
    return progress;
}

void cli_progress_show(cli_progress *progress, size_t done)
{
    if (progress->total == 0 || !isatty(STDERR_FILENO))
        return;
    int filled = (int)(done < progress->total ? done * WIDTH / progress->total : WIDTH);
    fprintf(stderr, "\r\033[K%s [%-*.*s] %zu/%zu", progress->label, WIDTH, filled, "##############################",
            done, progress->total);
    if (done > 0 && done < progress->total) {
        long left = (long)((cli_seconds() - progress->start) / (double)done * (double)(progress->total - done) + 0.5);
        fprintf(stderr, ", %ld:%02ld left", left / 60, left % 60);
    }
    progress->shown = true;
}

void cli_progress_clear(cli_progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}

static cli_progress current;

void cli_report_progress(void *unused, const char *stage, size_t done, size_t total)
{
    (void)unused;
    if (done == 0 || !current.label || strcmp(stage, current.label) != 0)
        current.start = cli_seconds();
    current.label = stage;
    current.total = total;
    if (done < total)
        cli_progress_show(&current, done);
    else
        cli_progress_clear(&current);
}

void cli_clear_progress(void)
{
    cli_progress_clear(&current);
}
