/* Properties of the key, and the limits on a source. None of these compiles. */
#include "source/input.h"
#include "support/support.h"

#include <sys/resource.h>

enum {
    NAMES = 3,
    VALUES = 5,
    SWITCHES = 2,
    MEANINGS = 6 * 6 * 6 * 4 * 3 /* each name has a value or none; switches; the last -cl-std, or none */
};

static char *key_of(const char *text, const char *options)
{
    clkiln_program_source *source = clkiln_program_source_new(text, &err);
    clkiln_explanation *why = KEEP(clkiln_cache_explain(ctx, source, options, &err));
    clkiln_program_source_unref(source);
    assert_ok();
    return (char *)why->key;
}

static void open_without_cache(void)
{
    use_fake_driver();
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_OFF));
}

/* Spells a random meaning in a random way, and returns which it was. */
static unsigned random_options(char *text)
{
    static const char *const names[NAMES] = {"A", "AB", "B"}, *const values[VALUES] = {"1", "", "1 -D B=1", "11",
                                                                                       "B=1"};
    static const char *const switches[SWITCHES] = {"-cl-mad-enable", "-w"}, *const gaps[] = {" ", "  ", "\t", "\n"};
    unsigned value_of[NAMES] = {0}, switched = 0, standard = random_below(3);
    text += sprintf(text, "%s", standard == 1 ? "-cl-std=CL1.2" : standard == 2 ? "-cl-std=CL1.1" : "");
    for (uint32_t count = random_below(9); count > 0; count--) {
        unsigned name = random_below(NAMES), value = random_below(VALUES), kind = random_below(8);
        const char *gap = gaps[random_below(COUNT(gaps))], *space = random_below(2) ? " " : "";
        if (kind == 0) {
            text += sprintf(text, "%s-I%sfolder%u", gap, space, value);
        } else if (kind == 1) {
            switched |= 1U << value % SWITCHES;
            text += sprintf(text, "%s%s", gap, switches[value % SWITCHES]);
        } else {
            value_of[name] = value + 1;
            text += value == 0 && random_below(2) ? sprintf(text, "%s-D%s%s", gap, space, names[name])
                    : random_below(2) ? sprintf(text, "%s-D%s%s=\"%s\"", gap, space, names[name], values[value])
                                      : sprintf(text, "%s-D%s'%s=%s'", gap, space, names[name], values[value]);
        }
    }
    return (((value_of[0] * 6 + value_of[1]) * 6 + value_of[2]) * 4 + switched) * 3 + standard;
}

TEST(options_have_one_key_exactly_when_they_mean_the_same, "")
{
    open_without_cache();
    static const char *keys[MEANINGS];
    size_t repeats = 0, clashes = 0;
    for (int i = 0; i < 6000; i++) {
        char text[1024];
        unsigned meaning = random_options(text);
        const char *key = key_of("", text);
        if (keys[meaning])
            ck_assert_msg(strcmp(key, keys[meaning]) == 0, "a second key for %s", text);
        repeats += keys[meaning] != NULL;
        keys[meaning] = key;
    }
    for (size_t a = 0; a < MEANINGS; a++)
        for (size_t b = 0; keys[a] && b < a; b++)
            clashes += keys[b] && strcmp(keys[a], keys[b]) == 0;
    ck_assert_uint_eq(clashes, 0);
    ck_assert_uint_gt(repeats, 3000);
}

TEST(orders_that_change_meaning_keep_their_keys, "")
{
    open_without_cache();
    ck_assert_str_ne(key_of("", "-D A=1 -D A=2"), key_of("", "-D A=2 -D A=1"));
    ck_assert_str_ne(key_of("", "-D A -U A"), key_of("", "-U A -D A"));
    ck_assert_str_ne(key_of("", "-cl-std=CL1.1 -cl-std=CL1.2"), key_of("", "-cl-std=CL1.2 -cl-std=CL1.1"));
    ck_assert_str_ne(key_of("", "-D F(x)=1"), key_of("", "-D F=1"));
}

/* Four headers, each with a letter and one include. Only what the first reaches means anything. */
TEST(sources_have_one_key_exactly_when_they_reach_the_same_text, "")
{
    open_without_cache();
    const char *keys[400], *meanings[COUNT(keys)];
    size_t equal_pairs = 0;
    for (size_t i = 0; i < COUNT(keys); i++) {
        unsigned letters[4], targets[4];
        for (unsigned h = 0; h < 4; h++) {
            letters[h] = random_below(2);
            targets[h] = random_below(5);
            const char *end = random_below(2) ? "\r\n" : "\n";
            write_file(text_of("tree%zu/%u.h", i, h),
                       text_of("%s#pragma once%s#include \"%u.h\"%sint %c;%s", random_below(2) ? "\xef\xbb\xbf" : "",
                               end, targets[h], end, 'a' + letters[h], random_below(2) ? end : ""));
        }
        meanings[i] = "";
        for (unsigned h = 0, seen = 0; h < 4 && !(seen >> h & 1); seen |= 1U << h, h = targets[h])
            meanings[i] = text_of("%s%u%u", meanings[i], letters[h], targets[h]);
        keys[i] = key_of("#include <0.h>", text_of("-I tree%zu", i));
        for (size_t j = 0; j < i; j++) {
            bool same = strcmp(meanings[i], meanings[j]) == 0;
            equal_pairs += same;
            if (same != (strcmp(keys[i], keys[j]) == 0))
                ck_abort_msg("trees %zu and %zu: %s and %s", i, j, meanings[i], meanings[j]);
        }
    }
    ck_assert_uint_gt(equal_pairs, 1000);
}

/* The size of what the driver would be given, or 0 if that takes a staging folder. */
static size_t input_size(const char *text)
{
    kiln_unit *unit = NULL;
    kiln_input input;
    kiln_unit_new(KEEP(clkiln_program_source_new(text, &err)), "-I .", &unit, &err);
    assert_ok();
    ck_assert(!unit->uncacheable_reason);
    kiln_input_make(unit, &input, &err);
    size_t size = input.folder ? 0 : input.text.size;
    const char *folder = text_of("%s", input.folder ? input.folder : "absent");
    kiln_input_free(&input);
    kiln_unit_unref(unit);
    ck_assert_int_ne(access(folder, F_OK), 0);
    return size;
}

/* Each header includes the next twice, so without its guard the text would double at each level. */
static void write_ladder(int levels, const char *format)
{
    for (int i = 0; i < levels; i++)
        write_file(text_of("%d.h", i), text_of(format, i, i + 1));
    write_file(text_of("%d.h", levels), "");
}

TEST(guarded_headers_cost_linear_space, "")
{
    write_ladder(150, "#ifndef H%1$d\n#define H%1$d\n#include \"%2$d.h\"\n#include \"%2$d.h\"\n#endif\n");
    size_t size = input_size("#include \"0.h\"");
    ck_assert(size > 0 && size < (size_t)150 * 200);
    write_ladder(150, "#pragma once\n// %1$d\n#include \"%2$d.h\"\n#ifdef X\n#include \"%2$d.h\"\n#endif\n");
    size = input_size("#include \"0.h\"");
    ck_assert(size > 0 && size < (size_t)150 * 250);
}

TEST(guarded_headers_under_conditions_are_staged_and_still_cached, "")
{
    write_ladder(60, "#pragma once\n#ifndef X\n#include \"%2$d.h\"\n#endif\n#ifndef Y\n#include "
                     "\"%2$d.h\"\n#endif\nenum { E%1$d = %1$d };\n");
    ck_assert_uint_eq(input_size("#include \"0.h\""), 0);
    for (int warm = 0; warm < 2; warm++) {
        open_context(NULL);
        ck_assert_int_eq(result_of(program_of("#include \"0.h\"\n" RESULT_KERNEL " { *out = E59; }", "-I .")), 59);
        ck_assert_uint_eq(COUNTED(DISK_HITS), warm);
    }
}

TEST(limits_are_refused_under_a_memory_cap, "plain")
{
    open_without_cache();
    ck_assert_int_eq(setrlimit(RLIMIT_DATA, &(struct rlimit){192 << 20, 192 << 20}), 0);
    write_file("huge.h", "");
    ck_assert_int_eq(truncate("huge.h", (off_t)10 << 30), 0);
    program_of_file("huge.h", NULL);
    assert_error(CLKILN_ERROR_LIMIT, "huge.h", "64 MiB");
    program_of("#include <huge.h>", "-I .");
    assert_error(CLKILN_ERROR_LIMIT, "huge.h", "64 MiB");
    program_of_file("/dev/zero", NULL);
    assert_error(CLKILN_ERROR_LIMIT, "64 MiB");

    write_ladder(CLKILN_MAX_INCLUDE_DEPTH - 1, "// %1$d\n#include \"%2$d.h\"\n");
    ck_assert(program_of("#include <0.h>", "-I ."));
    write_ladder(CLKILN_MAX_INCLUDE_DEPTH, "// %1$d\n#include \"%2$d.h\"\n");
    program_of("#include <0.h>", "-I .");
    assert_error(CLKILN_ERROR_LIMIT, "200 deep");
    write_file("self.h", "#include \"self.h\"\n");
    program_of("#include <self.h>", "-I .");
    assert_error(CLKILN_ERROR_LIMIT, "self.h", "guard");
    write_ladder(50, "// %1$d\n#include \"%2$d.h\"\n#include \"%2$d.h\"\n");
    program_of("#include <0.h>", "-I .");
    assert_error(CLKILN_ERROR_LIMIT, "64 MiB");

    program_of("", text_of("-D A=%0*d", (int)CLKILN_MAX_OPTIONS_BYTES, 0));
    assert_error(CLKILN_ERROR_LIMIT, "1 MiB");
}
