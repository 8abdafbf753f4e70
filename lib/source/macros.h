/* What can be said of a unit's macros without evaluating any condition. */
#ifndef KILN_SOURCE_MACROS_H
#define KILN_SOURCE_MACROS_H

#include "source/unit.h"

typedef struct kiln_macro kiln_macro;

/* False if memory runs out. Free the table either way. */
bool kiln_macros_collect(const kiln_unit *unit, kiln_macro **table);
void kiln_macros_free(kiln_macro **table);

/* The header that the macro names whenever it is defined, as `"name` or `<name`. NULL if nothing defines it, and "?" if
 * that cannot be told. */
const char *kiln_macro_header(kiln_macro *table, const char *name);

/* Whether only the file's own guard decides that its text is skipped. */
bool kiln_guard_is_private(kiln_macro *table, const kiln_file *file);

#endif
