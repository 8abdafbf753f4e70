#include "memory/scratch.h"

#include "memory/mat.h"

#include <stdlib.h>

/* Storage and not a matrix, which would keep the context alive. */
typedef struct scratches {
    _Atomic(kiln_storage *) of_seat[KILN_QUEUE_SEATS];
} scratches;

static void *create_scratches(clkiln_context *context)
{
    (void)context;
    return calloc(1, sizeof(scratches));
}

static void destroy_scratches(void *part)
{
    scratches *all = part;
    for (size_t i = 0; i < KILN_QUEUE_SEATS; i++)
        kiln_storage_unref(all->of_seat[i]);
    free(all);
}

static const kiln_part_type scratch_part = {KILN_PART_SCRATCH, create_scratches, NULL, destroy_scratches, NULL};

clkiln_mat *kiln_scratch(clkiln_queue *queue, clkiln_error **error)
{
    const clkiln_mat_desc *shape = CLKILN_MAT(.rows = 1, .cols = KILN_SCRATCH_BYTES / 4, .type = CLKILN_U32C1);
    scratches *all = kiln_context_part(queue->context, &scratch_part);
    kiln_layout layout;
    if (!all)
        kiln_raise_memory(error);
    if (!all || kiln_stuck(error) || kiln_layout_make(shape, &layout, error) != CLKILN_OK)
        return NULL;
    _Atomic(kiln_storage *) *slot = &all->of_seat[queue->seat - queue->context->seats];
    kiln_storage *kept = *slot;
    if (kept) {
        kiln_ref(&kept->refs);
        return kiln_mat_make(queue->context, kept, &layout, error);
    }
    clkiln_mat *made = clkiln_mat_new(queue->context, shape, error);
    if (clkiln_mat_fill(queue, made, &(double){0}, 1, error) != CLKILN_OK) {
        clkiln_mat_unref(made);
        return NULL;
    }
    /* Queues that share the last seat may run at once, so theirs is not kept. */
    if (queue->bit != KILN_OTHER_QUEUES && atomic_compare_exchange_strong(slot, &kept, made->storage))
        kiln_ref(&made->storage->refs);
    return made;
}
