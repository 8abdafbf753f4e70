/* The types that C gives to expressions. */
#ifndef KILN_CODEGEN_TYPES_H
#define KILN_CODEGEN_TYPES_H

#include "codegen/translator.h"

/* For a node whose parts have their info already. */
void kiln_add_info(kiln_translator *t, kiln_ast *node);
/* A copy of the model, with its info and its type. */
kiln_ast *kiln_new_typed_node(kiln_translator *t, kiln_ast model);
/* Fills in a node's type and the flags beside it, from its operands. A constant, a cast and a list have theirs. */
void kiln_assign_type(kiln_translator *t, kiln_ast *node);

/* After C's integer promotions. */
kiln_c_type kiln_promoted(kiln_c_type type);

/* Whether it is an untyped scalar, or arithmetic on such, whose values are known to be integers. */
bool kiln_is_integral(const kiln_ast *node);

#endif
