#include "support/support.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <grp.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/wait.h>

clkiln_error *err;
clkiln_context *ctx;
clkiln_queue *queue;
char warnings[16384];

typedef struct kept {
    void *handle;
    void (*release)(void *);
    struct kept *next;
} kept;

/* Memory stays until the process ends, so that a text outlives open_context. */
static kept *handles, *memory;

void check_error(const char *file, int line, clkiln_status status, const char *const *parts)
{
    const char *message = clkiln_error_message(err);
    ck_assert_msg(clkiln_error_status(err) == status, "%s:%d: expected %s, got %s: %s", file, line,
                  clkiln_status_name(status), clkiln_status_name(clkiln_error_status(err)), message);
    for (; *parts; parts++)
        ck_assert_msg(strstr(message, *parts), "%s:%d: '%s' is not in:\n%s", file, line, *parts, message);
    clkiln_error_free(err);
    err = NULL;
}

void check_bytes(const char *file, int line, const void *actual, const void *expected, size_t size)
{
    const unsigned char *a = actual, *b = expected;
    size_t same = 0;
    while (same < size && a[same] == b[same])
        same++;
    if (same < size)
        ck_abort_msg("%s:%d: byte %zu of %zu is %#x, not %#x", file, line, same, size, a[same], b[same]);
}

void *keep_until_end(void *handle, void (*release)(void))
{
    kept **list = release == (void (*)(void))free ? &memory : &handles, *item = malloc(sizeof *item);
    *item = (kept){handle, (void (*)(void *))release, *list};
    *list = item;
    return handle;
}

/* Whether the whole suite runs in checked mode, as against a test that turns it on to see its warnings. */
static bool is_run_checked;

__attribute__((constructor)) static void read_check_setting(void)
{
    is_run_checked = getenv("CLKILN_CHECK");
}

void release_all(void)
{
    ck_assert_msg(!is_run_checked || (!strstr(warnings, "unwritten") && !strstr(warnings, "nobody set")), "%s",
                  warnings);
    while (handles) {
        kept *item = handles;
        handles = item->next;
        item->release(item->handle);
        free(item);
    }
    ctx = NULL;
    queue = NULL;
}

static void keep_warning(void *user, clkiln_log_level level, const char *message)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (level == CLKILN_LOG_WARNING)
        snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s\n", message);
    pthread_mutex_unlock(&lock);
}

void open_context(const clkiln_context_desc *desc)
{
    clkiln_context_desc own = desc ? *desc : *CLKILN_CONTEXT();
    release_all();
    own.log = keep_warning;
    *warnings = '\0';
    ctx = KEEP(clkiln_context_new(&own, &err));
    queue = clkiln_context_queue(ctx);
    assert_ok();
}

static clkiln_context *context(void)
{
    if (!ctx) {
        ctx = KEEP(clkiln_context_new(CLKILN_CONTEXT(.log = keep_warning), &err));
        queue = clkiln_context_queue(ctx);
    }
    return ctx;
}

size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

clkiln_kernel *kernel_of(const char *text, const char *options)
{
    return KEEP(clkiln_program_kernel_new(program_of(text, options), "k", &err));
}

clkiln_program *program_of(const char *text, const char *options)
{
    clkiln_context *own = context();
    return KEEP(clkiln_program_new(own, KEEP(clkiln_program_source_new(text, &err)), options, &err));
}

clkiln_program *program_of_file(const char *path, const char *options)
{
    clkiln_context *own = context();
    return KEEP(clkiln_program_new(own, KEEP(clkiln_program_source_new_file(path, &err)), options, &err));
}

clkiln_mat *matrix(size_t rows, size_t cols, clkiln_type type, const void *data)
{
    return KEEP(clkiln_mat_new(context(), CLKILN_MAT(.rows = rows, .cols = cols, .type = type, .data = data), &err));
}

void *pixels_of(clkiln_mat *mat)
{
    size_t size =
        clkiln_mat_slices(mat) * clkiln_mat_rows(mat) * clkiln_mat_cols(mat) * clkiln_type_size(clkiln_mat_type(mat));
    void *pixels = KEEP(calloc(size + 1, 1));
    clkiln_mat_read(queue, mat, pixels, 0, &err);
    assert_ok();
    return pixels;
}

uint32_t random_below(uint32_t bound)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((state >> 32) * bound >> 32);
}

void *random_bytes(size_t size)
{
    unsigned char *bytes = KEEP(malloc(size + 1));
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)random_below(256);
    return bytes;
}

char *text_of(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        abort();
    va_end(args);
    return KEEP(text);
}

int result_of(clkiln_program *program)
{
    clkiln_mat *out = matrix(1, 1, CLKILN_S32C1, &(int){-12345});
    clkiln_kernel *kernel = KEEP(clkiln_program_kernel_new(program, "k", &err));
    clkiln_launch(queue, kernel,
                  CLKILN_LAUNCH(.global = {1}, .local = {1}, CLKILN_ARGS(clkiln_arg_mat(out, CLKILN_PTR_ONLY))), &err);
    return *(int *)pixels_of(out);
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(text_of("%.*s", (int)(slash - path), path), 0755);
    FILE *file = fopen(path, "we");
    ck_assert_msg(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "%s: %s", path, strerror(errno));
}

void write_file(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_file(const char *path, size_t *size)
{
    struct stat info;
    FILE *file = fopen(path, "re");
    ck_assert_msg(file && fstat(fileno(file), &info) == 0, "%s: %s", path, strerror(errno));
    char *bytes = KEEP(calloc((size_t)info.st_size + 1, 1));
    size_t got = fread(bytes, 1, (size_t)info.st_size, file);
    fclose(file);
    if (size)
        *size = got;
    return bytes;
}

size_t count_files(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

char *entry_path(const clkiln_program *program)
{
    assert_ok();
    return text_of("cache/%s.entry", clkiln_program_key(program));
}

static char *tree_path(const char *variable, const char *path)
{
    ck_assert_msg(getenv(variable), "run the tests with make check, or set %s", variable);
    return text_of("%s/%s", getenv(variable), path);
}

char *source_path(const char *path)
{
    return tree_path("SOURCE_DIR", path);
}

static void *load_state(const char *library, const char *symbol)
{
    void *handle = dlopen(library, RTLD_NOW);
    ck_assert_msg(handle, "%s", dlerror());
    return dlsym(handle, symbol);
}

fake_state *use_fake_driver(void)
{
    char *library = tree_path("BUILD_DIR", "tests/driver/.libs/fake.so");
    write_file("vendors/fake.icd", library);
    setenv("OCL_ICD_VENDORS", text_of("%s/vendors/", KEEP(getcwd(NULL, 0))), 1);
    unsetenv("OCL_ICD_FILENAMES");
    unsetenv("CLKILN_DEVICE");
    unsetenv("RUSTICL_FEATURES"); /* it would be part of every key */
    return load_state(library, "fake");
}

fake_cuda_state *use_fake_nvidia(fake_state **driver)
{
    setenv("FAKE_CL_PLATFORM", "NVIDIA CUDA", 1);
    *driver = use_fake_driver();
    return load_state(tree_path("BUILD_DIR", "tests/driver/.libs/libcuda.so.1"), "fake_cuda");
}

pid_t start_process(void (*body)(int), int argument)
{
    fflush(NULL);
    pid_t process = fork();
    if (process == 0) {
        body(argument);
        assert_ok();
        release_all();
        _exit(0);
    }
    return process;
}

int wait_for(pid_t process)
{
    int status = -1;
    waitpid(process, &status, 0);
    return status;
}

void drop_privileges(void)
{
    const uid_t nobody = 65534;
    if (geteuid() == 0)
        ck_assert(chown(".", nobody, nobody) == 0 && setgroups(0, NULL) == 0 && setgid(nobody) == 0 &&
                  setuid(nobody) == 0);
}

size_t resident_bytes(void)
{
    char line[256] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    ck_assert(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(strchr(line, ' '), NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}
