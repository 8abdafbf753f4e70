/* Letting options replace the macros that a captured source defines for itself. */
#include "manifest/capture.h"
#include "source/options.h"

#include <stdlib.h>

typedef struct texts {
    clkiln_text *items; /* the pieces, and then the headers */
    kiln_file **files;  /* for each, or NULL for a header's second name; their text is changed in place */
    size_t count;
} texts;

static bool is_unconditional(const kiln_file *file, const kiln_directive *directive)
{
    return file->guard ? directive->depth == 1 && strcmp(file->guard, kiln_word(file, directive->name)) != 0
                       : directive->depth == 0;
}

/* A macro that is undefined or defined again has several meanings, and is left alone. Lines keep their numbers. */
static bool blank_definition(const texts *t, const char *name)
{
    kiln_file *holder = NULL;
    const kiln_directive *found = NULL;
    for (size_t i = 0; i < t->count; i++) {
        for (size_t j = 0; t->files[i] && j < kiln_directive_count(t->files[i]); j++) {
            const kiln_directive *d = kiln_directive_at(t->files[i], j);
            if ((d->kind != KILN_DEFINE && d->kind != KILN_UNDEF) || strcmp(kiln_word(t->files[i], d->name), name) != 0)
                continue;
            if (d->kind == KILN_UNDEF || (found && is_unconditional(t->files[i], d)))
                return false;
            if (is_unconditional(t->files[i], d)) {
                holder = t->files[i];
                found = d;
            }
        }
    }
    for (size_t at = found ? found->start : 0; found && at < found->end; at++)
        holder->text.data[at] = holder->text.data[at] == '\n' ? '\n' : ' ';
    return found;
}

static void scan(texts *t, const clkiln_program_source_desc *contents, clkiln_error **error)
{
    for (size_t i = 0; i < t->count; i++) {
        clkiln_text *text = &t->items[i];
        *text = i < contents->piece_count ? contents->pieces[i] : contents->headers[i - contents->piece_count];
        if (text->text)
            t->files[i] = kiln_allocated(kiln_file_new((kiln_bytes){text->text, text->size}, text->name, NULL), error);
        if (t->files[i])
            text->text = t->files[i]->text.data;
    }
}

clkiln_program_source *clkiln_capture_source_for(const clkiln_capture *capture, const char *options,
                                                 clkiln_error **error)
{
    kiln_options parsed;
    if (KILN_ENTER(error, capture, "a capture") != CLKILN_OK ||
        kiln_options_parse(options, &parsed, error) != CLKILN_OK)
        return NULL;
    clkiln_program_source_desc desc = *clkiln_program_source_contents(capture->info.source);
    clkiln_error *trouble = NULL;
    texts t = {.count = desc.piece_count + desc.header_count};
    t.items = kiln_allocated(calloc(t.count, sizeof *t.items), &trouble);
    t.files = kiln_allocated(calloc(t.count, sizeof(kiln_file *)), &trouble);
    if (t.items && t.files)
        scan(&t, &desc, &trouble);
    bool is_changed = false;
    for (size_t i = 0; t.items && t.files && !trouble && i < kiln_directive_count(parsed.defines); i++)
        if (kiln_directive_at(parsed.defines, i)->kind == KILN_UNDEF) /* each -D and -U starts with one */
            is_changed |= blank_definition(&t, kiln_word(parsed.defines, kiln_directive_at(parsed.defines, i)->name));
    desc.pieces = t.items;
    desc.headers = t.items + desc.piece_count;
    clkiln_program_source *source = trouble      ? NULL
                                    : is_changed ? clkiln_program_source_new_pieces(&desc, &trouble)
                                                 : clkiln_program_source_ref(capture->info.source);
    for (size_t i = 0; t.files && i < t.count; i++)
        kiln_file_free(t.files[i]);
    free(t.files);
    free(t.items);
    kiln_options_free(&parsed);
    kiln_forward(error, trouble);
    return source;
}
