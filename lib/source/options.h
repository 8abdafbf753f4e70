/* An option string, split into what clkiln acts on and what goes to the driver. */
#ifndef KILN_SOURCE_OPTIONS_H
#define KILN_SOURCE_OPTIONS_H

#include "source/file.h"

typedef struct kiln_options {
    kiln_buffer canonical; /* equal for options of equal meaning; itself an option string; has no -I */
    kiln_file *defines;    /* -D and -U as directives, since drivers disagree on quoting */
    kiln_buffer flags;     /* for the driver */
    kiln_buffer folders;   /* -I as given, each with a NUL after it */
    bool reads_files;      /* a flag makes the driver read files of its own accord */

    /* From kiln_options_add_extra. */
    size_t extra_folders_size; /* the bytes at the end of folders that came from them */
    kiln_file *extra_defines;  /* what the driver defines itself, or NULL */
    bool extra_is_quoted;      /* so the driver may read those values differently */
    bool extra_overrides;      /* a macro that these options gave another value */
    bool extra_is_unreadable;
} kiln_options;

/* text may be NULL. On failure there is nothing to free. */
clkiln_status kiln_options_parse(const char *text, kiln_options *options, clkiln_error **error);
void kiln_options_free(kiln_options *options);

/* Takes account of options that the driver will append by itself: their -I folders come last, and their macros win.
 * canonical and flags stay as they are. */
clkiln_status kiln_options_add_extra(kiln_options *options, const char *extra, clkiln_error **error);

/* Appends a word, after a space if one is needed, quoted so that it is read back as it is. */
void kiln_options_add_word(kiln_buffer *out, const char *word);

/* The length of NAME or NAME(PARAMETERS) at the start of text, or 0. */
size_t kiln_macro_head_length(const char *text);

#endif
