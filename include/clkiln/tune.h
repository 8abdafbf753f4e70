/* Finding a kernel's fastest correct variant, and using it.
 *
 * clkiln_sweep does all of it in this process. It is made of a search, which says what to measure and ranks the
 * results, and a harness, which measures. The two talk in plain structs, so a harness can stand in another process, as
 * those of `clkiln sweep` do to survive a variant that crashes or hangs.
 */
#ifndef CLKILN_TUNE_H
#define CLKILN_TUNE_H

#include <clkiln/kernel.h>
#include <clkiln/space.h>

CLKILN_BEGIN_DECLS

#define CLKILN_NO_VARIANT ((size_t)-1)
#define CLKILN_MAX_SAMPLES 48

typedef enum clkiln_verdict {
    CLKILN_VERDICT_OK = 1,
    CLKILN_VERDICT_BUILD_FAILED,
    CLKILN_VERDICT_LAUNCH_FAILED,
    CLKILN_VERDICT_WRONG_OUTPUT,
    CLKILN_VERDICT_CRASHED, /* this and the next only from a caller that watches another process */
    CLKILN_VERDICT_TIMED_OUT,
} clkiln_verdict;

/* "ok", "build-failed" and so on; NULL past the last. */
CLKILN_API const char *clkiln_verdict_name(clkiln_verdict verdict);

/* One measuring of one variant. */
typedef struct clkiln_trial {
    size_t variant;
    size_t wanted; /* samples */
    bool is_first; /* for this variant, which may then be dropped after one sample if it is slow */

    clkiln_verdict verdict;
    size_t count;
    double samples_us[CLKILN_MAX_SAMPLES];
    char message[512]; /* why it is not ok */
} clkiln_trial;

/* One thread at a time, both. */
typedef struct clkiln_search clkiln_search;
typedef struct clkiln_rig clkiln_rig;

/* With no budget every variant is tried, in order. With one, a model of the times so far picks the next. Either way
 * the best are then measured again until their order is clear, which the budget does not cut short. */
typedef struct clkiln_search_desc {
    size_t struct_size;
    size_t trials;
    double seconds;
    uint64_t seed;
    size_t shard_index, shard_count; /* only this part of the builds, counted from 0 */
} clkiln_search_desc;
#define CLKILN_SEARCH(...) CLKILN_DESC(clkiln_search_desc, __VA_ARGS__)

/* desc may be NULL. */
CLKILN_API clkiln_search *clkiln_search_new(clkiln_space *space, const clkiln_search_desc *desc, clkiln_error **error);
CLKILN_API clkiln_search *clkiln_search_ref(clkiln_search *search);
CLKILN_API void clkiln_search_unref(clkiln_search *search);

/* Fills up to room trials, whose builds can be made at once. Tell of them before asking again. 0 at the end, or on an
 * error. */
CLKILN_API size_t clkiln_search_ask(clkiln_search *search, clkiln_trial *trials, size_t room, clkiln_error **error);
/* Also takes trials that were not asked for, from an earlier run or another shard. Any failure of a variant is final.
 */
CLKILN_API clkiln_status clkiln_search_tell(clkiln_search *search, const clkiln_trial *trial, clkiln_error **error);
/* The first variant that is ok, or CLKILN_NO_VARIANT. */
CLKILN_API size_t clkiln_search_reference(const clkiln_search *search);
/* Variants tried, and how many will have been, as far as can be told. */
CLKILN_API void clkiln_search_progress(const clkiln_search *search, size_t *done, size_t *total);

typedef struct clkiln_result {
    size_t variant;
    clkiln_verdict verdict;
    const char *message;
    /* If it is ok. */
    double median_us;
    double spread_us;       /* between the quartiles */
    double low_us, high_us; /* the median's 95% interval; with under 8 samples, their range */
    bool is_tie;            /* with the first: their intervals overlap, or their medians are within 1% */
    size_t count;
    const double *samples_us; /* ascending */
} clkiln_result;

/* Those that are ok, fastest first, and then the rest. Lent until the next call on the search. */
CLKILN_API const clkiln_result *clkiln_search_ranking(clkiln_search *search, size_t *count);

typedef struct clkiln_rig_desc {
    size_t struct_size;
    clkiln_program_source *source;
    const char *kernel;
    clkiln_space *space;
    /* The harness works on copies of the matrices, between guard bytes, and restores them before each run. Flag the
     * inputs CLKILN_READ_ONLY, and the outputs CLKILN_WRITE_ONLY, which start as poison: bytes of 0xCD. Images are
     * copied and compared too, but are not given to the callback. */
    const clkiln_arg *args;
    size_t arg_count;
    clkiln_mat *over; /* one of them; it gives the size class that a winner is stored for */

    /* What is right. expected has, for each argument, its packed pixels or NULL. check, if given, judges the other
     * matrices that are written. Without it, they must be what the first variant that runs makes of them. */
    const void *const *expected;
    bool (*check)(void *user, size_t argument, const void *pixels);
    void *check_user;
    /* A value is right within absolute + relative * |expected|, and NaN equals NaN. Unless one of these is set,
     * integers are exact, and reals have relative 1e-2, 1e-4 or 1e-9 by their size, and as absolute that share of the
     * mean magnitude. Set one to -1 for exact reals. */
    double relative, absolute;

    /* For a kernel that may crash or hang on other shapes: its winner is not tried on them, and does not serve them. */
    bool only_swept_shape;
} clkiln_rig_desc;
#define CLKILN_RIG(...) CLKILN_DESC(clkiln_rig_desc, __VA_ARGS__)

/* It waits for the context's queue. What desc points to, handles aside, must outlive the harness. */
CLKILN_API clkiln_rig *clkiln_rig_new(clkiln_context *context, const clkiln_rig_desc *desc, clkiln_error **error);
CLKILN_API clkiln_rig *clkiln_rig_ref(clkiln_rig *harness);
CLKILN_API void clkiln_rig_unref(clkiln_rig *harness);

/* Builds, checks and times a variant by the device's clock. reference is clkiln_search_reference's. A variant's failure
 * is its verdict; an error says that the harness can no longer work. */
CLKILN_API clkiln_status clkiln_rig_run(clkiln_rig *harness, clkiln_trial *trial, size_t reference,
                                        clkiln_error **error);

/* How the shape of a launch can differ from the one that was swept. A launch may be of several kinds at once. */
typedef enum clkiln_shape_kind {
    CLKILN_SHAPE_RAGGED, /* it has another size, which need not be a multiple of anything */
    CLKILN_SHAPE_TINY,   /* a side is less than half as long as it was */
    CLKILN_SHAPE_MIXED,  /* a side that equalled one of .over's no longer does, or one that equalled none has changed */
    CLKILN_SHAPE_OFFSET, /* a matrix is a view, with an offset or with gaps between its rows */
    CLKILN_SHAPE_KINDS
} clkiln_shape_kind;

/* "ragged", "tiny" and so on; NULL past the last. */
CLKILN_API const char *clkiln_shape_kind_name(clkiln_shape_kind kind);

/* The fastest variant of a search, on its way to being stored. It is timed beside its rival, the stored winner that
 * serves the swept shape. The better of the two is checked on each kind of shape, and is stored for those that it
 * passes. The struct holds no pointer, so each step may be taken in another process. */
typedef struct clkiln_winner {
    size_t variant;
    size_t references[2]; /* the variants that it must agree with on other shapes, or CLKILN_NO_VARIANT */
    /* Set it in a process that can be lost. Otherwise a kernel that casts pointers to wider types is not checked on
     * other shapes, since a misaligned row can crash it. */
    bool may_crash;
    size_t step; /* grows as steps are taken */
    bool is_stored;

    uint64_t rival_id;            /* 0 if there is no rival */
    clkiln_verdict rival_verdict; /* 0 if there is none, or it is the same variant */
    char rival_message[256];      /* why it is not ok */
    double rival_us, median_us;   /* side by side, if it is ok */
    bool is_rival_kept;           /* the variant was not faster by more than 1% */

    unsigned passed, failed;               /* 1 << kind for each; a kind that is in neither could not be checked */
    char reasons[CLKILN_SHAPE_KINDS][256]; /* for the kinds that were not passed */
} clkiln_winner;

/* False if no variant is ok. After a clkiln_sweep that stored, it gives the outcome; otherwise no step is taken yet. */
CLKILN_API bool clkiln_search_winner(clkiln_search *search, clkiln_winner *winner);
/* Call it until is_stored. After an error the harness can no longer work, but if the step has grown, a new harness may
 * go on.
 */
CLKILN_API clkiln_status clkiln_winner_take_step(clkiln_winner *winner, clkiln_rig *harness, clkiln_error **error);
/* For a caller whose other process crashed or hung in a step. False if the step is one that cannot be passed over. */
CLKILN_API bool clkiln_winner_fail_step(clkiln_winner *winner, clkiln_verdict verdict, const char *message);
/* Fails unless a winner can be stored in the context's binary path, and added to its recording if it makes one. It
 * needs no arguments in harness, and runs nothing. */
CLKILN_API clkiln_status clkiln_winner_check_store(clkiln_context *context, const clkiln_rig_desc *harness,
                                                   clkiln_error **error);

/* Searches to the end, and takes every step to store the winner. It fails before the search if no winner could be
 * stored. A shard stores nothing, and neither does a context whose cache mode is not on. */
CLKILN_API clkiln_search *clkiln_sweep(clkiln_context *context, const clkiln_rig_desc *harness,
                                       const clkiln_search_desc *search, clkiln_error **error);

/* Takes every step for a variant of the caller's choice, so a rival that it does not beat is kept. If harness has no
 * arguments nothing runs: the variant is stored for the shape of .over alone, and is refused if it has a rival.
 *
 * A winner belongs to a source, a kernel, the base options and a device. Eviction and pruning leave it alone. */
CLKILN_API clkiln_status clkiln_winner_store(clkiln_context *context, const clkiln_rig_desc *harness, size_t variant,
                                             clkiln_error **error);

/* Adds the winners of a KEY.tuned file to the context's binary path. Where two serve the same shapes, the cache's own
 * stays, unless the context has .cache_shared, as an installer's does. With check nothing is written, and
 * CLKILN_ERROR_NOT_FOUND says that the context's caches lack one. */
CLKILN_API clkiln_status clkiln_winners_import(clkiln_context *context, const char *path, bool check,
                                               clkiln_error **error);

/* The kernel of the winner that serves this launch, with its per_item and local written into launch. If none does, this
 * is clkiln_kernel_new, and launch keeps what it has. is_tuned may be NULL. It reads a file, so keep the kernel.
 *
 * A winner serves the shape that was swept. It also serves the kinds of shape that it passed, where .over is in the
 * same size class, which spans a factor of 4 in pixels, and no side is more than twice as long as it was. Give launch
 * its arguments, or only .over is looked at. clkiln_launch refuses the kernel on a kind that it did not pass.
 *
 * A winner of a space with .global serves only the shape that was swept, and replaces .over with its grid. A .global
 * that launch has is never changed, so only a winner with that very grid serves it. */
CLKILN_API clkiln_kernel *clkiln_kernel_new_tuned(clkiln_context *context, const char *name,
                                                  clkiln_program_source *source, const char *options,
                                                  clkiln_launch_desc *launch, bool *is_tuned, clkiln_error **error);
/* The same without building: options with the winner's after them, or NULL if none serves. They hold for this launch's
 * shape, so ask again for another. Free the text with clkiln_free. */
CLKILN_API char *clkiln_winner_options(clkiln_context *context, const char *name, clkiln_program_source *source,
                                       const char *options, clkiln_launch_desc *launch, clkiln_error **error);

CLKILN_END_DECLS
#endif
