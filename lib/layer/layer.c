/* The ICD loader layer: a module that the loader puts between a program, here called the host, and its driver.
 *
 * The module holds its own copy of the library, and does not link the loader. It defines OpenCL's functions for itself,
 * so throughout this folder, and in that copy, a call such as clBuildProgram goes to the driver and not back here. */
#include "layer/builds.h"
#include "layer/forward.h"
#include "layer/handles.h"
#include "layer/kernels.h"
#include "layer/launches.h"
#include "layer/modes.h"
#include "layer/programs.h"
#include "layer/query.h"
#include "layer/report.h"
#include "layer/settings.h"
#include "layer/tracing.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>

static kiln_dispatch_table next;
static cl_icd_dispatch ours;

#define X(name) KILN_FORWARD(name, &next)
#include "layer/functions.def"
#undef X

/* The table belongs to the loader, which a host that opened it with dlopen may close. */
static void keep_loaded(const void *table)
{
    Dl_info loader;
    if (dladdr(table, &loader))
        dlopen(loader.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

/* A function that is left out of the table costs the host nothing. */
static void set_up(cl_uint count, const cl_icd_dispatch *target)
{
    memcpy(&next, target, (count < KILN_DISPATCH_COUNT ? count : KILN_DISPATCH_COUNT) * sizeof(kiln_cl_function));
    void *function;
    memcpy(&function, &next.named.clGetPlatformIDs, sizeof function);
    keep_loaded(function);
    kiln_report_start();
    if (!kiln_layer_read_settings())
        return;
    kiln_handles_start();
    kiln_intercept_programs(&ours);
    kiln_intercept_builds(&ours);
    kiln_intercept_kernels(&ours);
    kiln_intercept_launches(&ours);
    kiln_intercept_for_tracing(&ours);
    kiln_intercept_for_modes(&ours);
}

/* A process can have two loaders, as when a Python wheel brings its own. Both pass a handle to the same driver, so the
 * first one's table serves the second too. */
static cl_int start(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                    const cl_icd_dispatch **layer_dispatch_ret)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret ||
        num_entries <= KILN_DISPATCH_INDEX(clCloneKernel))
        return CL_INVALID_VALUE;
    pthread_mutex_lock(&lock);
    if (!next.named.clGetPlatformIDs)
        set_up(num_entries, target_dispatch);
    pthread_mutex_unlock(&lock);
    *num_entries_ret = num_entries < KILN_DISPATCH_COUNT ? num_entries : KILN_DISPATCH_COUNT;
    *layer_dispatch_ret = &ours;
    return CL_SUCCESS;
}

#pragma GCC visibility push(default)

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    const kiln_query query = {param_value_size, param_value, param_value_size_ret};
    if (param_name == CL_LAYER_API_VERSION)
        return kiln_answer(query, &version, sizeof version);
    return param_name == CL_LAYER_NAME ? kiln_answer_text(query, "clkiln") : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                   const cl_icd_dispatch **layer_dispatch_ret)
{
    return start(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* Newer loaders, such as ocl-icd 2.3.5, reject a layer without this function. No property has been defined yet. */
#ifndef CL_LAYER_PROPERTIES_LIST_END
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret, const cl_ulong *properties);
#endif

cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret, const cl_ulong *properties)
{
    (void)properties;
    return start(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

#pragma GCC visibility pop
