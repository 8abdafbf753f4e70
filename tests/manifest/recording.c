/* Writing recordings. */
#include "support/support.h"

#include <jansson.h>
#include <signal.h>
#include <sys/stat.h>

enum {
    PROCESSES = 4,
    PROGRAMS = 5,
    MANY = 300
};

static void record_some(int process)
{
    open_context(CLKILN_CONTEXT(.record_path = "record"));
    for (int i = 0; i < PROGRAMS; i++) {
        clkiln_kernel *kernel = kernel_of(RESULT_KERNEL " {}", text_of("-D N=%d -D 'T=\"]}, \\\"'", i));
        clkiln_arg out = clkiln_arg_mat(matrix(1, 1, CLKILN_S32C1, NULL), CLKILN_PTR_ONLY);
        clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {16}, .local = {1 << process}, CLKILN_ARGS(out)), &err);
    }
    ck_assert_str_eq(warnings, "");
}

TEST(processes_share_a_recording_and_list_nothing_twice, "")
{
    use_fake_driver();
    pid_t processes[2 * PROCESSES];
    for (size_t i = 0; i < COUNT(processes); i++)
        processes[i] = start_process(record_some, (int)(i % PROCESSES));
    for (size_t i = 0; i < COUNT(processes); i++)
        ck_assert_int_eq(wait_for(processes[i]), 0);
    json_t *manifest = json_load_file("record/manifest.json", JSON_REJECT_DUPLICATES, NULL), *program;
    size_t i;
    ck_assert_uint_eq(json_array_size(json_object_get(manifest, "recorded_on")), 1);
    ck_assert_uint_eq(json_array_size(json_object_get(manifest, "programs")), PROGRAMS);
    json_array_foreach(json_object_get(manifest, "programs"), i, program)
        ck_assert_uint_eq(json_array_size(json_object_get(program, "launches")), PROCESSES);
    json_decref(manifest);

    clkiln_manifest *loaded = clkiln_manifest_new(CLKILN_MANIFEST(.path = "record/manifest.json"), &err);
    const clkiln_manifest_totals *totals =
        KEEP(clkiln_manifest_precompile(loaded, CLKILN_MANIFEST_PRECOMPILE(.check = true), &err));
    clkiln_manifest_unref(loaded);
    ck_assert(totals && totals->present == PROGRAMS && totals->failed == 0 && totals->not_covered == 0);
}

TEST(a_recording_that_was_reformatted_and_edited_is_added_to, "")
{
    use_fake_driver();
    write_file("record/manifest.json", "\xef\xbb\xbf{\"primitives\":[{\"name\":\"add\",\"type\":\"u8\"}],\r\n"
                                       "\"recorded_on\":[{\"type\":\"cpu\",\"device\":\"other\"}]}");
    record_some(0);
    const char *text = read_file("record/manifest.json", NULL);
    ck_assert(count_of(text, "\"add\"") == 1 && count_of(text, "\"device\"") == 2);
    ck_assert_uint_eq(count_of(text, "\"launches\""), PROGRAMS);
}

TEST(a_damaged_manifest_is_left_as_it_is, "")
{
    use_fake_driver();
    write_file("record/manifest.json", "{\"recorded_on\": [");
    open_context(CLKILN_CONTEXT(.record_path = "record"));
    program_of(RESULT_KERNEL " {}", NULL);
    assert_contains(warnings, "is not a recording");
    ck_assert_str_eq(read_file("record/manifest.json", NULL), "{\"recorded_on\": [");
}

static void launch_numbered(int number, size_t local)
{
    clkiln_kernel *kernel = kernel_of(RESULT_KERNEL " {}", text_of("-D N=%d", number));
    clkiln_arg out = clkiln_arg_mat(matrix(1, 1, CLKILN_S32C1, NULL), CLKILN_PTR_ONLY);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {16}, .local = {local}, CLKILN_ARGS(out)), &err);
    assert_ok();
}

static size_t count_recorded(const char *text)
{
    return count_of(read_file("record/manifest.json", NULL), text);
}

static size_t count_loaded(void)
{
    clkiln_manifest *loaded = clkiln_manifest_new(CLKILN_MANIFEST(.path = "record/manifest.json"), &err);
    const clkiln_manifest_totals *totals =
        KEEP(clkiln_manifest_precompile(loaded, CLKILN_MANIFEST_PRECOMPILE(.check = true), &err));
    clkiln_manifest_unref(loaded);
    assert_ok();
    return totals->present;
}

TEST(a_large_manifest_is_seldom_rewritten_and_is_complete_after_a_flush, "")
{
    use_fake_driver();
    open_context(CLKILN_CONTEXT(.record_path = "record"));
    struct stat before = {0}, after;
    size_t rewrites = 0;
    for (int i = 0; i < MANY; i++, before = after) {
        launch_numbered(i, 1);
        ck_assert_int_eq(stat("record/manifest.json", &after), 0);
        rewrites += i > MANY / 3 && after.st_size != before.st_size;
    }
    ck_assert_uint_le(rewrites, 8);
    launch_numbered(0, 2);
    clkiln_context_flush_cache(ctx, &err);
    ck_assert(count_recorded("\"source\"") == MANY && count_recorded("\"kernel\"") == MANY + 1);
    ck_assert(count_files("record/sources/journal") == 0 && !*warnings);
}

static void record_many_and_die(int first)
{
    open_context(CLKILN_CONTEXT(.record_path = "record"));
    for (int i = first; i < first + MANY / 2; i++)
        launch_numbered(i, 1);
    kill(getpid(), SIGKILL);
}

TEST(killed_processes_lose_nothing_even_in_the_middle_of_a_line, "")
{
    use_fake_driver();
    const pid_t processes[] = {start_process(record_many_and_die, 0), start_process(record_many_and_die, MANY / 2)};
    for (size_t i = 0; i < COUNT(processes); i++)
        ck_assert(WIFSIGNALED(wait_for(processes[i])));
    FILE *journal = fopen("record/sources/journal", "a");
    ck_assert(journal && fputs("{\"programs\":[{\"sou", journal) > 0 && fclose(journal) == 0);
    ck_assert_uint_eq(count_loaded(), MANY);

    open_context(CLKILN_CONTEXT(.record_path = "record"));
    launch_numbered(MANY, 1);
    ck_assert_str_eq(warnings, "");
    release_all();
    ck_assert(count_recorded("\"source\"") == MANY + 1 && count_recorded("\"kernel\"") == MANY + 1);
}

/* 0: the manifest was deleted to start afresh. 1: it was replaced by a large one that was written by hand. */
TEST_CASES(a_journal_belongs_only_to_a_recording, "", 2)
{
    use_fake_driver();
    const char *typed = text_of("{\"programs\": [], \"primitives\": []%50000s}", "");
    if (_i)
        write_file("record/manifest.json", typed);
    else
        write_file("record/sources/journal", "{\"omitted\": [{\"program\": \"old\", \"reason\": \"\"}]}\n");
    open_context(CLKILN_CONTEXT(.record_path = "record"));
    launch_numbered(0, 1);
    ck_assert(count_files("record/sources/journal") == 0 && count_recorded("\"old\"") == 0);
    ck_assert_uint_eq(count_recorded("\"source\""), !_i);
    ck_assert_int_eq(strstr(warnings, "is not a recording") != NULL, _i);
}
