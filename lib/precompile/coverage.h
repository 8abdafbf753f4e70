/* What an application would still compile on a device, after all of its recording has been precompiled there. */
#ifndef KILN_PRECOMPILE_COVERAGE_H
#define KILN_PRECOMPILE_COVERAGE_H

#include "precompile/service.h"

/* Whether the program was generated for another target, and the manifest also has its counterpart for this one. */
bool kiln_is_for_another(const clkiln_manifest *manifest, const kiln_manifest_program *program,
                         const kiln_target *target);

/* Appends a title and a reason, each followed by a NUL, for each thing that is not covered. */
void kiln_list_uncovered(const clkiln_manifest *manifest, const kiln_target *target, kiln_buffer *list);

#endif
