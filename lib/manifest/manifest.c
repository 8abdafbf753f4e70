#include "manifest/manifest.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

static void free_program(kiln_manifest_program *program)
{
    clkiln_program_source_unref(program->source);
    clkiln_options_unref(program->options);
    free(program->launches);
}

bool kiln_manifest_add(const kiln_location *at, clkiln_manifest *manifest, kiln_manifest_program *program,
                       size_t variants)
{
    program->first_variant = manifest->variant_count;
    kiln_buffer_add(&manifest->programs, program, sizeof *program);
    if (kiln_buffer_check(&manifest->programs, at->error) != CLKILN_OK)
        free_program(program);
    manifest->variant_count += variants;
    if (manifest->variant_count > CLKILN_MAX_MANIFEST_VARIANTS)
        kiln_refuse(at, "takes the manifest past %d variants", CLKILN_MAX_MANIFEST_VARIANTS);
    return !*at->error;
}

clkiln_manifest *clkiln_manifest_ref(clkiln_manifest *manifest)
{
    if (manifest)
        kiln_ref(&manifest->refs);
    return manifest;
}

void clkiln_manifest_unref(clkiln_manifest *manifest)
{
    if (!manifest || !kiln_unref(&manifest->refs))
        return;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&manifest->programs, kiln_manifest_program); i++)
        free_program(&KILN_ITEMS(&manifest->programs, kiln_manifest_program)[i]);
    kiln_buffer_free(&manifest->programs);
    kiln_buffer_free(&manifest->winners);
    json_decref(manifest->generated);
    json_decref(manifest->document);
    free(manifest->path);
    free(manifest);
}

void kiln_spell_float(kiln_buffer *text, double number)
{
    size_t start = text->size;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), own = uselocale(plain);
    for (int digits = 15; digits <= 17; digits++) {
        kiln_buffer_truncate(text, start);
        kiln_buffer_printf(text, "%.*g", digits, number);
        if (text->failed || strtod(text->data + start, NULL) == number)
            break;
    }
    uselocale(own);
    freelocale(plain);
    if (!text->failed && isfinite(number) && !strpbrk(text->data + start, ".e"))
        kiln_buffer_puts(text, ".0");
}

bool kiln_spell_value(kiln_buffer *text, const json_t *value)
{
    if (json_is_string(value))
        kiln_buffer_puts(text, json_string_value(value));
    else if (json_is_real(value))
        kiln_spell_float(text, json_real_value(value));
    else if (!json_is_null(value))
        kiln_buffer_printf(text, "%" JSON_INTEGER_FORMAT, json_is_true(value) ? 1 : json_integer_value(value));
    return !json_is_null(value);
}

const kiln_manifest_program *kiln_manifest_program_of(const clkiln_manifest *manifest, size_t variant)
{
    const kiln_manifest_program *programs = KILN_ITEMS(&manifest->programs, kiln_manifest_program);
    size_t low = 0, high = KILN_ITEM_COUNT(&manifest->programs, kiln_manifest_program);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(programs[middle].first_variant <= variant ? &low : &high) = middle;
    }
    return &programs[low];
}

clkiln_status kiln_manifest_variant(const clkiln_manifest *manifest, size_t index, kiln_variant *variant,
                                    clkiln_error **error)
{
    const kiln_manifest_program *program = kiln_manifest_program_of(manifest, index);
    clkiln_error *trouble = NULL;
    clkiln_options *defines = clkiln_options_new(&trouble);
    *variant = (kiln_variant){.program = program};
    kiln_buffer_puts(&variant->title, program->title);
    if (program->primitive.name)
        kiln_buffer_printf(&variant->title, " %s", clkiln_type_name(program->primitive.type));
    if (json_object_get(program->calls.item, "shape"))
        kiln_buffer_printf(&variant->title, " at %zux%zu", program->calls.rows, program->calls.cols);
    if (program->calls.item)
        kiln_buffer_printf(&variant->title, " (%s[%zu])", program->calls.is_graph ? "graphs" : "calls",
                           program->calls.index);
    const char *name;
    json_t *values;
    index -= program->first_variant;
    json_object_foreach(program->defines, name, values) {
        kiln_buffer text = {0};
        bool is_defined = kiln_spell_value(&text, kiln_item_at(values, index % kiln_item_count(values)));
        kiln_buffer_check(&text, &trouble);
        if (is_defined && program->primitive.name) {
            kiln_buffer_printf(&variant->parameters, "%s%c%s%c", name, '\0', kiln_buffer_text(&text), '\0');
            kiln_buffer_printf(&variant->title, " --%s %s", name, kiln_buffer_text(&text));
        } else if (is_defined) {
            clkiln_options_define(defines, name, kiln_buffer_text(&text), &trouble);
        }
        kiln_buffer_free(&text);
        index /= kiln_item_count(values);
    }
    if (!trouble && program->source) {
        const char *text = clkiln_options_text(defines);
        kiln_buffer_printf(&variant->options, "%s %s", clkiln_options_text(program->options), text);
        kiln_buffer_printf(&variant->title, "%s%s", *text ? " " : "", text);
    }
    if (variant->options.failed || variant->parameters.failed || variant->title.failed)
        kiln_raise_memory(&trouble);
    clkiln_options_unref(defines);
    return kiln_forward(error, trouble);
}

void kiln_variant_free(kiln_variant *variant)
{
    kiln_buffer_free(&variant->options);
    kiln_buffer_free(&variant->parameters);
    kiln_buffer_free(&variant->title);
}
