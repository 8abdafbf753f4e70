/* Where drivers differ in their binaries and logs. */
#include "support/support.h"

#define TEXT RESULT_KERNEL " { *out = 7; }"

static clkiln_explanation *explain(const char *text)
{
    return KEEP(clkiln_cache_explain(ctx, KEEP(clkiln_program_source_new(text, &err)), NULL, &err));
}

TEST_CASES(each_device_of_a_shared_context_gets_a_good_entry, "pocl", 2)
{
    setenv("POCL_DEVICES", "basic pthread", 1);
    cl_platform_id platform;
    cl_device_id devices[2], first = clkiln_device_cl(KEEP(clkiln_device_new("Portable::", &err)));
    cl_uint count = 0;
    clGetDeviceInfo(first, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count);
    skip_unless(count == 2, "this PoCL has only one driver for the CPU");
    cl_context shared = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    for (int run = 0; run < 2; run++) {
        ctx = KEEP(clkiln_context_adopt(shared, devices[_i], NULL, NULL, &err));
        queue = clkiln_context_queue(ctx);
        ck_assert_int_eq(result_of(program_of(TEXT, NULL)), 7);
        ck_assert_uint_eq(COUNTED(DISK_HITS), run);
        ck_assert_int_eq(explain(TEXT)->code, run ? CLKILN_CODE_NATIVE : CLKILN_CODE_PORTABLE);
        release_all();
    }
    clReleaseContext(shared);
}

/* Two names that PoCL shortens to the same start, and one for each length at which some version begins to. */
static const int name_lengths[] = {59, 60, 64, 65, 150, 151};

static const char *long_name(size_t index)
{
    return text_of("k%0*d", name_lengths[index] - 1, 0);
}

static void precompile_long_names(int step)
{
    const char *text = "";
    for (size_t i = 0; i < COUNT(name_lengths); i++)
        text = text_of("%skernel void %s(global int *out) { *out = %zu; }\n", text, long_name(i), i);
    setenv("POCL_CACHE_DIR", text_of("%s/pocl-%d", KEEP(getcwd(NULL, 0)), step), 1);
    open_context(NULL);
    clkiln_program_source *source = KEEP(clkiln_program_source_new(text, &err));
    if (step == 0) {
        clkiln_kernel *kernel = KEEP(clkiln_program_kernel_new(program_of(text, NULL), long_name(4), &err));
        clkiln_arg out = clkiln_arg_mat(matrix(1, 1, CLKILN_S32C1, NULL), CLKILN_PTR_ONLY);
        clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {4}, .local = {4}, CLKILN_ARGS(out)), &err);
        clkiln_queue_finish(queue, &err);
        clkiln_context_flush_cache(ctx, &err);
        for (size_t i = 4; i < 6; i++) {
            const clkiln_planned_launch launch = {.kernel = long_name(i), .local = {4}};
            const clkiln_precompile_desc *check =
                CLKILN_PRECOMPILE(.source = source, .launches = &launch, .launch_count = 1, .check = true);
            assert_contains(KEEP(clkiln_precompile(ctx, check, &err))->note, i == 4 ? "large grids" : "small grids");
        }
        return;
    }
    clkiln_precompiled *result = KEEP(clkiln_precompile(ctx, CLKILN_PRECOMPILE(.source = source), &err));
    assert_ok();
    ck_assert_msg(result->complete, "%s", result->note);
}

TEST(kernels_with_long_names_are_precompiled, "pocl")
{
    for (int step = 0; step < 2; step++)
        ck_assert_int_eq(wait_for(start_process(precompile_long_names, step)), 0);
}

TEST(a_program_with_no_warning_has_an_empty_log, "")
{
    const char *text = "kernel void k(global float *o) { for (int i = 0; i < o[0]; i++) o[i] = sin(o[i]); }\n"
                       "kernel void j(global int *o) { barrier(CLK_LOCAL_MEM_FENCE); atomic_inc(o); }\n";
    ck_assert_str_eq(clkiln_program_log(program_of(text, NULL)), "");
    ck_assert_str_eq(clkiln_program_log(program_of(text, "-cl-opt-disable")), "");
}

TEST(a_kernel_may_have_no_parameters, "")
{
    clkiln_kernel *idle = kernel_of("kernel void k() {}", NULL);
    clkiln_launch(queue, idle, CLKILN_LAUNCH(.global = {1}), &err);
    assert_ok();
    clkiln_program *mixed = program_of("kernel void j() {}\nkernel void k(global int *o) { *o = 1; }", NULL);
    if (driver_is("NVIDIA"))
        assert_error(CLKILN_ERROR_BUILD, "One kernel has no parameters");
    else
        ck_assert_ptr_nonnull(mixed);
}

TEST(intels_binary_is_native_and_a_refused_one_is_not_written_at_every_run, "")
{
    setenv("FAKE_CL_PLATFORM", INTEL, 1);
    fake_state *fake = use_fake_driver();
    program_of(TEXT, NULL);
    ck_assert_int_eq(explain(TEXT)->code, CLKILN_CODE_NATIVE);
    fake->refusal = FAKE_REFUSE_AT_BUILD;
    for (int run = 0; run < 4; run++) {
        open_context(NULL);
        program_of(TEXT, NULL);
        ck_assert_uint_eq(COUNTED(STORES), run < 2);
    }
}

TEST_CASES(a_device_tells_its_target_and_whether_work_groups_matter, "", 2)
{
    setenv("FAKE_CL_PLATFORM", _i ? POCL : INTEL, 1);
    setenv("FAKE_CL_DEVICES", _i ? "cpu" : "dgpu", 1);
    unsetenv("CLKILN_KERNEL_SHAPE");
    use_fake_driver();
    clkiln_device *device = KEEP(clkiln_device_new(NULL, &err));
    assert_contains(KEEP(clkiln_device_target(device, &err)), _i ? "on a CPU of " POCL : "on a GPU of " INTEL);
    ck_assert_int_eq(clkiln_device_compiles_each_work_group(device), _i);
}

TEST(rusticls_entry_says_why_it_is_portable, "")
{
    setenv("FAKE_CL_PLATFORM", RUSTICL, 1);
    use_fake_driver();
    program_of(TEXT, NULL);
    ck_assert_int_eq(explain(TEXT)->code, CLKILN_CODE_PORTABLE);
    assert_contains(explain(TEXT)->reason, "Mesa's shader cache");
}
