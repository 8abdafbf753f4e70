/* The files of kernels/, which the build turns into C. */
#ifndef KILN_BASE_EMBEDDED_H
#define KILN_BASE_EMBEDDED_H

#include <stddef.h>

typedef struct kiln_embedded_file {
    const char *name; /* as #include spells it */
    const unsigned char *text;
    size_t size;
} kiln_embedded_file;

/* Ends with a NULL name. */
extern const kiln_embedded_file kiln_embedded_files[];

#endif
