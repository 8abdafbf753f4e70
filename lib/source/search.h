/* Finding headers. A search remembers what it has read, and what was not there, for one source and one list of -I
 * folders. Making a search and finding a header need the source's lock. */
#ifndef KILN_SOURCE_SEARCH_H
#define KILN_SOURCE_SEARCH_H

#include "source/source.h"

/* folders: as in kiln_options. Gives a reference, or NULL if memory runs out. */
kiln_search *kiln_search_for(clkiln_program_source *source, kiln_bytes folders);
void kiln_search_unref(kiln_search *search);
/* Drops a source's searches, so that its next build reads the includes again. It takes the lock itself. */
void kiln_source_forget(clkiln_program_source *source);

typedef struct kiln_found {
    const kiln_file *file; /* NULL: it is nowhere */
    char *name;            /* relative to the include path; the caller frees it */
    bool is_builtin;
} kiln_found;

/* spelling: `"name` or `<name`. */
clkiln_status kiln_search_find(kiln_search *search, const kiln_file *includer, const char *includer_name,
                               const char *spelling, kiln_found *found, clkiln_error **error);

#endif
