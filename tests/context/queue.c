#include "support/support.h"

#include <jansson.h>
#include <sys/resource.h>

static const char spin[] =
    "kernel void k(global uint *out, int n) { uint x = *out; for (int i = 0; i < n; i++) x = x * x + 3; *out = x; }";

typedef struct spinning {
    clkiln_kernel *kernel;
    clkiln_mat *out;
    size_t runs;
} spinning;

static spinning start_spinning(void)
{
    clkiln_kernel *kernel = kernel_of(spin, NULL);
    return (spinning){kernel, matrix(1, 1, CLKILN_U32C1, &(int){0}), 0};
}

static clkiln_status spin_on(clkiln_queue *on, const spinning *s, int turns, clkiln_event **event, clkiln_error **error)
{
    return clkiln_launch(
        on, s->kernel,
        CLKILN_LAUNCH(.global = {1}, .event = event, CLKILN_ARGS(clkiln_arg_mat(s->out, CLKILN_PTR_ONLY), turns)),
        error);
}

TEST(a_launch_returns_at_once_and_waits_for_its_list, "")
{
    spinning s = start_spinning();
    cl_event gate = clCreateUserEvent(clkiln_context_cl(ctx), NULL);
    clkiln_event *wait = KEEP(clkiln_event_adopt(ctx, gate, &err)), *done = NULL;
    clkiln_launch(queue, s.kernel,
                  CLKILN_LAUNCH(.global = {1}, .wait = &wait, .wait_count = 1, .event = &done,
                                CLKILN_ARGS(clkiln_arg_mat(s.out, CLKILN_PTR_ONLY), 2)),
                  &err);
    usleep(100000);
    ck_assert(KEEP(done) && !clkiln_event_is_done(done));
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    ck_assert_int_eq(*(int *)pixels_of(s.out), 12);
    ck_assert(clkiln_event_is_done(done));
}

TEST(releasing_a_queue_waits_and_events_have_device_times, "")
{
    spinning s = start_spinning();
    clkiln_queue *timed = clkiln_queue_new(ctx, CLKILN_QUEUE(.timing = true), &err);
    clkiln_event *events[3] = {NULL};
    spin_on(timed, &s, 3000000, &events[0], &err);
    spin_on(timed, &s, 3000000, &events[1], &err);
    clkiln_queue_unref(timed);
    ck_assert(clkiln_event_is_done(KEEP(events[1])));
    uint64_t times[4] = {0};
    clkiln_event_times(KEEP(events[0]), &times[0], &times[1], &err);
    clkiln_event_times(events[1], &times[2], &times[3], &err);
    ck_assert(times[0] < times[1] && times[1] <= times[2] && times[2] < times[3]);

    spin_on(queue, &s, 1, &events[2], &err);
    clkiln_event_times(KEEP(events[2]), &times[0], &times[1], &err);
    assert_error(CLKILN_ERROR_UNSUPPORTED, ".timing");
}

static clkiln_status run_once(void *user, clkiln_queue *on, clkiln_error **error)
{
    spinning *s = user;
    s->runs++;
    return spin_on(on, s, 1000, NULL, error);
}

TEST(the_benchmark_warms_up_and_leaves_the_queue_empty, "")
{
    spinning s = start_spinning();
    clkiln_timing timing = {0};
    clkiln_queue_benchmark(queue, CLKILN_BENCHMARK(.run = run_once, .user = &s, .samples = 5), &timing, &err);
    /* One run alone, the doubling up to a sample's length, and the samples. */
    ck_assert_uint_eq(s.runs, 1 + (2 * timing.runs - 1) + 5 * timing.runs);
    ck_assert(0 < timing.min_us && timing.min_us <= timing.median_us && timing.median_us <= timing.max_us);
    s.out = NULL;
    clkiln_queue_benchmark(queue, CLKILN_BENCHMARK(.run = run_once, .user = &s), &timing, &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "given NULL");
}

static const char *traced(void)
{
    json_error_t where;
    json_t *events = json_load_file("trace.json", 0, &where), *event;
    ck_assert_msg(events, "%s", where.text);
    const char *summary = "";
    size_t i;
    json_array_foreach(events, i, event) {
        const char *category = json_string_value(json_object_get(event, "cat"));
        if (category)
            summary = text_of("%s%s %s;", summary, category, json_string_value(json_object_get(event, "name")));
        if (category && strcmp(category, "launch") == 0)
            ck_assert(json_number_value(json_object_get(event, "dur")) > 0 &&
                      json_number_value(json_object_get(event, "ts")) > 0);
    }
    json_decref(events);
    return summary;
}

TEST(the_trace_is_whole_json_without_any_release, "")
{
    write_file("trace.json", "[\"from an earlier run\"]\n");
    write_file("a \"b\".cl", spin);
    setenv("CLKILN_TRACE", "trace.json", 1);
    program_of_file("a \"b\".cl", NULL);
    open_context(NULL);
    program_of(spin, NULL);
    spinning s = start_spinning();
    spin_on(queue, &s, 1000, NULL, &err);
    pixels_of(s.out);
    ck_assert_str_eq(
        traced(), "compile a \"b\".cl;disk hit <source>;memory hit <source>;write 1x1 u32c1;launch k;read 1x1 u32c1;");

    open_context(CLKILN_CONTEXT(.trace_path = "absent/trace.json"));
    s = start_spinning();
    ck_assert_uint_eq(count_of(warnings, "the trace"), 1);
}

TEST(the_trace_stops_whole_at_the_limit_on_the_size_of_a_file, "")
{
    use_fake_driver();
    open_context(CLKILN_CONTEXT(.trace_path = "trace.json"));
    clkiln_program_source *source = KEEP(clkiln_program_source_new(spin, &err));
    for (int i = 0; i < 3; i++)
        KEEP(clkiln_program_new(ctx, source, NULL, &err));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){strlen(read_file("trace.json", NULL)) + 10, before.rlim_max});
    clkiln_program_unref(clkiln_program_new(ctx, source, NULL, &err));
    setrlimit(RLIMIT_FSIZE, &before);
    assert_contains(warnings, "stops here");
    assert_contains(traced(), "memory hit");
}

TEST(the_trace_is_valid_json_whatever_bytes_a_name_has, "")
{
    setenv("CLKILN_TRACE", "trace.json", 1);
    write_file("caf\xe9 \xc3\xa9\x01\xed\xa0\x80\xf0.cl", spin);
    program_of_file("caf\xe9 \xc3\xa9\x01\xed\xa0\x80\xf0.cl", NULL);
    assert_contains(traced(), "compile caf");
    assert_contains(traced(), " \xc3\xa9\x01");
}

TEST(with_no_trace_a_launch_is_one_driver_call, "")
{
    fake_state *fake = use_fake_driver();
    spinning s = {kernel_of("kernel void k(global uint* out, int n) {}", NULL), matrix(1, 1, CLKILN_U32C1, NULL), 0};
    spin_on(queue, &s, 1, NULL, &err);
    long calls = fake->calls, objects = fake->live_objects;
    spin_on(queue, &s, 1, NULL, &err);
    ck_assert(fake->calls == calls + 1 && fake->live_objects == objects);
}
