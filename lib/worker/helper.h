/* Finding the files that are installed with the library, such as the helper that a worker process runs. */
#ifndef KILN_WORKER_HELPER_H
#define KILN_WORKER_HELPER_H

/* Given a file's installed path and its path in the build tree, returns the first of
 *
 *   1. a file of that name beside the library, or the one in the build tree that holds the library;
 *   2. the file that lies as the installation does, seen from the library, which finds one that has been moved;
 *   3. the installed path, whether or not the file exists.
 *
 * A program that links the library statically counts as the library. The result is for the caller to free, and is NULL
 * if memory runs out. */
char *kiln_installed_file(const char *installed, const char *built);

/* The same for the helper, unless $CLKILN_WORKER names it. */
char *kiln_helper_path(void);

#endif
