/* As in Urbach and Wilkinson's algorithm, the extreme along each chord is found once for each pixel, from those along
 * shorter chords. A convex element has one chord in each row, and so costs its side. */
#include "ops/filters/element.h"

#include "base/scalar.h"
#include "ops/filters/sliding.h"

#include <clkiln/filters.h>
#include <stdlib.h>

enum {
    MAX_SPANS = 8,
    MAX_COLUMN_BYTES = 512, /* of a stencil's tiles, so that they fit a GPU's local memory */
    SPARE_ROWS = 8,         /* that such a tile has besides the window's */
    MAX_DIRECT_CHORD = 3,   /* up to here a stencil reads each pixel, which costs less than a partial */
    FEW_VIEWS = 4,
    MAX_VIEWS = 16
};

/* These two give the chords in the window's own coordinates, and return how many there are. */
static size_t trace_shape(clkiln_element shape, int width, int height, kiln_chord *chords)
{
    const int centre = width / 2, radius = height / 2;
    const double inverse = radius ? 1 / ((double)radius * radius) : 0;
    for (int y = 0; y < height; y++) {
        const int dy = y - radius;
        const int reach = shape == CLKILN_ELEMENT_CROSS
                              ? (dy ? 0 : centre)
                              : (int)lrint(centre * sqrt((radius * radius - dy * dy) * inverse));
        chords[y] = (kiln_chord){centre - reach, y, 2 * reach + (centre + reach < width)};
    }
    return (size_t)height;
}

static size_t trace_kernel(clkiln_value kernel, size_t width, kiln_chord *chords)
{
    size_t count = 0;
    for (size_t i = 0; i < kernel.count; i++) {
        if (kernel.numbers[i] == 0)
            continue;
        if (i % width == 0 || kernel.numbers[i - 1] == 0)
            chords[count++] = (kiln_chord){(int)(i % width), (int)(i / width), 0};
        chords[count - 1].length++;
    }
    return count;
}

static int compare_chords(const void *first, const void *second)
{
    const kiln_chord *a = first, *b = second;
    return a->length != b->length ? a->length - b->length : a->dx != b->dx ? a->dx - b->dx : a->dy - b->dy;
}

kiln_element kiln_element_param(const kiln_operation *op)
{
    kiln_element e = {kiln_window_param(op, false), 0, NULL};
    const size_t width = e.window.left + 1 + e.window.right, height = e.window.above + 1 + e.window.below;
    const clkiln_element shape = (clkiln_element)kiln_integer(op, "element");
    const clkiln_value kernel = kiln_list(op, "kernel");
    if (!kernel.count && shape == CLKILN_ELEMENT_RECTANGLE)
        return e;
    if (kernel.count && kernel.count != width * height)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID,
                        "the kernel has %zu numbers, and a size of %zu by %zu needs %zu", kernel.count, width, height,
                        width * height);
    e.chords = kiln_call_allocate(op->call, (kernel.count / 2 + height) * sizeof *e.chords);
    if (!e.chords)
        return e;
    e.count =
        kernel.count ? trace_kernel(kernel, width, e.chords) : trace_shape(shape, (int)width, (int)height, e.chords);
    if (!e.count)
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "the kernel has only zeros, and so covers no pixel");
    for (size_t i = 0; i < e.count; i++)
        e.chords[i].dx -= (int)e.window.left, e.chords[i].dy -= (int)e.window.above;
    qsort(e.chords, e.count, sizeof *e.chords, compare_chords);
    if (e.count == height && e.chords[0].length == (int)width)
        e.count = 0;
    return e;
}

static bool starts_span(const kiln_element *e, size_t i)
{
    return i == 0 || e->chords[i].dx != e->chords[i - 1].dx || e->chords[i].length != e->chords[i - 1].length;
}

static bool is_read_directly(const kiln_element *e)
{
    return e->chords[e->count - 1].length <= MAX_DIRECT_CHORD;
}

bool kiln_element_suits_stencil(const kiln_operation *op, const kiln_element *e)
{
    size_t spans = 0, rows = e->window.above + 1 + e->window.below + SPARE_ROWS;
    for (size_t i = 0; i < e->count; i++)
        spans += starts_span(e, i);
    return !kiln_should_slide(op->call, &e->window) && spans <= MAX_SPANS &&
           (spans + 1) * rows * kiln_scalars[op->depth].size <= MAX_COLUMN_BYTES;
}

static bool covers(const kiln_chord *chord, int dx)
{
    return dx >= chord->dx && dx < chord->dx + chord->length;
}

/* Each span's partial goes on from the one before, if it includes that. */
static void write_partials(kiln_builder *builder, const kiln_element *e, kiln_buffer *across, kiln_buffer *down)
{
    static const char *const names[MAX_SPANS] = {"h0", "h1", "h2", "h3", "h4", "h5", "h6", "h7"};
    const char *const *name = names;
    kiln_chord taken = {0};
    kiln_buffer_puts(across, "VALUE extreme;");
    for (size_t i = 0; i < e->count; i++) {
        const kiln_chord *chord = &e->chords[i];
        if (starts_span(e, i)) {
            name += i > 0;
            if (!i || !covers(chord, taken.dx) || !covers(chord, taken.dx + taken.length - 1)) {
                taken = (kiln_chord){chord->dx, 0, 1};
                kiln_buffer_printf(across, "extreme = a(%d);", taken.dx);
            }
            for (int dx = chord->dx; covers(chord, dx); dx++)
                if (!covers(&taken, dx))
                    kiln_buffer_printf(across, "TAKE(a(%d));", dx);
            kiln_buffer_printf(across, "%s = (T)extreme;", *name);
            kiln_builder_add(builder, (clkiln_operand)CLKILN_PARTIAL(*name, builder->op->depth));
            taken = *chord;
        }
        kiln_buffer_printf(down, "%s(%s(%d));", i ? "TAKE" : "VALUE extreme = ", *name, chord->dy);
    }
    builder->desc.params.cost = e->count;
}

static void write_direct_reads(kiln_builder *builder, const kiln_element *e, kiln_buffer *code)
{
    for (const kiln_chord *chord = e->chords; chord < e->chords + e->count; chord++)
        for (int dx = chord->dx; covers(chord, dx); dx++)
            kiln_buffer_printf(code, "%s(a(%d, %d));", builder->desc.params.cost++ ? "TAKE" : "VALUE extreme = ", dx,
                               chord->dy);
}

void kiln_builder_finish_element(kiln_builder *builder, const kiln_element *e, const char *finish)
{
    kiln_buffer across = {0}, down = {0};
    if (is_read_directly(e))
        write_direct_reads(builder, e, &down);
    else
        write_partials(builder, e, &across, &down);
    kiln_buffer_puts(&down, finish);
    kiln_buffer_check(&across, &builder->op->call->error);
    kiln_buffer_check(&down, &builder->op->call->error);
    builder->desc.code = down.data;
    kiln_builder_finish_stencil(builder, e->window, across.data);
    kiln_buffer_free(&across);
    kiln_buffer_free(&down);
}

/* Shifted views whose extreme goes to one matrix, as many in a launch as a map takes. */
typedef struct folder {
    const kiln_operation *op;
    bool is_max;
    clkiln_mat *out, *views[MAX_VIEWS];
    size_t count;
} folder;

/* Spare inputs repeat the last view, so that two programs serve every count. */
static void fold_views(folder *f)
{
    static const char *const names[MAX_VIEWS] = {"a",  "v1", "v2",  "v3",  "v4",  "v5",  "v6",  "v7",
                                                 "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15"};
    const size_t inputs = f->count <= FEW_VIEWS ? FEW_VIEWS : MAX_VIEWS;
    if (f->op->call->error)
        return;
    const kiln_operation step = kiln_step(f->op, f->views, &f->out);
    kiln_builder builder;
    kiln_builder_start(&builder, &step);
    kiln_builder_define(&builder, "IS_MAX", f->is_max);
    for (size_t i = 1; i < inputs; i++)
        kiln_builder_add(&builder,
                         (clkiln_operand)CLKILN_IN_LIST(names[i], &f->views[i < f->count ? i : f->count - 1]));
    builder.desc.code = inputs == FEW_VIEWS ? "(T)OF_FOUR(a, v1, v2, v3)"
                                            : "(T)OF_FOUR(OF_FOUR(a, v1, v2, v3), OF_FOUR(v4, v5, v6, v7),"
                                              "OF_FOUR(v8, v9, v10, v11), OF_FOUR(v12, v13, v14, v15))";
    kiln_builder_finish(&builder);
    f->views[0] = f->out, f->count = 1;
}

/* Each pixel of `runs` is the extreme of so many pixels from there on. The chord counts from its corner. */
static void add_chord(folder *f, clkiln_mat *runs, int run, kiln_chord chord)
{
    for (int done = 0; done < chord.length; done += run) {
        const int x = chord.dx + (done + run <= chord.length ? done : chord.length - run);
        if (f->count == MAX_VIEWS)
            fold_views(f);
        f->views[f->count++] =
            kiln_view(f->op->call, runs, (size_t)x, (size_t)chord.dy, clkiln_mat_cols(f->out), clkiln_mat_rows(f->out));
    }
}

static clkiln_mat *with_border(const kiln_operation *op, const kiln_window *w)
{
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    clkiln_mat *padded =
        kiln_aligned_temporary(op->call, w->above + shape.rows + w->below, w->left + shape.cols + w->right, shape.type);
    const kiln_operation step = kiln_step(op, op->inputs[0], &padded);
    kiln_builder builder;
    kiln_builder_start(&builder, &step);
    kiln_builder_add_scalar(&builder, "left", CLKILN_S32, (double)w->left);
    kiln_builder_add_scalar(&builder, "above", CLKILN_S32, (double)w->above);
    builder.desc.code = "a(col - left, row - above)";
    kiln_builder_finish_resample(&builder, kiln_border_of(op), CLKILN_NEAREST);
    return padded;
}

/* The runs grow whenever two of them no longer cover the next chord. */
void kiln_fold_chords(const kiln_operation *op, const kiln_element *e, bool is_max)
{
    folder result = {op, is_max, .out = *op->outputs[0]};
    if (!clkiln_mat_rows(result.out) || !clkiln_mat_cols(result.out))
        return;
    clkiln_mat *runs = with_border(op, &e->window);
    int run = 1;
    for (const kiln_chord *chord = e->chords; !op->call->error && chord < e->chords + e->count; chord++) {
        while (!op->call->error && chord->length > 2 * run) {
            const int longer = chord->length < FEW_VIEWS * run ? chord->length : FEW_VIEWS * run;
            folder grown = {op, is_max,
                            .out = kiln_aligned_temporary(op->call, clkiln_mat_rows(runs),
                                                          clkiln_mat_cols(runs) - (size_t)(longer - run),
                                                          clkiln_mat_type(runs))};
            add_chord(&grown, runs, run, (kiln_chord){0, 0, longer});
            fold_views(&grown);
            runs = grown.out, run = longer;
        }
        add_chord(&result, runs, run,
                  (kiln_chord){chord->dx + (int)e->window.left, chord->dy + (int)e->window.above, chord->length});
    }
    fold_views(&result);
}
