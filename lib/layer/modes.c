#include "layer/modes.h"

#include "layer/capture.h"
#include "layer/check.h"
#include "layer/settings.h"
#include "layer/user-events.h"

static cl_int launch(const kiln_host_launch *l)
{
    return kiln_capture_host_launch(l, kiln_layer_settings.is_checked ? kiln_check_launch : kiln_host_launch_enqueue);
}

void kiln_intercept_for_modes(cl_icd_dispatch *table)
{
    if (!kiln_layer_settings.is_checked && !kiln_layer_settings.capture)
        return;
    kiln_intercept_user_events(table);
    kiln_intercept_host_launches(table, launch);
}
