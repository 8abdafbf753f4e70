#include "graph/plan.h"

#include "graph/program.h"
#include "graph/variants.h"
#include "tune/builtin.h"

#include <stdlib.h>

/* It holds no kernel, which would keep the context alive. The program cache gives one at next to no cost. */
typedef struct plan {
    kiln_cached cached;
    clkiln_program_source *source;
    char *options;
    size_t per_group[3], local[3];
} plan;

static void clear_plan(kiln_cached *cached)
{
    plan *p = (plan *)cached;
    clkiln_program_source_unref(p->source);
    free(p->options);
}

static XXH128_hash_t key_of(const kiln_dispatch *dispatch)
{
    size_t size_class = 0;
    for (size_t pixels = clkiln_mat_rows(dispatch->over) * clkiln_mat_cols(dispatch->over); pixels > 1; pixels /= 2)
        size_class++;
    const uint64_t head[] = {(uintptr_t)dispatch->kernel, size_class,
                             XXH3_64bits(dispatch->defines, dispatch->define_count * sizeof *dispatch->defines)};
    return dispatch->formula ? kiln_formula_hash(dispatch->formula, XXH3_64bits(head, sizeof head))
                             : XXH3_128bits(head, sizeof head);
}

static size_t group_size(const size_t local[3])
{
    return (local[0] + !local[0]) * (local[1] + !local[1]) * (local[2] + !local[2]);
}

/* Moves a plan to the first variant whose work-group has fewer work-items than the limit. False if there is none. */
static bool choose_variant_below(kiln_call *call, const kiln_dispatch *dispatch, plan *p, size_t limit)
{
    clkiln_space *space = kiln_variant_space(call, dispatch);
    bool found = false;
    for (size_t i = 0; !found && !call->error && i < clkiln_space_count(space); i++) {
        clkiln_variant *variant = clkiln_space_variant(space, i, &call->error);
        found = variant && group_size(variant->local) < limit;
        if (found) {
            free(p->options);
            p->options = strdup(variant->options);
            memcpy(p->per_group, variant->per_item, sizeof p->per_group);
            memcpy(p->local, variant->local, sizeof p->local);
        }
        clkiln_free(variant);
    }
    clkiln_space_unref(space);
    if (!p->options)
        kiln_raise_memory(&call->error);
    return found && !call->error;
}

/* With the variant that tuning stored, or else the default one. */
static plan *make_plan(kiln_call *call, const kiln_dispatch *dispatch, XXH128_hash_t key)
{
    plan *p = kiln_cached_new(call, key, sizeof *p, clear_plan);
    if (!p)
        return NULL;
    p->source = kiln_dispatch_program(call, dispatch);
    clkiln_launch_desc sizes = *CLKILN_LAUNCH(.over = dispatch->over);
    char *options = kiln_dispatch_options(call, dispatch);
    p->options =
        kiln_builtin_winner_options(call->context, dispatch->kernel->name, p->source, options, &sizes, &call->error);
    free(options);
    memcpy(p->per_group, sizes.per_item, sizeof p->per_group);
    memcpy(p->local, sizes.local, sizeof p->local);
    if (!p->options)
        choose_variant_below(call, dispatch, p, SIZE_MAX);
    return p;
}

static void use_once(kiln_graph *graph, const kiln_command *command, const plan *p, kiln_launch_user *use)
{
    kiln_launch launch = {.source = p->source, .options = p->options, .kernel = command->dispatch->kernel->name};
    clkiln_launch_desc grid;
    memcpy(grid.local, p->local, sizeof grid.local);
    kiln_builtin_grid(command->dispatch->work, p->per_group, &grid);
    memcpy(launch.global, grid.global, sizeof launch.global);
    memcpy(launch.local, grid.local, sizeof launch.local);
    if (!graph->call.error)
        use(graph, &launch, command);
}

/* A kernel's own limit on its work-group can be under the device's. It shows only once the kernel is built, or on some
 * drivers launched. If no variant fits, the last refusal stands. */
static void use_variant_that_fits(kiln_graph *graph, const kiln_command *command, plan *p, kiln_launch_user *use)
{
    kiln_call *call = &graph->call;
    if (call->error)
        return;
    use_once(graph, command, p, use);
    while (clkiln_error_status(call->error) == CLKILN_ERROR_LIMIT) {
        clkiln_error *refusal = call->error;
        call->error = NULL;
        if (!choose_variant_below(call, command->dispatch, p, group_size(p->local))) {
            kiln_forward(&call->error, refusal);
            return;
        }
        clkiln_error_free(refusal);
        use_once(graph, command, p, use);
    }
}

void kiln_use_plan(kiln_graph *graph, const kiln_command *command, kiln_launch_user *use)
{
    if (graph->call.error)
        return;
    const XXH128_hash_t key = key_of(command->dispatch);
    plan *p = kiln_plan_cache_find(graph->plans, key);
    if (p)
        use_once(graph, command, p, use);
    /* A plan that has not been launched yet may still turn out not to fit. */
    if (p && clkiln_error_status(graph->call.error) == CLKILN_ERROR_LIMIT) {
        clkiln_error_free(graph->call.error);
        graph->call.error = NULL;
        kiln_cached_unref(p);
        p = NULL;
    }
    if (!p && (p = make_plan(&graph->call, command->dispatch, key))) {
        use_variant_that_fits(graph, command, p, use);
        /* One that failed is not kept, so that a mended header is read again. */
        if (!graph->call.error)
            kiln_plan_cache_add(graph->plans, &p->cached);
    }
    kiln_cached_unref(p);
}
