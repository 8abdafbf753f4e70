/* A manifest as a JSON document.
 *
 * A large recording is not rewritten for each addition. Additions wait in its journal, one on each line, and each is a
 * small manifest itself. A last line with no newline is from a process that was killed while writing it. */
#ifndef KILN_MANIFEST_DOCUMENT_H
#define KILN_MANIFEST_DOCUMENT_H

#include "base/hash.h"
#include "base/json.h"

#define KILN_JOURNAL "sources/journal"

enum {
    KILN_MAX_MANIFEST_BYTES = 1 << 28
};

json_t *kiln_document_parse(kiln_bytes text, const char *path, clkiln_error **error);

/* Whether the library recorded it. One that a person wrote is never added to. */
bool kiln_document_is_recording(const json_t *document);
/* Adds what the document lacks of a journal's lines, and returns whether there was any. error must not be NULL. */
bool kiln_document_merge(json_t *document, kiln_bytes journal, clkiln_error **error);

/* The name that a source had before a recording stored it as sources/HASH-NAME. Any other path is returned as it is. */
const char *kiln_recorded_name(const char *path);
/* False only if the path has such a hash, and it is not the start of this one. */
bool kiln_matches_recorded_name(const char *path, kiln_hash hash);

/* For text that must come back from a document unchanged. what names it in the error. */
json_t *kiln_exact_string(const char *text, const char *what, clkiln_error **error);

#endif
