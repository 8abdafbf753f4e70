/* VkFFT is a header that calls OpenCL. Here each of those calls is renamed to one that only takes a note. */
#include "ops/analysis/fft-script.h"

#include <clkiln/interop.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

/* What VkFFT holds as its context, and as its queue. For a program and its one kernel it holds a kiln_fft_launch. */
typedef kiln_fft_script notebook;

#define BUFFER_AT(book, mem) (KILN_ITEMS(&(book)->buffers, kiln_fft_buffer) + index_of(mem))

static size_t index_of(cl_mem mem)
{
    return (size_t)mem - 1;
}

static cl_int keep_contents(notebook *book, cl_mem mem, size_t size, const void *contents)
{
    kiln_fft_buffer *buffer = BUFFER_AT(book, mem);
    free(buffer->contents);
    buffer->contents = calloc(1, buffer->size);
    if (buffer->contents)
        memcpy(buffer->contents, contents, size);
    return buffer->contents ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_mem note_buffer(void *context, size_t size, const void *contents, cl_int *code)
{
    notebook *book = context;
    kiln_buffer_add(&book->buffers, &(kiln_fft_buffer){size, NULL}, sizeof(kiln_fft_buffer));
    cl_mem mem = (cl_mem)KILN_ITEM_COUNT(&book->buffers, kiln_fft_buffer); /* NOLINT(performance-no-int-to-ptr) */
    *code = book->buffers.failed ? CL_OUT_OF_HOST_MEMORY
            : contents           ? keep_contents(book, mem, size, contents)
                                 : CL_SUCCESS;
    return mem;
}

/* VkFFT fills one table twice, with a launch that reads it between, so a write that follows one gets its own buffer. */
static cl_int note_write(void *queue, cl_mem *mem, size_t size, const void *contents)
{
    notebook *book = queue;
    cl_int code = CL_SUCCESS;
    if (!BUFFER_AT(book, *mem)->contents)
        return keep_contents(book, *mem, size, contents);
    *mem = note_buffer(book, size, contents, &code);
    return code;
}

static void *note_program(const char *text, cl_int *code)
{
    kiln_fft_launch *launch = calloc(1, sizeof *launch);
    if (launch)
        launch->text = strdup(text);
    *code = launch && launch->text ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    return launch;
}

static void *note_kernel(void *program, const char *name, cl_int *code)
{
    kiln_fft_launch *launch = program;
    int length = snprintf(launch->kernel, sizeof launch->kernel, "%s", name);
    *code = (size_t)length < sizeof launch->kernel ? CL_SUCCESS : CL_INVALID_KERNEL_NAME;
    return program;
}

static cl_int forget_program(void *program)
{
    free(((kiln_fft_launch *)program)->text);
    free(program);
    return CL_SUCCESS;
}

static cl_int note_argument(void *kernel, size_t index, size_t size, const void *value, bool is_buffer)
{
    kiln_fft_launch *launch = kernel;
    if (is_buffer ? index >= KILN_COUNT(launch->buffers) : size > sizeof launch->constants)
        return CL_INVALID_ARG_SIZE;
    if (is_buffer) {
        launch->buffers[index] = index_of(*(const cl_mem *)value);
        launch->buffer_count = index + 1;
    } else {
        memcpy(launch->constants, value, launch->constants_size = size);
    }
    return CL_SUCCESS;
}

static cl_int note_launch(void *queue, void *kernel, const size_t *global, const size_t *local)
{
    notebook *book = queue;
    kiln_fft_launch *launch = kiln_buffer_extend(&book->launches, sizeof *launch);
    if (!launch)
        return CL_OUT_OF_HOST_MEMORY;
    *launch = *(kiln_fft_launch *)kernel;
    memcpy(launch->global, global, sizeof launch->global);
    memcpy(launch->local, local, sizeof launch->local);
    launch->text = strdup(launch->text);
    return launch->text ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

/* A CPU's local memory is megabytes, which would make VkFFT keep whole rows in each work-item's registers. */
static cl_int ask_device(cl_device_id device, cl_device_info query, size_t size, void *value)
{
    enum {
        MOST_LOCAL_BYTES = 65536,
        MOST_WORK_ITEMS = 1024
    };
    cl_int code = clGetDeviceInfo(device, query, size, value, NULL);
    if (query == CL_DEVICE_LOCAL_MEM_SIZE && *(cl_ulong *)value > MOST_LOCAL_BYTES)
        *(cl_ulong *)value = MOST_LOCAL_BYTES;
    if (query == CL_DEVICE_MAX_WORK_GROUP_SIZE && *(size_t *)value > MOST_WORK_ITEMS)
        *(size_t *)value = MOST_WORK_ITEMS;
    return code;
}

static int nothing(void)
{
    return 0;
}

__attribute__((unused)) static const char *plain_locale(void)
{
    return "C";
}

#define clCreateBuffer(context, flags, size, contents, code) note_buffer(context, size, contents, code)
#define clEnqueueWriteBuffer(queue, mem, blocks, offset, size, contents, ...) note_write(queue, &(mem), size, contents)
#define clEnqueueReadBuffer(...) (nothing(), CL_INVALID_OPERATION)
#define clCreateCommandQueue(context, device, flags, code) (*(code) = CL_SUCCESS, (cl_command_queue)(context))
#define clCreateProgramWithSource(context, count, texts, sizes, code) note_program(*(texts), code)
#define clCreateKernel note_kernel
#define clReleaseProgram forget_program
#define clSetKernelArg(kernel, index, size, value) \
    note_argument(kernel, index, size, value, _Generic((value), void *: true, default: false))
#define clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, ...) \
    note_launch(queue, kernel, global, local)
#define clGetDeviceInfo(device, query, size, value, written) ask_device(device, query, size, value)
#define clBuildProgram(...) nothing()
#define clFinish(...) nothing()
#define clReleaseKernel(...) nothing()
#define clReleaseMemObject(...) nothing()
#define clReleaseCommandQueue(...) nothing()
/* VkFFT 1.2 would change the whole process's locale; this thread's is changed below instead. */
#define setlocale(...) plain_locale()
#define printf(...) nothing()

#define VKFFT_BACKEND 3
#include <vkFFT.h>

static VkFFTResult rehearse(cl_device_id device, const kiln_fft_request *request, notebook *book)
{
    cl_context context = (cl_context)book;
    cl_command_queue queue = (cl_command_queue)book;
    uint64_t bytes = request->rows * request->cols * (request->is_double ? 16 : 8);
    cl_int code;
    cl_mem data = note_buffer(book, bytes, NULL, &code);
    bool is_line = request->rows == 1 || request->cols == 1;
    VkFFTApplication application = {0};
    /* Tables are more exact than a GPU's own sines. */
    const VkFFTConfiguration configuration = {
        .FFTdim = is_line ? 1 : 2,
        .size = {is_line ? request->rows * request->cols : request->cols, is_line ? 1 : request->rows, 1},
        .device = &device,
        .context = &context,
        .buffer = &data,
        .bufferSize = &bytes,
        .doublePrecision = request->is_double,
        .normalize = 1,
        .useLUT = 1,
#ifdef HAVE_VKFFTCONFIGURATION_FIXMAXRADERPRIMEFFT
        /* Planning Rader's algorithm reads a result back, and nothing has run yet. Empty ranges leave the primes past
         * 13 to Bluestein's. */
        .fixMinRaderPrimeMult = 17,
        .fixMaxRaderPrimeMult = 17,
        .fixMinRaderPrimeFFT = 17,
        .fixMaxRaderPrimeFFT = 17,
#endif
        .makeForwardPlanOnly = !request->is_inverse,
        .makeInversePlanOnly = request->is_inverse};
    VkFFTResult result = code == CL_SUCCESS ? initializeVkFFT(&application, configuration) : VKFFT_ERROR_MALLOC_FAILED;
    if (result != VKFFT_SUCCESS)
        return result;
    book->setup_count = KILN_ITEM_COUNT(&book->launches, kiln_fft_launch);
    if (application.configuration.allocateTempBuffer)
        book->spare = index_of(application.configuration.tempBuffer[0]);
    result = VkFFTAppend(&application, request->is_inverse ? 1 : -1, &(VkFFTLaunchParams){.commandQueue = &queue});
    deleteVkFFT(&application);
    return result;
}

clkiln_status kiln_fft_script_write(const clkiln_device *device, const kiln_fft_request *request,
                                    kiln_fft_script *script, clkiln_error **error)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return KILN_FAIL_MEMORY(error);
    locale_t own = uselocale(plain);
    VkFFTResult result = rehearse(clkiln_device_cl(device), request, script);
    uselocale(own);
    freelocale(plain);
    if (result == VKFFT_SUCCESS)
        return CLKILN_OK;
    return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "VkFFT cannot transform %zux%zu pixels; its error is %d",
                     request->rows, request->cols, (int)result);
}
