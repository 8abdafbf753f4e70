#include "manifest/words.h"

#include <stddef.h>

const char *const kiln_role_words[] = {"", "in", "out", "scalar", "table", "source", "partial", "taps", NULL};
const char *const kiln_combiner_words[] = {"", "sum", "min", "max", "min-place", "max-place", "custom", NULL};
const char *const kiln_border_words[] = {"default", "constant", "replicate", "reflect", "reflect-101", "wrap", NULL};
const char *const kiln_interpolation_words[] = {"nearest", "linear", "cubic", "lanczos", "area", NULL};
const char *const kiln_direction_words[] = {"both", "rows", "columns", NULL};
const char *const kiln_fusion_words[] = {"default", "nothing", "by-cost", "pointwise", "all", NULL};
const char *const kiln_access_words[] = {"updates", "reads", "writes", NULL};
