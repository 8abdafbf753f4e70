#include "graph/compose.h"

#include "base/scalar.h"
#include "graph/cost.h"
#include "memory/mat.h"
#include "skeleton/resample.h"

#include <stdio.h>

enum {
    MAX_UNROLLED_DIRECT_TAPS = 64
};

typedef struct composer {
    kiln_call *call;
    const kiln_group *group;
    kiln_fused *fused;
    kiln_operands *operands;
    kiln_dispatch macros;
} composer;

/* Its name is also its member, but for an input or an output. */
static int add_term(composer *c, kiln_term term)
{
    kiln_formula *f = &c->operands->formula;
    char name[16];
    snprintf(name, sizeof name, "operand%d", (unsigned char)f->term_count);
    term.name = kiln_call_copy_text(c->call, name);
    if (!term.member && term.role != KILN_IN && term.role != KILN_OUT && term.role != KILN_SOURCE)
        term.member = term.name;
    kiln_operands_add(c->call, c->operands, term);
    return (int)f->term_count - 1;
}

static int add_matrix(composer *c, kiln_role role, clkiln_mat *mat)
{
    const clkiln_type type = clkiln_mat_type(mat);
    return add_term(c, (kiln_term){.role = role,
                                   .depth = clkiln_type_depth(type),
                                   .channels = clkiln_type_channels(type),
                                   .mats = kiln_call_copy(c->call, &mat, sizeof(clkiln_mat *))});
}

static int add_scalar(composer *c, clkiln_depth depth, clkiln_depth given, const double *values, size_t count)
{
    double *kept = kiln_call_copy(c->call, values, count * sizeof *values);
    for (size_t i = 0; kept && i < count; i++)
        kiln_carry(given, &values[i], depth, &kept[i]);
    return add_term(
        c, (kiln_term){.role = KILN_SCALAR, .depth = depth, .channels = count, .values = kept, .value_count = count});
}

/* Four pixels move in the widest words that divide them, which have at most 16 bytes. */
static bool is_aligned(const clkiln_mat *mat)
{
    const kiln_layout *layout = &mat->layout;
    const size_t word = layout->pixel_size % 4 == 0 ? 16 : layout->pixel_size % 2 == 0 ? 8 : 4;
    return layout->cols % 4 == 0 && (layout->step | (layout->offset + mat->storage->misalignment)) % word == 0;
}

static void add_values(composer *c)
{
    kiln_fused *fused = c->fused;
    for (int v = 0; v < fused->value_count; v++) {
        kiln_pixel_value *value = &fused->values[v];
        clkiln_mat *mat = c->group->values[v].mat;
        if (!value->is_stored && !kiln_is_input(fused, v))
            continue;
        value->term = add_matrix(c, value->is_stored ? KILN_OUT : value->feeds_source ? KILN_SAMPLED : KILN_IN, mat);
        value->is_aligned = fused->is_tiled && c->call->is_gpu && mat->layout.span && is_aligned(mat);
        fused->has_long_steps |= fused->is_tiled && mat->layout.step > UINT32_MAX;
    }
}

/* A source that stages compute has no memory. One of their inputs stands in for it, as it has the same size. */
static clkiln_mat **stand_in(const composer *c)
{
    const kiln_term *term = c->operands->formula.terms;
    while (term->role != KILN_SAMPLED)
        term++;
    return term->mats;
}

static int add_tiled_source(composer *c, int stage, const kiln_term *term, const kiln_link *link)
{
    const kiln_skeleton_params *params = &kiln_stage_operands(c->group, stage)->params;
    const bool resamples = c->fused->stages[stage].kind == KILN_RESAMPLE_STAGE;
    const int first = (int)c->operands->formula.term_count, count = kiln_source_term_count(c->fused, stage, link);
    kiln_source source = {.border = params->border};
    kiln_source_open(c->call, &source, *term->mats,
                     resamples || c->fused->formulas[stage]->leaves_window ? NULL : &params->window);
    if (count == 3) {
        const double extent[] = {(double)clkiln_mat_rows(source.pixels), (double)clkiln_mat_cols(source.pixels),
                                 (double)source.x, (double)source.y};
        add_matrix(c, KILN_SAMPLED, resamples && link->value != KILN_NONE ? *stand_in(c) : source.pixels);
        add_scalar(c, CLKILN_S32, CLKILN_F64, extent, KILN_COUNT(extent));
    }
    if (count && !c->call->error)
        add_scalar(c, term->depth, kiln_carrier_depth(params->fill_depth), params->fill, term->channels);
    if (resamples && kiln_source_has_pixels(c->call, &source))
        kiln_define_sampling(c->call, &c->macros, &source, params->interpolation, link->value != KILN_NONE);
    return count ? first : KILN_NONE;
}

static void add_stage_terms(composer *c, int stage)
{
    kiln_fused *fused = c->fused;
    const kiln_formula *f = fused->formulas[stage];
    for (size_t i = 0; i < f->term_count && !c->call->error; i++) {
        kiln_term term = f->terms[i];
        kiln_link *link = &fused->stages[stage].links[i];
        if (term.role == KILN_SOURCE && fused->is_tiled) {
            link->term = add_tiled_source(c, stage, &term, link);
        } else if (term.role == KILN_SOURCE) {
            term.mats = fused->stages[0].feeds_source ? stand_in(c) : term.mats;
            link->term = add_term(c, term);
        } else if (term.role == KILN_PARTIAL && !fused->is_tiled) {
            fused->values[link->value].term = add_term(c, term);
        } else if (link->value == KILN_NONE) {
            link->term = add_term(c, term);
        }
    }
}

static bool keeps_any_rounded(const kiln_fused *fused)
{
    for (int v = 0; v < fused->value_count; v++)
        if (kiln_must_keep_rounded(fused, v))
            return true;
    return false;
}

static const char *options_of(const composer *c)
{
    if (c->fused->stage_count == 1)
        return c->fused->formulas[0]->options;
    kiln_buffer text = {0};
    kiln_buffer_printf(&text, "%s%s", kiln_buffer_text(&c->fused->scopes[0]->flags),
                       kiln_group_rounds_exactly(c->group) ? "-cl-fp32-correctly-rounded-divide-sqrt" : "");
    kiln_buffer_check(&text, &c->call->error);
    const char *options = kiln_call_copy_text(c->call, kiln_buffer_text(&text));
    kiln_buffer_free(&text);
    return options;
}

/* `leader` is the stage whose skeleton runs the group, or none for a map. */
static void start_operands(composer *c, int leader)
{
    const kiln_fused *fused = c->fused;
    kiln_operands *o = c->operands;
    kiln_formula *f = &o->formula;
    memset(o, 0, offsetof(kiln_operands, formula.terms));
    o->shape = c->group->shape;
    o->list_length = 1;
    o->will_be_tuned = kiln_stage_operands(c->group, 0)->will_be_tuned;
    f->fused = fused, f->code = "", f->batch = 1, f->channels = 1;
    f->header = fused->stage_count == 1 ? fused->formulas[0]->header : NULL;
    f->options = options_of(c);
    if (leader != KILN_NONE) {
        o->params = kiln_stage_operands(c->group, leader)->params;
        f->first = fused->formulas[leader]->first ? "" : NULL;
        f->leaves_window = fused->formulas[leader]->leaves_window;
    }
    o->params.fused_cost = kiln_count_operations(fused, leader);
    for (int s = 0; s < fused->stage_count; s++) {
        o->params.is_costly |= kiln_stage_operands(c->group, s)->params.is_costly;
        f->uses_helpers |= fused->formulas[s]->uses_helpers;
        if (fused->tail == KILN_NONE ? fused->formulas[s]->channels > f->channels : s == fused->tail)
            f->channels = fused->formulas[s]->channels;
    }
}

static void define_for_tiles(composer *c)
{
    const kiln_stage *first = &c->fused->stages[0];
    const int width = first->left + 1 + first->right, height = first->above + 1 + first->below;
    kiln_dispatch_define(&c->macros, "KILN_HAS_DP4A",
                         clkiln_device_has_compute_capability(clkiln_context_device(c->call->context), 6, 1));
    kiln_dispatch_define(&c->macros, "KILN_UNROLLS_ACROSS",
                         !first->reads_directly || width <= MAX_UNROLLED_DIRECT_TAPS);
    kiln_dispatch_define(&c->macros, "KILN_UNROLLS_DOWN",
                         !first->reads_directly || width * height <= MAX_UNROLLED_DIRECT_TAPS);
}

kiln_node *kiln_compose(kiln_call *call, const kiln_group *group)
{
    const size_t size = offsetof(kiln_fused, stages) + (size_t)group->fused.stage_count * sizeof(kiln_stage);
    composer c = {
        call, group, kiln_call_copy(call, &group->fused, size), kiln_call_allocate(call, sizeof(kiln_operands)), {0}};
    if (!c.fused || !c.operands)
        return NULL;
    kiln_fused *fused = c.fused;
    const int leader = fused->is_tiled || fused->head == KILN_NONE ? fused->tail : fused->head;
    fused->is_for_cpu = !call->is_gpu;
    start_operands(&c, leader);
    add_values(&c);
    fused->zero_term = keeps_any_rounded(fused) ? add_scalar(&c, CLKILN_U8, CLKILN_F64, &(double){0}, 1) : KILN_NONE;
    for (int s = 0; s < fused->stage_count; s++)
        add_stage_terms(&c, s);
    if (fused->is_tiled)
        define_for_tiles(&c);
    c.operands->defines = kiln_call_copy(call, c.macros.defines, c.macros.define_count * sizeof(kiln_define));
    c.operands->define_count = c.macros.define_count;
    c.operands->formula.translation_hash = kiln_fused_hash(fused);

    const kiln_node *first = group->flows[0]->node;
    kiln_node node = {.skeleton = leader == KILN_NONE ? &kiln_map : group->flows[leader]->node->skeleton,
                      .operands = c.operands,
                      .step = first->step,
                      .title = first->title,
                      .why_apart = first->why_apart};
    if (fused->stage_count == 1)
        node.users_code = first->users_code, node.users_first = first->users_first;
    return kiln_call_copy(call, &node, sizeof node);
}
