/* A program that ships its kernels inside itself, and has them precompiled when it is installed. It builds with either
 * Automake or CMake, and prints "3 6, from disk". */
#include "clkiln-kernels.h"

#include <stdio.h>

int main(void)
{
    int values[2] = {1, 2};
    clkiln_error *err = NULL;
    clkiln_context *ctx = clkiln_context_new(NULL, &err);
    clkiln_program_source *source = amplify_source_new(&err);
    clkiln_kernel *amplify = clkiln_kernel_new(ctx, "amplify", source, "-D GAIN=3", &err);
    clkiln_mat *m = clkiln_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = 2, .type = CLKILN_S32C1, .data = values), &err);
    clkiln_launch(clkiln_context_queue(ctx), amplify, CLKILN_LAUNCH(.over = m, CLKILN_ARGS(m)), &err);
    clkiln_status status = clkiln_mat_read(clkiln_context_queue(ctx), m, values, 0, &err);

    if (status == CLKILN_OK)
        printf("%d %d, %s\n", values[0], values[1],
               clkiln_program_origin(clkiln_kernel_program(amplify)) == CLKILN_ORIGIN_DISK ? "from disk" : "compiled");
    else
        fprintf(stderr, "amplify: %s\n", clkiln_error_message(err));
    clkiln_error_free(err);
    clkiln_mat_unref(m);
    clkiln_kernel_unref(amplify);
    clkiln_program_source_unref(source);
    clkiln_context_unref(ctx);
    return status != CLKILN_OK;
}
