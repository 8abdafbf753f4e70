/* Options that a driver takes from the environment and appends to every build. */
#include "source/options.h"

#include <stdlib.h>

/* The lines for one macro, which start at this directive: an #undef, and usually a #define. */
static kiln_bytes lines_at(const kiln_file *defines, size_t index)
{
    const kiln_directive *first = kiln_directive_at(defines, index), *last = first;
    if (index + 1 < kiln_directive_count(defines) && first[1].kind == KILN_DEFINE)
        last++;
    return (kiln_bytes){defines->text.data + first->start, last->end + 1 - first->start};
}

static kiln_bytes lines_for(const kiln_file *defines, const char *name)
{
    for (size_t i = 0; i < kiln_directive_count(defines); i++)
        if (strcmp(kiln_word(defines, kiln_directive_at(defines, i)->name), name) == 0)
            return lines_at(defines, i);
    return kiln_bytes_of("");
}

/* Our macros are written into the text, where they would otherwise replace the driver's. */
static clkiln_status drop_overridden(kiln_options *options, clkiln_error **error)
{
    kiln_file *defines = options->defines;
    kiln_buffer text = {0};
    for (size_t i = 0; i < kiln_directive_count(defines); i++) {
        const kiln_directive *directive = kiln_directive_at(defines, i);
        if (directive->kind != KILN_UNDEF)
            continue;
        kiln_bytes ours = lines_at(defines, i);
        kiln_bytes theirs = lines_for(options->extra_defines, kiln_word(defines, directive->name));
        if (!theirs.size || (kiln_bytes_equal(ours, theirs) && !options->extra_is_quoted))
            kiln_buffer_add(&text, ours.data, ours.size);
        else
            options->extra_overrides = true;
    }
    options->defines = text.failed ? NULL : kiln_file_new(kiln_buffer_bytes(&text), defines->shown, NULL);
    kiln_buffer_free(&text);
    kiln_file_free(defines);
    return options->defines ? CLKILN_OK : KILN_FAIL_MEMORY(error);
}

clkiln_status kiln_options_add_extra(kiln_options *options, const char *extra, clkiln_error **error)
{
    kiln_options parsed;
    clkiln_status status = kiln_options_parse(extra, &parsed, NULL);
    if (status == CLKILN_ERROR_MEMORY)
        return KILN_FAIL_MEMORY(error);
    /* The driver has rules of its own, so it is for the driver to refuse them. */
    options->extra_is_unreadable = status != CLKILN_OK;
    if (options->extra_is_unreadable)
        return CLKILN_OK;
    options->extra_defines = parsed.defines;
    parsed.defines = NULL;
    options->extra_is_quoted = strpbrk(extra, "\"'\\") != NULL;
    options->reads_files |= parsed.reads_files;
    options->extra_folders_size = parsed.folders.size;
    kiln_buffer_add(&options->folders, parsed.folders.data, parsed.folders.size);
    kiln_options_free(&parsed);
    return options->folders.failed ? KILN_FAIL_MEMORY(error) : drop_overridden(options, error);
}
