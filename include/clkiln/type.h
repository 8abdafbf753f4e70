/* The type of a matrix's pixels: a depth, which is the type of one channel, and 1, 2, 3, 4, 8 or 16 channels. */
#ifndef CLKILN_TYPE_H
#define CLKILN_TYPE_H

#include <clkiln/error.h>

CLKILN_BEGIN_DECLS

/* The numbers say nothing of a depth's size or kind: the 64-bit integers come after the floats. */
typedef enum clkiln_depth {
    CLKILN_U8 = 1,
    CLKILN_S8,
    CLKILN_U16,
    CLKILN_S16,
    CLKILN_U32,
    CLKILN_S32,
    CLKILN_F16,
    CLKILN_F32,
    CLKILN_F64,
    CLKILN_U64,
    CLKILN_S64,
} clkiln_depth;

#define CLKILN_TYPES_OF_(depth)                                                            \
    depth##C1 = (depth) + 0x100, depth##C2 = (depth) + 0x200, depth##C3 = (depth) + 0x300, \
    depth##C4 = (depth) + 0x400, depth##C8 = (depth) + 0x800, depth##C16 = (depth) + 0x1000

/* CLKILN_U8C1, CLKILN_U8C3, CLKILN_F32C4 and so on, for each depth. The value is depth + 256 * channels. */
typedef enum clkiln_type {
    CLKILN_TYPE_NONE = 0,
    CLKILN_TYPES_OF_(CLKILN_U8),
    CLKILN_TYPES_OF_(CLKILN_S8),
    CLKILN_TYPES_OF_(CLKILN_U16),
    CLKILN_TYPES_OF_(CLKILN_S16),
    CLKILN_TYPES_OF_(CLKILN_U32),
    CLKILN_TYPES_OF_(CLKILN_S32),
    CLKILN_TYPES_OF_(CLKILN_F16),
    CLKILN_TYPES_OF_(CLKILN_F32),
    CLKILN_TYPES_OF_(CLKILN_F64),
    CLKILN_TYPES_OF_(CLKILN_U64),
    CLKILN_TYPES_OF_(CLKILN_S64),
} clkiln_type;

/* Returns CLKILN_TYPE_NONE if there is no such type. The getters return 0 or NULL for that. */
CLKILN_API clkiln_type clkiln_type_make(clkiln_depth depth, size_t channels);
CLKILN_API clkiln_depth clkiln_type_depth(clkiln_type type);
CLKILN_API size_t clkiln_type_channels(clkiln_type type);
/* The size of a pixel in bytes. Three channels are packed: CLKILN_U8C3 takes 3, where OpenCL's uchar3 takes 4. */
CLKILN_API size_t clkiln_type_size(clkiln_type type);
/* A name such as "u8c3". */
CLKILN_API const char *clkiln_type_name(clkiln_type type);
/* The name in OpenCL C: "uchar3". */
CLKILN_API const char *clkiln_type_cl_name(clkiln_type type);
/* Parses a name such as "u8c3", in upper or lower case. A depth alone, such as "f32", has one channel. */
CLKILN_API clkiln_type clkiln_type_parse(const char *name, clkiln_error **error);

/* Converts count values in host memory without scaling. It rounds to the nearest value, with ties to even. Integers
 * saturate, and NaN becomes 0 in them. An integer that fits its new depth is kept exactly. The two arrays must not
 * overlap. */
CLKILN_API clkiln_status clkiln_depth_convert(clkiln_depth from, const void *values, clkiln_depth to, void *converted,
                                              size_t count, clkiln_error **error);

CLKILN_END_DECLS
#endif
