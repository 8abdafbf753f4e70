/* Includes, against a real compiler. */
#include "support/support.h"

#include <fcntl.h>
#include <locale.h>

#define VALUE_KERNEL RESULT_KERNEL " { *out = VALUE; }\n"

static int value_of_file(const char *path, const char *options, clkiln_origin origin)
{
    open_context(NULL);
    clkiln_program *program = program_of_file(path, options);
    assert_ok();
    ck_assert_int_eq(clkiln_program_origin(program), origin);
    return result_of(program);
}

TEST(a_deep_header_changes_with_the_same_size_and_time, "oclgrind")
{
    struct stat before;
    write_file("main.cl", "#include \"inc/outer.h\"\n" VALUE_KERNEL);
    write_file("inc/outer.h", "#include \"deep/inner.h\"\n");
    write_file("inc/deep/inner.h", "#define VALUE 1\n");
    stat("inc/deep/inner.h", &before);
    ck_assert_int_eq(value_of_file("main.cl", NULL, CLKILN_ORIGIN_COMPILER), 1);

    write_file("inc/deep/inner.h", "#define VALUE 2\n");
    utimensat(AT_FDCWD, "inc/deep/inner.h", (struct timespec[]){before.st_atim, before.st_mtim}, 0);
    ck_assert_int_eq(result_of(program_of_file("main.cl", NULL)), 2);

    write_file("inc/deep/inner.h", "#define VALUE 1\n");
    ck_assert_int_eq(value_of_file("main.cl", NULL, CLKILN_ORIGIN_DISK), 1);
}

TEST(a_header_may_have_a_tab_in_its_name, "")
{
    write_file("main.cl", "#include \"a\tb.h\"\n" VALUE_KERNEL);
    write_file("a\tb.h", "#define VALUE 7\n");
    ck_assert_int_eq(value_of_file("main.cl", NULL, CLKILN_ORIGIN_COMPILER), 7);
}

/* Each has VALUE come from value.h. */
static const struct {
    const char *main, *options;
    bool cached;
} routes[] = {
    {"#define NAME \"value.h\"\n#include NAME\n", "", true},
    {"#include NAME\n", "-D NAME=\\\"value.h\\\"", true},
    {"#ifndef NAME\n#define NAME \"absent.h\"\n#endif\n#include NAME\n", "-D NAME=<value.h> -I src", true},
    {"#ifdef EXTRA\n#include EXTRA\n#endif\n#include \"value.h\"\n", "", true},
    {"/* \n#include \"absent.h\"\n*/ // \\\n#include \"absent.h\"\n#include \"value.h\" /* a\nb */\n", "", true},
    {"#if 0\nit's prose\n#include COMPUTED(x)\n#include <absent.h>\n#else\n# /* */ inc\\\nlude \"value.h\"\n#endif\n",
     "", true},
    {"constant char s[] = \"/*\";\n%:include \"value.h\"\n", "", true},
    {"#ifdef NEVER\n#include \"once.h\"\n#endif\n#include \"once.h\"\n#include \"../src/once.h\"\n", "", true},
    {"#include \"a.h\"\n#include \"b.h\"\n", "", true},
    {"#include \"again.h\"\n", "", true},
    {"#include \"guarded.h\"\n#undef GUARDED\n#undef VALUE\n#include \"guarded.h\"\n", "", true},
    {"#include \"guarded.h\"\n#include \"twice.h\"\n", "-D GUARDED", true},
    {"#define TEXT(x) #x\n#include TEXT(value.h)\n#include <clkiln/mat.clh>\n", "", true},
    {"#ifdef NEVER\n#define NAME \"absent.h\"\n#else\n#define NAME <value.h>\n#endif\n#include NAME\n", "-I src", true},
    {"#if __has_include(\"value.h\")\n#include \"value.h\"\n#endif\n", "", false},
};

TEST_CASES(includes_are_as_the_compiler_has_them_and_never_stale, "oclgrind", COUNT(routes))
{
    write_file("src/main.cl", text_of("%s" VALUE_KERNEL, routes[_i].main));
    write_file("src/once.h", "#pragma once\n#include \"value.h\"\nvoid defined_once(void) {}\n");
    write_file("src/a.h", "#ifndef A_H\n#define A_H\n#include \"b.h\"\nvoid a(void) {}\n#endif\n");
    write_file("src/b.h",
               "#if !defined(B_H)\n#define B_H\n#include \"a.h\"\n#include \"value.h\"\nvoid b(void) {}\n#endif");
    write_file("src/again.h",
               "#ifndef PASS\n#define PASS 2\n#include \"again.h\"\n#else\n#include \"value.h\"\n#endif\n");
    write_file("src/guarded.h",
               "#ifndef GUARDED\n#define GUARDED\n#include \"value.h\"\n#include \"twice.h\"\n#endif\n");
    write_file("src/twice.h", "#pragma once\n#include \"value.h\"\n");
    write_file("src/value.h", "#define VALUE 1\n");
    if (routes[_i].cached)
        write_file("value.h", "#define VALUE -1\n");
    ck_assert_int_eq(value_of_file("src/main.cl", routes[_i].options, CLKILN_ORIGIN_COMPILER), 1);
    ck_assert_int_eq(strstr(warnings, "src/main.cl is not cached: ") == NULL, routes[_i].cached);
    ck_assert_int_eq(value_of_file("src/main.cl", routes[_i].options,
                                   routes[_i].cached ? CLKILN_ORIGIN_DISK : CLKILN_ORIGIN_COMPILER),
                     1);

    write_file("src/value.h", "#define VALUE 2\n");
    clkiln_program *edited = program_of_file("src/main.cl", routes[_i].options);
    ck_assert_int_eq(result_of(edited), 2);
    ck_assert_int_eq(clkiln_program_uncached_reason(edited) == NULL, routes[_i].cached);
}

TEST(the_working_folder_is_searched_only_if_named, "oclgrind")
{
    write_file("value.h", "#define VALUE 5\n");
    program_of("#include \"value.h\"\n" VALUE_KERNEL, NULL);
    assert_error(CLKILN_ERROR_BUILD, "<source>:1:", "\"value.h\" file not found", "-I");
    ck_assert_int_eq(result_of(program_of("#include \"value.h\"\n" VALUE_KERNEL, "-I.")), 5);
}

TEST(a_header_that_comes_to_shadow_another_takes_effect, "")
{
    write_file("main.cl", "#include <value.h>\n" VALUE_KERNEL);
    write_file("second/value.h", "#define VALUE 2\n");
    ck_assert_int_eq(value_of_file("main.cl", "-I first -I second", CLKILN_ORIGIN_COMPILER), 2);
    write_file("first/value.h", "#define VALUE 1\n");
    ck_assert_int_eq(value_of_file("main.cl", "-I first -I second", CLKILN_ORIGIN_COMPILER), 1);
    ck_assert_int_eq(value_of_file("main.cl", "-I second -I first", CLKILN_ORIGIN_DISK), 2);
}

TEST(folders_may_have_any_name, "oclgrind")
{
    static const char *const names[] = {"with space", "o'neil", "a -g b",     "-g",
                                        "été",        "日本語", "say \"hi\"", "back\\slash"};
    setenv("LC_ALL", "C", 1);
    setlocale(LC_ALL, "");
    for (size_t i = 0; i < COUNT(names); i++) {
        clkiln_options *options = clkiln_options_new(&err);
        clkiln_options_include(options, text_of("%s/inc", names[i]), &err);
        char *text = text_of("%s", clkiln_options_text(options)), *main = text_of("%s/main.cl", names[i]);
        clkiln_options_unref(options);
        write_file(main, "#include <value.h>\n" VALUE_KERNEL);
        write_file(text_of("%s/inc/value.h", names[i]), text_of("#define VALUE %zu\n", i));
        ck_assert_int_eq(value_of_file(main, text, CLKILN_ORIGIN_COMPILER), i);
        ck_assert_int_eq(value_of_file(main, text, CLKILN_ORIGIN_DISK), i);

        write_file(main, "#if __has_include(<value.h>)\n#include <value.h>\n#endif\n" VALUE_KERNEL);
        ck_assert_int_eq(value_of_file(main, text, CLKILN_ORIGIN_COMPILER), i);
    }
    ck_assert_int_eq(result_of(program_of("#include <value.h>\n" VALUE_KERNEL, "-Io'neil/inc")), 1);
    ck_assert_int_eq(result_of(program_of("#include <value.h>\n" VALUE_KERNEL, "-I 'with space/inc'")), 0);
}

TEST(marks_and_line_endings_make_no_difference, "oclgrind")
{
    write_file("plain/value.h", "#define BASE \\\n 100\n");
    write_file("plain/main.cl", "#include \"value.h\"\n#define TWICE(x) \\\n (2 * (x))\n" RESULT_KERNEL
                                "\n{ *out = TWICE(BASE) + __LINE__; }\n");
    write_file("saved/value.h", "\xef\xbb\xbf#define BASE \\\r 100");
    write_file("saved/main.cl",
               "\xef\xbb\xbf#include \"value.h\"\r\n#define TWICE(x) \\\r\n (2 * (x))\r\n" RESULT_KERNEL
               "\r\n{ *out = TWICE(BASE) + __LINE__; }");
    ck_assert_int_eq(value_of_file("saved/main.cl", NULL, CLKILN_ORIGIN_COMPILER), 205);
    ck_assert_int_eq(value_of_file("plain/main.cl", NULL, CLKILN_ORIGIN_DISK), 205);
}

TEST(files_that_cannot_be_compiled_are_named_with_the_cause, "")
{
    write_bytes("wide.h", "\xff\xfek\0e\0r\0", 8);
    clkiln_program_source_new_file("wide.h", &err);
    assert_error(CLKILN_ERROR_INVALID, "wide.h is UTF-16");
    program_of("#include \"wide.h\"\n", "-I .");
    assert_error(CLKILN_ERROR_BUILD, "wide.h", "UTF-16");
    write_file("open.h", "#ifdef X\n");
    program_of("#include \"open.h\"\n#endif\n", "-I .");
    assert_error(CLKILN_ERROR_BUILD, "open.h", "no #endif");
    write_file("comment.h", "/* never closed\n");
    program_of("#include \"comment.h\"\n/* */", "-I .");
    assert_error(CLKILN_ERROR_BUILD, "comment.h", "ends inside a comment");
    clkiln_program_source_new_file("absent.cl", &err);
    assert_error(CLKILN_ERROR_IO, "absent.cl", "No such file");
}

static const char *const preludes[] = {
    "",
    "#ifdef NEVER\n#include \"other.h\"\n#include \"other.h\"\n#endif\n",
    "#include \"again.h\"\n",                                                          /* staged */
    "#define S(x) #x\n#ifdef NEVER\n#define N other.h\n#endif\n#include S(other.h)\n", /* computed */
    "#if __has_include(\"other.h\")\n#endif\n",                                        /* left to the compiler */
};

TEST_CASES(an_error_names_the_users_file_and_line, "oclgrind", COUNT(preludes))
{
    write_file("my src/other.h", "\n\n\n");
    write_file("my src/again.h", "#ifndef PASS\n#define PASS 2\n#include \"again.h\"\n#endif\n");
    write_file("my src/outer.h", text_of("%s#include <nested/bad.h>\n", preludes[_i]));
    write_file("é inc/nested/bad.h",
               "#pragma once\n#ifdef NEVER\n#include \"absent.h\"\n#endif\n/*\n*/\nint f(void) { return typo; }\n");
    write_file("my src/main.cl", "#include \"outer.h\"\n\nint g(void) { return slip; }\n");
    program_of_file("my src/main.cl", "-I \"é inc\" -D A=1");
    assert_contains(clkiln_error_build_log(err), "é inc/nested/bad.h:7:");
    ck_assert_str_eq(clkiln_error_driver_name(err), "CL_BUILD_PROGRAM_FAILURE");
    ck_assert_int_eq(clkiln_error_driver_code(err), CL_BUILD_PROGRAM_FAILURE);
    assert_error(CLKILN_ERROR_BUILD, "é inc/nested/bad.h:7:", "typo", "my src/main.cl:3:", "slip", "-D A=1");
}

TEST(a_warning_is_readable_cold_warm_moved_and_uncached, "oclgrind")
{
    static const char *const folders[] = {"a", "a", "b", "b"};
    skip_unless(!driver_is(RUSTICL), "Rusticl gives no log for a build that succeeds");
    for (size_t i = 0; i < COUNT(folders); i++) {
        write_file(text_of("%s/main.cl", folders[i]), "#include \"w.h\"\n" RESULT_KERNEL " {}\n");
        write_file(text_of("%s/w.h", folders[i]), "\n#warning mind the gap\n");
        open_context(CLKILN_CONTEXT(.cache_mode = i == 3 ? CLKILN_CACHE_OFF : CLKILN_CACHE_ON));
        clkiln_program *program = program_of_file(text_of("%s/main.cl", folders[i]), NULL);
        ck_assert_int_eq(clkiln_program_origin(program), i % 3 ? CLKILN_ORIGIN_DISK : CLKILN_ORIGIN_COMPILER);
        assert_contains(clkiln_program_log(program), text_of("%s/w.h:2:", folders[i]));
        assert_contains(clkiln_program_log(program), "mind the gap");
    }
    ck_assert_str_eq(clkiln_program_log(program_of(RESULT_KERNEL " {}", NULL)), "");
}

TEST(pieces_and_headers_come_from_memory, "oclgrind")
{
    const clkiln_text pieces[] = {{.text = "#include \"lib/a.h\"\n#if 1"},
                                  {.name = "second.cl", .text = VALUE_KERNEL "#endif\n#warning here"}};
    const clkiln_text headers[] = {
        {.name = "lib/a.h", .text = "#include \"b.h\"\n#include <c.h>"},
        {.name = "./lib/b.h", .text = "#pragma once\nenum { VALUE = 7 }; and more", .size = 32},
        {.name = "c.h", .same_as = "lib/b.h"}};
    open_context(NULL);
    clkiln_program_source *source = KEEP(clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces = pieces, .piece_count = 2, .headers = headers, .header_count = 3), &err));
    clkiln_program *program = KEEP(clkiln_program_new(ctx, source, NULL, &err));
    ck_assert_int_eq(result_of(program), 7);
    skip_unless(!driver_is(RUSTICL), "Rusticl gives no log for a build that succeeds");
    assert_contains(clkiln_program_log(program), "second.cl:3:");
}

TEST(a_bundle_needs_no_file_and_shares_the_entry, "")
{
    write_file("src/main.cl", "#include \"../common/a.h\"\n#include <b.h>\n#include <clkiln/mat.clh>\n" VALUE_KERNEL);
    write_file("common/a.h", "#include \"sub/b.h\"\n");
    write_file("common/sub/b.h", "#pragma once\nenum { VALUE = 9 };\n");
    ck_assert_int_eq(value_of_file("src/main.cl", "-I common/sub", CLKILN_ORIGIN_COMPILER), 9);
    open_context(NULL);
    clkiln_program_source *bundle = KEEP(
        clkiln_program_source_bundle(KEEP(clkiln_program_source_new_file("src/main.cl", &err)), "-I common/sub", &err));
    ck_assert_int_eq(rename("common", "gone"), 0);
    ck_assert_int_eq(clkiln_program_origin(KEEP(clkiln_program_new(ctx, bundle, NULL, &err))), CLKILN_ORIGIN_DISK);

    write_file("src/two.cl", "#include \"x.h\"\n#include <x.h>\n");
    write_file("src/x.h", "int one;");
    write_file("other/x.h", "int two;");
    clkiln_program_source_bundle(KEEP(clkiln_program_source_new_file("src/two.cl", &err)), "-I other", &err);
    assert_error(CLKILN_ERROR_INVALID, "different headers", "other/x.h");
}
