#include "graph/tune-fusion.h"

#include "base/file.h"
#include "graph/planner.h"
#include "graph/run.h"
#include "graph/swaps.h"
#include "tune/builtin.h"
#include "tune/winners.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The variants of the search. A tie goes to the earlier. */
static const kiln_fusion fusions[] = {KILN_FUSE_BY_COST, KILN_FUSE_POINTWISE, KILN_FUSE_ALL, KILN_FUSE_NOTHING};
static const char *const names[] = {"by_cost", "pointwise", "all", "nothing"};
static const char kernel_name[] = "fusion", option[] = "-D FUSION=";

/* Winners are stored by source, so this is one that differs from graph to graph. It is never compiled. */
static clkiln_program_source *source_for(const kiln_steps *steps, clkiln_error **error)
{
    uint64_t hash = steps->signature;
    for (size_t i = 0; i < kiln_graph_mat_count(steps); i++)
        hash = XXH3_64bits_withSeed(&(uint8_t){kiln_is_intermediate(kiln_graph_mat_at(steps, i)->recorded)}, 1, hash);
    char text[48];
    snprintf(text, sizeof text, "void graph_%016" PRIx64 "(void);\n", hash);
    return clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces = &(clkiln_text){.name = "clkiln-graph.cl", .text = text}, .piece_count = 1),
        error);
}

static size_t pixels_in(const clkiln_mat *mat)
{
    return clkiln_mat_slices(mat) * clkiln_mat_rows(mat) * clkiln_mat_cols(mat);
}

/* Its size picks among the stored winners. NULL if the graph has no pixels. */
static clkiln_mat *largest_mat(const kiln_steps *steps)
{
    clkiln_mat *largest = NULL;
    for (size_t i = 0; i < kiln_graph_mat_count(steps); i++)
        if (pixels_in(kiln_graph_mat_at(steps, i)->recorded) > pixels_in(largest))
            largest = kiln_graph_mat_at(steps, i)->recorded;
    return largest;
}

kiln_fusion kiln_choose_fusion(const kiln_steps *steps, clkiln_fusion wanted, clkiln_error **error)
{
    clkiln_launch_desc sizes = *CLKILN_LAUNCH(.over = largest_mat(steps));
    if (wanted || !sizes.over)
        return wanted ? (kiln_fusion)(wanted - 1) : KILN_FUSE_BY_COST;
    clkiln_program_source *source = source_for(steps, error);
    char *options =
        source ? kiln_builtin_winner_options(steps->memory.context, kernel_name, source, NULL, &sizes, error) : NULL;
    const char *stored = options ? strstr(options, option) : NULL;
    kiln_fusion fusion = KILN_FUSE_BY_COST;
    for (size_t i = 0; stored && i < KILN_COUNT(names); i++)
        fusion = strcmp(stored + strlen(option), names[i]) == 0 ? fusions[i] : fusion;
    free(options);
    clkiln_program_source_unref(source);
    return fusion;
}

static void store_winner(const kiln_steps *steps, size_t variant, clkiln_error **error)
{
    clkiln_context *context = steps->memory.context;
    clkiln_program_source *source = source_for(steps, error);
    if (!source)
        return;
    char options[32];
    snprintf(options, sizeof options, "%s%s", option, names[variant]);
    kiln_winner winner = {.passed = KILN_ALL_SHAPES, .options = kiln_bytes_of(options)};
    kiln_shape_of_sweep(CLKILN_RIG(.over = largest_mat(steps)), &winner.swept);
    kiln_winners winners = kiln_winners_of(context, kernel_name, source, NULL, error);
    winners.is_builtin = true;
    if (!*error) {
        int claim = kiln_cache_claim(&context->cache, winners.key, true);
        kiln_winners_store(&winners, &winner, 0, false, error);
        kiln_unlock(claim);
    }
    clkiln_program_source_unref(source);
}

typedef struct tuner {
    kiln_steps *steps;
    clkiln_queue *queue;
    kiln_call memory; /* has the error, and holds the copies */
    clkiln_search_desc search;
    kiln_shared_buffers buffers;
    kiln_graph_plan *plans[KILN_COUNT(fusions)];
} tuner;

static kiln_storage *copy_storage(tuner *t, kiln_storage *storage)
{
    kiln_call *memory = &t->memory;
    const clkiln_mat_desc *bytes = CLKILN_MAT(.rows = 1, .cols = storage->size);
    clkiln_mat all = {.context = memory->context, .storage = storage};
    kiln_layout_make(bytes, &all.layout, &memory->error);
    clkiln_mat *copy = kiln_call_keep(memory, kiln_mat_new(memory->context, bytes, &memory->error));
    clkiln_mat_copy(t->queue, &all, copy, &memory->error);
    return copy ? copy->storage : NULL;
}

/* As a swap does, but with whole buffers, so that views overlap as they did. */
static void swap_in_copies(tuner *t)
{
    kiln_steps *steps = t->steps;
    steps->has_swapped_mats = true;
    for (size_t i = 0; !t->memory.error && i < kiln_graph_mat_count(steps); i++) {
        const kiln_graph_mat *first = kiln_graph_mat_at(steps, i);
        kiln_storage *storage = first->recorded->storage;
        if (first->is_swapped || !storage || storage->is_deferred)
            continue;
        kiln_storage *copy = copy_storage(t, storage);
        for (size_t j = i; j < kiln_graph_mat_count(steps); j++) {
            kiln_graph_mat *entry = kiln_graph_mat_at(steps, j);
            if (entry->recorded->storage == storage) {
                entry->now.storage = entry->surroundings_now.storage = copy;
                entry->is_swapped = true;
            }
        }
    }
}

static clkiln_status run_once(void *plan, clkiln_queue *queue, clkiln_error **error)
{
    kiln_graph_plan *p = plan;
    kiln_graph_plan_run(p, queue);
    return kiln_forward(error, kiln_graph_take_error(&p->graph));
}

static void measure(tuner *t, clkiln_trial *trial)
{
    clkiln_error **error = &t->memory.error;
    kiln_graph_plan **p = &t->plans[trial->variant];
    if (!*p && !(*p = kiln_plan_steps(t->steps, &t->buffers, t->queue, fusions[trial->variant], NULL, error)))
        return;
    trial->verdict = (*p)->fallback_reason ? CLKILN_VERDICT_BUILD_FAILED : CLKILN_VERDICT_OK;
    snprintf(trial->message, sizeof trial->message, "%s", (*p)->fallback_reason ? (*p)->fallback_reason : "");
    for (trial->count = 0; trial->verdict == CLKILN_VERDICT_OK && !*error && trial->count < trial->wanted &&
                           trial->count < CLKILN_MAX_SAMPLES;) {
        clkiln_timing timing = {0};
        clkiln_queue_benchmark(t->queue, CLKILN_BENCHMARK(.run = run_once, .user = *p, .samples = 1, .sample_ms = 1),
                               &timing, error);
        trial->samples_us[trial->count++] = timing.median_us;
    }
}

static bool is_stopped(const tuner *t)
{
    return t->search.should_stop && t->search.should_stop(t->search.user);
}

static size_t first_of_the_fastest(clkiln_search *search)
{
    size_t count = 0;
    const clkiln_result *ranking = clkiln_search_ranking(search, &count);
    size_t best = count ? ranking[0].variant : 0;
    for (size_t i = 1; i < count; i++)
        if (ranking[i].verdict == CLKILN_VERDICT_OK && ranking[i].is_tie && ranking[i].variant < best)
            best = ranking[i].variant;
    return best;
}

static kiln_fusion find_fastest(tuner *t, const clkiln_preparation *prepare)
{
    clkiln_error **error = &t->memory.error;
    const clkiln_axis axis = {.name = "FUSION", .values = names, .value_count = KILN_COUNT(names)};
    clkiln_space *space = clkiln_space_new(CLKILN_SPACE(.axes = &axis, .axis_count = 1), error);
    clkiln_search *search = clkiln_search_new(space, NULL, error);
    bool was_stopped = false;
    for (clkiln_trial trial; !(was_stopped = is_stopped(t)) && clkiln_search_ask(search, &trial, 1, error);) {
        measure(t, &trial);
        clkiln_search_tell(search, &trial, error);
    }
    size_t best = *error || was_stopped ? 0 : first_of_the_fastest(search);
    /* In checked mode the times are mostly those of the checks. */
    if (!*error && !was_stopped && !t->search.no_store && !t->search.shard_count && !t->queue->is_observed)
        store_winner(t->steps, best, error);
    if (!*error && prepare->tuned)
        prepare->tuned(prepare->user, kernel_name, space, search);
    clkiln_search_unref(search);
    clkiln_space_unref(space);
    for (size_t i = 0; i < KILN_COUNT(t->plans); i++)
        kiln_graph_plan_free(t->plans[i]);
    return fusions[best];
}

kiln_fusion kiln_tune_steps(kiln_steps *steps, clkiln_queue *queue, clkiln_fusion wanted,
                            const clkiln_preparation *prepare, clkiln_error **error)
{
    tuner t = {.steps = steps, .queue = queue, .memory.context = queue->context};
    kiln_fusion fusion = wanted ? (kiln_fusion)(wanted - 1) : KILN_FUSE_BY_COST;
    KILN_DESC_READ(&t.search, prepare->tune, &t.memory.error);
    swap_in_copies(&t);
    if (!t.memory.error && !wanted && largest_mat(steps))
        fusion = find_fastest(&t, prepare);
    if (!t.memory.error)
        kiln_graph_plan_free(kiln_plan_steps(steps, &t.buffers, queue, fusion, prepare, &t.memory.error));
    /* The pool has not seen what was queued on the stand-ins. */
    kiln_queue_finish(queue, &t.memory.error);
    kiln_apply_swaps(steps, NULL, 0, 0, 0, NULL);
    kiln_shared_buffers_free(&t.buffers);
    kiln_call_release(&t.memory);
    kiln_forward(error, t.memory.error);
    return fusion;
}
