/* The table of image primitives, and calling one by name. Each also has a plain function, clkiln_ and its name with
 * underscores, in pointwise.h, statistics.h, filters.h, geometry.h or analysis.h. What holds for all of them:
 *
 * A call queues its work and returns. Matrices have 1 to 4 channels of any depth but F16, unless the primitive says
 * otherwise, and may be any views. Where there are several they have one size and one type.
 *
 * An output that is NULL is made, and is the caller's to release; after an error it is NULL again. One that is given
 * must have the right size and type. It may be an input too, or overlap one.
 *
 * Results are rounded to the nearest, ties to even, and saturated; NaN becomes 0 in an integer. Where OpenCV has the
 * operation its definition holds, except that 32-bit integers saturate too.
 */
#ifndef CLKILN_OP_H
#define CLKILN_OP_H

#include <clkiln/skeleton.h>

CLKILN_BEGIN_DECLS

#define CLKILN_MAX_OP_PARAMS 8
#define CLKILN_MAX_OP_MATS 4

typedef enum clkiln_param_kind {
    CLKILN_PARAM_NUMBER = 1,
    CLKILN_PARAM_WHOLE,       /* from least to most */
    CLKILN_PARAM_PER_CHANNEL, /* one number, or one for each channel */
    CLKILN_PARAM_LIST,        /* from least to most numbers */
    CLKILN_PARAM_CHOICE,      /* an index into choices */
    CLKILN_PARAM_DEPTH,       /* a clkiln_depth */
} clkiln_param_kind;

/* Both immutable, and there for as long as the library is. */
typedef struct clkiln_op_param {
    const char *name, *summary;
    clkiln_param_kind kind;
    const char *example; /* as the command line spells it */
    bool is_optional;
    double preset; /* if it is optional and one number; NaN where the summary gives the default */
    double least, most;
    const char *const *choices; /* ends with NULL */
} clkiln_op_param;

typedef struct clkiln_op {
    const char *name, *family, *summary;
    const char *inputs, *outputs; /* for a usage line: "A B", "OUTPUT [LEVELS]" */
    size_t least_inputs, most_inputs, least_outputs, most_outputs;
    unsigned depths, channels; /* of the first input: bit n is set if it takes the value n */
    bool takes_mask;
    const char
        *results; /* if the first output is a few numbers and no picture: what its rows are, with commas between */
    const clkiln_op_param *params[CLKILN_MAX_OP_PARAMS + 1]; /* ends with NULL */
} clkiln_op;

/* NULL past the last. */
CLKILN_API const clkiln_op *clkiln_op_at(size_t index);
/* Hyphens and underscores are alike, and so are the two cases. */
CLKILN_API const clkiln_op *clkiln_op_find(const char *name, clkiln_error **error);

/* The depths and channels that its first input may have, as in "u8 f32 with 3 to 4 channels". Free it with clkiln_free.
 */
CLKILN_API char *clkiln_op_types(const clkiln_op *op, clkiln_error **error);
/* Reads a value as the command line and manifests spell it: numbers separated by commas, the name of a choice, or a
 * depth such as f32. Returns *count numbers for a clkiln_value, to be freed with clkiln_free. */
CLKILN_API double *clkiln_op_param_parse(const clkiln_op_param *param, const char *text, size_t *count,
                                         clkiln_error **error);

/* For trying or preparing a primitive: fills the shapes of the inputs that go with a picture of this one, and returns
 * how many there are, or 0 if it takes no such picture. With no inputs, it is the output's shape that is filled. */
CLKILN_API size_t clkiln_op_shapes(const clkiln_op *op, const clkiln_mat_desc *picture,
                                   clkiln_mat_desc inputs[CLKILN_MAX_OP_MATS], size_t *output_count);

/* A parameter's numbers. With none, an optional one has its default. */
typedef struct clkiln_value {
    const double *numbers;
    size_t count;
} clkiln_value;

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

CLKILN_API clkiln_status clkiln_op_run(clkiln_queue *queue, const clkiln_op *op, const clkiln_op_desc *desc,
                                       clkiln_error **error);

CLKILN_END_DECLS
#endif
