#include "base/hash.h"

#include <xxhash.h>

static const char digits[] = "0123456789abcdef";

kiln_hash kiln_hash_bytes(kiln_bytes bytes)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data, bytes.size));
    kiln_hash hash;
    memcpy(hash.bytes, canonical.digest, sizeof hash.bytes);
    return hash;
}

kiln_hash_name kiln_hash_to_name(kiln_hash hash)
{
    kiln_hash_name name = {{0}};
    for (size_t i = 0; i < sizeof hash.bytes; i++) {
        name.text[2 * i] = digits[hash.bytes[i] >> 4];
        name.text[2 * i + 1] = digits[hash.bytes[i] & 15];
    }
    return name;
}

bool kiln_hash_from_name(const char *text, kiln_hash *hash)
{
    if (strspn(text, digits) < 2 * sizeof hash->bytes)
        return false;
    for (size_t i = 0; i < sizeof hash->bytes; i++) {
        ptrdiff_t high = strchr(digits, text[2 * i]) - digits, low = strchr(digits, text[2 * i + 1]) - digits;
        hash->bytes[i] = (unsigned char)(high * 16 + low);
    }
    return true;
}
