/* A recursive-descent parser for OpenCL C: expressions.c, declarations.c and statements.c. */
#ifndef KILN_CODEGEN_PARSE_H
#define KILN_CODEGEN_PARSE_H

#include "codegen/syntax.h"

/* Learns the types of what a header declares. What it cannot read is the driver's to judge. */
void kiln_parse_header(kiln_translator *t, kiln_lexeme *first);
/* A block. A bare expression becomes an assignment to the only target. */
kiln_ast *kiln_parse_code(kiln_translator *t, kiln_lexeme *first);
/* The tokens must be one expression. */
kiln_ast *kiln_parse_expression(kiln_translator *t, kiln_lexeme *first);
kiln_symbol *kiln_declare(kiln_translator *t, kiln_bytes name, kiln_symbol_kind kind, kiln_c_type type);
/* Makes the analysis follow the values of a variable. */
void kiln_track(kiln_translator *t, kiln_symbol *variable, const kiln_lexeme *where);
void kiln_forget_symbols(kiln_translator *t);

/* The rest is for the parser's own files. */
void kiln_seek(kiln_translator *t, kiln_lexeme *to);
kiln_lexeme *kiln_take(kiln_translator *t);
kiln_lexeme *kiln_take_if(kiln_translator *t, int op);
kiln_lexeme *kiln_expect(kiln_translator *t, int op);
/* Passes an opening bracket and all up to its partner. The variables named in there are no longer tracked. */
void kiln_skip_brackets(kiln_translator *t);

/* Completes a node that ends at the token just taken. */
kiln_ast *kiln_finish_node(kiln_translator *t, kiln_ast model);
kiln_ast *kiln_constant_node(kiln_translator *t, kiln_lexeme *where, kiln_scalar type, kiln_interval values);
kiln_ast *kiln_parse_commas(kiln_translator *t);
kiln_ast *kiln_parse_assignment(kiln_translator *t);
kiln_ast *kiln_parse_initialiser(kiln_translator *t);

kiln_symbol *kiln_find_symbol(const kiln_translator *t, const kiln_lexeme *name);
void kiln_leave_scope(kiln_translator *t, const kiln_symbol *last_outside);
bool kiln_starts_type(const kiln_translator *t, const kiln_lexeme *lexeme);
kiln_c_type kiln_parse_type_name(kiln_translator *t);
/* Up to its semicolon. Gives a block of KILN_AST_DECLARE. */
kiln_ast *kiln_parse_declaration(kiln_translator *t);

#endif
