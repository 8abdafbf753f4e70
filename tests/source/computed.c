/* Includes whose names are computed, and sources that only the driver can cache. */
#include "source/input.h"
#include "support/support.h"

#define VALUE_KERNEL RESULT_KERNEL " { *out = VALUE; }\n"
#define HELPERS "#define QUOTE(x) #x\n#define STR(x) QUOTE(x)\n#define JOIN(a, b) a##b\n#define CAT(a, b) JOIN(a, b)\n"

static clkiln_explanation *explain(const char *text, const char *options)
{
    return KEEP(clkiln_cache_explain(ctx, KEEP(clkiln_program_source_new(text, &err)), options, &err));
}

static void write_value(const char *path, const char *name, int value)
{
    write_file(path, text_of("#define %s %d\n", name, value));
}

/* Each includes the header of its own name in the folder inc. They are compiled as one source. */
static const struct {
    const char *header, *text;
} forms[] = {
    {"plain.h", "#include QUOTE(plain.h)"},
    {"sub/absolute.h", "#include STR(ROOT/sub/absolute.h)"},
    {"v2.h", "#include STR(CAT(v, VERSION).h)"},
    {"sub/angle.h", "#define ANGLE(d, n) <d/n.h>\n#include ANGLE(sub, angle)"},
    {"two words.h", "#define WORDS words\n#include STR( two   WORDS.h )"},
    {"later.h", "#define LATER STR(ROOT/later.h)\n# /* a\nb */ include \\\n LATER"},
    {"driver.h", "#ifdef __OPENCL_VERSION__\n#define D driver\n#else\n#define D decoy\n#endif\n#include STR(D.h)"},
    {"else.h", "#if FLT_DIG > 99\n#define E \"decoy.h\"\n#else\n#define E \"else.h\"\n#endif\n#include E"},
    {"first.h", "#define X first\n#include STR(X.h)"},
    {"second.h", "#undef X\n#define X second\n#include STR(X.h)"},
    {"X.h", "#undef X\n#include STR(X.h)"},
    {"option.h", "#ifdef __NEVER__\n#undef O\n#define O decoy\n#endif\n#include STR(O.h)"},
    {"told.h", "#include QUOTE(tells.h)\n#include STR(TOLD.h)"},
    {"dead.h", "#ifdef __NEVER__\n#include STR(absent.h)\n#include CAT(\n#endif\n#include \"dead.h\""},
};

/* The second run has a header that includes itself, so its files are staged. */
TEST_CASES(computed_includes_are_cached_and_any_edit_misses, "oclgrind", 2)
{
    const char *text = _i ? HELPERS "#include \"again.h\"\n" : HELPERS, *sum = "0";
    for (size_t i = 0; i < COUNT(forms); i++) {
        text = text_of("%s%s\n", text, forms[i].text);
        sum = text_of("%s + V%zu", sum, i);
        write_value(text_of("inc/%s", forms[i].header), text_of("V%zu", i), 1 << i);
    }
    text = text_of("%s#define VALUE %s\n" VALUE_KERNEL, text, sum);
    write_file("inc/again.h", "#ifndef PASS\n#define PASS 2\n#include \"again.h\"\n#endif\n");
    write_file("inc/tells.h", "#define TOLD told\n");
    write_file("inc/decoy.h", "#error the wrong header\n");
    const char *options = text_of("-I early -I inc -D ROOT=%s/inc -D VERSION=2 -D O=option", KEEP(getcwd(NULL, 0)));
    const int all = (1 << COUNT(forms)) - 1;

    /* __has_include hands the files to the driver's own preprocessor, which is the reference. */
    ck_assert_int_eq(result_of(program_of(text_of("%s#if __has_include(<x>)\n#endif\n", text), options)), all);
    for (int warm = 0; warm < 2; warm++) {
        open_context(NULL);
        ck_assert_int_eq(result_of(program_of(text, options)), all);
        ck_assert_uint_eq(COUNTED(DISK_HITS), warm);
    }
    clkiln_program_source *bundle =
        KEEP(clkiln_program_source_bundle(KEEP(clkiln_program_source_new(text, &err)), options, &err));
    ck_assert(KEEP(clkiln_cache_explain(ctx, bundle, options + strlen("-I early -I inc"), &err))->hit);

    for (size_t i = 0; i < COUNT(forms); i++) {
        const char *path = text_of("inc/%s", forms[i].header);
        write_value(path, text_of("V%zu", i), 0);
        assert_contains(explain(text, options)->reason, text_of("%s is new or has changed", forms[i].header));
        write_value(path, text_of("V%zu", i), 1 << i);
        ck_assert(explain(text, options)->hit);
    }
    write_value("early/plain.h", "V0", 0);
    ck_assert_int_eq(result_of(program_of(text, options)), all - 1);
}

TEST(the_drivers_own_macro_in_a_name_is_left_to_the_compiler, "")
{
    const char *text = HELPERS "#include STR(CAT(digits, FLT_DIG).h)\n" VALUE_KERNEL;
    write_value("digitsFLT_DIG.h", "VALUE", -1);
    open_context(NULL);
    for (int value = 1; value < 3; value++) {
        write_value("digits6.h", "VALUE", value);
        clkiln_program *program = program_of(text, "-I .");
        ck_assert_int_eq(result_of(program), value);
        assert_contains(clkiln_program_uncached_reason(program), "only the compiler can tell");
    }
    ck_assert_uint_eq(COUNTED(STORES), 0);
}

TEST(a_missing_computed_header_is_named_and_is_found_once_it_exists, "")
{
    const char *text = HELPERS "#include STR(DIR/value.h)\n" VALUE_KERNEL;
    program_of(text, "-I . -D DIR=inc");
    assert_error(CLKILN_ERROR_BUILD, "<source>:5:", "inc/value.h");
    clkiln_precompile(
        ctx, CLKILN_PRECOMPILE(.source = KEEP(clkiln_program_source_new(text, &err)), .options = "-I . -D DIR=inc"),
        &err);
    assert_error(CLKILN_ERROR_BUILD, "<source>:5:", "did not find \"inc/value.h\"");
    write_value("inc/value.h", "VALUE", 3);
    clkiln_program *program = program_of(text, "-I . -D DIR=inc");
    ck_assert(result_of(program) == 3 && !clkiln_program_uncached_reason(program));
}

static kiln_unit *unit_of(const char *text)
{
    kiln_unit *unit = NULL;
    kiln_unit_new(KEEP(clkiln_program_source_new(text, &err)), "-I .", &unit, &err);
    assert_ok();
    return keep_until_end(unit, (void (*)(void))kiln_unit_unref);
}

TEST(names_with_too_many_possibilities_or_without_bound_are_uncacheable, "")
{
    const char *choices = HELPERS, *words = "", *nested = "x";
    for (int i = 0; i < 40; i++) {
        choices = text_of("%s#define M%d a\n", choices, i);
        words = text_of("%s/M%d", words, i);
        nested = text_of("STR(%s)", nested);
    }
    ck_assert(unit_of(text_of("%s#include STR(%s)\n", choices, words))->uncacheable_reason);
    ck_assert(unit_of(text_of(HELPERS "#include %s\n", nested))->uncacheable_reason);
    write_file("a.h", "");
    ck_assert(!unit_of(HELPERS "#include STR(a.h)\n")->uncacheable_reason);
    ck_assert(unit_of(HELPERS "#pragma pop_macro(\"a\")\n#include STR(a.h)\n")->uncacheable_reason);
}

static const char *folder_for(const kiln_unit *unit, kiln_input *input)
{
    kiln_input_make(unit, input, &err);
    assert_ok();
    return text_of("%s", input->folder);
}

TEST(a_staging_folder_keeps_its_name_unless_that_is_taken, "")
{
    setenv("TMPDIR", KEEP(getcwd(NULL, 0)), 1);
    const kiln_unit *unit = unit_of("constant char d[] = __DATE__;");
    kiln_input first, second;
    const char *name = folder_for(unit, &first);
    ck_assert_str_ne(folder_for(unit, &second), name);
    kiln_input_free(&first);
    kiln_input_free(&second);
    ck_assert_uint_eq(count_files("clkiln-*"), 0);

    /* What a killed process left is cleared, and a folder that others can write to is passed over. */
    write_file(text_of("%s/old.h", name), "");
    for (int is_private = 0; is_private < 2; is_private++) {
        chmod(name, is_private ? 0700 : 0777);
        ck_assert_int_eq(strcmp(folder_for(unit, &first), name) == 0, is_private);
        ck_assert_uint_eq(count_files("clkiln-*/old.h"), !is_private);
        kiln_input_free(&first);
    }
}

static void run_uncacheable(int step)
{
    setenv("POCL_CACHE_DIR", text_of("%s/pocl", KEEP(getcwd(NULL, 0))), 1);
    write_value("inc/hidden6.h", "VALUE", step / 2);
    clkiln_program *program = program_of(
        HELPERS "#if __has_include(<x>)\n#endif\n#include STR(CAT(hidden, FLT_DIG).h)\n" VALUE_KERNEL, "-I inc");
    ck_assert_int_eq(result_of(program), step / 2);
    if (driver_is(POCL))
        ck_assert_uint_eq(count_files("pocl/*/*/program.bc"), 1 + step / 2);
}

TEST(an_uncacheable_source_gets_the_drivers_cache_and_is_never_stale_there, "")
{
    for (int step = 0; step < 3; step++)
        ck_assert_int_eq(wait_for(start_process(run_uncacheable, step)), 0);
}
