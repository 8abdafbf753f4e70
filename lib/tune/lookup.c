/* Looking up the winner for an application's launch. */
#include "tune/builtin.h"

#include "context/capture-request.h"
#include "device/opencl.h"
#include "kernel/kernel.h"
#include "tune/winners.h"

#include <stdlib.h>

static bool has_grid(const clkiln_launch_desc *launch)
{
    return launch->global[0] || launch->global[1] || launch->global[2];
}

/* Returns false if no winner can serve the launch. */
static bool read_launch(const clkiln_launch_desc *launch, size_t arg_size, kiln_launch_shape *shape,
                        clkiln_error **error)
{
    clkiln_launch_desc ours;
    void *args = NULL;
    bool is_read =
        kiln_desc_read(&ours, sizeof ours, launch, "clkiln_winner_options", error) == CLKILN_OK &&
        (arg_size == sizeof *ours.args || kiln_array_read(&ours.args, ours.arg_count, sizeof *ours.args, arg_size,
                                                          &args, "clkiln_winner_options", error) == CLKILN_OK);
    if (is_read)
        kiln_shape_of_launch(&ours, shape);
    free(args);
    /* No winner is stored for a global offset, and clkiln_launch refuses a launch with two grids. */
    return is_read && !ours.offset[0] && !ours.offset[1] && !ours.offset[2] &&
           has_grid(launch) + (ours.over != NULL) + (ours.at_least[0] != 0) < 2;
}

/* The options to build with, or NULL. It leaves launch alone, and winner->options must not be used afterwards. */
static char *look_up(clkiln_context *context, const char *name, clkiln_program_source *source, const char *options,
                     const clkiln_launch_desc *launch, size_t arg_size, bool is_builtin, kiln_winner *winner,
                     clkiln_error **error)
{
    kiln_launch_shape shape;
    if (kiln_stuck(error) || !read_launch(launch, arg_size, &shape, error))
        return NULL;
    clkiln_error *trouble = NULL;
    kiln_winners winners = kiln_winners_of(context, name, source, options, &trouble);
    winners.is_builtin = is_builtin;
    char *all = NULL;
    if (kiln_forward(error, trouble) == CLKILN_OK &&
        kiln_winners_find(&winners, &shape, has_grid(launch) ? launch->global : NULL, winner, error)) {
        kiln_winners_record(&winners, winner);
        all = kiln_format("%s %.*s", options ? options : "", KILN_SHOW(winner->options));
        if (!all)
            kiln_raise_memory(error);
        else if (!is_builtin)
            kiln_capture_request_note_winner(context->capture, name, all, options, launch);
    }
    kiln_buffer_free(&winners.file);
    return all;
}

static void use_grid(const kiln_winner *winner, clkiln_launch_desc *launch)
{
    memcpy(launch->per_item, winner->per_item, sizeof launch->per_item);
    memcpy(launch->local, winner->local, sizeof launch->local);
    memcpy(launch->global, winner->global, sizeof launch->global);
    launch->over = winner->global[0] ? NULL : launch->over;
}

#define NEEDS "a context, a name, a source and a launch's descriptor"

static bool is_writable(const clkiln_launch_desc *launch)
{
    return launch && launch->struct_size >= offsetof(clkiln_launch_desc, offset);
}

char *clkiln_winner_options_sized(clkiln_context *context, const char *name, clkiln_program_source *source,
                                  const char *options, clkiln_launch_desc *launch, size_t arg_size,
                                  clkiln_error **error)
{
    if (KILN_ENTER_CL(error, context && name && source && is_writable(launch), NEEDS) != CLKILN_OK)
        return NULL;
    kiln_winner winner;
    char *all = look_up(context, name, source, options, launch, arg_size, false, &winner, error);
    if (all)
        use_grid(&winner, launch);
    return all;
}

char *kiln_builtin_winner_options(clkiln_context *context, const char *name, clkiln_program_source *source,
                                  const char *options, clkiln_launch_desc *launch, clkiln_error **error)
{
    kiln_winner winner;
    char *all = look_up(context, name, source, options, launch, sizeof(clkiln_arg), true, &winner, error);
    if (all)
        use_grid(&winner, launch);
    return all;
}

static clkiln_status check_launch(const void *restriction, const clkiln_launch_desc *launch, clkiln_error **error)
{
    const kiln_winner *winner = restriction;
    /* Without a grid nothing is launched. */
    if (!launch->over && !has_grid(launch) && !launch->at_least[0])
        return CLKILN_OK;
    kiln_launch_shape shape;
    kiln_shape_of_launch(launch, &shape);
    size_t missing = kiln_shape_difference(&winner->swept, &shape) & ~(winner->passed | KILN_DISTANT);
    if (!missing)
        return CLKILN_OK;
    const char *kind = clkiln_shape_kind_name((clkiln_shape_kind)__builtin_ctzl(missing));
    return KILN_FAIL(
        error, CLKILN_ERROR_INVALID,
        "this kernel is the winner of a sweep that has not shown it to be right on %s shapes, such as this "
        "launch's; call clkiln_kernel_new_tuned with this launch to get a kernel for it",
        kind ? kind : "other");
}

/* An application keeps the kernel, and may launch it on a shape that it did not ask for. */
static clkiln_kernel *restrict_to_passed(clkiln_kernel *kernel, const kiln_winner *winner, clkiln_error **error)
{
    if (!kernel || winner->passed == KILN_ALL_SHAPES)
        return kernel;
    kernel->restriction = malloc(sizeof *winner);
    if (!kernel->restriction) {
        kiln_raise_memory(error);
        clkiln_kernel_unref(kernel);
        return NULL;
    }
    memcpy(kernel->restriction, winner, sizeof *winner);
    kernel->check_launch = check_launch;
    return kernel;
}

clkiln_kernel *clkiln_kernel_new_tuned_sized(clkiln_context *context, const char *name, clkiln_program_source *source,
                                             const char *options, clkiln_launch_desc *launch, bool *is_tuned,
                                             size_t arg_size, clkiln_error **error)
{
    if (is_tuned)
        *is_tuned = false;
    if (KILN_ENTER_CL(error, context && name && source && is_writable(launch), NEEDS) != CLKILN_OK)
        return NULL;
    kiln_winner winner;
    clkiln_error *trouble = NULL;
    char *tuned = look_up(context, name, source, options, launch, arg_size, false, &winner, &trouble);
    clkiln_kernel *kernel = clkiln_kernel_new(context, name, source, tuned ? tuned : options, &trouble);
    if (tuned)
        kernel = restrict_to_passed(kernel, &winner, &trouble);
    if (kernel && tuned)
        use_grid(&winner, launch);
    if (is_tuned)
        *is_tuned = kernel && tuned;
    free(tuned);
    kiln_forward(error, trouble);
    return kernel;
}
