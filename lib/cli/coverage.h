/* What an application would still compile on a device, after all of its recording has been precompiled there. */
#ifndef CLI_COVERAGE_H
#define CLI_COVERAGE_H

#include "cli/manifest.h"

/* What the functions below need to know of a device, with its "index" and "name". */
json_t *cli_describe_target(const clkiln_device *device, clkiln_error **error);

/* Whether the program was generated for another target, and the manifest also has its like for this device. */
bool cli_is_for_another(const cli_manifest *manifest, const cli_manifest_program *program, const json_t *device);

/* Prints a line for each thing that is not covered, and returns how many there are. */
size_t cli_report_uncovered(FILE *out, const cli_manifest *manifest, const json_t *device);

#endif
