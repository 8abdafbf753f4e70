/* The registry of image primitives, and calling one by name. Each also has a C function, whose name is clkiln_ and the
 * primitive's name with underscores, in pointwise.h, statistics.h, filters.h, geometry.h, analysis.h or camera.h. The
 * comments there write a matrix argument in capitals, so A is the argument `a`. These rules hold for all primitives.
 *
 * A call queues its work and returns. Unless the primitive says otherwise, matrices have 1 to 4 channels of any depth
 * but F16, U64 and S64, and all of them have the same shape and type. They may be any views.
 *
 * An output that is NULL is made, and the caller must release it; after an error it is NULL again. An output that is
 * given must have the right shape and type. It may also be an input, or overlap one.
 *
 * Results are rounded to the nearest, with ties to even, and saturated; NaN becomes 0 in an integer. Where OpenCV has
 * the operation, its definition holds, except that 32-bit integers saturate too.
 *
 * The primitives that take 64-bit integers say so, and are exact on them. They therefore refuse a scale, a factor that
 * is not an integer, and any interpolation but the nearest. They also refuse a double of magnitude 2^53 or more, which
 * may not be the integer that was meant; clkiln_value_of gives clkiln_op_run such an integer.
 */
#ifndef CLKILN_OP_H
#define CLKILN_OP_H

#include <clkiln/skeleton.h>

CLKILN_BEGIN_DECLS

#define CLKILN_MAX_OP_PARAMS 8
#define CLKILN_MAX_OP_MATS 4

typedef enum clkiln_param_kind {
    CLKILN_PARAM_NUMBER = 1,
    CLKILN_PARAM_WHOLE,       /* an integer from .least to .most */
    CLKILN_PARAM_PER_CHANNEL, /* one number, or one for each channel */
    CLKILN_PARAM_LIST,        /* from .least to .most numbers */
    CLKILN_PARAM_CHOICE,      /* an index into .choices */
    CLKILN_PARAM_DEPTH,       /* a clkiln_depth */
} clkiln_param_kind;

/* This struct and the next are immutable, and last as long as the library does. */
typedef struct clkiln_op_param {
    size_t struct_size;
    const char *name, *summary;
    clkiln_param_kind kind;
    const char *example; /* as the command line spells it */
    bool is_optional;
    double preset; /* the default of an optional one, or NaN if that is not a fixed number */
    double least, most;
    const char *const *choices; /* ends with NULL */
    const char *placeholder;    /* NULL, or the order of a list's numbers for a usage line, such as "WIDTH[,HEIGHT]" */
} clkiln_op_param;

typedef struct clkiln_op {
    size_t struct_size;
    const char *name, *family;
    const char *summary;          /* what it gives, as a phrase */
    const char *details;          /* NULL, or further sentences */
    const char *inputs, *outputs; /* for a usage line, such as "A B" and "OUTPUT [LEVELS]" */
    size_t least_inputs, most_inputs, least_outputs, most_outputs;
    unsigned depths, channels; /* of the first input: bit n is set if it takes the value n */
    bool takes_mask;
    /* NULL if the first output is a picture. Otherwise it is a few numbers, and this names its rows, separated by
     * commas, or is empty. */
    const char *results;
    const clkiln_op_param *const *params; /* at most CLKILN_MAX_OP_PARAMS, and then NULL */
} clkiln_op;

/* Returns NULL past the last primitive. */
CLKILN_API const clkiln_op *clkiln_op_at(size_t index);
/* The name may have underscores for hyphens, and may be in capitals. */
CLKILN_API const clkiln_op *clkiln_op_find(const char *name, clkiln_error **error);

/* The depths and channels that its first input may have, as in "u8 f32 with 3 to 4 channels". Free it with clkiln_free.
 */
CLKILN_API char *clkiln_op_types(const clkiln_op *op, clkiln_error **error);
/* Reads a value as the command line and manifests spell it: numbers separated by commas, the name of a choice, or a
 * depth such as f32. Returns *count numbers for a clkiln_value, to be freed with clkiln_free. */
CLKILN_API double *clkiln_op_param_parse(const clkiln_op_param *param, const char *text, size_t *count,
                                         clkiln_error **error);

/* Reads the same spelling where doubles would not do: up to `capacity` integers, of which one has a magnitude of 2^53
 * or more. Returns CLKILN_S64 or CLKILN_U64, whichever it has stored. For any other text it returns 0. */
CLKILN_API clkiln_depth clkiln_parse_large_integers(const char *text, uint64_t *integers, size_t capacity);

/* For trying or precompiling a primitive: fills in the shapes of inputs that go with a picture of the given shape.
 * Returns how many there are, or 0 if the primitive takes no such picture. For a primitive without inputs, it fills in
 * the output's shape and returns 1. output_count may be NULL. */
CLKILN_API size_t clkiln_op_shapes_sized(const clkiln_op *op, const clkiln_mat_desc *picture, clkiln_mat_desc *inputs,
                                         size_t *output_count, size_t desc_size);
static inline size_t clkiln_op_shapes(const clkiln_op *op, const clkiln_mat_desc *picture,
                                      clkiln_mat_desc inputs[CLKILN_MAX_OP_MATS], size_t *output_count)
{
    return clkiln_op_shapes_sized(op, picture, inputs, output_count, sizeof(clkiln_mat_desc));
}

/* A parameter's numbers. With none, an optional one has its default. */
typedef struct clkiln_value {
    const double *numbers;
    size_t count;
} clkiln_value;

/* A value whose numbers are of the depth CLKILN_S64 or CLKILN_U64, and so are exact. The depth is kept in the highest
 * bits of .count. With a depth of 0 they are doubles, as usual. */
#define CLKILN_DEPTH_SHIFT_ (8 * sizeof(size_t) - 4)
static inline clkiln_value clkiln_value_of(clkiln_depth depth, const void *numbers, size_t count)
{
    clkiln_value value = {(const double *)numbers, count | (size_t)depth << CLKILN_DEPTH_SHIFT_};
    return value;
}

typedef struct clkiln_op_desc {
    size_t struct_size;
    clkiln_mat *const *inputs;
    size_t input_count;
    clkiln_mat **outputs;
    size_t output_count;
    const clkiln_value *values; /* in the order of the parameters */
    size_t value_count;
    /* These are as in skeleton.h. With a list, inputs has all of the first input's matrices, then all of the second's,
     * and so has outputs; the two counts stay those of one call. */
    clkiln_mat *mask;
    size_t list_length;
    const clkiln_preparation *prepare;
} clkiln_op_desc;
#define CLKILN_OP(...) CLKILN_DESC(clkiln_op_desc, __VA_ARGS__)

/* Calls a primitive. Unlike its C function, this takes every parameter, and a list. */
CLKILN_API clkiln_status clkiln_op_run_sized(clkiln_queue *queue, const clkiln_op *op, const clkiln_op_desc *desc,
                                             size_t value_size, clkiln_error **error);
static inline clkiln_status clkiln_op_run(clkiln_queue *queue, const clkiln_op *op, const clkiln_op_desc *desc,
                                          clkiln_error **error)
{
    return clkiln_op_run_sized(queue, op, desc, sizeof(clkiln_value), error);
}

CLKILN_END_DECLS
#endif
