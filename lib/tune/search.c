#include "tune/search.h"

#include "tune/surrogate.h"

#include <stdlib.h>

enum {
    FIRST_SAMPLES = 5,
    MORE_SAMPLES = 8,
    MAX_FINALISTS = 12,
    SURROGATE_BATCH = 5,
    RANDOM_START = 10,
    MAX_CANDIDATES = 4096,
    NEIGHBOURS_OF = 3 /* in a larger space, the candidates include all that is one step from this many of the best */
};
#define CLOSE 1.1              /* a variant within this factor of the best is measured again */
#define CLOSE_IF_DROPPED 2.0   /* since one disturbance can spoil a single sample */
#define MAX_TOTAL_US 2000000.0 /* of one variant's samples */

typedef struct record {
    size_t variant;
    clkiln_verdict verdict;
    char *message;
    size_t trial_count;
    kiln_samples samples;
    int64_t resources[CLKILN_MAX_RESOURCES];
} record;

const char *clkiln_verdict_name(clkiln_verdict verdict)
{
    static const char *const names[] = {NULL,           "ok",      "build-failed", "launch-failed",
                                        "wrong-output", "crashed", "timed-out"};
    return (size_t)verdict < KILN_COUNT(names) ? names[verdict] : NULL;
}

static bool is_in_shard(const clkiln_search *search, size_t variant)
{
    return search->desc.shard_count < 2 ||
           kiln_space_build(search->space, variant) % search->desc.shard_count == search->desc.shard_index;
}

clkiln_search *clkiln_search_new(clkiln_space *space, const clkiln_search_desc *desc, clkiln_error **error)
{
    clkiln_search_desc ours;
    if (KILN_ENTER(error, space, "a space") != CLKILN_OK || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK)
        return NULL;
    if (ours.shard_index && ours.shard_index >= ours.shard_count) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "shard %zu of %zu does not exist; they count from 0", ours.shard_index,
                   ours.shard_count);
        return NULL;
    }
    clkiln_search *search = malloc(sizeof *search);
    uint32_t *record_numbers = calloc(clkiln_space_count(space), sizeof *record_numbers);
    if (!search || !record_numbers) {
        free(search);
        free(record_numbers);
        kiln_raise_memory(error);
        return NULL;
    }
    *search = (clkiln_search){.refs = 1,
                              .space = clkiln_space_ref(space),
                              .desc = ours,
                              .random = ours.seed * 0x9e3779b97f4a7c15U,
                              .start_ns = kiln_now_ns(),
                              .record_numbers = record_numbers,
                              .reference = CLKILN_NO_VARIANT,
                              .outcome.struct_size = sizeof search->outcome};
    for (size_t variant = 0; variant < clkiln_space_count(space); variant++)
        search->shard_size += is_in_shard(search, variant);
    return search;
}

clkiln_search *clkiln_search_ref(clkiln_search *search)
{
    if (search)
        kiln_ref(&search->refs);
    return search;
}

void clkiln_search_unref(clkiln_search *search)
{
    if (!search || !kiln_unref(&search->refs))
        return;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&search->records, record); i++)
        free(KILN_ITEMS(&search->records, record)[i].message);
    kiln_buffer_free(&search->records);
    kiln_buffer_free(&search->ranking);
    kiln_buffer_free(&search->converted_ranking);
    free(search->in_process_reason);
    clkiln_space_unref(search->space);
    free(search->record_numbers);
    free(search);
}

static record *record_of(const clkiln_search *search, size_t variant)
{
    return search->record_numbers[variant] ? &KILN_ITEMS(&search->records, record)[search->record_numbers[variant] - 1]
                                           : NULL;
}

void kiln_samples_add(kiln_samples *samples, const clkiln_trial *trial)
{
    for (size_t i = 0; i < trial->count && samples->count < CLKILN_MAX_SAMPLES; i++) {
        size_t at = samples->count++;
        for (; at > 0 && samples->us[at - 1] > trial->samples_us[i]; at--)
            samples->us[at] = samples->us[at - 1];
        samples->us[at] = trial->samples_us[i];
    }
}

double kiln_samples_median(const kiln_samples *samples)
{
    return (samples->us[(samples->count - 1) / 2] + samples->us[samples->count / 2]) / 2;
}

size_t kiln_search_first_ok(const clkiln_search *search, size_t unlike)
{
    const clkiln_space *space = search->space;
    size_t first = CLKILN_NO_VARIANT;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&search->records, record); i++) {
        const record *r = &KILN_ITEMS(&search->records, record)[i];
        if (r->verdict == CLKILN_VERDICT_OK && r->variant < first &&
            (unlike == CLKILN_NO_VARIANT || kiln_space_build(space, r->variant) != kiln_space_build(space, unlike)))
            first = r->variant;
    }
    return first;
}

static clkiln_status tell(clkiln_search *search, const clkiln_trial *trial, clkiln_error **error)
{
    bool ok = trial->verdict == CLKILN_VERDICT_OK;
    if (trial->variant >= clkiln_space_count(search->space) || !clkiln_verdict_name(trial->verdict) ||
        (ok && (trial->count == 0 || trial->count > CLKILN_MAX_SAMPLES)))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "a trial needs a variant of the space, a verdict, and if that is ok its samples");
    if (!search->record_numbers[trial->variant]) {
        /* The ranking's room is made here, so that asking for it cannot fail. */
        if (search->ranking.size / sizeof(clkiln_result) == KILN_ITEM_COUNT(&search->records, record))
            kiln_buffer_extend(&search->ranking, sizeof(clkiln_result));
        if (!search->ranking.failed)
            kiln_buffer_add(&search->records, &(record){.variant = trial->variant, .verdict = CLKILN_VERDICT_OK},
                            sizeof(record));
        if (search->ranking.failed || search->records.failed)
            return KILN_FAIL_MEMORY(error);
        search->record_numbers[trial->variant] = (uint32_t)KILN_ITEM_COUNT(&search->records, record);
        search->shard_tried += is_in_shard(search, trial->variant);
    }
    record *r = record_of(search, trial->variant);
    r->trial_count++;
    if (trial->resources[CLKILN_RESOURCE_MAX_WORK_GROUP] > 0)
        memcpy(r->resources, trial->resources, sizeof r->resources);
    if (!ok && r->verdict == CLKILN_VERDICT_OK) {
        r->verdict = trial->verdict;
        r->message = strndup(trial->message, sizeof trial->message);
    }
    if (ok)
        kiln_samples_add(&r->samples, trial);
    if (r->verdict == CLKILN_VERDICT_OK && r->variant < search->reference)
        search->reference = r->variant;
    else if (r->verdict != CLKILN_VERDICT_OK && r->variant == search->reference)
        search->reference = kiln_search_first_ok(search, CLKILN_NO_VARIANT);
    return ok || r->message ? CLKILN_OK : KILN_FAIL_MEMORY(error);
}

clkiln_status clkiln_search_tell_sized(clkiln_search *search, const clkiln_trial *trial, size_t trial_size,
                                       clkiln_error **error)
{
    clkiln_trial ours;
    clkiln_status status = KILN_ENTER(error, search && trial, "a search and a trial");
    if (status == CLKILN_OK)
        status = KILN_STRUCT_READ(&ours, trial, trial_size, error);
    return status == CLKILN_OK ? tell(search, &ours, error) : status;
}

static clkiln_result result_of(const record *r)
{
    clkiln_result result = {.variant = r->variant, .verdict = r->verdict, .message = r->message ? r->message : ""};
    result.resources = r->resources[CLKILN_RESOURCE_MAX_WORK_GROUP] ? r->resources : NULL;
    if (r->verdict != CLKILN_VERDICT_OK)
        return result;
    const double *x = r->samples.us;
    size_t n = r->samples.count, outside = 0;
    /* The order statistics that hold the median 19 times in 20 lie about sqrt(n) either side of the middle. */
    while (2 * (outside + 1) < n && (n - 2 * (outside + 1)) * (n - 2 * (outside + 1)) >= 4 * n)
        outside++;
    result.median_us = kiln_samples_median(&r->samples);
    result.spread_us = x[n - 1 - n / 4] - x[n / 4];
    result.low_us = x[outside];
    result.high_us = x[n - 1 - outside];
    result.count = n;
    result.samples_us = x;
    return result;
}

static int better_first(const void *left, const void *right)
{
    const clkiln_result *a = left, *b = right;
    if (a->verdict != b->verdict)
        return a->verdict < b->verdict ? -1 : 1;
    if (a->median_us != b->median_us)
        return a->median_us < b->median_us ? -1 : 1;
    return a->variant < b->variant ? -1 : 1;
}

const clkiln_result *clkiln_search_ranking_sized(clkiln_search *search, size_t *count, size_t result_size)
{
    size_t ranked = search ? KILN_ITEM_COUNT(&search->records, record) : 0;
    if (count)
        *count = ranked;
    if (ranked == 0)
        return NULL;
    clkiln_result *ranking = KILN_ITEMS(&search->ranking, clkiln_result);
    for (size_t i = 0; i < ranked; i++)
        ranking[i] = result_of(&KILN_ITEMS(&search->records, record)[i]);
    qsort(ranking, ranked, sizeof *ranking, better_first);
    for (size_t i = 1; i < ranked && ranking[i].verdict == CLKILN_VERDICT_OK; i++)
        ranking[i].is_tie =
            ranking[i].low_us <= ranking->high_us || ranking[i].median_us <= KILN_TIE * ranking->median_us;
    if (result_size == sizeof *ranking)
        return ranking;
    kiln_buffer_free(&search->converted_ranking);
    void *converted = kiln_buffer_extend(&search->converted_ranking, ranked * result_size);
    if (converted)
        KILN_ARRAY_WRITE(converted, result_size, ranking, ranked);
    else if (count)
        *count = 0;
    return converted;
}

const clkiln_sweep_outcome *clkiln_search_outcome(const clkiln_search *search)
{
    return search ? &search->outcome : NULL;
}

size_t clkiln_search_reference(const clkiln_search *search)
{
    return search ? search->reference : CLKILN_NO_VARIANT;
}

bool clkiln_search_winner_sized(clkiln_search *search, clkiln_winner *winner, size_t winner_size)
{
    const clkiln_result *best = clkiln_search_ranking(search, NULL);
    if (!winner || !best || best->verdict != CLKILN_VERDICT_OK)
        return false;
    if (search->winner.variant != best->variant)
        search->winner = (clkiln_winner){.variant = best->variant};
    KILN_STRUCT_WRITE(winner, winner_size, &search->winner);
    return true;
}

static double time_budget_used(const clkiln_search *search)
{
    return search->desc.seconds > 0 ? (double)(kiln_now_ns() - search->start_ns) / 1e9 / search->desc.seconds : 0;
}

static size_t trial_limit(const clkiln_search *search)
{
    return search->desc.trials && search->desc.trials < search->shard_size ? search->desc.trials : search->shard_size;
}

void clkiln_search_progress(const clkiln_search *search, size_t *done, size_t *total)
{
    size_t tried = search ? search->shard_tried : 0, limit = search ? trial_limit(search) : 0;
    double spent = search ? time_budget_used(search) : 0;
    if (tried && spent > 0 && (double)tried / spent < (double)limit)
        limit = (size_t)((double)tried / spent);
    if (done)
        *done = tried;
    if (total)
        *total = limit > tried ? limit : tried;
}

static clkiln_trial first_trial(size_t variant)
{
    return (clkiln_trial){.variant = variant, .wanted = FIRST_SAMPLES, .is_first = true};
}

static size_t ask_in_order(const clkiln_search *search, bool shard_only, clkiln_trial *trials, size_t room)
{
    size_t count = 0;
    for (size_t variant = 0; count < room && variant < clkiln_space_count(search->space); variant++)
        if (!search->record_numbers[variant] && (!shard_only || is_in_shard(search, variant)))
            trials[count++] = first_trial(variant);
    return count;
}

static bool is_near_best(const clkiln_search *search, const clkiln_result *ranking, size_t ranked, size_t variant)
{
    for (size_t i = 0; i < ranked && i < NEIGHBOURS_OF; i++) {
        size_t differences = 0;
        for (size_t axis = 0; differences < 2 && axis < search->space->axis_count; axis++)
            differences += clkiln_space_choice(search->space, variant, axis) !=
                           clkiln_space_choice(search->space, ranking[i].variant, axis);
        if (differences < 2)
            return true;
    }
    return false;
}

static size_t ask_surrogate(clkiln_search *search, clkiln_trial *trials, size_t room, clkiln_error **error)
{
    size_t ranked, untried = search->shard_size - search->shard_tried;
    const clkiln_result *ranking = clkiln_search_ranking(search, &ranked);
    kiln_buffer pool = {0};
    for (size_t variant = 0; variant < clkiln_space_count(search->space); variant++)
        if (!search->record_numbers[variant] && is_in_shard(search, variant) &&
            (kiln_random_below(&search->random, untried) < MAX_CANDIDATES ||
             is_near_best(search, ranking, ranked, variant)))
            kiln_buffer_add(&pool, &variant, sizeof variant);
    size_t *candidates = KILN_ITEMS(&pool, size_t), candidate_count = KILN_ITEM_COUNT(&pool, size_t);
    size_t count = ranked < RANDOM_START ? RANDOM_START - ranked : SURROGATE_BATCH;
    count = count < room ? count : room;
    count = count < candidate_count ? count : candidate_count;
    /* Shuffled, so that neither the start nor a tie in the model favours the first values. */
    for (size_t i = candidate_count; i > 1; i--) {
        size_t other = (size_t)kiln_random_below(&search->random, i), kept = candidates[other];
        candidates[other] = candidates[i - 1];
        candidates[i - 1] = kept;
    }
    if (pool.failed || (count && ranked >= RANDOM_START &&
                        !kiln_surrogate_pick(search->space, ranking, ranked, candidates, candidate_count, count))) {
        kiln_raise_memory(error);
        count = 0;
    }
    for (size_t i = 0; i < count; i++)
        trials[i] = first_trial(candidates[i]);
    kiln_buffer_free(&pool);
    return count;
}

static bool can_take_more(const clkiln_search *search, const clkiln_result *result)
{
    return result->count + MORE_SAMPLES <= CLKILN_MAX_SAMPLES &&
           record_of(search, result->variant)->trial_count < CLKILN_MAX_SAMPLES &&
           (result->count < FIRST_SAMPLES || (double)result->count * result->median_us < MAX_TOTAL_US);
}

/* The leader is measured again beside the runners-up, so that a drift in the device's speed affects all alike. */
static size_t ask_finalists(clkiln_search *search, clkiln_trial *trials, size_t room)
{
    size_t ranked, count = 0;
    const clkiln_result *ranking = clkiln_search_ranking(search, &ranked), *best = ranking;
    for (size_t i = 1; i < ranked && i < MAX_FINALISTS && ranking[i].verdict == CLKILN_VERDICT_OK && count < room;
         i++) {
        const clkiln_result *other = &ranking[i];
        bool has_one_trial = other->count <= FIRST_SAMPLES || best->count <= FIRST_SAMPLES;
        bool unclear = other->low_us <= best->high_us && other->high_us > KILN_TIE * best->low_us;
        double close = other->count == 1 ? CLOSE_IF_DROPPED : CLOSE;
        if ((unclear || (has_one_trial && other->median_us <= close * best->median_us)) && can_take_more(search, other))
            trials[count++] = (clkiln_trial){.variant = other->variant, .wanted = MORE_SAMPLES};
    }
    if (ranked && best->verdict == CLKILN_VERDICT_OK && count < room && (count || best->count <= FIRST_SAMPLES) &&
        can_take_more(search, best))
        trials[count++] = (clkiln_trial){.variant = best->variant, .wanted = MORE_SAMPLES};
    return count;
}

static size_t ask(clkiln_search *search, clkiln_trial *trials, size_t room, clkiln_error **error)
{
    size_t limit = trial_limit(search), left = limit > search->shard_tried ? limit - search->shard_tried : 0;
    if (left == 0 || (search->shard_tried && time_budget_used(search) >= 1))
        return ask_finalists(search, trials, room);
    room = left < room ? left : room;
    bool has_budget = limit < search->shard_size || search->desc.seconds > 0;
    /* Every shard and every seed must judge by the same reference, so the first variants come first. */
    if (search->reference == CLKILN_NO_VARIANT && (has_budget || search->desc.shard_count > 1)) {
        size_t batch = KILN_ITEM_COUNT(&search->records, record) + 1;
        return ask_in_order(search, false, trials, batch < room ? batch : room);
    }
    return has_budget ? ask_surrogate(search, trials, room, error) : ask_in_order(search, true, trials, room);
}

size_t clkiln_search_ask_sized(clkiln_search *search, clkiln_trial *trials, size_t room, size_t trial_size,
                               clkiln_error **error)
{
    if (KILN_ENTER(error, search && trials, "a search and room for trials") != CLKILN_OK)
        return 0;
    if (trial_size == sizeof *trials)
        return ask(search, trials, room, error);
    clkiln_trial *ours = calloc(room + 1, sizeof *ours);
    if (!ours)
        kiln_raise_memory(error);
    size_t count = ours ? ask(search, ours, room, error) : 0;
    KILN_ARRAY_WRITE(trials, trial_size, ours, count);
    free(ours);
    return count;
}
