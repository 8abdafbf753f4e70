#include "codegen/fused.h"
#include "skeleton/traversal.h"

static const kiln_tunables for_gpu = {
    {CLKILN_AXIS("KILN_GROUP", "128", "256", "512", "64"), CLKILN_AXIS("KILN_WIDEN", "1", "2")},
    .per_item = {"KILN_WIDEN"},
    .local = {"KILN_GROUP"},
};
static const kiln_tunables for_cpu = {
    {CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_REPEAT", "1", "2", "4", "8")},
    .per_item = {"KILN_REPEAT"},
};
static const kiln_traversing_templates templates =
    KILN_TRAVERSING_TEMPLATES("skeletons/map.cl", "map", &for_gpu, &for_cpu);

static bool is_function_of_a_byte(const kiln_formula *f)
{
    size_t bytes = 0, others = 0, outputs = 0;
    KILN_EACH_TERM(term, f) {
        bool is_byte = term->role == KILN_IN && term->depth <= CLKILN_S8;
        bytes += is_byte;
        outputs += term->role == KILN_OUT;
        others += term->channels > 1 || term->role == KILN_MASK || (term->role == KILN_IN && !is_byte);
    }
    return bytes == 1 && outputs == 1 && !others && !kiln_is_tiled(f) && !kiln_formula_mentions(f, "col") &&
           !kiln_formula_mentions(f, "row");
}

static void dispatch_map(kiln_call *call, kiln_traversal *traversal, const void *user)
{
    (void)user;
    kiln_dispatch *dispatch = &traversal->dispatch;
    kiln_traversal_complete(call, traversal, &templates);
    kiln_dispatch_define(dispatch, "KILN_TABULATE",
                         traversal->operands->params.is_costly && is_function_of_a_byte(dispatch->formula));
    if (traversal->pixels)
        kiln_add_dispatch(call, dispatch);
}

static void read_map(kiln_call *call, const kiln_skeleton_desc *desc, kiln_operands *o)
{
    if (kiln_operands_read(call, desc, 0, o) && !kiln_count_terms(&o->formula, KILN_OUT))
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "needs an output");
}

static void lower_map(kiln_call *call, kiln_operands *o)
{
    kiln_traverse(call, o, &(kiln_traversal_desc){.max_batch = KILN_MAX_BATCH, .finish = dispatch_map});
}

const kiln_skeleton kiln_map = {read_map, lower_map};
