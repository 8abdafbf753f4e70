/* What a program's file says about how its libraries will be found. */
#ifndef KILN_LAYER_EXECUTABLE_H
#define KILN_LAYER_EXECUTABLE_H

#include "base/buffer.h"

typedef struct kiln_executable {
    bool is_privileged; /* it runs as another user or group, or with capabilities */
    bool is_static;
    /* Folders separated by colons, with $ORIGIN expanded. The first list is searched before LD_LIBRARY_PATH, and the
     * second after it. */
    kiln_buffer rpath, runpath;
} kiln_executable;

/* Looks for the program as execvp does. The result is all zeros for NULL, a script, or a file that cannot be read. */
kiln_executable kiln_executable_read(const char *program);
void kiln_executable_free(kiln_executable *executable);

/* The first file of this name and access mode in a list of folders, for the caller to free, or NULL. */
char *kiln_find_in_folders(const char *folders, const char *name, int mode);

#endif
