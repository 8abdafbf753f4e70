/* A translation's memory and its errors. All memory is freed at the end, so an error can jump straight out. */
#include "codegen/syntax.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BLOCK_BYTES = 32 << 10,
    QUOTED_BYTES = 160
};

typedef struct kiln_arena_block {
    struct kiln_arena_block *older;
    size_t used, size;
    max_align_t bytes[];
} block;

void kiln_reject_for_memory(kiln_translator *t)
{
    kiln_raise_memory(&t->error);
    longjmp(*t->on_failure, 1);
}

void *kiln_arena_alloc(kiln_translator *t, size_t size)
{
    size = (size + sizeof(void *) * 2 - 1) & -(sizeof(void *) * 2);
    if (!t->arena || t->arena->size - t->arena->used < size) {
        size_t room = size > BLOCK_BYTES ? size : BLOCK_BYTES;
        block *fresh = calloc(1, sizeof *fresh + room);
        if (!fresh)
            kiln_reject_for_memory(t);
        fresh->older = t->arena;
        fresh->size = room;
        t->arena = fresh;
    }
    t->arena->used += size;
    return (char *)t->arena->bytes + t->arena->used - size;
}

char *kiln_arena_format(kiln_translator *t, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = kiln_arena_alloc(t, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void kiln_arena_free(kiln_translator *t)
{
    while (t->arena) {
        block *older = t->arena->older;
        free(t->arena);
        t->arena = older;
    }
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

void kiln_quote_line(kiln_buffer *out, const char *text, size_t line, const char *at)
{
    for (; *text && line > 1; text++)
        line -= text[0] == '\n' || (text[0] == '\r' && text[1] != '\n');
    const char *start = text, *end = text + strcspn(text, "\r\n");
    bool is_marked = at && at >= start && at <= end;
    if (is_marked && at - start > QUOTED_BYTES / 2)
        start = at - QUOTED_BYTES / 2;
    if (end - start > QUOTED_BYTES)
        end = start + QUOTED_BYTES;
    while (continues_character(*start) && start < end)
        start++;
    while (continues_character(*end))
        end++;
    kiln_buffer_printf(out, "\n    %.*s%s", (int)(end - start), start, is_marked ? "\n    " : "");
    for (const char *c = start; is_marked && c <= at; c++)
        kiln_buffer_puts(out, c == at ? "^" : *c == '\t' ? "\t" : continues_character(*c) ? "" : " ");
}

void kiln_reject(kiln_translator *t, clkiln_status status, const kiln_lexeme *where, const char *format, ...)
{
    char reason[512];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    kiln_buffer message = {0};
    if (t->is_in_code) {
        kiln_buffer_printf(&message, "%s:%u: %s", t->code->name, where->line, reason);
        kiln_quote_line(&message, t->code_text.data, where->line, where->at);
    } else {
        kiln_buffer_printf(&message, "in the header, %s", reason);
    }
    if (kiln_buffer_check(&message, &t->error) == CLKILN_OK)
        kiln_raise(&t->error, status, "%s", message.data);
    kiln_buffer_free(&message);
    longjmp(*t->on_failure, 1);
}

bool kiln_attempt(kiln_translator *t, void (*step)(kiln_translator *t, void *user), void *user)
{
    jmp_buf here, *const outer = t->on_failure;
    const size_t nesting = t->nesting;
    t->on_failure = &here;
    if (setjmp(here) == 0)
        step(t, user);
    t->on_failure = outer;
    t->nesting = nesting;
    clkiln_status status = clkiln_error_status(t->error);
    if (status == CLKILN_ERROR_MEMORY || status == CLKILN_ERROR_LIMIT)
        longjmp(*outer, 1);
    clkiln_error_free(t->error);
    t->error = NULL;
    return status == CLKILN_OK;
}

void kiln_nest(kiln_translator *t, const kiln_lexeme *where)
{
    if (++t->nesting > KILN_MAX_FORMULA_NESTING)
        kiln_reject(t, CLKILN_ERROR_LIMIT, where, "brackets or statements nest more than %d deep",
                    KILN_MAX_FORMULA_NESTING);
}

bool kiln_is_one_of(kiln_bytes word, const char *words)
{
    const char *end = words + strlen(words);
    for (const char *at = words + 1; word.size && at < end; at++) {
        at = memmem(at, (size_t)(end - at), word.data, word.size);
        if (!at)
            return false;
        if (at[-1] == ' ' && at[word.size] == ' ')
            return true;
    }
    return false;
}
