#include "source/macros.h"

#include <stdlib.h>

struct kiln_macro {
    UT_hash_handle hh;
    size_t mentions; /* each #define and #undef, those of the options too */
    bool undefined_by_file;
    const char *from_options;
    const char *from_files;    /* the value that all their definitions share, or "?" */
    const char *from_defaults; /* the same for definitions that stand right under their own #ifndef */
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
    if (macro)
        HASH_ADD_KEYPTR(hh, *table, name, strlen(name), macro);
    if (macro && KILN_ADDED(macro))
        return macro;
    free(macro);
    return NULL;
}

static bool collect(const kiln_file *file, bool is_options, kiln_macro **table)
{
    for (size_t i = 0; i < kiln_directive_count(file); i++) {
        const kiln_directive *directive = kiln_directive_at(file, i), *before = kiln_directive_at(file, i ? i - 1 : 0);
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
            macro->from_options = value;
        else if (before->kind == KILN_IF && strcmp(kiln_word(file, before->name), name) == 0)
            macro->from_defaults = merge(macro->from_defaults, value);
        else
            macro->from_files = merge(macro->from_files, value);
    }
    return true;
}

bool kiln_macros_collect(const kiln_unit *unit, kiln_macro **table)
{
    *table = NULL;
    bool whole = collect(unit->options.defines, true, table);
    for (size_t i = 0; whole && i < kiln_node_count(unit); i++)
        whole = collect(kiln_node_at(unit, i)->file, false, table);
    return whole;
}

void kiln_macros_free(kiln_macro **table)
{
    KILN_TABLE_FREE(*table, kiln_macro, free);
}

const char *kiln_macro_header(kiln_macro *table, const char *name)
{
    const kiln_macro *macro = find(table, name);
    if (!macro)
        return NULL;
    const char *value = merge(macro->from_options, macro->from_files);
    if (!macro->from_options || macro->undefined_by_file)
        value = merge(value, macro->from_defaults);
    return value && !*value ? "?" : value;
}

bool kiln_guard_is_private(kiln_macro *table, const kiln_file *file)
{
    /* Drivers define these families themselves. */
    static const char *const reserved[] = {"cl_", "CL_", "__opencl", "__OPENCL"};
    const kiln_macro *macro = file->guard ? find(table, file->guard) : NULL;
    for (size_t i = 0; macro && i < KILN_COUNT(reserved); i++)
        if (kiln_bytes_start_with(kiln_bytes_of(file->guard), reserved[i]))
            return false;
    return macro && macro->mentions == 1;
}
