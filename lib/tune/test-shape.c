#include "tune/test-shape.h"

#include <stdlib.h>

enum {
    SMALL_BLOCK = 16,
    LARGE_BLOCK = 256
};

void kiln_why_not_resizable(const clkiln_rig *harness, const clkiln_variant *variant, kiln_buffer *reason)
{
    bool is_given_size = false;
    for (size_t i = 0; i < harness->shape.arg_count && !reason->size; i++) {
        const clkiln_arg *arg = &harness->args[i];
        if (arg->kind == CLKILN_ARG_MAT && (arg->flags & CLKILN_IGNORE_OFFSET))
            kiln_buffer_printf(reason, "other arguments tell the kernel where argument %zu is in its buffer", i + 1);
        else if (arg->kind == CLKILN_ARG_MAT)
            is_given_size |= arg->value.mat == harness->over && !(arg->flags & (CLKILN_NO_SIZE | CLKILN_PTR_ONLY));
        else if (arg->kind == CLKILN_ARG_IMAGE)
            kiln_buffer_printf(reason, "argument %zu is an image, which the sweep cannot resize", i + 1);
        else if (harness->shape.args[i].sides[0])
            kiln_buffer_printf(reason, "argument %zu equals one of the sizes, so the kernel may take its size from it",
                               i + 1);
    }
    if (!reason->size && (variant->global[0] || !harness->over))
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
        if (arg->kind == CLKILN_ARG_MAT && arg->value.mat == s->view && (arg->flags & CLKILN_PTR_ONLY))
            return true;
    return false;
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
        else if (leader == KILN_NO_AXIS || (leader == KILN_SLICES && !harness->over->layout.is_3d))
            sides[axis] = was;
        else
            sides[axis] = resized(was, shape->sides[leader], leader);
        if (sides[axis] != was && (leader == KILN_COLS || axis == KILN_COLS))
            sides[axis] = round_up(sides[axis], unit);
    }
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
    clkiln_mat *mat = clkiln_mat_reshape(block, plan, error);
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
