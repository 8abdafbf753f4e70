/* The outputs that the registry infers, checks and makes. */
#include "support/picture.h"

TEST(each_entry_of_a_list_has_its_own_output_shape, "")
{
    clkiln_mat *a = matrix(1, 3, CLKILN_U8C1, (unsigned char[]){7, 8, 9}), *outputs[2] = {NULL};
    clkiln_mat *inputs[] = {a,
                            a,
                            matrix(1, 1, CLKILN_F32C1, (float[]){2}),
                            matrix(2, 1, CLKILN_F32C1, (float[]){1, 0}),
                            matrix(1, 1, CLKILN_F32C1, (float[]){0}),
                            matrix(2, 1, CLKILN_F32C1, (float[]){0, 0})};
    clkiln_op_run(
        queue, clkiln_op_find("remap", &err),
        CLKILN_OP(.inputs = inputs, .input_count = 3, .outputs = outputs, .output_count = 1, .list_length = 2), &err);
    assert_bytes(pixels_of(KEEP(outputs[0])), ((unsigned char[]){9}), 1);
    assert_bytes(pixels_of(KEEP(outputs[1])), ((unsigned char[]){8, 7}), 2);
}

TEST(only_new_outputs_are_zeroed_under_a_mask, "")
{
    clkiln_mat *a = matrix(1, 2, CLKILN_U8C1, (unsigned char[]){7, 8});
    clkiln_mat *outputs[] = {matrix(1, 2, CLKILN_U8C1, (unsigned char[]){5, 5}), NULL};
    clkiln_op_run(queue, clkiln_op_find("copy", &err),
                  CLKILN_OP(.inputs = (clkiln_mat *[]){a, a}, .input_count = 1, .outputs = outputs, .output_count = 1,
                            .list_length = 2, .mask = matrix(1, 2, CLKILN_U8C1, (unsigned char[]){0, 1})),
                  &err);
    assert_bytes(pixels_of(outputs[0]), ((unsigned char[]){5, 8}), 2);
    assert_bytes(pixels_of(KEEP(outputs[1])), ((unsigned char[]){0, 8}), 2);
}

TEST(a_wrong_output_releases_those_that_were_made, "")
{
    clkiln_mat *a = matrix(2, 3, CLKILN_U8C1, NULL), *outputs[] = {NULL, a};
    clkiln_op_run(queue, clkiln_op_find("transpose", &err),
                  CLKILN_OP(.inputs = (clkiln_mat *[]){a, a}, .input_count = 1, .outputs = outputs, .output_count = 1,
                            .list_length = 2),
                  &err);
    assert_error(CLKILN_ERROR_INVALID, "2x3 u8c1", "must be 3x2 u8c1");
    ck_assert(!outputs[0] && outputs[1] == a);
    ck_assert_uint_eq(COUNTED(COMPILES), 0);
}

TEST(a_program_with_larger_structs_gets_and_gives_them_whole, "")
{
    struct {
        clkiln_mat_desc desc;
        uint64_t later;
    } shapes[CLKILN_MAX_OP_MATS];
    memset(shapes, 0xff, sizeof shapes);
    const clkiln_op *lut = clkiln_op_find("lut", &err);
    ck_assert(lut->struct_size == sizeof *lut);
    ck_assert_uint_eq(clkiln_op_shapes_sized(lut, CLKILN_MAT(.rows = 4, .cols = 5, .type = CLKILN_U8C3), &shapes->desc,
                                             NULL, sizeof *shapes),
                      2);
    ck_assert(shapes[1].desc.cols == 256 && shapes[1].desc.struct_size == sizeof *shapes && !shapes[1].later);

    struct {
        clkiln_value value;
        uint64_t later;
    } values[] = {{{CLKILN_VALUES(7)}}, {{CLKILN_VALUES(3, 3)}}};
    clkiln_mat *a = matrix(1, 1, CLKILN_U8C1, NULL), *out = NULL;
    const clkiln_op_desc *desc = CLKILN_OP(.inputs = &a, .input_count = 1, .outputs = &out, .output_count = 1,
                                           .values = &values->value, .value_count = 2);
    clkiln_op_run_sized(queue, clkiln_op_find("histogram", &err), desc, sizeof *values, &err);
    assert_error(CLKILN_ERROR_INVALID, "is 3 to 3");
}
