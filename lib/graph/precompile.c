#include "graph/precompile.h"

#include "graph/build-error.h"
#include "graph/plan.h"
#include "kernel/fill.h"

static void hand_over(kiln_graph *graph, const kiln_launch *launch, const kiln_command *command)
{
    (void)command;
    /* The callback passes these on with the sizes that it was built for, which may not be ours. */
    union {
        char zeros[KILN_MAX_STRUCT_SIZE];
        clkiln_planned_launch launch;
    } planned = {{0}};
    planned.launch.kernel = launch->kernel;
    memcpy(planned.launch.local, launch->local, sizeof launch->local);
    const clkiln_precompile_desc program = {.struct_size = KILN_SIZE_THROUGH(clkiln_precompile_desc, check),
                                            .source = launch->source,
                                            .options = launch->options,
                                            .launches = &planned.launch,
                                            .launch_count = 1};
    clkiln_status status = graph->prepare.precompile(graph->prepare.user, &program, &graph->call.error);
    if (status != CLKILN_OK)
        kiln_call_raise(&graph->call, status, "the caller's precompiling failed");
}

static void precompile_fill(kiln_graph *graph, const kiln_command *command)
{
    kiln_fill_program fill;
    if (kiln_fill_program_for(command->args[0].value.mat, false, &fill, &graph->call.error) == CLKILN_OK && fill.source)
        hand_over(graph, &(kiln_launch){.source = fill.source, .options = fill.options, .kernel = "fill"}, command);
}

static void precompile_commands(kiln_graph *graph, const kiln_command *commands)
{
    for (const kiln_command *command = commands; command && !graph->call.error; command = command->next) {
        if (command->kind == KILN_DISPATCH && !command->dispatch->repeats_program)
            kiln_use_plan(graph, command, hand_over);
        else if (command->kind == KILN_LAUNCH)
            hand_over(graph, command->launch, command);
        else if (command->kind == KILN_SETUP)
            precompile_commands(graph, command->setup_commands);
        else if (command->kind == KILN_FILL)
            precompile_fill(graph, command);
    }
}

void kiln_precompile_graph(kiln_graph *graph)
{
    for (const kiln_node *node = graph->nodes; node && !graph->call.error; node = node->next) {
        kiln_graph_visit(graph, node);
        precompile_commands(graph, node->commands);
        kiln_explain_build_error(graph, node);
    }
}
