/* Entries are executable code, so a file of the cache must be the user's or root's, and writable by nobody else. */
#ifndef KILN_CACHE_TRUST_H
#define KILN_CACHE_TRUST_H

#include <sys/stat.h>

/* NULL, or what is wrong with an open file or folder, to follow its name in a sentence. */
const char *kiln_trust_problem(int fd, const struct stat *info);

#endif
