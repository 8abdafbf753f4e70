/* The search: what to measure next, and the ranking of what has been measured. */
#ifndef KILN_TUNE_SEARCH_H
#define KILN_TUNE_SEARCH_H

#include "tune/space.h"

#include <clkiln/tune.h>

#define KILN_TIE 1.01 /* times that are within this factor count as equal */

/* The times of one variant, in ascending order. */
typedef struct kiln_samples {
    size_t count;
    double us[CLKILN_MAX_SAMPLES];
} kiln_samples;

/* Adds as many of a trial's as there is room for. */
void kiln_samples_add(kiln_samples *samples, const clkiln_trial *trial);
double kiln_samples_median(const kiln_samples *samples);

struct clkiln_search {
    kiln_refs refs;
    clkiln_space *space;
    clkiln_search_desc desc;
    uint64_t random, start_ns;
    uint32_t *record_numbers; /* for each variant: 0, or its record's index plus 1 */
    kiln_buffer records, ranking;
    kiln_buffer converted_ranking; /* for a caller whose clkiln_result has another size */
    size_t reference;
    size_t shard_size, shard_tried; /* in variants */

    /* Set by a sweep. */
    clkiln_winner winner;
    clkiln_sweep_outcome outcome;
    char *in_process_reason;
};

/* The first variant that is ok and does not share its build with `unlike`. Either may be CLKILN_NO_VARIANT. */
size_t kiln_search_first_ok(const clkiln_search *search, size_t unlike);

#endif
