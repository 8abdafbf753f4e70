#include "codegen/translate.h"

#include "codegen/analyse.h"
#include "codegen/lexemes.h"
#include "codegen/lower.h"
#include "codegen/parse.h"

#include <stdlib.h>

static void declare_bindings(kiln_translator *t, const kiln_lexeme *where)
{
    for (kiln_binding *b = t->code->bindings; b < t->code->bindings + t->code->binding_count; b++) {
        const kiln_c_type type = {.scalar = b->type, .indirection = b->length && b->kind != KILN_BINDING_SOURCE};
        kiln_symbol *symbol = kiln_declare(t, kiln_bytes_of(b->name), KILN_SYMBOL_VARIABLE, type);
        symbol->binding = b;
        symbol->values = b->kind == KILN_BINDING_TARGET ? kiln_exactly(0) : b->values;
        b->assigned = kiln_exactly(0);
        kiln_track(t, symbol, where);
    }
}

static void run_passes(kiln_translator *t)
{
    kiln_code *code = t->code;
    kiln_lexeme *header, *first;
    kiln_read_lexemes(t, &header, &first);
    t->has_header = header->kind != KILN_LEXEME_END;
    kiln_parse_header(t, header);
    t->is_in_code = true;
    declare_bindings(t, first);
    kiln_ast *root = code->expression_type ? kiln_parse_expression(t, first) : kiln_parse_code(t, first);
    kiln_analyse(t, root);
    if (code->expression_type)
        kiln_lower_result(t, root, code->expression_type);
    else
        kiln_lower_statement(t, root);

    kiln_buffer text = {0};
    kiln_write_lexemes(first, &text);
    kiln_buffer_puts(&text, t->has_return ? "; kiln_done:;" : "");
    code->translated = kiln_buffer_take(&text);
    if (!code->translated)
        kiln_reject_for_memory(t);
}

static void run_until_rejected(kiln_translator *t, jmp_buf *on_failure)
{
    t->on_failure = on_failure;
    if (setjmp(*on_failure) == 0)
        run_passes(t);
}

clkiln_status kiln_translate(const kiln_prelude *prelude, kiln_code *code, clkiln_error **error)
{
    kiln_translator t = {.prelude = prelude, .code = code};
    jmp_buf on_failure;
    run_until_rejected(&t, &on_failure);
    kiln_forget_lexemes(&t);
    kiln_forget_symbols(&t);
    kiln_arena_free(&t);
    return kiln_forward(error, t.error);
}
