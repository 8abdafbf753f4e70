/* Writing recordings. */
#include "support/support.h"

#include <jansson.h>

enum {
    PROCESSES = 4,
    PROGRAMS = 5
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
