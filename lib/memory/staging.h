/* Large transfers between ordinary host memory and a discrete device.
 *
 * The bus reads only pinned memory, so a driver first copies through a pinned buffer of its own, with one thread, at a
 * fraction of the bus's speed. Here several threads do that copying, each for chunks that the bus moves meanwhile.
 */
#ifndef KILN_MEMORY_STAGING_H
#define KILN_MEMORY_STAGING_H

#include "memory/block.h"
#include "memory/pinned.h"

bool kiln_staging_is_faster(clkiln_context *context, const kiln_transfer *transfer);

/* No queued work may be using the pixels. False if it could not be done, and the driver's own way is then to be tried.
 */
bool kiln_stage(clkiln_context *context, const kiln_transfer *transfer);

#endif
