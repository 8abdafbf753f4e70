/* Whole programs and functions. The rest of the grammar is in the files beside this one. */
#include "source/parser.h"

#include "source/grammar.h"
#include "source/parser-cursor.h"

typedef struct program {
    kiln_parser *p;
    kiln_ast *items, **end;
} program;

static void parse_program_item(void *user)
{
    program *all = user;
    kiln_parser *p = all->p;
    const kiln_symbol *before = p->last_declared;
    *all->end = kiln_parse_declaration(p, true);
    all->end = &(*all->end)->next;
    if (p->next->op == '{' && p->last_declared != before && p->last_declared->kind == KILN_SYMBOL_FUNCTION)
        p->last_declared->body_at = skip_brackets(p);
    else
        expect(p, ';');
}

/* To after the next semicolon or body that is in no brackets. */
static void skip_program_item(kiln_parser *p)
{
    for (int op = 0; op != ';' && op != '{' && !is_end(p->next);) {
        op = p->next->op;
        p->next = after(op == '(' || op == '{' ? closing_bracket(p->next) : p->next);
    }
}

kiln_ast *kiln_parse_program(kiln_parser *p, kiln_token *tokens)
{
    program all = {p, .end = &all.items};
    for (seek(p, tokens); !is_end(p->next);) {
        kiln_token *start = p->next;
        if (!p->is_formula) {
            parse_program_item(&all);
        } else if (!kiln_attempt(p, parse_program_item, &all)) {
            p->next = start;
            skip_program_item(p);
        }
    }
    return all.items;
}

void kiln_parse_parameters(kiln_parser *p, kiln_symbol *function)
{
    seek(p, function->parameters_at + 1);
    if (kiln_token_is(p->next, "void") && after(p->next)->op == ')')
        return;
    kiln_symbol *list = NULL, **end = &list;
    for (bool goes_on = p->next->op != ')'; goes_on; goes_on = take_if(p, ',')) {
        *end = kiln_parse_typed_name(p);
        end = &(*end)->next_member;
    }
    expect(p, ')');
    function->members = list;
}

void kiln_parse_body(kiln_parser *p, kiln_symbol *function)
{
    const kiln_symbol *outside = p->last_declared;
    for (kiln_symbol *parameter = function->members; parameter; parameter = parameter->next_member)
        kiln_declare(p, parameter);
    seek(p, function->body_at);
    function->body = kiln_parse_statement(p);
    kiln_leave_scope(p, outside);
}

kiln_ast *kiln_parse_expression(kiln_parser *p, kiln_token *tokens)
{
    seek(p, tokens);
    kiln_ast *node = kiln_parse_commas(p);
    if (!is_end(p->next))
        kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "this must be one expression, but it goes on at '%.*s'",
                    KILN_SHOW(p->next->text));
    return node;
}
