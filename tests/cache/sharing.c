/* Several processes on one folder. */
#include "support/support.h"

#include <signal.h>
#include <sys/wait.h>

#define TEXT RESULT_KERNEL " { *out = N; }"

static size_t compiles(void)
{
    return count_of(read_file("compiles", NULL), "\n");
}

static void use_logging_driver(void)
{
    use_fake_driver();
    setenv("FAKE_CL_COMPILE_LOG", "compiles", 1);
}

static void build_twenty(int start)
{
    for (int i = 0; i < 20; i++)
        program_of(TEXT, text_of("-D N=%d", (start + i) % 20));
}

TEST(eight_processes_share_twenty_compiles, "")
{
    use_logging_driver();
    setenv("FAKE_CL_COMPILE_MS", "20", 1);
    pid_t processes[8];
    for (int i = 0; i < 8; i++)
        processes[i] = start_process(build_twenty, i / 2 * 3);
    for (int i = 0; i < 8; i++)
        ck_assert_int_eq(wait_for(processes[i]), 0);
    ck_assert_uint_eq(compiles(), 20);
    ck_assert_uint_eq(count_files("cache/*.entry"), 20);
    ck_assert_uint_eq(count_files("cache/*"), 20 + count_files("cache/ledger"));
}

static void compile_until_signal(int number)
{
    setenv("FAKE_CL_COMPILE_SIGNAL", text_of("%d", number), 1);
    program_of(TEXT, "-D N=1");
}

static void store_another(int unused)
{
    program_of(TEXT, "-D N=2");
}

TEST_CASES(others_finish_when_the_compiling_process_stops_or_dies, "", 2)
{
    use_logging_driver();
    ck_assert_int_eq(wait_for(start_process(store_another, 0)), 0);
    pid_t stuck = start_process(compile_until_signal, _i ? SIGKILL : SIGSTOP);
    ck_assert_int_eq(waitpid(stuck, NULL, WUNTRACED), stuck);

    open_context(CLKILN_CONTEXT(.compile_wait_ms = _i ? UINT32_MAX : 200));
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, "-D N=1")), CLKILN_ORIGIN_COMPILER);
    ck_assert_uint_eq(count_of(warnings, "not waiting longer"), !_i);

    /* The stopped process still has the claim on this key, so a hit that took a lock would never return. */
    open_context(CLKILN_CONTEXT(.compile_wait_ms = UINT32_MAX));
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, "-D N=1")), CLKILN_ORIGIN_DISK);
    ck_assert_int_eq(clkiln_program_origin(program_of(TEXT, "-D N=2")), CLKILN_ORIGIN_DISK);
    if (!_i)
        ck_assert(kill(stuck, SIGKILL) == 0 && wait_for(stuck));
}

static void build_and_launch(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        open_context(NULL);
        result_of(program_of(TEXT, text_of("-D N=%d", i % 7)));
        ck_assert_str_eq(warnings, "");
    }
}

TEST(pruning_beside_builds_and_launches_breaks_nothing, "")
{
    use_logging_driver();
    int running = 4;
    for (int i = 0; i < running; i++)
        start_process(build_and_launch, 400);
    uint64_t removed = 0;
    for (int status; running > 0;) {
        clkiln_cache_totals totals;
        clkiln_cache_prune(NULL, CLKILN_CACHE_PRUNE(.all = true), &totals, &err);
        ck_assert(!err && totals.damaged == 0);
        removed += totals.removed;
        if (waitpid(-1, &status, WNOHANG) > 0) {
            ck_assert_int_eq(status, 0);
            running--;
        }
    }
    ck_assert_uint_gt(removed, 7);
}

static void build_and_vanish(int unused)
{
    ck_assert_int_eq(result_of(program_of(TEXT, "-D N=6")), 6);
    _exit(0);
}

TEST(a_process_that_releases_nothing_leaves_its_entry, "")
{
    ck_assert_int_eq(wait_for(start_process(build_and_vanish, 0)), 0);
    ck_assert_int_eq(result_of(program_of(TEXT, "-D N=6")), 6);
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
}
