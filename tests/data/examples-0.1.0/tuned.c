/* Multiplies two square matrices with the variant that a sweep has stored for their size, or else with the kernel's
 * defaults. Takes the path of matmul.cl and the side. */
#include <clkiln.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    size_t side = argc > 2 ? strtoul(argv[2], NULL, 10) : 1024;
    clkiln_error *err = NULL;
    clkiln_context *ctx = clkiln_context_new(NULL, &err);
    clkiln_queue *queue = clkiln_context_queue(ctx);
    clkiln_program_source *source = clkiln_program_source_new_file(argc > 1 ? argv[1] : "matmul.cl", &err);
    const clkiln_mat_desc *shape = CLKILN_MAT(.rows = side, .cols = side, .type = CLKILN_F32C1);
    clkiln_mat *a = clkiln_mat_new(ctx, shape, &err), *b = clkiln_mat_new(ctx, shape, &err),
               *c = clkiln_mat_new(ctx, shape, &err);
    clkiln_mat_fill(queue, a, &(double){2}, 1, &err);
    clkiln_mat_fill(queue, b, &(double){3}, 1, &err);

    bool is_tuned = false;
    clkiln_launch_desc *launch = CLKILN_LAUNCH(.over = c, .per_item = {1, 1}, CLKILN_ARGS(a, b, c));
    clkiln_kernel *matmul = clkiln_kernel_new_tuned(ctx, "matmul", source, NULL, launch, &is_tuned, &err);
    clkiln_launch(queue, matmul, launch, &err);

    float last = 0;
    clkiln_mat *corner = clkiln_mat_view(c, side - 1, side - 1, 1, 1, &err);
    clkiln_status status = clkiln_mat_read(queue, corner, &last, 0, &err);
    if (status == CLKILN_OK) {
        const size_t *group = clkiln_kernel_get_info(matmul)->required_work_group;
        printf("the %s: %zux%zu work-items of %zux%zu results give %g\n", is_tuned ? "winner" : "defaults", group[0],
               group[1], launch->per_item[0], launch->per_item[1], last);
    } else {
        fprintf(stderr, "tuned: %s\n", clkiln_error_message(err));
    }
    clkiln_error_free(err);
    clkiln_mat_unref(corner);
    clkiln_mat_unref(c);
    clkiln_mat_unref(b);
    clkiln_mat_unref(a);
    clkiln_kernel_unref(matmul);
    clkiln_program_source_unref(source);
    clkiln_context_unref(ctx);
    return status != CLKILN_OK;
}
