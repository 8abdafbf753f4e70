#include "cli/watch.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    POLL_US = 5000,
    /* An editor may remove or empty a file before it writes the new text, so such a file gets this many more polls. */
    PATIENT_POLLS = 100
};
/* A header may appear where one was missing, or earlier in the search path. Only following the includes again shows
 * that, which is done this often, and for at most this share of the time. */
#define SEARCH_INTERVAL_SECONDS 0.025
#define SEARCH_SHARE 0.01

typedef struct state {
    uint64_t stamp;
    size_t blank_count; /* of the files that are missing or empty */
} state;

static void add_file(state *seen, const char *path)
{
    struct stat info = {0};
    seen->blank_count += stat(path, &info) != 0 || info.st_size == 0;
    const uint64_t numbers[] = {info.st_dev, info.st_ino, (uint64_t)info.st_size, (uint64_t)info.st_mtim.tv_sec,
                                (uint64_t)info.st_mtim.tv_nsec};
    seen->stamp = XXH3_64bits_withSeed(numbers, sizeof numbers, XXH3_64bits_withSeed(path, strlen(path), seen->stamp));
}

static state look(const cli_watch *watch)
{
    state seen = {0};
    if (!watch->files)
        add_file(&seen, watch->path);
    for (char **path = watch->files; path && *path; path++)
        add_file(&seen, *path);
    return seen;
}

/* If the source cannot be read, the files stay as they were listed before. */
static void follow_includes(cli_watch *watch)
{
    double start = cli_seconds();
    clkiln_program_source *source = clkiln_program_source_new_file(watch->path, NULL);
    char **files = source ? clkiln_program_source_files(source, watch->options, NULL) : NULL;
    clkiln_program_source_unref(source);
    if (files) {
        clkiln_free((void *)watch->files);
        watch->files = files;
    }
    watch->search_seconds = cli_seconds() - start;
}

static state wait_for_change(cli_watch *watch)
{
    state seen = look(watch);
    for (double searched = cli_seconds(); seen.stamp == watch->stamp; seen = look(watch)) {
        usleep(POLL_US);
        if (cli_seconds() - searched > fmax(SEARCH_INTERVAL_SECONDS, watch->search_seconds / SEARCH_SHARE) &&
            look(watch).stamp == watch->stamp) {
            follow_includes(watch);
            searched = cli_seconds();
        }
    }
    return seen;
}

/* The files are taken to be whole once they have stayed the same from one poll to the next. */
static void wait_for_quiet(const cli_watch *watch, state seen)
{
    size_t patience = PATIENT_POLLS;
    uint64_t before;
    do {
        before = seen.stamp;
        usleep(POLL_US);
        seen = look(watch);
    } while (seen.stamp != before || (seen.blank_count > watch->blank_count && patience-- > 0));
}

clkiln_program_source *cli_watch_next(cli_watch *watch, clkiln_error **error)
{
    if (watch->has_started)
        wait_for_quiet(watch, wait_for_change(watch));
    watch->has_started = true;
    /* The stamp is taken before the build reads the files, so that no save can fall between the two unseen. */
    follow_includes(watch);
    state seen = look(watch);
    watch->stamp = seen.stamp;
    watch->blank_count = seen.blank_count;
    return clkiln_program_source_new_file(watch->path, error);
}

void cli_watch_free(cli_watch *watch)
{
    clkiln_free((void *)watch->files);
}
