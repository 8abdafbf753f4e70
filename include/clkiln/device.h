/* Platforms and devices: read-only snapshots, and how one device is chosen. */
#ifndef CLKILN_DEVICE_H
#define CLKILN_DEVICE_H

#include <clkiln/error.h>

CLKILN_BEGIN_DECLS

/* Both are immutable. */
typedef struct clkiln_device clkiln_device;
typedef struct clkiln_device_list clkiln_device_list;

typedef struct clkiln_platform {
    size_t struct_size;
    const char *name, *vendor, *version, *profile, *extensions;
    size_t device_count; /* whatever the filter */
} clkiln_platform;

/* These are bits, so that a filter can name several. */
typedef enum clkiln_device_type {
    CLKILN_DEVICE_DISCRETE_GPU = 1,
    CLKILN_DEVICE_INTEGRATED_GPU = 2,
    CLKILN_DEVICE_GPU = 3,
    CLKILN_DEVICE_CPU = 4,
    CLKILN_DEVICE_ACCELERATOR = 8,
    CLKILN_DEVICE_OTHER = 16,
} clkiln_device_type;

typedef struct clkiln_device_list_desc {
    size_t struct_size;
    unsigned types;       /* clkiln_device_type bits; 0: all */
    const char *platform; /* part of a platform's name or vendor, in upper or lower case */
} clkiln_device_list_desc;
#define CLKILN_DEVICE_LIST(...) CLKILN_DESC(clkiln_device_list_desc, __VA_ARGS__)

/* Whether a driver is installed and has a device that clkiln can run on. */
CLKILN_API bool clkiln_have_opencl(void);

/* With no driver the list is empty, which is not an error. desc may be NULL. */
CLKILN_API clkiln_device_list *clkiln_device_list_new(const clkiln_device_list_desc *desc, clkiln_error **error);
CLKILN_API clkiln_device_list *clkiln_device_list_ref(clkiln_device_list *list);
CLKILN_API void clkiln_device_list_unref(clkiln_device_list *list);
CLKILN_API size_t clkiln_device_list_count(const clkiln_device_list *list);
CLKILN_API clkiln_device *clkiln_device_list_get(const clkiln_device_list *list, size_t index);
CLKILN_API size_t clkiln_device_list_platform_count(const clkiln_device_list *list);
CLKILN_API const clkiln_platform *clkiln_device_list_platform(const clkiln_device_list *list, size_t index);

/* Chooses a device. A selector is one of
 *
 *   an index                   its position in the unfiltered list, as `clkiln devices` prints it
 *   gpu, cpu                   also dgpu, igpu and accelerator
 *   part of a name             of the device, its vendor or its platform, in upper or lower case
 *   platform:type:device       as in OPENCV_OPENCL_DEVICE; each part may be empty; device is a name or an index
 *
 * NULL or "" means $CLKILN_DEVICE, or any device if that is unset. If several devices match, a discrete GPU is
 * preferred, then an integrated one, then a CPU. If none does, the error lists the devices. */
CLKILN_API clkiln_device *clkiln_device_new(const char *selector, clkiln_error **error);
CLKILN_API clkiln_device *clkiln_device_ref(clkiln_device *device);
CLKILN_API void clkiln_device_unref(clkiln_device *device);

CLKILN_API const char *clkiln_device_name(const clkiln_device *device);
CLKILN_API clkiln_device_type clkiln_device_get_type(const clkiln_device *device);
CLKILN_API size_t clkiln_device_index(const clkiln_device *device);
CLKILN_API const clkiln_platform *clkiln_device_platform(const clkiln_device *device);
/* Why clkiln cannot run on the device, or NULL if it can. */
CLKILN_API const char *clkiln_device_unusable_reason(const clkiln_device *device);

/* Sizes are in bytes and clocks in MHz. Properties marked "vendor" come from extensions, and are often unknown. */
typedef enum clkiln_property {
    CLKILN_PROPERTY_NAME,
    CLKILN_PROPERTY_TYPE, /* "gpu", "cpu", "accelerator" or "other" */
    CLKILN_PROPERTY_VENDOR,
    CLKILN_PROPERTY_VENDOR_ID,
    CLKILN_PROPERTY_VERSION,
    CLKILN_PROPERTY_VERSION_MAJOR,
    CLKILN_PROPERTY_VERSION_MINOR,
    CLKILN_PROPERTY_DRIVER_VERSION,
    CLKILN_PROPERTY_OPENCL_C_VERSION,
    CLKILN_PROPERTY_IL_VERSION,
    CLKILN_PROPERTY_PROFILE,
    CLKILN_PROPERTY_EXTENSIONS,
    CLKILN_PROPERTY_AVAILABLE,
    CLKILN_PROPERTY_COMPILER_AVAILABLE,
    CLKILN_PROPERTY_LINKER_AVAILABLE,
    CLKILN_PROPERTY_LITTLE_ENDIAN,
    CLKILN_PROPERTY_ADDRESS_BITS,
    CLKILN_PROPERTY_EXECUTION_CAPABILITIES, /* CL_EXEC_ bits */
    CLKILN_PROPERTY_COMPUTE_UNITS,
    CLKILN_PROPERTY_CLOCK,
    CLKILN_PROPERTY_TIMER_RESOLUTION, /* nanoseconds */
    CLKILN_PROPERTY_GLOBAL_MEMORY,
    CLKILN_PROPERTY_MAX_ALLOCATION,
    CLKILN_PROPERTY_GLOBAL_CACHE,
    CLKILN_PROPERTY_GLOBAL_CACHE_LINE,
    CLKILN_PROPERTY_GLOBAL_CACHE_TYPE, /* 0 none, 1 read-only, 2 read-write */
    CLKILN_PROPERTY_LOCAL_MEMORY,
    CLKILN_PROPERTY_LOCAL_MEMORY_TYPE, /* 1 dedicated, 2 in global memory */
    CLKILN_PROPERTY_CONSTANT_MEMORY,
    CLKILN_PROPERTY_MAX_CONSTANT_ARGS,
    CLKILN_PROPERTY_MAX_PARAMETER_SIZE,
    CLKILN_PROPERTY_PRINTF_BUFFER,
    CLKILN_PROPERTY_BASE_ALIGNMENT_BITS,
    CLKILN_PROPERTY_ECC,
    CLKILN_PROPERTY_UNIFIED_MEMORY,
    CLKILN_PROPERTY_MAX_WORK_GROUP,
    CLKILN_PROPERTY_MAX_WORK_DIMENSIONS,
    CLKILN_PROPERTY_MAX_WORK_ITEMS_X,
    CLKILN_PROPERTY_MAX_WORK_ITEMS_Y,
    CLKILN_PROPERTY_MAX_WORK_ITEMS_Z,
    CLKILN_PROPERTY_MAX_SUB_GROUPS,
    CLKILN_PROPERTY_IMAGES,
    CLKILN_PROPERTY_IMAGE_2D_MAX_WIDTH,
    CLKILN_PROPERTY_IMAGE_2D_MAX_HEIGHT,
    CLKILN_PROPERTY_IMAGE_3D_MAX_WIDTH,
    CLKILN_PROPERTY_IMAGE_3D_MAX_HEIGHT,
    CLKILN_PROPERTY_IMAGE_3D_MAX_DEPTH,
    CLKILN_PROPERTY_IMAGE_MAX_BUFFER_PIXELS,
    CLKILN_PROPERTY_IMAGE_MAX_ARRAY,
    CLKILN_PROPERTY_IMAGE_PITCH_ALIGNMENT, /* pixels */
    CLKILN_PROPERTY_IMAGE_BASE_ALIGNMENT,  /* pixels */
    CLKILN_PROPERTY_MAX_READ_IMAGES,
    CLKILN_PROPERTY_MAX_WRITE_IMAGES,
    CLKILN_PROPERTY_MAX_SAMPLERS,
    CLKILN_PROPERTY_HALF_CONFIG, /* CL_FP_ bits, as are the next two */
    CLKILN_PROPERTY_FLOAT_CONFIG,
    CLKILN_PROPERTY_DOUBLE_CONFIG,
    CLKILN_PROPERTY_PREFERRED_WIDTH_CHAR,
    CLKILN_PROPERTY_PREFERRED_WIDTH_SHORT,
    CLKILN_PROPERTY_PREFERRED_WIDTH_INT,
    CLKILN_PROPERTY_PREFERRED_WIDTH_LONG,
    CLKILN_PROPERTY_PREFERRED_WIDTH_HALF,
    CLKILN_PROPERTY_PREFERRED_WIDTH_FLOAT,
    CLKILN_PROPERTY_PREFERRED_WIDTH_DOUBLE,
    CLKILN_PROPERTY_NATIVE_WIDTH_CHAR,
    CLKILN_PROPERTY_NATIVE_WIDTH_SHORT,
    CLKILN_PROPERTY_NATIVE_WIDTH_INT,
    CLKILN_PROPERTY_NATIVE_WIDTH_LONG,
    CLKILN_PROPERTY_NATIVE_WIDTH_HALF,
    CLKILN_PROPERTY_NATIVE_WIDTH_FLOAT,
    CLKILN_PROPERTY_NATIVE_WIDTH_DOUBLE,
    CLKILN_PROPERTY_INTEGRATED,               /* vendor */
    CLKILN_PROPERTY_COMPUTE_CAPABILITY_MAJOR, /* vendor */
    CLKILN_PROPERTY_COMPUTE_CAPABILITY_MINOR, /* vendor */
    CLKILN_PROPERTY_WARP_SIZE,                /* vendor */
    CLKILN_PROPERTY_REGISTERS_PER_GROUP,      /* vendor */
    CLKILN_PROPERTY_KERNEL_TIMEOUT,           /* vendor: whether a watchdog ends long kernels */
    CLKILN_PROPERTY_COPY_OVERLAP,             /* vendor: whether transfers run beside kernels */
    CLKILN_PROPERTY_COPY_ENGINES,             /* vendor */
    CLKILN_PROPERTY_PCI_DOMAIN,               /* vendor, as are the next three */
    CLKILN_PROPERTY_PCI_BUS,
    CLKILN_PROPERTY_PCI_DEVICE,
    CLKILN_PROPERTY_PCI_FUNCTION,
} clkiln_property;

typedef enum clkiln_property_kind {
    CLKILN_KIND_TEXT = 1,
    CLKILN_KIND_NUMBER,
    CLKILN_KIND_FLAG, /* a number that is 0 or 1 */
} clkiln_property_kind;

/* A name is "global_memory" and so on. After the last property these return NULL and 0, so a loop can list them all. */
CLKILN_API const char *clkiln_property_name(clkiln_property property);
CLKILN_API clkiln_property_kind clkiln_property_get_kind(clkiln_property property);

/* If the driver does not report the property, or it is of the other kind, the first returns NULL. The second returns
 * false, and leaves *value unchanged. */
CLKILN_API const char *clkiln_device_text(const clkiln_device *device, clkiln_property property);
CLKILN_API bool clkiln_device_number(const clkiln_device *device, clkiln_property property, uint64_t *value);

/* Asks the driver now, and returns false if it does not report free memory. On NVIDIA each call takes about 0.1 s. */
CLKILN_API bool clkiln_device_free_memory(const clkiln_device *device, uint64_t *bytes);

typedef enum clkiln_feature {
    CLKILN_FEATURE_DOUBLES = 1,
    CLKILN_FEATURE_HALVES, /* arithmetic; vload_half and vstore_half work everywhere */
    CLKILN_FEATURE_GLOBAL_ATOMICS,
    CLKILN_FEATURE_LOCAL_ATOMICS,
    CLKILN_FEATURE_INT64_ATOMICS,
    CLKILN_FEATURE_IMAGES,
    CLKILN_FEATURE_SUB_GROUPS,
    CLKILN_FEATURE_SPIRV,
} clkiln_feature;

CLKILN_API bool clkiln_device_supports(const clkiln_device *device, clkiln_feature feature);
CLKILN_API bool clkiln_device_has_extension(const clkiln_device *device, const char *extension);
/* Whether the compute capability is known and at least major.minor. */
CLKILN_API bool clkiln_device_has_compute_capability(const clkiln_device *device, unsigned major, unsigned minor);

CLKILN_END_DECLS
#endif
