/* Calling a primitive on made-up matrices, so that it precompiles or tunes the programs that a real call would need. */
#ifndef KILN_PRECOMPILE_PRIMITIVE_H
#define KILN_PRECOMPILE_PRIMITIVE_H

#include "manifest/manifest.h"

#include <clkiln/op.h>

/* The parameter's position, or an error. */
size_t kiln_param_index(const clkiln_op *op, const char *name, clkiln_error **error);

/* A new matrix. If it needs pixels, they are random. error must not be NULL. */
clkiln_mat *kiln_example_matrix(clkiln_context *context, const clkiln_mat_desc *desc, bool needs_pixels,
                                clkiln_error **error);

/* parameters is as in kiln_variant, and those that it leaves out get their examples. With every_form, the primitive is
 * also called with each other value of theirs that makes a different program. error must not be NULL. */
void kiln_prepare_primitive(clkiln_context *context, const kiln_manifest_primitive *primitive, kiln_bytes parameters,
                            bool every_form, const clkiln_preparation *prepare, clkiln_error **error);

#endif
