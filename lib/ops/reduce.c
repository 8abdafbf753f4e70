#include "base/api.h"
#include "base/scalar.h"
#include "memory/scratch.h"
#include "ops/gather.h"
#include "ops/pass.h"

#include <clkiln/statistics.h>
#include <stdlib.h>

enum {
    MIN_GPU_GROUP = 64,
    MAX_RESULTS = 256
};

static const kiln_tunables for_cpu = {
    {CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_REPEAT", "1", "2", "4", "8")},
    .per_item = {"KILN_REPEAT"},
};
static const kiln_frame frame = {"skeletons/reduce.cl", "reduce", &kiln_reading_on_gpu, &for_cpu};

static void launch_reduce(kiln_run *run, kiln_pass *pass, const void *user)
{
    (void)user;
    kiln_job *job = &pass->job;
    size_t part_bytes = 2 * sizeof(int64_t);
    KILN_EACH_TERM(term, job->formula)
        part_bytes += term->total ? 2 * sizeof(int64_t) * term->channels : 0;
    /* Each work-group leaves a part in the scratch. */
    size_t groups = KILN_SCRATCH_BYTES / part_bytes - KILN_MAX_BATCH, group = run->is_gpu ? MIN_GPU_GROUP : 1;
    kiln_pass_limit(run, pass, groups * group);
    job->frame = &frame;
    kiln_job_define(job, "KILN_CHANNELS", (int64_t)job->formula->channels);
    kiln_job_add(job, clkiln_arg_uint(pass->operands->shape.cols));
    kiln_job_launch_and_gather(run, job, 0);
}

/* Returns the rows of the result. */
static size_t count_results(kiln_run *run, const clkiln_reduce_desc *desc)
{
    size_t rows = 0;
    if (!desc->totals || !desc->total_count || (!desc->to_device && !desc->to_host))
        return KILN_REFUSE(run, "needs a total, and .to_device or .to_host");
    if (desc->total_count > CLKILN_MAX_TOTALS || desc->result_count > MAX_RESULTS)
        kiln_run_raise(run, CLKILN_ERROR_LIMIT, "takes at most %d totals and %d results", CLKILN_MAX_TOTALS,
                       MAX_RESULTS);
    for (size_t i = 0; !run->error && i < desc->result_count; i++)
        if (!desc->results || !desc->results[i])
            return KILN_REFUSE(run, "result %zu is NULL", i);
    for (size_t i = 0; desc->operands && i < desc->operand_count; i++)
        if (desc->operands[i].role == CLKILN_ROLE_OUT)
            return KILN_REFUSE(run, "has totals and no outputs");
    for (const clkiln_total *total = desc->totals; !run->error && total < desc->totals + desc->total_count; total++) {
        if (!total->name || total->combiner < CLKILN_SUM || total->combiner > CLKILN_CUSTOM ||
            (total->depth && !kiln_is_depth(total->depth)))
            return KILN_REFUSE(run, "each total needs a name, a combiner, and a depth or 0");
        if (total->combiner == CLKILN_CUSTOM && (!total->combine || !total->identity))
            return KILN_REFUSE(run, "%s needs an expression that combines a and b, and its identity", total->name);
        rows += kiln_has_place(&(kiln_term){.total = total}) ? 3 : 1;
    }
    return desc->result_count ? desc->result_count : rows;
}

static void add_totals(const kiln_run *run, const clkiln_reduce_desc *desc, kiln_operands *o)
{
    o->formula.results = desc->results;
    o->formula.result_count = desc->result_count;
    for (const clkiln_total *total = desc->totals; total < desc->totals + desc->total_count; total++) {
        clkiln_depth depth = total->depth ? total->depth : run->has_doubles ? CLKILN_F64 : CLKILN_F32;
        kiln_operands_add(o, (kiln_term){.name = total->name,
                                         .role = KILN_TOTAL,
                                         .depth = depth == CLKILN_F16 ? CLKILN_F32 : depth,
                                         .channels = o->formula.channels,
                                         .total = total});
    }
}

void kiln_reduce(kiln_run *run, const clkiln_reduce_desc *desc)
{
    kiln_operands o;

    size_t rows = count_results(run, desc);
    if (run->error || !kiln_operands_read(run, KILN_COMMON(desc), NULL, 0, &o))
        return;
    const clkiln_mat_desc *shape =
        CLKILN_MAT(.rows = rows, .cols = o.formula.channels, .type = run->has_doubles ? CLKILN_F64C1 : CLKILN_F32C1);
    clkiln_mat **own = desc->to_device ? NULL : calloc(o.list_length, sizeof(clkiln_mat *));
    clkiln_mat **results = own ? own : desc->to_device;
    if (!results) {
        kiln_raise_memory(&run->error);
        return;
    }
    for (size_t i = 0; own && i < o.list_length; i++)
        own[i] = kiln_run_temporary(run, rows, shape->cols, shape->type);
    kiln_operands_add_result(run, &o, results, shape);
    add_totals(run, desc, &o);
    kiln_translate_formula(run, &o, &(kiln_skeleton_facts){0});
    kiln_pass_over(run, &o,
                   &(kiln_pass_plan){.max_batch = KILN_MAX_BATCH, .layout = KILN_ONLY_READ, .finish = launch_reduce});
    for (size_t i = 0; desc->to_host && !run->prepare.precompile && i < o.list_length; i++)
        clkiln_read_doubles(run->queue, results[i], desc->to_host + i * rows * shape->cols, rows * shape->cols,
                            &run->error);
    free(own);
}

KILN_SKELETON_FUNCTION(reduce, clkiln_reduce_desc, kiln_reduce(&run, &ours))
