/* Sets arguments one by one and then runs, as with Emgu CV's OclKernel, to copy a view. Takes the path of copy.cl, and
 * prints "11 12 21 22". */
#include <clkiln.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    unsigned char pixels[3][3] = {{0, 1, 2}, {10, 11, 12}, {20, 21, 22}}, corner[2][2] = {{0}};
    clkiln_error *err = NULL;

    clkiln_context *ctx = clkiln_context_new(NULL, &err);
    clkiln_queue *queue = clkiln_context_queue(ctx);
    clkiln_program_source *source = clkiln_program_source_new_file(argc > 1 ? argv[1] : "copy.cl", &err);
    clkiln_kernel *copy =
        clkiln_kernel_new(ctx, "copy", source, "-D rowsPerWI=4 -D cn=1 -D srcT1_C1=uchar -DdstT_C1=uchar", &err);
    clkiln_mat *whole =
        clkiln_mat_new(ctx, CLKILN_MAT(.rows = 3, .cols = 3, .type = CLKILN_U8C1, .data = pixels), &err);
    clkiln_mat *src = clkiln_mat_view(whole, 1, 1, 2, 2, &err);
    clkiln_mat *dst = clkiln_mat_new(ctx, CLKILN_MAT(.rows = 2, .cols = 2, .type = CLKILN_U8C1), &err);

    int next = CLKILN_KERNEL_SET(copy, 0, clkiln_arg_mat(src, CLKILN_READ_ONLY | CLKILN_NO_SIZE), &err);
    CLKILN_KERNEL_SET(copy, next, clkiln_arg_mat(dst, CLKILN_WRITE_ONLY), &err);
    clkiln_launch(queue, copy, CLKILN_LAUNCH(.over = dst, .per_item = {1, 4}), &err);
    clkiln_status status = clkiln_mat_read(queue, dst, corner, 0, &err);

    if (status == CLKILN_OK)
        printf("%d %d %d %d\n", corner[0][0], corner[0][1], corner[1][0], corner[1][1]);
    else
        fprintf(stderr, "one-by-one: %s\n", clkiln_error_message(err));
    clkiln_error_free(err);
    clkiln_kernel_unref(copy);
    clkiln_mat_unref(dst);
    clkiln_mat_unref(src);
    clkiln_mat_unref(whole);
    clkiln_program_source_unref(source);
    clkiln_context_unref(ctx);
    return status != CLKILN_OK;
}
