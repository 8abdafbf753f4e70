#include "program/inspect.h"

#include "program/compiler.h"
#include "program/program.h"
#include "program/report.h"

#include <stdlib.h>

static clkiln_status fetch_code(const kiln_build *build, cl_program program, kiln_buffer *code, clkiln_error **error)
{
    cl_int result = kiln_fetch_binary(program, build->context->device, code);
    return KILN_CHECK_CL(error, result, "cannot fetch the program's binary");
}

/* Needs the build's lock. */
static clkiln_status ask_driver(const kiln_entry_point *point, int64_t *resources, clkiln_error **error)
{
    const kiln_build *build = point->build;
    const clkiln_device *device = build->context->device;
    kiln_buffer code = {0};
    clkiln_status status = device->driver->code_has_resources ? fetch_code(build, build->id, &code, error) : CLKILN_OK;
    const kiln_inspected kernel = {device, point->id, point->signature->name, kiln_buffer_text(&build->report),
                                   kiln_buffer_bytes(&code)};
    if (status == CLKILN_OK)
        device->driver->read_resources(&kernel, resources);
    kiln_buffer_free(&code);
    return status;
}

clkiln_status kiln_entry_point_resources(const kiln_entry_point *point, int64_t *resources, clkiln_error **error)
{
    kiln_build *build = point->build;
    const clkiln_device *device = build->context->device;
    resources[CLKILN_RESOURCE_MAX_WORK_GROUP] = (int64_t)point->info.max_work_group;
    resources[CLKILN_RESOURCE_LOCAL_MEMORY] = (int64_t)point->info.local_memory;
    resources[CLKILN_RESOURCE_PRIVATE_MEMORY] = (int64_t)point->info.private_memory;
    if (!device->driver->read_resources)
        return CLKILN_OK;
    pthread_mutex_lock(&build->lock);
    clkiln_status status = ask_driver(point, resources, error);
    if (status == CLKILN_OK && device->driver->report_option && resources[CLKILN_RESOURCE_REGISTERS] < 0) {
        status = kiln_report_obtain(build, error);
        if (status == CLKILN_OK)
            status = ask_driver(point, resources, error);
    }
    pthread_mutex_unlock(&build->lock);
    return status;
}

static clkiln_status write_assembly(const kiln_build *build, cl_program program, const char *name, kiln_buffer *text,
                                    clkiln_error **error)
{
    const clkiln_device *device = build->context->device;
    kiln_buffer code = {0};
    clkiln_status status = fetch_code(build, program, &code, error);
    if (status == CLKILN_OK)
        status = device->driver->write_assembly(
            &(kiln_inspected){.device = device, .name = name, .code = kiln_buffer_bytes(&code)}, text, error);
    kiln_buffer_free(&code);
    return status == CLKILN_OK ? kiln_buffer_check(text, error) : status;
}

/* Needs the build's lock. Code that has been made ready to launch may have lost the form that can be shown. */
static clkiln_status find_assembly(kiln_build *build, const char *name, kiln_buffer *text, clkiln_error **error)
{
    clkiln_status status = write_assembly(build, build->id, name, text, error);
    if (status != CLKILN_OK || text->size || !build->from_binary || !kiln_build_may_compile_again(build))
        return status;
    cl_program fresh = NULL;
    status = kiln_build_compile_again(build, NULL, &fresh, error);
    if (status == CLKILN_OK)
        status = write_assembly(build, fresh, name, text, error);
    if (fresh)
        clReleaseProgram(fresh);
    return status;
}

char *clkiln_program_assembly(const clkiln_program *program, const char *name, clkiln_error **error)
{
    if (KILN_ENTER_CL(error, program, "a program") != CLKILN_OK)
        return NULL;
    kiln_build *build = program->use.build;
    const clkiln_device *device = build->context->device;
    const char *title = program->use.unit ? kiln_unit_title(program->use.unit) : "the program";
    if (name && !kiln_signatures_find(&build->signatures, name, title, error))
        return NULL;
    kiln_buffer text = {0};
    pthread_mutex_lock(&build->lock);
    clkiln_status status = device->driver->write_assembly ? find_assembly(build, name, &text, error) : CLKILN_OK;
    pthread_mutex_unlock(&build->lock);
    if (status == CLKILN_OK && text.size)
        return text.data;
    if (status == CLKILN_OK)
        kiln_raise(error, CLKILN_ERROR_UNSUPPORTED, "the driver of %s gives no assembly or machine code for %s%s",
                   clkiln_device_name(device), title,
                   build->context->cache.mode == CLKILN_CACHE_FAIL_ON_MISS
                       ? " from its cache entry, and the cache mode fail-on-miss forbids compiling it"
                       : "");
    kiln_buffer_free(&text);
    return NULL;
}
