/* A formula, and after a NUL its header. */
#include "codegen/translate.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(1, size + 2);
    memcpy(text, data, size);
    const kiln_interval window = {-1, 1};
    kiln_binding bindings[] = {
        {"a", .type = KILN_INT, .values = {0, 255}},
        {"b", .type = KILN_UINT, .values = kiln_interval_of(KILN_UINT)},
        {"k", .type = KILN_FLOAT, .values = {2, 2}, .is_untyped = true, .is_integral = true},
        {"t", .type = KILN_SHORT, .values = kiln_interval_of(KILN_SHORT), .length = 3},
        {"s", KILN_BINDING_SOURCE, KILN_INT, {0, 255}, .axes = 2, .has_window = true, .window = {window, window}},
        {"y", KILN_BINDING_TARGET, KILN_UCHAR, {0, 255}},
    };
    const kiln_prelude prelude = {text + strlen(text) + 1, size % 2, .has_window = true, .window = {window, window}};
    kiln_code code = {"code", text, bindings, KILN_COUNT(bindings), .expression_type = KILN_NOT_SCALAR};
    clkiln_error *error = NULL;
    if ((kiln_translate(&prelude, &code, &error) == CLKILN_OK) != (code.translated != NULL))
        abort();
    clkiln_error_free(error);
    free(code.translated);
    free(text);
    return 0;
}
