#include "codegen/formula.h"

#include <stdio.h>

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, text ? strlen(text) : 0, seed);
}

static uint64_t hash_texts(const kiln_formula *f)
{
    uint64_t hash = hash_text(f->code, hash_text(f->first, hash_text(f->header, hash_text(f->options, 0))));
    for (size_t i = 0; i < f->result_count; i++)
        hash = hash_text(f->results[i], hash);
    KILN_EACH_TERM(term, f) {
        hash = hash_text(term->name, hash);
        if (term->total)
            hash = hash_text(term->total->combine, hash_text(term->total->identity, hash));
    }
    return hash;
}

XXH128_hash_t kiln_formula_hash(const kiln_formula *f, uint64_t seed)
{
    uint64_t words[2 + KILN_MAX_TERMS] = {f->translation_hash ? f->translation_hash : hash_texts(f)};
    const uint8_t counts[sizeof *words] = {f->per_pixel,        f->is_first_stage, (uint8_t)f->channels,
                                           (uint8_t)f->offsets, (uint8_t)f->batch, f->uses_helpers};
    memcpy(&words[1], counts, sizeof counts);
    KILN_EACH_TERM(term, f) {
        const uint8_t facts[sizeof *words] = {(uint8_t)term->role,
                                              (uint8_t)term->depth,
                                              (uint8_t)term->channels,
                                              (uint8_t)kiln_number_count(term),
                                              (uint8_t)(term->total ? term->total->combiner : 0),
                                              term->is_untyped,
                                              term->passes_length};
        memcpy(&words[2 + (term - f->terms)], facts, sizeof facts);
    }
    return XXH3_128bits_withSeed(words, (2 + f->term_count) * sizeof *words, seed);
}

kiln_member kiln_member_of(const kiln_formula *formula, const kiln_term *term)
{
    static const char *const names[] = {
        [KILN_IN] = "in",     [KILN_OUT] = "out",       [KILN_SCALAR] = "scalar", [KILN_TABLE] = "table",
        [KILN_TAPS] = "taps", [KILN_PARTIAL] = "value", [KILN_TOTAL] = "value",   [KILN_SAMPLED] = "table"};
    bool counts_in_role = term->role == KILN_IN || term->role == KILN_OUT;
    kiln_member member;
    if (term->member)
        snprintf(member.text, sizeof member.text, "%s", term->member);
    else
        snprintf(member.text, sizeof member.text, "%s%d", names[term->role] ? names[term->role] : "",
                 counts_in_role ? (int)kiln_index_in_role(formula, term) : (int)(term - formula->terms));
    return member;
}

const char *kiln_stored_type(clkiln_depth depth)
{
    return kiln_scalars[depth == CLKILN_F16 ? CLKILN_U16 : depth].name;
}

const char *kiln_value_type(clkiln_depth depth)
{
    return kiln_scalars[depth == CLKILN_F16 ? CLKILN_F32 : depth].name;
}

kiln_formula kiln_first_stage(const kiln_formula *f)
{
    kiln_formula first = *f;
    first.code = f->first;
    first.first = NULL;
    first.is_first_stage = true;
    bool has_source = kiln_count_terms(f, KILN_SOURCE) > 0;
    KILN_EACH_TERM(term, f)
        if (has_source && term->role == KILN_PARTIAL)
            first.per_pixel = false, first.channels = term->channels, first.offsets = KILN_ACROSS_ONLY;
    for (kiln_term *term = first.terms; term < first.terms + first.term_count; term++) {
        bool is_of_pixel = term->role == KILN_IN || term->role == KILN_MASK ||
                           (term->channels > 1 && term->channels != first.channels);
        if (term->role == KILN_OUT || (has_source && is_of_pixel))
            *term = (kiln_term){.name = "", .role = KILN_UNUSED};
        else if (term->role == KILN_PARTIAL)
            term->role = KILN_TOTAL;
    }
    return first;
}
