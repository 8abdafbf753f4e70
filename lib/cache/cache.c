#include "cache/cache.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

/* Logs the first failure of a folder, and frees the error. */
static void warn_once(const kiln_cache *cache, kiln_cache_folder *folder, clkiln_error *failure)
{
    if (failure && !atomic_exchange(&folder->has_warned, true))
        kiln_log(cache->logger, CLKILN_LOG_WARNING, "%s", clkiln_error_message(failure));
    clkiln_error_free(failure);
}

static int open_for_reading(const kiln_cache *cache, kiln_cache_folder *folder)
{
    clkiln_error *failure = NULL;
    int fd = -1;
    if (folder->path)
        kiln_folder_open(folder->path, &fd, &failure);
    warn_once(cache, folder, failure);
    return fd;
}

bool kiln_cache_load_from(kiln_cache *cache, size_t index, kiln_hash key, bool is_use, kiln_entry *entry)
{
    kiln_cache_folder *folder = &cache->folders[index];
    *entry = (kiln_entry){0};
    int fd = open_for_reading(cache, folder);
    if (fd < 0)
        return false;
    bool touch = is_use && folder == cache->folders && kiln_cache_writes(cache);
    kiln_reading reading = kiln_folder_read(fd, key, touch, entry);
    /* An installer's cache is of no use to others while an entry in it is private. */
    bool is_private = cache->shared && reading.exists && !reading.problem && !reading.world_readable;
    if (is_private && folder == cache->folders && kiln_cache_writes(cache))
        is_private = fchmodat(fd, kiln_entry_file(key).text, 0644, 0) != 0;
    kiln_close(fd);
    if (reading.problem && is_use)
        kiln_log(cache->logger, CLKILN_LOG_WARNING, "the cache entry %s/%s %s, and is not loaded", folder->path,
                 kiln_entry_file(key).text, reading.problem);
    bool wanted = reading.exists && !reading.problem && !is_private;
    if (!wanted)
        kiln_entry_free(entry);
    return wanted;
}

static clkiln_status open_for_writing(const kiln_cache *cache, int *fd, clkiln_error **error)
{
    const char *path = cache->folders[0].path;
    clkiln_status status = kiln_folder_open(path, fd, error);
    if (status != CLKILN_OK || *fd >= 0)
        return status;
    if (kiln_make_folders(path, cache->shared ? 0755 : 0700))
        status = kiln_folder_open(path, fd, error);
    return status != CLKILN_OK || *fd >= 0 ? status : KILN_FAIL_ERRNO(error, "cannot make the cache %s", path);
}

int kiln_cache_claim(kiln_cache *cache, kiln_hash key, bool wait)
{
    int fd = -1;
    if (!kiln_cache_writes(cache) || open_for_writing(cache, &fd, NULL) != CLKILN_OK)
        return -1;
    int claim = kiln_folder_lock(fd, key, wait ? cache->wait_ms : 0);
    if (claim < 0 && errno == ETIMEDOUT && wait)
        kiln_log(cache->logger, CLKILN_LOG_WARNING,
                 "another process has been compiling %s for %u ms, so this one is not waiting longer",
                 kiln_hash_to_name(key).text, (unsigned)cache->wait_ms);
    kiln_close(fd);
    return claim;
}

static clkiln_status write_entry(const kiln_cache *cache, kiln_hash key, kiln_bytes contents, clkiln_error **error)
{
    const char *path = cache->folders[0].path;
    if (contents.size > cache->limit || contents.size > KILN_MAX_ENTRY_BYTES)
        return KILN_FAIL(error, CLKILN_ERROR_LIMIT, "an entry of %zu bytes is too large for the cache %s",
                         contents.size, path);
    int fd;
    clkiln_status status = open_for_writing(cache, &fd, error);
    if (status != CLKILN_OK)
        return status;
    kiln_entry_file_name name = kiln_entry_file(key);
    struct stat old;
    if (fstatat(fd, name.text, &old, 0) != 0)
        old = (struct stat){0};
    kiln_folder_make_room(fd, contents.size, (uint64_t)old.st_size, cache->limit);
    /* Replacing an installed entry must not take it from the other users. */
    bool shared = cache->shared || (old.st_mode & 0757) == 0644;
    if (!kiln_replace_file(fd, name.text, contents, shared ? 0644 : 0600)) {
        status = KILN_FAIL_ERRNO(error, "cannot write to the cache %s", path);
        kiln_folder_forget_size(fd);
    }
    kiln_close(fd);
    return status;
}

clkiln_status kiln_cache_store(kiln_cache *cache, kiln_hash key, const kiln_entry *entry, clkiln_error **error)
{
    clkiln_error *failure = NULL;
    kiln_buffer contents = {0};
    kiln_entry_encode(entry, &contents);
    clkiln_status status = kiln_buffer_check(&contents, &failure);
    if (status == CLKILN_OK)
        status = write_entry(cache, key, kiln_buffer_bytes(&contents), &failure);
    kiln_buffer_free(&contents);
    if (error)
        kiln_forward(error, failure);
    else
        warn_once(cache, cache->folders, failure);
    return status;
}

void kiln_cache_read_file(kiln_cache *cache, size_t folder, const char *name, kiln_buffer *contents)
{
    int fd = open_for_reading(cache, &cache->folders[folder]);
    if (fd >= 0 && !kiln_folder_read_file(fd, name, contents))
        kiln_buffer_truncate(contents, 0);
    kiln_close(fd);
}

clkiln_status kiln_cache_write_file(kiln_cache *cache, const char *name, kiln_bytes contents, clkiln_error **error)
{
    int fd;
    clkiln_status status = open_for_writing(cache, &fd, error);
    if (status == CLKILN_OK && !kiln_replace_file(fd, name, contents, cache->shared ? 0644 : 0600))
        status = KILN_FAIL_ERRNO(error, "cannot write to the cache %s", cache->folders[0].path);
    kiln_close(fd);
    return status;
}
