/* The grammar of statements. */
#include "source/grammar.h"
#include "source/parser-cursor.h"
#include "source/parser.h"

static void end_statement(kiln_parser *p)
{
    if (!is_end(p->next))
        expect(p, ';');
}

/* NULL if no expression comes before this token. */
static kiln_ast *parse_optional(kiln_parser *p, int closer)
{
    return p->next->op == closer || is_end(p->next) ? NULL : kiln_parse_commas(p);
}

static kiln_ast *parse_condition(kiln_parser *p)
{
    expect(p, '(');
    kiln_ast *condition = kiln_parse_commas(p);
    expect(p, ')');
    return condition;
}

/* A declaration, an expression or nothing, with its semicolon. */
static kiln_ast *parse_simple(kiln_parser *p)
{
    kiln_ast *node = kiln_starts_type(p, p->next) ? kiln_parse_declaration(p, false) : parse_optional(p, ';');
    node = node ? node : kiln_new_node(p, (kiln_ast){KILN_AST_BLOCK, .first = p->next});
    end_statement(p);
    return node;
}

static kiln_ast *parse_block(kiln_parser *p, bool has_braces)
{
    const kiln_symbol *outside = p->last_declared;
    kiln_ast block = {KILN_AST_BLOCK, .first = p->next};
    for (kiln_ast **end = &block.a; !is_end(p->next) && (!has_braces || p->next->op != '}'); end = &(*end)->next)
        *end = kiln_parse_statement(p);
    if (has_braces)
        expect(p, '}');
    kiln_leave_scope(p, outside);
    return kiln_new_node(p, block);
}

/* After its first word. A loop macro's node has that word as its sign, and only declares the counter. */
static void parse_loop(kiln_parser *p, kiln_ast *loop)
{
    const kiln_symbol *outside = p->last_declared;
    loop->kind = KILN_AST_LOOP;
    loop->is_after = kiln_token_is(loop->first, "do");
    if (kiln_token_is(loop->first, "for")) {
        expect(p, '(');
        loop->a = parse_simple(p);
        loop->b = parse_optional(p, ';');
        expect(p, ';');
        loop->c = parse_optional(p, ')');
        expect(p, ')');
    } else if (kiln_token_is(loop->first, "while")) {
        loop->b = parse_condition(p);
    } else if (!loop->is_after) {
        loop->sign = loop->first;
        expect(p, '(');
        kiln_symbol *counter = kiln_declare(p, kiln_new_symbol(p, take(p)->text, (kiln_c_type){.scalar = KILN_INT}));
        loop->a = kiln_new_node(p, (kiln_ast){KILN_AST_DECLARE, .first = p->previous, .symbol = counter});
        expect(p, ')');
    }
    loop->d = kiln_parse_statement(p);
    if (loop->is_after) {
        if (!kiln_token_is(take(p), "while"))
            kiln_reject(p, CLKILN_ERROR_BUILD, p->previous, "the while of a do loop is missing here");
        loop->b = parse_condition(p);
        end_statement(p);
    }
    kiln_leave_scope(p, outside);
}

static bool starts_label(const kiln_parser *p)
{
    return p->next->is_name && (after(p->next)->op == ':' || kiln_token_is(p->next, "case"));
}

/* Gives the list of a statement's cases, and last the statement itself. Other labels are left out. */
static kiln_ast *parse_labelled(kiln_parser *p)
{
    kiln_ast *list = NULL, **end = &list;
    while (starts_label(p)) {
        kiln_token *label = take(p);
        if (kiln_token_is(label, "case"))
            kiln_parse_assignment(p);
        expect(p, ':');
        if (kiln_is_one_of(label->text, " case default ")) {
            *end = kiln_new_node(p, (kiln_ast){KILN_AST_CASE, .first = label});
            end = &(*end)->next;
        }
    }
    *end = p->next->op == '}' ? NULL : kiln_parse_statement(p);
    return list;
}

/* False if the statement starts with neither a keyword nor a label. */
static bool parse_keyword(kiln_parser *p, kiln_ast *node)
{
    const kiln_bytes word = p->next->text;
    if (starts_label(p)) {
        node->a = parse_labelled(p);
    } else if (take_word(p, "if") || take_word(p, "switch")) {
        node->kind = *word.data == 'i' ? KILN_AST_IF : KILN_AST_SWITCH;
        node->a = parse_condition(p);
        node->b = kiln_parse_statement(p);
        node->c = node->kind == KILN_AST_IF && take_word(p, "else") ? kiln_parse_statement(p) : NULL;
    } else if (take_word(p, "else")) {
        kiln_reject(p, CLKILN_ERROR_BUILD, node->first, "this else has no if");
    } else if (take_word(p, "break") || take_word(p, "continue")) {
        node->kind = *word.data == 'b' ? KILN_AST_BREAK : KILN_AST_CONTINUE;
        end_statement(p);
    } else if (take_word(p, "return")) {
        node->kind = KILN_AST_RETURN;
        node->a = parse_optional(p, ';');
        end_statement(p);
    } else if (take_word(p, "goto")) {
        node->kind = KILN_AST_GOTO;
        take(p);
        end_statement(p);
    } else if (kiln_is_one_of(word, " asm __asm __asm__ ")) {
        node->kind = KILN_AST_ASM;
        while (p->next->op != '(')
            take(p);
        skip_brackets(p);
        take_if(p, ';');
    } else if (kiln_is_one_of(word, " for while do ") || (p->loop_macros && kiln_is_one_of(word, p->loop_macros))) {
        take(p);
        parse_loop(p, node);
    } else {
        return false;
    }
    return true;
}

kiln_ast *kiln_parse_statement(kiln_parser *p)
{
    nest(p);
    kiln_ast model = {KILN_AST_BLOCK, .first = p->next};
    kiln_ast *node = take_if(p, '{')            ? parse_block(p, true)
                     : parse_keyword(p, &model) ? kiln_new_node(p, model)
                                                : parse_simple(p);
    p->nesting--;
    return node;
}

kiln_ast *kiln_parse_statements(kiln_parser *p, kiln_token *tokens)
{
    seek(p, tokens);
    return parse_block(p, false);
}
