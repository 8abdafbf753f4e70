/* clkiln precompile */
#include "cli/flags.h"
#include "cli/interruption.h"
#include "cli/progress.h"
#include "cli/scratch.h"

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
};

typedef struct flags {
    cli_context_flags context;
    const char *manifest;
    char *primitives, *types;
    clkiln_manifest_precompile_desc desc;
    cli_shard shard;
    bool system, has_shown_portable;
} flags;

static void print_item(FILE *out, const char *verdict, const clkiln_manifest_item *item)
{
    cli_clear_progress();
    if (*item->device)
        fprintf(out, "%s: %s [%s]%s%s\n", verdict, item->title, item->device, *item->note ? ": " : "", item->note);
    else
        fprintf(out, "%s: %s\n", verdict, item->note);
    fflush(out);
}

static void report(void *user, const clkiln_manifest_item *item)
{
    flags *f = user;
    bool is_built = item->status == CLKILN_ITEM_BUILT, is_native = item->code == CLKILN_CODE_NATIVE;
    if (item->status == CLKILN_ITEM_FAILED) {
        print_item(stderr, "failed", item);
    } else if (item->status == CLKILN_ITEM_MISSING) {
        print_item(stdout, "missing or stale", item);
    } else if (item->status == CLKILN_ITEM_NOT_COVERED) {
        print_item(f->desc.check ? stdout : stderr, "not covered", item);
    } else if (f->context.verbose || (is_built && !is_native && !f->has_shown_portable)) {
        print_item(stderr, !is_native ? "not native" : is_built ? "built" : "present", item);
        fputs(is_built && f->context.verbose ? item->log : "", stderr);
        f->has_shown_portable = true;
    }
}

static void print_totals(const flags *f, const clkiln_manifest_totals *totals, const char *folder)
{
    if (f->desc.check)
        printf("%zu of %zu are in %s; %zu missing or stale\n", totals->present, totals->programs, folder,
               totals->failed);
    else
        printf("%zu built, %zu already there, %zu failed, in %s\n", totals->built, totals->present, totals->failed,
               folder);
    if (totals->not_covered)
        printf("%zu not covered by the manifest, so the application may still compile\n", totals->not_covered);
    if (totals->portable)
        printf("%zu are not native code; clkiln cache list says why\n", totals->portable);
    if (totals->stopped)
        fprintf(stderr, "clkiln: interrupted with %zu to go; run it again to go on\n", totals->remaining);
}

/* A folder that the caller names is taken to be for others too. */
static char *find_folder(const flags *f, bool *shared, clkiln_error **error)
{
    const char *root = getenv("DESTDIR"), *setting = getenv("CLKILN_BINARY_PATH");
    const char *named = f->context.binary_path              ? f->context.binary_path
                        : !f->system && setting && *setting ? setting
                                                            : NULL;
    bool staged = root && *root;
    *shared = f->system || staged || (named && !f->desc.check);
    if (!named && !f->system && !staged)
        return clkiln_cache_default_path(error);
    const char *path = named ? named : clkiln_cache_system_path();
    return cli_format("%s%s%s", staged ? root : "", staged && *path != '/' ? "/" : "", path);
}

static bool precompile(flags *f, clkiln_manifest *manifest, clkiln_error **error)
{
    clkiln_context_desc context = cli_context_desc(&f->context);
    char *folder = find_folder(f, &context.cache_shared, error);
    if (!folder)
        return false;
    context.binary_path = folder;
    context.system_path = "";
    cli_catch_interruptions();

    /* Drivers keep caches of their own there. An installer may have no home, and should leave nothing in it. */
    char *scratch = cli_scratch_folder_new();
    if (scratch)
        setenv("XDG_CACHE_HOME", scratch, 1);

    clkiln_manifest_precompile_desc desc = f->desc;
    desc.context = &context;
    desc.shard_index = f->shard.index;
    desc.shard_count = f->shard.count;
    clkiln_manifest_totals *totals = clkiln_manifest_precompile(manifest, &desc, error);
    cli_clear_progress();
    if (totals)
        print_totals(f, totals, folder);
    bool passed = totals && !totals->failed && !(desc.check && totals->not_covered);
    cli_scratch_folder_remove(scratch);
    clkiln_free(totals);
    free(folder);
    return passed;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    flags *f = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &f->context;
    else if (key == 'j')
        f->desc.jobs = cli_flag_count(state, "-j", arg, 1, MAX_WORKERS);
    else if (key == KEY_TIMEOUT)
        f->desc.timeout_seconds = (double)cli_flag_count(state, "--timeout", arg, 1, UINT32_MAX);
    else if (key == KEY_SHARD)
        cli_parse_shard(state, arg, &f->shard);
    else if (key == KEY_ALL_DEVICES || key == KEY_CHECK || key == KEY_SYSTEM)
        *(key == KEY_ALL_DEVICES ? &f->desc.all_devices : key == KEY_CHECK ? &f->desc.check : &f->system) = true;
    else if (key == ARGP_KEY_ARG && !f->manifest)
        f->manifest = arg;
    else if (key == KEY_OP || key == KEY_TYPE)
        cli_add_to_list(key == KEY_OP ? &f->primitives : &f->types, arg);
    else if (key == ARGP_KEY_END && (!f->primitives != !f->types || (!f->primitives && !f->manifest)))
        argp_error(state, "name a manifest, or give both --op and --type");
    else if (key == ARGP_KEY_END &&
             ((f->system && f->context.binary_path) || (f->desc.all_devices && f->context.device)))
        argp_error(state, f->desc.all_devices && f->context.device ? "give --device or --all-devices, not both"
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
    flags f = {.desc = *CLKILN_MANIFEST_PRECOMPILE(.report = report, .progress = cli_report_progress,
                                                   .should_stop = cli_should_stop, .user = &f)};
    cli_parse(&(struct argp){.options = options,
                             .parser = parse,
                             .children = children,
                             .args_doc = "[MANIFEST]",
                             .doc = "Builds what a cache lacks of a manifest's programs, ready to launch.\v"
                                    "$DESTDIR is put before the cache's path, and alone implies --system. "
                                    "The exit status is 3 if there is no such device here."},
              argc, argv, &f);
    clkiln_error *error = NULL;
    clkiln_manifest *manifest =
        clkiln_manifest_new(CLKILN_MANIFEST(.path = f.manifest, .primitives = f.primitives, .types = f.types), &error);
    bool passed = manifest && precompile(&f, manifest, &error);
    clkiln_manifest_unref(manifest);
    free(f.primitives);
    free(f.types);
    cli_end_if_interrupted();
    int status = cli_finish(error);
    return status || passed ? status : CLI_EXIT_FAILED;
}
