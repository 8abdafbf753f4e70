/* What the driver is given to compile, and the way back from its log to the user's files.
 *
 * Usually the input is one text with every header inlined, so that the driver opens no file. Where that would lose
 * the meaning or grow out of bounds, the headers are staged in a temporary folder for the compiler to include.
 */
#ifndef KILN_SOURCE_INPUT_H
#define KILN_SOURCE_INPUT_H

#include "source/unit.h"

/* From this line of the text on, the lines are those of one node. */
typedef struct kiln_span {
    size_t first_line, node, node_line;
} kiln_span;

/* The node of the lines that -D and -U make. */
#define KILN_OPTIONS_NODE SIZE_MAX

typedef struct kiln_input {
    const kiln_unit *unit;
    kiln_buffer text, flags;
    kiln_buffer spans; /* kiln_span, in order */
    char *folder;      /* temporary, or NULL */
    int folder_lock;
    kiln_buffer renames; /* pairs of texts, each with its NUL: a path in that folder, and what it stands for */
} kiln_input;

/* Free the input either way. */
clkiln_status kiln_input_make(const kiln_unit *unit, kiln_input *input, clkiln_error **error);
void kiln_input_free(kiln_input *input);

/* Fills text and spans. False if the unit has to be staged instead. */
bool kiln_flatten(kiln_input *input);

/* What the #error for a missing header says. The text holds no path, so kiln_log_show adds the folders. */
#define KILN_NOT_FOUND "file not found"
#define KILN_NOT_FOUND_ADVICE "; name its folder with -I"

/* For an #include that leads to no usable header, writes the #error that stands for it, and returns true. */
bool kiln_write_failed_include(kiln_buffer *out, const kiln_unit_file *node, size_t directive, const kiln_edge *edge);

/* What the #error says when none of the headers that were found for a computed #include applies. Either the header is
 * missing, or one of the driver's own macros is part of its name. Only a compile from the files themselves can tell. */
#define KILN_UNRESOLVED "clkiln cannot tell which header this computed include names"
/* Writes that #error, as a whole line. */
void kiln_write_unresolved(kiln_buffer *out, const kiln_edge *head);

/* A driver's log, with each location in the unit written as \x1f NODE \x1f:LINE, so that it holds no path. own_name is
 * what a driver that ignores #line calls the text, or NULL. noise, which may be NULL, lists fnmatch patterns for the
 * lines to drop, and ends with NULL. */
char *kiln_log_abstract(const kiln_input *input, const char *log, const char *own_name, const char *const *noise);
/* Whether a line is blank, or matches one of such patterns. */
bool kiln_log_line_matches(kiln_bytes line, const char *const *patterns);
/* Such a log with the unit's file names. Both return NULL if memory runs out. */
char *kiln_log_show(const kiln_unit *unit, const char *log);

#endif
