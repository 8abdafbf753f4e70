#include "support/support.h"

static clkiln_space *space_where(const char *constraint)
{
    const clkiln_axis axes[] = {CLKILN_AXIS("A", "1", "2", "3", "4", "0x10"), CLKILN_AXIS("B", "0", "1", "-2"),
                                CLKILN_AXIS("T", "uchar", "long long")};
    return KEEP(clkiln_space_new(CLKILN_SPACE(.options = "-D K=7", .axes = axes, .axis_count = 3,
                                              .constraints = &constraint, .constraint_count = 1),
                                 &err));
}

/* The C compiler evaluates the same text. */
#define CHECK_AS_C(condition)                                                \
    do {                                                                     \
        const long as[] = {1, 2, 3, 4, 16}, bs[] = {0, 1, -2}, K = 7;        \
        size_t met = 0;                                                      \
        for (size_t i = 0; i < 15; i++) {                                    \
            long A = as[i / 3], B = bs[i % 3];                               \
            met += (condition) && A + B + K ? 2 : 0;                         \
        }                                                                    \
        ck_assert_uint_eq(clkiln_space_count(space_where(#condition)), met); \
    } while (0)

TEST(constraints_are_evaluated_as_c_does, "")
{
    CHECK_AS_C(A + B * 2 - 1 > K - 4);
    CHECK_AS_C(B != 0 && A % B == 0);
    CHECK_AS_C(!B || (K / B < -A));
    CHECK_AS_C((A << 2 >> 1) - 1 - 1 <= (K + B) / 2);
    CHECK_AS_C(((A & 3) | (K ^ ~B)) > (B ? K / B : -9));
    CHECK_AS_C(A >= 3 || (B < 0 && A == 1));
    ck_assert_uint_eq(clkiln_space_count(space_where("T == \"long long\" && A == 16")), 3);
}

TEST(a_bad_space_names_its_cause, "")
{
    const char *const cases[][2] = {
        {"A < TYPO", "at 'TYPO': that name"}, {"A / B", "divides by zero"}, {"T > 1", "not an integer"},
        {"(A", "a ) should follow"},          {"A = 1", "at '= 1'"},        {"A <", "at the end"},
        {"A > 99", "no combination"},         {"A << 62", "overflows"},     {text_of("%0500d", 0), "nests"},
    };
    memset((char *)cases[COUNT(cases) - 1][0], '(', 500);
    for (size_t i = 0; i < COUNT(cases); i++) {
        space_where(cases[i][0]);
        assert_error(CLKILN_ERROR_INVALID, cases[i][1]);
    }
    clkiln_space_new(CLKILN_SPACE(.axes = (clkiln_axis[]){CLKILN_AXIS("local", "64,4")}, .axis_count = 1), &err);
    assert_error(CLKILN_ERROR_INVALID, "64x4");
    clkiln_space_new(CLKILN_SPACE(.axes = (clkiln_axis[]){CLKILN_AXIS("N", "0")}, .axis_count = 1, .per_item = "1,N"),
                     &err);
    assert_error(CLKILN_ERROR_INVALID, "not positive");
    static const char *const two[] = {"0", "1"};
    clkiln_axis many[23];
    for (size_t i = 0; i < COUNT(many); i++)
        many[i] = (clkiln_axis){text_of("N%zu", i), two, 2};
    clkiln_space_new(CLKILN_SPACE(.axes = many, .axis_count = COUNT(many)), &err);
    assert_error(CLKILN_ERROR_LIMIT, "4194304");
}

TEST(a_variant_has_options_a_shape_and_a_build, "")
{
    const clkiln_axis axes[] = {CLKILN_AXIS("R", "1", "4"), CLKILN_AXIS("local", "auto", "64x4", "512"),
                                CLKILN_AXIS("options", "", "-w")};
    clkiln_space *space = KEEP(clkiln_space_new(
        CLKILN_SPACE(.options = "-D cn=3", .axes = axes, .axis_count = 3, .per_item = "cn, R * 2",
                     .constraints = (const char *[]){"local_x * local_y <= 256"}, .constraint_count = 1),
        &err));
    ck_assert_uint_eq(clkiln_space_count(space), 8);
    const clkiln_variant *last = KEEP(clkiln_space_variant(space, 7, &err));
    ck_assert_str_eq(last->options, "-D cn=3 -D R=4 -w");
    assert_bytes(last->per_item, ((size_t[]){3, 8, 0}), sizeof last->per_item);
    assert_bytes(last->local, ((size_t[]){64, 4, 0}), sizeof last->local);
    ck_assert(KEEP(clkiln_space_variant(space, 5, &err))->build == last->build &&
              KEEP(clkiln_space_variant(space, 6, &err))->build != last->build);
}
