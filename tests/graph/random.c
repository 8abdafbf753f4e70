/* Random graphs give what their separate calls give.
 *
 * Integers must have the same bits, and so must every byte around a view. A float may differ, since a fused program may
 * contract other operations. Each step may add 32 epsilon of the largest magnitude that it reads or writes, times its
 * gain, and later steps multiply that by their gains. An integer that is rounded from such a float may differ by the
 * float's bound plus 1.
 *
 * GRAPH_SEEDS=FIRST-LAST replaces the usual seeds, SHAPE=cpu or gpu picks one shape of kernel, and after GRAPH_SECONDS
 * no further graph is started. With one seed, its graph is printed even if it passes.
 */
#include "graph/random.h"

#include <float.h>
#include <time.h>

enum {
    RUNS = 3, /* as recorded, with swaps, and as recorded again; each has new data */
    SWAPPED_RUN = 1,
    USUAL_GRAPHS = 4, /* in each shape; each costs a few seconds of compiling */
    MAX_FAILURES = 4
};

/* A set of the script's matrices. The buffer of a root holds it and the bytes around it. */
typedef struct matrices {
    clkiln_mat *mats[MAX_MATRICES], *buffers[MAX_MATRICES];
} matrices;

typedef struct outcome {
    const char *failure; /* or NULL */
    const char *explanation;
    bool is_fused, floats_differ;
} outcome;

static void release_matrices(matrices *set)
{
    for (int i = 0; i < MAX_MATRICES; i++) {
        clkiln_mat_unref(set->mats[i]);
        clkiln_mat_unref(set->buffers[i]);
    }
    *set = (matrices){{NULL}, {NULL}};
}

static size_t value_count(const clkiln_mat *mat)
{
    return clkiln_mat_rows(mat) * clkiln_mat_cols(mat) * clkiln_type_channels(clkiln_mat_type(mat));
}

static double *read_values(clkiln_mat *mat)
{
    double *values = calloc(value_count(mat) + 1, sizeof *values);
    clkiln_read_doubles(queue, mat, values, value_count(mat), &err);
    return values;
}

/* Small blocks of zeros, extremes and other levels with noise on them, so that neither a threshold nor an erosion
 * leaves a flat picture. No float is a NaN or a negative zero. */
static double value_at(uint32_t seed, clkiln_depth depth, size_t block, size_t index)
{
    const uint32_t level = mix(seed, block), noise = mix(seed + 1, index);
    if (level % 5 == 0 && noise % 16)
        return 0;
    if (is_float(clkiln_type_make(depth, 1)))
        return level % 256 - 40. + noise % 100003 / 2048.;
    if (level % 16 == 1)
        return noise % 2 ? lowest_of(depth) : highest_of(depth);
    const double small = level % 200 + noise % 56;
    return seed % 2
               ? small - (lowest_of(depth) < 0 ? 40 : 0)
               : lowest_of(depth) + floor((small + noise % 997 / 997.) / 256 * (highest_of(depth) - lowest_of(depth)));
}

/* The values that a root's buffer starts a run with. */
static double *first_values(const script *s, int root, int run, const clkiln_mat *buffer)
{
    const script_matrix *m = &s->matrices[root];
    const size_t count = value_count(buffer), channels = clkiln_type_channels(m->type);
    const size_t width = m->cols * channels + m->padding;
    const uint32_t seed = mix(s->seed, (uint64_t)root * RUNS + run);
    double *values = calloc(count + 1, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = value_at(seed, clkiln_type_depth(m->type),
                             (i / width / 3 << 24) + i % width / channels / 5 * 4 + i % width % channels, i);
    return values;
}

static void write_first_values(const script *s, int root, int run, clkiln_mat *buffer)
{
    double *values = first_values(s, root, run, buffer);
    void *bytes = calloc(value_count(buffer) + 1, sizeof(double));
    clkiln_depth_convert(CLKILN_F64, values, clkiln_type_depth(s->matrices[root].type), bytes, value_count(buffer),
                         &err);
    clkiln_mat_write(queue, buffer, bytes, 0, &err);
    free(bytes);
    free(values);
}

static void make_root(const script *s, int root, int run, matrices *set)
{
    const script_matrix *m = &s->matrices[root];
    const size_t channels = clkiln_type_channels(m->type), unit = clkiln_type_size(m->type) / channels;
    const size_t move = run == SWAPPED_RUN && m->is_swapped && m->is_moved;
    const size_t offset = m->offset + move, width = m->cols * channels + m->padding + move;
    clkiln_mat_desc desc = *CLKILN_MAT(.rows = m->rows, .cols = m->cols, .type = m->type);
    if (!offset && !m->padding) {
        set->mats[root] = clkiln_mat_ref(set->buffers[root] = clkiln_mat_new(ctx, &desc, &err));
        return;
    }
    set->buffers[root] = clkiln_mat_new(ctx,
                                        CLKILN_MAT(.rows = 1, .cols = offset + m->rows * width,
                                                   .type = clkiln_type_make(clkiln_type_depth(m->type), 1)),
                                        &err);
    desc.offset = offset * unit;
    desc.step = width * unit;
    set->mats[root] = clkiln_mat_reshape(set->buffers[root], &desc, &err);
}

static bool is_given(const script *s, int matrix)
{
    return s->matrices[matrix].origin == GIVEN && is_used(s, matrix);
}

static bool is_alias(const script *s, int matrix, int run)
{
    return run == SWAPPED_RUN && matrix == s->alias && is_given(s, matrix) && is_given(s, s->aliased);
}

/* Whether a run's results include this root. */
static bool is_result(const script *s, int root)
{
    bool is_kept = false;
    for (int i = root; i < s->matrix_count; i++)
        is_kept |= s->matrices[i].root == root && s->matrices[i].is_kept && is_used(s, i);
    return is_kept || is_given(s, root);
}

/* NULL for a matrix that its step has still to make. */
static clkiln_mat *mat_of(const script *s, int index, matrices *set)
{
    if (index == NONE)
        return NULL;
    const script_matrix *m = &s->matrices[index];
    if (!set->mats[index] && m->origin == BLANK)
        make_root(s, index, 0, set);
    else if (!set->mats[index] && m->root != index)
        set->mats[index] = (m->origin == VIEW ? clkiln_mat_view : clkiln_mat_view_in_parent)(
            mat_of(s, m->parent, set), m->x, m->y, m->cols, m->rows, &err);
    return set->mats[index];
}

static void play_step(const script *s, const script_step *step, int run, matrices *set)
{
    clkiln_mat *slots[MAX_OPERANDS];
    const size_t count = strlen(step->letters);
    for (size_t i = 0; i < count; i++)
        slots[i] = mat_of(s, step->matrices[i], set);
    call_step(step, run == SWAPPED_RUN ? step->second_k : step->k, slots, mat_of(s, step->mask, set), NULL);
    for (size_t i = 0; i < count; i++)
        if (!set->mats[step->matrices[i]])
            set->buffers[step->matrices[i]] = clkiln_mat_ref(set->mats[step->matrices[i]] = slots[i]);
}

static double largest_magnitude(const script *s, const script_step *step, const matrices *set)
{
    double largest = 256; /* what scalars and constant borders may bring */
    for (size_t i = 0; step->rounds && step->letters[i]; i++) {
        clkiln_mat *buffer = set->buffers[s->matrices[step->matrices[i]].root];
        double *values = buffer ? read_values(buffer) : NULL;
        for (size_t j = 0; values && j < value_count(buffer); j++)
            largest = fmax(largest, fabs(values[j]));
        free(values);
    }
    return largest;
}

/* Also gives each root the bound on its error. */
static void make_separate_calls(const script *s, int run, matrices *set, double *bounds)
{
    for (int i = 0; i < s->matrix_count; i++) {
        if (is_alias(s, i, run)) {
            set->mats[i] = clkiln_mat_ref(set->mats[s->aliased]);
        } else if (is_given(s, i)) {
            make_root(s, i, run, set);
            write_first_values(s, i, run, set->buffers[i]);
        }
    }
    for (const script_step *step = s->steps; step < s->steps + s->step_count && !err; step++) {
        if (!step->kind)
            continue;
        const double before = largest_magnitude(s, step, set);
        play_step(s, step, run, set);
        const double largest = fmax(before, largest_magnitude(s, step, set));
        double inherited = 0, epsilon = DBL_EPSILON;
        for (size_t i = 0; step->letters[i]; i++) {
            const script_matrix *m = &s->matrices[step->matrices[i]];
            inherited = is_output(step->letters[i]) ? inherited : fmax(inherited, bounds[m->root]);
            epsilon = fmax(epsilon, epsilon_of(clkiln_type_depth(m->type)));
        }
        const double bound = step->kind->gain * (inherited + (step->rounds ? 32 * epsilon * largest : 0));
        for (size_t i = 0; step->letters[i]; i++) {
            const script_matrix *m = &s->matrices[step->matrices[i]];
            if (is_output(step->letters[i]))
                bounds[m->root] = fmax(bounds[m->root], bound + (bound > 0 && !is_float(m->type)));
        }
    }
}

static clkiln_graph *record(const script *s, clkiln_fusion fusion, const clkiln_preparation *prepare, matrices *set)
{
    clkiln_mat *keep[MAX_MATRICES];
    size_t keep_count = 0;
    for (int i = 0; i < s->matrix_count; i++)
        if (is_given(s, i))
            make_root(s, i, 0, set);
    clkiln_graph_begin(queue, &err);
    for (const script_step *step = s->steps; step < s->steps + s->step_count && !err; step++)
        if (step->kind)
            play_step(s, step, 0, set);
    for (int i = 0; i < s->matrix_count; i++)
        if (s->matrices[i].is_kept && is_used(s, i))
            keep[keep_count++] = set->mats[i];
    return clkiln_graph_end(
        queue, CLKILN_GRAPH(.keep = keep, .keep_count = keep_count, .fusion = fusion, .prepare = prepare), &err);
}

/* Makes the matrices that take the recorded ones' places, and returns the number of swaps. */
static size_t make_swaps(const script *s, const matrices *recorded, matrices *others, clkiln_swap *swaps)
{
    size_t count = 0, number = 0;
    for (int i = 0; i < s->matrix_count; i++) {
        if (is_alias(s, i, SWAPPED_RUN))
            others->mats[i] = clkiln_mat_ref((others->mats[s->aliased] ? others : recorded)->mats[s->aliased]);
        else if (s->matrices[i].is_swapped && is_result(s, i))
            make_root(s, i, SWAPPED_RUN, others);
        if (others->mats[i])
            swaps[count++] = (clkiln_swap)CLKILN_SWAP(recorded->mats[i], others->mats[i]);
    }
    for (const script_step *step = s->steps; step < s->steps + s->step_count; step++) {
        number += step->kind != NULL;
        if (step->kind && step->second_k != step->k)
            swaps[count++] =
                (clkiln_swap){.step = number, .name = scalar_name(step), .values = &step->second_k, .value_count = 1};
    }
    return count;
}

/* `mat` is the part of the buffer that may differ by the bound. */
static void compare_buffer(const char *what, clkiln_mat *buffer, const clkiln_mat *mat, const double *wanted,
                           double bound, outcome *result)
{
    const clkiln_type type = clkiln_mat_type(mat);
    const size_t channels = clkiln_type_channels(type), unit = clkiln_type_size(type) / channels;
    const long offset = buffer == mat ? 0 : (long)(clkiln_mat_offset(mat) / unit);
    const long width = (long)(buffer == mat ? clkiln_mat_cols(mat) * channels : clkiln_mat_step(mat) / unit);
    double *got = read_values(buffer);
    const char *first = NULL;
    size_t wrong = 0;
    for (long i = 0; i < (long)value_count(buffer) && !err; i++) {
        if (got[i] == wanted[i])
            continue;
        const long row = (i - offset) / width, col = (i - offset) % width / (long)channels;
        const bool is_inside = i >= offset && col < (long)clkiln_mat_cols(mat);
        if (is_inside && fabs(got[i] - wanted[i]) <= bound)
            result->floats_differ = true;
        else if (wrong++ == 0)
            first = text_of("%s row %ld, col %ld, channel %ld it is %.9g, and must be %.9g (within %g)",
                            is_inside ? "at" : "outside the matrix, at", row, col,
                            (i - offset) % width % (long)channels, got[i], wanted[i], is_inside ? bound : 0);
    }
    if (wrong && !result->failure)
        result->failure = text_of("%s has %zu wrong values; %s", what, wrong, first);
    free(got);
}

static void check_run(const script *s, int run, clkiln_graph *graph, const matrices *recorded, outcome *result)
{
    static matrices others, separate;
    static clkiln_swap swaps[MAX_MATRICES + MAX_STEPS];
    double bounds[MAX_MATRICES] = {0}, *untouched[MAX_MATRICES] = {NULL};
    const size_t swap_count = run == SWAPPED_RUN ? make_swaps(s, recorded, &others, swaps) : 0;
    /* Kept matrices get values too, so that those of an earlier run cannot pass for results. */
    for (int i = 0; i < s->matrix_count && !err; i++) {
        if (!is_result(s, i))
            continue;
        if (others.mats[i])
            untouched[i] = read_values(recorded->buffers[i]);
        if (!is_alias(s, i, run))
            write_first_values(s, i, run, (others.mats[i] ? &others : recorded)->buffers[i]);
    }
    clkiln_graph_run(queue, graph, CLKILN_RUN(.swaps = swaps, .swap_count = swap_count), &err);
    make_separate_calls(s, run, &separate, bounds);
    for (int i = 0; i < s->matrix_count; i++) {
        if (!err && untouched[i])
            compare_buffer(text_of("in run %d, the m%d that was swapped out", run + 1, i), recorded->buffers[i],
                           recorded->mats[i], untouched[i], 0, result);
        free(untouched[i]);
        if (err || !is_result(s, i) || is_alias(s, i, run))
            continue;
        const matrices *written = others.mats[i] ? &others : recorded;
        double *wanted = read_values(separate.buffers[i]);
        compare_buffer(text_of("in run %d, m%d", run + 1, i), written->buffers[i], written->mats[i], wanted, bounds[i],
                       result);
        free(wanted);
    }
    release_matrices(&others);
    release_matrices(&separate);
}

static size_t count_unfused_launches(const script *s)
{
    static matrices set;
    clkiln_graph *graph = record(s, CLKILN_FUSE_NOTHING, &shapes_only, &set);
    const size_t count = graph ? clkiln_graph_count(graph, CLKILN_GRAPH_LAUNCHES) : 0;
    clkiln_graph_unref(graph);
    release_matrices(&set);
    return count;
}

static outcome try_script(const script *s)
{
    static matrices recorded;
    outcome result = {.explanation = ""};
    *warnings = '\0';
    clkiln_graph *graph = record(s, s->fusion, NULL, &recorded);
    result.is_fused = graph && clkiln_graph_count(graph, CLKILN_GRAPH_LAUNCHES) < count_unfused_launches(s);
    for (int run = 0; run < RUNS && !err && !result.failure; run++) {
        check_run(s, run, graph, &recorded, &result);
        char *explanation = clkiln_graph_explain(graph, CLKILN_GRAPH_TEXT, NULL);
        result.explanation = text_of("%s", explanation ? explanation : "");
        clkiln_free(explanation);
        if (strstr(result.explanation, "did not build") || *warnings)
            result.failure =
                text_of("in run %d, a program did not build, or the library warned\n%s", run + 1, warnings);
    }
    if (err)
        result.failure = text_of("a call failed: %s", clkiln_error_message(err));
    clkiln_error_free(err);
    err = NULL;
    clkiln_graph_unref(graph);
    release_matrices(&recorded);
    return result;
}

static void print_outcome(const char *title, const script *s, outcome result)
{
    printf("%s: %s\n", title, result.failure ? result.failure : "it passes");
    print_script(s);
    puts(result.explanation);
    fflush(stdout);
}

/* Drops each step without which the script still fails. */
static void print_shrunk(const script *failing, outcome result)
{
    static script smallest, smaller;
    smallest = *failing;
    for (int i = failing->step_count - 1, left = failing->step_count; i >= 0 && left > 1; i--) {
        smaller = smallest;
        drop_step(&smaller, i);
        const outcome tried = try_script(&smaller);
        if (tried.failure)
            smallest = smaller, result = tried, left--;
    }
    print_outcome("With fewer steps", &smallest, result);
}

static void check_seeds(int shape, unsigned first, unsigned last)
{
    static script s;
    const char *seconds = getenv("GRAPH_SECONDS"), *shape_name = shape ? "gpu" : "cpu";
    const time_t start = time(NULL);
    unsigned seed = first, fused = 0, inexact = 0, failures = 0;
    for (; seed <= last && failures < MAX_FAILURES; seed++) {
        if (seconds && difftime(time(NULL), start) >= strtod(seconds, NULL))
            break;
        /* The log of a crash ends with this line. */
        const char *title = text_of("GRAPH_SEEDS=%u SHAPE=%s", seed, shape_name);
        puts(title);
        fflush(stdout);
        generate_script(&s, seed, shape);
        const outcome result = try_script(&s);
        fused += result.is_fused;
        inexact += result.floats_differ;
        if (result.failure || first == last)
            print_outcome(result.failure ? text_of("FAILED %s", title) : title, &s, result);
        if (result.failure && failures++ == 0)
            print_shrunk(&s, result);
    }
    printf("Of %u graphs on %s in the %s shape, %u fused, %u had floats that differ within the bound, and %u failed.\n",
           seed - first, clkiln_device_name(clkiln_context_device(ctx)), shape_name, fused, inexact, failures);
    fflush(stdout);
    ck_assert_msg(failures == 0, "%u graphs failed, and are printed above", failures);
    /* About five in six have something to fuse. A few that were not chosen for that may have nothing by chance. */
    if (seed - first >= 12 || !getenv("GRAPH_SEEDS"))
        ck_assert_msg(fused * 2 >= seed - first, "only %u of %u graphs fused", fused, seed - first);
}

TEST_CASES(random_graphs_match_their_separate_calls, "oclgrind", 2)
{
    const char *only_shape = getenv("SHAPE");
    char *seeds = getenv("GRAPH_SEEDS");
    if (only_shape && (*only_shape == 'g') != _i)
        return;
    skip_unless(_i || device_is(CLKILN_DEVICE_CPU), "a GPU has no stack for the CPU's shape");
    use_shape(_i);
    /* The simulator's device is of every type. */
    setenv("CLKILN_KERNEL_SHAPE", _i ? "gpu" : "cpu", 1);
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_OFF));
    /* The usual seeds include several tiles, views and swaps that need another plan. */
    const unsigned usual = is_simulated() ? FIRST_TINY_SEED + _i * USUAL_GRAPHS : _i ? 15 : 1;
    const unsigned first = seeds ? strtoul(seeds, &seeds, 10) : usual;
    check_seeds(_i, first, !seeds ? first + USUAL_GRAPHS - 1 : *seeds == '-' ? strtoul(seeds + 1, NULL, 10) : first);
}
