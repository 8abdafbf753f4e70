/* The entry reader. Inputs also go in with their checksum mended, so that the fields behind it are reached. */
#include "cache/entry.h"
#include "program/signature.h"

#include <stdlib.h>

enum {
    CHECKSUM_AT = 16,
    BODY_AT = 32
};

static void read_signatures(kiln_bytes bytes)
{
    kiln_signatures signatures;
    kiln_buffer text = {0};
    if (kiln_signatures_decode(bytes, &signatures) == CLKILN_OK) {
        for (size_t i = 0; i < signatures.count; i++)
            for (size_t j = 0; j < signatures.kernels[i].param_count; j++)
                kiln_param_write(&text, &signatures.kernels[i].params[j]);
        kiln_signatures_find(&signatures, "k", "", NULL);
    }
    kiln_buffer_free(&text);
    kiln_signatures_free(&signatures);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int mended = 0; mended <= (size >= BODY_AT); mended++) {
        kiln_entry entry = {0};
        kiln_buffer_add(&entry.storage, data, size);
        if (mended) {
            kiln_hash checksum = kiln_hash_bytes((kiln_bytes){entry.storage.data + BODY_AT, size - BODY_AT});
            memcpy(entry.storage.data + CHECKSUM_AT, checksum.bytes, sizeof checksum);
        }
        if (!kiln_entry_decode(&entry, (kiln_hash){{0}}))
            abort(); /* no entry has this key */
        kiln_identity_value(entry.fields[KILN_FIELD_IDENTITY], kiln_bytes_of("device"));
        read_signatures(entry.fields[KILN_FIELD_SIGNATURES]);
        kiln_entry_free(&entry);
    }
    read_signatures((kiln_bytes){(const char *)data, size});
    return 0;
}
