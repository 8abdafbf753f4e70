/* A dispatch: a launch of one of the library's kernels, described before a variant of that kernel has been chosen. */
#ifndef KILN_SKELETON_DISPATCH_H
#define KILN_SKELETON_DISPATCH_H

#include "codegen/formula.h"
#include "skeleton/command.h"

/* What can be varied. The first value of each axis that fits the device is the default. */
typedef struct kiln_tunables {
    clkiln_axis axes[4]; /* ends at one without a name */
    /* Expressions on the axes, for x and y; NULL is 1. A work-item does per_item units of a dispatch's work. */
    const char *per_item[2], *local[2];
    const char *per_group[2]; /* instead of per_item: the units that a whole work-group does */
    const char *constraint;   /* or NULL. All of these may name the dispatch's macros too */
} kiln_tunables;

/* A kernel template: a kernel in a file of kernels/, which macros and a formula complete. */
typedef struct kiln_template {
    const char *file, *name;
    const kiln_tunables *gpu, *cpu;
} kiln_template;

typedef struct kiln_define {
    const char *name;
    int64_t value;
    const char *text; /* a string literal, or NULL to use the value */
} kiln_define;

enum {
    KILN_MAX_DEFINES = 28,
    KILN_MAX_ARGS = 128
};

typedef struct kiln_dispatch {
    const kiln_template *kernel;
    const kiln_formula *formula; /* or NULL; it must last until the call ends */
    clkiln_mat *over;            /* an argument, whose size picks among stored tuning results */
    size_t work[3];              /* units along each axis; 0 is 1 */
    bool is_untunable;
    bool is_not_launched;     /* it is there to be precompiled or tuned, and has no work in this call */
    bool repeats_program;     /* it has the kernel and the macros of the dispatch before it */
    bool takes_queue_scratch; /* its last argument stands for the buffer of memory/scratch.h */
    size_t arg_count, define_count;
    clkiln_arg *args; /* with room for KILN_MAX_ARGS, if kiln_dispatch_arg is used */
    kiln_define defines[KILN_MAX_DEFINES];
} kiln_dispatch;

/* These three count what does not fit, and kiln_add_dispatch then refuses the dispatch. */
static inline void kiln_dispatch_arg(kiln_dispatch *dispatch, clkiln_arg arg)
{
    if (dispatch->arg_count++ < KILN_MAX_ARGS)
        dispatch->args[dispatch->arg_count - 1] = arg;
}

void kiln_dispatch_define(kiln_dispatch *dispatch, const char *name, int64_t value);
void kiln_dispatch_define_text(kiln_dispatch *dispatch, const char *name, const char *text);

/* Adds a copy of the dispatch to the call's commands. */
void kiln_add_dispatch(kiln_call *call, const kiln_dispatch *dispatch);

/* Whether every run of its graph queues it. */
static inline bool kiln_is_queued(const kiln_command *command)
{
    return command->kind == KILN_DISPATCH ? !command->dispatch->is_not_launched : command->kind != KILN_SETUP;
}

static inline size_t kiln_divide_up(size_t count, size_t unit)
{
    return (count + unit - 1) / unit;
}

static inline size_t kiln_clamp(size_t value, size_t min, size_t max)
{
    return value < min ? min : value > max ? max : value;
}

#endif
