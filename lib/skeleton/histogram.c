#include "codegen/fused.h"
#include "memory/scratch.h"
#include "skeleton/gather.h"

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
static const kiln_traversing_templates templates =
    KILN_TRAVERSING_TEMPLATES("skeletons/histogram.cl", "histogram", &kiln_reading_on_gpu, &for_cpu);

/* 0 if the local table has no room for even one copy. */
static size_t columns_for(const kiln_call *call, const kiln_formula *f, size_t bins)
{
    const size_t channels = f->channels,
                 taken = call->is_gpu && kiln_is_tiled(f) ? (size_t)f->fused->tile_bytes + 1024 : 0;
    size_t room =
        (kiln_call_property(call, CLKILN_PROPERTY_LOCAL_MEMORY) - taken) / sizeof(uint32_t) - 2 * (size_t)GPU_BANKS;
    size_t columns = call->is_gpu ? GPU_BANKS : CPU_COPIES * channels;
    size_t wanted = kiln_clamp(!call->is_gpu ? CPU_CACHED_WORDS
                               : taken       ? GPU_TABLE_WORDS / 2
                                             : GPU_TABLE_WORDS,
                               1, room);
    while (columns / 2 >= channels && columns * bins > wanted)
        columns /= 2;
    return columns * bins <= room ? columns : 0;
}

static void dispatch_histogram(kiln_call *call, kiln_traversal *traversal, const void *user)
{
    (void)user;
    kiln_dispatch *dispatch = &traversal->dispatch;
    size_t bins = traversal->operands->params.bins, channels = dispatch->formula->channels;
    kiln_traversal_limit(call, traversal, SIZE_MAX);
    if (traversal->pixels > UINT32_MAX)
        kiln_call_raise(call, CLKILN_ERROR_LIMIT, "a count has 32 bits, too few for %zu pixels; take views of fewer",
                        traversal->pixels);
    kiln_traversal_complete(call, traversal, &templates);
    kiln_dispatch_define(dispatch, "KILN_CHANNELS", (int64_t)channels);
    kiln_dispatch_define(dispatch, "KILN_BINS", (int64_t)bins);
    kiln_dispatch_define(dispatch, "KILN_COLUMNS", (int64_t)columns_for(call, dispatch->formula, bins));
    kiln_add_dispatch_and_gather(call, traversal,
                                 dispatch->work[2] * (bins * channels + TICKET_WORDS) * sizeof(uint32_t));
}

static void read_histogram(kiln_call *call, const kiln_skeleton_desc *desc, kiln_operands *o)
{
    if (!kiln_operands_read(call, desc, 0, o))
        return;
    size_t channels = o->formula.channels;
    kiln_operands_add_result(call, o, desc->to_device,
                             CLKILN_MAT(.rows = channels, .cols = o->params.bins, .type = CLKILN_U32C1));
    kiln_operands_add(call, o, (kiln_term){"bin", "value", KILN_TOTAL, CLKILN_S32, channels, .total = NULL});
}

static void lower_histogram(kiln_call *call, kiln_operands *o)
{
    size_t that_fit = KILN_SCRATCH_BYTES / sizeof(uint32_t) / (o->params.bins * o->formula.channels + TICKET_WORDS);
    kiln_traverse(call, o,
                  &(kiln_traversal_desc){kiln_clamp(that_fit, 1, KILN_MAX_BATCH),
                                         kiln_count_terms(&o->formula, KILN_OUT) ? KILN_TRAVERSED : KILN_ONLY_READ,
                                         dispatch_histogram, NULL});
}

const kiln_skeleton kiln_histogram = {read_histogram, lower_histogram};
