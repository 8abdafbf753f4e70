#include "tune/test-shape.h"

#include "kernel/bind.h"
#include "memory/array.h"

#include <clkiln/array.h>
#include <stdlib.h>

enum {
    SMALL_BLOCK = 16,
    LARGE_BLOCK = 256
};

static bool is_pointer_only(const clkiln_arg *arg)
{
    return (arg->flags & CLKILN_PTR_ONLY) || kiln_passes_array(arg);
}

/* Whether each of a matrix's sides is 1 or changes with the grid. */
static bool follows_grid(const kiln_launch_shape *shape, size_t argument)
{
    for (unsigned axis = 0; axis < KILN_AXES; axis++) {
        size_t side = shape->args[argument].sides[axis];
        if (side > 1 && kiln_leading_axis(shape->over.sides, axis, side) == KILN_NO_AXIS)
            return false;
    }
    return true;
}

/* Under .at_least the kernel takes its sizes from integers, so each of those must be known to follow the grid. */
static void why_grid_is_fixed(const clkiln_rig *harness, kiln_buffer *reason)
{
    const kiln_launch_shape *shape = &harness->shape;
    const size_t *sides = shape->over.sides;
    unsigned given = 0, needed = 0;
    for (size_t i = 0; i < shape->arg_count && !reason->size; i++) {
        const clkiln_arg *arg = &harness->args[i];
        unsigned axis = kiln_axis_of_integer(shape, i);
        given |= 1U << axis;
        if (arg->kind == CLKILN_ARG_MAT ? !follows_grid(shape, i) : shape->args[i].sides[0] && axis == KILN_NO_AXIS)
            kiln_buffer_printf(reason, "the size in argument %zu is not that of the grid, so it may not follow another",
                               i + 1);
    }
    for (unsigned axis = 0; axis < KILN_AXES; axis++)
        needed |= (unsigned)(harness->desc.at_least[KILN_COLS - axis] && (sides[axis] > 1 || axis == KILN_COLS))
                  << axis;
    if (!reason->size && (needed & ~given))
        kiln_buffer_puts(reason, "the sweep cannot tell which argument gives each size of the grid");
}

void kiln_why_not_resizable(const clkiln_rig *harness, const clkiln_variant *variant, kiln_buffer *reason)
{
    bool is_given_size = false;
    for (size_t i = 0; i < harness->shape.arg_count && !reason->size; i++) {
        const clkiln_arg *arg = &harness->args[i];
        if (arg->kind == CLKILN_ARG_MAT && (arg->flags & CLKILN_IGNORE_OFFSET))
            kiln_buffer_printf(reason, "other arguments tell the kernel where argument %zu is in its buffer", i + 1);
        else if (arg->kind == CLKILN_ARG_MAT)
            is_given_size |= arg->value.mat == harness->over && !(arg->flags & CLKILN_NO_SIZE) && !is_pointer_only(arg);
        else if (arg->kind == CLKILN_ARG_IMAGE)
            kiln_buffer_printf(reason, "argument %zu is an image, which the sweep cannot resize", i + 1);
        else if (harness->shape.args[i].sides[0] && !kiln_has_at_least(&harness->shape))
            kiln_buffer_printf(reason, "argument %zu equals one of the sizes, so the kernel may take its size from it",
                               i + 1);
    }
    if (!reason->size && kiln_has_at_least(&harness->shape))
        why_grid_is_fixed(harness, reason);
    else if (!reason->size && (variant->global[0] || !harness->over))
        kiln_buffer_puts(reason, "the grid is given, so it would not follow another size");
    else if (!reason->size && !is_given_size)
        kiln_buffer_puts(reason, "the kernel is not given the rows and cols of the matrix that the grid covers");
}

static bool is_prime(size_t number)
{
    for (size_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static size_t round_up(size_t number, size_t unit)
{
    return (number + unit - 1) / unit * unit;
}

static size_t resized(size_t side, kiln_side_change how, unsigned axis)
{
    static const size_t few[KILN_AXES] = {2, 3, 5};
    switch (how) {
    case KILN_SAME:
        return side;
    case KILN_ONE_LESS:
        return side > 1 ? side - 1 : 1;
    case KILN_TWO_MORE:
        return side + 2;
    case KILN_HALVED:
        for (side = side > 1 ? side / 2 : 1; !is_prime(side);)
            side--;
        return side;
    case KILN_DOUBLED:
        for (side = 2 * side + 1; !is_prime(side);)
            side++;
        return side;
    case KILN_ROUNDED:
        return side < SMALL_BLOCK / 2 ? side : round_up(side, side < LARGE_BLOCK / 2 ? SMALL_BLOCK : LARGE_BLOCK);
    case KILN_TO_ONE:
        return 1;
    case KILN_TO_FEW:
        return few[axis];
    }
    return side;
}

/* A kernel that counts its columns in vectors needs whole ones. */
static size_t column_unit(const clkiln_rig *harness)
{
    size_t unit = 1;
    for (const clkiln_arg *arg = harness->args; arg < harness->args + harness->desc.arg_count; arg++)
        if (arg->kind == CLKILN_ARG_MAT && arg->iwscale > 1 && unit % arg->iwscale != 0)
            unit = arg->iwscale % unit == 0 ? arg->iwscale : unit * arg->iwscale;
    return unit;
}

static bool is_bare_pointer(const clkiln_rig *harness, const kiln_guarded_buffer *s)
{
    for (const clkiln_arg *arg = harness->args; arg < harness->args + harness->desc.arg_count; arg++)
        if (arg->kind == CLKILN_ARG_MAT && arg->value.mat == s->view && is_pointer_only(arg))
            return true;
    return false;
}

/* Whether .over or the grid keeps its length along this axis, because it does not use it. */
static bool is_fixed_axis(const clkiln_rig *harness, unsigned axis)
{
    return harness->over ? axis == KILN_SLICES && !harness->over->layout.is_3d : harness->shape.over.sides[axis] == 1;
}

static clkiln_mat_desc plan_matrix(const clkiln_rig *harness, const kiln_test_shape *shape, size_t index)
{
    const kiln_guarded_buffer *s = &harness->buffers[index];
    const kiln_layout *layout = &s->view->layout;
    size_t unit = column_unit(harness), sides[KILN_AXES];
    for (unsigned axis = 0; axis < KILN_AXES; axis++) {
        size_t was = harness->shape.args[s->argument].sides[axis];
        unsigned leader = kiln_leading_axis(harness->shape.over.sides, axis, was);
        if (shape->is_mixed && s->view != harness->over)
            sides[axis] = resized(was, shape->sides[axis], axis) + 2 * (KILN_AXES * index + axis + 1);
        else if (leader == KILN_NO_AXIS || is_fixed_axis(harness, leader))
            sides[axis] = was;
        else
            sides[axis] = resized(was, shape->sides[leader], leader);
        if (sides[axis] != was && (leader == KILN_COLS || axis == KILN_COLS))
            sides[axis] = round_up(sides[axis], unit);
    }
    sides[KILN_ROWS] = kiln_is_array(layout) ? 1 : sides[KILN_ROWS];
    clkiln_mat_desc desc = *CLKILN_MAT(.slices = layout->is_3d ? sides[KILN_SLICES] : 0, .rows = sides[KILN_ROWS],
                                       .cols = sides[KILN_COLS], .type = layout->type);
    bool is_view = shape->is_offset && !is_bare_pointer(harness, s);
    size_t margin = is_view ? (2 * index + 1) * unit * layout->pixel_size : 0;
    desc.step = desc.cols * layout->pixel_size + 3 * margin;
    desc.slice_step = layout->is_3d ? (desc.rows + is_view) * desc.step : 0;
    desc.offset = margin;
    return desc;
}

static size_t side_of(const clkiln_mat_desc *desc, unsigned axis)
{
    return axis == KILN_COLS ? desc->cols : axis == KILN_ROWS ? desc->rows : desc->slices + !desc->slices;
}

/* A kernel may have a swept size written into it, or take one side for another that was as long in the sweep. Its
 * buffers are large enough for either, so that it fails the check and does not crash. */
static kiln_capacity capacity_for(const clkiln_rig *harness, const clkiln_mat_desc *plans, size_t index)
{
    const kiln_guarded_buffer *s = &harness->buffers[index];
    size_t longest[KILN_AXES];
    for (unsigned axis = 0; axis < KILN_AXES; axis++) {
        size_t was = harness->shape.args[s->argument].sides[axis], own = side_of(&plans[index], axis);
        longest[axis] = own > was ? own : was;
        for (size_t other = 0; was > 1 && other < harness->buffer_count; other++)
            for (unsigned its = 0; its < KILN_AXES; its++)
                if (harness->shape.args[harness->buffers[other].argument].sides[its] == was &&
                    side_of(&plans[other], its) > longest[axis])
                    longest[axis] = side_of(&plans[other], its);
    }
    size_t step = longest[KILN_COLS] * s->view->layout.pixel_size;
    step = plans[index].step > step ? plans[index].step : step;
    return (kiln_capacity){step, longest[KILN_SLICES] * (longest[KILN_ROWS] + 1) * step};
}

static void repeat_pixels(const kiln_layout *from, const char *buffer, const clkiln_mat_desc *to, char *pixels)
{
    size_t row_bytes = to->cols * from->pixel_size, old_bytes = kiln_row_bytes(from);
    for (size_t row = 0; row < side_of(to, KILN_SLICES) * to->rows; row++) {
        const char *old = buffer + from->offset + row / to->rows % from->slices * from->slice_step +
                          row % to->rows % from->rows * from->step;
        for (size_t at = 0; at < row_bytes; at += old_bytes)
            memcpy(pixels + row * row_bytes + at, old, row_bytes - at < old_bytes ? row_bytes - at : old_bytes);
    }
}

static clkiln_mat *make_matrix(const clkiln_rig *harness, const kiln_guarded_buffer *s, const clkiln_mat_desc *plan,
                               clkiln_error **error)
{
    size_t rows = side_of(plan, KILN_SLICES) * (plan->rows + 1);
    clkiln_mat *block =
        kiln_mat_new(harness->queue->context, CLKILN_MAT(.rows = 1, .cols = plan->offset + rows * plan->step), error);
    clkiln_mat *mat = kiln_reshape(block, plan, clkiln_array_element_size(s->view), error);
    clkiln_mat_unref(block);
    if (!mat || !s->is_read)
        return mat;
    char *old = malloc(s->size), *pixels = malloc(kiln_pixel_bytes(&mat->layout));
    if (!old || !pixels) {
        kiln_raise_memory(error);
    } else if (clkiln_mat_read(harness->queue, s->initial, old, 0, error) == CLKILN_OK) {
        repeat_pixels(&s->view->layout, old, plan, pixels);
        clkiln_mat_write(harness->queue, mat, pixels, 0, error);
    }
    free(old);
    free(pixels);
    return mat;
}

/* Gives .at_least its new size, and so the integers that tell it to the kernel. */
static void resize_grid(const clkiln_rig *harness, const kiln_test_shape *shape, size_t at_least[3], clkiln_arg *args)
{
    for (unsigned axis = 0; axis < KILN_AXES; axis++) {
        size_t *size = &at_least[KILN_COLS - axis];
        if (!is_fixed_axis(harness, axis))
            *size = round_up(resized(*size, shape->sides[axis], axis), axis == KILN_COLS ? column_unit(harness) : 1);
    }
    for (size_t i = 0; i < harness->shape.arg_count; i++)
        if (kiln_axis_of_integer(&harness->shape, i) != KILN_NO_AXIS)
            args[i].value.u = at_least[KILN_COLS - kiln_axis_of_integer(&harness->shape, i)];
}

clkiln_rig *kiln_harness_for_shape(const clkiln_rig *harness, const kiln_test_shape *shape, clkiln_error **error)
{
    clkiln_mat_desc plans[KILN_MAX_SHAPE_ARGS];
    clkiln_mat *mats[KILN_MAX_SHAPE_ARGS];
    clkiln_arg args[KILN_MAX_SHAPE_ARGS];
    kiln_capacity capacities[KILN_MAX_SHAPE_ARGS] = {{0}};
    size_t count = harness->buffer_count;
    clkiln_rig_desc desc = harness->desc;
    desc.args = memcpy(args, harness->args, desc.arg_count * sizeof *args);
    desc.expected = shape->expected;
    desc.check = NULL;
    if (kiln_has_at_least(&harness->shape))
        resize_grid(harness, shape, desc.at_least, args);
    for (size_t i = 0; i < count; i++)
        plans[i] = plan_matrix(harness, shape, i);
    for (size_t i = 0; i < count; i++) {
        const kiln_guarded_buffer *s = &harness->buffers[i];
        mats[i] = make_matrix(harness, s, &plans[i], error);
        capacities[s->argument] = capacity_for(harness, plans, i);
        desc.over = s->view == harness->over ? mats[i] : desc.over;
        for (size_t argument = 0; argument < desc.arg_count; argument++)
            if (args[argument].kind == CLKILN_ARG_MAT && harness->args[argument].value.mat == s->view)
                args[argument].value.mat = mats[i];
    }
    clkiln_rig *made = kiln_harness_new(harness->queue->context, &desc, capacities, error);
    for (size_t i = 0; i < count; i++)
        clkiln_mat_unref(mats[i]);
    return made;
}
