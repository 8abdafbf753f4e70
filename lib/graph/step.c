#include "graph/step.h"

#include "graph/passes.h"
#include "memory/image.h"

#include <stdlib.h>

kiln_steps *kiln_steps_new(clkiln_context *context, clkiln_error **error)
{
    kiln_steps *steps = kiln_allocated(calloc(1, sizeof *steps), error);
    if (steps)
        steps->memory.context = kiln_context_hold(context);
    return steps;
}

void kiln_steps_free(kiln_steps *steps)
{
    if (!steps)
        return;
    HASH_CLEAR(hh, steps->by_handle);
    kiln_buffer_free(&steps->steps);
    kiln_buffer_free(&steps->mats);
    kiln_call_release(&steps->memory);
    kiln_context_drop(steps->memory.context);
    free(steps);
}

static void copy_mat(clkiln_mat *to, const clkiln_mat *from)
{
    to->context = from->context;
    to->storage = from->storage;
    to->layout = from->layout;
    to->x = from->x, to->y = from->y;
}

void kiln_graph_mat_set(kiln_graph_mat *entry, const clkiln_mat *mat)
{
    copy_mat(&entry->now, mat);
    entry->now.surroundings = mat->surroundings ? &entry->surroundings_now : NULL;
    if (mat->surroundings)
        copy_mat(&entry->surroundings_now, mat->surroundings);
}

void kiln_step_hash_scalars(kiln_graph_step *step)
{
    uint64_t hash = 0;
    for (const clkiln_arg *arg = step->scalars_now; arg < step->scalars_now + step->scalar_count; arg++) {
        uint64_t words[] = {arg->kind | (uint64_t)arg->flags << 32, arg->size, arg->value.u};
        if (arg->kind == CLKILN_ARG_IMAGE && arg->value.image)
            words[2] = arg->value.image->serial;
        else if (arg->kind == CLKILN_ARG_SAMPLER && arg->value.sampler)
            words[2] = arg->value.sampler->serial;
        else if (kiln_pointed_size(arg) && arg->value.bytes)
            words[2] = XXH3_64bits(arg->value.bytes, kiln_pointed_size(arg));
        hash = XXH3_64bits_withSeed(words, sizeof words, hash);
    }
    step->scalars_hash_now = hash;
}

static bool append_pointer(kiln_call *memory, kiln_buffer *list, const void *pointer)
{
    if (!memory->error)
        kiln_buffer_add(list, &pointer, sizeof pointer);
    kiln_buffer_check(list, &memory->error);
    list->failed = false;
    return !memory->error;
}

static kiln_graph_mat *enter_mat(kiln_steps *steps, clkiln_mat *mat)
{
    kiln_call *memory = &steps->memory;
    kiln_graph_mat *entry;
    HASH_FIND_PTR(steps->by_handle, &mat, entry);
    if (entry)
        return entry;
    entry =
        kiln_call_copy(memory, &(kiln_graph_mat){.recorded = mat, .index = kiln_graph_mat_count(steps)}, sizeof *entry);
    if (!kiln_call_keep(memory, clkiln_mat_ref(mat)) || !append_pointer(memory, &steps->mats, entry))
        return NULL;
    kiln_graph_mat_set(entry, mat);
    HASH_ADD_PTR(steps->by_handle, recorded, entry);
    if (KILN_ADDED(entry))
        return entry;
    kiln_buffer_truncate(&steps->mats, entry->index * sizeof(kiln_graph_mat *));
    kiln_raise_memory(&memory->error);
    return NULL;
}

void kiln_steps_append(kiln_steps *steps, kiln_graph_step *step)
{
    kiln_call *memory = &steps->memory;
    step->shared = kiln_call_allocate(memory, step->mat_count * sizeof(kiln_graph_mat *));
    for (size_t i = 0; !memory->error && i < step->mat_count; i++)
        step->shared[i] = enter_mat(steps, step->mats[i]);
    step->scalars_now = kiln_call_copy(memory, step->scalars, step->scalar_count * sizeof *step->scalars);
    if (!append_pointer(memory, &steps->steps, step))
        return;
    kiln_step_hash_scalars(step);
    step->scalars_hash = step->scalars_hash_now;
}

kiln_node *kiln_step_add(kiln_graph *graph, const kiln_graph_step *step, clkiln_mat *const *mats)
{
    kiln_call *call = &graph->call;
    size_t count = step->mat_count;
    graph->step = step->number;
    call->title = step->title;
    if (!graph->plans && (step->kind == KILN_STEP_PRIMITIVE || step->kind == KILN_STEP_FORMULA))
        graph->plans = kiln_plan_cache_open(call);
    clkiln_mat **slots = kiln_call_allocate(call, 2 * count * sizeof(clkiln_mat *));
    if (!slots)
        return NULL;
    /* An output that the call made is NULL again, since with a mask that makes it start as zeros. */
    for (size_t i = 0; i < count; i++) {
        slots[count + i] = mats[step->shared[i]->index];
        slots[i] = step->is_made[i] ? NULL : slots[count + i];
    }
    call->replay.slots = slots;
    call->replay.mats = slots + count;
    call->replay.count = count;
    step->replay(graph, step, slots);
    kiln_graph_translate(graph);
    kiln_node *nodes = graph->nodes;
    graph->nodes = NULL;
    return nodes;
}

clkiln_arg kiln_given_value(const clkiln_op_desc *desc, size_t index)
{
    const clkiln_value value = desc->values && index < desc->value_count ? desc->values[index] : (clkiln_value){0};
    clkiln_depth depth = (clkiln_depth)(value.count >> CLKILN_DEPTH_SHIFT_);
    /* With any other depth the count stays huge, and is refused. */
    size_t count = value.count - (depth == kiln_carrier_depth(depth) ? (size_t)depth << CLKILN_DEPTH_SHIFT_ : 0);
    return value.numbers && count ? kiln_vector_of(depth, value.numbers, count) : clkiln_arg_vector(NULL, 0);
}
