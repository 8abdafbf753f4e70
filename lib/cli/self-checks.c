#include "cli/self-checks.h"

#include <stdlib.h>

enum {
    /* Ragged, large enough for several work-groups, and small enough that a float holds the sum. */
    ROWS = 131,
    COLS = 301,
    /* Old versions of Mesa's llvmpipe leave a loop after 65,535. */
    ITERATIONS = 200000
};

static int pixel(const uint8_t *picture, int row, int col)
{
    row = row < 0 ? 0 : row < ROWS ? row : ROWS - 1;
    col = col < 0 ? 0 : col < COLS ? col : COLS - 1;
    return picture[row * COLS + col];
}

/* Runs a statement that sets `result` for each `col` of a row of 64. */
static clkiln_mat *run_kernel(clkiln_context *context, const char *statement, clkiln_mat *picture, clkiln_error **error)
{
    char *text = cli_format("kernel void check(global const uchar *picture, global uint *results, int iterations) {\n"
                            "    uint col = get_global_id(0), result = 0;\n"
                            "    %s\n"
                            "    results[col] = result;\n"
                            "}\n",
                            statement);
    clkiln_program_source *source = clkiln_program_source_new(text, error);
    clkiln_kernel *kernel = clkiln_kernel_new(context, "check", source, NULL, error);
    clkiln_mat *results = clkiln_mat_new(context, CLKILN_MAT(.rows = 1, .cols = 64, .type = CLKILN_U32C1), error);
    clkiln_launch(clkiln_context_queue(context), kernel,
                  CLKILN_LAUNCH(.global = {64}, CLKILN_ARGS(clkiln_arg_mat(picture, CLKILN_PTR_ONLY),
                                                            clkiln_arg_mat(results, CLKILN_PTR_ONLY), (int)ITERATIONS)),
                  error);
    clkiln_kernel_unref(kernel);
    clkiln_program_source_unref(source);
    free(text);
    return results;
}

static clkiln_mat *run_trivial(clkiln_context *context, clkiln_mat *picture, clkiln_error **error)
{
    return run_kernel(context, "result = picture[col] + col * col;", picture, error);
}

static double expect_trivial(cli_check_location at)
{
    return pixel(at.picture, 0, at.col) + at.col * at.col;
}

static clkiln_mat *run_loop(clkiln_context *context, clkiln_mat *picture, clkiln_error **error)
{
    return run_kernel(context, "for (int i = 0; i < iterations; i++) result += picture[(i + col) % 256];", picture,
                      error);
}

static double expect_loop(cli_check_location at)
{
    double sum = 0;
    for (int i = 0; i < ITERATIONS; i++)
        sum += at.picture[(i + at.col) % 256];
    return sum;
}

static clkiln_mat *run_map(clkiln_context *context, clkiln_mat *picture, clkiln_error **error)
{
    clkiln_mat *y = NULL;
    clkiln_map(clkiln_context_queue(context),
               CLKILN_MAP(.code = "y = 2 * a - 100", CLKILN_OPERANDS(CLKILN_IN("a", picture), CLKILN_OUT("y", &y, 0))),
               error);
    return y;
}

static double expect_map(cli_check_location at)
{
    int y = 2 * pixel(at.picture, at.row, at.col) - 100;
    return y < 0 ? 0 : y > UINT8_MAX ? UINT8_MAX : y;
}

static clkiln_mat *run_stencil(clkiln_context *context, clkiln_mat *picture, clkiln_error **error)
{
    clkiln_mat *y = NULL;
    clkiln_stencil(clkiln_context_queue(context),
                   CLKILN_STENCIL(.code = "y = a(-1, -1) + 2 * a(1, 0) - 4 * a(0, 1)", .width = 3, .height = 3,
                                  .border = CLKILN_BORDER_REPLICATE,
                                  CLKILN_OPERANDS(CLKILN_SOURCE("a", picture), CLKILN_OUT("y", &y, CLKILN_F32))),
                   error);
    return y;
}

static double expect_stencil(cli_check_location at)
{
    return pixel(at.picture, at.row - 1, at.col - 1) + 2 * pixel(at.picture, at.row, at.col + 1) -
           4 * pixel(at.picture, at.row + 1, at.col);
}

static clkiln_mat *run_scan(clkiln_context *context, clkiln_mat *picture, clkiln_error **error)
{
    clkiln_mat *y = NULL;
    clkiln_scan(clkiln_context_queue(context),
                CLKILN_SCAN(.summand = "s = a", .code = "y = s",
                            CLKILN_OPERANDS(CLKILN_IN("a", picture), CLKILN_PARTIAL("s", CLKILN_S32),
                                            CLKILN_OUT("y", &y, CLKILN_S32))),
                error);
    return y;
}

static double expect_scan(cli_check_location at)
{
    double sum = at.row ? at.results[(at.row - 1) * COLS + at.col] : 0;
    for (int col = 0; col <= at.col; col++)
        sum += at.picture[at.row * COLS + col];
    return sum;
}

static clkiln_mat *run_reduction(clkiln_context *context, clkiln_mat *picture, clkiln_error **error)
{
    clkiln_mat *total = NULL;
    clkiln_reduce(clkiln_context_queue(context),
                  CLKILN_REDUCE(.code = "total = a", CLKILN_OPERANDS(CLKILN_IN("a", picture)),
                                CLKILN_TOTALS(CLKILN_TOTAL("total", CLKILN_SUM, CLKILN_U8)), .to_device = &total),
                  error);
    return total;
}

static double expect_reduction(cli_check_location at)
{
    double sum = 0;
    for (int i = 0; i < ROWS * COLS; i++)
        sum += at.picture[i];
    return sum;
}

const cli_self_check cli_self_checks[] = {
    {"a trivial kernel", run_trivial, expect_trivial},
    {"a long loop", run_loop, expect_loop},
    {"a map", run_map, expect_map},
    {"a stencil", run_stencil, expect_stencil},
    {"a scan", run_scan, expect_scan},
    {"a reduction", run_reduction, expect_reduction},
    {NULL, NULL, NULL},
};

bool cli_self_check_run(clkiln_context *context, const cli_self_check *check, cli_mismatch *mismatch,
                        clkiln_error **error)
{
    uint8_t bytes[ROWS * COLS];
    for (uint32_t i = 0, state = 1; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)((state = state * 1664525 + 1013904223) >> 24);
    clkiln_mat *picture =
        clkiln_mat_new(context, CLKILN_MAT(.rows = ROWS, .cols = COLS, .type = CLKILN_U8C1, .data = bytes), error);
    clkiln_mat *result = check->on_device(context, picture, error);
    size_t cols = clkiln_mat_cols(result), count = clkiln_mat_rows(result) * cols, right = 0;
    double *stored = cli_alloc(count + 1, sizeof *stored), *actual = cli_alloc(count + 1, sizeof *actual);
    clkiln_mat_read(clkiln_context_queue(context), result, stored, 0, error);
    clkiln_depth_convert(clkiln_type_depth(clkiln_mat_type(result)), stored, CLKILN_F64, actual, count, error);
    for (; !*error && right < count; right++) {
        const cli_check_location at = {bytes, actual, (int)(right / cols), (int)(right % cols)};
        *mismatch = (cli_mismatch){right, actual[right], check->on_host(at)};
        if (mismatch->actual != mismatch->expected)
            break;
    }
    free(actual);
    free(stored);
    clkiln_mat_unref(result);
    clkiln_mat_unref(picture);
    return !*error && right == count;
}
