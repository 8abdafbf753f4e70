#include "graph/buffers.h"

kiln_storage *kiln_temporary_storage(const clkiln_arg *arg)
{
    kiln_storage *storage = arg->kind == CLKILN_ARG_MAT && arg->value.mat ? arg->value.mat->storage : NULL;
    return storage && storage->is_deferred && !storage->recording ? storage : NULL;
}

static void count_uses(const kiln_command *commands)
{
    for (const kiln_command *command = commands; command; command = command->next) {
        if (command->kind == KILN_SETUP)
            count_uses(command->setup_commands);
        for (size_t i = 0; i < command->arg_count; i++) {
            kiln_storage *storage = kiln_temporary_storage(&command->args[i]);
            if (storage)
                storage->uses_left++;
        }
    }
}

void kiln_count_buffer_uses(const kiln_graph *graph)
{
    for (const kiln_node *node = graph->nodes; node && graph->call.has_temporaries; node = node->next)
        count_uses(node->commands);
}

bool kiln_acquire_buffers(kiln_call *call, const kiln_command *command)
{
    for (size_t i = 0; call->has_temporaries && !call->error && i < command->arg_count; i++) {
        kiln_storage *storage = kiln_temporary_storage(&command->args[i]);
        if (storage && !storage->backing)
            kiln_storage_acquire(storage, &call->error);
    }
    return !call->error;
}

void kiln_release_buffers(const kiln_call *call, const kiln_command *command)
{
    for (size_t i = 0; call->has_temporaries && i < command->arg_count; i++) {
        kiln_storage *storage = kiln_temporary_storage(&command->args[i]);
        if (storage && --storage->uses_left == 0)
            kiln_storage_give_back(storage);
    }
}

/* The smallest free buffer that is large enough; or else the largest that has no memory yet, and so can still grow. */
static kiln_shared_buffer *choose_buffer(const kiln_shared_buffers *shared, size_t size)
{
    kiln_shared_buffer *fitting = NULL, *growing = NULL;
    for (size_t i = 0; i < kiln_shared_buffer_count(shared); i++) {
        kiln_shared_buffer *buffer = kiln_shared_buffer_at(shared, i);
        size_t has = buffer->storage->size;
        if (buffer->is_taken)
            continue;
        if (has >= size && (!fitting || has < fitting->storage->size))
            fitting = buffer;
        if (!buffer->storage->backing && (!growing || has > growing->storage->size))
            growing = buffer;
    }
    return fitting ? fitting : growing;
}

static void take_buffer(kiln_call *call, kiln_shared_buffers *shared, kiln_storage *temporary)
{
    kiln_shared_buffer *buffer = choose_buffer(shared, temporary->size);
    if (!buffer) {
        kiln_storage *storage = NULL;
        if (kiln_storage_new_deferred(call->context, 0, &storage, &call->error) != CLKILN_OK)
            return;
        kiln_buffer_add(&shared->buffers, &(kiln_shared_buffer){storage, false}, sizeof *buffer);
        if (kiln_buffer_check(&shared->buffers, &call->error) != CLKILN_OK) {
            shared->buffers.failed = false;
            kiln_storage_unref(storage);
            return;
        }
        buffer = kiln_shared_buffer_at(shared, kiln_shared_buffer_count(shared) - 1);
    }
    if (buffer->storage->size < temporary->size)
        buffer->storage->size = temporary->size;
    buffer->is_taken = true;
    temporary->buffer_number = (size_t)(buffer - kiln_shared_buffer_at(shared, 0)) + 1;
}

static void share_for_command(kiln_call *call, kiln_shared_buffers *shared, const kiln_command *command)
{
    for (size_t i = 0; !call->error && kiln_is_queued(command) && i < command->arg_count; i++) {
        kiln_storage *storage = kiln_temporary_storage(&command->args[i]);
        if (storage && !storage->buffer_number)
            take_buffer(call, shared, storage);
    }
    for (size_t i = 0; i < command->arg_count; i++) {
        kiln_storage *storage = kiln_temporary_storage(&command->args[i]);
        if (storage && --storage->uses_left == 0 && storage->buffer_number)
            kiln_shared_buffer_at(shared, storage->buffer_number - 1)->is_taken = false;
    }
}

void kiln_share_buffers(kiln_graph *graph, kiln_shared_buffers *shared)
{
    for (size_t i = 0; i < kiln_shared_buffer_count(shared); i++)
        kiln_shared_buffer_at(shared, i)->is_taken = false;
    kiln_count_buffer_uses(graph);
    for (const kiln_node *node = graph->nodes; node; node = node->next)
        for (const kiln_command *command = node->commands; command; command = command->next)
            share_for_command(&graph->call, shared, command);
}

void kiln_shared_buffers_free(kiln_shared_buffers *shared)
{
    for (size_t i = 0; i < kiln_shared_buffer_count(shared); i++)
        kiln_storage_unref(kiln_shared_buffer_at(shared, i)->storage);
    kiln_buffer_free(&shared->buffers);
    for (size_t i = 0; i < KILN_QUEUE_SLOTS; i++)
        clkiln_mat_unref(shared->scratches[i]);
}
