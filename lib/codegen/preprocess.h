/* The C preprocessor, so that the rule for formulas holds inside macros too. Includes have been inlined already.
 *
 * A condition on one of the driver's own macros cannot be decided here. In the header both of its branches are read,
 * and the macros that they define are left for the driver to expand. In the code it is refused. */
#ifndef KILN_CODEGEN_PREPROCESS_H
#define KILN_CODEGEN_PREPROCESS_H

#include "codegen/syntax.h"

/* The list ends with a KILN_LEXEME_END. Macros stay defined for the next text. */
kiln_lexeme *kiln_preprocess(kiln_translator *t, const char *text);
void kiln_forget_macros(kiln_translator *t);

#endif
