/* Answering one of OpenCL's clGet...Info calls. */
#ifndef KILN_LAYER_QUERY_H
#define KILN_LAYER_QUERY_H

#include "device/opencl.h"

#include <string.h>

/* The last three parameters of such a call. */
typedef struct kiln_query {
    size_t capacity;
    void *value;
    size_t *size;
} kiln_query;

#define KILN_QUERY_ARGS(query) (query).capacity, (query).value, (query).size

static inline cl_int kiln_answer(kiln_query query, const void *value, size_t size)
{
    if (query.value && query.capacity < size)
        return CL_INVALID_VALUE;
    if (query.value && size)
        memcpy(query.value, value, size);
    if (query.size)
        *query.size = size;
    return CL_SUCCESS;
}

static inline cl_int kiln_answer_text(kiln_query query, const char *text)
{
    return kiln_answer(query, text, strlen(text) + 1);
}

#endif
