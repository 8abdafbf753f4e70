/* Entries and folders that cannot be used. */
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>

#define TEXT RESULT_KERNEL " { *out = N; }"

typedef enum damage {
    EMPTY,
    CUT,
    FLIPPED_HEAD,
    FLIPPED_CODE,
    SWAPPED,
    WRITABLE_BY_OTHERS,
    A_PIPE,
    DAMAGES
} damage;

static void spoil(const char *path, const char *other, damage kind)
{
    size_t size;
    char *bytes = read_file(kind == SWAPPED ? other : path, &size);
    if (kind == FLIPPED_HEAD || kind == FLIPPED_CODE)
        bytes[kind == FLIPPED_HEAD ? 8 : size - 20] ^= 1;
    write_bytes(path, bytes, kind == EMPTY ? 0 : kind == CUT ? size - 10 : size);
    if (kind == WRITABLE_BY_OTHERS)
        chmod(path, 0666);
    if (kind == A_PIPE)
        ck_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0);
}

/* Even cases ask a real driver for the result, and odd ones ask the fake what it was handed. */
TEST_CASES(a_damaged_entry_is_a_logged_miss_and_is_mended, "", 2 * DAMAGES)
{
    fake_state *fake = _i % 2 ? use_fake_driver() : NULL;
    char *path = entry_path(program_of(TEXT, "-D N=1")), *other = entry_path(program_of(TEXT, "-D N=2"));
    open_context(NULL);
    spoil(path, other, (damage)(_i / 2));
    clkiln_program *program = program_of(TEXT, "-D N=1");
    ck_assert_int_eq(clkiln_program_origin(program), CLKILN_ORIGIN_COMPILER);
    ck_assert_uint_eq(count_of(warnings, "is not loaded\n"), 1);
    if (fake)
        ck_assert_int_eq(fake->loads, 0);
    else
        ck_assert_int_eq(result_of(program), 1);

    open_context(NULL);
    program = program_of(TEXT, "-D N=1");
    ck_assert_int_eq(clkiln_program_origin(program), CLKILN_ORIGIN_DISK);
    ck_assert(fake ? fake->damaged_binaries == 0 : result_of(program) == 1);
}

TEST(no_flipped_or_cut_entry_reaches_the_driver, "")
{
    fake_state *fake = use_fake_driver();
    size_t size;
    char *path = entry_path(program_of(TEXT, NULL)), *bytes = read_file(path, &size);
    for (size_t i = 0; i < 2 * size; i++) {
        char flip = i % 2 ? 0x10 : 0;
        bytes[i / 2] = (char)(bytes[i / 2] ^ flip);
        write_bytes(path, bytes, flip ? size : i / 2);
        bytes[i / 2] = (char)(bytes[i / 2] ^ flip);
        open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_READ_ONLY));
        program_of(TEXT, NULL);
    }
    ck_assert_int_eq(fake->loads, 0);
    ck_assert_int_eq(fake->compiles, 1 + 2 * size);
}

TEST(what_a_killed_writer_left_is_ignored_and_later_removed, "")
{
    use_fake_driver();
    char *path = entry_path(program_of(TEXT, NULL)), *aside = text_of("%s.tmp-0badf00d", path);
    ck_assert(rename(path, aside) == 0 && truncate(aside, 100) == 0);
    open_context(NULL);
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, NULL)), CLKILN_ORIGIN_COMPILER);
    open_context(NULL);
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, NULL)), CLKILN_ORIGIN_DISK);

    clkiln_cache_prune(NULL, NULL, NULL, &err);
    ck_assert_msg(access(aside, F_OK) == 0, "its writer may still be at work");
    char *winners = text_of("%.*s.tuned.tmp-0badf00d", (int)(strrchr(path, '.') - path), path);
    write_file(winners, "");
    utimensat(AT_FDCWD, aside, (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 1}}, 0);
    utimensat(AT_FDCWD, winners, (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 1}}, 0);
    clkiln_cache_prune(NULL, NULL, NULL, &err);
    ck_assert_int_ne(access(winners, F_OK), 0);
    ck_assert(access(aside, F_OK) != 0 && access(path, F_OK) == 0);
}

TEST_CASES(a_driver_that_refuses_its_binary_gets_the_source_and_no_endless_rewrites, "", 4)
{
    fake_state *fake = use_fake_driver();
    fake->refusal = (fake_refusal)(FAKE_REFUSE_AT_CREATE + _i);
    uint64_t stores = 0;
    for (int run = 0; run < 8; run++) {
        open_context(NULL);
        result_of(program_of(TEXT, NULL));
        stores += COUNTED(STORES);
    }
    ck_assert_int_eq(fake->launches, 8);
    ck_assert_uint_eq(stores, fake->refusal == FAKE_GIVE_EMPTY_BINARY ? 1 : 3);
    ck_assert_int_le(fake->loads, 2);
}

TEST(one_refusal_is_mended, "")
{
    fake_state *fake = use_fake_driver();
    for (int run = 0; run < 3; run++) {
        fake->refusal = run == 1 ? FAKE_REFUSE_AT_BUILD : FAKE_ACCEPT;
        open_context(NULL);
        ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, NULL)),
                         run == 2 ? CLKILN_ORIGIN_DISK : CLKILN_ORIGIN_COMPILER);
        ck_assert_uint_eq(count_of(warnings, "the driver refuses"), run == 1);
    }
}

typedef enum trouble {
    NO_HOME,
    READ_ONLY,
    FULL,
    A_FILE,
    OPEN_TO_ALL,
    TROUBLES
} trouble;

TEST_CASES(an_unusable_folder_costs_one_log_line, "", TROUBLES)
{
    static const char *const causes[] = {"HOME", "Permission denied", "File too large", "Not a directory",
                                         "other users"};
    fake_state *fake = use_fake_driver();
    ck_assert(clkiln_have_opencl());
    drop_privileges();
    if (_i == NO_HOME)
        ck_assert(unsetenv("HOME") == 0 && unsetenv("XDG_CACHE_HOME") == 0 && unsetenv("CLKILN_BINARY_PATH") == 0);
    else if (_i == A_FILE)
        write_file("cache", "mine");
    else
        ck_assert(mkdir("cache", 0700) == 0 && chmod("cache", _i == READ_ONLY ? 0500 : _i == FULL ? 0700 : 01777) == 0);
    if (_i == FULL)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 16, 1 << 16});

    open_context(NULL);
    for (int n = 0; n < 3; n++)
        result_of(program_of(text_of("//%0*d\n" TEXT, 1 << 17, n), NULL));
    ck_assert_int_eq(fake->launches, 3);
    ck_assert_uint_eq(COUNTED(STORES), 0);
    ck_assert_msg(count_of(warnings, "\n") == 1, "%s", warnings);
    assert_contains(warnings, causes[_i]);
    ck_assert_uint_eq(count_files("cache/*.entry*"), 0);
    ck_assert(_i != NO_HOME || !clkiln_context_binary_path(ctx));
}

TEST(the_kernel_runs_with_no_usable_folder, "")
{
    write_file("cache", "mine");
    ck_assert_int_eq(result_of(program_of(TEXT, "-D N=4")), 4);
    ck_assert_str_eq(read_file("cache", NULL), "mine");
}

TEST(where_pocl_has_no_folder_the_error_names_its_setting, "pocl")
{
    write_file("file", "");
    setenv("POCL_CACHE_DIR", "file/pocl", 1);
    clkiln_context_new(CLKILN_CONTEXT(.selector = "Portable:cpu:"), &err);
    assert_error(CLKILN_ERROR_DRIVER, "POCL_CACHE_DIR");
}

TEST_CASES(what_another_user_can_write_is_not_loaded, "", 4)
{
    fake_state *fake = use_fake_driver();
    const char *path = entry_path(program_of(TEXT, NULL)), *target = _i % 2 ? "cache" : path;
    /* Only root can give a file away. */
    ck_assert_int_eq(_i < 2 || geteuid() != 0 ? chmod(target, 0770) : chown(target, 12345, 12345), 0);
    open_context(CLKILN_CONTEXT(.binary_path = "own", .system_path = "cache"));
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, NULL)), CLKILN_ORIGIN_COMPILER);
    ck_assert_int_eq(fake->loads, 0);
    assert_contains(warnings, " user");
}

TEST(what_is_written_is_private_whatever_the_umask, "")
{
    use_fake_driver();
    umask(0);
    struct stat folder, entry;
    ck_assert(stat(entry_path(program_of(TEXT, NULL)), &entry) == 0 && stat("cache", &folder) == 0);
    ck_assert_int_eq(entry.st_mode & 0777, 0600);
    ck_assert_int_eq(folder.st_mode & 0777, 0700);
}

TEST(an_entry_of_format_1_opens, "")
{
    fake_state *fake = use_fake_driver();
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_FAIL_ON_MISS));
    const char *text = "#include <n.h>\n" TEXT "\n";
    write_file("n.h", "#define N M\n");
    const char *key =
        KEEP(clkiln_cache_explain(ctx, KEEP(clkiln_program_source_new(text, &err)), "-I . -D M=1 -w", &err))->key;
    size_t size;
    const char *stored = read_file(source_path("tests/data/format-1.entry"), &size);
    write_bytes(text_of("cache/%s.entry", key), stored, size);
    clkiln_program *program = program_of(text, "-I . -D M=1 -w");
    assert_ok();
    ck_assert_str_eq(KEEP(clkiln_program_kernel_signature(program, 0, &err)), "k(global int *out)");
    ck_assert(fake->loads == 1 && fake->damaged_binaries == 0);
}
