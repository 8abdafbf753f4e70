#ifndef KILN_SOURCE_SOURCE_H
#define KILN_SOURCE_SOURCE_H

#include "base/api.h"
#include "base/table.h"
#include "source/file.h"

#include <clkiln/source.h>
#include <pthread.h>
#include <sys/stat.h>

/* What tells one file on disk from another, whatever the path to it. */
typedef struct kiln_file_id {
    uint64_t device, inode;
} kiln_file_id;

/* A name for a file: in memory, or a path on disk. */
typedef struct kiln_named_file {
    UT_hash_handle hh;
    kiln_file *file; /* NULL: there is no such file */
    bool owns_file, is_builtin;
    char name[];
} kiln_named_file;

typedef struct kiln_piece {
    kiln_file *file;
    kiln_file_id id; /* zeros unless it is a regular file */
} kiln_piece;

typedef struct kiln_search kiln_search;
typedef struct kiln_resized_contents kiln_resized_contents;

struct clkiln_program_source {
    kiln_refs refs;
    /* Stands for this source and what it has read so far; it changes when that is forgotten. */
    _Atomic uint64_t generation;
    kiln_piece *pieces;
    size_t piece_count;
    clkiln_program_source_desc contents;
    clkiln_text *texts;

    pthread_mutex_t lock;     /* for what follows, and for the searches' tables */
    kiln_named_file *headers; /* the caller's, and those of clkiln that were asked for */
    kiln_search *searches;    /* one for each list of -I folders, the latest first */
    kiln_resized_contents *resized;
};

/* Adds a name, with no file yet, to a table. NULL if memory runs out. */
kiln_named_file *kiln_named_file_add(kiln_named_file **table, const char *name);
void kiln_named_files_free(kiln_named_file **table);

/* The name without "." and, where a folder precedes it, "..". Relative to the folder of `beside`, if that is given. */
char *kiln_header_name(const char *beside, const char *name);

clkiln_text kiln_file_contents(const char *name, const kiln_file *file);

static inline clkiln_status kiln_fail_too_large(const char *name, clkiln_error **error)
{
    return KILN_FAIL(
        error, CLKILN_ERROR_LIMIT,
        "%s makes the source of the program larger than the limit of %zu MiB; pass large tables in a matrix instead",
        name, CLKILN_MAX_SOURCE_BYTES >> 20);
}

#endif
