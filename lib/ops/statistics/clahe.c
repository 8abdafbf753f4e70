/* Contrast-limited adaptive histogram equalisation. */
#include "ops/neighbourhood.h"

enum {
    MAX_TILES_A_SIDE = 1024,
    MAX_ENTRIES = 1 << 28,
    MIN_BAND_PIXELS = 1 << 13,
    MAX_BANDS_A_TILE = 64,
    GPU_GROUPS = 1024, /* bands in all, which keep a device busy */
    CPU_GROUPS = 64
};

static const kiln_tunables for_gpu = {
    {CLKILN_AXIS("KILN_GROUP", "256", "64")}, .local = {"KILN_GROUP"}, .per_group = {"1", "1"}};
static const kiln_tunables for_cpu = {{CLKILN_AXIS("KILN_GROUP", "1")}, .per_group = {"1", "1"}};
static const kiln_template count_template = {"ops/clahe.cl", "count_tiles", &for_gpu, &for_cpu};
static const kiln_template table_template = {"ops/clahe.cl", "make_tables", &for_gpu, &for_cpu};

typedef struct grid {
    size_t across, down;  /* tiles */
    size_t width, height; /* of one */
    size_t bins;
} grid;

/* As in OpenCV, unless the tiles divide both sides, both are extended, even one that they do divide. */
static grid grid_of(const kiln_operation *op)
{
    const clkiln_mat_desc shape = kiln_shape_of(*op->inputs[0]);
    grid g = {.across = kiln_side(op, kiln_pair(op, "tiles", 0), MAX_TILES_A_SIDE, false),
              .down = kiln_side(op, kiln_pair(op, "tiles", 1), MAX_TILES_A_SIDE, false),
              .bins = (size_t)kiln_highest(op->depth) + 1};
    const bool is_extended = shape.cols % g.across || shape.rows % g.down;
    g.width = shape.cols / g.across + is_extended, g.height = shape.rows / g.down + is_extended;
    if (g.across * g.down * g.bins > MAX_ENTRIES)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "takes at most %zu tiles at this depth, not %zu",
                        MAX_ENTRIES / g.bins, g.across * g.down);
    if (g.width * g.height > INT32_MAX)
        kiln_call_raise(op->call, CLKILN_ERROR_LIMIT, "a tile must have fewer than 2^31 pixels; take more tiles");
    return g;
}

static clkiln_mat *make_tables(const kiln_operation *op, const grid *g, double clip_limit)
{
    kiln_call *call = op->call;
    const bool is_bytes = op->depth == CLKILN_U8;
    const size_t tiles = g->across * g->down, area = g->width * g->height;
    /* A CPU counts wide values without atomics. */
    const size_t wanted = call->is_gpu ? GPU_GROUPS / tiles : is_bytes ? CPU_GROUPS / tiles : 1;
    const size_t bands = kiln_clamp(wanted, 1, kiln_clamp(area / MIN_BAND_PIXELS, 1, MAX_BANDS_A_TILE));
    const double limit = clip_limit > 0 ? fmax(floor(clip_limit * (double)area / (double)g->bins), 1) : (double)area;
    clkiln_mat *counts = kiln_temporary(call, is_bytes ? tiles * bands : tiles, g->bins, CLKILN_U32C1);
    clkiln_mat *tables = is_bytes ? kiln_temporary(call, (g->across + 1) * (g->down + 1), g->bins, CLKILN_U32C1)
                                  : kiln_temporary(call, tiles, g->bins, CLKILN_U16C1);
    if (!is_bytes)
        kiln_add_zero(call, counts);

    clkiln_arg args[KILN_MAX_ARGS];
    kiln_dispatch dispatch = {.kernel = &count_template,
                              .over = counts,
                              .work = {g->across, g->down, bands},
                              .is_untunable = true,
                              .args = args};
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(counts, CLKILN_PTR_ONLY));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(g->width));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(g->height));
    kiln_dispatch_source(&dispatch, &(kiln_source){.pixels = *op->inputs[0], .border = CLKILN_BORDER_REFLECT_101});
    kiln_add_dispatch(call, &dispatch);

    dispatch.kernel = &table_template;
    dispatch.work[2] = 1;
    dispatch.arg_count = 0;
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(counts, CLKILN_PTR_ONLY | CLKILN_READ_ONLY));
    kiln_dispatch_arg(&dispatch, clkiln_arg_mat(tables, CLKILN_PTR_ONLY | CLKILN_REINTERPRET));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(bands));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint(area));
    kiln_dispatch_arg(&dispatch, clkiln_arg_uint((size_t)fmin(limit, (double)area)));
    kiln_dispatch_arg(&dispatch, clkiln_arg_real((double)((float)(g->bins - 1) / (float)area)));
    kiln_add_dispatch(call, &dispatch);
    return tables;
}

static void clahe(const kiln_operation *op)
{
    const grid g = grid_of(op);
    const double clip_limit = kiln_number(op, "clip-limit");
    if (isnan(clip_limit))
        kiln_call_raise(op->call, CLKILN_ERROR_INVALID, "clip-limit must be a number, and is NaN");
    if (op->call->error || !clkiln_mat_rows(*op->inputs[0]) || !clkiln_mat_cols(*op->inputs[0]))
        return;
    clkiln_mat *tables = make_tables(op, &g, clip_limit);
    kiln_builder builder;
    kiln_builder_start(&builder, op);
    kiln_builder_add(&builder, (clkiln_operand){"tables", CLKILN_ROLE_TABLE, .mats = &tables});
    kiln_builder_add_scalar(&builder, "across", CLKILN_S32, (double)g.across);
    kiln_builder_add_scalar(&builder, "down", CLKILN_S32, (double)g.down);
    kiln_builder_add_scalar(&builder, "per_col", CLKILN_F32, 1 / (double)g.width);
    kiln_builder_add_scalar(&builder, "per_row", CLKILN_F32, 1 / (double)g.height);
    kiln_builder_finish(&builder);
}

static const kiln_primitive rows[] = {
    {KILN_OP("clahe", "histogram", "A equalised around each pixel, with a limit on the gain in contrast",
             KILN_NUMBER_PARAM("clip-limit", "the most that a bin may hold, as a multiple of the mean; 0 is no limit",
                               "2", KILN_DEFAULT(40)),
             KILN_PAIR_PARAM("tiles", "the number of tiles across and down, up to 1024 each", "8", KILN_DEFAULT(8),
                             .in_c = "int tiles_x, int tiles_y")),
     KILN_UNARY, KILN_TYPES(KILN_UNSIGNED, 1, 1), KILN_ONE_PLANE,
     .info.details = "Each tile is equalised by its own histogram, and a pixel blends the results of the four nearest. "
                     "U16 may have up to 4096 tiles in all.",
     .add_nodes = clahe, .header = KILN_INCLUDE("clahe"),
     .code = "const place x = place_of(col, per_col), y = place_of(row, per_row); FIND_ENTRIES;"
             "out = BLEND_ROW(0) * (1 - y.share) + BLEND_ROW(1) * y.share"},
};

const kiln_op_table kiln_clahe_ops = {"statistics.h", rows, KILN_COUNT(rows)};
