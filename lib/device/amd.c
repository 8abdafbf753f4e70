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

static const char *const environment[] = {"AMD_OCL_BUILD_OPTIONS",    "AMD_OCL_BUILD_OPTIONS_APPEND",
                                          "AMD_OCL_LINK_OPTIONS",     "AMD_OCL_LINK_OPTIONS_APPEND",
                                          "HSA_OVERRIDE_GFX_VERSION", NULL};

const kiln_driver kiln_amd_driver = {
    .platform = "AMD Accelerated Parallel Processing",
    .environment = environment,
    .absence_hint = "check that this user may open /dev/kfd (the render group)",
    .read_properties = read_properties,
    .free_memory = free_memory,
};
