/* Arrays and their slices as arguments, and in the rest of the library. */
#include "cache/entry.h"
#include "program/build.h"
#include "support/support.h"

typedef struct particle {
    float x, v;
    int64_t id;
} particle;

static const char text[] = "typedef struct { float x, v; long id; } particle;\n"
                           "struct pair { int a, b; };\n"
                           "kernel void advance(global particle *p, int n, float dt) {\n"
                           "    int i = get_global_id(0);\n"
                           "    if (i < n) p[i].x += dt * p[i].v, p[i].id += 1L << 40;\n"
                           "}\n"
                           "kernel void add(global const int *from, global int *to, int n) {\n"
                           "    int i = get_global_id(0);\n"
                           "    if (i < n) to[i] += from[i];\n"
                           "}\n"
                           "kernel void look(constant int *table, global int *to) { *to = table[0] + table[2]; }\n"
                           "kernel void kinds(global struct pair *pairs, global float4 *fours, global void *any) {}\n";

static clkiln_kernel *kernel_named(const char *name)
{
    return KEEP(clkiln_program_kernel_new(program_of(text, NULL), name, &err));
}

static clkiln_mat *array_of(clkiln_type type, size_t length, const void *data)
{
    return KEEP(clkiln_array_new(ctx, type, length, data, &err));
}

static clkiln_mat *structs_of(size_t size, size_t length, const void *data)
{
    return KEEP(clkiln_array_new_structs(ctx, size, length, data, &err));
}

static clkiln_mat *slice_of(clkiln_mat *array, size_t first, size_t length)
{
    return KEEP(clkiln_array_slice(array, first, length, &err));
}

static void *elements_of(clkiln_mat *array)
{
    void *elements = KEEP(malloc(clkiln_mat_cols(array) * clkiln_array_element_size(array) + 1));
    clkiln_mat_read(queue, array, elements, 0, &err);
    assert_ok();
    return elements;
}

static int *counting(size_t length)
{
    int *values = KEEP(malloc(length * sizeof *values));
    for (size_t i = 0; i < length; i++)
        values[i] = (int)i;
    return values;
}

static void check_advance(size_t all, size_t first, size_t length)
{
    clkiln_kernel *advance = kernel_named("advance");
    particle *host = KEEP(calloc(all + 1, sizeof *host));
    for (size_t i = 0; i < all; i++)
        host[i] = (particle){(float)i, (float)(i % 7), (int64_t)i};
    clkiln_mat *particles = structs_of(sizeof *host, all, host);
    clkiln_launch(queue, advance,
                  CLKILN_LAUNCH(.at_least = {length}, CLKILN_ARGS(slice_of(particles, first, length), length, 0.5)),
                  &err);
    for (size_t i = first; i < first + length; i++)
        host[i].x += host[i].v / 2, host[i].id += (int64_t)1 << 40;
    assert_bytes(elements_of(particles), host, all * sizeof *host);
}

TEST(structs_of_any_length_and_slices_at_any_element_reach_a_kernel, "oclgrind")
{
    static const size_t cases[][3] = {{0, 0, 0},       {1, 0, 1},        {1009, 0, 1009},
                                      {1009, 1009, 0}, {1009, 1008, 1},  {1009, 1, 13},
                                      {1009, 256, 31}, {1009, 257, 700}, {1009, 0, 5}};
    for (size_t i = 0; i < COUNT(cases); i++)
        check_advance(cases[i][0], cases[i][1], cases[i][2]);
}

static void check_refusals(void)
{
    clkiln_kernel *advance = kernel_named("advance"), *add = kernel_named("add"), *kinds = kernel_named("kinds");
    clkiln_mat *ints = array_of(CLKILN_S32C1, 3, (int[]){1, 2, 3}), *floats = array_of(CLKILN_F32C1, 3, NULL);
    clkiln_launch(queue, advance, CLKILN_LAUNCH(.at_least = {3}, CLKILN_ARGS(structs_of(12, 3, NULL), 3, 1)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "(global particle *p)", "a struct of 16 bytes", "structs of 12 bytes");
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {3}, CLKILN_ARGS(floats, ints, 3)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "(global const int *from)", "to int", "f32c1");
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {2}, CLKILN_ARGS(ints, slice_of(floats, 1, 2), 2)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "(global int *to)", "to int", "f32c1");
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {3}, CLKILN_ARGS(ints, ints, (size_t)1 << 31)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "(int n)", "2147483647", "2147483648");
    assert_bytes(elements_of(ints), ((int[]){1, 2, 3}), 3 * sizeof(int));

    clkiln_mat *pairs = array_of(CLKILN_S32C2, 1, NULL), *fours = structs_of(16, 1, NULL);
    clkiln_launch(queue, kinds, CLKILN_LAUNCH(.at_least = {1}, CLKILN_ARGS(pairs, fours, ints)), &err);
    assert_ok();
    clkiln_launch(queue, kinds, CLKILN_LAUNCH(.at_least = {1}, CLKILN_ARGS(fours, fours, ints)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "pairs)", "a struct of 8 bytes", "structs of 16 bytes");
    clkiln_launch(queue, kinds, CLKILN_LAUNCH(.at_least = {1}, CLKILN_ARGS(pairs, floats, ints)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "fours)", "float4 (16 bytes)", "f32c1");
    const clkiln_arg meant = clkiln_arg_mat(floats, CLKILN_REINTERPRET);
    clkiln_launch(queue, kinds, CLKILN_LAUNCH(.at_least = {1}, CLKILN_ARGS(meant, meant, ints)), &err);
    assert_ok();
}

/* Makes the entry what 0.1.0 would have stored. */
static void forget_struct_sizes(void)
{
    clkiln_program_source *source = KEEP(clkiln_program_source_new(text, &err));
    kiln_request request;
    kiln_entry entry;
    kiln_signatures signatures;
    kiln_buffer encoded = {0};
    kiln_request_make(ctx, source, NULL, &request, &err);
    ck_assert(kiln_request_load(ctx, &request, 0, &entry));
    ck_assert(kiln_signatures_decode(entry.fields[KILN_FIELD_SIGNATURES], &signatures) == CLKILN_OK);
    for (size_t i = 0; i < KILN_ITEM_COUNT(&signatures.params, kiln_param); i++)
        KILN_ITEMS(&signatures.params, kiln_param)[i].struct_size = 0;
    kiln_signatures_encode(&signatures, &encoded);
    entry.fields[KILN_FIELD_SIGNATURES] = kiln_buffer_bytes(&encoded);
    kiln_cache_store(&ctx->cache, request.key, &entry, &err);
    kiln_buffer_free(&encoded);
    kiln_signatures_free(&signatures);
    kiln_entry_free(&entry);
    kiln_request_free(&request);
}

TEST(wrong_elements_are_refused_also_from_the_cache_and_from_an_old_entry, "")
{
    check_refusals();
    open_context(NULL);
    check_refusals();
    ck_assert_uint_eq(COUNTED(COMPILES), 0);

    open_context(NULL);
    forget_struct_sizes();
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_FAIL_ON_MISS));
    const clkiln_arg old_way = clkiln_arg_mat(matrix(1, 16, CLKILN_U8C1, NULL), CLKILN_PTR_ONLY);
    clkiln_launch(queue, kernel_named("advance"), CLKILN_LAUNCH(.at_least = {1}, CLKILN_ARGS(old_way, 0, 1)), &err);
    assert_ok();
    clkiln_launch(queue, kernel_named("advance"),
                  CLKILN_LAUNCH(.at_least = {1}, CLKILN_ARGS(structs_of(16, 1, NULL), 0, 1)), &err);
    assert_error(CLKILN_ERROR_CACHE_MISS, "without the sizes of its structs");
    for (size_t run = 0; run < 2; run++) {
        open_context(NULL);
        check_refusals();
        ck_assert_uint_eq(COUNTED(DISK_HITS), 1);
        ck_assert_uint_eq(COUNTED(COMPILES), run == 0);
    }
}

TEST(a_pointer_to_an_incomplete_type_takes_any_array, "")
{
    clkiln_kernel *kernel = kernel_of("struct hidden; kernel void k(global struct hidden *h) {}", NULL);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.at_least = {1}, CLKILN_ARGS(structs_of(3, 1, NULL))), &err);
    assert_ok();
}

TEST(structs_are_checked_in_a_source_that_builds_only_when_it_is_optimised, "pocl")
{
    clkiln_kernel *kernel =
        kernel_of("struct pair { int a, b; };\n"
                  "int undefined(void);\n"
                  "kernel void k(global struct pair *p) { int never = 0; if (never) p->a = undefined(); }",
                  NULL);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.at_least = {1}, CLKILN_ARGS(structs_of(3, 1, NULL))), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "struct of 8 bytes", "structs of 3 bytes");
}

TEST(a_slice_that_is_copied_may_not_overlap_what_is_written, "")
{
    clkiln_kernel *add = kernel_named("add");
    int *host = counting(4096);
    clkiln_mat *all = array_of(CLKILN_S32C1, 4096, host), *odd = slice_of(all, 1, 100);
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {100}, CLKILN_ARGS(odd, all, 100)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "*from)", "overlaps", "parameter 1 (to)", "byte 4");
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {100}, CLKILN_ARGS(slice_of(all, 0, 100), odd, 100)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "*to)", "overlaps", "parameter 0 (from)");
    assert_bytes(elements_of(all), host, 4096 * sizeof *host);

    clkiln_event *done = NULL;
    clkiln_mat *next = slice_of(all, 101, 100), *aligned = slice_of(all, 2048, 100);
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {100}, .event = &done, CLKILN_ARGS(odd, next, 100)), &err);
    ck_assert_ptr_nonnull(KEEP(done));
    /* The same, with arguments that the handle keeps. */
    CLKILN_KERNEL_SET(add, CLKILN_KERNEL_SET(add, CLKILN_KERNEL_SET(add, 0, odd, &err), aligned, &err), 100, &err);
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {100}), &err);
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {100}, CLKILN_ARGS(aligned, aligned, 100)), &err);
    clkiln_launch(queue, kernel_named("look"), CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(odd, slice_of(all, 4095, 1))),
                  &err);
    for (int i = 0; i < 100; i++)
        host[101 + i] += 1 + i, host[2048 + i] = 2 * (host[2048 + i] + 1 + i);
    host[4095] = 4;
    assert_bytes(elements_of(all), host, 4096 * sizeof *host);
}

TEST(a_graph_launches_on_slices_and_swaps_them, "")
{
    clkiln_kernel *add = kernel_named("add");
    int *host = counting(4096);
    clkiln_mat *all = array_of(CLKILN_S32C1, 4096, host), *from = slice_of(all, 1, 99), *to = slice_of(all, 1024, 99);
    clkiln_graph_begin(queue, &err);
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {99}, CLKILN_ARGS(from, all, 99)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "overlaps");
    clkiln_mat *between = slice_of(array_of(CLKILN_S32C1, 102, NULL), 3, 99), *none = array_of(CLKILN_S32C1, 0, NULL);
    clkiln_mat_fill(queue, between, &(double){7}, 1, &err);
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {99}, CLKILN_ARGS(from, between, 99)), &err);
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {0}, CLKILN_ARGS(none, none, 0)), &err);
    clkiln_launch(queue, add, CLKILN_LAUNCH(.at_least = {99}, CLKILN_ARGS(between, to, 99)), &err);
    clkiln_graph *graph = clkiln_graph_end(queue, NULL, &err);
    /* 2052 has the alignment to 16 bytes that 1024 has, but a device cannot point there. */
    static const size_t firsts[][2] = {{1, 1024}, {5, 2048}, {1, 2052}, {1024, 0}, {1, 1024}};
    for (size_t run = 0; run < COUNT(firsts); run++) {
        const size_t *first = firsts[run];
        clkiln_graph_run(queue, graph,
                         CLKILN_RUN(CLKILN_SWAPS(CLKILN_SWAP(from, slice_of(all, first[0], 99)),
                                                 CLKILN_SWAP(to, slice_of(all, first[1], 99)))),
                         &err);
        for (size_t i = 0; i < 99; i++)
            host[first[1] + i] += 7 + host[first[0] + i];
        assert_bytes(elements_of(all), host, 4096 * sizeof *host);
    }
    clkiln_graph_unref(graph);
}

TEST(a_slice_past_the_end_and_a_length_that_overflows_are_refused, "")
{
    use_fake_driver();
    open_context(NULL);
    clkiln_mat *ten = structs_of(24, 10, NULL);
    ck_assert(!clkiln_array_slice(ten, 7, 4, &err));
    assert_error(CLKILN_ERROR_INVALID, "length 4 from element 7", "array of length 10");
    ck_assert(!clkiln_array_slice(ten, 2, SIZE_MAX, &err));
    assert_error(CLKILN_ERROR_INVALID, "length -1 from element 2");
    ck_assert(!clkiln_array_slice(matrix(1, 4, CLKILN_U8C1, NULL), 0, 1, &err));
    assert_error(CLKILN_ERROR_INVALID, "an array");
    ck_assert(!clkiln_array_new_structs(ctx, 24, SIZE_MAX / 24 + 2, NULL, &err));
    assert_error(CLKILN_ERROR_LIMIT, text_of("length %zu", SIZE_MAX / 24 + 2), "24 bytes");
    ck_assert(!clkiln_array_new(ctx, (clkiln_type)CLKILN_F32, 1, NULL, &err));
    assert_error(CLKILN_ERROR_INVALID, "a type");
    ck_assert(!clkiln_array_new_structs(ctx, 0, 1, NULL, &err));
    assert_error(CLKILN_ERROR_INVALID, "size");

    clkiln_mat *view = KEEP(clkiln_mat_view(ten, 3, 0, 5, 1, &err));
    ck_assert(clkiln_array_element_size(view) == 24 && clkiln_mat_cols(view) == 5 && clkiln_mat_offset(view) == 72);
    ck_assert(!clkiln_array_element_size(KEEP(clkiln_mat_reshape(ten, CLKILN_MAT(.rows = 1, .cols = 240), &err))));
}

TEST_CASES(structs_are_copied_and_cleared_and_refused_where_numbers_are_needed, "", 2)
{
    open_context(NULL);
    const size_t size = 300;
    unsigned char *host = random_bytes(50 * size);
    clkiln_mat *all = structs_of(size, 50, host), *out = NULL;
    if (_i)
        clkiln_graph_begin(queue, &err);
    clkiln_mat_copy(queue, slice_of(all, 0, 40), slice_of(all, 3, 40), &err);
    clkiln_mat_fill(queue, slice_of(all, 45, 2), &(double){0}, 1, &err);
    if (_i) {
        clkiln_graph *graph = clkiln_graph_end(queue, NULL, &err);
        clkiln_graph_run(queue, graph, NULL, &err);
        clkiln_graph_unref(graph);
    }
    memmove(host + 3 * size, host, 40 * size);
    memset(host + 45 * size, 0, 2 * size);
    assert_bytes(elements_of(all), host, 50 * size);

    clkiln_mat_copy(queue, all, structs_of(299, 50, NULL), &err);
    assert_error(CLKILN_ERROR_INVALID, "300-byte struct", "299-byte struct");
    clkiln_mat_fill(queue, all, &(double){1}, 1, &err);
    assert_error(CLKILN_ERROR_INVALID, "structs");
    clkiln_read_doubles(queue, all, (double[1]){0}, 1, &err);
    assert_error(CLKILN_ERROR_INVALID, "structs");
    clkiln_absdiff(queue, all, all, &out, &err);
    assert_error(CLKILN_ERROR_INVALID, "structs");
    clkiln_absdiff(queue, array_of(CLKILN_U8C1, 50, NULL), all, &out, &err);
    assert_error(CLKILN_ERROR_INVALID, "struct");
    clkiln_map(queue, CLKILN_MAP(.code = "a", CLKILN_OPERANDS(CLKILN_IN("a", all), CLKILN_OUT("y", &out, 0))), &err);
    assert_error(CLKILN_ERROR_INVALID, "a is an array of structs");
    ck_assert(!clkiln_image_new_from_mat(queue, all, false, &err));
    ck_assert(err);
    clkiln_error_free(err);
    err = NULL;
}

TEST(an_array_is_a_matrix_to_primitives_and_on_request, "")
{
    clkiln_kernel *kernel = kernel_of("#include <clkiln/mat.clh>\n"
                                      "kernel void k(MAT_OUT(int, m)) { AT(m, 0, m_cols - 1) = -m_cols; }",
                                      NULL);
    clkiln_mat *odd = slice_of(array_of(CLKILN_S32C1, 9, counting(9)), 1, 3), *column = NULL;
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(odd)), &err);
    assert_error(CLKILN_ERROR_SIGNATURE, "CLKILN_AS_MATRIX");
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.global = {1}, CLKILN_ARGS(clkiln_arg_mat(odd, CLKILN_AS_MATRIX))),
                  &err);
    clkiln_transpose(queue, odd, &column, &err);
    assert_bytes(pixels_of(KEEP(column)), ((int[]){1, 2, -3}), 3 * sizeof(int));
}

TEST(an_array_has_more_elements_than_an_int_counts, "plain")
{
    const size_t length = ((size_t)1 << 31) + 11, tail = 4099;
    skip_unless(getenv("LARGE_ARRAYS"), "it is for make check-large-arrays");
    skip_unless(device_number(CLKILN_PROPERTY_MAX_ALLOCATION) > length, "the device cannot allocate that much");
    clkiln_kernel *kernel = kernel_of("kernel void k(global uchar *a, ulong n) {\n"
                                      "    size_t i = get_global_id(0);\n"
                                      "    if (i < n) a[i] += i % 251;\n"
                                      "}",
                                      NULL);
    clkiln_mat *all = array_of(CLKILN_U8C1, length, NULL), *end = slice_of(all, length - tail, tail);
    double total = 0;
    clkiln_mat_fill(queue, all, &(double){1}, 1, &err);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.at_least = {length}, CLKILN_ARGS(all, length)), &err);
    clkiln_reduce(queue,
                  CLKILN_REDUCE(.code = "a", CLKILN_OPERANDS(CLKILN_IN("a", all)),
                                CLKILN_TOTALS(CLKILN_TOTAL("sum", CLKILN_SUM, CLKILN_U8)), .to_host = &total),
                  &err);
    clkiln_scan(
        queue,
        CLKILN_SCAN(.summand = "a", .code = "s & 255",
                    CLKILN_OPERANDS(CLKILN_IN("a", all), CLKILN_PARTIAL("s", CLKILN_U32), CLKILN_OUT("y", &all, 0))),
        &err);
    clkiln_launch(queue, kernel, CLKILN_LAUNCH(.at_least = {tail}, CLKILN_ARGS(end, tail)), &err);
    const uint8_t *got = elements_of(end);
    uint64_t sum = 0;
    for (size_t i = 0, at = tail - length; i < length; i++, at++) {
        sum += 1 + i % 251;
        if (at < tail)
            ck_assert_uint_eq(got[at], (uint8_t)(sum + at % 251));
    }
    ck_assert_double_eq(total, (double)sum);
}
