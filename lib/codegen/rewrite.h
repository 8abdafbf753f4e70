/* Puts text around expressions, and converts them between work types. */
#ifndef KILN_CODEGEN_REWRITE_H
#define KILN_CODEGEN_REWRITE_H

#include "codegen/translator.h"

/* Outside all that has been put there before, so an operand is finished before its user. */
void kiln_wrap(kiln_translator *t, const kiln_ast *node, const char *before, const char *after);
/* As C would, but from and to 128 bits too. It does nothing to a value that is not a number. */
void kiln_convert(kiln_translator *t, kiln_ast *node, kiln_work_type to);
/* Makes an integer the nearest value in these bounds, which an int holds, or from their minimum to max_code. */
void kiln_clamp_to(kiln_translator *t, kiln_ast *node, kiln_interval bounds, const char *max_code);
/* If it is an integer of 128 bits, makes it the nearest ulong where the type is ulong, and else the nearest long. */
void kiln_saturate_int128(kiln_translator *t, kiln_ast *node, kiln_scalar type);

kiln_work_type kiln_work_type_of(kiln_c_type type);
const char *kiln_work_type_name(kiln_work_type type);
/* 0 for what is not an integer. */
int kiln_work_bits(kiln_work_type type);
/* The narrowest of int, uint, long, ulong and 128 bits that holds the values, or KILN_WORK_OTHER. */
kiln_work_type kiln_work_type_holding(kiln_interval values);

/* Code that never runs has no values, and any type will do for it. */
static inline kiln_interval kiln_values_of(const kiln_ast *node)
{
    return kiln_is_empty(node->info->values) ? kiln_exactly(0) : node->info->values;
}

/* The tokens and what was put around them, on their own lines. */
void kiln_write_tokens(const kiln_translator *t, kiln_buffer *out);

#endif
