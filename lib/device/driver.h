/* All that is particular to one OpenCL driver. Each has a file that fills this table; any field may be zero. */
#ifndef KILN_DEVICE_DRIVER_H
#define KILN_DEVICE_DRIVER_H

#include "device/device.h"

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
    /* Shapes to compile without a launch, if set_environment is given. */
    const kiln_kernel_shape *shapes;
    size_t shape_count;
    int (*set_environment)(const char *name, const char *value, int overwrite);
    /* Builds the source again, and appends the new program's binary to `finished`. */
    clkiln_status (*build_again)(struct kiln_finishing *job, clkiln_error **error);
    void **session; /* the driver's to keep from one job to the next */

    kiln_buffer finished;
    bool is_put_off;     /* this process cannot make these shapes, and has not tried */
    const char *refusal; /* set instead, to say why the code has to stay portable */
} kiln_finishing;

struct kiln_driver {
    const char *platform;                 /* part of its platform's name */
    const char *const *environment;       /* variables that change what it compiles; ends with NULL */
    const char *build_process_setting[2]; /* a name and a value, for clkiln_prepare_build_process */
    const char *absence_hint;             /* what to try when it lists no device */

    const char *source_name; /* what its log calls the text, if the log ignores #line */
    const char *log_noise;   /* part of a line that its log has for every program */
    bool forgets_log;        /* when its own cache has the program, its log is blank */

    bool understates_work_group; /* kernels run in larger work-groups than it reports for them */
    bool fails_optimised;        /* on what its compiler makes of inlined calls, and of some arithmetic */
    bool reloads_past_barriers;  /* it may load a value again after a barrier, when others have overwritten it */
    bool is_single_threaded;     /* it crashes if threads call it at once */

    void (*read_properties)(clkiln_device *device);
    bool (*free_memory)(const clkiln_device *device, uint64_t *bytes);

    /* Without finish, the driver's binary is as ready as clkiln can make it. */
    clkiln_status (*finish)(kiln_finishing *job, clkiln_error **error);
    void (*end_session)(void *session);
    /* For a driver that compiles again for each shape: whether code has this one, and the width from which a grid is
     * large. */
    bool (*holds)(kiln_bytes code, const kiln_kernel_shape *shape);
    size_t large_grid;
};

extern const kiln_driver kiln_amd_driver, kiln_nvidia_driver, kiln_oclgrind_driver, kiln_pocl_driver;

/* Never NULL. */
const kiln_driver *kiln_driver_for(const char *platform_name);

#endif
