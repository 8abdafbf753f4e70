/* Waiting until a source or one of its headers is saved.
 *
 * It polls the paths. That sees every way of saving alike, whether in place, by a rename, through a link or from
 * another machine, where inotify would need a case for each and would miss the last. */
#ifndef CLI_WATCH_H
#define CLI_WATCH_H

#include "cli/cli.h"

typedef struct cli_watch {
    /* The caller sets these, and the rest start as zeros. */
    const char *path, *options;

    char **files;       /* as clkiln_program_source_files gives them, or NULL before they could first be listed */
    uint64_t stamp;     /* a hash of the files' paths, inodes, sizes and times */
    size_t blank_count; /* of the files that were missing or empty at that time */
    double search_seconds;
    bool has_started;
} cli_watch;

/* Returns the source as it is now: at once the first time, and after that when a file has been saved. */
clkiln_program_source *cli_watch_next(cli_watch *watch, clkiln_error **error);
void cli_watch_free(cli_watch *watch);

#endif
