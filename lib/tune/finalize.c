#include "tune/finalize.h"

#include "base/file.h"
#include "tune/alignment.h"
#include "tune/check-cache.h"
#include "tune/search.h"
#include "tune/test-shape.h"
#include "tune/winners.h"

#include <stdlib.h>

enum {
    STEP_COMPETE,
    STEP_CHECK, /* and one more for each further kind of shape */
    STEP_STORE = STEP_CHECK + CLKILN_SHAPE_KINDS,
    ROUNDS = 3,
    ROUND_SAMPLES = 8
};

typedef struct finalizer {
    clkiln_rig *harness;
    kiln_finalization *state;
    bool may_crash;
    kiln_winners winners;
    clkiln_variant *fastest;
    kiln_winner fastest_line;
    kiln_winner stored;
    uint64_t stored_id; /* 0 if none serves the swept shape */
    clkiln_variant stored_variant;
    char *stored_options;
} finalizer;

static void find_stored(finalizer *s, clkiln_error **error)
{
    if (!kiln_winners_find_rival(&s->winners, &s->fastest_line, &s->stored, error))
        return;
    s->stored_id = kiln_winner_id(&s->stored);
    s->stored_options = kiln_format("%s %.*s", s->harness->desc.space->options, KILN_SHOW(s->stored.options));
    if (!s->stored_options)
        kiln_raise_memory(error);
    s->stored_variant.options = s->stored_options;
    memcpy(s->stored_variant.per_item, s->stored.per_item, sizeof s->stored.per_item);
    memcpy(s->stored_variant.local, s->stored.local, sizeof s->stored.local);
    memcpy(s->stored_variant.global, s->stored.global, sizeof s->stored.global);
}

/* Discards the results of the steps so far, which were taken against another rival. */
static void start_over(finalizer *s)
{
    kiln_finalization *f = s->state;
    *f = (kiln_finalization){
        {.variant = f->winner.variant}, {f->references[0], f->references[1]}, .rival_id = s->stored_id};
}

typedef struct candidate {
    const clkiln_variant *variant;
    clkiln_trial last;
    kiln_samples samples;
} candidate;

static bool run_round(clkiln_rig *harness, candidate *c, clkiln_error **error)
{
    c->last = (clkiln_trial){.wanted = ROUND_SAMPLES};
    kiln_harness_try(harness, c->variant, true, &c->last, error);
    kiln_samples_add(&c->samples, &c->last);
    return !*error && c->last.verdict == CLKILN_VERDICT_OK;
}

/* Whether the correct output is known, and not merely taken from the first variant. */
static bool knows_right_output(const clkiln_rig *harness)
{
    for (size_t i = 0; i < harness->buffer_count; i++)
        if (harness->buffers[i].is_written && !harness->buffers[i].expected && !harness->desc.check)
            return harness->work != NULL;
    return true;
}

/* The two take turns, so that a drift in the device's speed affects both. */
static void compete(finalizer *s, clkiln_error **error)
{
    clkiln_winner *w = &s->state->winner;
    if (!s->stored_id || s->stored_id == kiln_winner_id(&s->fastest_line)) {
        s->state->step++;
        return;
    }
    candidate stored = {.variant = &s->stored_variant}, fastest = {.variant = s->fastest};
    if (kiln_harness_use_reference(s->harness, s->state->references[0], error) != CLKILN_OK)
        return;
    for (size_t round = 0; round < ROUNDS; round++)
        if (!run_round(s->harness, &stored, error) || !run_round(s->harness, &fastest, error))
            break;
    if (stored.last.verdict == CLKILN_VERDICT_WRONG_OUTPUT && !knows_right_output(s->harness)) {
        kiln_raise(error, CLKILN_ERROR_INVALID,
                   "the stored winner is kept, because its output differs from this sweep's and nothing says which is "
                   "right: %s. Give the expected output, or delete %s from the cache",
                   stored.last.message, s->winners.name);
    } else if (stored.last.verdict > CLKILN_VERDICT_OK) {
        kiln_finalize_fail_step(s->state, stored.last.verdict, stored.last.message);
    } else if (fastest.last.verdict > CLKILN_VERDICT_OK) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "the fastest variant was right before, and is not now: %s",
                   fastest.last.message);
    } else if (!*error) {
        w->rival_verdict = CLKILN_VERDICT_OK;
        w->rival_us = kiln_samples_median(&stored.samples);
        w->median_us = kiln_samples_median(&fastest.samples);
        w->is_rival_kept = w->rival_us <= KILN_TIE * w->median_us;
        s->state->step++;
    }
}

static void why_unchecked(const finalizer *s, const kiln_shape_check *c, clkiln_shape_kind kind, kiln_buffer *reason,
                          clkiln_error **error)
{
    if (s->harness->desc.only_swept_shape)
        kiln_buffer_puts(reason, "the sweep has .only_swept_shape");
    else if (s->harness->desc.shares_buffers)
        kiln_buffer_puts(reason, "a matrix is part of a larger buffer, which the sweep cannot resize");
    kiln_why_not_resizable(s->harness, c->winner, reason);
    if (!reason->size && kind == CLKILN_SHAPE_MIXED && kiln_has_at_least(&s->harness->shape))
        kiln_buffer_puts(reason, "the kernel takes the size of each array from that of the grid");
    const clkiln_variant *const variants[] = {c->winner, c->references[0], c->references[1]};
    for (size_t i = 0; !reason->size && !s->may_crash && i < KILN_COUNT(variants); i++)
        if (variants[i] && kiln_may_need_alignment(s->harness, variants[i]->options, error))
            kiln_buffer_puts(reason, "the kernel casts pointers, so a misaligned row could crash this process; "
                                     "only a worker process checks such a kernel");
    if (!reason->size && (kind == CLKILN_SHAPE_TINY || kind == CLKILN_SHAPE_MIXED) &&
        !(c->passed & 1U << CLKILN_SHAPE_RAGGED))
        kiln_buffer_puts(reason, "it did not pass on ragged shapes");
    kiln_buffer_check(reason, error);
}

static void check_next_kind(finalizer *s, clkiln_error **error)
{
    clkiln_winner *w = &s->state->winner;
    clkiln_shape_kind kind = (clkiln_shape_kind)(s->state->step - STEP_CHECK);
    kiln_shape_check c = {
        .harness = s->harness, .winner = w->is_rival_kept ? &s->stored_variant : s->fastest, .passed = w->passed};
    clkiln_variant *references[KILN_COUNT(c.references)] = {NULL};
    for (size_t i = 0; i < KILN_COUNT(references); i++) {
        size_t variant = s->state->references[i];
        /* A space with a grid has no variant that can run on another shape. */
        bool is_useful = variant != CLKILN_NO_VARIANT && (w->is_rival_kept || variant != w->variant) &&
                         (i == 0 || variant != s->state->references[0]) && !s->fastest->global[0];
        c.references[i] = references[i] =
            is_useful ? clkiln_space_variant(s->harness->desc.space, variant, error) : NULL;
    }
    kiln_buffer reason = {0};
    why_unchecked(s, &c, kind, &reason, error);
    if (!*error && reason.size) {
        kiln_set_message(w->reasons[kind], sizeof w->reasons[kind], reason.data);
        s->state->step++;
    } else if (!*error) {
        kiln_check_shape_kind_cached(&s->winners, &c, kind, &reason, error);
        if (clkiln_error_status(*error) == CLKILN_ERROR_MEMORY) {
            kiln_set_message(w->reasons[kind], sizeof w->reasons[kind], "there was too little memory to check it");
            clkiln_error_free(*error);
            *error = NULL;
            s->state->step++;
        } else if (*error || reason.size) {
            kiln_finalize_fail_step(s->state, CLKILN_VERDICT_WRONG_OUTPUT,
                                    reason.size ? reason.data : clkiln_error_message(*error));
        } else {
            w->passed |= 1U << kind;
            s->state->step++;
        }
    }
    kiln_buffer_free(&reason);
    for (size_t i = 0; i < KILN_COUNT(references); i++)
        free(references[i]);
}

static void store(finalizer *s, clkiln_error **error)
{
    clkiln_winner *w = &s->state->winner;
    kiln_winner *winner = w->is_rival_kept ? &s->stored : &s->fastest_line;
    winner->passed = w->passed;
    winner->swept = s->fastest_line.swept;
    bool rival_is_wrong = w->rival_verdict > CLKILN_VERDICT_OK;
    w->is_stored = kiln_winners_store(&s->winners, winner, w->failed, rival_is_wrong, error) == CLKILN_OK;
    s->state->step += w->is_stored;
}

static void take_step(finalizer *s, clkiln_error **error)
{
    /* Finding the rival is a step of its own, so that the caller knows of it if it then crashes. Another sweep may also
     * have stored a new one since the last step. */
    if (s->stored_id != s->state->rival_id)
        start_over(s);
    else if (s->state->step == STEP_COMPETE)
        compete(s, error);
    else if (s->state->step == STEP_STORE)
        store(s, error);
    else if (s->harness->work)
        s->state->step = STEP_STORE;
    else
        check_next_kind(s, error);
}

void kiln_finalize_step(kiln_finalization *state, clkiln_rig *harness, bool may_crash, clkiln_error **error)
{
    clkiln_context *context = harness->queue->context;
    finalizer s = {.harness = harness, .state = state, .may_crash = may_crash};
    s.winners = kiln_winners_of_rig(context, &harness->desc, error);
    s.winners.is_builtin = harness->work != NULL;
    s.fastest = clkiln_space_variant(harness->desc.space, state->winner.variant, error);
    if (!s.fastest)
        return;
    kiln_winner_of_variant(s.fastest, &s.fastest_line);
    s.fastest_line.swept = harness->shape;
    s.fastest_line.swept.arg_count = harness->work ? 0 : harness->shape.arg_count;
    int claim = state->step == STEP_STORE ? kiln_cache_claim(&context->cache, s.winners.key, true) : -1;
    find_stored(&s, error);
    if (!*error)
        take_step(&s, error);
    kiln_unlock(claim);
    free(s.stored_options);
    free(s.fastest);
    kiln_buffer_free(&s.winners.file);
}

bool kiln_finalize_is_checking(const kiln_finalization *state)
{
    return state->step >= STEP_CHECK && state->step < STEP_STORE;
}

bool kiln_finalize_fail_step(kiln_finalization *state, clkiln_verdict verdict, const char *message)
{
    clkiln_winner *w = &state->winner;
    if (kiln_finalize_is_checking(state)) {
        kiln_set_message(w->reasons[state->step - STEP_CHECK], sizeof *w->reasons, message);
        w->failed |= 1U << (state->step - STEP_CHECK);
    } else if (state->step == STEP_COMPETE && state->rival_id) {
        kiln_set_message(w->rival_message, sizeof w->rival_message, message);
        w->rival_verdict = verdict;
    } else {
        return false;
    }
    state->step++;
    return true;
}

void kiln_finalize_untried(clkiln_context *context, const clkiln_rig_desc *desc, const clkiln_variant *variant,
                           clkiln_error **error)
{
    kiln_winners winners = kiln_winners_of_rig(context, desc, error);
    kiln_winner winner, rival;
    kiln_winner_of_variant(variant, &winner);
    kiln_shape_of_sweep(desc, &winner.swept);
    int claim = kiln_cache_claim(&context->cache, winners.key, true);
    bool has_rival = !*error && kiln_winners_find_rival(&winners, &winner, &rival, error);
    if (has_rival && kiln_winner_id(&rival) != kiln_winner_id(&winner))
        kiln_raise(error, CLKILN_ERROR_INVALID,
                   "another winner is stored for this shape; give the kernel's arguments, so that the two can be timed "
                   "side by side");
    else if (!has_rival && !*error)
        kiln_winners_store(&winners, &winner, 0, false, error);
    kiln_unlock(claim);
    kiln_buffer_free(&winners.file);
}
