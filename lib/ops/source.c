#include "ops/source.h"

#include "base/scalar.h"

bool kiln_check_plane(kiln_run *run, const char *name, const clkiln_mat *mat)
{
    const clkiln_mat_desc shape = kiln_shape_of(mat);
    if (shape.slices)
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "%s is 3-D; give its slices as a list", name);
    if (mat && (shape.rows > CLKILN_MAX_SIDE || shape.cols > CLKILN_MAX_SIDE / clkiln_type_channels(shape.type)))
        kiln_run_raise(run, CLKILN_ERROR_LIMIT, "%s is %s, and a side has at most %d values", name, KILN_SHAPE(&shape),
                       CLKILN_MAX_SIDE);
    return !run->error;
}

/* Reflecting at the edge of what is left gives the same pixels, for the window reaches past it only at the parent's. */
static void crop(kiln_run *run, kiln_source *source, const clkiln_mat *view, const kiln_window *window)
{
    size_t x = (size_t)source->x, y = (size_t)source->y;
    size_t across = window->left + window->right, down = window->above + window->below;
    size_t left = x > across ? x - across : 0, top = y > down ? y - down : 0;
    size_t right = kiln_clamp(x + clkiln_mat_cols(view) + across, 0, clkiln_mat_cols(source->pixels));
    size_t bottom = kiln_clamp(y + clkiln_mat_rows(view) + down, 0, clkiln_mat_rows(source->pixels));
    source->pixels =
        kiln_run_keep(run, clkiln_mat_view(source->pixels, left, top, right - left, bottom - top, &run->error));
    source->x -= (long)left;
    source->y -= (long)top;
}

void kiln_source_open(kiln_run *run, kiln_source *source, clkiln_mat *view, const kiln_window *window)
{
    size_t x, y;
    clkiln_type type = clkiln_mat_type(view);
    source->pixels = clkiln_mat_surroundings(view, &x, &y);
    source->x = (long)x;
    source->y = (long)y;
    if (source->border > CLKILN_BORDER_WRAP)
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "there is no border %u", (unsigned)source->border);
    if (clkiln_type_channels(type) > 4 || clkiln_type_depth(type) == CLKILN_F16)
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "a source has up to 4 channels and is not F16, but this is %s",
                       clkiln_type_name(type));
    if (kiln_check_plane(run, "the source", source->pixels) && source->pixels != view && window &&
        source->border != CLKILN_BORDER_WRAP)
        crop(run, source, view, window);
}

bool kiln_source_has_pixels(kiln_run *run, const kiln_source *source)
{
    return (clkiln_mat_rows(source->pixels) && clkiln_mat_cols(source->pixels)) ||
           KILN_REFUSE(run, "the source is empty, and the output is not");
}

void kiln_source_protect(kiln_run *run, kiln_source *source, const clkiln_mat *output)
{
    if (clkiln_mat_overlap(source->pixels, output))
        source->pixels = kiln_run_copy(run, source->pixels, false);
}

void kiln_job_add_source(kiln_job *job, const kiln_source *source)
{
    clkiln_type type = clkiln_mat_type(source->pixels);
    clkiln_depth depth = type ? clkiln_type_depth(type) : CLKILN_U8;
    kiln_job_define_text(job, "SOURCE_T", kiln_value_type(depth));
    kiln_job_define(job, "SOURCE_CHANNELS", (int64_t)clkiln_type_channels(type));
    kiln_job_define(job, "SOURCE_BORDER", source->border);
    kiln_job_add(job, clkiln_arg_mat(source->pixels, CLKILN_READ_ONLY));
    kiln_job_add(job, clkiln_arg_int(source->x));
    kiln_job_add(job, clkiln_arg_int(source->y));
    for (size_t c = 0; c < 4; c++)
        kiln_job_add(job, clkiln_arg_real(kiln_saturate(depth, source->fill[c])));
}
