#include "program/struct-sizes.h"

#include "base/file.h"
#include "program/compiler.h"

/* Failing to store them costs only another compile in the next process. */
static void add_to_entry(kiln_build *build, kiln_bytes signatures)
{
    kiln_cache *cache = &build->context->cache;
    if (!kiln_cache_writes(cache))
        return;
    int claim = kiln_cache_claim(cache, build->request.key, true);
    kiln_entry entry;
    if (kiln_request_load(build->context, &build->request, 0, &entry)) {
        entry.fields[KILN_FIELD_SIGNATURES] = signatures;
        kiln_cache_store(cache, build->request.key, &entry, NULL);
    }
    kiln_entry_free(&entry);
    kiln_unlock(claim);
}

static clkiln_status ask_compiler(const kiln_build *build, kiln_signatures *signatures, clkiln_error **error)
{
    const kiln_unit *unit = build->request.unit;
    if (build->context->cache.mode == CLKILN_CACHE_FAIL_ON_MISS)
        return KILN_FAIL(error, CLKILN_ERROR_CACHE_MISS,
                         "an older clkiln cached %s without the sizes of its structs, which an array is checked "
                         "against, and the cache mode is fail-on-miss; clear the cache and precompile again",
                         kiln_unit_title(unit));
    kiln_input input;
    clkiln_status status = kiln_input_make(unit, &input, error);
    if (status == CLKILN_OK) {
        kiln_count(build->context, CLKILN_COUNT_COMPILES);
        cl_int code = kiln_resolve_types(build->context, &input, signatures);
        status = KILN_CHECK_CL(error, code, "cannot find the sizes of the structs of %s", kiln_unit_title(unit));
    }
    kiln_input_free(&input);
    return status;
}

/* Other threads are reading the build's signatures, so the answers go into a copy first. */
static clkiln_status learn(kiln_build *build, clkiln_error **error)
{
    kiln_buffer bytes = {0};
    kiln_signatures copy = {0};
    kiln_signatures_encode(&build->signatures, &bytes);
    clkiln_status status = bytes.failed || kiln_signatures_decode(kiln_buffer_bytes(&bytes), &copy) != CLKILN_OK
                               ? KILN_FAIL_MEMORY(error)
                               : ask_compiler(build, &copy, error);
    for (size_t i = 0; status == CLKILN_OK && i < copy.count; i++)
        for (size_t j = 0; j < copy.kernels[i].param_count; j++)
            build->signatures.kernels[i].params[j].struct_size = copy.kernels[i].params[j].struct_size;
    kiln_buffer_free(&bytes);
    kiln_signatures_encode(&build->signatures, &bytes);
    if (status == CLKILN_OK && !bytes.failed)
        add_to_entry(build, kiln_buffer_bytes(&bytes));
    kiln_buffer_free(&bytes);
    kiln_signatures_free(&copy);
    return status;
}

clkiln_status kiln_build_learn_struct_sizes(kiln_build *build, clkiln_error **error)
{
    pthread_mutex_lock(&build->lock);
    clkiln_status status = learn(build, error);
    pthread_mutex_unlock(&build->lock);
    return status;
}
