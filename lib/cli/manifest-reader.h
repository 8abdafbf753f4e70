/* Walking a manifest's JSON, with errors that say where. */
#ifndef CLI_MANIFEST_READER_H
#define CLI_MANIFEST_READER_H

#include "cli/manifest.h"

typedef struct cli_reader {
    const char *path; /* NULL for what came from flags */
    char place[256];  /* as in programs[2].defines.T */
    clkiln_error **error;
} cli_reader;

bool cli_refuse(const cli_reader *r, const char *format, ...) CLI_PRINTF(2, 3);
/* Takes over trouble, which may be NULL. */
bool cli_relay(const cli_reader *r, clkiln_error *trouble);
cli_reader cli_at_key(const cli_reader *r, const char *key);
cli_reader cli_at_index(const cli_reader *r, size_t index);
/* keys: "a, b, c". */
bool cli_check_keys(const cli_reader *r, json_t *object, const char *keys);

/* A list, or one value in its place. */
size_t cli_item_count(const json_t *value);
json_t *cli_item_at(json_t *value, size_t index);
/* For the caller to free; NULL for null, which leaves a name undefined. */
char *cli_value_text(const json_t *value);
/* Checks an object whose lists multiply, which may be NULL, and multiplies *variants by them. */
bool cli_count_variants(const cli_reader *r, json_t *lists, size_t *variants);

/* Takes over the program, also if it fails. */
bool cli_manifest_add(const cli_reader *r, cli_manifest *manifest, const cli_manifest_program *program,
                      size_t variants);
bool cli_manifest_read_primitives(const cli_reader *r, json_t *entry, cli_manifest *manifest);

#endif
