/* Launches pass through the layer only when something has to see them: a recording or a trace. */
#ifndef KILN_LAYER_LAUNCHES_H
#define KILN_LAYER_LAUNCHES_H

#include <CL/cl_icd.h>
#include <clkiln/context.h>

void kiln_intercept_launches(cl_icd_dispatch *table);

/* The work-group that the driver chooses for a grid. If that cannot be found, local stays as it is. */
void kiln_ask_work_group(const clkiln_context *context, cl_uint dims, const size_t *global, size_t local[3]);

#endif
