#ifndef KILN_DEVICE_LOADER_H
#define KILN_DEVICE_LOADER_H

#include "base/buffer.h"

/* Returns how many drivers are installed. For each that does not load, it appends a newline and an indented line that
 * says why. */
size_t kiln_check_installed_drivers(kiln_buffer *problems);

#endif
