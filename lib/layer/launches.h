/* Launches pass through the layer only when something has to see them: a recording or a trace. */
#ifndef KILN_LAYER_LAUNCHES_H
#define KILN_LAYER_LAUNCHES_H

#include <CL/cl_icd.h>

void kiln_intercept_launches(cl_icd_dispatch *table);

#endif
