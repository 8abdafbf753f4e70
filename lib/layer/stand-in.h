/* The program that the cache builds in place of a host's. No two share one, because each has its own global variables.
 */
#ifndef KILN_LAYER_STAND_IN_H
#define KILN_LAYER_STAND_IN_H

#include "layer/input.h"
#include "program/compiler.h"

typedef struct kiln_recorded_launch kiln_recorded_launch;

typedef struct kiln_stand_in {
    cl_program id;
    bool is_for_all_devices; /* of the host's program */
    kiln_recorded_launch *recorded;
    cl_uint count;
    /* For each device. Only a build that stands alone keeps its own cl_program. */
    cl_device_id *devices;
    kiln_build **builds;
    kiln_buffer *binaries; /* empty until the host asks */
    clkiln_context contexts[];
} kiln_stand_in;

/* Loads or compiles the program, makes its entries ready to launch, and reports and records it. Its error is a clause
 * that says why the driver has to build it, unless the status is CLKILN_ERROR_CACHE_MISS. error must not be NULL. */
kiln_stand_in *kiln_stand_in_new(const kiln_program_input *input, kiln_device_ids devices, const char *options,
                                 clkiln_error **error);
/* Takes NULL. */
void kiln_stand_in_free(kiln_stand_in *stand_in);

/* NULL if it was not built for the device. */
kiln_build *kiln_stand_in_build(const kiln_stand_in *stand_in, cl_device_id device);

/* Reads .binaries, once, because an entry may grow between a host's question about sizes and that about contents. It
 * needs the lock of the host's program. */
cl_int kiln_stand_in_read_binaries(kiln_stand_in *stand_in);

/* Whether a launch is the first of its kernel and shape on that build. It needs the lock of the host's program. */
bool kiln_stand_in_note_launch(kiln_stand_in *stand_in, const kiln_signature *kernel, const kiln_shape *shape);

#endif
