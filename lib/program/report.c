#include "program/report.h"

#include "base/file.h"

#include <stdlib.h>
#include <unistd.h>

static void add_to_entry(kiln_build *build)
{
    kiln_cache *cache = &build->context->cache;
    if (!kiln_cache_writes(cache) || build->request.unit->uncacheable_reason)
        return;
    kiln_entry entry = {0};
    int claim = kiln_cache_claim(cache, build->request.key, false);
    if (claim >= 0 && kiln_request_load(build->context, &build->request, KILN_LOOK_OWN_ONLY, &entry)) {
        entry.fields[KILN_FIELD_REPORT] = kiln_buffer_bytes(&build->report);
        if (kiln_cache_store(cache, build->request.key, &entry, NULL) == CLKILN_OK)
            kiln_count(build->context, CLKILN_COUNT_STORES);
    }
    kiln_entry_free(&entry);
    kiln_unlock(claim);
}

/* The driver's cache also knows a program by its intermediate code, which a new option does not change. So the program
 * gets one more kernel, with a name that no other has had. */
clkiln_status kiln_report_obtain(kiln_build *build, clkiln_error **error)
{
    if (build->has_sought_report || !kiln_build_may_compile_again(build))
        return CLKILN_OK;
    const uint64_t unique[] = {kiln_now_ns(), (uint64_t)getpid()};
    char *kernel =
        kiln_format("__kernel void clkiln_%s(int clkiln_unused) {}\n",
                    kiln_hash_to_name(kiln_hash_bytes((kiln_bytes){(const char *)unique, sizeof unique})).text);
    cl_program program = NULL;
    clkiln_status status = kernel ? kiln_build_compile_again(build, kernel, &program, error) : KILN_FAIL_MEMORY(error);
    free(kernel);
    if (status != CLKILN_OK)
        return status;
    clReleaseProgram(program);
    build->has_sought_report = true;
    if (build->report.size)
        add_to_entry(build);
    return CLKILN_OK;
}
