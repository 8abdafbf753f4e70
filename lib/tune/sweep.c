/* A whole sweep in the caller's process. */
#include "base/file.h"
#include "program/record.h"
#include "tune/builtin.h"
#include "tune/harness.h"
#include "tune/search.h"
#include "tune/space.h"
#include "tune/winners.h"

#include <stdlib.h>

enum {
    BATCH = 16
};

static clkiln_status read_desc(clkiln_context *context, const clkiln_rig_desc *theirs, clkiln_rig_desc *ours,
                               const char *function, clkiln_error **error)
{
    clkiln_status status = kiln_stuck(error);
    if (status == CLKILN_OK)
        status = kiln_desc_read(ours, sizeof *ours, theirs, function, error);
    return status != CLKILN_OK ? status
                               : kiln_enter(error, context && ours->source && ours->kernel && ours->space, function,
                                            "a context, a source, a kernel's name and a space");
}

static clkiln_status check_storable(clkiln_context *context, const clkiln_rig_desc *harness, clkiln_error **error)
{
    kiln_winners winners;
    clkiln_status status =
        kiln_winners_init(&winners, context, harness->kernel, harness->source, harness->space->options, error);
    if (status == CLKILN_OK)
        status = kiln_check_line_fits(harness, error);
    if (status == CLKILN_OK)
        status = kiln_winners_check_storable(&winners, error);
    kiln_winners_free(&winners);
    return status;
}

clkiln_status clkiln_winner_check_store(clkiln_context *context, const clkiln_rig_desc *harness, clkiln_error **error)
{
    clkiln_rig_desc ours;
    clkiln_status status = read_desc(context, harness, &ours, __func__, error);
    if (status == CLKILN_OK)
        status = check_storable(context, &ours, error);
    return status == CLKILN_OK ? kiln_record_check(context, error) : status;
}

static void finalize(clkiln_rig *harness, clkiln_winner *winner, clkiln_error **error)
{
    while (!*error && !winner->is_stored)
        clkiln_winner_take_step(winner, harness, error);
}

static clkiln_search *sweep(clkiln_context *context, const clkiln_rig_desc *desc, const size_t *work,
                            const clkiln_search_desc *search, clkiln_error **error)
{
    clkiln_rig_desc ours;
    clkiln_search_desc plan;
    if (read_desc(context, desc, &ours, "clkiln_sweep", error) != CLKILN_OK ||
        kiln_desc_read(&plan, sizeof plan, search, "clkiln_sweep", error) != CLKILN_OK)
        return NULL;
    bool stores = work || (plan.shard_count < 2 && context->cache.mode == CLKILN_CACHE_ON);
    clkiln_error *trouble = NULL;
    if (stores)
        check_storable(context, &ours, &trouble);
    clkiln_rig *harness = clkiln_rig_new(context, &ours, &trouble);
    if (harness)
        harness->work = work;
    clkiln_search *results = clkiln_search_new(ours.space, search, &trouble);
    clkiln_trial trials[BATCH];
    for (size_t count = 1; count > 0;) {
        count = clkiln_search_ask(results, trials, BATCH, &trouble);
        for (size_t i = 0; i < count; i++) {
            clkiln_rig_run(harness, &trials[i], clkiln_search_reference(results), &trouble);
            clkiln_search_tell(results, &trials[i], &trouble);
        }
    }
    clkiln_winner winner;
    if (!trouble && stores && clkiln_search_winner(results, &winner)) {
        finalize(harness, &winner, &trouble);
        kiln_search_keep_winner(results, &winner);
    }
    clkiln_rig_unref(harness);
    if (kiln_forward(error, trouble) == CLKILN_OK)
        return results;
    clkiln_search_unref(results);
    return NULL;
}

clkiln_search *clkiln_sweep(clkiln_context *context, const clkiln_rig_desc *harness, const clkiln_search_desc *search,
                            clkiln_error **error)
{
    return sweep(context, harness, NULL, search, error);
}

clkiln_search *kiln_builtin_sweep(clkiln_context *context, const clkiln_rig_desc *harness, const size_t work[3],
                                  const clkiln_search_desc *search, clkiln_error **error)
{
    return sweep(context, harness, work, search, error);
}

/* With no arguments nothing can run, so the variant is neither checked on other shapes nor able to beat another. */
static void store_untried(clkiln_context *context, const clkiln_rig_desc *harness, size_t index, clkiln_error **error)
{
    kiln_winners winners;
    kiln_winner winner, rival;
    kiln_winners_init(&winners, context, harness->kernel, harness->source, harness->space->options, error);
    clkiln_variant *variant = clkiln_space_variant(harness->space, index, error);
    int claim = variant ? kiln_cache_claim(&context->cache, winners.key, true) : -1;
    if (variant) {
        kiln_winner_of_variant(variant, &winner);
        kiln_shape_of_sweep(harness->over, NULL, 0, &winner.swept);
        bool has_rival = kiln_winners_find_rival(&winners, &winner, &rival, error);
        if (has_rival && kiln_winner_id(&rival) != kiln_winner_id(&winner))
            kiln_raise(error, CLKILN_ERROR_INVALID,
                       "another winner is stored for this shape; give the kernel's arguments, so that the two can be "
                       "timed side by side");
        else if (!has_rival && !*error)
            kiln_winners_store(&winners, &winner, 0, false, error);
    }
    kiln_unlock(claim);
    free(variant);
    kiln_winners_free(&winners);
}

static void try_and_store(clkiln_context *context, const clkiln_rig_desc *desc, size_t variant, clkiln_error **error)
{
    free(clkiln_space_variant(desc->space, variant, error));
    clkiln_rig *harness = clkiln_rig_new(context, desc, error);
    clkiln_winner winner = {.variant = variant, .references = {CLKILN_NO_VARIANT, CLKILN_NO_VARIANT}};
    for (size_t first = 0; !*error && first < variant && winner.references[0] == CLKILN_NO_VARIANT; first++) {
        clkiln_trial trial = {.variant = first};
        clkiln_rig_run(harness, &trial, CLKILN_NO_VARIANT, error);
        winner.references[0] = trial.verdict == CLKILN_VERDICT_OK ? first : CLKILN_NO_VARIANT;
    }
    clkiln_trial trial = {.variant = variant};
    if (clkiln_rig_run(harness, &trial, CLKILN_NO_VARIANT, error) == CLKILN_OK && trial.verdict != CLKILN_VERDICT_OK)
        kiln_raise(error, CLKILN_ERROR_INVALID, "variant %zu is not stored, because it is not right: %s", variant,
                   trial.message);
    finalize(harness, &winner, error);
    clkiln_rig_unref(harness);
}

clkiln_status clkiln_winner_store(clkiln_context *context, const clkiln_rig_desc *harness, size_t variant,
                                  clkiln_error **error)
{
    clkiln_rig_desc ours;
    clkiln_status status = read_desc(context, harness, &ours, __func__, error);
    if (status == CLKILN_OK)
        status = check_storable(context, &ours, error);
    if (status != CLKILN_OK)
        return status;
    clkiln_error *trouble = NULL;
    if (ours.arg_count)
        try_and_store(context, &ours, variant, &trouble);
    else
        store_untried(context, &ours, variant, &trouble);
    return kiln_forward(error, trouble);
}
