/* The drivers that are installed. The ICD loader passes over one that does not load, and says nothing. */
#ifndef KILN_DEVICE_LOADER_H
#define KILN_DEVICE_LOADER_H

#include "base/buffer.h"

/* Returns how many there are. For each that does not load, it appends a newline and an indented line that says why. */
size_t kiln_check_installed_drivers(kiln_buffer *problems);

#endif
