/* The syntax tree of OpenCL C, with its types and symbols. parser.h builds it. The guard analysis (lib/kernel) and the
 * formula translator (lib/codegen) walk it. */
#ifndef KILN_SOURCE_SYNTAX_H
#define KILN_SOURCE_SYNTAX_H

#include "base/scalar.h"
#include "source/token.h"

typedef struct kiln_symbol kiln_symbol;
typedef struct kiln_ast kiln_ast;

/* All zeros is a type that is not known. The bit-fields make it small enough to be passed in registers. */
typedef struct kiln_c_type {
    kiln_scalar scalar;
    uint8_t lanes;       /* of a vector */
    uint8_t indirection; /* the levels of pointers and arrays */
    bool is_bool : 1, is_image : 1;
    bool is_size : 1;                  /* size_t or the like, an integer whose width depends on the device */
    bool is_pointer : 1, is_array : 1; /* it was declared with a *, or with [] */
    bool is_global : 1;                /* it lies in global or constant memory, or points there */
    kiln_symbol *record;               /* the tag of a struct or a union */
} kiln_c_type;

typedef enum kiln_symbol_kind {
    KILN_SYMBOL_VARIABLE,
    KILN_SYMBOL_FUNCTION,
    KILN_SYMBOL_TYPE,
} kiln_symbol_kind;

struct kiln_symbol {
    kiln_bytes name;
    kiln_symbol_kind kind;
    kiln_c_type type; /* for a function, that of its result */
    bool is_constant;
    bool escapes;                       /* it may change in ways that the tree does not show */
    kiln_symbol *members, *next_member; /* of a struct; or a function's parameters, once they are parsed */
    kiln_symbol *shadowed;              /* what the name meant before, such as another overload */
    kiln_symbol *declared_before;
    kiln_token *parameters_at, *body_at; /* a function's opening brackets; a prototype has no body */
    kiln_ast *body;
    void *info; /* for the walk that uses the tree */
};

typedef enum kiln_ast_kind {
    KILN_AST_CONSTANT,
    KILN_AST_NAME,
    KILN_AST_OPAQUE,     /* tokens that are not parsed, such as a string or sizeof(int) */
    KILN_AST_STATEMENTS, /* GNU C's ({ a }) */
    /* From here to KILN_AST_ACCESS, a is the first operand. */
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
    KILN_AST_BUILTIN, /* the translator turns some calls into these two kinds */
    KILN_AST_READ,
    KILN_AST_LIST, /* an initialiser, a compound literal, or a vector's lanes */
    KILN_AST_BLOCK,

    KILN_AST_DECLARE,    /* symbol = a */
    KILN_AST_ENUMERATOR, /* the same; op is '{' for the first of its enum */
    KILN_AST_IF,         /* if (a) b else c */
    KILN_AST_LOOP,       /* for (a; b; c) d; with is_after, do d while (b) */
    KILN_AST_SWITCH,     /* switch (a) b */
    KILN_AST_CASE,
    KILN_AST_BREAK,
    KILN_AST_CONTINUE,
    KILN_AST_RETURN, /* return a */
    KILN_AST_GOTO,
    KILN_AST_ASM,
} kiln_ast_kind;

struct kiln_ast {
    kiln_ast_kind kind;
    int op;
    kiln_token *first, *last;
    kiln_token *sign; /* the operator, or the name of what is called; NULL where none was written */
    kiln_ast *a, *b, *c, *d, *next;
    kiln_ast *parent;           /* the node whose a this is */
    kiln_symbol *symbol;        /* NULL for a name that the source does not declare */
    kiln_c_type type;           /* the parser sets it only where it is written, as in a cast */
    bool is_after;              /* a postfix step, or a loop that tests last */
    struct kiln_ast_info *info; /* for the translator */
};

/* False unless it names one of OpenCL C's own types. */
bool kiln_find_type(kiln_bytes name, kiln_c_type *type);

static inline bool kiln_same_type(kiln_c_type a, kiln_c_type b)
{
    return a.scalar == b.scalar && a.lanes == b.lanes && a.indirection == b.indirection && a.is_bool == b.is_bool &&
           a.record == b.record;
}

#endif
