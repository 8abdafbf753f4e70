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

/* Only a driver that does not compile for each work-group gets one that follows the grid's shape. */
static group at_least_group(const clkiln_device *device, const kiln_signature *signature, const kiln_grid *grid)
{
    const group *groups = groups_of(device);
    if (!grid->has_height)
        return shrink_to_fit(device, signature, groups[0].y > 1 ? line_group : groups[0]);
    return device->driver->holds ? shrink_to_fit(device, signature, groups[0])
                                 : rounded_group(device, signature, grid->global);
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

static size_t count_blocks(size_t size, size_t block)
{
    return block > 1 ? size / block + (size % block != 0) : size;
}

/* Whether the kernel is given the matrix's size. */
static bool cover_matrix(const clkiln_launch_desc *desc, kiln_grid *grid)
{
    const clkiln_arg *found = NULL;
    bool sized = false;
    for (const clkiln_arg *arg = desc->args; !sized && arg < desc->args + desc->arg_count; arg++) {
        if (arg->kind != CLKILN_ARG_MAT || arg->value.mat != desc->over)
            continue;
        sized = !(arg->flags & (CLKILN_NO_SIZE | CLKILN_PTR_ONLY)) && !kiln_passes_array(arg);
        found = sized || !found ? arg : found;
    }
    const kiln_layout *layout = &desc->over->layout;
    const size_t pixels[3] = {found ? (size_t)kiln_scaled_cols(found) : layout->cols, layout->rows, layout->slices};
    grid->dims = layout->is_3d ? 3 : 2;
    for (unsigned axis = 0; axis < 3; axis++) {
        grid->global[axis] = count_blocks(pixels[axis], desc->per_item[axis]);
        grid->is_empty |= pixels[axis] == 0;
    }
    return sized;
}

static bool has_empty_argument(const clkiln_launch_desc *desc)
{
    for (size_t i = 0; i < desc->arg_count; i++)
        if (desc->args[i].kind == CLKILN_ARG_MAT && desc->args[i].value.mat && !desc->args[i].value.mat->layout.span)
            return true;
    return false;
}

/* From .global or .at_least. */
static clkiln_status take_sizes(const kiln_signature *signature, const clkiln_launch_desc *desc, kiln_grid *grid,
                                clkiln_error **error)
{
    const size_t *global = grid->is_at_least ? desc->at_least : desc->global;
    if (!any(global) && has_empty_argument(desc)) {
        grid->is_empty = true;
        return CLKILN_OK;
    }
    if (!global[0] || (!global[1] && global[2] && !grid->is_at_least))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "kernel %s: a launch needs .over or a .global with no zero before a size, or an .at_least "
                         "that does not start with zero, and %s is {%zu, %zu, %zu}",
                         signature->name, grid->is_at_least ? ".at_least" : ".global", global[0], global[1], global[2]);
    if (any(desc->per_item) && !grid->is_at_least)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "kernel %s: .per_item can be used only with .over or .at_least, not with .global",
                         signature->name);
    grid->dims = global[2] ? 3 : global[1] ? 2 : 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        grid->global[axis] = global[axis] ? global[axis] : 1;
        if (grid->global[axis] > SIZE_MAX / 2 || desc->offset[axis] > SIZE_MAX / 2)
            return KILN_FAIL(error, CLKILN_ERROR_LIMIT,
                             "kernel %s: the grid or its offset along %c is too large; is it negative?",
                             signature->name, "xyz"[axis]);
        grid->global[axis] = count_blocks(grid->global[axis], desc->per_item[axis]);
        if (desc->offset[axis] && axis >= grid->dims)
            grid->dims = axis + 1;
    }
    grid->shape.has_offset = any(desc->offset);
    return CLKILN_OK;
}

/* A kernel does not check its position along a dimension that .at_least leaves out. */
static clkiln_status check_used_axes(const kiln_signature *signature, const clkiln_launch_desc *desc,
                                     const kiln_grid *grid, clkiln_error **error)
{
    const size_t *local = grid->shape.local;
    for (unsigned axis = 1; axis < 3; axis++)
        if (!desc->at_least[axis] && (local[axis] > 1 || desc->offset[axis]))
            return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                             "kernel %s: .at_least has no size along %c, but the %s has %zu there", signature->name,
                             "xyz"[axis], local[axis] > 1 ? "work-group" : "offset",
                             local[axis] > 1 ? local[axis] : desc->offset[axis]);
    return CLKILN_OK;
}

clkiln_status kiln_grid_plan(const clkiln_device *device, const kiln_signature *signature,
                             const clkiln_launch_desc *desc, kiln_grid *grid, clkiln_error **error)
{
    *grid = (kiln_grid){.is_at_least = any(desc->at_least), .has_height = desc->at_least[1] != 0};
    if (grid->is_at_least && (desc->over || any(desc->global)))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "kernel %s: a launch that has .at_least may have neither .over nor .global", signature->name);
    if (desc->over && (any(desc->global) || any(desc->offset)))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "kernel %s: a launch that has .over may have neither .global nor .offset", signature->name);
    grid->may_round = desc->over && cover_matrix(desc, grid);
    clkiln_status status = desc->over ? CLKILN_OK : take_sizes(signature, desc, grid, error);
    if (status == CLKILN_OK)
        status = requested_group(device, signature, desc->local, grid->shape.local, error);
    return status == CLKILN_OK && grid->is_at_least ? check_used_axes(signature, desc, grid, error) : status;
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
                         "a grid is rounded up only under .over, when the kernel is given that matrix's rows and cols, "
                         "or if you give it as .at_least");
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
        grid->may_round ? ". If more work-items are safe, give the grid as .at_least" : "");
    kiln_buffer_free(&why);
    return CLKILN_ERROR_INVALID;
}

static void round_up(kiln_grid *grid, unsigned axes)
{
    const size_t *local = grid->shape.local;
    for (unsigned axis = 0; axes >> axis; axis++)
        if (axes >> axis & 1)
            grid->global[axis] += local[axis] - grid->global[axis] % local[axis];
}

static bool is_large(const clkiln_device *device, const size_t global[3])
{
    size_t large = device->driver->large_grid;
    return large && (global[0] >= large || global[1] >= large || global[2] >= large);
}

/* PoCL compiles once for small grids and again for large ones, but runs a small grid on the code for large ones if it
 * has loaded that. So the first launch of a short line is made long, if the added work-items are known to do nothing.
 */
static clkiln_status use_large_code(kiln_entry_point *point, kiln_grid *grid, clkiln_error **error)
{
    kiln_shape large = grid->shape;
    large.is_large = true;
    for (size_t i = 0; i < point->shape_count; i++) {
        if (memcmp(&point->shapes[i], &large, sizeof large) == 0) {
            grid->shape = large;
            return CLKILN_OK;
        }
    }
    if (!point->guard && kiln_guard_read(point, error) != CLKILN_OK)
        return CLKILN_ERROR_MEMORY;
    if (!point->guard->sees_work_group && kiln_guard_stops(point, 0, grid->global[0])) {
        grid->shape = large;
        grid->later_width = grid->global[0];
        grid->global[0] = point->build->context->device->driver->large_grid;
        round_up(grid, indivisible_axes(grid->global, large.local));
    }
    return CLKILN_OK;
}

static clkiln_status fit_at_least(kiln_entry_point *point, kiln_grid *grid, clkiln_error **error)
{
    const clkiln_device *device = point->build->context->device;
    if (!grid->shape.local[0])
        use(grid->shape.local, at_least_group(device, point->signature, grid));
    round_up(grid, indivisible_axes(grid->global, grid->shape.local));
    grid->shape.is_large = is_large(device, grid->global);
    bool is_short_line =
        device->driver->large_grid && !grid->shape.is_large && grid->dims == 1 && !grid->shape.has_offset;
    return is_short_line ? use_large_code(point, grid, error) : CLKILN_OK;
}

clkiln_status kiln_grid_fit(kiln_entry_point *point, kiln_grid *grid, clkiln_error **error)
{
    if (grid->is_at_least)
        return fit_at_least(point, grid, error);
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
    round_up(grid, indivisible);
    if (!local[0])
        memcpy(grid->shape.global, global, sizeof grid->global);
    grid->shape.is_large = is_large(device, global);
    return CLKILN_OK;
}
