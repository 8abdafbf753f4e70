/* Usage: host [COMMAND [ARGUMENT]...]...
 *
 * A plain OpenCL program that knows nothing of clkiln. It carries out its commands, which `commands` lists, and prints
 * all that it observes. Its context has every device of the platform whose name holds $HOST_PLATFORM. A kernel that it
 * runs takes one buffer of ints. */
#include "host.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_FILE = 1 << 24,
    MAX_ITEMS = 1 << 17
};

cl_context context;
cl_device_id devices[8];
cl_uint device_count;
cl_program program;

static char contents[MAX_FILE];
static cl_device_id device; /* that it runs on */

static void need(cl_int code, const char *what)
{
    if (code != CL_SUCCESS) {
        printf("%s failed: %d\n", what, code);
        fflush(stdout);
        _exit(1);
    }
}

static size_t read_file(const char *path)
{
    FILE *file = fopen(path, "rbe");
    need(!file, path);
    size_t size = fread(contents, 1, sizeof contents - 1, file);
    contents[size] = '\0';
    fclose(file);
    return size;
}

static void open_context(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0, i = 0;
    const char *wanted = getenv("HOST_PLATFORM");
    char name[256] = "";
    need(clGetPlatformIDs(COUNT(platforms), platforms, &count), "platforms");
    while (wanted && i + 1 < count && !clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL) &&
           !strstr(name, wanted))
        i++;
    cl_int code = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, COUNT(devices), devices, &device_count);
    context = code ? NULL : clCreateContext(NULL, device_count, devices, NULL, NULL, &code);
    need(code, "context");
    device = devices[0];
}

/* In two strings, of which the first has a length. */
static void source(char **words)
{
    size_t size = read_file(words[0]), sizes[] = {size / 2, 0};
    char *first = strndup(contents, sizes[0]);
    cl_int code;
    program = clCreateProgramWithSource(context, 2, (const char *[]){first, contents + sizes[0]}, sizes, &code);
    free(first);
    need(code, "source");
}

static void binary(char **words)
{
    size_t size = read_file(words[0]);
    cl_int code;
    program = clCreateProgramWithBinary(context, 1, &device, &size,
                                        (const unsigned char *[]){(unsigned char *)contents}, NULL, &code);
    need(code, "binary");
}

static void il(char **words)
{
    cl_int code;
    program = clCreateProgramWithIL(context, contents, read_file(words[0]), &code);
    need(code, "il");
}

/* The program must have only one device. */
static void save(char **words)
{
    size_t size = 0;
    need(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || size > sizeof contents,
         "sizes");
    need(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(char *), (char *[]){contents}, NULL), "binaries");
    FILE *file = fopen(words[0], "wbe");
    need(!file || fwrite(contents, 1, size, file) != size || fclose(file), words[0]);
}

static void use_device(char **words)
{
    device = devices[strtol(words[0], NULL, 10)];
}

/* A new context takes the place of the first, with one compute unit of the device. */
static void use_sub_device(char **words)
{
    const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_int code = clCreateSubDevices(device, one, 1, devices, &device_count);
    device = devices[0];
    clReleaseContext(context);
    context = code ? NULL : clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    need(code, "sub-device");
}

/* The options "null" stand for NULL. */
static void build(char **words)
{
    printf("build %d\n", clBuildProgram(program, 0, NULL, strcmp(words[0], "null") == 0 ? NULL : words[0], NULL, NULL));
}

static void build_for_device(char **words)
{
    printf("build %d\n", clBuildProgram(program, 1, &device, words[0], NULL, NULL));
}

static void CL_CALLBACK built(cl_program told, void *pipe_end)
{
    printf("called back with %s program\n", told == program ? "the" : "another");
    need(write(*(int *)pipe_end, "", 1) != 1, "write");
}

static void build_with_callback(char **words)
{
    int ends[2];
    cl_build_status status = CL_BUILD_NONE;
    need(pipe(ends), "pipe");
    clBuildProgram(program, 0, NULL, words[0], built, &ends[1]);
    need(read(ends[0], (char[1]){0}, 1) != 1, "read");
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
    printf("status %d\n", status);
}

static void compile_and_link(char **words)
{
    cl_program object = program;
    cl_int code = clCompileProgram(object, 0, NULL, words[0], 0, NULL, NULL, NULL, NULL);
    printf("compile %d\n", code);
    if (code == CL_SUCCESS) {
        program = clLinkProgram(context, 0, NULL, "", 1, &object, NULL, NULL, &code);
        printf("link %d\n", code);
        clReleaseProgram(object);
    }
}

static void print_log(char **words)
{
    need(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof contents, contents, NULL), "log");
    printf("log: %s\n", contents);
}

typedef struct work {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem buffer;
} work;

static work begin_work(const char *name)
{
    cl_int code;
    work w = {.queue = clCreateCommandQueue(context, device, 0, &code)};
    w.kernel = code ? NULL : clCreateKernel(program, name, &code);
    w.buffer = code ? NULL : clCreateBuffer(context, CL_MEM_READ_WRITE, MAX_ITEMS * sizeof(int), NULL, &code);
    need(code ? code : clSetKernelArg(w.kernel, 0, sizeof(cl_mem), &w.buffer), name);
    return w;
}

static void end_work(work w)
{
    clReleaseMemObject(w.buffer);
    clReleaseKernel(w.kernel);
    clReleaseCommandQueue(w.queue);
}

/* The kernel, the grid, and the work-group or 0. It prints the first value and the sum. */
static void run(char **words)
{
    int *values = calloc(MAX_ITEMS, sizeof *values);
    size_t global = strtoul(words[1], NULL, 10), local = strtoul(words[2], NULL, 10), size = global * sizeof *values;
    work w = begin_work(words[0]);
    need(clEnqueueWriteBuffer(w.queue, w.buffer, CL_FALSE, 0, size, values, 0, NULL, NULL), "write");
    need(clEnqueueNDRangeKernel(w.queue, w.kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL), "launch");
    need(clEnqueueReadBuffer(w.queue, w.buffer, CL_TRUE, 0, size, values, 0, NULL, NULL), "read");
    long sum = 0;
    for (size_t i = 0; i < global; i++)
        sum += values[i];
    printf("%s gives %d %ld\n", words[0], values[0], sum);
    end_work(w);
    free(values);
}

/* The kernel and a count. It prints the microseconds that a launch takes, in the fastest of 20 such batches. */
static void time_launches(char **words)
{
    const size_t one = 1, count = strtoul(words[1], NULL, 10);
    work w = begin_work(words[0]);
    double best = 1e300;
    for (int batch = 0; batch < 20; batch++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (size_t i = 0; i < count; i++) {
            clSetKernelArg(w.kernel, 0, sizeof(cl_mem), &w.buffer);
            clEnqueueNDRangeKernel(w.queue, w.kernel, 1, NULL, &one, &one, 0, NULL, NULL);
        }
        need(clFinish(w.queue), "finish");
        clock_gettime(CLOCK_MONOTONIC, &end);
        double us = (double)(end.tv_sec - start.tv_sec) * 1e6 + (double)(end.tv_nsec - start.tv_nsec) / 1e3;
        best = us < best ? us : best;
    }
    printf("%f\n", best / (double)count);
    end_work(w);
}

static void *build_and_release(void *options)
{
    for (int i = 0; i < 20; i++) {
        cl_program own = clCreateProgramWithSource(context, 1, (const char *[]){contents}, NULL, NULL);
        need(clBuildProgram(own, 0, NULL, options, NULL, NULL), "build");
        cl_int code;
        cl_kernel kernel = clCreateKernel(own, "fill", &code);
        need(code || clReleaseProgram(own) || clReleaseKernel(kernel), "kernel");
    }
    return NULL;
}

/* Four threads each build a file 20 times. */
static void build_in_threads(char **words)
{
    static char *options[] = {"-DN=1", "-DN=2", "-DN=1", "-DN=2"};
    pthread_t threads[COUNT(options)];
    read_file(words[0]);
    for (size_t i = 0; i < COUNT(threads); i++)
        need(pthread_create(&threads[i], NULL, build_and_release, options[i]), "thread");
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

static void *exit_now(void *unused)
{
    exit(0);
}

/* By "thread", which calls exit from a new thread, by "_exit" or by "kill". */
static void end(char **words)
{
    pthread_t thread;
    fflush(stdout);
    if (strcmp(words[0], "thread") == 0 && pthread_create(&thread, NULL, exit_now, NULL) == 0)
        pause();
    if (strcmp(words[0], "kill") == 0)
        raise(SIGKILL);
    _exit(0);
}

/* The rest of the commands go to a new image of this program. */
static void execute(char **words)
{
    fflush(stdout);
    execv("/proc/self/exe", words - 1);
}

static void fork_and_execute(char **words)
{
    int status = 0;
    fflush(stdout);
    if (fork() == 0)
        execute(words);
    exit(wait(&status) < 0 || status);
}

static atomic_bool is_destroyed;

static void CL_CALLBACK destroyed(cl_context unused, void *user)
{
    is_destroyed = true;
}

static void watch_context(char **words)
{
    printf("watch %d\n", clSetContextDestructorCallback(context, destroyed, NULL));
}

/* A driver may call back from a thread of its own. */
static void await_context(char **words)
{
    for (int ms = 0; ms < 10000 && !is_destroyed; ms++)
        usleep(1000);
    puts(is_destroyed ? "the context is destroyed" : "the context lives on");
}

static void release(char **words)
{
    printf("release %d\n", clReleaseProgram(program));
    program = NULL;
}

static void release_context(char **words)
{
    printf("release %d\n", clReleaseContext(context));
    context = NULL;
}

static void change_folder(char **words)
{
    need(chdir(words[0]), words[0]);
}

static const struct {
    const char *name;
    int word_count;
    void (*run)(char **words);
} commands[] = {
    {"source", 1, source},
    {"binary", 1, binary},
    {"il", 1, il},
    {"save", 1, save},
    {"device", 1, use_device},
    {"sub-device", 0, use_sub_device},
    {"build", 1, build},
    {"build-for-device", 1, build_for_device},
    {"build-with-callback", 1, build_with_callback},
    {"compile-and-link", 1, compile_and_link},
    {"build-in-threads", 1, build_in_threads},
    {"log", 0, print_log},
    {"run", 3, run},
    {"time", 2, time_launches},
    {"describe", 0, describe_program},
    {"arguments", 1, describe_arguments},
    {"references", 1, describe_references},
    {"mistakes", 1, make_mistakes},
    {"queues", 0, describe_queues},
    {"watch-context", 0, watch_context},
    {"await-context", 0, await_context},
    {"release", 0, release},
    {"release-before-kernel", 1, release_before_kernel},
    {"release-context", 0, release_context},
    {"cd", 1, change_folder},
    {"end", 1, end},
    {"exec", 0, execute},
    {"fork", 0, fork_and_execute},
};

int main(int argc, char **argv)
{
    open_context();
    for (int at = 1; at < argc;) {
        size_t i = 0;
        while (i < COUNT(commands) && strcmp(commands[i].name, argv[at]) != 0)
            i++;
        need(i == COUNT(commands) || at + commands[i].word_count >= argc, argv[at]);
        commands[i].run(argv + at + 1);
        at += 1 + commands[i].word_count;
    }
    return 0;
}
