/* PoCL's own cache folder, where it leaves the code that it compiles at a launch. */
#ifndef KILN_DEVICE_POCL_CACHE_H
#define KILN_DEVICE_POCL_CACHE_H

#include "base/buffer.h"

/* The part of a path that names the code which serves any work-group. */
#define KILN_POCL_ANY_GROUP "/0-0-0/"

/* As kiln_driver's collect. */
bool kiln_pocl_cache_collect(kiln_bytes archive, kiln_buffer *ready);

#endif
