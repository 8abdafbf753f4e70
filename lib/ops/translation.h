/* A user's formula on its way through lib/codegen. The primitives' own formulas are plain OpenCL C, and skip this. */
#ifndef KILN_OPS_TRANSLATION_H
#define KILN_OPS_TRANSLATION_H

#include "ops/operands.h"
#include "ops/source.h"

/* What the translation must know of the skeleton. */
typedef struct kiln_skeleton_facts {
    const kiln_window *window; /* a stencil's */
    bool interpolates;
    bool sums_across, sums_down; /* a scan */
} kiln_skeleton_facts;

/* Replaces the codes of a user's formula, and settles the depths that the user left open. The translation is kept in
 * the context, so a repeated call costs a hash. */
void kiln_translate_formula(kiln_run *run, kiln_operands *operands, const kiln_skeleton_facts *facts);

#endif
