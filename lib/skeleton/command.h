/* Commands: the steps that a node comes down to. Each is data, which a pass of lib/graph later runs or precompiles. */
#ifndef KILN_SKELETON_COMMAND_H
#define KILN_SKELETON_COMMAND_H

#include "kernel/kernel.h"
#include "skeleton/call.h"

#include <pthread.h>

typedef enum kiln_command_kind {
    KILN_DISPATCH, /* one of the library's kernels, in the variant that suits the device; see dispatch.h */
    KILN_LAUNCH,   /* any kernel, on a given grid */
    KILN_ZERO,     /* fills its argument with zeros */
    KILN_COPY,     /* from its first argument to its second */
    KILN_READ,  /* waits, and gives the host its argument's values as doubles, or with CLKILN_REINTERPRET as they are */
    KILN_SETUP, /* other commands, which run only the first time */
    KILN_FILL,  /* fills its first argument with the pixel whose bytes are its second */
    KILN_USER_LAUNCH, /* a recorded clkiln_launch */
} kiln_command_kind;

typedef struct kiln_launch {
    clkiln_program_source *source;
    const char *options, *kernel;
    size_t global[3], local[3];
} kiln_launch;

/* Shared by the calls that need the same setup. Once it is done, any queue may read what its commands wrote. */
typedef struct kiln_setup {
    pthread_mutex_t lock;
    _Atomic bool is_done, has_failed;
} kiln_setup;

typedef struct kiln_command {
    struct kiln_command *prev, *next;
    kiln_command_kind kind;
    clkiln_arg *args; /* every matrix that it uses is among these */
    size_t arg_count;
    union {
        const struct kiln_dispatch *dispatch;
        const kiln_launch *launch;
        double *to_host;
        struct {
            clkiln_kernel *user_kernel;
            const clkiln_launch_desc *user_launch; /* its arguments are the command's */
        };
        struct {
            kiln_setup *setup;
            struct kiln_command *setup_commands;
        };
    };
} kiln_command;

/* Appends a command to the call's. It copies the arguments and the bytes that they point to, but not the lanes of a
 * vector, which must last until the call ends: a recorded graph changes a scalar there. */
void kiln_add_command(kiln_call *call, kiln_command command);
/* Returns the commands that were added since the last time. */
kiln_command *kiln_take_commands(kiln_call *call);

void kiln_add_zero(kiln_call *call, clkiln_mat *mat);
void kiln_add_copy(kiln_call *call, clkiln_mat *from, clkiln_mat *to);
/* A tightly packed temporary, with a command that copies the matrix to it. */
clkiln_mat *kiln_temporary_copy(kiln_call *call, clkiln_mat *mat);

#endif
