#include "codegen/fused.h"

#include <stdio.h>

bool kiln_stage_reads(const kiln_fused *fused, int stage, int value)
{
    KILN_EACH_TERM(term, fused->formulas[stage]) {
        const kiln_link *link = kiln_link_of(fused, stage, term);
        if (link->old_value == value || (link->value == value && (term->role == KILN_IN || term->role == KILN_MASK)))
            return true;
    }
    return false;
}

int kiln_fused_mask(const kiln_fused *fused)
{
    for (int s = 0; s < fused->stage_count; s++)
        if (fused->stages[s].kind == KILN_TOTALS_STAGE || fused->stages[s].kind == KILN_SCAN_STAGE)
            KILN_EACH_TERM(term, fused->formulas[s])
                if (term->role == KILN_MASK)
                    return kiln_link_of(fused, s, term)->value;
    return KILN_NONE;
}

uint64_t kiln_fused_hash(const kiln_fused *fused)
{
    const char *start = (const char *)&fused->stage_count, *end = (const char *)&fused->stages[fused->stage_count];
    uint64_t hash = XXH3_64bits(start, (size_t)(end - start));
    for (int s = 0; s < fused->stage_count; s++)
        hash = kiln_formula_hash(fused->formulas[s], XXH3_64bits_withSeed(&hash, sizeof hash, fused->scopes[s]->hash))
                   .low64;
    return hash | 1;
}

kiln_member kiln_value_member(const kiln_formula *formula, int value)
{
    const kiln_pixel_value *v = &formula->fused->values[value];
    if (v->term != KILN_NONE && !v->feeds_source)
        return kiln_member_of(formula, &formula->terms[v->term]);
    kiln_member member;
    snprintf(member.text, sizeof member.text, "passed%d", (unsigned char)value);
    return member;
}

int kiln_value_channels(const kiln_formula *formula, int value)
{
    return formula->fused->joins_channels && formula->channels == 1 ? 1 : formula->fused->values[value].channels;
}

static void write_copy(const kiln_formula *f, const char *to, int from, kiln_buffer *out)
{
    kiln_buffer_printf(out, "    KILN_EACH(c, %d) pixel->%s[c] = pixel->%s[c];\n", kiln_value_channels(f, from), to,
                       kiln_value_member(f, from).text);
}

bool kiln_must_keep_rounded(const kiln_fused *fused, int value)
{
    const kiln_pixel_value *v = &fused->values[value];
    const bool is_float = v->depth == CLKILN_F32 || v->depth == CLKILN_F64;
    if (v->stage == KILN_NONE || !(is_float || (v->depth == CLKILN_U8 && fused->is_for_cpu)))
        return false;
    for (int s = 0; s < fused->stage_count; s++)
        if (kiln_stage_reads(fused, s, value))
            return true;
    return v->feeds_source;
}

void kiln_write_stage_call(const kiln_formula *formula, int stage, bool is_first, kiln_buffer *out)
{
    const kiln_fused *fused = formula->fused;
    const kiln_stage *own = &fused->stages[stage];
    KILN_EACH_TERM(term, fused->formulas[stage]) {
        const kiln_link *link = kiln_link_of(fused, stage, term);
        if (link->old_value != KILN_NONE && !is_first)
            write_copy(formula, kiln_value_member(formula, link->value).text, link->old_value, out);
        if (term->role == KILN_MASK && (own->kind == KILN_TOTALS_STAGE || own->kind == KILN_SCAN_STAGE))
            write_copy(formula, "mask", link->value, out);
    }
    /* A loop might never end on what a tile holds outside the picture. */
    kiln_buffer_printf(out, "    %skiln_stage_%d%s(o, pixel, cursor, col, row);\n",
                       fused->is_tiled && own->has_loops && !own->feeds_source ? "if (cursor->is_needed) " : "", stage,
                       is_first ? "_first" : "");
    KILN_EACH_TERM(term, fused->formulas[stage]) {
        const int value = kiln_link_of(fused, stage, term)->value;
        if (is_first || term->role != KILN_OUT || !kiln_must_keep_rounded(fused, value))
            continue;
        const kiln_member m = kiln_value_member(formula, value);
        kiln_buffer_printf(out, "    KILN_EACH(c, %d) pixel->%s[c] = kiln_keep_rounded(pixel->%s[c], o->%s[0]);\n",
                           kiln_value_channels(formula, value), m.text, m.text,
                           kiln_member_of(formula, &formula->terms[fused->zero_term]).text);
    }
}
