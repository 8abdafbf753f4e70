#include "context/context.h"

#include <clkiln/tune.h>

enum {
    BATCH = 16
};

clkiln_search *clkiln_sweep(clkiln_context *context, const clkiln_rig_desc *rig, const clkiln_search_desc *search,
                            clkiln_error **error)
{
    clkiln_search_desc plan;
    if (kiln_stuck(error) || KILN_DESC_READ(&plan, search, error) != CLKILN_OK)
        return NULL;
    clkiln_error *trouble = NULL;
    clkiln_rig *made = clkiln_rig_new(context, rig, &trouble);
    clkiln_search *results = clkiln_search_new(made ? rig->space : NULL, search, &trouble);
    clkiln_trial trials[BATCH];
    for (size_t count = 1; count > 0;) {
        count = clkiln_search_ask(results, trials, BATCH, &trouble);
        for (size_t i = 0; i < count; i++) {
            clkiln_rig_run(made, &trials[i], clkiln_search_reference(results), &trouble);
            clkiln_search_tell(results, &trials[i], &trouble);
        }
    }
    clkiln_rig_unref(made);
    const clkiln_result *best = trouble ? NULL : clkiln_search_ranking(results, NULL);
    /* As with any trouble with the cache, the work is not lost for it. */
    if (best && best->verdict == CLKILN_VERDICT_OK && plan.shard_count < 2 && kiln_cache_writes(&context->cache) &&
        clkiln_winner_store(context, rig, best->variant, &trouble) != CLKILN_OK) {
        kiln_log(&context->logger, CLKILN_LOG_WARNING, "%s", clkiln_error_message(trouble));
        clkiln_error_free(trouble);
        trouble = NULL;
    }
    if (kiln_forward(error, trouble) == CLKILN_OK)
        return results;
    clkiln_search_unref(results);
    return NULL;
}
