#include "kernel/kernel.h"

#include "kernel/guard.h"
#include "program/program.h"

#include <stdlib.h>

clkiln_kernel *clkiln_program_kernel_new(clkiln_program *program, const char *name, clkiln_error **error)
{
    if (KILN_ENTER_CL(error, program && name, "a program and a name") != CLKILN_OK)
        return NULL;
    const kiln_use *use = &program->use;
    const kiln_signature *signature = kiln_signatures_find(
        &use->build->signatures, name, use->unit ? kiln_unit_title(use->unit) : "the program", error);
    kiln_entry_point *point;
    if (!signature || kiln_entry_point_get(use->build, signature, &point, error) != CLKILN_OK ||
        kiln_guard_read_ahead(point, error) != CLKILN_OK)
        return NULL;
    clkiln_kernel *kernel = kiln_allocated(malloc(sizeof *kernel), error);
    if (kernel)
        *kernel = (clkiln_kernel){.refs = 1, .program = clkiln_program_ref(program), .point = point};
    return kernel;
}

clkiln_kernel *clkiln_kernel_new(clkiln_context *context, const char *name, clkiln_program_source *source,
                                 const char *options, clkiln_error **error)
{
    if (KILN_ENTER_CL(error, context && name && source, "a context, a name and a source") != CLKILN_OK)
        return NULL;
    clkiln_program *program = clkiln_program_new(context, source, options, error);
    clkiln_kernel *kernel = program ? clkiln_program_kernel_new(program, name, error) : NULL;
    clkiln_program_unref(program);
    return kernel;
}

clkiln_kernel *clkiln_kernel_ref(clkiln_kernel *kernel)
{
    return KILN_REF(kernel);
}

void clkiln_kernel_unref(clkiln_kernel *kernel)
{
    if (!kernel || kiln_forked() || !kiln_unref(&kernel->refs))
        return;
    kiln_stored_args_free(kernel);
    clkiln_program_unref(kernel->program);
    free(kernel->restriction);
    free(kernel);
}

const char *clkiln_kernel_name(const clkiln_kernel *kernel)
{
    return kernel ? kernel->point->signature->name : NULL;
}

clkiln_program *clkiln_kernel_program(const clkiln_kernel *kernel)
{
    return kernel ? kernel->program : NULL;
}

size_t clkiln_kernel_param_count(const clkiln_kernel *kernel)
{
    return kernel ? kernel->point->signature->param_count : 0;
}

const clkiln_kernel_info *clkiln_kernel_get_info(const clkiln_kernel *kernel)
{
    return kernel ? &kernel->point->info : NULL;
}
