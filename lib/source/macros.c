#include "source/macros.h"

#include <stdlib.h>

enum {
    MAX_SPELLING = 4096, /* the longest path that Linux opens */
    MAX_EXPANSIONS = 64  /* in one header's name */
};

struct kiln_macro {
    UT_hash_handle hh;
    size_t mentions; /* each #define and #undef, those of the options too */
    bool undefined_by_file;
    const char *from_options;
    const char *from_files;    /* the value that all their definitions share, or "?" */
    const char *from_defaults; /* the same for definitions that stand right under their own #ifndef */
    /* The files cannot have defined it before the first of these positions, and are sure to have after the second. */
    size_t first_possible, first_certain;
};

static const char *merge(const char *a, const char *b)
{
    return !a ? b : !b || strcmp(a, b) == 0 ? a : "?";
}

static kiln_macro *find(kiln_macro *table, const char *name)
{
    kiln_macro *macro;
    HASH_FIND_STR(table, name, macro);
    return macro;
}

static kiln_macro *find_or_add(kiln_macro **table, const char *name)
{
    kiln_macro *macro = find(*table, name);
    if (macro)
        return macro;
    macro = calloc(1, sizeof *macro);
    if (!macro)
        return NULL;
    macro->first_possible = macro->first_certain = SIZE_MAX;
    HASH_ADD_KEYPTR(hh, *table, name, strlen(name), macro);
    if (KILN_ADDED(macro))
        return macro;
    free(macro);
    return NULL;
}

static bool is_default(const kiln_file *file, size_t index)
{
    const kiln_directive *define = kiln_directive_at(file, index);
    return index > 0 && define[-1].kind == KILN_IF &&
           strcmp(kiln_word(file, define[-1].name), kiln_word(file, define->name)) == 0;
}

typedef enum origin {
    FROM_FILE,
    FROM_OPTIONS,
    FROM_QUOTED_OPTIONS, /* of the driver's, which may read the values differently */
} origin;

static bool collect(const kiln_file *file, origin from, kiln_macro **table)
{
    bool is_options = from != FROM_FILE;
    for (size_t i = 0; i < kiln_directive_count(file); i++) {
        const kiln_directive *directive = kiln_directive_at(file, i);
        if (directive->kind != KILN_DEFINE && directive->kind != KILN_UNDEF)
            continue;
        const char *name = kiln_word(file, directive->name), *value = kiln_word(file, directive->value);
        kiln_macro *macro = find_or_add(table, name);
        if (!macro)
            return false;
        macro->mentions++;
        if (directive->kind == KILN_UNDEF)
            macro->undefined_by_file |= !is_options;
        else if (is_options)
            macro->from_options = from == FROM_QUOTED_OPTIONS ? "?" : value;
        else if (is_default(file, i))
            macro->from_defaults = merge(macro->from_defaults, value);
        else
            macro->from_files = merge(macro->from_files, value);
    }
    return true;
}

bool kiln_macros_collect(const kiln_unit *unit, kiln_macro **table)
{
    *table = NULL;
    const kiln_options *options = &unit->options;
    origin extra = options->extra_is_quoted ? FROM_QUOTED_OPTIONS : FROM_OPTIONS;
    bool succeeded = collect(options->defines, FROM_OPTIONS, table) &&
                     (!options->extra_defines || collect(options->extra_defines, extra, table));
    for (size_t i = 0; succeeded && i < kiln_node_count(unit); i++)
        succeeded = collect(kiln_node_at(unit, i)->file, FROM_FILE, table);
    return succeeded;
}

void kiln_macros_free(kiln_macro **table)
{
    KILN_TABLE_FREE(*table, kiln_macro, free);
}

static bool is_reserved(const char *name)
{
    static const char *const families[] = {"cl_", "CL_", "__opencl", "__OPENCL"};
    for (size_t i = 0; i < KILN_COUNT(families); i++)
        if (kiln_bytes_start_with(kiln_bytes_of(name), families[i]))
            return true;
    return false;
}

bool kiln_has_reserved_name(const char *text)
{
    for (size_t length; *text; text += length ? length : 1) {
        length = kiln_identifier_length(text);
        if (is_reserved(text) || (text[0] == '_' && text[1] == '_'))
            return true;
    }
    return false;
}

bool kiln_guard_is_private(kiln_macro *table, const kiln_file *file)
{
    const kiln_macro *macro = file->guard ? find(table, file->guard) : NULL;
    return macro && macro->mentions == 1 && !is_reserved(file->guard);
}

typedef enum visit {
    UNSEEN,
    SEEN,
    GUARDED, /* it is sure to have been read, and a second #include of it does nothing */
} visit;

typedef struct walk {
    kiln_macro *table;
    visit *visits;
    size_t position;
    bool is_order_unknown; /* the order says nothing */
} walk;

static void mark_reread(walk *w, kiln_unit_file *node, unsigned depth)
{
    w->is_order_unknown |= depth > CLKILN_MAX_INCLUDE_DEPTH;
    if (w->is_order_unknown || node->is_reread || w->visits[node->index] == GUARDED)
        return;
    node->is_reread = true;
    for (size_t i = 0; i < kiln_directive_count(node->file); i++)
        if (node->edges[i].target)
            mark_reread(w, node->edges[i].target, depth + 1);
}

static void note_definition(const walk *w, const char *name, bool is_certain)
{
    kiln_macro *macro = find(w->table, name);
    if (macro->first_possible > w->position)
        macro->first_possible = w->position;
    if (is_certain && macro->first_certain > w->position)
        macro->first_certain = w->position;
}

static void walk_node(walk *w, kiln_unit_file *node, bool is_certain, unsigned depth)
{
    const kiln_file *file = node->file;
    w->is_order_unknown |= depth > CLKILN_MAX_INCLUDE_DEPTH || file->cannot_inline;
    if (w->is_order_unknown || w->visits[node->index] != UNSEEN) {
        mark_reread(w, node, depth);
        return;
    }
    uint32_t guards = kiln_guard_is_private(w->table, file);
    w->visits[node->index] = is_certain && (guards || file->is_once) ? GUARDED : SEEN;
    for (size_t i = 0; i < kiln_directive_count(file); i++) {
        const kiln_directive *directive = kiln_directive_at(file, i);
        node->edges[i].position = ++w->position;
        if (directive->kind == KILN_DEFINE)
            note_definition(w, kiln_word(file, directive->name),
                            is_certain && directive->depth <= guards + is_default(file, i));
        else if (node->edges[i].target)
            walk_node(w, node->edges[i].target, is_certain && directive->depth == guards, depth + 1);
    }
}

bool kiln_macros_order(kiln_unit *unit, kiln_macro *table)
{
    walk w = {.table = table, .visits = calloc(kiln_node_count(unit), sizeof *w.visits)};
    if (!w.visits)
        return false;
    bool is_certain = true;
    for (size_t i = 0; i < unit->source->piece_count; i++) {
        walk_node(&w, kiln_node_at(unit, i), is_certain, 0);
        is_certain &= !kiln_node_at(unit, i)->file->unbalanced; /* a condition runs on into the next piece */
    }
    for (size_t i = 0; w.is_order_unknown && i < kiln_node_count(unit); i++)
        kiln_node_at(unit, i)->is_reread = true;
    free(w.visits);
    return true;
}

/* What the macro stands for whenever it is defined. */
static const char *value_of(const kiln_macro *macro)
{
    if (!macro)
        return NULL;
    const char *value = merge(macro->from_options, macro->from_files);
    return !macro->from_options || macro->undefined_by_file ? merge(value, macro->from_defaults) : value;
}

/* Where a macro gives a name between < and >, the compiler expands the macros in that name too. */
typedef struct expansion {
    kiln_macro *table;
    size_t position;
    bool is_reread;
    bool has_arguments;
    const kiln_macro *open[MAX_EXPANSIONS]; /* none is expanded again inside itself */
    size_t depth, count;
    kiln_buffer *out;
} expansion;

/* NULL where the word stays as it is. */
static const char *value_at(const expansion *e, const kiln_macro *macro)
{
    const char *value = value_of(macro);
    for (size_t i = 0; i < e->depth; i++)
        if (e->open[i] == macro)
            return NULL;
    if (!value || (*value == '(' && !e->has_arguments) ||
        (!macro->from_options && !e->is_reread && macro->first_possible > e->position))
        return NULL;
    bool is_defined = macro->from_options || (!e->is_reread && macro->first_certain < e->position);
    return is_defined && !macro->undefined_by_file ? value : "?";
}

/* A number takes in the letters and points after it, so that 3d.h holds no word. */
static size_t token_length(const char *text)
{
    size_t length = kiln_identifier_length(text);
    if (length || *text < '0' || *text > '9')
        return length ? length : 1;
    for (size_t more = 1; more;) {
        length += more;
        bool is_sign = (text[length] == '+' || text[length] == '-') && strchr("eEpP", text[length - 1]);
        more = is_sign || (text[length] && strchr("0123456789.", text[length])) ? 1
                                                                                : kiln_identifier_length(text + length);
    }
    return length;
}

static bool expand(expansion *e, const char *text)
{
    for (size_t length; *text; text += length) {
        length = token_length(text);
        kiln_macro *macro;
        HASH_FIND(hh, e->table, text, length, macro);
        const char *value = macro ? value_at(e, macro) : NULL;
        if (!value) {
            kiln_buffer_add(e->out, text, length);
            continue;
        }
        if ((*value && strchr("?(\"<", *value)) || ++e->count == MAX_EXPANSIONS || e->out->size > MAX_SPELLING)
            return false;
        e->open[e->depth++] = macro;
        if (!expand(e, value))
            return false;
        e->depth--;
    }
    return true;
}

kiln_naming kiln_macro_header(kiln_macro *table, const kiln_unit_file *node, size_t directive, kiln_buffer *spelling)
{
    const kiln_macro *macro = find(table, kiln_word(node->file, kiln_directive_at(node->file, directive)->name));
    const char *value = value_of(macro);
    if (!value)
        return KILN_NAMES_NOTHING;
    if (*value == '"') {
        kiln_buffer_puts(spelling, value);
        return KILN_NAMES_HEADER;
    }
    expansion e = {.table = table,
                   .position = node->edges[directive].position,
                   .is_reread = node->is_reread,
                   .has_arguments = strchr(value, '(') != NULL,
                   .open = {macro},
                   .depth = 1,
                   .out = spelling};
    return *value == '<' && expand(&e, value) ? KILN_NAMES_HEADER : KILN_NAMES_UNKNOWN;
}
