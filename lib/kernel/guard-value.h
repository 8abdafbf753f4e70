/* What is known of an expression's value in every work-item, and how operators and built-in functions change it. */
#ifndef KILN_KERNEL_GUARD_VALUE_H
#define KILN_KERNEL_GUARD_VALUE_H

#include "kernel/guard.h"
#include "source/token.h"

/* What is known of a work-item that has come to some place: the comparisons that it has passed, and the axes along
 * which its position has been found below any limit at all. No work-item comes to a place where all bits are set. */
typedef kiln_comparisons kiln_facts;
#define KILN_UNREACHABLE KILN_ALL_COMPARISONS
#define KILN_COMPARED_SHIFT KILN_MAX_COMPARISONS

/* Sets of IDs. A global ID depends on its group's along that axis, and on a local one. */
#define KILN_GROUP_ID(axis) (1U << (axis))
#define KILN_ALL_AXES 7U
#define KILN_LOCAL_ID 8U

/* An abstract value. All zeros is a number of which nothing is known but that it does not depend on the work-item. */
typedef struct kiln_abstract {
    kiln_linear min, max; /* min is linear in a global ID, and max in a parameter */
    kiln_facts if_true, if_false;
    unsigned ids;       /* that it depends on */
    unsigned unclamped; /* those, less the groups if it has been held below a limit */
    unsigned tested;    /* for a condition, the axes along which it compares a position with a variable limit */
    unsigned lanes;     /* for a vector literal, where the reader keeps its lanes; else 0 */
    bool is_global;     /* it may point into global or constant memory, or be an image */
} kiln_abstract;

/* The axes along which a value that depends on these IDs is a position in the grid. */
static inline unsigned kiln_position_axes(unsigned ids)
{
    return ids & KILN_LOCAL_ID ? ids & KILN_ALL_AXES : 0;
}

static inline unsigned kiln_compared_axes(kiln_facts facts)
{
    return (unsigned)(facts >> KILN_COMPARED_SHIFT) & KILN_ALL_AXES;
}

/* The bits of the guard's comparisons along an axis. */
kiln_comparisons kiln_comparisons_along(const kiln_guard *guard, unsigned axis);

kiln_abstract kiln_constant(int64_t number);
bool kiln_is_constant(const kiln_abstract *value);

/* Some function of the two. */
kiln_abstract kiln_abstract_mix(kiln_abstract a, kiln_abstract b);
/* Either of the two. Repeated joins settle after a few steps, so that a loop is read only a few times. */
kiln_abstract kiln_abstract_join(kiln_abstract old, kiln_abstract other);
bool kiln_abstract_equal(const kiln_abstract *a, const kiln_abstract *b);

/* Any binary operator but && and ||. The guard gets the comparisons that are new to it. */
kiln_abstract kiln_abstract_binary(kiln_guard *guard, kiln_bytes op, kiln_abstract a, kiln_abstract b);

/* False unless it is one of the built-in functions that keep a bound, such as min. */
bool kiln_abstract_call(const kiln_token *name, const kiln_abstract *args, size_t count, kiln_abstract *result);

#endif
