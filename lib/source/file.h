/* One text of a program, cleaned, with the preprocessor directives that bear on what it includes. */
#ifndef KILN_SOURCE_FILE_H
#define KILN_SOURCE_FILE_H

#include "base/hash.h"

typedef enum kiln_directive_kind {
    KILN_INCLUDE,          /* name: as written, with its opening " or < and without the closing one */
    KILN_INCLUDE_MACRO,    /* name: the macro */
    KILN_INCLUDE_COMPUTED, /* any other #include */
    KILN_IF,               /* name: the macro, if the condition is only that it is not defined */
    KILN_ELSE,             /* also #elif */
    KILN_ENDIF,
    KILN_DEFINE, /* name; value: a header's name as above, a body that could be part of one, "(" if the macro takes
                  * arguments, or "?" for anything else */
    KILN_UNDEF,  /* name */
    KILN_ONCE,
} kiln_directive_kind;

typedef struct kiln_directive {
    kiln_directive_kind kind;
    uint32_t start, end;  /* from the # to the newline that ends it */
    uint32_t depth;       /* conditionals around it; an #if, #else or #endif is outside its own */
    uint32_t name, value; /* offsets into the file's words */
} kiln_directive;

/* Immutable once made. */
typedef struct kiln_file {
    char *shown;      /* its name in diagnostics */
    char *path;       /* absolute, or NULL for a text from memory */
    char *origin;     /* the path that the caller named for it, or NULL */
    kiln_buffer text; /* no byte-order mark; every line, the last too, ends in \n */
    kiln_hash hash;

    kiln_buffer directives; /* kiln_directive; those under `#if 0` are left out */
    kiln_buffer words;
    const char *guard; /* the macro of an include guard around all of it */
    bool has_once;     /* a #pragma once, perhaps under a condition */
    bool is_once;      /* one that takes effect before any #include */

    /* Each NULL, or what follows the file's name in a sentence. */
    const char *problem;     /* it cannot be compiled */
    const char *unbalanced;  /* its conditionals do not close within it */
    const char *uncacheable; /* it depends on something that clkiln cannot follow */
    bool cannot_inline;      /* only the compiler's own #include gives its meaning */
} kiln_file;

/* path may be NULL. Returns NULL only if memory runs out. */
kiln_file *kiln_file_new(kiln_bytes raw, const char *shown, const char *path);
void kiln_file_free(kiln_file *file);

/* Fills the fields from directives on. False if memory runs out. */
bool kiln_file_scan(kiln_file *file);

static inline size_t kiln_directive_count(const kiln_file *file)
{
    return KILN_ITEM_COUNT(&file->directives, kiln_directive);
}

static inline const kiln_directive *kiln_directive_at(const kiln_file *file, size_t index)
{
    return KILN_ITEMS(&file->directives, kiln_directive) + index;
}

static inline const char *kiln_word(const kiln_file *file, uint32_t offset)
{
    return file->words.data + offset;
}

/* The length of the C identifier that text starts with. */
size_t kiln_identifier_length(const char *text);

#endif
