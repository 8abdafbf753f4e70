/* The mechanics behind the rules in clkiln/api.h: structs that can grow, and reference counts. */
#ifndef KILN_BASE_API_H
#define KILN_BASE_API_H

#include "base/error.h"

#include <stdatomic.h>
#include <string.h>

#define KILN_MAX_STRUCT_SIZE 16384

clkiln_status kiln_struct_convert(void *ours, size_t our_size, const void *theirs, size_t their_size,
                                  const char *function, clkiln_error **error);

/* Copies a caller's struct, which may be older or newer than ours, into one of our size. */
static inline clkiln_status kiln_struct_read(void *ours, size_t our_size, const void *theirs, size_t their_size,
                                             const char *function, clkiln_error **error)
{
    if (their_size != our_size)
        return kiln_struct_convert(ours, our_size, theirs, their_size, function, error);
    memcpy(ours, theirs, our_size);
    return CLKILN_OK;
}
#define KILN_STRUCT_READ(ours, theirs, size, error) \
    kiln_struct_read(ours, sizeof *(ours), theirs, size, __func__, error)

/* The same for a descriptor, which holds its own size and may be NULL. The copy gets our size, so that it can be passed
 * on to another call. */
static inline clkiln_status kiln_desc_read(void *ours, size_t our_size, const void *theirs, const char *function,
                                           clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    if (theirs)
        status = kiln_struct_read(ours, our_size, theirs, *(const size_t *)theirs, function, error);
    else
        memset(ours, 0, our_size);
    memcpy(ours, &our_size, sizeof our_size);
    return status;
}
#define KILN_DESC_READ(ours, theirs, error) kiln_desc_read(ours, sizeof *(ours), theirs, __func__, error)

/* `array` is the address of a pointer to a caller's structs. If their size is not ours, that pointer is changed to a
 * converted array, which is also stored in *copy for the caller to free. A NULL array stays NULL. */
clkiln_status kiln_array_read(void *array, size_t count, size_t our_size, size_t their_size, void **copy,
                              const char *function, clkiln_error **error);
#define KILN_ARRAY_READ(array, count, size, copy, error) \
    ((size) == sizeof **(array) ? CLKILN_OK              \
                                : kiln_array_read(array, count, sizeof **(array), size, copy, __func__, error))

/* Copies our structs into a caller's, which lose the fields that they lack and get zeros in those that we lack. */
void kiln_array_write(void *theirs, size_t their_size, const void *ours, size_t our_size, size_t count);
#define KILN_ARRAY_WRITE(theirs, size, ours, count) kiln_array_write(theirs, size, ours, sizeof *(ours), count)
#define KILN_STRUCT_WRITE(theirs, size, ours) KILN_ARRAY_WRITE(theirs, size, ours, 1)

/* The struct_size of a descriptor that is lent to a caller, who may copy it and pass it back. `field` is the last one
 * that every program of this soname has. */
#define KILN_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(__typeof__(((type *)NULL)->field)))

typedef atomic_size_t kiln_refs;

static inline void kiln_ref(kiln_refs *refs)
{
    atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}

/* Adds a reference to a handle, which may be NULL, and gives the handle. */
#define KILN_REF(handle) ((handle) ? (kiln_ref(&(handle)->refs), (handle)) : NULL)

/* Whether that was the last reference. */
static inline bool kiln_unref(kiln_refs *refs)
{
    return atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}

/* A number that this process has not given before, and never 0. Unlike an address, it is not reused. */
uint64_t kiln_serial(void);

/* A setting from the environment, or NULL if it is unset or empty, or the process is set-user-ID. */
const char *kiln_setting(const char *name);

uint64_t kiln_now_ns(void);

#endif
