#include "graph/schedule.h"

#include "base/scalar.h"
#include "skeleton/stencil.h"
#include "skeleton/traversal.h"

enum {
    GPU_BLOCK = 4, /* KILN_BLOCK */
    GPU_TILE_COLS = 32 * GPU_BLOCK,
    GPU_MAX_MARGIN = 32,
    GPU_TILES_PER_CORE = 8, /* that keep a compute unit busy */
    /* Operations that are unrolled in one phase of a work-item, which bounds the time to compile. */
    GPU_UNROLLED = 2000,
    MAX_KEPT_HEIGHT = 5,
    MAX_TAPS = 256,
    CPU_MARGIN = 32,
    CPU_TILE_BYTES = 256 << 10
};

static const char is_too_deep[] = "the tiles would be too many or too large for the device";

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* The first phase of this kind from `earliest` on, which is added if need be; or none. */
static int find_phase(kiln_fused *fused, int earliest, kiln_phase_kind kind)
{
    for (int p = earliest; p < fused->phase_count; p++)
        if (fused->phases[p].kind == (int)kind)
            return p;
    if (fused->phase_count == KILN_MAX_PHASES)
        return KILN_NONE;
    fused->phases[fused->phase_count].kind = (int)kind;
    return fused->phase_count++;
}

static void reach(kiln_phase *phase, int across, int down, int operations)
{
    phase->reach[0] = larger(phase->reach[0], across);
    phase->reach[1] = larger(phase->reach[1], down);
    phase->operations += operations;
}

/* The earliest phase that the stage's own pixels allow, and the earliest that its sources do. */
static void find_earliest(const kiln_fused *fused, int stage, int *of_pixels, int *of_sources)
{
    for (int v = 0; v < fused->value_count; v++)
        if (kiln_stage_reads(fused, stage, v))
            *of_pixels = larger(*of_pixels, fused->values[v].phase);
    if (fused->stages[stage].kind != KILN_STENCIL_STAGE || fused->stages[stage].reads_directly)
        return;
    KILN_EACH_TERM(term, fused->formulas[stage])
        if (term->role == KILN_SOURCE)
            *of_sources = larger(*of_sources, fused->values[kiln_link_of(fused, stage, term)->value].phase + 1);
}

static bool place_stage(const kiln_call *call, kiln_fused *fused, int index, int earliest)
{
    kiln_stage *stage = &fused->stages[index];
    const bool has_tiles = stage->kind == KILN_STENCIL_STAGE && !stage->reads_directly;
    const bool is_separable = has_tiles && fused->formulas[index]->first;
    const int height = stage->above + 1 + stage->below;
    int across = has_tiles ? larger(stage->left, stage->right) : 0, of_sources = 0, operations = stage->operations;
    find_earliest(fused, index, &earliest, &of_sources);
    stage->keeps_partials = is_separable && call->is_gpu && height <= MAX_KEPT_HEIGHT && !stage->has_loops &&
                            4 * GPU_BLOCK * (2 * stage->first_operations + stage->operations) <= GPU_UNROLLED;
    if (is_separable && !stage->keeps_partials) {
        if ((stage->first_phase = find_phase(fused, of_sources, KILN_PARTIALS_PHASE)) == KILN_NONE)
            return false;
        reach(&fused->phases[stage->first_phase], across, 0, stage->first_operations);
        across = 0, of_sources = stage->first_phase + 1;
    } else {
        operations += stage->first_operations * (height + 3) / 4;
    }
    stage->phase =
        find_phase(fused, larger(earliest, of_sources), stage->is_scalar ? KILN_SCALAR_PHASE : KILN_VECTOR_PHASE);
    if (stage->phase == KILN_NONE)
        return false;
    reach(&fused->phases[stage->phase], across, has_tiles ? larger(stage->above, stage->below) : 0, operations);
    KILN_EACH_TERM(term, fused->formulas[index])
        if (term->role == KILN_OUT || term->role == KILN_PARTIAL)
            fused->values[kiln_link_of(fused, index, term)->value].phase =
                term->role == KILN_PARTIAL && stage->first_phase != KILN_NONE ? stage->first_phase : stage->phase;
    return true;
}

/* Returns the first phase that has none. */
static int add_up_halos(kiln_fused *fused)
{
    int first_without = fused->phase_count - 1;
    for (int p = first_without; p-- > 0;) {
        kiln_phase *phase = &fused->phases[p];
        for (int axis = 0; axis < 2; axis++)
            phase->halo[axis] = phase[1].halo[axis] + phase[1].reach[axis];
        first_without = phase->halo[0] || phase->halo[1] ? first_without : p;
    }
    return first_without;
}

static bool has_same_border(const kiln_fused *fused, const kiln_tile *tile, int stage, int link)
{
    const kiln_stage *owner = &fused->stages[tile->stage], *other = &fused->stages[stage];
    return owner->border == other->border && owner->border != CLKILN_BORDER_CONSTANT &&
           !owner->links[tile->link].is_bordered_in_memory && !other->links[link].is_bordered_in_memory;
}

/* A tile of the value that lasts through the phase, with the border of a stage's source unless that stage is none. */
static int need_tile(kiln_fused *fused, int value, int phase, int stage, int link)
{
    int t = 0;
    for (; t < fused->tile_count; t++) {
        const kiln_tile *tile = &fused->tiles[t];
        if (tile->value == value &&
            (stage == KILN_NONE || tile->stage == KILN_NONE || has_same_border(fused, tile, stage, link)))
            break;
    }
    if (t == KILN_MAX_TILES)
        return KILN_NONE;
    kiln_tile *tile = &fused->tiles[t];
    if (t == fused->tile_count)
        fused->tile_count++, *tile = (kiln_tile){value, KILN_NONE, KILN_NONE, phase, t};
    if (tile->stage == KILN_NONE)
        tile->stage = stage, tile->link = link;
    tile->last_phase = larger(tile->last_phase, phase);
    return t;
}

static bool add_window_tiles(kiln_fused *fused, int index)
{
    kiln_stage *stage = &fused->stages[index];
    const kiln_formula *f = fused->formulas[index];
    for (int i = 0; stage->kind == KILN_STENCIL_STAGE && !stage->reads_directly && i < (int)f->term_count; i++) {
        kiln_link *link = &stage->links[i];
        if (f->terms[i].role == KILN_SOURCE)
            link->tile = need_tile(fused, link->value,
                                   stage->first_phase == KILN_NONE ? stage->phase : stage->first_phase, index, i);
        else if (f->terms[i].role == KILN_PARTIAL && !stage->keeps_partials)
            link->tile = need_tile(fused, link->value, stage->phase, KILN_NONE, KILN_NONE);
        else
            continue;
        if (link->tile == KILN_NONE)
            return false;
    }
    return true;
}

static bool add_tiles(kiln_fused *fused, int first_without_halo)
{
    for (int s = 0; s < fused->stage_count; s++)
        if (!add_window_tiles(fused, s))
            return false;
    for (int v = 0; v < fused->value_count; v++) {
        kiln_pixel_value *value = &fused->values[v];
        int last = value->store_phase = value->is_stored ? larger(value->phase, first_without_halo) : KILN_NONE;
        for (int s = 0; s < fused->stage_count; s++)
            last = kiln_stage_reads(fused, s, v) ? larger(last, fused->stages[s].phase) : last;
        if (value->stage != KILN_NONE && last > value->phase &&
            need_tile(fused, v, last, KILN_NONE, KILN_NONE) == KILN_NONE)
            return false;
    }
    return true;
}

static bool is_free(const kiln_fused *fused, int buffer, int wanting)
{
    const kiln_tile *own = &fused->tiles[wanting];
    const kiln_pixel_value *value = &fused->values[own->value];
    for (const kiln_tile *tile = fused->tiles; tile < own; tile++) {
        const kiln_pixel_value *other = &fused->values[tile->value];
        if (tile->buffer == buffer && (other->depth != value->depth || other->channels != value->channels ||
                                       (tile->last_phase >= value->phase && own->last_phase >= other->phase)))
            return false;
    }
    return fused->tiles[buffer].buffer == buffer;
}

/* Tiles that are not in use at the same time share memory. Returns the bytes that are left for each pixel. */
static size_t share_buffers(kiln_fused *fused)
{
    size_t bytes = 0;
    for (int t = 0; t < fused->tile_count; t++) {
        const kiln_pixel_value *value = &fused->values[fused->tiles[t].value];
        int buffer = 0;
        while (buffer < t && !is_free(fused, buffer, t))
            buffer++;
        fused->tiles[t].buffer = buffer;
        bytes += buffer == t ? kiln_scalars[value->depth].size * (size_t)value->channels : 0;
    }
    return bytes;
}

static int round_up(int count, int unit)
{
    return (count + unit - 1) / unit * unit;
}

static bool size_for_gpu(const kiln_call *call, kiln_fused *fused, size_t pixel_bytes, size_t rows, size_t cols)
{
    static const int heights[] = {64, 32, 24, 16, 8};
    const size_t room = kiln_tile_room(call) - (fused->tail == KILN_NONE ? 0 : kiln_tile_room(call) / 6);
    const size_t enough = (size_t)GPU_TILES_PER_CORE * kiln_call_property(call, CLKILN_PROPERTY_COMPUTE_UNITS);
    fused->tile_size[0] = GPU_TILE_COLS;
    fused->margin[0] = round_up(fused->phases[0].halo[0], GPU_BLOCK);
    fused->has_ragged_blocks = cols % GPU_BLOCK != 0;
    for (size_t i = 0; fused->margin[0] <= GPU_MAX_MARGIN && i < KILN_COUNT(heights); i++) {
        const int own_rows = heights[i] - 2 * fused->margin[1];
        if (3 * own_rows < heights[i])
            return false;
        const size_t count = kiln_divide_up(rows, (size_t)own_rows) * kiln_divide_up(cols, GPU_TILE_COLS);
        fused->tile_size[1] = heights[i];
        fused->tile_bytes = (int)pixel_bytes * (GPU_TILE_COLS * (fused->tile_size[1] + 3) + 2 * fused->margin[0]);
        /* The tallest repeats the least work, but leaves fewer work-groups to share a compute unit. */
        const bool has_enough_groups = count >= enough && 2 * (size_t)fused->tile_bytes <= room;
        if ((size_t)fused->tile_bytes <= room && (i > 0 || has_enough_groups || 4 * fused->margin[1] > heights[1]))
            return true;
    }
    return false;
}

static bool size_for_cpu(const kiln_call *call, kiln_fused *fused, size_t pixel_bytes)
{
    const size_t room = kiln_clamp(CPU_TILE_BYTES, 1, kiln_tile_room(call));
    fused->margin[0] = round_up(fused->phases[0].halo[0] + 1, CPU_MARGIN);
    for (int own_rows = larger(32, round_up(8 * fused->margin[1], 32)); own_rows >= larger(4, fused->margin[1]);
         own_rows /= 2) {
        for (int own_cols = 2048; own_cols >= (own_rows > 8 ? 256 : 64); own_cols /= 2) {
            fused->tile_size[0] = own_cols + 2 * fused->margin[0];
            fused->tile_size[1] = own_rows + 2 * fused->margin[1];
            const size_t bytes = pixel_bytes * (size_t)fused->tile_size[0] * (size_t)fused->tile_size[1];
            fused->tile_bytes = (int)kiln_clamp(bytes, 0, room);
            if (bytes <= room)
                return true;
        }
    }
    return false;
}

static void forget_schedule(kiln_fused *fused)
{
    memset(fused->phases, 0, sizeof fused->phases);
    memset(fused->tiles, 0, sizeof fused->tiles);
    fused->phase_count = 1, fused->tile_count = 0;
    for (int v = 0; v < fused->value_count; v++)
        fused->values[v].phase = 0;
    for (int s = 0; s < fused->stage_count; s++) {
        fused->stages[s].phase = fused->stages[s].first_phase = KILN_NONE;
        for (size_t i = 0; i < KILN_MAX_TERMS; i++)
            fused->stages[s].links[i].tile = KILN_NONE;
    }
}

static const char *check_stage(const kiln_fused *fused, int index)
{
    const kiln_stage *stage = &fused->stages[index];
    const int width = stage->left + 1 + stage->right, height = stage->above + 1 + stage->below;
    if (stage->kind == KILN_STENCIL_STAGE && !stage->reads_directly &&
        (fused->formulas[index]->first ? width + height : width * height) > MAX_TAPS)
        return is_too_deep;
    KILN_EACH_TERM(term, fused->formulas[index]) {
        const kiln_link *link = kiln_link_of(fused, index, term);
        const int read = term->role == KILN_OUT ? link->old_value : link->value;
        if (read != KILN_NONE && fused->tail != KILN_NONE && fused->values[read].stage == fused->tail)
            return "among tiles, a reduction comes after every other step";
    }
    return NULL;
}

const char *kiln_schedule(const kiln_call *call, kiln_fused *fused, size_t rows, size_t cols)
{
    forget_schedule(fused);
    for (int s = 0; s < fused->stage_count; s++) {
        const char *obstacle = check_stage(fused, s);
        if (obstacle || (s != fused->tail && !fused->stages[s].feeds_source && !place_stage(call, fused, s, 0)))
            return obstacle ? obstacle : is_too_deep;
    }
    const int first_without_halo = add_up_halos(fused);
    if ((fused->tail != KILN_NONE && !place_stage(call, fused, fused->tail, first_without_halo)) ||
        !add_tiles(fused, first_without_halo))
        return is_too_deep;
    for (int p = 0; p < fused->phase_count; p++) {
        kiln_phase *phase = &fused->phases[p];
        for (phase->rows = 4; phase->rows > 1 && phase->rows * GPU_BLOCK * phase->operations > GPU_UNROLLED;)
            phase->rows /= 2;
    }
    const size_t pixel_bytes = share_buffers(fused);
    fused->margin[1] = fused->phases[0].halo[1];
    fused->is_tiled =
        call->is_gpu ? size_for_gpu(call, fused, pixel_bytes, rows, cols) : size_for_cpu(call, fused, pixel_bytes);
    return fused->is_tiled ? NULL : is_too_deep;
}
