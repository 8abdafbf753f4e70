/* The functions around a reduction's own code: its combiners and its results. */
#include "codegen/formula.h"

static void write_combiner(const kiln_formula *f, const kiln_term *term, kiln_buffer *out)
{
    const kiln_member m = kiln_member_of(f, term);
    const char *type = kiln_value_type(term->depth);
    kiln_buffer_printf(out, "KILN_INLINE %s kiln_identity_%s(void) { return kiln_to_%s(%s\n); }\n", type, m.text, type,
                       term->total->identity);
    kiln_buffer_printf(out, "KILN_INLINE %s kiln_combine_%s(%s a, %s b) { return kiln_to_%s(%s\n); }\n", type, m.text,
                       type, type, type, term->total->combine);
}

/* Without expressions for them, the results are the totals, each followed by its location if it has one. */
static void write_results(const kiln_formula *f, kiln_buffer *out)
{
    static const char *const suffixes[] = {"", "_col", "_row"};
    size_t row = 0, located = 0;
    kiln_buffer_puts(out, "KILN_INLINE void kiln_write_results(const kiln_operands *kiln_o, local const kiln_values "
                          "*kiln_v, const kiln_summary *kiln_s, int channel)\n{\n"
                          "const kiln_wide_float count = kiln_s->count;\n");
    KILN_EACH_TERM(term, f) {
        for (size_t i = 0; term->total && i < (kiln_has_location(term) ? 3 : 1); i++) {
            kiln_buffer_printf(out, "const kiln_wide_float %s%s = ", term->name, suffixes[i]);
            if (i == 0)
                kiln_buffer_printf(out, "%s(kiln_v->%s[channel]);\n", kiln_is_ranked(term) ? "kiln_unrank" : "",
                                   kiln_member_of(f, term).text);
            else
                kiln_buffer_printf(out, "kiln_s->located%s[%zu];\n", suffixes[i], located);
            if (!f->result_count)
                kiln_buffer_printf(out, "kiln_store_result(kiln_o, %zu, channel, %s%s);\n", row++, term->name,
                                   suffixes[i]);
        }
        located += kiln_has_location(term);
    }
    for (; row < f->result_count; row++)
        kiln_buffer_printf(out, "kiln_store_result(kiln_o, %zu, channel, (%s\n));\n", row, f->results[row]);
    kiln_buffer_puts(out, "}\n");
}

void kiln_write_totals(const kiln_formula *f, kiln_buffer *out)
{
    KILN_EACH_TERM(term, f)
        if (term->total && term->total->combiner == CLKILN_CUSTOM)
            write_combiner(f, term, out);
    write_results(f, out);
}
