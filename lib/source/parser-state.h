/* What the parser shares with the walks over its tree: memory, the names in scope, and failure. All the memory is freed
 * together at the end, so a failure can jump straight out. */
#ifndef KILN_SOURCE_PARSER_STATE_H
#define KILN_SOURCE_PARSER_STATE_H

#include "base/arena.h"
#include "source/syntax.h"

#include <setjmp.h>

enum {
    KILN_MAX_SYNTAX_NESTING = 200 /* of brackets and statements */
};

/* It starts zeroed, except for the first two fields. */
typedef struct kiln_parser {
    /* A formula and its header may hold macros that only the driver can expand. For them the parser guesses which
     * unknown names are types, and passes over what it cannot read in the header. */
    bool is_formula;
    const char *loop_macros; /* as for kiln_is_one_of, or NULL: names that start a loop, as in EACH_DX(dx) body */

    kiln_token *next, *previous;
    size_t nesting;
    struct kiln_name *names;
    kiln_symbol *last_declared;
    kiln_arena arena;

    jmp_buf *on_failure;
    clkiln_status status;
    const kiln_token *failed_at;
    char *reason;
} kiln_parser;

/* Runs a step, and returns the status that it was rejected with, or CLKILN_OK. */
clkiln_status kiln_try(kiln_parser *p, void (*step)(void *user), void *user);
/* The same within another step, which fails too if memory or a limit has run out. False if the step was rejected. */
bool kiln_attempt(kiln_parser *p, void (*step)(void *user), void *user);
_Noreturn void kiln_reject(kiln_parser *p, clkiln_status status, const kiln_token *where, const char *format, ...)
    KILN_PRINTF(4, 5);

static inline void kiln_require_memory(kiln_parser *p, bool has_enough)
{
    if (!has_enough)
        kiln_reject(p, CLKILN_ERROR_MEMORY, NULL, "out of memory");
}

/* Zeroed memory that lasts until kiln_parser_free. */
void *kiln_arena_alloc(kiln_parser *p, size_t size);
#define KILN_NEW(p, type) ((type *)kiln_arena_alloc(p, sizeof(type)))
char *kiln_arena_format(kiln_parser *p, const char *format, ...) KILN_PRINTF(2, 3);
void kiln_parser_free(kiln_parser *p);

/* A copy of the model. Unless it has a last token, it ends at the one that was just taken. */
kiln_ast *kiln_new_node(kiln_parser *p, kiln_ast model);
kiln_symbol *kiln_new_symbol(kiln_parser *p, kiln_bytes name, kiln_c_type type);

/* Brings a symbol into scope, and returns it. */
kiln_symbol *kiln_declare(kiln_parser *p, kiln_symbol *symbol);
/* Forgets what has been declared since last_declared had this value. */
void kiln_leave_scope(kiln_parser *p, const kiln_symbol *last_outside);
/* NULL if the name is not in scope. */
kiln_symbol *kiln_find_symbol(const kiln_parser *p, kiln_bytes name);
/* The tag of a struct or a union, which is made if it is new. */
kiln_symbol *kiln_find_tag(kiln_parser *p, kiln_bytes name);

#endif
