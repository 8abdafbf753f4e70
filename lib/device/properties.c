/* Reading a device's properties. */
#include "device/device.h"
#include "device/driver.h"

#include <limits.h>
#include <stdlib.h>

typedef struct property_row {
    const char *name;
    clkiln_property_kind kind;
    cl_device_info query; /* 0: derived below, or read by a driver's file */
} property_row;

static const property_row rows[KILN_PROPERTY_COUNT] = {
    [CLKILN_PROPERTY_NAME] = {"name", CLKILN_KIND_TEXT, CL_DEVICE_NAME},
    [CLKILN_PROPERTY_TYPE] = {"type", CLKILN_KIND_TEXT, 0},
    [CLKILN_PROPERTY_VENDOR] = {"vendor", CLKILN_KIND_TEXT, CL_DEVICE_VENDOR},
    [CLKILN_PROPERTY_VENDOR_ID] = {"vendor_id", CLKILN_KIND_NUMBER, CL_DEVICE_VENDOR_ID},
    [CLKILN_PROPERTY_VERSION] = {"version", CLKILN_KIND_TEXT, CL_DEVICE_VERSION},
    [CLKILN_PROPERTY_VERSION_MAJOR] = {"version_major", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_VERSION_MINOR] = {"version_minor", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_DRIVER_VERSION] = {"driver_version", CLKILN_KIND_TEXT, CL_DRIVER_VERSION},
    [CLKILN_PROPERTY_OPENCL_C_VERSION] = {"opencl_c_version", CLKILN_KIND_TEXT, CL_DEVICE_OPENCL_C_VERSION},
    [CLKILN_PROPERTY_IL_VERSION] = {"il_version", CLKILN_KIND_TEXT, CL_DEVICE_IL_VERSION},
    [CLKILN_PROPERTY_PROFILE] = {"profile", CLKILN_KIND_TEXT, CL_DEVICE_PROFILE},
    [CLKILN_PROPERTY_EXTENSIONS] = {"extensions", CLKILN_KIND_TEXT, CL_DEVICE_EXTENSIONS},
    [CLKILN_PROPERTY_AVAILABLE] = {"available", CLKILN_KIND_FLAG, CL_DEVICE_AVAILABLE},
    [CLKILN_PROPERTY_COMPILER_AVAILABLE] = {"compiler_available", CLKILN_KIND_FLAG, CL_DEVICE_COMPILER_AVAILABLE},
    [CLKILN_PROPERTY_LINKER_AVAILABLE] = {"linker_available", CLKILN_KIND_FLAG, CL_DEVICE_LINKER_AVAILABLE},
    [CLKILN_PROPERTY_LITTLE_ENDIAN] = {"little_endian", CLKILN_KIND_FLAG, CL_DEVICE_ENDIAN_LITTLE},
    [CLKILN_PROPERTY_ADDRESS_BITS] = {"address_bits", CLKILN_KIND_NUMBER, CL_DEVICE_ADDRESS_BITS},
    [CLKILN_PROPERTY_EXECUTION_CAPABILITIES] = {"execution_capabilities", CLKILN_KIND_NUMBER,
                                                CL_DEVICE_EXECUTION_CAPABILITIES},
    [CLKILN_PROPERTY_COMPUTE_UNITS] = {"compute_units", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_COMPUTE_UNITS},
    [CLKILN_PROPERTY_CLOCK] = {"clock", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_CLOCK_FREQUENCY},
    [CLKILN_PROPERTY_TIMER_RESOLUTION] = {"timer_resolution", CLKILN_KIND_NUMBER, CL_DEVICE_PROFILING_TIMER_RESOLUTION},
    [CLKILN_PROPERTY_GLOBAL_MEMORY] = {"global_memory", CLKILN_KIND_NUMBER, CL_DEVICE_GLOBAL_MEM_SIZE},
    [CLKILN_PROPERTY_MAX_ALLOCATION] = {"max_allocation", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_MEM_ALLOC_SIZE},
    [CLKILN_PROPERTY_GLOBAL_CACHE] = {"global_cache", CLKILN_KIND_NUMBER, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE},
    [CLKILN_PROPERTY_GLOBAL_CACHE_LINE] = {"global_cache_line", CLKILN_KIND_NUMBER,
                                           CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE},
    [CLKILN_PROPERTY_GLOBAL_CACHE_TYPE] = {"global_cache_type", CLKILN_KIND_NUMBER, CL_DEVICE_GLOBAL_MEM_CACHE_TYPE},
    [CLKILN_PROPERTY_LOCAL_MEMORY] = {"local_memory", CLKILN_KIND_NUMBER, CL_DEVICE_LOCAL_MEM_SIZE},
    [CLKILN_PROPERTY_LOCAL_MEMORY_TYPE] = {"local_memory_type", CLKILN_KIND_NUMBER, CL_DEVICE_LOCAL_MEM_TYPE},
    [CLKILN_PROPERTY_CONSTANT_MEMORY] = {"constant_memory", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE},
    [CLKILN_PROPERTY_MAX_CONSTANT_ARGS] = {"max_constant_args", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_CONSTANT_ARGS},
    [CLKILN_PROPERTY_MAX_PARAMETER_SIZE] = {"max_parameter_size", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_PARAMETER_SIZE},
    [CLKILN_PROPERTY_PRINTF_BUFFER] = {"printf_buffer", CLKILN_KIND_NUMBER, CL_DEVICE_PRINTF_BUFFER_SIZE},
    [CLKILN_PROPERTY_BASE_ALIGNMENT_BITS] = {"base_alignment_bits", CLKILN_KIND_NUMBER, CL_DEVICE_MEM_BASE_ADDR_ALIGN},
    [CLKILN_PROPERTY_ECC] = {"ecc", CLKILN_KIND_FLAG, CL_DEVICE_ERROR_CORRECTION_SUPPORT},
    [CLKILN_PROPERTY_UNIFIED_MEMORY] = {"unified_memory", CLKILN_KIND_FLAG, CL_DEVICE_HOST_UNIFIED_MEMORY},
    [CLKILN_PROPERTY_MAX_WORK_GROUP] = {"max_work_group", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_WORK_GROUP_SIZE},
    [CLKILN_PROPERTY_MAX_WORK_DIMENSIONS] = {"max_work_dimensions", CLKILN_KIND_NUMBER,
                                             CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS},
    [CLKILN_PROPERTY_MAX_WORK_ITEMS_X] = {"max_work_items_x", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_MAX_WORK_ITEMS_Y] = {"max_work_items_y", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_MAX_WORK_ITEMS_Z] = {"max_work_items_z", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_MAX_SUB_GROUPS] = {"max_sub_groups", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_NUM_SUB_GROUPS},
    [CLKILN_PROPERTY_IMAGES] = {"images", CLKILN_KIND_FLAG, CL_DEVICE_IMAGE_SUPPORT},
    [CLKILN_PROPERTY_IMAGE_2D_MAX_WIDTH] = {"image_2d_max_width", CLKILN_KIND_NUMBER, CL_DEVICE_IMAGE2D_MAX_WIDTH},
    [CLKILN_PROPERTY_IMAGE_2D_MAX_HEIGHT] = {"image_2d_max_height", CLKILN_KIND_NUMBER, CL_DEVICE_IMAGE2D_MAX_HEIGHT},
    [CLKILN_PROPERTY_IMAGE_3D_MAX_WIDTH] = {"image_3d_max_width", CLKILN_KIND_NUMBER, CL_DEVICE_IMAGE3D_MAX_WIDTH},
    [CLKILN_PROPERTY_IMAGE_3D_MAX_HEIGHT] = {"image_3d_max_height", CLKILN_KIND_NUMBER, CL_DEVICE_IMAGE3D_MAX_HEIGHT},
    [CLKILN_PROPERTY_IMAGE_3D_MAX_DEPTH] = {"image_3d_max_depth", CLKILN_KIND_NUMBER, CL_DEVICE_IMAGE3D_MAX_DEPTH},
    [CLKILN_PROPERTY_IMAGE_MAX_BUFFER_PIXELS] = {"image_max_buffer_pixels", CLKILN_KIND_NUMBER,
                                                 CL_DEVICE_IMAGE_MAX_BUFFER_SIZE},
    [CLKILN_PROPERTY_IMAGE_MAX_ARRAY] = {"image_max_array", CLKILN_KIND_NUMBER, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
    [CLKILN_PROPERTY_IMAGE_PITCH_ALIGNMENT] = {"image_pitch_alignment", CLKILN_KIND_NUMBER,
                                               CL_DEVICE_IMAGE_PITCH_ALIGNMENT},
    [CLKILN_PROPERTY_IMAGE_BASE_ALIGNMENT] = {"image_base_alignment", CLKILN_KIND_NUMBER,
                                              CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT},
    [CLKILN_PROPERTY_MAX_READ_IMAGES] = {"max_read_images", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_READ_IMAGE_ARGS},
    [CLKILN_PROPERTY_MAX_WRITE_IMAGES] = {"max_write_images", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_WRITE_IMAGE_ARGS},
    [CLKILN_PROPERTY_MAX_SAMPLERS] = {"max_samplers", CLKILN_KIND_NUMBER, CL_DEVICE_MAX_SAMPLERS},
    [CLKILN_PROPERTY_HALF_CONFIG] = {"half_config", CLKILN_KIND_NUMBER, CL_DEVICE_HALF_FP_CONFIG},
    [CLKILN_PROPERTY_FLOAT_CONFIG] = {"float_config", CLKILN_KIND_NUMBER, CL_DEVICE_SINGLE_FP_CONFIG},
    [CLKILN_PROPERTY_DOUBLE_CONFIG] = {"double_config", CLKILN_KIND_NUMBER, CL_DEVICE_DOUBLE_FP_CONFIG},
    [CLKILN_PROPERTY_PREFERRED_WIDTH_CHAR] = {"preferred_width_char", CLKILN_KIND_NUMBER,
                                              CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR},
    [CLKILN_PROPERTY_PREFERRED_WIDTH_SHORT] = {"preferred_width_short", CLKILN_KIND_NUMBER,
                                               CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT},
    [CLKILN_PROPERTY_PREFERRED_WIDTH_INT] = {"preferred_width_int", CLKILN_KIND_NUMBER,
                                             CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT},
    [CLKILN_PROPERTY_PREFERRED_WIDTH_LONG] = {"preferred_width_long", CLKILN_KIND_NUMBER,
                                              CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG},
    [CLKILN_PROPERTY_PREFERRED_WIDTH_HALF] = {"preferred_width_half", CLKILN_KIND_NUMBER,
                                              CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF},
    [CLKILN_PROPERTY_PREFERRED_WIDTH_FLOAT] = {"preferred_width_float", CLKILN_KIND_NUMBER,
                                               CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT},
    [CLKILN_PROPERTY_PREFERRED_WIDTH_DOUBLE] = {"preferred_width_double", CLKILN_KIND_NUMBER,
                                                CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE},
    [CLKILN_PROPERTY_NATIVE_WIDTH_CHAR] = {"native_width_char", CLKILN_KIND_NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR},
    [CLKILN_PROPERTY_NATIVE_WIDTH_SHORT] = {"native_width_short", CLKILN_KIND_NUMBER,
                                            CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT},
    [CLKILN_PROPERTY_NATIVE_WIDTH_INT] = {"native_width_int", CLKILN_KIND_NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT},
    [CLKILN_PROPERTY_NATIVE_WIDTH_LONG] = {"native_width_long", CLKILN_KIND_NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG},
    [CLKILN_PROPERTY_NATIVE_WIDTH_HALF] = {"native_width_half", CLKILN_KIND_NUMBER, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF},
    [CLKILN_PROPERTY_NATIVE_WIDTH_FLOAT] = {"native_width_float", CLKILN_KIND_NUMBER,
                                            CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT},
    [CLKILN_PROPERTY_NATIVE_WIDTH_DOUBLE] = {"native_width_double", CLKILN_KIND_NUMBER,
                                             CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE},
    [CLKILN_PROPERTY_INTEGRATED] = {"integrated", CLKILN_KIND_FLAG, 0},
    [CLKILN_PROPERTY_COMPUTE_CAPABILITY_MAJOR] = {"compute_capability_major", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_COMPUTE_CAPABILITY_MINOR] = {"compute_capability_minor", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_WARP_SIZE] = {"warp_size", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_REGISTERS_PER_GROUP] = {"registers_per_group", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_KERNEL_TIMEOUT] = {"kernel_timeout", CLKILN_KIND_FLAG, 0},
    [CLKILN_PROPERTY_COPY_OVERLAP] = {"copy_overlap", CLKILN_KIND_FLAG, 0},
    [CLKILN_PROPERTY_COPY_ENGINES] = {"copy_engines", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_PCI_DOMAIN] = {"pci_domain", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_PCI_BUS] = {"pci_bus", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_PCI_DEVICE] = {"pci_device", CLKILN_KIND_NUMBER, 0},
    [CLKILN_PROPERTY_PCI_FUNCTION] = {"pci_function", CLKILN_KIND_NUMBER, 0},
};

/* Those that OpenCL 1.2 lacks are asked only of a device that has them, so that a checker of the API stays quiet. */
typedef struct later_property {
    clkiln_property property;
    unsigned version; /* 21 is 2.1 */
    const char *extension;
} later_property;

static const later_property later_rows[] = {
    {CLKILN_PROPERTY_IL_VERSION, 21, "cl_khr_il_program"},
    {CLKILN_PROPERTY_MAX_SUB_GROUPS, 21, NULL},
    {CLKILN_PROPERTY_IMAGE_PITCH_ALIGNMENT, 20, "cl_khr_image2d_from_buffer"},
    {CLKILN_PROPERTY_IMAGE_BASE_ALIGNMENT, 20, "cl_khr_image2d_from_buffer"},
    {CLKILN_PROPERTY_HALF_CONFIG, UINT_MAX, "cl_khr_fp16"},
};

static bool is_later(clkiln_property property)
{
    for (size_t i = 0; i < KILN_COUNT(later_rows); i++)
        if (later_rows[i].property == property)
            return true;
    return false;
}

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
        if (rows[property].query && !is_later(property))
            out_of_memory |= query(device, property) == CL_OUT_OF_HOST_MEMORY;
    read_version(device);
    uint64_t version = 10 * kiln_device_value(device, CLKILN_PROPERTY_VERSION_MAJOR) +
                       kiln_device_value(device, CLKILN_PROPERTY_VERSION_MINOR);
    for (const later_property *later = later_rows; later < later_rows + KILN_COUNT(later_rows); later++)
        if (version >= later->version || clkiln_device_has_extension(device, later->extension))
            out_of_memory |= query(device, later->property) == CL_OUT_OF_HOST_MEMORY;
    read_pci_address(device);
    if (device->driver->read_properties)
        device->driver->read_properties(device);
    out_of_memory |= read_work_items(device) == CL_OUT_OF_HOST_MEMORY;
    out_of_memory |= read_type(device) == CL_OUT_OF_HOST_MEMORY;
    return out_of_memory ? KILN_FAIL_MEMORY(error) : CLKILN_OK;
}
