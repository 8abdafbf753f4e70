/* What the layer knows of the host's programs and kernels. Every handle that the host holds is the driver's own.
 *
 * OpenCL cannot put a binary into a program that was created from source. So when the cache serves a build, the host's
 * program stays unbuilt, and a second one, the stand-in, is built in its place. The host's kernels come from that. */
#ifndef KILN_LAYER_HANDLES_H
#define KILN_LAYER_HANDLES_H

#include "base/table.h"
#include "layer/stand-in.h"

typedef struct kiln_host_program {
    UT_hash_handle hh;
    cl_program id;
    size_t holds; /* the host's references and the stand-in's kernels; under the table's lock */
    kiln_program_input input;

    pthread_mutex_t lock; /* for what follows */
    kiln_stand_in *_Atomic stand_in;
    size_t kernel_count; /* of the stand-in; each retains the host's program */
    char *options;       /* of the build that has the stand-in or the refusal; may be NULL */
    char *refusal;       /* the log of a build that fail-on-miss has refused, or NULL */
    bool driver_has_built;
} kiln_host_program;

typedef struct kiln_host_kernel {
    UT_hash_handle hh;
    cl_kernel id;
    size_t refs;
    kiln_host_program *program;
} kiln_host_kernel;

void kiln_handles_start(void);

/* Takes over the input. If memory runs out, the program stays unknown, and the driver builds it. */
void kiln_host_program_add(cl_program id, kiln_program_input *input);
/* NULL for a program that the layer does not know. The host's own reference keeps the result alive. */
kiln_host_program *kiln_host_program_find(cl_program id);
/* These two follow the host's references, and take any handle. */
void kiln_host_program_ref(cl_program id);
void kiln_host_program_unref(cl_program id);
/* Discards the result of the last build. It needs the program's lock, and the stand-in must have no kernels. */
void kiln_host_program_reset(kiln_host_program *program);

cl_uint kiln_stand_ins_of(cl_context context);

/* For a kernel of the program's stand-in. It needs the program's lock. False if memory runs out. */
bool kiln_host_kernel_add(cl_kernel id, kiln_host_program *program);
/* The host's program, or NULL unless the kernel is from a stand-in. The kernel keeps both alive. */
kiln_host_program *kiln_host_kernel_program(cl_kernel id);
void kiln_host_kernel_ref(cl_kernel id);
/* Releases the driver's kernel too. */
cl_int kiln_host_kernel_release(cl_kernel id);

#endif
