#include "layer/settings.h"

#include "base/file.h"
#include "context/capture-request.h"
#include "context/trace.h"
#include "layer/report.h"
#include "program/record.h"

#include <inttypes.h>
#include <stdlib.h>

clkiln_context kiln_layer_settings;

/* In a folder each program gets a new file, since a process keeps its ID when it executes another program. */
static kiln_trace *open_trace(const char *path)
{
    char *file = *kiln_base_name(path) ? strdup(path) : kiln_format("%s%" PRIu64 "-%%p.json", path, kiln_now_ns());
    kiln_trace *trace = file ? kiln_trace_new(file, &kiln_layer_logger) : NULL;
    free(file);
    return trace;
}

static void flush_recording(void)
{
    if (!kiln_forked())
        kiln_record_flush(&kiln_layer_settings);
}

bool kiln_layer_read_settings(void)
{
    clkiln_context *settings = &kiln_layer_settings;
    clkiln_error *error = NULL;
    settings->logger = kiln_layer_logger;
    settings->cache.logger = &kiln_layer_logger;
    if (kiln_cache_init(&settings->cache, NULL, NULL, &error) != CLKILN_OK) {
        kiln_log(&kiln_layer_logger, CLKILN_LOG_WARNING, "nothing is cached: %s", clkiln_error_message(error));
        clkiln_error_free(error);
        return false;
    }
    if (kiln_check_setting(&settings->is_checked, &error) != CLKILN_OK) {
        kiln_log(&kiln_layer_logger, CLKILN_LOG_WARNING, "nothing is checked: %s", clkiln_error_message(error));
        clkiln_error_free(error);
    }
    const char *record = kiln_setting("CLKILN_RECORD"), *trace = kiln_setting("CLKILN_LAYER_TRACE");
    settings->record_path = record ? kiln_absolute_path(record) : NULL;
    settings->trace = trace ? open_trace(trace) : NULL;
    clkiln_error *malformed = NULL;
    if (kiln_capture_request_read(&kiln_layer_logger, &settings->capture, &malformed) != CLKILN_OK)
        kiln_log(&kiln_layer_logger, CLKILN_LOG_WARNING, "nothing is captured: %s", clkiln_error_message(malformed));
    clkiln_error_free(malformed);
    if (record)
        atexit(flush_recording);
    return true;
}
