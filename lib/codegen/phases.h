/* What kernels/skeletons/traverse-tiles.clh is given for a fused formula that has tiles. */
#ifndef KILN_CODEGEN_PHASES_H
#define KILN_CODEGEN_PHASES_H

#include "codegen/fused.h"

/* The first goes before the skeleton, and the second after it. */
void kiln_write_tile_types(const kiln_formula *formula, kiln_buffer *out);
void kiln_write_phases(const kiln_formula *formula, kiln_buffer *out);

/* The macros through which a stencil stage sees its window. `own` is its formula, with its members in the fused one. */
void kiln_write_readers(const kiln_formula *formula, int stage, const kiln_formula *own, kiln_buffer *out);
void kiln_remove_readers(const kiln_formula *own, kiln_buffer *out);

#endif
