/* Listing, verifying and pruning. */
#include "cache/upkeep.h"

#include "base/file.h"
#include "cache/cache.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

clkiln_status kiln_cache_walk(const char *folder, bool remove_abandoned, kiln_visit_fn visit, void *user,
                              clkiln_error **error)
{
    clkiln_error *failure = NULL;
    char *default_path = folder ? NULL : clkiln_cache_default_path(&failure);
    const char *path = folder ? folder : default_path;
    kiln_buffer listed = {0};
    int fd = -1;
    if (path && kiln_folder_open(path, &fd, &failure) == CLKILN_OK && fd >= 0 &&
        !kiln_folder_list(fd, remove_abandoned, &listed))
        kiln_raise_errno(&failure, "cannot list the cache %s", path);
    for (size_t i = 0; !failure && i < KILN_ITEM_COUNT(&listed, kiln_listed); i++) {
        kiln_entry entry;
        kiln_visit one = {.folder_fd = fd, .listed = &KILN_ITEMS(&listed, kiln_listed)[i], .entry = &entry};
        one.reading = kiln_folder_read(fd, one.listed->key, false, &entry);
        if (one.reading.exists)
            visit(user, &one);
        kiln_entry_free(&entry);
    }
    if (remove_abandoned && fd >= 0)
        kiln_folder_forget_size(fd);
    kiln_close(fd);
    kiln_buffer_free(&listed);
    free(default_path);
    return kiln_forward(error, failure);
}

typedef struct listing {
    clkiln_cache_entry_fn visit;
    void *user;
    bool problems_only;
    clkiln_cache_totals totals;
} listing;

static void describe(void *user, const kiln_visit *visit)
{
    listing *list = user;
    const char *problem = visit->reading.problem;
    list->totals.kept++;
    list->totals.kept_bytes += visit->listed->size;
    list->totals.damaged += problem != NULL;
    if (!list->visit || (list->problems_only && !problem))
        return;
    kiln_bytes fields[KILN_FIELD_END];
    for (kiln_field field = 0; field < KILN_FIELD_END; field++)
        fields[field] = problem ? kiln_bytes_of("") : visit->entry->fields[field];
    kiln_bytes identity = fields[KILN_FIELD_IDENTITY];
    char *device = kiln_format("%.*s", KILN_SHOW(kiln_identity_value(identity, kiln_bytes_of("device"))));
    char *driver = kiln_format("%.*s", KILN_SHOW(kiln_identity_value(identity, kiln_bytes_of("driver version"))));
    kiln_hash_name key = kiln_hash_to_name(visit->listed->key);
    list->visit(list->user, &(clkiln_cache_entry){.struct_size = sizeof(clkiln_cache_entry),
                                                  .key = key.text,
                                                  .problem = problem ? problem : "",
                                                  .size = visit->listed->size,
                                                  .last_used = visit->listed->used.tv_sec,
                                                  .source = fields[KILN_FIELD_LABEL].data,
                                                  .options = fields[KILN_FIELD_OPTIONS].data,
                                                  .device = device ? device : "",
                                                  .driver_version = driver ? driver : "",
                                                  .identity = identity.data,
                                                  .code = problem ? CLKILN_CODE_NONE : visit->entry->code,
                                                  .note = fields[KILN_FIELD_NOTE].data});
    free(device);
    free(driver);
}

clkiln_status clkiln_cache_list(const char *folder, clkiln_cache_entry_fn visit, void *user, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER(error, visit, "a function to call");
    return status ? status : kiln_cache_walk(folder, false, describe, &(listing){.visit = visit, .user = user}, error);
}

clkiln_status clkiln_cache_verify_sized(const char *folder, clkiln_cache_entry_fn visit, void *user,
                                        clkiln_cache_totals *totals, size_t totals_size, clkiln_error **error)
{
    listing list = {.visit = visit, .user = user, .problems_only = true};
    clkiln_status status = kiln_stuck(error);
    if (status == CLKILN_OK)
        status = kiln_cache_walk(folder, false, describe, &list, error);
    if (totals)
        KILN_STRUCT_WRITE(totals, totals_size, &list.totals);
    return status;
}

typedef struct pruning {
    clkiln_cache_prune_desc desc;
    time_t now;
    bool full; /* once an entry does not fit, no older one is kept instead */
    clkiln_cache_totals totals;
    clkiln_error *failure;
} pruning;

static void prune_one(void *user, const kiln_visit *visit)
{
    pruning *prune = user;
    const kiln_listed *listed = visit->listed;
    bool damaged = visit->reading.damaged;
    bool old = prune->desc.max_age_seconds && listed->used.tv_sec < prune->now &&
               (uint64_t)(prune->now - listed->used.tv_sec) > prune->desc.max_age_seconds;
    prune->full |= !damaged && prune->totals.kept_bytes + listed->size > prune->desc.max_bytes;
    prune->totals.damaged += damaged;
    bool removed = prune->desc.all || damaged || old || prune->full;
    if (removed && unlinkat(visit->folder_fd, kiln_entry_file(listed->key).text, 0) != 0 && errno != ENOENT) {
        kiln_raise_errno(&prune->failure, "cannot remove the cache entry %s", kiln_entry_file(listed->key).text);
        removed = false;
    }
    *(removed ? &prune->totals.removed : &prune->totals.kept) += 1;
    *(removed ? &prune->totals.removed_bytes : &prune->totals.kept_bytes) += listed->size;
}

clkiln_status clkiln_cache_prune_sized(const char *folder, const clkiln_cache_prune_desc *desc,
                                       clkiln_cache_totals *totals, size_t totals_size, clkiln_error **error)
{
    pruning prune = {.now = time(NULL)};
    clkiln_status status = kiln_stuck(error);
    if (status == CLKILN_OK)
        status = KILN_DESC_READ(&prune.desc, desc, error);
    if (status == CLKILN_OK && !prune.desc.max_bytes)
        status = kiln_cache_default_limit(&prune.desc.max_bytes, error);
    if (status == CLKILN_OK)
        status = kiln_cache_walk(folder, true, prune_one, &prune, error);
    if (totals)
        KILN_STRUCT_WRITE(totals, totals_size, &prune.totals);
    clkiln_status removal = kiln_forward(error, prune.failure);
    return status != CLKILN_OK ? status : removal;
}
