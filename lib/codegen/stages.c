#include "codegen/stages.h"

#include "codegen/phases.h"

#include <stdio.h>

void kiln_write_passed_values(const kiln_formula *formula, kiln_buffer *out)
{
    const kiln_fused *fused = formula->fused;
    kiln_buffer_puts(out, "#define KILN_PASSED_VALUES");
    for (int v = 0; fused && v < fused->value_count; v++)
        if (fused->values[v].term == KILN_NONE || fused->values[v].feeds_source)
            kiln_buffer_printf(out, " %s %s[%d];", kiln_stored_type((clkiln_depth)fused->values[v].depth),
                               kiln_value_member(formula, v).text, kiln_value_channels(formula, v));
    kiln_buffer_puts(out, fused && kiln_fused_mask(fused) != KILN_NONE ? " uchar mask[1];\n" : "\n");
}

/* A stage's formula, with the members that its terms have in the fused formula's structs. */
typedef struct renamed {
    kiln_formula formula;
    kiln_member members[KILN_MAX_TERMS];
} renamed;

static void rename_terms(const kiln_formula *whole, int stage, renamed *to)
{
    const kiln_fused *fused = whole->fused;
    const bool is_joined = fused->joins_channels && whole->channels == 1;
    kiln_formula *f = &to->formula;
    *f = *fused->formulas[stage];
    f->channels = is_joined ? 1 : f->channels;
    for (size_t i = 0; i < f->term_count; i++) {
        const kiln_link *link = &fused->stages[stage].links[i];
        kiln_term *term = &f->terms[i];
        term->channels = is_joined ? 1 : term->channels;
        if (term->role == KILN_SOURCE && !(fused->is_tiled && fused->stages[stage].kind == KILN_STENCIL_STAGE))
            continue;
        if (term->role == KILN_SOURCE)
            snprintf(to->members[i].text, sizeof to->members[i].text, "source%d", (unsigned char)i);
        else if (link->value != KILN_NONE)
            to->members[i] = kiln_value_member(whole, link->value);
        else
            to->members[i] = kiln_member_of(whole, &whole->terms[link->term]);
        term->member = to->members[i].text;
    }
}

/* A translated code names a table's length by the member that it had in its own formula. */
static void write_length_names(const kiln_formula *own, const renamed *r, bool opens, kiln_buffer *out)
{
    KILN_EACH_TERM(term, own) {
        if (term->passes_length && opens)
            kiln_buffer_printf(out, "#define %s_length %s_length\n", kiln_member_of(own, term).text,
                               r->members[term - own->terms].text);
        else if (term->passes_length)
            kiln_buffer_printf(out, "#undef %s_length\n", kiln_member_of(own, term).text);
    }
}

static void write_stage(const kiln_formula *whole, int stage, kiln_buffer *const parts[5], clkiln_error **error)
{
    const kiln_fused *fused = whole->fused;
    kiln_buffer *first_opening = parts[0], *closing = parts[4];
    const bool has_scope = fused->stage_count > 1;
    const bool has_readers = fused->is_tiled && fused->stages[stage].kind == KILN_STENCIL_STAGE;
    renamed r;
    char name[32];
    rename_terms(whole, stage, &r);
    if (has_readers)
        kiln_write_readers(whole, stage, &r.formula, first_opening);
    if (has_scope)
        kiln_write_scope_opening(fused->scopes[stage], stage, first_opening);
    write_length_names(fused->formulas[stage], &r, true, first_opening);
    snprintf(name, sizeof name, "kiln_stage_%d", stage);
    kiln_write_codes(&r.formula, name, parts, error);
    write_length_names(fused->formulas[stage], &r, false, closing);
    if (has_scope)
        kiln_write_scope_closing(fused->scopes[stage], stage, closing);
    if (has_readers)
        kiln_remove_readers(&r.formula, closing);
}

/* The value that a resample stage reads, where other stages make it. */
static void write_computed_source(const kiln_formula *whole, kiln_buffer *out)
{
    const kiln_fused *fused = whole->fused;
    kiln_buffer_puts(out,
                     "\nKILN_INLINE SOURCE_T kiln_compute_source(const void *operands, int col, int row, int channel)"
                     "\n{\n    const kiln_operands *o = operands;\n    kiln_pixel own, *pixel = &own;\n"
                     "    kiln_cursor *cursor = 0;\n");
    for (int v = 0; v < fused->value_count; v++) {
        const kiln_pixel_value *value = &fused->values[v];
        const char *type = kiln_stored_type((clkiln_depth)value->depth);
        if (value->feeds_source && value->stage == KILN_NONE)
            kiln_buffer_printf(out,
                               "    KILN_EACH(c, %d) pixel->%s[c] = ((global const %s *)kiln_address(&o->%s, col, row, "
                               "sizeof pixel->%s))[c];\n",
                               value->channels, kiln_value_member(whole, v).text, type,
                               kiln_member_of(whole, &whole->terms[value->term]).text,
                               kiln_value_member(whole, v).text);
    }
    for (int s = 0; fused->stages[s].feeds_source; s++)
        kiln_write_stage_call(whole, s, false, out);
    KILN_EACH_TERM(term, fused->formulas[fused->head])
        if (term->role == KILN_SOURCE)
            kiln_buffer_printf(out, "    return pixel->%s[channel];\n}\n",
                               kiln_value_member(whole, kiln_link_of(fused, fused->head, term)->value).text);
}

/* With tiles, the phases run the stages. */
static void write_evaluation(const kiln_formula *whole, kiln_buffer *out)
{
    const kiln_fused *fused = whole->fused;
    kiln_buffer_puts(out, "\nKILN_INLINE void kiln_evaluate" KILN_STAGE_PARAMETERS "\n{\n");
    for (int s = 0; !fused->is_tiled && s < fused->stage_count; s++)
        if (!fused->stages[s].feeds_source)
            kiln_write_stage_call(whole, s, false, out);
    kiln_buffer_puts(out, "}\n");
    if (!whole->first)
        return;
    kiln_buffer_puts(out, "\nKILN_INLINE void kiln_evaluate_first" KILN_STAGE_PARAMETERS "\n{\n");
    for (int s = 0; fused->stages[fused->head].kind == KILN_SCAN_STAGE && s < fused->head; s++)
        kiln_write_stage_call(whole, s, false, out);
    kiln_write_stage_call(whole, fused->head, true, out);
    kiln_buffer_puts(out, "}\n");
}

void kiln_write_stages(const kiln_formula *formula, kiln_buffer *definitions, kiln_buffer *const last[5],
                       clkiln_error **error)
{
    const kiln_fused *fused = formula->fused;
    kiln_buffer *out = definitions;
    kiln_buffer_puts(out, KILN_SHARED_HEADERS);
    for (int s = 0; s < fused->stage_count; s++) {
        kiln_buffer_printf(out, "KILN_INLINE void kiln_stage_%d" KILN_STAGE_PARAMETERS ";\n", s);
        if (fused->formulas[s]->first)
            kiln_buffer_printf(out, "KILN_INLINE void kiln_stage_%d_first" KILN_STAGE_PARAMETERS ";\n", s);
    }
    if (fused->stages[0].feeds_source)
        write_computed_source(formula, out);
    write_evaluation(formula, out);
    if (fused->is_tiled)
        kiln_write_phases(formula, out);
    kiln_buffer *const earlier[] = {out, out, out, out, out};
    for (int s = 0; s < fused->stage_count; s++)
        write_stage(formula, s, s + 1 < fused->stage_count ? earlier : last, error);
}
