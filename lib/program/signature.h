/* The kernels of a program and their parameters. A driver tells these only of a program that it built from source, so
 * cache entries carry them, as
 *
 *   signatures = number kernel*       in byte order of their names
 *   kernel     = text number{5} param*  name; required x, y, z; work-group limit; parameter count
 *   param      = text text number{6}  name, type as declared; kind, space, scalar, lanes, size, is_const
 */
#ifndef KILN_PROGRAM_SIGNATURE_H
#define KILN_PROGRAM_SIGNATURE_H

#include "base/buffer.h"
#include "base/scalar.h"
#include "device/device.h"

/* Cache entries store the values of both enums. */
typedef enum kiln_param_kind {
    KILN_PARAM_UNKNOWN, /* the driver would not tell */
    KILN_PARAM_NUMBER,  /* or a vector */
    KILN_PARAM_STRUCT,
    KILN_PARAM_POINTER,
    KILN_PARAM_IMAGE,
    KILN_PARAM_SAMPLER,
} kiln_param_kind;

typedef enum kiln_space {
    KILN_PRIVATE,
    KILN_GLOBAL,
    KILN_CONSTANT,
    KILN_LOCAL,
} kiln_space;

/* The struct_size of a pointer to void, or to a type whose size the compiler would not tell. */
#define KILN_UNSIZED UINT32_MAX

typedef struct kiln_param {
    const char *name, *type;
    kiln_param_kind kind;
    kiln_space space;
    kiln_scalar scalar; /* of a number, or of what a pointer points to */
    size_t lanes;
    size_t size; /* of the value, or of the scalar or vector that is pointed to; else 0 */
    /* Of what any other pointer points to. It is 0 until the compiler has been asked, which for an entry of 0.1.0 is at
     * the first launch on an array; see struct-sizes.h. Entries hold it in the place of size. */
    _Atomic size_t struct_size;
    bool is_const;
    bool from_mat_clh;
} kiln_param;

static inline bool kiln_is_read_only(const kiln_param *param)
{
    return param->is_const || param->space == KILN_CONSTANT;
}

typedef struct kiln_signature {
    const char *name;
    size_t required[3];
    size_t work_group_limit;
    kiln_param *params;
    size_t param_count;
} kiln_signature;

typedef struct kiln_signatures {
    kiln_signature *kernels;
    size_t count;
    kiln_buffer storage, params;
} kiln_signatures;

/* Free the signatures whatever these two return. Decoding gives CLKILN_ERROR_INVALID for malformed bytes. */
clkiln_status kiln_signatures_query(cl_program program, const clkiln_device *device, kiln_signatures *signatures,
                                    clkiln_error **error);
clkiln_status kiln_signatures_decode(kiln_bytes bytes, kiln_signatures *signatures);
void kiln_signatures_encode(const kiln_signatures *signatures, kiln_buffer *out);
void kiln_signatures_free(kiln_signatures *signatures);

/* For the one who queries: the encoding of the parts. */
void kiln_signature_put(kiln_buffer *out, const kiln_signature *signature);
void kiln_param_put(kiln_buffer *out, const kiln_param *param);
void kiln_param_set_scalar(kiln_param *param, kiln_scalar scalar, size_t lanes);
/* Sets the scalar if the type is a built-in one or a vector of one. */
void kiln_param_read_builtin(kiln_param *param, kiln_bytes type);

/* NULL, with an error that lists the kernels. */
const kiln_signature *kiln_signatures_find(const kiln_signatures *signatures, const char *name, const char *title,
                                           clkiln_error **error);

const char *kiln_space_name(kiln_space space);
/* As the user wrote it, without what the macros of mat.clh add. */
kiln_bytes kiln_param_name(const kiln_param *param);
/* "global const float *x". */
void kiln_param_write(kiln_buffer *out, const kiln_param *param);
/* "parameter 2 (x)", without the name if that is not known. The signature may be NULL. */
void kiln_param_cite(kiln_buffer *out, const kiln_signature *signature, size_t index);

#endif
