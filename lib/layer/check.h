/* Checked mode for a host. The layer knows only where its buffers begin and end, so those are what it checks. */
#ifndef KILN_LAYER_CHECK_H
#define KILN_LAYER_CHECK_H

#include "layer/host-launch.h"

/* Runs the launch on shadows of its buffers, and waits for it. A stray write is reported, and fails the launch. */
cl_int kiln_check_launch(const kiln_host_launch *launch);

#endif
