/* The first pass over a parsed formula. It gives each node its info and its type, refuses what a formula may not do,
 * and rewrites some shorthands as the plain operators and loops that the later passes know. */
#ifndef KILN_CODEGEN_CHECK_H
#define KILN_CODEGEN_CHECK_H

#include "codegen/translator.h"

/* Learns the header's constants and the parameters of its functions. What is wrong there is left for the driver. */
void kiln_check_header(kiln_translator *t, kiln_ast *declarations);
/* Brings the names that the skeleton gives into scope, before the code is parsed. */
void kiln_declare_bindings(kiln_translator *t);
/* If the code is a bare expression, it becomes an assignment to the only target. */
void kiln_check_code(kiln_translator *t, kiln_ast *root);

#endif
