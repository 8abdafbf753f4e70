#include "support/support.h"

#include <ftw.h>
#include <limits.h>

enum {
    TIME_LIMIT_SECONDS = 240
};

static Suite *suite;
static char root[PATH_MAX];
static const char *test_name;

static void enter_test(void)
{
    char *folder = text_of("%s/XXXXXX", root);
    ck_assert(mkdtemp(folder) && chmod(folder, 0755) == 0 && chdir(folder) == 0);
    setenv("CLKILN_BINARY_PATH", text_of("%s/cache", folder), 1);
}

static void leave_test(void)
{
    assert_ok();
    release_all();
}

void skip_unless(bool applies, const char *reason)
{
    if (applies)
        return;
    leave_test();
    printf("SKIPPED %s: %s\n", test_name, reason);
    exit(EXIT_SUCCESS);
}

void begin_test(const char *name, const char *tags)
{
    test_name = name;
    if (strstr(tags, "pocl"))
        skip_unless(driver_is(POCL), "it is about PoCL");
}

void register_test(const TTest *test, const char *tags, int cases)
{
    if (!suite)
        suite = suite_create("clkiln");
    TCase *own = tcase_create(test->name);
    tcase_set_tags(own, tags);
    tcase_set_timeout(own, TIME_LIMIT_SECONDS);
    tcase_add_checked_fixture(own, enter_test, leave_test);
    tcase_add_loop_test(own, test, 0, cases);
    suite_add_tcase(suite, own);
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    remove(path);
    return 0;
}

int main(void)
{
    static const char *const settings[] = {"CLKILN_CACHE", "CLKILN_CACHE_LIMIT", "CLKILN_RECORD", "CLKILN_TRACE"};
    for (size_t i = 0; i < COUNT(settings); i++)
        unsetenv(settings[i]);
    umask(022);
    snprintf(root, sizeof root, "%s/clkiln-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(root) || chmod(root, 0755) != 0)
        return 99;
    /* The drivers' own caches go there too. */
    setenv("XDG_CACHE_HOME", root, 1);
    setenv("CLKILN_SYSTEM_PATH", "", 1);
    /* The tests hold their own copy of the library, so the helper does not lie beside it. */
    if (getenv("BUILD_DIR"))
        setenv("CLKILN_WORKER", text_of("%s/clkiln-worker", getenv("BUILD_DIR")), 1);
    check_set_max_msg_size(1 << 16);
    if (!survey_device())
        fprintf(stderr, "The OpenCL driver crashed when it was asked about its device.\n");

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner), run = srunner_ntests_run(runner);
    srunner_free(runner);
    nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
    return failed ? EXIT_FAILURE : run ? EXIT_SUCCESS : 77;
}
