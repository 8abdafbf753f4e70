/* The caches of one context: a folder that is written, in front of any that are only read. Safe for threads. */
#ifndef KILN_CACHE_CACHE_H
#define KILN_CACHE_CACHE_H

#include "base/api.h"
#include "cache/folder.h"

typedef struct kiln_cache_folder {
    char *path;
    atomic_bool has_warned; /* a broken folder is logged once */
} kiln_cache_folder;

typedef struct kiln_cache {
    clkiln_cache_mode mode;
    uint64_t limit;
    uint32_t wait_ms;
    bool shared;
    const kiln_logger *logger;
    kiln_cache_folder *folders; /* the first is the one that is written; its path is NULL if there is none */
    size_t folder_count;
} kiln_cache;

/* The caller sets the fields up to logger; zeros and NULL paths get their defaults. Free the cache either way. */
clkiln_status kiln_cache_init(kiln_cache *cache, const char *binary_path, const char *system_path,
                              clkiln_error **error);
/* The same folders and settings, with no logger. False if memory runs out. Free the copy either way. */
bool kiln_cache_copy(kiln_cache *copy, const kiln_cache *cache);
/* Whether two caches read and write alike. */
bool kiln_cache_same(const kiln_cache *a, const kiln_cache *b);
void kiln_cache_free(kiln_cache *cache);

/* $CLKILN_CACHE_LIMIT, or the default. */
clkiln_status kiln_cache_default_limit(uint64_t *limit, clkiln_error **error);

static inline bool kiln_cache_writes(const kiln_cache *cache)
{
    return cache->mode == CLKILN_CACHE_ON && cache->folders[0].path;
}

typedef enum kiln_look {
    KILN_LOOK_USE = 1,      /* this counts as a use, and a problem with an entry is logged */
    KILN_LOOK_OWN_ONLY = 2, /* not in the read-only folders */
} kiln_look;

/* Whether the folder at this index holds a valid entry, which the caller then frees. A use marks the entry, and logs
 * any problem with it. */
bool kiln_cache_load_from(kiln_cache *cache, size_t index, kiln_hash key, bool is_use, kiln_entry *entry);

/* Waits, if asked to, for whoever else compiles this key. Returns what kiln_unlock takes, or -1, after which the caller
 * goes ahead regardless. */
int kiln_cache_claim(kiln_cache *cache, kiln_hash key, bool wait);

/* If error is NULL, a failure is logged instead. */
clkiln_status kiln_cache_store(kiln_cache *cache, kiln_hash key, const kiln_entry *entry, clkiln_error **error);

/* Small files that live beside the entries, and that eviction leaves alone. They are trusted as entries are; one that
 * is absent or not trusted reads as empty. */
void kiln_cache_read_file(kiln_cache *cache, size_t folder, const char *name, kiln_buffer *contents);
clkiln_status kiln_cache_write_file(kiln_cache *cache, const char *name, kiln_bytes contents, clkiln_error **error);

#endif
