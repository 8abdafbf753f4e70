#ifndef KILN_DEVICE_DEVICE_H
#define KILN_DEVICE_DEVICE_H

#include "base/api.h"
#include "base/buffer.h"
#include "device/opencl.h"

#include <clkiln/device.h>

#define KILN_PROPERTY_COUNT (CLKILN_PROPERTY_PCI_FUNCTION + 1)

typedef struct kiln_driver kiln_driver;

typedef struct kiln_value {
    bool known;
    uint64_t number; /* 0 if unknown */
    char *text;
} kiln_value;

typedef struct kiln_platform {
    clkiln_platform shown;
    cl_platform_id id;
    char *texts[5];
} kiln_platform;

/* It lives in the list that found it, and a reference to it is one to that list. */
struct clkiln_device {
    clkiln_device_list *list;
    const kiln_platform *platform;
    const kiln_driver *driver;
    cl_device_id id;
    size_t index;
    clkiln_device_type type;
    kiln_value values[KILN_PROPERTY_COUNT];
};

/* The device that a caller's handle stands for, which may be a sub-device. */
clkiln_device *kiln_device_from_id(cl_device_id id, clkiln_error **error);
/* The same without asking for other platforms or devices, which would start their drivers. Its index is 0. */
clkiln_device *kiln_device_describe(cl_device_id id, clkiln_error **error);

/* Fills type and values, from id and driver. */
clkiln_status kiln_device_read_properties(clkiln_device *device, clkiln_error **error);

/* For the drivers' files: asks for a number, which stays unknown if the driver will not tell. */
cl_int kiln_device_query(clkiln_device *device, clkiln_property property, cl_device_info query);
void kiln_device_set(clkiln_device *device, clkiln_property property, uint64_t number);

static inline uint64_t kiln_device_value(const clkiln_device *device, clkiln_property property)
{
    return device->values[property].number;
}

/* Whether its compiler has a fence that orders memory between work-groups, and skeletons/last-group.clh knows it. */
bool kiln_device_has_fence(const clkiln_device *device);

/* Why the skeletons and primitives cannot run correctly on the device, as a clause, or NULL if they can. */
const char *kiln_device_skeleton_obstacle(const clkiln_device *device);

/* Whether text holds part, in either case. */
bool kiln_mentions(const char *text, kiln_bytes part);
/* The same for a platform's name or vendor. */
bool kiln_platform_matches(const clkiln_platform *platform, kiln_bytes part);

#endif
