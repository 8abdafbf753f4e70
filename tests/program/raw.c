/* A host that makes its own OpenCL calls, and takes only its programs from clkiln. */
#include "support/support.h"

#include <pthread.h>

#define TEXT RESULT_KERNEL " { out[get_global_id(0)] = N + get_local_size(0); }\nkernel void unused(global int *out) {}"

static cl_device_id default_device(void)
{
    return clkiln_device_cl(KEEP(clkiln_device_new(NULL, &err)));
}

static cl_context context_of(const cl_device_id *devices, cl_uint count)
{
    cl_context context = clCreateContext(NULL, count, devices, NULL, NULL, NULL);
    ck_assert(context);
    return context;
}

static int launch(cl_context context, cl_device_id device, cl_program program, size_t local)
{
    int result = 0;
    cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, local * sizeof result, NULL, NULL);
    ck_assert_int_eq(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out), CL_SUCCESS);
    ck_assert_int_eq(clEnqueueNDRangeKernel(own, kernel, 1, NULL, &local, &local, 0, NULL, NULL), CL_SUCCESS);
    ck_assert_int_eq(clEnqueueReadBuffer(own, out, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL), CL_SUCCESS);
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(own);
    return result;
}

static cl_uint references_to(cl_context context)
{
    cl_uint count = 0;
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}

TEST(a_raw_host_owns_a_program_of_its_own_context_from_the_common_cache, "oclgrind")
{
    cl_device_id device = default_device();
    cl_context context = context_of(&device, 1), owner = NULL;
    write_file("n.h", "#define N 40\n#warning mind the gap\n");
    for (int run = 0; run < 2; run++) {
        clkiln_origin origin = 0;
        char *log = NULL;
        cl_program program = clkiln_cl_program_new(context, "#include \"n.h\"\n" TEXT, NULL,
                                                   CLKILN_CL_PROGRAM(.origin = &origin, .log = &log), &err);
        assert_ok();
        ck_assert_int_eq(origin, run ? CLKILN_ORIGIN_DISK : CLKILN_ORIGIN_COMPILER);
        ck_assert(strstr(KEEP(log), "n.h:2:") || driver_is(RUSTICL));
        cl_uint references = 0;
        clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof references, &references, NULL);
        clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &owner, NULL);
        ck_assert(references == 1 && owner == context);
        if (run)
            ck_assert_int_eq(launch(context, device, program, 2), 42);
        clReleaseProgram(program);
        if (!run)
            ck_assert_uint_eq(references_to(context), 1);
    }
    clReleaseContext(context);
    ck_assert_int_eq(clkiln_program_origin(program_of("#include \"n.h\"\n" TEXT, "-I .")), CLKILN_ORIGIN_DISK);
}

TEST(a_raw_host_gets_the_build_log_and_clear_errors, "")
{
    cl_device_id device = default_device();
    cl_context context = context_of(&device, 1);
    ck_assert(!clkiln_cl_program_new(context, "\nkernel void k(global int *o) { *o = slip; }", NULL, NULL, &err));
    assert_contains(clkiln_error_build_log(err), "<source>:2:");
    assert_error(CLKILN_ERROR_BUILD, "slip");
    clkiln_cl_program_new(context, TEXT, "-D N=1",
                          CLKILN_CL_PROGRAM(.settings = CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_FAIL_ON_MISS)), &err);
    assert_error(CLKILN_ERROR_CACHE_MISS, "fail-on-miss");
    clkiln_cl_program_new(NULL, TEXT, NULL, NULL, &err);
    assert_error(CLKILN_ERROR_INVALID, "needs a cl_context");
    clkiln_cl_program_new(context, NULL, NULL, NULL, &err);
    assert_error(CLKILN_ERROR_INVALID, "either a text or .source");
    clkiln_cl_program_new(context, TEXT, NULL, CLKILN_CL_PROGRAM(.devices = &device), &err);
    assert_error(CLKILN_ERROR_INVALID, ".device_count");
    clkiln_cl_program_new(context, TEXT, NULL, CLKILN_CL_PROGRAM(.settings = CLKILN_CONTEXT(.selector = "0")), &err);
    assert_error(CLKILN_ERROR_INVALID, "not in .settings");
    ck_assert_uint_eq(references_to(context), 1);
    clReleaseContext(context);
}

static size_t pocl_work_groups(void)
{
    return count_files(text_of("%s/*/*/k/[1-9]*/k.so", getenv("POCL_CACHE_DIR")));
}

static void *call_exit(void *unused)
{
    (void)unused;
    exit(0);
}

/* Each step is a new machine, as far as PoCL can tell. None releases its program or its context. */
static void run_and_release_nothing(int step)
{
    static cl_context context;
    static cl_program program;
    setenv("POCL_CACHE_DIR", text_of("%s/pocl-%d", KEEP(getcwd(NULL, 0)), step), 1);
    cl_device_id device = default_device();
    context = context_of(&device, 1);
    program = clkiln_cl_program_new(context, TEXT, "-D N=40", NULL, &err);
    ck_assert_uint_eq(pocl_work_groups(), step);
    for (int local = 1; local <= step + 1 && local <= 3; local++)
        ck_assert_int_eq(launch(context, device, program, (size_t)local), 40 + local);
    ck_assert_uint_eq(pocl_work_groups(), step < 3 ? step + 1 : 3);
    pthread_t other;
    if (step == 0)
        exit(0);
    if (step == 1 && pthread_create(&other, NULL, call_exit, NULL) == 0)
        pthread_join(other, NULL);
    clkiln_cl_flush_cache();
    _exit(0);
}

TEST(a_raw_hosts_launches_are_ready_in_the_next_run_however_it_ends, "pocl")
{
    for (int step = 0; step < 4; step++)
        ck_assert_int_eq(wait_for(start_process(run_and_release_nothing, step)), 0);
}

TEST(a_raw_hosts_entry_is_native_on_nvidia_when_the_call_returns, "")
{
    fake_state *fake;
    fake_cuda_state *cuda = use_fake_nvidia(&fake);
    cl_device_id device = default_device();
    cl_context context = context_of(&device, 1);
    for (int run = 0; run < 2; run++) {
        clReleaseProgram(clkiln_cl_program_new(context, TEXT, NULL, NULL, &err));
        ck_assert(fake->compiles == 1 && cuda->links == 1 && cuda->retained == 0);
    }
    clReleaseContext(context);
    ck_assert_int_eq(fake->live_objects, 0);
    open_context(NULL);
    clkiln_program_source *source = KEEP(clkiln_program_source_new(TEXT, &err));
    ck_assert_int_eq(KEEP(clkiln_cache_explain(ctx, source, NULL, &err))->code, CLKILN_CODE_NATIVE);
}

TEST(a_binary_that_is_refused_late_never_reaches_a_raw_host, "")
{
    fake_state *fake = use_fake_driver();
    cl_device_id device = default_device();
    cl_context context = context_of(&device, 1);
    clReleaseProgram(clkiln_cl_program_new(context, TEXT, NULL, NULL, &err));
    fake->refusal = FAKE_REFUSE_AT_KERNEL;
    cl_program program = clkiln_cl_program_new(context, TEXT, NULL, NULL, &err);
    ck_assert_int_eq(clReleaseKernel(clCreateKernel(program, "k", NULL)), CL_SUCCESS);
    clReleaseProgram(program);
    clReleaseContext(context);
    ck_assert_int_eq(fake->live_objects, 0);
}

/* Two devices of different kinds, and then two of one kind. */
TEST_CASES(a_raw_host_gets_one_program_for_several_devices, "pocl", 2)
{
    setenv("POCL_DEVICES", _i ? "pthread pthread" : "basic pthread", 1);
    cl_platform_id platform;
    cl_device_id devices[2];
    cl_uint count = 0;
    clGetDeviceInfo(default_device(), CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count);
    skip_unless(count == 2, "this PoCL has only one driver for the CPU");
    cl_context context = context_of(devices, 2);
    write_file("k.cl", TEXT);
    clkiln_program_source *source = KEEP(clkiln_program_source_new_file("k.cl", &err));
    for (size_t run = 0; run < 3; run++) {
        clkiln_origin origin = 0;
        size_t first = run == 2;
        cl_program program =
            clkiln_cl_program_new(context, NULL, "-D N=40",
                                  CLKILN_CL_PROGRAM(.source = source, .devices = first ? devices + 1 : NULL,
                                                    .device_count = first, .origin = &origin),
                                  &err);
        assert_ok();
        ck_assert_int_eq(origin, run ? CLKILN_ORIGIN_DISK : CLKILN_ORIGIN_COMPILER);
        ck_assert_uint_eq(count_files("cache/*.entry"), _i ? 1 : 2);
        for (size_t i = first; i < 2; i++)
            ck_assert_int_eq(launch(context, devices[i], program, 2), 42);
        clReleaseProgram(program);
    }
    clReleaseContext(context);
}
