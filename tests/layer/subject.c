/* Usage: subject SOURCE [QUIRK]
 *
 * A plain OpenCL program whose launch is worth capturing. It gives the kernel `blend` of the source a buffer, a
 * sub-buffer that overlaps it, images, a sampler and more, and writes what the launch leaves to whole.bin and
 * canvas.bin. It uses the first device of the platform whose name holds $HOST_PLATFORM. The quirks are those that `has`
 * is asked about. */
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 2048,
    WIDTH = 16,
    HEIGHT = 4
};

static const char *quirk;
static cl_int code;

static bool has(const char *name)
{
    return strcmp(quirk, name) == 0;
}

static void need(cl_int result, const char *what)
{
    if (result != CL_SUCCESS) {
        printf("%s failed: %d\n", what, result);
        exit(1);
    }
}

static cl_device_id find_device(void)
{
    const char *wanted = getenv("HOST_PLATFORM");
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && !device; i++) {
        char name[256];
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strstr(name, wanted ? wanted : ""))
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    }
    return device;
}

static cl_kernel build(cl_context context, const char *path)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    need(!file || !fread(text, 1, sizeof text - 1, file) || fclose(file), "reading the source");
    cl_program program = clCreateProgramWithSource(context, 1, (const char *[]){text}, NULL, &code);
    need(clBuildProgram(program, 0, NULL, "-I inc -DGAIN=2", NULL, NULL), "building");
    cl_kernel kernel = clCreateKernel(program, "blend", &code);
    clReleaseProgram(program);
    return kernel;
}

static cl_mem make_image(cl_context context, cl_channel_order order, cl_channel_type type, void *pixels)
{
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){order, type}, &shape, pixels, &code);
    need(code, "making an image");
    return image;
}

static void save(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "w");
    need(!file || fwrite(bytes, 1, size, file) != size || fclose(file), "writing a result");
}

int main(int argc, char **argv)
{
    static float values[COUNT], pixels[HEIGHT * WIDTH * 4];
    for (int i = 0; i < COUNT; i++)
        pixels[i % (HEIGHT * WIDTH * 4)] = values[i] = (float)i / 8;
    /* The kernel never touches this one. It must not loosen a sweep's tolerance. */
    values[COUNT - 1] = 1e30f;
    quirk = argc > 2 ? argv[2] : "";
    cl_device_id device = find_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    cl_kernel kernel = build(context, argv[1]);
    cl_mem whole = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &code);
    cl_mem half = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){sizeof values / 2, sizeof values / 2}, &code);
    cl_mem hidden = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, 64, values, &code);
    cl_mem picture = make_image(context, has("bgra") ? CL_BGRA : CL_RGBA, CL_UNORM_INT8, pixels);
    cl_mem canvas = make_image(context, CL_RGBA, CL_FLOAT, pixels);
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &code);
    const struct {
        size_t size;
        const void *value;
    } args[] = {{sizeof(cl_mem), &whole},
                {sizeof(cl_mem), &half},
                {sizeof(cl_mem), &hidden},
                {sizeof(cl_mem), NULL},
                {sizeof(float) * WIDTH * HEIGHT, NULL},
                {sizeof(float), &(float){0.1f}},
                {8, (int[]){3, 4}},
                {sizeof(cl_mem), &picture},
                {sizeof(cl_sampler), &sampler},
                {sizeof(cl_mem), &canvas}};
    for (cl_uint i = 0; i < sizeof args / sizeof *args; i++)
        need(clSetKernelArg(kernel, i, args[i].size, args[i].value), "setting an argument");
    if (has("svm"))
        need(clSetKernelArgSVMPointer(kernel, 3, clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0)), "passing SVM");

    const size_t origin[3] = {0}, grid[3] = {WIDTH - has("offset"), HEIGHT, 1}, offset[2] = {has("offset"), 0};
    if (has("mistake"))
        need(!clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){1 << 16, 1 << 16}, (size_t[]){1 << 16, 1 << 16},
                                     0, NULL, NULL),
             "being refused");
    cl_event gate = has("gate") ? clCreateUserEvent(context, NULL) : NULL;
    need(clEnqueueNDRangeKernel(queue, kernel, 2, offset, grid, NULL, gate != NULL, gate ? &gate : NULL, NULL),
         "launching");
    if (gate)
        clSetUserEventStatus(gate, CL_COMPLETE);
    need(clEnqueueReadBuffer(queue, whole, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL), "reading");
    need(clEnqueueReadImage(queue, canvas, CL_TRUE, origin, (size_t[]){WIDTH, HEIGHT, 1}, 0, 0, pixels, 0, NULL, NULL),
         "reading the image");
    save("whole.bin", values, sizeof values);
    save("canvas.bin", pixels, sizeof pixels);
    return 0;
}
