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
    const uint8_t counts[sizeof *words] = {f->per_pixel, f->is_first_stage, (uint8_t)f->channels, (uint8_t)f->offsets,
                                           (uint8_t)f->batch};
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
    kiln_member member;
    if (term->member)
        snprintf(member.text, sizeof member.text, "%s", term->member);
    else
        snprintf(member.text, sizeof member.text, "m%d", (int)(term - formula->terms));
    return member;
}

const char *kiln_stored_type(clkiln_depth depth)
{
    return clkiln_type_cl_name(clkiln_type_make(depth == CLKILN_F16 ? CLKILN_U16 : depth, 1));
}

const char *kiln_value_type(clkiln_depth depth)
{
    return clkiln_type_cl_name(clkiln_type_make(depth == CLKILN_F16 ? CLKILN_F32 : depth, 1));
}

/* The kernel's parameters, in the order in which kiln_dispatch_operands gives the arguments. */
static void write_parameters(const kiln_formula *f, kiln_buffer *out)
{
    kiln_buffer_puts(out, "#define KILN_PARAMETERS long rows, long cols");
    KILN_EACH_TERM(term, f) {
        const kiln_member m = kiln_member_of(f, term);
        for (size_t c = 0; c < kiln_number_count(term); c++)
            kiln_buffer_printf(out, ", %s %s_value_%zu", kiln_value_type(term->depth), term->name, c);
        if (!kiln_is_in_memory(term))
            continue;
        for (size_t entry = 0; entry < (kiln_is_listed(term) ? f->batch : 1); entry++)
            kiln_buffer_printf(out, ", global %suchar *%s_%zu, long %s_%zu_step, long %s_%zu_offset",
                               kiln_is_written(term) ? "" : "const ", m.text, entry, m.text, entry, m.text, entry);
        if (term->passes_length)
            kiln_buffer_printf(out, ", long %s_length", m.text);
    }
    kiln_buffer_puts(out, "\n");
}

static void write_operands(const kiln_formula *f, kiln_buffer *out)
{
    kiln_buffer_puts(out, "#define KILN_OPERAND_MEMBERS");
    KILN_EACH_TERM(term, f) {
        const kiln_member m = kiln_member_of(f, term);
        if (kiln_number_count(term))
            kiln_buffer_printf(out, " %s %s[%zu];", kiln_value_type(term->depth), m.text, kiln_number_count(term));
        else if (kiln_is_in_memory(term))
            kiln_buffer_printf(out, " global %suchar *%s; long %s_step;", kiln_is_written(term) ? "" : "const ", m.text,
                               m.text);
        if (term->passes_length)
            kiln_buffer_printf(out, " long %s_length;", m.text);
    }
    kiln_buffer_puts(out, "\n#define KILN_OPERANDS(kiln_entry) {rows, cols");
    KILN_EACH_TERM(term, f) {
        const kiln_member m = kiln_member_of(f, term);
        size_t batch = kiln_is_listed(term) ? f->batch : 1;
        for (size_t c = 0; c < kiln_number_count(term); c++)
            kiln_buffer_printf(out, ", %s%s_value_%zu%s", c ? "" : "{", term->name, c,
                               c + 1 < kiln_number_count(term) ? "" : "}");
        if (!kiln_is_in_memory(term))
            continue;
        kiln_buffer_puts(out, ", ");
        for (size_t entry = 1; entry < batch; entry++)
            kiln_buffer_printf(out, "kiln_entry == %zu ? %s_%zu + %s_%zu_offset : ", entry, m.text, entry, m.text,
                               entry);
        kiln_buffer_printf(out, "%s_0 + %s_0_offset, ", m.text, m.text);
        for (size_t entry = 1; entry < batch; entry++)
            kiln_buffer_printf(out, "kiln_entry == %zu ? %s_%zu_step : ", entry, m.text, entry);
        kiln_buffer_printf(out, "%s_0_step", m.text);
        if (term->passes_length)
            kiln_buffer_printf(out, ", %s_length", m.text);
    }
    kiln_buffer_puts(out, "}\n");
}

/* Backwards, for a skeleton aligns itself to the last matrix of a list. */
static bool write_list(const kiln_formula *f, const char *list, kiln_role role, kiln_role other, kiln_buffer *out)
{
    bool has_other = false;
    kiln_buffer_printf(out, "#define %s(X)", list);
    for (size_t i = f->term_count; i-- > 0;) {
        const kiln_term *term = &f->terms[i];
        has_other |= term->role == other;
        if (term->role == role || term->role == other)
            kiln_buffer_printf(out, " X(%s, %s, %zu)", kiln_member_of(f, term).text, kiln_stored_type(term->depth),
                               term->channels);
    }
    kiln_buffer_puts(out, "\n");
    return has_other;
}

kiln_formula kiln_first_stage(const kiln_formula *f)
{
    kiln_formula first = *f;
    first.code = f->first;
    first.first = NULL;
    first.is_first_stage = true;
    bool has_source = kiln_count_terms(f, KILN_SOURCE) > 0;
    KILN_EACH_TERM(term, f)
        if (term->role == KILN_SOURCE)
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

void kiln_formula_write(const kiln_formula *f, kiln_formula_text *text, clkiln_error **error)
{
    write_parameters(f, &text->definitions);
    write_operands(f, &text->definitions);
    bool is_masked = write_list(f, "KILN_INPUTS", KILN_IN, KILN_MASK, &text->definitions);
    write_list(f, "KILN_OUTPUTS", KILN_OUT, KILN_OUT, &text->definitions);
    write_list(f, "KILN_VALUES", KILN_TOTAL, KILN_TOTAL, &text->definitions);
    bool has_partials = write_list(f, "KILN_PARTIALS", KILN_PARTIAL, KILN_PARTIAL, &text->definitions);
    kiln_buffer_printf(&text->definitions, "#define KILN_MASKED %d\n#define KILN_HAS_PARTIALS %d\n", is_masked,
                       has_partials);
    if (f->first) {
        const kiln_formula first = kiln_first_stage(f);
        kiln_write_function(&first, "kiln_evaluate_first", &text->first_opening, &text->opening);
        kiln_write_code(&first, &text->first_code, error);
    }
    kiln_write_function(f, "kiln_evaluate", &text->opening, &text->closing);
    kiln_write_code(f, &text->code, error);
    if (f->terms[f->term_count - 1].total)
        kiln_write_totals(f, text);
}
