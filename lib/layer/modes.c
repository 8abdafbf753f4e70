#include "layer/modes.h"

#include "layer/host-launch.h"

static cl_int launch(const kiln_host_launch *l)
{
    return kiln_host_launch_enqueue(l);
}

void kiln_intercept_for_modes(cl_icd_dispatch *table)
{
    if (kiln_setting("CLKILN_CHECK") || kiln_setting("CLKILN_CAPTURE"))
        kiln_intercept_host_launches(table, launch);
}
