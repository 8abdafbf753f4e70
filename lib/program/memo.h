/* The builds that a context keeps in memory: those in use, and a bounded number of idle ones and of failures. */
#ifndef KILN_PROGRAM_MEMO_H
#define KILN_PROGRAM_MEMO_H

#include "program/ready.h"

/* One use of a build. It does not hold the context. */
typedef struct kiln_use {
    kiln_build *build;
    kiln_unit *unit; /* as the caller named its files, which the build's own need not be; NULL for a caller's binary */
    clkiln_origin origin;
} kiln_use;

clkiln_status kiln_memo_get(clkiln_context *context, clkiln_program_source *source, const char *options, kiln_use *use,
                            clkiln_error **error);
void kiln_memo_release(kiln_use *use);

/* NULL if memory runs out. */
kiln_finisher *kiln_memo_finisher(clkiln_context *context);

#endif
