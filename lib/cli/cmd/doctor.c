/* clkiln doctor */
#include "cli/flags.h"
#include "cli/self-checks.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct report {
    size_t problems;
} report;

static void say(report *r, bool fine, const char *format, ...) CLI_PRINTF(3, 4);
static void say(report *r, bool fine, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs(fine ? "  ok       " : "  PROBLEM  ", stdout);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
    fflush(stdout); /* a driver may crash next */
    r->problems += !fine;
}

/* Takes over *error. */
static bool say_error(report *r, clkiln_error **error)
{
    bool failed = *error != NULL;
    if (failed)
        say(r, false, "%s", clkiln_error_message(*error));
    clkiln_error_free(*error);
    *error = NULL;
    return failed;
}

static void log_line(void *user, clkiln_log_level level, const char *message)
{
    if (level == CLKILN_LOG_WARNING)
        say(user, false, "%s", message);
}

static void show_settings(void)
{
    static const char *const prefixes[] = {"CLKILN_",     "OCL_ICD_",      "OPENCL_",  "POCL_",     "OCLGRIND_",
                                           "CUDA_CACHE_", "CUDA_VISIBLE_", "RUSTICL_", "CL_CONFIG_"};
    printf("Build\n");
    for (const char *line = clkiln_build_information(); *line; line += strcspn(line, "\n") + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
    printf("Environment\n");
    for (char **setting = environ; *setting; setting++)
        for (size_t i = 0; i < CLI_COUNT(prefixes); i++)
            if (strncmp(*setting, prefixes[i], strlen(prefixes[i])) == 0)
                printf("  %s\n", *setting);
}

static void say_driver(void *user, bool loads, const char *finding)
{
    say(user, loads, "%s", finding);
}

static void check_drivers(report *r)
{
    printf("Loader and drivers\n");
    Dl_info loader;
    if (dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &loader))
        say(r, true, "the loader is %s", loader.dli_fname);
    clkiln_error *error = NULL;
    clkiln_device_list *list = clkiln_device_list_new(NULL, &error);
    say_error(r, &error);
    clkiln_check_drivers(say_driver, r, &error);
    say_error(r, &error);

    for (size_t i = 0; i < clkiln_device_list_platform_count(list); i++) {
        const clkiln_platform *platform = clkiln_device_list_platform(list, i);
        printf("  platform %s, %s: %zu device(s)\n", platform->name, platform->version, platform->device_count);
    }
    for (size_t i = 0; i < clkiln_device_list_count(list); i++) {
        const clkiln_device *device = clkiln_device_list_get(list, i);
        const char *unusable = clkiln_device_unusable_reason(device),
                   *driver = clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION);
        printf("  device %zu, %s: %s, driver %s%s%s\n", i, clkiln_device_text(device, CLKILN_PROPERTY_TYPE),
               clkiln_device_name(device), driver ? driver : "unknown", unusable ? "; unusable: " : "",
               unusable ? unusable : "");
    }
    clkiln_device_list_unref(list);
}

static bool is_set(const char *selector)
{
    return selector && *selector;
}

static void say_choice(report *r, const clkiln_device *device, const char *selector)
{
    clkiln_device_type type = clkiln_device_get_type(device);
    const char *reason = is_set(selector)                     ? "it matches --device"
                         : is_set(getenv("CLKILN_DEVICE"))    ? "it matches CLKILN_DEVICE"
                         : type == CLKILN_DEVICE_DISCRETE_GPU ? "it is the first discrete GPU"
                         : type == CLKILN_DEVICE_INTEGRATED_GPU
                             ? "it is an integrated GPU, and there is no discrete one"
                             : "there is no GPU; if this machine has one, install its OpenCL driver";
    say(r, true, "device %zu, %s: %s", clkiln_device_index(device), clkiln_device_name(device), reason);
}

/* A folder that does not exist yet is made inside the nearest one that does. */
static bool can_write(const char *folder)
{
    char *path = cli_format("%s", folder);
    while (access(path, F_OK) != 0 && errno == ENOENT && strrchr(path, '/') > path)
        *strrchr(path, '/') = '\0';
    bool writable = access(access(path, F_OK) == 0 || errno != ENOENT ? path : "/", W_OK | X_OK) == 0;
    free(path);
    return writable;
}

static void check_cache(report *r, const char *folder, bool is_written)
{
    clkiln_error *error = NULL;
    clkiln_cache_totals totals;
    clkiln_cache_verify(folder, NULL, NULL, &totals, &error);
    if (say_error(r, &error))
        return;
    say(r, totals.damaged == 0, "%s (%s): %" PRIu64 " entries, %s, %" PRIu64 " damaged%s", folder,
        is_written ? "written" : "read-only", totals.kept, cli_size(totals.kept_bytes).text, totals.damaged,
        totals.damaged ? "; clkiln cache prune removes those" : "");
    if (is_written && !can_write(folder))
        say(r, false, "%s cannot be written, so every start compiles; set CLKILN_BINARY_PATH to a folder that can",
            folder);
}

static void say_wrong(report *r, const clkiln_device *device, const char *title, cli_mismatch mismatch)
{
    const char *version = clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION);
    say(r, false,
        "%s gives wrong results: value %zu is %.0f, and must be %.0f\n"
        "           the driver %s %s computes wrongly on this device; update it, or choose another device",
        title, mismatch.index, mismatch.actual, mismatch.expected, clkiln_device_platform(device)->name,
        version ? version : "of an unknown version");
}

/* Returns false if the later checks could only fail in the same way. */
static bool run_self_check(report *r, clkiln_context *context, const cli_self_check *check)
{
    clkiln_error *error = NULL;
    cli_mismatch mismatch;
    double start = cli_seconds();
    bool is_right = cli_self_check_run(context, check, &mismatch, &error);
    bool is_refused = clkiln_error_status(error) == CLKILN_ERROR_UNSUPPORTED;
    if (is_right)
        say(r, true, "%s compiled, ran and gave the right result in %.0f ms", check->title,
            1e3 * (cli_seconds() - start));
    else if (is_refused)
        say(r, false, "%s", clkiln_error_message(error));
    else if (error)
        say(r, false, "%s\n           the driver cannot run %s; reinstall it, or choose another device",
            clkiln_error_message(error), check->title);
    else
        say_wrong(r, clkiln_context_device(context), check->title, mismatch);
    clkiln_error_free(error);
    return is_right || (!is_refused && check != cli_self_checks);
}

static void check_device(report *r, clkiln_context_desc desc, clkiln_device *device)
{
    printf("Test kernels on device %zu, %s\n", clkiln_device_index(device), clkiln_device_name(device));
    fflush(stdout);
    clkiln_error *error = NULL;
    desc.device = device;
    desc.selector = NULL;
    desc.cache_mode = CLKILN_CACHE_OFF;
    desc.record_path = "";
    clkiln_context *context = clkiln_context_new(&desc, &error);
    if (!say_error(r, &error))
        for (const cli_self_check *check = cli_self_checks; check->title && run_self_check(r, context, check);)
            check++;
    clkiln_context_unref(context);
}

/* The chosen device comes first, in case another's driver crashes. */
static void check_devices(report *r, clkiln_context_desc desc, clkiln_device *chosen, bool only_chosen)
{
    check_device(r, desc, chosen);
    clkiln_device_list *list = only_chosen ? NULL : clkiln_device_list_new(NULL, NULL);
    for (size_t i = 0; i < clkiln_device_list_count(list); i++) {
        clkiln_device *device = clkiln_device_list_get(list, i);
        if (clkiln_device_index(device) != clkiln_device_index(chosen) && !clkiln_device_unusable_reason(device))
            check_device(r, desc, device);
    }
    clkiln_device_list_unref(list);
}

int cli_doctor(int argc, char **argv)
{
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {0}};
    cli_context_flags flags = {0};
    cli_parse(
        &(struct argp){
            .children = children,
            .doc =
                "Checks the loader, the drivers, the chosen device and the caches, and compares a few kernels' "
                "results with the host's. It runs those on every device, unless --device or CLKILN_DEVICE names one. "
                "It changes no cache, and its output is fit for a bug report."},
        argc, argv, &flags);
    report r = {0};
    show_settings();
    check_drivers(&r);

    printf("Chosen device\n");
    clkiln_error *error = NULL;
    clkiln_context_desc desc = cli_context_desc(&flags);
    desc.log = log_line;
    desc.log_user = &r;
    clkiln_context *context = clkiln_context_new(&desc, &error);
    int status = cli_exit_status(clkiln_error_status(error));
    if (!say_error(&r, &error)) {
        say_choice(&r, clkiln_context_device(context), flags.device);
        printf("Caches\n");
        if (clkiln_context_binary_path(context))
            check_cache(&r, clkiln_context_binary_path(context), true);
        for (size_t i = 0; clkiln_context_system_path(context, i); i++)
            check_cache(&r, clkiln_context_system_path(context, i), false);
        check_devices(&r, desc, clkiln_context_device(context),
                      is_set(flags.device) || is_set(getenv("CLKILN_DEVICE")));
    }
    clkiln_context_unref(context);
    printf(r.problems == 1 ? "%zu problem\n" : "%zu problems\n", r.problems);
    return status ? status : r.problems ? CLI_EXIT_FAILED : cli_finish(NULL);
}
