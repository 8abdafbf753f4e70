/* The .npy reader, and the syntax of clkiln run's arguments. */
#include "cli/arguments.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    clkiln_error *error = NULL;
    cli_array array = {0};
    cli_npy_decode(&(cli_input){"input", data, size, size % 2}, &array, &error);
    cli_array_free(&array);
    clkiln_error_free(error);

    error = NULL;
    cli_arguments arguments = {0};
    char *text = strndup((const char *)data, size), *rest = text;
    while (rest && cli_arguments_add(&arguments, strsep(&rest, "\n"), &error))
        continue;
    cli_arguments_free(&arguments);
    clkiln_error_free(error);
    free(text);
    return 0;
}
