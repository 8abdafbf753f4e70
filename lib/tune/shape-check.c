/* Nothing that the caller gave says what is right on another shape. So a winner must agree there with other variants,
 * and, since those may share its fault, must also write nothing outside its outputs and leave no gap in them. */
#include "tune/shape-check.h"

#include "base/scalar.h"
#include "tune/test-shape.h"

#include <stdlib.h>

#define NOWHERE SIZE_MAX

typedef struct sizes {
    clkiln_shape_kind kind;
    kiln_side_change sides[KILN_AXES];
} sizes;

/* The ragged ones reach the shortest and the longest side that such a winner serves. */
static const sizes all_sizes[] = {
    {CLKILN_SHAPE_RAGGED, {KILN_ONE_LESS, KILN_ONE_LESS, KILN_ONE_LESS}},
    {CLKILN_SHAPE_RAGGED, {KILN_HALVED, KILN_HALVED, KILN_DOUBLED}},
    {CLKILN_SHAPE_RAGGED, {KILN_SAME, KILN_DOUBLED, KILN_HALVED}},
    {CLKILN_SHAPE_RAGGED, {KILN_DOUBLED, KILN_TWO_MORE, KILN_TWO_MORE}},
    {CLKILN_SHAPE_RAGGED, {KILN_SAME, KILN_ROUNDED, KILN_ROUNDED}},
    {CLKILN_SHAPE_TINY, {KILN_TO_FEW, KILN_TO_FEW, KILN_TO_FEW}},
    {CLKILN_SHAPE_TINY, {KILN_TO_ONE, KILN_TO_ONE, KILN_TO_ONE}},
    {CLKILN_SHAPE_TINY, {KILN_TO_ONE, KILN_TO_ONE, KILN_ONE_LESS}},
    {CLKILN_SHAPE_TINY, {KILN_TO_ONE, KILN_ONE_LESS, KILN_TO_ONE}},
};

typedef struct checker {
    const kiln_shape_check *check;
    bool is_filled[KILN_MAX_SHAPE_ARGS]; /* for each guarded buffer: on the swept shape the winner wrote all of it */
    kiln_buffer *message;
    clkiln_error **error;
} checker;

/* A matrix's packed pixels before and after a run. */
typedef struct change {
    unsigned char *before, *after[2];
} change;

static unsigned char *read_pixels(const clkiln_rig *harness, const kiln_guarded_buffer *s, clkiln_error **error)
{
    unsigned char *pixels = s->is_written ? malloc(kiln_pixel_bytes(&s->view->layout)) : NULL;
    if (pixels)
        clkiln_mat_read(harness->queue, s->view, pixels, 0, error);
    else if (s->is_written)
        kiln_raise_memory(error);
    return pixels;
}

static size_t value_size(const kiln_guarded_buffer *s)
{
    return kiln_scalars[kiln_value_depth(&s->view->layout)].size;
}

static void flip_a_bit_of_each_value(const kiln_guarded_buffer *s, unsigned char *pixels)
{
    for (size_t at = 0, size = value_size(s); at < kiln_pixel_bytes(&s->view->layout); at += size)
        pixels[at] ^= 1;
}

/* The first byte of a value that both runs left as it was, or NOWHERE. */
static size_t first_gap(const kiln_guarded_buffer *s, const change *c)
{
    size_t size = value_size(s);
    for (size_t at = 0; c->before && at < kiln_pixel_bytes(&s->view->layout); at += size)
        if (c->after[1][at] == c->before[at] && c->after[0][at] == (c->before[at] ^ 1) &&
            memcmp(c->after[0] + at + 1, c->before + at + 1, size - 1) == 0 &&
            memcmp(c->after[1] + at + 1, c->before + at + 1, size - 1) == 0)
            return at;
    return NOWHERE;
}

/* A value may be written with what it held, so the variant runs twice, from contents that differ in every value. */
static void find_gaps(clkiln_rig *harness, const clkiln_variant *variant, size_t *gaps, clkiln_error **error)
{
    change changes[KILN_MAX_SHAPE_ARGS] = {{0}};
    size_t count = harness->buffer_count;
    for (size_t run = 0; run < 2; run++) {
        kiln_harness_restore(harness, false, error);
        for (size_t i = 0; run == 1 && i < count; i++) {
            changes[i].before = read_pixels(harness, &harness->buffers[i], error);
            if (changes[i].before && !*error) {
                flip_a_bit_of_each_value(&harness->buffers[i], changes[i].before);
                clkiln_mat_write(harness->queue, harness->buffers[i].view, changes[i].before, 0, error);
            }
        }
        kiln_harness_launch(harness, variant, error);
        for (size_t i = 0; i < count; i++)
            changes[i].after[run] = read_pixels(harness, &harness->buffers[i], error);
    }
    for (size_t i = 0; i < count; i++) {
        gaps[i] = *error ? NOWHERE : first_gap(&harness->buffers[i], &changes[i]);
        free(changes[i].before);
        free(changes[i].after[0]);
        free(changes[i].after[1]);
    }
}

/* Whether a variant is right on a harness, by its reference if it has one. If not, fault says why. */
static bool is_right(const checker *c, clkiln_rig *harness, const clkiln_variant *variant, kiln_buffer *fault)
{
    clkiln_trial trial = {0};
    size_t gaps[KILN_MAX_SHAPE_ARGS] = {0};
    if (kiln_harness_try(harness, variant, false, &trial, c->error) != CLKILN_OK ||
        trial.verdict != CLKILN_VERDICT_OK) {
        kiln_buffer_puts(fault, trial.message);
        return false;
    }
    find_gaps(harness, variant, gaps, c->error);
    for (size_t i = 0; i < harness->buffer_count; i++) {
        const kiln_layout *layout = &harness->buffers[i].view->layout;
        if (!c->is_filled[i] || gaps[i] == NOWHERE)
            continue;
        kiln_buffer_printf(fault, "argument %zu, at row %zu, col %zu, was not written",
                           harness->buffers[i].argument + 1, gaps[i] / kiln_row_bytes(layout) % layout->rows,
                           gaps[i] % kiln_row_bytes(layout) / layout->pixel_size);
        return false;
    }
    return !*c->error;
}

static void check_winner(const checker *c, clkiln_rig *harness)
{
    kiln_buffer fault = {0};
    if (harness && !is_right(c, harness, c->check->winner, &fault)) {
        const size_t *grid = harness->desc.at_least;
        if (harness->over)
            kiln_buffer_printf(c->message, "on %s", kiln_layout_name(&harness->over->layout).text);
        for (size_t axis = 0; axis < 3 && grid[axis]; axis++)
            kiln_buffer_printf(c->message, "%s%zu", axis ? "x" : "on a grid of at least ", grid[axis]);
        kiln_buffer_printf(c->message, ", %s", kiln_buffer_text(&fault));
    }
    kiln_buffer_free(&fault);
}

/* A reference that itself writes outside its outputs on this shape, or leaves a gap, is skipped. */
static void check_against_references(const checker *c, const kiln_test_shape *shape)
{
    clkiln_rig *harness = kiln_harness_for_shape(c->check->harness, shape, c->error);
    bool is_checked = false;
    for (size_t i = 0; harness && !c->message->size && i < KILN_COUNT(c->check->references); i++) {
        kiln_buffer fault = {0};
        if (c->check->references[i] && is_right(c, harness, c->check->references[i], &fault)) {
            check_winner(c, harness);
            is_checked = true;
        }
        kiln_harness_forget_reference(harness);
        kiln_buffer_free(&fault);
    }
    if (!is_checked)
        check_winner(c, harness);
    clkiln_rig_unref(harness);
}

/* Views must give what packed matrices with the same pixels do. */
static void check_views(const checker *c, kiln_test_shape shape)
{
    const void *expected[KILN_MAX_SHAPE_ARGS] = {NULL};
    clkiln_rig *packed = kiln_harness_for_shape(c->check->harness, &shape, c->error);
    check_winner(c, packed);
    if (packed && !c->message->size) {
        for (size_t i = 0; i < packed->buffer_count; i++)
            expected[packed->buffers[i].argument] = packed->buffers[i].reference;
        shape.is_offset = true;
        shape.expected = expected;
        clkiln_rig *views = kiln_harness_for_shape(c->check->harness, &shape, c->error);
        check_winner(c, views);
        clkiln_rig_unref(views);
    }
    clkiln_rig_unref(packed);
}

/* Mixed and offset shapes are tried in the sizes that the winner has passed. */
static void check_sizes(const checker *c, clkiln_shape_kind kind, const sizes *s)
{
    kiln_test_shape shape = {.is_mixed = kind == CLKILN_SHAPE_MIXED};
    memcpy(shape.sides, s->sides, sizeof shape.sides);
    bool has_passed = c->check->passed & 1U << s->kind;
    if (kind == s->kind || (kind == CLKILN_SHAPE_MIXED && has_passed))
        check_against_references(c, &shape);
    else if (kind == CLKILN_SHAPE_OFFSET && has_passed)
        check_views(c, shape);
}

clkiln_status kiln_check_shape_kind(const kiln_shape_check *check, clkiln_shape_kind kind, kiln_buffer *message,
                                    clkiln_error **error)
{
    checker c = {.check = check, .message = message, .error = error};
    size_t gaps[KILN_MAX_SHAPE_ARGS] = {0};
    find_gaps(check->harness, check->winner, gaps, error);
    for (size_t i = 0; i < check->harness->buffer_count; i++)
        c.is_filled[i] = gaps[i] == NOWHERE;
    if (kind == CLKILN_SHAPE_OFFSET)
        check_views(&c, (kiln_test_shape){.sides = {KILN_SAME, KILN_SAME, KILN_SAME}});
    for (size_t i = 0; !*error && !message->size && i < KILN_COUNT(all_sizes); i++)
        check_sizes(&c, kind, &all_sizes[i]);
    kiln_buffer_check(message, error);
    return kiln_stuck(error);
}
