/* What a host has created a program from, and the request that stands for it in the cache. */
#ifndef KILN_LAYER_INPUT_H
#define KILN_LAYER_INPUT_H

#include "program/build.h"

typedef enum kiln_input_kind {
    KILN_FROM_SOURCE,
    KILN_FROM_BINARIES,
    KILN_FROM_IL,
} kiln_input_kind;

typedef struct kiln_host_binary {
    cl_device_id device;
    size_t offset, size;
} kiln_host_binary;

typedef struct kiln_program_input {
    kiln_input_kind kind;
    cl_context context;
    kiln_buffer bytes;    /* the source, or the binaries one after another */
    kiln_buffer binaries; /* kiln_host_binary */
} kiln_program_input;

void kiln_program_input_free(kiln_program_input *input);

/* The binary that was given for a device, or nothing. */
kiln_bytes kiln_host_binary_for(const kiln_program_input *input, cl_device_id device);

typedef struct kiln_title {
    char text[80];
} kiln_title;

/* A host's programs have no names, so a source is called after what looks like its first kernel, and any other program
 * after the first kernel that the driver lists. input and built may each be NULL. */
kiln_title kiln_program_title(const kiln_program_input *input, cl_program built);

/* Fails, with the reason as a clause, unless the cache would build exactly what the driver would. Free the request
 * whatever this returns. It borrows from the input. */
clkiln_status kiln_host_request_make(clkiln_context *context, const kiln_program_input *input, const char *options,
                                     kiln_request *request, clkiln_error **error);

#endif
