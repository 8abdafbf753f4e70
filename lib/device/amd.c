/* AMD's driver, from the text of cl_amd_device_attribute_query. */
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
};
