#include "skeleton/source.h"

#include "base/scalar.h"

bool kiln_check_plane(kiln_call *call, const char *name, const clkiln_mat *mat)
{
    const clkiln_mat_desc shape = kiln_shape_of(mat);
    if (shape.slices)
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "%s is 3-D; give its slices as a list", name);
    if (mat && (shape.rows > CLKILN_MAX_SIDE || shape.cols > CLKILN_MAX_SIDE / clkiln_type_channels(shape.type)))
        kiln_call_raise(call, CLKILN_ERROR_LIMIT, "%s is %s, and a side has at most %d values", name,
                        KILN_SHAPE(&shape), CLKILN_MAX_SIDE);
    return !call->error;
}

/* Reflecting at the edge of what is left gives the same pixels, for the window reaches past it only at the parent's. */
static void crop(kiln_call *call, kiln_source *source, const clkiln_mat *view, const kiln_window *window)
{
    size_t x = (size_t)source->x, y = (size_t)source->y;
    size_t across = window->left + window->right, down = window->above + window->below;
    size_t left = x > across ? x - across : 0, top = y > down ? y - down : 0;
    size_t right = kiln_clamp(x + clkiln_mat_cols(view) + across, 0, clkiln_mat_cols(source->pixels));
    size_t bottom = kiln_clamp(y + clkiln_mat_rows(view) + down, 0, clkiln_mat_rows(source->pixels));
    source->pixels = kiln_view(call, source->pixels, left, top, right - left, bottom - top);
    source->x -= (long)left;
    source->y -= (long)top;
}

void kiln_source_open(kiln_call *call, kiln_source *source, clkiln_mat *view, const kiln_window *window)
{
    size_t x, y;
    clkiln_type type = clkiln_mat_type(view);
    source->pixels = clkiln_mat_surroundings(view, &x, &y);
    source->x = (long)x;
    source->y = (long)y;
    if (source->border > CLKILN_BORDER_WRAP)
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "there is no border %u", (unsigned)source->border);
    if (clkiln_type_channels(type) > 4 || clkiln_type_depth(type) == CLKILN_F16)
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "a source has up to 4 channels and is not F16, but this is %s",
                        clkiln_type_name(type));
    if (kiln_check_plane(call, "the source", source->pixels) && source->pixels != view && window &&
        source->border != CLKILN_BORDER_WRAP)
        crop(call, source, view, window);
}

bool kiln_source_has_pixels(kiln_call *call, const kiln_source *source)
{
    return (clkiln_mat_rows(source->pixels) && clkiln_mat_cols(source->pixels)) ||
           KILN_REFUSE(call, "the source is empty, and the output is not");
}

void kiln_source_protect(kiln_call *call, kiln_source *source, const clkiln_mat *output)
{
    if (clkiln_mat_overlap(source->pixels, output))
        source->pixels = kiln_temporary_copy(call, source->pixels);
}

clkiln_type kiln_source_type(const kiln_source *source)
{
    return source->computed_type ? source->computed_type
           : source->pixels      ? clkiln_mat_type(source->pixels)
                                 : CLKILN_U8C1;
}

void kiln_define_source(kiln_dispatch *dispatch, const kiln_source *source)
{
    const clkiln_type type = kiln_source_type(source);
    kiln_dispatch_define_text(dispatch, "SOURCE_T", kiln_value_type(clkiln_type_depth(type)));
    kiln_dispatch_define(dispatch, "SOURCE_CHANNELS", (int64_t)clkiln_type_channels(type));
    kiln_dispatch_define(dispatch, "SOURCE_BORDER", source->border);
}

void kiln_dispatch_source(kiln_dispatch *dispatch, const kiln_source *source)
{
    const clkiln_depth depth = clkiln_type_depth(kiln_source_type(source));
    kiln_define_source(dispatch, source);
    kiln_dispatch_arg(dispatch, clkiln_arg_mat(source->pixels, CLKILN_READ_ONLY));
    kiln_dispatch_arg(dispatch, clkiln_arg_int(source->x));
    kiln_dispatch_arg(dispatch, clkiln_arg_int(source->y));
    for (size_t c = 0; c < 4; c++) {
        clkiln_arg fill = depth == CLKILN_S64   ? clkiln_arg_int(0)
                          : depth == CLKILN_U64 ? clkiln_arg_uint(0)
                                                : clkiln_arg_real(0);
        kiln_carry(kiln_carrier_depth(source->fill_depth), &source->fill[c], depth, &fill.value.real);
        kiln_dispatch_arg(dispatch, fill);
    }
}
