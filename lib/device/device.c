/* What a device's properties tell. */
#include "device/device.h"

#include "device/driver.h"

#include <stdlib.h>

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
    const char *version = clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION);
    return device->driver == &kiln_nvidia_driver ||
           (device->driver == &kiln_amd_driver && kiln_mentions(version, kiln_bytes_of(",LC)"))) ||
           (device->driver == &kiln_pocl_driver && device->type == CLKILN_DEVICE_CPU);
}

const char *kiln_device_skeleton_obstacle(const clkiln_device *device)
{
    if (kiln_mentions(clkiln_device_text(device, CLKILN_PROPERTY_PROFILE), kiln_bytes_of("EMBEDDED")) &&
        !clkiln_device_has_extension(device, "cles_khr_int64"))
        return "they need 64-bit integers, and its embedded profile lacks the extension cles_khr_int64";
    const char *version = clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION);
    bool is_llvmpipe = kiln_mentions(clkiln_device_name(device), kiln_bytes_of("llvmpipe"));
    return is_llvmpipe && version && strtol(version, NULL, 10) < 25
               ? "before Mesa 25, llvmpipe may end a kernel's loops after 65,535 turns and report no error"
               : NULL;
}

bool clkiln_device_free_memory(const clkiln_device *device, uint64_t *bytes)
{
    return device && bytes && !kiln_forked() && device->driver->free_memory &&
           device->driver->free_memory(device, bytes);
}

static void add_line(kiln_buffer *identity, const char *name, const char *value)
{
    kiln_buffer_printf(identity, "%s=", name);
    for (kiln_bytes rest = kiln_bytes_of(value), part; kiln_bytes_split(&rest, '\n', &part);)
        kiln_buffer_printf(identity, "%.*s%s", KILN_SHOW(part), rest.size ? "\n " : "");
    kiln_buffer_puts(identity, "\n");
}

void kiln_device_identity(const clkiln_device *device, kiln_buffer *identity)
{
    add_line(identity, "platform", device->platform->shown.name);
    add_line(identity, "platform version", device->platform->shown.version);
    add_line(identity, "device", clkiln_device_text(device, CLKILN_PROPERTY_NAME));
    add_line(identity, "device vendor", clkiln_device_text(device, CLKILN_PROPERTY_VENDOR));
    add_line(identity, "device version", clkiln_device_text(device, CLKILN_PROPERTY_VERSION));
    add_line(identity, "driver version", clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION));
    kiln_buffer_printf(identity, "address bits=%u\n",
                       (unsigned)kiln_device_value(device, CLKILN_PROPERTY_ADDRESS_BITS));
    for (const char *const *name = device->driver->environment; name && *name; name++) {
        const char *value = getenv(*name);
        if (value && *value)
            add_line(identity, *name, value);
    }
}

cl_device_id clkiln_device_cl(const clkiln_device *device)
{
    return device ? device->id : NULL;
}
