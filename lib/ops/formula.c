#include "ops/formula.h"

#include <stdio.h>

static void add_text(kiln_buffer *bytes, const char *text)
{
    kiln_buffer_add(bytes, text ? text : "", text ? strlen(text) + 1 : 1);
}

void kiln_formula_identify(const kiln_formula *f, kiln_buffer *bytes)
{
    const size_t counts[] = {f->per_pixel, f->channels, f->batch, f->result_count, f->term_count};
    kiln_buffer_add(bytes, counts, sizeof counts);
    add_text(bytes, f->code);
    add_text(bytes, f->header);
    add_text(bytes, f->options);
    for (size_t i = 0; i < f->result_count; i++)
        add_text(bytes, f->results[i]);
    KILN_EACH_TERM(term, f) {
        const uint8_t facts[] = {(uint8_t)term->role, (uint8_t)term->depth, (uint8_t)term->channels,
                                 (uint8_t)(term->total ? term->total->combiner : 0)};
        kiln_buffer_add(bytes, facts, sizeof facts);
        add_text(bytes, term->name);
        if (term->total) {
            add_text(bytes, term->total->combine);
            add_text(bytes, term->total->identity);
        }
    }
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

static bool is_variable(const kiln_term *term)
{
    return term->role != KILN_MASK && term->role != KILN_RESULT;
}

static void check_term(kiln_run *run, const kiln_formula *f, const kiln_term *term)
{
    static const char letters[] = "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const char *name = term->name;
    if (term->depth == CLKILN_F64 && !run->has_doubles)
        kiln_run_raise(run, CLKILN_ERROR_UNSUPPORTED, "%s needs doubles, which %s lacks", name,
                       clkiln_device_name(clkiln_context_device(run->context)));
    if (!is_variable(term))
        return;
    if (!*name || name[strspn(name, letters)] || *name <= '9')
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "'%s' is not a name in C", name);
    if (strcmp(name, "col") == 0 || strcmp(name, "row") == 0 || strcmp(name, "channel") == 0 ||
        strncasecmp(name, "kiln_", 5) == 0 || (term->total && strcmp(name, "count") == 0))
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "the name %s is the skeleton's own; choose another", name);
    for (const kiln_term *earlier = f->terms; earlier < term; earlier++)
        if (is_variable(earlier) && strcmp(earlier->name, name) == 0)
            kiln_run_raise(run, CLKILN_ERROR_INVALID,
                           "the name %s is given twice; to work in place, give the matrix under two names", name);
}

/* The kernel's parameters, in the order in which kiln_operands_pass gives the arguments. */
static void write_parameters(const kiln_formula *f, kiln_buffer *out)
{
    kiln_buffer_puts(out, "#define KILN_PARAMETERS long rows, long cols");
    KILN_EACH_TERM(term, f) {
        const kiln_member m = kiln_member_of(f, term);
        for (size_t c = 0; term->role == KILN_SCALAR && c < term->channels; c++)
            kiln_buffer_printf(out, ", %s %s_value_%zu", kiln_value_type(term->depth), term->name, c);
        if (term->role == KILN_SCALAR || term->role == KILN_TOTAL)
            continue;
        for (size_t entry = 0; entry < (kiln_is_listed(term) ? f->batch : 1); entry++)
            kiln_buffer_printf(out, ", global %suchar *%s_%zu, long %s_%zu_step, long %s_%zu_offset",
                               term->role == KILN_OUT || term->role == KILN_RESULT ? "" : "const ", m.text, entry,
                               m.text, entry, m.text, entry);
    }
    kiln_buffer_puts(out, "\n");
}

static void write_operands(const kiln_formula *f, kiln_buffer *out)
{
    kiln_buffer_puts(out, "#define KILN_OPERAND_MEMBERS");
    KILN_EACH_TERM(term, f) {
        const kiln_member m = kiln_member_of(f, term);
        if (term->role == KILN_SCALAR)
            kiln_buffer_printf(out, " %s %s[%zu];", kiln_value_type(term->depth), m.text, term->channels);
        else if (term->role != KILN_TOTAL)
            kiln_buffer_printf(out, " global %suchar *%s; long %s_step;",
                               term->role == KILN_OUT || term->role == KILN_RESULT ? "" : "const ", m.text, m.text);
    }
    kiln_buffer_puts(out, "\n#define KILN_OPERANDS(kiln_entry) {rows, cols");
    KILN_EACH_TERM(term, f) {
        const kiln_member m = kiln_member_of(f, term);
        size_t batch = kiln_is_listed(term) ? f->batch : 1;
        for (size_t c = 0; term->role == KILN_SCALAR && c < term->channels; c++)
            kiln_buffer_printf(out, ", %s%s_value_%zu%s", c ? "" : "{", term->name, c,
                               c + 1 < term->channels ? "" : "}");
        if (term->role == KILN_SCALAR || term->role == KILN_TOTAL)
            continue;
        kiln_buffer_puts(out, ", ");
        for (size_t entry = 1; entry < batch; entry++)
            kiln_buffer_printf(out, "kiln_entry == %zu ? %s_%zu + %s_%zu_offset : ", entry, m.text, entry, m.text,
                               entry);
        kiln_buffer_printf(out, "%s_0 + %s_0_offset, ", m.text, m.text);
        for (size_t entry = 1; entry < batch; entry++)
            kiln_buffer_printf(out, "kiln_entry == %zu ? %s_%zu_step : ", entry, m.text, entry);
        kiln_buffer_printf(out, "%s_0_step", m.text);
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

static bool is_array(const kiln_formula *f, const kiln_term *term)
{
    return f->per_pixel && term->channels > 1;
}

static const char *index_of(const kiln_term *term)
{
    return term->channels > 1 ? "kiln_channel" : "0";
}

static void write_declaration(const kiln_formula *f, const kiln_term *term, kiln_buffer *out)
{
    const kiln_member m = kiln_member_of(f, term);
    const char *type = kiln_value_type(term->depth), *holder = term->role == KILN_SCALAR ? "kiln_o" : "kiln_p";
    const char *reader = term->role != KILN_SCALAR && term->depth == CLKILN_F16 ? "kiln_from_half" : "";
    bool is_assigned = term->role == KILN_OUT || term->role == KILN_TOTAL;
    if (term->role == KILN_TABLE) {
        type = clkiln_type_cl_name(clkiln_type_make(term->depth, 1));
        kiln_buffer_printf(out, "global const %s *const %s = (global const %s *)kiln_o->%s;\n", type, term->name, type,
                           m.text);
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

static void write_handing_over(const kiln_formula *f, const kiln_term *term, kiln_buffer *out)
{
    const kiln_member m = kiln_member_of(f, term);
    const char *c = is_array(f, term) ? "kiln_c" : index_of(term);
    if (is_array(f, term))
        kiln_buffer_printf(out, "KILN_EACH(kiln_c, %zu) ", term->channels);
    kiln_buffer_printf(out, "kiln_p->%s[%s] = ", m.text, c);
    if (term->role == KILN_OUT)
        kiln_buffer_printf(out, "KILN_KEEP_IF_OFF(kiln_p, kiln_p->%s[%s]) ", m.text, c);
    kiln_buffer_printf(out, "%s(%s%s);\n", term->depth == CLKILN_F16 ? "kiln_to_half" : "", term->name,
                       is_array(f, term) ? "[kiln_c]" : "");
}

/* The three are declared only if mentioned, for only then are they right. */
static void write_function(const kiln_formula *f, kiln_formula_text *text)
{
    static const char *const places[] = {"col", "row", "channel"};
    kiln_buffer_printf(&text->opening,
                       "KILN_INLINE void kiln_evaluate(const kiln_operands *kiln_o, kiln_pixel *kiln_p, int kiln_col, "
                       "int kiln_row)\n{\nKILN_EACH(kiln_channel, %zu) {\n",
                       f->channels);
    for (size_t i = 0; i < KILN_COUNT(places) - f->per_pixel; i++)
        if (kiln_formula_mentions(f, places[i]))
            kiln_buffer_printf(&text->opening, "const int %s = kiln_%s;\n", places[i], places[i]);
    kiln_buffer_puts(&text->closing, ";\n");
    KILN_EACH_TERM(term, f) {
        if (is_variable(term))
            write_declaration(f, term, &text->opening);
        if (term->role == KILN_OUT || term->role == KILN_TOTAL)
            write_handing_over(f, term, &text->closing);
    }
    kiln_buffer_puts(&text->closing, "}\n}\n");
}

void kiln_formula_write(kiln_run *run, const kiln_formula *f, kiln_formula_text *text)
{
    KILN_EACH_TERM(term, f)
        check_term(run, f, term);
    if (run->error)
        return;
    write_parameters(f, &text->frame);
    write_operands(f, &text->frame);
    bool is_masked = write_list(f, "KILN_INPUTS", KILN_IN, KILN_MASK, &text->frame);
    write_list(f, "KILN_OUTPUTS", KILN_OUT, KILN_OUT, &text->frame);
    write_list(f, "KILN_VALUES", KILN_TOTAL, KILN_TOTAL, &text->frame);
    kiln_buffer_printf(&text->frame, "#define KILN_MASKED %d\n", is_masked);
    write_function(f, text);
    kiln_write_code(run, f, &text->code);
    if (f->terms[f->term_count - 1].total)
        kiln_write_totals(f, text);
}
