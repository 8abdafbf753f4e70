/* Replaying a launch that was captured.
 *
 * With CLKILN_CAPTURE=KERNEL:FOLDER in its environment, a program writes the first launch of that kernel into the
 * folder, with its source and its data. `clkiln run --replay` and `clkiln sweep --replay` are built on the functions
 * below. docs/capturing.md has an example, and describes the folder.
 */
#ifndef CLKILN_CAPTURE_H
#define CLKILN_CAPTURE_H

#include <clkiln/kernel.h>

CLKILN_BEGIN_DECLS

#define CLKILN_MAX_CAPTURE_BYTES ((uint64_t)16 << 30) /* of all its buffers and images together */
#define CLKILN_MAX_CAPTURE_ARGS 4096

/* A capture in host memory. Immutable. */
typedef struct clkiln_capture clkiln_capture;

/* Reads and checks a whole capture. It needs no device. It refuses one that is damaged or incomplete, or that names a
 * file outside its folder, and says why. */
CLKILN_API clkiln_capture *clkiln_capture_new(const char *folder, clkiln_error **error);
CLKILN_API clkiln_capture *clkiln_capture_ref(clkiln_capture *capture);
CLKILN_API void clkiln_capture_unref(clkiln_capture *capture);

typedef struct clkiln_capture_info {
    size_t struct_size;
    const char *id;     /* a hash of the whole capture, which does not depend on where it lies */
    const char *device; /* the name of the one that it ran on */
    const char *kernel, *options;
    clkiln_program_source *source; /* with all of its headers in memory */
    size_t arg_count;
    const char *const *names; /* for each argument, that of its parameter */

    bool has_results;    /* what the launch left in its arguments is known; not so if it crashed the program */
    bool shares_buffers; /* a matrix is only a part of its buffer, so a sweep needs the rig's field of this name */

    /* The grid, as in clkiln_launch_desc. .over is the index of an argument, or else equals .arg_count. */
    size_t over, global[3], at_least[3], per_item[3], local[3], offset[3];

    /* What the program asked clkiln_kernel_new_tuned for, and so what a sweep has to start from. They are the same as
     * the fields above, unless the kernel was a sweep's winner. */
    const char *untuned_options;
    size_t untuned_over, untuned_per_item[3], untuned_local[3];

    /* If the program left the work-group to the driver, the driver's choice. Otherwise, or if that is unknown, zeros.
     */
    size_t driver_local[3];
} clkiln_capture_info;

CLKILN_API const clkiln_capture_info *clkiln_capture_get_info(const clkiln_capture *capture);

/* Makes the source to build with further options. Programs such as CLBlast write their settings into the source, as
 * plain #define lines, where no -D can change them. So such a line is left out if these options name its macro, unless
 * the source also undefines it or has a second such line. If none is left out, the result is a new reference to the
 * capture's own source. */
CLKILN_API clkiln_program_source *clkiln_capture_source_for(const clkiln_capture *capture, const char *options,
                                                            clkiln_error **error);

/* A capture's arguments on a device. It must be used by one thread at a time. */
typedef struct clkiln_replay clkiln_replay;

/* Makes the buffers, images and samplers as they were before the launch, and waits for the context's queue. */
CLKILN_API clkiln_replay *clkiln_replay_new(clkiln_context *context, clkiln_capture *capture, clkiln_error **error);
CLKILN_API clkiln_replay *clkiln_replay_ref(clkiln_replay *replay);
CLKILN_API void clkiln_replay_unref(clkiln_replay *replay);

/* Writes the arguments into args, which has room for all of them, and sets launch's arguments and grid. The arguments
 * borrow from the replay. On the device that it was captured on, .local may be the capture's .driver_local. */
CLKILN_API clkiln_status clkiln_replay_describe_sized(const clkiln_replay *replay, clkiln_launch_desc *launch,
                                                      clkiln_arg *args, size_t arg_size, clkiln_error **error);
static inline clkiln_status clkiln_replay_describe(const clkiln_replay *replay, clkiln_launch_desc *launch,
                                                   clkiln_arg *args, clkiln_error **error)
{
    return clkiln_replay_describe_sized(replay, launch, args, sizeof(clkiln_arg), error);
}

/* After the queue's earlier work, compares each buffer and image with what the captured launch left in it. Returns a
 * line for each that differs, or "" if all have the same bytes. Free it with clkiln_free. The capture must have
 * results. */
CLKILN_API char *clkiln_replay_compare(clkiln_queue *queue, clkiln_replay *replay, clkiln_error **error);

CLKILN_END_DECLS
#endif
