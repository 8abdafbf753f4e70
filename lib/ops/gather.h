/* Launching a kernel whose work-groups each leave a part, for one of them to gather. See skeletons/last-group.clh. */
#ifndef KILN_OPS_GATHER_H
#define KILN_OPS_GATHER_H

#include "ops/job.h"

/* Adds the kernel's KILN_SCRATCH_PARAMETERS, which come last, and launches it once or twice. A kernel that adds its
 * parts up in the scratch says how many bytes it uses, which then start as zeros. With 0 it may store them anywhere in
 * KILN_SCRATCH_BYTES. */
void kiln_job_launch_and_gather(kiln_run *run, kiln_job *job, size_t counted_bytes);

#endif
