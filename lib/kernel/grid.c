/* Some drivers compile a kernel again for each work-group, so the automatic one comes from a small set, and for a grid
 * that can be rounded it hardly depends on the size. */
#include "kernel/grid.h"

#include "kernel/bind.h"
#include "kernel/guard.h"

#include <inttypes.h>

enum {
    /* Under this length, what a work-group wastes on a thin grid is not worth another compile. */
    LONG_GRID = 4096,
    NARROW_GRID = 8
};

typedef struct group {
    size_t x, y;
} group;

/* The first is for images. A GPU gains from neighbouring rows in its cache; a CPU from long runs along a row. */
static const group gpu_groups[] = {{64, 4}, {256, 1}, {16, 16}, {64, 1}, {8, 8}, {4, 64}};
static const group cpu_groups[] = {{128, 1}, {64, 1}, {32, 1}, {16, 4}, {8, 8}, {4, 64}};
static const group line_group = {256, 1}, narrow_group = {4, 64};

static uint64_t axis_limit(const clkiln_device *device, unsigned axis)
{
    return kiln_device_value(device, (clkiln_property)(CLKILN_PROPERTY_MAX_WORK_ITEMS_X + axis));
}

static group shrink_to_fit(const clkiln_device *device, const kiln_signature *signature, group g)
{
    while (g.y > 1 && (g.x * g.y > signature->work_group_limit || g.y > axis_limit(device, 1)))
        g.y /= 2;
    while (g.x > 1 && (g.x * g.y > signature->work_group_limit || g.x > axis_limit(device, 0)))
        g.x /= 2;
    return g;
}

static const group *groups_of(const clkiln_device *device)
{
    return device->type == CLKILN_DEVICE_CPU ? cpu_groups : gpu_groups;
}

static void use(size_t local[3], group g)
{
    local[0] = g.x;
    local[1] = g.y;
    local[2] = 1;
}

static group rounded_group(const clkiln_device *device, const kiln_signature *signature, const size_t global[3])
{
    const group *groups = groups_of(device);
    bool is_line = global[1] < groups[0].y && global[0] >= LONG_GRID;
    bool is_narrow = global[0] <= NARROW_GRID && global[1] >= LONG_GRID;
    return shrink_to_fit(device, signature, is_line ? line_group : is_narrow ? narrow_group : groups[0]);
}

static bool any(const size_t sizes[3])
{
    return sizes[0] || sizes[1] || sizes[2];
}

/* The work-group that the caller or the kernel asks for, or zeros. */
static clkiln_status requested_group(const clkiln_device *device, const kiln_signature *signature,
                                     const size_t given[3], size_t local[3], clkiln_error **error)
{
    const size_t *required = signature->required;
    bool is_given = any(given);
    for (unsigned axis = 0; axis < 3; axis++)
        local[axis] = !is_given ? required[axis] : given[axis] ? given[axis] : 1;
    if (!is_given)
        return CLKILN_OK;
    if (required[0] && memcmp(local, required, 3 * sizeof *local) != 0)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "kernel %s requires the work-group %zux%zux%zu, and is given %zux%zux%zu; leave .local out",
                         signature->name, required[0], required[1], required[2], local[0], local[1], local[2]);
    for (unsigned axis = 0; axis < 3; axis++)
        if (local[axis] > axis_limit(device, axis))
            return KILN_FAIL(error, CLKILN_ERROR_LIMIT,
                             "kernel %s: a work-group on %s is at most %" PRIu64 " along %c, not %zu", signature->name,
                             clkiln_device_name(device), axis_limit(device, axis), "xyz"[axis], local[axis]);
    uint64_t limit = device->driver->understates_work_group ? kiln_device_value(device, CLKILN_PROPERTY_MAX_WORK_GROUP)
                                                            : signature->work_group_limit;
    if (local[0] * local[1] * local[2] > limit)
        return KILN_FAIL(
            error, CLKILN_ERROR_LIMIT,
            "kernel %s: the work-group %zux%zux%zu has %zu work-items, and on %s this kernel takes at most %" PRIu64,
            signature->name, local[0], local[1], local[2], local[0] * local[1] * local[2], clkiln_device_name(device),
            limit);
    return CLKILN_OK;
}

clkiln_status kiln_image_work_group(const clkiln_device *device, const kiln_signature *signature, const size_t local[3],
                                    size_t chosen[3], clkiln_error **error)
{
    clkiln_status status = requested_group(device, signature, local, chosen, error);
    if (status == CLKILN_OK && !chosen[0])
        use(chosen, shrink_to_fit(device, signature, groups_of(device)[0]));
    return status;
}

/* Whether the kernel is given the matrix's size. */
static bool cover_matrix(const clkiln_launch_desc *desc, kiln_grid *grid)
{
    const clkiln_arg *found = NULL;
    bool sized = false;
    for (const clkiln_arg *arg = desc->args; !sized && arg < desc->args + desc->arg_count; arg++) {
        if (arg->kind != CLKILN_ARG_MAT || arg->value.mat != desc->over)
            continue;
        sized = !(arg->flags & (CLKILN_NO_SIZE | CLKILN_PTR_ONLY));
        found = sized || !found ? arg : found;
    }
    const kiln_layout *layout = &desc->over->layout;
    const size_t pixels[3] = {found ? (size_t)kiln_scaled_cols(found) : layout->cols, layout->rows, layout->slices};
    grid->dims = layout->is_3d ? 3 : 2;
    for (unsigned axis = 0; axis < 3; axis++) {
        size_t block = desc->per_item[axis];
        grid->global[axis] = block > 1 ? pixels[axis] / block + (pixels[axis] % block != 0) : pixels[axis];
        grid->is_empty |= pixels[axis] == 0;
    }
    return sized;
}

static clkiln_status take_exact(const kiln_signature *signature, const clkiln_launch_desc *desc, kiln_grid *grid,
                                clkiln_error **error)
{
    const size_t *global = desc->global;
    if (!global[0] || (!global[1] && global[2]))
        return KILN_FAIL(
            error, CLKILN_ERROR_INVALID,
            "kernel %s: a launch needs .over or a .global with no zero before a size, and .global is {%zu, %zu, %zu}",
            signature->name, global[0], global[1], global[2]);
    if (any(desc->per_item))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "kernel %s: .per_item can be used only with .over, not with .global", signature->name);
    grid->dims = global[2] ? 3 : global[1] ? 2 : 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        grid->global[axis] = global[axis] ? global[axis] : 1;
        if (grid->global[axis] > SIZE_MAX / 2 || desc->offset[axis] > SIZE_MAX / 2)
            return KILN_FAIL(error, CLKILN_ERROR_LIMIT,
                             "kernel %s: the grid or its offset along %c is too large; is it negative?",
                             signature->name, "xyz"[axis]);
        if (desc->offset[axis] && axis >= grid->dims)
            grid->dims = axis + 1;
    }
    grid->shape.has_offset = any(desc->offset);
    return CLKILN_OK;
}

clkiln_status kiln_grid_plan(const clkiln_device *device, const kiln_signature *signature,
                             const clkiln_launch_desc *desc, kiln_grid *grid, clkiln_error **error)
{
    *grid = (kiln_grid){0};
    if (desc->over && (any(desc->global) || any(desc->offset)))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "kernel %s: a launch that has .over may have neither .global nor .offset", signature->name);
    grid->may_round = desc->over && cover_matrix(desc, grid);
    clkiln_status status = desc->over ? CLKILN_OK : take_exact(signature, desc, grid, error);
    return status == CLKILN_OK ? requested_group(device, signature, desc->local, grid->shape.local, error) : status;
}

/* A bit for each axis along which the work-group does not divide the grid. */
static unsigned indivisible_axes(const size_t global[3], const size_t local[3])
{
    unsigned axes = 0;
    for (unsigned axis = 0; axis < 3; axis++)
        axes |= (unsigned)(local[axis] > 1 && global[axis] % local[axis]) << axis;
    return axes;
}

/* Those of the axes along which the grid cannot be rounded. */
static unsigned unguarded(const kiln_entry_point *point, const kiln_grid *grid, unsigned axes)
{
    for (unsigned axis = 0; grid->may_round && axis < grid->dims; axis++)
        if ((axes >> axis & 1) && kiln_guard_stops(point, axis, grid->global[axis]))
            axes &= ~(1U << axis);
    return axes;
}

/* The first of the small set that needs no rounding beyond what the guard allows, or else zeros. */
static void pick_dividing(const kiln_entry_point *point, kiln_grid *grid)
{
    const clkiln_device *device = point->build->context->device;
    unsigned exact = unguarded(point, grid, 3);
    for (size_t i = 0; i < KILN_COUNT(gpu_groups); i++) {
        group g = shrink_to_fit(device, point->signature, groups_of(device)[i]);
        if (!((exact & 1) && (grid->global[0] & (g.x - 1))) && !((exact & 2) && (grid->global[1] & (g.y - 1)))) {
            use(grid->shape.local, g);
            return;
        }
    }
    memset(grid->shape.local, 0, sizeof grid->shape.local);
}

static clkiln_status fail_indivisible(const kiln_entry_point *point, const kiln_grid *grid, unsigned axis,
                                      clkiln_error **error)
{
    const size_t *local = grid->shape.local, *global = grid->global;
    kiln_buffer why = {0};
    if (!grid->may_round || axis >= grid->dims)
        kiln_buffer_puts(&why,
                         "a grid is rounded up only under .over, when the kernel is given that matrix's rows and cols");
    else if (point->guard->unread)
        kiln_buffer_printf(&why, "it is not rounded up, because the kernel's guard could not be read: %s",
                           point->guard->unread);
    else
        kiln_buffer_printf(
            &why,
            "it is not rounded up, because no guard was found that stops the added work-items along %c. "
            "Compare the position with %s before each access to global memory, and let every work-item "
            "reach each barrier",
            "xyz" [axis], (const char *[]) { "cols", "rows", "slices" }[axis]);
    kiln_raise(
        error, CLKILN_ERROR_INVALID, "kernel %s: the work-group %zux%zux%zu does not divide the grid %zux%zux%zu; %s%s",
        point->signature->name, local[0], local[1], local[2], global[0], global[1], global[2], kiln_buffer_text(&why),
        grid->may_round ? ". If more work-items are safe, give a .global that the work-group divides" : "");
    kiln_buffer_free(&why);
    return CLKILN_ERROR_INVALID;
}

clkiln_status kiln_grid_fit(kiln_entry_point *point, kiln_grid *grid, clkiln_error **error)
{
    const clkiln_device *device = point->build->context->device;
    size_t *local = grid->shape.local, *global = grid->global;
    bool is_requested = local[0];
    if (!is_requested && grid->may_round)
        use(local, rounded_group(device, point->signature, global));
    unsigned indivisible = indivisible_axes(global, local);
    if (indivisible && grid->may_round && !point->guard && kiln_guard_read(point, error) != CLKILN_OK)
        return CLKILN_ERROR_MEMORY;
    unsigned unsafe = indivisible ? unguarded(point, grid, indivisible) : 0;
    /* A kernel that cannot tell its work-group gives the same results in another. */
    if (unsafe && is_requested && (!grid->may_round || point->guard->sees_work_group))
        return fail_indivisible(point, grid, (unsigned)__builtin_ctz(unsafe), error);
    if (unsafe || !local[0]) {
        pick_dividing(point, grid);
        indivisible = grid->may_round ? indivisible_axes(global, local) : 0;
    }
    for (unsigned axis = 0; indivisible >> axis; axis++)
        if (indivisible >> axis & 1)
            global[axis] += local[axis] - global[axis] % local[axis];
    if (!local[0])
        memcpy(grid->shape.global, global, sizeof grid->global);
    size_t large = device->driver->large_grid;
    grid->shape.is_large = large && (global[0] >= large || global[1] >= large || global[2] >= large);
    return CLKILN_OK;
}
