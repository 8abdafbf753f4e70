/* Making entries ready to launch when clkiln does not see the launches, because the host makes them itself. The code is
 * taken from the driver's own cache. That calls no OpenCL function and needs no OpenCL object, so it is safe while the
 * process exits. */
#ifndef KILN_PROGRAM_COLLECT_H
#define KILN_PROGRAM_COLLECT_H

#include "context/context.h"

/* Has the entry with this key collected at each kiln_collect_all, and when the process exits. It keeps no reference to
 * the context. Does nothing unless the driver compiles at a launch and the cache is written. */
void kiln_collect_later(const clkiln_context *context, kiln_hash key);
void kiln_collect_all(void);

#endif
