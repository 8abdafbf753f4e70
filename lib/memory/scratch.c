#include "memory/scratch.h"

#include "memory/mat.h"

#include <stdlib.h>

void kiln_kept_mat_take(kiln_kept_mat *kept, clkiln_mat *mat)
{
    if (mat && atomic_compare_exchange_strong(&kept->storage, &(kiln_storage *){NULL}, mat->storage))
        kiln_ref(&mat->storage->refs);
    clkiln_mat_unref(mat);
}

clkiln_mat *kiln_kept_mat_use(clkiln_context *context, const kiln_kept_mat *kept, clkiln_error **error)
{
    kiln_storage *storage = kept->storage;
    kiln_layout layout;
    if (!storage || kiln_stuck(error) ||
        kiln_layout_make(CLKILN_MAT(.rows = 1, .cols = storage->size), &layout, error) != CLKILN_OK)
        return NULL;
    return kiln_mat_make(context, KILN_REF(storage), &layout, error);
}

void kiln_kept_mat_drop(kiln_kept_mat *kept)
{
    if (kept)
        kiln_storage_unref(kept->storage);
}

/* The part is an array, with an element for each queue slot. */
static void *create_scratches(clkiln_context *context)
{
    (void)context;
    return calloc(KILN_QUEUE_SLOTS, sizeof(kiln_kept_mat));
}

static void destroy_scratches(void *part)
{
    kiln_kept_mat *all = part;
    for (size_t i = 0; i < KILN_QUEUE_SLOTS; i++)
        kiln_kept_mat_drop(&all[i]);
    free(all);
}

static const kiln_part_type scratch_part = {KILN_PART_SCRATCH, create_scratches, NULL, destroy_scratches, NULL};

clkiln_mat *kiln_scratch(clkiln_queue *queue, clkiln_error **error)
{
    kiln_kept_mat *all = kiln_allocated(kiln_context_part(queue->context, &scratch_part), error);
    if (!all)
        return NULL;
    kiln_kept_mat *kept = &all[queue->slot - queue->context->slots];
    if (kept->storage)
        return kiln_kept_mat_use(queue->context, kept, error);
    clkiln_mat *made = kiln_mat_new(queue->context, CLKILN_MAT(.rows = 1, .cols = KILN_SCRATCH_BYTES), error);
    /* Queues that share the last slot may run at once, so theirs is not kept. */
    if (clkiln_mat_fill(queue, made, &(double){0}, 1, error) == CLKILN_OK && queue->bit != KILN_OTHER_QUEUES)
        kiln_kept_mat_take(kept, clkiln_mat_ref(made));
    return made;
}
