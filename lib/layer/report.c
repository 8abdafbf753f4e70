#include "layer/report.h"

#include "base/api.h"
#include "base/file.h"
#include "base/json.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LOCK_WAIT_MS = 2000
};

static char *log_path, *stats_path;

/* Takes over the line. The file is not kept open, because a host may close descriptors that it does not know. */
static void append(const char *path, json_t *line)
{
    kiln_buffer text = {0};
    json_object_set_new(line, "pid", json_integer(getpid()));
    kiln_json_dump(&text, line, JSON_COMPACT | JSON_REAL_PRECISION(9));
    kiln_buffer_puts(&text, "\n");
    int fd = text.failed ? -1 : open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    if (fd >= 0 && kiln_lock(fd, 0, LOCK_WAIT_MS))
        kiln_write_at(fd, lseek(fd, 0, SEEK_END), kiln_buffer_bytes(&text));
    kiln_unlock(fd);
    kiln_buffer_free(&text);
    json_decref(line);
}

void kiln_report_start(void)
{
    const char *log = kiln_setting("CLKILN_LAYER_LOG"), *stats = kiln_setting("CLKILN_LAYER_STATS");
    log_path = log ? kiln_absolute_path(log) : NULL;
    stats_path = stats ? kiln_absolute_path(stats) : NULL;
    if (log_path)
        append(log_path, json_pack("{sb}", "loaded", true));
}

static void log_warning(void *unused, clkiln_log_level level, const char *message)
{
    (void)unused;
    if (log_path && level == CLKILN_LOG_WARNING)
        append(log_path, json_pack("{so}", "warning", kiln_json_text(message)));
}

const kiln_logger kiln_layer_logger = {log_warning, NULL};

void kiln_report_error(const char *message)
{
    if (log_path)
        append(log_path, json_pack("{so}", "error", kiln_json_text(message)));
    else
        dprintf(STDERR_FILENO, "clkiln: error: %s\n", message);
}

bool kiln_reports_builds(void)
{
    return stats_path;
}

void kiln_report_build(kiln_build_report report)
{
    if (!stats_path)
        return;
    append(stats_path,
           json_pack("{ss so so* sf so*}", "outcome", report.outcome, "program", kiln_json_text(report.program),
                     "reason", report.reason ? kiln_json_text(report.reason) : NULL, "ms",
                     (double)(kiln_now_ns() - report.start_ns) / 1e6, "compile_ms",
                     report.compile_ns ? json_real((double)report.compile_ns / 1e6) : NULL));
}
