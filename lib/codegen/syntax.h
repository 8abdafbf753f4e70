/* What the passes of a translation share: tokens, types, symbols and the syntax tree. */
#ifndef KILN_CODEGEN_SYNTAX_H
#define KILN_CODEGEN_SYNTAX_H

#include "base/table.h"
#include "codegen/translate.h"
#include "source/preprocess.h"

#include <setjmp.h>

typedef enum kiln_lexeme_kind {
    KILN_LEXEME_END,
    KILN_LEXEME_WORD,
    KILN_LEXEME_NUMBER,
    KILN_LEXEME_QUOTED,
    KILN_LEXEME_OPERATOR,
    KILN_LEXEME_PRAGMA, /* a whole line */
} kiln_lexeme_kind;

typedef struct kiln_insertion {
    const char *text;
    struct kiln_insertion *next;
} kiln_insertion;

/* A token. The translation is the code's own tokens, with text put around some of them. */
typedef struct kiln_lexeme {
    kiln_lexeme_kind kind;
    int op; /* an operator's characters, as by KILN_OPERATOR */
    kiln_bytes text;
    const char *at; /* where the user wrote it, or the macro that it came from */
    uint32_t line;
    bool names_own_macro;
    kiln_insertion *before, *after; /* each has the outermost first */
    struct kiln_lexeme *next;
} kiln_lexeme;

typedef struct kiln_symbol kiln_symbol;

/* All zeros for a type that is not known, whose values are left to C's rules. */
typedef struct kiln_c_type {
    kiln_scalar scalar;
    uint8_t lanes;       /* of a vector */
    uint8_t indirection; /* levels of pointers and arrays */
    bool is_bool;
    kiln_symbol *record; /* the tag of a struct or a union */
} kiln_c_type;

typedef enum kiln_symbol_kind {
    KILN_SYMBOL_VARIABLE,
    KILN_SYMBOL_FUNCTION,
    KILN_SYMBOL_TYPE,
} kiln_symbol_kind;

struct kiln_symbol {
    UT_hash_handle hh;
    kiln_bytes name;
    kiln_symbol_kind kind;
    kiln_c_type type; /* a function's is that of its result */
    kiln_binding *binding;
    kiln_interval values; /* at the start of the code; of all the elements of an array */
    size_t slot;          /* where the analysis tracks it, or 0 */
    bool escapes;         /* it may change in ways that the analysis cannot see */
    kiln_symbol *members; /* or a function's parameters, unless it is overloaded */
    kiln_symbol *next_member, *shadowed, *declared_before;
};

typedef enum kiln_ast_kind {
    KILN_AST_CONSTANT,
    KILN_AST_NAME,
    KILN_AST_OPAQUE, /* tokens that are passed on as they are */
    KILN_AST_PARENS,
    KILN_AST_UNARY,
    KILN_AST_STEP, /* ++ or --, before or after */
    KILN_AST_BINARY,
    KILN_AST_LOGICAL,
    KILN_AST_CONDITIONAL, /* a ? b : c */
    KILN_AST_COMMA,
    KILN_AST_ASSIGN, /* op is 0 for =, and '+' for += */
    KILN_AST_CAST,
    KILN_AST_INDEX,
    KILN_AST_ACCESS, /* a member, an address, or what a pointer points to */
    /* These have a list at a. */
    KILN_AST_CALL,
    KILN_AST_BUILTIN,
    KILN_AST_READ, /* a call on a source */
    KILN_AST_LIST, /* an initialiser, or a vector's lanes */
    KILN_AST_BLOCK,

    KILN_AST_DECLARE, /* symbol = a */
    KILN_AST_IF,      /* if (a) b else c */
    KILN_AST_LOOP,    /* for (a; b; c) d; with is_after, do d while (b) */
    KILN_AST_SWITCH,
    KILN_AST_CASE,
    KILN_AST_BREAK,
    KILN_AST_CONTINUE,
    KILN_AST_RETURN, /* or a break or a continue that is in no loop */
} kiln_ast_kind;

/* The type that the translation computes a value in. */
typedef enum kiln_work_type {
    KILN_WORK_OTHER, /* not a number that the translation knows */
    KILN_WORK_INT,
    KILN_WORK_UINT,
    KILN_WORK_LONG,
    KILN_WORK_ULONG,
    KILN_WORK_INT128,
    KILN_WORK_FLOAT,
    KILN_WORK_DOUBLE,
} kiln_work_type;

typedef struct kiln_ast {
    kiln_ast_kind kind;
    int op;
    kiln_lexeme *first, *last, *sign; /* sign is the operator, or a function's name; NULL where none was written */
    struct kiln_ast *a, *b, *c, *d, *next;
    kiln_symbol *symbol;
    const struct kiln_builtin *builtin;
    uint32_t depth;
    bool is_after;    /* a postfix step, or a loop that tests last */
    bool has_effects; /* it may change a variable */

    kiln_c_type type; /* that C would give it */
    bool is_declared; /* the user chose that type, by a declaration, a cast or a function of the header */
    bool is_untyped;  /* it is made of untyped scalars and integer constants */
    bool has_c_rules; /* it is computed in that type, and so wraps around */

    kiln_interval latest, values; /* from the analysis: at its latest visit, and over all visits */
    bool is_in_bounds;            /* an index or a place, at every visit */
    kiln_work_type work;
} kiln_ast;

typedef struct kiln_translator {
    const kiln_prelude *prelude;
    kiln_code *code;
    jmp_buf *on_failure;
    clkiln_error *error;
    struct kiln_arena_block *arena;
    size_t nesting;

    kiln_buffer header_text, code_text, tokens;
    kiln_preprocessor preprocessor;

    kiln_lexeme *next, *previous; /* the parser's place */
    kiln_symbol *symbols, *tags, *last_declared;
    kiln_c_type *slot_types; /* of the variables that the analysis tracks, from 1 to slot_count */
    size_t slot_count, open_loops, open_switches;
    bool is_in_code, has_header, has_goto, has_return;
} kiln_translator;

/* Zeroed memory that lasts as long as the translation. */
void *kiln_arena_alloc(kiln_translator *t, size_t size);
char *kiln_arena_format(kiln_translator *t, const char *format, ...) KILN_PRINTF(2, 3);
void kiln_arena_free(kiln_translator *t);
#define KILN_NEW(t, type) ((type *)kiln_arena_alloc(t, sizeof(type)))

/* Ends the translation with an error that quotes the token's line. */
_Noreturn void kiln_reject(kiln_translator *t, clkiln_status status, const kiln_lexeme *where, const char *format, ...)
    KILN_PRINTF(4, 5);
_Noreturn void kiln_reject_for_memory(kiln_translator *t);
/* Runs a step that may be rejected, and forgets its error unless memory or a limit has run out. */
bool kiln_attempt(kiln_translator *t, void (*step)(kiln_translator *t, void *user), void *user);

/* Around each recursion on the user's text. */
void kiln_nest(kiln_translator *t, const kiln_lexeme *where);
static inline void kiln_unnest(kiln_translator *t)
{
    t->nesting--;
}

static inline bool kiln_lexeme_is(const kiln_lexeme *lexeme, const char *word)
{
    return kiln_bytes_are(lexeme->text, word);
}

/* words has a space before and after each. */
bool kiln_is_one_of(kiln_bytes word, const char *words);

static inline bool kiln_is_number(kiln_c_type type)
{
    return type.scalar && type.scalar != KILN_HALF && !type.lanes && !type.indirection;
}

static inline bool kiln_is_integer(kiln_c_type type)
{
    return kiln_is_number(type) && kiln_scalars[type.scalar].is_integer;
}

static inline bool kiln_is_float(kiln_c_type type)
{
    return kiln_is_number(type) && !kiln_scalars[type.scalar].is_integer;
}

static inline const kiln_ast *kiln_without_parens(const kiln_ast *node)
{
    while (node->kind == KILN_AST_PARENS)
        node = node->a;
    return node;
}

/* The variable that an expression is, or is an element of; or NULL. */
static inline kiln_symbol *kiln_variable_of(const kiln_ast *node)
{
    while (node->kind == KILN_AST_PARENS || node->kind == KILN_AST_INDEX)
        node = node->a;
    return node->kind == KILN_AST_NAME ? node->symbol : NULL;
}

static inline kiln_binding *kiln_binding_of(const kiln_ast *node)
{
    const kiln_symbol *symbol = kiln_variable_of(node);
    return symbol ? symbol->binding : NULL;
}

#endif
