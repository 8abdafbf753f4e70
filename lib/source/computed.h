/* The headers that a computed #include may name.
 *
 * No condition is evaluated. Instead the operand is expanded once for each way in which the macros that it uses may be
 * defined: by the options, by any #define of the unit, or not at all. Each header's name comes with a condition for #if
 * that holds when the macros are so defined, which leaves the choice to the compiler. To let it tell one #define of a
 * macro from another, each is followed by a marker: a second macro that holds the definition's number.
 */
#ifndef KILN_SOURCE_COMPUTED_H
#define KILN_SOURCE_COMPUTED_H

#include "source/unit.h"

/* Every #define of a unit's files and options. */
typedef struct kiln_definitions kiln_definitions;

/* NULL if memory runs out. work counts the tokens that are expanded, so that their total has a limit. */
kiln_definitions *kiln_definitions_new(kiln_unit *unit, size_t *work);
void kiln_definitions_free(kiln_definitions *definitions);

typedef enum kiln_computed {
    KILN_COMPUTED,
    KILN_COMPUTED_WITH_RESERVED, /* some word in it looks like one of the driver's own macros */
    KILN_NOT_COMPUTED,           /* there are too many possibilities, or a definition cannot be read */
    KILN_COMPUTED_NO_MEMORY,
} kiln_computed;

/* Makes the list that follows the directive's edge, with a spelling and a condition in each. Sets the markers that
 * those conditions need, in the unit and its edges. */
kiln_computed kiln_compute_include(kiln_definitions *definitions, kiln_unit_file *node, size_t directive);

/* Appends the lines that follow the #define at this index, which has a marker. */
void kiln_write_marker(kiln_buffer *out, const kiln_unit_file *node, size_t directive);

#endif
