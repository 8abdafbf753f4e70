/* A host that does not link clkiln: it loads the library that it is given, uses it and unloads it, 20 times. The last
 * time it releases nothing, and returns from main. */
#include <clkiln.h>
#include <dlfcn.h>
#include <stdio.h>

#define CALL(function) ((__typeof__(&(function)))dlsym(library, #function))

static int use(void *library, int number, bool release)
{
    int result = 0;
    clkiln_error *err = NULL;
    clkiln_context *ctx = number % 2 ? CALL(clkiln_context_ref)(CALL(clkiln_current_context)(&err))
                                     : CALL(clkiln_context_new)(NULL, &err);
    clkiln_queue *queue = CALL(clkiln_context_queue)(ctx);
    clkiln_program_source *source =
        CALL(clkiln_program_source_new)("kernel void k(global int *out, int n) { *out = n; }", &err);
    clkiln_kernel *kernel = CALL(clkiln_kernel_new)(ctx, "k", source, NULL, &err);
    clkiln_mat *out = CALL(clkiln_mat_new)(ctx, CLKILN_MAT(.rows = 1, .cols = 1, .type = CLKILN_S32C1), &err);
    CALL(clkiln_launch_sized)
    (queue, kernel, CLKILN_LAUNCH(.over = out, CLKILN_ARGS(clkiln_arg_mat(out, CLKILN_PTR_ONLY), number)),
     sizeof(clkiln_arg), &err);
    if (CALL(clkiln_mat_read)(queue, out, &result, 0, &err) != CLKILN_OK)
        fprintf(stderr, "%s\n", CALL(clkiln_error_message)(err));
    if (release) {
        CALL(clkiln_mat_unref)(out);
        CALL(clkiln_kernel_unref)(kernel);
        CALL(clkiln_program_source_unref)(source);
        CALL(clkiln_context_unref)(ctx);
    }
    return result;
}

int main(int argc, char **argv)
{
    for (int number = 1; number <= 20; number++) {
        void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
        if (!library || use(library, number, number < 20) != number || dlclose(library) != 0)
            return 1;
    }
    return 0;
}
