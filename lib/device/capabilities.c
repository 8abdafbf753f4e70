/* What a device can do, as its properties and its driver's table tell. */
#include "device/driver.h"

const char *clkiln_device_text(const clkiln_device *device, clkiln_property property)
{
    return device && (size_t)property < KILN_PROPERTY_COUNT ? device->values[property].text : NULL;
}

bool clkiln_device_number(const clkiln_device *device, clkiln_property property, uint64_t *value)
{
    bool known = device && (size_t)property < KILN_PROPERTY_COUNT && device->values[property].known &&
                 !device->values[property].text;
    if (known && value)
        *value = device->values[property].number;
    return known;
}

const char *clkiln_device_name(const clkiln_device *device)
{
    const char *name = clkiln_device_text(device, CLKILN_PROPERTY_NAME);
    return name || !device ? name : "a device with no name";
}

clkiln_device_type clkiln_device_get_type(const clkiln_device *device)
{
    return device ? device->type : (clkiln_device_type)0;
}

size_t clkiln_device_index(const clkiln_device *device)
{
    return device ? device->index : 0;
}

const clkiln_platform *clkiln_device_platform(const clkiln_device *device)
{
    return device ? &device->platform->shown : NULL;
}

/* Whether a property and the one after it, as major and minor, are known and reach a version. */
static bool reaches(const clkiln_device *device, clkiln_property major_property, unsigned major, unsigned minor)
{
    const kiln_value *own = &device->values[major_property];
    return own[0].known && (own[0].number > major || (own[0].number == major && own[1].number >= minor));
}

const char *clkiln_device_unusable_reason(const clkiln_device *device)
{
    if (!device)
        return NULL;
    if (!reaches(device, CLKILN_PROPERTY_VERSION_MAJOR, 1, 2))
        return "its driver is older than OpenCL 1.2";
    if (!kiln_device_value(device, CLKILN_PROPERTY_AVAILABLE))
        return "its driver says that it is not available";
    if (!kiln_device_value(device, CLKILN_PROPERTY_COMPILER_AVAILABLE))
        return "its driver has no compiler";
    if (kiln_device_value(device, CLKILN_PROPERTY_LITTLE_ENDIAN) != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__))
        return "its byte order is not the host's";
    return NULL;
}

bool clkiln_device_has_compute_capability(const clkiln_device *device, unsigned major, unsigned minor)
{
    return device && reaches(device, CLKILN_PROPERTY_COMPUTE_CAPABILITY_MAJOR, major, minor);
}

bool clkiln_device_has_extension(const clkiln_device *device, const char *extension)
{
    kiln_bytes rest = kiln_bytes_of(clkiln_device_text(device, CLKILN_PROPERTY_EXTENSIONS));
    for (kiln_bytes name; extension && kiln_bytes_split(&rest, ' ', &name);)
        if (name.size && kiln_bytes_are(name, extension))
            return true;
    return false;
}

bool clkiln_device_supports(const clkiln_device *device, clkiln_feature feature)
{
    if (!device)
        return false;
    switch (feature) {
    case CLKILN_FEATURE_DOUBLES:
        return kiln_device_value(device, CLKILN_PROPERTY_DOUBLE_CONFIG) != 0;
    case CLKILN_FEATURE_HALVES:
        return clkiln_device_has_extension(device, "cl_khr_fp16");
    case CLKILN_FEATURE_GLOBAL_ATOMICS:
    case CLKILN_FEATURE_LOCAL_ATOMICS:
        return reaches(device, CLKILN_PROPERTY_VERSION_MAJOR, 1, 1);
    case CLKILN_FEATURE_INT64_ATOMICS:
        return clkiln_device_has_extension(device, "cl_khr_int64_base_atomics");
    case CLKILN_FEATURE_IMAGES:
        return kiln_device_value(device, CLKILN_PROPERTY_IMAGES) != 0;
    case CLKILN_FEATURE_SUB_GROUPS:
        return kiln_device_value(device, CLKILN_PROPERTY_MAX_SUB_GROUPS) != 0 ||
               clkiln_device_has_extension(device, "cl_khr_subgroups") ||
               clkiln_device_has_extension(device, "cl_intel_subgroups");
    case CLKILN_FEATURE_SPIRV:
        return kiln_mentions(clkiln_device_text(device, CLKILN_PROPERTY_IL_VERSION), kiln_bytes_of("SPIR-V"));
    }
    return false;
}

bool kiln_device_has_fence(const clkiln_device *device)
{
    return device->driver->has_device_fence && device->driver->has_device_fence(device);
}

const char *kiln_device_skeleton_obstacle(const clkiln_device *device)
{
    if (kiln_mentions(clkiln_device_text(device, CLKILN_PROPERTY_PROFILE), kiln_bytes_of("EMBEDDED")) &&
        !clkiln_device_has_extension(device, "cles_khr_int64"))
        return "they need 64-bit integers, and its embedded profile lacks the extension cles_khr_int64";
    return device->driver->known_fault ? device->driver->known_fault(device) : NULL;
}

bool clkiln_device_free_memory(const clkiln_device *device, uint64_t *bytes)
{
    return device && bytes && !kiln_forked() && device->driver->free_memory &&
           device->driver->free_memory(device, bytes);
}

cl_device_id clkiln_device_cl(const clkiln_device *device)
{
    return device ? device->id : NULL;
}
