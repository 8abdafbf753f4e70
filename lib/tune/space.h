#ifndef KILN_TUNE_SPACE_H
#define KILN_TUNE_SPACE_H

#include "base/api.h"
#include "base/arena.h"
#include "base/wire.h"
#include "source/expression.h"
#include "source/options.h"

#include <clkiln/space.h>

typedef struct kiln_choice {
    kiln_term term;
    size_t local[3]; /* on the axis of work-groups */
} kiln_choice;

typedef struct kiln_axis {
    const char *name;
    kiln_choice *choices;
    size_t count, stride; /* in a combination's number */
    bool is_local, is_options;
} kiln_axis;

struct clkiln_space {
    kiln_refs refs;
    kiln_arena arena; /* holds the texts and the choices */
    const char *options, *per_item, *local, *global;
    kiln_options parsed;
    kiln_axis axes[CLKILN_MAX_AXES];
    size_t axis_count;
    kiln_buffer combinations; /* uint32_t: those that meet the constraints, ascending */
};

/* Equal for variants that share a build. */
size_t kiln_space_build(const clkiln_space *space, size_t variant);

/* For a message to a worker. */
void kiln_put_space(kiln_buffer *out, const clkiln_space *space);
clkiln_space *kiln_get_space(kiln_reader *in, clkiln_error **error);

#endif
