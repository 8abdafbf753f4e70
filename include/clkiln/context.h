/* A context holds one device, its queues, and the programs that were built for it. */
#ifndef CLKILN_CONTEXT_H
#define CLKILN_CONTEXT_H

#include <clkiln/cache.h>
#include <clkiln/device.h>

CLKILN_BEGIN_DECLS

/* Both are locked internally. */
typedef struct clkiln_context clkiln_context;
typedef struct clkiln_queue clkiln_queue;

typedef struct clkiln_context_desc {
    size_t struct_size;
    /* Give at most one of these two. The selector is as for clkiln_device_new. */
    clkiln_device *device;
    const char *selector;

    clkiln_log_fn log;
    void *log_user;

    /* The cache that is written. Default: $CLKILN_BINARY_PATH, or else clkiln in the XDG cache folder. */
    const char *binary_path;
    /* Read-only caches that are searched after it, separated by colons; "" means none. Default: $CLKILN_SYSTEM_PATH, or
     * else clkiln_cache_system_path(). */
    const char *system_path;
    clkiln_cache_mode cache_mode;
    /* The size of binary_path in bytes, past which the least recently used entries are removed. Default:
     * $CLKILN_CACHE_LIMIT, or 1 GiB. */
    uint64_t cache_limit;
    /* For installers: what is written can be read by every user, and nothing is evicted. */
    bool cache_shared;
    /* How long to wait for another process that compiles the same program. Default: 20,000. */
    uint32_t compile_wait_ms;
    /* How many programs stay in memory when no handle refers to them. Default: 256. */
    size_t idle_program_limit;
    /* A folder that receives manifest.json and the sources of all that is built and launched, for `clkiln precompile`.
     * Default: $CLKILN_RECORD, or else none. */
    const char *record_path;
    /* A file that receives builds, cache hits, transfers and launches with their device times, for Perfetto. %p in it
     * stands for the process ID. Default: $CLKILN_TRACE, or else none. */
    const char *trace_path;
    /* How many bytes of released matrices are kept for reuse; 1 keeps none. Default: a sixteenth of the device's
     * memory. */
    uint64_t pool_limit;
    /* A folder laid out as share/clkiln/kernels, whose files replace the skeletons' and primitives' embedded ones.
     * Default: $CLKILN_KERNEL_PATH, or else none. */
    const char *kernel_path;
} clkiln_context_desc;
#define CLKILN_CONTEXT(...) CLKILN_DESC(clkiln_context_desc, __VA_ARGS__)

/* desc may be NULL. */
CLKILN_API clkiln_context *clkiln_context_new(const clkiln_context_desc *desc, clkiln_error **error);
CLKILN_API clkiln_context *clkiln_context_ref(clkiln_context *context);
/* Dropping the last reference does clkiln_context_flush_cache, so it waits and may compile. Handles that were made from
 * the context stay valid. */
CLKILN_API void clkiln_context_unref(clkiln_context *context);

CLKILN_API clkiln_device *clkiln_context_device(const clkiln_context *context);
/* The default queue. */
CLKILN_API clkiln_queue *clkiln_context_queue(const clkiln_context *context);
/* The cache that is written, or NULL if there is none. */
CLKILN_API const char *clkiln_context_binary_path(const clkiln_context *context);
/* The read-only cache at this index, or NULL past the last. */
CLKILN_API const char *clkiln_context_system_path(const clkiln_context *context, size_t index);

/* Waits for every queue, then makes the cache entries of this context's programs ready to launch, which may compile. A
 * long-lived process should call it once it has warmed up. Trouble with the cache is logged, and is not an error. */
CLKILN_API clkiln_status clkiln_context_flush_cache(clkiln_context *context, clkiln_error **error);

/* Gives the buffers of released matrices back to the driver. The library also does so before it lets an allocation
 * fail. */
CLKILN_API void clkiln_context_trim(clkiln_context *context);

typedef enum clkiln_counter {
    CLKILN_COUNT_MEMORY_HITS,
    CLKILN_COUNT_DISK_HITS,
    CLKILN_COUNT_COMPILES, /* programs built from source, failures included */
    CLKILN_COUNT_STORES,   /* cache entries written */
    CLKILN_COUNT_BUFFERS,  /* buffers that the driver made for matrices */
    CLKILN_COUNT_POOL_HITS,
    CLKILN_COUNT_POOL_BYTES, /* the bytes that are kept for reuse now */
} clkiln_counter;

CLKILN_API uint64_t clkiln_context_count(const clkiln_context *context, clkiln_counter counter);

CLKILN_END_DECLS
#endif
