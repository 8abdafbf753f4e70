/* The description of the kernels in an AMD code object of version 3 or later. */
#ifndef KILN_DEVICE_AMD_METADATA_H
#define KILN_DEVICE_AMD_METADATA_H

#include "base/buffer.h"

/* A number such as ".vgpr_count" of one kernel, or -1 if the code does not have it. */
int64_t kiln_amd_kernel_number(kiln_bytes code, const char *kernel, const char *key);

#endif
