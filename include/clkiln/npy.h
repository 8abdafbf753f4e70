/* NumPy's .npy format, in which captures keep their buffers and the clkiln program reads and writes arrays. These
 * functions work on a file's bytes in memory, and need no device. */
#ifndef CLKILN_NPY_H
#define CLKILN_NPY_H

#include <clkiln/type.h>

CLKILN_BEGIN_DECLS

#define CLKILN_NPY_MAX_AXES 4
#define CLKILN_NPY_MAX_HEADER 256 /* of those that clkiln writes */

typedef struct clkiln_npy {
    size_t struct_size;
    clkiln_depth depth; /* CLKILN_U8 for bool */
    size_t axes, shape[CLKILN_NPY_MAX_AXES];
    size_t size; /* of the values, in bytes */
} clkiln_npy;

/* Reads a file's header, and checks that all of its values follow. name is what an error calls the file. Free the
 * result with clkiln_free. */
CLKILN_API clkiln_npy *clkiln_npy_describe(const void *file, size_t file_size, const char *name, clkiln_error **error);
/* Copies those values, with the last axis changing fastest and in the host's byte order. */
CLKILN_API clkiln_status clkiln_npy_unpack(const void *file, size_t file_size, void *values, clkiln_error **error);

/* Writes the bytes that make a file when packed values follow them. Returns how many there are, or 0 after an error. */
CLKILN_API size_t clkiln_npy_header(clkiln_depth depth, const size_t *shape, size_t axes,
                                    char header[CLKILN_NPY_MAX_HEADER], clkiln_error **error);

CLKILN_END_DECLS
#endif
