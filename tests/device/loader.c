#include "support/support.h"

static void keep_finding(void *user, bool loads, const char *finding)
{
    char **findings = user;
    *findings = text_of("%s%s: %s\n", *findings, loads ? "loads" : "fails", finding);
}

static char *check_drivers(void)
{
    char *findings = "";
    clkiln_check_drivers(keep_finding, (void *)&findings, &err);
    assert_ok();
    return findings;
}

TEST(each_installed_driver_is_reported_once_with_the_cause_of_its_failure, "")
{
    use_fake_driver();
    write_file("vendors/gone.icd", "libgone.so\n");
    write_file("vendors/empty.icd", "\n");
    write_file("vendors/other.icd", "libm.so.6");
    write_file("vendors/notes.txt", "libgone.so\n");
    ck_assert_int_eq(symlink("nowhere", "vendors/dangling.icd"), 0);
    setenv("OCL_ICD_FILENAMES", text_of(":%s:liblost.so", read_file("vendors/fake.icd", NULL)), 1);
    const char *findings = check_drivers();
    ck_assert_uint_eq(count_of(findings, "loads: "), 2);
    ck_assert_uint_eq(count_of(findings, "fails: "), 5);
    assert_contains(findings, "gone.icd names a driver that does not load: libgone.so");
    assert_contains(findings, "empty.icd names no driver");
    assert_contains(findings, "undefined symbol: clGetExtensionFunctionAddress");
    assert_contains(findings, "dangling.icd cannot be read");
    assert_contains(findings, "fails: OCL_ICD_FILENAMES names a driver that does not load: liblost.so");

    clkiln_check_drivers(NULL, NULL, &err);
    assert_error(CLKILN_ERROR_INVALID, "clkiln_check_drivers", "a callback");
}

TEST(drivers_are_found_by_each_variable_of_the_loader, "")
{
    use_fake_driver();
    const char *library = read_file("vendors/fake.icd", NULL);
    const char *by_file = text_of("loads: vendors/fake.icd names %s\n", library);
    const char *const cases[][2] = {
        {"", by_file},
        {"fake.icd", by_file},
        {"vendors/fake.icd", by_file},
        {library, text_of("loads: OCL_ICD_VENDORS names %s\n", library)},
        {"/nowhere", ""},
    };
    setenv("OPENCL_VENDOR_PATH", "vendors", 1);
    for (size_t i = 0; i < COUNT(cases); i++) {
        setenv("OCL_ICD_VENDORS", cases[i][0], 1);
        ck_assert_str_eq(check_drivers(), cases[i][1]);
    }
}
