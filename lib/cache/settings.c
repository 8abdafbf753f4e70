/* Where the caches are and how they behave, from the caller, the environment or the defaults. */
#include "base/file.h"
#include "cache/cache.h"
#include "configured.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

enum {
    DEFAULT_WAIT_MS = 20000
};
#define DEFAULT_LIMIT ((uint64_t)1 << 30)

clkiln_status clkiln_parse_size(const char *text, uint64_t *bytes, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER(error, text && bytes, "a text and a pointer to the size");
    if (status != CLKILN_OK)
        return status;
    static const char units[] = "kKmMgGtT";
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    end += *end == ' ';
    const char *unit = *end ? strchr(units, *end) : NULL, *rest = end + (unit != NULL);
    unsigned shift = unit ? 10 * (unsigned)((unit - units) / 2 + 1) : 0;
    bool has_valid_suffix = !*rest || strcasecmp(rest, "b") == 0 || (unit && strcasecmp(rest, "ib") == 0);
    if (*text < '0' || *text > '9' || errno || !has_valid_suffix || number > UINT64_MAX >> shift)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "'%.60s' is not a size; write an integer, optionally followed by K, M or G", text);
    *bytes = number << shift;
    return CLKILN_OK;
}

clkiln_status kiln_cache_default_limit(uint64_t *limit, clkiln_error **error)
{
    const char *setting = kiln_setting("CLKILN_CACHE_LIMIT");
    *limit = DEFAULT_LIMIT;
    if (setting && (clkiln_parse_size(setting, limit, NULL) != CLKILN_OK || *limit == 0))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "CLKILN_CACHE_LIMIT is '%.60s'; set it to a size such as 500M",
                         setting);
    return CLKILN_OK;
}

static clkiln_status default_mode(clkiln_cache_mode *mode, clkiln_error **error)
{
    static const char *const names[] = {[CLKILN_CACHE_ON] = "on",
                                        [CLKILN_CACHE_OFF] = "off",
                                        [CLKILN_CACHE_READ_ONLY] = "read-only",
                                        [CLKILN_CACHE_FAIL_ON_MISS] = "fail-on-miss"};
    const char *setting = kiln_setting("CLKILN_CACHE");
    for (*mode = CLKILN_CACHE_ON; *mode <= CLKILN_CACHE_FAIL_ON_MISS; (*mode)++)
        if (!setting || strcasecmp(setting, names[*mode]) == 0)
            return CLKILN_OK;
    return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                     "CLKILN_CACHE is '%.60s'; set it to on, off, read-only or fail-on-miss "
                     "(the cache's folder is CLKILN_BINARY_PATH)",
                     setting);
}

char *clkiln_cache_default_path(clkiln_error **error)
{
    if (kiln_stuck(error))
        return NULL;
    const char *named = kiln_setting("CLKILN_BINARY_PATH"), *xdg = kiln_setting("XDG_CACHE_HOME");
    const char *home = kiln_setting("HOME");
    char *path = NULL;
    if (named)
        path = kiln_absolute_path(named);
    else if (xdg && *xdg == '/')
        path = kiln_format("%s/clkiln", xdg);
    else if (home && *home == '/')
        path = kiln_format("%s/.cache/clkiln", home);
    else
        kiln_raise(error, CLKILN_ERROR_IO, "there is no cache folder; set CLKILN_BINARY_PATH, XDG_CACHE_HOME or HOME");
    return kiln_allocated(path, error);
}

const char *clkiln_cache_system_path(void)
{
    return KILN_SYSTEM_PATH;
}

static clkiln_status find_own_folder(kiln_cache *cache, const char *binary_path, clkiln_error **error)
{
    if (binary_path && *binary_path) {
        cache->folders[0].path = kiln_absolute_path(binary_path);
        return cache->folders[0].path ? CLKILN_OK : KILN_FAIL_MEMORY(error);
    }
    clkiln_error *failure = NULL;
    cache->folders[0].path = clkiln_cache_default_path(&failure);
    if (clkiln_error_status(failure) != CLKILN_ERROR_IO)
        return kiln_forward(error, failure);
    if (cache->mode == CLKILN_CACHE_ON)
        kiln_log(cache->logger, CLKILN_LOG_WARNING, "%s", clkiln_error_message(failure));
    clkiln_error_free(failure);
    return CLKILN_OK;
}

static clkiln_status find_folders(kiln_cache *cache, const char *binary_path, const char *system_path,
                                  clkiln_error **error)
{
    size_t max_count = 2;
    for (const char *at = system_path; *at; at++)
        max_count += *at == ':';
    cache->folders = calloc(max_count, sizeof *cache->folders);
    if (!cache->folders)
        return KILN_FAIL_MEMORY(error);
    cache->folder_count = 1;
    if (cache->mode == CLKILN_CACHE_OFF)
        return CLKILN_OK;
    for (kiln_bytes rest = kiln_bytes_of(system_path), part; kiln_bytes_split(&rest, ':', &part);) {
        if (part.size == 0)
            continue;
        char *given = strndup(part.data, part.size), *path = given ? kiln_absolute_path(given) : NULL;
        free(given);
        if (!path)
            return KILN_FAIL_MEMORY(error);
        cache->folders[cache->folder_count++].path = path;
    }
    return find_own_folder(cache, binary_path, error);
}

clkiln_status kiln_cache_init(kiln_cache *cache, const char *binary_path, const char *system_path, clkiln_error **error)
{
    if ((unsigned)cache->mode > CLKILN_CACHE_FAIL_ON_MISS)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%d is not a cache mode", (int)cache->mode);
    clkiln_status status = cache->mode ? CLKILN_OK : default_mode(&cache->mode, error);
    if (cache->shared)
        cache->limit = UINT64_MAX / 2;
    if (status == CLKILN_OK && !cache->limit)
        status = kiln_cache_default_limit(&cache->limit, error);
    if (!cache->wait_ms)
        cache->wait_ms = DEFAULT_WAIT_MS;
    if (!system_path)
        system_path = secure_getenv("CLKILN_SYSTEM_PATH");
    if (status == CLKILN_OK)
        status = find_folders(cache, binary_path, system_path ? system_path : KILN_SYSTEM_PATH, error);
    return status;
}

bool kiln_cache_copy(kiln_cache *copy, const kiln_cache *cache)
{
    *copy = *cache;
    copy->logger = NULL;
    copy->folders = calloc(cache->folder_count, sizeof *copy->folders);
    copy->folder_count = copy->folders ? cache->folder_count : 0;
    for (size_t i = 0; i < copy->folder_count; i++)
        copy->folders[i].path = cache->folders[i].path ? strdup(cache->folders[i].path) : NULL;
    return kiln_cache_same(copy, cache);
}

bool kiln_cache_same(const kiln_cache *a, const kiln_cache *b)
{
    bool same =
        a->mode == b->mode && a->limit == b->limit && a->shared == b->shared && a->folder_count == b->folder_count;
    for (size_t i = 0; same && i < a->folder_count; i++)
        same = kiln_bytes_are(kiln_bytes_of(a->folders[i].path), b->folders[i].path);
    return same;
}

void kiln_cache_free(kiln_cache *cache)
{
    for (size_t i = 0; i < cache->folder_count; i++)
        free(cache->folders[i].path);
    free(cache->folders);
}
