/* A context: one device, its queues, and the programs that were built for it. */
#ifndef CLKILN_CONTEXT_H
#define CLKILN_CONTEXT_H

#include <clkiln/cache.h>
#include <clkiln/device.h>

CLKILN_BEGIN_DECLS

/* Both locked inside. */
typedef struct clkiln_context clkiln_context;
typedef struct clkiln_queue clkiln_queue;

typedef struct clkiln_context_desc {
    size_t struct_size;
    clkiln_device *device; /* or */
    const char *selector;  /* as for clkiln_device_new */

    clkiln_log_fn log;
    void *log_user;

    /* The cache that is written. Default: $CLKILN_BINARY_PATH, or else clkiln in the XDG cache folder. */
    const char *binary_path;
    /* Read-only caches beneath it, colon-separated; "" for none. Default: $CLKILN_SYSTEM_PATH, or else
     * clkiln_cache_system_path(). */
    const char *system_path;
    clkiln_cache_mode cache_mode;
    /* Bytes in binary_path, past which the least recently used entries go. Default: $CLKILN_CACHE_LIMIT, or 1 GiB. */
    uint64_t cache_limit;
    /* For installers: what is written can be read by every user, and nothing is evicted. */
    bool cache_shared;
    /* How long to wait for another process that compiles the same program. Default: 20,000. */
    uint32_t compile_wait_ms;
    /* Programs that stay in memory with no handle on them. Default: 256. */
    size_t idle_program_limit;
    /* A folder that receives manifest.json and the sources of all that is built and launched, for `clkiln precompile`.
     * Default: $CLKILN_RECORD, or else none. */
    const char *record_path;
    /* A file that receives builds, cache hits, transfers and launches with their device times, for Perfetto. %p in it
     * stands for the process ID. Default: $CLKILN_TRACE, or else none. */
    const char *trace_path;
    /* Bytes of released matrices that are kept for new ones. Default: a sixteenth of the device's memory. 1 keeps none.
     */
    uint64_t pool_limit;
    /* A folder laid out as share/clkiln/kernels, whose files replace the skeletons' and primitives' embedded ones.
     * Default: $CLKILN_KERNEL_PATH, or else none. */
    const char *kernel_path;
} clkiln_context_desc;
#define CLKILN_CONTEXT(...) CLKILN_DESC(clkiln_context_desc, __VA_ARGS__)

/* desc may be NULL. */
CLKILN_API clkiln_context *clkiln_context_new(const clkiln_context_desc *desc, clkiln_error **error);
CLKILN_API clkiln_context *clkiln_context_ref(clkiln_context *context);
/* Dropping the last reference waits for every queue, then does clkiln_context_flush_cache. Handles made from the
 * context stay valid. */
CLKILN_API void clkiln_context_unref(clkiln_context *context);

CLKILN_API clkiln_device *clkiln_context_device(const clkiln_context *context);
/* The default queue. */
CLKILN_API clkiln_queue *clkiln_context_queue(const clkiln_context *context);
/* The cache that is written, or NULL if there is none. */
CLKILN_API const char *clkiln_context_binary_path(const clkiln_context *context);
/* The read-only caches, and NULL past the last. */
CLKILN_API const char *clkiln_context_system_path(const clkiln_context *context, size_t index);

/* Waits for every queue, then makes the cache entries of this context's programs ready to launch. A long-lived process
 * calls it once it has warmed up. Trouble with the cache is logged, and is no error. */
CLKILN_API clkiln_status clkiln_context_flush_cache(clkiln_context *context, clkiln_error **error);

/* Gives the pool's buffers back to the driver. That also happens by itself before an allocation fails. */
CLKILN_API void clkiln_context_trim(clkiln_context *context);

typedef enum clkiln_counter {
    CLKILN_COUNT_MEMORY_HITS,
    CLKILN_COUNT_DISK_HITS,
    CLKILN_COUNT_COMPILES, /* programs built from source, failures included */
    CLKILN_COUNT_STORES,   /* cache entries written */
    CLKILN_COUNT_BUFFERS,  /* made by the driver for matrices */
    CLKILN_COUNT_POOL_HITS,
    CLKILN_COUNT_POOL_BYTES, /* held now */
} clkiln_counter;

CLKILN_API uint64_t clkiln_context_count(const clkiln_context *context, clkiln_counter counter);

CLKILN_END_DECLS
#endif
