#include "base/api.h"

#include "configured.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

enum {
    MAX_DESC_SIZE = 4096
};

clkiln_status kiln_desc_read(void *ours, size_t our_size, const void *theirs, const char *function,
                             clkiln_error **error)
{
    size_t size = 0;
    if (theirs) {
        memcpy(&size, theirs, sizeof size);
        if (size < sizeof size || size > MAX_DESC_SIZE)
            return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                             "%s: the descriptor's struct_size is %zu; set it to the struct's sizeof", function, size);
        for (size_t i = our_size; i < size; i++)
            if (((const char *)theirs)[i])
                return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED,
                                 "%s: the descriptor sets a field that clkiln %s does not have; upgrade the library",
                                 function, clkiln_version());
        size = size < our_size ? size : our_size;
        memcpy(ours, theirs, size);
    }
    memset((char *)ours + size, 0, our_size - size);
    return CLKILN_OK;
}

uint64_t kiln_serial(void)
{
    static _Atomic uint64_t last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

const char *kiln_setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

uint64_t kiln_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

const char *clkiln_version(void)
{
    return PACKAGE_VERSION;
}

const char *clkiln_build_information(void)
{
#define TEXT_OF_(x) #x
#define TEXT_OF(x) TEXT_OF_(x)
    return "version: " PACKAGE_VERSION "\n"
           "host: " KILN_HOST "\n"
           "compiler: " KILN_COMPILER " " __VERSION__ "\n"
           "OpenCL headers: " TEXT_OF(
               CL_TARGET_OPENCL_VERSION) " (1.2 is needed to run)\n"
                                         "xxHash: " TEXT_OF(XXH_VERSION_MAJOR) "." TEXT_OF(
                                             XXH_VERSION_MINOR) "." TEXT_OF(XXH_VERSION_RELEASE) "\n"
                                                                                                 "system "
                                                                                                 "cache:"
                                                                                                 " " KILN_SYSTEM_PATH
                                                                                                 "\n";
}

void clkiln_free(void *memory)
{
    free(memory);
}
