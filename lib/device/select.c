/* Choosing one device. */
#include "device/device.h"
#include "device/driver.h"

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

static bool on_platform(const clkiln_device *device, kiln_bytes part)
{
    const clkiln_platform *platform = &device->platform->shown;
    return kiln_mentions(platform->name, part) || kiln_mentions(platform->vendor, part);
}

static bool meets(const clkiln_device *device, const criteria *wanted)
{
    const char *name = clkiln_device_name(device);
    return (wanted->types & device->type) && on_platform(device, wanted->platform) &&
           kiln_mentions(name, wanted->device) &&
           (kiln_mentions(name, wanted->anywhere) || on_platform(device, wanted->anywhere) ||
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

static void explain_absence(const clkiln_device_list *list, const char *selector, const char *origin,
                            clkiln_error **error)
{
    if (clkiln_device_list_platform_count(list) == 0) {
        kiln_raise(error, CLKILN_ERROR_NO_DRIVER,
                   "no OpenCL driver is installed; install your GPU's, or PoCL for the CPU (Debian: pocl-opencl-icd)");
        return;
    }
    kiln_buffer text = {0};
    if (clkiln_device_list_count(list) == 0)
        kiln_buffer_puts(&text, "no OpenCL driver has a device:");
    else if (*selector)
        kiln_buffer_printf(&text, "no usable device matches %s'%.100s'; the choices are:", origin, selector);
    else
        kiln_buffer_puts(&text, "no OpenCL device is usable:");
    for (size_t i = 0; i < clkiln_device_list_count(list); i++) {
        const clkiln_device *device = clkiln_device_list_get(list, i);
        const char *unusable = clkiln_device_unusable_reason(device);
        kiln_buffer_printf(&text, "\n  %zu  %s  %s (%s)%s%s", i, clkiln_device_text(device, CLKILN_PROPERTY_TYPE),
                           clkiln_device_name(device), device->platform->shown.name, unusable ? ": " : "",
                           unusable ? unusable : "");
    }
    for (size_t i = 0; i < clkiln_device_list_platform_count(list); i++) {
        const clkiln_platform *platform = clkiln_device_list_platform(list, i);
        const char *hint = kiln_driver_for(platform->name)->absence_hint;
        if (platform->device_count == 0)
            kiln_buffer_printf(&text, "\n  %s lists no device; %s", platform->name,
                               hint ? hint : "check that its hardware is there and that this user may open it");
    }
    if (kiln_buffer_check(&text, error) == CLKILN_OK)
        kiln_raise(error, CLKILN_ERROR_NO_DEVICE, "%s", text.data);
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
