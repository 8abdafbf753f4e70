/* What is known of an expression's value in every work-item, and how operators and built-in functions change it. */
#ifndef KILN_KERNEL_GUARD_VALUE_H
#define KILN_KERNEL_GUARD_VALUE_H

#include "source/syntax.h"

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

typedef struct kiln_guard {
    const char *unread;        /* why the kernel could not be read, or NULL */
    bool sees_work_group;      /* it can tell which work-group it has */
    bool has_global_variables; /* or may have */
    /* For each axis, the comparisons that come before every access to global memory that needs one. It has all bits set
     * if no access does. */
    kiln_comparisons before_access[3];
    size_t comparison_count;
    kiln_comparison comparisons[KILN_MAX_COMPARISONS];
} kiln_guard;

/* What is known of a work-item that has reached some point: the comparisons that it has passed, and the axes along
 * which its position has been found below any limit at all. No work-item reaches a point where all bits are set. */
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
    unsigned lanes;     /* for a vector literal, where the walk keeps its lanes; else 0 */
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

kiln_abstract kiln_abstract_constant(int64_t number);
bool kiln_is_constant(const kiln_abstract *value);

/* Some function of the two. */
kiln_abstract kiln_abstract_mix(kiln_abstract a, kiln_abstract b);
/* Some function of the value, so that only what it depends on is still known. */
kiln_abstract kiln_abstract_forget(kiln_abstract value);
/* Either of the two. Repeated joins settle after a few steps, so that a loop is walked only a few times. */
kiln_abstract kiln_abstract_join(kiln_abstract old, kiln_abstract other);
bool kiln_abstract_equal(const kiln_abstract *a, const kiln_abstract *b);

static inline bool kiln_holds_integer(const kiln_c_type *type)
{
    return !type->is_pointer && !type->is_array && (type->is_size || kiln_scalars[type->scalar].is_integer);
}

/* Of at least 32 bits, which keep the bounds of a position or a limit. */
static inline bool kiln_holds_wide_integer(const kiln_c_type *type)
{
    return kiln_holds_integer(type) && !type->is_bool && (type->is_size || kiln_scalars[type->scalar].size >= 4);
}

kiln_abstract kiln_abstract_convert(kiln_abstract value, const kiln_c_type *type);
/* For + - ~ and !. */
kiln_abstract kiln_abstract_unary(kiln_guard *guard, int op, kiln_abstract a);
/* Any binary operator but && and ||. The guard gets the comparisons that are new to it. */
kiln_abstract kiln_abstract_binary(kiln_guard *guard, int op, kiln_abstract a, kiln_abstract b);

/* False unless it is one of the built-in functions that keep a bound, such as min. */
bool kiln_abstract_call(kiln_bytes name, const kiln_abstract *args, size_t count, kiln_abstract *result);

#endif
