/* clBuildProgram, clCompileProgram and clLinkProgram: which builds the cache serves, and which the driver does. */
#ifndef KILN_LAYER_BUILDS_H
#define KILN_LAYER_BUILDS_H

#include "layer/handles.h"

#include <CL/cl_icd.h>

void kiln_intercept_builds(cl_icd_dispatch *table);

/* Has the driver build a program that has a stand-in after all, so that it can answer a question that the stand-in
 * cannot. It needs the program's lock. False if that fails, or fail-on-miss forbids it. */
bool kiln_build_for_question(kiln_host_program *program, const char *question);

#endif
