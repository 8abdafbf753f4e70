/* clkiln precompile */
#include "cli/coverage.h"
#include "cli/flags.h"
#include "cli/precompile-worker.h"
#include "cli/progress.h"
#include "cli/workers.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_ALL_DEVICES = 0x100,
    KEY_CHECK,
    KEY_SHARD,
    KEY_SYSTEM,
    KEY_TIMEOUT,
    KEY_OP,
    KEY_TYPE,
    MAX_WORKERS = 1024,
    /* Each explanation reads the whole cache. */
    MAX_EXPLAINED = 20,
};

typedef struct flags {
    cli_context_flags context;
    const char *manifest;
    json_t *primitives;
    size_t workers;
    double timeout;
    cli_shard shard;
    bool all_devices, check, system;
} flags;

typedef struct job {
    size_t device, variant; /* device: a place in the run's list */
    unsigned round;
    bool written;
} job;

typedef struct run {
    const flags *flags;
    const cli_manifest *manifest;
    cli_workers *workers;
    json_t *devices;
    cli_progress progress;
    job *jobs; /* those that are still to do */
    size_t job_count;
    size_t built, present, portable, failed, uncovered;
} run;

static void report(run *r, FILE *out, const job *j, const char *verdict, const char *detail)
{
    cli_variant variant = cli_manifest_variant(r->manifest, j->variant);
    cli_progress_clear(&r->progress);
    fprintf(out, "%s: %s [%s]%s%s\n", verdict, variant.title,
            cli_json_get(json_array_get(r->devices, j->device), "name"), *detail ? ": " : "", detail);
    fflush(out);
    cli_variant_free(&variant);
}

static bool flag_of(const cli_outcome *outcome, const char *name)
{
    return json_is_true(json_object_get(outcome->reply, name));
}

static void report_success(run *r, const job *j, const json_t *reply)
{
    bool native = strcmp(cli_json_get(reply, "code"), "native") == 0;
    *(j->written ? &r->built : &r->present) += 1;
    r->portable += !native;
    if (r->flags->context.verbose || (j->written && !native && r->portable == 1))
        report(r, stderr, j, !native ? "not native" : j->written ? "built" : "present", cli_json_get(reply, "note"));
    if (j->written && r->flags->context.verbose)
        fputs(cli_json_get(reply, "log"), stderr);
}

/* Whether the job has to go round again. */
static bool settle(run *r, job *j, bool looking, const cli_outcome *outcome)
{
    clkiln_error *error = NULL;
    bool again = false;
    j->written |= flag_of(outcome, "written");
    if (!cli_outcome_check(outcome, &error)) {
        report(r, stderr, j, "failed", clkiln_error_message(error));
        r->failed++;
    } else if (flag_of(outcome, "complete")) {
        /* What kept an entry portable may have been mended since, so building tries once more. */
        again = looking && !r->flags->check && strcmp(cli_json_get(outcome->reply, "code"), "portable") == 0;
        if (!again)
            report_success(r, j, outcome->reply);
    } else if (flag_of(outcome, "is_put_off")) {
        again = true;
    } else if (looking ? !r->flags->check
                       : flag_of(outcome, "needs_new_process") && (j->round == 0 || flag_of(outcome, "written"))) {
        j->round += !looking;
        again = true;
    } else {
        report(r, looking ? stdout : stderr, j, looking ? "missing or stale" : "failed",
               cli_json_get(outcome->reply, "note"));
        r->failed++;
    }
    clkiln_error_free(error);
    return again;
}

/* Does each job once, and keeps those that are not finished. Looking is quick, so one worker does it. */
static void go_round(run *r, bool looking, const char *label)
{
    size_t sent = 0, done = 0;
    bool *again = cli_alloc(r->job_count, sizeof *again);
    r->progress = cli_progress_start(label, r->job_count);
    for (cli_outcome outcome;; cli_outcome_free(&outcome)) {
        for (; sent < r->job_count && cli_workers_have_room(r->workers) && !(looking && sent > done); sent++) {
            const job *j = &r->jobs[sent];
            cli_workers_send(r->workers,
                             json_pack("{sI sO sI sb sb}", "job", (json_int_t)sent, "device",
                                       json_object_get(json_array_get(r->devices, j->device), "index"), "variant",
                                       (json_int_t)j->variant, "check", looking, "explain",
                                       r->flags->check && r->failed < MAX_EXPLAINED),
                             r->flags->timeout);
        }
        if (!cli_workers_wait(r->workers, &outcome))
            break;
        size_t index = (size_t)json_integer_value(json_object_get(outcome.request, "job"));
        again[index] = settle(r, &r->jobs[index], looking, &outcome);
        cli_progress_show(&r->progress, ++done);
    }
    cli_progress_clear(&r->progress);
    size_t kept = 0;
    for (size_t i = 0; i < r->job_count; i++)
        if (again[i])
            r->jobs[kept++] = r->jobs[i];
    r->job_count = kept;
    free(again);
}

static bool plan(run *r, clkiln_error **error)
{
    cli_outcome outcome;
    cli_workers_send(r->workers, json_pack("{sb}", "devices", true), r->flags->timeout);
    if (!cli_workers_wait(r->workers, &outcome))
        return false;
    if (cli_outcome_check(&outcome, error))
        r->devices = json_incref(json_object_get(outcome.reply, "devices"));
    cli_outcome_free(&outcome);
    r->jobs = cli_alloc(json_array_size(r->devices) * r->manifest->variant_count, sizeof *r->jobs);
    for (size_t device = 0; device < json_array_size(r->devices); device++)
        for (size_t variant = 0; variant < r->manifest->variant_count; variant++)
            if (cli_in_shard(r->flags->shard, variant) &&
                !cli_is_for_another(r->manifest, cli_manifest_program_of(r->manifest, variant),
                                    json_array_get(r->devices, device)))
                r->jobs[r->job_count++] = (job){.device = device, .variant = variant};
    return !*error;
}

/* Before the programs, since a primitive's winner decides which variant of it is built. */
static void import_winners(run *r)
{
    for (size_t i = 0; i < r->manifest->winner_count; i++) {
        cli_outcome outcome;
        clkiln_error *error = NULL;
        cli_workers_send(r->workers,
                         json_pack("{sI sO sb}", "winners", (json_int_t)i, "device",
                                   json_object_get(json_array_get(r->devices, 0), "index"), "check", r->flags->check),
                         r->flags->timeout);
        if (!cli_workers_wait(r->workers, &outcome))
            return;
        if (!cli_outcome_check(&outcome, &error)) {
            bool is_missing = clkiln_error_status(error) == CLKILN_ERROR_NOT_FOUND;
            fprintf(is_missing ? stdout : stderr, "%s: %s\n", is_missing ? "missing or stale" : "failed",
                    clkiln_error_message(error));
            r->failed++;
        }
        clkiln_error_free(error);
        cli_outcome_free(&outcome);
    }
}

static void carry_out(run *r, const char *folder)
{
    import_winners(r);
    size_t program_count = r->job_count, total = program_count + r->failed;
    go_round(r, true, "looking");
    for (const char *label = "building"; r->job_count && !cli_interruption(); label = "finishing") {
        go_round(r, false, label);
        cli_workers_stop(r->workers);
    }
    for (size_t i = 0; i < json_array_size(r->devices); i++)
        r->uncovered +=
            cli_report_uncovered(r->flags->check ? stdout : stderr, r->manifest, json_array_get(r->devices, i));
    if (r->flags->check)
        printf("%zu of %zu are in %s; %zu missing or stale\n", r->present, program_count, folder, r->failed);
    else
        printf("%zu built, %zu already there, %zu failed, in %s\n", r->built, r->present, r->failed, folder);
    if (r->uncovered)
        printf("%zu not covered by the manifest, so the application may still compile\n", r->uncovered);
    if (r->portable)
        printf("%zu are not native code; clkiln cache list says why\n", r->portable);
    if (cli_interruption())
        fprintf(stderr, "clkiln: interrupted with %zu to go; run it again to go on\n",
                total - r->built - r->present - r->failed);
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    remove(path);
    return 0;
}

/* A folder that the caller names is taken to be for others too. */
static char *find_folder(const flags *f, bool *shared, clkiln_error **error)
{
    const char *root = getenv("DESTDIR"), *setting = getenv("CLKILN_BINARY_PATH");
    const char *named = f->context.binary_path              ? f->context.binary_path
                        : !f->system && setting && *setting ? setting
                                                            : NULL;
    bool staged = root && *root;
    *shared = f->system || staged || (named && !f->check);
    if (!named && !f->system && !staged)
        return clkiln_cache_default_path(error);
    const char *path = named ? named : clkiln_cache_system_path();
    return cli_format("%s%s%s", staged ? root : "", staged && *path != '/' ? "/" : "", path);
}

static bool precompile(flags *f, const cli_manifest *manifest, clkiln_error **error)
{
    cli_precompiler precompiler = {
        .manifest = manifest, .desc = cli_context_desc(&f->context), .all_devices = f->all_devices};
    char *folder = find_folder(f, &precompiler.desc.cache_shared, error);
    if (!folder)
        return false;
    const char *temporary = getenv("TMPDIR");
    char *scratch = cli_format("%s/clkiln-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    precompiler.scratch = mkdtemp(scratch);
    precompiler.desc.binary_path = folder;
    precompiler.desc.system_path = precompiler.desc.record_path = precompiler.desc.trace_path = "";
    precompiler.desc.cache_mode = f->check ? CLKILN_CACHE_READ_ONLY : CLKILN_CACHE_ON;
    run r = {
        .flags = f, .manifest = manifest, .workers = cli_workers_new(f->workers, cli_precompiler_serve, &precompiler)};
    if (plan(&r, error))
        carry_out(&r, folder);
    cli_workers_free(r.workers);
    if (precompiler.scratch)
        nftw(scratch, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    json_decref(r.devices);
    free(r.jobs);
    free(scratch);
    free(folder);
    return r.failed == 0 && !(f->check && r.uncovered);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    flags *f = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &f->context;
    else if (key == 'j')
        f->workers = cli_flag_count(state, "-j", arg, 1, MAX_WORKERS);
    else if (key == KEY_TIMEOUT)
        f->timeout = (double)cli_flag_count(state, "--timeout", arg, 1, UINT32_MAX);
    else if (key == KEY_SHARD)
        cli_parse_shard(state, arg, &f->shard);
    else if (key == KEY_ALL_DEVICES || key == KEY_CHECK || key == KEY_SYSTEM)
        *(key == KEY_ALL_DEVICES ? &f->all_devices : key == KEY_CHECK ? &f->check : &f->system) = true;
    else if (key == ARGP_KEY_ARG && !f->manifest)
        f->manifest = arg;
    else if (key == KEY_OP || key == KEY_TYPE)
        cli_primitives_flag(&f->primitives, key == KEY_OP ? "name" : "type", arg);
    else if (key == ARGP_KEY_END && (f->primitives ? json_object_size(f->primitives) != 2 : !f->manifest))
        argp_error(state, "name a manifest, or give both --op and --type");
    else if (key == ARGP_KEY_END && ((f->system && f->context.binary_path) || (f->all_devices && f->context.device)))
        argp_error(state, f->all_devices && f->context.device ? "give --device or --all-devices, not both"
                                                              : "give --binary-path or --system, not both");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int cli_precompile(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"jobs", 'j', "N", 0, "Worker processes (default: one a processor)", 0},
        {"op", KEY_OP, "NAME,...", 0, "These primitives too, or families of them, or all", 0},
        {"type", KEY_TYPE, "TYPE,...", 0, "For pictures of these types, such as u8c1,f32c3", 0},
        {"all-devices", KEY_ALL_DEVICES, NULL, 0, "For every device of this machine", 0},
        {"system", KEY_SYSTEM, NULL, 0, "Into the installed system cache, which every user's programs read", 0},
        {"check", KEY_CHECK, NULL, 0, "Build nothing, and fail if anything is missing, stale or not covered", 0},
        {"shard", KEY_SHARD, "I/N", 0, "Only the Ith of N parts of the work", 0},
        {"timeout", KEY_TIMEOUT, "SECONDS", 0, "Give up on a build that takes longer (default: never)", 0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {0}};
    flags f = {.workers = cli_processors()};
    cli_parse(&(struct argp){.options = options,
                             .parser = parse,
                             .children = children,
                             .args_doc = "[MANIFEST]",
                             .doc = "Builds what a cache lacks of a manifest's programs, ready to launch.\v"
                                    "$DESTDIR is put before the cache's path, and alone implies --system. "
                                    "The exit status is 3 if there is no such device here."},
              argc, argv, &f);
    clkiln_error *error = NULL;
    cli_manifest manifest;
    bool passed = cli_manifest_read(f.manifest, f.primitives, &manifest, &error) && precompile(&f, &manifest, &error);
    cli_manifest_free(&manifest);
    json_decref(f.primitives);
    cli_end_if_interrupted();
    int status = cli_finish(error);
    return status || passed ? status : CLI_EXIT_FAILED;
}
