/* Whole pipelines as graphs, beside their separate calls and other libraries. Every contender's results are checked.
 *
 *   ROWS='^motion 1920.*queued'   picks rows by a regular expression
 *   PEERS='calls NPP'             picks from calls, NPP, UMat, Mat, Fluid, Halide, fuse-all and fuse-pointwise
 *   SIZE=ROWSxCOLS                replaces the usual sizes
 *   VIEW=1                        makes inputs and outputs views with odd offsets and steps
 *   EXPLAIN=1                     prints each graph's launches
 *   ONLY_COMPILE=1                with KEEP_CACHES, lets several processes fill the caches before one times
 */
#include "bench/pipelines.h"

#include "bench/rows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 7,
    SAMPLE_US = 3000,
    SIZES = 3,
    MAX_SCENES = 32
};

static const size_t sizes[SIZES][2] = {{480, 640}, {1080, 1920}, {2160, 3840}};
static const char *const modes[] = {"queued", "waited"};

/* Another library's outputs may differ by this share of their sum. NPP's Gaussians have other weights than ours. */
static const struct {
    const char *name;
    double tolerance;
    clkiln_fusion fusion;
} peers[] = {{"calls"},
             {"fuse-all", .fusion = CLKILN_FUSE_ALL},
             {"fuse-pointwise", .fusion = CLKILN_FUSE_POINTWISE},
             {"NPP", 0.1},
             {"UMat", 0.02},
             {"Mat", 0.02},
             {"Fluid", 0.05},
             {"Halide", 0.02}};

static struct ratios {
    double log_sum, lowest;
    int count;
} ratios[COUNT(modes)][COUNT(peers)][SIZES];

static int wrong_results;

bool is_chosen(const char *peer)
{
    const bool is_cpu = clkiln_device_get_type(clkiln_context_device(ctx)) == CLKILN_DEVICE_CPU;
    const char *usual = is_cpu ? "calls Mat Fluid Halide" : "calls NPP UMat";
    return strstr(text_of(" %s ", getenv("PEERS") ? getenv("PEERS") : usual), text_of(" %s ", peer));
}

size_t packed_size(const clkiln_mat *mat)
{
    return clkiln_mat_rows(mat) * clkiln_mat_cols(mat) * clkiln_type_size(clkiln_mat_type(mat));
}

clkiln_mat *make_picture(size_t rows, size_t cols, clkiln_type type, bool is_view)
{
    clkiln_mat *parent = clkiln_mat_new(
        ctx, CLKILN_MAT(.rows = rows + is_view, .cols = is_view ? (cols + 4) | 1 : cols, .type = type), &err);
    if (!is_view)
        return parent;
    clkiln_mat *view = clkiln_mat_view(parent, 2, 1, cols, rows, &err);
    clkiln_mat_unref(parent);
    return view;
}

clkiln_mat *draw_scene(const scene *what, size_t rows, size_t cols, bool is_view)
{
    clkiln_mat *mat = make_picture(rows, cols, what->type, is_view);
    check();
    const size_t channels = clkiln_type_channels(what->type);
    const clkiln_depth depth = clkiln_type_depth(what->type);
    void *pixels = malloc(packed_size(mat));
    for (size_t y = 0, i = 0; y < rows; y++) {
        for (size_t x = 0; x < cols; x++) {
            for (size_t channel = 0; channel < channels; channel++, i++) {
                const double value = what->value(x, y, channel);
                if (depth == CLKILN_F32)
                    ((float *)pixels)[i] = (float)value;
                else if (depth == CLKILN_U16)
                    ((uint16_t *)pixels)[i] = (uint16_t)value;
                else
                    ((uint8_t *)pixels)[i] = (uint8_t)value;
            }
        }
    }
    clkiln_mat_write(queue, mat, pixels, 0, &err);
    free(pixels);
    return mat;
}

void record_pipeline(own_pipeline *own, clkiln_fusion fusion)
{
    clkiln_mat *keep[CLKILN_MAX_OP_MATS], *given[CLKILN_MAX_OP_MATS];
    size_t count = 0;
    memcpy(given, own->outputs, sizeof given);
    clkiln_graph_begin(queue, &err);
    own->pipeline->calls(own->inputs, own->intermediates, own->outputs);
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++)
        if (own->outputs[i] != given[i])
            keep[count++] = own->outputs[i];
    own->graph = clkiln_graph_end(queue, CLKILN_GRAPH(.keep = keep, .keep_count = count, .fusion = fusion), &err);
    check();
}

double time_own(void *own, int frames, bool waits)
{
    own_pipeline *p = own;
    const double start = now_us();
    for (int i = 1; i <= frames; i++) {
        if (p->graph)
            clkiln_graph_run(queue, p->graph, NULL, &err);
        else
            p->pipeline->calls(p->inputs, p->intermediates, p->outputs);
        if (waits || i == frames)
            clkiln_queue_finish(queue, &err);
    }
    const double each = (now_us() - start) / frames;
    check();
    return each;
}

static void read_own(void *own, size_t output, void *pixels)
{
    clkiln_mat_read(queue, ((own_pipeline *)own)->outputs[output], pixels, 0, &err);
}

void release_own(void *own)
{
    own_pipeline *p = own;
    clkiln_graph_unref(p->graph);
    for (size_t i = 0; i < MAX_INTERMEDIATES; i++)
        clkiln_mat_unref(p->intermediates[i]);
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++)
        clkiln_mat_unref(p->outputs[i]);
}

static const pipeline_peer own_peer = {NULL, time_own, read_own, release_own};

/* Gives a pipeline outputs that are views, where those of the model are pictures. */
static void give_views(own_pipeline *own, const own_pipeline *model)
{
    for (size_t i = 0; getenv("VIEW") && i < CLKILN_MAX_OP_MATS && model->outputs[i]; i++) {
        clkiln_mat *old = own->outputs[i], *like = model->outputs[i];
        if (clkiln_mat_rows(like) == 1)
            continue;
        own->outputs[i] = make_picture(clkiln_mat_rows(like), clkiln_mat_cols(like), clkiln_mat_type(like), true);
        clkiln_mat_unref(old);
    }
}

typedef struct runner {
    const pipeline_peer *peer;
    void *call;
    int frames;
    bool waits;
} runner;

static double sample(void *state)
{
    runner *r = state;
    r->peer->time(r->call, 1, true);
    const double each = r->peer->time(r->call, r->frames, r->waits);
    r->frames = (int)fmin(fmax(SAMPLE_US / each, each < 500 ? 50 : 3), 500);
    return each;
}

/* The sum of the differences over the sum of the magnitudes that are wanted. */
static double difference(const clkiln_mat *like, const char *got, const char *wanted)
{
    enum {
        PART = 4096
    };
    const clkiln_type type = clkiln_mat_type(like);
    const size_t unit = clkiln_type_size(type) / clkiln_type_channels(type), count = packed_size(like) / unit;
    double a[PART], b[PART], differences = 0, magnitudes = 0;
    if (memcmp(got, wanted, count * unit) == 0)
        return 0;
    for (size_t done = 0; done < count; done += PART) {
        const size_t part = count - done < PART ? count - done : PART;
        clkiln_depth_convert(clkiln_type_depth(type), got + done * unit, CLKILN_F64, a, part, &err);
        clkiln_depth_convert(clkiln_type_depth(type), wanted + done * unit, CLKILN_F64, b, part, &err);
        for (size_t i = 0; i < part; i++) {
            differences += fabs(a[i] - b[i]);
            magnitudes += fabs(b[i]);
        }
    }
    return differences / magnitudes;
}

static void check_results(const char *title, const char *name, runner r, own_pipeline *calls, double tolerance)
{
    r.peer->time(r.call, 2, false);
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS && calls->outputs[i]; i++) {
        char *got = calloc(packed_size(calls->outputs[i]), 1), *wanted = calloc(packed_size(calls->outputs[i]), 1);
        r.peer->read(r.call, i, got);
        read_own(calls, i, wanted);
        const double share = difference(calls->outputs[i], got, wanted);
        const bool is_right = share <= tolerance;
        if (!is_right || (share > 0 && getenv("EXPLAIN")))
            printf("%s%s: output %zu of %s differs from the separate calls' by %.2g%%\n",
                   is_right ? "" : "WRONG: ", title, i + 1, name, 100 * share);
        wrong_results += !is_right;
        free(got);
        free(wanted);
    }
}

static runner start_graph(own_pipeline *own, const own_pipeline *calls, clkiln_fusion fusion)
{
    *own = (own_pipeline){calls->pipeline, calls->inputs};
    give_views(own, calls);
    record_pipeline(own, fusion);
    char *explanation = getenv("EXPLAIN") ? clkiln_graph_explain(own->graph, CLKILN_GRAPH_TEXT, &err) : NULL;
    fputs(explanation ? explanation : "", stdout);
    clkiln_free(explanation);
    return (runner){&own_peer, own};
}

/* Its call is NULL if it is left out. `room` is for a graph. */
static runner start_peer(size_t index, own_pipeline *calls, own_pipeline *room)
{
    const char *name = peers[index].name;
    if (!is_chosen(name))
        return (runner){NULL};
    if (!peers[index].tolerance)
        return peers[index].fusion ? start_graph(room, calls, peers[index].fusion) : (runner){&own_peer, calls};
    peer_task task = {calls->pipeline->name, .queue = queue};
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++) {
        task.input_count += (task.inputs[i] = calls->inputs[i]) != NULL;
        task.output_count += (task.outputs[i] = calls->outputs[i]) != NULL;
    }
    const pipeline_peer *peer = strcmp(name, "NPP") == 0 ? npp_symbol("npp_pipeline_peer") : &python_peers;
    return (runner){peer, peer ? peer->prepare(&task, name) : NULL};
}

static void time_row(const char *row, bool waits, runner *runners, size_t size)
{
    contender all[1 + COUNT(peers)];
    for (size_t i = 0; i < COUNT(all); i++) {
        runners[i].waits = waits;
        runners[i].frames = 3;
        all[i] = (contender){i ? peers[i - 1].name : "clkiln", runners[i].call ? sample : NULL, &runners[i]};
    }
    compare(row, getenv("ONLY_COMPILE") ? 1 : ROUNDS, all, COUNT(all));
    for (size_t i = 0; i < COUNT(peers); i++) {
        struct ratios *sum = &ratios[waits][i][size];
        const double ratio = last_ratio(peers[i].name);
        if (!isnan(ratio))
            *sum = (struct ratios){sum->log_sum + log(ratio), sum->count ? fmin(sum->lowest, ratio) : ratio,
                                   sum->count + 1};
    }
}

static void bench_pipeline(const pipeline *p, clkiln_mat *const *inputs, const char *title, size_t size)
{
    own_pipeline calls = {p, inputs}, graphs[1 + COUNT(peers)];
    time_own(&calls, 1, true);
    give_views(&calls, &calls);
    time_own(&calls, 1, true);
    runner runners[1 + COUNT(peers)];
    runners[0] = start_graph(graphs, &calls, CLKILN_FUSE_DEFAULT);
    check_results(title, "the graph", runners[0], &calls, p->tolerance);
    for (size_t i = 0; i < COUNT(peers); i++) {
        const runner r = runners[1 + i] = start_peer(i, &calls, &graphs[1 + i]);
        if (r.call && r.call != &calls)
            check_results(title, peers[i].name, r, &calls, fmax(peers[i].tolerance, p->tolerance));
    }
    for (size_t mode = 0; mode < COUNT(modes); mode++)
        if (is_wanted(text_of("%s %s", title, modes[mode])))
            time_row(text_of("%s %s", title, modes[mode]), mode, runners, size);
    for (size_t i = 0; i < COUNT(runners); i++)
        if (runners[i].call && runners[i].call != &calls)
            runners[i].peer->release(runners[i].call);
    release_own(&calls);
}

/* Pipelines share their scenes, which take longer to draw than to time. */
static void bench_size(size_t rows, size_t cols, size_t size)
{
    const scene *scenes[MAX_SCENES] = {NULL};
    clkiln_mat *drawn[MAX_SCENES] = {NULL};
    for (const pipeline *p = pipelines; p < pipelines + pipeline_count; p++) {
        const char *title = text_of("%s %zux%zu%s", p->name, cols, rows, getenv("VIEW") ? " view" : "");
        clkiln_mat *inputs[CLKILN_MAX_OP_MATS] = {NULL};
        if (!is_wanted(text_of("%s %s", title, modes[0])) && !is_wanted(text_of("%s %s", title, modes[1])))
            continue;
        for (size_t i = 0, at = 0; i < CLKILN_MAX_OP_MATS && p->inputs[i]; i++, at = 0) {
            while (at + 1 < MAX_SCENES && scenes[at] && scenes[at] != p->inputs[i])
                at++;
            if (scenes[at] != p->inputs[i])
                drawn[at] = draw_scene(scenes[at] = p->inputs[i], rows, cols, getenv("VIEW"));
            inputs[i] = drawn[at];
        }
        bench_pipeline(p, inputs, title, size);
    }
    for (size_t i = 0; i < MAX_SCENES; i++)
        clkiln_mat_unref(drawn[i]);
}

static void print_mean(const char *name, const struct ratios *sums, size_t first, size_t last)
{
    struct ratios all = {0, INFINITY, 0};
    for (const struct ratios *sum = sums + first; sum <= sums + last; sum++)
        if (sum->count)
            all = (struct ratios){all.log_sum + sum->log_sum, fmin(all.lowest, sum->lowest), all.count + sum->count};
    if (all.count)
        printf(" | %s %.2fx (%.2fx, %d rows)", name, exp(all.log_sum / all.count), all.lowest, all.count);
}

static void print_summary(const char *only_size)
{
    const char *heading = "Each peer's time over the graph's: the geometric mean, with the lowest ratio in brackets.\n";
    for (size_t mode = 0; mode < COUNT(modes); mode++) {
        for (size_t i = 0; i < COUNT(peers); i++) {
            const struct ratios *sums = ratios[mode][i];
            if (sums[0].count + sums[1].count + sums[2].count == 0)
                continue;
            printf("%s%-6s %-6s", heading, modes[mode], peers[i].name);
            heading = "";
            print_mean(only_size ? only_size : "640x480", sums, 0, 0);
            print_mean("1080p and 4K", sums, 1, 2);
            print_mean("4K alone", sums, 2, 2);
            putchar('\n');
        }
    }
}

void bench_pipelines(void)
{
    char *given = getenv("SIZE"), *rest = NULL;
    for (size_t i = 0; !given && i < SIZES; i++)
        bench_size(sizes[i][0], sizes[i][1], i);
    if (given) {
        const size_t rows = strtoul(given, &rest, 10);
        bench_size(rows, strtoul(rest + (*rest == 'x'), NULL, 10), 0);
    }
    stop_python_peers();
    print_summary(given);
    for (size_t i = 0; i < pipeline_count && !getenv("ONLY_COMPILE"); i++)
        bench_first_frames(&pipelines[i]);
    if (wrong_results)
        clkiln_error_set(CLKILN_ERROR_INVALID, "some results are wrong; see the lines that start with WRONG", &err);
    check();
}
