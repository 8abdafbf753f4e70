#include "codegen/program.h"

#include "codegen/glue.h"
#include "codegen/stages.h"

#include <stdlib.h>

#define BUFFERS_OF(parts)                                                  \
    {&(parts)->definitions, &(parts)->first_opening, &(parts)->first_code, \
     &(parts)->opening,     &(parts)->code,          &(parts)->closing}

static void write_formula(const kiln_program_desc *desc, kiln_formula_text *text, clkiln_error **error)
{
    const kiln_formula *f = desc->formula;
    if (f->uses_helpers)
        kiln_buffer_puts(&text->definitions, "#include <clkiln/skeletons/exact.clh>\n");
    kiln_write_glue_functions(f, desc->file, desc->is_gpu, &text->definitions);
    kiln_buffer *const parts[] = {&text->first_opening, &text->first_code, &text->opening, &text->code, &text->closing};
    if (f->fused)
        kiln_write_stages(f, &text->definitions, parts, error);
    else
        kiln_write_codes(f, "kiln_evaluate", parts, error);
}

clkiln_status kiln_program_text_write(const kiln_program_desc *desc, kiln_program_text *text, clkiln_error **error)
{
    const kiln_formula *f = desc->formula;
    kiln_formula_text *parts = &text->parts;
    clkiln_error *trouble = NULL;
    *text = (kiln_program_text){.name = kiln_format("clkiln-%s.cl", desc->title)};
    kiln_buffer_printf(&parts->definitions, "#define KILN_GPU %d\n#define KILN_DOUBLES %d\n", desc->is_gpu,
                       desc->has_doubles);
    if (f)
        kiln_write_glue_types(f, desc->file, desc->is_gpu, &parts->definitions);
    kiln_buffer_printf(&parts->definitions, "#include <clkiln/%s>\n", desc->file);
    if (f)
        write_formula(desc, parts, &trouble);

    const kiln_buffer *buffers[] = BUFFERS_OF(parts);
    for (size_t i = 0; i < KILN_COUNT(buffers); i++)
        kiln_buffer_check(buffers[i], &trouble);
    if (!text->name)
        kiln_raise_memory(&trouble);
    const clkiln_text pieces[KILN_COUNT(text->pieces)] = {
        {.name = "definitions", .text = kiln_buffer_text(&parts->definitions)},
        {.name = "header", .text = f && f->header ? f->header : ""},
        {.name = "first-operands", .text = kiln_buffer_text(&parts->first_opening)},
        {.name = "first-code", .text = kiln_buffer_text(&parts->first_code)},
        {.name = "operands", .text = kiln_buffer_text(&parts->opening)},
        {.name = f && f->is_first_stage ? "first-code" : "code", .text = kiln_buffer_text(&parts->code)},
        {.name = text->name, .text = kiln_buffer_text(&parts->closing)},
    };
    memcpy(text->pieces, pieces, sizeof pieces);
    return kiln_forward(error, trouble);
}

void kiln_program_text_free(kiln_program_text *text)
{
    kiln_buffer *buffers[] = BUFFERS_OF(&text->parts);
    for (size_t i = 0; i < KILN_COUNT(buffers); i++)
        kiln_buffer_free(buffers[i]);
    free(text->name);
}
