/* One launch of one of the library's kernels. As the run asks, it is launched, tuned first, or only precompiled. */
#ifndef KILN_OPS_JOB_H
#define KILN_OPS_JOB_H

#include "ops/formula.h"

/* What can be varied. The first value of each axis that fits the device is the default. */
typedef struct kiln_tunables {
    clkiln_axis axes[4]; /* ends at one without a name */
    /* Expressions on the axes, for x and y; NULL is 1. A work-item does per_item units of a job's work. */
    const char *per_item[2], *local[2];
    const char *per_group[2]; /* instead of per_item: the units that a whole work-group does */
    const char *constraint;   /* or NULL. All of these may name the job's macros too */
} kiln_tunables;

typedef struct kiln_frame {
    const char *file, *kernel;
    const kiln_tunables *gpu, *cpu;
} kiln_frame;

typedef struct kiln_define {
    const char *name;
    int64_t value;
    const char *text; /* a literal, or else NULL for the value */
} kiln_define;

enum {
    KILN_MAX_DEFINES = 28,
    KILN_MAX_ARGS = 128
};

typedef struct kiln_job {
    const kiln_frame *frame;
    const kiln_formula *formula;           /* or NULL */
    kiln_define defines[KILN_MAX_DEFINES]; /* ends at one without a name */
    clkiln_mat *over;                      /* an argument, whose size picks among stored winners */
    size_t work[3];                        /* units along each axis; 0 is 1 */
    bool is_untunable;
    size_t arg_count;
    clkiln_arg *args; /* room for KILN_MAX_ARGS */
} kiln_job;

static inline void kiln_job_add(kiln_job *job, clkiln_arg arg)
{
    if (job->arg_count < KILN_MAX_ARGS)
        job->args[job->arg_count] = arg;
    job->arg_count++;
}

void kiln_job_define(kiln_job *job, const char *name, int64_t value);
void kiln_job_define_text(kiln_job *job, const char *name, const char *text);
/* The queue's zeroed scratch, as a pointer. */
void kiln_job_add_scratch(kiln_run *run, kiln_job *job);
clkiln_program_source *kiln_job_source(kiln_run *run, const kiln_job *job);
void kiln_job_launch(kiln_run *run, const kiln_job *job);

static inline size_t kiln_divide_up(size_t count, size_t unit)
{
    return (count + unit - 1) / unit;
}

static inline size_t kiln_clamp(size_t value, size_t least, size_t most)
{
    return value < least ? least : value > most ? most : value;
}

#endif
