/* clkiln embed */
#include "cli/flags.h"
#include "cli/paths.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BANNER "/* Made by `clkiln embed`. Edit the kernel files instead. */\n"

enum {
    KEY_HEADER = 0x100,
    KEY_DEPFILE,
    KEY_PREFIX,
    BYTES_A_LINE = 24
};

typedef struct flags {
    cli_context_flags context;
    clkiln_options *options;
    const char *code_path, *header_path, *depfile_path, *prefix;
    const char **files;
    size_t file_count;
} flags;

static error_t parse(int key, char *arg, struct argp_state *state)
{
    flags *f = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &f->context;
        state->child_inputs[1] = &f->options;
    } else if (key == 'o') {
        f->code_path = arg;
    } else if (key == KEY_HEADER) {
        f->header_path = arg;
    } else if (key == KEY_DEPFILE) {
        f->depfile_path = arg;
    } else if (key == KEY_PREFIX) {
        f->prefix = arg;
    } else if (key == ARGP_KEY_ARG) {
        f->files[f->file_count++] = arg;
    } else if (key == ARGP_KEY_END && (!f->file_count || (f->depfile_path && !f->code_path))) {
        argp_error(state, f->file_count ? "--depfile needs --output" : "name a file of OpenCL C");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* kernels/box-blur.cl gives box_blur_source_new. */
static char *function_name(const char *prefix, const char *path)
{
    const char *base = basename(path), *dot = strrchr(base, '.');
    const char *start = *prefix ? prefix : base;
    char *name = cli_format("%s%s%.*s_source_new", isdigit((unsigned char)*start) ? "cl_" : "", prefix,
                            (int)(dot && dot > base ? (size_t)(dot - base) : strlen(base)), base);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return name;
}

/* Octal escapes cannot run on into the next character, and leave no trigraph. */
static void write_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fprintf(out, isalnum(*at) || strchr(" ._-/", *at) ? "%c" : "\\%03o", *at);
    fputc('"', out);
}

/* Numbers, for compilers limit the length of a string. */
static void write_array(FILE *out, const clkiln_text *text, size_t index)
{
    fprintf(out, "    static const unsigned char text_%zu[] = {", index);
    for (size_t i = 0; i < text->size; i++)
        fprintf(out, "%s%d,", i % BYTES_A_LINE ? "" : "\n        ", (unsigned char)text->text[i]);
    fputs("\n    };\n", out);
}

static const clkiln_text *text_at(const clkiln_program_source_desc *contents, size_t index)
{
    return index ? &contents->headers[index - 1] : contents->pieces;
}

static void write_function(FILE *out, const char *name, const clkiln_program_source_desc *contents)
{
    fprintf(out, "\nclkiln_program_source *%s(clkiln_error **error)\n{\n", name);
    for (size_t i = 0; i <= contents->header_count; i++)
        if (text_at(contents, i)->text)
            write_array(out, text_at(contents, i), i);
    fputs("    static const clkiln_text texts[] = {\n", out);
    for (size_t i = 0; i <= contents->header_count; i++) {
        const clkiln_text *text = text_at(contents, i);
        fputs("        {", out);
        write_string(out, i ? text->name : basename(text->name));
        if (text->text) {
            fprintf(out, ", (const char *)text_%zu, sizeof text_%zu, NULL, NULL},\n", i, i);
        } else {
            fputs(", NULL, 0, NULL, ", out);
            write_string(out, text->same_as);
            fputs("},\n", out);
        }
    }
    fprintf(out,
            "    };\n"
            "    static const clkiln_program_source_desc desc = {sizeof desc, texts, 1, texts + 1, %zu};\n"
            "    return clkiln_program_source_new_pieces(&desc, error);\n}\n",
            contents->header_count);
}

static void write_declarations(FILE *out, char *const *names, size_t count)
{
    fputs("#include <clkiln.h>\n\nCLKILN_BEGIN_DECLS\n", out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "clkiln_program_source *%s(clkiln_error **error);\n", names[i]);
    fputs("CLKILN_END_DECLS\n", out);
}

static void write_make_word(FILE *out, const char *path)
{
    for (; *path; path++)
        fprintf(out, "%s%c", *path == '$' ? "$" : strchr(" #:", *path) ? "\\" : "", *path);
}

/* Each file is also a target with nothing to do, so that make goes on when one is deleted. */
static void write_dependencies(FILE *out, const char *target, const clkiln_program_source_desc *contents)
{
    for (size_t i = 0; i <= contents->header_count; i++) {
        const char *path = text_at(contents, i)->path;
        if (!path)
            continue;
        write_make_word(out, target);
        fputs(": ", out);
        write_make_word(out, path);
        fputs("\n", out);
        write_make_word(out, path);
        fputs(":\n", out);
    }
}

static void embed(const flags *f, char *const *names, clkiln_error **error)
{
    cli_output code = {0}, header = {0}, depfile = {0};
    clkiln_program_source **bundles = cli_alloc(f->file_count, sizeof(clkiln_program_source *));
    for (size_t i = 0; i < f->file_count; i++) {
        clkiln_program_source *source = clkiln_program_source_new_file(f->files[i], error);
        bundles[i] = clkiln_program_source_bundle(source, clkiln_options_text(f->options), error);
        cli_will_read_source(source, clkiln_options_text(f->options), error);
        clkiln_program_source_unref(source);
    }
    cli_will_write(f->code_path, error);
    cli_will_write(f->header_path, error);
    cli_will_write(f->depfile_path, error);
    if (f->header_path && cli_output_open(&header, f->header_path, error)) {
        fputs(BANNER "#pragma once\n\n", header.file);
        write_declarations(header.file, names, f->file_count);
    }
    if (f->depfile_path && cli_output_open(&depfile, f->depfile_path, error))
        for (size_t i = 0; i < f->file_count; i++)
            write_dependencies(depfile.file, f->code_path, clkiln_program_source_contents(bundles[i]));
    if (!*error && (!f->code_path || cli_output_open(&code, f->code_path, error))) {
        FILE *out = f->code_path ? code.file : stdout;
        fputs(BANNER, out);
        write_declarations(out, names, f->file_count);
        for (size_t i = 0; i < f->file_count; i++)
            write_function(out, names[i], clkiln_program_source_contents(bundles[i]));
    }
    cli_output_flush(&header, error);
    cli_output_flush(&depfile, error);
    cli_output_close(&code, error);
    cli_output_close(&header, error);
    cli_output_close(&depfile, error);
    for (size_t i = 0; i < f->file_count; i++)
        clkiln_program_source_unref(bundles[i]);
    free(bundles);
}

int cli_embed(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "FILE.c", 0, "Write the C there (default: standard output)", 0},
        {"header", KEY_HEADER, "FILE.h", 0, "Write the declarations there too", 0},
        {"depfile", KEY_DEPFILE, "FILE.d", 0, "Write what the C depends on, for make, Ninja or CMake", 0},
        {"prefix", KEY_PREFIX, "TEXT", 0, "Start the functions' names with this", 0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {.argp = &cli_build_argp}, {0}};
    flags f = {.prefix = "", .files = cli_alloc((size_t)argc, sizeof(char *))};
    cli_parse(
        &(struct argp){.options = options,
                       .parser = parse,
                       .children = children,
                       .args_doc = "FILE...",
                       .doc =
                           "Writes kernel files, with the headers that they include, as C. blur.cl becomes "
                           "blur_source_new(&error), which shares cache entries with the file. No device is needed."},
        argc, argv, &f);
    clkiln_error *error = NULL;
    char **names = cli_alloc(f.file_count, sizeof(char *));
    for (size_t i = 0; i < f.file_count; i++) {
        names[i] = function_name(f.prefix, f.files[i]);
        for (size_t j = 0; j < i; j++)
            if (strcmp(names[i], names[j]) == 0)
                cli_fail(&error, CLKILN_ERROR_INVALID,
                         "%s and %s would both be %s; embed them apart, each with a --prefix", f.files[j], f.files[i],
                         names[i]);
    }
    embed(&f, names, &error);
    for (size_t i = 0; i < f.file_count; i++)
        free(names[i]);
    free(names);
    free(f.files);
    clkiln_options_unref(f.options);
    return cli_finish(error);
}
