/* AMD's driver, from the text of cl_amd_device_attribute_query. */
#include "device/amd-metadata.h"
#include "device/disassembler.h"
#include "device/driver.h"

#define QUERIES "cl_amd_device_attribute_query"

static void read_properties(clkiln_device *device)
{
    if (clkiln_device_has_extension(device, QUERIES))
        kiln_device_query(device, CLKILN_PROPERTY_WARP_SIZE, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
}

static bool free_memory(const clkiln_device *device, uint64_t *bytes)
{
    size_t kibibytes[8] = {0};
    if (!clkiln_device_has_extension(device, QUERIES) ||
        clGetDeviceInfo(device->id, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof kibibytes, kibibytes, NULL) != CL_SUCCESS)
        return false;
    *bytes = (uint64_t)kibibytes[0] * 1024;
    return true;
}

/* The compiler that is built on Clang shows in versions such as "3661.0 (PAL,LC)"; the older ones have no such fence.
 */
static bool has_device_fence(const clkiln_device *device)
{
    return kiln_mentions(clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION), kiln_bytes_of(",LC)"));
}

static void read_resources(const kiln_inspected *kernel, int64_t *resources)
{
    const int64_t register_bytes = 4, spilled = kiln_amd_kernel_number(kernel->code, kernel->name, ".vgpr_spill_count");
    resources[CLKILN_RESOURCE_REGISTERS] = kiln_amd_kernel_number(kernel->code, kernel->name, ".vgpr_count");
    if (spilled >= 0)
        resources[CLKILN_RESOURCE_SPILLS] = spilled * register_bytes;
}

static clkiln_status write_assembly(const kiln_inspected *kernel, kiln_buffer *text, clkiln_error **error)
{
    static const kiln_disassembler llvm = {"llvm-objdump",
                                           "--disassemble-symbols=", "LLVM, or add ROCm's llvm/bin to $PATH"};
    return kernel->code.size ? kiln_disassemble(&llvm, kernel->code, kernel->name, text, error) : CLKILN_OK;
}

static const char *const environment[] = {
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
    "AMD_OCL_LINK_OPTIONS",
    "AMD_OCL_LINK_OPTIONS_APPEND",
    "HSA_OVERRIDE_GFX_VERSION",
    "AMD_COMGR_DRIVER_OPTIONS_APPEND",
    "AMD_GPU_FORCE_SINGLE_FP_DENORM",
    "AMD_OCL_SC_LIB",
    "CL_KHR_FP64",
    "GPU_ENABLE_LC",
    "GPU_ENABLE_WAVE32_MODE",
    "GPU_ENABLE_WGP_MODE",
    "GPU_MAX_WORKGROUP_SIZE",
    NULL,
};

const kiln_driver kiln_amd_driver = {
    .platform = "AMD Accelerated Parallel Processing",
    .environment = environment,
    .appended_options = {"AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"},
    .had_unkeyed_settings = true,
    .absence_hint = "check that this user may open /dev/kfd (the render group)",
    .read_properties = read_properties,
    .free_memory = free_memory,
    .has_device_fence = has_device_fence,
    .read_resources = read_resources,
    .code_has_resources = true,
    .write_assembly = write_assembly,
};
