/* What the passes of a translation share, and what they note on the syntax tree. */
#ifndef KILN_CODEGEN_TRANSLATOR_H
#define KILN_CODEGEN_TRANSLATOR_H

#include "codegen/binding.h"
#include "source/parser-state.h"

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

typedef struct kiln_ast_info {
    const struct kiln_builtin *builtin;
    bool has_effects;      /* it may change a variable */
    bool is_declared;      /* the user chose its type, by a declaration, a cast or a function of the header */
    bool is_untyped;       /* it is made of untyped scalars and integer constants */
    bool stands_for_float; /* it is arithmetic on such a binding */
    bool has_c_rules;      /* it is computed in its C type, and so wraps around */

    kiln_interval latest, values; /* from the analysis: at its latest visit, and over all visits */
    bool is_in_bounds;            /* for an index or an offset, at every visit */
    kiln_work_type work;
} kiln_ast_info;

typedef struct kiln_symbol_info {
    kiln_binding *binding;
    kiln_interval values; /* at the start of the code; for an array, those of all its elements */
    size_t slot;          /* where the analysis tracks it, or 0 */
} kiln_symbol_info;

typedef struct kiln_insertion {
    const char *text;
    struct kiln_insertion *next;
} kiln_insertion;

/* The translation is the code's own tokens, with text put around some of them. Each list has the outermost first. */
typedef struct kiln_insertions {
    kiln_insertion *before, *after;
} kiln_insertions;

typedef struct kiln_translator {
    kiln_parser parser;
    const kiln_prelude *prelude;
    kiln_code *code;

    kiln_buffer code_text;
    kiln_token *tokens;          /* of the code, after the preprocessor */
    kiln_insertions *insertions; /* one for each token */
    size_t token_count;

    kiln_c_type *slot_types; /* of the variables that the analysis tracks, from 1 to slot_count */
    size_t slot_count;
    bool has_header, has_goto, has_return;
} kiln_translator;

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

static inline kiln_symbol_info *kiln_info_of(const kiln_symbol *symbol)
{
    return symbol->info;
}

static inline kiln_binding *kiln_binding_for(const kiln_symbol *symbol)
{
    return symbol && symbol->info ? kiln_info_of(symbol)->binding : NULL;
}

static inline kiln_binding *kiln_binding_of(const kiln_ast *node)
{
    return kiln_binding_for(kiln_variable_of(node));
}

#endif
