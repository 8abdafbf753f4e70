/* For a rig with .shares_buffers: one guarded copy of a whole buffer, which holds all the matrices that lie in it. */
#ifndef KILN_TUNE_SHARED_BUFFER_H
#define KILN_TUNE_SHARED_BUFFER_H

#include "tune/guarded-buffer.h"

#include <clkiln/tune.h>

static inline bool kiln_is_shared(const clkiln_rig_desc *desc, size_t index)
{
    return desc->shares_buffers && desc->args[index].kind == CLKILN_ARG_MAT;
}

/* The first argument whose guarded copy also holds this one, which is a matrix or an image. */
size_t kiln_first_sharer(const clkiln_rig_desc *desc, size_t index);

/* From here on, error must not be NULL. */

/* As kiln_guarded_buffer_init, for such a first argument. */
void kiln_shared_buffer_init(kiln_guarded_buffer *buffer, clkiln_queue *queue, const clkiln_rig_desc *desc,
                             size_t index, clkiln_error **error);
/* A new view that lies in the copy as the matrix lies in its own buffer. */
clkiln_mat *kiln_shared_buffer_view(const kiln_guarded_buffer *buffer, const clkiln_mat *mat, clkiln_error **error);

#endif
