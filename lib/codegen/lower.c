#include "codegen/lower.h"

#include "codegen/types.h"

enum {
    MAX_SMALL_DIVIDEND = 1 << 19 /* for kiln_small_divide */
};

static bool is_float_work(kiln_work_type type)
{
    return type >= KILN_WORK_FLOAT;
}

static kiln_work_type widest_float(const kiln_translator *t)
{
    return t->prelude->has_doubles ? KILN_WORK_DOUBLE : KILN_WORK_FLOAT;
}

static kiln_work_type unsigned_of(int bits)
{
    return bits == 32 ? KILN_WORK_UINT : KILN_WORK_ULONG;
}

static bool fits_float(const kiln_ast *integer)
{
    const kiln_interval x = kiln_values_of(integer);
    return kiln_magnitude(x) <= 0x1p24 || (x.min == x.max && (double)(float)x.min == x.min);
}

static bool needs_double(kiln_translator *t, const kiln_ast *node)
{
    if (!kiln_is_integer(node->type) || node->info->work == KILN_WORK_DOUBLE || fits_float(node))
        return node->info->work == KILN_WORK_DOUBLE;
    if (!t->prelude->has_doubles && t->prelude->has_wide_inputs)
        kiln_reject(&t->parser, CLKILN_ERROR_UNSUPPORTED, node->first,
                    "this integer may be too large for a float to hold exactly, and the device lacks doubles; cast it "
                    "with (float) to accept the rounding");
    return t->prelude->has_doubles && (t->prelude->has_large_integers || t->prelude->has_wide_operands);
}

kiln_work_type kiln_lower_floats(kiln_translator *t, kiln_ast *const *nodes, size_t count, kiln_demand demand)
{
    bool is_double = false, are_integers = true;
    /* Untyped scalars come last, for they follow the others. */
    for (int untyped = 0; untyped < 2; untyped++) {
        for (size_t i = 0; i < count; i++) {
            if (nodes[i]->info->is_untyped != untyped)
                continue;
            kiln_lower(t, nodes[i],
                       (kiln_demand){.takes_double = demand.takes_double || (untyped && is_double), .may_round = true});
            is_double |= needs_double(t, nodes[i]);
            are_integers &= kiln_is_integer(nodes[i]->type);
        }
    }
    is_double |= are_integers && t->prelude->has_doubles && (t->prelude->has_wide_operands || demand.takes_double);
    for (size_t i = 0; i < count; i++)
        kiln_convert(t, nodes[i], is_double ? KILN_WORK_DOUBLE : KILN_WORK_FLOAT);
    return is_double ? KILN_WORK_DOUBLE : KILN_WORK_FLOAT;
}

kiln_work_type kiln_lower_integers(kiln_translator *t, kiln_ast *const *nodes, size_t count, kiln_interval values,
                                   const kiln_token *where)
{
    for (size_t i = 0; i < count; i++) {
        kiln_lower(t, nodes[i], KILN_EXACT);
        values = kiln_hull(values, kiln_values_of(nodes[i]));
    }
    kiln_work_type work = kiln_work_type_holding(values);
    if (!work)
        kiln_reject(&t->parser, CLKILN_ERROR_LIMIT, where,
                    "the exact result of this %.*s may need more than 128 bits; %s, or cast the result to an integer "
                    "type to let it wrap around",
                    KILN_SHOW(where->text),
                    where->op == KILN_SHIFT_LEFT ? "limit the count, as in n & 31"
                                                 : "cast an operand to double to let it round");
    for (size_t i = 0; i < count; i++)
        kiln_convert(t, nodes[i], work);
    return work;
}

static void lower_low_bits(kiln_translator *t, kiln_ast *node, kiln_work_type work)
{
    kiln_lower(t, node, (kiln_demand){.low_bits = kiln_work_bits(work)});
    kiln_convert(t, node, work);
}

void kiln_lower_condition(kiln_translator *t, kiln_ast *node)
{
    kiln_lower(t, node, KILN_EXACT);
    if (node->info->work == KILN_WORK_INT128)
        kiln_wrap(t, node, "kiln_is_nonzero((", "))");
    else if (is_float_work(node->info->work))
        kiln_wrap(t, node, "((", ") != 0)");
    node->info->work = node->info->work >= KILN_WORK_INT128 ? KILN_WORK_INT : node->info->work;
}

/* Beside a value of unknown type it gets the type that C would give it, if that holds it. */
static void lower_for_c(kiln_translator *t, kiln_ast *node)
{
    kiln_lower(t, node, KILN_EXACT);
    if (kiln_is_integer(node->type) && kiln_is_within(kiln_values_of(node), kiln_interval_of(node->type.scalar)))
        kiln_convert(t, node, kiln_work_type_of(node->type));
    else if (node->info->work == KILN_WORK_INT128 || node->info->work == KILN_WORK_ULONG)
        kiln_convert(t, node, widest_float(t));
    else if (node->info->work == KILN_WORK_UINT)
        kiln_convert(t, node, KILN_WORK_LONG);
}

void kiln_lower_as(kiln_translator *t, kiln_ast *node, kiln_c_type type)
{
    const kiln_c_type element = {.scalar = type.scalar};
    const kiln_work_type work = kiln_work_type_of(element);
    if (node->kind == KILN_AST_LIST) {
        for (kiln_ast *item = node->a; item; item = item->next)
            kiln_lower_as(t, item, node->sign ? node->type : type);
        node->info->work = kiln_work_type_of(node->type);
    } else if (type.is_bool) {
        kiln_lower_condition(t, node);
    } else if (!work || !kiln_is_number(node->type)) {
        lower_for_c(t, node);
    } else if (is_float_work(work)) {
        kiln_lower(t, node, (kiln_demand){.takes_double = work == KILN_WORK_DOUBLE, .may_round = true});
        kiln_convert(t, node, work);
    } else if (kiln_is_integer(node->type)) {
        lower_low_bits(t, node, work);
    } else {
        kiln_lower(t, node, KILN_EXACT);
    }
}

/* The two sides of an operator of which one is not a number. A vector takes only a scalar that is no wider than its
 * own elements. */
static void lower_mixed(kiln_translator *t, kiln_ast *one, kiln_ast *other)
{
    for (int side = 0; side < 2; side++) {
        kiln_ast *node = side ? other : one;
        const kiln_c_type beside = (side ? one : other)->type;
        bool fits_lanes = beside.lanes && (kiln_is_integer(node->type) || !kiln_scalars[beside.scalar].is_integer);
        kiln_lower_as(t, node, fits_lanes && kiln_is_number(node->type) ? beside : (kiln_c_type){0});
    }
}

/* As a call, whose comma the operator becomes. */
static void call_helper(kiln_translator *t, kiln_ast *node, const char *name)
{
    node->sign->text = kiln_bytes_of(node->b ? "," : "");
    kiln_wrap(t, node, kiln_arena_format(&t->parser, "%s(", name), ")");
    t->code->uses_helpers = true;
}

/* Once the operands have the node's work type. */
static void apply(kiln_translator *t, kiln_ast *node)
{
    static const struct {
        int op;
        const char *name;
    } helpers[] = {{'+', "add"},
                   {'-', "subtract"},
                   {'*', "multiply"},
                   {'/', "divide"},
                   {'%', "remainder"},
                   {'&', "and"},
                   {'|', "or"},
                   {'^', "xor"},
                   {KILN_SHIFT_LEFT, "shift_left"},
                   {KILN_SHIFT_RIGHT, "shift_right"}};
    /* check.c made this operator out of a call or an assignment, whose operands had no need of brackets. */
    if (node->sign->op == ',') {
        kiln_wrap(t, node->a, "(", ")");
        kiln_wrap(t, node->b, "(", ")");
        node->sign->text = kiln_bytes_of(kiln_arena_format(&t->parser, "%c", node->op));
    }
    const kiln_interval divisor = kiln_values_of(node->b);
    bool may_be_zero =
        (divisor.min <= 0 && divisor.max >= 0) || (node->info->has_c_rules && divisor.min != divisor.max);
    bool divides = node->op == '/' || node->op == '%';
    bool is_guarded = divides && kiln_work_bits(node->info->work) && may_be_zero;
    bool is_small = divides && node->info->work == KILN_WORK_INT && divisor.min != divisor.max &&
                    kiln_magnitude(kiln_hull(kiln_values_of(node->a), divisor)) <= MAX_SMALL_DIVIDEND;
    for (size_t i = 0; i < KILN_COUNT(helpers); i++)
        if (helpers[i].op == node->op && (is_small || is_guarded || node->info->work == KILN_WORK_INT128))
            call_helper(t, node,
                        kiln_arena_format(&t->parser, "kiln_%s_%s", is_small ? "small" : "exact", helpers[i].name));
    if (node->op == '%' && is_float_work(node->info->work))
        call_helper(t, node, "fmod");
}

/* For an operator whose low bits come from its operands' low bits alone. When its result, or the part of that which is
 * needed, is narrower than the operands, so many bits can be computed in an unsigned type. Else 0. */
static int wrapping_bits(const kiln_ast *node, kiln_interval operands, kiln_demand demand)
{
    const kiln_work_type own = kiln_work_type_holding(kiln_values_of(node));
    const kiln_work_type all = kiln_work_type_holding(kiln_hull(kiln_values_of(node), operands));
    int bits = own ? kiln_work_bits(own) : 128;
    bits = demand.low_bits && demand.low_bits < bits ? demand.low_bits : bits;
    return bits < 128 && (!all || kiln_work_bits(all) > bits) ? bits : 0;
}

static void finish_wrapping(kiln_translator *t, kiln_ast *node)
{
    const kiln_work_type own = kiln_work_type_holding(kiln_values_of(node));
    if (!node->info->has_c_rules && own && kiln_work_bits(own) <= kiln_work_bits(node->info->work))
        kiln_convert(t, node, own);
}

static void lower_shift(kiln_translator *t, kiln_ast *node, kiln_demand demand)
{
    const kiln_interval count = kiln_values_of(node->b);
    if (count.min < 0 && !node->info->has_c_rules)
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, node->b->first,
                    "the count of this shift may be negative; limit it, as in n & 31 or max(n, 0)");
    bool is_left = node->op == KILN_SHIFT_LEFT;
    int bits = is_left ? wrapping_bits(node, kiln_values_of(node->a), demand) : 0;
    if (node->info->has_c_rules || count.max < bits) {
        node->info->work = node->info->has_c_rules ? kiln_work_type_of(node->type) : unsigned_of(bits);
        lower_low_bits(t, node->a, node->info->work);
        lower_low_bits(t, node->b, KILN_WORK_INT);
        finish_wrapping(t, node);
        return;
    }
    /* Shifted far enough to the right, a signed type leaves its sign alone, as it should. */
    int own_bits = kiln_work_bits(kiln_work_type_holding(kiln_values_of(node->a)));
    const kiln_interval sign = kiln_exactly(!is_left && count.max >= own_bits ? -1 : 0);
    node->info->work = kiln_lower_integers(t, &node->a, 1, kiln_hull(kiln_values_of(node), sign), node->sign);
    const kiln_interval counts = {0, kiln_work_bits(node->info->work) - 1};
    kiln_lower(t, node->b, KILN_EXACT);
    if (kiln_is_within(count, counts))
        kiln_convert(t, node->b, KILN_WORK_INT);
    else
        kiln_clamp_to(t, node->b, counts, NULL);
    apply(t, node);
}

/* Each factor is 0 or at least 1, so a product that is below 2^53 comes out exact. */
static bool can_be_double(const kiln_translator *t, const kiln_ast *node, kiln_demand demand)
{
    const kiln_interval x = kiln_values_of(node);
    return demand.may_round && node->op == '*' && t->prelude->has_doubles && kiln_magnitude(x) < 0x1p1000 &&
           !kiln_is_within(x, kiln_interval_of(KILN_LONG));
}

/* The same holds for one that is held at a large number with the right sign. */
static void lower_saturating_product(kiln_translator *t, kiln_ast *node)
{
    for (kiln_ast *const *factor = (kiln_ast *const[]){node->a, node->b, NULL}; *factor; factor++) {
        kiln_lower(t, *factor, (kiln_demand){.saturates = true});
        kiln_convert(t, *factor, KILN_WORK_INT128);
    }
    node->info->work = KILN_WORK_INT128;
    call_helper(t, node, "kiln_saturating_multiply");
}

static void lower_integer_operator(kiln_translator *t, kiln_ast *node, kiln_demand demand)
{
    kiln_ast *const both[] = {node->a, node->b};
    const kiln_interval operands = kiln_hull(kiln_values_of(node->a), kiln_values_of(node->b));
    bool divides = node->op == '/' || node->op == '%';
    int bits = node->info->has_c_rules ? kiln_work_bits(kiln_work_type_of(node->type))
               : divides               ? 0
                                       : wrapping_bits(node, operands, demand);
    if (bits) {
        node->info->work = unsigned_of(bits);
        lower_low_bits(t, node->a, node->info->work);
        lower_low_bits(t, node->b, node->info->work);
    } else if (can_be_double(t, node, demand)) {
        node->info->work = KILN_WORK_DOUBLE;
        kiln_lower_as(t, node->a, (kiln_c_type){.scalar = KILN_DOUBLE});
        kiln_lower_as(t, node->b, (kiln_c_type){.scalar = KILN_DOUBLE});
    } else if (demand.saturates && node->op == '*' && !kiln_work_type_holding(kiln_values_of(node))) {
        lower_saturating_product(t, node);
        return;
    } else {
        /* A remainder is undefined where the quotient overflows. */
        const kiln_interval quotient = kiln_interval_apply('/', kiln_values_of(node->a), kiln_values_of(node->b), true);
        node->info->work = kiln_lower_integers(t, both, 2, divides ? quotient : kiln_values_of(node), node->sign);
    }
    apply(t, node);
    if (bits)
        finish_wrapping(t, node);
}

static void lower_comparison(kiln_translator *t, kiln_ast *node)
{
    kiln_ast *const both[] = {node->a, node->b};
    if (!kiln_is_integer(node->a->type) || !kiln_is_integer(node->b->type)) {
        kiln_lower_floats(t, both, 2, KILN_EXACT);
    } else if (kiln_lower_integers(t, both, 2, KILN_NO_VALUE, node->sign) == KILN_WORK_INT128) {
        const char *test = kiln_arena_format(&t->parser, " %.*s 0)", KILN_SHOW(node->sign->text));
        call_helper(t, node, "kiln_exact_compare");
        kiln_wrap(t, node, "(", test);
    }
}

static void lower_binary(kiln_translator *t, kiln_ast *node, kiln_demand demand)
{
    if (!kiln_is_number(node->type)) {
        lower_mixed(t, node->a, node->b);
    } else if (kiln_is_comparison(node->op)) {
        lower_comparison(t, node);
    } else if (kiln_is_float(node->type)) {
        node->info->work = kiln_lower_floats(t, (kiln_ast *const[]){node->a, node->b}, 2, demand);
        apply(t, node);
    } else if (kiln_is_shift(node->op)) {
        lower_shift(t, node, demand);
    } else {
        lower_integer_operator(t, node, demand);
    }
}

static void lower_unary(kiln_translator *t, kiln_ast *node, kiln_demand demand)
{
    if (node->op == '!') {
        kiln_lower_condition(t, node->a);
        return;
    }
    if (!kiln_is_integer(node->type)) {
        kiln_lower(t, node->a, demand);
        node->info->work = node->a->info->work;
        return;
    }
    int bits = node->info->has_c_rules ? kiln_work_bits(node->info->work)
                                       : wrapping_bits(node, kiln_values_of(node->a), demand);
    if (bits) {
        lower_low_bits(t, node->a, node->info->work = unsigned_of(bits));
        finish_wrapping(t, node);
        return;
    }
    node->info->work = kiln_lower_integers(t, &node->a, 1, kiln_values_of(node), node->sign);
    if (node->info->work == KILN_WORK_INT128)
        call_helper(t, node, node->op == '-' ? "kiln_exact_negate" : node->op == '~' ? "kiln_exact_not" : "");
}

static void lower_conditional(kiln_translator *t, kiln_ast *node, kiln_demand demand)
{
    kiln_ast *const both[] = {node->b, node->c};
    kiln_lower_condition(t, node->a);
    int bits = wrapping_bits(node, kiln_values_of(node), demand);
    if (kiln_is_float(node->type)) {
        node->info->work = kiln_lower_floats(t, both, 2, demand);
    } else if (!kiln_is_integer(node->type)) {
        lower_mixed(t, node->b, node->c);
    } else if (bits) {
        lower_low_bits(t, node->b, node->info->work = unsigned_of(bits));
        lower_low_bits(t, node->c, node->info->work);
    } else {
        node->info->work = kiln_lower_integers(t, both, 2, KILN_NO_VALUE, node->sign);
    }
}

void kiln_lower_result(kiln_translator *t, kiln_ast *node, kiln_scalar type)
{
    const kiln_ast *plain = kiln_without_parens(node);
    const kiln_scalar_info *to = &kiln_scalars[type];
    if (node->type.lanes || node->type.indirection || node->type.record)
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, node->first,
                    "a result must be one number, and this is a vector, an array or a struct");
    if (plain->kind == KILN_AST_UNARY && plain->op == '~' && to->is_integer && to->min == 0 &&
        plain->info->values.max < 0 && !kiln_is_empty(plain->info->values))
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, plain->first,
                    "~x is -x - 1, which is negative here and would always saturate to 0; to invert the bits, write "
                    "(%s)~x",
                    to->name);
    kiln_lower(t, node,
               (kiln_demand){.may_round = !kiln_is_long_depth((clkiln_depth)type), .saturates = to->is_integer});
    if (node->info->work == KILN_WORK_INT128 && to->is_integer)
        kiln_saturate_int128(t, node, type);
    else if (node->info->work == KILN_WORK_INT128)
        kiln_convert(t, node, widest_float(t));
    else if (node->info->work == KILN_WORK_LONG && kiln_work_type_holding(kiln_values_of(node)) == KILN_WORK_INT)
        kiln_convert(t, node, KILN_WORK_INT);
}

/* A variable keeps C's rules, so only its right side is made exact. */
static void lower_compound(kiln_translator *t, kiln_ast *node)
{
    bool is_ring = node->op != '/' && node->op != '%' && !kiln_is_shift(node->op);
    if (!kiln_is_number(node->type)) {
        kiln_lower_as(t, node->b, node->type.indirection ? (kiln_c_type){0} : node->type);
    } else if (kiln_is_float(node->type) || kiln_is_float(node->b->type)) {
        kiln_lower(t, node->b, (kiln_demand){.takes_double = node->info->work == KILN_WORK_DOUBLE, .may_round = true});
        if (node->b->info->work == KILN_WORK_INT128)
            kiln_convert(t, node->b, node->info->work);
    } else if (is_ring && !node->type.is_bool) {
        bool may_overflow =
            !kiln_is_within(kiln_interval_apply(node->op, kiln_values_of(node->a), kiln_values_of(node->b), true),
                            kiln_interval_of(kiln_promoted(node->type).scalar));
        lower_low_bits(t, node->b, may_overflow ? unsigned_of(kiln_work_bits(node->info->work)) : node->info->work);
    } else {
        kiln_lower(t, node->b, KILN_EXACT);
        if (node->b->info->work == KILN_WORK_ULONG && node->b->type.scalar != KILN_ULONG)
            kiln_convert(t, node->b, KILN_WORK_INT128);
        if (node->b->info->work == KILN_WORK_INT128)
            kiln_saturate_int128(t, node->b, kiln_values_of(node->b).min >= 0 ? node->type.scalar : KILN_LONG);
        else if (node->b->info->work == KILN_WORK_UINT && node->info->work == KILN_WORK_INT)
            kiln_convert(t, node->b, KILN_WORK_LONG);
    }
}

static void lower_assignment(kiln_translator *t, kiln_ast *node)
{
    kiln_binding *target = kiln_binding_of(node->a);
    bool is_int128 = target && target->is_int128;
    if (node->sign && !is_int128)
        kiln_lower(t, node->a, KILN_EXACT);
    if (target) {
        if (is_int128)
            kiln_lower_integers(t, &node->b, 1, (kiln_interval){-0x1p64, 0}, node->b->first);
        else
            kiln_lower_result(t, node->b, target->type);
        target->is_given_floats |= !kiln_is_integer(node->b->type);
        target->needs_double |= node->b->info->work == KILN_WORK_DOUBLE;
        if (!node->sign)
            kiln_wrap(t, node, kiln_arena_format(&t->parser, "%s = (", target->name), ")");
    } else if (node->op) {
        lower_compound(t, node);
    } else {
        kiln_lower_as(t, node->b, node->type.indirection ? (kiln_c_type){0} : node->type);
        if (!node->sign)
            kiln_wrap(t, node, kiln_arena_format(&t->parser, "%.*s = ", KILN_SHOW(node->a->symbol->name)), "");
    }
}

void kiln_lower_index(kiln_translator *t, kiln_ast *index, const kiln_binding *of)
{
    kiln_lower(t, index, KILN_EXACT);
    if (!index->info->work && of && of->length)
        index->info->work = KILN_WORK_FLOAT;
    if (is_float_work(index->info->work))
        kiln_convert(t, index, KILN_WORK_LONG);
    if (of && of->length && !index->info->is_in_bounds)
        kiln_clamp_to(t, index, (kiln_interval){0, (double)of->length - 1},
                      of->length_code ? kiln_arena_format(&t->parser, "%s - 1", of->length_code) : NULL);
    else if (index->info->work == KILN_WORK_INT128)
        kiln_convert(t, index, KILN_WORK_LONG);
}

/* It is passed as a double if any use needs one, so each use says which it takes. */
static void lower_untyped(kiln_translator *t, kiln_ast *node, kiln_demand demand)
{
    kiln_binding *scalar = kiln_binding_of(node);
    bool is_double = t->prelude->has_doubles && !kiln_variable_of(node)->escapes &&
                     (demand.takes_double || t->prelude->has_wide_operands || scalar->type == KILN_DOUBLE);
    scalar->needs_double |= is_double;
    node->info->work = is_double ? KILN_WORK_DOUBLE : KILN_WORK_FLOAT;
    if (!is_double && !kiln_variable_of(node)->escapes)
        kiln_wrap(t, node, "(float)", "");
}

static void lower_int128(kiln_translator *t, kiln_ast *node)
{
    if (kiln_binding_of(node)->kind == KILN_BINDING_TARGET)
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, node->first,
                    "%s is a sum of 128 bits, which this code can only assign; compute in a variable of your own",
                    kiln_binding_of(node)->name);
    kiln_wrap(t, node, "kiln_from_pair(", ")");
    node->info->work = KILN_WORK_INT128;
    t->code->uses_helpers = true;
}

void kiln_lower(kiln_translator *t, kiln_ast *node, kiln_demand demand)
{
    node->info->work = kiln_work_type_of(node->type);
    switch (node->kind) {
    case KILN_AST_CONSTANT:
        if (node->info->work == KILN_WORK_DOUBLE && (!t->prelude->has_doubles || t->prelude->has_float_literals))
            kiln_convert(t, node, KILN_WORK_FLOAT);
        break;
    case KILN_AST_INDEX:
        if (node->a->kind != KILN_AST_NAME)
            kiln_lower(t, node->a, KILN_EXACT);
        kiln_lower_index(t, node->b, kiln_binding_of(node));
        /* fall through */
    case KILN_AST_NAME:
        if (node->info->is_untyped && node->info->work)
            lower_untyped(t, node, demand);
        else if (kiln_binding_of(node) && kiln_binding_of(node)->is_int128)
            lower_int128(t, node);
        break;
    case KILN_AST_COMMA:
        kiln_lower(t, node->a, KILN_EXACT);
        /* fall through */
    case KILN_AST_PARENS:
        kiln_lower(t, node->b ? node->b : node->a, demand);
        node->info->work = (node->b ? node->b : node->a)->info->work;
        break;
    case KILN_AST_UNARY:
        lower_unary(t, node, demand);
        break;
    case KILN_AST_BINARY:
        lower_binary(t, node, demand);
        break;
    case KILN_AST_LOGICAL:
        kiln_lower_condition(t, node->a);
        kiln_lower_condition(t, node->b);
        break;
    case KILN_AST_CONDITIONAL:
        lower_conditional(t, node, demand);
        break;
    case KILN_AST_ASSIGN:
        lower_assignment(t, node);
        break;
    case KILN_AST_CAST:
        kiln_lower_as(t, node->a, node->type.indirection ? (kiln_c_type){0} : node->type);
        if (!node->sign)
            kiln_convert(t, node->a, node->info->work);
        break;
    case KILN_AST_LIST:
        kiln_lower_as(t, node, node->type);
        break;
    case KILN_AST_STEP:
    case KILN_AST_ACCESS:
        kiln_lower(t, node->a, KILN_EXACT);
        break;
    case KILN_AST_OPAQUE:
        break;
    default:
        kiln_lower_call(t, node, demand);
    }
}

void kiln_lower_statement(kiln_translator *t, kiln_ast *node)
{
    for (; node; node = node->next) {
        kiln_ast *condition = node->kind == KILN_AST_IF ? node->a : node->kind == KILN_AST_LOOP ? node->b : NULL;
        kiln_ast *const parts[] = {node->a, node->b, node->c, node->d};
        if (node->kind < KILN_AST_BLOCK) {
            kiln_lower(t, node, KILN_EXACT);
        } else if (node->kind == KILN_AST_DECLARE && node->a) {
            bool is_pointer = node->symbol->type.indirection && node->a->kind != KILN_AST_LIST;
            kiln_lower_as(t, node->a, is_pointer ? (kiln_c_type){0} : node->symbol->type);
        } else if (node->kind == KILN_AST_SWITCH) {
            kiln_lower(t, node->a, KILN_EXACT);
            kiln_saturate_int128(t, node->a, KILN_LONG);
            kiln_lower_statement(t, node->b);
        } else if (node->kind == KILN_AST_RETURN) {
            node->first->text = kiln_bytes_of("goto kiln_done");
            t->has_return = true;
        } else {
            for (size_t i = 0; i < KILN_COUNT(parts); i++)
                (parts[i] && parts[i] == condition ? kiln_lower_condition : kiln_lower_statement)(t, parts[i]);
        }
    }
}
