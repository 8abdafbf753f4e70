/* What the layer has to say. The host's standard streams are its own, so this goes to the files that CLKILN_LAYER_LOG
 * and CLKILN_LAYER_STATS name, as a JSON object on each line. docs/exec.md describes them. */
#ifndef KILN_LAYER_REPORT_H
#define KILN_LAYER_REPORT_H

#include "base/error.h"

/* Logs that the layer has been loaded. */
void kiln_report_start(void);

/* Takes warnings only. */
extern const kiln_logger kiln_layer_logger;

/* A finding of checked mode. Without a log it goes to the standard error, since the user has asked for it. */
void kiln_report_error(const char *message);

typedef struct kiln_build_report {
    const char *outcome; /* "hit", "miss", "passed through" or "refused" */
    const char *program;
    const char *reason; /* may be NULL */
    uint64_t start_ns;
    uint64_t compile_ns; /* of a hit: how long its compile once took, or 0 if that is not known */
} kiln_build_report;

bool kiln_reports_builds(void);
void kiln_report_build(kiln_build_report report);

#endif
