#include "graph/run.h"

#include "graph/build-error.h"
#include "graph/compile.h"
#include "graph/execute.h"
#include "graph/plan.h"
#include "kernel/fill.h"
#include "kernel/launch.h"
#include "memory/scratch.h"

/* A command that each run queues. */
typedef struct action {
    const kiln_node *node;
    const kiln_command *command;
    clkiln_arg *args; /* the command's, with the matrices of the bindings in the place of the stand-ins */
    bool has_changed;
    kiln_bound_launch launch;
    clkiln_kernel *fill_kernel;
    size_t fill_period;
} action;

/* One of an action's matrices. It holds no reference. */
typedef struct binding {
    clkiln_mat mat;
    const clkiln_mat *planned;
    const clkiln_mat *source; /* NULL if no run changes it; or else the matrix that it lies `distance` bytes into */
    size_t distance;
    uint64_t serial; /* of the storage that the launch was bound to */
    action *user;
} binding;

typedef struct kiln_bound_plan {
    action *actions, *current;
    size_t action_count;
    binding *bindings;
    size_t binding_count;
    bool needs_scratch;
    clkiln_mat scratch; /* a copy of this run's */
} bound_plan;

static void clear_actions(void *bound)
{
    const bound_plan *b = bound;
    for (action *a = b->actions; a < b->actions + b->action_count; a++) {
        kiln_bound_launch_clear(&a->launch);
        clkiln_kernel_unref(a->fill_kernel);
    }
}

static void take_scratch(kiln_graph_plan *p)
{
    clkiln_queue *queue = p->graph.queue;
    clkiln_mat **kept = &p->buffers->scratches[queue->slot - queue->context->slots];
    if (!*kept) {
        clkiln_mat *scratch = kiln_scratch(queue, &p->graph.call.error);
        if (p->graph.call.error) {
            clkiln_mat_unref(scratch);
            return;
        }
        *kept = scratch;
    }
    p->bound->scratch.storage = (*kept)->storage;
}

static void locate(kiln_graph_plan *p, const clkiln_arg *arg, binding *b)
{
    kiln_call *call = &p->graph.call;
    const kiln_storage *temporary = kiln_temporary_storage(arg);
    if (temporary) {
        b->mat.storage = kiln_shared_buffer_at(p->buffers, temporary->buffer_number - 1)->storage;
        if (!b->mat.storage->backing)
            kiln_storage_acquire(b->mat.storage, &call->error);
    } else if (kiln_is_stand_in(p, b->mat.storage)) {
        size_t index = kiln_graph_plan_find_mat(p, b->planned);
        if (index == SIZE_MAX) {
            kiln_call_raise(call, CLKILN_ERROR_LIMIT, "a launch takes a view that is larger than its operand");
            return;
        }
        b->source = &kiln_graph_mat_at(p->steps, index)->now;
        b->distance = b->mat.layout.offset - p->mats[index]->layout.offset;
        b->mat.storage = b->source->storage;
    }
}

/* An argument that is repeated has one binding, since a launch knows its .over by its address. */
static clkiln_mat *bind_mat(kiln_graph_plan *p, action *a, const clkiln_arg *arg)
{
    bound_plan *bound = p->bound;
    const clkiln_mat *planned = arg->value.mat;
    binding *b = bound->bindings + bound->binding_count;
    for (binding *earlier = b; earlier-- > bound->bindings && earlier->user == a;)
        if (earlier->planned == planned)
            return &earlier->mat;
    bound->binding_count++;
    *b = (binding){.mat.context = p->graph.call.context, .planned = planned, .user = a};
    if (planned) {
        b->mat.storage = planned->storage;
        b->mat.layout = planned->layout;
        locate(p, arg, b);
    } else {
        bound->needs_scratch = true;
        take_scratch(p);
        b->source = &bound->scratch;
        b->mat.storage = bound->scratch.storage;
        kiln_layout_make(CLKILN_MAT(.rows = 1, .cols = KILN_SCRATCH_BYTES), &b->mat.layout, NULL);
    }
    b->serial = b->mat.storage ? b->mat.storage->serial : 0;
    return &b->mat;
}

static void bind_kernel(kiln_graph *graph, action *a, clkiln_kernel *kernel, clkiln_launch_desc desc)
{
    desc.args = a->args;
    desc.arg_count = a->command->arg_count;
    kiln_bound_launch_clear(&a->launch);
    if (!graph->call.error && kiln_bound_launch_init(&a->launch, kernel, &desc, &graph->call.error) == CLKILN_OK)
        kiln_bound_launch_bind(&a->launch, &graph->call.error);
}

static void bind_planned_launch(kiln_graph *graph, const kiln_launch *launch, const kiln_command *command)
{
    (void)command;
    kiln_call *call = &graph->call;
    clkiln_launch_desc desc = *CLKILN_LAUNCH(.args = NULL);
    memcpy(desc.global, launch->global, sizeof desc.global);
    memcpy(desc.local, launch->local, sizeof desc.local);
    clkiln_kernel *kernel =
        clkiln_kernel_new(call->context, launch->kernel, launch->source, launch->options, &call->error);
    if (kernel)
        bind_kernel(graph, ((kiln_graph_plan *)graph)->bound->current, kernel, desc);
    clkiln_kernel_unref(kernel);
}

static void bind_users_launch(kiln_graph *graph, action *a)
{
    const kiln_command *command = a->command;
    clkiln_launch_desc desc = *command->user_launch;
    for (size_t i = 0; i < command->arg_count; i++)
        if (command->args[i].kind == CLKILN_ARG_MAT && command->args[i].value.mat == command->user_launch->over)
            desc.over = a->args[i].value.mat;
    if (command->user_kernel || KILN_REFUSE(&graph->call, "it has no kernel, so its graph can only be precompiled"))
        bind_kernel(graph, a, command->user_kernel, desc);
}

/* If the cache mode forbids building the kernel, the fill does without, as a separate call would. */
static void bind_fill(kiln_call *call, action *a)
{
    kiln_fill_program program;
    if (kiln_fill_program_for(a->args[0].value.mat, a->command->kind == KILN_ZERO, &program, &call->error) !=
            CLKILN_OK ||
        !program.source)
        return;
    clkiln_error *failure = NULL;
    a->fill_kernel = clkiln_kernel_new(call->context, "fill", program.source, program.options, &failure);
    a->fill_period = program.period;
    kiln_forward(clkiln_error_status(failure) == CLKILN_ERROR_CACHE_MISS ? NULL : &call->error, failure);
}

static void add_action(kiln_graph_plan *p, const kiln_node *node, const kiln_command *command)
{
    kiln_graph *graph = &p->graph;
    action *a = p->bound->current = &p->bound->actions[p->bound->action_count++];
    *a = (action){.node = node, .command = command};
    a->args = kiln_call_copy(&graph->call, command->args, command->arg_count * sizeof *a->args);
    for (size_t i = 0; !graph->call.error && i < command->arg_count; i++)
        if (a->args[i].kind == CLKILN_ARG_MAT)
            a->args[i].value.mat = bind_mat(p, a, &command->args[i]);
    if (graph->call.error)
        return;
    if (command->kind == KILN_DISPATCH)
        kiln_use_plan(graph, command, bind_planned_launch);
    else if (command->kind == KILN_LAUNCH)
        bind_planned_launch(graph, command->launch, command);
    else if (command->kind == KILN_USER_LAUNCH)
        bind_users_launch(graph, a);
    else if (command->kind == KILN_FILL || command->kind == KILN_ZERO)
        bind_fill(&graph->call, a);
}

static bound_plan *allocate_bound(kiln_graph *graph)
{
    size_t commands = 0, mats = 0;
    for (const kiln_node *node = graph->nodes; node; node = node->next) {
        for (const kiln_command *command = node->commands; command; command = command->next) {
            commands++;
            for (size_t i = 0; i < command->arg_count; i++)
                mats += command->args[i].kind == CLKILN_ARG_MAT;
        }
    }
    kiln_call *call = &graph->call;
    bound_plan bound = {.actions = kiln_call_allocate(call, commands * sizeof(action))};
    bound.bindings = kiln_call_allocate(call, mats * sizeof(binding));
    return kiln_call_hold(call, kiln_call_copy(call, &bound, sizeof bound), clear_actions);
}

void kiln_graph_plan_bind(kiln_graph_plan *p)
{
    kiln_graph *graph = &p->graph;
    kiln_compile_side_by_side(graph);
    p->bound = allocate_bound(graph);
    for (const kiln_node *node = graph->nodes; node && !graph->call.error; node = node->next) {
        kiln_graph_visit(graph, node);
        for (const kiln_command *command = node->commands; command && !graph->call.error; command = command->next) {
            if (command->kind == KILN_SETUP)
                kiln_execute_setup(graph, command);
            else if (kiln_is_queued(command))
                add_action(p, node, command);
        }
        kiln_explain_build_error(graph, node);
    }
}

static bool lies_in(const void *address, kiln_value_span span)
{
    return (uintptr_t)address - (uintptr_t)span.at < span.size;
}

static bool mark_users(kiln_graph_plan *p, kiln_value_span span)
{
    bool is_used = false;
    for (action *a = p->bound->actions; a < p->bound->actions + p->bound->action_count; a++) {
        for (const clkiln_arg *arg = a->command->args; arg < a->command->args + a->command->arg_count; arg++) {
            if (arg == span.at || (kiln_pointed_size(arg) && lies_in(arg->value.bytes, span))) {
                a->has_changed = is_used = true;
                break;
            }
        }
    }
    return is_used;
}

bool kiln_graph_plan_adapt(kiln_graph_plan *p, clkiln_queue *queue)
{
    p->graph.queue = queue;
    return p->bound && p->layout_key == p->steps->layout_key && kiln_graph_plan_take_scalars(p, mark_users);
}

static void update_binding(kiln_graph *graph, binding *b)
{
    if (b->source) {
        size_t offset = b->source->layout.offset + b->distance;
        b->mat.storage = b->source->storage;
        uint64_t serial = b->mat.storage ? b->mat.storage->serial : 0;
        b->user->has_changed |= serial != b->serial || offset != b->mat.layout.offset;
        b->serial = serial;
        b->mat.layout.offset = offset;
    }
    if (kiln_mat_use(&b->mat, graph->queue, &graph->call.error) != CLKILN_OK)
        kiln_graph_visit(graph, b->user->node);
}

static void update_action(kiln_graph *graph, action *a)
{
    for (size_t i = 0; i < a->command->arg_count; i++)
        if (a->args[i].kind != CLKILN_ARG_MAT)
            a->args[i] = a->command->args[i];
    kiln_graph_visit(graph, a->node);
    a->has_changed = a->launch.kernel && kiln_bound_launch_bind(&a->launch, &graph->call.error) != CLKILN_OK;
}

static void bind_and_enqueue(kiln_graph *graph, const kiln_launch *launch, const kiln_command *command)
{
    bind_planned_launch(graph, launch, command);
    if (!graph->call.error)
        kiln_bound_launch_enqueue(&((kiln_graph_plan *)graph)->bound->current->launch, graph->queue,
                                  &graph->call.error);
}

/* Some drivers tell that a work-group is too large only when it is launched, and a dispatch then takes a smaller one.
 */
static void enqueue_dispatch(kiln_graph_plan *p, action *a)
{
    kiln_graph *graph = &p->graph;
    if (a->launch.point &&
        kiln_bound_launch_enqueue(&a->launch, graph->queue, &graph->call.error) != CLKILN_ERROR_LIMIT)
        return;
    clkiln_error_free(graph->call.error);
    graph->call.error = NULL;
    p->bound->current = a;
    kiln_use_plan(graph, a->command, bind_and_enqueue);
    if (graph->call.error)
        kiln_bound_launch_clear(&a->launch);
}

static void enqueue_action(kiln_graph_plan *p, action *a)
{
    clkiln_queue *queue = p->graph.queue;
    clkiln_error **error = &p->graph.call.error;
    kiln_graph_visit(&p->graph, a->node);
    if (a->command->kind == KILN_DISPATCH)
        enqueue_dispatch(p, a);
    else if (a->command->kind == KILN_COPY)
        clkiln_mat_copy(queue, a->args[0].value.mat, a->args[1].value.mat, error);
    else if (a->command->kind == KILN_ZERO)
        kiln_fill(queue, a->args[0].value.mat, &(char){0}, 1, a->fill_kernel, a->fill_period, error);
    else if (a->command->kind == KILN_FILL)
        kiln_fill(queue, a->args[0].value.mat, a->args[1].value.bytes, a->args[1].size, a->fill_kernel, a->fill_period,
                  error);
    else
        kiln_bound_launch_enqueue(&a->launch, queue, error);
}

void kiln_graph_plan_run(kiln_graph_plan *p, clkiln_queue *queue)
{
    const bound_plan *bound = p->bound;
    kiln_graph *graph = &p->graph;
    graph->queue = queue;
    graph->step = 0;
    if (bound->needs_scratch)
        take_scratch(p);
    for (size_t i = 0; !graph->call.error && i < bound->binding_count; i++)
        update_binding(graph, &bound->bindings[i]);
    for (size_t i = 0; !graph->call.error && i < bound->action_count; i++)
        if (bound->actions[i].has_changed)
            update_action(graph, &bound->actions[i]);
    for (size_t i = 0; !graph->call.error && i < bound->action_count; i++)
        enqueue_action(p, &bound->actions[i]);
}
