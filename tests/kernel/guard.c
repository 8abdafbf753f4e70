/* A grid is rounded only as far as the kernel guards against it. */
#include "kernel/guard.h"
#include "kernel/kernel.h"
#include "support/support.h"

#define HEAD "kernel void k(global int* m, int step, int offset, int rows, int cols, int n) "
#define IDS "int x = get_global_id(0), y = get_global_id(1); "
#define PIXEL "m[(offset + y * step) / 4 + x]"
#define BODY(text) HEAD "{ " IDS text " }"
#define TILE "local int t[256]; int l = get_local_id(1) * get_local_size(0) + get_local_id(0); "
#define BARRIER " barrier(CLK_LOCAL_MEM_FENCE); "

enum {
    ROWS = 37,
    COLS = 70
};

/* Each adds 1 to every pixel on an exact grid. n is COLS + 1. */
static const struct {
    const char *guarded_axes, *text;
} kernels[] = {
    {"", BODY(PIXEL "++;")},
    {"x", BODY("if (x < cols) " PIXEL "++;")},
    {"y", BODY("if (rows > y) " PIXEL "++;")},
    {"xy", BODY("if (x >= cols || !(y < rows)) return; " PIXEL "++;")},
    {"", BODY("/* if (x >= cols || y >= rows) return; */ " PIXEL " += rows + cols > 0;")},
    {"", BODY("if (x < cols || y < rows) " PIXEL "++;")},
    {"", BODY("if (x <= cols && y <= rows) " PIXEL "++;")},
    {"xy", BODY("if (x <= cols - 1 && y + 1 <= rows) " PIXEL "++;")},
    {"y", BODY("if (x < n && y < rows) " PIXEL "++;")},
    {"x", BODY("if (x < cols && y < cols) " PIXEL "++;")},
    {"", BODY("if (y * cols + x < rows * cols) " PIXEL "++;")},
    {"", BODY(PIXEL " += 2; if (x < cols && y < rows) " PIXEL "--;")},
    {"", BODY("int v = " PIXEL "; if (x < cols && y < rows) " PIXEL " = v + 1;")},
    {"xy", BODY("int v = m[(offset + min(y, rows - 1) * step) / 4 + (x < cols ? x : 0)];"
                "if (x < cols && y < rows) " PIXEL " = v + 1;")},
    {"", BODY("x = min(x, cols - 1); y = min(y, rows - 1); if (x < cols && y < rows) atomic_inc(&" PIXEL ");")},
    {"y", BODY("cols = cols + 9; if (x < cols && y < rows) " PIXEL "++;")},
    {"y", BODY("if (n) cols += 9; if (x < cols && y < rows) " PIXEL "++;")},
    {"y", BODY("int *p = &cols; *p += 9; if (x < cols && y < rows) " PIXEL "++;")},
    {"y", BODY("for (int i = 0; i < 9; i++) { if (i == 8 && x < cols && y < rows) " PIXEL "++; cols++; }")},
    {"y", BODY("{ int cols = 999; if (x >= cols || y >= rows) return; } " PIXEL "++;")},
    {"y", BODY("if (x < get_global_size(0) && y < rows) " PIXEL "++;")},
    {"y", BODY("if (x < cols && y < rows) " PIXEL " += get_global_size(0) == cols;")},
    {"", BODY("if (n < 0) { if (x >= cols || y >= rows) return; } " PIXEL "++;")},
    {"", BODY("do { if (x >= cols || y >= rows) break; } while (0); " PIXEL "++;")},
    {"", BODY("switch (n) { case 0: if (x >= cols || y >= rows) return; default: " PIXEL "++; }")},
    {"", BODY("if (n) goto on; if (x >= cols || y >= rows) return; on: " PIXEL "++;")},
    {"", BODY("global int *p[] = {&" PIXEL "}; global int *q = p[0]; ++*q;")},
    {"y", BODY("{ enum { cols = 999 }; if (x >= cols || y >= rows) return; } " PIXEL "++;")},
    {"", BODY("switch (n) { case 0: if (x >= cols || y >= rows) return; if (n) default: " PIXEL "++; }")},
    {"", BODY("size_t v = (size_t)(m)[(offset + y * step) / 4 + x]; if (x < cols && y < rows) " PIXEL " = v + 1;")},
    {"xy", BODY("int v[] = {[1] = sizeof " PIXEL " / 4}; if (x < cols && y < rows) " PIXEL " += v[1];")},
    {"xy", BODY("bool inside = (x < cols) & (y < rows); if (inside) n = abs(x), " PIXEL "++;")},
    {"xy", BODY("int2 at = (int2)(x, y), size = (int2)(cols, rows); if (at.x < size.x && at.y < size.y) " PIXEL "++;")},
    {"", BODY("int2 at = (int2)(x, y); at.x -= 9; if (at.x < cols && at.y < rows) " PIXEL "++;")},
    {"xy", BODY("if (x * 4 < cols << 2) for (int end = min(rows, y + 1); y < end; ++y) " PIXEL "++;")},
    {"xy",
     "#define OVER(v, size) ((v) >= size##s)\n#define GUARD do { if (OVER(x, col) || \\\n OVER(y, row)) return; } "
     "while (0)\n" BODY("GUARD; " PIXEL "++;")},
    {"", "#define GUARD if (x >= cols || y >= rows) return\n#undef GUARD\n#define GUARD\n" BODY("GUARD; " PIXEL "++;")},
    {"y", BODY("\n#if 2 * 3 > 7 || defined SAFE\nif (x >= cols) return;\n#elif !defined(SAFE)\nif (y >= rows) return;\n"
               "#endif\n" PIXEL "++;")},
    {"y", BODY("\n#ifndef __OPENCL_VERSION__\nif (x >= cols) return;\n#endif\nif (y < rows) " PIXEL "++;")},
    {"xy", "bool in(int v, int size) { if (v >= size) return false; return true; }\n"
           "void bump(global int *p) { ++*p; }\n" BODY("if (in(x, cols) && in(y, rows)) bump(&" PIXEL ");")},
    {"", "void check(int x, int y, int w, int h) { if (x >= w || y >= h) return; }\n" BODY(
             "check(x, y, cols, rows); " PIXEL "++;")},
    {"", "kernel void other(global int* m, int rows, int cols) { " IDS
         "if (x < cols && y < rows) *m = 0; }\n" BODY(PIXEL "++;")},
    {"xy",
     BODY(TILE "bool in = x < cols && y < rows; t[l] = in ? " PIXEL " : 0;" BARRIER "if (in) " PIXEL " = t[l] + 1;")},
    {"xy",
     "int mirror(int v, int n) { if (v < 0) return -v; if (v >= n) return (2 * n - 1 - v) / 9; return v; }\n" BODY(
         TILE
         "int row = y; if (row >= rows) row = rows - 1; t[l] = m[(offset + row * step) / 4 + mirror(x, cols)];" BARRIER
         "if (x < cols && y < rows) ({ " PIXEL " = t[l] + 1; });")},
    {"y", BODY(TILE "t[l] = 1;" BARRIER "if (x < n && y < rows) " PIXEL " += t[l];")},
    {"", BODY(TILE "t[l] = " PIXEL ";" BARRIER "if (x < cols && y < rows) " PIXEL " = t[l] + 1;")},
    {"", BODY(TILE "if (x >= cols || y >= rows) return; t[l] = 1;" BARRIER PIXEL " += t[l];")},
    {"x", HEAD "{ int x = get_group_id(0) * get_local_size(0) + get_local_id(0), y = get_global_id(1);"
               "if (x < cols) " PIXEL "++; }"},
};

/* The fake driver shows the grid. A work-group that is ragged along one axis only asks about that axis. */
TEST(a_grid_is_rounded_along_the_axes_that_the_kernel_guards, "")
{
    fake_state *fake = use_fake_driver();
    for (size_t i = 0; i < COUNT(kernels); i++) {
        clkiln_kernel *kernel = kernel_of(kernels[i].text, NULL);
        clkiln_mat *m = matrix(ROWS, COLS, CLKILN_S32C1, NULL);
        for (size_t axis = 0; axis < 2; axis++) {
            clkiln_launch_desc *launch = CLKILN_LAUNCH(.over = m, .local = {1, 1}, CLKILN_ARGS(m, COLS + 1));
            launch->local[axis] = 16;
            bool is_rounded = clkiln_launch(queue, kernel, launch, &err) == CLKILN_OK && fake->global[axis] % 16 == 0;
            if (err)
                assert_error(CLKILN_ERROR_INVALID, "does not divide the grid 70x37x1", "not rounded up", ".at_least");
            ck_assert_msg(is_rounded == (strchr(kernels[i].guarded_axes, "xy"[axis]) != NULL), "%s along %c:\n%s",
                          is_rounded ? "rounded" : "not rounded", "xy"[axis], kernels[i].text);
        }
    }
}

/* A frame of zeros around the view shows any stray write, and under Oclgrind a stray read fails too. */
static void assert_adds_one(clkiln_kernel *kernel, size_t rows, size_t cols, size_t local_x, size_t local_y)
{
    const size_t height = rows + 64, width = cols + 128;
    clkiln_mat *parent = matrix(height, width, CLKILN_S32C1, KEEP(calloc(height * width, sizeof(int))));
    clkiln_mat *m = KEEP(clkiln_mat_view(parent, 0, 0, cols, rows, &err));
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, .local = {local_x, local_y}, CLKILN_ARGS(m, cols + 1)), &err);
    const int *pixels = pixels_of(parent);
    for (size_t i = 0; i < height * width; i++)
        if (pixels[i] != (i / width < rows && i % width < cols))
            ck_abort_msg("row %zu, column %zu is %d", i / width, i % width, pixels[i]);
}

TEST(no_work_item_is_added_that_the_kernel_would_let_through, "oclgrind")
{
    /* One program holds all that need no macro, no goto and no particular work-group. */
    char *text = "";
    for (size_t i = 0; i < COUNT(kernels); i++)
        if (!strstr(kernels[i].text, "#define") && !strstr(kernels[i].text, "goto") && !strstr(kernels[i].text, "t[l]"))
            text = text_of("%s#define k k%zu\n%s\n#undef k\n", text, i, kernels[i].text);
    clkiln_program *program = program_of(text, "-w");
    /* Each costs PoCL a compile, so only Oclgrind runs them all. */
    for (size_t i = 0; i < COUNT(kernels); i += driver_is(POCL) && i >= 3 ? 8 : 1)
        if (strstr(text, text_of(" k%zu\n", i)))
            assert_adds_one(KEEP(clkiln_program_kernel_new(program, text_of("k%zu", i), &err)), ROWS, COLS, 0, 0);
}

TEST_CASES(a_kernel_that_never_reads_its_size_gets_an_exact_grid, "oclgrind", 2)
{
    const char *text = "#include <clkiln/mat.clh>\n"
                       "kernel void k(MAT_OUT(int, m), int n) { AT(m, get_global_id(1), get_global_id(0)) += 1; }";
    for (int run = 0; run <= _i; run++)
        open_context(NULL), kernel_of(text, NULL);
    ck_assert_uint_eq(COUNTED(DISK_HITS), _i);
    assert_adds_one(kernel_of(text, NULL), 2, _i ? 639 : 600, 0, 0);
    assert_adds_one(kernel_of(text, NULL), 2, _i ? 639 : 600, 16, 16);
}

TEST(the_guard_is_held_against_each_launchs_arguments, "")
{
    fake_state *fake = use_fake_driver();
    clkiln_kernel *kernel = kernel_of(BODY("if (x * 4 < n && y < rows) " PIXEL "++;"), NULL);
    clkiln_mat *m = matrix(ROWS, COLS, CLKILN_S32C1, NULL);
    const struct {
        int n;
        size_t per_item, width;
    } launches[] = {{COLS, 4, 64}, {72, 4, 64}, {73, 4, 18}, {COLS, 8, 9}, {COLS, 1, 128}, {-1, 4, 18}};
    for (size_t i = 0; i < COUNT(launches); i++) {
        clkiln_launch(queue, kernel,
                      CLKILN_LAUNCH(.over = m, .per_item = {launches[i].per_item}, CLKILN_ARGS(m, launches[i].n)),
                      &err);
        ck_assert_uint_eq(fake->global[0], launches[i].width);
    }
}

TEST(a_required_work_group_is_not_rounded_for_a_kernel_without_a_guard, "")
{
    clkiln_kernel *kernel =
        kernel_of("__attribute__((reqd_work_group_size(8, 2, 1))) " BODY("if (y < rows) " PIXEL "++;"), NULL);
    assert_adds_one(kernel, ROWS, 72, 0, 0);
    clkiln_mat *m = matrix(ROWS, COLS, CLKILN_S32C1, NULL);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, CLKILN_ARGS(m, 0)), &err);
    assert_error(CLKILN_ERROR_INVALID, "8x2x1 does not divide the grid 70x37x1", "along x", "with cols");
}

/* No work-group of the small set divides 70x70, so one that is chosen shows that the grid was rounded. */
TEST_CASES(the_examples_are_rounded, "", 4)
{
    static const char *const names[] = {"blur", "julia", "matmul", "copy"};
    clkiln_program *program = program_of_file(source_path(text_of("examples/%s.cl", names[_i])),
                                              "-D rowsPerWI=1 -D cn=1 -D srcT1_C1=uchar -D dstT_C1=uchar");
    clkiln_kernel *kernel = KEEP(clkiln_program_kernel_new(program, names[_i], &err));
    clkiln_mat *a = matrix(COLS, COLS, _i == 2 ? CLKILN_F32C1 : CLKILN_U8C3, NULL);
    clkiln_mat *b = matrix(COLS, COLS, clkiln_mat_type(a), NULL);
    const clkiln_launch_desc *launches[] = {
        CLKILN_LAUNCH(.over = b, CLKILN_ARGS(a, b)), CLKILN_LAUNCH(.over = b, CLKILN_ARGS(b, CLKILN_VECTOR(1, 1))),
        CLKILN_LAUNCH(.over = b, CLKILN_ARGS(a, a, b)),
        CLKILN_LAUNCH(.over = b, CLKILN_ARGS(clkiln_arg_mat(a, CLKILN_NO_SIZE), b))};
    clkiln_launch(queue, kernel, launches[_i], &err);
    assert_ok();
    ck_assert_uint_gt(kernel->point->shapes[0].local[0], 1);
}

TEST(the_limits_spare_long_sums_and_functions_that_are_not_called, "")
{
    fake_state *fake = use_fake_driver();
    char *sum = "x";
    for (int i = 0; i < 15; i++)
        sum = text_of("%s + %s", sum, sum);
    clkiln_kernel *kernel =
        kernel_of(text_of("void unused(void) { int (^block)(void) = ^{ return 1; }; again: goto again; }\n" BODY(
                              "if (x < cols && y < rows) *m = %s;"),
                          sum),
                  NULL);
    clkiln_mat *m = matrix(ROWS, COLS, CLKILN_S32C1, NULL);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, .local = {8, 8}, CLKILN_ARGS(m, 0)), &err);
    ck_assert(fake->global[0] == 72 && fake->global[1] == 40);
}

TEST(a_source_that_is_past_the_limits_gets_an_exact_grid, "")
{
    fake_state *fake = use_fake_driver();
    char *doubling = "#define A0 x\n", *nested = "x";
    for (int i = 1; i < 40; i++)
        doubling = text_of("%s#define A%d A%d + A%d\n", doubling, i, i - 1, i - 1);
    for (int i = 0; i < 300; i++)
        nested = text_of("(%s)", nested);
    const char *texts[] = {text_of("%s" BODY("if (x < cols && y < rows) *m = A39;"), doubling),
                           text_of(BODY("if (x < cols && y < rows) *m = %s;"), nested),
                           "int f(int x) { return f(x) + f(x); }\n" BODY("if (x < cols && y < rows) *m = f(x);")};
    for (size_t i = 0; i < COUNT(texts); i++) {
        clkiln_kernel *kernel = kernel_of(texts[i], NULL);
        clkiln_mat *m = matrix(ROWS, COLS, CLKILN_S32C1, NULL);
        clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, CLKILN_ARGS(m, 0)), &err);
        ck_assert(fake->global[0] == COLS && fake->global[1] == ROWS);
        clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, .local = {8, 8}, CLKILN_ARGS(m, 0)), &err);
        assert_error(CLKILN_ERROR_INVALID, "guard could not be read", " too ");
    }
}

TEST(global_variables_are_found_in_the_source, "")
{
    static const struct {
        bool has_any;
        const char *text;
    } sources[] = {
        {true, "global int count = 10;"},
        {true, "#define COUNTER(name) volatile __global uint name[2];\nCOUNTER(c)"},
        {true, "int next(void) { static global int count; return count++; }"},
        {true, "typedef struct { int a; } s; global s one;"},
        {false, "constant int table[] = {1, 2}; global int *at(global int *p) { global int *q = p; return q; }"},
        {false, "typedef global int *pointer; typedef struct { global int *p; } s; static int f(global int *p);"},
    };
    use_fake_driver();
    for (size_t i = 0; i < COUNT(sources); i++) {
        kiln_entry_point *point = kernel_of(text_of("%s\nkernel void k() {}", sources[i].text), NULL)->point;
        kiln_guard_read_once(point, &err);
        ck_assert_msg(point->guard->has_global_variables == sources[i].has_any, "%s", sources[i].text);
    }
}
