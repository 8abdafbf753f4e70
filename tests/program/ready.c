/* Entries that are ready to launch. */
#include "device/pocl-archive.h"
#include "support/support.h"

#define TEXT RESULT_KERNEL " { *out = 8; }"
#define FILL_TEXT                                                                                                     \
    "#include <clkiln/mat.clh>\nkernel void k(MAT_OUT(int, m)) { int c = get_global_id(0), r = get_global_id(1); if " \
    "(c < m_cols && r < m_rows) AT(m, r, c) = c; }"

static clkiln_explanation *explain(const char *text, const char *options)
{
    return KEEP(clkiln_cache_explain(ctx, KEEP(clkiln_program_source_new(text, &err)), options, &err));
}

static clkiln_precompiled *precompile(const char *text, const clkiln_precompile_desc *desc)
{
    clkiln_precompile_desc own = *desc;
    own.source = KEEP(clkiln_program_source_new(text, &err));
    return KEEP(clkiln_precompile(ctx, &own, &err));
}

TEST(a_miss_stores_portable_code_and_a_flush_makes_it_native, "")
{
    skip_unless(!driver_is(RUSTICL), "Rusticl gives no native code");
    open_context(NULL);
    ck_assert_int_eq(result_of(program_of(TEXT, NULL)), 8);
    ck_assert_int_eq(explain(TEXT, NULL)->code, driver_is(INTEL) ? CLKILN_CODE_NATIVE : CLKILN_CODE_PORTABLE);
    clkiln_context_flush_cache(ctx, &err);
    ck_assert_int_eq(explain(TEXT, NULL)->code, CLKILN_CODE_NATIVE);

    open_context(NULL);
    ck_assert_int_eq(result_of(program_of(TEXT, NULL)), 8);
    clkiln_context_flush_cache(ctx, &err);
    ck_assert(COUNTED(COMPILES) == 0 && COUNTED(STORES) == 0);
}

/* PoCL leaves each form that it has, from a binary or from its compiler, in its own folder. */
static size_t pocl_forms(void)
{
    return count_files(text_of("%s/*/*/k/*/k.so", getenv("POCL_CACHE_DIR")));
}

static void use_new_pocl_folder(void)
{
    setenv("POCL_CACHE_DIR", text_of("%s/pocl-%d", KEEP(getcwd(NULL, 0)), (int)getpid()), 1);
}

/* The number of forms that the launch had to compile. */
static size_t fill(size_t rows, size_t cols, size_t local)
{
    clkiln_kernel *kernel = kernel_of(FILL_TEXT, NULL);
    clkiln_mat *m = matrix(rows, cols, CLKILN_S32C1, NULL);
    size_t before = pocl_forms();
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = m, .local = {local}, CLKILN_ARGS(m)), &err);
    ck_assert_int_eq(((int *)pixels_of(m))[rows * cols - 1], cols - 1);
    return pocl_forms() - before;
}

static void use_in_a_fresh_process(int step)
{
    use_new_pocl_folder();
    ck_assert_uint_eq(fill(5, 7, 0), step == 0);
    if (step > 0)
        ck_assert_uint_eq(fill(9, 100, 16), step == 1);
}

TEST(release_keeps_the_work_groups_that_were_launched, "pocl")
{
    for (int step = 0; step < 3; step++)
        ck_assert_int_eq(wait_for(start_process(use_in_a_fresh_process, step)), 0);
}

static void use_with_a_cache_of_its_own(int step)
{
    open_context(CLKILN_CONTEXT(.binary_path = text_of("cache-%d", step)));
    ck_assert_uint_eq(fill(5, 7, 0), step == 0);
    clkiln_context_flush_cache(ctx, &err);
    ck_assert_int_eq(explain(FILL_TEXT, NULL)->code, CLKILN_CODE_NATIVE);
}

TEST(an_entry_becomes_native_though_the_drivers_own_cache_was_warm, "pocl")
{
    use_new_pocl_folder();
    for (int step = 0; step < 2; step++)
        ck_assert_int_eq(wait_for(start_process(use_with_a_cache_of_its_own, step)), 0);
}

TEST(a_new_size_under_over_compiles_nothing, "pocl")
{
    static const size_t sizes[][2] = {{1, 1}, {255, 257}, {1081, 1921}, {1, 5000}, {3, 3}, {4000, 2}};
    use_new_pocl_folder();
    for (size_t i = 0; i < COUNT(sizes); i++)
        ck_assert_uint_eq(fill(sizes[i][0], sizes[i][1], 0), i == 0);
}

/* First without a helper, then with one, and then with nothing left to do. */
static void precompile_in_a_fresh_process(int step)
{
    if (step == 0)
        setenv("CLKILN_WORKER", "absent", 1);
    use_new_pocl_folder();
    open_context(NULL);
    const clkiln_planned_launch launches[] = {{.kernel = "k"}, {.kernel = "k", .local = {16}}};
    clkiln_precompiled *result = precompile(FILL_TEXT, CLKILN_PRECOMPILE(.launches = launches, .launch_count = 2));
    assert_ok();
    ck_assert_int_eq(result->code, step ? CLKILN_CODE_NATIVE : CLKILN_CODE_PORTABLE);
    ck_assert(result->written == (step < 2) && result->complete == (step > 0));
    ck_assert(!getenv("POCL_BINARY_SPECIALIZE_WG"));
    ck_assert_uint_eq(count_of(warnings, "entries may stay portable"), step == 0);
    if (step == 0)
        assert_contains(result->note, "only in a new worker process");
}

TEST(precompiling_makes_small_and_large_forms_without_a_launch, "pocl")
{
    for (int step = 0; step < 3; step++)
        ck_assert_int_eq(wait_for(start_process(precompile_in_a_fresh_process, step)), 0);
    use_new_pocl_folder();
    ck_assert_uint_eq(fill(5, 7, 0) + fill(1, 200000, 0) + fill(5, 7, 16) + fill(1, 200000, 16), 0);
    ck_assert_uint_eq(fill(5, 7, 4), 1);
    ck_assert_uint_eq(count_files(text_of("%s/*/*/k/0-0-0", getenv("POCL_CACHE_DIR"))), 0);
}

TEST(workers_precompile_the_headers_that_the_source_read, "pocl")
{
    write_file("inc/h.h", "#define N 5\n");
    open_context(NULL);
    clkiln_program_source *source =
        KEEP(clkiln_program_source_new("#include <h.h>\n" RESULT_KERNEL " { *out = N; }", &err));
    clkiln_program *program = KEEP(clkiln_program_new(ctx, source, "-I inc", &err));
    write_file("inc/h.h", "#error this came later\n");
    clkiln_precompiled *result =
        KEEP(clkiln_precompile(ctx, CLKILN_PRECOMPILE(.source = source, .options = "-I inc"), &err));
    assert_ok();
    ck_assert(result->complete && result->code == CLKILN_CODE_NATIVE);
    ck_assert_str_eq(result->key, clkiln_program_key(program));
}

TEST(an_archive_that_does_not_add_up_is_left_alone, "pocl")
{
    size_t size = 0;
    const char *binary = KEEP(clkiln_program_binary(program_of(FILL_TEXT, NULL), &size, &err));
    assert_ok();
    /* Cut short at many places, then whole, and then with a byte too many. */
    for (size_t length = 0; length <= size + 1; length += length < 200 || length + 200 > size ? 1 : 97) {
        kiln_buffer archive = {0};
        kiln_buffer_add(&archive, binary, length < size ? length : size);
        kiln_buffer_add(&archive, "x", length > size);
        kiln_pocl_archive_drop(&archive, "/0-0-0/");
        ck_assert(length == size ? archive.size < size : archive.size == length);
        kiln_buffer_free(&archive);
    }
}

TEST(precompiling_refuses_what_it_cannot_do, "")
{
    fake_state *fake = use_fake_driver();
    open_context(NULL);
    ck_assert(!precompile(TEXT, CLKILN_PRECOMPILE(.check = true))->complete && fake->compiles == 0);
    precompile(TEXT, CLKILN_PRECOMPILE(.launches = &(clkiln_planned_launch){.kernel = "typo"}, .launch_count = 1));
    assert_error(CLKILN_ERROR_NOT_FOUND, "typo");
    precompile(TEXT, CLKILN_PRECOMPILE(.launches = &(clkiln_planned_launch){.kernel = "k", .local = {32, 32}},
                                       .launch_count = 1));
    assert_error(CLKILN_ERROR_LIMIT, "at most 256");
    precompile("constant char built[] = __DATE__;\n", CLKILN_PRECOMPILE());
    assert_error(CLKILN_ERROR_UNSUPPORTED, "cannot be cached");
    write_file("file", "");
    open_context(CLKILN_CONTEXT(.binary_path = "file/cache"));
    precompile(TEXT, CLKILN_PRECOMPILE());
    assert_error(CLKILN_ERROR_IO, "file/cache");
    ck_assert_int_eq(fake->launches, 0);
}

TEST(nvidias_linker_runs_at_release_and_leaves_no_context, "")
{
    fake_state *fake;
    fake_cuda_state *cuda = use_fake_nvidia(&fake);
    result_of(program_of(TEXT, "-cl-mad-enable"));
    ck_assert_int_eq(cuda->links, 0);
    open_context(NULL);
    ck_assert(cuda->links == 1 && cuda->pushed == 0 && cuda->retained == 0);
    ck_assert_int_eq(explain(TEXT, "-cl-mad-enable")->code, CLKILN_CODE_NATIVE);
    ck_assert_int_eq(precompile(TEXT, CLKILN_PRECOMPILE())->code, CLKILN_CODE_NATIVE);
    ck_assert_int_eq(cuda->pushed, 0);
    uint64_t bytes = 0;
    ck_assert(clkiln_device_free_memory(clkiln_context_device(ctx), &bytes) && bytes == 12345);
    release_all();
    ck_assert(cuda->retained == 0 && fake->damaged_binaries == 0);
}

/* With room for one idle program, the second release evicts. The cases differ in what then finishes the evicted one. */
TEST_CASES(releasing_a_kernel_or_a_program_never_compiles, "", 2)
{
    fake_state *fake;
    fake_cuda_state *cuda = use_fake_nvidia(&fake);
    open_context(CLKILN_CONTEXT(.idle_program_limit = 1));
    clkiln_program_source *source = KEEP(clkiln_program_source_new(TEXT, &err));
    clkiln_kernel *kernel = clkiln_kernel_new(ctx, "k", source, "-D N=1", &err);
    clkiln_program *programs[] = {clkiln_program_new(ctx, source, "-D N=2", &err),
                                  clkiln_program_new(ctx, source, "-D N=3", &err)};
    clkiln_kernel_unref(kernel);
    clkiln_program_unref(programs[0]);
    clkiln_program_unref(programs[1]);
    ck_assert(fake->compiles == 3 && fake->loads == 0 && cuda->links == 0);

    if (_i)
        program_of(TEXT, "-D N=4");
    else
        clkiln_context_flush_cache(ctx, &err);
    ck_assert_int_eq(fake->live_programs, 1 + _i);
    ck_assert(explain(TEXT, "-D N=1")->code == CLKILN_CODE_NATIVE &&
              explain(TEXT, "-D N=2")->code == CLKILN_CODE_NATIVE);
}

/* In the second case a queue outlives the context too. */
TEST_CASES(a_program_that_outlives_its_context_is_finished_only_by_a_queue, "", 2)
{
    fake_state *fake;
    fake_cuda_state *cuda = use_fake_nvidia(&fake);
    clkiln_program *first = clkiln_program_ref(program_of(TEXT, "-D N=1"));
    clkiln_queue *own = _i ? clkiln_queue_ref(queue) : NULL;
    release_all();
    clkiln_program *late =
        clkiln_program_new(clkiln_program_context(first), KEEP(clkiln_program_source_new(TEXT, &err)), NULL, &err);
    clkiln_queue_unref(own);
    ck_assert_int_eq(cuda->links, 1 + _i);
    clkiln_program_unref(first);
    clkiln_program_unref(late);
    ck_assert(cuda->links == 1 + _i && fake->compiles == 2 && fake->live_objects == 0 && cuda->retained == 0);
}

TEST(an_evicted_program_keeps_the_work_groups_that_it_was_launched_with, "pocl")
{
    open_context(CLKILN_CONTEXT(.idle_program_limit = 1));
    clkiln_program_source *source = KEEP(clkiln_program_source_new(TEXT, &err));
    clkiln_kernel *kernel = clkiln_kernel_new(ctx, "k", source, NULL, &err);
    clkiln_program *other = clkiln_program_new(ctx, source, "-D OTHER", &err);
    clkiln_arg out = clkiln_arg_mat(matrix(1, 1, CLKILN_S32C1, NULL), CLKILN_PTR_ONLY);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, .local = {1}, CLKILN_ARGS(out)), &err);
    clkiln_kernel_unref(kernel);
    clkiln_program_unref(other);
    ck_assert_uint_eq(COUNTED(STORES), 2);
    open_context(NULL);
    const clkiln_planned_launch launch = {.kernel = "k", .local = {1}};
    const clkiln_precompiled *state =
        precompile(TEXT, CLKILN_PRECOMPILE(.launches = &launch, .launch_count = 1, .check = true));
    ck_assert_int_eq(state->code, CLKILN_CODE_NATIVE);
    assert_contains(state->note, "large grids");
}

TEST_CASES(where_native_code_is_in_doubt_the_entry_stays_portable_and_says_so, "", 5)
{
    static const char *const reasons[] = {"a build option", "linker refuses", "refuses the native code",
                                          "refused the native code", "not inlined"};
    fake_state *fake;
    fake_cuda_state *cuda = use_fake_nvidia(&fake);
    const char *options = _i == 0 ? "-cl-nv-maxrregcount=32" : _i == 4 ? "-D FAKE_PTX=call.uni" : NULL;
    cuda->refuses = _i == 1;
    uint64_t stores = 0;
    for (int run = 0; run < 4; run++) {
        fake->refusal = _i == 2 || (_i == 3 && run > 0) ? FAKE_REFUSE_NATIVE : FAKE_ACCEPT;
        open_context(NULL);
        result_of(program_of(TEXT, options));
        clkiln_context_flush_cache(ctx, &err);
        stores += run >= 2 ? COUNTED(STORES) + COUNTED(COMPILES) : 0;
    }
    ck_assert_int_eq(explain(TEXT, options)->code, CLKILN_CODE_PORTABLE);
    assert_contains(explain(TEXT, options)->reason, reasons[_i]);
    ck_assert(stores == 0 && cuda->pushed == 0);
}

static const char features[] =
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ntypedef double widest;\n"
    "#else\ntypedef float widest;\n#endif\n"
    "constant float table[] = {0.1f, 0.7f, 1.3f, 2.9f};\n"
    "#ifdef CALLS\n__attribute__((noinline))\n#endif\n"
    "float helper(float x, int n) { float a[9]; for (int i = 0; i < 9; i++) a[i] = x * i + "
    "0.3f; return a[n % 9]; }\n"
    "kernel __attribute__((reqd_work_group_size(32, 1, 1)))\n"
    "void k(global float *out, global const float *in, constant float *given, local float *shared, global int *count,\n"
    "       read_only image2d_t image, sampler_t sampler) {\n"
    "    int i = get_global_id(0) - 64, l = get_local_id(0);\n"
    "    local float fixed[32];\n"
    "    float x = in[i];\n"
    "    shared[l] = x * given[i % 2] + table[i % 4];\n"
    "    fixed[l] = x * x - x * 1e-39f;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    atomic_add(count, i);\n"
    "    if (x == -1.0f) printf(\"%d %f\\n\", i, x);\n"
    "    global float *o = out + 8 * i;\n"
    "    o[0] = shared[31 - l] / fixed[(l + 1) % 32];\n"
    "    o[1] = sqrt(x) + sin(x * 1000) * exp(x) - log(x + 1);\n"
    "    o[2] = (float)(sqrt((widest)x) / 3 + (widest)x * x);\n"
    "    o[3] = helper(x, i) * x + x;\n"
    "    o[4] = read_imagef(image, sampler, (float2)(x * 4, 0.7f)).y;\n"
    "    o[5] = x * 1e-39f;\n"
    "    o[6] = native_cos(x) + mad(x, x, 0.1f);\n"
    "    o[7] = fmod(x * 77, 0.3f) + (i * 7919) / (l + 1);\n"
    "}\n";

enum {
    FIRST_IN_DOUBT = 5
};
static const char *const feature_options[] = {"",
                                              "-cl-mad-enable",
                                              "-cl-fast-relaxed-math",
                                              "-cl-denorms-are-zero -cl-no-signed-zeros",
                                              "-cl-fp32-correctly-rounded-divide-sqrt",
                                              "-cl-opt-disable",
                                              "-D CALLS"};

TEST_CASES(ready_code_gives_the_source_builds_results, "", COUNT(feature_options))
{
    enum {
        ITEMS = 4096
    };
    static float inputs[ITEMS];
    const void *results[2];
    for (int i = 0; i < ITEMS; i++)
        inputs[i] = (float)(random_below(1 << 20) + 1) / (1 << 20);
    for (int warm = 0; warm < 2; warm++) {
        open_context(NULL);
        clkiln_kernel *kernel = kernel_of(features, feature_options[_i]);
        clkiln_mat *out = matrix(ITEMS, 8, CLKILN_F32C1, NULL), *count = matrix(1, 1, CLKILN_S32C1, &(int){0});
        clkiln_image *image = KEEP(clkiln_image_new_from_mat(queue, matrix(2, 4, CLKILN_F32C4, inputs), false, &err));
        clkiln_launch(queue, kernel,
                      CLKILN_LAUNCH(.global = {ITEMS}, .offset = {64},
                                    CLKILN_ARGS(clkiln_arg_mat(out, CLKILN_PTR_ONLY),
                                                clkiln_arg_mat(matrix(1, ITEMS, CLKILN_F32C1, inputs), CLKILN_PTR_ONLY),
                                                clkiln_arg_constant(inputs, 8), clkiln_arg_local(128),
                                                clkiln_arg_mat(count, CLKILN_PTR_ONLY), image,
                                                KEEP(clkiln_sampler_new(ctx, CLKILN_SAMPLER(.linear = true), &err)))),
                      &err);
        results[warm] = pixels_of(out);
        ck_assert_int_eq(*(int *)pixels_of(count), ITEMS * (ITEMS - 1) / 2);
        ck_assert_uint_eq(COUNTED(DISK_HITS), warm);
    }
    const clkiln_explanation *why = explain(features, feature_options[_i]);
    ck_assert(why->code == CLKILN_CODE_NATIVE || ((_i >= FIRST_IN_DOUBT || driver_is(RUSTICL)) && *why->reason));
    ck_assert(memcmp(results[0], results[1], sizeof inputs * 8) == 0);
}
