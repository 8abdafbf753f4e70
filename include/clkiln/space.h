/* A space holds the variants of one kernel. It has axes, each of which is a setting with a list of values. A variant is
 * a combination of one value from each axis that meets the space's constraints.
 *
 * An axis is named for the macro that it defines, or has one of these two names:
 *
 *   "options"   each value is a string of build options, such as "" or "-cl-mad-enable"
 *   "local"     each value is a work-group, such as "64x4", or "auto"; variants that differ only here share a build
 *
 * Constraints and sizes are C expressions on 64-bit integers, with C's arithmetic, bitwise, comparison, logical and ?:
 * operators, nested at most 128 deep. They can name an axis, a -D of the base options, or local_x, local_y or local_z,
 * which are 0 where the library chooses the work-group. A value that is not an integer can only be compared with a
 * string: T == "uchar".
 */
#ifndef CLKILN_SPACE_H
#define CLKILN_SPACE_H

#include <clkiln/error.h>

CLKILN_BEGIN_DECLS

#define CLKILN_MAX_AXES 32
#define CLKILN_MAX_COMBINATIONS ((size_t)1 << 22) /* before the constraints */

/* Immutable. */
typedef struct clkiln_space clkiln_space;

typedef struct clkiln_axis {
    const char *name;
    const char *const *values;
    size_t value_count;
} clkiln_axis;

#define CLKILN_AXIS(name, ...) \
    {name, (const char *const[]){__VA_ARGS__}, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *)}

typedef struct clkiln_space_desc {
    size_t struct_size;
    const char *options; /* the base options, which every variant has */
    const clkiln_axis *axes;
    size_t axis_count;
    const char *const *constraints;
    size_t constraint_count;
    /* Each is up to three expressions, separated by commas, such as "1,rowsPerWI". See clkiln_launch_desc. */
    const char *per_item, *local, *global;
} clkiln_space_desc;
#define CLKILN_SPACE(...) CLKILN_DESC(clkiln_space_desc, __VA_ARGS__)

/* Copies all of desc. The variants are numbered from 0 in the order of their values, with the last axis changing
 * fastest. */
CLKILN_API clkiln_space *clkiln_space_new_sized(const clkiln_space_desc *desc, size_t axis_size, clkiln_error **error);
static inline clkiln_space *clkiln_space_new(const clkiln_space_desc *desc, clkiln_error **error)
{
    return clkiln_space_new_sized(desc, sizeof(clkiln_axis), error);
}
CLKILN_API clkiln_space *clkiln_space_ref(clkiln_space *space);
CLKILN_API void clkiln_space_unref(clkiln_space *space);

CLKILN_API size_t clkiln_space_count(const clkiln_space *space);
/* Returns the index of the value that a variant has on an axis. */
CLKILN_API size_t clkiln_space_choice(const clkiln_space *space, size_t variant, size_t axis);

typedef struct clkiln_variant {
    size_t struct_size;
    const char *options;     /* the base options, followed by own_options */
    const char *own_options; /* those that the axes add */
    size_t build;            /* equal for variants that share a build */
    size_t per_item[3], local[3], global[3];
} clkiln_variant;

/* Free the result with clkiln_free. */
CLKILN_API clkiln_variant *clkiln_space_variant(const clkiln_space *space, size_t variant, clkiln_error **error);

CLKILN_END_DECLS
#endif
