/* The parser's place among the tokens, and the names that are in scope there. */
#include "codegen/parse.h"

static kiln_lexeme *after_brackets(kiln_lexeme *lexeme)
{
    for (long depth = 0; lexeme->kind != KILN_LEXEME_END;) {
        int op = lexeme->op;
        depth += (op == '(' || op == '[' || op == '{') - (op == ')' || op == ']' || op == '}');
        if (depth <= 0)
            break;
        lexeme = lexeme->next;
    }
    return lexeme;
}

/* Pragmas and attributes mean nothing to the translation, and go to the driver as they are. */
void kiln_seek(kiln_translator *t, kiln_lexeme *to)
{
    while (to->kind == KILN_LEXEME_PRAGMA || (to->kind == KILN_LEXEME_WORD && to->next && to->next->op == '(' &&
                                              kiln_is_one_of(to->text, " _Pragma __attribute__ "))) {
        to = to->kind == KILN_LEXEME_PRAGMA ? to : after_brackets(to->next);
        to = to->next ? to->next : to;
    }
    t->next = to;
}

kiln_lexeme *kiln_take(kiln_translator *t)
{
    if (t->next->kind == KILN_LEXEME_END)
        kiln_reject(t, CLKILN_ERROR_BUILD, t->next, "the code ends too soon");
    t->previous = t->next;
    kiln_seek(t, t->next->next);
    return t->previous;
}

kiln_lexeme *kiln_take_if(kiln_translator *t, int op)
{
    return t->next->op == op ? kiln_take(t) : NULL;
}

kiln_lexeme *kiln_expect(kiln_translator *t, int op)
{
    if (t->next->op != op)
        kiln_reject(t, CLKILN_ERROR_BUILD, t->next, "a '%c' is missing %s%.*s%s", op,
                    t->next->text.size ? "before '" : "at the end", KILN_SHOW(t->next->text),
                    t->next->text.size ? "'" : "");
    return kiln_take(t);
}

void kiln_skip_brackets(kiln_translator *t)
{
    kiln_lexeme *last = after_brackets(t->next);
    for (const kiln_lexeme *lexeme = t->next; t->is_in_code && lexeme != last; lexeme = lexeme->next) {
        kiln_symbol *named = kiln_find_symbol(t, lexeme);
        if (named && named->binding && named->binding->kind == KILN_BINDING_SOURCE)
            t->code->leaves_window = true;
        else if (named)
            named->escapes = true;
    }
    t->next = last;
    kiln_take(t);
}

kiln_symbol *kiln_find_symbol(const kiln_translator *t, const kiln_lexeme *name)
{
    kiln_symbol *found = NULL;
    if (name->kind == KILN_LEXEME_WORD)
        HASH_FIND(hh, t->symbols, name->text.data, name->text.size, found);
    return found;
}

static void show(kiln_translator *t, kiln_symbol *symbol)
{
    HASH_ADD_KEYPTR(hh, t->symbols, symbol->name.data, symbol->name.size, symbol);
    if (!KILN_ADDED(symbol))
        kiln_reject_for_memory(t);
}

kiln_symbol *kiln_declare(kiln_translator *t, kiln_bytes name, kiln_symbol_kind kind, kiln_c_type type)
{
    kiln_symbol *symbol = KILN_NEW(t, kiln_symbol);
    *symbol = (kiln_symbol){.name = name, .kind = kind, .type = type, .declared_before = t->last_declared};
    symbol->values = type.is_bool ? (kiln_interval){0, 1} : kiln_interval_of(type.scalar);
    HASH_FIND(hh, t->symbols, name.data, name.size, symbol->shadowed);
    if (symbol->shadowed)
        HASH_DEL(t->symbols, symbol->shadowed);
    show(t, symbol);
    return t->last_declared = symbol;
}

void kiln_track(kiln_translator *t, kiln_symbol *variable, const kiln_lexeme *where)
{
    if (t->slot_count == KILN_MAX_FORMULA_VARIABLES)
        kiln_reject(t, CLKILN_ERROR_LIMIT, where, "the code has more than %d variables", KILN_MAX_FORMULA_VARIABLES);
    if (!t->slot_types)
        t->slot_types = kiln_arena_alloc(t, (KILN_MAX_FORMULA_VARIABLES + 1) * sizeof *t->slot_types);
    variable->slot = ++t->slot_count;
    t->slot_types[variable->slot] = variable->type;
}

void kiln_leave_scope(kiln_translator *t, const kiln_symbol *last_outside)
{
    for (; t->symbols && t->last_declared != last_outside; t->last_declared = t->last_declared->declared_before) {
        HASH_DEL(t->symbols, t->last_declared);
        if (t->last_declared->shadowed)
            show(t, t->last_declared->shadowed);
    }
}

void kiln_forget_symbols(kiln_translator *t)
{
    HASH_CLEAR(hh, t->symbols);
    HASH_CLEAR(hh, t->tags);
}
