#include "manifest/words.h"

#include <stddef.h>

const char *const kiln_role_words[] = {"", "in", "out", "scalar", "table", "source", "partial", "taps", NULL};
const char *const kiln_combiner_words[] = {"", "sum", "min", "max", "min-place", "max-place", "custom", NULL};
const char *const kiln_border_words[] = {"default", "constant", "replicate", "reflect", "reflect-101", "wrap", NULL};
const char *const kiln_interpolation_words[] = {"nearest", "linear", "cubic", "lanczos", "area", NULL};
const char *const kiln_direction_words[] = {"both", "rows", "columns", NULL};
const char *const kiln_fusion_words[] = {"default", "nothing", "by-cost", "pointwise", "all", NULL};
const char *const kiln_access_words[] = {"updates", "reads", "writes", NULL};
const char *const kiln_arg_kind_words[] = {"",      "matrix", "integer",  "unsigned", "float",   "vector", "bytes",
                                           "local", "null",   "constant", "image",    "sampler", NULL};
const char *const kiln_arg_flag_words[] = {"read_only",     "write_only",   "no_size",   "ptr_only", "reinterpret",
                                           "ignore_offset", "may_be_empty", "as_matrix", NULL};
const char *const kiln_addressing_words[] = {"clamp-to-edge", "clamp", "repeat", "mirrored-repeat", "none", NULL};
