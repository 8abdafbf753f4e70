#ifndef KILN_TUNE_ALIGNMENT_H
#define KILN_TUNE_ALIGNMENT_H

#include "tune/harness.h"

/* Whether the kernel's source, under these options, casts a pointer to a type that may need more alignment than a
 * matrix's values have. Such a kernel can crash on a ragged or offset matrix, where others only give wrong pixels. */
bool kiln_may_need_alignment(const clkiln_rig *harness, const char *options, clkiln_error **error);

#endif
