/* What VkFFT would do for one transform, written down, so that it can be done through clkiln's own programs, matrices
 * and launches. Immutable once it is written. */
#ifndef KILN_OPS_FFT_SCRIPT_H
#define KILN_OPS_FFT_SCRIPT_H

#include "base/buffer.h"

#include <clkiln/device.h>

typedef struct kiln_fft_buffer {
    size_t size;
    void *contents; /* or NULL */
} kiln_fft_buffer;

typedef struct kiln_fft_launch {
    char *text;
    char kernel[64];
    size_t buffers[8], buffer_count; /* indices */
    unsigned char constants[128];
    size_t constants_size;
    size_t global[3], local[3];
} kiln_fft_launch;

enum {
    KILN_FFT_DATA, /* the buffer that is transformed */
};

typedef struct kiln_fft_script {
    kiln_buffer buffers, launches;
    size_t setup_count; /* the first so many launches fill tables, once */
    size_t spare;       /* the buffer that holds nothing from one transform to the next, or KILN_FFT_DATA */
} kiln_fft_script;

typedef struct kiln_fft_request {
    size_t rows, cols, is_double, is_inverse;
} kiln_fft_request;

/* Start with a zeroed script, and free it either way. */
clkiln_status kiln_fft_script_write(const clkiln_device *device, const kiln_fft_request *request,
                                    kiln_fft_script *script, clkiln_error **error);

#endif
