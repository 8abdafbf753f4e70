/* Looking into programs and libraries without loading them. This needs only libc, because the shim links it too. */
#ifndef KILN_LAYER_MAPPED_FILE_H
#define KILN_LAYER_MAPPED_FILE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct kiln_mapped_file {
    char *data;
    size_t size; /* 0 if it cannot be read */
} kiln_mapped_file;

kiln_mapped_file kiln_map_file(const char *path);
void kiln_unmap_file(kiln_mapped_file file);

/* Whether an ICD loader reads OPENCL_LAYERS. No call tells that without starting every driver. */
bool kiln_loader_takes_layers(const char *path);

/* The two files, which lie in one folder. */
#define KILN_LAYER_FILE "clkiln-layer.so"
#define KILN_SHIM_FILE "libOpenCL.so.1"

#endif
