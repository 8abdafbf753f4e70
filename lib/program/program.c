#include "program/program.h"

#include "program/compiler.h"
#include "program/record.h"

#include <stdlib.h>

clkiln_program *kiln_program_make(kiln_use use, clkiln_error **error)
{
    clkiln_program *program = malloc(sizeof *program);
    char *log = *use.build->log ? kiln_log_show(use.unit, use.build->log) : NULL;
    if (!program || (*use.build->log && !log)) {
        kiln_raise_memory(error);
        kiln_program_cache_release(&use);
        free(program);
        free(log);
        return NULL;
    }
    *program = (clkiln_program){.refs = 1, .use = use, .log = log};
    kiln_context_hold(use.build->context);
    return program;
}

clkiln_program *clkiln_program_new(clkiln_context *context, clkiln_program_source *source, const char *options,
                                   clkiln_error **error)
{
    kiln_use use;
    if (KILN_ENTER_CL(error, context && source, "a context and a source") != CLKILN_OK ||
        kiln_program_cache_get(context, source, options, &use, error) != CLKILN_OK)
        return NULL;
    return kiln_program_make(use, error);
}

clkiln_program *clkiln_program_ref(clkiln_program *program)
{
    if (program)
        kiln_ref(&program->refs);
    return program;
}

void clkiln_program_unref(clkiln_program *program)
{
    if (!program || kiln_forked() || !kiln_unref(&program->refs))
        return;
    clkiln_context *context = program->use.build->context;
    kiln_program_cache_release(&program->use);
    kiln_context_drop(context);
    free(program->log);
    free(program);
}

clkiln_context *clkiln_program_context(const clkiln_program *program)
{
    return program ? program->use.build->context : NULL;
}

clkiln_origin clkiln_program_origin(const clkiln_program *program)
{
    return program ? program->use.origin : (clkiln_origin)0;
}

const char *clkiln_program_log(const clkiln_program *program)
{
    return !program ? NULL : program->log ? program->log : "";
}

const char *clkiln_program_key(const clkiln_program *program)
{
    return program ? program->use.build->key_name.text : NULL;
}

const char *clkiln_program_uncached_reason(const clkiln_program *program)
{
    return !program ? NULL : program->use.unit ? program->use.unit->uncacheable_reason : "it was not built from source";
}

size_t clkiln_program_kernel_count(const clkiln_program *program)
{
    return program ? program->use.build->signatures.count : 0;
}

const char *clkiln_program_kernel_name(const clkiln_program *program, size_t index)
{
    return index < clkiln_program_kernel_count(program) ? program->use.build->signatures.kernels[index].name : NULL;
}

char *clkiln_program_kernel_signature(const clkiln_program *program, size_t index, clkiln_error **error)
{
    if (KILN_ENTER(error, program, "a program") != CLKILN_OK)
        return NULL;
    const kiln_signatures *signatures = &program->use.build->signatures;
    if (index >= signatures->count) {
        kiln_raise(error, CLKILN_ERROR_NOT_FOUND, "the program has %zu kernels, and none at index %zu",
                   signatures->count, index);
        return NULL;
    }
    const kiln_signature *signature = &signatures->kernels[index];
    kiln_buffer text = {0};
    kiln_buffer_printf(&text, "%s(", signature->name);
    for (size_t i = 0; i < signature->param_count; i++) {
        kiln_buffer_puts(&text, i ? ", " : "");
        kiln_param_write(&text, &signature->params[i]);
    }
    kiln_buffer_puts(&text, ")");
    kiln_buffer_check(&text, error);
    return kiln_buffer_take(&text);
}

void *clkiln_program_binary(const clkiln_program *program, size_t *size, clkiln_error **error)
{
    if (KILN_ENTER_CL(error, program && size, "a program and a place for the size") != CLKILN_OK)
        return NULL;
    kiln_build *build = program->use.build;
    kiln_buffer binary = {0};
    pthread_mutex_lock(&build->lock);
    cl_int code = kiln_fetch_binary(build->id, build->context->device, &binary);
    pthread_mutex_unlock(&build->lock);
    *size = code == CL_SUCCESS ? binary.size : 0;
    if (KILN_CHECK_CL(error, code, "cannot fetch the program's binary") == CLKILN_OK && *size == 0)
        kiln_raise(error, CLKILN_ERROR_UNSUPPORTED, "the driver gives no binary");
    if (*size)
        return binary.data;
    kiln_buffer_free(&binary);
    return NULL;
}

cl_program clkiln_program_cl(const clkiln_program *program)
{
    if (!program)
        return NULL;
    /* The caller may now launch it in ways that a recording does not see. */
    kiln_record(program->use.build, &(kiln_kernel_shape){0});
    return program->use.build->id;
}
