/* A fake libcuda.so.1, whose linker marks the fake driver's binary as native. */
#include "driver/fake.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fake_cuda_state fake_cuda;

int cuInit(unsigned flags)
{
    return 0;
}

int cuDeviceGetByPCIBusId(int *device, const char *address)
{
    *device = 0;
    return strcmp(address, "0000:07:00.0") != 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = &fake_cuda;
    fake_cuda.retained++;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
    fake_cuda.retained--;
    return 0;
}

int cuCtxPushCurrent_v2(void *context)
{
    fake_cuda.pushed++;
    return 0;
}

int cuCtxPopCurrent_v2(void **context)
{
    fake_cuda.pushed--;
    return 0;
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total)
{
    *free_bytes = *total = 12345;
    return !fake_cuda.pushed;
}

int cuLinkCreate_v2(unsigned count, int *options, void **values, void **link)
{
    *link = calloc(1, sizeof(char *));
    return 0;
}

int cuLinkAddData_v2(char **link, int kind, const char *data, size_t size, const char *name, unsigned count,
                     int *options, void **values)
{
    return fake_cuda.refuses || !fake_cuda.pushed || data[size - 1] || asprintf(link, FAKE_NATIVE_MARK "%s", data) < 0;
}

int cuLinkComplete(char **link, void **code, size_t *size)
{
    *code = *link;
    *size = strlen(*link);
    fake_cuda.links++;
    return 0;
}

int cuLinkDestroy(char **link)
{
    free(*link);
    free(link);
    return 0;
}
