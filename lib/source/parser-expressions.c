/* The grammar of expressions and initialisers. */
#include "source/grammar.h"
#include "source/parser-cursor.h"

static kiln_ast *parse_unary(kiln_parser *p);

/* A list of arguments or initialisers, and its closing bracket. */
static kiln_ast *parse_items(kiln_parser *p, int closer)
{
    kiln_ast *list = NULL;
    for (kiln_ast **end = &list; !take_if(p, closer); end = &(*end)->next) {
        while (closer == '}' && (p->next->op == '.' || p->next->op == '[')) {
            if (take_if(p, '.'))
                take(p);
            else
                skip_brackets(p);
            take_if(p, '=');
        }
        *end = kiln_parse_initialiser(p);
        if (p->next->op != closer && !take_if(p, ','))
            expect(p, closer);
    }
    return list;
}

kiln_ast *kiln_parse_initialiser(kiln_parser *p)
{
    if (p->next->op != '{')
        return kiln_parse_assignment(p);
    nest(p);
    kiln_token *first = take(p);
    kiln_ast *list = parse_items(p, '}');
    p->nesting--;
    return kiln_new_node(p, (kiln_ast){KILN_AST_LIST, .first = first, .a = list});
}

static kiln_ast *parse_word(kiln_parser *p)
{
    kiln_ast node = {KILN_AST_NAME, .first = p->next, .symbol = symbol_for(p, p->next)};
    const kiln_bytes word = take(p)->text;
    bool is_unevaluated = !node.symbol && kiln_is_one_of(word, " sizeof vec_step _Alignof __alignof* ");
    /* The arguments of the driver's own macros and built-in functions may be types. */
    bool is_drivers = !node.symbol && p->is_formula && *word.data == '_';
    if ((is_unevaluated || is_drivers) && p->next->op == '(') {
        node.kind = KILN_AST_OPAQUE;
        skip_brackets(p);
    } else if (is_unevaluated) {
        node.kind = KILN_AST_OPAQUE;
        parse_unary(p);
    } else if (take_if(p, '(')) {
        node.kind = KILN_AST_CALL;
        node.sign = node.first;
        node.a = parse_items(p, ')');
    }
    return kiln_new_node(p, node);
}

static kiln_ast *parse_primary(kiln_parser *p)
{
    kiln_ast node = {KILN_AST_OPAQUE, .first = p->next};
    if (p->next->is_name)
        return parse_word(p);
    if (p->is_formula && p->next->op == '(' && after(p->next)->op == '{') {
        skip_brackets(p);
    } else if (take_if(p, '(')) {
        node.kind = p->next->op == '{' ? KILN_AST_STATEMENTS : KILN_AST_PARENS;
        node.a = p->next->op == '{' ? kiln_parse_statement(p) : kiln_parse_commas(p);
        expect(p, ')');
    } else if (p->next->op) {
        kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "a value is missing before '%.*s'", KILN_SHOW(p->next->text));
    } else if (*take(p)->text.data == '"') {
        while (*p->next->text.data == '"' && !p->next->op)
            take(p);
    } else {
        node.kind = KILN_AST_CONSTANT;
    }
    return kiln_new_node(p, node);
}

static kiln_ast *parse_postfix(kiln_parser *p, kiln_ast *node)
{
    for (;;) {
        kiln_token *sign = p->next;
        kiln_ast_kind kind = KILN_AST_STEP;
        kiln_ast *index = NULL;
        if (take_if(p, '[')) {
            kind = KILN_AST_INDEX;
            index = kiln_parse_commas(p);
            expect(p, ']');
        } else if (take_if(p, '.') || take_if(p, KILN_ARROW)) {
            kind = KILN_AST_ACCESS;
            take(p);
        } else if (!take_if(p, KILN_INCREMENT) && !take_if(p, KILN_DECREMENT)) {
            return node;
        }
        node = kiln_new_node(p, (kiln_ast){kind, sign->op, node->first, .sign = sign, .a = node, .b = index,
                                           .is_after = kind == KILN_AST_STEP});
    }
}

/* In a formula, an unknown name that is alone in brackets is a type if a value follows it. */
static bool starts_cast(const kiln_parser *p)
{
    if (p->next->op != '(')
        return false;
    kiln_token *word = after(p->next), *value = after(after(word));
    return kiln_starts_type(p, word) || (p->is_formula && word->is_name && after(word)->op == ')' &&
                                         !symbol_for(p, word) && !is_end(value) && (!value->op || value->op == '('));
}

static kiln_ast *parse_cast(kiln_parser *p)
{
    kiln_ast cast = {KILN_AST_CAST, .first = p->next, .sign = p->next};
    take(p);
    cast.type = kiln_parse_typed_name(p)->type;
    expect(p, ')');
    bool may_be_vector = !cast.type.indirection && (cast.type.lanes || (p->is_formula && !cast.type.scalar));
    int closer = take_if(p, '{') ? '}' : may_be_vector && !starts_cast(p) && take_if(p, '(') ? ')' : 0;
    cast.kind = closer ? KILN_AST_LIST : KILN_AST_CAST;
    cast.a = closer ? parse_items(p, closer) : parse_unary(p);
    return parse_postfix(p, kiln_new_node(p, cast));
}

static kiln_ast *parse_unary(kiln_parser *p)
{
    nest(p);
    kiln_token *sign = p->next;
    int op = sign->op;
    bool is_step = op == KILN_INCREMENT || op == KILN_DECREMENT, is_access = op == '&' || op == '*';
    kiln_ast *node;
    if (is_step || is_access || op == '+' || op == '-' || op == '~' || op == '!') {
        take(p);
        kiln_ast_kind kind = is_step ? KILN_AST_STEP : is_access ? KILN_AST_ACCESS : KILN_AST_UNARY;
        node = kiln_new_node(p, (kiln_ast){kind, op, sign, .sign = sign, .a = parse_unary(p)});
    } else {
        node = starts_cast(p) ? parse_cast(p) : parse_postfix(p, parse_primary(p));
    }
    p->nesting--;
    return node;
}

static kiln_ast *parse_binary(kiln_parser *p, int min_precedence)
{
    kiln_ast *node = parse_unary(p);
    for (int precedence; (precedence = kiln_token_precedence(p->next)) >= min_precedence;) {
        kiln_token *sign = take(p);
        kiln_ast_kind kind = sign->op == KILN_AND || sign->op == KILN_OR ? KILN_AST_LOGICAL : KILN_AST_BINARY;
        kiln_ast *right = parse_binary(p, precedence + 1);
        node = kiln_new_node(p, (kiln_ast){kind, sign->op, node->first, .sign = sign, .a = node, .b = right});
    }
    return node;
}

kiln_ast *kiln_parse_assignment(kiln_parser *p)
{
    kiln_ast *left = parse_binary(p, 1);
    /* The comparisons have been taken, so an operator that ends in = is an assignment. */
    int last_character_shift = p->next->op ? 8 * ((int)p->next->text.size - 1) : 0;
    if (p->next->op != '?' && p->next->op >> last_character_shift != '=')
        return left;
    nest(p);
    kiln_ast node = {KILN_AST_ASSIGN, .first = left->first, .sign = take(p), .a = left};
    if (node.sign->op == '?') {
        node.kind = KILN_AST_CONDITIONAL;
        node.b = kiln_parse_commas(p);
        expect(p, ':');
        node.c = kiln_parse_assignment(p);
    } else {
        node.op = node.sign->op & ((1 << last_character_shift) - 1);
        node.b = kiln_parse_assignment(p);
    }
    p->nesting--;
    return kiln_new_node(p, node);
}

kiln_ast *kiln_parse_commas(kiln_parser *p)
{
    kiln_ast *node = kiln_parse_assignment(p);
    while (take_if(p, ','))
        node = kiln_new_node(
            p, (kiln_ast){KILN_AST_COMMA, .first = node->first, .a = node, .b = kiln_parse_assignment(p)});
    return node;
}
