#include "cache/folder.h"

#include "base/file.h"
#include "cache/trust.h"

#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LEDGER_WAIT_MS = 2000,
    ABANDONED_AFTER_SECONDS = 600
};

clkiln_status kiln_folder_open(const char *path, int *fd, clkiln_error **error)
{
    struct stat info;
    clkiln_status status = CLKILN_OK;
    *fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*fd < 0 && errno == ENOENT)
        return CLKILN_OK;
    const char *problem = NULL;
    if (*fd < 0 || fstat(*fd, &info) != 0)
        status = KILN_FAIL_ERRNO(error, "cannot open the cache %s", path);
    else
        problem = kiln_trust_problem(*fd, &info);
    if (problem)
        status = KILN_FAIL(error, CLKILN_ERROR_IO, "the cache %s is not used, because it %s", path, problem);
    if (status != CLKILN_OK) {
        kiln_close(*fd);
        *fd = -1;
    }
    return status;
}

kiln_entry_file_name kiln_entry_file(kiln_hash key)
{
    kiln_entry_file_name name;
    memcpy(stpcpy(name.text, kiln_hash_to_name(key).text), KILN_ENTRY_SUFFIX, sizeof KILN_ENTRY_SUFFIX);
    return name;
}

static void read_open_entry(int fd, kiln_hash key, kiln_entry *entry, kiln_reading *reading)
{
    struct stat info;
    if (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode)) {
        reading->problem = "is not a plain file";
        return;
    }
    reading->world_readable = info.st_mode & S_IROTH;
    reading->problem = kiln_trust_problem(fd, &info);
    if (reading->problem) {
        reading->damaged = info.st_uid == geteuid();
    } else if (!kiln_read_all(fd, KILN_MAX_ENTRY_BYTES, &entry->storage)) {
        reading->damaged = errno == EFBIG;
        reading->problem = errno == EFBIG ? "is over 1 GiB" : errno == ENOMEM ? kiln_entry_no_memory : "cannot be read";
    } else {
        reading->problem = kiln_entry_decode(entry, key);
        reading->damaged =
            reading->problem && reading->problem != kiln_entry_too_new && reading->problem != kiln_entry_no_memory;
    }
}

/* The kernel stamps files by a clock that ticks every few milliseconds, which would leave quick uses unordered. */
static void touch_file(int fd)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    futimens(fd, times);
}

kiln_reading kiln_folder_read(int folder_fd, kiln_hash key, bool touch, kiln_entry *entry)
{
    *entry = (kiln_entry){0};
    /* O_NONBLOCK, so that a pipe of that name cannot hang the host. */
    int fd = openat(folder_fd, kiln_entry_file(key).text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    kiln_reading reading = {.exists = fd >= 0 || errno != ENOENT};
    if (fd < 0) {
        reading.problem = reading.exists ? "cannot be opened" : NULL;
        return reading;
    }
    read_open_entry(fd, key, entry, &reading);
    if (touch && !reading.problem)
        touch_file(fd);
    close(fd);
    return reading;
}

bool kiln_folder_read_file(int folder_fd, const char *name, kiln_buffer *contents)
{
    struct stat info;
    int fd = openat(folder_fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool read = fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && !kiln_trust_problem(fd, &info) &&
                kiln_read_all(fd, KILN_MAX_ENTRY_BYTES, contents);
    kiln_close(fd);
    return read;
}

static int most_recent_first(const void *left, const void *right)
{
    const kiln_listed *a = left, *b = right;
    if (a->used.tv_sec != b->used.tv_sec)
        return a->used.tv_sec > b->used.tv_sec ? -1 : 1;
    if (a->used.tv_nsec != b->used.tv_nsec)
        return a->used.tv_nsec > b->used.tv_nsec ? -1 : 1;
    return memcmp(&a->key, &b->key, sizeof a->key);
}

static void list_one(int fd, const char *name, bool remove_abandoned, kiln_buffer *listed)
{
    kiln_hash key;
    struct stat info;
    if (!kiln_hash_from_name(name, &key) || fstatat(fd, name, &info, 0) != 0 || !S_ISREG(info.st_mode))
        return;
    const char *suffix = name + 2 * sizeof key;
    if (strcmp(suffix, KILN_ENTRY_SUFFIX) == 0)
        kiln_buffer_add(listed, &(kiln_listed){key, (uint64_t)info.st_size, info.st_mtim}, sizeof(kiln_listed));
    else if (remove_abandoned && strstr(suffix, KILN_TEMPORARY_MARK) &&
             time(NULL) - info.st_mtime > ABANDONED_AFTER_SECONDS)
        unlinkat(fd, name, 0);
}

bool kiln_folder_list(int fd, bool remove_abandoned, kiln_buffer *listed)
{
    int own_fd = openat(fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = own_fd >= 0 ? fdopendir(own_fd) : NULL;
    if (!folder) {
        kiln_close(own_fd);
        return false;
    }
    for (const struct dirent *item = readdir(folder); item; item = readdir(folder))
        list_one(fd, item->d_name, remove_abandoned, listed);
    closedir(folder);
    if (listed->size)
        qsort(listed->data, KILN_ITEM_COUNT(listed, kiln_listed), sizeof(kiln_listed), most_recent_first);
    errno = ENOMEM;
    return !listed->failed;
}

static int lock_ledger(int folder_fd, off_t byte, uint32_t wait_ms)
{
    int fd = openat(folder_fd, KILN_LEDGER, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd >= 0 && !kiln_lock(fd, byte, wait_ms)) {
        kiln_close(fd);
        return -1;
    }
    return fd;
}

/* Byte 0 guards the count. Each key has a byte of its own far past the end of the file, so no lock file is ever left.
 */
int kiln_folder_lock(int fd, kiln_hash key, uint32_t wait_ms)
{
    uint64_t position;
    memcpy(&position, key.bytes, sizeof position);
    return lock_ledger(fd, (off_t)(position >> 2) + 1, wait_ms);
}

/* The bytes that remain. */
static uint64_t count_and_evict(int fd, uint64_t bytes, uint64_t limit)
{
    kiln_buffer listed = {0};
    size_t count = kiln_folder_list(fd, true, &listed) ? KILN_ITEM_COUNT(&listed, kiln_listed) : 0;
    const kiln_listed *items = KILN_ITEMS(&listed, kiln_listed);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += items[i].size;
    uint64_t goal = total + bytes > limit ? limit - limit / 8 : limit;
    for (; count > 0 && total + bytes > goal; count--)
        if (unlinkat(fd, kiln_entry_file(items[count - 1].key).text, 0) == 0 || errno == ENOENT)
            total -= items[count - 1].size;
    kiln_buffer_free(&listed);
    return total;
}

/* The count is stored with its complement, so that an empty or damaged ledger is told from a count of zero. */
void kiln_folder_make_room(int fd, uint64_t bytes, uint64_t old_bytes, uint64_t limit)
{
    int ledger = lock_ledger(fd, 0, LEDGER_WAIT_MS);
    uint64_t stored[2] = {0};
    bool known = ledger >= 0 && pread(ledger, stored, sizeof stored, 0) == sizeof stored && stored[0] == ~stored[1];
    uint64_t total = le64toh(stored[0]);
    if (!known || total < old_bytes || total - old_bytes + bytes > limit)
        total = count_and_evict(fd, bytes, limit);
    else
        total -= old_bytes;
    stored[0] = htole64(total + bytes);
    stored[1] = ~stored[0];
    if (ledger >= 0 && pwrite(ledger, stored, sizeof stored, 0) != sizeof stored)
        kiln_folder_forget_size(fd);
    kiln_unlock(ledger);
}

void kiln_folder_forget_size(int fd)
{
    kiln_close(openat(fd, KILN_LEDGER, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOFOLLOW));
}
