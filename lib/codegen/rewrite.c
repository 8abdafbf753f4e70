#include "codegen/rewrite.h"

static void insert(kiln_translator *t, kiln_insertion **list, const char *text)
{
    kiln_insertion *insertion = KILN_NEW(&t->parser, kiln_insertion);
    *insertion = (kiln_insertion){text, *list};
    *list = insertion;
}

void kiln_wrap(kiln_translator *t, const kiln_ast *node, const char *before, const char *after)
{
    insert(t, &t->insertions[node->first - t->tokens].before, before);
    insert(t, &t->insertions[node->last - t->tokens].after, after);
}

kiln_work_type kiln_work_type_of(kiln_c_type type)
{
    static const kiln_work_type wider[KILN_SCALAR_END] = {[KILN_UINT] = KILN_WORK_UINT,
                                                          [KILN_LONG] = KILN_WORK_LONG,
                                                          [KILN_ULONG] = KILN_WORK_ULONG,
                                                          [KILN_FLOAT] = KILN_WORK_FLOAT,
                                                          [KILN_DOUBLE] = KILN_WORK_DOUBLE};
    return !kiln_is_number(type) ? KILN_WORK_OTHER : wider[type.scalar] ? wider[type.scalar] : KILN_WORK_INT;
}

const char *kiln_work_type_name(kiln_work_type type)
{
    static const char *const names[] = {"", "int", "uint", "long", "ulong", "kiln_int128", "float", "double"};
    return names[type];
}

int kiln_work_bits(kiln_work_type type)
{
    static const int bits[] = {0, 32, 32, 64, 64, 128, 0, 0};
    return bits[type];
}

kiln_work_type kiln_work_type_holding(kiln_interval values)
{
    return kiln_is_within(values, kiln_interval_of(KILN_INT))     ? KILN_WORK_INT
           : kiln_is_within(values, kiln_interval_of(KILN_UINT))  ? KILN_WORK_UINT
           : kiln_is_within(values, kiln_interval_of(KILN_LONG))  ? KILN_WORK_LONG
           : kiln_is_within(values, kiln_interval_of(KILN_ULONG)) ? KILN_WORK_ULONG
           : kiln_magnitude(values) < 0x1p127                     ? KILN_WORK_INT128
                                                                  : KILN_WORK_OTHER;
}

void kiln_convert(kiln_translator *t, kiln_ast *node, kiln_work_type to)
{
    kiln_work_type from = node->info->work;
    if (from == to || !from || !to)
        return;
    const char *name = kiln_work_type_name(to);
    if (to == KILN_WORK_INT128)
        kiln_wrap(t, node, from == KILN_WORK_ULONG ? "kiln_from_ulong((" : "kiln_from_long((", "))");
    else if (from == KILN_WORK_INT128 && !kiln_work_bits(to))
        kiln_wrap(t, node, kiln_arena_format(&t->parser, "kiln_as_%s((", name), "))");
    else
        kiln_wrap(t, node, kiln_arena_format(&t->parser, "(%s)(", name), from == KILN_WORK_INT128 ? ").low" : ")");
    t->code->uses_helpers |= to == KILN_WORK_INT128;
    node->info->work = to;
}

void kiln_saturate_int128(kiln_translator *t, kiln_ast *node, kiln_scalar type)
{
    if (node->info->work != KILN_WORK_INT128)
        return;
    kiln_wrap(t, node, type == KILN_ULONG ? "kiln_to_ulong((" : "kiln_to_long((", "))");
    node->info->work = type == KILN_ULONG ? KILN_WORK_ULONG : KILN_WORK_LONG;
}

void kiln_clamp_to(kiln_translator *t, kiln_ast *node, kiln_interval bounds, const char *max_code)
{
    if (node->info->work == KILN_WORK_ULONG)
        kiln_convert(t, node, KILN_WORK_INT128);
    kiln_saturate_int128(t, node, KILN_LONG);
    if (node->info->work != KILN_WORK_INT)
        kiln_convert(t, node, KILN_WORK_LONG);
    const char *name = kiln_work_type_name(node->info->work);
    const char *max = max_code ? max_code : kiln_arena_format(&t->parser, "%.0f", bounds.max);
    kiln_wrap(t, node, kiln_arena_format(&t->parser, "kiln_limit_%s((", name),
              kiln_arena_format(&t->parser, "), %.0f, %s)", bounds.min, max));
    t->code->uses_helpers = true;
    if (!max_code)
        kiln_convert(t, node, KILN_WORK_INT);
}

static void write_inside_out(const kiln_insertion *insertion, kiln_buffer *out)
{
    size_t size = 0;
    for (const kiln_insertion *i = insertion; i; i = i->next)
        size += strlen(i->text);
    char *start = size ? kiln_buffer_extend(out, size) : NULL;
    for (; start && insertion; insertion = insertion->next) {
        size -= strlen(insertion->text);
        memcpy(start + size, insertion->text, strlen(insertion->text));
    }
}

void kiln_write_tokens(const kiln_translator *t, kiln_buffer *out)
{
    /* Tokens come nearly in the order of their origins, so each one's line is counted from the origin before. */
    const char *at = t->code_text.data;
    size_t line = 1, written_line = 1;
    for (size_t i = 0; i < t->token_count; i++) {
        const kiln_token *token = &t->tokens[i];
        while (at < token->origin)
            line += *at++ == '\n';
        while (at > token->origin)
            line -= *--at == '\n';
        kiln_buffer_puts(out, i == 0 || written_line < line ? "" : " ");
        for (; written_line < line; written_line++)
            kiln_buffer_puts(out, "\n");
        for (const kiln_insertion *insertion = t->insertions[i].before; insertion; insertion = insertion->next)
            kiln_buffer_puts(out, insertion->text);
        kiln_buffer_add(out, token->text.data, token->text.size);
        write_inside_out(t->insertions[i].after, out);
        if (kiln_bytes_start_with(token->text, "#pragma")) {
            kiln_buffer_puts(out, "\n");
            written_line++;
        }
    }
}
