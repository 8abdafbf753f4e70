/* Kernels, and launching them. */
#ifndef CLKILN_KERNEL_H
#define CLKILN_KERNEL_H

#include <clkiln/arg.h>
#include <clkiln/program.h>

CLKILN_BEGIN_DECLS

/* Locked inside: arguments travel with each launch, so threads share a kernel. A handle on which clkiln_kernel_set is
 * used is for one thread at a time; another handle on the same kernel costs next to nothing. */
typedef struct clkiln_kernel clkiln_kernel;

/* clkiln_program_new and clkiln_program_kernel_new in one. */
CLKILN_API clkiln_kernel *clkiln_kernel_new(clkiln_context *context, const char *name, clkiln_program_source *source,
                                            const char *options, clkiln_error **error);
CLKILN_API clkiln_kernel *clkiln_program_kernel_new(clkiln_program *program, const char *name, clkiln_error **error);
CLKILN_API clkiln_kernel *clkiln_kernel_ref(clkiln_kernel *kernel);
CLKILN_API void clkiln_kernel_unref(clkiln_kernel *kernel);

CLKILN_API const char *clkiln_kernel_name(const clkiln_kernel *kernel);
CLKILN_API clkiln_program *clkiln_kernel_program(const clkiln_kernel *kernel);
CLKILN_API size_t clkiln_kernel_param_count(const clkiln_kernel *kernel);

typedef struct clkiln_kernel_info {
    size_t max_work_group;         /* work-items, as the driver reports it; NVIDIA's accepts more than it reports */
    size_t work_group_multiple;    /* that the device prefers */
    size_t required_work_group[3]; /* zeros if the kernel requires none */
    uint64_t local_memory;         /* bytes that the kernel declares, arguments aside; PoCL 5.0 says 0 */
    uint64_t private_memory;
} clkiln_kernel_info;

CLKILN_API const clkiln_kernel_info *clkiln_kernel_get_info(const clkiln_kernel *kernel);

/* The grid is .over or .global. In each array x comes first, and unused dimensions are 0. */
typedef struct clkiln_launch_desc {
    size_t struct_size;
    /* Without any, those of clkiln_kernel_set are used. */
    const clkiln_arg *args;
    size_t arg_count;

    /* One work-item for each pixel of this matrix, times the wscale / iwscale that it has among the arguments. If the
     * kernel is given this matrix's rows and cols, the grid is rounded up to the work-group along each axis where the
     * kernel's source shows a guard, and a new size then compiles nothing. kernels.md says what counts as a guard. */
    clkiln_mat *over;
    /* With .over: the pixels that one work-item handles. A partial block at the edge gets a work-item too. */
    size_t per_item[3];
    /* Exactly this many work-items. */
    size_t global[3];
    /* Default: the size that the kernel requires, or else one of a small fixed set. If none of those divides a grid
     * that cannot be rounded, the driver chooses. One that is given and does not divide such a grid is refused, or
     * replaced if the grid is .over and the kernel's source shows that it cannot tell the difference. */
    size_t local[3];
    /* Added to each work-item's global ID. Not with .over: use a view. */
    size_t offset[3];

    clkiln_event *const *wait; /* the queue waits for these first */
    size_t wait_count;
    clkiln_event **event; /* receives a reference to the launch's event */
} clkiln_launch_desc;
#define CLKILN_LAUNCH(...) CLKILN_DESC(clkiln_launch_desc, __VA_ARGS__)

/* Queues the kernel and returns at once. */
CLKILN_API clkiln_status clkiln_launch(clkiln_queue *queue, clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                       clkiln_error **error);

/* Sets the argument that starts at a parameter, for every later launch of this handle that brings none. The handle
 * keeps a copy, and a reference to a matrix. Returns the index of the parameter after it, or -1 on an error. */
CLKILN_API int clkiln_kernel_set(clkiln_kernel *kernel, int index, const clkiln_arg *arg, clkiln_error **error);

/* clkiln_kernel_set for anything that CLKILN_ARG takes. */
#define CLKILN_KERNEL_SET(kernel, index, x, error) \
    clkiln_kernel_set(kernel, index, (const clkiln_arg[]){CLKILN_ARG(x)}, error)

CLKILN_END_DECLS
#endif
