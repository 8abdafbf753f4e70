/* The program of a job: its formula, written around one of the library's kernels. */
#include "ops/job.h"
#include "ops/workshop.h"

#include <stdlib.h>

clkiln_program_source *kiln_job_source(kiln_run *run, const kiln_job *job)
{
    kiln_formula_text text = {0};
    kiln_buffer_printf(&text.frame, "#define KILN_GPU %d\n#define KILN_DOUBLES %d\n", run->is_gpu, run->has_doubles);
    if (job->formula)
        kiln_formula_write(run, job->formula, &text);
    kiln_buffer_printf(&text.frame, "#include <clkiln/%s>\n", job->frame->file);
    if (job->formula && job->formula->uses_helpers)
        kiln_buffer_puts(&text.frame, "#include <clkiln/skeletons/exact.clh>\n");

    const char *header = job->formula && job->formula->header ? job->formula->header : "";
    kiln_buffer *parts[] = {&text.frame,   &text.first_opening, &text.first_code,
                            &text.opening, &text.code,          &text.closing};
    for (size_t i = 0; i < KILN_COUNT(parts); i++)
        kiln_buffer_check(parts[i], &run->error);
    char *name = kiln_format("clkiln-%s.cl", run->title);
    const clkiln_text pieces[] = {
        {.name = "frame", .text = kiln_buffer_text(&text.frame)},
        {.name = "header", .text = header},
        {.name = "first-operands", .text = kiln_buffer_text(&text.first_opening)},
        {.name = "first-code", .text = kiln_buffer_text(&text.first_code)},
        {.name = "operands", .text = kiln_buffer_text(&text.opening)},
        {.name = job->formula && job->formula->is_first_stage ? "first-code" : "code",
         .text = kiln_buffer_text(&text.code)},
        {.name = name, .text = kiln_buffer_text(&text.closing)},
    };
    if (!name)
        kiln_raise_memory(&run->error);
    clkiln_program_source *source = kiln_workshop_source(run, pieces, KILN_COUNT(pieces));
    for (size_t i = 0; i < KILN_COUNT(parts); i++)
        kiln_buffer_free(parts[i]);
    free(name);
    return source;
}
