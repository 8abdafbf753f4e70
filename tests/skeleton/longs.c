/* The integer forms of the C API, whose numbers a double would round. tests/codegen/longs.py has the arithmetic. */
#include "support/picture.h"

#define ODD ((INT64_C(1) << 62) + 1)

enum {
    LENGTH = 1009
};

static void assert_all(clkiln_mat *mat, int64_t expected)
{
    const int64_t *values = pixels_of(mat);
    assert_ok();
    for (size_t i = 0; i < clkiln_mat_rows(mat) * clkiln_mat_cols(mat); i++)
        ck_assert_int_eq(values[i], expected);
}

TEST(fills_and_launches_take_any_64_bit_integer, "oclgrind")
{
    clkiln_mat *mat = matrix(3, 5, CLKILN_S64C1, NULL), *triples = matrix(1, 2, CLKILN_U64C3, NULL);
    clkiln_mat_fill_s64(queue, mat, &(int64_t){-ODD}, 1, &err);
    assert_all(mat, -ODD);
    clkiln_mat_fill_u64(queue, mat, &(uint64_t){UINT64_MAX}, 1, &err);
    assert_all(mat, INT64_MAX);
    clkiln_mat_fill(queue, mat, &(double){0x1p53 - 1}, 1, &err);
    assert_all(mat, (INT64_C(1) << 53) - 1);
    clkiln_mat_fill(queue, mat, &(double){-0x1p53}, 1, &err);
    assert_error(CLKILN_ERROR_INVALID, "-9007199254740992", "2^53", "clkiln_mat_fill_s64");
    clkiln_mat_fill_u64(queue, triples, (uint64_t[]){UINT64_MAX, 0, ODD}, 3, &err);
    assert_bytes(pixels_of(triples), ((uint64_t[]){UINT64_MAX, 0, ODD, UINT64_MAX, 0, ODD}), 48);

    clkiln_kernel *kernel =
        kernel_of("kernel void k(global long *y, long a, long2 v) { y[get_global_id(0)] = a + v.x - v.y; }", NULL);
    const clkiln_arg y = clkiln_arg_mat(mat, CLKILN_PTR_ONLY), v = clkiln_arg_vector_s64((int64_t[]){-ODD, 3 - ODD}, 2);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {15}, CLKILN_ARGS(y, ODD, v)), &err);
    assert_all(mat, ODD - 3);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {15}, CLKILN_ARGS(y, 0x1p53, v)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "long a", "2^53");
    clkiln_launch(
        queue, kernel,
        CLKILN_LAUNCH(.global = {15}, CLKILN_ARGS(y, 0, clkiln_arg_vector_u64((uint64_t[]){1, UINT64_MAX}, 2))), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "long2 v", "18446744073709551615");
    clkiln_launch(queue, kernel,
                  CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(clkiln_arg_mat(triples, CLKILN_PTR_ONLY), 0, v)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "long", "u64c3");
}

TEST(a_reduction_gives_the_host_exact_integers, "oclgrind")
{
    const int64_t values[][2] = {{INT64_MAX, ODD}, {INT64_MAX, ODD}, {INT64_MIN, ODD}, {INT64_MIN, ODD + 5}};
    const uint64_t table[] = {0, UINT64_MAX};
    clkiln_mat *a = matrix(1, 4, CLKILN_S64C2, values);
    int64_t sums[2];
    uint64_t unsigned_sums[2];
    clkiln_reduce_desc *desc =
        CLKILN_REDUCE(.code = "(a ^ k) & t[1] - t[0] ? a : 0",
                      CLKILN_OPERANDS(CLKILN_IN("a", a), CLKILN_SCALAR_S64("k", 0, ODD),
                                      CLKILN_TABLE_U64("t", table, 2)),
                      CLKILN_TOTALS(CLKILN_TOTAL("s", CLKILN_SUM, CLKILN_S64)), .to_host_s64 = sums);
    clkiln_reduce(queue, desc, &err);
    assert_bytes(sums, ((int64_t[]){-2, ODD + 5}), sizeof sums);
    desc->to_host_u64 = unsigned_sums;
    clkiln_reduce(queue, desc, &err);
    assert_error(CLKILN_ERROR_INVALID, "only one of");
    desc->to_host_s64 = NULL;
    clkiln_reduce(queue, desc, &err);
    assert_bytes(unsigned_sums, ((uint64_t[]){0, ODD + 5}), sizeof unsigned_sums);
}

TEST(only_integers_that_a_double_would_round_are_parsed_as_such, "")
{
    uint64_t integers[2];
    ck_assert_int_eq(clkiln_parse_large_integers("-9223372036854775808,0x10", integers, 2), CLKILN_S64);
    assert_bytes(integers, ((int64_t[]){INT64_MIN, 16}), sizeof integers);
    ck_assert_int_eq(clkiln_parse_large_integers("18446744073709551615", integers, 2), CLKILN_U64);
    ck_assert_uint_eq(integers[0], UINT64_MAX);
    const char *const others[] = {"9007199254740991",
                                  "1e18",
                                  "18446744073709551616",
                                  "-9223372036854775809",
                                  "",
                                  "-1,18446744073709551615",
                                  "9007199254740993,1,2",
                                  "9007199254740993,"};
    for (size_t i = 0; i < COUNT(others); i++)
        ck_assert_int_eq(clkiln_parse_large_integers(others[i], integers, 2), 0);
}

/* What the graph of the next test gives. */
static void assert_chain(const int64_t *a, int64_t k, int64_t constant, clkiln_mat *out, clkiln_mat *total)
{
    __extension__ typedef __int128 int128;
    const int64_t *actual = pixels_of(out);
    assert_ok();
    int64_t sum = 0, before = -ODD;
    for (size_t i = 0; i < LENGTH; i++) {
        const int128 exact = (int128)(a[i] ^ k) + constant;
        const int64_t value = exact > INT64_MAX ? INT64_MAX : exact < INT64_MIN ? INT64_MIN : (int64_t)exact;
        ck_assert_int_eq(actual[i], (int64_t)(((int128)before + value) / 2));
        sum += actual[i] >> 12;
        before = value;
    }
    assert_all(total, sum);
}

TEST_CASES(fused_steps_are_exact_and_so_are_their_swapped_scalars, "", 2)
{
    use_shape(_i);
    const int64_t *values = random_bytes(LENGTH * sizeof *values);
    clkiln_mat *a = matrix(1, LENGTH, CLKILN_S64C1, values), *mixed = NULL, *moved = NULL, *out = NULL, *total = NULL;
    clkiln_graph_begin(queue, &err);
    clkiln_map(queue,
               CLKILN_MAP(.code = "a ^ k",
                          CLKILN_OPERANDS(CLKILN_IN("a", a), CLKILN_SCALAR_S64("k", ODD), CLKILN_OUT("y", &mixed, 0))),
               &err);
    clkiln_op_run(queue, clkiln_op_find("add-constant", &err),
                  CLKILN_OP(.inputs = &mixed, .input_count = 1, .outputs = &moved, .output_count = 1,
                            .values = (clkiln_value[]){clkiln_value_of(CLKILN_S64, &(int64_t){ODD}, 1)},
                            .value_count = 1),
                  &err);
    clkiln_stencil(queue,
                   CLKILN_STENCIL(.code = "(a(-1, 0) + a(0, 0)) / 2", .width = 3, .height = 1,
                                  .border = CLKILN_BORDER_CONSTANT, .fill_s64 = (int64_t[4]){-ODD},
                                  CLKILN_OPERANDS(CLKILN_SOURCE("a", moved), CLKILN_OUT("y", &out, 0))),
                   &err);
    clkiln_reduce(queue,
                  CLKILN_REDUCE(.code = "a >> 12", CLKILN_OPERANDS(CLKILN_IN("a", out)),
                                CLKILN_TOTALS(CLKILN_TOTAL("s", CLKILN_SUM, 0)), .to_device = &total),
                  &err);
    clkiln_graph *graph =
        KEEP(clkiln_graph_end(queue, CLKILN_GRAPH(CLKILN_KEEP(out, total), .fusion = CLKILN_FUSE_ALL), &err));
    KEEP(mixed);
    KEEP(moved);
    KEEP(out);
    KEEP(total);
    assert_ok();
    ck_assert_int_eq(clkiln_mat_type(total), CLKILN_S64C1);
    ck_assert_uint_le(clkiln_graph_count(graph, CLKILN_GRAPH_LAUNCHES), 2);

    clkiln_graph_run(queue, graph, NULL, &err);
    assert_chain(values, ODD, ODD, out, total);
    clkiln_graph_run(
        queue, graph,
        CLKILN_RUN(CLKILN_SWAPS(CLKILN_SET_ARG(1, "k", INT64_MIN + 1), CLKILN_SET_ARG(2, "value", -ODD - 2))), &err);
    assert_chain(values, INT64_MIN + 1, -ODD - 2, out, total);
    clkiln_graph_run(queue, graph, CLKILN_RUN(CLKILN_SWAPS(CLKILN_SET(1, "k", 1e15), CLKILN_SET(2, "value", -3))),
                     &err);
    assert_chain(values, 1000000000000000, -3, out, total);
    ck_assert_uint_eq(clkiln_graph_count(graph, CLKILN_GRAPH_PLANS), 1);
    clkiln_graph_run(queue, graph, CLKILN_RUN(CLKILN_SWAPS(CLKILN_SET(1, "k", 1e18))), &err);
    assert_error(CLKILN_ERROR_INVALID, "2^53");
}
