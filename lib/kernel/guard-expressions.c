/* The guard reader's expressions. */
#include "kernel/guard-reader.h"

typedef enum operand_kind {
    VALUE,
    VARIABLE,
    MEMBER, /* of a variable */
    POINTED_TO,
} operand_kind;

/* An expression that may yet be assigned to, so that it has not been loaded. */
typedef struct operand {
    operand_kind kind;
    kiln_abstract value; /* for POINTED_TO, the address */
    size_t symbol;
} operand;

static operand of_value(kiln_abstract value)
{
    return (operand){VALUE, value, 0};
}

static kiln_abstract blurred(kiln_abstract value)
{
    return kiln_abstract_mix(value, value);
}

static kiln_guard_symbol *symbol_at(kiln_guard_reader *r, size_t index)
{
    return &KILN_ITEMS(&r->symbols, kiln_guard_symbol)[index];
}

static void note_access(kiln_guard_reader *r, const kiln_abstract *address, bool writes)
{
    if (r->facts == KILN_UNREACHABLE)
        return;
    /* Clamping makes a read safe, but a write would then be made twice. */
    unsigned compared = kiln_compared_axes(r->facts);
    unsigned uncompared = kiln_position_axes(writes ? address->ids : address->unclamped) & ~compared;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (writes)
            r->at_writes[axis] &= r->facts;
        if (uncompared >> axis & 1)
            r->at_uncompared[axis] &= r->facts;
    }
}

static kiln_abstract load(kiln_guard_reader *r, operand o)
{
    if (o.kind != POINTED_TO)
        return o.value;
    if (!o.value.is_global)
        return symbol_at(r, KILN_MEMORY_SYMBOL)->value;
    note_access(r, &o.value, false);
    return (kiln_abstract){0};
}

static void store(kiln_guard_reader *r, operand o, kiln_abstract value)
{
    bool is_variable = o.kind == VARIABLE || o.kind == MEMBER;
    if (is_variable && o.symbol < r->program_symbol_count)
        kiln_guard_give_up(r, "it writes a variable at program scope");
    else if (o.kind == VARIABLE)
        kiln_guard_assign(r, o.symbol, value);
    else if (o.kind == MEMBER)
        kiln_guard_assign(r, o.symbol, kiln_abstract_mix(symbol_at(r, o.symbol)->value, value));
    else if (o.kind == POINTED_TO && !o.value.is_global)
        kiln_guard_assign(r, KILN_MEMORY_SYMBOL, value);
    else
        note_access(r, &o.value, true);
}

/* A place in global memory may be an array, whose elements lie there too. */
static operand point_into(kiln_guard_reader *r, operand o, kiln_abstract index)
{
    kiln_abstract address = o.kind == POINTED_TO && o.value.is_global ? o.value : load(r, o);
    return (operand){POINTED_TO, kiln_abstract_mix(address, index), 0};
}

static kiln_abstract address_of(kiln_guard_reader *r, operand o)
{
    if (o.kind != VARIABLE && o.kind != MEMBER)
        return blurred(o.value);
    kiln_guard_symbol *symbol = symbol_at(r, o.symbol);
    if (!symbol->has_address_taken && o.symbol < r->first_changed)
        r->first_changed = o.symbol;
    symbol->has_address_taken = true;
    kiln_guard_assign(r, KILN_MEMORY_SYMBOL, symbol->value);
    return (kiln_abstract){.is_global = symbol->type.is_in_global && !symbol->type.is_pointer};
}

static operand member_of(kiln_guard_reader *r, operand o, const kiln_token *name)
{
    static const char *const lane_names[][3] = {{"x", "s0"}, {"y", "s1"}, {"z", "s2"}};
    if (o.kind == POINTED_TO)
        return o;
    operand member = {o.kind == VALUE ? VALUE : MEMBER, blurred(o.value), o.symbol};
    for (size_t i = 0; o.value.lanes && i < KILN_COUNT(lane_names); i++)
        if (kiln_token_is_one_of(name, lane_names[i]))
            member.value = KILN_ITEMS(&r->lanes, kiln_abstract)[o.value.lanes - 1 + i];
    return member;
}

/* Up to and with the closing parenthesis. The values go on a buffer, since calls nest deeply. */
static size_t read_list(kiln_guard_reader *r, kiln_buffer *values, kiln_abstract *mixed)
{
    *mixed = (kiln_abstract){0};
    if (!kiln_guard_take(r, ")")) {
        do {
            kiln_abstract value = kiln_read_assignment(r);
            kiln_buffer_add(values, &value, sizeof value);
            *mixed = kiln_abstract_mix(*mixed, value);
        } while (kiln_guard_take(r, ","));
        kiln_guard_expect(r, ")");
    }
    r->lacks_memory |= values->failed;
    return KILN_ITEM_COUNT(values, kiln_abstract);
}

static bool call_work_item_function(kiln_guard_reader *r, const kiln_token *name, const kiln_abstract *args,
                                    size_t count, kiln_abstract *result)
{
    static const char *const names[] = {"get_global_id", "get_global_size", "get_group_id", NULL};
    if (count != 1 || !kiln_token_is_one_of(name, names))
        return false;
    bool is_known = kiln_is_constant(args) && args->min.plus >= 0 && args->min.plus < 3;
    unsigned axes = is_known ? KILN_GROUP_ID(args->min.plus) : KILN_ALL_AXES;
    *result = (kiln_abstract){.min = kiln_constant(0).min};
    if (kiln_token_is(name, "get_global_size")) {
        r->grid_size_axes |= axes;
    } else if (kiln_token_is(name, "get_group_id")) {
        r->sees_work_group = true;
        result->ids = axes;
    } else {
        result->ids = axes | KILN_LOCAL_ID;
        result->min = is_known ? (kiln_linear){args->min.plus, 1, 0, 1} : result->min;
    }
    result->unclamped = result->ids;
    return true;
}

/* Any other function that the program does not define. One that is given global memory writes it, unless it is known
 * only to read. */
static kiln_abstract call_builtin(kiln_guard_reader *r, const kiln_token *name, kiln_abstract mixed)
{
    static const char *const collective[] = {
        "barrier", "work_group_*", "sub_group_*", "intel_sub_group_*", "async_work_group_*", "wait_group_events", NULL};
    static const char *const group_queries[] = {"get_local_*",     "get_enqueued_*",      "get_num_*",
                                                "get_sub_group_*", "get_max_sub_group_*", NULL};
    static const char *const local_ids[] = {"get_local_id", "get_local_linear_id", "get_sub_group_id",
                                            "get_sub_group_local_id", NULL};
    static const char *const readers[] = {"vload*", "read_image*", "get_image_*", "prefetch", NULL};
    static const char *const opaque[] = {"asm",       "__asm*",    "enqueue_*",  "get_global_linear_id",
                                         "to_global", "read_pipe", "write_pipe", NULL};
    if (kiln_token_is_one_of(name, opaque))
        kiln_guard_give_up(r, "it uses assembly, or a built-in function of OpenCL 2 that is not followed");
    bool is_collective = kiln_token_is_one_of(name, collective), only_reads = kiln_token_is_one_of(name, readers);
    r->sees_work_group |= is_collective || kiln_token_is_one_of(name, group_queries);
    for (unsigned axis = 0; is_collective && r->facts != KILN_UNREACHABLE && axis < 3; axis++)
        if ((kiln_compared_axes(r->facts) >> axis & 1) || (r->facts & kiln_comparisons_along(r->guard, axis)))
            r->barrier_axes |= 1U << axis;
    if (kiln_token_is_one_of(name, local_ids))
        return (kiln_abstract){.min = kiln_constant(0).min, .ids = KILN_LOCAL_ID, .unclamped = KILN_LOCAL_ID};
    if (!mixed.is_global && !kiln_token_is(name, "printf"))
        return mixed;
    note_access(r, &mixed, !only_reads);
    return (kiln_abstract){0};
}

static kiln_abstract read_call(kiln_guard_reader *r, const kiln_token *name)
{
    kiln_buffer list = {0};
    kiln_abstract mixed, result;
    size_t count = read_list(r, &list, &mixed);
    const kiln_abstract *args = KILN_ITEMS(&list, kiln_abstract);
    if (!kiln_read_call(r, name, args, count, &result) && !kiln_abstract_call(name, args, count, &result) &&
        !call_work_item_function(r, name, args, count, &result))
        result = call_builtin(r, name, mixed);
    kiln_buffer_free(&list);
    return result;
}

static operand read_name(kiln_guard_reader *r)
{
    const kiln_token *name = r->at++;
    const kiln_guard_symbol *symbol = kiln_guard_find_symbol(r, name);
    if (symbol) {
        kiln_abstract value = symbol->value;
        if (symbol->has_address_taken)
            value =
                kiln_guard_convert(kiln_abstract_mix(value, symbol_at(r, KILN_MEMORY_SYMBOL)->value), &symbol->type);
        return (operand){VARIABLE, value, (size_t)(symbol - symbol_at(r, 0))};
    }
    if (kiln_guard_take(r, "("))
        return of_value(read_call(r, name));
    if (kiln_token_is(name, "true") || kiln_token_is(name, "false"))
        return of_value(kiln_constant(kiln_token_is(name, "true")));
    return of_value((kiln_abstract){0});
}

static operand read_operand(kiln_guard_reader *r);
static operand read_assignable(kiln_guard_reader *r);

/* The first three lanes of (int2)(x, y) and its like are kept apart. */
static kiln_abstract read_vector(kiln_guard_reader *r, const kiln_declared_type *type)
{
    kiln_buffer list = {0};
    kiln_abstract vector;
    if (read_list(r, &list, &vector) == type->lanes && type->is_wide) {
        kiln_buffer_add(&list, &(kiln_abstract){0}, sizeof vector);
        unsigned first = (unsigned)KILN_ITEM_COUNT(&r->lanes, kiln_abstract);
        kiln_buffer_add(&r->lanes, list.data, list.failed ? 0 : 3 * sizeof vector);
        r->lacks_memory |= list.failed || r->lanes.failed;
        vector.lanes = r->lacks_memory ? 0 : first + 1;
    }
    kiln_buffer_free(&list);
    return vector;
}

/* After the opening parenthesis. */
static kiln_abstract read_cast(kiln_guard_reader *r)
{
    kiln_declared_type type = kiln_read_specifiers(r);
    kiln_read_declarator(r, &type);
    kiln_guard_expect(r, ")");
    if (kiln_token_is(r->at, "{"))
        return kiln_guard_convert(kiln_read_initializer(r), &type);
    bool is_literal =
        type.lanes > 1 && !type.is_pointer && kiln_token_is(r->at, "(") && !kiln_guard_starts_type(r, r->at + 1);
    if (is_literal && kiln_guard_take(r, "("))
        return kiln_guard_convert(read_vector(r, &type), &type);
    operand o = read_operand(r);
    /* What is cast to a pointer is no value in memory, but an array there. */
    return kiln_guard_convert(type.is_pointer && o.kind == POINTED_TO && o.value.is_global ? o.value : load(r, o),
                              &type);
}

/* GNU C's ({ ... }), whose value may be anything. */
static kiln_abstract read_statement_expression(kiln_guard_reader *r)
{
    const unsigned all = KILN_ALL_AXES | KILN_LOCAL_ID;
    kiln_read_statement(r);
    kiln_guard_expect(r, ")");
    return (kiln_abstract){.ids = all, .unclamped = all, .is_global = true};
}

static operand read_primary(kiln_guard_reader *r)
{
    int64_t number;
    if (r->at->is_name)
        return read_name(r);
    if (kiln_guard_take(r, "(")) {
        if (kiln_guard_starts_type(r, r->at))
            return of_value(read_cast(r));
        if (kiln_token_is(r->at, "{"))
            return of_value(read_statement_expression(r));
        operand o = read_assignable(r);
        while (kiln_guard_take(r, ",")) {
            load(r, o);
            o = read_assignable(r);
        }
        kiln_guard_expect(r, ")");
        return o;
    }
    if (kiln_token_integer(r->at, &number)) {
        r->at++;
        return of_value(kiln_constant(number));
    }
    if (!r->at->text.size || !strchr("0123456789.'\"", r->at->text.data[0]))
        kiln_guard_expect(r, "0");
    else
        do
            r->at++;
        while (r->at->text.size && r->at->text.data[0] == '"');
    return of_value((kiln_abstract){0});
}

static bool is_step(const kiln_token *token)
{
    return kiln_token_is(token, "++") || kiln_token_is(token, "--");
}

/* For =, for += and its like, and for ++ and --. */
static kiln_abstract update(kiln_guard_reader *r, operand o, kiln_bytes op, kiln_abstract value)
{
    if (op.size)
        value = kiln_abstract_binary(r->guard, op, load(r, o), value);
    store(r, o, value);
    return o.kind == VARIABLE ? kiln_guard_convert(value, &symbol_at(r, o.symbol)->type) : blurred(value);
}

static operand read_postfix(kiln_guard_reader *r)
{
    operand o = read_primary(r);
    for (;;) {
        if (kiln_guard_take(r, "[")) {
            o = point_into(r, o, kiln_read_expression(r));
            kiln_guard_expect(r, "]");
        } else if (kiln_token_is(r->at, "->") && r->at[1].is_name) {
            o = point_into(r, o, (kiln_abstract){0});
            r->at += 2;
        } else if (kiln_token_is(r->at, ".") && r->at[1].is_name) {
            o = member_of(r, o, r->at + 1);
            r->at += 2;
        } else if (is_step(r->at)) {
            kiln_abstract before = load(r, o);
            update(r, o, (kiln_bytes){r->at++->text.data, 1}, kiln_constant(1));
            o = of_value(before);
        } else {
            return o;
        }
    }
}

static operand read_unary(kiln_guard_reader *r)
{
    static const char *const unevaluated[] = {"sizeof", "vec_step", "_Alignof", "__alignof*", NULL};
    if (kiln_token_is_one_of(r->at, unevaluated) && kiln_token_is(r->at + 1, "(")) {
        r->at++;
        kiln_guard_skip_brackets(r);
        return of_value((kiln_abstract){.min = kiln_constant(1).min});
    }
    if (is_step(r->at)) {
        kiln_bytes op = {r->at++->text.data, 1};
        return of_value(update(r, read_operand(r), op, kiln_constant(1)));
    }
    if (kiln_guard_take(r, "*"))
        return point_into(r, read_operand(r), (kiln_abstract){0});
    if (kiln_guard_take(r, "&"))
        return of_value(address_of(r, read_operand(r)));
    if (kiln_guard_take(r, "-"))
        return of_value(kiln_abstract_binary(r->guard, kiln_bytes_of("-"), kiln_constant(0), load(r, read_operand(r))));
    if (kiln_guard_take(r, "~") || kiln_guard_take(r, "+") || kiln_guard_take(r, "sizeof"))
        return of_value(blurred(load(r, read_operand(r))));
    if (!kiln_guard_take(r, "!"))
        return read_postfix(r);
    kiln_abstract value = load(r, read_operand(r));
    return of_value((kiln_abstract){
        .if_true = value.if_false, .if_false = value.if_true, .ids = value.ids, .tested = value.tested});
}

static operand read_operand(kiln_guard_reader *r)
{
    operand o = kiln_guard_descend(r) ? read_unary(r) : (operand){0};
    r->depth--;
    return o;
}

static operand read_binary(kiln_guard_reader *r, int precedence);

/* The right side of && or || runs only for one outcome of the left. */
static kiln_abstract read_logical(kiln_guard_reader *r, kiln_abstract a, bool is_and, int precedence)
{
    kiln_facts before = r->facts, passed = is_and ? a.if_true : a.if_false;
    r->facts |= passed;
    r->level++;
    kiln_abstract b = load(r, read_binary(r, precedence + 1));
    r->level--;
    r->facts = before;
    return (kiln_abstract){.if_true = is_and ? passed | b.if_true : a.if_true & (passed | b.if_true),
                           .if_false = is_and ? a.if_false & (passed | b.if_false) : passed | b.if_false,
                           .ids = a.ids | b.ids,
                           .tested = a.tested | b.tested};
}

static operand read_binary(kiln_guard_reader *r, int precedence)
{
    operand o = read_operand(r);
    for (int own; (own = kiln_token_precedence(r->at)) >= precedence;) {
        const kiln_token *op = r->at++;
        kiln_abstract a = load(r, o);
        if (kiln_token_is(op, "&&") || kiln_token_is(op, "||"))
            o = of_value(read_logical(r, a, kiln_token_is(op, "&&"), own));
        else
            o = of_value(kiln_abstract_binary(r->guard, op->text, a, load(r, read_binary(r, own + 1))));
        if (own == kiln_token_precedence(&(kiln_token){.text = {"<", 1}}))
            r->compared_axes |= kiln_compared_axes(o.value.if_true | o.value.if_false);
    }
    return o;
}

/* An arm of ?:. A position that has just been found below a limit is as good as clamped. */
static kiln_abstract read_arm(kiln_guard_reader *r, kiln_facts passed, kiln_abstract (*read)(kiln_guard_reader *))
{
    kiln_facts before = r->facts;
    r->facts |= passed;
    r->level++;
    kiln_abstract value = read(r);
    r->level--;
    r->facts = before;
    value.unclamped &= ~kiln_compared_axes(passed);
    value.if_true |= passed;
    value.if_false |= passed;
    return value;
}

static operand read_assignable(kiln_guard_reader *r)
{
    operand o = kiln_guard_descend(r) ? read_binary(r, 1) : (operand){0};
    kiln_bytes op = r->at->text;
    if (kiln_guard_take(r, "?")) {
        kiln_abstract condition = load(r, o), first = read_arm(r, condition.if_true, kiln_read_expression);
        kiln_guard_expect(r, ":");
        o = of_value(kiln_abstract_join(first, read_arm(r, condition.if_false, kiln_read_assignment)));
        o.value.unclamped &= ~condition.tested;
    } else if (op.size && op.data[op.size - 1] == '=') {
        r->at++;
        o = of_value(update(r, o, (kiln_bytes){op.data, op.size - 1}, kiln_read_assignment(r)));
    }
    r->depth--;
    return o;
}

kiln_abstract kiln_read_assignment(kiln_guard_reader *r)
{
    return load(r, read_assignable(r));
}

kiln_abstract kiln_read_expression(kiln_guard_reader *r)
{
    kiln_abstract value = kiln_read_assignment(r);
    while (kiln_guard_take(r, ","))
        value = kiln_read_assignment(r);
    return value;
}

kiln_abstract kiln_read_initializer(kiln_guard_reader *r)
{
    if (!kiln_guard_take(r, "{"))
        return kiln_read_assignment(r);
    kiln_abstract mixed = {0};
    for (bool more = kiln_guard_descend(r); more && !kiln_token_is(r->at, "}"); more = kiln_guard_take(r, ",")) {
        if (kiln_token_is(r->at, ".") && r->at[1].is_name && kiln_token_is(r->at + 2, "="))
            r->at += 3;
        mixed = kiln_abstract_mix(mixed, kiln_read_initializer(r));
    }
    r->depth--;
    kiln_guard_expect(r, "}");
    /* The elements of an array are loaded through a pointer. */
    kiln_guard_assign(r, KILN_MEMORY_SYMBOL, mixed);
    return mixed;
}
