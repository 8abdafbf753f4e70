/* Finding a kernel's fastest correct variant, and using it. docs/tuning.md has a worked example.
 *
 * clkiln_sweep tries the variants of a space (see space.h) and stores the best one, which is called the winner.
 * clkiln_kernel_new_tuned then gives an application that winner.
 *
 * A sweep has two parts, which a caller can also drive itself. The search chooses what to measure and ranks the
 * results. The rig is a test harness, which builds, checks and times one variant.
 */
#ifndef CLKILN_TUNE_H
#define CLKILN_TUNE_H

#include <clkiln/inspect.h>
#include <clkiln/space.h>

CLKILN_BEGIN_DECLS

#define CLKILN_NO_VARIANT ((size_t)-1)
#define CLKILN_MAX_SAMPLES 48

typedef enum clkiln_verdict {
    CLKILN_VERDICT_OK = 1,
    CLKILN_VERDICT_BUILD_FAILED,
    CLKILN_VERDICT_LAUNCH_FAILED,
    CLKILN_VERDICT_WRONG_OUTPUT,
    CLKILN_VERDICT_CRASHED, /* this and the next are given only to a variant that ran in another process */
    CLKILN_VERDICT_TIMED_OUT,
} clkiln_verdict;

/* Returns "ok", "build-failed" and so on, or NULL for a value that is not a verdict. */
CLKILN_API const char *clkiln_verdict_name(clkiln_verdict verdict);

/* One measurement of one variant. The search fills the first three fields, and the rig fills the rest. */
typedef struct clkiln_trial {
    size_t variant;
    size_t wanted; /* how many samples to take */
    bool is_first; /* this is the variant's first trial, so it may end after one sample if the variant is slow */

    clkiln_verdict verdict;
    size_t count;
    double samples_us[CLKILN_MAX_SAMPLES];
    char message[512]; /* why the variant is not ok, cut to fit */
    /* As clkiln_kernel_resources gives them, if the variant was built. Zeros mean that nothing is known. */
    int64_t resources[CLKILN_MAX_RESOURCES];
} clkiln_trial;

/* Each must be used by one thread at a time. */
typedef struct clkiln_search clkiln_search;
typedef struct clkiln_rig clkiln_rig;

typedef struct clkiln_search_desc {
    size_t struct_size;
    /* Without a budget of trials or seconds, every variant is tried in order. With one, a model of the times so far
     * picks the next. The fastest are then measured again until their order is clear, whatever the budget. */
    size_t trials;
    double seconds;
    uint64_t seed;
    size_t shard_index, shard_count; /* tries only this part of the builds, counted from 0 */

    /* The remaining fields are for clkiln_sweep and clkiln_search_run. The callbacks run on the calling thread. */
    size_t jobs; /* how many worker processes compile at once; default: one for each processor */
    /* The limit for one build or one trial in a worker. By default there is none, and only the winner's checks on other
     * shapes are limited, to about two minutes for each kind. A negative value lifts that limit too. */
    double timeout_seconds;
    /* Is asked several times a second. Once it returns true, the sweep returns what it has, and stores no winner. */
    bool (*should_stop)(void *user);
    /* The stage is "compiling" or "measuring", and the two may alternate. The total for measuring is an estimate. */
    void (*progress)(void *user, const char *stage, size_t done, size_t total);
    /* Receives each finished trial. To resume a sweep, save these and give them to clkiln_search_tell. */
    void (*measured)(void *user, const clkiln_trial *trial);
    void *user;
    bool no_store;          /* only ranks the variants */
    clkiln_flag in_process; /* starts no worker, so a variant that crashes or hangs takes the caller with it */
} clkiln_search_desc;
#define CLKILN_SEARCH(...) CLKILN_DESC(clkiln_search_desc, __VA_ARGS__)

/* What to run, and what its output should be. */
typedef struct clkiln_rig_desc {
    size_t struct_size;
    clkiln_program_source *source;
    const char *kernel;
    clkiln_space *space;
    /* Variants run on copies of the matrices and images, which lie between guard bytes and are restored before each
     * run. Flag the inputs CLKILN_READ_ONLY. Flag the outputs CLKILN_WRITE_ONLY, and they start as bytes of 0xCD, which
     * show what was left unwritten. Arguments share a copy only if they are the same handle, or if
     * .shares_buffers is set. */
    const clkiln_arg *args;
    size_t arg_count;
    clkiln_mat *over; /* the argument that the grid covers; it gives the size that the winner is stored for */

    /* expected has, for each argument, its correct packed pixels or NULL. check judges the other matrices that are
     * written, but no images, and is called on the caller's thread. Any output that neither of them covers must equal
     * that of the first variant that runs. */
    const void *const *expected;
    bool (*check)(void *user, size_t argument, const void *pixels);
    void *check_user;
    /* A value is correct within absolute + relative * |expected|, and NaN equals NaN. If both are 0, integers must be
     * exact; relative is 1e-2 for half, 1e-4 for float and 1e-9 for double; and absolute is that fraction of the mean
     * magnitude. Set either to -1 to require exact floating-point values. */
    double relative, absolute;

    /* The winner is not checked on other shapes, and so serves only the one that was swept. */
    clkiln_flag only_swept_shape;

    /* In place of .over: the grid as in clkiln_launch_desc, before a variant's per_item divides it. The winner is
     * stored for this size. On other sizes, each integer argument and each length of an array that equals it follows
     * it. */
    size_t at_least[3];

    /* As in clkiln_launch_desc. No winner serves a launch with an offset, so the search must have .no_store. */
    size_t offset[3];
    /* Each buffer is copied whole, and its matrices lie in the copy as they did in it. So they may overlap, and a
     * kernel may read around a view. Outputs are not poisoned, there can be no .check, and the winner serves only the
     * swept shape. */
    clkiln_flag shares_buffers;
} clkiln_rig_desc;
#define CLKILN_RIG(...) CLKILN_DESC(clkiln_rig_desc, __VA_ARGS__)

/* Compiles, checks and times variants until the search ends, and stores the winner. search may be NULL.
 *
 * The variants are compiled and run in worker processes, so one that crashes or times out only gets that verdict. If no
 * worker can do the job, it is done in this process: a warning is logged, and clkiln_search_outcome gives the reason.
 *
 * If a winner could not be stored, the call fails before any variant runs. A shard stores nothing, and neither does a
 * context whose cache mode is not on. */
CLKILN_API clkiln_search *clkiln_sweep_sized(clkiln_context *context, const clkiln_rig_desc *rig,
                                             const clkiln_search_desc *search, size_t arg_size, clkiln_error **error);
static inline clkiln_search *clkiln_sweep(clkiln_context *context, const clkiln_rig_desc *rig,
                                          const clkiln_search_desc *search, clkiln_error **error)
{
    return clkiln_sweep_sized(context, rig, search, sizeof(clkiln_arg), error);
}

/* desc may be NULL. */
CLKILN_API clkiln_search *clkiln_search_new(clkiln_space *space, const clkiln_search_desc *desc, clkiln_error **error);
CLKILN_API clkiln_search *clkiln_search_ref(clkiln_search *search);
CLKILN_API void clkiln_search_unref(clkiln_search *search);

/* Does what clkiln_sweep does, with an existing search of rig's space. It goes on from the trials that the search has
 * been told, and the search keeps its results if the call fails. */
CLKILN_API clkiln_status clkiln_search_run_sized(clkiln_search *search, clkiln_context *context,
                                                 const clkiln_rig_desc *rig, size_t arg_size, clkiln_error **error);
static inline clkiln_status clkiln_search_run(clkiln_search *search, clkiln_context *context,
                                              const clkiln_rig_desc *rig, clkiln_error **error)
{
    return clkiln_search_run_sized(search, context, rig, sizeof(clkiln_arg), error);
}

/* How the last clkiln_sweep or clkiln_search_run of a search went. */
typedef struct clkiln_sweep_outcome {
    size_t struct_size;
    bool is_ranked;                /* the search came to its end, although storing the winner may then have failed */
    bool stopped;                  /* by should_stop */
    const char *in_process_reason; /* why a crash would not have been survived, or NULL if workers ran the variants */
} clkiln_sweep_outcome;

CLKILN_API const clkiln_sweep_outcome *clkiln_search_outcome(const clkiln_search *search);

typedef struct clkiln_result {
    size_t variant;
    clkiln_verdict verdict;
    const char *message;
    /* The times are set only if the variant is ok. */
    double median_us;
    double spread_us;       /* the distance between the quartiles */
    double low_us, high_us; /* the median's 95% confidence interval; with fewer than 8 samples, their range */
    bool is_tie;            /* its interval overlaps the fastest variant's, or their medians are within 1% */
    size_t count;
    const double *samples_us; /* in ascending order */

    const int64_t *resources; /* indexed by clkiln_resource, for any variant that was built; otherwise NULL */
} clkiln_result;

/* Returns the variants that are ok, fastest first, and then the rest. The array is valid until the next call on the
 * search. count may be NULL. */
CLKILN_API const clkiln_result *clkiln_search_ranking_sized(clkiln_search *search, size_t *count, size_t result_size);
static inline const clkiln_result *clkiln_search_ranking(clkiln_search *search, size_t *count)
{
    return clkiln_search_ranking_sized(search, count, sizeof(clkiln_result));
}

/* The ways in which the shape of a launch can differ from the swept one. A launch may be of several kinds at once. */
typedef enum clkiln_shape_kind {
    CLKILN_SHAPE_RAGGED, /* it has another size, which need not be a multiple of anything */
    CLKILN_SHAPE_TINY,   /* a side is less than half as long as it was */
    CLKILN_SHAPE_MIXED,  /* a side that equalled one of .over's no longer does, or one that equalled none has changed */
    CLKILN_SHAPE_OFFSET, /* a matrix is a view, with an offset or with gaps between its rows */
    CLKILN_SHAPE_KINDS
} clkiln_shape_kind;

/* Returns "ragged", "tiny" and so on, or NULL for a value that is not a kind. */
CLKILN_API const char *clkiln_shape_kind_name(clkiln_shape_kind kind);

/* What became of a sweep's fastest variant. It is timed beside its rival, which is the winner that was already stored
 * for the swept shape. The faster of the two is checked on each kind of shape, and is stored for those that it passes.
 */
typedef struct clkiln_winner {
    size_t variant;
    bool is_stored; /* the variant or its rival was stored */

    clkiln_verdict rival_verdict; /* 0 if there is no rival, or it is the same variant */
    char rival_message[256];      /* why the rival is not ok */
    double rival_us, median_us;   /* the rival's median and the variant's, if the rival is ok */
    bool is_rival_kept;           /* the variant was not faster by more than 1% */

    unsigned passed, failed;               /* bit 1 << kind for each; a kind that is in neither could not be checked */
    uint32_t reserved;                     /* 0 */
    char reasons[CLKILN_SHAPE_KINDS][256]; /* for the kinds that were not passed */
} clkiln_winner;

/* Returns false if no variant is ok. Only .variant is set unless a sweep has tried to store it. */
CLKILN_API bool clkiln_search_winner_sized(clkiln_search *search, clkiln_winner *winner, size_t winner_size);
static inline bool clkiln_search_winner(clkiln_search *search, clkiln_winner *winner)
{
    return clkiln_search_winner_sized(search, winner, sizeof(clkiln_winner));
}

/* Builds the winner that serves this launch, and writes its per_item and local into launch. If none serves it, this is
 * clkiln_kernel_new, and launch is unchanged. is_tuned may be NULL. Each call reads a file, so keep the kernel.
 *
 * A winner serves the shape that was swept. It also serves the kinds of shape that it passed, if .over is in the same
 * size class, which spans a factor of 4 in pixels, and no side is more than twice as long as it was. Give launch its
 * arguments, or else only .over is compared. clkiln_launch refuses the kernel on a kind of shape that it did not pass.
 *
 * A launch's .at_least takes the place of .over here, and is served only by a winner that was swept with one.
 *
 * The winner of a space with .global serves only the swept shape, and replaces .over with its grid. If launch has a
 * .global, it is never changed, so only a winner with the same grid serves it. */
CLKILN_API clkiln_kernel *clkiln_kernel_new_tuned_sized(clkiln_context *context, const char *name,
                                                        clkiln_program_source *source, const char *options,
                                                        clkiln_launch_desc *launch, bool *is_tuned, size_t arg_size,
                                                        clkiln_error **error);
static inline clkiln_kernel *clkiln_kernel_new_tuned(clkiln_context *context, const char *name,
                                                     clkiln_program_source *source, const char *options,
                                                     clkiln_launch_desc *launch, bool *is_tuned, clkiln_error **error)
{
    return clkiln_kernel_new_tuned_sized(context, name, source, options, launch, is_tuned, sizeof(clkiln_arg), error);
}

/* Does the same without building. Returns options followed by the winner's, to be freed with clkiln_free, or NULL if no
 * winner serves the launch. The result is right for this launch's shape only, so ask again for another. */
CLKILN_API char *clkiln_winner_options_sized(clkiln_context *context, const char *name, clkiln_program_source *source,
                                             const char *options, clkiln_launch_desc *launch, size_t arg_size,
                                             clkiln_error **error);
static inline char *clkiln_winner_options(clkiln_context *context, const char *name, clkiln_program_source *source,
                                          const char *options, clkiln_launch_desc *launch, clkiln_error **error)
{
    return clkiln_winner_options_sized(context, name, source, options, launch, sizeof(clkiln_arg), error);
}

/* Treats a variant of the caller's choice as a sweep treats its fastest: a worker compiles and checks it, and a rival
 * that it does not beat is kept. If rig has no arguments, nothing runs: the variant is stored for the shape of .over
 * or .at_least alone, and is refused if it has a rival.
 *
 * A winner belongs to a source, a kernel, the base options and a device. Eviction and pruning leave it alone. */
CLKILN_API clkiln_status clkiln_winner_store_sized(clkiln_context *context, const clkiln_rig_desc *rig, size_t variant,
                                                   size_t arg_size, clkiln_error **error);
static inline clkiln_status clkiln_winner_store(clkiln_context *context, const clkiln_rig_desc *rig, size_t variant,
                                                clkiln_error **error)
{
    return clkiln_winner_store_sized(context, rig, variant, sizeof(clkiln_arg), error);
}

/* Fails unless a winner can be stored in the context's binary path, and added to its recording if it makes one. It runs
 * nothing, and needs only the count of rig's arguments. */
CLKILN_API clkiln_status clkiln_winner_check_store_sized(clkiln_context *context, const clkiln_rig_desc *rig,
                                                         size_t arg_size, clkiln_error **error);
static inline clkiln_status clkiln_winner_check_store(clkiln_context *context, const clkiln_rig_desc *rig,
                                                      clkiln_error **error)
{
    return clkiln_winner_check_store_sized(context, rig, sizeof(clkiln_arg), error);
}

/* Adds the winners of a KEY.tuned file to the context's binary path. Where two serve the same shapes, the cache's own
 * stays, unless the context has .cache_shared, as an installer's does. With check, nothing is written, and the call
 * fails with CLKILN_ERROR_NOT_FOUND if the context's caches lack one of the winners. */
CLKILN_API clkiln_status clkiln_winners_import(clkiln_context *context, const char *path, bool check,
                                               clkiln_error **error);

/* The functions below are for a caller who drives a search itself: ask for trials, run each on a rig, and tell the
 * search how it went. */

/* Fills up to `room` trials, whose variants can be compiled at the same time, and returns how many. Tell the search
 * about them before you ask again. Returns 0 at the end of the search, or on an error. */
CLKILN_API size_t clkiln_search_ask_sized(clkiln_search *search, clkiln_trial *trials, size_t room, size_t trial_size,
                                          clkiln_error **error);
static inline size_t clkiln_search_ask(clkiln_search *search, clkiln_trial *trials, size_t room, clkiln_error **error)
{
    return clkiln_search_ask_sized(search, trials, room, sizeof(clkiln_trial), error);
}

/* Also takes trials that were not asked for, from an earlier run or another shard. A variant that has failed once
 * stays failed. */
CLKILN_API clkiln_status clkiln_search_tell_sized(clkiln_search *search, const clkiln_trial *trial, size_t trial_size,
                                                  clkiln_error **error);
static inline clkiln_status clkiln_search_tell(clkiln_search *search, const clkiln_trial *trial, clkiln_error **error)
{
    return clkiln_search_tell_sized(search, trial, sizeof(clkiln_trial), error);
}

/* Returns the first variant that is ok, which the others are compared with, or CLKILN_NO_VARIANT. */
CLKILN_API size_t clkiln_search_reference(const clkiln_search *search);
/* Gives the number of variants that have been tried, and an estimate of how many will be in all. */
CLKILN_API void clkiln_search_progress(const clkiln_search *search, size_t *done, size_t *total);

/* Waits for the context's queue, and may compile. Whatever desc points to, other than handles, must outlive the rig. */
CLKILN_API clkiln_rig *clkiln_rig_new_sized(clkiln_context *context, const clkiln_rig_desc *desc, size_t arg_size,
                                            clkiln_error **error);
static inline clkiln_rig *clkiln_rig_new(clkiln_context *context, const clkiln_rig_desc *desc, clkiln_error **error)
{
    return clkiln_rig_new_sized(context, desc, sizeof(clkiln_arg), error);
}
CLKILN_API clkiln_rig *clkiln_rig_ref(clkiln_rig *rig);
CLKILN_API void clkiln_rig_unref(clkiln_rig *rig);

/* Compiles and checks a variant in this process, and times it by the device's clock. Pass clkiln_search_reference as
 * reference. A variant's failure is reported as its verdict; an error means that the rig can no longer be used. */
CLKILN_API clkiln_status clkiln_rig_run_sized(clkiln_rig *rig, clkiln_trial *trial, size_t reference, size_t trial_size,
                                              clkiln_error **error);
static inline clkiln_status clkiln_rig_run(clkiln_rig *rig, clkiln_trial *trial, size_t reference, clkiln_error **error)
{
    return clkiln_rig_run_sized(rig, trial, reference, sizeof(clkiln_trial), error);
}

CLKILN_END_DECLS
#endif
