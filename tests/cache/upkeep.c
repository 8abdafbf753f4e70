/* The size cap, the modes, and looking after a folder. */
#include "support/support.h"

#include <fcntl.h>
#include <time.h>

#define TEXT RESULT_KERNEL " { *out = N; }"

static clkiln_explanation *explain(const char *path, const char *options)
{
    return KEEP(clkiln_cache_explain(ctx, KEEP(clkiln_program_source_new_file(path, &err)), options, &err));
}

TEST(five_hundred_variants_stay_under_the_cap, "")
{
    use_fake_driver();
    const char *text = text_of("//%08000d\n" TEXT, 0),
               *foreign[] = {"cache/notes.txt", "cache/0123.entry", "cache/sub/a.entry"};
    for (size_t i = 0; i < COUNT(foreign); i++)
        write_file(foreign[i], "mine");
    clkiln_cache_totals totals;
    for (int n = 0; n < 500; n++) {
        open_context(CLKILN_CONTEXT(.cache_limit = 1 << 20));
        program_of(text, text_of("-D N=%d", n));
        ck_assert(n % 50 != 49 || clkiln_program_origin(program_of(text, "-D N=0")) == CLKILN_ORIGIN_DISK);
        clkiln_cache_verify(NULL, NULL, NULL, &totals, &err);
        ck_assert_uint_le(totals.kept_bytes, 1 << 20);
    }
    ck_assert_uint_gt(totals.kept_bytes, 800 << 10);
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_READ_ONLY));
    for (int n = 410; n < 500; n++)
        program_of(text, text_of("-D N=%d", n));
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
    ck_assert_int_eq(clkiln_program_origin(program_of(text, "-D N=1")), CLKILN_ORIGIN_COMPILER);
    clkiln_cache_prune(NULL, CLKILN_CACHE_PRUNE(.all = true), NULL, &err);
    for (size_t i = 0; i < COUNT(foreign); i++)
        ck_assert_str_eq(read_file(foreign[i], NULL), "mine");
}

TEST(modes_say_what_is_read_written_and_compiled, "")
{
    fake_state *fake = use_fake_driver();
    setenv("CLKILN_CACHE", "off", 1);
    program_of(TEXT, "-D N=1");
    ck_assert_int_ne(access("cache", F_OK), 0);
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_ON));
    program_of(TEXT, "-D N=1");
    open_context(NULL);
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, "-D N=1")), CLKILN_ORIGIN_COMPILER);

    setenv("CLKILN_CACHE", "read-only", 1);
    open_context(NULL);
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, "-D N=1")), CLKILN_ORIGIN_DISK);
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, "-D N=2")), CLKILN_ORIGIN_COMPILER);
    ck_assert_uint_eq(count_files("cache/*.entry"), 1);

    setenv("CLKILN_CACHE", "fail-on-miss", 1);
    open_context(NULL);
    fake->compiles = 0;
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, "-D N=1")), CLKILN_ORIGIN_DISK);
    program_of(TEXT, "-D N=2");
    assert_error(CLKILN_ERROR_CACHE_MISS, "precompile", "they are '-D N=2', and were '-D N=1'");
    program_of("constant char built[] = __DATE__;\n", NULL);
    assert_error(CLKILN_ERROR_CACHE_MISS, "cannot be cached");
    ck_assert_int_eq(fake->compiles, 0);

    setenv("CLKILN_CACHE", "/a/folder", 1);
    clkiln_context_new(NULL, &err);
    assert_error(CLKILN_ERROR_INVALID, "CLKILN_CACHE", "CLKILN_BINARY_PATH");
}

TEST(the_default_folder_follows_xdg, "")
{
    unsetenv("CLKILN_BINARY_PATH");
    setenv("HOME", "/home/a", 1);
    setenv("XDG_CACHE_HOME", "/var/a", 1);
    ck_assert_str_eq(KEEP(clkiln_cache_default_path(&err)), "/var/a/clkiln");
    setenv("XDG_CACHE_HOME", "relative", 1);
    ck_assert_str_eq(KEEP(clkiln_cache_default_path(&err)), "/home/a/.cache/clkiln");
}

TEST(system_caches_lie_beneath_and_are_never_written, "")
{
    use_fake_driver();
    open_context(CLKILN_CONTEXT(.binary_path = "second"));
    program_of(TEXT, "-D N=1");
    setenv("CLKILN_SYSTEM_PATH", "absent::second", 1);
    open_context(NULL);
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, "-D N=1")), CLKILN_ORIGIN_DISK);
    program_of(TEXT, "-D N=2");
    ck_assert(count_files("second/*.entry") == 1 && count_files("cache/*.entry") == 1 && access("absent", F_OK) != 0);
    ck_assert_str_eq(warnings, "");
}

static const char *const device_changes[][3] = {
    {"FAKE_CL_DRIVER_VERSION", "2.0", "device: driver version is '2.0', and was '1.0'"},
    {"FAKE_CL_PLATFORM_VERSION", "OpenCL 3.0 new",
     "device: platform version is 'OpenCL 3.0 new', and was 'OpenCL 1.2 fake'"},
};

TEST_CASES(a_changed_driver_is_a_miss_that_says_why, "", COUNT(device_changes))
{
    use_fake_driver();
    write_file("a.cl", TEXT);
    const char *old_key = text_of("%s", clkiln_program_key(program_of_file("a.cl", NULL)));
    setenv(device_changes[_i][0], device_changes[_i][1], 1);
    open_context(NULL);
    const clkiln_explanation *why = explain("a.cl", NULL);
    ck_assert(!why->hit && why->device_differs && !why->source_differs && !why->options_differ);
    ck_assert_str_eq(why->reason, device_changes[_i][2]);
    ck_assert_str_eq(why->nearest, old_key);
    ck_assert_int_eq(clkiln_program_origin(program_of_file("a.cl", NULL)), CLKILN_ORIGIN_COMPILER);
}

TEST(pocls_extra_flags_are_in_the_key, "pocl")
{
    write_file("a.cl", "#ifndef N\n#define N 1\n#endif\n" TEXT);
    ck_assert_int_eq(result_of(program_of_file("a.cl", NULL)), 1);
    setenv("POCL_EXTRA_BUILD_FLAGS", "-DN=2", 1);
    ck_assert_str_eq(explain("a.cl", NULL)->reason, "device: POCL_EXTRA_BUILD_FLAGS is '-DN=2', and was ''");
    ck_assert_int_eq(result_of(program_of_file("a.cl", NULL)), 2);
}

TEST(explain_names_the_header_and_the_options, "")
{
    use_fake_driver();
    write_file("a.cl", "#include \"same.h\"\n#include \"edited.h\"\n" TEXT);
    write_file("same.h", "// same");
    write_file("edited.h", "// one");
    open_context(NULL);
    ck_assert_str_eq(explain("a.cl", NULL)->reason, "no entry is for this source");
    char *path = entry_path(program_of_file("a.cl", "-D N=1"));
    program_of_file("a.cl", "-D N=2");
    ck_assert(explain("a.cl", "-DN=1")->hit && explain("a.cl", "-DN=1")->code == CLKILN_CODE_PORTABLE);
    ck_assert_int_eq(truncate(path, 50), 0);
    assert_contains(explain("a.cl", "-DN=1")->reason, "fails its checksum");
    write_file("edited.h", "// two");
    ck_assert_str_eq(explain("a.cl", "-D N=2")->reason, "source: edited.h is new or has changed");
    ck_assert(explain("a.cl", "-D N=3")->options_differ);
}

static void note_entry(void *user, const clkiln_cache_entry *entry)
{
    char **seen = user;
    *seen = text_of("%s%s|%s|%s|%s;", *seen, entry->source, entry->options, entry->device, entry->problem);
}

TEST(list_verify_and_prune, "")
{
    use_fake_driver();
    write_file("dir/a.cl", TEXT);
    char *paths[4], *seen = "";
    for (int n = 0; n < 4; n++) {
        paths[n] = entry_path(program_of_file("dir/a.cl", text_of("-DN=%d", n)));
        ck_assert(n != 3 || truncate(paths[n], 0) == 0);
        utimensat(AT_FDCWD, paths[n], (struct timespec[]){{0}, {.tv_sec = time(NULL) - 1000 + (time_t)300 * n}}, 0);
    }
    clkiln_cache_list(NULL, note_entry, &seen, &err);
    ck_assert_str_eq(seen, "|||is empty;a.cl|-D N=2|Fake dgpu|;a.cl|-D N=1|Fake dgpu|;a.cl|-D N=0|Fake dgpu|;");
    clkiln_cache_totals totals;
    seen = "";
    clkiln_cache_verify("cache", note_entry, &seen, &totals, &err);
    ck_assert(strcmp(seen, "|||is empty;") == 0 && totals.kept == 4 && totals.damaged == 1);

    clkiln_cache_prune(NULL, CLKILN_CACHE_PRUNE(.max_age_seconds = 850), &totals, &err);
    ck_assert(totals.removed == 2 && totals.damaged == 1 && access(paths[0], F_OK) != 0);
    clkiln_cache_prune(NULL, CLKILN_CACHE_PRUNE(.max_bytes = totals.kept_bytes - 1), &totals, &err);
    ck_assert(totals.kept == 1 && access(paths[2], F_OK) == 0);
}
