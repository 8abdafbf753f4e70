/* A capture in memory. docs/capturing.md describes the folder. In this file, error must not be NULL. */
#ifndef KILN_MANIFEST_CAPTURE_H
#define KILN_MANIFEST_CAPTURE_H

#include "base/api.h"
#include "base/arena.h"
#include "base/json.h"

#include <clkiln/capture.h>
#include <clkiln/npy.h>

#define KILN_CAPTURE_DOCUMENT "capture.json"

enum {
    /* The newest format that this version reads. It changes by the same rule as a manifest's. */
    KILN_CAPTURE_FORMAT = 1,
    KILN_MAX_CAPTURED_NAME = 100
};

/* The bytes of a buffer, or the packed pixels of an image. */
typedef struct kiln_captured_buffer {
    const char *name; /* of the first argument that lies in it */
    clkiln_npy npy;
    void *before, *after; /* after is NULL if it is the same, or is not known */
} kiln_captured_buffer;

typedef struct kiln_captured_arg {
    const char *name;
    clkiln_arg value; /* without a handle; it has the bytes that it points to */
    /* For a matrix or an image. An empty matrix lies in no buffer. */
    size_t buffer;
    clkiln_mat_desc shape;
    size_t element_size; /* 0 unless it is an array */
    size_t misalignment; /* as in kiln_storage, if the matrix was over host memory */
    bool normalized;
    clkiln_sampler_desc sampler;
} kiln_captured_arg;

struct clkiln_capture {
    kiln_refs refs;
    clkiln_capture_info info;
    kiln_captured_arg *args;
    kiln_captured_buffer *buffers;
    size_t buffer_count;
    kiln_arena arena; /* holds all that those point to, but for the source and the buffers' bytes */
};

/* An empty one, with room for so many arguments and as many buffers. */
clkiln_capture *kiln_capture_allocate(size_t arg_count, clkiln_error **error);
/* Copies bytes into the capture, with a NUL after them. If bytes.data is NULL, they are zeros. */
void *kiln_capture_keep(clkiln_capture *capture, kiln_bytes bytes, clkiln_error **error);

static inline bool kiln_has_captured_buffer(const kiln_captured_arg *arg)
{
    return (arg->value.kind == CLKILN_ARG_MAT || arg->value.kind == CLKILN_ARG_IMAGE) && arg->shape.rows &&
           arg->shape.cols;
}

/* For an argument that is one number. */
static inline clkiln_depth kiln_depth_of_number(const clkiln_arg *arg)
{
    return arg->kind == CLKILN_ARG_REAL ? CLKILN_F64 : arg->kind == CLKILN_ARG_INT ? CLKILN_S64 : CLKILN_U64;
}

/* The first argument that passes a matrix, or else count. */
static inline size_t kiln_index_of_mat(const clkiln_arg *args, size_t count, const clkiln_mat *mat)
{
    size_t index = 0;
    while (index < count && (args[index].kind != CLKILN_ARG_MAT || args[index].value.mat != mat))
        index++;
    return index;
}

/* Whether two arguments pass the same image, or the same pixels of a buffer in the same shape. */
bool kiln_pass_same_pixels(const kiln_captured_arg *a, const kiln_captured_arg *b);
/* Whether an argument's name can be that of a file. */
bool kiln_is_captured_name(kiln_bytes name);
/* Refuses options with which a compiler could reach a file. */
clkiln_status kiln_capture_check_options(const char *options, clkiln_error **error);

/* A size in a struct, and its key in the document, which leaves out those that are 0. Each list ends with a NULL key.
 */
typedef struct kiln_size_key {
    const char *key;
    size_t offset;
} kiln_size_key;

/* The sizes of a kiln_captured_arg's matrix; and the lists of three sizes in a clkiln_capture_info. */
extern const kiln_size_key kiln_matrix_keys[], kiln_grid_keys[], kiln_untuned_keys[];

#endif
