#include "graph/group.h"

#include "graph/schedule.h"
#include "skeleton/resample.h"
#include "skeleton/stencil.h"

enum {
    /* OpenCL promises 1024 bytes of parameters, and the skeletons have some of their own. */
    MAX_ARGUMENTS = 108,
    MAX_OPERATIONS = 1 << 20,
    MAX_FINISH = 4 /* operations of a primitive's stencil besides its taps, whose macros would count for far more */
};

static const char is_full[] = "the launch has as many steps or operands as one can take";
static const char needs_memory[] = "it reads pixels that the launch writes, other than each at its own place";

static kiln_stage_kind kind_of(const kiln_node *node)
{
    return node->skeleton == &kiln_map        ? KILN_POINTWISE_STAGE
           : node->skeleton == &kiln_stencil  ? KILN_STENCIL_STAGE
           : node->skeleton == &kiln_resample ? KILN_RESAMPLE_STAGE
           : node->skeleton == &kiln_scan     ? KILN_SCAN_STAGE
                                              : KILN_TOTALS_STAGE;
}

const char *kiln_fusion_obstacle(const kiln_flow *flow, const kiln_scope *scope)
{
    const kiln_operands *o = flow->node->operands;
    if (o->list_length > 1)
        return "it works on a list of matrices";
    if (!o->shape.rows || !o->shape.cols)
        return "its matrices are empty";
    for (const kiln_access *a = flow->accesses; a < flow->accesses + flow->access_count; a++)
        for (const kiln_access *b = flow->accesses; a->is_written && b < a; b++)
            if (b->is_written && clkiln_mat_overlap(a->mat, b->mat))
                return "its outputs overlap";
    return scope->obstacle;
}

static int bounded(size_t operations)
{
    return (int)kiln_clamp(operations, 1, MAX_OPERATIONS);
}

static void count_operations(const kiln_node *node, const kiln_scope *scope, kiln_stage *stage)
{
    const kiln_formula *f = &node->operands->formula;
    const kiln_skeleton_params *params = &node->operands->params;
    size_t own = (scope->operations + 1) * f->channels, read = 0, partials = 0;
    KILN_EACH_TERM(term, f) {
        read += term->role == KILN_SOURCE ? term->channels : 0;
        partials += term->role == KILN_PARTIAL ? term->channels : 0;
    }
    if (stage->kind == KILN_STENCIL_STAGE) {
        const size_t width = params->window.left + 1 + params->window.right;
        const size_t height = params->window.above + 1 + params->window.below;
        own = node->users_code ? own : kiln_clamp(own, 1, MAX_FINISH * f->channels);
        own += params->cost ? params->cost * read : partials ? height * partials : 2 * width * height * read;
        stage->first_operations = partials ? bounded((width + 1) * partials + 2 * read) : 0;
    } else if (stage->kind == KILN_RESAMPLE_STAGE) {
        own += (size_t)(3 * read + 8) << 2 * params->interpolation;
    } else if (stage->kind != KILN_POINTWISE_STAGE) {
        own += 2 * f->channels;
    }
    stage->operations = bounded(own);
}

static bool is_scalar_on_a_cpu(const kiln_node *node, const kiln_scope *scope)
{
    bool is_scalar = scope->calls_library || scope->has_loops || node->skeleton == &kiln_histogram ||
                     node->skeleton == &kiln_resample || node->skeleton == &kiln_scan;
    KILN_EACH_TERM(term, &node->operands->formula)
        is_scalar |= term->depth == CLKILN_F16 || term->role == KILN_SAMPLED ||
                     (term->role == KILN_TABLE && node->skeleton != &kiln_stencil);
    return is_scalar;
}

static kiln_stage *append_stage(const kiln_call *call, kiln_group *g, const kiln_flow *flow, const kiln_scope *scope)
{
    const kiln_operands *o = flow->node->operands;
    const kiln_window *w = &o->params.window;
    const int index = g->fused.stage_count++;
    kiln_stage *stage = &g->fused.stages[index];
    g->flows[index] = flow;
    g->fused.formulas[index] = &o->formula;
    g->fused.scopes[index] = scope;
    *stage = (kiln_stage){(int)kind_of(flow->node),
                          (int)w->left,
                          (int)w->right,
                          (int)w->above,
                          (int)w->below,
                          (int)o->params.border,
                          .is_scalar = !call->is_gpu && is_scalar_on_a_cpu(flow->node, scope),
                          .has_loops = scope->has_loops || scope->obstacle,
                          .phase = KILN_NONE,
                          .first_phase = KILN_NONE};
    for (size_t i = 0; i < KILN_MAX_TERMS; i++)
        stage->links[i] = (kiln_link){KILN_NONE, KILN_NONE, KILN_NONE, KILN_NONE, false};
    count_operations(flow->node, scope, stage);
    return stage;
}

/* kiln_group_add has made sure that there is room. */
static int add_value(kiln_group *g, const kiln_term *term, int stage, size_t readers)
{
    const int index = g->fused.value_count++;
    g->fused.values[index] = (kiln_pixel_value){(int)term->depth, (int)term->channels, stage, KILN_NONE, .phase = 0};
    g->values[index].mat = term->mats ? *term->mats : NULL;
    g->values[index].readers = readers;
    g->values[index].is_overwritten = false;
    return index;
}

/* The latest value that has this matrix's pixels, or none. */
static int find_value(const kiln_group *g, const clkiln_mat *mat)
{
    for (int v = g->fused.value_count; v-- > 0;)
        if (g->values[v].mat && !g->fused.values[v].feeds_source && kiln_is_same_view(g->values[v].mat, mat))
            return v;
    return KILN_NONE;
}

static bool is_made(const kiln_group *g, int value)
{
    return value != KILN_NONE && g->fused.values[value].stage != KILN_NONE;
}

/* Whether one of the stages before the last writes any of the matrix. */
static bool is_written(const kiln_group *g, const clkiln_mat *mat)
{
    for (int s = 0; s + 1 < g->fused.stage_count; s++)
        for (size_t i = 0; i < g->flows[s]->access_count; i++)
            if (g->flows[s]->accesses[i].is_written && clkiln_mat_overlap(g->flows[s]->accesses[i].mat, mat))
                return true;
    return false;
}

/* Returns the value that the access reads at its own pixel, or none if it would have to come through memory. */
static int take_value(kiln_group *g, const kiln_access *access)
{
    const int found = find_value(g, access->mat);
    if (is_made(g, found)) {
        g->values[found].readers -= g->values[found].readers > 0;
        return found;
    }
    if (is_written(g, access->mat))
        return KILN_NONE;
    const int own = find_value(g, *access->term->mats);
    return own != KILN_NONE ? own : add_value(g, access->term, KILN_NONE, 0);
}

static const char *link_source(kiln_group *g, kiln_stage *stage, const kiln_access *access, kiln_link *link)
{
    link->is_bordered_in_memory = access->mat != *access->term->mats || stage->border == CLKILN_BORDER_WRAP;
    if (stage->kind == KILN_RESAMPLE_STAGE) {
        link->is_bordered_in_memory = false;
        return link->value == KILN_NONE && is_written(g, access->mat) ? needs_memory : NULL;
    }
    if (link->is_bordered_in_memory && is_written(g, access->mat))
        return "its border wraps around or lies in a parent matrix, so all of its source has to be in memory";
    return (link->value = take_value(g, access)) == KILN_NONE ? needs_memory : NULL;
}

static const char *link_reads(kiln_group *g, kiln_stage *stage, const kiln_flow *flow)
{
    for (const kiln_access *access = flow->accesses; access < flow->accesses + flow->access_count; access++) {
        kiln_link *link = &stage->links[access->term - flow->node->operands->formula.terms];
        int *taken = access->term->role == KILN_OUT ? &link->old_value : &link->value;
        const char *obstacle = NULL;
        if (access->term->role == KILN_SOURCE)
            obstacle = link_source(g, stage, access, link);
        else if (access->term->role == KILN_TABLE || access->term->role == KILN_SAMPLED)
            obstacle = is_written(g, access->mat) ? "it looks up values that the launch writes" : NULL;
        else if (access->is_read && (*taken = take_value(g, access)) == KILN_NONE)
            obstacle = needs_memory;
        if (obstacle)
            return obstacle;
    }
    return NULL;
}

static const char *link_writes(kiln_group *g, kiln_stage *stage, const kiln_flow *flow)
{
    const kiln_formula *f = &flow->node->operands->formula;
    const int index = g->fused.stage_count - 1;
    for (const kiln_access *access = flow->accesses; access < flow->accesses + flow->access_count; access++) {
        if (!access->is_written)
            continue;
        const int earlier = access->term->role == KILN_OUT ? find_value(g, access->mat) : KILN_NONE;
        if (is_made(g, earlier) && g->fused.values[earlier].stage != index)
            g->values[earlier].is_overwritten = true;
        else if (is_written(g, access->mat))
            return "it writes over a part of what the launch writes";
        if (access->term->role == KILN_OUT)
            stage->links[access->term - f->terms].value = add_value(g, access->term, index, access->readers);
    }
    KILN_EACH_TERM(term, f)
        if (term->role == KILN_PARTIAL)
            stage->links[term - f->terms].value = add_value(g, term, index, 0);
    return NULL;
}

static bool must_store(const kiln_group *g, int value)
{
    return is_made(g, value) && g->values[value].mat && !g->values[value].is_overwritten &&
           (g->values[value].readers || !kiln_is_intermediate(g->values[value].mat));
}

/* The group's stages become those that compute the source of the resample stage, which has just been appended. */
static const char *feed_source(kiln_group *g, const kiln_access *source, int value)
{
    kiln_fused *fused = &g->fused;
    const int last = fused->stage_count - 1;
    const kiln_operands *o = kiln_stage_operands(g, last);
    bool has_input = false;
    g->values[value].readers -= g->values[value].readers > 0;
    for (int s = 0; s < last; s++) {
        if (fused->stages[s].kind != KILN_POINTWISE_STAGE)
            return "it resamples what the launch writes, and only pointwise steps can be repeated at each sample";
        fused->stages[s].feeds_source = true;
    }
    if (source->mat != *source->term->mats || !kiln_has_room_for_taps(source->mat) || fused->stages[last].has_loops ||
        o->params.interpolation > CLKILN_LINEAR)
        return needs_memory;
    for (int v = 0; v < fused->value_count; v++) {
        if (must_store(g, v))
            return "it resamples what the launch writes, and that is needed elsewhere too";
        fused->values[v].feeds_source = true;
        has_input |= !is_made(g, v);
    }
    fused->stages[last].links[source->term - o->formula.terms].value = value;
    g->shape = o->shape;
    return has_input ? NULL : needs_memory;
}

static const char *match_shape(kiln_group *g, const kiln_flow *flow)
{
    const kiln_operands *o = flow->node->operands;
    for (const kiln_access *access = flow->accesses; access < flow->accesses + flow->access_count; access++)
        if (flow->node->skeleton == &kiln_resample && access->term->role == KILN_SOURCE &&
            is_made(g, find_value(g, access->mat)))
            return feed_source(g, access, find_value(g, access->mat));
    return o->shape.slices == g->shape.slices && o->shape.rows == g->shape.rows && o->shape.cols == g->shape.cols
               ? NULL
               : "it works on matrices of another shape";
}

static bool divides(const kiln_group *g, int stage)
{
    return g->fused.scopes[stage]->divides || (g->fused.stages[stage].kind == KILN_RESAMPLE_STAGE &&
                                               kiln_stage_operands(g, stage)->params.interpolation == CLKILN_LANCZOS);
}

bool kiln_group_rounds_exactly(const kiln_group *group)
{
    for (int s = 0; s < group->fused.stage_count; s++)
        if (divides(group, s) && group->fused.scopes[s]->rounds_exactly)
            return true;
    return false;
}

static const char *match_options(const kiln_group *g)
{
    const kiln_fused *fused = &g->fused;
    if (!kiln_bytes_equal(kiln_buffer_bytes(&fused->scopes[0]->flags),
                          kiln_buffer_bytes(&fused->scopes[fused->stage_count - 1]->flags)))
        return "it is built with other options";
    for (int s = 0; s < fused->stage_count; s++)
        if (divides(g, s) && !fused->scopes[s]->rounds_exactly && kiln_group_rounds_exactly(g))
            return "one step needs correctly rounded division, which would change the results of another";
    return NULL;
}

static bool can_join_channels(const kiln_fused *fused)
{
    for (int s = 0; s < fused->stage_count; s++)
        if (!kiln_can_join_channels(fused->formulas[s]) || fused->formulas[s]->channels != fused->formulas[0]->channels)
            return false;
    return true;
}

/* On a CPU, stages that share a loop with one that cannot be vectorised are slow too, and so is a stencil whose
 * channels can no longer be taken as columns. */
static bool suits_one_loop(const kiln_call *call, const kiln_group *g)
{
    const kiln_fused *fused = &g->fused;
    for (int s = 0; !call->is_gpu && s < fused->stage_count; s++)
        if (fused->stages[s].is_scalar != fused->stages[0].is_scalar ||
            (fused->stages[s].kind == KILN_STENCIL_STAGE && !fused->joins_channels &&
             kiln_can_join_channels(fused->formulas[s])))
            return false;
    return true;
}

/* Whether the stencil skeleton can run the stage, and pointwise stages with it. */
static bool suits_stencil_skeleton(const kiln_call *call, const kiln_group *g, int stage)
{
    const kiln_formula *f = g->fused.formulas[stage];
    KILN_EACH_TERM(term, f)
        if (term->role == KILN_SOURCE && is_made(g, kiln_link_of(&g->fused, stage, term)->value))
            return false;
    return kiln_count_terms(f, KILN_SOURCE) == 1 &&
           (g->fused.stage_count == 1 || kiln_stencil_is_one_launch(call, kiln_stage_operands(g, stage)));
}

static const char *tile_obstacle(const kiln_call *call, const kiln_group *g, int stage)
{
    const kiln_operands *o = kiln_stage_operands(g, stage);
    const kiln_stage *own = &g->fused.stages[stage];
    KILN_EACH_TERM(term, &o->formula) {
        size_t x, y;
        if (kiln_has_location(term))
            return "finding a location would take the tiles twice";
        if (term->role != KILN_SOURCE)
            continue;
        if (own->kind == KILN_RESAMPLE_STAGE && o->params.interpolation != CLKILN_NEAREST &&
            (!call->is_gpu || !kiln_has_room_for_taps(clkiln_mat_surroundings(*term->mats, &x, &y))))
            return "interpolating into tiles would be slower";
        if (own->kind == KILN_STENCIL_STAGE &&
            (o->formula.leaves_window || !own->border || clkiln_mat_rows(*term->mats) != g->shape.rows ||
             clkiln_mat_cols(*term->mats) != g->shape.cols))
            return "a stencil may read beyond the tile around its pixel";
    }
    return NULL;
}

static const char *use_tiles(const kiln_call *call, kiln_group *g)
{
    const char *obstacle = g->shape.slices || g->shape.rows > CLKILN_MAX_SIDE || g->shape.cols > CLKILN_MAX_SIDE
                               ? "tiles take only 2-D matrices of a picture's size"
                               : NULL;
    for (int s = 0; !obstacle && s < g->fused.stage_count; s++)
        obstacle = tile_obstacle(call, g, s);
    return obstacle ? obstacle : kiln_schedule(call, &g->fused, g->shape.rows, g->shape.cols);
}

static const char *choose_skeleton(const kiln_call *call, kiln_group *g)
{
    kiln_fused *fused = &g->fused;
    int counts[KILN_TOTALS_STAGE + 1] = {0}, last[KILN_TOTALS_STAGE + 1] = {0};
    for (int s = 0; s < fused->stage_count; s++)
        counts[fused->stages[s].kind]++, last[fused->stages[s].kind] = s;
    for (int v = 0; v < fused->value_count; v++)
        fused->values[v].is_stored = must_store(g, v);
    const int stencils = counts[KILN_STENCIL_STAGE], others = fused->stage_count - counts[KILN_POINTWISE_STAGE];
    if (counts[KILN_TOTALS_STAGE] > 1)
        return "the launch has a reduction or a histogram already";
    if (counts[KILN_RESAMPLE_STAGE] > 1)
        return "the launch resamples already";
    if (counts[KILN_SCAN_STAGE] && others > 1)
        return "a scan shares its launches only with pointwise steps";
    fused->is_tiled = false;
    fused->joins_channels = can_join_channels(fused);
    fused->tail = counts[KILN_TOTALS_STAGE] ? last[KILN_TOTALS_STAGE] : KILN_NONE;
    fused->head = counts[KILN_RESAMPLE_STAGE] ? last[KILN_RESAMPLE_STAGE]
                  : counts[KILN_SCAN_STAGE]   ? last[KILN_SCAN_STAGE]
                                              : KILN_NONE;
    const bool has_own_skeleton =
        others <= 1 && (!stencils || suits_stencil_skeleton(call, g, last[KILN_STENCIL_STAGE]));
    if (!has_own_skeleton || (fused->head == KILN_NONE && !suits_one_loop(call, g))) {
        const char *obstacle = use_tiles(call, g);
        if (!obstacle || !has_own_skeleton)
            return obstacle;
    }
    fused->head = stencils ? last[KILN_STENCIL_STAGE] : fused->head;
    return NULL;
}

bool kiln_is_input(const kiln_fused *fused, int value)
{
    if (fused->values[value].stage != KILN_NONE)
        return false;
    for (int s = 0; s < fused->stage_count; s++)
        if (kiln_stage_reads(fused, s, value))
            return true;
    for (int t = 0; fused->is_tiled && t < fused->tile_count; t++)
        if (fused->tiles[t].value == value)
            return true;
    return false;
}

int kiln_source_term_count(const kiln_fused *fused, int stage, const kiln_link *link)
{
    const kiln_stage *own = &fused->stages[stage];
    if (!fused->is_tiled)
        return 1;
    return own->kind == KILN_RESAMPLE_STAGE || own->reads_directly || link->is_bordered_in_memory
               ? 3
               : own->border == CLKILN_BORDER_CONSTANT;
}

static const char *check_size(const kiln_fused *fused)
{
    size_t terms = 1, arguments = 1, matrices = 0;
    for (int v = 0; v < fused->value_count; v++)
        matrices += fused->values[v].is_stored || kiln_is_input(fused, v);
    for (int s = 0; s < fused->stage_count; s++) {
        KILN_EACH_TERM(term, fused->formulas[s]) {
            const kiln_link *link = kiln_link_of(fused, s, term);
            if (term->role == KILN_SOURCE)
                terms += (size_t)kiln_source_term_count(fused, s, link),
                    arguments += 4 * (size_t)kiln_source_term_count(fused, s, link);
            else if (link->value == KILN_NONE || (term->role == KILN_PARTIAL && !fused->is_tiled))
                terms++, arguments += kiln_is_in_memory(term) ? 4 : kiln_number_count(term);
        }
    }
    if (!matrices && fused->head == KILN_NONE)
        return "the launch would have no matrix to go over";
    return terms + matrices > KILN_MAX_TERMS || arguments + 3 * matrices > MAX_ARGUMENTS ? is_full : NULL;
}

static const char *link_stage(const kiln_call *call, kiln_group *g, kiln_stage *stage, const kiln_flow *flow)
{
    const char *obstacle = link_reads(g, stage, flow);
    obstacle = obstacle ? obstacle : link_writes(g, stage, flow);
    return obstacle ? obstacle : choose_skeleton(call, g);
}

void kiln_group_start(const kiln_call *call, kiln_group *group, const kiln_flow *flow, const kiln_scope *scope)
{
    memset(group, 0, offsetof(kiln_group, fused.stages));
    group->shape = flow->node->operands->shape;
    kiln_stage *stage = append_stage(call, group, flow, scope);
    /* Only a stencil over several sources needs tiles when it is alone, and can do without. */
    if (link_stage(call, group, stage, flow)) {
        stage->reads_directly = true;
        kiln_schedule(call, &group->fused, group->shape.rows, group->shape.cols);
    }
}

const char *kiln_group_add(const kiln_call *call, kiln_group *group, const kiln_flow *flow, const kiln_scope *scope)
{
    const kiln_formula *f = &flow->node->operands->formula;
    if (group->fused.stages[0].reads_directly)
        return "the stencil before it has a window that no tile holds";
    if (group->fused.stage_count == KILN_MAX_STAGES ||
        (size_t)group->fused.value_count + f->term_count + kiln_count_terms(f, KILN_OUT) > KILN_MAX_VALUES)
        return is_full;
    kiln_stage *stage = append_stage(call, group, flow, scope);
    const char *obstacle = match_shape(group, flow);
    obstacle = obstacle ? obstacle : match_options(group);
    obstacle = obstacle ? obstacle : link_stage(call, group, stage, flow);
    return obstacle ? obstacle : check_size(&group->fused);
}
