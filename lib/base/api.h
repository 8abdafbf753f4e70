/* The mechanics behind the rules in clkiln/api.h: sized descriptors and reference counts. */
#ifndef KILN_BASE_API_H
#define KILN_BASE_API_H

#include "base/error.h"

#include <stdatomic.h>

/* Copies a caller's descriptor, which may be NULL, older or newer than ours, into one of our size. */
clkiln_status kiln_desc_read(void *ours, size_t our_size, const void *theirs, const char *function,
                             clkiln_error **error);
#define KILN_DESC_READ(ours, theirs, error) kiln_desc_read(ours, sizeof *(ours), theirs, __func__, error)

typedef atomic_size_t kiln_refs;

static inline void kiln_ref(kiln_refs *refs)
{
    atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}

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
