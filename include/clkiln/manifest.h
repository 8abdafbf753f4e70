/* Precompiling all the programs that a manifest lists, in parallel, as `clkiln precompile` does. A manifest is a JSON
 * file that you write, or that a context records; docs/precompiling.md describes it. */
#ifndef CLKILN_MANIFEST_H
#define CLKILN_MANIFEST_H

#include <clkiln/precompile.h>
#include <clkiln/tune.h>

CLKILN_BEGIN_DECLS

/* Each combination of a program's defines, or of a primitive's parameters, is one variant. So is a call or a graph on
 * one shape, however many programs it needs. */
#define CLKILN_MAX_MANIFEST_VARIANTS 1000000

/* Immutable. */
typedef struct clkiln_manifest clkiln_manifest;

/* Give a path, or primitives and types, or all three. */
typedef struct clkiln_manifest_desc {
    size_t struct_size;
    const char *path;
    const char *primitives; /* names of primitives or of their families, or "all", separated by commas */
    const char *types;      /* of the images that those primitives are for, as in "u8c1,f32c3" */
    size_t rows, cols;      /* of those images. Default: 1080 rows of 1920 columns. */
} clkiln_manifest_desc;
#define CLKILN_MANIFEST(...) CLKILN_DESC(clkiln_manifest_desc, __VA_ARGS__)

/* Checks the whole manifest and reads its sources. It needs no device. An error names the line or the key at fault. */
CLKILN_API clkiln_manifest *clkiln_manifest_new(const clkiln_manifest_desc *desc, clkiln_error **error);
CLKILN_API clkiln_manifest *clkiln_manifest_ref(clkiln_manifest *manifest);
CLKILN_API void clkiln_manifest_unref(clkiln_manifest *manifest);

typedef enum clkiln_item_status {
    CLKILN_ITEM_BUILT = 1,   /* this call wrote its entry */
    CLKILN_ITEM_PRESENT,     /* the cache had it already */
    CLKILN_ITEM_MISSING,     /* with .check: the cache lacks it, or holds a stale entry */
    CLKILN_ITEM_FAILED,      /* it does not build, or the driver crashed or ran out of time */
    CLKILN_ITEM_NOT_COVERED, /* the manifest is a recording, and the application may still compile this here */
} clkiln_item_status;

/* What became of one variant on one device, or of a file of winners that could not be installed. It is valid for the
 * length of the callback, and its texts are never NULL. */
typedef struct clkiln_manifest_item {
    size_t struct_size;
    const char *title;  /* the source and its defines, the primitive and its type, the call or graph, or the file */
    const char *device; /* its name; empty for a file of winners */
    const char *note;   /* the cause of a failure, or what is missing, or why the code is not native */
    const char *log;    /* the compiler's warnings */
    clkiln_item_status status;
    clkiln_code code; /* if it is built or present */
} clkiln_manifest_item;

typedef struct clkiln_manifest_precompile_desc {
    size_t struct_size;
    /* The device and the cache, as for clkiln_context_new; may be NULL. Only the workers open the device. $CLKILN_CACHE
     * does not apply, nothing is recorded or traced, and the read-only caches count only with .check. */
    const clkiln_context_desc *context;
    bool all_devices;       /* every usable device, instead of the context's */
    bool check;             /* only look: nothing is built or written */
    size_t jobs;            /* the most worker processes to run at once, up to 1024. Default: one for each processor. */
    double timeout_seconds; /* for one variant. Default: no limit. */
    size_t shard_index, shard_count; /* do only the variants whose number is shard_index modulo shard_count */

    /* Each may be NULL, and is called on the caller's thread. */
    void (*report)(void *user, const clkiln_manifest_item *item);
    /* stage is "looking", "building" or "finishing". The last of these may come more than once. */
    void (*progress)(void *user, const char *stage, size_t done, size_t total);
    /* Asked about ten times a second. Returning true ends the workers; the entries that they finished stay. */
    bool (*should_stop)(void *user);
    void *user;
} clkiln_manifest_precompile_desc;
#define CLKILN_MANIFEST_PRECOMPILE(...) CLKILN_DESC(clkiln_manifest_precompile_desc, __VA_ARGS__)

typedef struct clkiln_manifest_totals {
    size_t struct_size;
    size_t programs; /* the variants of this shard, counted once for each device */
    size_t built, present;
    size_t portable; /* of those that are built or present, how many are not native code */
    size_t failed;   /* items that failed or are missing */
    size_t not_covered;
    size_t remaining; /* programs that were not finished, because of should_stop */
    /* NULL, or why no worker process could be started. The work was then done in this process, so there was no timeout,
     * a crash would not have been survived, and entries for PoCL stay portable. */
    const char *in_process_reason;
    clkiln_flag stopped; /* should_stop returned true */
} clkiln_manifest_totals;

/* Builds what the cache lacks, in worker processes, after adding the winners that lie beside the manifest. A variant
 * that fails, crashes the driver or times out is no error: it is reported and counted in .failed, and the rest go on.
 * desc may be NULL. Free the result with clkiln_free. */
CLKILN_API clkiln_manifest_totals *clkiln_manifest_precompile(clkiln_manifest *manifest,
                                                              const clkiln_manifest_precompile_desc *desc,
                                                              clkiln_error **error);

/* Receives the results of one kernel's search. title is as in a clkiln_manifest_item. */
typedef void (*clkiln_manifest_tuned_fn)(void *user, const char *title, const char *kernel, clkiln_space *space,
                                         clkiln_search *search);

/* Tunes the primitives, calls and graphs that the manifest lists, on random images, and stores the winners, as `clkiln
 * tune` does. Its other programs are skipped, and so are graphs that launch them. search and tuned may be NULL. */
CLKILN_API clkiln_status clkiln_manifest_tune(clkiln_context *context, clkiln_manifest *manifest,
                                              const clkiln_search_desc *search, clkiln_manifest_tuned_fn tuned,
                                              void *user, clkiln_error **error);

CLKILN_END_DECLS
#endif
