/* Resolving typedefs and struct sizes. The source is compiled once more with a kernel after it that writes, for each
 * type in question, its size and which built-in type it is. The answers go into the cache entry. */
#include "program/compiler.h"

#include <stdlib.h>

#define PROBE "clkiln_probe_"

enum {
    IS_SAMPLER = 1
};

typedef kiln_bytes question; /* the name of a type */

typedef struct answer {
    cl_uint size, builtin; /* scalar * 256 + lanes, IS_SAMPLER, or 0 */
} answer;

static bool ask_about(const kiln_param *param, question *asked)
{
    size_t length = strlen(param->type);
    if (param->kind == KILN_PARAM_POINTER) {
        *asked = (question){param->type, length - 1};
        return !param->scalar && !kiln_bytes_are(*asked, "void") && !strpbrk(param->type, "([");
    }
    *asked = (question){param->type, length};
    return param->kind == KILN_PARAM_UNKNOWN && param->space == KILN_PRIVATE && length && !strchr(param->type, '(');
}

bool kiln_has_types_to_resolve(const kiln_signatures *signatures)
{
    question asked;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&signatures->params, kiln_param); i++)
        if (ask_about(&KILN_ITEMS(&signatures->params, kiln_param)[i], &asked))
            return true;
    return false;
}

static size_t index_of(const kiln_buffer *questions, question asked)
{
    size_t i = 0;
    for (const question *all = KILN_ITEMS(questions, question); i < KILN_ITEM_COUNT(questions, question); i++)
        if (kiln_bytes_equal(all[i], asked))
            break;
    return i;
}

static void write_tests(kiln_buffer *text, const char *macro, kiln_scalar scalar, size_t first_lanes)
{
    static const size_t all_lanes[] = {1, 2, 3, 4, 8, 16};
    const char *name = kiln_scalars[scalar].name;
    kiln_buffer_printf(text, "#define %s%s(t) 0", macro, name);
    for (size_t i = 0; i < KILN_COUNT(all_lanes); i++)
        if (all_lanes[i] >= first_lanes)
            kiln_buffer_printf(text, " + __builtin_types_compatible_p(t, %s%.0zu) * %zu", name,
                               all_lanes[i] > 1 ? all_lanes[i] : 0, (size_t)scalar * 256 + all_lanes[i]);
    kiln_buffer_puts(text, "\n");
}

static bool is_builtin_type(kiln_bytes type)
{
    kiln_param param = {0};
    kiln_param_read_builtin(&param, type);
    return param.scalar;
}

/* The driver tells a type as it was after preprocessing. By the end of the source, a macro may have taken its name, or
 * that of a built-in type that it is compared with. */
static void write_undefs(kiln_buffer *text, const question *questions, size_t count)
{
    static const char *const suffixes[] = {"", "2", "3", "4", "8", "16"};
    for (kiln_scalar scalar = KILN_UCHAR; scalar < KILN_SCALAR_END; scalar++)
        for (size_t i = 0; i < KILN_COUNT(suffixes); i++)
            kiln_buffer_printf(text, "\n#undef %s%s", kiln_scalars[scalar].name, suffixes[i]);
    for (size_t i = 0; i < count; i++)
        for (kiln_bytes rest = questions[i], word; kiln_bytes_split(&rest, ' ', &word);)
            if (word.size && kiln_identifier_length(word.data) == word.size)
                kiln_buffer_printf(text, "\n#undef %.*s", KILN_SHOW(word));
}

static bool defines_probed_name(const kiln_file *file, kiln_bytes type)
{
    for (size_t i = 0; file && i < kiln_directive_count(file); i++) {
        const kiln_directive *directive = kiln_directive_at(file, i);
        if (directive->kind != KILN_DEFINE)
            continue;
        kiln_bytes name = kiln_bytes_of(kiln_word(file, directive->name));
        for (kiln_bytes rest = type, word; kiln_bytes_split(&rest, ' ', &word);)
            if (kiln_bytes_equal(word, name) || is_builtin_type(name))
                return true;
    }
    return false;
}

bool kiln_macro_shadows_type(const kiln_unit *unit, const kiln_signatures *signatures)
{
    for (size_t i = 0; i < KILN_ITEM_COUNT(&signatures->params, kiln_param); i++) {
        const kiln_param *param = &KILN_ITEMS(&signatures->params, kiln_param)[i];
        kiln_bytes type = {param->type, strcspn(param->type, "*")};
        if (param->kind == KILN_PARAM_IMAGE || is_builtin_type(type))
            continue;
        bool found = defines_probed_name(unit->options.defines, type);
        for (size_t j = 0; !found && j < kiln_node_count(unit); j++)
            found = defines_probed_name(kiln_node_at(unit, j)->file, type);
        if (found)
            return true;
    }
    return false;
}

static void write_probe(kiln_buffer *text, const question *questions, size_t count)
{
    kiln_buffer sum = {0};
    write_undefs(text, questions, count);
    kiln_buffer_printf(
        &sum,
        "__builtin_types_compatible_p(t, signed char) * %d + __builtin_types_compatible_p(t, half) * %d + "
        "__builtin_types_compatible_p(t, sampler_t) * %d",
        KILN_CHAR * 256 + 1, KILN_HALF * 256 + 1, IS_SAMPLER);
    for (kiln_scalar scalar = KILN_UCHAR; scalar < KILN_SCALAR_END; scalar++) {
        const char *name = kiln_scalars[scalar].name;
        const char *extension = scalar == KILN_HALF ? "cl_khr_fp16" : scalar == KILN_DOUBLE ? "cl_khr_fp64" : NULL;
        if (extension)
            kiln_buffer_printf(text,
                               "\n#ifndef %s\n#define " PROBE "%s(t) 0\n#else\n#pragma OPENCL EXTENSION %s : enable",
                               extension, name, extension);
        kiln_buffer_puts(text, "\n");
        write_tests(text, PROBE, scalar, scalar == KILN_HALF ? 2 : 1);
        kiln_buffer_puts(text, extension ? "#endif\n" : "");
        kiln_buffer_printf(&sum, " + " PROBE "%s(t)", name);
    }
    kiln_buffer_printf(text,
                       "#define " PROBE "builtin(t) %s\n__kernel void " PROBE "(__global uint *" PROBE "out)\n{\n",
                       kiln_buffer_text(&sum));
    for (size_t i = 0; i < count; i++)
        kiln_buffer_printf(text, PROBE "out[%zu] = sizeof(%.*s);\n" PROBE "out[%zu] = " PROBE "builtin(%.*s);\n", 2 * i,
                           KILN_SHOW(questions[i]), 2 * i + 1, KILN_SHOW(questions[i]));
    kiln_buffer_puts(text, "}\n");
    text->failed |= sum.failed;
    kiln_buffer_free(&sum);
}

/* On a queue of its own, so that it does not wait for the caller's work. */
static cl_int run_probe(clkiln_context *context, cl_program program, answer *answers, size_t count)
{
    const size_t one = 1, size = count * sizeof *answers;
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, PROBE, &code);
    cl_command_queue queue = code ? NULL : clCreateCommandQueue(context->id, context->device->id, 0, &code);
    cl_mem buffer = code ? NULL : clCreateBuffer(context->id, CL_MEM_WRITE_ONLY, size, NULL, &code);
    if (code == CL_SUCCESS)
        code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, answers, 0, NULL, NULL);
    if (buffer)
        clReleaseMemObject(buffer);
    if (queue)
        clReleaseCommandQueue(queue);
    if (kernel)
        clReleaseKernel(kernel);
    return code;
}

static cl_int ask_once(clkiln_context *context, const kiln_input *input, const question *questions, answer *answers,
                       size_t count)
{
    kiln_buffer text = {0};
    cl_program program = NULL;
    write_probe(&text, questions, count);
    cl_int code = text.failed ? CL_OUT_OF_HOST_MEMORY : kiln_compile(context, input, text.data, &program, NULL);
    kiln_buffer_free(&text);
    if (code == CL_SUCCESS) {
        code = run_probe(context, program, answers, count);
        clReleaseProgram(program);
    }
    return code;
}

/* A type that cannot be asked about, such as a struct that is declared among the parameters, is found by halving and
 * keeps a size of 0. */
static cl_int ask_by_halves(clkiln_context *context, const kiln_input *input, const question *questions,
                            answer *answers, size_t count)
{
    cl_int code = ask_once(context, input, questions, answers, count);
    if (code != CL_BUILD_PROGRAM_FAILURE)
        return code;
    size_t half = count / 2;
    code = half ? ask_by_halves(context, input, questions, answers, half) : CL_SUCCESS;
    return code == CL_SUCCESS && half ? ask_by_halves(context, input, questions + half, answers + half, count - half)
                                      : code;
}

/* Nearly all of a large source's compile goes into optimising kernels that the probe does not run. Some sources build
 * only when they are optimised, such as one whose dead code calls a function that is not defined. */
static cl_int ask(clkiln_context *context, const kiln_input *input, const question *questions, answer *answers,
                  size_t count)
{
    cl_int code = CL_BUILD_PROGRAM_FAILURE;
    if (context->device->driver->is_quick_unoptimised) {
        kiln_input unoptimised = *input;
        unoptimised.flags = (kiln_buffer){0};
        kiln_buffer_printf(&unoptimised.flags, "%s -cl-opt-disable", kiln_buffer_text(&input->flags));
        code = unoptimised.flags.failed ? CL_OUT_OF_HOST_MEMORY
                                        : ask_once(context, &unoptimised, questions, answers, count);
        kiln_buffer_free(&unoptimised.flags);
    }
    return code == CL_BUILD_PROGRAM_FAILURE ? ask_by_halves(context, input, questions, answers, count) : code;
}

static void apply(kiln_param *param, answer told)
{
    /* The compiler counts an enum as an unsigned integer, but its values are as likely to be given as signed ones. */
    if (param->kind == KILN_PARAM_POINTER && kiln_bytes_start_with(kiln_bytes_of(param->type), "enum "))
        told.builtin = 0;
    if (told.builtin == IS_SAMPLER)
        param->kind = KILN_PARAM_SAMPLER;
    else if (told.builtin && told.builtin / 256 < KILN_SCALAR_END)
        kiln_param_set_scalar(param, (kiln_scalar)(told.builtin / 256), told.builtin % 256);
    if (param->kind == KILN_PARAM_UNKNOWN && told.size) {
        param->kind = param->scalar ? KILN_PARAM_NUMBER : KILN_PARAM_STRUCT;
        param->size = told.size;
    }
    if (param->kind == KILN_PARAM_POINTER && !param->scalar)
        param->struct_size = told.size ? told.size : KILN_UNSIZED;
}

cl_int kiln_resolve_types(clkiln_context *context, const kiln_input *input, kiln_signatures *signatures)
{
    kiln_param *params = KILN_ITEMS(&signatures->params, kiln_param);
    size_t param_count = KILN_ITEM_COUNT(&signatures->params, kiln_param);
    kiln_buffer questions = {0};
    question asked;
    for (size_t i = 0; i < param_count; i++)
        if (ask_about(&params[i], &asked) && index_of(&questions, asked) == KILN_ITEM_COUNT(&questions, question))
            kiln_buffer_add(&questions, &asked, sizeof asked);
    size_t count = KILN_ITEM_COUNT(&questions, question);
    answer *answers = calloc(count + 1, sizeof *answers);
    cl_int code = answers && !questions.failed ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    if (code == CL_SUCCESS && count)
        code = ask(context, input, KILN_ITEMS(&questions, question), answers, count);
    for (size_t i = 0; code == CL_SUCCESS && i < param_count; i++)
        apply(&params[i], ask_about(&params[i], &asked) ? answers[index_of(&questions, asked)] : (answer){0});
    free(answers);
    kiln_buffer_free(&questions);
    return code;
}
