/* A fused formula: several formulas, called its stages, that run in one kernel and hand each other their values.
 *
 * To a skeleton it is a formula like any other, whose terms are all that the stages need from outside. If a stencil
 * reads what another stage makes, that value goes through a tile, and the stages run in phases with a barrier after
 * each; see kernels/skeletons/traverse-tiles.clh. */
#ifndef KILN_CODEGEN_FUSED_H
#define KILN_CODEGEN_FUSED_H

#include "codegen/scope.h"

enum {
    KILN_NONE = -1, /* for any of the indices below */
    KILN_MAX_STAGES = 24,
    KILN_MAX_VALUES = 64,
    KILN_MAX_PHASES = 16,
    KILN_MAX_TILES = 32,
};

/* These structs have only ints, so that their bytes can be hashed. */

/* What a pixel holds at one point: an input's channels, or those of a stage's output or partial. */
typedef struct kiln_pixel_value {
    int depth, channels;
    int stage;        /* that makes it, or none if it is loaded */
    int term;         /* of the fused formula, if it has one */
    int is_stored;    /* in its matrix */
    int is_aligned;   /* every four pixels of its matrix start at a word */
    int feeds_source; /* as in kiln_stage */
    int phase, store_phase;
} kiln_pixel_value;

typedef enum kiln_stage_kind {
    KILN_POINTWISE_STAGE,
    KILN_STENCIL_STAGE,
    KILN_RESAMPLE_STAGE,
    KILN_SCAN_STAGE,
    KILN_TOTALS_STAGE, /* a reduction or a histogram */
} kiln_stage_kind;

/* What one of a stage's own terms stands for. */
typedef struct kiln_link {
    int value;
    int old_value; /* that an output keeps outside the mask */
    int term;      /* of the fused formula. For a source, that is followed by terms for its extent and its fill */
    int tile;
    int is_bordered_in_memory; /* a source whose border is not a function of the pixels near its edge */
} kiln_link;

typedef struct kiln_stage {
    int kind;
    int left, right, above, below, border;
    int operations, first_operations; /* for each pixel */
    int is_scalar;                    /* a CPU cannot vectorise it */
    int has_loops;
    int feeds_source;   /* it is run at each pixel that the resample stage reads, and not at each output */
    int reads_directly; /* a stencil that has no tiles */
    int keeps_partials; /* in a work-item's registers, and not in tiles */
    int phase, first_phase;
    kiln_link links[KILN_MAX_TERMS];
} kiln_stage;

typedef struct kiln_tile {
    int value;
    int stage, link; /* of the source that gives it its border, or none */
    int last_phase;  /* that reads it */
    int buffer;      /* the first of the tiles that share its memory */
} kiln_tile;

typedef enum kiln_phase_kind {
    KILN_VECTOR_PHASE,
    KILN_SCALAR_PHASE,
    KILN_PARTIALS_PHASE, /* it also runs on the rows of the border */
} kiln_phase_kind;

typedef struct kiln_phase {
    int kind;
    int reach[2]; /* how far its stages read, across and down */
    int halo[2];  /* how far past the outputs it has to run */
    int operations;
    int rows; /* of a GPU's work-item */
} kiln_phase;

typedef struct kiln_fused {
    const kiln_formula *formulas[KILN_MAX_STAGES];
    const kiln_scope *scopes[KILN_MAX_STAGES];

    int stage_count, value_count, phase_count, tile_count;
    int head, tail;     /* the stage that the skeleton is there for, and the one that has totals */
    int joins_channels; /* no stage can tell its channels from further columns */
    int is_for_cpu;
    int zero_term;         /* a scalar that is 0, if a value must be kept rounded */
    int is_tiled;          /* what follows is set only then, and so are the phases of the stages and values */
    int tile_size[2];      /* with the halos */
    int margin[2];         /* of a tile, on each side of its outputs */
    int tile_bytes;        /* of all of them */
    int has_ragged_blocks; /* the columns are not a multiple of a GPU's block */
    int has_long_steps;    /* 32 bits do not hold some matrix's */
    kiln_phase phases[KILN_MAX_PHASES];
    kiln_tile tiles[KILN_MAX_TILES];
    kiln_pixel_value values[KILN_MAX_VALUES];
    kiln_stage stages[KILN_MAX_STAGES];
} kiln_fused;

static inline bool kiln_is_tiled(const kiln_formula *formula)
{
    return formula->fused && formula->fused->is_tiled;
}

/* The link of a term of a stage's own formula. */
static inline const kiln_link *kiln_link_of(const kiln_fused *fused, int stage, const kiln_term *term)
{
    return &fused->stages[stage].links[term - fused->formulas[stage]->terms];
}

/* Whether the stage takes the value from its own pixel. */
bool kiln_stage_reads(const kiln_fused *fused, int stage, int value);
/* Whether one stage hands it to another, and it is a float, or a byte on a CPU; see kiln_keep_rounded in
 * kernels/skeletons/formula.clh. */
bool kiln_must_keep_rounded(const kiln_fused *fused, int value);
/* The mask that the totals or the running sums obey, or none. */
int kiln_fused_mask(const kiln_fused *fused);
uint64_t kiln_fused_hash(const kiln_fused *fused);

/* For the writers. A value's member in kiln_pixel. */
kiln_member kiln_value_member(const kiln_formula *formula, int value);
/* The channels of a value, which are 1 once they have been joined as columns. */
int kiln_value_channels(const kiln_formula *formula, int value);
#define KILN_STAGE_PARAMETERS "(const kiln_operands *o, kiln_pixel *pixel, kiln_cursor *cursor, int col, int row)"
/* The statements that run a stage's code or its first code, in a function with those parameters. */
void kiln_write_stage_call(const kiln_formula *formula, int stage, bool is_first, kiln_buffer *out);

#endif
