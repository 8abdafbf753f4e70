#include "cli/progress.h"

#include "cli/cli.h"

#include <string.h>
#include <unistd.h>

enum {
    WIDTH = 30
};

/* A stage may resume part of the way through, so the time that is left is estimated from where its clock started. */
static struct {
    const char *stage;
    double start;
    size_t done_at_start;
    bool is_shown;
} bar;

void cli_report_progress(void *unused, const char *stage, size_t done, size_t total)
{
    (void)unused;
    if (!bar.stage || strcmp(stage, bar.stage) != 0 || done <= bar.done_at_start) {
        bar.stage = stage;
        bar.start = cli_seconds();
        bar.done_at_start = done;
    }
    cli_clear_progress();
    if (done >= total || !isatty(STDERR_FILENO))
        return;
    fprintf(stderr, "%s [%-*.*s] %zu/%zu", stage, WIDTH, (int)(done * WIDTH / total), "##############################",
            done, total);
    if (done > bar.done_at_start) {
        double each = (cli_seconds() - bar.start) / (double)(done - bar.done_at_start);
        long left = (long)(each * (double)(total - done) + 0.5);
        fprintf(stderr, ", %ld:%02ld left", left / 60, left % 60);
    }
    bar.is_shown = true;
}

void cli_clear_progress(void)
{
    if (bar.is_shown)
        fputs("\r\033[K", stderr);
    bar.is_shown = false;
}
