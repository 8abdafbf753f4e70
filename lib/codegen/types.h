/* The types that C gives to expressions. */
#ifndef KILN_CODEGEN_TYPES_H
#define KILN_CODEGEN_TYPES_H

#include "codegen/syntax.h"

/* Fills in a new node's type and the flags beside it, from its operands. A constant, a cast and a list have theirs. */
void kiln_assign_type(kiln_translator *t, kiln_ast *node);

/* After C's integer promotions. */
kiln_c_type kiln_promoted(kiln_c_type type);

static inline bool kiln_same_type(kiln_c_type a, kiln_c_type b)
{
    return a.scalar == b.scalar && a.lanes == b.lanes && a.indirection == b.indirection && a.is_bool == b.is_bool &&
           a.record == b.record;
}

/* Whether it is an untyped scalar, or arithmetic on such, whose values are known to be integers. */
bool kiln_is_integral(const kiln_ast *node);

#endif
