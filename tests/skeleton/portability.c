/* The skeletons on devices that promise less than the tests' own. */
#include "device/driver.h"
#include "support/picture.h"

#include <pthread.h>

enum {
    ROWS = 301,
    COLS = 517,
    THREADS = 3,
    ROUNDS = 20
};

/* The tests' device then stands for one whose driver clkiln knows no fence for. */
static void forget_fence(void)
{
    static kiln_driver driver;
    clkiln_device *device = clkiln_context_device(ctx);
    driver = *device->driver;
    driver.has_device_fence = NULL;
    device->driver = &driver;
}

typedef struct counting {
    const uint8_t *bytes;
    clkiln_mat *mat;
    const clkiln_preparation *prepare;
    int rounds, right;
} counting;

static bool counts_rightly(const counting *c)
{
    uint32_t expected[256] = {0}, counts[256] = {0};
    double expected_sum = 0, sum = 0;
    for (size_t i = 0; i < (size_t)ROWS * COLS; i++)
        expected[c->bytes[i]]++, expected_sum += c->bytes[i];
    clkiln_error *error = NULL;
    clkiln_mat *in = c->mat, *histogram = NULL;
    clkiln_op_run(
        queue, clkiln_op_find("histogram", &error),
        CLKILN_OP(.inputs = &in, .input_count = 1, .outputs = &histogram, .output_count = 1, .prepare = c->prepare),
        &error);
    clkiln_reduce(queue,
                  CLKILN_REDUCE(.code = "a", .prepare = c->prepare, CLKILN_OPERANDS(CLKILN_IN("a", in)),
                                CLKILN_TOTALS(CLKILN_TOTAL("sum", CLKILN_SUM, CLKILN_U8)), .to_host = &sum),
                  &error);
    clkiln_mat_read(queue, histogram, counts, 0, &error);
    clkiln_mat_unref(histogram);
    ck_assert_msg(!error, "%s", clkiln_error_message(error));
    return sum == expected_sum && memcmp(counts, expected, sizeof counts) == 0;
}

static void *count_repeatedly(void *user)
{
    counting *c = user;
    for (int round = 0; round < c->rounds; round++)
        c->right += counts_rightly(c);
    return NULL;
}

/* The sum stays small enough for a float. */
static counting random_counting(int rounds)
{
    uint8_t *bytes = random_bytes((size_t)ROWS * COLS);
    for (size_t i = 0; i < (size_t)ROWS * COLS; i++)
        bytes[i] /= i % 8 ? 4 : 1;
    return (counting){bytes, matrix(ROWS, COLS, CLKILN_U8C1, bytes), NULL, rounds, 0};
}

TEST_CASES(without_a_fence_threads_that_share_a_queue_get_their_own_totals, "threads", 2)
{
    use_shape(_i);
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_OFF));
    forget_fence();
    counting countings[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        countings[i] = random_counting(ROUNDS);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_repeatedly, &countings[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(countings[i].right, ROUNDS);
    }
    /* Each of the two launches has its own program. */
    ck_assert_uint_eq(COUNTED(COMPILES), 2);
}

TEST(without_a_fence_totals_can_be_tuned, "")
{
    open_context(NULL);
    forget_fence();
    counting c = random_counting(1);
    c.prepare = CLKILN_PREPARATION(.tune = CLKILN_SEARCH(.trials = 2));
    ck_assert(counts_rightly(&c));
    ck_assert_uint_eq(count_files("cache/*.tuned"), 2);
    c.prepare = NULL;
    ck_assert(counts_rightly(&c));
}

static void set_text(clkiln_property property, const char *text)
{
    kiln_value *value = &clkiln_context_device(ctx)->values[property];
    free(value->text);
    *value = (kiln_value){.known = true, .text = strdup(text)};
}

TEST(an_embedded_device_without_long_integers_is_refused_before_any_build, "")
{
    clkiln_mat *mat = matrix(1, 1, CLKILN_S8C1, (int8_t[]){-7});
    set_text(CLKILN_PROPERTY_PROFILE, "EMBEDDED_PROFILE");
    set_text(CLKILN_PROPERTY_EXTENSIONS, "cl_khr_fp16");
    clkiln_abs(queue, mat, &mat, &err);
    assert_error(CLKILN_ERROR_UNSUPPORTED, "abs", "64-bit integers", "cles_khr_int64");
    ck_assert_uint_eq(COUNTED(COMPILES), 0);

    open_context(NULL);
    mat = matrix(1, 1, CLKILN_S8C1, (int8_t[]){-7});
    set_text(CLKILN_PROPERTY_PROFILE, "EMBEDDED_PROFILE");
    set_text(CLKILN_PROPERTY_EXTENSIONS, "cl_khr_fp16 cles_khr_int64");
    clkiln_abs(queue, mat, &mat, &err);
    ck_assert_int_eq(*(int8_t *)pixels_of(mat), 7);
}
