/* One call on a skeleton or a primitive: its error, its temporary matrices and the outputs that it has made. After an
 * error every function here does nothing, so a sequence of steps needs no checks between them. */
#ifndef KILN_OPS_RUN_H
#define KILN_OPS_RUN_H

#include "base/buffer.h"

#include <clkiln/skeleton.h>

typedef struct kiln_workshop kiln_workshop;

typedef struct kiln_run {
    const char *title; /* starts each message */
    clkiln_queue *queue;
    clkiln_context *context;
    kiln_workshop *workshop;
    bool is_gpu, has_doubles, optimises;
    clkiln_preparation prepare;
    clkiln_error *error;
    kiln_buffer temporaries, made;

    bool has_users_formula;
    struct kiln_plan *translation;
    const char *code, *first, *first_name; /* as the user wrote them */
} kiln_run;

/* End it either way. */
bool kiln_run_begin(kiln_run *run, const char *title, clkiln_queue *queue, const clkiln_preparation *prepare);
clkiln_status kiln_run_end(kiln_run *run, clkiln_error **error);

void kiln_run_raise(kiln_run *run, clkiln_status status, const char *format, ...) KILN_PRINTF(3, 4);
#define KILN_REFUSE(run, ...) (kiln_run_raise(run, CLKILN_ERROR_INVALID, __VA_ARGS__), false)

/* For a reason that quotes the user's formula. */
void kiln_run_raise_formula(kiln_run *run, clkiln_status status, const char *reason);
/* Makes the run's error, which is the driver's, speak of the user's formula. */
void kiln_run_retell_build_error(kiln_run *run);

/* Refuses F64 on a device without doubles. */
void kiln_require_depth(kiln_run *run, const char *name, clkiln_depth depth);
/* Hands a program to the caller who asked to precompile. */
void kiln_run_precompile(kiln_run *run, clkiln_program_source *source, const char *options, const char *kernel,
                         const size_t local[3]);

uint64_t kiln_run_property(const kiln_run *run, clkiln_property property);

/* The size and type of a matrix, tightly packed. */
clkiln_mat_desc kiln_shape_of(const clkiln_mat *mat);
bool kiln_is_packed(const clkiln_mat *mat);

typedef struct kiln_shape_text {
    char text[96];
} kiln_shape_text;

/* "480x640 u8c3". */
kiln_shape_text kiln_shape_text_of(const clkiln_mat_desc *shape);
#define KILN_SHAPE(shape) kiln_shape_text_of(shape).text

/* Refuses a matrix that is NULL, or not of this size and type. */
bool kiln_run_expect(kiln_run *run, const char *name, const clkiln_mat *mat, const clkiln_mat_desc *shape);
/* The same for an output, which is made if it is NULL. */
clkiln_mat *kiln_run_output(kiln_run *run, const char *name, clkiln_mat **slot, const clkiln_mat_desc *shape);

/* These give matrices that last until the run ends, or until kiln_run_release is given an earlier mark. */
clkiln_mat *kiln_run_keep(kiln_run *run, clkiln_mat *mat);
clkiln_mat *kiln_run_temporary(kiln_run *run, size_t rows, size_t cols, clkiln_type type);
/* A packed 2-D copy, with slices as further rows. With is_written, it is copied back on its release. */
clkiln_mat *kiln_run_copy(kiln_run *run, clkiln_mat *mat, bool is_written);
/* The matrix itself, or for a 3-D one a 2-D view, or else such a copy. */
clkiln_mat *kiln_run_flatten(kiln_run *run, clkiln_mat *mat, bool is_written);

static inline size_t kiln_run_mark(const kiln_run *run)
{
    return run->temporaries.size;
}

void kiln_run_release(kiln_run *run, size_t mark);

#endif
