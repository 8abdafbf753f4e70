#include "source/options.h"

#include <clkiln/source.h>
#include <stdlib.h>

#define SPACES " \t\n\r\f\v"

/* The specification's switches, whose order and repetition mean nothing. */
static const char *const switches[] = {
    "-Werror",
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
    "-w",
};

typedef struct macro {
    kiln_bytes name, head, value; /* head is the name with any parameters */
    bool removed;
    size_t position;
} macro;

typedef struct parser {
    const char *at;
    char *next_word; /* words never outgrow the text, so they go into one block of its size */
    kiln_buffer macros, others;
    bool switched[KILN_COUNT(switches)];
    bool takes_operand; /* the last word was a flag that clkiln does not know */
    kiln_options *options;
} parser;

void kiln_options_add_word(kiln_buffer *out, const char *word)
{
    if (out->size)
        kiln_buffer_puts(out, " ");
    if (*word && !strpbrk(word, SPACES "\"'")) {
        kiln_buffer_puts(out, word);
        return;
    }
    kiln_buffer_puts(out, "\"");
    for (; *word; word++) {
        if (*word == '"' || *word == '\\')
            kiln_buffer_puts(out, "\\");
        kiln_buffer_add(out, word, 1);
    }
    kiln_buffer_puts(out, "\"");
}

size_t kiln_macro_head_length(const char *text)
{
    size_t length = kiln_identifier_length(text);
    if (length == 0 || text[length] != '(')
        return length;
    length += strcspn(text + length, ")=\n\r");
    return text[length] == ')' ? length + 1 : 0;
}

/* *word is NULL at the end. */
static clkiln_status take_word(parser *p, const char **word, clkiln_error **error)
{
    const char *at = p->at + strspn(p->at, SPACES), *start = at;
    char *out = p->next_word, quote = 0;
    *word = *at ? out : NULL;
    for (; *at && (quote || !strchr(SPACES, *at)); at++) {
        if (quote != '\'' && *at == '\\' && (at[1] == '"' || (quote && at[1] == '\\')))
            *out++ = *++at;
        else if (quote && *at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || (*at == '\'' && at == start)))
            quote = *at;
        else
            *out++ = *at;
    }
    if (quote)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "in the options, the %c in %.60s is never closed", quote, start);
    if (*word)
        *out++ = '\0';
    p->at = at;
    p->next_word = out;
    return CLKILN_OK;
}

static kiln_bytes trimmed(const char *text)
{
    kiln_bytes bytes = kiln_bytes_of(text + strspn(text, " \t"));
    while (bytes.size && strchr(" \t", bytes.data[bytes.size - 1]))
        bytes.size--;
    return bytes;
}

static clkiln_status add_macro(parser *p, char letter, const char *operand, clkiln_error **error)
{
    macro m = {.name = {operand, kiln_identifier_length(operand)},
               .removed = letter == 'U',
               .position = KILN_ITEM_COUNT(&p->macros, macro)};
    m.head = m.removed ? m.name : (kiln_bytes){operand, kiln_macro_head_length(operand)};
    const char *rest = operand + m.head.size;
    if (m.head.size == 0 || (*rest && (m.removed || *rest != '=')))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the option -%c %.60s is not of the form %s", letter, operand,
                         m.removed ? "-U NAME" : "-D NAME or -D NAME=VALUE");
    m.value = trimmed(*rest ? rest + 1 : "1");
    if (strpbrk(rest, "\n\r") || (m.value.size && m.value.data[m.value.size - 1] == '\\'))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "the value of -D %.*s must be one line that does not end in a backslash", KILN_SHOW(m.name));
    kiln_buffer_add(&p->macros, &m, sizeof m);
    return CLKILN_OK;
}

static clkiln_status add_flag(parser *p, const char *word, bool is_operand, clkiln_error **error)
{
    for (size_t i = 0; i < KILN_COUNT(switches); i++) {
        if (strcmp(word, switches[i]) == 0) {
            p->switched[i] = true;
            return CLKILN_OK;
        }
    }
    if (*word != '-' && !is_operand)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "'%.60s' is not an option; put double quotes around a value or folder that has a space", word);
    static const char *const file_readers[] = {"-i", "--i", "-X", "-Wp,", "@"};
    for (size_t i = 0; i < KILN_COUNT(file_readers); i++)
        p->options->reads_files |= kiln_bytes_start_with(kiln_bytes_of(word), file_readers[i]);
    p->takes_operand = *word == '-' && !strchr(word, '=');
    kiln_options_add_word(&p->others, word);
    return CLKILN_OK;
}

static clkiln_status read_option(parser *p, bool *more, clkiln_error **error)
{
    p->at += strspn(p->at, SPACES);
    const char *word = NULL;
    char letter = 0;
    if (p->at[0] == '-' && p->at[1] && strchr("DUI", p->at[1])) {
        letter = p->at[1];
        p->at += 2;
    }
    clkiln_status status = take_word(p, &word, error);
    if (status == CLKILN_OK && word && !letter && word[0] == '-' && word[1] && strchr("DUI", word[1])) {
        letter = word[1]; /* quoted along with its operand */
        word += 2 + strspn(word + 2, SPACES);
        if (!*word)
            status = take_word(p, &word, error);
    }
    bool is_operand = p->takes_operand;
    p->takes_operand = false;
    *more = word != NULL;
    if (status != CLKILN_OK || (!word && !letter))
        return status;
    if (!letter)
        return add_flag(p, word, is_operand, error);
    if (!word || !*word)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the option -%c has no %s after it", letter,
                         letter == 'I' ? "folder" : "name");
    if (letter != 'I')
        return add_macro(p, letter, word, error);
    kiln_buffer_add(&p->options->folders, word, strlen(word) + 1);
    return CLKILN_OK;
}

static int by_name_then_position(const void *left, const void *right)
{
    const macro *a = left, *b = right;
    int order = memcmp(a->name.data, b->name.data, a->name.size < b->name.size ? a->name.size : b->name.size);
    if (order == 0 && a->name.size != b->name.size)
        order = a->name.size < b->name.size ? -1 : 1;
    return order ? order : a->position < b->position ? -1 : 1;
}

/* Macros expand when used, not when defined, so only the last mention of each name matters. */
static clkiln_status write_macros(parser *p, clkiln_error **error)
{
    macro *macros = KILN_ITEMS(&p->macros, macro);
    size_t count = KILN_ITEM_COUNT(&p->macros, macro), lines = 0;
    kiln_buffer text = {0}, word = {0};
    if (count)
        qsort(macros, count, sizeof *macros, by_name_then_position);
    for (size_t i = 0; i < count; i++) {
        const macro *m = &macros[i];
        if (i + 1 < count && kiln_bytes_equal(m->name, macros[i + 1].name))
            continue;
        kiln_buffer_truncate(&word, 0);
        kiln_buffer_add(&word, m->head.data, m->head.size);
        kiln_buffer_printf(&text, "#undef %.*s\n", KILN_SHOW(m->name));
        if (!m->removed) {
            kiln_buffer_printf(&word, "=%.*s", KILN_SHOW(m->value));
            kiln_buffer_printf(&text, "#define %.*s %.*s\n", KILN_SHOW(m->head), KILN_SHOW(m->value));
        }
        lines += m->removed ? 1 : 2;
        kiln_options_add_word(&p->options->canonical, m->removed ? "-U" : "-D");
        kiln_options_add_word(&p->options->canonical, kiln_buffer_text(&word));
    }
    kiln_file *defines = text.failed || word.failed ? NULL : kiln_file_new(kiln_buffer_bytes(&text), "<options>", NULL);
    p->options->defines = defines;
    kiln_buffer_free(&text);
    kiln_buffer_free(&word);
    if (!defines)
        return KILN_FAIL_MEMORY(error);
    if (defines->problem || kiln_directive_count(defines) != lines)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the value of a -D option opens a comment and does not close it");
    return CLKILN_OK;
}

static void add_words(kiln_buffer *out, const kiln_buffer *words)
{
    if (words->size)
        kiln_buffer_printf(out, "%s%s", out->size ? " " : "", words->data);
    out->failed |= words->failed;
}

static clkiln_status write_options(parser *p, clkiln_error **error)
{
    kiln_options *options = p->options;
    clkiln_status status = write_macros(p, error);
    for (size_t i = 0; i < KILN_COUNT(switches); i++)
        if (p->switched[i])
            kiln_options_add_word(&options->flags, switches[i]);
    add_words(&options->flags, &p->others);
    add_words(&options->canonical, &options->flags);
    if (status == CLKILN_OK && (options->canonical.failed || options->folders.failed || p->macros.failed))
        return KILN_FAIL_MEMORY(error);
    return status;
}

clkiln_status kiln_options_parse(const char *text, kiln_options *options, clkiln_error **error)
{
    *options = (kiln_options){0};
    parser p = {.at = text ? text : "", .options = options};
    size_t size = strnlen(p.at, CLKILN_MAX_OPTIONS_BYTES + 1);
    if (size > CLKILN_MAX_OPTIONS_BYTES)
        return KILN_FAIL(error, CLKILN_ERROR_LIMIT,
                         "the options are longer than the limit of %zu MiB; move long values into a header",
                         CLKILN_MAX_OPTIONS_BYTES >> 20);
    char *words = malloc(size + 1);
    p.next_word = words;
    clkiln_status status = words ? CLKILN_OK : KILN_FAIL_MEMORY(error);
    for (bool more = true; more && status == CLKILN_OK;)
        status = read_option(&p, &more, error);
    if (status == CLKILN_OK)
        status = write_options(&p, error);
    if (status != CLKILN_OK)
        kiln_options_free(options);
    kiln_buffer_free(&p.macros);
    kiln_buffer_free(&p.others);
    free(words);
    return status;
}

void kiln_options_free(kiln_options *options)
{
    kiln_buffer_free(&options->canonical);
    kiln_file_free(options->defines);
    kiln_file_free(options->extra_defines);
    kiln_buffer_free(&options->flags);
    kiln_buffer_free(&options->folders);
    *options = (kiln_options){0};
}
