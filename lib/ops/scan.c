#include "base/api.h"
#include "base/scalar.h"
#include "ops/stencil.h"

enum {
    GPU_GROUP = 256,
    GPU_BAND = 16,
    CPU_BAND = 64,
    CPU_COLUMN_BYTES = 16384,
    MAX_SUM_BYTES = 64
};

#define GPU_GROUPS                                   \
    {CLKILN_AXIS("KILN_GROUP", "256", "128", "64")}, \
        .local = {"KILN_GROUP"}, .constraint = "(KILN_BAND + 2) * (KILN_GROUP + 4) * KILN_SUM_BYTES <= KILN_ROOM"
static const kiln_tunables for_gpu = {GPU_GROUPS}, carries_for_gpu = {GPU_GROUPS, .per_group = {"16"}};
static const kiln_tunables for_cpu = {{CLKILN_AXIS("KILN_GROUP", "1")}, .per_item = {"KILN_COLUMNS"}};
static const kiln_frame bands_frame = {"skeletons/scan.cl", "scan_bands", &for_gpu, &for_cpu};
static const kiln_frame carries_frame = {"skeletons/scan.cl", "scan_carries", &carries_for_gpu, &for_cpu};
static const kiln_frame scan_frame = {"skeletons/scan.cl", "scan", &for_gpu, &for_cpu};

/* With room for the padding between a float and a double. */
static size_t sum_bytes(const kiln_formula *f)
{
    size_t bytes = 0, unit = 4;
    KILN_EACH_TERM(term, f)
        unit = term->role == KILN_PARTIAL && term->depth == CLKILN_F64 ? 8 : unit;
    KILN_EACH_TERM(term, f)
        bytes += term->role == KILN_PARTIAL
                     ? kiln_divide_up(kiln_scalars[term->depth].size * term->channels, unit) * unit
                     : 0;
    return bytes;
}

static void finish(kiln_run *run, kiln_pass *pass, const void *user)
{
    clkiln_direction direction = *(const clkiln_direction *)user;
    kiln_job *job = &pass->job;
    size_t cols = job->work[0], rows = job->work[1], bytes = sum_bytes(job->formula),
           band = run->is_gpu ? GPU_BAND : CPU_BAND;
    size_t room = kiln_run_property(run, CLKILN_PROPERTY_LOCAL_MEMORY);
    while (run->is_gpu && band > 1 && (band + 2) * (GPU_GROUP + 4) * bytes > room)
        band /= 2;
    size_t bands = kiln_divide_up(rows, band), above = direction == CLKILN_ALONG_ROWS || !bands ? 0 : bands - 1;
    clkiln_mat *sums = kiln_run_temporary(run, above + !above, cols * bytes, CLKILN_U8C1);
    if (!pass->pixels || !kiln_check_plane(run, "the input", job->over))
        return;
    kiln_job_define(job, "KILN_BAND", (int64_t)band);
    kiln_job_define(job, "KILN_SUM_BYTES", (int64_t)bytes);
    kiln_job_define(job, "KILN_ROOM", (int64_t)room);
    kiln_job_define(job, "KILN_COLUMNS", run->is_gpu ? 1 : (int64_t)(CPU_COLUMN_BYTES / bytes));
    kiln_job_define(job, "KILN_ACROSS", direction != CLKILN_DOWN_COLUMNS);
    kiln_job_define(job, "KILN_DOWN", direction != CLKILN_ALONG_ROWS);
    kiln_job_add(job, clkiln_arg_mat(sums, CLKILN_PTR_ONLY));

    kiln_job carries = *job;
    carries.frame = &carries_frame;
    carries.args = (clkiln_arg[]){clkiln_arg_mat(sums, CLKILN_PTR_ONLY), clkiln_arg_uint(above), clkiln_arg_uint(cols)};
    carries.arg_count = 3;
    carries.over = sums;
    carries.work[1] = 1;
    job->frame = &bands_frame;
    job->work[1] = above;
    if (above || run->prepare.precompile) {
        kiln_job_launch(run, job);
        kiln_job_launch(run, &carries);
    }
    job->frame = &scan_frame;
    job->work[0] = direction == CLKILN_DOWN_COLUMNS ? cols : 1;
    job->work[1] = bands;
    kiln_job_launch(run, job);
}

void kiln_scan(kiln_run *run, const clkiln_scan_desc *desc)
{
    kiln_operands o;
    if (run->error || !kiln_operands_read(run, KILN_COMMON(desc), NULL, KILN_ROLE(KILN_PARTIAL), &o))
        return;
    o.formula.first = desc->summand;
    if (!desc->summand || !kiln_count_terms(&o.formula, KILN_PARTIAL) || !kiln_count_terms(&o.formula, KILN_OUT) ||
        desc->direction > CLKILN_DOWN_COLUMNS)
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "needs a summand, a partial, an output and a clkiln_direction");
    if (o.shape.slices)
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "the input is 3-D; give its slices as a list");
    KILN_EACH_TERM(term, &o.formula)
        if (term->role == KILN_PARTIAL && (term->depth < CLKILN_U32 || term->depth == CLKILN_F16))
            kiln_run_raise(run, CLKILN_ERROR_INVALID, "%s is a running sum, so it is u32, s32, f32 or f64", term->name);
    kiln_translate_formula(run, &o,
                           &(kiln_skeleton_facts){.sums_across = desc->direction != CLKILN_DOWN_COLUMNS,
                                                  .sums_down = desc->direction != CLKILN_ALONG_ROWS});
    if (sum_bytes(&o.formula) > MAX_SUM_BYTES)
        kiln_run_raise(run, CLKILN_ERROR_LIMIT, "a pixel's partials take at most %d bytes", MAX_SUM_BYTES);
    kiln_pass_over(run, &o, &(kiln_pass_plan){.layout = KILN_BY_PIXEL, .finish = finish, .user = &desc->direction});
}

KILN_SKELETON_FUNCTION(scan, clkiln_scan_desc, kiln_scan(&run, &ours))
