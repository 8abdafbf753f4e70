/* The OpenCL C for a reduction's totals and results. */
#include "codegen/formula.h"

typedef struct total_types {
    const char *kind, *block, *total;
} total_types;

static total_types types_of(const kiln_term *term)
{
    const char *own = kiln_value_type(term->depth);
    uint32_t combiner = term->total->combiner;
    bool is_min = combiner == CLKILN_MIN || combiner == CLKILN_MIN_PLACE, is_real = term->depth >= CLKILN_F16;
    /* A block is at most 2^15 pixels. */
    if (combiner == CLKILN_SUM)
        return is_real                     ? (total_types){"SUM", "kiln_real", "kiln_real"}
               : term->depth >= CLKILN_U32 ? (total_types){"SUM", "long", "kiln_real"}
                                           : (total_types){"SUM", "int", "long"};
    if (combiner == CLKILN_CUSTOM)
        return (total_types){"CUSTOM", own, own};
    const char *rank = !is_real ? own : term->depth == CLKILN_F64 ? "long" : "int";
    return (total_types){is_real ? (is_min ? "REAL_MIN" : "REAL_MAX") : is_min ? "MIN" : "MAX", rank, rank};
}

static bool is_total(const kiln_term *term)
{
    return term->total != NULL;
}

static bool is_custom(const kiln_term *term)
{
    return term->total && term->total->combiner == CLKILN_CUSTOM;
}

static void write_list(const kiln_formula *f, const char *list, bool (*belongs)(const kiln_term *), kiln_buffer *out)
{
    kiln_buffer_printf(out, "#define %s(X)", list);
    KILN_EACH_TERM(term, f) {
        if (!belongs(term))
            continue;
        total_types types = types_of(term);
        kiln_buffer_printf(out, " X(%s, %s, %s, %s, %s)", kiln_member_of(f, term).text, types.kind,
                           kiln_value_type(term->depth), types.block, types.total);
    }
    kiln_buffer_puts(out, "\n");
}

static void write_combiner(const kiln_formula *f, const kiln_term *term, kiln_buffer *out)
{
    const kiln_member m = kiln_member_of(f, term);
    const char *type = kiln_value_type(term->depth);
    kiln_buffer_printf(out, "KILN_INLINE %s kiln_identity_%s(void) { return kiln_to_%s(%s\n); }\n", type, m.text, type,
                       term->total->identity);
    kiln_buffer_printf(out, "KILN_INLINE %s kiln_combine_%s(%s a, %s b) { return kiln_to_%s(%s\n); }\n", type, m.text,
                       type, type, type, term->total->combine);
}

static void write_results(const kiln_formula *f, kiln_buffer *out)
{
    static const char *const suffixes[] = {"", "_col", "_row"};
    size_t row = 0;
    kiln_buffer_puts(
        out, "#define KILN_RESULT(i) ((global kiln_real *)(kiln_o->result + i * kiln_o->result_step))[channel]\n"
             "KILN_INLINE void kiln_write_results(const kiln_operands *kiln_o, const kiln_summary *kiln_s, "
             "int channel)\n{\nconst kiln_real count = kiln_s->count;\n");
    KILN_EACH_TERM(term, f) {
        for (size_t i = 0; term->total && i < (kiln_has_place(term) ? 3 : 1); i++) {
            kiln_buffer_printf(out, "const kiln_real %s%s = kiln_s->%s%s;\n", term->name, suffixes[i],
                               kiln_member_of(f, term).text, suffixes[i]);
            if (!f->result_count)
                kiln_buffer_printf(out, "KILN_RESULT(%zu) = %s%s;\n", row++, term->name, suffixes[i]);
        }
    }
    for (; row < f->result_count; row++)
        kiln_buffer_printf(out, "KILN_RESULT(%zu) = (%s\n);\n", row, f->results[row]);
    kiln_buffer_puts(out, "}\n");
}

void kiln_write_totals(const kiln_formula *f, kiln_formula_text *text)
{
    write_list(f, "KILN_TOTALS", is_total, &text->definitions);
    write_list(f, "KILN_PLACED_TOTALS", kiln_has_place, &text->definitions);
    write_list(f, "KILN_CUSTOM_TOTALS", is_custom, &text->definitions);
    KILN_EACH_TERM(term, f)
        if (is_custom(term))
            write_combiner(f, term, &text->closing);
    write_results(f, &text->closing);
}
