/* Translates a user's formula to OpenCL C that keeps the rule of docs/skeletons.md: no integer overflows, any mix of
 * types is allowed, and nothing is read out of bounds. translate.c lists the passes. No OpenCL call is made here. */
#ifndef KILN_CODEGEN_TRANSLATE_H
#define KILN_CODEGEN_TRANSLATE_H

#include "codegen/binding.h"

clkiln_status kiln_translate(const kiln_prelude *prelude, kiln_code *code, clkiln_error **error);

/* Appends a newline and a line of a text, indented; and if at points into that line, another line that marks it. */
void kiln_quote_line(kiln_buffer *out, const char *text, size_t line, const char *at);

#endif
