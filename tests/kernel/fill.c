#include "support/support.h"

/* No embedded device is at hand, so PoCL's compiler is told that it is one. */
TEST(a_fill_works_on_a_device_without_64_bit_integers, "pocl")
{
    setenv("POCL_EXTRA_BUILD_FLAGS", "-D__EMBEDDED_PROFILE__=1", 1);
    program_of("#define long missing_type\n#define ulong missing_type\n#include <clkiln/fill.cl>\n", "-D PERIOD=3");
    assert_ok();

    unsigned char expected[5][40][3];
    memcpy(expected, random_bytes(sizeof expected), sizeof expected);
    clkiln_mat *mat = matrix(5, 40, CLKILN_U8C3, expected);
    clkiln_mat_fill(queue, KEEP(clkiln_mat_view(mat, 3, 1, 35, 3, &err)), (double[]){7, 8, 9}, 3, &err);
    for (size_t row = 1; row < 4; row++)
        for (size_t col = 3; col < 38; col++)
            memcpy(expected[row][col], (unsigned char[]){7, 8, 9}, 3);
    assert_bytes(pixels_of(mat), expected, sizeof expected);
}
