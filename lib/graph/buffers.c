#include "graph/buffers.h"

#include "memory/mat.h"

/* NULL unless the argument is a temporary, or a view of one. */
static kiln_storage *deferred_storage(const clkiln_arg *arg)
{
    kiln_storage *storage = arg->kind == CLKILN_ARG_MAT && arg->value.mat ? arg->value.mat->storage : NULL;
    return storage && storage->is_deferred ? storage : NULL;
}

static void count_uses(const kiln_command *commands)
{
    for (const kiln_command *command = commands; command; command = command->next) {
        if (command->kind == KILN_SETUP)
            count_uses(command->setup_commands);
        for (size_t i = 0; i < command->arg_count; i++) {
            kiln_storage *storage = deferred_storage(&command->args[i]);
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
        kiln_storage *storage = deferred_storage(&command->args[i]);
        if (storage && !storage->backing)
            kiln_storage_acquire(storage, &call->error);
    }
    return !call->error;
}

void kiln_release_buffers(const kiln_call *call, const kiln_command *command)
{
    for (size_t i = 0; call->has_temporaries && i < command->arg_count; i++) {
        kiln_storage *storage = deferred_storage(&command->args[i]);
        if (storage && --storage->uses_left == 0)
            kiln_storage_give_back(storage);
    }
}
