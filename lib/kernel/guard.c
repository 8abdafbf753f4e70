#include "kernel/guard.h"

#include "kernel/guard-walk.h"
#include "source/input.h"
#include "source/preprocess.h"

#include <stdlib.h>

/* With the bound on a kiln_linear's numbers, this keeps products within an int64_t. */
#define MAX_VARIABLE ((uint64_t)1 << 40)

/* Whether a declaration in the global address space is static or outside all functions, and is not of a function. */
static bool declares_global_variable(const kiln_token *token)
{
    bool is_global = false, is_static = false, is_type = false;
    for (size_t depth = 0; token->text.size; token++) {
        if (token->op && is_global && !is_type && kiln_is_one_of(token->text, " ; = [ , "))
            return true;
        if (token->op && token->op != '*')
            is_global = is_static = false;
        is_type = (is_type && (token->op != ';' || depth)) || (!depth && kiln_token_is(token, "typedef"));
        is_static |= kiln_token_is(token, "static");
        is_global |= (!depth || is_static) && kiln_is_one_of(token->text, " global __global ");
        depth += (size_t)(token->op == '(' || token->op == '{') - (size_t)(token->op == ')' || token->op == '}');
    }
    return false;
}

/* The guard must hold whatever the driver's own macros turn out to be. */
static bool read_each_outcome(kiln_preprocessor *p, const kiln_signature *signature, kiln_guard *guard)
{
    bool found = false;
    for (p->outcomes = 0; !guard->unread && p->outcomes < 1U << p->condition_count; p->outcomes++) {
        kiln_preprocessed result = kiln_preprocessor_run(p);
        if (result == KILN_PREPROCESS_NO_MEMORY)
            return false;
        if (result == KILN_NOT_FOLLOWED || result == KILN_PAST_LIMIT)
            guard->unread = "its macros and conditions are too involved";
        if (result == KILN_PREPROCESSED)
            guard->has_global_variables |= declares_global_variable(KILN_ITEMS(&p->output, kiln_token));
        if (result == KILN_PREPROCESSED &&
            !kiln_guard_walk(KILN_ITEMS(&p->output, kiln_token), signature, guard, &found))
            return false;
    }
    if (!found && !guard->unread)
        guard->unread = "its definition was not found";
    return true;
}

/* False if memory runs out. */
static bool read_source(const kiln_request *request, const kiln_signature *signature, kiln_guard *guard)
{
    kiln_input input = {.unit = request->unit};
    kiln_buffer tokens = {0};
    if (request->unit->options.extra_defines)
        kiln_buffer_puts(&input.text, kiln_buffer_text(&request->unit->options.extra_defines->text));
    bool enough_memory = true;
    if (request->unit->uncacheable_reason || !kiln_flatten(&input)) {
        guard->unread = "only the compiler can follow its includes";
    } else {
        kiln_tokenize(&input.text, &tokens);
        kiln_preprocessor p = {.input = &tokens, .driver_flags = kiln_buffer_text(&request->identity)};
        enough_memory = !input.text.failed && !tokens.failed && read_each_outcome(&p, signature, guard);
        kiln_preprocessor_free(&p);
    }
    kiln_buffer_free(&tokens);
    kiln_input_free(&input);
    return enough_memory;
}

clkiln_status kiln_guard_read(kiln_entry_point *point, clkiln_error **error)
{
    kiln_guard *guard = malloc(sizeof *guard);
    if (!guard)
        return KILN_FAIL_MEMORY(error);
    const kiln_request *request = &point->build->request;
    *guard = (kiln_guard){.unread = request->unit ? NULL : "it was not built from source",
                          .before_access = {KILN_ALL_COMPARISONS, KILN_ALL_COMPARISONS, KILN_ALL_COMPARISONS}};
    if (request->unit && !read_source(request, point->signature, guard)) {
        free(guard);
        return KILN_FAIL_MEMORY(error);
    }
    if (guard->unread)
        *guard = (kiln_guard){.unread = guard->unread, .sees_work_group = true, .has_global_variables = true};
    point->guard = guard;
    return CLKILN_OK;
}

/* Whether a pointer has at least a step, an offset, rows and cols after it. */
static bool takes_sized_matrix(const kiln_signature *signature)
{
    for (size_t i = 0, pointer = SIZE_MAX; i < signature->param_count; i++) {
        const kiln_param *param = &signature->params[i];
        if (param->kind != KILN_PARAM_NUMBER || !kiln_scalars[param->scalar].is_integer)
            pointer = param->kind == KILN_PARAM_POINTER ? i : SIZE_MAX;
        else if (pointer != SIZE_MAX && i == pointer + 4)
            return true;
    }
    return false;
}

clkiln_status kiln_guard_read_once(kiln_entry_point *point, clkiln_error **error)
{
    pthread_mutex_lock(&point->lock);
    clkiln_status status = point->guard ? CLKILN_OK : kiln_guard_read(point, error);
    pthread_mutex_unlock(&point->lock);
    return status;
}

clkiln_status kiln_guard_read_ahead(kiln_entry_point *point, clkiln_error **error)
{
    if (point->guard || point->signature->required[0] || !takes_sized_matrix(point->signature))
        return CLKILN_OK;
    return kiln_guard_read_once(point, error);
}

bool kiln_guard_stops(const kiln_entry_point *point, unsigned axis, size_t id)
{
    const kiln_guard *guard = point->guard;
    if (guard->before_access[axis] == KILN_ALL_COMPARISONS)
        return true;
    for (kiln_comparisons rest = guard->before_access[axis]; rest && id <= MAX_VARIABLE; rest &= rest - 1) {
        const kiln_comparison *c = &guard->comparisons[__builtin_ctzll(rest)];
        /* A negative argument reads as a huge one, and stops nothing. */
        uint64_t argument = c->limit.times ? point->slots[c->limit.variable].word : 1;
        if (argument == 0 || argument > MAX_VARIABLE)
            continue;
        int64_t limit = c->limit.times * (int64_t)argument + c->limit.plus;
        if (limit >= 0 && c->id.times * (int64_t)id + c->id.plus >= (c->limit.over > 1 ? limit / c->limit.over : limit))
            return true;
    }
    return false;
}
