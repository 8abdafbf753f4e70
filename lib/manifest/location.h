/* Walking a manifest's JSON, with errors that say where the trouble is, as in programs[2].defines.T. */
#ifndef KILN_MANIFEST_LOCATION_H
#define KILN_MANIFEST_LOCATION_H

#include "base/json.h"

/* It borrows from its parent. The functions below that return bool return whether no error stands. */
typedef struct kiln_location {
    const char *path; /* of the manifest; NULL for an entry that came from no file */
    clkiln_error **error;
    const struct kiln_location *parent;
    const char *key; /* NULL for an item of a list */
    size_t index;
} kiln_location;

/* A location within another. It lasts to the end of the block. */
#define KILN_AT_KEY(at, key) (&(const kiln_location){(at)->path, (at)->error, at, key, 0})
#define KILN_AT_INDEX(at, index) (&(const kiln_location){(at)->path, (at)->error, at, NULL, index})

bool kiln_refuse(const kiln_location *at, const char *format, ...) KILN_PRINTF(2, 3);
/* Refuses with the message of trouble, unless that is NULL, and frees it. */
bool kiln_relay(const kiln_location *at, clkiln_error *trouble);
/* Refuses anything but an object whose keys are among these, which are given as "a, b, c". */
bool kiln_check_keys(const kiln_location *at, json_t *object, const char *keys);
bool kiln_read_flag(const kiln_location *at, const json_t *entry, const char *key, bool *flag);
/* For a key that is absent, these give NULL or 0. The last gives an index into words, which ends with NULL. */
const char *kiln_read_text(const kiln_location *at, const json_t *entry, const char *key);
size_t kiln_read_size(const kiln_location *at, const json_t *entry, const char *key);
uint32_t kiln_read_word(const kiln_location *at, const json_t *entry, const char *key, const char *const *words);
/* Reads [ROWS, COLS]. A NULL shape changes neither. */
bool kiln_read_shape(const kiln_location *at, json_t *shape, size_t *rows, size_t *cols);

/* Where a manifest takes a list, a single value may stand for a list of one. */
size_t kiln_item_count(const json_t *value);
json_t *kiln_item_at(json_t *value, size_t index);

#endif
