/* The fake driver's compiler. It finds `kernel void NAME(...)` with plain parameters, and a binary is the source with a
 * checksum. */
#include "driver/objects.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define KERNEL "kernel void "

static char *binary_of(const char *source)
{
    unsigned sum = 0;
    for (const char *at = source; *at; at++)
        sum = sum * 31 + (unsigned char)*at;
    char *binary;
    return asprintf(&binary, "%08x%s", sum, source) < 0 ? NULL : binary;
}

/* Takes over text. */
static void *new_program(cl_context context, char *text, bool from_binary, cl_int *code)
{
    object *program = fake_new(context, code);
    if (!program) {
        free(text);
        return NULL;
    }
    program->text = text;
    program->is_program = true;
    program->from_binary = from_binary;
    fake.live_programs++;
    return program;
}

static void *from_source(cl_context context, cl_uint count, const char **texts, const size_t *sizes, cl_int *code)
{
    char *text;
    return new_program(context, asprintf(&text, "%s%s", texts[0], count > 1 ? texts[1] : "") < 0 ? NULL : text, false,
                       code);
}

static void *from_binary(cl_context context, cl_uint count, const cl_device_id *ids, const size_t *sizes,
                         const char **binaries, cl_int *statuses, cl_int *code)
{
    size_t mark = strlen(FAKE_NATIVE_MARK);
    bool native = *sizes > mark && memcmp(*binaries, FAKE_NATIVE_MARK, mark) == 0;
    char *given = native ? strndup(*binaries + mark, *sizes - mark) : strndup(*binaries, *sizes);
    char *source = strdup(strlen(given) > 8 ? given + 8 : ""), *expected = binary_of(source);
    bool damaged = strcmp(given, expected) != 0;
    free(given);
    free(expected);
    fake.damaged_binaries += damaged;
    fake.loads++;
    if (!damaged && fake.refusal != FAKE_REFUSE_AT_CREATE && !(native && fake.refusal == FAKE_REFUSE_NATIVE))
        return new_program(context, source, true, code);
    free(source);
    return fake_refuse(code, CL_INVALID_BINARY);
}

/* Its IL is the source. */
static void *from_il(cl_context context, const char *il, size_t size, cl_int *code)
{
    return new_program(context, strndup(il, size), false, code);
}

static cl_int build(cl_program id, cl_uint count, const cl_device_id *ids, const char *options, void *notify,
                    void *user)
{
    ENTER();
    const object *program = OBJECT(id);
    if (program->from_binary)
        return fake.refusal == FAKE_REFUSE_AT_BUILD ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
    fake.compiles++;
    int log = open(fake_setting("FAKE_CL_COMPILE_LOG", "/dev/null"), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    dprintf(log, "compile\n");
    close(log);
    raise((int)strtol(fake_setting("FAKE_CL_COMPILE_SIGNAL", "0"), NULL, 10));
    if (strstr(program->text, "#define FAKE_CRASH 1")) {
        fputs("fake compiler: internal error\n", stderr);
        abort();
    }
    while (strstr(program->text, "#define FAKE_HANG 1"))
        pause();
    usleep(1000 * (useconds_t)strtol(fake_setting("FAKE_CL_COMPILE_MS", "0"), NULL, 10));
    bool has_error = !fake.passes_over_error && strstr(program->text, "#error");
    return has_error || strstr(program->text, "#define FAKE_REJECT 1") ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int build_info(cl_program id, cl_device_id device, cl_program_build_info what, size_t room, void *out,
                         size_t *told)
{
    ENTER();
    return ANSWER_TEXT(fake_setting("FAKE_CL_BUILD_LOG", "\n"));
}

static cl_int program_info(cl_program id, cl_program_info what, size_t room, void *out, size_t *told)
{
    ENTER();
    char names[4096] = "";
    size_t count = 0;
    for (const char *at = strstr(OBJECT(id)->text, "\n" KERNEL); at; at = strstr(at, "\n" KERNEL), count++) {
        at += 1 + strlen(KERNEL);
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%.*s", count ? ";" : "", (int)strcspn(at, "("),
                 at);
    }
    char *binary = binary_of(OBJECT(id)->text);
    size_t size = fake.refusal == FAKE_GIVE_EMPTY_BINARY ? 0 : strlen(binary);
    if (what == CL_PROGRAM_BINARIES)
        memcpy(*(char **)out, binary, size);
    free(binary);
    switch (what) {
    case CL_PROGRAM_NUM_KERNELS:
        return ANSWER(size_t, count);
    case CL_PROGRAM_KERNEL_NAMES:
        return ANSWER_TEXT(names);
    case CL_PROGRAM_DEVICES:
        return ANSWER(void *, OBJECT(id)->device);
    case CL_PROGRAM_BINARY_SIZES:
        return ANSWER(size_t, size);
    default:
        return CL_SUCCESS;
    }
}

static void *create_kernel(cl_program id, const char *name, cl_int *code)
{
    char head[256];
    snprintf(head, sizeof head, KERNEL "%s(", name);
    const char *found = strstr(OBJECT(id)->text, head);
    if (!found || (OBJECT(id)->from_binary && fake.refusal == FAKE_REFUSE_AT_KERNEL))
        return fake_refuse(code, CL_INVALID_KERNEL_NAME);
    object *kernel = fake_new(id, code);
    if (kernel) {
        kernel->text = strndup(found + strlen(head), strcspn(found + strlen(head), ")"));
        kernel->name = strdup(name);
    }
    return kernel;
}

static cl_int kernel_info(cl_kernel id, cl_kernel_info what, size_t room, void *out, size_t *told)
{
    ENTER();
    if (what == CL_KERNEL_FUNCTION_NAME)
        return ANSWER_TEXT(OBJECT(id)->name);
    cl_uint count = *OBJECT(id)->text != '\0';
    for (const char *at = OBJECT(id)->text; *at; at++)
        count += *at == ',';
    return ANSWER(cl_uint, count);
}

/* Parameters are "TYPE NAME" or "SPACE TYPE* NAME". Like a real driver, it tells nothing of a loaded binary. */
static cl_int arg_info(cl_kernel id, cl_uint index, cl_kernel_arg_info what, size_t room, void *out, size_t *told)
{
    ENTER();
    if (OBJECT(id)->parent->from_binary)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    const char *param = OBJECT(id)->text;
    for (; index > 0; index--)
        param = strchr(param, ',') + 1;
    char words[3][64] = {""};
    int count = sscanf(param, " %63[^ ,] %63[^ ,] %63[^ ,]", words[0], words[1], words[2]);
    switch (what) {
    case CL_KERNEL_ARG_NAME:
        return ANSWER_TEXT(words[count - 1]);
    case CL_KERNEL_ARG_TYPE_NAME:
        return ANSWER_TEXT(words[count > 1 ? count - 2 : 0]);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return ANSWER(cl_uint, strcmp(words[0], "constant") == 0         ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                               : count == 3 || strstr(words[0], "image") ? CL_KERNEL_ARG_ADDRESS_GLOBAL
                                                                         : CL_KERNEL_ARG_ADDRESS_PRIVATE);
    default:
        return ANSWER(cl_ulong, 0);
    }
}

static cl_int group_info(cl_kernel id, cl_device_id device, cl_kernel_work_group_info what, size_t room, void *out,
                         size_t *told)
{
    ENTER();
    if (what == CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
        return ANSWER(size_t, 0, 0, 0);
    return ANSWER(size_t, what != CL_KERNEL_WORK_GROUP_SIZE ? 0 : fake.kernel_limit ? fake.kernel_limit : 256);
}

static cl_int set_arg(cl_kernel id, cl_uint index, size_t size, const void *value)
{
    ENTER();
    fake.set_args++;
    return CL_SUCCESS;
}

void fake_add_programs(void)
{
    DISPATCH(clCreateProgramWithSource, from_source);
    DISPATCH(clCreateProgramWithBinary, from_binary);
    DISPATCH(clCreateProgramWithIL, from_il);
    DISPATCH(clBuildProgram, build);
    DISPATCH(clGetProgramBuildInfo, build_info);
    DISPATCH(clGetProgramInfo, program_info);
    DISPATCH(clRetainProgram, fake_retain);
    DISPATCH(clReleaseProgram, fake_release);
    DISPATCH(clCreateKernel, create_kernel);
    DISPATCH(clGetKernelInfo, kernel_info);
    DISPATCH(clGetKernelArgInfo, arg_info);
    DISPATCH(clGetKernelWorkGroupInfo, group_info);
    DISPATCH(clSetKernelArg, set_arg);
    DISPATCH(clReleaseKernel, fake_release);
}
