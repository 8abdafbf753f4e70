/* The stages of a fill, for a graph, which builds all its programs before it runs. */
#ifndef KILN_KERNEL_FILL_H
#define KILN_KERNEL_FILL_H

#include <clkiln/kernel.h>

/* A caller's values, which are of the depth F64, S64 or U64. */
typedef struct kiln_fill_values {
    clkiln_depth depth;
    const void *values;
    size_t count;
} kiln_fill_values;

/* The bytes that a fill repeats. */
typedef struct kiln_pixel {
    size_t size;
    unsigned char bytes[16 * sizeof(double)];
} kiln_pixel;

/* Checks a fill, and converts its values. */
clkiln_status kiln_fill_read(const clkiln_queue *queue, const clkiln_mat *mat, const kiln_fill_values *given,
                             kiln_pixel *pixel, clkiln_error **error);

typedef struct kiln_fill_program {
    clkiln_program_source *source; /* borrowed; NULL if the driver can do every such fill */
    char options[32];
    size_t period; /* in bytes, of the patterns that it takes */
} kiln_fill_program;

/* The one program that can fill this matrix with any values, or with only_zeros with those. Its kernel is "fill". */
clkiln_status kiln_fill_program_for(const clkiln_mat *mat, bool only_zeros, kiln_fill_program *program,
                                    clkiln_error **error);

/* kernel is NULL, or that of a program with this period. */
clkiln_status kiln_fill(clkiln_queue *queue, clkiln_mat *mat, const void *pixel, size_t pixel_size,
                        clkiln_kernel *kernel, size_t kernel_period, clkiln_error **error);

#endif
