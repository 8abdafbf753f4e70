/* What a kernel takes, and what the compiler made of it. docs/inspecting.md says what each driver can tell. The answers
 * are the same whether the program was compiled or came from a cache. */
#ifndef CLKILN_INSPECT_H
#define CLKILN_INSPECT_H

#include <clkiln/kernel.h>

CLKILN_BEGIN_DECLS

/* The texts are "" where the driver does not tell, as for a caller's binary. */
typedef struct clkiln_parameter {
    size_t struct_size;
    const char *declaration; /* "global const float4 *x" */
    const char *name;
    const char *type;          /* without qualifiers: "float4*", "int", "image2d_t" */
    const char *address_space; /* "global", "constant", "local" or "private" */
} clkiln_parameter;

/* index must be less than clkiln_kernel_param_count. Free the result with clkiln_free. */
CLKILN_API clkiln_parameter *clkiln_kernel_parameter(const clkiln_kernel *kernel, size_t index, clkiln_error **error);

typedef enum clkiln_resource {
    CLKILN_RESOURCE_MAX_WORK_GROUP, /* as in clkiln_kernel_info; it is always known */
    CLKILN_RESOURCE_LOCAL_MEMORY,   /* bytes for a work-group, without those of its `local` arguments */
    CLKILN_RESOURCE_PRIVATE_MEMORY, /* bytes for a work-item that are not in registers, spills included */
    CLKILN_RESOURCE_REGISTERS,      /* for a work-item; on AMD's GPUs, the vector registers */
    CLKILN_RESOURCE_SPILLS,         /* bytes that the code stores to memory for lack of registers */
    CLKILN_RESOURCE_SPILL_LOADS,    /* bytes that it loads back */
} clkiln_resource;

/* The length of an array that is indexed by clkiln_resource. It leaves room for later versions. */
#define CLKILN_MAX_RESOURCES 12
#define CLKILN_RESOURCE_UNKNOWN (-1)

/* Returns "max_work_group", "local_memory" and so on, or NULL for a value that is not a resource. */
CLKILN_API const char *clkiln_resource_name(clkiln_resource resource);

/* Fills the array, with CLKILN_RESOURCE_UNKNOWN for what the driver cannot tell. NVIDIA's driver tells only while it
 * compiles, and not when its own cache answers. Then this call compiles once, and the cache entry keeps the answer. */
CLKILN_API clkiln_status clkiln_kernel_resources(const clkiln_kernel *kernel, int64_t resources[CLKILN_MAX_RESOURCES],
                                                 clkiln_error **error);

/* The assembly of the kernel with this name, or of all the kernels if name is NULL. Free it with clkiln_free.
 *
 * It may compile, since a cache entry need not hold code that can be shown. On NVIDIA's driver the text is PTX. Machine
 * code is disassembled by running objdump, or llvm-objdump for AMD's GPUs, from $PATH. The call fails with
 * CLKILN_ERROR_UNSUPPORTED if that program is missing, or if the driver gives no such code. */
CLKILN_API char *clkiln_program_assembly(const clkiln_program *program, const char *name, clkiln_error **error);

CLKILN_END_DECLS
#endif
