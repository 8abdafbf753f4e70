#include "kernel/guard-walk.h"

#include "source/parser.h"

enum {
    MAX_DEPTH = 400,
    MAX_STEPS = 1 << 22
};

typedef struct variable {
    kiln_c_type type;
    kiln_abstract value;
    size_t level;     /* the walker's, where it was declared */
    unsigned clamped; /* the axes along which it has been clamped, as by `if (x >= cols) x = cols - 1` */
    bool is_set, has_address_taken, is_at_program_scope;
} variable;

/* What the function that is being walked has done so far. */
typedef struct call_frame {
    kiln_facts at_return, at_break, at_continue, at_switch;
    kiln_abstract result;
    bool has_result, is_open;
} call_frame;

typedef struct walker {
    kiln_parser parser;
    kiln_token *tokens;
    const kiln_signature *signature;
    kiln_guard *guard;
    bool has_found_kernel;
    size_t steps, depth;

    kiln_buffer arguments; /* kiln_abstract: a stack of those of the open calls */
    kiln_buffer lanes;     /* kiln_abstract */
    variable memory;       /* stands for all private and local memory that is reached through a pointer */
    size_t level;          /* how many branches and loops are open */
    size_t changed_level;  /* the lowest level of a variable that has changed in this iteration of a loop */
    kiln_facts facts;
    unsigned tested; /* by the condition of the innermost open if */
    call_frame call;

    /* For each axis, what is known at every write, and at every read or write that depends on the work-item's position
     * and has no comparison of that position before it. */
    kiln_facts at_writes[3], at_uncompared[3];
    unsigned compared_axes;  /* along which a position is compared anywhere */
    unsigned barrier_axes;   /* along which a comparison keeps work-items from a barrier */
    unsigned grid_size_axes; /* along which get_global_size is called */
    bool sees_work_group;
} walker;

/* An expression that has not been loaded, since it may yet be assigned to. */
typedef struct operand {
    enum {
        VALUE,
        VARIABLE,
        MEMBER,
        POINTED_TO
    } kind;
    kiln_abstract value; /* for POINTED_TO, the address */
    variable *variable;  /* for VARIABLE and MEMBER */
} operand;

static const kiln_abstract unknown = {0};
static const char too_large[] = "it is too long, or nests too deeply";
static const char unknown_syntax[] = "it has syntax that is not followed, such as goto";
static const char unknown_operation[] = "it uses assembly, or a built-in function of OpenCL 2 that is not followed";

static operand evaluate(walker *w, const kiln_ast *node);
static void execute(walker *w, const kiln_ast *node);

static _Noreturn void give_up(walker *w, const char *reason)
{
    w->guard->unread = reason;
    kiln_reject(&w->parser, CLKILN_ERROR_UNSUPPORTED, NULL, "%s", reason);
}

static void count_step(walker *w)
{
    if (w->depth > MAX_DEPTH || ++w->steps > MAX_STEPS)
        give_up(w, too_large);
}

/* A function is never entered twice at once, since the walk would never end; so one variable for each symbol will do.
 */
static variable *declare(walker *w, kiln_symbol *symbol)
{
    variable *v = symbol->info = symbol->info ? symbol->info : KILN_NEW(&w->parser, variable);
    *v = (variable){symbol->type, kiln_abstract_convert(unknown, &symbol->type), w->level,
                    .is_at_program_scope = !w->call.is_open};
    return v;
}

static void initialise(variable *v, kiln_abstract value)
{
    v->value = kiln_abstract_convert(value, &v->type);
    v->is_set = true;
}

static void note_change(walker *w, size_t level)
{
    w->changed_level = level < w->changed_level ? level : w->changed_level;
}

static void assign(walker *w, variable *v, kiln_abstract value)
{
    value = kiln_abstract_convert(value, &v->type);
    value.if_true |= w->facts;
    value.if_false |= w->facts;
    /* In a branch or a loop that was opened since the declaration, the old value may survive. */
    bool replaces = v->level == w->level && v != &w->memory;
    v->clamped = replaces || v == &w->memory ? 0 : v->clamped | w->tested;
    if (v->is_set && !replaces)
        value = kiln_abstract_join(v->value, value);
    value.unclamped &= ~v->clamped;
    if (!v->is_set || !kiln_abstract_equal(&v->value, &value))
        note_change(w, v->level);
    v->value = value;
    v->is_set = true;
    if (v->has_address_taken)
        assign(w, &w->memory, value);
}

static operand of_value(kiln_abstract value)
{
    return (operand){VALUE, value, NULL};
}

static void note_access(walker *w, const kiln_abstract *address, bool writes)
{
    if (w->facts == KILN_UNREACHABLE)
        return;
    /* Clamping makes a read safe, but a write would then be made twice. */
    unsigned compared = kiln_compared_axes(w->facts);
    unsigned uncompared = kiln_position_axes(writes ? address->ids : address->unclamped) & ~compared;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (writes)
            w->at_writes[axis] &= w->facts;
        if (uncompared >> axis & 1)
            w->at_uncompared[axis] &= w->facts;
    }
}

static kiln_abstract load(walker *w, operand o)
{
    if (o.kind != POINTED_TO)
        return o.value;
    if (!o.value.is_global)
        return w->memory.value;
    note_access(w, &o.value, false);
    return unknown;
}

static kiln_abstract value_of(walker *w, const kiln_ast *node)
{
    return load(w, evaluate(w, node));
}

/* For =, for += and its like, and for ++ and --. */
static kiln_abstract store(walker *w, operand o, int op, kiln_abstract value)
{
    if (op)
        value = kiln_abstract_binary(w->guard, op, load(w, o), value);
    if (o.variable && o.variable->is_at_program_scope)
        give_up(w, "it writes a variable at program scope");
    if (o.variable)
        assign(w, o.variable, o.kind == MEMBER ? kiln_abstract_mix(o.variable->value, value) : value);
    else if (o.kind == POINTED_TO && !o.value.is_global)
        assign(w, &w->memory, value);
    else
        note_access(w, &o.value, true);
    return o.kind == VARIABLE ? kiln_abstract_convert(value, &o.variable->type) : kiln_abstract_forget(value);
}

/* What lies in global memory and is used as a pointer may be an array, whose elements lie there too. */
static kiln_abstract as_pointer(walker *w, operand o)
{
    return o.kind == POINTED_TO && o.value.is_global ? o.value : load(w, o);
}

static operand point_into(walker *w, operand o, kiln_abstract index)
{
    return (operand){POINTED_TO, kiln_abstract_mix(as_pointer(w, o), index), NULL};
}

static kiln_abstract address_of(walker *w, operand o)
{
    variable *v = o.variable;
    if (!v)
        return kiln_abstract_forget(o.value);
    if (!v->has_address_taken)
        note_change(w, v->level);
    v->has_address_taken = true;
    assign(w, &w->memory, v->value);
    return (kiln_abstract){.is_global = v->type.is_global && !v->type.is_pointer};
}

static operand member_of(walker *w, operand o, kiln_bytes name)
{
    static const char *const lane_names[] = {" x s0 ", " y s1 ", " z s2 "};
    if (o.kind == POINTED_TO)
        return o;
    operand member = {o.variable ? MEMBER : VALUE, kiln_abstract_forget(o.value), o.variable};
    for (size_t i = 0; o.value.lanes && i < KILN_COUNT(lane_names); i++)
        if (kiln_is_one_of(name, lane_names[i]))
            member.value = KILN_ITEMS(&w->lanes, kiln_abstract)[o.value.lanes - 1 + i];
    return member;
}

/* Values on the walker's stack of arguments, which moves as it grows. */
typedef struct arguments {
    size_t start, count;
    kiln_abstract mixed;
} arguments;

static const kiln_abstract *items_of(const walker *w, const arguments *args)
{
    return args->count ? KILN_ITEMS(&w->arguments, kiln_abstract) + args->start : &unknown;
}

static arguments push_arguments(walker *w, const kiln_ast *list)
{
    arguments args = {.start = KILN_ITEM_COUNT(&w->arguments, kiln_abstract)};
    for (; list; list = list->next, args.count++) {
        const kiln_abstract value = value_of(w, list);
        kiln_buffer_add(&w->arguments, &value, sizeof value);
        args.mixed = kiln_abstract_mix(args.mixed, value);
    }
    kiln_require_memory(&w->parser, !w->arguments.failed);
    return args;
}

/* Whether this symbol is the definition of a function that has so many parameters. If so, it has been parsed. */
static bool is_definition(walker *w, kiln_symbol *function, size_t count)
{
    if (function->body_at && !function->members)
        kiln_parse_parameters(&w->parser, function);
    for (const kiln_symbol *parameter = function->members; parameter; parameter = parameter->next_member)
        count--;
    if (function->body_at && !count && !function->body)
        kiln_parse_body(&w->parser, function);
    return function->body && !count;
}

/* Without arguments it is the kernel, whose integer parameters are the limits that a position may be compared with. */
static kiln_abstract walk_function(walker *w, const kiln_symbol *function, const kiln_abstract *args)
{
    const call_frame caller = w->call;
    w->call = (call_frame){.at_return = KILN_UNREACHABLE, .is_open = true};
    int32_t i = 0;
    for (kiln_symbol *parameter = function->members; parameter; parameter = parameter->next_member, i++) {
        variable *v = declare(w, parameter);
        bool is_limit = !args && kiln_holds_integer(&v->type) && !v->type.lanes;
        if (is_limit)
            v->type = (kiln_c_type){.scalar = KILN_LONG};
        initialise(v, args ? args[i] : is_limit ? (kiln_abstract){.max = {i, 1, 0, 1}} : unknown);
    }
    execute(w, function->body);
    w->facts &= w->call.at_return;
    const kiln_abstract result = kiln_abstract_convert(w->call.result, &function->type);
    w->call = caller;
    return result;
}

/* False if the program does not define the function. An overloaded one may be any of its definitions. */
static bool call_defined(walker *w, kiln_symbol *function, const arguments *args, kiln_abstract *result)
{
    const kiln_facts before = w->facts;
    kiln_facts after = KILN_UNREACHABLE;
    bool found = false;
    for (; function; function = function->shadowed) {
        count_step(w);
        if (!is_definition(w, function, args->count))
            continue;
        w->facts = before;
        const kiln_abstract own = walk_function(w, function, items_of(w, args));
        *result = found ? kiln_abstract_join(*result, own) : own;
        after &= w->facts;
        found = true;
    }
    w->facts = found ? after : before;
    return found;
}

static bool call_work_item_function(walker *w, kiln_bytes name, const kiln_abstract *axis, kiln_abstract *result)
{
    if (!kiln_is_one_of(name, " get_global_id get_global_size get_group_id "))
        return false;
    bool is_known = kiln_is_constant(axis) && axis->min.plus >= 0 && axis->min.plus < 3;
    unsigned axes = is_known ? KILN_GROUP_ID(axis->min.plus) : KILN_ALL_AXES;
    *result = (kiln_abstract){.min = kiln_abstract_constant(0).min};
    if (kiln_bytes_are(name, "get_global_size")) {
        w->grid_size_axes |= axes;
    } else if (kiln_bytes_are(name, "get_group_id")) {
        w->sees_work_group = true;
        result->ids = axes;
    } else {
        result->ids = axes | KILN_LOCAL_ID;
        result->min = is_known ? (kiln_linear){axis->min.plus, 1, 0, 1} : result->min;
    }
    result->unclamped = result->ids;
    return true;
}

/* Any other function that the program does not define. One that is given global memory writes it, unless it is known
 * only to read. */
static kiln_abstract call_builtin(walker *w, kiln_bytes name, kiln_abstract mixed)
{
    if (kiln_is_one_of(name, " asm __asm* enqueue_* get_global_linear_id to_global read_pipe write_pipe "))
        give_up(w, unknown_operation);
    bool is_collective = kiln_is_one_of(
        name, " barrier work_group_* sub_group_* intel_sub_group_* async_work_group_* wait_group_events ");
    w->sees_work_group |= is_collective || kiln_is_one_of(name, " get_local_* get_enqueued_* get_num_* get_sub_group_*"
                                                                " get_max_sub_group_* ");
    for (unsigned axis = 0; is_collective && w->facts != KILN_UNREACHABLE && axis < 3; axis++)
        if ((kiln_compared_axes(w->facts) >> axis & 1) || (w->facts & kiln_comparisons_along(w->guard, axis)))
            w->barrier_axes |= 1U << axis;
    if (kiln_is_one_of(name, " get_local_id get_local_linear_id get_sub_group_id get_sub_group_local_id "))
        return (kiln_abstract){.min = kiln_abstract_constant(0).min, .ids = KILN_LOCAL_ID, .unclamped = KILN_LOCAL_ID};
    if (!mixed.is_global && !kiln_bytes_are(name, "printf"))
        return mixed;
    note_access(w, &mixed, !kiln_is_one_of(name, " vload* read_image* get_image_* prefetch "));
    return unknown;
}

static kiln_abstract evaluate_call(walker *w, const kiln_ast *node)
{
    const kiln_bytes name = node->sign->text;
    if (node->symbol && node->symbol->kind != KILN_SYMBOL_FUNCTION)
        give_up(w, unknown_syntax);
    const arguments args = push_arguments(w, node->a);
    kiln_abstract result;
    if (!call_defined(w, node->symbol, &args, &result) &&
        !kiln_abstract_call(name, items_of(w, &args), args.count, &result) &&
        (args.count != 1 || !call_work_item_function(w, name, items_of(w, &args), &result)))
        result = call_builtin(w, name, args.mixed);
    kiln_buffer_truncate(&w->arguments, args.start * sizeof result);
    return result;
}

static kiln_abstract evaluate_list(walker *w, const kiln_ast *node)
{
    const arguments items = push_arguments(w, node->a);
    kiln_abstract value = items.mixed;
    if (node->last->op == '}') {
        /* The elements of an array are loaded through a pointer. */
        assign(w, &w->memory, value);
    } else if (items.count == node->type.lanes && kiln_holds_wide_integer(&node->type)) {
        /* The first three lanes of (int2)(x, y) and its like are kept apart. */
        value.lanes = (unsigned)KILN_ITEM_COUNT(&w->lanes, kiln_abstract) + 1;
        for (size_t i = 0; i < 3; i++)
            kiln_buffer_add(&w->lanes, i < items.count ? &items_of(w, &items)[i] : &unknown, sizeof value);
        kiln_require_memory(&w->parser, !w->lanes.failed);
    }
    kiln_buffer_truncate(&w->arguments, items.start * sizeof value);
    return kiln_abstract_convert(value, &node->type);
}

static operand evaluate_name(walker *w, const kiln_ast *node)
{
    variable *v = node->symbol ? node->symbol->info : NULL;
    if (v && v->has_address_taken)
        return (operand){VARIABLE, kiln_abstract_convert(kiln_abstract_mix(v->value, w->memory.value), &v->type), v};
    if (v)
        return (operand){VARIABLE, v->value, v};
    bool is_true = kiln_token_is(node->first, "true");
    return of_value(is_true || kiln_token_is(node->first, "false") ? kiln_abstract_constant(is_true) : unknown);
}

/* An expression that has no first operand. This and apply are not inlined, which keeps the stack small. */
__attribute__((noinline)) static operand evaluate_primary(walker *w, const kiln_ast *node)
{
    const unsigned all_ids = KILN_ALL_AXES | KILN_LOCAL_ID;
    int64_t number;
    switch (node->kind) {
    case KILN_AST_NAME:
        return evaluate_name(w, node);
    case KILN_AST_CALL:
        return of_value(evaluate_call(w, node));
    case KILN_AST_LIST:
        return of_value(evaluate_list(w, node));
    case KILN_AST_STATEMENTS:
        execute(w, node->a);
        return of_value((kiln_abstract){.ids = all_ids, .unclamped = all_ids, .is_global = true});
    case KILN_AST_OPAQUE: /* sizeof or its like, or else a string */
        return of_value(node->first->is_name ? (kiln_abstract){.min = kiln_abstract_constant(1).min} : unknown);
    default:
        return of_value(kiln_token_integer(node->first, &number) ? kiln_abstract_constant(number) : unknown);
    }
}

/* An operand that is evaluated only by the work-items that have passed these comparisons. */
static kiln_abstract value_if(walker *w, kiln_facts passed, const kiln_ast *node)
{
    const kiln_facts before = w->facts;
    w->facts |= passed;
    w->level++;
    kiln_abstract value = value_of(w, node);
    w->level--;
    w->facts = before;
    value.if_true |= passed;
    value.if_false |= passed;
    return value;
}

static kiln_abstract evaluate_logical(walker *w, const kiln_ast *node, kiln_abstract a)
{
    bool is_and = node->op == KILN_AND;
    const kiln_abstract b = value_if(w, is_and ? a.if_true : a.if_false, node->b);
    return (kiln_abstract){.if_true = is_and ? b.if_true : a.if_true & b.if_true,
                           .if_false = is_and ? a.if_false & b.if_false : b.if_false,
                           .ids = a.ids | b.ids,
                           .tested = a.tested | b.tested};
}

/* A position that the condition has just found to be below a limit is as good as clamped. */
static kiln_abstract evaluate_conditional(walker *w, const kiln_ast *node, kiln_abstract condition)
{
    kiln_abstract first = value_if(w, condition.if_true, node->b), second = value_if(w, condition.if_false, node->c);
    first.unclamped &= ~(kiln_compared_axes(condition.if_true) | condition.tested);
    second.unclamped &= ~(kiln_compared_axes(condition.if_false) | condition.tested);
    return kiln_abstract_join(first, second);
}

/* An operator whose first operand is loaded, and has the value a. */
static kiln_abstract apply_to_value(walker *w, const kiln_ast *node, kiln_abstract a)
{
    if (node->kind == KILN_AST_LOGICAL)
        return evaluate_logical(w, node, a);
    if (node->kind == KILN_AST_CONDITIONAL)
        return evaluate_conditional(w, node, a);
    if (node->kind == KILN_AST_UNARY)
        return kiln_abstract_unary(w->guard, node->op, a);
    const kiln_abstract result = kiln_abstract_binary(w->guard, node->op, a, value_of(w, node->b));
    if (kiln_is_comparison(node->op))
        w->compared_axes |= kiln_compared_axes(result.if_true | result.if_false);
    return result;
}

/* An operator whose first operand has been evaluated. */
__attribute__((noinline)) static operand apply(walker *w, const kiln_ast *node, operand o)
{
    switch (node->kind) {
    case KILN_AST_PARENS:
        return o;
    case KILN_AST_COMMA:
        load(w, o);
        return evaluate(w, node->b);
    case KILN_AST_INDEX:
        return point_into(w, o, value_of(w, node->b));
    case KILN_AST_ACCESS:
        return node->op == '&'   ? of_value(address_of(w, o))
               : node->op == '.' ? member_of(w, o, node->last->text)
                                 : point_into(w, o, unknown);
    case KILN_AST_CAST:
        return of_value(kiln_abstract_convert(node->type.is_pointer ? as_pointer(w, o) : load(w, o), &node->type));
    case KILN_AST_ASSIGN:
        return of_value(store(w, o, node->op, value_of(w, node->b)));
    case KILN_AST_STEP: {
        const kiln_abstract before = load(w, o), after = store(w, o, node->op & 0xFF, kiln_abstract_constant(1));
        return of_value(node->is_after ? before : after);
    }
    default:
        return of_value(apply_to_value(w, node, load(w, o)));
    }
}

/* A chain such as a + b + c may have any length, so the first operands are followed by a loop and not by recursion. */
static operand evaluate(walker *w, const kiln_ast *node)
{
    const kiln_ast *at = node;
    while (at->kind >= KILN_AST_PARENS && at->kind <= KILN_AST_ACCESS)
        at = at->a;
    w->depth++;
    count_step(w);
    operand o = evaluate_primary(w, at);
    for (; at != node; at = at->parent) {
        count_step(w);
        o = apply(w, at->parent, o);
    }
    w->depth--;
    return o;
}

static void execute_declaration(walker *w, const kiln_ast *node)
{
    variable *v = declare(w, node->symbol);
    const kiln_abstract value = node->a ? value_of(w, node->a) : unknown;
    if (node->a && !v->type.is_array)
        initialise(v, value);
}

static void execute_if(walker *w, const kiln_ast *node)
{
    const kiln_abstract condition = value_of(w, node->a);
    const kiln_facts before = w->facts;
    const unsigned outer_tested = w->tested;
    w->tested = condition.tested;
    w->level++;
    w->facts = before | condition.if_true;
    execute(w, node->b);
    const kiln_facts after_first = w->facts;
    w->facts = before | condition.if_false;
    execute(w, node->c);
    w->facts &= after_first;
    w->tested = outer_tested;
    w->level--;
}

static void test_loop(walker *w, const kiln_ast *test)
{
    const kiln_abstract condition = value_of(w, test);
    w->call.at_break &= w->facts | condition.if_false;
    w->facts |= condition.if_true;
}

static void execute_loop(walker *w, const kiln_ast *loop)
{
    execute(w, loop->a);
    const kiln_facts before = w->facts, outer_break = w->call.at_break, outer_continue = w->call.at_continue;
    const size_t level = ++w->level;
    size_t changed_level = w->changed_level;
    do {
        w->facts = before;
        w->call.at_break = w->call.at_continue = KILN_UNREACHABLE;
        w->changed_level = SIZE_MAX;
        if (loop->b && !loop->is_after)
            test_loop(w, loop->b);
        execute(w, loop->d);
        w->facts &= w->call.at_continue;
        execute(w, loop->c);
        if (loop->b && loop->is_after)
            test_loop(w, loop->b);
        changed_level = w->changed_level < changed_level ? w->changed_level : changed_level;
    } while (w->changed_level < level);
    w->level--;
    w->changed_level = changed_level;
    w->facts = w->call.at_break;
    w->call.at_break = outer_break;
    w->call.at_continue = outer_continue;
}

static void execute_switch(walker *w, const kiln_ast *node)
{
    value_of(w, node->a);
    const kiln_facts before = w->facts, outer_break = w->call.at_break, outer_switch = w->call.at_switch;
    const size_t level = w->level++;
    w->call.at_switch = before;
    execute(w, node->b);
    w->level = level;
    w->facts = before;
    w->call.at_break = outer_break;
    w->call.at_switch = outer_switch;
}

static void note_result(walker *w, kiln_abstract value)
{
    value.if_true |= w->facts;
    value.if_false |= w->facts;
    value.unclamped &= ~(kiln_compared_axes(w->facts) | w->tested);
    w->call.result = w->call.has_result ? kiln_abstract_join(w->call.result, value) : value;
    w->call.has_result = true;
}

static void jump_to(walker *w, kiln_facts *destination)
{
    *destination &= w->facts;
    w->facts = KILN_UNREACHABLE;
}

static void execute(walker *w, const kiln_ast *node)
{
    w->depth++;
    for (; node; node = node->next) {
        count_step(w);
        switch (node->kind) {
        case KILN_AST_BLOCK:
            execute(w, node->a);
            break;
        case KILN_AST_DECLARE:
            execute_declaration(w, node);
            break;
        case KILN_AST_ENUMERATOR:
            break;
        case KILN_AST_IF:
            execute_if(w, node);
            break;
        case KILN_AST_LOOP:
            execute_loop(w, node);
            break;
        case KILN_AST_SWITCH:
            execute_switch(w, node);
            break;
        case KILN_AST_CASE:
            /* What was assigned since the label before may have been jumped over. */
            w->facts = w->call.at_switch;
            w->level++;
            break;
        case KILN_AST_BREAK:
        case KILN_AST_CONTINUE:
            jump_to(w, node->kind == KILN_AST_BREAK ? &w->call.at_break : &w->call.at_continue);
            break;
        case KILN_AST_RETURN:
            if (node->a)
                note_result(w, value_of(w, node->a));
            jump_to(w, &w->call.at_return);
            break;
        case KILN_AST_GOTO:
        case KILN_AST_ASM:
            give_up(w, node->kind == KILN_AST_ASM ? unknown_operation : unknown_syntax);
        default:
            value_of(w, node);
        }
    }
    w->depth--;
}

static void narrow_guard(const walker *w)
{
    kiln_guard *guard = w->guard;
    bool sees_work_group = w->sees_work_group || w->signature->required[0];
    guard->sees_work_group |= sees_work_group;
    for (unsigned axis = 0; axis < 3; axis++) {
        /* Work-items that share work may write for one another, so an added one need not be idle. Where every write
         * follows one comparison of the global ID, though, that comparison is the guard. */
        bool may_share = w->sees_work_group && (w->compared_axes >> axis & 1) &&
                         !(w->at_writes[axis] & kiln_comparisons_along(guard, axis));
        kiln_facts known = w->at_uncompared[axis] & (may_share ? KILN_UNREACHABLE : w->at_writes[axis]);
        unsigned changes_result = w->barrier_axes | (sees_work_group ? 0 : w->grid_size_axes);
        if (changes_result >> axis & 1)
            known = 0;
        if (known != KILN_UNREACHABLE)
            guard->before_access[axis] &= known & kiln_comparisons_along(guard, axis);
    }
}

static void walk_program(void *user)
{
    walker *w = user;
    execute(w, kiln_parse_program(&w->parser, w->tokens));
    for (kiln_symbol *f = kiln_find_symbol(&w->parser, kiln_bytes_of(w->signature->name)); f; f = f->shadowed) {
        if (is_definition(w, f, w->signature->param_count)) {
            w->facts = 0;
            walk_function(w, f, NULL);
            narrow_guard(w);
            w->has_found_kernel = true;
        }
    }
}

bool kiln_guard_walk(kiln_token *tokens, const kiln_signature *signature, kiln_guard *guard, bool *found)
{
    walker w = {.tokens = tokens,
                .signature = signature,
                .guard = guard,
                .memory = {.is_set = true},
                .at_writes = {KILN_UNREACHABLE, KILN_UNREACHABLE, KILN_UNREACHABLE},
                .at_uncompared = {KILN_UNREACHABLE, KILN_UNREACHABLE, KILN_UNREACHABLE}};
    clkiln_status status = kiln_try(&w.parser, walk_program, &w);
    if (status != CLKILN_OK && !guard->unread)
        guard->unread = status == CLKILN_ERROR_LIMIT ? too_large : unknown_syntax;
    *found |= w.has_found_kernel;
    kiln_parser_free(&w.parser);
    kiln_buffer_free(&w.arguments);
    kiln_buffer_free(&w.lanes);
    return status != CLKILN_ERROR_MEMORY;
}
