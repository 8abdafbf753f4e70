/* Random graphs. A seed gives a script, which lists matrices and the steps on them. The test plays a script once as
 * separate calls and once while recording, and compares the results. */
#ifndef GRAPH_RANDOM_H
#define GRAPH_RANDOM_H

#include "support/picture.h"

#include <clkiln.h>

/* Seeds below FIRST_VARIED_SEED use only the common steps, in their first variants, so that they share their separate
 * programs. From FIRST_TINY_SEED up to FIRST_FULL_SEED, pictures are small enough for a simulator. */
enum {
    FIRST_TINY_SEED = 50,
    FIRST_VARIED_SEED = 100,
    FIRST_FULL_SEED = 200
};

enum {
    MAX_STEPS = 32,
    MAX_OPERANDS = 8,
    MAX_MATRICES = 256,
    NONE = -1
};

typedef enum call {
    PRIMITIVE,
    MAP,
    REDUCE,
    STENCIL,
    SEPARABLE,
    RESAMPLE,
    SCAN,
    FILL,
    COPY,
    LAUNCH
} call;

typedef enum step_flags {
    COMMON = 1,
    PER_PIXEL = 2,
    JUMPS = 4, /* it rounds floats, and a small change of an input may change its result a lot */
    NEEDS_DOUBLES = 8,
} step_flags;

/* A kind of step. Its matrices are letters, which a formula also uses as names:
 *
 *   a     the first input, or the source
 *   b, c  more inputs of a's shape and type; c is a second source
 *   g     a U8C1 input of a's shape
 *   u, v  F32C1 inputs of a's shape
 *   t     a table of 256 bytes
 *   s     a table with the minimum of each of a's channels
 *   x     the first matrix, which is written in place
 *   y, z  outputs; p stands for an output for each of a's channels
 *   r     a reduction's results
 *
 * Every formula also has the scalar k, and with the setting taps= the taps w. Separable filters and scans have the
 * partial h.
 */
typedef struct step_kind { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of the table's columns */
    call call;
    const char *name; /* of a primitive or a kernel; or a formula's code */
    const char *operands;
    /* Words of NAME=VALUE. One of {A|B} is chosen at random. The value K is a number that the second run changes, and
     * the value NEAR is a size near the input's. */
    const char *settings;
    /* By how much it can multiply an input's error. With 0, it takes only exact inputs and rounds no float. */
    double gain;
    unsigned flags;
    unsigned depths, channels; /* that a may have, as in clkiln_op; 0 for all that the call takes */
    const char *first;         /* .across or .summand */
    const char *header, *options;
    clkiln_total totals[2];
} step_kind;

extern const step_kind step_kinds[];
extern const size_t step_kind_count;

typedef enum origin {
    GIVEN, /* it exists before the recording, and has data */
    MADE,  /* by a step whose output is NULL */
    BLANK, /* by clkiln_mat_new without data, just before the step that fills it */
    VIEW,
    VIEW_IN_PARENT,
} origin;

typedef struct script_matrix {
    size_t rows, cols;
    origin origin;
    clkiln_type type;
    int root;               /* the matrix that is no view and has its pixels */
    int parent;             /* of a view */
    size_t x, y;            /* of a view */
    size_t offset, padding; /* of one that is given, in channels: before its first pixel, and after each row */
    bool is_kept;
    bool is_inexact; /* of a root: rounding may make it differ between the graph and the calls */
    /* For the second run: whether another takes its place, and whether that one is aligned differently. */
    bool is_swapped, is_moved;
} script_matrix;

typedef struct script_step {
    const step_kind *kind; /* NULL once the step has been dropped */
    char settings[256];
    char letters[MAX_OPERANDS + 1];
    int matrices[MAX_OPERANDS], mask;
    double k, second_k;
    bool rounds;
} script_step;

typedef struct script {
    unsigned seed;
    clkiln_fusion fusion;
    script_step steps[MAX_STEPS];
    script_matrix matrices[MAX_MATRICES];
    int step_count, matrix_count;
    int alias, aliased; /* the second run has the latter in place of the former too; or NONE */
} script;

static inline bool is_output(char letter)
{
    return strchr("xyzpr", letter);
}

static inline bool is_float(clkiln_type type)
{
    const clkiln_depth depth = clkiln_type_depth(type);
    return depth == CLKILN_F16 || depth == CLKILN_F32 || depth == CLKILN_F64;
}

/* A well-mixed function of both numbers. */
static inline uint32_t mix(uint64_t a, uint64_t b)
{
    uint64_t bits = (a * 0x9e3779b97f4a7c15U ^ b) * 0xd6e8feb86659fd93U;
    return (uint32_t)((bits ^ bits >> 32) * 0xd6e8feb86659fd93U >> 32);
}

void generate_script(script *s, unsigned seed, bool has_gpu_shape);
/* The matrices that the step made become given ones. */
void drop_step(script *s, int index);
/* Whether a step uses the matrix, or a view of it. */
bool is_used(const script *s, int matrix);
void print_script(const script *s);

/* Makes the step's call, with k for its scalar. Each slot is that of a letter, and may be NULL for an output. */
void call_step(const script_step *step, double k, clkiln_mat **slots, clkiln_mat *mask,
               const clkiln_preparation *prepare);
/* The name of the scalar whose value is K, or NULL. */
const char *scalar_name(const script_step *step);
/* Makes a call give its outputs their shapes, and neither compile nor launch. */
extern const clkiln_preparation shapes_only;

#endif
