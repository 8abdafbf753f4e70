/* What a kernel does about the work-items that rounding its grid would add. It is read from the source, so it is the
 * same whether the program was compiled or came from a cache. docs/kernels.md states the rules. */
#ifndef KILN_KERNEL_GUARD_H
#define KILN_KERNEL_GUARD_H

#include "kernel/guard-value.h"
#include "program/entry-point.h"

/* Sets point->guard. It needs the entry point's lock, and fails only for lack of memory. */
clkiln_status kiln_guard_read(kiln_entry_point *point, clkiln_error **error);
/* The same without the lock, unless it has been read. */
clkiln_status kiln_guard_read_once(kiln_entry_point *point, clkiln_error **error);
/* That again, when a handle is made, so that a launch need not allocate. It passes over a kernel that
 * requires a work-group: those are mostly launched on a grid that it divides, and may be long. */
clkiln_status kiln_guard_read_ahead(kiln_entry_point *point, clkiln_error **error);

/* Whether the guard, with the arguments that are bound now, stops every work-item from this ID on. */
bool kiln_guard_stops(const kiln_entry_point *point, unsigned axis, size_t id);

#endif
