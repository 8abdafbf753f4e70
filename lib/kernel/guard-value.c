#include "kernel/guard-value.h"

enum {
    MAX_COEFFICIENT = 1 << 20
};

static const kiln_linear unknown = {0};

static kiln_linear linear(int32_t variable, int64_t times, int64_t plus, int64_t over)
{
    if (times > MAX_COEFFICIENT || plus > MAX_COEFFICIENT || plus < -MAX_COEFFICIENT || over > MAX_COEFFICIENT || !over)
        return unknown;
    return (kiln_linear){times ? variable : 0, (int32_t)times, (int32_t)plus, (int32_t)over};
}

static bool same(kiln_linear a, kiln_linear b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static bool is_number(kiln_linear a)
{
    return a.over == 1 && !a.times;
}

static kiln_linear add(kiln_linear a, kiln_linear b)
{
    if (is_number(a) && !is_number(b))
        return add(b, a);
    return is_number(b) ? linear(a.variable, a.times, a.plus + (int64_t)b.plus * a.over, a.over) : unknown;
}

static kiln_linear negate(kiln_linear a)
{
    return is_number(a) ? linear(0, 0, -a.plus, 1) : unknown;
}

static kiln_linear multiply(kiln_linear a, int64_t by)
{
    return by >= 0 ? linear(a.variable, a.times * by, a.plus * by, a.over) : unknown;
}

/* Division rounds a negative number up, so the dividend must not be one for any argument from 1 on. */
static kiln_linear divide(kiln_linear a, int64_t by)
{
    return by > 0 && a.times && a.plus >= -a.times ? linear(a.variable, a.times, a.plus, a.over * by) : unknown;
}

static bool is_at_most(kiln_linear a, kiln_linear b)
{
    return a.over && a.over == b.over && (!a.times || a.variable == b.variable) && a.times <= b.times &&
           a.plus <= b.plus;
}

kiln_comparisons kiln_comparisons_along(const kiln_guard *guard, unsigned axis)
{
    kiln_comparisons set = 0;
    for (size_t i = 0; i < guard->comparison_count; i++)
        set |= (kiln_comparisons)(guard->comparisons[i].id.variable == (int32_t)axis) << i;
    return set;
}

kiln_abstract kiln_abstract_constant(int64_t number)
{
    kiln_linear exact = linear(0, 0, number, 1);
    return (kiln_abstract){.min = exact,
                           .max = exact,
                           .if_true = number ? 0 : KILN_UNREACHABLE,
                           .if_false = number ? KILN_UNREACHABLE : 0};
}

bool kiln_is_constant(const kiln_abstract *value)
{
    return is_number(value->min) && same(value->min, value->max);
}

kiln_abstract kiln_abstract_mix(kiln_abstract a, kiln_abstract b)
{
    return (kiln_abstract){.ids = a.ids | b.ids,
                           .unclamped = a.unclamped | b.unclamped,
                           .tested = a.tested | b.tested,
                           .is_global = a.is_global || b.is_global};
}

kiln_abstract kiln_abstract_forget(kiln_abstract value)
{
    return kiln_abstract_mix(value, value);
}

kiln_abstract kiln_abstract_convert(kiln_abstract value, const kiln_c_type *type)
{
    kiln_abstract converted = kiln_holds_wide_integer(type) ? value : kiln_abstract_forget(value);
    /* The result of a comparison fits any integer type. */
    if (kiln_holds_integer(type) && (!value.min.over || (value.min.plus | 1) == 1)) {
        converted.if_true = value.if_true;
        converted.if_false = value.if_false;
    }
    bool is_address = type->is_pointer || type->is_array, is_numeric = type->scalar || type->is_size;
    converted.is_global =
        type->is_image || (is_address ? type->is_global || value.is_global : value.is_global && !is_numeric);
    return converted;
}

kiln_abstract kiln_abstract_join(kiln_abstract old, kiln_abstract other)
{
    kiln_abstract joined = kiln_abstract_mix(old, other);
    joined.min = is_at_most(old.min, other.min) ? old.min : unknown;
    joined.max = is_at_most(other.max, old.max) ? old.max : unknown;
    joined.if_true = old.if_true & other.if_true;
    joined.if_false = old.if_false & other.if_false;
    joined.lanes = old.lanes == other.lanes ? old.lanes : 0;
    return joined;
}

bool kiln_abstract_equal(const kiln_abstract *a, const kiln_abstract *b)
{
    return same(a->min, b->min) && same(a->max, b->max) && a->if_true == b->if_true && a->if_false == b->if_false &&
           a->ids == b->ids && a->unclamped == b->unclamped && a->tested == b->tested && a->lanes == b->lanes &&
           a->is_global == b->is_global;
}

static kiln_facts note_comparison(kiln_guard *guard, kiln_comparison comparison)
{
    size_t i = 0;
    while (i < guard->comparison_count && memcmp(&guard->comparisons[i], &comparison, sizeof comparison) != 0)
        i++;
    if (i == KILN_MAX_COMPARISONS)
        return 0;
    if (i == guard->comparison_count)
        guard->comparisons[guard->comparison_count++] = comparison;
    return (kiln_facts)1 << i;
}

/* What follows from a < b, or from a <= b. */
static kiln_facts below(kiln_guard *guard, const kiln_abstract *a, const kiln_abstract *b, bool or_equal)
{
    kiln_facts facts = 0;
    kiln_linear limit = add(b->max, linear(0, 0, or_equal, 1));
    if (a->min.times && limit.over)
        facts = note_comparison(guard, (kiln_comparison){a->min, limit});
    /* x <= cols lets one work-item too many pass. */
    bool is_one_off = or_equal && b->max.times && b->max.plus >= 0 && a->min.plus <= 0;
    unsigned axes = is_one_off ? 0 : kiln_position_axes(a->unclamped) & ~kiln_position_axes(b->unclamped);
    return facts | (kiln_facts)axes << KILN_COMPARED_SHIFT;
}

static kiln_abstract compare(kiln_guard *guard, kiln_abstract a, kiln_abstract b, bool or_equal)
{
    kiln_abstract result = {
        .if_true = below(guard, &a, &b, or_equal), .if_false = below(guard, &b, &a, !or_equal), .ids = a.ids | b.ids};
    if (!kiln_is_constant(&a) && !kiln_is_constant(&b))
        result.tested = kiln_position_axes(a.unclamped) ^ kiln_position_axes(b.unclamped);
    return result;
}

static kiln_abstract sum(kiln_abstract a, kiln_abstract b)
{
    kiln_abstract result = kiln_abstract_mix(a, b);
    result.min = add(a.min, b.min);
    result.max = add(a.max, b.max);
    return result;
}

static kiln_abstract product(kiln_abstract a, kiln_abstract b)
{
    if (kiln_is_constant(&a) && !kiln_is_constant(&b))
        return product(b, a);
    kiln_abstract result = kiln_abstract_mix(a, b);
    if (kiln_is_constant(&b)) {
        result.min = multiply(a.min, b.min.plus);
        result.max = multiply(a.max, b.min.plus);
    }
    return result;
}

static kiln_abstract quotient(kiln_abstract a, kiln_abstract b)
{
    if (kiln_is_constant(&a) && kiln_is_constant(&b) && a.min.plus >= 0 && b.min.plus > 0)
        return kiln_abstract_constant(a.min.plus / b.min.plus);
    kiln_abstract result = kiln_abstract_mix(a, b);
    result.max = kiln_is_constant(&b) ? divide(a.max, b.min.plus) : unknown;
    return result;
}

kiln_abstract kiln_abstract_binary(kiln_guard *guard, int op, kiln_abstract a, kiln_abstract b)
{
    kiln_abstract result = kiln_abstract_mix(a, b);
    if (kiln_is_shift(op)) {
        if (!kiln_is_constant(&b) || b.min.plus < 0 || b.min.plus > 20)
            return result;
        return (op == KILN_SHIFT_LEFT ? product : quotient)(a, kiln_abstract_constant(1 << b.min.plus));
    }
    switch (op) {
    case '<':
    case KILN_AT_MOST:
        return compare(guard, a, b, op == KILN_AT_MOST);
    case '>':
    case KILN_AT_LEAST:
        return compare(guard, b, a, op == KILN_AT_LEAST);
    case '+':
        return sum(a, b);
    case '-':
        result.min = add(a.min, negate(b.max));
        result.max = add(a.max, negate(b.min));
        break;
    case '*':
        return product(a, b);
    case '/':
        return quotient(a, b);
    case '%':
        result.unclamped = b.unclamped | (a.unclamped & KILN_LOCAL_ID);
        break;
    case '&':
        result.if_true = a.if_true | b.if_true;
        break;
    case '|':
        result.if_false = a.if_false | b.if_false;
        break;
    default:
        break;
    }
    return result;
}

kiln_abstract kiln_abstract_unary(kiln_guard *guard, int op, kiln_abstract a)
{
    if (op == '!')
        return (kiln_abstract){.if_true = a.if_false, .if_false = a.if_true, .ids = a.ids, .tested = a.tested};
    return op == '-' ? kiln_abstract_binary(guard, op, kiln_abstract_constant(0), a) : kiln_abstract_forget(a);
}

static kiln_abstract smaller(kiln_abstract a, kiln_abstract b)
{
    kiln_abstract result = kiln_abstract_mix(a, b);
    result.max = b.max.times || !a.max.over ? b.max : a.max;
    if (!(a.unclamped & KILN_ALL_AXES) || !(b.unclamped & KILN_ALL_AXES))
        result.unclamped &= KILN_LOCAL_ID;
    return result;
}

static kiln_abstract larger(kiln_abstract a, kiln_abstract b)
{
    kiln_abstract result = kiln_abstract_mix(a, b);
    result.min = b.min.times || !a.min.over ? b.min : a.min;
    return result;
}

bool kiln_abstract_call(kiln_bytes name, const kiln_abstract *args, size_t count, kiln_abstract *result)
{
    if (count == 2 && kiln_bytes_are(name, "min"))
        *result = smaller(args[0], args[1]);
    else if (count == 2 && kiln_bytes_are(name, "max"))
        *result = larger(args[0], args[1]);
    else if (count == 3 && kiln_bytes_are(name, "clamp"))
        *result = smaller(larger(args[0], args[1]), args[2]);
    else if (count == 2 && kiln_bytes_are(name, "mul24"))
        *result = product(args[0], args[1]);
    else if (count == 3 && kiln_bytes_are(name, "mad24"))
        *result = sum(product(args[0], args[1]), args[2]);
    else if (count == 2 && kiln_bytes_are(name, "__builtin_expect"))
        *result = args[0];
    else
        return false;
    return true;
}
