#include "base/api.h"
#include "ops/pass.h"

static const kiln_tunables for_gpu = {
    {CLKILN_AXIS("KILN_GROUP", "128", "256", "512", "64"), CLKILN_AXIS("KILN_WIDEN", "1", "2")},
    .per_item = {"KILN_WIDEN"},
    .local = {"KILN_GROUP"},
};
static const kiln_tunables for_cpu = {
    {CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_REPEAT", "1", "2", "4", "8")},
    .per_item = {"KILN_REPEAT"},
};
static const kiln_frame frame = {"skeletons/map.cl", "map", &for_gpu, &for_cpu};

static bool is_function_of_a_byte(const kiln_formula *f)
{
    size_t bytes = 0, others = 0, outputs = 0;
    KILN_EACH_TERM(term, f) {
        bool is_byte = term->role == KILN_IN && term->depth <= CLKILN_S8;
        bytes += is_byte;
        outputs += term->role == KILN_OUT;
        others += term->channels > 1 || term->role == KILN_MASK || (term->role == KILN_IN && !is_byte);
    }
    return bytes == 1 && outputs == 1 && !others && !kiln_formula_mentions(f, "col") &&
           !kiln_formula_mentions(f, "row");
}

static void launch_map(kiln_run *run, kiln_pass *pass, const void *is_costly)
{
    kiln_job *job = &pass->job;
    clkiln_arg stage = clkiln_arg_null();
    if (!run->is_gpu && pass->is_in_place) {
        size_t pixel_size = 0;
        KILN_EACH_TERM(term, job->formula)
            pixel_size += term->role == KILN_OUT ? clkiln_type_size(clkiln_type_make(term->depth, term->channels)) : 0;
        stage = clkiln_arg_mat(
            kiln_run_temporary(run, job->work[0] * job->work[2], KILN_STAGE_PIXELS * pixel_size, CLKILN_U8C1),
            CLKILN_PTR_ONLY);
    }
    job->frame = &frame;
    kiln_job_define(job, "KILN_TABULATE", *(const bool *)is_costly && is_function_of_a_byte(job->formula));
    kiln_job_add(job, stage);
    if (pass->pixels)
        kiln_job_launch(run, job);
}

void kiln_map(kiln_run *run, const clkiln_map_desc *desc, bool is_costly)
{
    kiln_operands operands;

    if (run->error || !kiln_operands_read(run, desc, NULL, 0, &operands))
        return;
    if (kiln_count_terms(&operands.formula, KILN_OUT) || KILN_REFUSE(run, "needs an output"))
        kiln_translate_formula(run, &operands, &(kiln_skeleton_facts){0});
    kiln_pass_over(run, &operands,
                   &(kiln_pass_plan){.max_batch = KILN_MAX_BATCH, .finish = launch_map, .user = &is_costly});
}

KILN_SKELETON_FUNCTION(map, clkiln_map_desc, kiln_map(&run, &ours, false))
