#include "base/error.h"
#include "base/scalar.h"

#include <strings.h>

enum {
    MAX_CHANNELS = 16
};

typedef struct type_names {
    const char *ours, *opencl;
} type_names;

#define NAMES(ours, opencl)               \
    {                                     \
        [0] = {ours, NULL},               \
        [1] = {ours "c1", opencl},        \
        [2] = {ours "c2", opencl "2"},    \
        [3] = {ours "c3", opencl "3"},    \
        [4] = {ours "c4", opencl "4"},    \
        [8] = {ours "c8", opencl "8"},    \
        [16] = {ours "c16", opencl "16"}, \
    }

/* By depth and channels. Column 0 holds the depth's bare name. */
static const type_names names[KILN_SCALAR_END][MAX_CHANNELS + 1] = {
    [CLKILN_U8] = NAMES("u8", "uchar"),   [CLKILN_S8] = NAMES("s8", "char"),    [CLKILN_U16] = NAMES("u16", "ushort"),
    [CLKILN_S16] = NAMES("s16", "short"), [CLKILN_U32] = NAMES("u32", "uint"),  [CLKILN_S32] = NAMES("s32", "int"),
    [CLKILN_F16] = NAMES("f16", "half"),  [CLKILN_F32] = NAMES("f32", "float"), [CLKILN_F64] = NAMES("f64", "double"),
    [CLKILN_U64] = NAMES("u64", "ulong"), [CLKILN_S64] = NAMES("s64", "long"),
};

clkiln_type clkiln_type_make(clkiln_depth depth, size_t channels)
{
    bool exists = kiln_is_depth(depth) && channels <= MAX_CHANNELS && names[depth][channels].opencl;
    return exists ? (clkiln_type)(depth + 256 * channels) : CLKILN_TYPE_NONE;
}

static unsigned checked(clkiln_type type)
{
    return (unsigned)clkiln_type_make((clkiln_depth)((unsigned)type % 256), (unsigned)type / 256);
}

clkiln_depth clkiln_type_depth(clkiln_type type)
{
    return (clkiln_depth)(checked(type) % 256);
}

size_t clkiln_type_channels(clkiln_type type)
{
    return checked(type) / 256;
}

size_t clkiln_type_size(clkiln_type type)
{
    return kiln_scalars[clkiln_type_depth(type)].size * clkiln_type_channels(type);
}

const char *clkiln_type_name(clkiln_type type)
{
    return names[clkiln_type_depth(type)][clkiln_type_channels(type)].ours;
}

const char *clkiln_type_cl_name(clkiln_type type)
{
    return names[clkiln_type_depth(type)][clkiln_type_channels(type)].opencl;
}

clkiln_type clkiln_type_parse(const char *name, clkiln_error **error)
{
    if (KILN_ENTER(error, name, "a name") != CLKILN_OK)
        return CLKILN_TYPE_NONE;
    for (clkiln_depth depth = CLKILN_U8; kiln_is_depth(depth); depth++)
        for (size_t channels = 0; channels <= MAX_CHANNELS; channels++)
            if (names[depth][channels].ours && strcasecmp(name, names[depth][channels].ours) == 0)
                return clkiln_type_make(depth, channels ? channels : 1);
    kiln_raise(error, CLKILN_ERROR_INVALID,
               "'%s' is not a type; write a depth (u8, s8, u16, s16, u32, s32, u64, s64, f16, f32 or f64) "
               "and then the channels (c1, c2, c3, c4, c8 or c16)",
               name);
    return CLKILN_TYPE_NONE;
}
