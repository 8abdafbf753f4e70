/* Finding platforms and devices. */
#include "device/device.h"
#include "device/driver.h"

#include <stdlib.h>
#include <strings.h>

struct clkiln_device_list {
    kiln_refs refs;
    kiln_platform *platforms;
    size_t platform_count;
    kiln_buffer devices;         /* clkiln_device: all of them, so that an index means the same in every list */
    kiln_buffer shown_devices;   /* clkiln_device *: those that pass the filter */
    kiln_buffer shown_platforms; /* clkiln_platform * */
};

bool kiln_mentions(const char *text, kiln_bytes part)
{
    for (; text; text = *text ? text + 1 : NULL)
        if (part.size == 0 || strncasecmp(text, part.data, part.size) == 0)
            return true;
    return false;
}

static clkiln_status read_platform(kiln_platform *platform, clkiln_error **error)
{
    static const cl_platform_info queries[] = {CL_PLATFORM_NAME, CL_PLATFORM_VENDOR, CL_PLATFORM_VERSION,
                                               CL_PLATFORM_PROFILE, CL_PLATFORM_EXTENSIONS};
    char **texts = platform->texts;
    for (size_t i = 0; i < KILN_COUNT(queries); i++) {
        size_t size = 0;
        cl_int code = clGetPlatformInfo(platform->id, queries[i], 0, NULL, &size);
        texts[i] = calloc(size + 1, 1);
        if (!texts[i])
            return KILN_FAIL_MEMORY(error);
        if (code == CL_SUCCESS)
            code = clGetPlatformInfo(platform->id, queries[i], size, texts[i], NULL);
        if (code == CL_OUT_OF_HOST_MEMORY)
            return KILN_CHECK_CL(error, code, "cannot describe an OpenCL platform");
    }
    platform->shown = (clkiln_platform){sizeof(clkiln_platform), texts[0], texts[1], texts[2], texts[3], texts[4], 0};
    return CLKILN_OK;
}

static clkiln_status add_device(clkiln_device_list *list, const kiln_platform *platform, cl_device_id id,
                                clkiln_error **error)
{
    size_t index = KILN_ITEM_COUNT(&list->devices, clkiln_device);
    clkiln_device *device = kiln_buffer_extend(&list->devices, sizeof *device);
    if (!device)
        return KILN_FAIL_MEMORY(error);
    *device = (clkiln_device){
        .list = list, .platform = platform, .driver = kiln_driver_for(platform->shown.name), .id = id, .index = index};
    return kiln_device_read_properties(device, error);
}

/* A driver that is installed but broken has no devices, and does not hide the others'. */
static clkiln_status read_devices(clkiln_device_list *list, kiln_platform *platform, clkiln_error **error)
{
    cl_uint count = 0;
    cl_int code = clGetDeviceIDs(platform->id, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    cl_device_id *ids = calloc((size_t)count + 1, sizeof(cl_device_id));
    if (ids && code == CL_SUCCESS && count)
        code = clGetDeviceIDs(platform->id, CL_DEVICE_TYPE_ALL, count, ids, NULL);
    clkiln_status status = ids ? CLKILN_OK : KILN_FAIL_MEMORY(error);
    for (cl_uint i = 0; status == CLKILN_OK && code == CL_SUCCESS && i < count; i++) {
        status = add_device(list, platform, ids[i], error);
        platform->shown.device_count++;
    }
    free(ids);
    return status;
}

static clkiln_status discover(clkiln_device_list *list, clkiln_error **error)
{
    cl_uint count = 0;
    cl_int code = clGetPlatformIDs(0, NULL, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR || (code == CL_SUCCESS && count == 0))
        return CLKILN_OK;
    cl_platform_id *ids = calloc((size_t)count + 1, sizeof(cl_platform_id));
    list->platforms = calloc((size_t)count + 1, sizeof *list->platforms);
    if (ids && code == CL_SUCCESS)
        code = clGetPlatformIDs(count, ids, NULL);
    clkiln_status status = ids && list->platforms ? KILN_CHECK_CL(error, code, "cannot list the OpenCL platforms")
                                                  : KILN_FAIL_MEMORY(error);
    for (cl_uint i = 0; status == CLKILN_OK && i < count; i++) {
        kiln_platform *platform = &list->platforms[list->platform_count++];
        platform->id = ids[i];
        status = read_platform(platform, error);
        if (status == CLKILN_OK)
            status = read_devices(list, platform, error);
    }
    free(ids);
    return status;
}

bool kiln_platform_matches(const clkiln_platform *platform, kiln_bytes part)
{
    return kiln_mentions(platform->name, part) || kiln_mentions(platform->vendor, part);
}

static clkiln_status apply(clkiln_device_list *list, const clkiln_device_list_desc *filter, clkiln_error **error)
{
    kiln_bytes part = kiln_bytes_of(filter->platform);
    for (size_t i = 0; i < list->platform_count; i++) {
        const clkiln_platform *platform = &list->platforms[i].shown;
        if (kiln_platform_matches(platform, part))
            kiln_buffer_add(&list->shown_platforms, &platform, sizeof(clkiln_platform *));
    }
    for (size_t i = 0; i < KILN_ITEM_COUNT(&list->devices, clkiln_device); i++) {
        clkiln_device *device = &KILN_ITEMS(&list->devices, clkiln_device)[i];
        if (kiln_platform_matches(&device->platform->shown, part) && (!filter->types || (filter->types & device->type)))
            kiln_buffer_add(&list->shown_devices, &device, sizeof(clkiln_device *));
    }
    return list->shown_platforms.failed || list->shown_devices.failed ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
}

clkiln_device_list *clkiln_device_list_new(const clkiln_device_list_desc *desc, clkiln_error **error)
{
    clkiln_device_list_desc filter;
    if (KILN_ENTER_CL(error, true, "") != CLKILN_OK || KILN_DESC_READ(&filter, desc, error) != CLKILN_OK)
        return NULL;
    clkiln_device_list *list = kiln_allocated(calloc(1, sizeof *list), error);
    if (!list)
        return NULL;
    atomic_init(&list->refs, 1);
    kiln_discovery_begin();
    clkiln_status status = discover(list, error);
    kiln_discovery_end();
    if (status == CLKILN_OK && apply(list, &filter, error) == CLKILN_OK)
        return list;
    clkiln_device_list_unref(list);
    return NULL;
}

static clkiln_device *find_or_add(clkiln_device_list *list, cl_device_id id, clkiln_error **error)
{
    size_t count = clkiln_device_list_count(list), platform = 0;
    for (size_t i = 0; i < count; i++)
        if (clkiln_device_list_get(list, i)->id == id)
            return clkiln_device_list_get(list, i);
    cl_platform_id platform_id = NULL;
    clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform_id, NULL);
    while (platform < list->platform_count && list->platforms[platform].id != platform_id)
        platform++;
    if (platform == list->platform_count) {
        kiln_raise(error, CLKILN_ERROR_NO_DEVICE,
                   "the cl_device_id does not belong to any platform that the ICD loader lists");
        return NULL;
    }
    /* Adding may move the devices. Nobody else sees this list, so its view of them is dropped. */
    kiln_buffer_free(&list->shown_devices);
    bool added = add_device(list, &list->platforms[platform], id, error) == CLKILN_OK;
    return added ? &KILN_ITEMS(&list->devices, clkiln_device)[count] : NULL;
}

clkiln_device *kiln_device_from_id(cl_device_id id, clkiln_error **error)
{
    clkiln_device_list *list = clkiln_device_list_new(NULL, error);
    clkiln_device *device = list ? find_or_add(list, id, error) : NULL;
    if (!device)
        clkiln_device_list_unref(list);
    return device;
}

static clkiln_status describe_one(clkiln_device_list *list, cl_device_id id, clkiln_error **error)
{
    kiln_platform *platform = list->platforms = calloc(1, sizeof *list->platforms);
    if (!platform)
        return KILN_FAIL_MEMORY(error);
    list->platform_count = 1;
    cl_int code = clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform->id, NULL);
    clkiln_status status = KILN_CHECK_CL(error, code, "cannot describe the cl_device_id");
    if (status == CLKILN_OK)
        status = read_platform(platform, error);
    return status == CLKILN_OK ? add_device(list, platform, id, error) : status;
}

clkiln_device *kiln_device_describe(cl_device_id id, clkiln_error **error)
{
    clkiln_device_list *list = kiln_allocated(calloc(1, sizeof *list), error);
    if (!list)
        return NULL;
    atomic_init(&list->refs, 1);
    kiln_discovery_begin();
    clkiln_status status = describe_one(list, id, error);
    kiln_discovery_end();
    if (status == CLKILN_OK)
        return KILN_ITEMS(&list->devices, clkiln_device);
    clkiln_device_list_unref(list);
    return NULL;
}

clkiln_device_list *clkiln_device_list_ref(clkiln_device_list *list)
{
    return KILN_REF(list);
}

void clkiln_device_list_unref(clkiln_device_list *list)
{
    if (!list || !kiln_unref(&list->refs))
        return;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&list->devices, clkiln_device); i++)
        for (size_t property = 0; property < KILN_PROPERTY_COUNT; property++)
            free(KILN_ITEMS(&list->devices, clkiln_device)[i].values[property].text);
    for (size_t i = 0; i < list->platform_count; i++)
        for (size_t text = 0; text < KILN_COUNT(list->platforms[i].texts); text++)
            free(list->platforms[i].texts[text]);
    free(list->platforms);
    kiln_buffer_free(&list->devices);
    kiln_buffer_free(&list->shown_devices);
    kiln_buffer_free(&list->shown_platforms);
    free(list);
}

size_t clkiln_device_list_count(const clkiln_device_list *list)
{
    return list ? KILN_ITEM_COUNT(&list->shown_devices, clkiln_device *) : 0;
}

clkiln_device *clkiln_device_list_get(const clkiln_device_list *list, size_t index)
{
    return index < clkiln_device_list_count(list) ? KILN_ITEMS(&list->shown_devices, clkiln_device *)[index] : NULL;
}

size_t clkiln_device_list_platform_count(const clkiln_device_list *list)
{
    return list ? KILN_ITEM_COUNT(&list->shown_platforms, clkiln_platform *) : 0;
}

const clkiln_platform *clkiln_device_list_platform(const clkiln_device_list *list, size_t index)
{
    return index < clkiln_device_list_platform_count(list)
               ? KILN_ITEMS(&list->shown_platforms, clkiln_platform *)[index]
               : NULL;
}

clkiln_device *clkiln_device_ref(clkiln_device *device)
{
    if (device)
        clkiln_device_list_ref(device->list);
    return device;
}

void clkiln_device_unref(clkiln_device *device)
{
    if (device)
        clkiln_device_list_unref(device->list);
}
