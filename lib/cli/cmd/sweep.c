/* clkiln sweep: its flags, and what is done with the results. */
#include "cli/sweep.h"

#include "cli/interruption.h"
#include "cli/paths.h"
#include "cli/replay.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEY_VARY = 0x100,
    KEY_WHERE,
    KEY_TOLERANCE,
    KEY_TRIALS,
    KEY_TIME,
    KEY_SEED,
    KEY_SHARD,
    KEY_MERGE,
    KEY_TIMEOUT,
    KEY_RESTART,
    KEY_NO_STORE,
    KEY_JSON,
    KEY_CSV,
    KEY_CHART,
    KEY_EXPORT,
    MAX_WORKERS = 1024,
    DEFAULT_TIMEOUT = 60
};

/* Splits a copy of NAME=V1,V2 in place. A comma inside parentheses belongs to its value. */
static void add_axis(const struct argp_state *state, cli_sweep_plan *plan, const char *text)
{
    if (!strchr(text, '=') || plan->axis_count == CLKILN_MAX_AXES) {
        argp_error(state, "--vary takes NAME=V1,V2..., at most %d times, not '%s'", CLKILN_MAX_AXES, text);
        return;
    }
    size_t room = strlen(text) + 1;
    const char **values = plan->axis_storage[plan->axis_count] = cli_alloc(room, sizeof(char *) + 1);
    char *name = memcpy(values + room, text, room), *at = strchr(name, '=');
    size_t count = 0;
    for (int depth = 0; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (count == 0 || (*at == ',' && depth <= 0)) {
            *at = '\0';
            values[count++] = at + 1;
        }
    }
    plan->axes[plan->axis_count++] = (clkiln_axis){name, values, count};
}

static double read_number(const struct argp_state *state, const char *flag, const char *text, char **end)
{
    double value = strtod(text, end);
    if (*end == text || !(value >= 0) || (**end && **end != ','))
        argp_error(state, "%s takes a number that is not negative, not '%s'", flag, text);
    return value;
}

static void read_tolerance(const struct argp_state *state, cli_sweep_plan *plan, const char *text)
{
    char *end;
    plan->relative = read_number(state, "--tolerance", text, &end);
    plan->absolute = *end ? read_number(state, "--tolerance", end + 1, &end) : 0;
    if (plan->relative == 0 && plan->absolute == 0)
        plan->relative = -1;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    cli_sweep_plan *plan = state->input;
    cli_shard shard = {0};
    char *end;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &plan->call;
        break;
    case KEY_VARY:
        add_axis(state, plan, arg);
        break;
    case KEY_WHERE:
        plan->constraints[plan->constraint_count++] = arg;
        break;
    case KEY_TOLERANCE:
        read_tolerance(state, plan, arg);
        break;
    case KEY_TRIALS:
        plan->search.trials = cli_flag_count(state, "--trials", arg, 1, CLKILN_MAX_COMBINATIONS);
        break;
    case KEY_TIME:
        plan->search.seconds = read_number(state, "--time", arg, &end);
        break;
    case KEY_SEED:
        plan->search.seed = cli_flag_count(state, "--seed", arg, 0, UINT64_MAX);
        break;
    case KEY_SHARD:
        cli_parse_shard(state, arg, &shard);
        plan->search.shard_index = shard.index;
        plan->search.shard_count = shard.count;
        break;
    case KEY_MERGE:
        plan->merges[plan->merge_count++] = arg;
        break;
    case 'j':
        plan->search.jobs = cli_flag_count(state, "-j", arg, 1, MAX_WORKERS);
        break;
    case KEY_TIMEOUT:
        plan->search.timeout_seconds = read_number(state, "--timeout", arg, &end);
        plan->search.timeout_seconds -= plan->search.timeout_seconds == 0; /* to the library, no limit is negative */
        break;
    case KEY_RESTART:
    case KEY_NO_STORE:
    case KEY_JSON:
        *(key == KEY_JSON ? &plan->json : key == KEY_RESTART ? &plan->restart : &plan->search.no_store) = true;
        break;
    case KEY_CSV:
    case KEY_CHART:
    case KEY_EXPORT:
        *(key == KEY_CSV ? &plan->csv_path : key == KEY_CHART ? &plan->chart_path : &plan->export_path) = arg;
        break;
    case ARGP_KEY_END:
        if (plan->export_path && !cli_sweep_stores(plan))
            argp_error(state, "--export needs a stored winner, so it goes with neither --no-store nor --shard");
        if (plan->export_path && !*plan->export_path)
            argp_error(state, "--export needs the name of a folder");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void check_paths(const cli_sweep_plan *plan, clkiln_error **error)
{
    cli_will_read_source(plan->source, clkiln_options_text(plan->call.options), error);
    cli_will_use_arguments(&plan->call.arguments, false, error);
    for (size_t i = 0; i < plan->merge_count; i++)
        cli_will_read(plan->merges[i], error);
    char *manifest = plan->export_path ? cli_format("%s/manifest.json", plan->export_path) : NULL;
    cli_will_write(manifest, error);
    cli_will_write(plan->csv_path, error);
    cli_will_write(plan->chart_path, error);
    free(manifest);
}

/* The files are opened first, so that a mistyped name does not cost a whole sweep. */
static void sweep(const cli_sweep_plan *plan, clkiln_error **error)
{
    cli_output csv = {0}, chart = {0};
    cli_sweep_results results = {.plan = plan};
    check_paths(plan, error);
    if (plan->csv_path)
        cli_output_open(&csv, plan->csv_path, error);
    if (plan->chart_path)
        cli_output_open(&chart, plan->chart_path, error);
    clkiln_error *late = NULL;
    bool finished = !*error && cli_sweep_run(&results, &late);
    if (finished) {
        if (plan->json)
            cli_print_json(cli_sweep_json(&results));
        else
            cli_sweep_print_table(&results);
        if (csv.file)
            cli_sweep_write_csv(csv.file, &results);
        if (chart.file)
            cli_sweep_write_chart(chart.file, &results);
    } else if (late) {
        clkiln_error_set(clkiln_error_status(late), clkiln_error_message(late), error);
    } else {
        cli_fail(error, CLKILN_ERROR_IO, "interrupted; the same command goes on from here");
    }
    cli_output_flush(&chart, error);
    cli_output_close(&csv, error);
    cli_output_close(&chart, error);
    clkiln_error_set(clkiln_error_status(late), clkiln_error_message(late), error);
    /* This launches the winner here and not in a worker, so it waits until a crash can lose no result. */
    fflush(stdout);
    if (!*error && results.winner.is_stored && plan->export_path)
        cli_sweep_export(plan, error);
    cli_sweep_close_journal(&results, finished && !*error);
    const clkiln_result *best = clkiln_search_ranking(results.search, NULL);
    if (best && best->verdict != CLKILN_VERDICT_OK)
        cli_fail(error, CLKILN_ERROR_INVALID, "no variant is right; of the first: %s", best->message);
    clkiln_error_free(late);
    clkiln_search_unref(results.search);
    free(results.device);
}

/* NULL, or why no application could use a winner of this replay. */
static const char *why_no_winner(const cli_sweep_plan *plan)
{
    const clkiln_capture_info *info = clkiln_capture_get_info(plan->call.capture);
    if (info->offset[0] || info->offset[1] || info->offset[2])
        return "none serves a launch with an offset";
    if (plan->source != info->source && !plan->call.replay_source)
        return "the variants replace a #define in the captured source; put the best values there, or put it inside "
               "#ifndef";
    return NULL;
}

static void take_capture(cli_sweep_plan *plan, clkiln_error **error)
{
    bool varies_local = false;
    clkiln_options *macros = cli_need(clkiln_options_new(NULL));
    clkiln_options_add(macros, clkiln_options_text(plan->call.options), NULL);
    for (const clkiln_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        varies_local |= strcmp(axis->name, "local") == 0;
        if (strcmp(axis->name, "local") != 0 && strcmp(axis->name, "options") != 0)
            clkiln_options_define(macros, axis->name, NULL, NULL);
    }
    plan->source = cli_replay_open(&plan->call, clkiln_options_text(macros), error);
    clkiln_options_unref(macros);
    if (!plan->source)
        return;
    cli_replay_prepare_sweep(&plan->call, varies_local);
    const char *reason = cli_sweep_stores(plan) ? why_no_winner(plan) : NULL;
    if (reason && plan->export_path)
        cli_fail(error, CLKILN_ERROR_INVALID, "no winner can be exported, because %s", reason);
    else if (reason)
        fprintf(stderr, "clkiln: warning: no winner is stored, because %s\n", reason);
    plan->search.no_store |= reason != NULL;
}

static void free_plan(cli_sweep_plan *plan)
{
    for (size_t i = 0; i < plan->axis_count; i++)
        free(plan->axis_storage[i]);
    free(plan->constraints);
    free(plan->merges);
    clkiln_space_unref(plan->space);
    clkiln_program_source_unref(plan->source);
    cli_invocation_free(&plan->call);
}

int cli_sweep(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"vary", KEY_VARY, "NAME=V1,V2...", 0,
         "A macro and its values; or local=64x4,32x8,auto; or options=,-cl-mad-enable", 0},
        {"where", KEY_WHERE, "CONDITION", 0, "Try only variants that meet it, as in 'TILE * local_x <= 256'", 0},
        {"tolerance", KEY_TOLERANCE, "REL[,ABS]", 0,
         "How far an output may be from the reference (default: by its type)", 0},
        {"trials", KEY_TRIALS, "N", 0, "Try only so many variants, chosen by a model", 0},
        {"time", KEY_TIME, "SECONDS", 0, "Try only as many variants as this time allows", 0},
        {"seed", KEY_SEED, "N", 0, "The seed for the model's choices", 0},
        {"jobs", 'j', "N", 0, "Processes that compile (default: one for each processor)", 0},
        {"timeout", KEY_TIMEOUT, "SECONDS", 0, "The limit for one variant's build or runs (default: 60; 0: none)", 0},
        {"shard", KEY_SHARD, "I/N", 0, "Try only the Ith of N parts; keep its --json for --merge", 0},
        {"merge", KEY_MERGE, "FILE", 0, "Start from that --json of the same sweep; give it once for each shard", 0},
        {"restart", KEY_RESTART, NULL, 0, "Do not go on from an interrupted run", 0},
        {"no-store", KEY_NO_STORE, NULL, 0, "Only rank the variants, and store no winner", 0},
        {"json", KEY_JSON, NULL, 0, "Print every result as JSON", 0},
        {"csv", KEY_CSV, "FILE", 0, "Write every result there", 0},
        {"chart", KEY_CHART, "FILE.svg", 0, "Draw time by each parameter there", 0},
        {"export", KEY_EXPORT, "FOLDER", 0, "Add the winner to FOLDER/manifest.json, for clkiln precompile", 0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &cli_invocation_argp}, {0}};
    cli_sweep_plan plan = {.constraints = cli_alloc((size_t)argc, sizeof(char *)),
                           .merges = cli_alloc((size_t)argc, sizeof(char *)),
                           .search = *CLKILN_SEARCH(.timeout_seconds = DEFAULT_TIMEOUT)};
    cli_parse(
        &(struct argp){
            .options = options,
            .parser = parse,
            .args_doc = "FILE KERNEL --vary NAME=V1,V2... ARG...\n--replay FOLDER --vary NAME=V1,V2...",
            .children = children,
            .doc =
                "Checks and times variants of a kernel, ranks them, and stores the winner.\v" CLI_ARGUMENT_HELP
                "Here no ARG file is written, and outputs start as poison. They must equal the first variant's, or the "
                "file of an expect=PATH that follows. The sizes of --per-item, --local and --global may be "
                "expressions. The fastest variant replaces a stored winner only if it beats it. It is then checked on "
                "ragged, tiny, mixed and offset shapes, and serves the kinds that it passes. With --replay, the "
                "variants start from the captured data, and must give what the captured variant does."},
        argc, argv, &plan);
    const cli_invocation *call = &plan.call;
    clkiln_error *error = NULL;
    if (call->replay)
        take_capture(&plan, &error);
    bool has_opened = !error;
    plan.space = clkiln_space_new(CLKILN_SPACE(.options = clkiln_options_text(call->options), .axes = plan.axes,
                                               .axis_count = plan.axis_count, .constraints = plan.constraints,
                                               .constraint_count = plan.constraint_count, .per_item = call->per_item,
                                               .local = call->local, .global = call->global),
                                  &error);
    bool well_formed = plan.space || !has_opened;
    if (!call->replay)
        plan.source = clkiln_program_source_new_file(call->file, &error);
    if (!error && cli_arguments_load(&plan.call.arguments, &error))
        sweep(&plan, &error);
    free_plan(&plan);
    int status = cli_finish(error);
    cli_end_if_interrupted();
    return well_formed ? status : CLI_EXIT_USAGE;
}
