/* A manifest in memory: the programs to precompile, and their variants. docs/precompiling.md describes the file. */
#ifndef KILN_MANIFEST_MANIFEST_H
#define KILN_MANIFEST_MANIFEST_H

#include "base/api.h"
#include "manifest/document.h"
#include "manifest/location.h"

#include <clkiln/manifest.h>
#include <clkiln/options.h>

enum {
    /* The newest format that this version reads. Adding a key does not change it, since older versions refuse a key
     * that they do not know. Changing what a key means does. */
    KILN_MANIFEST_FORMAT = 1,
    KILN_DEFAULT_ROWS = 1080,
    KILN_DEFAULT_COLS = 1920,
};

/* A primitive on one type of image. Here it is only data; lib/precompile turns it into programs. */
typedef struct kiln_manifest_primitive {
    const char *name;
    clkiln_type type;
    size_t rows, cols;
    bool with_mask, as_list;
} kiln_manifest_primitive;

/* An item of "calls" or "graphs" on one shape, which is also only data here. */
typedef struct kiln_manifest_calls {
    json_t *item;
    const char *path; /* of the manifest */
    bool is_graph;
    size_t index; /* in its list */
    size_t rows, cols;
} kiln_manifest_calls;

typedef struct kiln_manifest_program {
    const char *title;
    clkiln_program_source *source;
    kiln_manifest_primitive primitive; /* stands for the source, if it has a name */
    kiln_manifest_calls calls;         /* likewise, if it has an item */
    clkiln_options *options;           /* all but the defines */
    json_t *defines;                   /* or a primitive's parameters; each combination of values is a variant */
    clkiln_planned_launch *launches;
    size_t launch_count;
    bool has_unknown_launches;
    const char *generated_for; /* NULL unless the library generated it */
    size_t first_variant;
} kiln_manifest_program;

struct clkiln_manifest {
    kiln_refs refs;
    char *path; /* absolute, or NULL */
    json_t *document;
    kiln_buffer programs; /* kiln_manifest_program */
    size_t variant_count;
    json_t *generated;   /* for each name of a generated program, an object whose keys are its targets */
    kiln_buffer winners; /* the paths of the .tuned files beside it, each followed by a NUL */
};

/* Takes over the program, even if it fails. */
bool kiln_manifest_add(const kiln_location *at, clkiln_manifest *manifest, kiln_manifest_program *program,
                       size_t variants);

/* Appends the shortest spelling of the same number, which as a rule is the one that a person wrote. */
void kiln_spell_float(kiln_buffer *text, double number);
/* Appends a value of a define as the options spell it. Returns false for null, which leaves the name undefined. */
bool kiln_spell_value(kiln_buffer *text, const json_t *value);

typedef struct kiln_variant {
    const kiln_manifest_program *program;
    kiln_buffer options;
    kiln_buffer parameters; /* a primitive's: names and values in turn, each followed by a NUL */
    kiln_buffer title;
} kiln_variant;

const kiln_manifest_program *kiln_manifest_program_of(const clkiln_manifest *manifest, size_t variant);
/* Free the variant whatever this returns. */
clkiln_status kiln_manifest_variant(const clkiln_manifest *manifest, size_t index, kiln_variant *variant,
                                    clkiln_error **error);
void kiln_variant_free(kiln_variant *variant);

#endif
