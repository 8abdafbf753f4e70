/* The surrogate model, which predicts each variant's rank and so picks those to try when a budget rules out all. */
#ifndef KILN_TUNE_SURROGATE_H
#define KILN_TUNE_SURROGATE_H

#include "tune/space.h"

#include <clkiln/tune.h>

/* The same numbers for the same seed, on every machine. */
uint64_t kiln_random_below(uint64_t *state, uint64_t bound);

/* Overwrites the first `count` candidates with the most promising. ranking is as clkiln_search_ranking gives it. False
 * if memory runs out. */
bool kiln_surrogate_pick(const clkiln_space *space, const clkiln_result *ranking, size_t ranked, size_t *candidates,
                         size_t candidate_count, size_t count);

#endif
