/* Generated text that has a line for each operand of a formula. */
#ifndef KILN_CODEGEN_SNIPPET_H
#define KILN_CODEGEN_SNIPPET_H

#include "codegen/formula.h"

/* Which operands get a line. */
typedef enum kiln_selection {
    KILN_INPUTS, /* with the mask */
    KILN_OUTPUTS,
    KILN_MATRICES,     /* both of those */
    KILN_LOADED,       /* the inputs, and under a mask the outputs too, which keep their old values */
    KILN_FIRST_MATRIX, /* the first output, or else the first input */
    KILN_PIXEL_MEMBERS,
    KILN_PARTIALS,
    KILN_TOTALS,
    KILN_LOCATED_TOTALS,
    KILN_CUSTOM_TOTALS
} kiln_selection;

/* A line has fields, each a dollar sign and a letter:
 *
 *   $m   the operand's member in the generated structs
 *   $T   the type of its values in memory; $A is the sum of channel c in the kiln_sums a and b
 *   $n   its channels; $s is the bytes in a pixel
 *   $i   its index among the selected operands
 *   $c   "const " unless it is an output; $r is "restrict " if it is one
 *
 * A total has these too:
 *
 *   $B   the type in which a block is combined; $S is that of the whole total
 *   $C   the function that combines two values; $I is its identity in the whole total, and $Z in a block
 *   $D   the value of channel c in `block`, as the type of the whole total
 *   $V   the value of channel c in `pixel`, ready to be combined
 */
typedef struct kiln_snippet {
    const char *opening;
    kiln_selection selection;
    const char *line, *closing;
    const char *separator; /* between two lines, or NULL */
} kiln_snippet;

/* clang-format off */
#define KILN_STRUCT(name, selection, member) {"\ntypedef struct {\n", selection, "    " member "\n", "} " name ";\n", NULL}
#define KILN_MACRO(name, selection, text) {"#define " name, selection, " " text, "\n", NULL}
#define KILN_LIST_MACRO(name, selection, item) {"#define " name, selection, " " item, "\n", ","}
#define KILN_FUNCTION(head, selection, line) KILN_FUNCTION_WITH(head, "", selection, line, "")
/* first and last are whole lines of the body. */
#define KILN_FUNCTION_WITH(head, first, selection, line, last) \
    {"\nKILN_INLINE " head "\n{\n" first, selection, "    " line "\n", last "}\n", NULL}
/* A function that returns whether a test holds for some operand. */
#define KILN_TEST(head, selection, test) \
    {"\nKILN_INLINE bool " head "\n{\n    return 0", selection, "\n        | " test, ";\n}\n", NULL}
/* clang-format on */

size_t kiln_count_selected(const kiln_formula *formula, kiln_selection selection);

/* The snippets, if not NULL, end at one without an opening. */
void kiln_write_snippets(const kiln_formula *formula, const kiln_snippet *snippets, kiln_buffer *out);

#endif
