/* A cache folder. It is flat, and holds
 *
 * - KEY.entry, which is written under a temporary name and renamed, so readers take no lock. Its mtime is its last use.
 * - KEY.entry.tmp-XXXXXXXX, an entry that is being written.
 * - KEY.tuned, the winners of sweeps.
 * - ledger, the total size of the entries, so that a store need not add it up. It also holds the locks.
 *
 * The folder and each file that is read must pass the rule of cache/trust.h.
 */
#ifndef KILN_CACHE_FOLDER_H
#define KILN_CACHE_FOLDER_H

#include "cache/entry.h"

#include <time.h>

#define KILN_LEDGER "ledger"

/* Opens a folder that can be trusted. *fd is -1, with no error, if there is none. */
clkiln_status kiln_folder_open(const char *path, int *fd, clkiln_error **error);

typedef struct kiln_reading {
    bool exists;
    const char *problem; /* NULL, or what follows the entry's name in a sentence */
    bool damaged;        /* the problem is the entry's own, and will stay */
    bool world_readable;
} kiln_reading;

/* Free the entry whatever comes of it. touch marks it as used. */
kiln_reading kiln_folder_read(int fd, kiln_hash key, bool touch, kiln_entry *entry);

/* Another file of the folder, by the same rules of trust. False if it is absent or breaks them. */
bool kiln_folder_read_file(int fd, const char *name, kiln_buffer *contents);

typedef struct kiln_entry_file_name {
    char text[32 + sizeof KILN_ENTRY_SUFFIX];
} kiln_entry_file_name;

kiln_entry_file_name kiln_entry_file(kiln_hash key);

typedef struct kiln_listed {
    kiln_hash key;
    uint64_t size;
    struct timespec used;
} kiln_listed;

/* Fills a buffer of kiln_listed, most recently used first. With remove_abandoned, it removes what killed writers left.
 * False means that errno says why. */
bool kiln_folder_list(int fd, bool remove_abandoned, kiln_buffer *listed);

/* Counts bytes that are about to replace old_bytes. If that passes the limit, it first removes the least
 * recently used entries, with room to spare so that this is rare. */
void kiln_folder_make_room(int fd, uint64_t bytes, uint64_t old_bytes, uint64_t limit);
/* Makes the next store count the folder afresh. */
void kiln_folder_forget_size(int fd);

/* Claims the right to compile a key. Returns what kiln_unlock takes, or -1 with errno. */
int kiln_folder_lock(int fd, kiln_hash key, uint32_t wait_ms);

#endif
