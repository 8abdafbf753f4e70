/* The search, fed with made-up and with recorded times. */
#include "support/support.h"

#include <math.h>

/* times_us has 0 for a variant that fails. Samples are within 1 +- noise of them. */
static const clkiln_result *replay(clkiln_space *space, const clkiln_search_desc *desc, const double *times_us,
                                   double noise, size_t *count)
{
    clkiln_search *search = KEEP(clkiln_search_new(space, desc, &err));
    clkiln_trial trials[16];
    for (size_t asked = 1; asked > 0;) {
        asked = clkiln_search_ask(search, trials, COUNT(trials), &err);
        for (clkiln_trial *trial = trials; trial < trials + asked; trial++) {
            trial->verdict = times_us[trial->variant] > 0 ? CLKILN_VERDICT_OK : CLKILN_VERDICT_WRONG_OUTPUT;
            for (; trial->count < trial->wanted; trial->count++)
                trial->samples_us[trial->count] =
                    times_us[trial->variant] * (1 + noise * (random_below(2001) / 1000.0 - 1));
            clkiln_search_tell(search, trial, &err);
        }
    }
    assert_ok();
    return clkiln_search_ranking(search, count);
}

static clkiln_space *six_variants(void)
{
    return KEEP(clkiln_space_new(
        CLKILN_SPACE(.axes = (clkiln_axis[]){CLKILN_AXIS("N", "0", "1", "2"), CLKILN_AXIS("local", "1", "2")},
                     .axis_count = 2),
        &err));
}

TEST(rivals_are_measured_until_they_part_and_a_tie_is_called_one, "")
{
    size_t count;
    const clkiln_result *ranking = replay(six_variants(), NULL, (double[]){0, 300, 106, 100, 100.2, 200}, 0.05, &count);
    ck_assert_uint_eq(count, 6);
    ck_assert(ranking[0].variant + ranking[1].variant == 7 && ranking[1].is_tie && ranking[1].count > 13);
    ck_assert(ranking[2].variant == 2 && !ranking[2].is_tie && ranking[2].count > 5);
    ck_assert(ranking[3].variant == 5 && ranking[3].count == 5 && ranking[3].spread_us > 0);
    ck_assert_int_eq(ranking[5].verdict, CLKILN_VERDICT_WRONG_OUTPUT);
}

TEST(a_variant_that_fails_later_cannot_win, "")
{
    clkiln_search *search = KEEP(clkiln_search_new(six_variants(), NULL, &err));
    clkiln_search_tell(
        search, &(clkiln_trial){.variant = 1, .verdict = CLKILN_VERDICT_OK, .count = 1, .samples_us = {1}}, &err);
    clkiln_search_tell(
        search, &(clkiln_trial){.variant = 2, .verdict = CLKILN_VERDICT_OK, .count = 1, .samples_us = {2}}, &err);
    clkiln_search_tell(search, &(clkiln_trial){.variant = 1, .verdict = CLKILN_VERDICT_WRONG_OUTPUT}, &err);
    clkiln_search_tell(
        search, &(clkiln_trial){.variant = 1, .verdict = CLKILN_VERDICT_OK, .count = 1, .samples_us = {1}}, &err);
    ck_assert(clkiln_search_ranking(search, NULL)->variant == 2 && clkiln_search_reference(search) == 2);
    clkiln_search_tell(search, &(clkiln_trial){.variant = 6, .verdict = CLKILN_VERDICT_CRASHED}, &err);
    assert_error(CLKILN_ERROR_INVALID, "a variant of the space");
}

TEST(shards_keep_builds_together_and_share_the_reference, "")
{
    static const unsigned expected[] = {0x03, 0x0d, 0x31};
    for (size_t shard = 0; shard < 3; shard++) {
        size_t count;
        unsigned tried = 0;
        const clkiln_result *ranking = replay(six_variants(), CLKILN_SEARCH(.shard_index = shard, .shard_count = 3),
                                              (double[]){1, 2, 3, 4, 5, 6}, 0, &count);
        while (count-- > 0)
            tried |= 1U << ranking[count].variant;
        ck_assert_uint_eq(tried, expected[shard]);
    }
}

TEST(a_budget_of_time_ends_the_search, "")
{
    size_t count;
    replay(six_variants(), CLKILN_SEARCH(.seconds = 1e-9), (double[]){1, 2, 3, 4, 5, 6}, 0, &count);
    ck_assert_uint_eq(count, 1);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The files are the --csv of the sweep in docs/tuning.md, less the columns after the median. */
static const char *const recordings[] = {"tests/data/matmul-h100.csv", "tests/data/matmul-pocl.csv"};

TEST_CASES(a_fifth_of_the_trials_comes_within_5_percent_of_the_best, "", COUNT(recordings))
{
    const clkiln_axis axes[] = {CLKILN_AXIS("GX", "8", "16", "32"), CLKILN_AXIS("GY", "4", "8", "16"),
                                CLKILN_AXIS("COLS", "1", "2", "4", "8"), CLKILN_AXIS("ROWS", "1", "2", "4", "8"),
                                CLKILN_AXIS("DEPTH", "8", "16")};
    clkiln_space *space = KEEP(clkiln_space_new(CLKILN_SPACE(.axes = axes, .axis_count = COUNT(axes)), &err));
    const char *table = read_file(source_path(recordings[_i]), NULL);
    double times_us[288], best = INFINITY, found[20];
    for (size_t variant = 0; variant < COUNT(times_us); variant++) {
        const char *row = "\n";
        for (size_t axis = 0; axis < COUNT(axes); axis++)
            row = text_of("%s%s,", row, axes[axis].values[clkiln_space_choice(space, variant, axis)]);
        assert_contains(table, row);
        times_us[variant] = strtod(strchr(strstr(table, row) + strlen(row), ',') + 1, NULL);
        best = times_us[variant] > 0 ? fmin(best, times_us[variant]) : best;
    }
    for (size_t seed = 0; seed < COUNT(found); seed++) {
        size_t count;
        found[seed] =
            times_us[replay(space, CLKILN_SEARCH(.trials = COUNT(times_us) / 5, .seed = seed), times_us, 0.01, &count)
                         ->variant] /
            best;
        ck_assert_uint_eq(count, COUNT(times_us) / 5);
    }
    qsort(found, COUNT(found), sizeof *found, ascending);
    printf("%s: the median seed finds %.3f of the best, and the worst %.3f\n", recordings[_i],
           (found[9] + found[10]) / 2, found[19]);
    ck_assert_double_le(found[10], 1.05);
}
