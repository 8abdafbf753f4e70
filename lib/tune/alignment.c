/* The text is read without preprocessing, so a cast counts even under a condition that is false. */
#include "tune/alignment.h"

#include "base/scalar.h"
#include "source/token.h"
#include "source/unit.h"

enum {
    MAX_MACRO_DEPTH = 4
};

typedef struct reader {
    const clkiln_rig *harness;
    const kiln_unit *unit;
} reader;

static size_t file_count(const reader *r)
{
    return kiln_node_count(r->unit) + 1;
}

/* NULL for one of the library's headers, whose casts keep the type. */
static const kiln_file *file_at(const reader *r, size_t index)
{
    if (index == kiln_node_count(r->unit))
        return r->unit->options.defines;
    const kiln_unit_file *node = kiln_node_at(r->unit, index);
    return node->is_builtin ? NULL : node->file;
}

/* The last word before end, passing over const and volatile. */
static kiln_bytes type_before(const char *start, const char *end)
{
    for (;;) {
        while (end > start && strchr(" \t\n\\", end[-1]))
            end--;
        const char *word = end;
        while (word > start && kiln_is_name_part(word[-1]))
            word--;
        kiln_bytes type = {word, (size_t)(end - word)};
        if (!kiln_is_one_of(type, " const volatile "))
            return type;
        end = word;
    }
}

static bool is_always_aligned(const reader *r, kiln_bytes type, int depth)
{
    if (kiln_is_one_of(type, " void char uchar "))
        return true;
    for (size_t i = 0; i < r->harness->buffer_count; i++)
        if (kiln_bytes_are(type, kiln_scalars[kiln_value_depth(&r->harness->buffers[i].view->layout)].name))
            return true;
    bool is_macro = false;
    for (size_t i = 0; depth < MAX_MACRO_DEPTH && i < file_count(r); i++) {
        const kiln_file *file = file_at(r, i);
        for (size_t d = 0; file && d < kiln_directive_count(file); d++) {
            const kiln_directive *directive = kiln_directive_at(file, d);
            if (directive->kind != KILN_DEFINE || !kiln_bytes_are(type, kiln_word(file, directive->name)))
                continue;
            const char *line = file->text.data + directive->start;
            kiln_bytes body = type_before(line, line + strcspn(line, "/\n"));
            if (kiln_bytes_equal(body, type) || !is_always_aligned(r, body, depth + 1))
                return false;
            is_macro = true;
        }
    }
    return is_macro;
}

/* Outside a cast or a prototype, no * comes right before a closing parenthesis. */
static bool has_wide_cast(const reader *r, const char *text)
{
    for (const char *star = strchr(text, '*'); star; star = strchr(star + 1, '*'))
        if (star[1 + strspn(star + 1, " \t\n")] == ')' && !is_always_aligned(r, type_before(text, star), 0))
            return true;
    return false;
}

bool kiln_may_need_alignment(const clkiln_rig *harness, const char *options, clkiln_error **error)
{
    kiln_unit *unit = NULL;
    if (kiln_stuck(error) || kiln_unit_new(harness->desc.source, options, &unit, error) != CLKILN_OK)
        return true;
    const reader r = {harness, unit};
    bool found = false;
    for (size_t i = 0; !found && i < file_count(&r); i++)
        found = file_at(&r, i) && has_wide_cast(&r, kiln_buffer_text(&file_at(&r, i)->text));
    kiln_unit_unref(unit);
    return found;
}
