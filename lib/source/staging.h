/* A private folder in $TMPDIR for the time of one compile. Drivers put the paths of headers into the keys of their own
 * caches, so the folder for a given hash has the same name in every run, unless another compile is using that name. */
#ifndef KILN_SOURCE_STAGING_H
#define KILN_SOURCE_STAGING_H

#include "base/hash.h"

/* Returns the path of an empty folder, or NULL with errno. lock receives what kiln_staging_remove takes. */
char *kiln_staging_make(kiln_hash hash, int *lock);
/* Removes the folder with its files and links, and frees the path, which may be NULL. */
void kiln_staging_remove(char *path, int lock);

#endif
