/* One run's environment and mishaps must not reach later runs through the cache. */
#include "cache/entry.h"
#include "support/support.h"

#define TEXT RESULT_KERNEL " { out[0] = get_local_size(0); }"
#define AMD "AMD Accelerated Parallel Processing"

static clkiln_explanation *explain(void)
{
    return KEEP(clkiln_cache_explain(ctx, KEEP(clkiln_program_source_new(TEXT, &err)), NULL, &err));
}

static const struct {
    const char *platform, *variable;
    bool is_in_key;
} settings[] = {
    {INTEL, "CL_CONFIG_USE_FAST_RELAXED_MATH", true},
    {INTEL, "CL_CONFIG_CPU_RT_LOOP_UNROLL_FACTOR", true},
    {INTEL, "CL_CONFIG_REPLACE_IR_AFTER_OPTIMIZER", true},
    {INTEL, "CL_CONFIG_CPU_TBB_NUM_WORKERS", false},
    {INTEL " Graphics", "NEO_FP64_EMULATION", true},
    {INTEL " HD Graphics", "InjectInternalBuildOptions", true},
    {INTEL " Graphics", "IGC_ForceOCLSIMDWidth", true},
    {AMD, "GPU_ENABLE_WAVE32_MODE", true},
    {AMD, "GPU_ENABLE_WGP_MODE", true},
    {AMD, "GPU_MAX_WORKGROUP_SIZE", true},
    {AMD, "IGC_ForceOCLSIMDWidth", false},
    {POCL, "POCL_CUDA_GPU_ARCH", true},
    {POCL, "POCL_MAX_WORK_GROUP_SIZE", false},
    {RUSTICL, "RUSTICL_FEATURES", true},
};

TEST_CASES(a_compilers_settings_are_in_the_key_when_set, "", COUNT(settings))
{
    setenv("FAKE_CL_PLATFORM", settings[_i].platform, 1);
    unsetenv(settings[_i].variable);
    use_fake_driver();
    program_of(TEXT, NULL);
    setenv(settings[_i].variable, "1", 1);
    ck_assert_int_eq(explain()->hit, !settings[_i].is_in_key);
    if (settings[_i].is_in_key)
        assert_contains(explain()->reason, text_of("%s is '1', and was ''", settings[_i].variable));
    setenv(settings[_i].variable, "", 1);
    ck_assert(explain()->hit);
}

TEST(the_order_of_the_environment_is_not_in_the_key, "")
{
    setenv("FAKE_CL_PLATFORM", INTEL, 1);
    use_fake_driver();
    setenv("IGC_A", "1", 1);
    setenv("IGC_B", "1", 1);
    program_of(TEXT, NULL);
    unsetenv("IGC_A");
    ck_assert(!explain()->hit);
    setenv("IGC_A", "1", 1);
    ck_assert(explain()->hit);
}

static void test_for_nan(int is_fast)
{
    if (is_fast)
        setenv("CL_CONFIG_USE_FAST_RELAXED_MATH", "True", 1);
    clkiln_program *program =
        program_of(RESULT_KERNEL " { float x = as_float(*out); *out = x != x; }", NULL); /* -12345 is a NaN's bits */
    ck_assert_int_eq(result_of(program), !is_fast);
}

TEST(a_run_with_intels_fast_math_leaves_later_runs_exact, "")
{
    skip_unless(driver_is(INTEL) && device_is(CLKILN_DEVICE_CPU), "the driver is not Intel's CPU runtime");
    for (int is_fast = 1; is_fast >= 0; is_fast--)
        ck_assert_int_eq(wait_for(start_process(test_for_nan, is_fast)), 0);
}

static void launch_group_of_64(int limit)
{
    setenv("POCL_MAX_WORK_GROUP_SIZE", text_of("%d", limit), 1);
    clkiln_mat *out = matrix(1, 1, CLKILN_S32C1, NULL);
    clkiln_launch(queue, kernel_of(TEXT, NULL),
                  CLKILN_LAUNCH(.global = {8, 8}, .local = {8, 8}, CLKILN_ARGS(clkiln_arg_mat(out, CLKILN_PTR_ONLY))),
                  &err);
    if (limit < 64)
        assert_error(CLKILN_ERROR_LIMIT, "this kernel takes at most 16");
    else
        ck_assert_int_eq(*(int *)pixels_of(out), 8);
}

TEST_CASES(the_work_group_limit_is_each_runs_own, "pocl", 2)
{
    for (int run = 0; run < 2; run++)
        ck_assert_int_eq(wait_for(start_process(launch_group_of_64, run == _i ? 16 : 256)), 0);
    ck_assert_uint_eq(count_files("cache/*.entry"), 1);
}

static void build_with_setting(int is_set)
{
    if (is_set)
        setenv("POCL_FORCE_PARALLEL_OUTER_LOOP", "1", 1);
    program_of(TEXT, NULL);
}

/* PoCL names its own folders without regard to that variable. */
TEST(a_setting_does_not_come_back_through_the_drivers_own_cache, "pocl")
{
    setenv("POCL_CACHE_DIR", text_of("%s/pocl", KEEP(getcwd(NULL, 0))), 1);
    for (int is_set = 1; is_set >= 0; is_set--)
        ck_assert_int_eq(wait_for(start_process(build_with_setting, is_set)), 0);
    ck_assert_uint_eq(count_files("pocl/*/*/program.bc"), 2);
}

static void launch_with_a_fresh_pocl_folder(int run)
{
    setenv("POCL_KERNEL_CACHE", run == 0 ? "0" : "1", 1);
    setenv("POCL_CACHE_DIR", text_of("%s/pocl-%d", KEEP(getcwd(NULL, 0)), run), 1);
    clkiln_program *program = program_of(TEXT, NULL);
    if (run == 3)
        ck_assert_uint_eq(count_files("pocl-3/*/*/k/1-1-1*/k.so"), 1);
    ck_assert_int_eq(result_of(program), 1);
}

TEST(an_entry_from_a_run_without_pocls_cache_still_becomes_ready, "pocl")
{
    for (int run = 0; run < 4; run++)
        ck_assert_int_eq(wait_for(start_process(launch_with_a_fresh_pocl_folder, run)), 0);
}

TEST(a_binary_is_stored_as_soon_as_the_driver_gives_one, "")
{
    fake_state *fake = use_fake_driver();
    for (int run = 0; run < 3; run++) {
        fake->refusal = run == 0 ? FAKE_GIVE_EMPTY_BINARY : FAKE_ACCEPT;
        open_context(NULL);
        program_of(TEXT, NULL);
        ck_assert_uint_eq(COUNTED(DISK_HITS), run == 2);
    }
}

static void let_an_hour_pass(void)
{
    const char *path = text_of("cache/%s.entry", explain()->key);
    kiln_entry entry = {0};
    kiln_buffer aged = {0};
    kiln_hash key;
    size_t size;
    const char *bytes = read_file(path, &size);
    kiln_buffer_add(&entry.storage, bytes, size);
    ck_assert(kiln_hash_from_name(explain()->key, &key) && !kiln_entry_decode(&entry, key));
    long long due = strtoll(entry.fields[KILN_FIELD_RETRY].data, NULL, 10);
    ck_assert(due > 0);
    entry.fields[KILN_FIELD_RETRY] = kiln_bytes_of(text_of("%lld", due - 3600));
    kiln_entry_encode(&entry, &aged);
    write_bytes(path, aged.data, aged.size);
    kiln_buffer_free(&aged);
    kiln_entry_free(&entry);
}

TEST_CASES(what_a_driver_refused_is_tried_again_after_an_hour, "", 2)
{
    fake_state *fake;
    fake_cuda_state *cuda = use_fake_nvidia(&fake);
    clkiln_code stuck = _i ? CLKILN_CODE_PORTABLE : CLKILN_CODE_NONE;
    for (int run = 0; run < 5; run++) {
        fake->refusal = run < 3 && !_i ? FAKE_REFUSE_AT_BUILD : FAKE_ACCEPT;
        cuda->refuses = run < 3;
        open_context(NULL);
        if (run == 4)
            let_an_hour_pass();
        result_of(program_of(TEXT, NULL));
        clkiln_context_flush_cache(ctx, &err);
        if (run >= 2)
            ck_assert_int_eq(explain()->code, run == 4 ? CLKILN_CODE_NATIVE : stuck);
    }
}
