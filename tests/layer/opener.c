/* Usage: opener LOADER...
 *
 * Opens each ICD loader with dlopen, as OpenCV does, and builds a program through it. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

#define CALL(name) ((__typeof__(name) *)dlsym(loader, #name))

static cl_int build(void *loader)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_int code = CALL(clGetPlatformIDs)(1, &platform, NULL);
    if (code == CL_SUCCESS)
        code = CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    if (code != CL_SUCCESS)
        return code;
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program =
        CALL(clCreateProgramWithSource)(context, 1, (const char *[]){"\nkernel void k() {}"}, NULL, NULL);
    code = CALL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL);
    CALL(clReleaseProgram)(program);
    CALL(clReleaseContext)(context);
    return code;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *loader = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL);
        if (!loader)
            return 1;
        printf("build %d\n", build(loader));
    }
    return 0;
}
