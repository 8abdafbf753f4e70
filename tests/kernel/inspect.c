/* Looking inside a kernel from C. tests/cli/inspection.py compares the figures with ptxas's. */
#include "device/ptx.h"
#include "support/support.h"

TEST(a_kernel_tells_its_parameters_and_resources, "")
{
    clkiln_kernel *kernel = kernel_of(RESULT_KERNEL " { *out = 7; }", NULL);
    const clkiln_parameter *out = KEEP(clkiln_kernel_parameter(kernel, 0, &err));
    assert_ok();
    ck_assert_str_eq(text_of("%s|%s|%s|%s", out->declaration, out->address_space, out->type, out->name),
                     "global int *out|global|int*|out");
    ck_assert_ptr_null(clkiln_kernel_parameter(kernel, 1, &err));
    assert_error(CLKILN_ERROR_NOT_FOUND, "none at index 1");

    int64_t resources[CLKILN_MAX_RESOURCES];
    clkiln_kernel_resources(kernel, resources, &err);
    ck_assert_int_eq(resources[CLKILN_RESOURCE_MAX_WORK_GROUP], clkiln_kernel_get_info(kernel)->max_work_group);
    ck_assert_int_eq(resources[CLKILN_MAX_RESOURCES - 1], CLKILN_RESOURCE_UNKNOWN);
    ck_assert_str_eq(clkiln_resource_name(CLKILN_RESOURCE_SPILLS), "spills");
    ck_assert_ptr_null(clkiln_resource_name((clkiln_resource)CLKILN_MAX_RESOURCES));
    ck_assert_ptr_null(clkiln_program_assembly(clkiln_kernel_program(kernel), "other", &err));
    assert_error(CLKILN_ERROR_NOT_FOUND, "other");
}

TEST(a_source_lists_the_files_that_it_finds, "")
{
    write_file("src/k.cl",
               "#include <clkiln/mat.clh>\n#include \"absent.h\"\n#include <a.h>\nchar *when = __TIME__;\n");
    write_file("inc/a.h", "#include \"sub/b.h\"\n");
    write_file("inc/sub/b.h", "\n");
    char **files = clkiln_program_source_files(KEEP(clkiln_program_source_new_file("src/k.cl", &err)), "-I inc", &err);
    assert_ok();
    ck_assert_str_eq(text_of("%s %s %s", files[0], files[1], files[2]), "src/k.cl inc/a.h inc/sub/b.h");
    ck_assert_ptr_null(files[3]);
    clkiln_free((void *)files);
}

/* In the form that NVIDIA's driver gives. Another kernel's name starts with k, and k calls a function. */
static const char report[] =
    "ptxas info    : 0 bytes gmem\n"
    "ptxas info    : Compiling entry function 'k2' for 'sm_90'\n"
    "ptxas info    : Function properties for k2\n"
    "ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
    "ptxas info    : Used 10 registers, used 0 barriers\n"
    "ptxas info    : Compiling entry function 'k' for 'sm_90'\n"
    "ptxas info    : Function properties for k\n"
    "ptxas         .     96 bytes stack frame, 88 bytes spill stores, 92 bytes spill loads\n"
    "ptxas info    : Used 32 registers, used 1 barriers, 96 bytes cumulative stack size, 1280 bytes smem\n"
    "ptxas info    : Function properties for helper\n"
    "ptxas         .     0 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads\n";

static void assert_reported(const char *options, const char *log, uint64_t compiles)
{
    open_context(NULL);
    clkiln_kernel *kernel = kernel_of(RESULT_KERNEL " {}", options);
    for (int ask = 0; ask < 2; ask++) {
        int64_t resources[CLKILN_MAX_RESOURCES];
        const int64_t expected[] = {256, 1280, 96, 32, 88, 92};
        clkiln_kernel_resources(kernel, resources, &err);
        assert_bytes(resources, expected, sizeof expected);
    }
    ck_assert_str_eq(clkiln_program_log(clkiln_kernel_program(kernel)), log);
    ck_assert_uint_eq(COUNTED(COMPILES), compiles);
}

TEST(the_compilers_report_is_cached_and_kept_out_of_the_log, "")
{
    fake_state *driver;
    use_fake_nvidia(&driver);
    const char *warning = "warning: careful\n";
    setenv("FAKE_CL_BUILD_LOG", text_of("%s%s", warning, report), 1);
    assert_reported(NULL, warning, 1);
    assert_reported(NULL, warning, 0);
    assert_reported("-cl-nv-verbose", getenv("FAKE_CL_BUILD_LOG"), 1);
}

TEST(a_report_that_the_drivers_cache_withheld_is_obtained_once, "")
{
    fake_state *driver;
    use_fake_nvidia(&driver);
    program_of(RESULT_KERNEL " {}", NULL);
    setenv("FAKE_CL_BUILD_LOG", report, 1);
    assert_reported(NULL, "", 1);
    assert_reported(NULL, "", 0);
}

TEST(one_kernels_ptx_keeps_all_but_the_other_kernels, "")
{
    const char *head = ".version 8.1\n.func helper()\n{\n\tret;\n}\n";
    const char *other = ".entry k2(\n\t.param .u64 p\n)\n{\n\t{.reg .f16 t;\n}\n\tld.v2.f32 {%f1, %f2}, [p];\n}\n";
    const char *own = ".entry k(\n)\n{\n\tret;\n}\n";
    kiln_buffer selected = {0};
    kiln_ptx_select(text_of("%s%s%s%s", head, other, own, other), "k", &selected);
    ck_assert_str_eq(selected.data, text_of("%s%s", head, own));
    kiln_buffer_free(&selected);
}
