/* What the six skeletons have in common: how one is asked for, and the two steps in which it plans its work. */
#ifndef KILN_SKELETON_SKELETON_H
#define KILN_SKELETON_SKELETON_H

#include "codegen/formula.h"
#include "skeleton/source.h"

typedef struct kiln_skeleton kiln_skeleton;
extern const kiln_skeleton kiln_map, kiln_reduce, kiln_histogram, kiln_stencil, kiln_resample, kiln_scan;

/* What a skeleton is told besides its formula. Each reads only its own fields. */
typedef struct kiln_skeleton_params {
    bool is_costly;    /* map: if the code is a function of one byte, evaluate it for each value and look it up */
    size_t fused_cost; /* operations for each pixel in the stages that have been fused with the skeleton's own */
    void *to_host;     /* reduce: doubles, or if the next is set, the results as they are */
    bool host_takes_integers;
    clkiln_depth result_depth; /* reduce: as in clkiln_reduce_desc, but by default that of .to_device, or else F64 */
    size_t bins;               /* histogram */
    /* Stencil and resample. With CLKILN_BORDER_DEFAULT, the code must read nothing outside the source. */
    clkiln_border border;
    clkiln_depth fill_depth; /* CLKILN_S64 or CLKILN_U64 if the fill holds those, and not doubles */
    double fill[4];
    kiln_window window;                 /* stencil */
    size_t cost;                        /* stencil: operations for each value, if not about one for each tap */
    bool is_total;                      /* stencil: the code is a WINDOW_TOTAL, which can be taken column by column */
    clkiln_interpolation interpolation; /* resample */
    bool has_unrelated_rows;            /* resample: they read different parts of the source, and there may be few */
    clkiln_direction direction;         /* scan */
} kiln_skeleton_params;

/* A skeleton with its formula. The fields mean what they do in clkiln/skeleton.h and clkiln/stencil.h. */
typedef struct kiln_skeleton_desc {
    const kiln_skeleton *skeleton;
    const char *code, *header, *options;
    const char *first; /* the code that assigns the partials: a separable filter's .across, or a scan's .summand */
    const clkiln_operand *operands;
    size_t operand_count;
    bool per_pixel;
    bool samples_tables; /* the code gets each as a kiln_matrix, so its rows may have gaps between them */
    clkiln_mat *mask;
    size_t list_length;
    const clkiln_mat_desc *size; /* of the outputs, or NULL if the operands tell it */
    const clkiln_total *totals;
    size_t total_count;
    const char *const *results;
    size_t result_count;
    /* For a histogram, the code assigns the int `bin`, and this gets a row of U32 counts for each channel. */
    clkiln_mat **to_device;
    kiln_skeleton_params params;
} kiln_skeleton_desc;
#define KILN_SKELETON(name, ...) (&(kiln_skeleton_desc){.skeleton = &kiln_##name, __VA_ARGS__})

/* A descriptor that has been checked. It points only to what lasts until the call ends. */
typedef struct kiln_operands {
    clkiln_mat_desc shape; /* of every input and output, with the first input's type */
    size_t list_length;
    clkiln_mat *mask;
    kiln_skeleton_params params;
    bool will_be_tuned;         /* a sweep runs one dispatch on copies of its arguments, so each must stand alone */
    const kiln_define *defines; /* that a fused formula's stages need */
    size_t define_count;
    kiln_formula formula;
} kiln_operands;

struct kiln_skeleton {
    /* Checks the descriptor, and makes the outputs that are NULL. */
    void (*read)(kiln_call *call, const kiln_skeleton_desc *desc, kiln_operands *operands);
    /* Chooses the grid and the kernel, and adds the commands to the call. */
    void (*lower)(kiln_call *call, kiln_operands *operands);
};

#endif
