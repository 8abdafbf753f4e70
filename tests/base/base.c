#include "base/buffer.h"
#include "base/json.h"
#include "support/support.h"

#include <CL/cl_half.h>
#include <jansson.h>
#include <math.h>

TEST(the_first_error_sticks_and_getters_take_null, "")
{
    clkiln_context *none = clkiln_context_new(CLKILN_CONTEXT(.selector = "no such device"), &err);
    clkiln_mat *mat = clkiln_mat_new(none, CLKILN_MAT(.rows = 1, .cols = 1), &err);
    ck_assert(!none && !mat && !clkiln_context_queue(none) && !clkiln_mat_rows(mat) &&
              !clkiln_program_source_new("", &err));
    ck_assert_int_eq(clkiln_launch(NULL, NULL, NULL, &err), CLKILN_ERROR_NO_DEVICE);
    ck_assert_int_eq(clkiln_error_set(CLKILN_ERROR_IO, "later", &err), CLKILN_ERROR_NO_DEVICE);
    assert_error(CLKILN_ERROR_NO_DEVICE, "no such device");

    ck_assert_int_eq(clkiln_launch(NULL, NULL, NULL, NULL), CLKILN_ERROR_INVALID);
    clkiln_launch(NULL, NULL, NULL, &err);
    assert_error(CLKILN_ERROR_INVALID, "clkiln_launch", "NULL");
}

TEST(types_have_sizes_and_names, "")
{
    ck_assert_uint_eq(clkiln_type_size(CLKILN_U8C3), 3);
    ck_assert_uint_eq(clkiln_type_size(CLKILN_F64C16), 128);
    ck_assert_str_eq(clkiln_type_cl_name(CLKILN_S16C8), "short8");
    ck_assert_str_eq(clkiln_type_name(CLKILN_F16C2), "f16c2");
    ck_assert_int_eq(clkiln_type_parse("F32C4", &err), CLKILN_F32C4);
    ck_assert_int_eq(clkiln_type_parse("u32", &err), CLKILN_U32C1);
    ck_assert_int_eq(clkiln_type_make(CLKILN_U8, 5), CLKILN_TYPE_NONE);
    ck_assert(!clkiln_type_name((clkiln_type)-7) && !clkiln_type_size(CLKILN_TYPE_NONE));
    clkiln_type_parse("u8c5", &err);
    assert_error(CLKILN_ERROR_INVALID, "u8c5");
}

TEST(conversion_rounds_to_even_and_saturates, "")
{
    const double values[] = {-1, 0.5, 1.5, 2.5, 254.5, 255.5, 1e300, NAN, -INFINITY};
    uint8_t bytes[COUNT(values)];
    int32_t ints[COUNT(values)];
    clkiln_depth_convert(CLKILN_F64, values, CLKILN_U8, bytes, COUNT(values), &err);
    clkiln_depth_convert(CLKILN_F64, values, CLKILN_S32, ints, COUNT(values), &err);
    assert_bytes(bytes, ((uint8_t[]){0, 0, 2, 2, 254, 255, 255, 0, 0}), sizeof bytes);
    assert_bytes(ints, ((int32_t[]){-1, 0, 2, 2, 254, 256, INT32_MAX, 0, INT32_MIN}), sizeof ints);
}

TEST(conversion_keeps_64_bit_integers_exact, "")
{
    /* A double would round the last of these to a tie between two floats. */
    const int64_t longs[] = {INT64_MIN, -1, (1LL << 53) + 1, INT64_MAX, (1LL << 60) + (1LL << 36) + 1};
    const double doubles[] = {-0x1p63, -2.5, 0x1p52 - 0.5, 0x1p63, 0x1p64};
    int64_t s[5];
    uint64_t u[5];
    int32_t ints[5];
    float floats[5];
    clkiln_depth_convert(CLKILN_S64, longs, CLKILN_U64, u, 5, &err);
    assert_bytes(u, ((uint64_t[]){0, 0, (1LL << 53) + 1, INT64_MAX, (uint64_t)longs[4]}), sizeof u);
    clkiln_depth_convert(CLKILN_U64, longs, CLKILN_S64, s, 5, &err);
    assert_bytes(s, ((int64_t[]){INT64_MAX, INT64_MAX, longs[2], INT64_MAX, longs[4]}), sizeof s);
    clkiln_depth_convert(CLKILN_S64, longs, CLKILN_S32, ints, 5, &err);
    assert_bytes(ints, ((int32_t[]){INT32_MIN, -1, INT32_MAX, INT32_MAX, INT32_MAX}), sizeof ints);
    clkiln_depth_convert(CLKILN_S64, longs, CLKILN_F32, floats, 5, &err);
    assert_bytes(floats, ((float[]){-0x1p63F, -1, 0x1p53F, 0x1p63F, 0x1.000002p60F}), sizeof floats);
    clkiln_depth_convert(CLKILN_F64, doubles, CLKILN_S64, s, 5, &err);
    assert_bytes(s, ((int64_t[]){INT64_MIN, -2, 1LL << 52, INT64_MAX, INT64_MAX}), sizeof s);
    clkiln_depth_convert(CLKILN_F64, doubles, CLKILN_U64, u, 5, &err);
    assert_bytes(u, ((uint64_t[]){0, 0, 1LL << 52, 1ULL << 63, UINT64_MAX}), sizeof u);
    ck_assert_int_eq(clkiln_type_parse("s64", &err), CLKILN_S64C1);
    ck_assert_str_eq(clkiln_type_cl_name(CLKILN_U64C3), "ulong3");
}

/* The header's own handling of the sign shifts into an int's top bit, which UBSan stops at. */
static float khronos_float(uint32_t bits)
{
    float magnitude = cl_half_to_float((cl_half)(bits & 0x7fff));
    return bits & 0x8000 ? -magnitude : magnitude;
}

TEST(halves_agree_with_the_khronos_header, "")
{
    size_t wrong = 0;
    for (uint32_t bits = 0; bits < 0x10000; bits++) {
        float ours, theirs = khronos_float(bits);
        clkiln_depth_convert(CLKILN_F16, &(cl_half){(cl_half)bits}, CLKILN_F32, &ours, 1, &err);
        wrong += isnan(theirs) ? !isnan(ours) : ours != theirs || signbit(ours) != signbit(theirs);
        /* Each half, the tie above it, and both sides of that tie. */
        double tie = ((double)theirs + khronos_float(bits + 1)) / 2;
        const double near[] = {theirs, tie, nextafter(tie, 0), nextafter(tie, tie * 2), 65520, 65519.99};
        for (size_t i = 0; i < COUNT(near); i++) {
            cl_half half;
            clkiln_depth_convert(CLKILN_F64, &near[i], CLKILN_F16, &half, 1, &err);
            wrong += !isnan(near[i]) && half != cl_half_from_double(near[i], CL_HALF_RTE);
        }
    }
    ck_assert_uint_eq(wrong, 0);
}

TEST(sizes_take_binary_units, "")
{
    uint64_t bytes = 0;
    ck_assert(clkiln_parse_size("3 MiB", &bytes, &err) == CLKILN_OK && bytes == 3 << 20);
    ck_assert(clkiln_parse_size("64k", &bytes, &err) == CLKILN_OK && bytes == 65536);
    const char *const bad[] = {"", "-1", "1.5G", "5X", "99999999999T"};
    for (size_t i = 0; i < COUNT(bad); i++)
        ck_assert_int_eq(clkiln_parse_size(bad[i], &bytes, NULL), CLKILN_ERROR_INVALID);
}

/* Jansson is the reference for what UTF-8 is. The later bytes lie on both sides of each bound. */
TEST(json_text_is_valid_whatever_its_bytes, "")
{
    static const unsigned char later[] = {0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0};
    for (size_t i = 0; i < 255 * COUNT(later) * 4; i++) {
        const unsigned char bytes[] = {1 + i % 255, later[i / 255 % COUNT(later)],
                                       i / 255 / COUNT(later) & 1 ? 0xbf : '"',
                                       i / 255 / COUNT(later) & 2 ? 0x80 : 0xc0};
        for (kiln_bytes text = {(const char *)bytes, 1}; text.size <= sizeof bytes; text.size++) {
            char *copy = strndup(text.data, text.size);
            json_t *expected = json_stringn(text.data, text.size), *read = kiln_json_text(copy);
            if (json_string_length(read) != text.size || json_equal(read, expected) != (expected != NULL) ||
                (kiln_utf8_span(text) == text.size) != (expected != NULL))
                ck_abort_msg("case %zu of %zu bytes gives %s", i, text.size, json_string_value(read));
            json_decref(expected);
            json_decref(read);
            free(copy);
        }
    }
}
