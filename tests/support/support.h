/* What the C tests share. Each test runs in a process and an empty working folder of its own, with ./cache as its
 * cache. Only that process may touch OpenCL, never the runner.
 *
 * Tags choose where a test runs besides the plain run: "oclgrind" and "threads" (under TSan). "pocl" marks one that
 * is skipped on other drivers, and "plain" one that cannot run under a sanitizer.
 */
#ifndef SUPPORT_H
#define SUPPORT_H

#include "driver/fake.h"

#include <check.h>
#include <clkiln/interop.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

void register_test(const TTest *test, const char *tags, int cases);
void begin_test(const char *name, const char *tags);

/* The body runs once for each value of _i below cases. */
#define TEST_CASES(name, tags, cases)                              \
    static void name(int _i);                                      \
    START_TEST(name##_)                                            \
    {                                                              \
        begin_test(#name, tags);                                   \
        name(_i);                                                  \
    }                                                              \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        register_test(name##_, tags, cases);                       \
    }                                                              \
    static void name(int _i)
#define TEST(name, tags) TEST_CASES(name, tags, 1)

/* Unless the test applies, ends it and prints its name with the reason, such as "the device has no doubles". */
void skip_unless(bool applies, const char *reason);

/* About the real device that the tests run on. None of these uses OpenCL in the test's process. */
#define POCL "Portable Computing Language"
#define INTEL "Intel(R) OpenCL"
#define RUSTICL "rusticl"
bool driver_is(const char *platform); /* part of the platform's name */
bool device_is(clkiln_device_type type);
bool device_has(clkiln_feature feature);
uint64_t device_number(clkiln_property property); /* 0 if it is unknown */
bool survey_device(void);                         /* for the runner */

/* A test fails if it ends with an error that it has not taken. */
extern clkiln_error *err;
#define assert_ok() ck_assert_msg(!err, "%s", clkiln_error_message(err))
/* Takes err, which must have this status and each of the texts in its message. */
#define assert_error(status, ...) check_error(__FILE__, __LINE__, status, (const char *[]){__VA_ARGS__, NULL})
void check_error(const char *file, int line, clkiln_status status, const char *const *parts);
#define assert_bytes(actual, expected, size) check_bytes(__FILE__, __LINE__, actual, expected, size)
void check_bytes(const char *file, int line, const void *actual, const void *expected, size_t size);
#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "'%s' is not in:\n%.3000s", part, text)

/* Releases a handle, or frees memory, when the test ends or at the next release_all. */
void *keep_until_end(void *handle, void (*release)(void));
/* clang-format off */
#define KEEP(handle) ((__typeof__(handle))keep_until_end(handle, (void (*)(void))_Generic((handle),               \
    clkiln_context *: clkiln_context_unref, clkiln_queue *: clkiln_queue_unref, clkiln_mat *: clkiln_mat_unref,   \
    clkiln_program_source *: clkiln_program_source_unref, clkiln_program *: clkiln_program_unref,                 \
    clkiln_kernel *: clkiln_kernel_unref, clkiln_options *: clkiln_options_unref,                                 \
    clkiln_device *: clkiln_device_unref, clkiln_device_list *: clkiln_device_list_unref,                         \
    clkiln_event *: clkiln_event_unref, clkiln_image *: clkiln_image_unref,                                       \
    clkiln_space *: clkiln_space_unref, clkiln_search *: clkiln_search_unref,                                     \
    clkiln_sampler *: clkiln_sampler_unref, clkiln_host_mat *: clkiln_host_mat_unref,                     \
    clkiln_graph *: clkiln_graph_unref, default: free)))
/* clang-format on */
void release_all(void);

/* The test's context and its queue. open_context releases all that was kept, as if a new process began. */
extern clkiln_context *ctx;
extern clkiln_queue *queue;
void open_context(const clkiln_context_desc *desc);
#define COUNTED(what) clkiln_context_count(ctx, CLKILN_COUNT_##what)

/* What the context has logged as warnings, a line each. */
extern char warnings[16384];
size_t count_of(const char *text, const char *part);

/* Kept for the test. These open a default context if there is none. */
clkiln_kernel *kernel_of(const char *text, const char *options); /* the kernel named k */
clkiln_program *program_of(const char *text, const char *options);
clkiln_program *program_of_file(const char *path, const char *options);
clkiln_mat *matrix(size_t rows, size_t cols, clkiln_type type, const void *data);
void *pixels_of(clkiln_mat *mat);
void *random_bytes(size_t size);
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The start of a kernel that leaves a number for result_of. */
#define RESULT_KERNEL "kernel void k(global int* out)"
int result_of(clkiln_program *program);

/* Seeded, and the same in every run. */
uint32_t random_below(uint32_t bound);

/* Makes the folders on the way. */
void write_file(const char *path, const char *text);
void write_bytes(const char *path, const void *bytes, size_t size);
char *read_file(const char *path, size_t *size);
size_t count_files(const char *pattern);
char *entry_path(const clkiln_program *program);
/* A file of the source tree. */
char *source_path(const char *path);

/* Before any use of OpenCL: makes the fake driver the only one. */
fake_state *use_fake_driver(void);
/* The same, posing as NVIDIA's, with the fake libcuda. */
fake_cuda_state *use_fake_nvidia(fake_state **driver);

/* Runs a function in a new process, and gives its wait status, which is 0 if it returned with no error. */
pid_t start_process(void (*body)(int), int argument);
int wait_for(pid_t process);

/* As root, becomes nobody; permissions do not bind root. */
void drop_privileges(void);
size_t resident_bytes(void);

#endif
