/* A unit: a source with its options and every header that it may reach. It is all that the compiler will see, and so it
 * is what the cache key covers. Immutable once made. */
#ifndef KILN_SOURCE_UNIT_H
#define KILN_SOURCE_UNIT_H

#include "source/options.h"
#include "source/search.h"

typedef struct kiln_unit_file kiln_unit_file;

/* Where one #include leads. The edge of a computed one leads nowhere itself, and heads a list of the headers that it
 * may name; see computed.h. */
typedef struct kiln_edge {
    const char *spelling;   /* NULL for a macro that nothing defines */
    kiln_unit_file *target; /* NULL if no header was found */
    char *name;             /* under which it was found */
    char *expanded;         /* holds the spelling, if a macro gave it */
    size_t position;        /* in the order that the compiler reads; set only if a macro names a header */

    bool is_computed;
    struct kiln_edge *next; /* in that list */
    kiln_buffer condition;  /* under which the compiler takes this one of the list */
    size_t marker;          /* for a #define: its number, if a condition needs it */
} kiln_edge;

struct kiln_unit_file {
    UT_hash_handle hh, by_name;
    const kiln_file *file;
    size_t index;
    char *name; /* relative to the include path, and unique in the unit */
    bool is_builtin;
    bool is_reread;   /* the compiler may read it at other positions than its edges' */
    kiln_edge *edges; /* one for each directive */
    uint64_t expanded_size;
};

typedef struct kiln_unit {
    kiln_refs refs;
    clkiln_program_source *source;
    uint64_t generation; /* of the source, when the includes were read */
    kiln_search *search;
    kiln_options options;
    char *extra; /* the options that the driver appends, or NULL */

    kiln_buffer nodes; /* kiln_unit_file *: the source's pieces, then the headers as they are met */
    kiln_unit_file *by_file, *by_name;
    /* A line for each node: its hash, where each include leads, and its name. It holds no folder of -I. */
    kiln_buffer listing;
    kiln_buffer markers;      /* the lines that define those of the options' macros */
    char *uncacheable_reason; /* why the output may depend on more than the nodes, or NULL */
} kiln_unit;

clkiln_status kiln_unit_new(clkiln_program_source *source, const char *options, kiln_unit **made, clkiln_error **error);
/* The same, for a driver that appends options of its own. extra may be NULL. */
clkiln_status kiln_unit_new_extra(clkiln_program_source *source, const char *options, const char *extra,
                                  kiln_unit **made, clkiln_error **error);
kiln_unit *kiln_unit_ref(kiln_unit *unit);
void kiln_unit_unref(kiln_unit *unit);

static inline size_t kiln_node_count(const kiln_unit *unit)
{
    return KILN_ITEM_COUNT(&unit->nodes, kiln_unit_file *);
}

static inline kiln_unit_file *kiln_node_at(const kiln_unit *unit, size_t index)
{
    return KILN_ITEMS(&unit->nodes, kiln_unit_file *)[index];
}

static inline bool kiln_is_include(const kiln_directive *directive)
{
    return directive->kind == KILN_INCLUDE || directive->kind == KILN_INCLUDE_MACRO ||
           directive->kind == KILN_INCLUDE_COMPUTED;
}

/* What to call the program in a message: its last piece, since those before it are usually a prelude. */
static inline const char *kiln_unit_title(const kiln_unit *unit)
{
    return unit->source->pieces[unit->source->piece_count - 1].file->shown;
}

/* As clkiln_program_source_bundle. */
clkiln_program_source *kiln_unit_bundle(const kiln_unit *unit, clkiln_error **error);

#endif
