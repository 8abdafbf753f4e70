/* A space of variants of one kernel: every combination of some values that meets some constraints.
 *
 * An axis is a macro to define, or one of
 *
 *   "options"   each value is more build options, such as "" or "-cl-mad-enable"
 *   "local"     each value is a work-group, such as "64x4", or "auto"; variants that differ only here share a build
 *
 * Constraints and sizes are C expressions on 64-bit integers, with ! - * / % + << >> < <= > >= == != && || and
 * parentheses. A name is an axis, a -D of the base options, or local_x, local_y or local_z (0 where the library
 * chooses). A value that is not an integer can only be compared with a quoted text: T == "uchar".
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

#define CLKILN_AXIS(name, ...)                                                                                \
    {                                                                                                         \
        name, (const char *const[]){__VA_ARGS__}, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *) \
    }

typedef struct clkiln_space_desc {
    size_t struct_size;
    const char *options; /* that every variant has */
    const clkiln_axis *axes;
    size_t axis_count;
    const char *const *constraints;
    size_t constraint_count;
    /* Each is up to three expressions with commas between, such as "1,rowsPerWI"; see clkiln_launch_desc. */
    const char *per_item, *local, *global;
} clkiln_space_desc;
#define CLKILN_SPACE(...) CLKILN_DESC(clkiln_space_desc, __VA_ARGS__)

/* All is copied. Variant 0 has the first values that meet the constraints, and the last axis runs fastest. */
CLKILN_API clkiln_space *clkiln_space_new(const clkiln_space_desc *desc, clkiln_error **error);
CLKILN_API clkiln_space *clkiln_space_ref(clkiln_space *space);
CLKILN_API void clkiln_space_unref(clkiln_space *space);

CLKILN_API size_t clkiln_space_count(const clkiln_space *space);
/* Which of an axis's values a variant has. */
CLKILN_API size_t clkiln_space_choice(const clkiln_space *space, size_t variant, size_t axis);

typedef struct clkiln_variant {
    const char *options;     /* all of them */
    const char *own_options; /* those that the axes add */
    size_t build;            /* equal for variants that share a build */
    size_t per_item[3], local[3], global[3];
} clkiln_variant;

/* Free it with clkiln_free. */
CLKILN_API clkiln_variant *clkiln_space_variant(const clkiln_space *space, size_t variant, clkiln_error **error);

CLKILN_END_DECLS
#endif
