#include "codegen/phases.h"

#include <clkiln/stencil.h>

static kiln_member term_member(const kiln_formula *f, int term)
{
    return kiln_member_of(f, &f->terms[term]);
}

/* An item of a list: X(member, type, channels, and what the list has besides). */
static void write_item(const kiln_formula *f, int value, const char *prefix, int number, kiln_buffer *out)
{
    const kiln_pixel_value *v = &f->fused->values[value];
    kiln_buffer_printf(out, " X(%s, %s, %d, %s%d)", kiln_value_member(f, value).text,
                       kiln_stored_type((clkiln_depth)v->depth), v->channels, prefix, number);
}

static void write_kept_partials(const kiln_formula *f, int phase, kiln_buffer *out)
{
    const kiln_fused *fused = f->fused;
    for (int s = 0; s < fused->stage_count; s++)
        if (fused->stages[s].keeps_partials && (phase == KILN_NONE || fused->stages[s].phase == phase))
            KILN_EACH_TERM(term, fused->formulas[s])
                if (term->role == KILN_PARTIAL)
                    write_item(f, kiln_link_of(fused, s, term)->value, "", s, out);
}

static void write_sources_in_memory(const kiln_formula *f, kiln_buffer *out)
{
    const kiln_fused *fused = f->fused;
    for (int s = 0; s < fused->stage_count; s++) {
        KILN_EACH_TERM(term, fused->formulas[s]) {
            const kiln_link *link = kiln_link_of(fused, s, term);
            if (term->role == KILN_SOURCE && (fused->stages[s].reads_directly || link->is_bordered_in_memory))
                kiln_buffer_printf(out, " X(%s, %s, %zu, %s, %s, %d)", term_member(f, link->term).text,
                                   kiln_stored_type(term->depth), term->channels, term_member(f, link->term + 1).text,
                                   term_member(f, link->term + 2).text, fused->stages[s].border);
        }
    }
}

void kiln_write_tile_types(const kiln_formula *formula, kiln_buffer *out)
{
    const kiln_fused *fused = formula->fused;
    int max_rows = 1;
    for (int p = 0; p < fused->phase_count; p++)
        max_rows = fused->phases[p].rows > max_rows ? fused->phases[p].rows : max_rows;
    kiln_buffer_printf(out,
                       "#define KILN_TILE_COLS %d\n#define KILN_TILE_ROWS %d\n#define KILN_MARGIN_X %d\n"
                       "#define KILN_MARGIN_Y %d\n#define KILN_MAX_ROWS %d\n#define KILN_RAGGED %d\n",
                       fused->tile_size[0], fused->tile_size[1], fused->margin[0], fused->margin[1], max_rows,
                       fused->has_ragged_blocks);
    kiln_buffer_printf(out, "#define KILN_STEP_T %s\n#define KILN_TILES(X)", fused->has_long_steps ? "ulong" : "uint");
    for (int t = 0; t < fused->tile_count; t++)
        if (fused->tiles[t].buffer == t)
            write_item(formula, fused->tiles[t].value, "tile", t, out);
    kiln_buffer_puts(out, "\n#define KILN_ALL_PARTIALS(X)");
    write_kept_partials(formula, KILN_NONE, out);
    kiln_buffer_puts(out, "\n#define KILN_SOURCES_IN_MEMORY(X)");
    write_sources_in_memory(formula, out);
    kiln_buffer_puts(out, "\n");
    if (fused->head == KILN_NONE)
        return;
    KILN_EACH_TERM(term, fused->formulas[fused->head]) {
        const int first = kiln_link_of(fused, fused->head, term)->term;
        if (term->role == KILN_SOURCE)
            kiln_buffer_printf(out, "#define KILN_RESAMPLED(X) X(%s, %s, %s)\n", term_member(formula, first).text,
                               term_member(formula, first + 1).text, term_member(formula, first + 2).text);
    }
}

static int tile_of(const kiln_fused *fused, int value, int phase)
{
    for (int t = 0; t < fused->tile_count; t++)
        if (fused->tiles[t].value == value && fused->tiles[t].last_phase >= phase)
            return t;
    return KILN_NONE;
}

/* Whether the phase needs the value at its own pixel. */
static bool takes(const kiln_fused *fused, int phase, int value)
{
    const kiln_pixel_value *v = &fused->values[value];
    if (v->feeds_source || (v->stage != KILN_NONE && v->phase >= phase))
        return false;
    for (int s = 0; s < fused->stage_count; s++)
        if (fused->stages[s].phase == phase && kiln_stage_reads(fused, s, value))
            return true;
    return v->stage == KILN_NONE ? phase == 0 && tile_of(fused, value, 0) != KILN_NONE
                                 : v->is_stored && v->store_phase == phase;
}

static void write_border(const kiln_formula *f, const kiln_tile *tile, kiln_buffer *out)
{
    const kiln_stage *stage = &f->fused->stages[tile->stage];
    const kiln_link *link = &stage->links[tile->link];
    kiln_buffer_printf(out, " X(tile%d, %d, ", tile->buffer, f->fused->values[tile->value].channels);
    if (link->is_bordered_in_memory)
        kiln_buffer_printf(out, "kiln_read_%s(o, col, row, c))", term_member(f, link->term).text);
    else if (stage->border == CLKILN_BORDER_CONSTANT)
        kiln_buffer_printf(out, "o->%s[c])", term_member(f, link->term).text);
    else
        kiln_buffer_printf(out, "KILN_REPEATED(tile%d, %d))", tile->buffer, stage->border);
}

/* Returns whether any has a border. */
static bool write_tile_lists(const kiln_formula *f, int phase, kiln_buffer *out)
{
    const kiln_fused *fused = f->fused;
    bool has_borders = false;
    kiln_buffer_puts(out, "\n#define KILN_TILES_WRITTEN(X)");
    for (const kiln_tile *tile = fused->tiles; tile < fused->tiles + fused->tile_count; tile++)
        if (fused->values[tile->value].phase == phase)
            write_item(f, tile->value, "tile", tile->buffer, out);
    kiln_buffer_puts(out, "\n#define KILN_BORDERS(X)");
    for (const kiln_tile *tile = fused->tiles; tile < fused->tiles + fused->tile_count; tile++) {
        if (fused->values[tile->value].phase == phase && tile->stage != KILN_NONE) {
            write_border(f, tile, out);
            has_borders = true;
        }
    }
    return has_borders;
}

static void write_lists(const kiln_formula *f, int phase, kiln_buffer *out)
{
    const kiln_fused *fused = f->fused;
    kiln_buffer_puts(out, "#define KILN_LOADS(X)");
    for (int v = 0; v < fused->value_count; v++)
        if (fused->values[v].stage == KILN_NONE && takes(fused, phase, v))
            write_item(f, v, "", fused->values[v].is_aligned, out);
    kiln_buffer_puts(out, "\n#define KILN_TILES_READ(X)");
    for (int v = 0; v < fused->value_count; v++)
        if (fused->values[v].stage != KILN_NONE && takes(fused, phase, v))
            write_item(f, v, "tile", fused->tiles[tile_of(fused, v, phase)].buffer, out);
    kiln_buffer_puts(out, "\n#define KILN_STORES(X)");
    for (int v = 0; v < fused->value_count; v++)
        if (fused->values[v].is_stored && fused->values[v].store_phase == phase)
            write_item(f, v, "", fused->values[v].is_aligned, out);
    kiln_buffer_puts(out, "\n#define KILN_PARTIALS(X)");
    write_kept_partials(f, phase, out);
    const bool has_borders = write_tile_lists(f, phase, out);
    kiln_buffer_printf(out, "\n#define KILN_HAS_BORDERS %d\n", has_borders);
}

static void write_phase(const kiln_formula *f, int phase, kiln_buffer *out)
{
    const kiln_fused *fused = f->fused;
    const kiln_phase *p = &fused->phases[phase];
    int partial_reach = KILN_NONE;
    kiln_buffer_printf(out, "\nKILN_INLINE void kiln_phase_%d_evaluate" KILN_STAGE_PARAMETERS "\n{\n", phase);
    for (int s = 0; s < fused->stage_count; s++)
        if (fused->stages[s].phase == phase || fused->stages[s].first_phase == phase)
            kiln_write_stage_call(f, s, fused->stages[s].phase != phase, out);
    kiln_buffer_printf(out, "}\n\nKILN_INLINE void kiln_phase_%d_evaluate_first" KILN_STAGE_PARAMETERS "\n{\n", phase);
    for (int s = 0; s < fused->stage_count; s++) {
        const kiln_stage *stage = &fused->stages[s];
        if (stage->phase == phase && stage->keeps_partials) {
            kiln_write_stage_call(f, s, true, out);
            partial_reach = stage->above > partial_reach ? stage->above : partial_reach;
            partial_reach = stage->below > partial_reach ? stage->below : partial_reach;
        }
    }
    kiln_buffer_printf(out,
                       "}\n\n#define KILN_PHASE kiln_phase_%d\n#define KILN_HALO_X %d\n#define KILN_HALO_Y %d\n"
                       "#define KILN_ROWS %d\n#define KILN_PARTIAL_REACH %d\n#define KILN_COVERS_BORDER %d\n"
                       "#define KILN_HAS_TOTALS %d\n#define KILN_PHASE_LOOP %s\n",
                       phase, p->halo[0], p->halo[1], p->rows, partial_reach, p->kind == KILN_PARTIALS_PHASE,
                       fused->tail != KILN_NONE && fused->stages[fused->tail].phase == phase,
                       p->kind == KILN_SCALAR_PHASE ? "for" : "KILN_WIDE_LOOP");
    write_lists(f, phase, out);
    kiln_buffer_puts(out, "#include <clkiln/skeletons/phase.clh>\n");
}

void kiln_write_phases(const kiln_formula *formula, kiln_buffer *out)
{
    const kiln_fused *fused = formula->fused;
    if (fused->stages[0].reads_directly && fused->formulas[0]->first)
        kiln_buffer_puts(out, "KILN_DEFINE_PARTIALS_AT(kiln_stage_0_first)\n");
    for (int p = 0; p < fused->phase_count; p++)
        write_phase(formula, p, out);
    kiln_buffer_puts(out, "\nKILN_INLINE void kiln_run_phases(const kiln_operands *o, kiln_state *state, kiln_tiles "
                          "tiles, int left, int top)\n{\n");
    for (int p = 0; p < fused->phase_count; p++)
        kiln_buffer_printf(out, "%s    kiln_phase_%d(o, state, tiles, left, top);\n", p ? "    KILN_BARRIER;\n" : "",
                           p);
    kiln_buffer_puts(out, "}\n");
}

static const char *const window_macros[] = {"KILN_LEFT",  "KILN_RIGHT",   "KILN_ABOVE",
                                            "KILN_BELOW", "WINDOW_WIDTH", "WINDOW_HEIGHT"};

static void write_reader(const kiln_formula *f, const kiln_stage *stage, const kiln_term *term, const kiln_link *link,
                         kiln_buffer *out)
{
    kiln_buffer_printf(out, "#define KILN_AT_%s(dx, dy, c) ", term->member);
    if (link->tile != KILN_NONE)
        kiln_buffer_printf(out, "KILN_IN_TILE(tile%d, dx, dy, c)\n", f->fused->tiles[link->tile].buffer);
    else if (term->role == KILN_SOURCE)
        kiln_buffer_printf(out, "kiln_read_%s(kiln_o, kiln_col + (dx), kiln_row + (dy), c)\n",
                           term_member(f, link->term).text);
    else if (stage->keeps_partials)
        kiln_buffer_printf(out, "KILN_IN_REGISTERS(%s, %zu, dy, c)\n", term->member, term->channels);
    else
        kiln_buffer_printf(out, "kiln_partials_at(kiln_o, kiln_col, kiln_row + (dy)).%s[c]\n", term->member);
}

void kiln_write_readers(const kiln_formula *formula, int stage, const kiln_formula *own, kiln_buffer *out)
{
    const kiln_stage *s = &formula->fused->stages[stage];
    const int values[] = {s->left, s->right, s->above, s->below, s->left + 1 + s->right, s->above + 1 + s->below};
    for (size_t i = 0; i < KILN_COUNT(window_macros); i++)
        kiln_buffer_printf(out, "#define %s %d\n", window_macros[i], values[i]);
    KILN_EACH_TERM(term, own) {
        if (kiln_is_called(own, term))
            write_reader(formula, s, term, &s->links[term - own->terms], out);
        if (term->role == KILN_SOURCE && kiln_index_in_role(own, term) == 0)
            kiln_buffer_printf(out, "#define KILN_SOURCE_AT KILN_AT_%s\n", term->member);
        if (term->role == KILN_SOURCE && kiln_index_in_role(own, term) == 0 && term->depth == CLKILN_U8 &&
            !s->reads_directly)
            kiln_buffer_printf(out, "#define KILN_SOURCE_TILE tile%d\n",
                               formula->fused->tiles[s->links[term - own->terms].tile].buffer);
    }
}

void kiln_remove_readers(const kiln_formula *own, kiln_buffer *out)
{
    for (size_t i = 0; i < KILN_COUNT(window_macros); i++)
        kiln_buffer_printf(out, "#undef %s\n", window_macros[i]);
    KILN_EACH_TERM(term, own)
        if (kiln_is_called(own, term))
            kiln_buffer_printf(out, "#undef KILN_AT_%s\n", term->member);
    kiln_buffer_puts(out, "#undef KILN_SOURCE_AT\n#undef KILN_SOURCE_TILE\n");
}
