/* The texts of NVIDIA's compiler: PTX, and the report that ptxas makes as it turns PTX into machine code. */
#ifndef KILN_DEVICE_PTX_H
#define KILN_DEVICE_PTX_H

#include "base/buffer.h"

/* Appends a module without the kernels other than this one, so that it still assembles. kernel may be NULL. */
void kiln_ptx_select(const char *ptx, const char *kernel, kiln_buffer *out);

/* Sets those of a kernel's resources that the report gives. */
void kiln_ptxas_read_report(const char *report, const char *kernel, int64_t *resources);

#endif
