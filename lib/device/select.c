/* Choosing one device. */
#include "device/device.h"
#include "device/driver.h"
#include "device/loader.h"

#include <stdlib.h>
#include <strings.h>

typedef struct criteria {
    kiln_bytes platform, device, anywhere;
    unsigned types;
    bool has_index;
    size_t index; /* among the devices that meet the rest */
} criteria;

/* "gpu|cpu" and the like, or 0. */
static unsigned read_types(kiln_bytes text)
{
    static const struct {
        const char *name;
        unsigned types;
    } words[] = {{"gpu", CLKILN_DEVICE_GPU},
                 {"dgpu", CLKILN_DEVICE_DISCRETE_GPU},
                 {"cpu", CLKILN_DEVICE_CPU},
                 {"igpu", CLKILN_DEVICE_INTEGRATED_GPU},
                 {"all", ~0U},
                 {"accelerator", CLKILN_DEVICE_ACCELERATOR}};
    unsigned types = 0;
    for (kiln_bytes word; kiln_bytes_split(&text, '|', &word);) {
        size_t i = 0;
        while (i < KILN_COUNT(words) &&
               (strlen(words[i].name) != word.size || strncasecmp(words[i].name, word.data, word.size) != 0))
            i++;
        if (i == KILN_COUNT(words))
            return 0;
        types |= words[i].types;
    }
    return types;
}

/* Longer numbers are models, such as 4090. */
static bool read_index(kiln_bytes text, criteria *wanted)
{
    wanted->has_index = text.size > 0 && text.size <= 2 && strspn(text.data, "0123456789") >= text.size;
    if (wanted->has_index)
        wanted->index = strtoul(text.data, NULL, 10);
    return wanted->has_index;
}

static criteria read_selector(const char *selector)
{
    criteria wanted = {.types = ~0U};
    kiln_bytes text = kiln_bytes_of(selector), rest = text, platform = {0}, types = {0};
    if (strchr(selector, ':')) {
        kiln_bytes_split(&rest, ':', &platform);
        kiln_bytes_split(&rest, ':', &types);
        /* Otherwise the colon is part of a name, as in gfx90a:xnack-. */
        if (types.size == 0 || read_types(types)) {
            wanted.platform = platform;
            wanted.types = types.size ? read_types(types) : ~0U;
            if (!read_index(rest, &wanted))
                wanted.device = rest;
            return wanted;
        }
    }
    if (read_types(text))
        wanted.types = read_types(text);
    else if (!read_index(text, &wanted))
        wanted.anywhere = text;
    return wanted;
}

static bool meets(const clkiln_device *device, const criteria *wanted)
{
    const char *name = clkiln_device_name(device);
    return (wanted->types & device->type) && kiln_platform_matches(&device->platform->shown, wanted->platform) &&
           kiln_mentions(name, wanted->device) &&
           (kiln_mentions(name, wanted->anywhere) ||
            kiln_platform_matches(&device->platform->shown, wanted->anywhere) ||
            kiln_mentions(clkiln_device_text(device, CLKILN_PROPERTY_VENDOR), wanted->anywhere));
}

static clkiln_device *choose(const clkiln_device_list *list, const criteria *wanted)
{
    clkiln_device *best = NULL;
    for (size_t i = 0, met = 0; i < clkiln_device_list_count(list); i++) {
        clkiln_device *device = clkiln_device_list_get(list, i);
        if (!meets(device, wanted) || (wanted->has_index && met++ != wanted->index) ||
            clkiln_device_unusable_reason(device))
            continue;
        /* The types' values are in the order of preference. */
        if (!best || device->type < best->type)
            best = device;
    }
    return best;
}

static void list_choices(const clkiln_device_list *list, const char *selector, const char *origin, kiln_buffer *text)
{
    if (clkiln_device_list_count(list) == 0)
        kiln_buffer_puts(text, "no OpenCL driver has a device:");
    else if (*selector)
        kiln_buffer_printf(text, "no usable device matches %s'%.100s'; the choices are:", origin, selector);
    else
        kiln_buffer_puts(text, "no OpenCL device is usable:");
    for (size_t i = 0; i < clkiln_device_list_count(list); i++) {
        const clkiln_device *device = clkiln_device_list_get(list, i);
        const char *unusable = clkiln_device_unusable_reason(device);
        kiln_buffer_printf(text, "\n  %zu  %s  %s (%s)%s%s", i, clkiln_device_text(device, CLKILN_PROPERTY_TYPE),
                           clkiln_device_name(device), device->platform->shown.name, unusable ? ": " : "",
                           unusable ? unusable : "");
    }
}

/* Says why a platform lists no device. Returns true if its driver failed, and false if the hardware may be absent. */
static bool explain_empty_platform(const kiln_platform *platform, kiln_buffer *text)
{
    const kiln_driver *driver = kiln_driver_for(platform->shown.name);
    cl_uint count = 0;
    kiln_discovery_begin();
    cl_int code = clGetDeviceIDs(platform->id, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    kiln_discovery_end();
    bool has_error = code != CL_SUCCESS && code != CL_DEVICE_NOT_FOUND;
    /* PoCL runs on the processor, which is always there, unless it is told to use other devices. */
    bool failed = has_error || (driver == &kiln_pocl_driver && !kiln_setting("POCL_DEVICES"));
    kiln_buffer_printf(text, "\n  %s %s", platform->shown.name, failed ? "cannot start" : "lists no device");
    if (has_error)
        kiln_buffer_printf(text, " (%s)", kiln_cl_name(code));
    kiln_buffer_printf(text, "; %s",
                       driver->absence_hint ? driver->absence_hint
                                            : "check that its hardware is there and that this user may open it");
    return failed;
}

/* A driver that fails may be the one that has the device, so then the device is not said to be absent. */
static void explain_absence(const clkiln_device_list *list, const char *selector, const char *origin,
                            clkiln_error **error)
{
    kiln_buffer text = {0};
    list_choices(list, selector, origin, &text);
    bool has_failed_driver = false;
    for (size_t i = 0; i < clkiln_device_list_platform_count(list); i++) {
        const clkiln_platform *platform = clkiln_device_list_platform(list, i);
        if (platform->device_count == 0)
            has_failed_driver |= explain_empty_platform((const kiln_platform *)platform, &text);
    }
    size_t size = text.size, installed = kiln_check_installed_drivers(&text);
    has_failed_driver |= text.size > size;
    if (kiln_buffer_check(&text, error) != CLKILN_OK) {
        kiln_buffer_free(&text);
        return;
    }
    if (has_failed_driver || clkiln_device_list_platform_count(list))
        kiln_raise(error, has_failed_driver ? CLKILN_ERROR_DRIVER : CLKILN_ERROR_NO_DEVICE, "%s", text.data);
    else if (installed)
        kiln_raise(error, CLKILN_ERROR_NO_DEVICE,
                   "no OpenCL driver that is installed has found its hardware; check that the hardware is there and "
                   "that this user may open it, or install PoCL for the CPU (Debian: pocl-opencl-icd)");
    else
        kiln_raise(error, CLKILN_ERROR_NO_DRIVER,
                   "no OpenCL driver is installed; install your GPU's, or PoCL for the CPU (Debian: pocl-opencl-icd)");
    kiln_buffer_free(&text);
}

clkiln_device *clkiln_device_new(const char *selector, clkiln_error **error)
{
    clkiln_device_list *list = clkiln_device_list_new(NULL, error);
    if (!list)
        return NULL;
    bool given = selector && *selector;
    const char *setting = given ? selector : kiln_setting("CLKILN_DEVICE"), *text = setting ? setting : "";
    criteria wanted = read_selector(text);
    clkiln_device *device = clkiln_device_ref(choose(list, &wanted));
    if (!device)
        explain_absence(list, text, given ? "" : "CLKILN_DEVICE=", error);
    clkiln_device_list_unref(list);
    return device;
}

bool clkiln_have_opencl(void)
{
    clkiln_device_list *list = clkiln_device_list_new(NULL, NULL);
    bool usable = choose(list, &(criteria){.types = ~0U}) != NULL;
    clkiln_device_list_unref(list);
    return usable;
}
