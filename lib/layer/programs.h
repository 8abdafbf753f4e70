/* Creating, counting and asking about programs, such that a stand-in does not show. */
#ifndef KILN_LAYER_PROGRAMS_H
#define KILN_LAYER_PROGRAMS_H

#include <CL/cl_icd.h>

void kiln_intercept_programs(cl_icd_dispatch *table);

#endif
