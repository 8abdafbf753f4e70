/* OpenCL C text, with the headers that it includes.
 *
 * clkiln resolves #include itself. It looks beside the including file (for "name" only), then among the source's
 * in-memory headers, then its own (<clkiln/mat.clh>), then in the -I folders, and last in any that the driver adds from
 * the environment, as through POCL_EXTRA_BUILD_FLAGS. The working folder is searched only if -I names it.
 *
 * A source reads its includes at its first build with each list of -I folders, and again after a build has failed.
 * To pick up an edit, make a new source.
 *
 * Text is UTF-8 or any other superset of ASCII. A byte-order mark and the kind of line ending make no difference.
 */
#ifndef CLKILN_SOURCE_H
#define CLKILN_SOURCE_H

#include <clkiln/error.h>

CLKILN_BEGIN_DECLS

/* A source that exceeds one of these is refused with CLKILN_ERROR_LIMIT. */
#define CLKILN_MAX_SOURCE_BYTES ((size_t)64 << 20) /* a program with all that it includes */
#define CLKILN_MAX_INCLUDE_DEPTH 200
#define CLKILN_MAX_OPTIONS_BYTES ((size_t)1 << 20)

/* Locked internally. */
typedef struct clkiln_program_source clkiln_program_source;

/* A piece of a program, or an in-memory header. It is copied. */
typedef struct clkiln_text {
    const char *name;    /* for a header, its name in #include; for a piece, its name in diagnostics, or NULL */
    const char *text;    /* NULL if path or same_as is given instead */
    size_t size;         /* 0: text ends at its NUL */
    const char *path;    /* a file that is read at once; if text is given too, this only records its origin */
    const char *same_as; /* for a header: makes name a second name of this earlier header */
} clkiln_text;

typedef struct clkiln_program_source_desc {
    size_t struct_size;
    const clkiln_text *pieces; /* compiled as one text, in order, each starting on a new line */
    size_t piece_count;
    const clkiln_text *headers;
    size_t header_count;
} clkiln_program_source_desc;
#define CLKILN_PROGRAM_SOURCE(...) CLKILN_DESC(clkiln_program_source_desc, __VA_ARGS__)

CLKILN_API clkiln_program_source *clkiln_program_source_new(const char *text, clkiln_error **error);
CLKILN_API clkiln_program_source *clkiln_program_source_new_file(const char *path, clkiln_error **error);
CLKILN_API clkiln_program_source *clkiln_program_source_new_pieces_sized(const clkiln_program_source_desc *desc,
                                                                         size_t text_size, clkiln_error **error);
static inline clkiln_program_source *clkiln_program_source_new_pieces(const clkiln_program_source_desc *desc,
                                                                      clkiln_error **error)
{
    return clkiln_program_source_new_pieces_sized(desc, sizeof(clkiln_text), error);
}
CLKILN_API clkiln_program_source *clkiln_program_source_ref(clkiln_program_source *source);
CLKILN_API void clkiln_program_source_unref(clkiln_program_source *source);

/* Returns the pieces and the in-memory headers, each with its text. */
CLKILN_API const clkiln_program_source_desc *clkiln_program_source_contents_sized(const clkiln_program_source *source,
                                                                                  size_t text_size);
static inline const clkiln_program_source_desc *clkiln_program_source_contents(const clkiln_program_source *source)
{
    return clkiln_program_source_contents_sized(source, sizeof(clkiln_text));
}

/* Makes a source that holds in memory every header that this one includes with these options. It needs no file and no
 * -I, and shares cache entries with the original. It fails if clkiln cannot tell which headers are included, or if two
 * different headers are included under one name. */
CLKILN_API clkiln_program_source *clkiln_program_source_bundle(clkiln_program_source *source, const char *options,
                                                               clkiln_error **error);

/* The paths of the source's files, and of the headers on disk that it includes with these options, in a list that ends
 * with NULL. It lists the headers that it finds even where others are missing, or are named in a way that clkiln cannot
 * follow. Free the list with one clkiln_free. */
CLKILN_API char **clkiln_program_source_files(clkiln_program_source *source, const char *options, clkiln_error **error);

CLKILN_END_DECLS
#endif
