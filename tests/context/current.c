#include "support/support.h"

#include <pthread.h>

static const char *current_name(void)
{
    return clkiln_device_name(clkiln_context_device(clkiln_current_context(NULL)));
}

TEST(a_thread_sets_resets_and_turns_off_its_device, "")
{
    fake_state *fake = use_fake_driver();
    setenv("FAKE_CL_DEVICES", "cpu,igpu,dgpu", 1);
    ck_assert_uint_eq(clkiln_device_count(), 3);
    ck_assert_str_eq(current_name(), "Fake dgpu");
    clkiln_current_set_device(1, &err);
    clkiln_context *integrated = clkiln_current_context(&err);
    clkiln_current_set_device(3, &err);
    assert_error(CLKILN_ERROR_NO_DEVICE, "no device 3");

    clkiln_current_set_acceleration(false, &err);
    ck_assert(!clkiln_current_acceleration() && strcmp(current_name(), "Fake cpu") == 0);
    clkiln_current_set_acceleration(true, &err);
    ck_assert_ptr_eq(clkiln_current_context(&err), integrated);

    open_context(CLKILN_CONTEXT(.selector = "cpu"));
    clkiln_current_set_context(ctx, &err);
    ck_assert_ptr_eq(clkiln_current_context(&err), ctx);
    clkiln_current_reset();
    clkiln_current_set_binary_path("/somewhere/else", &err);
    ck_assert_str_eq(current_name(), "Fake dgpu");
    ck_assert_str_eq(clkiln_context_binary_path(clkiln_current_context(&err)), "/somewhere/else");
    clkiln_current_reset();
    release_all();
    ck_assert_int_eq(fake->live_objects, 0);
}

TEST(turning_acceleration_off_needs_a_cpu, "")
{
    use_fake_driver();
    clkiln_current_set_acceleration(false, &err);
    assert_error(CLKILN_ERROR_NO_DEVICE, "'cpu'");
    ck_assert(clkiln_current_acceleration() && strcmp(current_name(), "Fake dgpu") == 0);
    clkiln_current_reset();
}

static pthread_barrier_t together;

static void *look_at_current(void *turn_off)
{
    pthread_barrier_wait(&together);
    if (turn_off)
        clkiln_current_set_acceleration(false, NULL);
    clkiln_context *context = clkiln_current_context(NULL);
    pthread_barrier_wait(&together);
    return context;
}

/* On a real driver, whose start-up the threads race for, and on the fake, which has two devices and counts. */
TEST_CASES(threads_share_a_context_for_each_device_until_they_end, "threads", 2)
{
    fake_state *fake = _i ? use_fake_driver() : NULL;
    setenv("FAKE_CL_DEVICES", "cpu,dgpu", 1);
    pthread_t threads[6];
    void *seen[COUNT(threads)];
    pthread_barrier_init(&together, NULL, COUNT(threads));
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, look_at_current, i % 2 ? fake : NULL);
    for (size_t i = 0; i < COUNT(threads); i++) {
        pthread_join(threads[i], &seen[i]);
        ck_assert(seen[i] && seen[i] == seen[i % 2]);
    }
    ck_assert(fake ? seen[0] != seen[1] && fake->live_objects == 0 : seen[0] == seen[1]);
}
