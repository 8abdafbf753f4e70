#include "codegen/analyse.h"

#include "codegen/builtins.h"
#include "codegen/types.h"

enum {
    UNROLLING_BUDGET = 400000, /* visits, after which loops are no longer unrolled */
    MAX_VISITS = 20000000
};

/* The values of the variables at one point of the code. */
typedef struct state {
    struct state *next_spare;
    kiln_interval slots[];
} state;

typedef struct analysis {
    kiln_translator *t;
    size_t slot_count, visits;
    bool is_outdated; /* an operator has changed its meaning since it was first visited */
    state *now;       /* NULL where the code cannot be reached */
    state *broken, *continued, *switched, *spares;
} analysis;

static state *copy_of(analysis *a, const state *model)
{
    if (!model)
        return NULL;
    size_t size = a->slot_count * sizeof(kiln_interval);
    state *copy = a->spares ? a->spares : kiln_arena_alloc(&a->t->parser, sizeof *copy + size);
    a->spares = copy->next_spare;
    a->visits += a->slot_count / 16;
    memcpy(copy->slots, model->slots, size);
    return copy;
}

static state *discard(analysis *a, state *s)
{
    if (s) {
        s->next_spare = a->spares;
        a->spares = s;
    }
    return NULL;
}

/* Takes both. */
static state *join(analysis *a, state *one, state *other)
{
    if (!one || !other)
        return one ? one : other;
    for (size_t i = 0; i < a->slot_count; i++)
        one->slots[i] = kiln_hull(one->slots[i], other->slots[i]);
    discard(a, other);
    return one;
}

static kiln_interval *slot_of(const analysis *a, const kiln_symbol *symbol)
{
    const kiln_binding *binding = kiln_binding_for(symbol);
    size_t slot = symbol ? kiln_info_of(symbol)->slot : 0;
    if (!slot || slot >= a->slot_count || !a->now || a->t->has_goto ||
        (symbol->escapes && (!binding || binding->kind == KILN_BINDING_TARGET)))
        return NULL;
    return &a->now->slots[slot];
}

static kiln_interval all_of(kiln_c_type type)
{
    return type.is_bool ? (kiln_interval){0, 1} : kiln_interval_of(type.lanes ? KILN_NOT_SCALAR : type.scalar);
}

static kiln_interval converted(kiln_interval x, kiln_c_type type)
{
    return type.is_bool ? kiln_interval_compare(KILN_UNEQUAL, x, kiln_exactly(0))
                        : kiln_interval_convert(x, type.lanes ? KILN_NOT_SCALAR : type.scalar);
}

static kiln_interval load(const analysis *a, const kiln_symbol *symbol)
{
    const kiln_interval *slot = slot_of(a, symbol);
    if (slot && !kiln_is_empty(*slot))
        return *slot;
    const kiln_symbol_info *info = symbol->info;
    return info->binding && info->binding->kind == KILN_BINDING_TARGET ? all_of(symbol->type) : info->values;
}

static void store(analysis *a, const kiln_ast *lvalue, kiln_interval x)
{
    const kiln_symbol *symbol = kiln_variable_of(lvalue);
    kiln_interval *slot = slot_of(a, symbol);
    if (slot)
        *slot = symbol->type.indirection ? kiln_hull(*slot, x) : x;
}

static kiln_interval evaluate(analysis *a, kiln_ast *node);

static int negation_of(int op)
{
    if (op == KILN_EQUAL || op == KILN_UNEQUAL)
        return op == KILN_EQUAL ? KILN_UNEQUAL : KILN_EQUAL;
    return op == '<' ? KILN_AT_LEAST : op == '>' ? KILN_AT_MOST : op == KILN_AT_MOST ? '>' : '<';
}

static int mirror_of(int op)
{
    return op == KILN_EQUAL || op == KILN_UNEQUAL ? op : op ^ ('<' ^ '>');
}

/* What is known of an integer variable once `variable op bound` holds. */
static void narrow(analysis *a, const kiln_ast *variable, int op, kiln_interval bound)
{
    variable = kiln_without_parens(variable);
    kiln_interval *slot = variable->kind == KILN_AST_NAME ? slot_of(a, variable->symbol) : NULL;
    if (!slot || !kiln_is_integer(variable->type) || !kiln_is_bounded(bound))
        return;
    /* A large integer may have been rounded, for the comparison or in the bound. */
    double strictly = kiln_magnitude(bound) < 0x1p24 ? 1 : 0, margin = strictly ? 0 : kiln_magnitude(bound) * 0x1p-22;
    if (op == '<' || op == KILN_AT_MOST || op == KILN_EQUAL)
        slot->max = fmin(slot->max, op == '<' && strictly ? ceil(bound.max) - 1 : floor(bound.max + margin));
    if (op == '>' || op == KILN_AT_LEAST || op == KILN_EQUAL)
        slot->min = fmax(slot->min, op == '>' && strictly ? floor(bound.min) + 1 : ceil(bound.min - margin));
    if (op == KILN_UNEQUAL && bound.min == bound.max) {
        slot->min += slot->min == bound.min ? strictly : 0;
        slot->max -= slot->max == bound.min ? strictly : 0;
    }
    if (kiln_is_empty(*slot))
        a->now = discard(a, a->now);
}

static void assume(analysis *a, const kiln_ast *condition, bool holds)
{
    if (condition->info->has_effects)
        return;
    if (condition->kind != KILN_AST_BINARY || !kiln_is_comparison(condition->op)) {
        narrow(a, condition, holds ? KILN_UNEQUAL : KILN_EQUAL, kiln_exactly(0));
    } else if (kiln_is_number(condition->type)) {
        int op = holds ? condition->op : negation_of(condition->op);
        narrow(a, condition->a, op, condition->b->info->latest);
        narrow(a, condition->b, mirror_of(op), condition->a->info->latest);
    }
}

static kiln_interval record(kiln_ast *node, kiln_interval x)
{
    node->info->values = kiln_hull(node->info->values, x);
    return node->info->latest = x;
}

/* Leaves the state in which the condition holds, and returns that in which it does not. */
static state *branch(analysis *a, kiln_ast *condition)
{
    if (!a->now)
        return NULL;
    state *fails, *holds;
    bool is_scalar = kiln_is_number(condition->type);
    if (condition->kind == KILN_AST_PARENS && condition->a->kind == KILN_AST_LOGICAL) {
        fails = branch(a, condition->a);
    } else if (condition->kind == KILN_AST_LOGICAL && is_scalar && condition->op == KILN_AND) {
        fails = branch(a, condition->a);
        fails = join(a, fails, branch(a, condition->b));
    } else if (condition->kind == KILN_AST_LOGICAL && is_scalar) {
        fails = branch(a, condition->a);
        holds = a->now, a->now = fails;
        fails = branch(a, condition->b);
        a->now = join(a, a->now, holds);
    } else {
        const kiln_interval truth = kiln_interval_compare(KILN_UNEQUAL, evaluate(a, condition), kiln_exactly(0));
        holds = truth.max > 0 ? copy_of(a, a->now) : NULL;
        a->now = truth.min > 0 ? discard(a, a->now) : a->now;
        assume(a, kiln_without_parens(condition), false);
        fails = a->now, a->now = holds;
        assume(a, kiln_without_parens(condition), true);
        return fails;
    }
    record(condition, (kiln_interval){!fails, a->now != NULL});
    return fails;
}

static kiln_interval evaluate_choice(analysis *a, kiln_ast *node)
{
    state *fails = branch(a, node->a);
    const kiln_interval first = evaluate(a, node->b);
    state *holds = a->now;
    a->now = fails;
    const kiln_interval either = kiln_hull(first, evaluate(a, node->c));
    a->now = join(a, a->now, holds);
    return either;
}

/* For operands that are converted to a type first, and a result that is converted after. */
static kiln_interval apply_in(kiln_c_type type, int op, kiln_interval x, kiln_interval y)
{
    double bits = 8 * (double)kiln_scalars[type.scalar].size;
    if (kiln_is_shift(op) && !kiln_is_within(y, (kiln_interval){0, bits - 1}))
        return all_of(type);
    return converted(kiln_interval_apply(op, converted(x, type), kiln_is_shift(op) ? y : converted(y, type), true),
                     type);
}

static kiln_interval evaluate_binary(analysis *a, kiln_ast *node)
{
    const kiln_interval x = evaluate(a, node->a), y = evaluate(a, node->b);
    if (!kiln_is_number(node->type))
        return KILN_ANY_VALUE;
    if (kiln_is_comparison(node->op))
        return kiln_interval_compare(node->op, x, y);
    /* A count of the user's own that cannot be shown to be small is taken as OpenCL C takes it. */
    if (kiln_is_shift(node->op) && node->b->info->is_declared && !kiln_is_within(y, (kiln_interval){0, 63})) {
        a->is_outdated |= !node->info->has_c_rules;
        node->info->has_c_rules = true;
    }
    const kiln_interval exact = kiln_interval_apply(node->op, x, y, kiln_is_integer(node->type));
    return node->info->has_c_rules ? apply_in(node->type, node->op, x, y) : exact;
}

static kiln_interval evaluate_unary(analysis *a, kiln_ast *node)
{
    const kiln_interval x = evaluate(a, node->a);
    if (node->op == '!' || node->op == '+')
        return node->op == '+' ? x : kiln_interval_compare(KILN_EQUAL, x, kiln_exactly(0));
    const kiln_interval result =
        kiln_interval_apply('-', kiln_exactly(node->op == '~' ? -1 : 0), x, kiln_is_integer(node->type));
    return node->info->has_c_rules ? converted(result, node->type) : result;
}

static kiln_interval saturated(kiln_interval x, kiln_c_type type, bool is_float)
{
    const kiln_interval all = all_of(type);
    if (!kiln_is_integer(type))
        return converted(x, type);
    if (is_float && !kiln_is_bounded(x))
        return all;
    return (kiln_interval){fmin(fmax(floor(x.min), all.min), all.max), fmax(fmin(ceil(x.max), all.max), all.min)};
}

static kiln_interval evaluate_assignment(analysis *a, kiln_ast *node)
{
    kiln_interval x = node->kind == KILN_AST_STEP ? kiln_exactly(1) : evaluate(a, node->b);
    const kiln_interval old = evaluate(a, node->a);
    kiln_binding *target = kiln_binding_of(node->a);
    int op = node->kind == KILN_AST_STEP ? node->op & 0xFF : node->op;
    bool is_integer = kiln_is_integer(node->type) && (!node->b || kiln_is_integer(node->b->type));
    if (target)
        target->assigned = kiln_hull(target->assigned, x);
    if (op && is_integer && (op == '/' || op == '%' || kiln_is_shift(op)))
        x = x.min >= 0 ? apply_in(kiln_promoted(node->type), op, old, x) : all_of(node->type);
    else if (op)
        x = kiln_interval_apply(op, old, x, is_integer);
    x = target ? saturated(x, node->type, !is_integer) : converted(x, node->type);
    store(a, node->a, x);
    return node->is_after ? old : x;
}

static void check_bounds(analysis *a, kiln_ast *index, kiln_interval bounds, const char *name, bool is_offset)
{
    const kiln_interval x = kiln_interval_convert(index->info->latest, KILN_LONG);
    index->info->is_in_bounds &= kiln_is_within(x, bounds);
    if (name && !a->t->has_goto && kiln_is_empty(kiln_intersection(x, bounds)))
        kiln_reject(&a->t->parser, CLKILN_ERROR_BUILD, index->first,
                    is_offset ? "%s is read at the offset %.0f, which is outside the window; the window runs from %.0f "
                                "to %.0f on that axis, so make it larger"
                              : "%s is read or written at the index %.0f, but its indices run from %.0f to %.0f",
                    name, x.min > bounds.max ? x.min : x.max, bounds.min, bounds.max);
}

static void check_index(analysis *a, kiln_ast *index, const kiln_binding *of)
{
    check_bounds(a, index, (kiln_interval){0, (double)of->length - 1}, of->length_code ? NULL : of->name, false);
}

static kiln_interval evaluate_index(analysis *a, kiln_ast *node)
{
    evaluate(a, node->a);
    evaluate(a, node->b);
    const kiln_symbol *array = kiln_variable_of(node);
    if (kiln_binding_for(array) && kiln_binding_for(array)->length)
        check_index(a, node->b, kiln_binding_for(array));
    return array && array->type.indirection && !array->type.lanes ? load(a, array) : all_of(node->type);
}

static kiln_interval evaluate_read(analysis *a, kiln_ast *node)
{
    const kiln_binding *source = kiln_binding_for(node->symbol);
    size_t axis = 0;
    for (kiln_ast *argument = node->a; argument; argument = argument->next, axis++) {
        evaluate(a, argument);
        if (axis == source->axes)
            check_index(a, argument, source);
        else if (source->has_window)
            check_bounds(a, argument, source->window[axis], source->name, true);
    }
    return source->values;
}

static kiln_interval evaluate_list(analysis *a, kiln_ast *first)
{
    kiln_interval all = KILN_NO_VALUE;
    for (kiln_ast *item = first; item; item = item->next)
        all = kiln_hull(all, item->kind == KILN_AST_LIST ? evaluate_list(a, item->a) : evaluate(a, item));
    return all;
}

static kiln_interval minimum(kiln_interval x, kiln_interval y)
{
    return (kiln_interval){fmin(x.min, y.min), fmin(x.max, y.max)};
}

static kiln_interval maximum(kiln_interval x, kiln_interval y)
{
    return (kiln_interval){fmax(x.min, y.min), fmax(x.max, y.max)};
}

static kiln_interval evaluate_builtin(analysis *a, kiln_ast *node)
{
    const kiln_interval all = evaluate_list(a, node->a), x = node->a->info->latest;
    const kiln_ast *second = node->a->next ? node->a->next : node->a, *third = second->next ? second->next : second;
    switch (node->info->builtin->kind) {
    case KILN_BUILTIN_ABS:
        if (!kiln_is_bounded(x))
            return KILN_ANY_VALUE;
        return kiln_round_outwards((kiln_interval){fmax(fmax(x.min, -x.max), 0), kiln_magnitude(x)}, true);
    case KILN_BUILTIN_MIN:
        return minimum(x, second->info->latest);
    case KILN_BUILTIN_MAX:
        return maximum(x, second->info->latest);
    case KILN_BUILTIN_CLAMP:
        return minimum(maximum(x, second->info->latest), third->info->latest);
    case KILN_BUILTIN_SELECT:
        return kiln_hull(x, second->info->latest);
    case KILN_BUILTIN_ROUNDING:
        return (kiln_interval){floor(x.min), ceil(x.max)};
    case KILN_BUILTIN_TEST:
        return kiln_token_is(node->sign, "ilogb") ? all_of(node->type) : (kiln_interval){0, 1};
    case KILN_BUILTIN_CONVERT:
        return converted((kiln_interval){floor(x.min), ceil(x.max)}, node->type);
    case KILN_BUILTIN_BITS:
        return node->info->builtin->argument_count == 1           ? (kiln_interval){0, 64}
               : kiln_is_one_of(node->sign->text, " hadd rhadd ") ? kiln_intersection(all, all_of(node->type))
                                                                  : all_of(node->type);
    default:
        return all_of(node->type);
    }
}

static kiln_interval evaluate_once(analysis *a, kiln_ast *node)
{
    switch (node->kind) {
    case KILN_AST_CONSTANT:
        return node->info->latest;
    case KILN_AST_NAME:
        return node->symbol ? load(a, node->symbol) : KILN_ANY_VALUE;
    case KILN_AST_PARENS:
        return evaluate(a, node->a);
    case KILN_AST_UNARY:
        return evaluate_unary(a, node);
    case KILN_AST_BINARY:
        return evaluate_binary(a, node);
    case KILN_AST_LOGICAL:
        if (!kiln_is_number(node->type))
            return evaluate(a, node->a), evaluate(a, node->b);
        state *fails = branch(a, node);
        a->now = join(a, a->now, fails);
        return node->info->latest;
    case KILN_AST_CONDITIONAL:
        return evaluate_choice(a, node);
    case KILN_AST_COMMA:
        return evaluate(a, node->a), evaluate(a, node->b);
    case KILN_AST_STEP:
    case KILN_AST_ASSIGN:
        return evaluate_assignment(a, node);
    case KILN_AST_CAST:
        return converted(evaluate(a, node->a), node->type);
    case KILN_AST_INDEX:
        return evaluate_index(a, node);
    case KILN_AST_READ:
        return evaluate_read(a, node);
    case KILN_AST_BUILTIN:
        return evaluate_builtin(a, node);
    default:
        evaluate_list(a, node->a);
        return all_of(node->type);
    }
}

static kiln_interval evaluate(analysis *a, kiln_ast *node)
{
    if (!a->now)
        return KILN_NO_VALUE;
    if (++a->visits > MAX_VISITS)
        kiln_reject(&a->t->parser, CLKILN_ERROR_LIMIT, node->first, "the code's loops nest too deeply to be checked");
    kiln_interval x = evaluate_once(a, node);
    if (!kiln_is_number(node->type) || kiln_is_empty(x))
        x = kiln_is_number(node->type) ? all_of(node->type) : KILN_ANY_VALUE;
    else if (kiln_is_float(node->type) && node->kind >= KILN_AST_CONDITIONAL && kiln_is_bounded(x))
        x = kiln_round_outwards(x, false);
    return record(node, x);
}

static kiln_interval initial_values(analysis *a, kiln_ast *declaration)
{
    const kiln_c_type type = declaration->symbol->type;
    if (!declaration->a)
        return type.indirection ? KILN_NO_VALUE : all_of(type);
    const kiln_interval given = evaluate_list(a, declaration->a);
    return converted(declaration->a->kind == KILN_AST_LIST ? kiln_hull(given, kiln_exactly(0)) : given, type);
}

static void execute(analysis *a, kiln_ast *node);

/* Takes a bound that has moved straight to the end of its type, so that a fixed point comes soon. False if none has. */
static bool widen(const analysis *a, state *head, const state *next)
{
    bool has_moved = false;
    for (size_t i = 0; i < a->slot_count; i++) {
        kiln_interval *x = &head->slots[i];
        const kiln_interval all = all_of(a->t->slot_types[i]);
        has_moved |= !kiln_is_within(next->slots[i], *x);
        *x = (kiln_interval){next->slots[i].min < x->min ? fmin(all.min, next->slots[i].min) : x->min,
                             next->slots[i].max > x->max ? fmax(all.max, next->slots[i].max) : x->max};
    }
    return has_moved;
}

/* Returns the state in which the condition ends the loop. */
static state *iterate(analysis *a, kiln_ast *loop)
{
    state *ends = loop->b && !loop->is_after ? branch(a, loop->b) : NULL;
    execute(a, loop->d);
    a->now = join(a, a->now, a->continued);
    a->continued = NULL;
    if (loop->c)
        evaluate(a, loop->c);
    return loop->b && loop->is_after ? branch(a, loop->b) : ends;
}

static void execute_loop(analysis *a, kiln_ast *loop)
{
    state *const outer_broken = a->broken, *const outer_continued = a->continued;
    a->broken = a->continued = NULL;
    execute(a, loop->a);
    for (bool is_certain = true; a->now;) {
        state *head = copy_of(a, a->now), *ends = iterate(a, loop);
        is_certain &= !ends && loop->b && a->visits < UNROLLING_BUDGET;
        a->broken = join(a, a->broken, ends);
        if (a->now && !is_certain) {
            bool has_moved = widen(a, head, a->now);
            discard(a, a->now);
            a->now = has_moved ? copy_of(a, head) : NULL;
        }
        discard(a, head);
    }
    a->now = a->broken;
    a->broken = outer_broken, a->continued = outer_continued;
}

static void execute_switch(analysis *a, kiln_ast *node)
{
    state *const outer_broken = a->broken, *const outer_switched = a->switched;
    evaluate(a, node->a);
    a->switched = a->now;
    a->now = a->broken = NULL;
    execute(a, node->b);
    a->now = join(a, join(a, a->now, a->broken), a->switched);
    a->broken = outer_broken, a->switched = outer_switched;
}

static void execute(analysis *a, kiln_ast *node)
{
    /* With a goto no variable is tracked, and each statement is taken to be reachable. */
    if (node && !a->now && a->t->has_goto)
        a->now = kiln_arena_alloc(&a->t->parser, sizeof(state) + a->slot_count * sizeof(kiln_interval));
    if (!node || (!a->now && !a->switched))
        return;
    state *other;
    switch (node->kind) {
    case KILN_AST_BLOCK:
        for (kiln_ast *inner = node->a; inner; inner = inner->next)
            execute(a, inner);
        break;
    case KILN_AST_DECLARE: {
        const kiln_interval x = initial_values(a, node);
        if (slot_of(a, node->symbol))
            *slot_of(a, node->symbol) = x;
        break;
    }
    case KILN_AST_IF: {
        state *fails = branch(a, node->a);
        execute(a, node->b);
        other = a->now, a->now = fails;
        execute(a, node->c);
        a->now = join(a, a->now, other);
        break;
    }
    case KILN_AST_LOOP:
        execute_loop(a, node);
        break;
    case KILN_AST_SWITCH:
        execute_switch(a, node);
        break;
    case KILN_AST_CASE:
        a->now = join(a, a->now, copy_of(a, a->switched));
        break;
    case KILN_AST_BREAK:
        a->broken = join(a, a->broken, a->now), a->now = NULL;
        break;
    case KILN_AST_CONTINUE:
        a->continued = join(a, a->continued, a->now), a->now = NULL;
        break;
    case KILN_AST_RETURN:
        a->now = discard(a, a->now);
        break;
    default:
        if (node->kind < KILN_AST_BLOCK)
            evaluate(a, node);
    }
}

void kiln_analyse(kiln_translator *t, kiln_ast *root)
{
    analysis a = {.t = t, .slot_count = t->slot_count + 1};
    state *start = kiln_arena_alloc(&t->parser, sizeof(state) + a.slot_count * sizeof(kiln_interval));
    for (size_t i = 0; i < a.slot_count; i++)
        start->slots[i] = KILN_NO_VALUE;
    for (const kiln_symbol *symbol = t->parser.last_declared; symbol; symbol = symbol->declared_before)
        if (kiln_binding_for(symbol))
            start->slots[kiln_info_of(symbol)->slot] = kiln_info_of(symbol)->values;
    do {
        a.is_outdated = false;
        a.now = copy_of(&a, start);
        execute(&a, root);
    } while (a.is_outdated);
}

kiln_interval kiln_constant_values(kiln_translator *t, kiln_ast *node)
{
    analysis a = {.t = t, .now = KILN_NEW(&t->parser, state)};
    return node->kind == KILN_AST_DECLARE ? initial_values(&a, node) : evaluate(&a, node);
}
