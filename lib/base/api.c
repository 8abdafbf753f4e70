#include "base/api.h"

#include "configured.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

static clkiln_status check_size(size_t size, const char *function, clkiln_error **error)
{
    if (size >= sizeof size && size <= KILN_MAX_STRUCT_SIZE)
        return CLKILN_OK;
    return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                     "%.*s: a struct's size is given as %zu; struct_size and the size parameters must be its sizeof",
                     kiln_public_name_length(function), function, size);
}

clkiln_status kiln_struct_convert(void *ours, size_t our_size, const void *theirs, size_t their_size,
                                  const char *function, clkiln_error **error)
{
    if (check_size(their_size, function, error) != CLKILN_OK)
        return CLKILN_ERROR_INVALID;
    for (size_t i = our_size; i < their_size; i++)
        if (((const char *)theirs)[i])
            return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED,
                             "%.*s: a struct sets a field that clkiln %s does not have; upgrade the library",
                             kiln_public_name_length(function), function, clkiln_version());
    kiln_array_write(ours, our_size, theirs, their_size, 1);
    return CLKILN_OK;
}

clkiln_status kiln_array_read(void *array, size_t count, size_t our_size, size_t their_size, void **copy,
                              const char *function, clkiln_error **error)
{
    const char *theirs;
    memcpy(&theirs, array, sizeof theirs);
    if (!theirs || !count)
        return CLKILN_OK;
    char *ours = *copy = calloc(count, our_size);
    clkiln_status status = ours ? CLKILN_OK : KILN_FAIL_MEMORY(error);
    for (size_t i = 0; status == CLKILN_OK && i < count; i++)
        status =
            kiln_struct_convert(ours + i * our_size, our_size, theirs + i * their_size, their_size, function, error);
    memcpy(array, &ours, sizeof ours);
    return status;
}

void kiln_array_write(void *theirs, size_t their_size, const void *ours, size_t our_size, size_t count)
{
    size_t common = their_size < our_size ? their_size : our_size;
    for (size_t i = 0; i < count; i++) {
        char *element = (char *)theirs + i * their_size;
        memcpy(element, (const char *)ours + i * our_size, common);
        memset(element + common, 0, their_size - common);
    }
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
#define OPENCL_VERSION TEXT_OF(CL_TARGET_OPENCL_VERSION)
#define XXHASH_VERSION TEXT_OF(XXH_VERSION_MAJOR) "." TEXT_OF(XXH_VERSION_MINOR) "." TEXT_OF(XXH_VERSION_RELEASE)
    return "version: " PACKAGE_VERSION "\n"
           "host: " KILN_HOST "\n"
           "compiler: " KILN_COMPILER " " __VERSION__ "\n"
           "OpenCL headers: " OPENCL_VERSION " (1.2 is needed to run)\n"
           "xxHash: " XXHASH_VERSION "\n"
           "system cache: " KILN_SYSTEM_PATH "\n";
}

void clkiln_free(void *memory)
{
    free(memory);
}
