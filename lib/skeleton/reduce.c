#include "base/scalar.h"
#include "memory/scratch.h"
#include "skeleton/gather.h"

enum {
    MIN_GPU_GROUP = 64,
    MAX_RESULTS = 256
};

static const kiln_tunables for_cpu = {
    {CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_REPEAT", "1", "2", "4", "8")},
    .per_item = {"KILN_REPEAT"},
};
static const kiln_traversing_templates templates =
    KILN_TRAVERSING_TEMPLATES("skeletons/reduce.cl", "reduce", &kiln_reading_on_gpu, &for_cpu);

static void dispatch_reduce(kiln_call *call, kiln_traversal *traversal, const void *user)
{
    (void)user;
    kiln_dispatch *dispatch = &traversal->dispatch;
    size_t part_bytes = 2 * sizeof(int64_t);
    KILN_EACH_TERM(term, dispatch->formula)
        part_bytes += term->total ? 2 * sizeof(int64_t) * term->channels : 0;
    /* Each work-group leaves a part in the scratch. */
    size_t groups = KILN_SCRATCH_BYTES / part_bytes - KILN_MAX_BATCH, group = call->is_gpu ? MIN_GPU_GROUP : 1;
    kiln_traversal_limit(call, traversal, groups * group);
    kiln_traversal_complete(call, traversal, &templates);
    kiln_dispatch_define(dispatch, "KILN_CHANNELS", (int64_t)dispatch->formula->channels);
    kiln_dispatch_arg(dispatch, clkiln_arg_uint(traversal->operands->shape.cols));
    kiln_add_dispatch_and_gather(call, traversal, 0);
}

/* Returns the rows of the result. */
static size_t count_results(kiln_call *call, const kiln_skeleton_desc *desc)
{
    size_t rows = 0;
    if (!desc->totals || !desc->total_count || (!desc->to_device && !desc->params.to_host))
        return KILN_REFUSE(call, "needs a total, and .to_device or .to_host");
    if (desc->total_count > CLKILN_MAX_TOTALS || desc->result_count > MAX_RESULTS)
        kiln_call_raise(call, CLKILN_ERROR_LIMIT, "takes at most %d totals and %d results", CLKILN_MAX_TOTALS,
                        MAX_RESULTS);
    for (size_t i = 0; !call->error && i < desc->result_count; i++)
        if (!desc->results || !desc->results[i])
            return KILN_REFUSE(call, "result %zu is NULL", i);
    for (const clkiln_total *total = desc->totals; !call->error && total < desc->totals + desc->total_count; total++) {
        if (!total->name || total->combiner < CLKILN_SUM || total->combiner > CLKILN_CUSTOM ||
            (total->depth && !kiln_is_depth(total->depth)))
            return KILN_REFUSE(call, "each total needs a name, a combiner, and a depth or 0");
        if (total->combiner == CLKILN_CUSTOM && (!total->combine || !total->identity))
            return KILN_REFUSE(call, "%s needs an expression that combines a and b, and its identity", total->name);
        rows += kiln_has_location(&(kiln_term){.total = total}) ? 3 : 1;
    }
    return desc->result_count ? desc->result_count : rows;
}

static void add_totals(kiln_call *call, const kiln_skeleton_desc *desc, kiln_operands *o)
{
    clkiln_total *totals = kiln_call_copy(call, desc->totals, desc->total_count * sizeof *totals);
    for (clkiln_total *total = totals; total && total < totals + desc->total_count; total++) {
        bool is_custom = total->combiner == CLKILN_CUSTOM;
        total->name = kiln_call_copy_text(call, total->name);
        total->combine = is_custom ? kiln_call_copy_text(call, total->combine) : NULL;
        total->identity = is_custom ? kiln_call_copy_text(call, total->identity) : NULL;
        clkiln_depth depth = total->depth ? total->depth : call->has_doubles ? CLKILN_F64 : CLKILN_F32;
        kiln_operands_add(call, o,
                          (kiln_term){.name = total->name,
                                      .role = KILN_TOTAL,
                                      .depth = depth == CLKILN_F16 ? CLKILN_F32 : depth,
                                      .channels = o->formula.channels,
                                      .total = total,
                                      .is_untyped = !total->depth});
    }
    const char **results = kiln_call_allocate(call, desc->result_count * sizeof *results);
    for (size_t i = 0; results && i < desc->result_count; i++)
        results[i] = kiln_call_copy_text(call, desc->results[i]);
    o->formula.results = results;
    o->formula.result_count = desc->result_count;
}

static clkiln_type result_type(kiln_call *call, const kiln_skeleton_desc *desc)
{
    clkiln_depth depth = desc->params.result_depth;
    if (depth && depth != CLKILN_F64 && !kiln_is_long_depth(depth))
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "the depth of the results is f64, s64 or u64");
    if (!depth && desc->to_device)
        depth = clkiln_type_depth(clkiln_mat_type(*desc->to_device));
    return kiln_is_long_depth(depth) ? clkiln_type_make(depth, 1) : call->has_doubles ? CLKILN_F64C1 : CLKILN_F32C1;
}

static void read_reduce(kiln_call *call, const kiln_skeleton_desc *desc, kiln_operands *o)
{
    size_t rows = count_results(call, desc);
    if (call->error || !kiln_operands_read(call, desc, 0, o))
        return;
    const clkiln_mat_desc *shape =
        CLKILN_MAT(.rows = rows, .cols = o->formula.channels, .type = result_type(call, desc));
    clkiln_mat **results = desc->to_device;
    if (!results && !(results = kiln_call_allocate(call, o->list_length * sizeof(clkiln_mat *))))
        return;
    for (size_t i = 0; !desc->to_device && i < o->list_length; i++)
        results[i] = kiln_temporary_of(call, shape);
    kiln_operands_add_result(call, o, results, shape);
    add_totals(call, desc, o);
    kiln_operands_settle_values(call, desc, o);
}

static void read_back(kiln_call *call, const kiln_operands *o, const kiln_term *result)
{
    for (size_t i = 0; i < o->list_length; i++) {
        clkiln_arg arg = clkiln_arg_mat(result->mats[i],
                                        CLKILN_READ_ONLY | (o->params.host_takes_integers ? CLKILN_REINTERPRET : 0U));
        double *to =
            (double *)o->params.to_host + i * clkiln_mat_rows(result->mats[i]) * clkiln_mat_cols(result->mats[i]);
        kiln_add_command(call, (kiln_command){.kind = KILN_READ, .args = &arg, .arg_count = 1, .to_host = to});
    }
}

static void lower_reduce(kiln_call *call, kiln_operands *o)
{
    /* A location is found by running the code again, so its inputs must stay as they were. */
    bool may_work_in_place = kiln_count_terms(&o->formula, KILN_OUT) > 0;
    KILN_EACH_TERM(term, &o->formula)
        may_work_in_place &= !kiln_has_location(term);
    kiln_traverse(call, o,
                  &(kiln_traversal_desc){KILN_MAX_BATCH, may_work_in_place ? KILN_TRAVERSED : KILN_ONLY_READ,
                                         dispatch_reduce, NULL});
    KILN_EACH_TERM(term, &o->formula)
        if (term->role == KILN_RESULT && o->params.to_host)
            read_back(call, o, term);
}

const kiln_skeleton kiln_reduce = {read_reduce, lower_reduce};
