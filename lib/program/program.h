#ifndef KILN_PROGRAM_PROGRAM_H
#define KILN_PROGRAM_PROGRAM_H

#include "program/program-cache.h"

struct clkiln_program {
    kiln_refs refs;
    kiln_use use;
    char *log; /* in the file names of use.unit; NULL if it is empty */
};

/* Takes over the use. */
clkiln_program *kiln_program_make(kiln_use use, clkiln_error **error);

#endif
