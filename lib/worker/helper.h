/* Finding the helper, the installed program that a worker process runs. */
#ifndef KILN_WORKER_HELPER_H
#define KILN_WORKER_HELPER_H

/* The helper's path, for the caller to free, or NULL if memory runs out. It is the first of
 *
 *   1. $CLKILN_WORKER;
 *   2. a file beside the library, or in the build tree that holds the library;
 *   3. the file that lies as the installation does, seen from the library, which finds one that has been moved;
 *   4. the installed path, whether or not the file exists.
 *
 * A program that links the library statically counts as the library. */
char *kiln_helper_path(void);

#endif
