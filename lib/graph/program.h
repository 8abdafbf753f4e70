/* The source and the build options of a dispatch's program. */
#ifndef KILN_GRAPH_PROGRAM_H
#define KILN_GRAPH_PROGRAM_H

#include "skeleton/dispatch.h"

/* A source of these pieces that can include the files of kernels/, or the user's edited copies of them. */
clkiln_program_source *kiln_source_with_kernels(kiln_call *call, const clkiln_text *pieces, size_t count);

clkiln_program_source *kiln_dispatch_program(kiln_call *call, const kiln_dispatch *dispatch);
/* The options that every variant has, for the caller to free. */
char *kiln_dispatch_options(kiln_call *call, const kiln_dispatch *dispatch);

#endif
