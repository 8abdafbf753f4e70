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

bool kiln_is_int128_sum(const kiln_formula *f, const kiln_term *total)
{
    bool has_32_bits = total->depth == CLKILN_U32 || total->depth == CLKILN_S32;
    return total->total->combiner == CLKILN_SUM &&
           (kiln_is_long_depth(total->depth) || (has_32_bits && kiln_integer_results(f)));
}

kiln_scalar kiln_type_in_results(const kiln_formula *f, const kiln_term *total)
{
    return !kiln_integer_results(f) || kiln_is_float_depth(total->depth) ? KILN_DOUBLE
           : kiln_is_int128_sum(f, total)                                ? KILN_INT128
           : total->depth == CLKILN_U64                                  ? KILN_ULONG
                                                                         : KILN_LONG;
}

static const char *name_of(kiln_scalar type)
{
    return type == KILN_DOUBLE ? "kiln_wide_float" : kiln_scalars[type].name;
}

static void declare_total(const kiln_formula *f, const kiln_term *term, kiln_buffer *out)
{
    kiln_scalar type = kiln_type_in_results(f, term);
    const char *reader = kiln_is_ranked(term)          ? "kiln_unrank"
                         : type == KILN_INT128         ? "kiln_to_ulong2"
                         : kiln_is_int128_sum(f, term) ? "kiln_as_wide_float"
                                                       : "";
    kiln_buffer_printf(out, "const %s %s = %s(kiln_v->%s[channel]);\n", name_of(type), term->name, reader,
                       kiln_member_of(f, term).text);
}

/* The value is the three texts together. */
static void write_store(clkiln_depth integers, size_t row, const char *start, const char *middle, const char *end,
                        kiln_buffer *out)
{
    if (integers)
        kiln_buffer_printf(out, "kiln_store_integer(kiln_o, %zu, channel, kiln_to_%s(%s%s%s));\n", row,
                           kiln_value_type(integers), start, middle, end);
    else
        kiln_buffer_printf(out, "kiln_store_result(kiln_o, %zu, channel, %s%s%s);\n", row, start, middle, end);
}

/* Without expressions for them, the results are the totals, each followed by its location if it has one. */
static void write_results(const kiln_formula *f, kiln_buffer *out)
{
    static const char *const suffixes[] = {"", "_col", "_row"};
    const clkiln_depth integers = kiln_integer_results(f);
    size_t row = 0, located = 0;
    kiln_buffer_printf(out,
                       "KILN_INLINE void kiln_write_results(const kiln_operands *kiln_o, local const kiln_values "
                       "*kiln_v, const kiln_summary *kiln_s, int channel)\n{\nconst %s count = kiln_s->count;\n",
                       name_of(integers ? KILN_LONG : KILN_DOUBLE));
    KILN_EACH_TERM(term, f) {
        for (size_t i = 0; term->total && i < (kiln_has_location(term) ? 3 : 1); i++) {
            if (i == 0)
                declare_total(f, term, out);
            else
                kiln_buffer_printf(out, "const %s %s%s = kiln_s->located%s[%zu];\n",
                                   name_of(integers ? (kiln_scalar)integers : KILN_DOUBLE), term->name, suffixes[i],
                                   suffixes[i], located);
            if (!f->result_count)
                write_store(integers, row++, term->name, suffixes[i], "", out);
        }
        located += kiln_has_location(term);
    }
    for (; row < f->result_count; row++)
        write_store(integers, row, "(", f->results[row], "\n)", out);
    kiln_buffer_puts(out, "}\n");
}

void kiln_write_totals(const kiln_formula *f, kiln_buffer *out)
{
    KILN_EACH_TERM(term, f)
        if (term->total && term->total->combiner == CLKILN_CUSTOM)
            write_combiner(f, term, out);
    write_results(f, out);
}
