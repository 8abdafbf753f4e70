/* Reading a device's properties. */
#include "device/device.h"
#include "device/driver.h"

#include <limits.h>
#include <stdlib.h>

typedef struct property_row {
    const char *name;
    clkiln_property_kind kind;
    cl_device_info query; /* 0: derived below, or read by a driver's file */
    /* What OpenCL 1.2 lacks is asked only of a device with this version (21 is 2.1) or this extension, so that a
     * checker of the API stays quiet. */
    unsigned version;
    const char *extension;
} property_row;

#define ROW(property, name, kind, query) [CLKILN_PROPERTY_##property] = {name, CLKILN_KIND_##kind, query, 0, NULL}
#define LATER(property, name, kind, ...) [CLKILN_PROPERTY_##property] = {name, CLKILN_KIND_##kind, __VA_ARGS__}

static const property_row rows[KILN_PROPERTY_COUNT] = {
    ROW(NAME, "name", TEXT, CL_DEVICE_NAME),
    ROW(TYPE, "type", TEXT, 0),
    ROW(VENDOR, "vendor", TEXT, CL_DEVICE_VENDOR),
    ROW(VENDOR_ID, "vendor_id", NUMBER, CL_DEVICE_VENDOR_ID),
    ROW(VERSION, "version", TEXT, CL_DEVICE_VERSION),
    ROW(VERSION_MAJOR, "version_major", NUMBER, 0),
    ROW(VERSION_MINOR, "version_minor", NUMBER, 0),
    ROW(DRIVER_VERSION, "driver_version", TEXT, CL_DRIVER_VERSION),
    ROW(OPENCL_C_VERSION, "opencl_c_version", TEXT, CL_DEVICE_OPENCL_C_VERSION),
    LATER(IL_VERSION, "il_version", TEXT, CL_DEVICE_IL_VERSION, 21, "cl_khr_il_program"),
    ROW(PROFILE, "profile", TEXT, CL_DEVICE_PROFILE),
    ROW(EXTENSIONS, "extensions", TEXT, CL_DEVICE_EXTENSIONS),
    ROW(AVAILABLE, "available", FLAG, CL_DEVICE_AVAILABLE),
    ROW(COMPILER_AVAILABLE, "compiler_available", FLAG, CL_DEVICE_COMPILER_AVAILABLE),
    ROW(LINKER_AVAILABLE, "linker_available", FLAG, CL_DEVICE_LINKER_AVAILABLE),
    ROW(LITTLE_ENDIAN, "little_endian", FLAG, CL_DEVICE_ENDIAN_LITTLE),
    ROW(ADDRESS_BITS, "address_bits", NUMBER, CL_DEVICE_ADDRESS_BITS),
    ROW(EXECUTION_CAPABILITIES, "execution_capabilities", NUMBER, CL_DEVICE_EXECUTION_CAPABILITIES),
    ROW(COMPUTE_UNITS, "compute_units", NUMBER, CL_DEVICE_MAX_COMPUTE_UNITS),
    ROW(CLOCK, "clock", NUMBER, CL_DEVICE_MAX_CLOCK_FREQUENCY),
    ROW(TIMER_RESOLUTION, "timer_resolution", NUMBER, CL_DEVICE_PROFILING_TIMER_RESOLUTION),
    ROW(GLOBAL_MEMORY, "global_memory", NUMBER, CL_DEVICE_GLOBAL_MEM_SIZE),
    ROW(MAX_ALLOCATION, "max_allocation", NUMBER, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
    ROW(GLOBAL_CACHE, "global_cache", NUMBER, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
    ROW(GLOBAL_CACHE_LINE, "global_cache_line", NUMBER, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE),
    ROW(GLOBAL_CACHE_TYPE, "global_cache_type", NUMBER, CL_DEVICE_GLOBAL_MEM_CACHE_TYPE),
    ROW(LOCAL_MEMORY, "local_memory", NUMBER, CL_DEVICE_LOCAL_MEM_SIZE),
    ROW(LOCAL_MEMORY_TYPE, "local_memory_type", NUMBER, CL_DEVICE_LOCAL_MEM_TYPE),
    ROW(CONSTANT_MEMORY, "constant_memory", NUMBER, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
    ROW(MAX_CONSTANT_ARGS, "max_constant_args", NUMBER, CL_DEVICE_MAX_CONSTANT_ARGS),
    ROW(MAX_PARAMETER_SIZE, "max_parameter_size", NUMBER, CL_DEVICE_MAX_PARAMETER_SIZE),
    ROW(PRINTF_BUFFER, "printf_buffer", NUMBER, CL_DEVICE_PRINTF_BUFFER_SIZE),
    ROW(BASE_ALIGNMENT_BITS, "base_alignment_bits", NUMBER, CL_DEVICE_MEM_BASE_ADDR_ALIGN),
    ROW(ECC, "ecc", FLAG, CL_DEVICE_ERROR_CORRECTION_SUPPORT),
    ROW(UNIFIED_MEMORY, "unified_memory", FLAG, CL_DEVICE_HOST_UNIFIED_MEMORY),
    ROW(MAX_WORK_GROUP, "max_work_group", NUMBER, CL_DEVICE_MAX_WORK_GROUP_SIZE),
    ROW(MAX_WORK_DIMENSIONS, "max_work_dimensions", NUMBER, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS),
    ROW(MAX_WORK_ITEMS_X, "max_work_items_x", NUMBER, 0),
    ROW(MAX_WORK_ITEMS_Y, "max_work_items_y", NUMBER, 0),
    ROW(MAX_WORK_ITEMS_Z, "max_work_items_z", NUMBER, 0),
    LATER(MAX_SUB_GROUPS, "max_sub_groups", NUMBER, CL_DEVICE_MAX_NUM_SUB_GROUPS, 21, NULL),
    ROW(IMAGES, "images", FLAG, CL_DEVICE_IMAGE_SUPPORT),
    ROW(IMAGE_2D_MAX_WIDTH, "image_2d_max_width", NUMBER, CL_DEVICE_IMAGE2D_MAX_WIDTH),
    ROW(IMAGE_2D_MAX_HEIGHT, "image_2d_max_height", NUMBER, CL_DEVICE_IMAGE2D_MAX_HEIGHT),
    ROW(IMAGE_3D_MAX_WIDTH, "image_3d_max_width", NUMBER, CL_DEVICE_IMAGE3D_MAX_WIDTH),
    ROW(IMAGE_3D_MAX_HEIGHT, "image_3d_max_height", NUMBER, CL_DEVICE_IMAGE3D_MAX_HEIGHT),
    ROW(IMAGE_3D_MAX_DEPTH, "image_3d_max_depth", NUMBER, CL_DEVICE_IMAGE3D_MAX_DEPTH),
    ROW(IMAGE_MAX_BUFFER_PIXELS, "image_max_buffer_pixels", NUMBER, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE),
    ROW(IMAGE_MAX_ARRAY, "image_max_array", NUMBER, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE),
    LATER(IMAGE_PITCH_ALIGNMENT, "image_pitch_alignment", NUMBER, CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 20,
          "cl_khr_image2d_from_buffer"),
    LATER(IMAGE_BASE_ALIGNMENT, "image_base_alignment", NUMBER, CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 20,
          "cl_khr_image2d_from_buffer"),
    ROW(MAX_READ_IMAGES, "max_read_images", NUMBER, CL_DEVICE_MAX_READ_IMAGE_ARGS),
    ROW(MAX_WRITE_IMAGES, "max_write_images", NUMBER, CL_DEVICE_MAX_WRITE_IMAGE_ARGS),
    ROW(MAX_SAMPLERS, "max_samplers", NUMBER, CL_DEVICE_MAX_SAMPLERS),
    LATER(HALF_CONFIG, "half_config", NUMBER, CL_DEVICE_HALF_FP_CONFIG, UINT_MAX, "cl_khr_fp16"),
    ROW(FLOAT_CONFIG, "float_config", NUMBER, CL_DEVICE_SINGLE_FP_CONFIG),
    ROW(DOUBLE_CONFIG, "double_config", NUMBER, CL_DEVICE_DOUBLE_FP_CONFIG),
    ROW(PREFERRED_WIDTH_CHAR, "preferred_width_char", NUMBER, CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR),
    ROW(PREFERRED_WIDTH_SHORT, "preferred_width_short", NUMBER, CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT),
    ROW(PREFERRED_WIDTH_INT, "preferred_width_int", NUMBER, CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT),
    ROW(PREFERRED_WIDTH_LONG, "preferred_width_long", NUMBER, CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG),
    ROW(PREFERRED_WIDTH_HALF, "preferred_width_half", NUMBER, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF),
    ROW(PREFERRED_WIDTH_FLOAT, "preferred_width_float", NUMBER, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT),
    ROW(PREFERRED_WIDTH_DOUBLE, "preferred_width_double", NUMBER, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE),
    ROW(NATIVE_WIDTH_CHAR, "native_width_char", NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR),
    ROW(NATIVE_WIDTH_SHORT, "native_width_short", NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT),
    ROW(NATIVE_WIDTH_INT, "native_width_int", NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT),
    ROW(NATIVE_WIDTH_LONG, "native_width_long", NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG),
    ROW(NATIVE_WIDTH_HALF, "native_width_half", NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF),
    ROW(NATIVE_WIDTH_FLOAT, "native_width_float", NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
    ROW(NATIVE_WIDTH_DOUBLE, "native_width_double", NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE),
    ROW(INTEGRATED, "integrated", FLAG, 0),
    ROW(COMPUTE_CAPABILITY_MAJOR, "compute_capability_major", NUMBER, 0),
    ROW(COMPUTE_CAPABILITY_MINOR, "compute_capability_minor", NUMBER, 0),
    ROW(WARP_SIZE, "warp_size", NUMBER, 0),
    ROW(REGISTERS_PER_GROUP, "registers_per_group", NUMBER, 0),
    ROW(KERNEL_TIMEOUT, "kernel_timeout", FLAG, 0),
    ROW(COPY_OVERLAP, "copy_overlap", FLAG, 0),
    ROW(COPY_ENGINES, "copy_engines", NUMBER, 0),
    ROW(PCI_DOMAIN, "pci_domain", NUMBER, 0),
    ROW(PCI_BUS, "pci_bus", NUMBER, 0),
    ROW(PCI_DEVICE, "pci_device", NUMBER, 0),
    ROW(PCI_FUNCTION, "pci_function", NUMBER, 0),
};

const char *clkiln_property_name(clkiln_property property)
{
    return (size_t)property < KILN_PROPERTY_COUNT ? rows[property].name : NULL;
}

clkiln_property_kind clkiln_property_get_kind(clkiln_property property)
{
    return (size_t)property < KILN_PROPERTY_COUNT ? rows[property].kind : (clkiln_property_kind)0;
}

void kiln_device_set(clkiln_device *device, clkiln_property property, uint64_t number)
{
    device->values[property] = (kiln_value){true, rows[property].kind == CLKILN_KIND_FLAG ? number != 0 : number, NULL};
}

cl_int kiln_device_query(clkiln_device *device, clkiln_property property, cl_device_info query)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } answer = {.wide = 0};
    size_t size = 0;
    cl_int code = clGetDeviceInfo(device->id, query, sizeof answer, &answer, &size);
    if (code == CL_SUCCESS && (size == sizeof answer.narrow || size == sizeof answer.wide))
        kiln_device_set(device, property, size == sizeof answer.wide ? answer.wide : answer.narrow);
    return code;
}

static cl_int query_text(clkiln_device *device, clkiln_property property, cl_device_info query)
{
    size_t size = 0;
    cl_int code = clGetDeviceInfo(device->id, query, 0, NULL, &size);
    char *text = code == CL_SUCCESS ? calloc(size + 1, 1) : NULL;
    if (code == CL_SUCCESS)
        code = text ? clGetDeviceInfo(device->id, query, size, text, NULL) : CL_OUT_OF_HOST_MEMORY;
    if (code == CL_SUCCESS)
        device->values[property] = (kiln_value){.known = true, .text = text};
    else
        free(text);
    return code;
}

static cl_int query(clkiln_device *device, clkiln_property property)
{
    return (rows[property].kind == CLKILN_KIND_TEXT ? query_text : kiln_device_query)(device, property,
                                                                                      rows[property].query);
}

static void read_version(clkiln_device *device)
{
    const char *text = device->values[CLKILN_PROPERTY_VERSION].text;
    char *dot = NULL;
    unsigned long major = text && strncmp(text, "OpenCL ", 7) == 0 ? strtoul(text + 7, &dot, 10) : 0;
    if (dot && *dot == '.') {
        kiln_device_set(device, CLKILN_PROPERTY_VERSION_MAJOR, major);
        kiln_device_set(device, CLKILN_PROPERTY_VERSION_MINOR, strtoul(dot + 1, NULL, 10));
    }
}

static cl_int read_work_items(clkiln_device *device)
{
    size_t sizes[16] = {0};
    cl_int code = clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    for (unsigned axis = 0; code == CL_SUCCESS && axis < 3; axis++)
        kiln_device_set(device, (clkiln_property)(CLKILN_PROPERTY_MAX_WORK_ITEMS_X + axis), sizes[axis]);
    return code;
}

static void read_pci_address(clkiln_device *device)
{
    cl_device_pci_bus_info_khr pci;
    if (clkiln_device_has_extension(device, "cl_khr_pci_bus_info") &&
        clGetDeviceInfo(device->id, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof pci, &pci, NULL) == CL_SUCCESS) {
        kiln_device_set(device, CLKILN_PROPERTY_PCI_DOMAIN, pci.pci_domain);
        kiln_device_set(device, CLKILN_PROPERTY_PCI_BUS, pci.pci_bus);
        kiln_device_set(device, CLKILN_PROPERTY_PCI_DEVICE, pci.pci_device);
        kiln_device_set(device, CLKILN_PROPERTY_PCI_FUNCTION, pci.pci_function);
    }
}

static cl_int read_type(clkiln_device *device)
{
    cl_device_type bits = 0;
    cl_int code = clGetDeviceInfo(device->id, CL_DEVICE_TYPE, sizeof bits, &bits, NULL);
    const kiln_value *integrated = &device->values[CLKILN_PROPERTY_INTEGRATED];
    bool shares_memory =
        integrated->known ? integrated->number : kiln_device_value(device, CLKILN_PROPERTY_UNIFIED_MEMORY);
    const char *name = "other";
    device->type = CLKILN_DEVICE_OTHER;
    /* CPU first: a simulator claims every type, and must not be taken for the best GPU. */
    if (bits & CL_DEVICE_TYPE_CPU) {
        device->type = CLKILN_DEVICE_CPU;
        name = "cpu";
    } else if (bits & CL_DEVICE_TYPE_GPU) {
        device->type = shares_memory ? CLKILN_DEVICE_INTEGRATED_GPU : CLKILN_DEVICE_DISCRETE_GPU;
        name = "gpu";
    } else if (bits & CL_DEVICE_TYPE_ACCELERATOR) {
        device->type = CLKILN_DEVICE_ACCELERATOR;
        name = "accelerator";
    }
    device->values[CLKILN_PROPERTY_TYPE] = (kiln_value){.known = true, .text = strdup(name)};
    return device->values[CLKILN_PROPERTY_TYPE].text ? code : CL_OUT_OF_HOST_MEMORY;
}

/* A query that the driver does not know leaves its property unknown. Only running out of memory is an error. */
clkiln_status kiln_device_read_properties(clkiln_device *device, clkiln_error **error)
{
    bool out_of_memory = false;
    for (clkiln_property property = 0; property < KILN_PROPERTY_COUNT; property++)
        if (rows[property].query && !rows[property].version)
            out_of_memory |= query(device, property) == CL_OUT_OF_HOST_MEMORY;
    read_version(device);
    uint64_t version = 10 * kiln_device_value(device, CLKILN_PROPERTY_VERSION_MAJOR) +
                       kiln_device_value(device, CLKILN_PROPERTY_VERSION_MINOR);
    for (clkiln_property property = 0; property < KILN_PROPERTY_COUNT; property++)
        if (rows[property].version &&
            (version >= rows[property].version || clkiln_device_has_extension(device, rows[property].extension)))
            out_of_memory |= query(device, property) == CL_OUT_OF_HOST_MEMORY;
    read_pci_address(device);
    if (device->driver->read_properties)
        device->driver->read_properties(device);
    out_of_memory |= read_work_items(device) == CL_OUT_OF_HOST_MEMORY;
    out_of_memory |= read_type(device) == CL_OUT_OF_HOST_MEMORY;
    return out_of_memory ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
}
