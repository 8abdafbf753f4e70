/* One cached program, as a file named KEY.entry. number and text are those of base/wire.h.
 *
 *   entry    = magic version checksum code field*
 *   magic    = "clkiln\r\n"
 *   version  = number                 1
 *   checksum = 16 bytes               XXH3-128 of all that follows it
 *   code     = number                 a clkiln_code
 *   field    = number text            a kiln_field and its bytes; unknown ones are skipped, absent ones are empty
 *
 *   KEY      = XXH3-128 of the fields SOURCE, OPTIONS and IDENTITY, the last holding its own XXH3-128: the device hash
 */
#ifndef KILN_CACHE_ENTRY_H
#define KILN_CACHE_ENTRY_H

#include "base/hash.h"

#include <clkiln/cache.h>

#define KILN_ENTRY_SUFFIX ".entry"
/* Goes up when a bug is fixed that left wrong entries under right keys, so that those can be told apart. */
#define KILN_ENTRY_REVISION "1"
#define KILN_MAX_ENTRY_BYTES ((size_t)1 << 30)

typedef enum kiln_field {
    KILN_FIELD_SOURCE,   /* a unit's listing */
    KILN_FIELD_OPTIONS,  /* canonical */
    KILN_FIELD_IDENTITY, /* of the device: lines of NAME=VALUE */
    KILN_FIELD_LABEL,    /* the source's name, for people */
    KILN_FIELD_SIGNATURES,
    KILN_FIELD_LOG,
    KILN_FIELD_NOTE,     /* why the code is not native; empty until that has been tried */
    KILN_FIELD_LAUNCHES, /* those that the code was made ready after: a line each */
    KILN_FIELD_REFUSED,  /* "portable" or "native", if the driver refused such code from an earlier entry */
    KILN_FIELD_CODE,
    KILN_FIELD_REVISION,     /* KILN_ENTRY_REVISION of the clkiln that compiled it; empty for 0.1.0 */
    KILN_FIELD_RETRY,        /* when the note's cause may have passed, in seconds since 1970, or "never" */
    KILN_FIELD_UNRESOLVED,   /* "yes" if the signatures name types that the compiler was not asked about */
    KILN_FIELD_COMPILE_TIME, /* how long the driver took to build it, in decimal microseconds */
    KILN_FIELD_KERNEL_INFO,  /* see program/kernel-info.h */
    KILN_FIELD_REPORT,       /* see program/report.h */
    KILN_FIELD_END,
} kiln_field;

typedef struct kiln_entry {
    clkiln_code code;
    kiln_bytes fields[KILN_FIELD_END]; /* once decoded, each has a NUL after it */
    kiln_buffer storage;               /* of an entry that was read */
    char retry[24];                    /* holds that field for kiln_entry_set_note */
} kiln_entry;

/* False if memory runs out. */
bool kiln_entry_key(const kiln_entry *entry, kiln_hash *key);

void kiln_entry_encode(const kiln_entry *entry, kiln_buffer *out);
/* Decodes entry->storage, which was found under key. Returns NULL, or what is wrong with it. */
const char *kiln_entry_decode(kiln_entry *entry, kiln_hash key);
void kiln_entry_free(kiln_entry *entry);

/* Says why the code is not native; note may be NULL. Unless the cause is permanent, it may lie in this run's
 * circumstances, such as a full disk or a busy device, and another try is due in an hour. */
void kiln_entry_set_note(kiln_entry *entry, const char *note, bool cause_lasts);
bool kiln_entry_retry_is_due(const kiln_entry *entry);

/* Problems that are not damage: such an entry is not removed. */
extern const char kiln_entry_too_new[], kiln_entry_no_memory[];

/* The value of one line of an identity, or nothing. */
kiln_bytes kiln_identity_value(kiln_bytes identity, kiln_bytes name);

#endif
