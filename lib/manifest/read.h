/* Reading a manifest and checking all of it, without OpenCL. */
#ifndef KILN_MANIFEST_READ_H
#define KILN_MANIFEST_READ_H

#include "manifest/manifest.h"

enum {
    KILN_MAX_MANIFEST_BYTES = 1 << 28
};

/* An entry under "primitives", whose form has been checked. */
typedef struct kiln_primitives_entry {
    json_t *names, *types, *parameters;
    size_t variants;               /* of the parameters */
    kiln_manifest_primitive model; /* without its name and type */
} kiln_primitives_entry;

/* Checks an entry against the table of primitives, which lies above this folder, and adds its programs. */
typedef void (*kiln_add_primitives_fn)(const kiln_location *at, const kiln_primitives_entry *entry,
                                       clkiln_manifest *manifest);

/* error must not be NULL. */
clkiln_manifest *kiln_manifest_read(const clkiln_manifest_desc *desc, kiln_add_primitives_fn add, clkiln_error **error);

/* Parses the text of a manifest. */
json_t *kiln_manifest_parse(kiln_bytes text, const char *path, clkiln_error **error);

#endif
