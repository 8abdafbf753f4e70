/* The rules of the grammar that the parser's files take from each other. */
#ifndef KILN_SOURCE_GRAMMAR_H
#define KILN_SOURCE_GRAMMAR_H

#include "source/parser-state.h"

bool kiln_starts_type(const kiln_parser *p, kiln_token *token);
/* A type and one declarator, as in a parameter or a cast. The symbol is not in scope, and its name may be empty. */
kiln_symbol *kiln_parse_typed_name(kiln_parser *p);
/* Up to the semicolon. Gives a block of enumerators and of KILN_AST_DECLARE. */
kiln_ast *kiln_parse_declaration(kiln_parser *p, bool is_program_scope);

kiln_ast *kiln_parse_commas(kiln_parser *p);
kiln_ast *kiln_parse_assignment(kiln_parser *p);
kiln_ast *kiln_parse_initialiser(kiln_parser *p);

kiln_ast *kiln_parse_statement(kiln_parser *p);

#endif
