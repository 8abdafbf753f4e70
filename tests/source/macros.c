/* Headers that macros name, and the macros and folders that a driver takes from the environment. */
#include "source/unit.h"
#include "support/support.h"

#define VALUE_KERNEL RESULT_KERNEL " { *out = VALUE; }\n"

/* In each, the compiler reads this header of the folder inc. NULL means that clkiln leaves the choice to it. */
static const struct {
    const char *text, *options, *header;
} names[] = {
    {"#include H\n", "-D H=<B.h> -D B=fast", "fast.h"},
    {"#include H\n", "-D H=<D/B.h> -D D=sub -D B=C -D C=fast", "sub/fast.h"},
    {"#include H\n", "-D H=<B> -D B=sub/fast.h", "sub/fast.h"},
    {"#include H\n", "-D H=<sub/B.h> -D B", "sub/1.h"},
    {"#include H\n", "-D H=<fast.h> -D fast=fast", "fast.h"},
    {"#include H\n", "-D H=<B.h> -D B(x)=fast", "B.h"},
    {"#include H\n", "-D H=<B.h> -U B", "B.h"},
    {"#include H\n", "-D H=<3d.h> -D d=x -D h=y", "3d.h"},
    {"#include H\n", "-D H=\\\"B.h\\\" -D B=fast", "B.h"},
    {"#include <B.h>\n", "-D B=fast", "B.h"},
    {"#define B fast\n#define H <B.h>\n#include H\n", "", "fast.h"},
    {"#ifndef B\n#define B fast\n#endif\n#include H\n", "-D H=<B.h>", "fast.h"},
    {"#ifndef B\n#define B slow\n#endif\n#include H\n", "-D H=<B.h> -D B=fast", "fast.h"},
    {"#include <sets.h>\n#include <sets.h>\n#include H\n", "-D H=<B.h>", "fast.h"},
    {"#include H\n#define B fast\n", "-D H=<B.h>", "B.h"},
    {"#include <once.h>\n#define B fast\n#include <once.h>\n", "-D H=<B.h>", "B.h"},
    {"#ifdef NEVER\n#define B fast\n#endif\n#include H\n", "-D H=<B.h>", "B.h"},
    {"#ifdef NEVER\n#include <sets.h>\n#endif\n#include H\n", "-D H=<B.h>", "B.h"},
    {"#ifdef NEVER\n#include <once.h>\n#endif\n#define B fast\n#include <once.h>\n", "-D H=<B.h>", "fast.h"},
    {"#include S\n#include H\n", "-D H=<B.h> -D S=<sets.h>", "fast.h"},
    {"#undef B\n#include H\n", "-D H=<B.h> -D B=fast", "B.h"},
    {"#include H\n", "-D H=<F(fast).h> -D F(x)=x", "fast.h"},
    {"#include H\n", "-D H=<sub/__LINE__>", NULL},
};

static void write_headers(void)
{
    static const char *const headers[] = {"B.h", "fast.h", "slow.h", "3d.h", "sub/fast.h", "sub/1.h", "sub/1"};
    for (size_t i = 0; i < COUNT(headers); i++)
        write_file(text_of("inc/%s", headers[i]), text_of("#define VALUE %zu\n", i));
    write_file("inc/sets.h", "#ifndef SETS_H\n#define SETS_H\n#define B fast\n#endif\n");
    write_file("inc/once.h", "#pragma once\n#include H\n");
}

/* The reference is the driver's own preprocessor: __has_include makes clkiln hand it the files as they are. */
TEST_CASES(macros_in_a_headers_name_are_expanded_as_the_compiler_does, "oclgrind", COUNT(names))
{
    write_headers();
    const char *text = text_of("%s" VALUE_KERNEL, names[_i].text), *options = text_of("-I inc %s", names[_i].options);
    clkiln_program *program = program_of(text, options);
    assert_ok();
    ck_assert_int_eq(clkiln_program_uncached_reason(program) == NULL, names[_i].header != NULL);
    if (!names[_i].header)
        return;
    clkiln_program *reference = program_of(text_of("%s#if __has_include(<B.h>)\n#endif\n", text), options);
    ck_assert(clkiln_program_uncached_reason(reference));
    ck_assert_int_eq(result_of(program), result_of(reference));

    write_file(text_of("inc/%s", names[_i].header), "#define VALUE 100\n");
    ck_assert(!KEEP(clkiln_cache_explain(ctx, KEEP(clkiln_program_source_new(text, &err)), options, &err))->hit);
}

TEST(an_edit_to_a_header_that_two_macros_name_takes_effect, "")
{
    for (int run = 0; run < 3; run++) {
        write_file("inc/fast.h", text_of("#define VALUE %d\n", run / 2));
        open_context(NULL);
        clkiln_program *program =
            program_of("#include HDR\n" VALUE_KERNEL, "-I inc -D HDR=<BACKEND.h> -D BACKEND=fast");
        ck_assert_int_eq(result_of(program), run / 2);
        ck_assert_uint_eq(COUNTED(DISK_HITS), run == 1);
    }
}

TEST(a_name_that_doubles_at_each_macro_is_not_expanded_for_ever, "")
{
    const char *options = "-D H=<M0>";
    for (int i = 0; i < 60; i++)
        options = text_of("%s -D M%d=M%d/M%d", options, i, i + 1, i + 1);
    kiln_unit *unit = NULL;
    kiln_unit_new(KEEP(clkiln_program_source_new("#include H\n", &err)), options, &unit, &err);
    ck_assert(unit && unit->uncacheable_reason);
    kiln_unit_unref(unit);
}

static void set_extra_options(const char *options)
{
    skip_unless(driver_is(POCL) || driver_is("Oclgrind"), "the driver takes no options from the environment");
    setenv("POCL_EXTRA_BUILD_FLAGS", options, 1);
    setenv("OCLGRIND_BUILD_OPTIONS", options, 1);
}

/* Each has VALUE come from theirs/v.h. */
static const struct {
    const char *text, *options, *extra;
    bool cached;
} extras[] = {
    {"#ifndef HDR\n#define HDR <default.h>\n#endif\n#include HDR\n", "-I ours -I theirs", "-DHDR=<v.h>", true},
    {"#include <v.h>\n", "-I ours", "-I theirs", true},
    {"#include <first.h>\n", "-I ours", "-Itheirs", true},
    {"#include HDR\n", "-I ours -D HDR=<default.h>", "-w -D HDR=<v.h> -Itheirs", true},
    {"#include HDR\n", "-I theirs -D HDR=<NAME.h>", "-DNAME=v", true},
    {"#if N == 2\n#include <v.h>\n#endif\n", "-I theirs -D N=1", "-DN=2", true},
    {"#ifndef HDR\n#define HDR <default.h>\n#endif\n#include HDR\n", "-I ours", "-DHDR=<v.h> -DA=\"1\" -Itheirs",
     false},
};

TEST_CASES(the_drivers_extra_options_count_as_the_driver_has_them, "oclgrind", COUNT(extras))
{
    set_extra_options(extras[_i].extra);
    write_file("ours/default.h", "#define VALUE -1\n");
    write_file("ours/first.h", "#include <v.h>\n");
    write_file("theirs/first.h", "#define VALUE -2\n");
    for (int run = 0; run < 3; run++) {
        write_file("theirs/v.h", text_of("#define VALUE %d\n", run / 2));
        open_context(NULL);
        clkiln_program *program = program_of(text_of("%s" VALUE_KERNEL, extras[_i].text), extras[_i].options);
        ck_assert_int_eq(result_of(program), run / 2);
        ck_assert_uint_eq(COUNTED(DISK_HITS), extras[_i].cached && run == 1);
    }
}

TEST_CASES(extra_options_that_cannot_be_followed_leave_a_program_uncached, "", 3)
{
    static const char *const extra[] = {"-include more.h", "-DA=\"never closed", "-DBUILT=__DATE__"};
    setenv("FAKE_CL_PLATFORM", "AMD Accelerated Parallel Processing", 1);
    setenv("AMD_OCL_BUILD_OPTIONS_APPEND", extra[_i], 1);
    use_fake_driver();
    ck_assert(clkiln_program_uncached_reason(program_of("", NULL)));
    ck_assert_uint_eq(COUNTED(STORES), 0);
}

TEST(a_missing_header_is_reported_with_the_folders_that_were_searched, "oclgrind")
{
    write_file("src/main.cl", "#include \"near.h\"\n#include <far.h>\n");
    program_of_file("src/main.cl", "-I inc -I \"my libs\"");
    ck_assert(!strstr(clkiln_error_message(err), "no options") && !strstr(clkiln_error_message(err), "with -I\n"));
    assert_error(CLKILN_ERROR_BUILD, "with -I inc -I \"my libs\" (",
                 "\"near.h\" file not found in 'src' or 'inc' or 'my libs'",
                 "\"far.h\" file not found in 'inc' or 'my libs'");
    /* The key is the same, so this failure is the remembered one. */
    program_of_file("src/main.cl", NULL);
    assert_error(CLKILN_ERROR_BUILD, "no options", "\"near.h\" file not found in 'src'; name its folder with -I",
                 "\"far.h\" file not found; name its folder with -I");
    ck_assert_uint_eq(COUNTED(COMPILES), 1);
}
