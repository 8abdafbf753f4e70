/* Capturing one of the host's launches, for CLKILN_CAPTURE. */
#ifndef KILN_LAYER_CAPTURE_H
#define KILN_LAYER_CAPTURE_H

#include "layer/host-launch.h"

/* Calls `launch`, and captures it if the request asks for it. */
cl_int kiln_capture_host_launch(const kiln_host_launch *l, kiln_host_launch_fn *launch);

#endif
