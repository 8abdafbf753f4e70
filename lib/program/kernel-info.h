/* What a driver says of a program's kernels only when it has built them from source, word for word. An entry keeps it
 * so that a host under clkiln exec gets the same answers from a cached binary.
 *
 *   answers = answer*
 *   answer  = text number number text   the kernel, the argument's index or 0, OpenCL's name of the query, the value
 */
#ifndef KILN_PROGRAM_KERNEL_INFO_H
#define KILN_PROGRAM_KERNEL_INFO_H

#include "program/signature.h"

/* A query of our own, with index 0. Its value is the cl_int that an index past the last argument gives. */
enum {
    KILN_QUERY_BAD_INDEX = 0
};

/* Appends each kernel's attributes, and if asked, all that is known of its arguments. What the driver will not tell is
 * left out. */
void kiln_kernel_info_query(cl_program program, const kiln_signatures *signatures, bool with_arguments,
                            kiln_buffer *answers);

bool kiln_kernel_info_find(kiln_bytes answers, const char *kernel, cl_uint index, cl_uint query, kiln_bytes *value);

#endif
