/* The option parser. Canonical options must read back as themselves, and mean the same. */
#include "source/options.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    kiln_options first, second;
    if (kiln_options_parse(text, &first, NULL) == CLKILN_OK) {
        if (kiln_options_parse(kiln_buffer_text(&first.canonical), &second, NULL) != CLKILN_OK ||
            !kiln_bytes_equal(kiln_buffer_bytes(&first.canonical), kiln_buffer_bytes(&second.canonical)) ||
            !kiln_bytes_equal(kiln_buffer_bytes(&first.flags), kiln_buffer_bytes(&second.flags)) ||
            !kiln_hash_equal(first.defines->hash, second.defines->hash))
            abort();
        kiln_options_free(&first);
        kiln_options_free(&second);
    }
    free(text);
    return 0;
}
