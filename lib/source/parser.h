/* A recursive-descent parser of OpenCL C. It takes the preprocessor's tokens and resolves names, but checks no types:
 * that is left to the driver. Any of these functions may fail by kiln_reject, so call them under kiln_try. */
#ifndef KILN_SOURCE_PARSER_H
#define KILN_SOURCE_PARSER_H

#include "source/parser-state.h"

/* Each list of tokens ends with one that has no text. */

/* Returns the list of declarations at program scope. A function's parameters and body wait until they are asked for,
 * since most of a large program does not matter to one kernel. */
kiln_ast *kiln_parse_program(kiln_parser *p, kiln_token *tokens);
/* Sets function->members. */
void kiln_parse_parameters(kiln_parser *p, kiln_symbol *function);
/* Sets function->body, once the parameters are parsed. */
void kiln_parse_body(kiln_parser *p, kiln_symbol *function);

/* Returns a block. The last statement needs no semicolon. */
kiln_ast *kiln_parse_statements(kiln_parser *p, kiln_token *tokens);
/* The tokens must be one expression. */
kiln_ast *kiln_parse_expression(kiln_parser *p, kiln_token *tokens);

#endif
