/* Ending a process that has work queued, and queues that are held behind a user event. */
#include "support/support.h"

#include <pthread.h>
#include <sys/mman.h>
#include <time.h>

static int *result; /* shared with the process that exits */

static void *queue_work(void *unused)
{
    clkiln_kernel *kernel = kernel_of(RESULT_KERNEL " { *out = 42; }", NULL);
    clkiln_mat *out = matrix(1, 1, CLKILN_S32C1, NULL);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.over = out, CLKILN_ARGS(clkiln_arg_mat(out, CLKILN_PTR_ONLY))), &err);
    clkiln_mat_read_async(queue, out, result, NULL, &err);
    return NULL;
}

/* An exit handler of the host's. It runs after the driver's, and gives a thread that is still at work time to crash. */
static void linger(void)
{
    usleep(200000);
}

/* With cold caches, PoCL compiles on a thread of its own for some milliseconds after the launch. */
static void exit_after_a_launch(int turn)
{
    setenv("POCL_CACHE_DIR", text_of("%s/pocl", KEEP(getcwd(NULL, 0))), 1);
    atexit(linger);
    pthread_t thread;
    if (turn % 2 == 0)
        queue_work(NULL);
    else if (pthread_create(&thread, NULL, queue_work, NULL) == 0)
        pthread_join(thread, NULL);
    usleep(5000 * (useconds_t)turn);
    exit(err != NULL);
}

TEST_CASES(exit_waits_for_a_launch_that_the_driver_is_still_compiling, "plain", 3)
{
    result = mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(wait_for(start_process(exit_after_a_launch, _i)), 0);
    ck_assert_int_eq(*result, 42);
}

static cl_event hold_queue(void)
{
    cl_event gate = clCreateUserEvent(clkiln_context_cl(ctx), NULL);
    clkiln_event *event = KEEP(clkiln_event_adopt(ctx, gate, &err));
    clkiln_queue_wait_for(queue, &event, 1, &err);
    assert_ok();
    return gate;
}

static void exit_while_held(int unused)
{
    clkiln_mat *m = matrix(1, 1, CLKILN_U8C1, NULL);
    hold_queue();
    clkiln_mat_fill(queue, m, &(double){1}, 1, &err);
    exit(0);
}

TEST(a_process_whose_queue_is_held_still_exits, "pocl plain")
{
    time_t start = time(NULL);
    ck_assert_int_eq(wait_for(start_process(exit_while_held, 0)), 0);
    ck_assert_int_lt(time(NULL) - start, 20);
}

TEST(any_amount_of_work_can_be_queued_behind_a_user_event, "pocl")
{
    clkiln_kernel *kernel = kernel_of(RESULT_KERNEL " { ++*out; }", NULL);
    clkiln_mat *count = matrix(1, 1, CLKILN_S32C1, &(int){0});
    cl_event gate = hold_queue();
    for (int i = 0; i < 13000; i++)
        clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(clkiln_arg_mat(count, CLKILN_PTR_ONLY))),
                      &err);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    ck_assert_int_eq(*(int *)pixels_of(count), 13000);
}
