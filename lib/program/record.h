#ifndef KILN_PROGRAM_RECORD_H
#define KILN_PROGRAM_RECORD_H

#include "program/build.h"

/* If the context records, adds the build to its manifest, with a launch unless that is NULL. Trouble is logged. */
void kiln_record(const kiln_build *build, const kiln_kernel_shape *launch);

#endif
