#include "source/parser-state.h"

#include "base/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct kiln_name {
    UT_hash_handle hh;
    kiln_symbol *symbol, *tag;
} name_entry;

clkiln_status kiln_try(kiln_parser *p, void (*step)(void *user), void *user)
{
    jmp_buf here, *const outer = p->on_failure;
    const size_t nesting = p->nesting;
    p->on_failure = &here;
    if (setjmp(here) == 0) {
        step(user);
        p->status = CLKILN_OK;
    }
    p->on_failure = outer;
    p->nesting = nesting;
    return p->status;
}

bool kiln_attempt(kiln_parser *p, void (*step)(void *user), void *user)
{
    clkiln_status status = kiln_try(p, step, user);
    if (status == CLKILN_ERROR_MEMORY || status == CLKILN_ERROR_LIMIT)
        longjmp(*p->on_failure, 1);
    return status == CLKILN_OK;
}

void kiln_reject(kiln_parser *p, clkiln_status status, const kiln_token *where, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    free(p->reason);
    if (vasprintf(&p->reason, format, args) < 0)
        p->reason = NULL;
    va_end(args);
    p->status = p->reason ? status : CLKILN_ERROR_MEMORY;
    p->failed_at = where;
    longjmp(*p->on_failure, 1);
}

void *kiln_arena_alloc(kiln_parser *p, size_t size)
{
    void *memory = kiln_arena_allocate(&p->arena, size);
    kiln_require_memory(p, memory != NULL);
    return memset(memory, 0, size);
}

char *kiln_arena_format(kiln_parser *p, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = kiln_arena_alloc(p, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void kiln_parser_free(kiln_parser *p)
{
    HASH_CLEAR(hh, p->names);
    kiln_arena_release(&p->arena);
    free(p->reason);
}

kiln_ast *kiln_new_node(kiln_parser *p, kiln_ast model)
{
    kiln_ast *node = KILN_NEW(p, kiln_ast);
    *node = model;
    node->last = model.last ? model.last : p->previous;
    if (node->a)
        node->a->parent = node;
    return node;
}

kiln_symbol *kiln_new_symbol(kiln_parser *p, kiln_bytes name, kiln_c_type type)
{
    kiln_symbol *symbol = KILN_NEW(p, kiln_symbol);
    symbol->name = name;
    symbol->type = type;
    return symbol;
}

static name_entry *find_entry(const kiln_parser *p, kiln_bytes name)
{
    name_entry *entry;
    HASH_FIND(hh, p->names, name.data, name.size, entry);
    return entry;
}

static name_entry *entry_for(kiln_parser *p, kiln_bytes name)
{
    name_entry *entry = find_entry(p, name);
    if (!entry) {
        entry = KILN_NEW(p, name_entry);
        HASH_ADD_KEYPTR(hh, p->names, name.data, name.size, entry);
        kiln_require_memory(p, KILN_ADDED(entry));
    }
    return entry;
}

kiln_symbol *kiln_declare(kiln_parser *p, kiln_symbol *symbol)
{
    name_entry *entry = entry_for(p, symbol->name);
    symbol->shadowed = entry->symbol;
    symbol->declared_before = p->last_declared;
    return p->last_declared = entry->symbol = symbol;
}

void kiln_leave_scope(kiln_parser *p, const kiln_symbol *last_outside)
{
    for (; p->last_declared != last_outside; p->last_declared = p->last_declared->declared_before)
        entry_for(p, p->last_declared->name)->symbol = p->last_declared->shadowed;
}

kiln_symbol *kiln_find_symbol(const kiln_parser *p, kiln_bytes name)
{
    const name_entry *entry = find_entry(p, name);
    return entry ? entry->symbol : NULL;
}

kiln_symbol *kiln_find_tag(kiln_parser *p, kiln_bytes name)
{
    name_entry *entry = entry_for(p, name);
    if (!entry->tag)
        entry->tag = KILN_NEW(p, kiln_symbol);
    return entry->tag;
}
