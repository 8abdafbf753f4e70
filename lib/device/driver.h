/* All that is particular to one OpenCL driver. Each has a file that fills this table; any field may be zero. */
#ifndef KILN_DEVICE_DRIVER_H
#define KILN_DEVICE_DRIVER_H

#include "device/device.h"

#include <clkiln/inspect.h>

/* What of a launch can decide which code the driver runs. It has no padding, so memcmp compares it. */
typedef struct kiln_shape {
    size_t local[3];  /* zeros if the driver chooses */
    size_t global[3]; /* zeros unless the driver chooses */
    uint32_t is_large, has_offset;
} kiln_shape;

typedef struct kiln_kernel_shape {
    const char *kernel;
    kiln_shape shape;
} kiln_kernel_shape;

/* The job of making a portable binary ready to launch. */
typedef struct kiln_finishing {
    const clkiln_device *device;
    const char *flags; /* that the driver was given */
    kiln_bytes code;   /* with a NUL after it */
    /* Shapes to compile without a launch. For those the driver may change the environment, so only workers give any. */
    const kiln_kernel_shape *shapes;
    size_t shape_count;
    /* Builds the source again, and appends the new program's binary to `finished`. */
    clkiln_status (*build_again)(struct kiln_finishing *job, clkiln_error **error);
    void **session; /* the driver's to keep from one job to the next */

    kiln_buffer finished;
    bool is_deferred;    /* this process cannot make these shapes, and has not tried */
    const char *refusal; /* set instead, to say why the code has to stay portable */
    bool refusal_lasts;  /* its cause is in the program, so another try would end the same way */
} kiln_finishing;

/* A kernel that the user looks into. */
typedef struct kiln_inspected {
    const clkiln_device *device;
    cl_kernel id;
    const char *name;
    const char *report; /* the log's report_lines */
    kiln_bytes code;    /* the program's binary, with a NUL after it */
} kiln_inspected;

struct kiln_driver {
    const char *platform;                 /* part of its platform's name */
    const char *build_process_setting[2]; /* a name and a value, for kiln_drivers_prepare_worker */
    const char *absence_hint;             /* what to try when it lists no device */

    /* Variables that change what it compiles, ending with NULL. A name that ends in * stands for all that start so.
     * Keys depend on the order, so add to the end. */
    const char *const *environment;
    const char *appended_options[2]; /* those of them that it appends to every build's options */
    bool had_unkeyed_settings;       /* 0.1.0 left some of them out of the key, so its entries may be for any setting */

    const char *source_name;      /* what its log calls the text, if the log ignores #line */
    const char *const *log_noise; /* fnmatch patterns for lines that tell nothing of the program; ends with NULL */
    bool forgets_log;             /* when its own cache has the program, its log is blank */
    /* From this major version of the driver on, its own cache notices an edit to a header that its compiler includes. 0
     * if that is not known of any. */
    unsigned cache_sees_headers_since;
    /* What its log says when -cl-kernel-arg-info has made it fail on a kernel that has no parameters. */
    const char *parameterless_failure;
    bool is_quick_unoptimised; /* under -cl-opt-disable it compiles a large source much sooner, and safely */

    bool understates_work_group; /* kernels run in larger work-groups than it reports for them */
    bool fails_optimised;        /* on what its compiler makes of inlined calls, and of some arithmetic */
    bool reloads_past_barriers;  /* it may load a value again after a barrier, when others have overwritten it */
    bool is_single_threaded;     /* it crashes if threads call it at once */

    bool shares_work_group_limit; /* on a CPU, every kernel's limit is the device's, which a variable can change */

    void (*read_properties)(clkiln_device *device);
    bool (*free_memory)(const clkiln_device *device, uint64_t *bytes);
    /* Whether its compiler has a fence that orders memory between work-groups, and skeletons/last-group.clh knows it.
     */
    bool (*has_device_fence)(const clkiln_device *device);
    /* Why ordinary kernels give wrong results on this device, as a clause that names the driver, or NULL. */
    const char *(*known_fault)(const clkiln_device *device);

    /* Without finish, the driver's binary is as ready as clkiln can make it. */
    bool gives_native_code;
    const char *portable_reason;          /* why it cannot be readier, where that is known */
    bool (*is_finished)(kiln_bytes code); /* where a binary shows by itself that finish has nothing to add */
    clkiln_status (*finish)(kiln_finishing *job, clkiln_error **error);
    void (*end_session)(void *session);
    /* For a driver that compiles again for each shape: whether code has this one, and the width from which a grid is
     * large. */
    bool (*holds)(kiln_bytes code, const kiln_kernel_shape *shape);
    size_t large_grid;
    /* For such a driver: fills ready with the code and with what launches have left in the driver's own cache. False if
     * that gains nothing. It calls no OpenCL function. */
    bool (*collect)(kiln_bytes code, kiln_buffer *ready);

    /* A build option that makes its compiler describe each kernel in the log, and patterns for those lines, as in
     * log_noise. Cache entries keep them. */
    const char *report_option;
    const char *const *report_lines;
    /* Corrects and adds to what OpenCL's own queries have put in an array that is indexed by clkiln_resource. It gets
     * the code only with code_has_resources. */
    void (*read_resources)(const kiln_inspected *kernel, int64_t *resources);
    bool code_has_resources;
    /* Gets the device, the code, and a name or NULL for all kernels. It appends nothing if this code cannot show them.
     */
    clkiln_status (*write_assembly)(const kiln_inspected *kernel, kiln_buffer *text, clkiln_error **error);
};

extern const kiln_driver kiln_amd_driver, kiln_intel_driver, kiln_nvidia_driver, kiln_oclgrind_driver, kiln_pocl_driver,
    kiln_rusticl_driver;

/* Variables of Mesa's and Intel's compilers. They start the lists of both, and are the list of a driver that has no
 * file. */
#define KILN_COMMON_ENVIRONMENT                                                                                    \
    "CLOVER_EXTRA_BUILD_OPTIONS", "CLOVER_EXTRA_COMPILE_OPTIONS", "CLOVER_EXTRA_LINK_OPTIONS", "RUSTICL_FEATURES", \
        "CL_CONFIG_CPU_TARGET_ARCH", "CL_CONFIG_CPU_VECTORIZER_MODE", "CL_CONFIG_USE_VECTORIZER",                  \
        "IGC_EnableDPEmulation", "IGC_ExtraOCLOptions", "OverrideDefaultFP64Settings"

/* For a worker process, before its first use of OpenCL: sets the variables that make drivers start sooner, unless they
 * are set already. Kernels still run, but queues may not overlap. */
void kiln_drivers_prepare_worker(void);

/* Never NULL. */
const kiln_driver *kiln_driver_for(const char *platform_name);

/* These read the environment at each call, as drivers do, and append to the buffer. */

/* All that decides what the device's compiler makes, as lines of NAME=VALUE. */
void kiln_driver_identity(const clkiln_device *device, kiln_buffer *identity);
/* The part of that which comes from the environment. */
void kiln_driver_settings(const kiln_driver *driver, kiln_buffer *settings);
/* The options that the driver will append to a build's. */
void kiln_driver_appended_options(const kiln_driver *driver, kiln_buffer *options);

#endif
