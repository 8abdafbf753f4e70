/* Entries that clkiln 0.1.0 wrote, in tests/data/cache-0.1.0. They are from the fake driver, so that their keys are the
 * same on every machine. */
#include "support/support.h"

#include <glob.h>

#define KERNEL RESULT_KERNEL " {}\n"

typedef struct sample {
    const char *name, *text, *options;
    const char *platform, *variable, *value; /* each may be NULL */
} sample;

static const sample right[] = {
    {.name = "plain", .text = KERNEL, .options = "-D B=2 -DA -U C -cl-mad-enable -cl-std=CL1.2"},
    {.name = "headers",
     .text = "#include <outer.h>\n#ifdef X\n#include <absent.h>\n#endif\n" KERNEL,
     .options = "-I inc"},
    {.name = "typedef", .text = "typedef int word;\nkernel void j(word a) {}\n#define other float\n" KERNEL},
    {.name = "builtin-headers", .text = "#include <clkiln/mat.clh>\n" KERNEL},
    {.name = "macro-header",
     .text = "#include H\n#define v 1\n#define h(x) x\n" KERNEL,
     .options = "-I inc -D H=<v.h>"},
    {.name = "default-header",
     .text = "#ifndef H\n#define H \"v.h\"\n#endif\n#include H\n" KERNEL,
     .options = "-I inc -D v=1"},
    {"extra-flags", "#include <v.h>\n" KERNEL, "-I inc -D A=1 -D B=2", POCL, "POCL_EXTRA_BUILD_FLAGS",
     "-g -DA=1 -DC -Ix"},
    {"small-groups", KERNEL, NULL, POCL, "POCL_MAX_WORK_GROUP_SIZE", "16"},
    {"rusticl", KERNEL, NULL, RUSTICL, "RUSTICL_FEATURES", "fp64"},
    {"intel", KERNEL, NULL, INTEL, "IGC_EnableDPEmulation", "1"},
    {"amd", KERNEL, NULL, "AMD Accelerated Parallel Processing", "HSA_OVERRIDE_GFX_VERSION", "10.3.0"},
};

static const sample wrong[] = {
    {.name = "no-binary", .text = KERNEL},
    {.name = "refused-twice", .text = KERNEL},
    {.name = "unexpanded-name", .text = "#include H\n" KERNEL, .options = "-I inc -D H=<outer.h> -D outer=v"},
    {"extra-header", "#ifndef H\n#define H <outer.h>\n#endif\n#include H\n" KERNEL, "-I inc", POCL,
     "POCL_EXTRA_BUILD_FLAGS", "-DH=<v.h>"},
    {"extra-overridden", KERNEL, "-D A=1", POCL, "POCL_EXTRA_BUILD_FLAGS", "-DA=2"},
    {.name = "shadowed-type", .text = "typedef int word;\nkernel void k(word a) {}\n#define word float\n"},
    {.name = "fast-math", .text = KERNEL, .platform = INTEL}, /* written under CL_CONFIG_USE_FAST_RELAXED_MATH */
};

static fake_state *set_scene(const sample *s)
{
    write_file("inc/outer.h", "#ifndef OUTER_H\n#define OUTER_H\n#include \"v.h\"\n#endif\n");
    write_file("inc/v.h", "#pragma once\n");
    setenv("FAKE_CL_DEVICES", "cpu", 1);
    if (s->platform)
        setenv("FAKE_CL_PLATFORM", s->platform, 1);
    fake_state *fake = use_fake_driver();
    if (s->variable)
        setenv(s->variable, s->value, 1);
    fake->passes_over_error = true;
    return fake;
}

/* A sample's file is NAME.KEY.entry. */
static void install(const sample *s)
{
    glob_t found;
    ck_assert_int_eq(glob(source_path(text_of("tests/data/cache-0.1.0/%s.*.entry", s->name)), 0, NULL, &found), 0);
    size_t size;
    const char *bytes = read_file(found.gl_pathv[0], &size);
    write_bytes(text_of("cache/%s", strchr(strrchr(found.gl_pathv[0], '/'), '.') + 1), bytes, size);
    globfree(&found);
    clkiln_cache_totals totals;
    clkiln_cache_verify(NULL, NULL, NULL, &totals, &err);
    ck_assert(totals.kept == 1 && totals.damaged == 0);
}

TEST_CASES(a_right_entry_of_0_1_0_keeps_its_key_and_loads, "", COUNT(right))
{
    const sample *s = &right[_i];
    fake_state *fake = set_scene(s);
    install(s);
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_FAIL_ON_MISS));
    result_of(program_of(s->text, s->options));
    open_context(CLKILN_CONTEXT(.binary_path = "own", .system_path = "cache"));
    result_of(program_of(s->text, s->options));
    ck_assert(fake->loads == 2 && fake->compiles == 0 && fake->damaged_binaries == 0);
    /* In a cache that can be written, those of Intel's and AMD's drivers are compiled once more. */
    open_context(NULL);
    program_of(s->text, s->options);
    ck_assert_uint_eq(COUNTED(COMPILES), strcmp(s->name, "intel") == 0 || strcmp(s->name, "amd") == 0);
}

TEST_CASES(a_wrong_entry_of_0_1_0_is_compiled_again_once, "", COUNT(wrong))
{
    const sample *s = &wrong[_i];
    set_scene(s);
    install(s);
    for (int run = 0; run < 2; run++) {
        open_context(NULL);
        clkiln_program_source *source = KEEP(clkiln_program_source_new(s->text, &err));
        ck_assert_int_eq(KEEP(clkiln_cache_explain(ctx, source, s->options, &err))->hit, run == 1);
        ck_assert_int_eq(clkiln_program_origin(program_of(s->text, s->options)),
                         run ? CLKILN_ORIGIN_DISK : CLKILN_ORIGIN_COMPILER);
    }
}

TEST(precompiling_replaces_an_entry_of_0_1_0_that_has_no_binary, "")
{
    set_scene(&wrong[0]);
    install(&wrong[0]);
    open_context(NULL);
    clkiln_program_source *source = KEEP(clkiln_program_source_new(KERNEL, &err));
    ck_assert(!KEEP(clkiln_precompile(ctx, CLKILN_PRECOMPILE(.source = source, .check = true), &err))->complete);
    ck_assert_int_eq(KEEP(clkiln_precompile(ctx, CLKILN_PRECOMPILE(.source = source), &err))->code,
                     CLKILN_CODE_PORTABLE);
}

TEST(a_work_group_limit_that_0_1_0_stored_does_not_bind, "")
{
    const sample s = {.name = "small-groups", .text = KERNEL, .platform = POCL};
    fake_state *fake = set_scene(&s);
    install(&s);
    open_context(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_FAIL_ON_MISS));
    clkiln_mat *out = matrix(1, 1, CLKILN_S32C1, NULL);
    clkiln_launch(queue, kernel_of(KERNEL, NULL),
                  CLKILN_LAUNCH(.global = {64}, .local = {64}, CLKILN_ARGS(clkiln_arg_mat(out, CLKILN_PTR_ONLY))),
                  &err);
    assert_ok();
    ck_assert_uint_eq(fake->local[0], 64);
}
