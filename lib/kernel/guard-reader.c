/* The guard reader's statements and functions, and its verdict. */
#include "kernel/guard-reader.h"

enum {
    MAX_DEPTH = 200,
    MAX_STEPS = 1 << 21
};

#define UNKNOWN_SYNTAX "it has syntax that is not followed, such as goto"

void kiln_guard_give_up(kiln_guard_reader *r, const char *reason)
{
    static const kiln_token end[4];
    r->at = end;
    if (!r->guard->unread)
        r->guard->unread = reason;
}

bool kiln_guard_descend(kiln_guard_reader *r)
{
    if (++r->depth > MAX_DEPTH || ++r->steps > MAX_STEPS || r->lacks_memory)
        kiln_guard_give_up(r, "it is too long, or nests too deeply");
    return !r->guard->unread;
}

void kiln_guard_move_to(kiln_guard_reader *r, const kiln_token *token)
{
    if (!r->guard->unread)
        r->at = token;
}

bool kiln_guard_take(kiln_guard_reader *r, const char *text)
{
    bool found = kiln_token_is(r->at, text);
    r->at += found;
    return found;
}

void kiln_guard_expect(kiln_guard_reader *r, const char *text)
{
    if (!kiln_guard_take(r, text))
        kiln_guard_give_up(r, UNKNOWN_SYNTAX);
}

void kiln_guard_skip_brackets(kiln_guard_reader *r)
{
    for (size_t open = 0; r->at->text.size;) {
        char c = r->at++->text.data[0];
        open += c == '(' || c == '[' || c == '{';
        open -= c == ')' || c == ']' || c == '}';
        if (!open)
            return;
    }
}

static size_t symbol_count(const kiln_guard_reader *r)
{
    return KILN_ITEM_COUNT(&r->symbols, kiln_guard_symbol);
}

static void close_scope(kiln_guard_reader *r, size_t count)
{
    kiln_buffer_truncate(&r->symbols, count * sizeof(kiln_guard_symbol));
}

/* value is NULL for a variable that has none yet. */
static void declare(kiln_guard_reader *r, const kiln_token *name, kiln_declared_type type, const kiln_abstract *value)
{
    kiln_guard_symbol symbol = {.type = type, .level = r->level, .is_set = value != NULL};
    symbol.value = kiln_guard_convert(value ? *value : symbol.value, &type);
    if (name)
        symbol.name = name->text;
    kiln_buffer_add(&r->symbols, &symbol, sizeof symbol);
    r->lacks_memory |= r->symbols.failed;
}

static void read_declaration(kiln_guard_reader *r)
{
    kiln_declared_type specified = kiln_read_specifiers(r);
    do {
        kiln_declared_type type = specified;
        const kiln_token *name = kiln_read_declarator(r, &type);
        bool has_value = kiln_guard_take(r, "=");
        kiln_abstract value = has_value ? kiln_read_initializer(r) : (kiln_abstract){0};
        declare(r, name, type, has_value && !type.is_array ? &value : NULL);
    } while (kiln_guard_take(r, ","));
}

/* A declaration or an expression, with its semicolon. */
static void read_simple_statement(kiln_guard_reader *r)
{
    if (kiln_guard_starts_type(r, r->at) || (r->at->is_name && r->at[1].is_name))
        read_declaration(r);
    else if (!kiln_token_is(r->at, ";"))
        kiln_read_expression(r);
    kiln_guard_expect(r, ";");
}

static kiln_abstract read_condition(kiln_guard_reader *r)
{
    kiln_guard_expect(r, "(");
    kiln_abstract condition = kiln_read_expression(r);
    kiln_guard_expect(r, ")");
    return condition;
}

static void read_if(kiln_guard_reader *r)
{
    kiln_abstract condition = read_condition(r);
    kiln_facts before = r->facts;
    unsigned outer_tested = r->tested;
    r->tested = condition.tested;
    r->level++;
    r->facts = before | condition.if_true;
    kiln_read_statement(r);
    kiln_facts after_first = r->facts;
    r->facts = before | condition.if_false;
    if (kiln_guard_take(r, "else"))
        kiln_read_statement(r);
    r->facts &= after_first;
    r->tested = outer_tested;
    r->level--;
}

static void test_loop(kiln_guard_reader *r, kiln_abstract condition)
{
    r->call.at_break &= r->facts | condition.if_false;
    r->facts |= condition.if_true;
}

static void read_loop_body(kiln_guard_reader *r)
{
    kiln_read_statement(r);
    r->facts &= r->call.at_continue;
}

static void read_while_turn(kiln_guard_reader *r)
{
    test_loop(r, read_condition(r));
    read_loop_body(r);
}

static void read_do_turn(kiln_guard_reader *r)
{
    read_loop_body(r);
    kiln_guard_expect(r, "while");
    test_loop(r, read_condition(r));
    kiln_guard_expect(r, ";");
}

/* From after the first semicolon. */
static void read_for_turn(kiln_guard_reader *r)
{
    if (!kiln_token_is(r->at, ";"))
        test_loop(r, kiln_read_expression(r));
    kiln_guard_expect(r, ";");
    const kiln_token *step = r->at;
    while (r->at->text.size && !kiln_guard_take(r, ")"))
        kiln_guard_skip_brackets(r);
    read_loop_body(r);
    const kiln_token *end = r->at;
    kiln_guard_move_to(r, step);
    if (!kiln_token_is(r->at, ")"))
        kiln_read_expression(r);
    kiln_guard_expect(r, ")");
    kiln_guard_move_to(r, end);
}

static void read_loop(kiln_guard_reader *r, void (*read_turn)(kiln_guard_reader *))
{
    const kiln_token *start = r->at;
    const kiln_facts before = r->facts, outer_break = r->call.at_break, outer_continue = r->call.at_continue;
    size_t outer_symbols = symbol_count(r), first_changed = r->first_changed;
    r->level++;
    do {
        kiln_guard_move_to(r, start);
        r->facts = before;
        r->call.at_break = r->call.at_continue = KILN_UNREACHABLE;
        r->first_changed = SIZE_MAX;
        read_turn(r);
        first_changed = r->first_changed < first_changed ? r->first_changed : first_changed;
    } while (r->first_changed < outer_symbols && !r->guard->unread);
    r->level--;
    r->first_changed = first_changed;
    r->facts = r->call.at_break;
    r->call.at_break = outer_break;
    r->call.at_continue = outer_continue;
}

static void read_switch(kiln_guard_reader *r)
{
    read_condition(r);
    const kiln_facts before = r->facts, outer_break = r->call.at_break, outer_switch = r->call.at_switch;
    size_t level = r->level++;
    r->call.at_switch = before;
    kiln_read_statement(r);
    r->level = level;
    r->facts = before;
    r->call.at_break = outer_break;
    r->call.at_switch = outer_switch;
}

/* After case or default. What was assigned since the label before may have been jumped over. */
static void read_label(kiln_guard_reader *r)
{
    if (!kiln_token_is(r->at, ":"))
        kiln_read_assignment(r);
    kiln_guard_expect(r, ":");
    r->facts = r->call.at_switch;
    r->level++;
}

static void leave(kiln_guard_reader *r, kiln_facts *destination)
{
    *destination &= r->facts;
    r->facts = KILN_UNREACHABLE;
    kiln_guard_expect(r, ";");
}

static void read_return(kiln_guard_reader *r)
{
    if (!kiln_token_is(r->at, ";")) {
        kiln_abstract value = kiln_read_expression(r);
        value.if_true |= r->facts;
        value.if_false |= r->facts;
        value.unclamped &= ~(kiln_compared_axes(r->facts) | r->tested);
        r->call.result = r->call.has_result ? kiln_abstract_join(r->call.result, value) : value;
        r->call.has_result = true;
    }
    leave(r, &r->call.at_return);
}

void kiln_read_statement(kiln_guard_reader *r)
{
    size_t outer_symbols = symbol_count(r);
    while (kiln_guard_take(r, "case") || kiln_guard_take(r, "default"))
        read_label(r);
    if (!kiln_guard_descend(r) || kiln_token_is(r->at, "goto")) {
        kiln_guard_give_up(r, UNKNOWN_SYNTAX);
    } else if (kiln_guard_take(r, "{")) {
        while (!kiln_guard_take(r, "}") && !r->guard->unread)
            kiln_read_statement(r);
        close_scope(r, outer_symbols);
    } else if (kiln_guard_take(r, "if")) {
        read_if(r);
    } else if (kiln_guard_take(r, "for")) {
        kiln_guard_expect(r, "(");
        read_simple_statement(r);
        read_loop(r, read_for_turn);
        close_scope(r, outer_symbols);
    } else if (kiln_guard_take(r, "while")) {
        read_loop(r, read_while_turn);
    } else if (kiln_guard_take(r, "do")) {
        read_loop(r, read_do_turn);
    } else if (kiln_guard_take(r, "switch")) {
        read_switch(r);
    } else if (kiln_guard_take(r, "break")) {
        leave(r, &r->call.at_break);
    } else if (kiln_guard_take(r, "continue")) {
        leave(r, &r->call.at_continue);
    } else if (kiln_guard_take(r, "return")) {
        read_return(r);
    } else {
        read_simple_statement(r);
    }
    r->depth--;
}

typedef struct function {
    const kiln_token *name;
    kiln_declared_type result_type;
} function;

/* Declares the parameters and returns how many there are. Without args they are a kernel's, each its own limit. */
static size_t read_parameters(kiln_guard_reader *r, const kiln_abstract *args, size_t count)
{
    size_t i = 0;
    kiln_guard_expect(r, "(");
    if (kiln_token_is(r->at, "void") && kiln_token_is(r->at + 1, ")"))
        r->at++;
    for (bool more = !kiln_token_is(r->at, ")"); more; more = kiln_guard_take(r, ","), i++) {
        kiln_declared_type type = kiln_read_specifiers(r);
        const kiln_token *name = kiln_read_declarator(r, &type);
        kiln_abstract value = i < count ? args[i] : (kiln_abstract){0};
        if (!args && type.is_integer && !type.lanes && !type.is_pointer && !type.is_array) {
            type.is_wide = true;
            value.max = (kiln_linear){(int32_t)i, 1, 0, 1};
        }
        declare(r, name, type, &value);
    }
    kiln_guard_expect(r, ")");
    return i;
}

/* False if it does not take that many arguments. */
static bool read_function(kiln_guard_reader *r, const function *f, const kiln_abstract *args, size_t count,
                          kiln_abstract *result)
{
    const kiln_token *caller = r->at;
    const kiln_guard_call outer = r->call;
    r->call = (kiln_guard_call){.first_symbol = symbol_count(r), .at_return = KILN_UNREACHABLE};
    kiln_guard_move_to(r, f->name + 1);
    bool fits = read_parameters(r, args, args ? count : 0) == count;
    if (fits)
        kiln_read_statement(r);
    r->facts &= r->call.at_return;
    *result = kiln_guard_convert(r->call.result, &f->result_type);
    close_scope(r, r->call.first_symbol);
    r->call = outer;
    kiln_guard_move_to(r, caller);
    return fits;
}

bool kiln_read_call(kiln_guard_reader *r, const kiln_token *name, const kiln_abstract *args, size_t count,
                    kiln_abstract *result)
{
    const kiln_facts before = r->facts;
    kiln_facts after = KILN_UNREACHABLE;
    bool found = false;
    /* An overloaded function may be any of its definitions. */
    for (size_t i = 0; i < KILN_ITEM_COUNT(&r->functions, function); i++) {
        const function *f = &KILN_ITEMS(&r->functions, function)[i];
        kiln_abstract own;
        r->facts = before;
        if (!kiln_bytes_equal(f->name->text, name->text) ||
            !read_function(r, f, args ? args : &(kiln_abstract){0}, count, &own))
            continue;
        *result = found ? kiln_abstract_join(*result, own) : own;
        after &= r->facts;
        found = true;
    }
    r->facts = found ? after : before;
    return found;
}

/* One declaration or definition at program scope. A function's body waits until it is called. */
static void read_program_item(kiln_guard_reader *r)
{
    kiln_declared_type specified = kiln_read_specifiers(r);
    do {
        kiln_declared_type type = specified;
        const kiln_token *name = kiln_read_declarator(r, &type);
        if (name && kiln_token_is(r->at, "(")) {
            kiln_guard_skip_brackets(r);
            if (!kiln_token_is(r->at, "{"))
                continue;
            kiln_buffer_add(&r->functions, &(function){name, type}, sizeof(function));
            kiln_guard_skip_brackets(r);
            return;
        }
        kiln_abstract value = {0};
        bool has_value = kiln_guard_take(r, "=");
        if (has_value && kiln_token_is(r->at, "{"))
            kiln_guard_skip_brackets(r);
        else if (has_value)
            value = kiln_read_assignment(r);
        declare(r, name, type, &value);
    } while (kiln_guard_take(r, ","));
    kiln_guard_expect(r, ";");
}

static void narrow_guard(const kiln_guard_reader *r, const kiln_signature *signature)
{
    kiln_guard *guard = r->guard;
    bool sees_work_group = r->sees_work_group || signature->required[0];
    guard->sees_work_group |= sees_work_group;
    for (unsigned axis = 0; axis < 3; axis++) {
        /* Work-items that share work may write for one another, so an added one need not be idle. Where every write
         * follows one comparison of the global ID, though, that comparison is the guard. */
        bool may_share = r->sees_work_group && (r->compared_axes >> axis & 1) &&
                         !(r->at_writes[axis] & kiln_comparisons_along(guard, axis));
        kiln_facts known = r->at_uncompared[axis] & (may_share ? KILN_UNREACHABLE : r->at_writes[axis]);
        unsigned changes_result = r->barrier_axes | (sees_work_group ? 0 : r->grid_size_axes);
        if (changes_result >> axis & 1)
            known = 0;
        if (known != KILN_UNREACHABLE)
            guard->before_access[axis] &= known & kiln_comparisons_along(guard, axis);
    }
}

bool kiln_read_kernel(const kiln_token *tokens, const kiln_signature *signature, kiln_guard *guard, bool *found)
{
    kiln_guard_reader r = {.at = tokens,
                           .guard = guard,
                           .at_writes = {KILN_UNREACHABLE, KILN_UNREACHABLE, KILN_UNREACHABLE},
                           .at_uncompared = {KILN_UNREACHABLE, KILN_UNREACHABLE, KILN_UNREACHABLE}};
    declare(&r, NULL, (kiln_declared_type){0}, &(kiln_abstract){0});
    while (r.at->text.size && !r.lacks_memory)
        read_program_item(&r);
    r.lacks_memory |= r.functions.failed;
    r.program_symbol_count = symbol_count(&r);
    for (size_t i = 0; !r.lacks_memory && i < KILN_ITEM_COUNT(&r.functions, function); i++) {
        const function *f = &KILN_ITEMS(&r.functions, function)[i];
        if (kiln_bytes_are(f->name->text, signature->name) &&
            read_function(&r, f, NULL, signature->param_count, &(kiln_abstract){0})) {
            *found = true;
            narrow_guard(&r, signature);
        }
    }
    kiln_buffer_free(&r.functions);
    kiln_buffer_free(&r.symbols);
    kiln_buffer_free(&r.lanes);
    return !r.lacks_memory;
}
