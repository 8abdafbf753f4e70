/* What the plan cache keeps, and when it reads its files again. */
#include "support/scale.h"

TEST(a_new_value_size_or_view_compiles_nothing_and_a_new_process_hits, "")
{
    for (int process = 0; process < 2; process++) {
        open_context(NULL);
        for (long i = 1; i < 9; i++) {
            picture p = random_picture(i * i, 7 * i * i, clkiln_type_make(CLKILN_U8, 1 + i % 4), true),
                    expected = scaled(&p, (double)i / 4);
            clkiln_mat *mat = place(&p, i % 2).mat;
            scale(queue, mat, (double)i / 4, &mat, &err);
            assert_picture("in place", mat, &expected);
        }
        ck_assert_uint_eq(COUNTED(COMPILES), !process);
    }
}

TEST(a_refresh_reads_a_formulas_header_again, "")
{
    clkiln_mat *mat = matrix(1, 1, CLKILN_U8C1, (uint8_t[]){1}), *out = NULL;
    const clkiln_map_desc *desc =
        CLKILN_MAP(.code = "gain(a) + BIAS", .header = "#include <gain.clh>", .options = "-I .",
                   CLKILN_OPERANDS(CLKILN_IN("a", mat), CLKILN_OUT("y", &out, 0)));
    for (int round = 0; round < 3; round++) {
        int value = round ? 3 : 2;
        write_file("gain.clh", text_of("int gain(int v) { return %d * v; }\n#define BIAS %d0", value, value));
        clkiln_formulas_refresh(ctx);
        clkiln_map(queue, desc, &err);
        ck_assert_int_eq(*(uint8_t *)pixels_of(out), round ? 33 : 22);
    }
    KEEP(out);
    ck_assert_uint_eq(COUNTED(COMPILES), 2);
}

TEST(a_scalar_from_c_has_its_neighbours_precision_at_any_value, "")
{
    for (int i = 1; i < 4; i++) {
        clkiln_mat *mat = matrix(1, 1, CLKILN_F64C1, (double[]){1});
        scale(queue, mat, 0.1 * i * i * i * i, &mat, &err);
        ck_assert_double_eq(*(double *)pixels_of(mat), 0.1 * i * i * i * i);
    }
    ck_assert_uint_eq(COUNTED(COMPILES), 1);
}

TEST(an_edited_kernel_replaces_the_embedded_one, "")
{
    write_file("my kernels/ops/arithmetic.clh", "#define WIDE int\r\n#define ABS(x) 42\r\n");
    for (int edited = 0; edited < 2; edited++) {
        open_context(CLKILN_CONTEXT(.kernel_path = edited ? "my kernels" : ""));
        clkiln_mat *mat = matrix(1, 1, CLKILN_S8C1, (int8_t[]){-7});
        clkiln_abs(queue, mat, &mat, &err);
        ck_assert_int_eq(*(int8_t *)pixels_of(mat), edited ? 42 : 7);
    }
    open_context(CLKILN_CONTEXT(.kernel_path = "mistyped"));
    clkiln_abs(queue, matrix(1, 1, CLKILN_S8C1, NULL), &(clkiln_mat *){NULL}, &err);
    assert_error(CLKILN_ERROR_IO, "mistyped");
}
