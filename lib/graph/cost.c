#include "graph/cost.h"

#include "skeleton/stencil.h"

#include <math.h>

/* The rates are for each compute unit and microsecond. They come from an H100 and from a server's CPU; what decides is
 * the ratio between them, which differs little among devices of a kind. */
typedef struct rates {
    double launch; /* the host's time for one */
    double start;  /* the device's */
    double bytes, operations;
    double scalar_slowdown;
    double overlap; /* the share of the smaller of the times for memory and for arithmetic that the larger hides */
} rates;

static const rates gpu = {7, 3, 19e3, 150e3, 1, 0.7}, cpu = {0, 12, 12e3, 40e3, 6, 0};

enum {
    TILE_OPERATIONS = 3, /* to write a value to a tile and to read it back */
    LOOKUP_OPERATIONS = 3
};

size_t kiln_count_operations(const kiln_fused *fused, int but)
{
    size_t count = 0;
    for (int s = 0; s < fused->stage_count; s++)
        count += s == but ? 0 : (size_t)(fused->stages[s].operations + fused->stages[s].first_operations);
    return count;
}

static double pixels_of(const clkiln_mat *mat)
{
    return (double)clkiln_mat_slices(mat) * (double)clkiln_mat_rows(mat) * (double)clkiln_mat_cols(mat);
}

static double bytes_of(const clkiln_mat *mat)
{
    return pixels_of(mat) * (double)clkiln_type_size(clkiln_mat_type(mat));
}

/* An input that an output overlaps is copied first, unless both are only ever touched at the same pixel. */
static bool is_copied(const kiln_group *g, int input)
{
    const kiln_fused *fused = &g->fused;
    for (int v = 0; v < fused->value_count; v++) {
        const clkiln_overlap overlap =
            fused->values[v].is_stored ? clkiln_mat_overlap(g->values[v].mat, g->values[input].mat) : CLKILN_APART;
        if (overlap == CLKILN_OVERLAPPING || (overlap && (fused->is_tiled || fused->head != KILN_NONE)))
            return true;
    }
    return false;
}

static double count_bytes(const kiln_group *g, int *launches)
{
    const kiln_fused *fused = &g->fused;
    const bool is_scan = fused->head != KILN_NONE && fused->stages[fused->head].kind == KILN_SCAN_STAGE;
    double bytes = 0;
    for (int v = 0; v < fused->value_count; v++) {
        const bool is_loaded = fused->values[v].stage == KILN_NONE, copies = is_loaded && is_copied(g, v);
        if (is_loaded || fused->values[v].is_stored)
            bytes += bytes_of(g->values[v].mat) * (1 + 2 * copies + (is_loaded && is_scan));
        *launches += copies;
    }
    if (fused->head != KILN_NONE && fused->stages[fused->head].kind == KILN_RESAMPLE_STAGE &&
        !fused->stages[0].feeds_source)
        KILN_EACH_TERM(term, fused->formulas[fused->head])
            bytes += term->role == KILN_SOURCE ? bytes_of(*term->mats) : 0;
    return bytes;
}

static bool is_looked_up(const kiln_group *g)
{
    const kiln_fused *fused = &g->fused;
    bool is_costly = false;
    int bytes = 0, others = 0;
    for (int s = 0; s < fused->stage_count; s++) {
        is_costly |= kiln_stage_operands(g, s)->params.is_costly;
        others += fused->stages[s].kind != KILN_POINTWISE_STAGE;
    }
    for (int v = 0; v < fused->value_count; v++) {
        const kiln_pixel_value *value = &fused->values[v];
        bytes +=
            value->stage == KILN_NONE && value->depth <= CLKILN_S8 && (value->channels == 1 || fused->joins_channels);
        others += (value->stage == KILN_NONE) + value->is_stored;
    }
    return is_costly && bytes == 1 && others == 2 && !fused->is_tiled;
}

/* How often a stage runs for each output pixel, apart from halos. */
static double repeats_of(const kiln_group *g, int stage)
{
    const kiln_fused *fused = &g->fused;
    if (fused->head == KILN_NONE || stage == fused->head)
        return 1;
    const kiln_skeleton_params *params = &kiln_stage_operands(g, fused->head)->params;
    if (fused->stages[stage].feeds_source)
        return 1 << 2 * params->interpolation;
    if (fused->stages[fused->head].kind == KILN_SCAN_STAGE)
        return stage < fused->head ? 2 : 1;
    return fused->stages[fused->head].kind == KILN_STENCIL_STAGE ? (double)kiln_stencil_passes(params) : 1;
}

static double operations_in_one_loop(const kiln_group *g, const rates *r)
{
    const kiln_fused *fused = &g->fused;
    double operations = 0, slowdown = 1;
    if (is_looked_up(g))
        return LOOKUP_OPERATIONS * fused->values[0].channels * r->scalar_slowdown;
    for (int s = 0; s < fused->stage_count; s++) {
        const kiln_stage *stage = &fused->stages[s];
        operations += (stage->operations + stage->first_operations) * repeats_of(g, s);
        slowdown = stage->is_scalar ? r->scalar_slowdown : slowdown;
        KILN_EACH_TERM(term, fused->formulas[s])
            if (stage->kind == KILN_STENCIL_STAGE && kiln_is_called(fused->formulas[s], term))
                operations += TILE_OPERATIONS * (double)term->channels;
    }
    return operations * slowdown;
}

static double operations_in_tiles(const kiln_call *call, const kiln_group *g, const rates *r)
{
    const kiln_fused *fused = &g->fused;
    const double own[] = {fused->tile_size[0] - 2 * fused->margin[0], fused->tile_size[1] - 2 * fused->margin[1]};
    double total = 0;
    for (int p = 0; p < fused->phase_count; p++) {
        const kiln_phase *phase = &fused->phases[p];
        double operations = phase->operations;
        for (int s = 0; fused->stages[s].feeds_source; s++)
            operations += fused->stages[fused->head].phase == p ? fused->stages[s].operations * repeats_of(g, s) : 0;
        for (int t = 0; t < fused->tile_count; t++)
            if (fused->values[fused->tiles[t].value].phase == p)
                operations += TILE_OPERATIONS * fused->values[fused->tiles[t].value].channels;
        /* A GPU's work-items wait beside those that have work. */
        const double across = call->is_gpu ? fused->tile_size[0] : own[0] + 2 * phase->halo[0];
        total += operations * across / own[0] * (own[1] + 2 * phase->halo[1]) / own[1] *
                 (phase->kind == KILN_SCALAR_PHASE ? r->scalar_slowdown : 1);
    }
    return total;
}

double kiln_estimate(const kiln_call *call, const kiln_group *group)
{
    const rates *r = call->is_gpu ? &gpu : &cpu;
    const clkiln_mat_desc *shape = &group->shape;
    const double units = fmax((double)kiln_call_property(call, CLKILN_PROPERTY_COMPUTE_UNITS), 1);
    const double pixels = (double)(shape->slices ? shape->slices : 1) * (double)shape->rows * (double)shape->cols;
    int launches = 1;
    const double memory = count_bytes(group, &launches) / (r->bytes * units);
    const double arithmetic =
        pixels / (r->operations * units) *
        (group->fused.is_tiled ? operations_in_tiles(call, group, r) : operations_in_one_loop(group, r));
    /* The host queues the next launch while the device works. */
    return hypot(launches * r->launch,
                 launches * r->start + memory + arithmetic - r->overlap * fmin(memory, arithmetic));
}
