#include "graph/variants.h"

#include "graph/program.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *or_one(const char *expression)
{
    return expression ? expression : "1";
}

clkiln_space *kiln_variant_space(kiln_call *call, const kiln_dispatch *dispatch)
{
    const kiln_tunables *t = call->is_gpu ? dispatch->kernel->gpu : dispatch->kernel->cpu;
    const char *x = or_one(t->local[0]), *y = or_one(t->local[1]);
    char *options = kiln_dispatch_options(call, dispatch), *local = kiln_format("%s,%s", x, y);
    char *per_group =
        kiln_format("(%s) * (%s),(%s) * (%s)", or_one(t->per_item[0]), t->per_group[0] ? t->per_group[0] : x,
                    or_one(t->per_item[1]), t->per_group[1] ? t->per_group[1] : y);
    char *fits = kiln_format("(%s) * (%s) <= %" PRIu64 " && (%s) <= %" PRIu64 " && (%s) <= %" PRIu64, x, y,
                             kiln_call_property(call, CLKILN_PROPERTY_MAX_WORK_GROUP), x,
                             kiln_call_property(call, CLKILN_PROPERTY_MAX_WORK_ITEMS_X), y,
                             kiln_call_property(call, CLKILN_PROPERTY_MAX_WORK_ITEMS_Y));
    if (!local || !per_group || !fits)
        kiln_raise_memory(&call->error);
    size_t axis_count = 0;
    while (axis_count < KILN_COUNT(t->axes) && t->axes[axis_count].name)
        axis_count++;
    clkiln_space *space = clkiln_space_new(CLKILN_SPACE(.options = options, .axes = t->axes, .axis_count = axis_count,
                                                        .constraints = (const char *[]){fits, or_one(t->constraint)},
                                                        .constraint_count = 2, .per_item = per_group, .local = local),
                                           &call->error);
    free(options), free(local), free(per_group), free(fits);
    return space;
}
