#ifndef KILN_LAYER_SETTINGS_H
#define KILN_LAYER_SETTINGS_H

#include "context/context.h"

/* The process's cache, recording, trace and logger, in a context that has no device. The layer gives the library copies
 * of it with a device and the host's cl_context. Those have no queue and retain nothing, so the host cannot see them.
 */
extern clkiln_context kiln_layer_settings;

/* False, with a warning, if a variable is malformed. The layer then stays out of the way. */
bool kiln_layer_read_settings(void);

#endif
