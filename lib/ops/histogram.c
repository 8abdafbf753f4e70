#include "memory/scratch.h"
#include "ops/gather.h"
#include "ops/pass.h"

enum {
    GPU_BANKS = 32,
    GPU_TABLE_WORDS = 8192,
    CPU_COPIES = 4,
    CPU_CACHED_WORDS = 4096,
    TICKET_WORDS = 32 /* as in the kernel */
};

static const kiln_tunables for_cpu = {
    {CLKILN_AXIS("KILN_GROUP", "1"), CLKILN_AXIS("KILN_REPEAT", "4", "1", "2", "8")},
    .per_item = {"KILN_REPEAT"},
};
static const kiln_frame frame = {"skeletons/histogram.cl", "histogram", &kiln_reading_on_gpu, &for_cpu};

/* 0 if the local table has no room for even one copy. */
static size_t columns_for(const kiln_run *run, size_t bins, size_t channels)
{
    size_t room = kiln_run_property(run, CLKILN_PROPERTY_LOCAL_MEMORY) / sizeof(uint32_t) - 2 * (size_t)GPU_BANKS;
    size_t columns = run->is_gpu ? GPU_BANKS : CPU_COPIES * channels;
    size_t wanted = kiln_clamp(run->is_gpu ? GPU_TABLE_WORDS : CPU_CACHED_WORDS, 1, room);
    while (columns / 2 >= channels && columns * bins > wanted)
        columns /= 2;
    return columns * bins <= room ? columns : 0;
}

static void launch_histogram(kiln_run *run, kiln_pass *pass, const void *user)
{
    kiln_job *job = &pass->job;
    size_t bins = *(const size_t *)user, channels = job->formula->channels;
    kiln_pass_limit(run, pass, SIZE_MAX);
    if (pass->pixels > UINT32_MAX)
        kiln_run_raise(run, CLKILN_ERROR_LIMIT, "a count has 32 bits, too few for %zu pixels; take views of fewer",
                       pass->pixels);
    job->frame = &frame;
    kiln_job_define(job, "KILN_CHANNELS", (int64_t)channels);
    kiln_job_define(job, "KILN_BINS", (int64_t)bins);
    kiln_job_define(job, "KILN_COLUMNS", (int64_t)columns_for(run, bins, channels));
    kiln_job_launch_and_gather(run, job, job->work[2] * (bins * channels + TICKET_WORDS) * sizeof(uint32_t));
}

void kiln_histogram(kiln_run *run, const clkiln_map_desc *desc, size_t bins, clkiln_mat **to)
{
    kiln_operands o;
    if (run->error || !kiln_operands_read(run, desc, NULL, 0, &o))
        return;
    size_t channels = o.formula.channels,
           that_fit = KILN_SCRATCH_BYTES / sizeof(uint32_t) / (bins * channels + TICKET_WORDS);
    kiln_operands_add_result(run, &o, to, CLKILN_MAT(.rows = channels, .cols = bins, .type = CLKILN_U32C1));
    kiln_operands_add(&o, (kiln_term){"bin", "value", KILN_TOTAL, CLKILN_S32, channels, .total = NULL});
    kiln_pass_over(run, &o,
                   &(kiln_pass_plan){kiln_clamp(that_fit, 1, KILN_MAX_BATCH), KILN_ONLY_READ, launch_histogram, &bins});
}
