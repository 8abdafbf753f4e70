/* The include scanner, the inliner and the log's translation. The input is a program and the headers a, b and c,
 * separated by form feeds. The inlined text must leave the driver nothing to include. */
#include "source/input.h"

#include <stdlib.h>

static void check_inlined(const kiln_input *input)
{
    kiln_file *text = kiln_file_new(kiln_buffer_bytes(&input->text), "", NULL);
    for (size_t i = 0; i < kiln_directive_count(text); i++)
        if (kiln_is_include(kiln_directive_at(text, i)))
            abort();
    kiln_file_free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    clkiln_text texts[] = {
        {.text = ""}, {.name = "a", .text = ""}, {.name = "b", .text = ""}, {.name = "d/c", .text = ""}};
    kiln_bytes rest = {(const char *)data, size}, part;
    /* An absolute name would reach the disk. */
    if (memmem(data, size, "\"/", 2) || memmem(data, size, "</", 2) || memmem(data, size, "\"\\", 2) ||
        memmem(data, size, "<\\", 2) || memmem(data, size, "(/", 2) || memmem(data, size, " /", 2))
        return 0;
    for (size_t i = 0; i < KILN_COUNT(texts) && kiln_bytes_split(&rest, '\f', &part); i++) {
        texts[i].text = part.size ? part.data : "";
        texts[i].size = part.size;
    }
    clkiln_program_source *source = clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces = texts, .piece_count = 1, .headers = texts + 1, .header_count = 3), NULL);
    kiln_unit *unit = NULL;
    if (source && kiln_unit_new_extra(source, "-D H=<a> -D G=<N>", "-DN=b", &unit, NULL) == CLKILN_OK &&
        !unit->uncacheable_reason) {
        kiln_input input = {.unit = unit};
        if (kiln_flatten(&input))
            check_inlined(&input);
        for (int ignores_lines = 0; ignores_lines < 2; ignores_lines++) {
            char *log = kiln_log_abstract(&input, source->pieces[0].file->text.data, ignores_lines ? "x" : NULL,
                                          (const char *[]){"noise*", NULL});
            free(kiln_log_show(unit, log));
            free(log);
        }
        kiln_input_free(&input);
        clkiln_program_source_unref(kiln_unit_bundle(unit, NULL));
    }
    kiln_unit_unref(unit);
    clkiln_program_source_unref(source);
    return 0;
}
