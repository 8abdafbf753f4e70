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
    size_t workers;
    double timeout;
    const char **merges;
    size_t merge_count;
    const char *export_path, *csv_path, *chart_path;
    bool json, restart, no_store;

    clkiln_program_source *source;
    clkiln_space *space;
} cli_sweep_plan;

typedef struct cli_sweep_results {
    const cli_sweep_plan *plan;
    clkiln_search *search;
    char *device;
    char id[17]; /* of all that decides what a measurement means */
    clkiln_winner winner;
} cli_sweep_results;

/* Runs the search in worker processes. True if it came to its end, though storing the winner may then have failed. */
bool cli_sweep_drive(cli_sweep_results *results, clkiln_error **error);

/* A worker's state, and its cli_serve_fn. Its requests are
 *
 *   {"describe": true}                        {"device", "key", "folder"}
 *   {"build": [VARIANT...], "check": bool}    {"there": bool}
 *   {"measure": TRIAL, "reference"}           the trial
 *   {"step": WINNER}                          {"winner": WINNER}, after one more step
 *   {"export": true}                          {}
 */
typedef struct cli_sweeper {
    const cli_sweep_plan *plan;
    clkiln_context *context;
    clkiln_rig *rig;
    clkiln_rig_desc rig_desc;
} cli_sweeper;

json_t *cli_sweeper_serve(void *sweeper, const json_t *request);

/* A trial as {"index", "status", "message", "samples_us", "wanted", "first"}: the same in messages, in the journal and
 * in the results. */
json_t *cli_trial_to_json(const clkiln_trial *trial);
clkiln_trial cli_trial_from_json(const json_t *object);

/* A winner as its bytes, for a message: both ends are the same program. */
json_t *cli_winner_to_json(const clkiln_winner *winner);
clkiln_winner cli_winner_from_json(const json_t *bytes);

static inline bool cli_sweep_stores(const cli_sweep_plan *plan)
{
    return !plan->no_store && plan->search.shard_count < 2;
}

void cli_sweep_print_table(const cli_sweep_results *results);
json_t *cli_sweep_json(const cli_sweep_results *results);
void cli_sweep_write_csv(FILE *out, const cli_sweep_results *results);
void cli_sweep_write_chart(FILE *out, const cli_sweep_results *results);

static inline const char *cli_axis_value(const cli_sweep_plan *plan, size_t variant, size_t axis)
{
    return plan->axes[axis].values[clkiln_space_choice(plan->space, variant, axis)];
}

#endif
