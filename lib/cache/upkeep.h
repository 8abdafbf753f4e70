#ifndef KILN_CACHE_UPKEEP_H
#define KILN_CACHE_UPKEEP_H

#include "cache/folder.h"

typedef struct kiln_visit {
    int folder_fd;
    const kiln_listed *listed;
    kiln_reading reading;
    const kiln_entry *entry; /* to be used only if the reading has no problem */
} kiln_visit;

typedef void (*kiln_visit_fn)(void *user, const kiln_visit *visit);

/* Reads every entry of a folder, which may be NULL for the default, most recently used first. */
clkiln_status kiln_cache_walk(const char *folder, bool remove_abandoned, kiln_visit_fn visit, void *user,
                              clkiln_error **error);

#endif
