/* Parses statements. */
#include "codegen/parse.h"

static kiln_ast *parse_statement(kiln_translator *t);

/* The code's last statement needs no semicolon. */
static void end_statement(kiln_translator *t)
{
    if (t->next->kind != KILN_LEXEME_END)
        kiln_expect(t, ';');
}

static kiln_ast *parse_statements(kiln_translator *t, kiln_lexeme *opener)
{
    const kiln_symbol *outside = t->last_declared;
    kiln_ast block = {KILN_AST_BLOCK, .first = t->next}, **end = &block.a;
    for (; t->next->kind != KILN_LEXEME_END && (!opener || t->next->op != '}'); end = &(*end)->next)
        *end = parse_statement(t);
    if (opener)
        kiln_expect(t, '}');
    kiln_leave_scope(t, outside);
    return kiln_finish_node(t, block);
}

static kiln_ast *parse_condition(kiln_translator *t)
{
    kiln_expect(t, '(');
    kiln_ast *condition = kiln_parse_commas(t);
    kiln_expect(t, ')');
    return condition;
}

static kiln_ast *parse_body(kiln_translator *t, size_t *open)
{
    ++*open;
    kiln_ast *body = parse_statement(t);
    --*open;
    return body;
}

static kiln_ast *parse_simple(kiln_translator *t)
{
    kiln_ast *node = t->next->op == ';' || t->next->kind == KILN_LEXEME_END
                         ? kiln_finish_node(t, (kiln_ast){KILN_AST_BLOCK, .first = t->next})
                     : kiln_starts_type(t, t->next) ? kiln_parse_declaration(t)
                                                    : kiln_parse_commas(t);
    end_statement(t);
    return node;
}

static void parse_for(kiln_translator *t, kiln_ast *loop)
{
    kiln_expect(t, '(');
    loop->a = parse_simple(t);
    loop->b = t->next->op == ';' ? NULL : kiln_parse_commas(t);
    kiln_expect(t, ';');
    loop->c = t->next->op == ')' ? NULL : kiln_parse_commas(t);
    kiln_expect(t, ')');
}

/* As the loop that the macro stands for, made of nodes that have no tokens of their own. */
static void parse_window_loop(kiln_translator *t, kiln_ast *loop, kiln_interval offsets)
{
    kiln_expect(t, '(');
    kiln_lexeme *name = kiln_take(t), *none = KILN_NEW(t, kiln_lexeme);
    kiln_expect(t, ')');
    kiln_symbol *counter = kiln_declare(t, name->text, KILN_SYMBOL_VARIABLE, (kiln_c_type){.scalar = KILN_INT});
    kiln_track(t, counter, name);
    const kiln_ast use = {KILN_AST_NAME, .first = none, .last = none, .symbol = counter};
    kiln_ast *from = kiln_constant_node(t, none, KILN_INT, kiln_exactly(offsets.min));
    kiln_ast *to = kiln_constant_node(t, none, KILN_INT, kiln_exactly(offsets.max));
    loop->a = kiln_finish_node(t, (kiln_ast){KILN_AST_DECLARE, .first = none, .a = from, .symbol = counter});
    loop->b = kiln_finish_node(
        t, (kiln_ast){KILN_AST_BINARY, KILN_AT_MOST, none, none, none, .a = kiln_finish_node(t, use), .b = to});
    loop->c =
        kiln_finish_node(t, (kiln_ast){KILN_AST_STEP, KILN_INCREMENT, none, none, none, .a = kiln_finish_node(t, use)});
}

static void parse_loop(kiln_translator *t, kiln_ast *loop)
{
    const kiln_symbol *outside = t->last_declared;
    loop->kind = KILN_AST_LOOP;
    loop->is_after = kiln_lexeme_is(loop->first, "do");
    if (kiln_lexeme_is(loop->first, "for"))
        parse_for(t, loop);
    else if (kiln_lexeme_is(loop->first, "while"))
        loop->b = parse_condition(t);
    else if (!loop->is_after)
        parse_window_loop(t, loop, t->prelude->window[kiln_lexeme_is(loop->first, "EACH_DY")]);
    loop->d = parse_body(t, &t->open_loops);
    if (loop->is_after) {
        if (!kiln_lexeme_is(kiln_take(t), "while"))
            kiln_reject(t, CLKILN_ERROR_BUILD, t->previous, "the while of a do loop is missing here");
        loop->b = parse_condition(t);
        end_statement(t);
    }
    kiln_leave_scope(t, outside);
}

static void parse_jump(kiln_translator *t, kiln_ast *jump)
{
    bool is_break = kiln_lexeme_is(jump->first, "break"), is_return = kiln_lexeme_is(jump->first, "return");
    if (is_return && t->next->op != ';' && t->next->kind != KILN_LEXEME_END)
        kiln_reject(t, CLKILN_ERROR_BUILD, jump->first,
                    "return takes no value here; assign the output, and then return");
    jump->kind = is_return || t->open_loops + (is_break ? t->open_switches : 0) == 0 ? KILN_AST_RETURN
                 : is_break                                                          ? KILN_AST_BREAK
                                                                                     : KILN_AST_CONTINUE;
    end_statement(t);
}

/* After a statement's first word. */
static void parse_keyword(kiln_translator *t, kiln_ast *node)
{
    const kiln_bytes word = node->first->text;
    if (kiln_bytes_are(word, "if")) {
        node->kind = KILN_AST_IF;
        node->a = parse_condition(t);
        node->b = parse_statement(t);
        if (kiln_lexeme_is(t->next, "else")) {
            kiln_take(t);
            node->c = parse_statement(t);
        }
    } else if (kiln_bytes_are(word, "switch")) {
        node->kind = KILN_AST_SWITCH;
        node->a = parse_condition(t);
        node->b = parse_body(t, &t->open_switches);
    } else if (kiln_is_one_of(word, " case default ")) {
        node->kind = KILN_AST_CASE;
        if (*word.data == 'c')
            kiln_parse_assignment(t);
        kiln_expect(t, ':');
    } else if (kiln_is_one_of(word, " break continue return ")) {
        parse_jump(t, node);
    } else if (kiln_bytes_are(word, "goto")) {
        t->has_goto = true;
        kiln_take(t);
        end_statement(t);
    } else if (kiln_bytes_are(word, "else")) {
        kiln_reject(t, CLKILN_ERROR_BUILD, node->first, "this else has no if");
    } else if (kiln_is_one_of(word, " asm __asm __asm__ ")) {
        while (t->next->op != '(')
            kiln_take(t);
        kiln_skip_brackets(t);
    } else if (!kiln_take_if(t, ':')) {
        parse_loop(t, node);
    }
}

static bool starts_with_keyword(const kiln_translator *t)
{
    const kiln_lexeme *word = t->next;
    return word->kind == KILN_LEXEME_WORD &&
           (word->next->op == ':' || (t->prelude->has_window && kiln_is_one_of(word->text, " EACH_DX EACH_DY ")) ||
            kiln_is_one_of(word->text,
                           " if else switch case break continue return goto for while do asm __asm __asm__ "));
}

static kiln_ast *parse_statement(kiln_translator *t)
{
    kiln_nest(t, t->next);
    kiln_ast *node;
    if (t->next->op == '{') {
        node = parse_statements(t, kiln_take(t));
    } else if (starts_with_keyword(t)) {
        kiln_ast model = {KILN_AST_BLOCK, .first = kiln_take(t)};
        parse_keyword(t, &model);
        node = kiln_finish_node(t, model);
    } else {
        node = parse_simple(t);
    }
    kiln_unnest(t);
    return node;
}

/* The target that a bare expression is for, or NULL. */
static kiln_symbol *only_target(const kiln_translator *t)
{
    kiln_symbol *found = NULL;
    for (kiln_symbol *symbol = t->last_declared; symbol; symbol = symbol->declared_before) {
        if (!symbol->binding || symbol->binding->kind != KILN_BINDING_TARGET)
            continue;
        if (found || symbol->binding->length)
            return NULL;
        found = symbol;
    }
    return found;
}

static bool assigns(const kiln_ast *node, const kiln_symbol *target)
{
    for (; node; node = node->next)
        if (node->has_effects && ((node->kind == KILN_AST_ASSIGN && kiln_variable_of(node->a) == target) ||
                                  assigns(node->a, target) || assigns(node->b, target) || assigns(node->c, target)))
            return true;
    return false;
}

kiln_ast *kiln_parse_code(kiln_translator *t, kiln_lexeme *first)
{
    kiln_symbol *target = only_target(t);
    kiln_seek(t, first);
    t->previous = first;
    kiln_ast *block = parse_statements(t, NULL), *value = block->a;
    bool is_expression = value && value->kind < KILN_AST_BLOCK;
    if (target && is_expression && !value->next && !assigns(value, target)) {
        kiln_ast *name = kiln_finish_node(t, (kiln_ast){KILN_AST_NAME, .first = value->first, .symbol = target});
        block->a =
            kiln_finish_node(t, (kiln_ast){KILN_AST_ASSIGN, 0, value->first, value->last, .a = name, .b = value});
    }
    return block;
}
