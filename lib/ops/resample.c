#include "base/api.h"
#include "ops/stencil.h"

enum {
    MOST_TAPS = 8,
    SLACK_BYTES = 6
};

#define GPU_TUNABLES(...)                                                                                   \
    {                                                                                                       \
        {__VA_ARGS__}, .per_item = {"KILN_CHUNK", "KILN_ROWS"}, .local = { "KILN_GROUP_X", "KILN_GROUP_Y" } \
    }
static const kiln_tunables wide_for_gpu =
    GPU_TUNABLES(CLKILN_AXIS("KILN_GROUP_X", "32", "16", "8"), CLKILN_AXIS("KILN_GROUP_Y", "4", "8", "16"));
static const kiln_tunables square_for_gpu =
    GPU_TUNABLES(CLKILN_AXIS("KILN_GROUP_X", "8", "16", "32", "4"), CLKILN_AXIS("KILN_GROUP_Y", "16", "8", "4", "32"));
#define CPU_TUNABLES(...)                                                                                \
    {                                                                                                    \
        {CLKILN_AXIS("KILN_GROUP_X", "1"), CLKILN_AXIS("KILN_GROUP_Y", "1"), __VA_ARGS__}, .per_item = { \
            "KILN_CHUNK",                                                                                \
            "KILN_ROWS"                                                                                  \
        }                                                                                                \
    }
static const kiln_tunables wide_for_cpu =
    CPU_TUNABLES(CLKILN_AXIS("KILN_CHUNK", "4096", "1024", "256"), CLKILN_AXIS("KILN_ROWS", "8", "32"));
static const kiln_tunables square_for_cpu =
    CPU_TUNABLES(CLKILN_AXIS("KILN_CHUNK", "128", "64", "256", "1024"), CLKILN_AXIS("KILN_ROWS", "64", "16"));
static const kiln_frame wide_frame = {"skeletons/resample.cl", "resample", &wide_for_gpu, &wide_for_cpu};
static const kiln_frame square_frame = {"skeletons/resample.cl", "resample", &square_for_gpu, &square_for_cpu};

const kiln_term *kiln_find_source(kiln_run *run, const kiln_formula *formula)
{
    if (kiln_count_terms(formula, KILN_SOURCE) != 1 || !kiln_count_terms(formula, KILN_OUT))
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "needs one source, and an output");
    KILN_EACH_TERM(term, formula)
        if (term->role == KILN_SOURCE && !run->error)
            return term;
    return NULL;
}

void kiln_pass_open_source(kiln_run *run, const kiln_pass *pass, kiln_source *source, const kiln_window *window)
{
    const kiln_term *found = kiln_find_source(run, pass->job.formula);
    if (found && !source->pixels)
        kiln_source_open(run, source, found->mats[pass->entry], window);
    KILN_EACH_TERM(term, pass->job.formula)
        if (term->role == KILN_OUT && kiln_check_plane(run, term->name, term->mats[pass->entry]))
            kiln_source_protect(run, source, term->mats[pass->entry]);
    if (pass->pixels)
        kiln_source_has_pixels(run, source);
}

/* A copy of a small source in the corner of a larger matrix, for the kernel reads a whole set of taps before it looks.
 */
static clkiln_mat *with_room(kiln_run *run, clkiln_mat *pixels, size_t slack)
{
    size_t rows = clkiln_mat_rows(pixels), cols = clkiln_mat_cols(pixels);
    if (rows >= MOST_TAPS && cols >= MOST_TAPS + slack)
        return pixels;
    clkiln_mat *larger = kiln_run_temporary(run, rows + MOST_TAPS, cols + MOST_TAPS + slack, clkiln_mat_type(pixels));
    clkiln_mat *corner = kiln_run_keep(run, clkiln_mat_view(larger, 0, 0, cols, rows, &run->error));
    clkiln_mat_copy(run->queue, pixels, corner, &run->error);
    return corner;
}

/* A pixel that is done twice must find its inputs as they were, and loops might never end on hasty values. */
static bool can_hurry(const kiln_pass *pass)
{
    bool can = !pass->has_loops;
    KILN_EACH_TERM(out, pass->job.formula)
        KILN_EACH_TERM(in, pass->job.formula)
            if (out->role == KILN_OUT && in->role != KILN_OUT && in->role != KILN_SOURCE && kiln_is_listed(in))
                can &= !clkiln_mat_overlap(out->mats[pass->entry], in->mats[pass->entry]);
    return can;
}

void kiln_job_define_blending(const kiln_run *run, kiln_job *job, clkiln_type type, clkiln_interpolation interpolation)
{
    bool is_wide = run->has_doubles && kiln_fraction_depth(clkiln_type_depth(type)) == CLKILN_F64;
    kiln_job_define(job, "KILN_INTERPOLATION", interpolation);
    kiln_job_define_text(job, "KILN_BLEND", is_wide ? "double" : "float");
}

void kiln_launch_resample(kiln_run *run, kiln_pass *pass, const kiln_source *source, clkiln_interpolation interpolation)
{
    kiln_job *job = &pass->job;
    clkiln_type type = clkiln_mat_type(source->pixels);
    size_t channels = clkiln_type_channels(type), pixel = clkiln_type_size(type);
    bool hurries = interpolation != CLKILN_NEAREST && (run->is_gpu || can_hurry(pass));
    job->frame = hurries ? &square_frame : &wide_frame;
    kiln_job_define_blending(run, job, type, interpolation);
    kiln_job_define(job, "KILN_HURRIES", hurries);
    /* About 32 loads for a work-item, where a pixel has no more. */
    if (run->is_gpu) {
        size_t pixels = 32 / (pass->has_loops ? 32 : (size_t)1 << 2 * interpolation) / channels;
        size_t lanes = pixels < 2 && interpolation != CLKILN_LINEAR ? 1 : kiln_gpu_lanes(channels);
        kiln_job_define(job, "KILN_CHUNK", (int64_t)lanes);
        kiln_job_define(job, "KILN_ROWS", (int64_t)kiln_clamp(pixels / lanes, 1, 4));
    }
    kiln_source roomy = *source;
    bool by_words = pixel <= channels * (run->is_gpu ? 1 : 2) && kiln_run_property(run, CLKILN_PROPERTY_LITTLE_ENDIAN);
    size_t slack = by_words ? kiln_divide_up(SLACK_BYTES, pixel) : 0;
    roomy.pixels = hurries ? with_room(run, source->pixels, slack) : source->pixels;
    kiln_job_define(job, "KILN_SLACK", (int64_t)slack);
    kiln_job_add_source(job, &roomy);
    if (pass->pixels)
        kiln_job_launch(run, job);
}

static void finish(kiln_run *run, kiln_pass *pass, const void *user)
{
    const clkiln_resample_desc *desc = user;
    kiln_source source = {.border = desc->border};
    memcpy(source.fill, desc->fill, sizeof source.fill);
    kiln_pass_open_source(run, pass, &source, NULL);
    pass->has_loops =
        kiln_formula_mentions(pass->job.formula, "for") || kiln_formula_mentions(pass->job.formula, "while");
    if (!run->error)
        kiln_launch_resample(run, pass, &source, desc->interpolation);
}

void kiln_resample(kiln_run *run, const clkiln_resample_desc *desc)
{
    kiln_operands o;
    if (desc->interpolation > CLKILN_LANCZOS)
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "takes nearest, linear, cubic or Lanczos interpolation");
    const clkiln_mat_desc *size = desc->rows || desc->cols ? CLKILN_MAT(.rows = desc->rows, .cols = desc->cols) : NULL;
    if (run->error || !kiln_operands_read(run, KILN_COMMON(desc), size, KILN_ROLE(KILN_SOURCE), &o) ||
        !kiln_find_source(run, &o.formula))
        return;
    kiln_translate_formula(run, &o, &(kiln_skeleton_facts){.interpolates = desc->interpolation != CLKILN_NEAREST});
    kiln_pass_over(run, &o, &(kiln_pass_plan){.layout = KILN_BY_PIXEL, .finish = finish, .user = desc});
}

static void resample_with_border(kiln_run *run, clkiln_resample_desc *desc)
{
    desc->border = desc->border ? desc->border : CLKILN_BORDER_CONSTANT;
    kiln_resample(run, desc);
}

KILN_SKELETON_FUNCTION(resample, clkiln_resample_desc, resample_with_border(&run, &ours))
