/* The stages of a fill, for a graph, which builds all its programs before it runs. */
#ifndef KILN_KERNEL_FILL_H
#define KILN_KERNEL_FILL_H

#include <clkiln/kernel.h>

clkiln_status kiln_fill_check(const clkiln_queue *queue, const clkiln_mat *mat, const double *values, size_t count,
                              clkiln_error **error);

typedef struct kiln_fill_program {
    clkiln_program_source *source; /* borrowed; NULL if the driver can do every such fill */
    char options[32];
    size_t period; /* in bytes, of the patterns that it takes */
} kiln_fill_program;

/* The one program that can fill this matrix with any values, or with only_zeros with those. Its kernel is "fill". */
clkiln_status kiln_fill_program_for(const clkiln_mat *mat, bool only_zeros, kiln_fill_program *program,
                                    clkiln_error **error);

/* clkiln_mat_fill after its checks. kernel is NULL, or that of a program with this period. */
clkiln_status kiln_fill(clkiln_queue *queue, clkiln_mat *mat, const double *values, size_t count, clkiln_kernel *kernel,
                        size_t kernel_period, clkiln_error **error);

#endif
