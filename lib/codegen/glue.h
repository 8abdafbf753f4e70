/* The types, macros and functions that join a formula's operands to a skeleton. kernels/skeletons/formula.clh says
 * where each goes in a program, and each skeleton's file says what it is given. */
#ifndef KILN_CODEGEN_GLUE_H
#define KILN_CODEGEN_GLUE_H

#include "codegen/formula.h"

/* `file` is the skeleton's, under kernels/. The first goes before that file, and the second after it. */
void kiln_write_glue_types(const kiln_formula *formula, const char *file, bool is_gpu, kiln_buffer *out);
void kiln_write_glue_functions(const kiln_formula *formula, const char *file, bool is_gpu, kiln_buffer *out);

#endif
