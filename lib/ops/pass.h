/* A pass over the pixels of a list of operands. It groups the list into launches,
 * sets overlapping inputs aside, and joins rows and channels where the formula cannot tell. */
#ifndef KILN_OPS_PASS_H
#define KILN_OPS_PASS_H

#include "ops/translation.h"

typedef struct kiln_pass {
    kiln_job job; /* with the operands' arguments, and a unit of work for each chunk or stretch of pixels */
    const kiln_operands *operands;
    size_t pixels; /* of one entry, after any joining of channels */
    size_t entry;  /* the first of the list in this launch */
    bool is_in_place;
    bool has_loops; /* the formula is long, however short its code */
} kiln_pass;

typedef enum kiln_layout_kind {
    /* For kernels/skeletons/traverse.clh. */
    KILN_TRAVERSED,
    KILN_ONLY_READ,
    /* The work is the columns by the rows, and nothing is done in place. */
    KILN_BY_VALUE,
    KILN_BY_PIXEL, /* channels are never joined */
} kiln_layout_kind;

typedef struct kiln_pass_plan {
    size_t max_batch;
    kiln_layout_kind layout;
    /* Adds what the skeleton's kernel takes besides, and launches it. */
    void (*finish)(kiln_run *run, kiln_pass *pass, const void *user);
    const void *user;
} kiln_pass_plan;

/* Whether the formula cannot tell its channels from further columns. */
bool kiln_can_join_channels(const kiln_formula *formula);
void kiln_pass_over(kiln_run *run, kiln_operands *operands, const kiln_pass_plan *plan);

enum {
    KILN_MAX_BATCH = 8,
    KILN_STAGE_PIXELS = 2048
};

/* For a skeleton that only reads, and whose work-items each have a cost of their own: its variants, and cutting its
 * work down to the units that fill the device, and at most so many. */
extern const kiln_tunables kiln_reading_on_gpu;
void kiln_pass_limit(const kiln_run *run, kiln_pass *pass, size_t most);

/* With is_costly, code that is a function of one byte is evaluated for each value and then looked up. */
void kiln_map(kiln_run *run, const clkiln_map_desc *desc, bool is_costly);
void kiln_reduce(kiln_run *run, const clkiln_reduce_desc *desc);
/* The code assigns `bin`, an int. to has a U32C1 matrix for each entry, with a row for each channel. */
void kiln_histogram(kiln_run *run, const clkiln_map_desc *desc, size_t bins, clkiln_mat **to);

/* The public function of a skeleton. call has `run` and the descriptor `ours`. */
#define KILN_SKELETON_FUNCTION(name, desc_type, call)                                                      \
    clkiln_status clkiln_##name(clkiln_queue *queue, const desc_type *desc, clkiln_error **error)          \
    {                                                                                                      \
        desc_type ours;                                                                                    \
        clkiln_status status = kiln_stuck(error) ? kiln_stuck(error) : KILN_DESC_READ(&ours, desc, error); \
        if (status != CLKILN_OK)                                                                           \
            return status;                                                                                 \
        kiln_run run;                                                                                      \
        if ((run.has_users_formula = kiln_run_begin(&run, #name, queue, ours.prepare)))                    \
            (call);                                                                                        \
        return kiln_run_end(&run, error);                                                                  \
    }

#endif
