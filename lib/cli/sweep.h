/* What the parts of clkiln sweep share. */
#ifndef CLI_SWEEP_H
#define CLI_SWEEP_H

#include "cli/invocation.h"

typedef struct cli_sweep_plan {
    cli_invocation call;
    clkiln_axis axes[CLKILN_MAX_AXES];
    void *axis_storage[CLKILN_MAX_AXES];
    size_t axis_count;
    const char **constraints;
    size_t constraint_count;
    double relative, absolute;
    clkiln_search_desc search;
    const char **merges;
    size_t merge_count;
    const char *export_path, *csv_path, *chart_path;
    bool json, restart;

    clkiln_program_source *source;
    clkiln_space *space;
} cli_sweep_plan;

typedef struct cli_sweep_results {
    const cli_sweep_plan *plan;
    clkiln_search *search;
    char *device;
    char id[17]; /* a hash of all that decides what a measurement means */
    clkiln_winner winner;
    char *journal_path; /* NULL if the sweep keeps no journal */
    FILE *journal;
} cli_sweep_results;

/* Makes results->search and runs it. Returns whether it came to its end, although storing the winner may then have
 * failed. */
bool cli_sweep_run(cli_sweep_results *results, clkiln_error **error);
void cli_sweep_export(const cli_sweep_plan *plan, clkiln_error **error);

/* Sets the sweep's id, and tells the search of the trials in its journal and in the files of --merge. key is the cache
 * key of the first variant, or "" if it has none. folder, which may be NULL, is where the journal is kept. */
void cli_sweep_resume(cli_sweep_results *results, const char *key, const char *folder, clkiln_error **error);
/* The search's `measured` callback, which adds a trial to the journal. user is the results. */
void cli_sweep_log_trial(void *user, const clkiln_trial *trial);
void cli_sweep_close_journal(cli_sweep_results *results, bool is_finished);

static inline bool cli_sweep_stores(const cli_sweep_plan *plan)
{
    return !plan->search.no_store && plan->search.shard_count < 2;
}

void cli_sweep_print_table(const cli_sweep_results *results);
json_t *cli_samples_json(const double *samples_us, size_t count);
json_t *cli_sweep_json(const cli_sweep_results *results);
void cli_sweep_write_csv(FILE *out, const cli_sweep_results *results);
void cli_sweep_write_chart(FILE *out, const cli_sweep_results *results);

static inline const char *cli_axis_value(const cli_sweep_plan *plan, size_t variant, size_t axis)
{
    return plan->axes[axis].values[clkiln_space_choice(plan->space, variant, axis)];
}

#endif
