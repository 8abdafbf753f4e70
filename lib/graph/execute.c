#include "graph/execute.h"

#include "graph/buffers.h"
#include "graph/build-error.h"
#include "graph/plan.h"
#include "kernel/fill.h"
#include "memory/scratch.h"

#include <clkiln/statistics.h>

typedef struct executor {
    kiln_graph *graph;
    void (*before_dispatch)(kiln_graph *graph, const kiln_command *command);
    clkiln_mat *scratch;
} executor;

static void enqueue(kiln_graph *graph, const kiln_launch *launch, const kiln_command *command)
{
    kiln_call *call = &graph->call;
    clkiln_launch_desc desc = *CLKILN_LAUNCH(.args = command->args, .arg_count = command->arg_count);
    memcpy(desc.global, launch->global, sizeof desc.global);
    memcpy(desc.local, launch->local, sizeof desc.local);
    clkiln_kernel *kernel =
        clkiln_kernel_new(call->context, launch->kernel, launch->source, launch->options, &call->error);
    clkiln_launch(graph->queue, kernel, &desc, &call->error);
    clkiln_kernel_unref(kernel);
}

static void launch_users_kernel(kiln_graph *graph, const kiln_command *command)
{
    clkiln_launch_desc desc = *command->user_launch;
    desc.args = command->args;
    clkiln_launch(graph->queue, command->user_kernel, &desc, &graph->call.error);
}

static void execute_dispatch(executor *e, const kiln_command *command)
{
    kiln_graph *graph = e->graph;
    if (command->dispatch->takes_queue_scratch) {
        e->scratch = e->scratch ? e->scratch : kiln_scratch(graph->queue, &graph->call.error);
        command->args[command->arg_count - 1].value.mat = e->scratch;
    }
    if (e->before_dispatch && !graph->call.error)
        e->before_dispatch(graph, command);
    if (!command->dispatch->is_not_launched)
        kiln_use_plan(graph, command, enqueue);
}

static void execute_commands(executor *e, const kiln_command *commands);

static void execute_setup(executor *e, const kiln_command *command)
{
    kiln_setup *setup = command->setup;
    kiln_call *call = &e->graph->call;
    pthread_mutex_lock(&setup->lock);
    if (setup->has_failed) {
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "another thread failed to fill its tables; call it again");
    } else if (!setup->is_done) {
        execute_commands(e, command->setup_commands);
        setup->is_done = clkiln_queue_finish(e->graph->queue, &call->error) == CLKILN_OK;
        setup->has_failed = !setup->is_done;
    }
    pthread_mutex_unlock(&setup->lock);
}

static void execute_command(executor *e, const kiln_command *command)
{
    clkiln_queue *queue = e->graph->queue;
    clkiln_error **error = &e->graph->call.error;
    switch (command->kind) {
    case KILN_DISPATCH:
        execute_dispatch(e, command);
        break;
    case KILN_LAUNCH:
        enqueue(e->graph, command->launch, command);
        break;
    case KILN_ZERO:
        clkiln_mat_fill(queue, command->args[0].value.mat, &(double){0}, 1, error);
        break;
    case KILN_COPY:
        clkiln_mat_copy(queue, command->args[0].value.mat, command->args[1].value.mat, error);
        break;
    case KILN_READ:
        if (command->args[0].flags & CLKILN_REINTERPRET)
            clkiln_mat_read(queue, command->args[0].value.mat, command->to_host, 0, error);
        else
            clkiln_read_doubles(queue, command->args[0].value.mat, command->to_host, SIZE_MAX, error);
        break;
    case KILN_SETUP:
        execute_setup(e, command);
        break;
    case KILN_FILL:
        kiln_fill(queue, command->args[0].value.mat, command->args[1].value.bytes, command->args[1].size, NULL, 0,
                  error);
        break;
    case KILN_USER_LAUNCH:
        launch_users_kernel(e->graph, command);
        break;
    }
}

static void execute_commands(executor *e, const kiln_command *commands)
{
    for (const kiln_command *command = commands; command && kiln_acquire_buffers(&e->graph->call, command);
         command = command->next) {
        execute_command(e, command);
        kiln_release_buffers(&e->graph->call, command);
    }
}

void kiln_execute_setup(kiln_graph *graph, const kiln_command *command)
{
    executor e = {graph, NULL, NULL};
    execute_setup(&e, command);
    clkiln_mat_unref(e.scratch);
}

void kiln_execute(kiln_graph *graph, void (*before_dispatch)(kiln_graph *graph, const kiln_command *command))
{
    executor e = {graph, before_dispatch, NULL};
    kiln_count_buffer_uses(graph);
    for (const kiln_node *node = graph->nodes; node && !graph->call.error; node = node->next) {
        kiln_graph_visit(graph, node);
        execute_commands(&e, node->commands);
        kiln_explain_build_error(graph, node);
    }
    clkiln_mat_unref(e.scratch);
}
