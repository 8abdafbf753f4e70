/* y += a * x on two small matrices. Prints "2.5 15". */
#include <clkiln.h>
#include <stdio.h>

static const char text[] = "#include <clkiln/mat.clh>\n"
                           "kernel void axpy(MAT_IN(T, x), MAT_INOUT(T, y), float a) {\n"
                           "    int c = get_global_id(0), r = get_global_id(1);\n"
                           "    if (c < y_cols && r < y_rows) AT(y, r, c) += a * AT(x, r, c);\n"
                           "}\n";

int main(void)
{
    float xs[2][3] = {{1, 2, 3}, {4, 5, 6}}, ys[2][3] = {{0}};
    clkiln_error *err = NULL;

    clkiln_context *ctx = clkiln_context_new(NULL, &err);
    clkiln_queue *queue = clkiln_context_queue(ctx);
    clkiln_program_source *source = clkiln_program_source_new(text, &err);
    clkiln_kernel *axpy = clkiln_kernel_new(ctx, "axpy", source, "-D T=float", &err);
    clkiln_mat *x = clkiln_mat_new(ctx, CLKILN_MAT(.rows = 2, .cols = 3, .type = CLKILN_F32C1, .data = xs), &err);
    clkiln_mat *y = clkiln_mat_new(ctx, CLKILN_MAT(.rows = 2, .cols = 3, .type = CLKILN_F32C1, .data = ys), &err);

    clkiln_launch(queue, axpy, CLKILN_LAUNCH(.over = y, CLKILN_ARGS(x, y, 2.5f)), &err);
    clkiln_status status = clkiln_mat_read(queue, y, ys, sizeof ys[0], &err);

    if (status == CLKILN_OK)
        printf("%g %g\n", ys[0][0], ys[1][2]);
    else
        fprintf(stderr, "axpy: %s\n", clkiln_error_message(err));
    clkiln_error_free(err);
    clkiln_mat_unref(y);
    clkiln_mat_unref(x);
    clkiln_kernel_unref(axpy);
    clkiln_program_source_unref(source);
    clkiln_context_unref(ctx);
    return status != CLKILN_OK;
}
