#include "codegen/check.h"

#include "codegen/analyse.h"
#include "codegen/builtins.h"
#include "codegen/types.h"
#include "source/parser.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

typedef struct checker {
    kiln_translator *t;
    kiln_ast *node; /* in the header, the declaration that is being checked; else NULL */
    size_t depth, open_loops, open_switches;
    kiln_interval enumerator; /* the value of the latest */
} checker;

/* Every symbol that the tree names gets its info here. */
static kiln_symbol_info *info_for(kiln_translator *t, kiln_symbol *symbol)
{
    if (!symbol->info) {
        kiln_symbol_info *info = symbol->info = KILN_NEW(&t->parser, kiln_symbol_info);
        info->values = symbol->type.is_bool ? (kiln_interval){0, 1} : kiln_interval_of(symbol->type.scalar);
    }
    return symbol->info;
}

/* Makes the analysis follow the values of a variable. */
static void track(kiln_translator *t, kiln_symbol *variable, const kiln_token *where)
{
    if (t->slot_count == KILN_MAX_FORMULA_VARIABLES)
        kiln_reject(&t->parser, CLKILN_ERROR_LIMIT, where, "the code has more than %d variables",
                    KILN_MAX_FORMULA_VARIABLES);
    if (!t->slot_types)
        t->slot_types = kiln_arena_alloc(&t->parser, (KILN_MAX_FORMULA_VARIABLES + 1) * sizeof *t->slot_types);
    info_for(t, variable)->slot = ++t->slot_count;
    t->slot_types[t->slot_count] = variable->type;
}

static void make_constant(kiln_ast *node, kiln_scalar type, kiln_interval values)
{
    node->kind = KILN_AST_CONSTANT;
    node->type.scalar = type;
    node->info->latest = values;
}

static void check_float(kiln_translator *t, kiln_ast *node, const char *text)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    kiln_require_memory(&t->parser, plain != NULL);
    char *suffix;
    double value = strtod_l(text, &suffix, plain);
    freelocale(plain);
    kiln_scalar type = !*suffix ? KILN_DOUBLE : strcasecmp(suffix, "f") == 0 ? KILN_FLOAT : KILN_NOT_SCALAR;
    make_constant(node, type, kiln_round_outwards(kiln_exactly(value), false));
}

static void check_integer(kiln_translator *t, kiln_ast *node, const char *text)
{
    bool is_binary = strncasecmp(text, "0b", 2) == 0;
    char *suffix;
    errno = 0;
    unsigned long long value = strtoull(is_binary ? text + 2 : text, &suffix, is_binary ? 2 : 0);
    if (errno || suffix[strspn(suffix, "uUlL")])
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, node->first,
                    errno ? "%s is too large for an integer" : "%s is not a number", text);
    bool is_unsigned = strpbrk(suffix, "uU"), is_long = strpbrk(suffix, "lL");
    kiln_scalar type = !is_long && !is_unsigned && value <= INT32_MAX                     ? KILN_INT
                       : !is_long && (is_unsigned || *text == '0') && value <= UINT32_MAX ? KILN_UINT
                       : !is_unsigned && value <= INT64_MAX                               ? KILN_LONG
                                                                                          : KILN_ULONG;
    const kiln_interval values = kiln_round_outwards(kiln_exactly((double)value), true);
    make_constant(node, type, kiln_intersection(values, kiln_interval_of(type)));
}

static void check_constant(kiln_translator *t, kiln_ast *node)
{
    const char *text = kiln_arena_format(&t->parser, "%.*s", KILN_SHOW(node->first->text));
    if (*text == '\'')
        make_constant(node, KILN_INT, kiln_interval_of(KILN_CHAR));
    else if (strpbrk(text, strncasecmp(text, "0x", 2) == 0 ? ".pP" : ".eE"))
        check_float(t, node, text);
    else
        check_integer(t, node, text);
}

static void check_name(kiln_translator *t, kiln_ast *node)
{
    const kiln_binding *binding = kiln_binding_of(node);
    const kiln_bytes name = node->first->text;
    if (binding && binding->kind == KILN_BINDING_SOURCE)
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, node->first, "%s must be read at a position, as in %s(%s)",
                    binding->name, binding->name, binding->axes == 1 ? "0" : "0, 0");
    const kiln_constant *constant = node->symbol ? NULL : kiln_find_constant(name);
    if (constant)
        make_constant(node, constant->type, constant->values);
    /* The driver would report this on a generated line. Its own names are in capitals. */
    else if (!node->symbol && t->code->expression_type && !t->has_header && *name.data >= 'a')
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, node->first, "the name %.*s is not known here", KILN_SHOW(name));
}

/* Joins two arguments by an operator, which the comma between them becomes. */
static kiln_ast *join_arguments(kiln_translator *t, int op, kiln_ast *a, kiln_ast *b)
{
    kiln_token *comma = b->first;
    while (comma->op != ',')
        comma--;
    return kiln_new_typed_node(t, (kiln_ast){KILN_AST_BINARY, op, a->first, b->last, comma, .a = a, .b = b});
}

/* abs_diff(x, y) becomes abs(x - y), and mad24(x, y, z) becomes (x * y + z). */
static void spell_with_operators(kiln_translator *t, kiln_ast *call)
{
    kiln_ast *x = call->a, *y = x->next, *z = y->next;
    if (!kiln_is_number(x->type) || !kiln_is_number(y->type) || (z && !kiln_is_number(z->type)))
        return;
    bool is_difference = kiln_token_is(call->sign, "abs_diff");
    if (is_difference)
        x->info->is_declared = y->info->is_declared = false;
    x->next = y->next = NULL;
    call->a = join_arguments(t, is_difference ? '-' : '*', x, y);
    call->a = z ? join_arguments(t, '+', call->a, z) : call->a;
    call->sign->text = kiln_bytes_of(is_difference ? "abs" : "");
    call->info->builtin = kiln_find_builtin(call->sign->text);
    call->kind = is_difference ? KILN_AST_BUILTIN : KILN_AST_PARENS;
}

static void check_call(kiln_translator *t, kiln_ast *call)
{
    kiln_token *name = call->sign;
    const kiln_binding *source = kiln_binding_for(call->symbol);
    if (source && source->kind != KILN_BINDING_SOURCE)
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, name, "%s cannot be called; only a source is read at a position",
                    source->name);
    /* clkiln/math.clh defines its functions under conditions. */
    if (!call->symbol || kiln_bytes_start_with(name->text, "clkiln_"))
        call->info->builtin = kiln_find_builtin(name->text);
    const kiln_builtin *builtin = call->info->builtin;
    size_t count = 0;
    for (const kiln_ast *argument = call->a; argument; argument = argument->next)
        count++;
    size_t wanted = source ? source->axes + (source->length > 0) : builtin ? builtin->argument_count : count;
    if (wanted != count)
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, name, "%.*s takes %zu argument(s) here, and is given %zu",
                    KILN_SHOW(name->text), wanted, count);
    call->kind = source ? KILN_AST_READ : builtin ? KILN_AST_BUILTIN : KILN_AST_CALL;
    if (builtin && builtin->kind == KILN_BUILTIN_OPERATORS && count >= 2)
        spell_with_operators(t, call);
    /* The driver must not expand a macro of the same name a second time. */
    if (call->symbol && !source && name->never_expands)
        name->text = kiln_bytes_of(kiln_arena_format(&t->parser, "(%.*s)", KILN_SHOW(name->text)));
}

static void check_assignment(kiln_translator *t, kiln_ast *node)
{
    kiln_ast *left = node->a;
    const kiln_binding *binding = kiln_binding_of(left);
    if (binding && binding->kind != KILN_BINDING_TARGET)
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, node->sign,
                    "%s can only be read; copy it to a variable of your own", binding->name);
    if (binding && (node->op || left->kind == KILN_AST_PARENS))
        kiln_reject(&t->parser, CLKILN_ERROR_INVALID, node->sign,
                    "%s %.*s would not saturate; compute in a variable of your own, and assign %s with =",
                    binding->name, KILN_SHOW(node->sign->text), binding->name);
    /* v /= x becomes v = v / x, so that it is guarded against zero like any division. */
    if ((node->op == '/' || node->op == '%') && left->kind == KILN_AST_NAME && kiln_is_number(left->type) &&
        kiln_is_number(node->b->type)) {
        node->sign->op = ',';
        node->b = kiln_new_typed_node(
            t, (kiln_ast){KILN_AST_BINARY, node->op, node->first, node->last, node->sign, .a = left, .b = node->b});
        node->a = kiln_new_typed_node(t, *left);
        node->op = 0;
        node->sign = NULL;
    }
}

/* EACH_DX(dx) stands for `for (int dx = min; dx <= max; dx++)`. */
static void complete_window_loop(kiln_translator *t, kiln_ast *loop)
{
    const kiln_interval offsets = t->prelude->window[kiln_token_is(loop->sign, "EACH_DY")];
    kiln_token *at = loop->a->first;
    const kiln_ast counter = {KILN_AST_NAME, 0, at, at, .symbol = loop->a->symbol};
    const kiln_ast bound = {KILN_AST_CONSTANT, 0, at, at, .type = {.scalar = KILN_INT}};
    kiln_ast *min = loop->a->a = kiln_new_typed_node(t, bound), *max = kiln_new_typed_node(t, bound);
    min->info->latest = kiln_exactly(offsets.min);
    max->info->latest = kiln_exactly(offsets.max);
    loop->b = kiln_new_typed_node(
        t, (kiln_ast){KILN_AST_BINARY, KILN_AT_MOST, at, at, at, .a = kiln_new_typed_node(t, counter), .b = max});
    loop->c = kiln_new_typed_node(
        t, (kiln_ast){KILN_AST_STEP, KILN_INCREMENT, at, at, at, .a = kiln_new_typed_node(t, counter)});
}

static bool same_parameters(const kiln_symbol *a, const kiln_symbol *b)
{
    for (; a && b && kiln_same_type(a->type, b->type); a = a->next_member)
        b = b->next_member;
    return !a && !b;
}

static void check_declaration(checker *c, kiln_ast *node)
{
    kiln_translator *t = c->t;
    kiln_symbol *symbol = node->symbol;
    const kiln_binding *hidden = kiln_binding_for(symbol->shadowed);
    if (hidden && hidden->kind == KILN_BINDING_TARGET)
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, node->first,
                    "%s is assigned by the code, so a variable cannot have that name", hidden->name);
    symbol->escapes |= symbol->type.is_pointer;
    if (symbol->kind == KILN_SYMBOL_FUNCTION) {
        kiln_parse_parameters(&t->parser, symbol);
        /* The parameters of an overloaded function are not known. */
        if (symbol->shadowed && !same_parameters(symbol->shadowed->members, symbol->members))
            symbol->members = NULL;
    } else if (symbol->kind == KILN_SYMBOL_VARIABLE && !c->node) {
        track(t, symbol, node->first);
    } else if (symbol->is_constant && node->a && !symbol->type.is_pointer && !symbol->shadowed) {
        info_for(t, symbol)->values = kiln_constant_values(t, node);
    }
}

static void check_enumerator(checker *c, kiln_ast *node)
{
    c->enumerator = node->a           ? kiln_constant_values(c->t, node->a)
                    : node->op == '{' ? kiln_exactly(0)
                                      : kiln_interval_apply('+', c->enumerator, kiln_exactly(1), true);
    if (!node->symbol->shadowed)
        info_for(c->t, node->symbol)->values = kiln_interval_convert(c->enumerator, KILN_INT);
    node->a = NULL;
}

/* Once its parts have been checked. Neither this nor check is inlined, since a long chain recurses deeply. */
__attribute__((noinline)) static void check_node(checker *c, kiln_ast *node)
{
    kiln_translator *t = c->t;
    switch (node->kind) {
    case KILN_AST_CONSTANT:
        check_constant(t, node);
        break;
    case KILN_AST_NAME:
        check_name(t, node);
        break;
    case KILN_AST_CALL:
        check_call(t, node);
        break;
    case KILN_AST_STEP:
    case KILN_AST_ASSIGN:
        check_assignment(t, node);
        break;
    case KILN_AST_DECLARE:
        check_declaration(c, node);
        break;
    case KILN_AST_ENUMERATOR:
        check_enumerator(c, node);
        break;
    case KILN_AST_LOOP:
        if (node->sign)
            complete_window_loop(t, node);
        break;
    case KILN_AST_BREAK:
    case KILN_AST_CONTINUE:
        /* Outside the code's own loops, these end the code as a return does. */
        if (!c->open_loops && (node->kind == KILN_AST_CONTINUE || !c->open_switches))
            node->kind = KILN_AST_RETURN;
        break;
    case KILN_AST_RETURN:
        if (node->a)
            kiln_reject(&t->parser, CLKILN_ERROR_BUILD, node->first,
                        "return takes no value here; assign the output, and then return");
        break;
    default:
        t->has_goto |= node->kind == KILN_AST_GOTO;
    }
    kiln_assign_type(t, node);
    /* Anything may be written through an address, and an array that is not indexed is one. */
    bool is_address = node->kind == KILN_AST_ACCESS && (node->op == '&' || node->op == '*');
    bool decays = node->type.indirection && (!node->parent || node->parent->kind != KILN_AST_INDEX);
    kiln_symbol *escaping = is_address ? kiln_variable_of(node->a) : decays ? kiln_variable_of(node) : NULL;
    if (escaping)
        escaping->escapes = true;
}

__attribute__((noinline)) static void check(checker *c, kiln_ast *node)
{
    if (c->depth++ > KILN_MAX_FORMULA_CHAIN)
        kiln_reject(&c->t->parser, CLKILN_ERROR_LIMIT, node->last,
                    "more than %d operators are chained; use a loop or a variable", KILN_MAX_FORMULA_CHAIN);
    c->open_loops += node->kind == KILN_AST_LOOP;
    c->open_switches += node->kind == KILN_AST_SWITCH;
    kiln_ast *const parts[] = {node->a, node->b, node->c, node->d};
    for (size_t i = 0; i < KILN_COUNT(parts); i++)
        for (kiln_ast *part = parts[i]; part; part = part->next)
            check(c, part);
    c->open_loops -= node->kind == KILN_AST_LOOP;
    c->open_switches -= node->kind == KILN_AST_SWITCH;
    c->depth--;
    if (node->symbol)
        info_for(c->t, node->symbol);
    kiln_add_info(c->t, node);
    check_node(c, node);
}

static void check_header_item(void *user)
{
    checker *c = user;
    check(c, c->node);
}

void kiln_check_header(kiln_translator *t, kiln_ast *declarations)
{
    for (kiln_ast *item = declarations; item; item = item->next)
        kiln_attempt(&t->parser, check_header_item, &(checker){t, .node = item});
}

void kiln_declare_bindings(kiln_translator *t)
{
    for (kiln_binding *b = t->code->bindings; b < t->code->bindings + t->code->binding_count; b++) {
        const kiln_c_type type = {.scalar = b->type, .indirection = b->length && b->kind != KILN_BINDING_SOURCE};
        kiln_symbol *symbol = kiln_declare(&t->parser, kiln_new_symbol(&t->parser, kiln_bytes_of(b->name), type));
        b->assigned = kiln_exactly(0);
        *info_for(t, symbol) =
            (kiln_symbol_info){b, .values = b->kind == KILN_BINDING_TARGET ? b->assigned : b->values};
        track(t, symbol, t->tokens);
    }
}

static bool assigns(const kiln_ast *node, const kiln_symbol *target)
{
    for (; node; node = node->next)
        if (node->info->has_effects &&
            ((node->kind == KILN_AST_ASSIGN && kiln_variable_of(node->a) == target) || assigns(node->a, target) ||
             assigns(node->b, target) || assigns(node->c, target)))
            return true;
    return false;
}

void kiln_check_code(kiln_translator *t, kiln_ast *root)
{
    check(&(checker){.t = t}, root);
    kiln_symbol *target = NULL;
    size_t target_count = 0;
    for (kiln_symbol *symbol = t->parser.last_declared; symbol; symbol = symbol->declared_before) {
        const kiln_binding *binding = kiln_binding_for(symbol);
        /* A source that is named in tokens that were not parsed may be read anywhere. */
        t->code->leaves_window |= binding && binding->kind == KILN_BINDING_SOURCE && symbol->escapes;
        if (binding && binding->kind == KILN_BINDING_TARGET)
            target = target_count++ || binding->length ? NULL : symbol;
    }
    kiln_ast *value = root->kind == KILN_AST_BLOCK ? root->a : NULL;
    if (target && value && value->kind < KILN_AST_BLOCK && !value->next && !assigns(value, target)) {
        kiln_ast *name = kiln_new_typed_node(t, (kiln_ast){KILN_AST_NAME, .first = value->first, .symbol = target});
        root->a =
            kiln_new_typed_node(t, (kiln_ast){KILN_AST_ASSIGN, 0, value->first, value->last, .a = name, .b = value});
    }
}
