/* Loading a manifest and precompiling it from C. tests/cli/precompile.py has the format's rules. */
#include "support/support.h"

#include <locale.h>

static char items[8192], stages[512];

static clkiln_manifest *manifest_of(const char *json)
{
    write_file("k/a.cl", RESULT_KERNEL " { *out = 3; }");
    write_file("k/m.json", json);
    return keep_until_end(clkiln_manifest_new(CLKILN_MANIFEST(.path = "k/m.json"), &err),
                          (void (*)(void))clkiln_manifest_unref);
}

static void note_item(void *user, const clkiln_manifest_item *item)
{
    static const char *const names[] = {"", "built", "present", "missing", "failed", "not covered"};
    snprintf(items + strlen(items), sizeof items - strlen(items), "%s %s on %s: %s\n", names[item->status], item->title,
             item->device, item->note);
}

static void note_stage(void *user, const char *stage, size_t done, size_t total)
{
    snprintf(stages + strlen(stages), sizeof stages - strlen(stages), "%c%zu/%zu ", *stage, done, total);
}

static clkiln_manifest_totals *precompile(clkiln_manifest *manifest, const clkiln_manifest_precompile_desc *desc)
{
    clkiln_manifest_precompile_desc own = *desc;
    own.report = note_item;
    own.progress = note_stage;
    *items = *stages = '\0';
    return KEEP(clkiln_manifest_precompile(manifest, &own, &err));
}

TEST(a_crashed_compile_is_reported_and_the_rest_go_on, "")
{
    fake_state *fake = use_fake_driver();
    clkiln_manifest *manifest =
        manifest_of("{\"programs\": [{\"source\": \"a.cl\", \"defines\": {\"FAKE_CRASH\": [0, 1, 2]}}]}");
    clkiln_manifest_unref(clkiln_manifest_ref(manifest));
    const clkiln_manifest_totals *totals = precompile(manifest, CLKILN_MANIFEST_PRECOMPILE(.jobs = 2));
    assert_ok();
    ck_assert(totals->programs == 3 && totals->built == 2 && totals->failed == 1 && totals->remaining == 0);
    ck_assert(!totals->stopped && !totals->in_process_reason && fake->calls == 0);
    assert_contains(items, "failed a.cl -D FAKE_CRASH=1 on Fake dgpu: the driver crashed (Aborted)");
    assert_contains(items, "built a.cl -D FAKE_CRASH=2 on Fake dgpu: this is the driver's own binary");
    ck_assert_str_eq(stages, "l0/3 l1/3 l2/3 l3/3 b0/3 b1/3 b2/3 b3/3 ");

    totals = precompile(manifest, CLKILN_MANIFEST_PRECOMPILE(.check = true));
    ck_assert(totals->present == 2 && totals->failed == 1);
    assert_contains(items, "missing a.cl -D FAKE_CRASH=1");
    ck_assert_int_eq(clkiln_program_origin(program_of_file("k/a.cl", "-D FAKE_CRASH=2")), CLKILN_ORIGIN_DISK);
}

TEST(a_system_cache_counts_only_when_checking, "")
{
    setenv("FAKE_CL_DEVICES", "dgpu,cpu", 1);
    setenv("FAKE_CL_PLATFORM", INTEL, 1);
    use_fake_driver();
    clkiln_manifest *manifest = manifest_of("{\"programs\": [{\"source\": \"a.cl\"}]}");
    clkiln_device *cpu = KEEP(clkiln_device_new("cpu", &err));
    precompile(manifest, CLKILN_MANIFEST_PRECOMPILE(.context = CLKILN_CONTEXT(.device = cpu, .binary_path = "system")));
    ck_assert_str_eq(items, "built a.cl on Fake cpu: \n");
    const clkiln_context_desc *over = CLKILN_CONTEXT(.selector = "cpu", .system_path = "system");
    ck_assert_uint_eq(precompile(manifest, CLKILN_MANIFEST_PRECOMPILE(.context = over, .check = true))->present, 1);
    ck_assert_uint_eq(precompile(manifest, CLKILN_MANIFEST_PRECOMPILE(.context = over))->built, 1);
}

static bool has_built_one(void *user)
{
    return strstr(items, "built");
}

TEST(the_caller_can_stop_it_with_a_compile_hanging, "")
{
    use_fake_driver();
    const clkiln_manifest_totals *totals =
        precompile(manifest_of("{\"programs\": [{\"source\": \"a.cl\", \"defines\": {\"FAKE_HANG\": [1, 0]}}]}"),
                   CLKILN_MANIFEST_PRECOMPILE(.jobs = 2, .should_stop = has_built_one));
    ck_assert(totals->stopped && totals->built == 1 && totals->remaining == 1 && totals->failed == 0);
}

TEST(without_a_helper_it_builds_here_and_says_so, "pocl")
{
    setenv("CLKILN_WORKER", "absent", 1);
    const clkiln_manifest_totals *totals =
        precompile(manifest_of("{\"programs\": [{\"source\": \"a.cl\"}]}"), CLKILN_MANIFEST_PRECOMPILE());
    assert_ok();
    assert_contains(totals->in_process_reason, "cannot start absent");
    ck_assert(totals->built == 1 && totals->portable == 1 && totals->failed == 0);
    assert_contains(items, "only in a new worker process");
    ck_assert(!getenv("POCL_BINARY_SPECIALIZE_WG"));
    ck_assert_int_eq(result_of(program_of_file("k/a.cl", NULL)), 3);
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
}

TEST(numbers_keep_their_point_in_any_locale, "")
{
    use_fake_driver();
    ck_assert(setlocale(LC_NUMERIC, "de_DE.UTF-8"));
    precompile(
        manifest_of("{\"programs\": [{\"source\": \"a.cl\", \"defines\": {\"A\": 0.1, \"B\": 2.0, \"C\": 1e-5}}]}"),
        CLKILN_MANIFEST_PRECOMPILE(.check = true));
    assert_contains(items, "a.cl -D A=0.1 -D B=2.0 -D C=1e-05 on");
    size_t count = 0;
    const double *numbers =
        KEEP(clkiln_op_param_parse(clkiln_op_find("add-constant", &err)->params[0], "1.5,2", &count, &err));
    ck_assert(count == 2 && numbers[0] == 1.5 && numbers[1] == 2);
}

TEST(bad_requests_name_their_cause, "")
{
    use_fake_driver();
    clkiln_manifest_new(CLKILN_MANIFEST(.primitives = "add"), &err);
    assert_error(CLKILN_ERROR_INVALID, "both primitives and types");
    clkiln_manifest_new(CLKILN_MANIFEST(.path = "absent.json"), &err);
    assert_error(CLKILN_ERROR_IO, "absent.json");
    clkiln_manifest_new(CLKILN_MANIFEST(.primitives = "add,rgb-to-hsv", .types = "s16c3"), &err);
    assert_error(CLKILN_ERROR_INVALID, "rgb-to-hsv takes none",
                 KEEP(clkiln_op_types(clkiln_op_find("rgb-to-hsv", NULL), NULL)));
    manifest_of("{\"primitives\": [{\"name\": \"add\", \"type\": \"u8\", \"shape\": [2, 3], \"size\": [2, 3]}]}");
    assert_error(CLKILN_ERROR_INVALID, "primitives[0]: has both");
    const char *key = text_of("%0400d", 7);
    manifest_of(text_of("{\"programs\": [{\"source\": \"a.cl\", \"defines\": {\"K%s\": []}}]}", key));
    assert_error(CLKILN_ERROR_INVALID, text_of("programs[0].defines.K%s: is an empty list", key));

    clkiln_manifest *manifest = manifest_of("{\"programs\": []}");
    precompile(manifest, CLKILN_MANIFEST_PRECOMPILE(.shard_index = 2, .shard_count = 2));
    assert_error(CLKILN_ERROR_INVALID, ".shard_index");
    precompile(manifest, CLKILN_MANIFEST_PRECOMPILE(.jobs = 5000));
    assert_error(CLKILN_ERROR_LIMIT, "1024");
    precompile(manifest, CLKILN_MANIFEST_PRECOMPILE(.context = CLKILN_CONTEXT(.selector = "no such")));
    assert_error(CLKILN_ERROR_NO_DEVICE, "no such");
    ck_assert_uint_eq(KEEP(clkiln_manifest_precompile(manifest, NULL, &err))->programs, 0);
}

static void note_tuned(void *user, const char *title, const char *kernel, clkiln_space *space, clkiln_search *search)
{
    snprintf(items, sizeof items, "%s %s", (const char *)user, title);
}

TEST(listed_primitives_are_tuned_and_other_programs_skipped, "")
{
    open_context(NULL);
    clkiln_manifest *manifest = manifest_of("{\"programs\": [{\"source\": \"a.cl\"}], \"primitives\": "
                                            "[{\"name\": \"invert\", \"type\": \"u8c1\", \"shape\": [9, 20]}]}");
    clkiln_manifest_tune(ctx, manifest, CLKILN_SEARCH(.trials = 1), note_tuned, "tuned", &err);
    assert_ok();
    ck_assert_str_eq(items, "tuned invert u8c1");
    ck_assert_uint_eq(count_files("cache/*.tuned"), 1);
}

TEST(a_manifest_keeps_its_folders_when_the_host_changes_its_own, "")
{
    use_fake_driver();
    write_file("k/b.cl", "#include <h.h>\n" RESULT_KERNEL " {}");
    write_file("k/inc/h.h", "// found");
    write_file("k/empty.tuned", "");
    clkiln_manifest *manifest = manifest_of("{\"programs\": [{\"source\": \"b.cl\", \"include\": \"inc\"}]}");
    program_of_file("k/b.cl", "-I k/inc");
    const clkiln_context_desc *cache = CLKILN_CONTEXT(.binary_path = clkiln_context_binary_path(ctx));
    ck_assert_int_eq(chdir("k/inc"), 0);
    ck_assert_uint_eq(precompile(manifest, CLKILN_MANIFEST_PRECOMPILE(.context = cache, .check = true))->present, 1);
    ck_assert_msg(!strstr(items, "No such file"), "%s", items);
}

TEST(a_null_parameter_is_left_to_its_example, "")
{
    use_fake_driver();
    precompile(manifest_of("{\"primitives\": [{\"name\": \"gaussian-blur\", \"type\": \"u8c1\", \"shape\": [9, 9], "
                           "\"parameters\": {\"size\": [null, 3]}}]}"),
               CLKILN_MANIFEST_PRECOMPILE(.check = true));
    assert_ok();
    assert_contains(items, "gaussian-blur u8c1 on");
    assert_contains(items, "gaussian-blur u8c1 --size 3 on");
}
