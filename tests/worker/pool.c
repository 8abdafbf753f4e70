/* The pool of workers, and its manners in a host. */
#include "service.h"
#include "support/support.h"
#include "worker/message.h"
#include "worker/workers.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

static char *test_helper(void)
{
    return text_of("%s/tests/worker/helper", getenv("BUILD_DIR"));
}

static kiln_workers *pool_of(kiln_workers_desc desc)
{
    static const clkiln_context_desc defaults = {.struct_size = sizeof defaults};
    setenv("CLKILN_WORKER", test_helper(), 1);
    desc.service = &test_service;
    desc.context_desc = &defaults;
    return keep_until_end(kiln_workers_new(&desc, &err), (void (*)(void))kiln_workers_free);
}

static void send_word(kiln_workers *pool, size_t tag, const char *word, clkiln_program_source *source, double timeout)
{
    kiln_buffer request = {0};
    kiln_put_text(&request, kiln_bytes_of(word));
    if (source)
        kiln_put_source(&request, source);
    kiln_workers_send(pool, tag, &request, timeout);
}

/* The next reply. Its error goes to err. */
static char *next_reply(kiln_workers *pool, kiln_ending ending)
{
    kiln_outcome outcome;
    ck_assert(kiln_workers_wait(pool, &outcome));
    ck_assert_msg(outcome.ending == ending, "%s", clkiln_error_message(outcome.error));
    char *reply = text_of("%.*s", KILN_SHOW(outcome.reply.rest));
    if (outcome.error)
        kiln_raise_copy(&err, outcome.error);
    kiln_outcome_free(&outcome);
    return reply;
}

static char *call(kiln_workers *pool, const char *word)
{
    send_word(pool, 0, word, NULL, 0);
    return next_reply(pool, KILN_REPLIED);
}

static pid_t worker_pid(kiln_workers *pool)
{
    return (pid_t)strtol(call(pool, "pid"), NULL, 10);
}

TEST(a_worker_serves_until_it_retires_crashes_or_hangs, "")
{
    kiln_workers *pool = pool_of((kiln_workers_desc){.limit = 3, .setup = kiln_bytes_of("\xe9 set up")});
    pid_t first = worker_pid(pool);
    ck_assert(first != getpid() && worker_pid(pool) == first && !kiln_workers_in_process_reason(pool));
    call(pool, "retire");
    ck_assert(kill(first, 0) != 0 && worker_pid(pool) != first);

    send_word(pool, 0, "crash", NULL, 0);
    next_reply(pool, KILN_CRASHED);
    assert_error(CLKILN_ERROR_DRIVER, "crashed (Aborted):\nlast words");
    send_word(pool, 0, "hang", NULL, 0.2);
    next_reply(pool, KILN_TIMED_OUT);
    assert_error(CLKILN_ERROR_DRIVER, "in time");
    ck_assert_str_eq(call(pool, "setup"), "\xe9 set up");
}

static bool say_flag(void *flag)
{
    return *(bool *)flag;
}

TEST(others_go_on_beside_a_hung_worker_until_the_owner_stops, "")
{
    bool stop = false;
    kiln_workers *pool = pool_of((kiln_workers_desc){.limit = 2, .should_stop = say_flag, .user = &stop});
    send_word(pool, 1, "hang", NULL, 0);
    send_word(pool, 2, "pid", NULL, 0);
    ck_assert(!kiln_workers_have_room(pool));
    kiln_outcome outcome;
    ck_assert(kiln_workers_wait(pool, &outcome) && outcome.tag == 2);
    kiln_outcome_free(&outcome);
    stop = true;
    ck_assert(!kiln_workers_wait(pool, &outcome) && kiln_workers_are_stopped(pool));
    release_all();
    ck_assert(wait(NULL) < 0 && errno == ECHILD);
}

static void answer_slowly(void *user, kiln_reader *question, kiln_buffer *answer)
{
    usleep(1200000);
    kiln_buffer_printf(answer, "%.*s not", KILN_SHOW(question->rest));
}

TEST_CASES(a_question_is_answered_off_the_clock, "", 2)
{
    kiln_workers *pool = pool_of((kiln_workers_desc){.answer = answer_slowly, .in_process = _i});
    ck_assert_int_eq(worker_pid(pool) == getpid(), _i);
    send_word(pool, 0, "ask", NULL, 1);
    ck_assert_str_eq(next_reply(pool, KILN_REPLIED), "why not");
}

TEST(a_worker_has_the_owners_device_cache_and_source, "")
{
    setenv("FAKE_CL_DEVICES", "dgpu,cpu", 1);
    fake_state *fake = use_fake_driver();
    write_file("src/a.cl", "#include \"h.h\"\n#include <m.h>\n#include <n.h>\n" RESULT_KERNEL " {}");
    write_file("src/h.h", "// \xe9");
    const clkiln_text headers[] = {{.name = "m.h", .text = "// m"}, {.name = "n.h", .same_as = "m.h"}};
    open_context(CLKILN_CONTEXT(.selector = "cpu", .binary_path = "own"));
    clkiln_program_source *source = KEEP(
        clkiln_program_source_new_pieces(CLKILN_PROGRAM_SOURCE(.pieces = &(clkiln_text){.path = "src/a.cl"},
                                                               .piece_count = 1, .headers = headers, .header_count = 2),
                                         &err));
    write_file("src/a.cl", "#error the source was read before this edit");
    kiln_workers *pool = pool_of((kiln_workers_desc){.context = ctx});
    ck_assert_int_eq(chdir("src"), 0);
    send_word(pool, 0, "build", source, 0);
    const char *reply = next_reply(pool, KILN_REPLIED);
    clkiln_program *program = KEEP(clkiln_program_new(ctx, source, NULL, &err));
    ck_assert_str_eq(reply, text_of("%s on Fake cpu", clkiln_program_key(program)));
    ck_assert_int_eq(fake->compiles, 0);

    send_word(pool, 0, "build", KEEP(clkiln_program_source_new("#error", &err)), 0);
    next_reply(pool, KILN_REPLIED);
    ck_assert_str_eq(clkiln_error_driver_name(err), "CL_BUILD_PROGRAM_FAILURE");
    assert_error(CLKILN_ERROR_BUILD, "does not build");
    send_word(pool, 0, "build", KEEP(clkiln_program_source_new("// \n#define D __DATE__\n", &err)), 0);
    next_reply(pool, KILN_REPLIED);
    assert_contains(warnings, "is not cached");
}

static bool poses_as_set_user_id;

unsigned long __real_getauxval(unsigned long type);
unsigned long __wrap_getauxval(unsigned long type)
{
    return type == AT_SECURE ? poses_as_set_user_id : __real_getauxval(type);
}

TEST_CASES(without_a_helper_the_work_is_done_here_with_a_warning, "", 4)
{
    poses_as_set_user_id = _i == 3;
    static const char *const causes[] = {"No such file", "status 127:\nlibx.so is missing", "belongs to clkiln 9.9",
                                         "set-user-ID"};
    use_fake_driver();
    open_context(NULL);
    kiln_workers *pool = pool_of((kiln_workers_desc){.context = ctx});
    if (_i)
        write_file("helper", _i == 1
                                 ? "#!/bin/sh\necho libx.so is missing; exit 127"
                                 : "#!/bin/sh\nprintf '\\0\\0\\0\\0\\0\\0\\0\\0\\3\\0\\0\\0\\0\\0\\0\\0%s' 9.9 >&0");
    chmod("helper", 0755);
    setenv("CLKILN_WORKER", "./helper", 1);
    ck_assert(worker_pid(pool) == getpid() && worker_pid(pool) == getpid());
    assert_contains(kiln_workers_in_process_reason(pool), causes[_i]);
    ck_assert_uint_eq(count_of(warnings, "a crash is not survived and cache entries may stay portable"), 1);
}

TEST(the_host_keeps_its_children_descriptors_signals_and_environment, "")
{
    pid_t child = fork();
    if (child == 0)
        _exit(7);
    dup2(STDERR_FILENO, 100);
    size_t descriptors = count_files("/proc/self/fd/*");
    kiln_workers *pool = pool_of((kiln_workers_desc){0});
    ck_assert_str_eq(call(pool, "descriptor"), "closed");

    /* A request for a worker that has died must not raise SIGPIPE. */
    siginfo_t info;
    pid_t worker = worker_pid(pool);
    ck_assert(kill(worker, SIGKILL) == 0 && waitid(P_PID, (id_t)worker, &info, WEXITED | WNOWAIT) == 0);
    send_word(pool, 0, "pid", NULL, 0);
    next_reply(pool, KILN_CRASHED);
    assert_error(CLKILN_ERROR_DRIVER, "Killed");
    release_all();

    ck_assert_uint_eq(count_files("/proc/self/fd/*"), descriptors);
    ck_assert_int_eq(WEXITSTATUS(wait_for(child)), 7);
    ck_assert(signal(SIGCHLD, SIG_DFL) == SIG_DFL && signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

TEST(a_host_may_ignore_sigchld_and_be_short_of_descriptors, "")
{
    signal(SIGCHLD, SIG_IGN);
    kiln_workers *pool = pool_of((kiln_workers_desc){.limit = 64});
    send_word(pool, 0, "crash", NULL, 0);
    next_reply(pool, KILN_CRASHED);
    assert_error(CLKILN_ERROR_DRIVER, "last words");

    pid_t only = worker_pid(pool);
    struct rlimit before;
    int spare = dup(STDERR_FILENO);
    close(spare);
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)spare, before.rlim_max});
    for (int i = 0; i < 3; i++)
        send_word(pool, 0, "pid", NULL, 0);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(strtol(next_reply(pool, KILN_REPLIED), NULL, 10), only);
    setrlimit(RLIMIT_NOFILE, &before);
}

static void *start_worker(void *pool)
{
    worker_pid(pool);
    return NULL;
}

static void leave_a_hung_worker(int pipe_end)
{
    kiln_workers *pool = pool_of((kiln_workers_desc){0});
    pthread_t thread;
    pthread_create(&thread, NULL, start_worker, pool);
    pthread_join(thread, NULL);
    pid_t worker = worker_pid(pool);
    send_word(pool, 0, "hang", NULL, 0);
    _exit(write(pipe_end, &worker, sizeof worker) != sizeof worker);
}

TEST(a_worker_outlives_the_thread_that_started_it_but_not_the_process, "")
{
    int ends[2];
    pid_t worker = 0;
    ck_assert(pipe(ends) == 0 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    ck_assert_int_eq(wait_for(start_process(leave_a_hung_worker, ends[1])), 0);
    ck_assert_int_eq(read(ends[0], &worker, sizeof worker), sizeof worker);
    ck_assert(WIFEXITED(wait_for(worker)));
}

static void ignore_signal(int number)
{
}

TEST(a_hung_worker_times_out_in_a_host_with_a_fast_timer, "")
{
    kiln_workers *pool = pool_of((kiln_workers_desc){0});
    signal(SIGALRM, ignore_signal);
    setitimer(ITIMER_REAL, &(struct itimerval){{.tv_usec = 2000}, {.tv_usec = 2000}}, NULL);
    send_word(pool, 0, "hang", NULL, 0.2);
    next_reply(pool, KILN_TIMED_OUT);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_error(CLKILN_ERROR_DRIVER, "in time");
}

TEST(what_a_host_prints_to_a_closed_descriptor_reaches_no_worker, "")
{
    kiln_workers *pool = pool_of((kiln_workers_desc){0});
    int saved = dup(STDOUT_FILENO);
    close(STDOUT_FILENO);
    pid_t worker = worker_pid(pool);
    ssize_t printed = write(STDOUT_FILENO, "a line that the host prints\n", 28);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    ck_assert(printed < 0 && worker_pid(pool) == worker);
}

TEST(a_message_with_wrong_sizes_is_an_error, "")
{
    kiln_buffer message = {0};
    kiln_put_number(&message, 2);
    kiln_put_number(&message, 1);
    ck_assert(!kiln_get_source(&(kiln_reader){.rest = kiln_buffer_bytes(&message)}, &err));
    assert_error(CLKILN_ERROR_IO, "malformed");
    kiln_get_error(&(kiln_reader){.rest = kiln_buffer_bytes(&message)}, &err);
    assert_error(CLKILN_ERROR_IO, "malformed");
    kiln_buffer_free(&message);
}
