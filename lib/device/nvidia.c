/* NVIDIA's binary is PTX, which the driver compiles at each load unless its own cache has it. It also loads machine
 * code, and libcuda, which comes with the driver, has a linker that makes it. */
#include "device/driver.h"
#include "device/ptx.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* Queries of cl_nv_device_attribute_query that the Khronos headers lack. */
enum {
    QUERY_COPY_ENGINES = 0x4007,
    QUERY_PCI_BUS = 0x4008,
    QUERY_PCI_SLOT = 0x4009,
    QUERY_PCI_DOMAIN = 0x400A,
};

enum {
    CUDA_INPUT_PTX = 1
};

/* Each returns 0 for success. */
typedef struct cuda {
    int (*init)(unsigned flags);
    int (*device_at)(int *device, const char *pci_address);
    int (*context_retain)(void **context, int device);
    int (*context_release)(int device);
    int (*context_push)(void *context);
    int (*context_pop)(void **context);
    int (*memory_info)(size_t *free_bytes, size_t *total_bytes);
    int (*link_create)(unsigned option_count, int *options, void **values, void **link);
    int (*link_add)(void *link, int kind, const void *data, size_t size, const char *name, unsigned option_count,
                    int *options, void **values);
    int (*link_complete)(void *link, void **code, size_t *size);
    int (*link_destroy)(void *link);
    int device;
    void *context;
} cuda;

static bool find_functions(cuda *api)
{
    static const struct {
        const char *name;
        size_t offset;
    } symbols[] = {
        {"cuInit", offsetof(cuda, init)},
        {"cuDeviceGetByPCIBusId", offsetof(cuda, device_at)},
        {"cuDevicePrimaryCtxRetain", offsetof(cuda, context_retain)},
        {"cuDevicePrimaryCtxRelease_v2", offsetof(cuda, context_release)},
        {"cuCtxPushCurrent_v2", offsetof(cuda, context_push)},
        {"cuCtxPopCurrent_v2", offsetof(cuda, context_pop)},
        {"cuMemGetInfo_v2", offsetof(cuda, memory_info)},
        {"cuLinkCreate_v2", offsetof(cuda, link_create)},
        {"cuLinkAddData_v2", offsetof(cuda, link_add)},
        {"cuLinkComplete", offsetof(cuda, link_complete)},
        {"cuLinkDestroy", offsetof(cuda, link_destroy)},
    };
    /* Never closed: it starts threads. */
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; library && i < KILN_COUNT(symbols); i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function)
            return false;
        memcpy((char *)api + symbols[i].offset, &function, sizeof function);
    }
    return library != NULL;
}

/* NULL, or why there is no CUDA context. */
static const char *open_cuda(const clkiln_device *device, cuda *api)
{
    char address[64];
    snprintf(address, sizeof address, "%04x:%02x:%02x.%x",
             (unsigned)kiln_device_value(device, CLKILN_PROPERTY_PCI_DOMAIN),
             (unsigned)kiln_device_value(device, CLKILN_PROPERTY_PCI_BUS),
             (unsigned)kiln_device_value(device, CLKILN_PROPERTY_PCI_DEVICE),
             (unsigned)kiln_device_value(device, CLKILN_PROPERTY_PCI_FUNCTION));
    if (!find_functions(api))
        return "libcuda.so.1, which makes native code, is not installed";
    if (!clkiln_device_number(device, CLKILN_PROPERTY_PCI_BUS, NULL) || api->init(0) ||
        api->device_at(&api->device, address))
        return "libcuda.so.1, which makes native code, does not find this device";
    if (api->context_retain(&api->context, api->device))
        return "libcuda.so.1, which makes native code, cannot open this device";
    return NULL;
}

static void end_session(void *session)
{
    cuda *api = session;
    api->context_release(api->device);
    free(api);
}

/* The linker is not told the options, so code is native only if each is known to be all in the PTX already. */
static bool all_in_ptx(const char *flags)
{
    static const char *const known[] = {
        "-Werror",
        "-cl-denorms-are-zero",
        "-cl-fast-relaxed-math",
        "-cl-finite-math-only",
        "-cl-fp32-correctly-rounded-divide-sqrt",
        "-cl-kernel-arg-info",
        "-cl-mad-enable",
        "-cl-no-signed-zeros",
        "-cl-nv-verbose",
        "-cl-single-precision-constant",
        "-cl-std=",
        "-cl-strict-aliasing",
        "-cl-unsafe-math-optimizations",
        "-w",
    };
    for (kiln_bytes rest = kiln_bytes_of(flags), flag; kiln_bytes_split(&rest, ' ', &flag);) {
        size_t i = 0;
        while (i < KILN_COUNT(known) && !kiln_bytes_start_with(flag, known[i]))
            i++;
        if (i == KILN_COUNT(known))
            return false;
    }
    return true;
}

static size_t count_in(kiln_bytes text, const char *part)
{
    size_t count = 0;
    for (const char *at = strstr(text.data, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

/* The linker compiles each function apart, so calls cost more than in the driver's own compile of the whole. */
static bool calls_own_functions(kiln_bytes ptx)
{
    return count_in(ptx, "call.uni") + count_in(ptx, "\tcall ") > count_in(ptx, "vprintf, ");
}

static void link_ptx(const cuda *api, kiln_finishing *job)
{
    void *link = NULL, *code = NULL, *popped = NULL;
    size_t size = 0;
    job->refusal = "the driver's linker refuses the PTX";
    if (api->context_push(api->context))
        return;
    if (!api->link_create(0, NULL, NULL, &link)) {
        size_t ptx_size = strnlen(job->code.data, job->code.size) + 1;
        if (!api->link_add(link, CUDA_INPUT_PTX, job->code.data, ptx_size, "clkiln", 0, NULL, NULL) &&
            !api->link_complete(link, &code, &size)) {
            kiln_buffer_add(&job->finished, code, size);
            job->refusal = NULL;
        }
        api->link_destroy(link);
    }
    api->context_pop(&popped);
}

static bool is_finished(kiln_bytes code)
{
    return kiln_bytes_start_with(code, "\177ELF");
}

static clkiln_status finish(kiln_finishing *job, clkiln_error **error)
{
    if (!all_in_ptx(job->flags))
        job->refusal = "a build option may bear on how the PTX is compiled";
    else if (calls_own_functions(job->code))
        job->refusal = "it calls functions that are not inlined, which would run slower from the driver's linker";
    job->refusal_lasts = job->refusal != NULL;
    if (job->refusal)
        return CLKILN_OK;
    if (!*job->session) {
        cuda *api = calloc(1, sizeof *api);
        if (!api)
            return KILN_FAIL_MEMORY(error);
        job->refusal = open_cuda(job->device, api);
        if (job->refusal) {
            free(api);
            return CLKILN_OK;
        }
        *job->session = api;
    }
    link_ptx(*job->session, job);
    return kiln_buffer_check(&job->finished, error);
}

static bool free_memory(const clkiln_device *device, uint64_t *bytes)
{
    cuda api;
    if (open_cuda(device, &api))
        return false;
    size_t free_bytes = 0, total = 0;
    void *popped = NULL;
    bool told = !api.context_push(api.context);
    if (told) {
        told = !api.memory_info(&free_bytes, &total);
        api.context_pop(&popped);
    }
    api.context_release(api.device);
    if (told)
        *bytes = free_bytes;
    return told;
}

static void read_properties(clkiln_device *device)
{
    if (!clkiln_device_has_extension(device, "cl_nv_device_attribute_query"))
        return;
    kiln_device_query(device, CLKILN_PROPERTY_COMPUTE_CAPABILITY_MAJOR, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    kiln_device_query(device, CLKILN_PROPERTY_COMPUTE_CAPABILITY_MINOR, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    kiln_device_query(device, CLKILN_PROPERTY_REGISTERS_PER_GROUP, CL_DEVICE_REGISTERS_PER_BLOCK_NV);
    kiln_device_query(device, CLKILN_PROPERTY_WARP_SIZE, CL_DEVICE_WARP_SIZE_NV);
    kiln_device_query(device, CLKILN_PROPERTY_COPY_OVERLAP, CL_DEVICE_GPU_OVERLAP_NV);
    kiln_device_query(device, CLKILN_PROPERTY_KERNEL_TIMEOUT, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV);
    kiln_device_query(device, CLKILN_PROPERTY_INTEGRATED, CL_DEVICE_INTEGRATED_MEMORY_NV);
    kiln_device_query(device, CLKILN_PROPERTY_COPY_ENGINES, QUERY_COPY_ENGINES);
    cl_uint slot = 0;
    if (clkiln_device_number(device, CLKILN_PROPERTY_PCI_BUS, NULL) ||
        clGetDeviceInfo(device->id, QUERY_PCI_SLOT, sizeof slot, &slot, NULL) != CL_SUCCESS)
        return;
    kiln_device_query(device, CLKILN_PROPERTY_PCI_DOMAIN, QUERY_PCI_DOMAIN);
    kiln_device_query(device, CLKILN_PROPERTY_PCI_BUS, QUERY_PCI_BUS);
    kiln_device_set(device, CLKILN_PROPERTY_PCI_DEVICE, slot >> 3);
    kiln_device_set(device, CLKILN_PROPERTY_PCI_FUNCTION, slot & 7);
}

static bool has_device_fence(const clkiln_device *device)
{
    (void)device;
    return true;
}

static void read_resources(const kiln_inspected *kernel, int64_t *resources)
{
    kiln_ptxas_read_report(kernel->report, kernel->name, resources);
}

static clkiln_status write_assembly(const kiln_inspected *kernel, kiln_buffer *text, clkiln_error **error)
{
    if (!is_finished(kernel->code))
        kiln_ptx_select(kernel->code.data, kernel->name, text);
    return kiln_buffer_check(text, error);
}

static const char *const report_lines[] = {"ptxas info *", "* bytes stack frame, *", NULL};
static const char *const log_noise[] = {"*is a kernel, so overriding noinline attribute*", NULL};

const kiln_driver kiln_nvidia_driver = {
    .platform = "NVIDIA CUDA",
    /* Processes set up their channels to the GPU in turn, and by default there are eight. */
    .build_process_setting = {"CUDA_DEVICE_MAX_CONNECTIONS", "1"},
    .absence_hint = "check that nvidia-smi works and that CUDA_VISIBLE_DEVICES hides nothing",
    .source_name = "<kernel>",
    .log_noise = log_noise,
    .forgets_log = true,
    .cache_sees_headers_since =
        580, /* older ones are known to miss such an edit, and the first that does not is unknown */
    .parameterless_failure = "Parsing error near '}'",
    .understates_work_group = true,
    .read_properties = read_properties,
    .free_memory = free_memory,
    .is_finished = is_finished,
    .finish = finish,
    .end_session = end_session,
    .has_device_fence = has_device_fence,
    .report_option = "-cl-nv-verbose",
    .report_lines = report_lines,
    .read_resources = read_resources,
    .write_assembly = write_assembly,
};
