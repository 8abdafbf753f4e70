/* A manifest: the programs to precompile. docs/precompiling.md describes the file. */
#ifndef CLI_MANIFEST_H
#define CLI_MANIFEST_H

#include "cli/primitive.h"

enum {
    CLI_MAX_VARIANTS = 1000000
};

typedef struct cli_manifest_program {
    const char *title;
    clkiln_program_source *source;
    clkiln_options *options; /* all but the defines */
    json_t *defines;
    clkiln_planned_launch *launches;
    size_t launch_count;
    bool has_unknown_launches;
    const char *generated_for; /* NULL unless the library generated it */
    size_t first_variant;
    cli_rehearsal primitive; /* if it has an op, that stands for the source, and defines are its parameters */
} cli_manifest_program;

typedef struct cli_manifest {
    json_t *document;
    cli_manifest_program *programs;
    size_t program_count, variant_count;
    json_t *generated; /* for each name of a generated program, an object whose keys are its targets */
    char **winners;    /* the paths of the .tuned files beside it */
    size_t winner_count;
} cli_manifest;

/* Checks all of it and reads the sources, with no use of OpenCL. primitives is one more entry of that list;
 * it or path may be NULL. Free the manifest either way. */
bool cli_manifest_read(const char *path, json_t *primitives, cli_manifest *manifest, clkiln_error **error);
void cli_manifest_free(cli_manifest *manifest);

/* The name that a source had before a recording stored it as sources/HASH-NAME. Any other path is returned whole. */
const char *cli_recorded_name(const char *path);

/* Adds words with commas between to a key of such an entry, which may start NULL. */
void cli_primitives_flag(json_t **entry, const char *key, const char *text);

typedef struct cli_variant {
    json_t *parameters; /* a primitive's */
    const cli_manifest_program *program;
    char *options;
    char *title; /* the source and the defines */
} cli_variant;

const cli_manifest_program *cli_manifest_program_of(const cli_manifest *manifest, size_t variant);
cli_variant cli_manifest_variant(const cli_manifest *manifest, size_t index);
void cli_variant_free(cli_variant *variant);

#endif
