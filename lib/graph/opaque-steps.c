#include "graph/opaque-steps.h"

#include "graph/record.h"
#include "kernel/bind.h"
#include "kernel/kernel.h"
#include "kernel/launch.h"
#include "kernel/slices.h"
#include "memory/copy.h"

#include <stdlib.h>

/* An argument as the command has it. A run may later change what it points to. */
static clkiln_arg own_scalar(kiln_call *call, clkiln_arg arg)
{
    /* A new handle may have the address of one that an earlier run was given, and must not compare equal to it. */
    if (arg.kind == CLKILN_ARG_IMAGE && arg.value.image)
        arg.size = (size_t)arg.value.image->serial;
    if (arg.kind == CLKILN_ARG_SAMPLER && arg.value.sampler)
        arg.size = (size_t)arg.value.sampler->serial;
    if (arg.kind != CLKILN_ARG_VECTOR || !arg.value.lanes)
        return arg;
    if (arg.size == 1 && !arg.flags)
        return clkiln_arg_real(*arg.value.lanes);
    arg.value.lanes = kiln_call_copy(call, arg.value.lanes, kiln_pointed_size(&arg));
    return arg;
}

/* A slice that the device cannot point at goes through a temporary, as in a separate launch. */
static void add_launch(kiln_call *call, kiln_command launch)
{
    const clkiln_arg *given = launch.args;
    const clkiln_kernel *kernel = launch.user_kernel;
    launch.args = kiln_call_copy(call, given, launch.arg_count * sizeof *given);
    if (kernel && !call->error)
        kiln_check_slices(kernel, given, launch.arg_count, &call->error);
    for (size_t i = 0; !call->error && i < launch.arg_count; i++)
        if (kiln_is_misaligned_slice(call->context->device, &given[i]))
            launch.args[i].value.mat = kiln_temporary_copy(call, given[i].value.mat);
    kiln_add_command(call, launch);
    for (size_t i = 0; !call->error && i < launch.arg_count; i++)
        if (launch.args[i].value.u != given[i].value.u && kiln_may_write(kernel, given, i))
            kiln_add_copy(call, launch.args[i].value.mat, given[i].value.mat);
}

static void replay_launch(kiln_graph *graph, const kiln_graph_step *step, clkiln_mat **mats)
{
    kiln_call *call = &graph->call;
    clkiln_launch_desc *desc = kiln_call_copy(call, &step->launch.desc, sizeof *desc);
    clkiln_arg *args = kiln_call_allocate(call, step->launch.desc.arg_count * sizeof *args);
    if (!desc || !args)
        return;
    const clkiln_arg *scalar = step->scalars_now;
    for (size_t i = 0; i < desc->arg_count; i++) {
        args[i] = desc->args[i];
        if (args[i].kind == CLKILN_ARG_MAT)
            args[i].value.mat = *mats++;
        else
            args[i] = own_scalar(call, *scalar++);
    }
    desc->over = desc->over ? *mats : NULL;
    add_launch(call, (kiln_command){.kind = KILN_USER_LAUNCH,
                                    .args = args,
                                    .arg_count = desc->arg_count,
                                    .user_kernel = step->launch.kernel,
                                    .user_launch = desc});
}

static void release_kernel(void *kernel)
{
    clkiln_kernel_unref(kernel);
}

static void copy_launch(kiln_step_builder *builder, clkiln_kernel *kernel, const clkiln_launch_desc *desc)
{
    kiln_graph_step *step =
        kiln_step_start(builder, KILN_STEP_LAUNCH, replay_launch, desc->arg_count + 1, desc->arg_count);
    clkiln_arg *args = kiln_call_copy(builder->memory, desc->args, desc->arg_count * sizeof *args);
    if (!step || builder->memory->error)
        return;
    for (size_t i = 0, param = 0; i < desc->arg_count; i++, param++) {
        if (args[i].kind != CLKILN_ARG_MAT) {
            args[i] =
                kiln_step_keep_scalar(builder, kernel ? kernel->point->signature->params[param].name : "", args[i]);
            continue;
        }
        kiln_mat_fields fields;
        kiln_expand(&args[i], &fields);
        param += fields.count;
        kiln_step_keep_mats(builder, &args[i].value.mat, 1, false);
    }
    kiln_step_keep_mats(builder, &desc->over, desc->over != NULL, false);
    step->launch.kernel = kiln_call_hold(builder->memory, clkiln_kernel_ref(kernel), release_kernel);
    step->launch.desc = *desc;
    step->launch.desc.args = args;
}

static kiln_storage *own_intermediate(const clkiln_arg *arg, uint64_t recording)
{
    kiln_storage *storage = arg->kind == CLKILN_ARG_MAT && arg->value.mat ? arg->value.mat->storage : NULL;
    return storage && storage->recording == recording ? storage : NULL;
}

/* The driver checks the arguments too, so the intermediates borrow buffers meanwhile. */
static void check_launch(kiln_graph *graph, const clkiln_kernel *kernel, const clkiln_launch_desc *desc)
{
    kiln_call *call = &graph->call;
    uint64_t recording = graph->queue->recording.recorder->serial;
    if (desc->wait_count || desc->event)
        kiln_call_raise(call, CLKILN_ERROR_INVALID,
                        "events cannot be recorded in a graph; use clkiln_queue_wait_for before clkiln_graph_run, and "
                        "clkiln_queue_mark after it");
    for (const clkiln_arg *arg = desc->args; !call->error && arg < desc->args + desc->arg_count; arg++) {
        kiln_storage *storage = own_intermediate(arg, recording);
        if (arg->kind == CLKILN_ARG_MAT && arg->value.mat)
            kiln_mat_check(arg->value.mat, call->context, recording, &call->error);
        if (storage && !storage->backing)
            kiln_storage_acquire(storage, &call->error);
    }
    if (!call->error)
        kiln_launch_check(kernel, desc, &call->error);
    for (size_t i = 0; i < desc->arg_count; i++)
        if (own_intermediate(&desc->args[i], recording))
            kiln_storage_give_back(desc->args[i].value.mat->storage);
}

clkiln_status kiln_record_launch(clkiln_queue *queue, clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                 size_t arg_size, clkiln_error **error)
{
    kiln_graph graph;
    kiln_step_builder builder;
    clkiln_launch_desc ours;
    void *converted = NULL;
    kiln_graph_open(&graph, kernel ? clkiln_kernel_name(kernel) : "launch", queue);
    if (kiln_launch_read(queue, kernel, desc, arg_size, &ours, &converted, &graph.call.error) == CLKILN_OK)
        check_launch(&graph, kernel, &ours);
    if (kiln_record_begin(&builder, &graph))
        copy_launch(&builder, kernel, &ours);
    free(converted);
    return kiln_record_end(&builder, error);
}

clkiln_status kiln_record_opaque_step(clkiln_queue *queue, const clkiln_arg *args, size_t count, clkiln_error **error)
{
    kiln_graph graph;
    kiln_step_builder builder;
    kiln_graph_open(&graph, "launch", queue);
    if (kiln_record_begin(&builder, &graph))
        copy_launch(&builder, NULL, CLKILN_LAUNCH(.args = args, .arg_count = count));
    return kiln_record_end(&builder, error);
}

static void replay_fill(kiln_graph *graph, const kiln_graph_step *step, clkiln_mat **mats)
{
    const clkiln_arg *now = step->scalars_now;
    const kiln_fill_values values = {kiln_carrier_depth(now->flags), now->value.lanes, now->size};
    kiln_pixel pixel;
    if (kiln_fill_read(graph->queue, *mats, &values, &pixel, &graph->call.error) != CLKILN_OK)
        return;
    clkiln_arg args[] = {clkiln_arg_mat(*mats, CLKILN_WRITE_ONLY), clkiln_arg_bytes(pixel.bytes, pixel.size)};
    kiln_add_command(&graph->call, (kiln_command){.kind = KILN_FILL, .args = args, .arg_count = KILN_COUNT(args)});
}

clkiln_status kiln_record_fill(clkiln_queue *queue, clkiln_mat *mat, const kiln_fill_values *values,
                               clkiln_error **error)
{
    kiln_graph graph;
    kiln_step_builder builder;
    kiln_graph_open(&graph, "fill", queue);
    kiln_fill_read(queue, mat, values, &(kiln_pixel){0}, &graph.call.error);
    if (kiln_record_begin(&builder, &graph) && kiln_step_start(&builder, KILN_STEP_FILL, replay_fill, 1, 1)) {
        kiln_step_keep_mats(&builder, &mat, 1, false);
        kiln_step_keep_scalar(&builder, "value", kiln_vector_of(values->depth, values->values, values->count));
    }
    return kiln_record_end(&builder, error);
}

static void replay_copy(kiln_graph *graph, const kiln_graph_step *step, clkiln_mat **mats)
{
    (void)step;
    kiln_call *call = &graph->call;
    kiln_add_copy(call, kiln_copy_needs_temporary(mats[0], mats[1]) ? kiln_temporary_copy(call, mats[0]) : mats[0],
                  mats[1]);
}

clkiln_status kiln_record_copy(clkiln_queue *queue, clkiln_mat *from, clkiln_mat *to, clkiln_error **error)
{
    kiln_graph graph;
    kiln_step_builder builder;
    kiln_graph_open(&graph, "copy", queue);
    kiln_copy_check(queue, from, to, &graph.call.error);
    if (kiln_record_begin(&builder, &graph) && kiln_step_start(&builder, KILN_STEP_COPY, replay_copy, 2, 0))
        kiln_step_keep_mats(&builder, (clkiln_mat *[]){from, to}, 2, false);
    return kiln_record_end(&builder, error);
}
