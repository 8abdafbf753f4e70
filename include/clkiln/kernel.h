/* Kernels, and launching them. */
#ifndef CLKILN_KERNEL_H
#define CLKILN_KERNEL_H

#include <clkiln/arg.h>
#include <clkiln/program.h>

CLKILN_BEGIN_DECLS

/* Locked internally. Each launch brings its own arguments, so threads can share a kernel. But a handle on which
 * clkiln_kernel_set is used must be used by one thread at a time. Another handle on the same kernel is very cheap. */
typedef struct clkiln_kernel clkiln_kernel;

/* Does clkiln_program_new, which may compile, and then clkiln_program_kernel_new. */
CLKILN_API clkiln_kernel *clkiln_kernel_new(clkiln_context *context, const char *name, clkiln_program_source *source,
                                            const char *options, clkiln_error **error);
/* Compiles only if the driver refuses a cached binary this late. */
CLKILN_API clkiln_kernel *clkiln_program_kernel_new(clkiln_program *program, const char *name, clkiln_error **error);
CLKILN_API clkiln_kernel *clkiln_kernel_ref(clkiln_kernel *kernel);
/* Never compiles. */
CLKILN_API void clkiln_kernel_unref(clkiln_kernel *kernel);

CLKILN_API const char *clkiln_kernel_name(const clkiln_kernel *kernel);
CLKILN_API clkiln_program *clkiln_kernel_program(const clkiln_kernel *kernel);
CLKILN_API size_t clkiln_kernel_param_count(const clkiln_kernel *kernel);

typedef struct clkiln_kernel_info {
    size_t struct_size;
    size_t max_work_group;         /* in work-items, as reported; NVIDIA's driver accepts more than it reports */
    size_t work_group_multiple;    /* the device prefers work-groups that are a multiple of this */
    size_t required_work_group[3]; /* zeros if the kernel requires none */
    uint64_t local_memory;         /* bytes that it declares, without its arguments; PoCL 5.0 and 6.0 report 0 */
    uint64_t private_memory;
} clkiln_kernel_info;

CLKILN_API const clkiln_kernel_info *clkiln_kernel_get_info(const clkiln_kernel *kernel);

/* Give the grid as one of .over, .at_least and .global. In each array x comes first, and unused dimensions are 0. */
typedef struct clkiln_launch_desc {
    size_t struct_size;
    /* If there are no arguments, those that were given to clkiln_kernel_set are used. */
    const clkiln_arg *args;
    size_t arg_count;

    /* The grid has one work-item for each pixel of this matrix, with the columns scaled by the wscale / iwscale that it
     * has as an argument. If the kernel is given this matrix's rows and cols, the grid is rounded up to a multiple of
     * the work-group along each axis where the kernel has a bounds check, and a new shape then compiles nothing.
     * docs/kernels.md says which checks count. */
    clkiln_mat *over;
    /* With .over or .at_least: how much of that one work-item handles. A partial block at the edge gets one too. */
    size_t per_item[3];
    /* Exactly this many work-items. */
    size_t global[3];
    /* The work-group. The default is the size that the kernel requires, or else one from a small fixed set. If the grid
     * cannot be rounded and none of those divides it, the driver chooses. A given size that does not divide such a grid
     * is refused, unless the grid is .over and the kernel does not use its work-group. Then it is replaced. */
    size_t local[3];
    /* Added to each work-item's global ID. With .over, use a view instead. */
    size_t offset[3];

    clkiln_event *const *wait; /* the queue waits for these first */
    size_t wait_count;
    clkiln_event **event; /* receives a reference to the launch's event */

    /* At least this many work-items. Each dimension that is not 0 is rounded up to a multiple of the work-group, so the
     * kernel must check its position, as in `if (i < n)`. The default work-group does not follow the size, so a new
     * size compiles nothing; docs/arrays.md has the details for PoCL. If the grid is all zeros and one of the arguments
     * is an empty matrix, nothing is launched. */
    size_t at_least[3];
} clkiln_launch_desc;
#define CLKILN_LAUNCH(...) CLKILN_DESC(clkiln_launch_desc, __VA_ARGS__)

/* Queues the kernel and returns at once. Some drivers, such as PoCL, compile at the first launch with each work-group
 * size, unless the cache entry already holds that code. */
CLKILN_API clkiln_status clkiln_launch_sized(clkiln_queue *queue, clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                             size_t arg_size, clkiln_error **error);
static inline clkiln_status clkiln_launch(clkiln_queue *queue, clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                          clkiln_error **error)
{
    return clkiln_launch_sized(queue, kernel, desc, sizeof(clkiln_arg), error);
}

/* Sets the argument that starts at the parameter with this index, for every later launch of this handle that has no
 * arguments of its own. The handle keeps a copy of the argument, and a reference if it is a matrix. Returns the index
 * of the next parameter, or -1 after an error. */
CLKILN_API int clkiln_kernel_set_sized(clkiln_kernel *kernel, int index, const clkiln_arg *arg, size_t arg_size,
                                       clkiln_error **error);
static inline int clkiln_kernel_set(clkiln_kernel *kernel, int index, const clkiln_arg *arg, clkiln_error **error)
{
    return clkiln_kernel_set_sized(kernel, index, arg, sizeof(clkiln_arg), error);
}

/* clkiln_kernel_set for any value that CLKILN_ARG accepts. */
#define CLKILN_KERNEL_SET(kernel, index, x, error) \
    clkiln_kernel_set(kernel, index, (const clkiln_arg[]){CLKILN_ARG(x)}, error)

CLKILN_END_DECLS
#endif
