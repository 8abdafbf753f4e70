/* The function around a formula's code: its variables, and giving its results to the skeleton. */
#include "codegen/formula.h"

static bool is_array(const kiln_formula *f, const kiln_term *term)
{
    return f->per_pixel && term->channels > 1;
}

static const char *index_of(const kiln_term *term)
{
    return term->channels > 1 ? "kiln_channel" : "0";
}

static void write_reader(const kiln_formula *f, const kiln_term *term, kiln_buffer *out)
{
    static const char *const taken[] = {"x, y", "x", "y"}, *const given[] = {"x, y", "x, 0", "0, y"};
    const char *channel = f->per_pixel && term->channels > 1 ? "c" : index_of(term),
               *more = *channel == 'c' ? ", c" : "";
    if (term->role == KILN_PARTIAL)
        kiln_buffer_printf(out, "#define %s(y%s) KILN_READ_PARTIAL(%s, y, %s)\n", term->name, more,
                           kiln_member_of(f, term).text, channel);
    else if (!f->first && term->member)
        kiln_buffer_printf(out, "#define %s(%s%s) kiln_promote(KILN_AT_%s(%s, %s))\n", term->name, taken[f->offsets],
                           more, term->member, given[f->offsets], channel);
    else if (!f->first)
        kiln_buffer_printf(out, "#define %s(%s%s) KILN_READ_SOURCE(%s, %s)\n", term->name, taken[f->offsets], more,
                           given[f->offsets], channel);
}

static void write_declaration(const kiln_formula *f, const kiln_term *term, kiln_buffer *out)
{
    const kiln_member m = kiln_member_of(f, term);
    const char *type = kiln_value_type(term->depth), *holder = term->role == KILN_SCALAR ? "kiln_o" : "kiln_p";
    const char *reader = term->role != KILN_SCALAR && term->depth == CLKILN_F16 ? "kiln_from_half" : "";
    bool is_assigned = term->role == KILN_OUT || term->role == KILN_TOTAL;
    if (term->depth <= CLKILN_S16 && !is_assigned && term->role != KILN_TAPS)
        type = "int";
    if (kiln_is_called(f, term)) {
        write_reader(f, term, out);
    } else if (term->role == KILN_TAPS) {
        kiln_buffer_printf(out, "const %s *const %s = kiln_o->%s;\n", type, term->name, m.text);
    } else if (term->role == KILN_TABLE) {
        type = clkiln_type_cl_name(clkiln_type_make(term->depth, 1));
        kiln_buffer_printf(out, "global const %s *const %s = (global const %s *)kiln_address(&kiln_o->%s, 0, 0, 0);\n",
                           type, term->name, type, m.text);
    } else if (term->role == KILN_SAMPLED) {
        kiln_buffer_printf(out, "const kiln_matrix %s = kiln_o->%s;\n", term->name, m.text);
    } else if (is_array(f, term)) {
        kiln_buffer_printf(out, "%s%s %s[%zu] = {", is_assigned ? "" : "const ", type, term->name, term->channels);
        for (size_t c = 0; c < term->channels; c++)
            kiln_buffer_printf(out, is_assigned ? "0, " : "%s(%s->%s[%zu]), ", reader, holder, m.text, c);
        kiln_buffer_puts(out, "};\n");
    } else if (is_assigned) {
        kiln_buffer_printf(out, "%s %s = 0;\n", type, term->name);
    } else {
        kiln_buffer_printf(out, "const %s %s = %s(%s->%s[%s]);\n", type, term->name, reader, holder, m.text,
                           index_of(term));
    }
}

static void write_result(const kiln_formula *f, const kiln_term *term, kiln_buffer *out)
{
    const kiln_member m = kiln_member_of(f, term);
    const char *c = is_array(f, term) ? "kiln_c" : index_of(term);
    if (is_array(f, term))
        kiln_buffer_printf(out, "KILN_EACH(kiln_c, %zu) ", term->channels);
    kiln_buffer_printf(out, "kiln_p->%s[%s] = ", m.text, c);
    KILN_EACH_TERM(mask, f)
        if (term->role == KILN_OUT && mask->role == KILN_MASK)
            kiln_buffer_printf(out, "!kiln_p->%s[0] ? kiln_p->%s[%s] : ", mask->member, m.text, c);
    kiln_buffer_printf(out, "%s(%s%s);\n", term->depth == CLKILN_F16 ? "kiln_to_half" : "", term->name,
                       is_array(f, term) ? "[kiln_c]" : "");
}

/* col, row and channel are declared only if mentioned, for only then are they right. */
static void write_function(const kiln_formula *f, const char *name, const char *suffix, kiln_buffer *const parts[3],
                           clkiln_error **error)
{
    kiln_buffer *opening = parts[0], *closing = parts[2];
    static const char *const coordinates[] = {"col", "row", "channel"};
    kiln_buffer_printf(opening,
                       "KILN_INLINE void %s%s(const kiln_operands *kiln_o, kiln_pixel *kiln_p, kiln_cursor *kiln_at, "
                       "int kiln_col, int kiln_row)\n{\nKILN_EACH(kiln_channel, %zu) {\n",
                       name, suffix, f->channels);
    for (size_t i = f->offsets == KILN_ACROSS_ONLY ? 2 : 0; i < (f->per_pixel ? 2 : 3); i++)
        if (kiln_formula_mentions(f, coordinates[i]))
            kiln_buffer_printf(opening, "const int %s = kiln_%s;\n", coordinates[i], coordinates[i]);
    KILN_EACH_TERM(term, f)
        if (kiln_is_variable(term))
            write_declaration(f, term, opening);
    kiln_write_code(f, parts[1], error);
    /* The code may end in a comment. */
    kiln_buffer_puts(closing, closing == parts[1] ? "\n;\n" : ";\n");
    KILN_EACH_TERM(term, f) {
        if (term->role == KILN_OUT || term->role == KILN_TOTAL)
            write_result(f, term, closing);
        if (kiln_is_called(f, term))
            kiln_buffer_printf(closing, "#undef %s\n", term->name);
    }
    kiln_buffer_puts(closing, "}\n}\n");
}

void kiln_write_codes(const kiln_formula *f, const char *name, kiln_buffer *const parts[5], clkiln_error **error)
{
    if (f->first) {
        const kiln_formula first = kiln_first_stage(f);
        write_function(&first, name, "_first", parts, error);
    }
    write_function(f, name, "", parts + 2, error);
    if (f->terms[f->term_count - 1].total)
        kiln_write_totals(f, parts[4]);
}
