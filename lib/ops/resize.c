#include "ops/neighbourhood.h"

static const kiln_tunables for_gpu = {{CLKILN_AXIS("KILN_GROUP_X", "128", "256", "64"),
                                       CLKILN_AXIS("KILN_GROUP_Y", "1"), CLKILN_AXIS("KILN_ROWS", "8", "16", "4")},
                                      .per_item = {NULL, "KILN_ROWS"},
                                      .local = {"KILN_GROUP_X"}};
static const kiln_tunables for_cpu = {{CLKILN_AXIS("KILN_GROUP_X", "1"), CLKILN_AXIS("KILN_GROUP_Y", "1"),
                                       CLKILN_AXIS("KILN_LANES", "512", "256", "1024"),
                                       CLKILN_AXIS("KILN_ROWS", "128", "32")},
                                      .per_item = {"KILN_LANES", "KILN_ROWS"}};
static const kiln_frame frame = {"ops/resize.cl", "resize", &for_gpu, &for_cpu};

/* Divided as OpenCV does, for the nearest pixel can hang on the last bit. */
static double step_of(size_t from, size_t to)
{
    return to ? 1 / ((double)to / (double)from) : 0;
}

static void resample(const kiln_call *call, size_t rows, size_t cols, clkiln_interpolation interpolation)
{
    bool is_nearest = interpolation == CLKILN_NEAREST;
    clkiln_depth real = is_nearest && call->run->has_doubles ? CLKILN_F64 : kiln_fraction_depth(call->depth);
    kiln_recipe recipe;
    kiln_recipe_start_with_source(call, &recipe);
    recipe.desc.code = is_nearest ? "a((int)(col * step_x), (int)(row * step_y))"
                                  : "a((col + 0.5f) * step_x - 0.5f, (row + 0.5f) * step_y - 0.5f)";
    kiln_recipe_add_scalar(&recipe, "step_x", real, step_of(clkiln_mat_cols(*call->inputs[0]), cols));
    kiln_recipe_add_scalar(&recipe, "step_y", real, step_of(clkiln_mat_rows(*call->inputs[0]), rows));
    kiln_recipe_resample(call, &recipe, &(kiln_source){.border = CLKILN_BORDER_REPLICATE}, interpolation, rows, cols);
}

static void one_axis_at_a_time(const kiln_call *call, size_t rows, size_t cols, clkiln_interpolation interpolation)
{
    kiln_run *run = call->run;
    const clkiln_mat_desc from = kiln_shape_of(*call->inputs[0]);
    kiln_source source = {.border = CLKILN_BORDER_REPLICATE};
    kiln_source_open(run, &source, *call->inputs[0], NULL);
    kiln_require_depth(run, "this depth", kiln_fraction_depth(call->depth));
    clkiln_mat *out =
        kiln_run_output(run, "out", call->outputs[0], CLKILN_MAT(.rows = rows, .cols = cols, .type = from.type));
    if (!kiln_check_plane(run, "out", out) || !rows || !cols || !kiln_source_has_pixels(run, &source))
        return;
    kiln_source_protect(run, &source, out);
    clkiln_arg args[KILN_MAX_ARGS];
    kiln_job job = {.frame = &frame, .over = out, .work = {cols * call->channels, rows}, .args = args};
    kiln_job_define_blending(run, &job, from.type, interpolation);
    kiln_job_add(&job, clkiln_arg_mat(out, CLKILN_READ_WRITE));
    kiln_job_add(&job, clkiln_arg_uint(from.rows));
    kiln_job_add(&job, clkiln_arg_uint(from.cols));
    kiln_job_add(&job, clkiln_arg_uint(((uint64_t)from.rows << 31) / rows));
    kiln_job_add(&job, clkiln_arg_uint(((uint64_t)from.cols << 31) / cols));
    kiln_job_add_source(&job, &source);
    kiln_job_launch(run, &job);
}

void kiln_resize(const kiln_call *call, size_t rows, size_t cols, clkiln_interpolation interpolation)
{
    bool has_few_taps = interpolation == CLKILN_NEAREST || (interpolation == CLKILN_LINEAR && call->run->is_gpu);
    (has_few_taps ? resample : one_axis_at_a_time)(call, rows, cols, interpolation);
}
