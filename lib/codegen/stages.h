/* The text of a fused formula's stages, each in its own scope, and of the functions that run them in turn. */
#ifndef KILN_CODEGEN_STAGES_H
#define KILN_CODEGEN_STAGES_H

#include "codegen/fused.h"

/* The members of kiln_pixel that hold what the stages hand each other, as KILN_PASSED_VALUES. */
void kiln_write_passed_values(const kiln_formula *formula, kiln_buffer *out);
/* All that comes after the skeleton's glue. The last stage is written to the parts of kiln_write_codes. */
void kiln_write_stages(const kiln_formula *formula, kiln_buffer *definitions, kiln_buffer *const last[5],
                       clkiln_error **error);

#endif
