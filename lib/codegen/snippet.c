#include "codegen/snippet.h"

static bool is_selected(const kiln_formula *f, kiln_selection selection, const kiln_term *term)
{
    bool is_input = term->role == KILN_IN || term->role == KILN_MASK, is_output = term->role == KILN_OUT;
    switch (selection) {
    case KILN_INPUTS:
        return is_input;
    case KILN_OUTPUTS:
        return is_output;
    case KILN_MATRICES:
        return is_input || is_output;
    case KILN_LOADED:
        return is_input || (is_output && kiln_count_terms(f, KILN_MASK));
    case KILN_FIRST_MATRIX:
        return term->role == (kiln_count_terms(f, KILN_OUT) ? KILN_OUT : KILN_IN) && kiln_index_in_role(f, term) == 0;
    case KILN_PIXEL_MEMBERS:
        return is_input || is_output || term->role == KILN_TOTAL || term->role == KILN_PARTIAL;
    case KILN_PARTIALS:
        return term->role == KILN_PARTIAL;
    case KILN_TOTALS:
        return term->total != NULL;
    case KILN_LOCATED_TOTALS:
        return kiln_has_location(term);
    case KILN_CUSTOM_TOTALS:
        return term->total && term->total->combiner == CLKILN_CUSTOM;
    }
    return false;
}

size_t kiln_count_selected(const kiln_formula *formula, kiln_selection selection)
{
    size_t count = 0;
    KILN_EACH_TERM(term, formula)
        count += is_selected(formula, selection, term);
    return count;
}

/* A block is at most 2^15 pixels, so an int holds its sum of 16-bit values. */
static const char *total_type(const kiln_term *term, bool is_of_block)
{
    bool is_float = kiln_is_float_depth(term->depth), is_narrow = term->depth < CLKILN_U32;
    if (term->total->combiner == CLKILN_SUM && is_of_block)
        return is_float ? "kiln_wide_float" : is_narrow ? "int" : "long";
    if (term->total->combiner == CLKILN_SUM)
        return is_narrow ? "long" : "kiln_wide_float";
    if (kiln_is_ranked(term))
        return term->depth == CLKILN_F64 ? "long" : "int";
    return kiln_value_type(term->depth);
}

/* See kernels/skeletons/int128.clh. */
static void write_int128_field(const kiln_term *term, const char *member, char field, kiln_buffer *out)
{
    bool is_split = kiln_is_long_depth(term->depth);
    if (field == 'B' || field == 'S')
        kiln_buffer_puts(out, field == 'S' ? "kiln_int128" : is_split ? "kiln_split_sum" : "long");
    else if (field == 'V')
        kiln_buffer_printf(out, "%s(pixel->%s[c])", is_split ? "kiln_split" : "", member);
    else if (field == 'D')
        kiln_buffer_printf(out, "%s(block->%s[c])", is_split ? "kiln_join" : "kiln_from_long", member);
    else if (field == 'Z')
        kiln_buffer_puts(out, is_split ? "kiln_split(0L)" : "0");
    else
        kiln_buffer_puts(out, field == 'C' ? "kiln_plus" : "kiln_from_long(0)");
}

static void write_total_field(const kiln_term *term, const char *member, char field, kiln_buffer *out)
{
    uint32_t combiner = term->total->combiner;
    bool is_min = combiner == CLKILN_MIN || combiner == CLKILN_MIN_PLACE;
    if (field == 'B' || field == 'S') {
        kiln_buffer_puts(out, total_type(term, field == 'B'));
    } else if (field == 'V' && kiln_is_ranked(term)) {
        kiln_buffer_printf(out, "kiln_rank(pixel->%s[c], KILN_%s(%s))", member, is_min ? "HIGHEST" : "LOWEST",
                           total_type(term, true));
    } else if (field == 'V' || field == 'D') {
        kiln_buffer_printf(out, "%s->%s[c]", field == 'V' ? "pixel" : "block", member);
    } else if (combiner == CLKILN_CUSTOM) {
        kiln_buffer_printf(out, field == 'C' ? "kiln_combine_%s" : "kiln_identity_%s()", member);
    } else if (combiner == CLKILN_SUM) {
        kiln_buffer_puts(out, field == 'C' ? "kiln_plus" : "0");
    } else if (field == 'C') {
        kiln_buffer_puts(out, is_min ? "KILN_MIN" : "KILN_MAX");
    } else {
        kiln_buffer_printf(out, "KILN_%s(%s)", is_min ? "HIGHEST" : "LOWEST", total_type(term, true));
    }
}

/* Signed integers are added as unsigned ones, which wrap around. */
static void write_sum(const kiln_term *term, const char *member, kiln_buffer *out)
{
    const char *type = term->depth == CLKILN_S32   ? "uint"
                       : term->depth == CLKILN_S64 ? "ulong"
                                                   : kiln_stored_type(term->depth);
    if ((kiln_scalar)term->depth == KILN_INT128)
        kiln_buffer_printf(out, "kiln_add_pairs(a.%s[c], b.%s[c])", member, member);
    else
        kiln_buffer_printf(out, "(%s)a.%s[c] + (%s)b.%s[c]", type, member, type, member);
}

static void write_field(const kiln_formula *f, const kiln_term *term, const char *member, size_t index, char field,
                        kiln_buffer *out)
{
    if (field == 'm')
        kiln_buffer_puts(out, member);
    else if (field == 'T')
        kiln_buffer_puts(out, kiln_stored_type(term->depth));
    else if (field == 'A')
        write_sum(term, member, out);
    else if (field == 'n' || field == 'i')
        kiln_buffer_printf(out, "%zu", field == 'n' ? term->channels : index);
    else if (field == 's')
        kiln_buffer_printf(out, "%zu", clkiln_type_size(clkiln_type_make(term->depth, term->channels)));
    else if (field == 'c')
        kiln_buffer_puts(out, term->role == KILN_OUT ? "" : "const ");
    else if (field == 'r')
        kiln_buffer_puts(out, term->role == KILN_OUT ? "restrict " : "");
    else if (kiln_is_int128_sum(f, term))
        write_int128_field(term, member, field, out);
    else
        write_total_field(term, member, field, out);
}

void kiln_write_snippets(const kiln_formula *formula, const kiln_snippet *snippets, kiln_buffer *out)
{
    for (const kiln_snippet *snippet = snippets; snippet && snippet->opening; snippet++) {
        size_t index = 0;
        kiln_buffer_puts(out, snippet->opening);
        KILN_EACH_TERM(term, formula) {
            if (!is_selected(formula, snippet->selection, term))
                continue;
            const kiln_member member = kiln_member_of(formula, term);
            const char *rest = snippet->line;
            kiln_buffer_puts(out, index && snippet->separator ? snippet->separator : "");
            for (const char *field; (field = strchr(rest, '$')); rest = field + 2) {
                kiln_buffer_add(out, rest, (size_t)(field - rest));
                write_field(formula, term, member.text, index, field[1], out);
            }
            kiln_buffer_puts(out, rest);
            index++;
        }
        kiln_buffer_puts(out, snippet->closing);
    }
}
