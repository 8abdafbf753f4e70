/* Programs in memory. */
#include "support/support.h"

#include <sys/inotify.h>

#define TEXT RESULT_KERNEL " { *out = N; }"

TEST(a_program_tells_its_origin_kernels_and_binary, "oclgrind")
{
    const char *text = "#include <clkiln/mat.clh>\nkernel void zeta(MAT_IN_NO_SIZE(float4, x), local int *l, constant "
                       "short *c, uint2 v) {}\n" TEXT;
    ck_assert_int_eq(clkiln_program_origin(program_of(text, "-D N=3")), CLKILN_ORIGIN_COMPILER);
    ck_assert_int_eq(clkiln_program_origin(program_of(text, "-DN=3")), CLKILN_ORIGIN_MEMORY);
    open_context(NULL);
    clkiln_program *program = program_of(text, "-D N=3");
    ck_assert_int_eq(clkiln_program_origin(program), CLKILN_ORIGIN_DISK);
    ck_assert_uint_eq(clkiln_program_kernel_count(program), 2);
    ck_assert_str_eq(clkiln_program_kernel_name(program, 0), "k");
    ck_assert_str_eq(
        KEEP(clkiln_program_kernel_signature(program, 1, &err)),
        "zeta(global const float4 *x, int x_step, int x_offset, local int *l, constant short *c, uint2 v)");
    clkiln_program_kernel_new(program, "Zeta", &err);
    assert_error(CLKILN_ERROR_NOT_FOUND, "'Zeta'", "k, zeta");

    size_t size = 0;
    void *binary = KEEP(clkiln_program_binary(program_of(text, "-D N=4"), &size, &err));
    clkiln_program *loaded = KEEP(clkiln_program_new_binary(ctx, binary, size, NULL, &err));
    ck_assert_int_eq(clkiln_program_origin(loaded), CLKILN_ORIGIN_CALLER);
    ck_assert_int_eq(result_of(loaded), 4);
    ck_assert_uint_eq(clkiln_program_kernel_count(program_of("int helper(void) { return 1; }", NULL)), 0);
}

TEST(a_binary_that_tells_no_signature_takes_bytes_and_no_plain_number, "")
{
    fake_state *fake = use_fake_driver();
    size_t size = 0;
    void *binary =
        KEEP(clkiln_program_binary(program_of("kernel void k(global int* out, float a) {}", NULL), &size, &err));
    clkiln_kernel *kernel =
        KEEP(clkiln_program_kernel_new(KEEP(clkiln_program_new_binary(ctx, binary, size, NULL, &err)), "k", &err));
    clkiln_arg out = clkiln_arg_mat(matrix(1, 1, CLKILN_S32C1, NULL), CLKILN_PTR_ONLY);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(out, 1)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "clkiln_arg_bytes");
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(out, clkiln_arg_bytes(&(float){1}, 4))),
                  &err);
    ck_assert_int_eq(fake->launches, 1);
    clkiln_program_new_binary(ctx, "rubbish, not a binary", 21, NULL, &err);
    assert_error(CLKILN_ERROR_BUILD, "another device or driver", "CL_INVALID_BINARY");
}

/* kernel void k(global int *out) { *out = 42; } */
static const uint32_t spirv[] = {
    0x07230203, 0x00010000, 0,  9,   0, /* header */
    0x00020011, 4,                      /* Capability Addresses */
    0x00020011, 6,                      /* Capability Kernel */
    0x0003000e, 2,          2,          /* MemoryModel Physical64 OpenCL */
    0x0004000f, 6,          1,  'k',    /* EntryPoint Kernel %1 "k" */
    0x00020013, 2,                      /* %2 = TypeVoid */
    0x00040015, 3,          32, 0,      /* %3 = TypeInt 32 */
    0x00040020, 4,          5,  3,      /* %4 = TypePointer CrossWorkgroup %3 */
    0x00040021, 5,          2,  4,      /* %5 = TypeFunction %2 %4 */
    0x0004002b, 3,          6,  42,     /* %6 = Constant 42 */
    0x00050036, 2,          1,  0,   5, /* %1 = Function */
    0x00030037, 4,          7,          /* %7 = FunctionParameter */
    0x000200f8, 8,                      /* Label */
    0x0003003e, 7,          6,          /* Store %7 %6 */
    0x000100fd, 0x00010038,             /* Return, FunctionEnd */
};

TEST(spirv_runs_where_the_driver_takes_it, "")
{
    open_context(NULL);
    clkiln_program_new_spirv(ctx, "text", 4, NULL, &err);
    assert_error(CLKILN_ERROR_INVALID, "not SPIR-V");
    clkiln_program *program = KEEP(clkiln_program_new_spirv(ctx, spirv, sizeof spirv, NULL, &err));
    if (clkiln_device_supports(clkiln_context_device(ctx), CLKILN_FEATURE_SPIRV))
        ck_assert_int_eq(result_of(program), 42);
    else
        assert_error(CLKILN_ERROR_UNSUPPORTED, "does not take SPIR-V");
}

TEST(a_bad_build_compiles_once_and_a_mended_header_is_tried, "")
{
    fake_state *fake = use_fake_driver();
    write_file("h.h", "#define FAKE_REJECT 1\n");
    open_context(NULL);
    clkiln_program_source *source = KEEP(clkiln_program_source_new("#include <h.h>\n" TEXT, &err));
    for (int i = 0; i < 400; i++) {
        clkiln_program_new(ctx, source, "-I . -D N=1", &err);
        assert_error(CLKILN_ERROR_BUILD, "Fake dgpu", "-D N=1", "CL_BUILD_PROGRAM_FAILURE", "log is blank");
    }
    ck_assert_int_eq(fake->compiles, 1);
    write_file("h.h", "\n");
    ck_assert(KEEP(clkiln_program_new(ctx, source, "-I . -D N=1", &err)));
}

TEST(a_source_keeps_the_headers_that_it_read, "")
{
    use_fake_driver();
    write_file("h.h", "// one\n");
    open_context(NULL);
    clkiln_program_source *source = KEEP(clkiln_program_source_new("#include <h.h>\n" TEXT, &err));
    const char *first = clkiln_program_key(KEEP(clkiln_program_new(ctx, source, "-I .", &err)));
    write_file("h.h", "// two\n");
    ck_assert_str_eq(clkiln_program_key(KEEP(clkiln_program_new(ctx, source, "-I.", &err))), first);
    ck_assert_str_ne(clkiln_program_key(KEEP(clkiln_program_new(ctx, source, "-I . -I more", &err))), first);
}

TEST(three_thousand_variants_take_bounded_memory, "")
{
    fake_state *fake = use_fake_driver();
    open_context(NULL);
    clkiln_program_source *source = KEEP(clkiln_program_source_new(TEXT, &err));
    clkiln_kernel *held = KEEP(clkiln_kernel_new(ctx, "k", source, "-D N=held", &err));
    for (int n = 0; n < 3000; n++)
        clkiln_kernel_unref(clkiln_kernel_new(ctx, "k", source, text_of("-D N=%d", n), &err));
    ck_assert_int_eq(fake->live_programs, 256 + 1);
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, "-D N=2999")), CLKILN_ORIGIN_MEMORY);
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, "-D N=0")), CLKILN_ORIGIN_DISK);
    result_of(clkiln_kernel_program(held));
    release_all();
    ck_assert_int_eq(fake->live_objects, 0);
}

TEST(ten_thousand_kernels_are_one_build_and_open_no_file, "")
{
    fake_state *fake = use_fake_driver();
    write_file("src/a.cl", "#include \"h.h\"\n" TEXT);
    write_file("src/h.h", "\n");
    open_context(NULL);
    clkiln_program_source *source = KEEP(clkiln_program_source_new_file("src/a.cl", &err));
    clkiln_kernel_unref(clkiln_kernel_new(ctx, "k", source, "-D N=1", &err));
    int watcher = inotify_init1(IN_NONBLOCK);
    ck_assert(inotify_add_watch(watcher, "src", IN_OPEN) >= 0 && inotify_add_watch(watcher, "cache", IN_OPEN) >= 0);
    long calls = fake->calls;
    for (int i = 0; i < 10000; i++)
        clkiln_kernel_unref(clkiln_kernel_new(ctx, "k", source, "-D N=1", &err));
    char events[4096];
    ck_assert_int_eq(read(watcher, events, sizeof events), -1);
    ck_assert(fake->calls == calls && COUNTED(MEMORY_HITS) == 10000);
    read_file("src/h.h", NULL);
    ck_assert_int_gt(read(watcher, events, sizeof events), 0);
}

TEST(handles_outlive_their_context_and_then_free_it, "")
{
    fake_state *fake = use_fake_driver();
    clkiln_kernel *kernel = clkiln_kernel_ref(kernel_of(TEXT, NULL));
    clkiln_mat *out = clkiln_mat_ref(matrix(1, 1, CLKILN_S32C1, NULL));
    clkiln_queue *own = clkiln_queue_ref(queue);
    release_all();
    clkiln_launch(own, kernel, CLKILN_LAUNCH(.over = out, CLKILN_ARGS(clkiln_arg_mat(out, CLKILN_PTR_ONLY))), &err);
    ck_assert_int_eq(fake->launches, 1);
    clkiln_queue_unref(own);
    clkiln_mat_unref(out);
    clkiln_kernel_unref(kernel);
    ck_assert_int_eq(fake->live_objects, 0);
}
