/* Nothing that the caller gave says what is right on another shape. So a winner must agree there with other variants,
 * and, since those may share its fault, must also write nothing outside its outputs and leave no gap in them. */
#include "tune/check.h"

#include "base/scalar.h"
#include "tune/resize.h"

#include <stdlib.h>

#define NOWHERE SIZE_MAX

typedef struct sizes {
    clkiln_shape_kind kind;
    kiln_resizing sides[KILN_AXES];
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
    const kiln_check *check;
    bool is_filled[KILN_MAX_SHAPE_ARGS]; /* for each specimen: on the swept shape the winner wrote all of it */
    kiln_buffer *message;
    clkiln_error **error;
} checker;

/* A matrix's packed pixels before and after a run. */
typedef struct change {
    unsigned char *before, *after[2];
} change;

static unsigned char *read_pixels(const clkiln_rig *rig, const kiln_specimen *s, clkiln_error **error)
{
    unsigned char *pixels = s->is_written ? malloc(kiln_pixel_bytes(&s->view->layout)) : NULL;
    if (pixels)
        clkiln_mat_read(rig->queue, s->view, pixels, 0, error);
    else if (s->is_written)
        kiln_raise_memory(error);
    return pixels;
}

static size_t value_size(const kiln_specimen *s)
{
    return kiln_scalars[clkiln_type_depth(s->view->layout.type)].size;
}

static void flip_a_bit_of_each_value(const kiln_specimen *s, unsigned char *pixels)
{
    for (size_t at = 0, size = value_size(s); at < kiln_pixel_bytes(&s->view->layout); at += size)
        pixels[at] ^= 1;
}

/* The first byte of a value that both runs left as it was, or NOWHERE. */
static size_t first_gap(const kiln_specimen *s, const change *c)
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
static void find_gaps(clkiln_rig *rig, const clkiln_variant *variant, size_t *gaps, clkiln_error **error)
{
    change changes[KILN_MAX_SHAPE_ARGS] = {{0}};
    size_t count = rig->specimen_count;
    for (size_t run = 0; run < 2; run++) {
        kiln_rig_restore(rig, false, error);
        for (size_t i = 0; run == 1 && i < count; i++) {
            changes[i].before = read_pixels(rig, &rig->specimens[i], error);
            if (changes[i].before && !*error) {
                flip_a_bit_of_each_value(&rig->specimens[i], changes[i].before);
                clkiln_mat_write(rig->queue, rig->specimens[i].view, changes[i].before, 0, error);
            }
        }
        kiln_rig_launch(rig, variant, error);
        for (size_t i = 0; i < count; i++)
            changes[i].after[run] = read_pixels(rig, &rig->specimens[i], error);
    }
    for (size_t i = 0; i < count; i++) {
        gaps[i] = *error ? NOWHERE : first_gap(&rig->specimens[i], &changes[i]);
        free(changes[i].before);
        free(changes[i].after[0]);
        free(changes[i].after[1]);
    }
}

/* Whether a variant is right on a rig, by its reference if it has one. If not, fault says why. */
static bool is_right(const checker *c, clkiln_rig *rig, const clkiln_variant *variant, kiln_buffer *fault)
{
    clkiln_trial trial = {0};
    size_t gaps[KILN_MAX_SHAPE_ARGS] = {0};
    if (kiln_rig_try(rig, variant, false, &trial, c->error) != CLKILN_OK || trial.verdict != CLKILN_VERDICT_OK) {
        kiln_buffer_puts(fault, trial.message);
        return false;
    }
    find_gaps(rig, variant, gaps, c->error);
    for (size_t i = 0; i < rig->specimen_count; i++) {
        const kiln_layout *layout = &rig->specimens[i].view->layout;
        if (!c->is_filled[i] || gaps[i] == NOWHERE)
            continue;
        kiln_buffer_printf(fault, "argument %zu, at row %zu, col %zu, was not written", rig->specimens[i].argument + 1,
                           gaps[i] / kiln_row_bytes(layout) % layout->rows,
                           gaps[i] % kiln_row_bytes(layout) / layout->pixel_size);
        return false;
    }
    return !*c->error;
}

static void check_winner(const checker *c, clkiln_rig *rig)
{
    kiln_buffer fault = {0};
    if (rig && !is_right(c, rig, c->check->winner, &fault))
        kiln_buffer_printf(c->message, "on %s, %s", kiln_layout_name(&rig->over->layout).text,
                           kiln_buffer_text(&fault));
    kiln_buffer_free(&fault);
}

/* A reference that is plainly wrong on this shape has no say. */
static void check_against_references(const checker *c, const kiln_resize *resize)
{
    clkiln_rig *rig = kiln_rig_resize(c->check->rig, resize, c->error);
    bool is_checked = false;
    for (size_t i = 0; rig && !c->message->size && i < KILN_COUNT(c->check->references); i++) {
        kiln_buffer fault = {0};
        if (c->check->references[i] && is_right(c, rig, c->check->references[i], &fault)) {
            check_winner(c, rig);
            is_checked = true;
        }
        kiln_rig_forget_reference(rig);
        kiln_buffer_free(&fault);
    }
    if (!is_checked)
        check_winner(c, rig);
    clkiln_rig_unref(rig);
}

/* Views must give what packed matrices with the same pixels do. */
static void check_views(const checker *c, kiln_resize resize)
{
    const void *expected[KILN_MAX_SHAPE_ARGS] = {NULL};
    clkiln_rig *packed = kiln_rig_resize(c->check->rig, &resize, c->error);
    check_winner(c, packed);
    if (packed && !c->message->size) {
        for (size_t i = 0; i < packed->specimen_count; i++)
            expected[packed->specimens[i].argument] = packed->specimens[i].reference;
        resize.is_offset = true;
        resize.expected = expected;
        clkiln_rig *views = kiln_rig_resize(c->check->rig, &resize, c->error);
        check_winner(c, views);
        clkiln_rig_unref(views);
    }
    clkiln_rig_unref(packed);
}

/* Mixed and offset shapes are tried in the sizes that the winner has passed. */
static void check_sizes(const checker *c, clkiln_shape_kind kind, const sizes *s)
{
    kiln_resize resize = {.is_mixed = kind == CLKILN_SHAPE_MIXED};
    memcpy(resize.sides, s->sides, sizeof resize.sides);
    bool has_passed = c->check->passed & 1U << s->kind;
    if (kind == s->kind || (kind == CLKILN_SHAPE_MIXED && has_passed))
        check_against_references(c, &resize);
    else if (kind == CLKILN_SHAPE_OFFSET && has_passed)
        check_views(c, resize);
}

clkiln_status kiln_check_kind(const kiln_check *check, clkiln_shape_kind kind, kiln_buffer *message,
                              clkiln_error **error)
{
    clkiln_error *trouble = NULL;
    checker c = {.check = check, .message = message, .error = &trouble};
    size_t gaps[KILN_MAX_SHAPE_ARGS] = {0};
    find_gaps(check->rig, check->winner, gaps, &trouble);
    for (size_t i = 0; i < check->rig->specimen_count; i++)
        c.is_filled[i] = gaps[i] == NOWHERE;
    if (kind == CLKILN_SHAPE_OFFSET)
        check_views(&c, (kiln_resize){.sides = {KILN_SAME, KILN_SAME, KILN_SAME}});
    for (size_t i = 0; !trouble && !message->size && i < KILN_COUNT(all_sizes); i++)
        check_sizes(&c, kind, &all_sizes[i]);
    kiln_buffer_check(message, &trouble);
    return kiln_forward(error, trouble);
}
