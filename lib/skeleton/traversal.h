/* Going over the pixels of a list of operands. This groups the list into dispatches, copies inputs that an output
 * overlaps, and joins rows and channels where the formula cannot tell the difference. */
#ifndef KILN_SKELETON_TRAVERSAL_H
#define KILN_SKELETON_TRAVERSAL_H

#include "skeleton/operands.h"

typedef struct kiln_traversal {
    kiln_dispatch dispatch; /* with the operands' arguments, and a unit of work for each chunk or stretch of pixels */
    const kiln_operands *operands;
    size_t pixels; /* of one entry, after any joining of channels */
    size_t entry;  /* the first of the list in this dispatch */
    bool is_in_place;
    bool has_loops; /* the formula is long, however short its code */
} kiln_traversal;

typedef enum kiln_layout_kind {
    /* For kernels/skeletons/traverse.clh. */
    KILN_TRAVERSED,
    KILN_ONLY_READ,
    /* The work is the columns by the rows, and nothing is done in place. */
    KILN_BY_VALUE,
    KILN_BY_PIXEL, /* channels are never joined */
    KILN_BY_LINE,  /* the same, but the kernel counts in longs, and may work in place */
    KILN_IN_TILES, /* nor here; a formula that has tiles takes this in place of the first two */
} kiln_layout_kind;

typedef struct kiln_traversal_desc {
    size_t max_batch;
    kiln_layout_kind layout;
    /* Completes the dispatch with what the skeleton's kernel takes besides, and adds it. */
    void (*finish)(kiln_call *call, kiln_traversal *traversal, const void *user);
    const void *user;
} kiln_traversal_desc;

/* Whether the formula cannot tell its channels from further columns. */
bool kiln_can_join_channels(const kiln_formula *formula);
/* The operands must last until the call ends. */
void kiln_traverse(kiln_call *call, kiln_operands *operands, const kiln_traversal_desc *desc);

enum {
    KILN_MAX_BATCH = 8,
    KILN_STAGING_PIXELS = 2048
};

/* The templates of a skeleton that is built on traverse.clh. */
typedef struct kiln_traversing_templates {
    kiln_template plain, tiled;
} kiln_traversing_templates;
#define KILN_TRAVERSING_TEMPLATES(file, name, gpu, cpu)        \
    {                                                          \
        {file, name, gpu, cpu},                                \
        {                                                      \
            file, name, &kiln_tiles_on_gpu, &kiln_tiles_on_cpu \
        }                                                      \
    }
extern const kiln_tunables kiln_tiles_on_gpu, kiln_tiles_on_cpu;

/* Picks the template, and adds the argument that KILN_TRAVERSAL_PARAMETERS may have. The work must be final. */
void kiln_traversal_complete(kiln_call *call, kiln_traversal *traversal, const kiln_traversing_templates *templates);

/* These are for a skeleton that only reads, and whose work-items each have a fixed cost. The function cuts the work
 * down to the units that fill the device, and to at most max_units. */
extern const kiln_tunables kiln_reading_on_gpu;
void kiln_traversal_limit(const kiln_call *call, kiln_traversal *traversal, size_t max_units);

#endif
