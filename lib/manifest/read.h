/* Reading a manifest and checking it, without OpenCL. Here at->error and error must not be NULL. */
#ifndef KILN_MANIFEST_READ_H
#define KILN_MANIFEST_READ_H

#include "manifest/manifest.h"

/* Reads all of a file but its "primitives", "calls" and "graphs", which need what lies above this folder. */
void kiln_manifest_read(const kiln_location *top, clkiln_manifest *manifest);

/* Checks that the items of one of the document's lists have only these keys, and hands each to read. Either of the two
 * may be NULL. */
void kiln_read_list(const kiln_location *top, clkiln_manifest *manifest, const char *key, const char *item_keys,
                    void (*read)(const kiln_location *at, json_t *item, clkiln_manifest *manifest));

/* Gives a document's "format", or 0 if it has none, and refuses one that is too new. */
size_t kiln_read_format(const kiln_location *top, const json_t *document, size_t newest);

/* Points a text at the file with this name, or at its contents. Returns the memory for that, which the caller frees. */
typedef char *(*kiln_load_text_fn)(void *user, const kiln_location *at, const char *name, clkiln_text *text);
/* Reads an entry's "source" and "headers". */
clkiln_program_source *kiln_read_source(const kiln_location *at, json_t *entry, kiln_load_text_fn load, void *user);

/* Reads an entry's "include" and "options". Release the result even after an error. */
clkiln_options *kiln_read_options(const kiln_location *at, json_t *entry);
/* Whether a string of options has -I. */
bool kiln_names_folder(const char *text);

/* Checks an object whose lists multiply, which may be NULL, and counts their combinations. Each value goes to check
 * as text, or as NULL if it is null, so that a slip shows before any work. */
typedef void (*kiln_check_value_fn)(const void *user, const char *name, const char *text, clkiln_error **error);
bool kiln_read_variants(const kiln_location *at, json_t *lists, kiln_check_value_fn check, const void *user,
                        size_t *variants);

#endif
