/* It is an ELF note in MessagePack: a map whose key "amdhsa.kernels" has an array with a map for each kernel. See
 * "Code Object Metadata" in LLVM's guide to its AMDGPU backend. */
#include "device/amd-metadata.h"

#include "device/elf.h"

enum {
    NOTE_METADATA = 32
};

typedef enum item_kind {
    NO_ITEM, /* the end, or a kind that such metadata does not use */
    NUMBER,
    TEXT,
    ARRAY,
    MAP
} item_kind;

typedef struct item {
    item_kind kind;
    uint64_t number; /* its value, or how many bytes, elements or pairs it has */
    kiln_bytes text;
} item;

/* Each row is a range of first bytes. Without a size, the number is the byte's place in its range. */
static const struct {
    uint8_t first, last, size;
    item_kind kind;
} formats[] = {
    {0x00, 0x7f, 0, NUMBER}, {0x80, 0x8f, 0, MAP},    {0x90, 0x9f, 0, ARRAY},  {0xa0, 0xbf, 0, TEXT},
    {0xc2, 0xc3, 0, NUMBER}, {0xcc, 0xcc, 1, NUMBER}, {0xcd, 0xcd, 2, NUMBER}, {0xce, 0xce, 4, NUMBER},
    {0xcf, 0xcf, 8, NUMBER}, {0xd9, 0xd9, 1, TEXT},   {0xda, 0xda, 2, TEXT},   {0xdb, 0xdb, 4, TEXT},
    {0xdc, 0xdc, 2, ARRAY},  {0xdd, 0xdd, 4, ARRAY},  {0xde, 0xde, 2, MAP},    {0xdf, 0xdf, 4, MAP},
};

/* Takes one item, without the elements of an array or a map. After NO_ITEM nothing is left. */
static item take(kiln_bytes *rest)
{
    const uint8_t *bytes = (const uint8_t *)rest->data;
    for (size_t i = 0; i < KILN_COUNT(formats); i++) {
        size_t used = 1U + formats[i].size;
        if (rest->size < used || *bytes < formats[i].first || *bytes > formats[i].last)
            continue;
        item taken = {.kind = formats[i].kind, .number = *bytes - formats[i].first};
        for (size_t at = 1; at < used; at++)
            taken.number = taken.number << 8 | bytes[at];
        taken.text = (kiln_bytes){rest->data + used, taken.kind == TEXT ? taken.number : 0};
        if (taken.text.size > rest->size - used)
            break;
        *rest = (kiln_bytes){taken.text.data + taken.text.size, rest->size - used - taken.text.size};
        return taken;
    }
    *rest = (kiln_bytes){0};
    return (item){0};
}

static void skip_value(kiln_bytes *rest)
{
    for (uint64_t pending = 1; pending > 0 && rest->size; pending--) {
        item taken = take(rest);
        pending += taken.kind == MAP ? 2 * taken.number : taken.kind == ARRAY ? taken.number : 0;
    }
}

/* The bytes from a key's value on, in the map that starts here; or nothing. */
static kiln_bytes find(kiln_bytes rest, const char *key)
{
    item map = take(&rest);
    for (uint64_t i = 0; map.kind == MAP && i < map.number && rest.size; i++) {
        if (kiln_bytes_are(take(&rest).text, key))
            return rest;
        skip_value(&rest);
    }
    return (kiln_bytes){0};
}

int64_t kiln_amd_kernel_number(kiln_bytes code, const char *kernel, const char *key)
{
    kiln_bytes rest = find(kiln_elf_note(code, NOTE_METADATA), "amdhsa.kernels");
    item kernels = take(&rest);
    for (uint64_t i = 0; kernels.kind == ARRAY && i < kernels.number && rest.size; i++, skip_value(&rest)) {
        kiln_bytes name = find(rest, ".name"), value = find(rest, key);
        item number = take(&value);
        if (kiln_bytes_are(take(&name).text, kernel) && number.kind == NUMBER && number.number <= INT32_MAX)
            return (int64_t)number.number;
    }
    return -1;
}
