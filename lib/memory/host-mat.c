/* Matrices in page-locked host memory. */
#include "memory/mat.h"
#include "memory/pinned.h"

#include <stdlib.h>

struct clkiln_host_mat {
    kiln_refs refs;
    clkiln_context *context;
    clkiln_mat_desc shape;
    kiln_pinned memory;
};

clkiln_host_mat *clkiln_host_mat_new(clkiln_context *context, const clkiln_mat_desc *desc, clkiln_error **error)
{
    clkiln_mat_desc ours;
    kiln_layout layout;
    if (KILN_ENTER_CL(error, context, "a context") != CLKILN_OK ||
        kiln_mat_desc_read(&ours, desc, __func__, true, false, error) != CLKILN_OK ||
        kiln_layout_make(&ours, &layout, error) != CLKILN_OK)
        return NULL;
    clkiln_host_mat *mat = kiln_allocated(calloc(1, sizeof *mat), error);
    if (!mat)
        return NULL;
    /* Whole rows, since callers take such memory to be rows * step long. */
    if (layout.span && kiln_pinned_alloc(context, kiln_padded_span(&layout), &mat->memory, error) != CLKILN_OK) {
        free(mat);
        return NULL;
    }
    if (layout.span && ours.data)
        memcpy(mat->memory.data, ours.data, layout.span);
    atomic_init(&mat->refs, 1);
    mat->context = kiln_context_hold(context);
    mat->shape = kiln_layout_desc(&layout);
    mat->shape.struct_size = KILN_SIZE_THROUGH(clkiln_mat_desc, data);
    mat->shape.step = layout.step;
    mat->shape.slice_step = layout.slice_step;
    return mat;
}

clkiln_host_mat *clkiln_host_mat_ref(clkiln_host_mat *mat)
{
    return KILN_REF(mat);
}

void clkiln_host_mat_unref(clkiln_host_mat *mat)
{
    if (!mat || kiln_forked() || !kiln_unref(&mat->refs))
        return;
    kiln_queues_finish(mat->context, KILN_ALL_QUEUES, NULL);
    kiln_pinned_free(mat->context, &mat->memory);
    kiln_context_drop(mat->context);
    free(mat);
}

void *clkiln_host_mat_data(const clkiln_host_mat *mat)
{
    return mat ? mat->memory.data : NULL;
}

const clkiln_mat_desc *clkiln_host_mat_shape(const clkiln_host_mat *mat)
{
    return mat ? &mat->shape : NULL;
}
