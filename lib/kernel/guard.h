/* What a kernel does about the work-items that rounding its grid would add. It is read from the source, so it is the
 * same whether the program was compiled or came from a cache. docs/kernels.md states the rules. */
#ifndef KILN_KERNEL_GUARD_H
#define KILN_KERNEL_GUARD_H

#include "program/entry-point.h"

enum {
    KILN_MAX_COMPARISONS = 60
};

/* (times * variable + plus) / over. The variable is the global ID along an axis, or a kernel's parameter. */
typedef struct kiln_linear {
    int32_t variable, times, plus;
    int32_t over; /* 0 if nothing is known */
} kiln_linear;

/* A work-item that has passed it has id < limit, where id is linear in a global ID and limit in a parameter. */
typedef struct kiln_comparison {
    kiln_linear id, limit;
} kiln_comparison;

/* A set of comparisons, a bit each. */
typedef uint64_t kiln_comparisons;
#define KILN_ALL_COMPARISONS (~(kiln_comparisons)0)

struct kiln_guard {
    const char *unread;   /* why the kernel could not be read, or NULL */
    bool sees_work_group; /* it can tell which work-group it has */
    /* For each axis, the comparisons that come before every access to global memory that needs one. It has all bits set
     * if no access does. */
    kiln_comparisons before_access[3];
    size_t comparison_count;
    kiln_comparison comparisons[KILN_MAX_COMPARISONS];
};

/* Sets point->guard. It needs the entry point's lock, and fails only for lack of memory. */
clkiln_status kiln_guard_read(kiln_entry_point *point, clkiln_error **error);
/* The same without the lock, when a handle is made, so that a launch need not allocate. It passes over a kernel that
 * requires a work-group: those are mostly launched on whole ones, as the skeletons are, and may be long. */
clkiln_status kiln_guard_read_ahead(kiln_entry_point *point, clkiln_error **error);

/* Whether the guard, with the arguments that are bound now, stops every work-item from this ID on. */
bool kiln_guard_stops(const kiln_entry_point *point, unsigned axis, size_t id);

#endif
