/* The header and the code after the preprocessor, so that the rule for formulas holds inside macros too. A macro that
 * depends on the driver's own is left for the driver to expand, and so is a name of unknown type here. */
#ifndef KILN_CODEGEN_LEXEMES_H
#define KILN_CODEGEN_LEXEMES_H

#include "codegen/syntax.h"

/* Each list ends with a KILN_LEXEME_END. */
void kiln_read_lexemes(kiln_translator *t, kiln_lexeme **header, kiln_lexeme **code);
void kiln_forget_lexemes(kiln_translator *t);

#endif
