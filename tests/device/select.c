#include "support/support.h"

static const char *chosen(const char *selector)
{
    const char *name = clkiln_device_name(KEEP(clkiln_device_new(selector, &err)));
    assert_ok();
    return name;
}

TEST_CASES(a_discrete_gpu_comes_before_an_integrated_one_and_a_cpu, "", 3)
{
    static const char *const cases[][2] = {
        {"cpu,old,igpu,dgpu", "Fake dgpu"}, {"cpu,igpu", "Fake igpu"}, {"old,cpu", "Fake cpu"}};
    use_fake_driver();
    setenv("FAKE_CL_DEVICES", cases[_i][0], 1);
    ck_assert_str_eq(chosen(NULL), cases[_i][1]);
}

TEST(selectors_take_every_form, "")
{
    static const char *const cases[][2] = {
        {"1", "Fake igpu"},      {"GPU", "Fake dgpu"},        {"cpu", "Fake cpu"},   {"igpu", "Fake igpu"},
        {"KE CP", "Fake cpu"},   {"fakers", "Fake dgpu"},     {":CPU:", "Fake cpu"}, {"Fake:GPU:0", "Fake igpu"},
        {"::igpu", "Fake igpu"}, {":iGPU|CPU:", "Fake igpu"},
    };
    use_fake_driver();
    setenv("FAKE_CL_DEVICES", "cpu,igpu,dgpu,old", 1);
    for (size_t i = 0; i < COUNT(cases); i++)
        ck_assert_str_eq(chosen(cases[i][0]), cases[i][1]);
    clkiln_device_new("gpux", &err);
    assert_error(CLKILN_ERROR_NO_DEVICE, "'gpux'", "0  cpu  Fake cpu", "2  gpu  Fake dgpu");
    clkiln_device_new("3", &err);
    assert_error(CLKILN_ERROR_NO_DEVICE, "older than OpenCL 1.2");

    setenv("CLKILN_DEVICE", "cpu", 1);
    ck_assert_str_eq(chosen(NULL), "Fake cpu");
    ck_assert_str_eq(chosen("gpu"), "Fake dgpu");
    setenv("CLKILN_DEVICE", "Other:GPU:", 1);
    clkiln_device_new(NULL, &err);
    assert_error(CLKILN_ERROR_NO_DEVICE, "CLKILN_DEVICE='Other:GPU:'");
}

TEST_CASES(no_driver_and_no_device_each_have_a_hint, "", 2)
{
    use_fake_driver();
    setenv("FAKE_CL_DEVICES", "none", 1);
    if (_i == 0)
        unlink("vendors/fake.icd");
    clkiln_device_list *list = KEEP(clkiln_device_list_new(NULL, &err));
    ck_assert(list && clkiln_device_list_count(list) == 0 && clkiln_device_list_platform_count(list) == (size_t)_i);
    ck_assert(!clkiln_have_opencl() && clkiln_device_count() == 0);
    clkiln_context_new(NULL, &err);
    assert_error(_i ? CLKILN_ERROR_NO_DEVICE : CLKILN_ERROR_NO_DRIVER, _i ? "Fake lists no device" : "pocl-opencl-icd");
}

TEST(lists_are_filtered_and_keep_their_indices, "")
{
    use_fake_driver();
    setenv("FAKE_CL_DEVICES", "cpu,igpu,dgpu", 1);
    clkiln_device_list *list =
        clkiln_device_list_new(CLKILN_DEVICE_LIST(.types = CLKILN_DEVICE_GPU, .platform = "FAK"), &err);
    ck_assert_uint_eq(clkiln_device_list_count(list), 2);
    clkiln_device *device = KEEP(clkiln_device_ref(clkiln_device_list_get(list, 1)));
    ck_assert(!clkiln_device_list_get(list, 2));
    clkiln_device_list_unref(list);
    ck_assert(clkiln_device_index(device) == 2 && clkiln_device_get_type(device) == CLKILN_DEVICE_DISCRETE_GPU);
    ck_assert_uint_eq(clkiln_device_platform(device)->device_count, 3);
    list = KEEP(clkiln_device_list_new(CLKILN_DEVICE_LIST(.platform = "other"), &err));
    ck_assert(clkiln_device_list_count(list) == 0 && clkiln_device_list_platform_count(list) == 0);
}

TEST(what_a_device_cannot_tell_is_unknown, "")
{
    use_fake_driver();
    clkiln_device *device = KEEP(clkiln_device_new(NULL, &err));
    uint64_t value = 99;
    ck_assert(!clkiln_device_number(device, CLKILN_PROPERTY_CLOCK, &value) &&
              !clkiln_device_number(device, CLKILN_PROPERTY_WARP_SIZE, &value));
    ck_assert(!clkiln_device_free_memory(device, &value) &&
              !clkiln_device_number(device, CLKILN_PROPERTY_NAME, &value) && value == 99);
    ck_assert(!clkiln_device_text(device, CLKILN_PROPERTY_IL_VERSION) &&
              !clkiln_device_has_compute_capability(device, 0, 0));
    ck_assert(clkiln_device_number(device, CLKILN_PROPERTY_PCI_BUS, &value) && value == 7);
    ck_assert(clkiln_device_has_extension(device, "cl_khr_pci_bus_info") &&
              !clkiln_device_has_extension(device, "cl_khr_pci"));
}

TEST(features_agree_with_the_compiler, "")
{
    static const struct {
        clkiln_feature feature;
        const char *macro;
    } cases[] = {{CLKILN_FEATURE_DOUBLES, "cl_khr_fp64"},
                 {CLKILN_FEATURE_INT64_ATOMICS, "cl_khr_int64_base_atomics"},
                 {CLKILN_FEATURE_GLOBAL_ATOMICS, "cl_khr_global_int32_base_atomics"},
                 {CLKILN_FEATURE_LOCAL_ATOMICS, "cl_khr_local_int32_base_atomics"},
                 {CLKILN_FEATURE_IMAGES, "__IMAGE_SUPPORT__"}};
    const char *text = RESULT_KERNEL " { *out = 0\n";
    int expected = 0;
    open_context(NULL);
    for (size_t i = 0; i < COUNT(cases); i++) {
        text = text_of("%s#ifdef %s\n+ %d\n#endif\n", text, cases[i].macro, 1 << i);
        expected |= clkiln_device_supports(clkiln_context_device(ctx), cases[i].feature) << i;
    }
    ck_assert_int_eq(result_of(program_of(text_of("%s; }", text), NULL)), expected);
}
