#ifndef KILN_MEMORY_ARRAY_H
#define KILN_MEMORY_ARRAY_H

#include "memory/mat.h"

/* As clkiln_mat_reshape. Unless element_size is 0, the view is an array, of structs if the shape has no type. */
clkiln_mat *kiln_reshape(clkiln_mat *mat, const clkiln_mat_desc *shape, size_t element_size, clkiln_error **error);

/* kiln_mat_new for a tightly packed matrix or array of this shape and type. */
clkiln_mat *kiln_mat_new_like(clkiln_context *context, const kiln_layout *layout, clkiln_error **error);

#endif
