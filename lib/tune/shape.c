#include "tune/shape.h"

#include "kernel/bind.h"
#include "tune/guarded-buffer.h"

const char *clkiln_shape_kind_name(clkiln_shape_kind kind)
{
    static const char *const names[CLKILN_SHAPE_KINDS] = {"ragged", "tiny", "mixed", "offset"};
    return (size_t)kind < KILN_COUNT(names) ? names[kind] : NULL;
}

static kiln_arg_shape shape_of_layout(const kiln_layout *layout, size_t misalignment)
{
    kiln_arg_shape shape = {.type = layout->type ? layout->type : KILN_STRUCT_TYPE + layout->pixel_size,
                            .sides = {layout->slices, layout->rows, layout->cols},
                            .offset = (layout->offset + misalignment) % KILN_GUARD_ALIGNMENT};
    if (!kiln_is_contiguous(layout)) {
        shape.step = layout->step;
        shape.slice_step = layout->slices > 1 ? layout->slice_step : 0;
    }
    return shape;
}

static kiln_arg_shape shape_of_matrix(const clkiln_mat *mat)
{
    return mat ? shape_of_layout(&mat->layout, mat->storage ? mat->storage->misalignment : 0) : (kiln_arg_shape){0};
}

static kiln_arg_shape shape_of_argument(const clkiln_arg *arg)
{
    if (arg->kind == CLKILN_ARG_MAT) {
        kiln_arg_shape shape = shape_of_matrix(arg->value.mat);
        /* A kernel's pointer to an array is always aligned. */
        shape.offset = arg->value.mat && kiln_passes_array(arg) ? 0 : shape.offset;
        return shape;
    }
    if (arg->kind == CLKILN_ARG_IMAGE && arg->value.image)
        return shape_of_layout(&arg->value.image->layout, 0);
    bool is_integer = arg->kind == CLKILN_ARG_INT || arg->kind == CLKILN_ARG_UINT;
    return (kiln_arg_shape){.sides = {is_integer ? (size_t)arg->value.u : 0}};
}

static kiln_arg_shape shape_of_grid(const size_t sizes[3])
{
    return (kiln_arg_shape){.type = KILN_AT_LEAST_TYPE + (sizes[2]   ? 3
                                                          : sizes[1] ? 2
                                                                     : 1),
                            .sides = {sizes[2] + !sizes[2], sizes[1] + !sizes[1], sizes[0]}};
}

void kiln_shape_of_launch(const clkiln_launch_desc *launch, kiln_launch_shape *shape)
{
    shape->over = launch->at_least[0] ? shape_of_grid(launch->at_least) : shape_of_matrix(launch->over);
    shape->arg_count = launch->args && launch->arg_count <= KILN_MAX_SHAPE_ARGS ? launch->arg_count : 0;
    for (size_t i = 0; i < shape->arg_count; i++)
        shape->args[i] = shape_of_argument(&launch->args[i]);
}

static bool is_size_of(const kiln_arg_shape *matrix, size_t value)
{
    const size_t *sides = matrix->sides, channels = clkiln_type_channels((clkiln_type)matrix->type);
    const size_t bytes = clkiln_type_size((clkiln_type)matrix->type);
    const size_t lengths[] = {sides[KILN_COLS], sides[KILN_COLS] * sides[KILN_ROWS],
                              sides[KILN_COLS] * sides[KILN_ROWS] * sides[KILN_SLICES]};
    bool is_size = value == sides[KILN_ROWS] || value == sides[KILN_SLICES] || value == matrix->step;
    for (size_t i = 0; i < KILN_COUNT(lengths); i++)
        is_size |= value == lengths[i] || value == lengths[i] * channels || value == lengths[i] * bytes;
    return matrix->type && value > 1 && is_size;
}

void kiln_shape_of_sweep(const clkiln_rig_desc *sweep, kiln_launch_shape *shape)
{
    clkiln_launch_desc launch = {.over = sweep->over, .args = sweep->args, .arg_count = sweep->arg_count};
    memcpy(launch.at_least, sweep->at_least, sizeof launch.at_least);
    kiln_shape_of_launch(&launch, shape);
    for (kiln_arg_shape *arg = shape->args; arg < shape->args + shape->arg_count; arg++) {
        bool is_kept = arg->type != 0 || (kiln_has_at_least(shape) && is_size_of(&shape->over, arg->sides[0]));
        for (size_t i = 0; !is_kept && i < shape->arg_count; i++)
            is_kept = is_size_of(&shape->args[i], arg->sides[0]);
        if (!is_kept)
            arg->sides[0] = 0;
    }
}

size_t kiln_size_class(const kiln_launch_shape *shape)
{
    const size_t *sides = shape->over.sides;
    size_t size_class = 0;
    for (size_t pixels = sides[KILN_SLICES] * sides[KILN_ROWS] * sides[KILN_COLS]; pixels >= 4; pixels /= 4)
        size_class++;
    return size_class;
}

unsigned kiln_leading_axis(const size_t over[KILN_AXES], unsigned axis, size_t side)
{
    if (side == over[axis])
        return axis;
    for (unsigned other = KILN_AXES; side > 1 && other-- > 0;)
        if (side == over[other])
            return other;
    return KILN_NO_AXIS;
}

unsigned kiln_axis_of_integer(const kiln_launch_shape *swept, size_t argument)
{
    size_t value = swept->args[argument].sides[0];
    bool may_give_size = kiln_has_at_least(swept) && !swept->args[argument].type && value;
    return may_give_size ? kiln_leading_axis(swept->over.sides, KILN_COLS, value) : KILN_NO_AXIS;
}

static bool is_view(const kiln_arg_shape *matrix)
{
    return matrix->step || matrix->slice_step || matrix->offset;
}

static bool have_same_sides(const kiln_arg_shape *a, const kiln_arg_shape *b)
{
    return memcmp(a->sides, b->sides, sizeof a->sides) == 0;
}

static unsigned matrix_difference(const kiln_arg_shape *swept, const kiln_arg_shape *matrix)
{
    unsigned difference = swept->type && swept->type != matrix->type ? KILN_UNLIKE : 0;
    for (unsigned axis = 0; axis < KILN_AXES; axis++) {
        size_t was = swept->sides[axis], side = matrix->sides[axis];
        difference |= side != was ? 1U << CLKILN_SHAPE_RAGGED : 0;
        /* A side of a grid that was 1 stayed so in every check. */
        difference |= kiln_is_grid(swept) && was == 1 && side != 1 ? KILN_UNLIKE : 0;
        difference |= side < was / 2 ? 1U << CLKILN_SHAPE_TINY : 0;
        difference |= side > was && side - was > was ? KILN_DISTANT : 0;
    }
    /* The ragged shapes are the only packed ones that a sweep of a view checks. */
    if (matrix->step != swept->step || matrix->slice_step != swept->slice_step || matrix->offset != swept->offset)
        difference |= 1U << (is_view(matrix) ? CLKILN_SHAPE_OFFSET : CLKILN_SHAPE_RAGGED);
    return difference;
}

static bool follows_over(const kiln_launch_shape *swept, const kiln_launch_shape *launch, size_t argument)
{
    for (unsigned axis = 0; axis < KILN_AXES; axis++) {
        size_t was = swept->args[argument].sides[axis];
        unsigned leader = kiln_leading_axis(swept->over.sides, axis, was);
        if (launch->args[argument].sides[axis] != (leader == KILN_NO_AXIS ? was : launch->over.sides[leader]))
            return false;
    }
    return true;
}

static unsigned argument_difference(const kiln_launch_shape *swept, const kiln_launch_shape *launch)
{
    if (swept->arg_count != launch->arg_count)
        return KILN_UNLIKE;
    unsigned difference = 0;
    for (size_t i = 0; i < swept->arg_count; i++) {
        const kiln_arg_shape *was = &swept->args[i], *arg = &launch->args[i];
        if (!was->type) {
            unsigned axis = kiln_axis_of_integer(swept, i);
            size_t value = axis == KILN_NO_AXIS ? was->sides[0] : launch->over.sides[axis];
            difference |= arg->type || (was->sides[0] && value != arg->sides[0]) ? KILN_UNLIKE : 0;
            continue;
        }
        difference |= matrix_difference(was, arg);
        if (kiln_has_over(launch) && !follows_over(swept, launch, i))
            difference |= 1U << CLKILN_SHAPE_MIXED;
    }
    return difference;
}

/* Only the sides of .over are known, as in format 1. Nothing says that a matrix of another size is as it was swept. */
static unsigned unknown_difference(const kiln_launch_shape *swept, const kiln_launch_shape *launch)
{
    unsigned difference = 0;
    bool has_swept_size = kiln_has_over(launch) || !kiln_has_over(swept);
    for (const kiln_arg_shape *arg = launch->args; arg < launch->args + launch->arg_count; arg++) {
        has_swept_size |= have_same_sides(arg, &swept->over);
        difference |= arg->type && kiln_has_over(swept) && !have_same_sides(arg, &swept->over) ? KILN_DISTANT : 0;
        difference |= is_view(arg) && !is_view(&swept->over) ? 1U << CLKILN_SHAPE_OFFSET : 0;
    }
    return has_swept_size ? difference : KILN_UNLIKE;
}

unsigned kiln_shape_difference(const kiln_launch_shape *swept, const kiln_launch_shape *launch)
{
    if (kiln_has_at_least(swept) != kiln_has_at_least(launch))
        return KILN_UNLIKE;
    unsigned difference = 0;
    if (kiln_has_over(launch))
        difference = kiln_has_over(swept) ? matrix_difference(&swept->over, &launch->over) : KILN_UNLIKE;
    if (!swept->arg_count)
        difference |= unknown_difference(swept, launch);
    else if (launch->arg_count)
        difference |= argument_difference(swept, launch);
    if (!difference)
        return 0;
    /* Being right on the swept view does not show that a winner is right on a view of another size. */
    bool has_view = is_view(&launch->over);
    for (size_t i = 0; i < launch->arg_count; i++)
        has_view |= is_view(&launch->args[i]);
    difference |= has_view ? 1U << CLKILN_SHAPE_OFFSET : 0;
    difference |= kiln_size_class(swept) != kiln_size_class(launch) ? KILN_DISTANT : 0;
    return difference;
}
