/* Parses expressions. */
#include "codegen/builtins.h"
#include "codegen/parse.h"
#include "codegen/types.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

kiln_ast *kiln_finish_node(kiln_translator *t, kiln_ast model)
{
    kiln_ast *node = KILN_NEW(t, kiln_ast);
    *node = model;
    node->last = model.last ? model.last : t->previous;
    node->values = KILN_NO_VALUE;
    node->is_in_bounds = true;
    node->has_effects = model.kind == KILN_AST_ASSIGN || model.kind == KILN_AST_STEP;
    kiln_ast *const parts[] = {model.a, model.b, model.c, model.d};
    for (size_t i = 0; i < KILN_COUNT(parts); i++) {
        for (const kiln_ast *part = parts[i]; part; part = part->next) {
            node->has_effects |= part->has_effects;
            node->depth = part->depth >= node->depth ? part->depth + 1 : node->depth;
        }
    }
    if (node->depth > KILN_MAX_FORMULA_CHAIN)
        kiln_reject(t, CLKILN_ERROR_LIMIT, t->previous, "more than %d operators are chained; use a loop or a variable",
                    KILN_MAX_FORMULA_CHAIN);
    kiln_assign_type(t, node);
    return node;
}

kiln_ast *kiln_constant_node(kiln_translator *t, kiln_lexeme *where, kiln_scalar type, kiln_interval values)
{
    return kiln_finish_node(
        t, (kiln_ast){KILN_AST_CONSTANT, .first = where, .last = where, .type = {.scalar = type}, .latest = values});
}

static kiln_ast *float_literal(kiln_translator *t, kiln_lexeme *lexeme, const char *text)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        kiln_reject_for_memory(t);
    char *suffix;
    double value = strtod_l(text, &suffix, plain);
    freelocale(plain);
    kiln_scalar type = !*suffix ? KILN_DOUBLE : strcasecmp(suffix, "f") == 0 ? KILN_FLOAT : KILN_NOT_SCALAR;
    return kiln_constant_node(t, lexeme, type, kiln_round_outwards(kiln_exactly(value), false));
}

static kiln_ast *number(kiln_translator *t, kiln_lexeme *lexeme)
{
    const char *text = kiln_arena_format(t, "%.*s", KILN_SHOW(lexeme->text));
    bool is_hex = strncasecmp(text, "0x", 2) == 0, is_binary = strncasecmp(text, "0b", 2) == 0;
    if (strpbrk(text, is_hex ? ".pP" : ".eE"))
        return float_literal(t, lexeme, text);
    char *suffix;
    errno = 0;
    unsigned long long value = strtoull(is_binary ? text + 2 : text, &suffix, is_binary ? 2 : 0);
    if (errno || suffix[strspn(suffix, "uUlL")])
        kiln_reject(t, CLKILN_ERROR_BUILD, lexeme, errno ? "%s is too large for an integer" : "%s is not a number",
                    text);
    bool is_unsigned = strpbrk(suffix, "uU"), is_long = strpbrk(suffix, "lL");
    kiln_scalar type = !is_long && !is_unsigned && value <= INT32_MAX                     ? KILN_INT
                       : !is_long && (is_unsigned || *text == '0') && value <= UINT32_MAX ? KILN_UINT
                       : !is_unsigned && value <= INT64_MAX                               ? KILN_LONG
                                                                                          : KILN_ULONG;
    const kiln_interval values = kiln_round_outwards(kiln_exactly((double)value), true);
    return kiln_constant_node(t, lexeme, type, kiln_intersection(values, kiln_interval_of(type)));
}

static kiln_ast *opaque(kiln_translator *t, kiln_lexeme *first)
{
    return kiln_finish_node(t, (kiln_ast){KILN_AST_OPAQUE, .first = first});
}

typedef struct items {
    kiln_ast *first;
    size_t count;
    kiln_lexeme *commas[2];
} items;

static items parse_items(kiln_translator *t, int closer)
{
    items all = {0};
    for (kiln_ast **end = &all.first; !kiln_take_if(t, closer); end = &(*end)->next) {
        while (closer == '}' && (t->next->op == '.' || t->next->op == '[')) {
            if (kiln_take_if(t, '.'))
                kiln_take(t);
            else
                kiln_skip_brackets(t);
            kiln_take_if(t, '=');
        }
        *end = kiln_parse_initialiser(t);
        kiln_lexeme *comma = t->next->op == closer ? NULL : kiln_expect(t, t->next->op == ',' ? ',' : closer);
        if (all.count < KILN_COUNT(all.commas))
            all.commas[all.count] = comma;
        all.count++;
    }
    return all;
}

kiln_ast *kiln_parse_initialiser(kiln_translator *t)
{
    kiln_lexeme *first = kiln_take_if(t, '{');
    if (!first)
        return kiln_parse_assignment(t);
    kiln_nest(t, first);
    kiln_ast *list = parse_items(t, '}').first;
    kiln_unnest(t);
    return kiln_finish_node(t, (kiln_ast){KILN_AST_LIST, .first = first, .a = list});
}

static kiln_ast *binary(kiln_translator *t, int op, kiln_lexeme *sign, kiln_ast *a, kiln_ast *b)
{
    kiln_ast_kind kind = op == KILN_AND || op == KILN_OR ? KILN_AST_LOGICAL : KILN_AST_BINARY;
    return kiln_finish_node(t, (kiln_ast){kind, op, a->first, b->last, sign, .a = a, .b = b});
}

/* abs_diff(x, y) becomes abs(x - y), and mad24(x, y, z) becomes (x * y + z), with the commas for their signs. */
static void spell_with_operators(kiln_translator *t, kiln_ast *call, const items *arguments)
{
    kiln_ast *x = call->a, *y = x->next, *z = y->next;
    if (!kiln_is_number(x->type) || !kiln_is_number(y->type) || (z && !kiln_is_number(z->type)))
        return;
    bool is_difference = kiln_lexeme_is(call->sign, "abs_diff");
    if (is_difference)
        x->is_declared = y->is_declared = false;
    x->next = y->next = NULL;
    call->a = binary(t, is_difference ? '-' : '*', arguments->commas[0], x, y);
    call->a = z ? binary(t, '+', arguments->commas[1], call->a, z) : call->a;
    call->sign->text = kiln_bytes_of(is_difference ? "abs" : "");
    call->builtin = kiln_find_builtin(call->sign->text);
    call->kind = is_difference ? KILN_AST_BUILTIN : KILN_AST_PARENS;
}

static kiln_ast *parse_call(kiln_translator *t, kiln_lexeme *name, kiln_symbol *symbol)
{
    kiln_expect(t, '(');
    const items arguments = parse_items(t, ')');
    kiln_ast call = {KILN_AST_CALL, .first = name, .sign = name, .a = arguments.first, .symbol = symbol};
    const kiln_binding *source = symbol ? symbol->binding : NULL;
    if (source && source->kind != KILN_BINDING_SOURCE)
        kiln_reject(t, CLKILN_ERROR_BUILD, name, "%s cannot be called; only a source is read at a place", source->name);
    /* clkiln/math.clh defines its functions under conditions. */
    if (!symbol || kiln_bytes_start_with(name->text, "clkiln_"))
        call.builtin = kiln_find_builtin(name->text);
    size_t wanted = source         ? source->axes + (source->length > 0)
                    : call.builtin ? call.builtin->argument_count
                                   : arguments.count;
    if (wanted != arguments.count)
        kiln_reject(t, CLKILN_ERROR_BUILD, name, "%.*s takes %zu argument(s) here, and is given %zu",
                    KILN_SHOW(name->text), wanted, arguments.count);
    call.kind = source ? KILN_AST_READ : call.builtin ? KILN_AST_BUILTIN : KILN_AST_CALL;
    if (call.builtin && call.builtin->kind == KILN_BUILTIN_OPERATORS)
        spell_with_operators(t, &call, &arguments);
    /* The driver must not expand a macro of the same name a second time. */
    if (symbol && !source && name->names_own_macro)
        name->text = kiln_bytes_of(kiln_arena_format(t, "(%.*s)", KILN_SHOW(name->text)));
    return kiln_finish_node(t, call);
}

static kiln_ast *parse_unary(kiln_translator *t);

static kiln_ast *parse_word(kiln_translator *t, kiln_lexeme *word)
{
    kiln_symbol *symbol = kiln_find_symbol(t, word);
    if (kiln_is_one_of(word->text, " sizeof vec_step _Alignof __alignof__ ")) {
        if (t->next->op == '(')
            kiln_skip_brackets(t);
        else
            parse_unary(t);
        return opaque(t, word);
    }
    if (!symbol && t->next->op == '(' && *word->text.data == '_') {
        kiln_skip_brackets(t);
        return opaque(t, word);
    }
    if (t->next->op == '(')
        return parse_call(t, word, symbol);
    if (symbol && symbol->binding && symbol->binding->kind == KILN_BINDING_SOURCE)
        kiln_reject(t, CLKILN_ERROR_BUILD, word, "%s must be read at a place, as in %s(%s)", symbol->binding->name,
                    symbol->binding->name, symbol->binding->axes == 1 ? "0" : "0, 0");
    const kiln_constant *constant = symbol ? NULL : kiln_find_constant(word->text);
    if (constant)
        return kiln_constant_node(t, word, constant->type, constant->values);
    /* The driver would report this on a generated line. Its own names are in capitals. */
    if (!symbol && t->code->expression_type && !t->has_header && *word->text.data >= 'a')
        kiln_reject(t, CLKILN_ERROR_BUILD, word, "the name %.*s is not known here", KILN_SHOW(word->text));
    return kiln_finish_node(t, (kiln_ast){KILN_AST_NAME, .first = word, .symbol = symbol});
}

static kiln_ast *parse_primary(kiln_translator *t)
{
    kiln_lexeme *first = t->next;
    if (first->op == '(' && first->next->op == '{') {
        kiln_skip_brackets(t);
        return opaque(t, first);
    }
    if (first->op && first->op != '(')
        kiln_reject(t, CLKILN_ERROR_BUILD, first, "a value is missing before '%.*s'", KILN_SHOW(first->text));
    kiln_take(t);
    if (first->kind == KILN_LEXEME_NUMBER)
        return number(t, first);
    if (first->kind == KILN_LEXEME_WORD)
        return parse_word(t, first);
    if (*first->text.data == '\'')
        return kiln_constant_node(t, first, KILN_INT, kiln_interval_of(KILN_CHAR));
    if (first->kind == KILN_LEXEME_QUOTED) {
        while (t->next->kind == KILN_LEXEME_QUOTED)
            kiln_take(t);
        return opaque(t, first);
    }
    kiln_ast *inner = kiln_parse_commas(t);
    kiln_expect(t, ')');
    return kiln_finish_node(t, (kiln_ast){KILN_AST_PARENS, .first = first, .a = inner});
}

static void check_assignable(kiln_translator *t, const kiln_ast *place, const kiln_lexeme *sign)
{
    const kiln_binding *binding = kiln_binding_of(place);
    if (binding && binding->kind != KILN_BINDING_TARGET)
        kiln_reject(t, CLKILN_ERROR_BUILD, sign, "%s can only be read; copy it to a variable of your own",
                    binding->name);
    if (binding && (sign->op != '=' || place->kind == KILN_AST_PARENS))
        kiln_reject(t, CLKILN_ERROR_INVALID, sign,
                    "%s %.*s would not saturate; compute in a variable of your own, and assign %s with =",
                    binding->name, KILN_SHOW(sign->text), binding->name);
}

static kiln_ast *parse_postfix(kiln_translator *t, kiln_ast *node)
{
    for (;;) {
        kiln_lexeme *sign = t->next;
        kiln_ast outer = {.op = sign->op, .first = node->first, .sign = sign, .a = node};
        if (kiln_take_if(t, '[')) {
            outer.kind = KILN_AST_INDEX;
            outer.b = kiln_parse_commas(t);
            kiln_expect(t, ']');
        } else if (kiln_take_if(t, '.') || kiln_take_if(t, KILN_ARROW)) {
            outer.kind = KILN_AST_ACCESS;
            kiln_take(t);
        } else if (kiln_take_if(t, KILN_INCREMENT) || kiln_take_if(t, KILN_DECREMENT)) {
            check_assignable(t, node, sign);
            outer.kind = KILN_AST_STEP;
            outer.is_after = true;
        } else {
            /* An array that is not indexed is a pointer, through which anything may be written. */
            if (node->type.indirection && kiln_variable_of(node))
                kiln_variable_of(node)->escapes = true;
            return node;
        }
        node = kiln_finish_node(t, outer);
    }
}

/* A name that is not known, alone in brackets, is a type if a value follows it. */
static bool starts_cast(const kiln_translator *t)
{
    const kiln_lexeme *word = t->next->next;
    if (t->next->op != '(' || word->kind != KILN_LEXEME_WORD)
        return false;
    if (kiln_starts_type(t, word))
        return true;
    const kiln_lexeme *after = word->next->op == ')' && !kiln_find_symbol(t, word) ? word->next->next : NULL;
    return after && (after->kind == KILN_LEXEME_WORD || after->kind == KILN_LEXEME_NUMBER || after->op == '(');
}

static kiln_ast *parse_cast(kiln_translator *t)
{
    kiln_ast cast = {KILN_AST_CAST, .first = kiln_take(t), .is_declared = true};
    cast.sign = cast.first;
    cast.type = kiln_parse_type_name(t);
    kiln_expect(t, ')');
    bool may_be_vector = !cast.type.indirection && (cast.type.lanes || !cast.type.scalar) && !starts_cast(t);
    int closer = kiln_take_if(t, '{') ? '}' : may_be_vector && kiln_take_if(t, '(') ? ')' : 0;
    cast.kind = closer ? KILN_AST_LIST : KILN_AST_CAST;
    cast.a = closer ? parse_items(t, closer).first : parse_unary(t);
    return parse_postfix(t, kiln_finish_node(t, cast));
}

static kiln_ast *parse_prefixed(kiln_translator *t)
{
    kiln_lexeme *sign = kiln_take(t);
    kiln_ast node = {KILN_AST_UNARY, sign->op, sign, .sign = sign, .a = parse_unary(t)};
    if (sign->op == KILN_INCREMENT || sign->op == KILN_DECREMENT) {
        check_assignable(t, node.a, sign);
        node.kind = KILN_AST_STEP;
    } else if (sign->op == '&' || sign->op == '*') {
        node.kind = KILN_AST_ACCESS;
        if (kiln_variable_of(node.a))
            kiln_variable_of(node.a)->escapes = true;
    }
    return kiln_finish_node(t, node);
}

static kiln_ast *parse_unary(kiln_translator *t)
{
    kiln_nest(t, t->next);
    bool has_prefix = t->next->op && kiln_is_one_of(t->next->text, " + - ~ ! & * ++ -- ");
    kiln_ast *node = has_prefix       ? parse_prefixed(t)
                     : starts_cast(t) ? parse_cast(t)
                                      : parse_postfix(t, parse_primary(t));
    kiln_unnest(t);
    return node;
}

static kiln_ast *parse_binary(kiln_translator *t, int weakest)
{
    kiln_ast *node = parse_unary(t);
    for (int level; (level = kiln_token_precedence(&(kiln_token){.text = t->next->text})) >= weakest;) {
        kiln_lexeme *sign = kiln_take(t);
        node = binary(t, sign->op, sign, node, parse_binary(t, level + 1));
    }
    return node;
}

/* v /= x becomes v = v / (x), so that it is guarded against zero like any division. */
static void spell_out_division(kiln_translator *t, kiln_ast *node)
{
    kiln_lexeme *name = KILN_NEW(t, kiln_lexeme), *sign = KILN_NEW(t, kiln_lexeme);
    *name = *sign = *node->sign;
    name->text = node->a->first->text;
    name->next = sign;
    sign->op = ',';
    node->sign->text = kiln_bytes_of("=");
    node->sign->next = name;
    kiln_ast *old =
        kiln_finish_node(t, (kiln_ast){KILN_AST_NAME, .first = name, .last = name, .symbol = node->a->symbol});
    node->b = binary(t, node->op, sign, old, node->b);
    node->op = 0;
}

kiln_ast *kiln_parse_assignment(kiln_translator *t)
{
    kiln_ast *left = parse_binary(t, 1);
    kiln_ast node = {KILN_AST_ASSIGN, .first = left->first, .sign = t->next, .a = left};
    if (t->next->op != '?' && !kiln_is_one_of(t->next->text, " = += -= *= /= %= &= |= ^= <<= >>= "))
        return left;
    kiln_nest(t, kiln_take(t));
    if (node.sign->op == '?') {
        node.kind = KILN_AST_CONDITIONAL;
        node.b = kiln_parse_commas(t);
        kiln_expect(t, ':');
        node.c = kiln_parse_assignment(t);
    } else {
        check_assignable(t, left, node.sign);
        node.op = node.sign->op & ((1 << 8 * (node.sign->text.size - 1)) - 1);
        node.b = kiln_parse_assignment(t);
        if ((node.op == '/' || node.op == '%') && left->kind == KILN_AST_NAME && kiln_is_number(left->type) &&
            kiln_is_number(node.b->type))
            spell_out_division(t, &node);
    }
    kiln_unnest(t);
    return kiln_finish_node(t, node);
}

kiln_ast *kiln_parse_commas(kiln_translator *t)
{
    kiln_ast *node = kiln_parse_assignment(t);
    while (kiln_take_if(t, ','))
        node = kiln_finish_node(
            t, (kiln_ast){KILN_AST_COMMA, .first = node->first, .a = node, .b = kiln_parse_assignment(t)});
    return node;
}

kiln_ast *kiln_parse_expression(kiln_translator *t, kiln_lexeme *first)
{
    kiln_seek(t, first);
    kiln_ast *node = kiln_parse_commas(t);
    if (t->next->kind != KILN_LEXEME_END)
        kiln_reject(t, CLKILN_ERROR_BUILD, t->next, "this must be one expression, but it goes on at '%.*s'",
                    KILN_SHOW(t->next->text));
    return node;
}
