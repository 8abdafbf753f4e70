/* Maintaining a cache folder. These calls need no device, and are safe while other processes use the folder. A folder
 * of NULL means $CLKILN_BINARY_PATH, or if that is unset, clkiln in the XDG cache folder. */
#ifndef CLKILN_CACHE_H
#define CLKILN_CACHE_H

#include <clkiln/error.h>

CLKILN_BEGIN_DECLS

typedef enum clkiln_cache_mode {
    CLKILN_CACHE_DEFAULT = 0,  /* $CLKILN_CACHE (on, off, read-only or fail-on-miss), or else on */
    CLKILN_CACHE_ON,           /* read and written */
    CLKILN_CACHE_OFF,          /* no folder is touched; programs are still kept in memory */
    CLKILN_CACHE_READ_ONLY,    /* a miss compiles, and stores nothing */
    CLKILN_CACHE_FAIL_ON_MISS, /* read-only, and a miss is CLKILN_ERROR_CACHE_MISS */
} clkiln_cache_mode;

/* What kind of compiled code an entry holds. */
typedef enum clkiln_code {
    CLKILN_CODE_NONE = 0, /* the driver gives no binary that it can load, so the source is compiled each time */
    CLKILN_CODE_PORTABLE, /* the driver's own binary, which it may compile further before the first launch */
    CLKILN_CODE_NATIVE,   /* ready to launch */
} clkiln_code;

/* "none", "portable" or "native". */
CLKILN_API const char *clkiln_code_name(clkiln_code code);

/* One entry, which is valid until the callback returns. The texts are never NULL. */
typedef struct clkiln_cache_entry {
    size_t struct_size;
    const char *key;     /* 32 hexadecimal digits */
    const char *problem; /* why it cannot be loaded, or ""; if it cannot, the fields after last_used are empty */
    uint64_t size;       /* bytes */
    int64_t last_used;   /* seconds since 1970 */
    const char *source;  /* the name that the source had when it was built, without its folder */
    const char *options;
    const char *device;
    const char *driver_version;
    const char *identity; /* everything about the device that is part of the key, as lines of NAME=VALUE */
    clkiln_code code;
    const char *note; /* why the code is not native, where that is known */
} clkiln_cache_entry;

typedef void (*clkiln_cache_entry_fn)(void *user, const clkiln_cache_entry *entry);

/* Numbers of entries, and their total sizes. */
typedef struct clkiln_cache_totals {
    uint64_t kept, kept_bytes;
    uint64_t removed, removed_bytes;
    uint64_t damaged; /* whether kept or removed */
} clkiln_cache_totals;

/* The folder that NULL stands for, or NULL with an error if there is no home folder. Free it with clkiln_free. */
CLKILN_API char *clkiln_cache_default_path(clkiln_error **error);
/* The read-only system cache, which `make install` creates. */
CLKILN_API const char *clkiln_cache_system_path(void);

/* Calls visit for every entry, most recently used first. A folder that does not exist is empty. */
CLKILN_API clkiln_status clkiln_cache_list(const char *folder, clkiln_cache_entry_fn visit, void *user,
                                           clkiln_error **error);

/* Checks every entry in full, and calls visit for those with a problem. It changes nothing. visit and totals may be
 * NULL. */
CLKILN_API clkiln_status clkiln_cache_verify_sized(const char *folder, clkiln_cache_entry_fn visit, void *user,
                                                   clkiln_cache_totals *totals, size_t totals_size,
                                                   clkiln_error **error);
static inline clkiln_status clkiln_cache_verify(const char *folder, clkiln_cache_entry_fn visit, void *user,
                                                clkiln_cache_totals *totals, clkiln_error **error)
{
    return clkiln_cache_verify_sized(folder, visit, user, totals, sizeof(clkiln_cache_totals), error);
}

typedef struct clkiln_cache_prune_desc {
    size_t struct_size;
    uint64_t max_bytes;       /* 0: $CLKILN_CACHE_LIMIT, or else 1 GiB */
    uint64_t max_age_seconds; /* since last use; 0: any age */
    clkiln_flag all;          /* remove every entry */
} clkiln_cache_prune_desc;
#define CLKILN_CACHE_PRUNE(...) CLKILN_DESC(clkiln_cache_prune_desc, __VA_ARGS__)

/* Removes damaged entries, the temporary files of writers that were killed, and the least recently used entries that
 * exceed the limits. It touches no other file. desc and totals may be NULL. */
CLKILN_API clkiln_status clkiln_cache_prune_sized(const char *folder, const clkiln_cache_prune_desc *desc,
                                                  clkiln_cache_totals *totals, size_t totals_size,
                                                  clkiln_error **error);
static inline clkiln_status clkiln_cache_prune(const char *folder, const clkiln_cache_prune_desc *desc,
                                               clkiln_cache_totals *totals, clkiln_error **error)
{
    return clkiln_cache_prune_sized(folder, desc, totals, sizeof(clkiln_cache_totals), error);
}

/* Parses a size such as 4096, 64K, 500M or 2GiB. Units are powers of 1024. */
CLKILN_API clkiln_status clkiln_parse_size(const char *text, uint64_t *bytes, clkiln_error **error);

CLKILN_END_DECLS
#endif
