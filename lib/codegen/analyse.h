/* Finds the interval of values that each expression can have, by running the code on intervals. A loop is unrolled
 * while its condition is certain, and after that it is run to a fixed point. */
#ifndef KILN_CODEGEN_ANALYSE_H
#define KILN_CODEGEN_ANALYSE_H

#include "codegen/translator.h"

/* Fills each node's values and is_in_bounds, and each target's assigned. Rejects a read that is surely out of bounds.
 */
void kiln_analyse(kiln_translator *t, kiln_ast *root);
/* Of an expression or a declaration outside the code. */
kiln_interval kiln_constant_values(kiln_translator *t, kiln_ast *node);

#endif
