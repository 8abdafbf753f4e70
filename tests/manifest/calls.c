/* Calls and graphs in manifests, written by hand and recorded. */
#include "support/support.h"

#include <glob.h>
#include <jansson.h>

enum {
    ROWS = 6,
    COLS = 20
};

static char notes[8192];

static void note_trouble(void *user, const clkiln_manifest_item *item)
{
    if (item->status > CLKILN_ITEM_PRESENT)
        snprintf(notes + strlen(notes), sizeof notes - strlen(notes), "%s: %s\n", item->title, item->note);
}

static void note_jobs(void *jobs, const char *stage, size_t done, size_t total)
{
    if (strcmp(stage, "building") == 0)
        *(size_t *)jobs = total;
}

/* Returns how many jobs the building was split into. */
static size_t precompile(const char *path, const char *cache, bool check)
{
    size_t jobs = 0;
    *notes = '\0';
    clkiln_manifest *manifest = clkiln_manifest_new(CLKILN_MANIFEST(.path = path), &err);
    KEEP(clkiln_manifest_precompile(manifest,
                                    CLKILN_MANIFEST_PRECOMPILE(.context = CLKILN_CONTEXT(.binary_path = cache),
                                                               .check = check, .report = note_trouble,
                                                               .progress = note_jobs, .user = &jobs),
                                    &err));
    clkiln_manifest_unref(manifest);
    assert_ok();
    return jobs;
}

static clkiln_mat *filled(uint8_t value)
{
    uint8_t pixels[ROWS * COLS];
    return matrix(ROWS, COLS, CLKILN_U8C1, memset(pixels, value, sizeof pixels));
}

static double first_value(clkiln_mat *mat)
{
    double values[ROWS * COLS] = {0};
    clkiln_read_doubles(queue, KEEP(mat), values, COUNT(values), &err);
    assert_ok();
    return *values;
}

/* The application that calls.json describes. */
static void call_formulas(void)
{
    clkiln_mat *a = filled(10), *y[4] = {NULL};
    clkiln_map(queue,
               CLKILN_MAP(.code = "y = twice(a) * k + t[1] + SHIFT", .header = "#include \"twice.clh\"",
                          .options = "-D SHIFT=1 -I inc/deep", .mask = a,
                          CLKILN_OPERANDS(CLKILN_IN("a", a), CLKILN_SCALAR_OF("k", CLKILN_S32, 20),
                                          CLKILN_TABLE_OF("t", CLKILN_S16, ((const double[]){5, 6}), 2),
                                          CLKILN_OUT("y", &y[0], CLKILN_S16))),
               &err);
    ck_assert_double_eq(first_value(y[0]), 407);
    double results[2] = {0};
    clkiln_reduce(queue,
                  CLKILN_REDUCE(.code = "low = a; bits = a", CLKILN_OPERANDS(CLKILN_IN("a", a)), .to_host = results,
                                CLKILN_TOTALS(CLKILN_TOTAL("low", CLKILN_MIN_PLACE, CLKILN_U8),
                                              CLKILN_CUSTOM_TOTAL("bits", CLKILN_U8, "a | b", "0")),
                                CLKILN_RESULTS("low + bits", "count")),
                  &err);
    ck_assert(results[0] == 20 && results[1] == ROWS * COLS);
    clkiln_mat *view = KEEP(clkiln_mat_view_in_parent(a, 1, 1, 5, 4, &err));
    clkiln_separable(
        queue,
        CLKILN_STENCIL(.across = "h = a(-1) * t[0]", .code = "y = h(1) * t[1]", .width = 3, .height = 3,
                       .border = CLKILN_BORDER_CONSTANT, .fill = {9, 9, 9, 9},
                       CLKILN_OPERANDS(CLKILN_SOURCE("a", view), CLKILN_TAPS("t", 0, ((const double[]){0.1, 30}), 2),
                                       CLKILN_PARTIAL("h", 0), CLKILN_OUT("y", &y[1], 0))),
        &err);
    ck_assert_double_eq(first_value(y[1]), 30);
    clkiln_resample(queue,
                    CLKILN_RESAMPLE(.code = "y = a(col + 0.5f, row)", .interpolation = CLKILN_LINEAR,
                                    .border = CLKILN_BORDER_WRAP, .rows = 2, .cols = 3,
                                    CLKILN_OPERANDS(CLKILN_SOURCE("a", a), CLKILN_OUT("y", &y[2], 0))),
                    &err);
    ck_assert_double_eq(first_value(y[2]), 10);
    clkiln_scan(
        queue,
        CLKILN_SCAN(.summand = "s = a", .code = "y = s", .direction = CLKILN_ALONG_ROWS,
                    CLKILN_OPERANDS(CLKILN_IN("a", a), CLKILN_PARTIAL("s", CLKILN_S32), CLKILN_OUT("y", &y[3], 0))),
        &err);
    ck_assert_double_eq(first_value(y[3]), 10);
}

static void run_graph(void)
{
    clkiln_mat *a = filled(10), *copy = filled(0), *more = NULL, *wide = NULL, *total = NULL;
    clkiln_kernel *kernel =
        KEEP(clkiln_kernel_new(ctx, "k", KEEP(clkiln_program_source_new_file("k.cl", &err)), "", &err));
    clkiln_graph_begin(queue, &err);
    clkiln_add_constant(queue, a, CLKILN_VALUES(5), &more, &err);
    clkiln_stencil(queue,
                   CLKILN_STENCIL(.code = "y = a(1, 0) * 2", .width = 3, .height = 1, .border = CLKILN_BORDER_REPLICATE,
                                  CLKILN_OPERANDS(CLKILN_SOURCE("a", KEEP(more)), CLKILN_OUT("y", &wide, 0))),
                   &err);
    clkiln_launch(queue, kernel,
                  CLKILN_LAUNCH(.global = {1}, .local = {1}, CLKILN_ARGS(clkiln_arg_mat(KEEP(wide), CLKILN_PTR_ONLY))),
                  &err);
    clkiln_mat *scratch = matrix(ROWS, COLS, CLKILN_U8C1, NULL);
    clkiln_mat_fill(queue, scratch, CLKILN_VALUES(3), &err);
    clkiln_subtract(queue, wide, scratch, &wide, &err);
    clkiln_mat_copy(queue, wide, copy, &err);
    clkiln_sum(queue, wide, NULL, &total, &err);
    clkiln_graph *graph = clkiln_graph_end(queue, CLKILN_GRAPH(CLKILN_KEEP(total)), &err);
    clkiln_graph_run(queue, graph, NULL, &err);
    clkiln_graph_unref(graph);
    ck_assert_double_eq(first_value(total), 27 * ROWS * COLS + 100);
}

/* PoCL unpacks an entry into its cache, and any code that it compiles lands there too. */
static void assert_driver_compiled_nothing(void)
{
    glob_t objects, entries;
    ck_assert_int_eq(glob("driver/*/*/*/*/*.so", 0, NULL, &objects), 0);
    ck_assert_int_eq(glob("typed/*.entry", 0, NULL, &entries), 0);
    for (size_t i = 0; i < objects.gl_pathc; i++) {
        size_t size, entry_size, holders = 0;
        const char *object = read_file(objects.gl_pathv[i], &size);
        for (size_t j = 0; j < entries.gl_pathc; j++) {
            const char *entry = read_file(entries.gl_pathv[j], &entry_size);
            holders += memmem(entry, entry_size, object, size) != NULL;
        }
        ck_assert_msg(holders, "%s was compiled", objects.gl_pathv[i]);
    }
    globfree(&objects);
    globfree(&entries);
}

static void run_application(int unused)
{
    setenv("POCL_CACHE_DIR", "driver", 1);
    open_context(
        CLKILN_CONTEXT(.system_path = "typed", .cache_mode = CLKILN_CACHE_FAIL_ON_MISS, .record_path = "seen"));
    call_formulas();
    run_graph();
    ck_assert_str_eq(warnings, "");
    release_all();
}

TEST(an_application_compiles_nothing_after_its_manifest_or_its_recording, "plain")
{
    write_file("m.json", read_file(source_path("tests/manifest/calls.json"), NULL));
    write_file("k.cl", "kernel void k(global uchar *p) { *p += 100; }");
    write_file("inc/deep/twice.clh", "#include \"../two.clh\"\n#include <again.clh>\n#define twice(v) ((v) * TWO)");
    write_file("inc/two.clh", "#pragma once\nenum { TWO = 2 };");
    ck_assert_int_eq(symlink("../two.clh", "inc/deep/again.clh"), 0);
    /* Five calls, a kernel, and a graph with a program on each side of that kernel. */
    ck_assert_uint_ge(precompile("m.json", "typed", false), 8);
    ck_assert_str_eq(notes, "");
    ck_assert_int_eq(wait_for(start_process(run_application, 0)), 0);
    if (driver_is(POCL))
        assert_driver_compiled_nothing();

    json_t *seen = json_load_file("seen/manifest.json", 0, NULL);
    ck_assert_uint_eq(json_array_size(json_object_get(seen, "programs")), 1);
    ck_assert_uint_eq(json_array_size(json_object_get(seen, "calls")), 5);
    ck_assert_uint_eq(json_array_size(json_object_get(seen, "graphs")), 1);
    json_decref(seen);
    const char *text = read_file("seen/manifest.json", NULL);
    assert_contains(text, "\"code\": \"y = a(1, 0) * 2\"");
    assert_contains(text, "\"values\": \"0.1,30\"");

    /* The recording needs nothing outside its folder, and gives the very same programs. */
    ck_assert(rename("seen", "moved") == 0 && rename("inc", "gone") == 0);
    precompile("moved/manifest.json", "typed", true);
    ck_assert_str_eq(notes, "");
    glob_t entries;
    ck_assert_int_eq(glob("typed/*.entry", 0, NULL, &entries), 0);
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        ck_assert_int_eq(rename(entries.gl_pathv[i], "hidden"), 0);
        precompile("moved/manifest.json", "typed", true);
        ck_assert_msg(*notes, "the recording does not need %s", entries.gl_pathv[i]);
        ck_assert_int_eq(rename("hidden", entries.gl_pathv[i]), 0);
    }
    globfree(&entries);
}

static size_t count_recorded(const char *text)
{
    ck_assert_str_eq(warnings, "");
    assert_ok();
    return count_of(read_file("seen/manifest.json", NULL), text);
}

/* The application's own entries may lack only code for the grids that it has not launched. */
static void assert_cache_has_recorded_programs(void)
{
    precompile("seen/manifest.json", "cache", true);
    ck_assert_msg(count_of(notes, "\n") == count_of(notes, ": it has no code for"), "%s", notes);
}

TEST(similar_calls_are_recorded_once_and_each_plan_of_a_graph_is, "")
{
    open_context(CLKILN_CONTEXT(.record_path = "seen"));
    clkiln_mat *a = matrix(200, 300, CLKILN_U8C1, NULL), *b = matrix(200, 300, CLKILN_U8C1, NULL);
    for (size_t i = 0; i < 20; i++) {
        clkiln_mat *view = KEEP(clkiln_mat_view(a, 1, i * 4, 129 + 2 * i, 101, &err));
        clkiln_add_constant(queue, view, CLKILN_VALUES((double)i), &view, &err);
    }
    ck_assert_uint_eq(count_recorded("add-constant"), 1);
    ck_assert_uint_eq(count_recorded("\"offset\": 1\n"), 1);

    clkiln_graph_begin(queue, &err);
    clkiln_add_constant(queue, a, CLKILN_VALUES(1), &b, &err);
    clkiln_graph *graph = clkiln_graph_end(queue, NULL, &err);
    clkiln_graph_run(queue, graph, CLKILN_RUN(CLKILN_SWAPS(CLKILN_SET(1, "value", 2))), &err);
    ck_assert_uint_eq(count_recorded("\"steps\""), 1);
    clkiln_mat *padded = KEEP(clkiln_mat_new(ctx, CLKILN_MAT(.rows = 200, .cols = 300, .step = 333), &err));
    clkiln_graph_run(queue, graph, CLKILN_RUN(CLKILN_SWAPS(CLKILN_SWAP(a, padded))), &err);
    clkiln_graph_unref(graph);
    ck_assert(count_recorded("\"steps\"") == 2 && count_recorded("\"step\": 333") == 1);
    release_all();
    assert_cache_has_recorded_programs();
}

TEST(lists_slices_and_views_of_intermediates_come_back_from_a_recording, "")
{
    open_context(CLKILN_CONTEXT(.record_path = "seen"));
    clkiln_mat *cube = KEEP(clkiln_mat_new(ctx, CLKILN_MAT(.slices = 4, .rows = 3, .cols = 5, .step = 7), &err));
    clkiln_mat *halves[] = {KEEP(clkiln_mat_view_slices(cube, 0, 2, &err)),
                            KEEP(clkiln_mat_view_slices(cube, 2, 2, &err))};
    clkiln_op_run(queue, clkiln_op_find("not", &err),
                  CLKILN_OP(.inputs = halves, .input_count = 1, .outputs = halves, .output_count = 1, .list_length = 2),
                  &err);

    clkiln_mat *a = filled(1), *inverse = NULL, *small = matrix(2, 4, CLKILN_U8C1, (uint8_t[8]){0});
    clkiln_graph_begin(queue, &err);
    clkiln_invert(queue, a, &inverse, &err);
    clkiln_mat *part = KEEP(clkiln_mat_view_in_parent(KEEP(inverse), 3, 1, 4, 2, &err));
    clkiln_dilate(queue, part, 3, 3, 1, CLKILN_BORDER_DEFAULT, &small, &err);
    clkiln_graph_unref(clkiln_graph_end(queue, CLKILN_GRAPH(.fusion = CLKILN_FUSE_ALL), &err));
    ck_assert(count_recorded("\"is\": \"2x3x5 u8c1\"") == 2 && count_recorded("\"in_parent\": true") == 1);
    ck_assert_uint_eq(count_recorded("\"fusion\": \"all\""), 1);
    release_all();
    assert_cache_has_recorded_programs();
}

TEST(a_formula_that_is_not_utf_8_is_listed_as_omitted, "")
{
    open_context(CLKILN_CONTEXT(.record_path = "seen"));
    clkiln_mat *a = filled(1);
    clkiln_map(queue, CLKILN_MAP(.code = "y = 2 /* \xe9 */", CLKILN_OPERANDS(CLKILN_OUT("y", &a, 0))), &err);
    assert_ok();
    assert_contains(warnings, "UTF-8");
    precompile("seen/manifest.json", "cache", true);
    assert_contains(notes, "map: it could not be recorded");
}

/* With ' for ". */
static void write_manifest(const char *text)
{
    char *json = text_of("%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_file("m.json", json);
}

TEST(slips_show_before_any_work_and_say_where_they_are, "")
{
#define INVERT "'call': 'invert', 'inputs': 'a', 'outputs': 'b'"
#define OPERAND(fields) "{'calls': [{'call': 'map', 'code': '1', 'operands': [{'name': 'y', " fields "}]}]}"
    static const char *const cases[][2] = {
        {"{'calls': [{" INVERT "}]}", "calls[0].inputs: \"a\" is not under \"matrices\""},
        {"{'calls': [{'call': 'invrt'}]}", "calls[0].call: there is no primitive named 'invrt'"},
        {"{'calls': [3]}", "calls[0]: must be an object"},
        {"{'calls': [{'matrices': {'a': '4x u8'}, " INVERT "}]}", "calls[0].matrices.a: must be a type"},
        {"{'calls': [{'matrices': {'a': 'u8'}, 'shape': [[1, 2], [3]], " INVERT "}]}", "shape: must be [ROWS, COLS]"},
        {"{'calls': [{'matrices': {'a': {'is': 'u8', 'view_of': 'a'}}, " INVERT "}]}", "a view of itself"},
        {"{'calls': [{'matrices': {'a': {'is': 'u8', 'offset': 1}}, " INVERT "}]}", "needs \"view_of\""},
        {"{'calls': [{'matrices': {'a': 'u8'}, 'call': 'add', 'inputs': 'a', 'outputs': 'b'}]}", "must name 2"},
        {"{'calls': [{'call': 'median', 'parameters': {'size': 'big'}}]}", "calls[0].parameters.size: "},
        {"{'calls': [{'call': 'threshold'}]}", "needs \"level\""},
        {OPERAND("'role': 'output'"), "operands[0].role: must be one of in, out, scalar"},
        {OPERAND("'role': 'scalar', 'matrix': 'a'"), "must have \"values\" and no \"matrix\""},
        {OPERAND("'role': 'out', 'matrix': 'a', 'type': 'u9'"), "operands[0].type"},
        {"{'calls': [{'call': 'map', 'width': 3}]}", "unknown key \"width\""},
        {"{'graphs': [{'matrices': {'a': 'u8'}, 'steps': [{" INVERT "}], 'keep': 'c'}]}", "graphs[0].keep: \"c\""},
        {"{'graphs': [{'steps': [{'call': 'copy'}]}]}", "graphs[0].steps[0]: needs \"from\" and \"to\""},
        {"{'graphs': [{}]}", "needs a list of \"steps\""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_manifest(cases[i][0]);
        clkiln_manifest_new(CLKILN_MANIFEST(.path = "m.json"), &err);
        assert_error(CLKILN_ERROR_INVALID, cases[i][1]);
    }
    write_manifest("{'format': 2, 'pipelines': []}");
    clkiln_manifest_new(CLKILN_MANIFEST(.path = "m.json"), &err);
    assert_error(CLKILN_ERROR_UNSUPPORTED, "format 2");

    write_manifest("{'graphs': [{'name': 'mine', 'shape': [[2, 3], [4, 5]], 'matrices': {'a': 'u8', 'c': 'f32'}, "
                   "'steps': [{" INVERT "}, {'call': 'add', 'inputs': ['b', 'c'], 'outputs': 'd'}]}]}");
    precompile("m.json", "cache", false);
    assert_contains(notes, "mine at 2x3 (graphs[0]): step 2");
    assert_contains(notes, "mine at 4x5 (graphs[0]): step 2");
}
