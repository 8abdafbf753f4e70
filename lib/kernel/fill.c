/* Filling a matrix: by the driver where its pattern fill can do it, and otherwise by kernels/fill.cl. */
#include "kernel/fill.h"

#include "base/scalar.h"
#include "context/work.h"
#include "kernel/launch.h"
#include "memory/mat.h"
#include "memory/set-bytes.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    CHUNK = 16 /* as in the kernel */
};

static void *create_source(clkiln_context *context)
{
    (void)context;
    return clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces = &(clkiln_text){.name = "clkiln-fill.cl", .text = "#include <clkiln/fill.cl>\n"},
                              .piece_count = 1),
        NULL);
}

static void destroy_source(void *source)
{
    clkiln_program_source_unref(source);
}

static const kiln_part_type fill_part = {KILN_PART_FILL, create_source, NULL, destroy_source, NULL};

/* Drivers store a pattern at a time, so all but the end is filled with the longest that the offset allows. */
static clkiln_status fill_by_driver(clkiln_queue *queue, const clkiln_mat *mat, const void *pattern, size_t period,
                                    clkiln_error **error)
{
    const kiln_layout *layout = &mat->layout;
    size_t wide = period;
    while (wide < CHUNK && 2 * wide <= layout->span && (layout->offset | mat->storage->misalignment) % (2 * wide) == 0)
        wide *= 2;
    size_t tail = layout->span % wide, body = layout->span - tail;
    kiln_work work;
    kiln_work_begin(&work, queue, (kiln_order){0}, error);
    cl_int code;
    do {
        code = tail ? clEnqueueFillBuffer(queue->id, mat->storage->id, pattern, period, layout->offset + body, tail, 0,
                                          NULL, NULL)
                    : CL_SUCCESS;
        if (code == CL_SUCCESS)
            code = clEnqueueFillBuffer(queue->id, mat->storage->id, pattern, wide, layout->offset, body, 0, NULL,
                                       work.event);
    } while (kiln_work_retry(&work, code));
    if (code != CL_SUCCESS)
        clFinish(queue->id);
    clkiln_status status = KILN_CHECK_CL(error, code, "cannot fill a %s matrix", kiln_layout_name(layout).text);
    return status == CLKILN_OK ? kiln_work_end(&work, "fill", "fill", error) : status;
}

/* For a host that has forbidden compiling, and whose cache lacks the kernel. */
static clkiln_status fill_from_host(clkiln_queue *queue, clkiln_mat *mat, const void *pixel, clkiln_error **error)
{
    size_t size = kiln_pixel_bytes(&mat->layout);
    char *pixels = malloc(size);
    for (size_t at = 0; pixels && at < size; at += mat->layout.pixel_size)
        memcpy(pixels + at, pixel, mat->layout.pixel_size);
    clkiln_status status = pixels ? clkiln_mat_write(queue, mat, pixels, 0, error) : KILN_FAIL_MEMORY(error);
    free(pixels);
    return status;
}

/* NVIDIA's fill of 2 GiB or more faults, and the context is then lost. */
static bool driver_can_fill(const clkiln_mat *mat, size_t period)
{
    return mat->layout.offset + mat->layout.span <= INT32_MAX && kiln_is_contiguous(&mat->layout) &&
           (period & (period - 1)) == 0 && (mat->layout.offset | mat->storage->misalignment) % period == 0;
}

static clkiln_status describe_program(clkiln_context *context, size_t period, kiln_fill_program *program,
                                      clkiln_error **error)
{
    program->source = kiln_context_part(context, &fill_part);
    program->period = period;
    snprintf(program->options, sizeof program->options, "-D PERIOD=%zu", period);
    return program->source ? CLKILN_OK : KILN_FAIL_MEMORY(error);
}

clkiln_status kiln_fill_program_for(const clkiln_mat *mat, bool only_zeros, kiln_fill_program *program,
                                    clkiln_error **error)
{
    size_t period = only_zeros || !mat->layout.type ? 1 : mat->layout.pixel_size;
    *program = (kiln_fill_program){0};
    return !mat->layout.span || driver_can_fill(mat, period) ? CLKILN_OK
                                                             : describe_program(mat->context, period, program, error);
}

static clkiln_status fill_by_kernel(clkiln_queue *queue, clkiln_mat *mat, clkiln_kernel *kernel, const void *pattern,
                                    size_t period, clkiln_error **error)
{
    const kiln_layout *layout = &mat->layout;
    bool one_row = kiln_is_contiguous(layout);
    size_t row_bytes = one_row ? layout->span : kiln_row_bytes(layout);
    /* The grid covers the bytes of a row and one chunk more, for a row that starts inside a chunk. */
    clkiln_mat bytes = {.context = mat->context, .storage = mat->storage, .layout = *layout};
    bytes.layout.is_3d = true;
    bytes.layout.cols = row_bytes + CHUNK - 1;
    bytes.layout.rows = one_row ? 1 : layout->rows;
    bytes.layout.slices = one_row ? 1 : layout->slices;
    /* Those columns are not the matrix's, so checked mode could not judge this launch. */
    return kiln_launch_directly(
        queue, kernel,
        CLKILN_LAUNCH(.over = &bytes, .per_item = {CHUNK},
                      CLKILN_ARGS(&bytes, row_bytes, clkiln_arg_bytes(pattern, period + CHUNK))),
        error);
}

static clkiln_status build_and_fill(clkiln_queue *queue, clkiln_mat *mat, const void *pattern, size_t period,
                                    clkiln_error **error)
{
    kiln_fill_program program;
    clkiln_error *failure = NULL;
    describe_program(queue->context, period, &program, &failure);
    clkiln_kernel *kernel = clkiln_kernel_new(queue->context, "fill", program.source, program.options, &failure);
    if (clkiln_error_status(failure) == CLKILN_ERROR_CACHE_MISS) {
        clkiln_error_free(failure);
        return fill_from_host(queue, mat, pattern, error);
    }
    if (kernel)
        fill_by_kernel(queue, mat, kernel, pattern, period, &failure);
    clkiln_kernel_unref(kernel);
    return kiln_forward(error, failure);
}

clkiln_status kiln_fill(clkiln_queue *queue, clkiln_mat *mat, const void *pixel, size_t pixel_size,
                        clkiln_kernel *kernel, size_t kernel_period, clkiln_error **error)
{
    clkiln_status status = kiln_mat_use(mat, queue, error);
    if (status != CLKILN_OK || !mat->layout.span)
        return status;
    kiln_mark_set(mat->storage, &mat->layout);
    unsigned char pattern[sizeof(kiln_pixel) + CHUNK];
    memcpy(pattern, pixel, pixel_size);
    for (size_t i = pixel_size; i < (mat->layout.type ? mat->layout.pixel_size : 1) + CHUNK; i++)
        pattern[i] = pattern[i - pixel_size];
    size_t period = 1;
    while (pixel_size % period || memcmp(pattern, pattern + period, pixel_size - period) != 0)
        period++;
    if (driver_can_fill(mat, period))
        return fill_by_driver(queue, mat, pattern, period, error);
    return kernel ? fill_by_kernel(queue, mat, kernel, pattern, kernel_period, error)
                  : build_and_fill(queue, mat, pattern, period, error);
}

static const char *function_for(clkiln_depth depth)
{
    return depth == CLKILN_S64   ? "clkiln_mat_fill_s64"
           : depth == CLKILN_U64 ? "clkiln_mat_fill_u64"
                                 : "clkiln_mat_fill";
}

clkiln_status kiln_fill_read(const clkiln_queue *queue, const clkiln_mat *mat, const kiln_fill_values *given,
                             kiln_pixel *pixel, clkiln_error **error)
{
    clkiln_status status =
        kiln_enter_cl(error, queue && mat && given->values, function_for(given->depth), "a queue, a matrix and values");
    if (status != CLKILN_OK)
        return status;
    const clkiln_type type = mat->layout.type;
    size_t channels = clkiln_type_channels(type);
    *pixel = (kiln_pixel){.size = type ? mat->layout.pixel_size : 1};
    if (!type)
        return given->count == 1 && memcmp(given->values, pixel->bytes, sizeof(double)) == 0
                   ? CLKILN_OK
                   : KILN_FAIL(error, CLKILN_ERROR_INVALID,
                               "an array of structs can be filled only with the one value 0");
    if (given->count != 1 && given->count != channels)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "filling a %s matrix takes 1 value or %zu, but %zu were given",
                         clkiln_type_name(type), channels, given->count);
    for (size_t c = 0; c < channels; c++) {
        const double *value = (const double *)given->values + c % given->count;
        if (given->depth == CLKILN_F64 && kiln_is_too_coarse(clkiln_type_depth(type), *value))
            return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                             KILN_TOO_COARSE "; fill the matrix with clkiln_mat_fill_s64 or clkiln_mat_fill_u64",
                             *value);
        kiln_convert_value(given->depth, value, clkiln_type_depth(type), pixel->bytes + c * (pixel->size / channels));
    }
    return CLKILN_OK;
}

static clkiln_status fill(clkiln_queue *queue, clkiln_mat *mat, const kiln_fill_values *given, clkiln_error **error)
{
    if (kiln_is_recording(queue))
        return KILN_RECORD_CALL(queue, fill, function_for(given->depth), error, mat, given);
    kiln_pixel pixel;
    clkiln_status status = kiln_fill_read(queue, mat, given, &pixel, error);
    return status == CLKILN_OK ? kiln_fill(queue, mat, pixel.bytes, pixel.size, NULL, 0, error) : status;
}

clkiln_status clkiln_mat_fill(clkiln_queue *queue, clkiln_mat *mat, const double *values, size_t count,
                              clkiln_error **error)
{
    return fill(queue, mat, &(kiln_fill_values){CLKILN_F64, values, count}, error);
}

clkiln_status clkiln_mat_fill_s64(clkiln_queue *queue, clkiln_mat *mat, const int64_t *values, size_t count,
                                  clkiln_error **error)
{
    return fill(queue, mat, &(kiln_fill_values){CLKILN_S64, values, count}, error);
}

clkiln_status clkiln_mat_fill_u64(clkiln_queue *queue, clkiln_mat *mat, const uint64_t *values, size_t count,
                                  clkiln_error **error)
{
    return fill(queue, mat, &(kiln_fill_values){CLKILN_U64, values, count}, error);
}
