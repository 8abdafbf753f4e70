/* What can be said of a unit's macros without evaluating any condition. */
#ifndef KILN_SOURCE_MACROS_H
#define KILN_SOURCE_MACROS_H

#include "source/unit.h"

typedef struct kiln_macro kiln_macro;

/* False if memory runs out. Free the table either way. */
bool kiln_macros_collect(const kiln_unit *unit, kiln_macro **table);
void kiln_macros_free(kiln_macro **table);

/* Notes the order in which the compiler meets definitions and includes, in the table and in the unit's edges. False if
 * memory runs out. */
bool kiln_macros_order(kiln_unit *unit, kiln_macro *table);

typedef enum kiln_naming {
    KILN_NAMES_NOTHING, /* nothing defines the macro */
    KILN_NAMES_HEADER,
    KILN_NAMES_UNKNOWN,
} kiln_naming;

/* What the macro in a node's #include names whenever it is defined. A header's spelling, `"name` or `<name`, is
 * appended. The table must have been ordered. */
kiln_naming kiln_macro_header(kiln_macro *table, const kiln_unit_file *node, size_t directive, kiln_buffer *spelling);

/* Whether text holds a name from the families that drivers define themselves. */
bool kiln_has_reserved_name(const char *text);

/* Whether only the file's own guard decides that its text is skipped. */
bool kiln_guard_is_private(kiln_macro *table, const kiln_file *file);

#endif
