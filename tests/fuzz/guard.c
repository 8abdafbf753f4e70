/* A source that may define the kernel k, with two parameters. Each input is also tried as that kernel's body. */
#include "kernel/guard-walk.h"
#include "source/preprocess.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void walk(const char *before, kiln_bytes input, const char *after)
{
    kiln_buffer text = {0}, tokens = {0};
    kiln_buffer_printf(&text, "%s%.*s%s", before, KILN_SHOW(input), after);
    kiln_tokenize(&text, &tokens);
    kiln_preprocessor p = {.input = &tokens, .driver_flags = ""};
    const kiln_signature signature = {"k", .param_count = 2};
    kiln_guard guard = {0};
    bool found = false;
    if (kiln_preprocessor_run(&p) == KILN_PREPROCESSED &&
        !kiln_guard_walk(KILN_ITEMS(&p.output, kiln_token), &signature, &guard, &found))
        abort();
    kiln_preprocessor_free(&p);
    kiln_buffer_free(&tokens);
    kiln_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const kiln_bytes input = {(const char *)data, size};
    walk("", input, "");
    walk("kernel void k(global int *t, int b) { int a = get_global_id(0);\n", input, "\n}");
    return 0;
}
