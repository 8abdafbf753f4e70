/* uthash, set up so that running out of memory is not fatal. */
#ifndef KILN_BASE_TABLE_H
#define KILN_BASE_TABLE_H

#include <xxhash.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)XXH3_64bits(key, size))
#include <uthash.h>
#include <utlist.h>

/* Whether the HASH_ADD that was just given this item took it. */
#define KILN_ADDED(item) ((item)->hh.tbl != NULL)

/* Empties a table, handing each item to a function that frees it. */
#define KILN_TABLE_FREE(head, type, release)       \
    do {                                           \
        type *item_ = (head); /* NOLINT: a type */ \
        HASH_CLEAR(hh, head);                      \
        while (item_) {                            \
            void *next_ = item_->hh.next;          \
            release(item_);                        \
            item_ = next_;                         \
        }                                          \
    } while (0)

#endif
