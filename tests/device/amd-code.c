/* What is read from AMD's code objects, against the assembly that the same compiler writes. */
#include "device/driver.h"
#include "support/support.h"

/* `held` keeps more values alive than there are registers, and a parameter has the other kernel's name. */
static const char text[] = "kernel void held(global float *plain, int rounds) {\n"
                           "    global float *data = plain + __builtin_amdgcn_workitem_id_x();\n"
                           "    float x[300];\n"
                           "    _Pragma(\"unroll\") for (int i = 0; i < 300; i++) x[i] = data[i * 64];\n"
                           "    while (rounds--)\n"
                           "        _Pragma(\"unroll\") for (int i = 0; i < 300; i++) x[i] *= x[(i + 7) % 300];\n"
                           "    _Pragma(\"unroll\") for (int i = 0; i < 300; i++) data[i * 64] = x[i];\n"
                           "}\n"
                           "kernel void plain(global float *data) { data[__builtin_amdgcn_workitem_id_x()] *= 3; }\n";

static bool succeeds(const char *command)
{
    return system(text_of("%s >/dev/null 2>&1", command)) == 0; /* NOLINT(cert-env33-c) */
}

static long number_after(const char *assembly, const char *kernel, const char *key)
{
    return strtol(strstr(strstr(assembly, text_of(" %s.kd\n", kernel)), key) + strlen(key), NULL, 10);
}

TEST(registers_and_spills_are_read_from_amd_code, "")
{
    const char *clang = "clang -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O2";
    write_file("empty.cl", "");
    skip_unless(succeeds(text_of("%s -c empty.cl", clang)), "there is no clang with AMD's targets");
    write_file("k.cl", text);
    ck_assert(succeeds(text_of("%s -S k.cl -o k.s", clang)) && succeeds(text_of("%s -c k.s -o k.o", clang)));
    const char *assembly = read_file("k.s", NULL);
    kiln_inspected kernel = {0};
    size_t size;
    kernel.code.data = read_file("k.o", &size);

    for (int i = 0; i < 2; i++) {
        int64_t resources[CLKILN_MAX_RESOURCES] = {0};
        kernel.name = i ? "held" : "plain";
        kernel.code.size = size;
        kiln_amd_driver.read_resources(&kernel, resources);
        ck_assert_int_eq(resources[CLKILN_RESOURCE_REGISTERS], number_after(assembly, kernel.name, ".vgpr_count:"));
        ck_assert_int_eq(resources[CLKILN_RESOURCE_SPILLS],
                         4 * number_after(assembly, kernel.name, ".vgpr_spill_count:"));
        ck_assert_int_eq(resources[CLKILN_RESOURCE_SPILLS] > 0, i);
        kernel.code.size = size / 2;
        kiln_amd_driver.read_resources(&kernel, resources);
        ck_assert_int_eq(resources[CLKILN_RESOURCE_REGISTERS], CLKILN_RESOURCE_UNKNOWN);
    }

    if (!succeeds("llvm-objdump --version"))
        return;
    kiln_buffer listing = {0};
    kernel.name = "plain";
    kernel.code.size = size;
    kiln_amd_driver.write_assembly(&kernel, &listing, &err);
    assert_ok();
    assert_contains(listing.data, "v_mul_f32");
    ck_assert_ptr_null(strstr(listing.data, "<held>"));
    kiln_buffer_free(&listing);
}
