/* Finds directives as the compiler's lexer would: across line splices, and outside comments and literals. The only
 * condition that it evaluates is `#if 0`. */
#include "source/file.h"

typedef struct scanner {
    kiln_file *file;
    const char *at;   /* the text ends at a NUL */
    kiln_buffer line; /* the directive being read, with splices gone and each comment a space */
    uint32_t depth;
    uint32_t dead_depth; /* the depth inside the `#if 0` that is open, or 0 */
    bool unguarded;      /* something stands outside the first conditional, or that one has an #else */
    size_t outer_conditionals;
    bool included;
} scanner;

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static bool is_identifier(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
           (unsigned char)c >= 0x80;
}

size_t kiln_identifier_length(const char *text)
{
    size_t length = 0;
    if (*text < '0' || *text > '9')
        while (is_identifier(text[length]))
            length++;
    return length;
}

static const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

/* Clang takes a backslash as a splice even with blanks between it and the newline. */
static const char *skip_splices(const char *at)
{
    while (*at == '\\' && *skip_blanks(at + 1) == '\n')
        at = skip_blanks(at + 1) + 1;
    return at;
}

static char peek(scanner *s)
{
    s->at = skip_splices(s->at);
    return *s->at;
}

static bool at_line_end(scanner *s)
{
    return peek(s) == '\n' || *s->at == '\0';
}

static bool skip_comment(scanner *s)
{
    const char *second = peek(s) == '/' ? skip_splices(s->at + 1) : "";
    if (*second == '/') {
        for (s->at = second + 1; !at_line_end(s);)
            s->at++;
        return true;
    }
    if (*second != '*')
        return false;
    for (const char *star = strchr(second + 1, '*'); star; star = strchr(star + 1, '*')) {
        if (*skip_splices(star + 1) == '/') {
            s->at = skip_splices(star + 1) + 1;
            return true;
        }
    }
    s->at += strlen(s->at);
    s->file->problem = "ends inside a comment";
    return true;
}

static void advance(scanner *s, kiln_buffer *copy)
{
    if (copy)
        kiln_buffer_add(copy, s->at, 1);
    s->at++;
}

/* One that is not closed, like the apostrophe in a line of prose, ends with its line. */
static void pass_literal(scanner *s, char close, bool has_escapes, kiln_buffer *copy)
{
    advance(s, copy);
    while (!at_line_end(s)) {
        char c = *s->at;
        advance(s, copy);
        if (c == close)
            return;
        if (c == '\\' && has_escapes && !at_line_end(s))
            advance(s, copy);
    }
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void notice_builtin(scanner *s)
{
    if (s->dead_depth || (s->at[1] != '_' && s->at[1] != 'P'))
        return;
    if (starts_with(s->at, "__has_include"))
        s->file->uncacheable = "uses __has_include";
    else if (starts_with(s->at, "__DATE__") || starts_with(s->at, "__TIME__") || starts_with(s->at, "__TIMESTAMP__"))
        s->file->uncacheable = "uses the date or time at which it is compiled";
    else if (starts_with(s->at, "_Pragma(\"once") || starts_with(s->at, "_Pragma(\"pop_macro"))
        s->file->cannot_inline = true;
}

/* A header's name follows other rules than a string: it has no escapes, and may stand between < and >. */
static bool expects_header(const kiln_buffer *line)
{
    const char *word = line && line->size < 64 ? skip_blanks(kiln_buffer_text(line)) : "";
    return starts_with(word, "include") && *skip_blanks(word + strlen("include")) == '\0';
}

static void pass_line(scanner *s, kiln_buffer *copy)
{
    while (!at_line_end(s)) {
        char c = *s->at;
        size_t plain = strcspn(s->at, copy ? "\n\\/\"'_<" : "\n\\/\"'_");
        if (plain) {
            if (copy)
                kiln_buffer_add(copy, s->at, plain);
            s->at += plain;
        } else if (c == '/' && skip_comment(s)) {
            if (copy)
                kiln_buffer_puts(copy, " ");
        } else if ((c == '"' || c == '<') && expects_header(copy)) {
            pass_literal(s, c == '<' ? '>' : '"', false, copy);
        } else if (c == '"' || c == '\'') {
            pass_literal(s, c, true, copy);
        } else {
            if (c == '_')
                notice_builtin(s);
            advance(s, copy);
        }
    }
}

/* Takes an identifier, and the blanks after it, from *text. */
static kiln_bytes take_word(const char **text)
{
    kiln_bytes word = {*text, kiln_identifier_length(*text)};
    *text = skip_blanks(*text + word.size);
    return word;
}

static bool take_char(const char **text, char c)
{
    if (**text != c)
        return false;
    *text = skip_blanks(*text + 1);
    return true;
}

/* `"name` or `<name`, or nothing. *rest is what follows. */
static kiln_bytes header_name(const char *text, const char **rest)
{
    const char *close = *text == '"' ? strchr(text + 1, '"') : *text == '<' ? strchr(text, '>') : NULL;
    *rest = close ? skip_blanks(close + 1) : text;
    return (kiln_bytes){text, close ? (size_t)(close - text) : 0};
}

/* X from `!defined(X)` or `!defined X`, or nothing. */
static kiln_bytes undefined_macro(const char *condition)
{
    if (!take_char(&condition, '!') || !kiln_bytes_are(take_word(&condition), "defined"))
        return kiln_bytes_of("");
    bool open = take_char(&condition, '(');
    kiln_bytes macro = take_word(&condition);
    return open == take_char(&condition, ')') && !*condition ? macro : kiln_bytes_of("");
}

static uint32_t keep_word(kiln_file *file, kiln_bytes word)
{
    if (word.size == 0)
        return 0;
    uint32_t offset = (uint32_t)file->words.size;
    kiln_buffer_add(&file->words, word.data, word.size);
    kiln_buffer_add(&file->words, "", 1);
    return offset;
}

static void keep(scanner *s, const char *start, kiln_directive_kind kind, kiln_bytes name, kiln_bytes value)
{
    kiln_file *file = s->file;
    kiln_directive directive = {.kind = kind,
                                .start = (uint32_t)(start - file->text.data),
                                .end = (uint32_t)(s->at - file->text.data),
                                .depth = s->depth};
    directive.name = keep_word(file, name);
    directive.value = keep_word(file, value);
    if (!s->dead_depth)
        kiln_buffer_add(&file->directives, &directive, sizeof directive);
}

static bool read_conditional(scanner *s, const char *start, kiln_bytes word, const char *rest)
{
    const kiln_bytes none = {"", 0};
    bool is_if = kiln_bytes_are(word, "if"), is_ifndef = kiln_bytes_are(word, "ifndef");
    if (is_if || is_ifndef || kiln_bytes_are(word, "ifdef")) {
        bool dead = is_if && take_char(&(const char *){rest}, '0') && !*skip_blanks(rest + 1);
        keep(s, start, KILN_IF, is_ifndef ? take_word(&rest) : is_if ? undefined_macro(rest) : none, none);
        s->outer_conditionals += s->depth++ == 0;
        if (dead && !s->dead_depth)
            s->dead_depth = s->depth;
        return true;
    }
    bool is_end = kiln_bytes_are(word, "endif");
    if (!is_end && !kiln_bytes_are(word, "else") && !kiln_bytes_start_with(word, "elif"))
        return false;
    if (s->dead_depth == s->depth)
        s->dead_depth = 0;
    if (s->depth == 0)
        s->file->unbalanced = "has an #else or #endif with no #if";
    uint32_t inside = s->depth;
    s->depth -= inside > 0;
    keep(s, start, is_end ? KILN_ENDIF : KILN_ELSE, none, none);
    if (!is_end) {
        s->unguarded |= s->depth == 0;
        s->depth = inside;
    }
    return true;
}

static void read_include(scanner *s, const char *start, const char *operand)
{
    const char *rest;
    kiln_bytes header = header_name(operand, &rest), macro = take_word(&operand);
    s->included = true;
    if (header.size)
        keep(s, start, KILN_INCLUDE, header, kiln_bytes_of(""));
    else if (macro.size && !*operand)
        keep(s, start, KILN_INCLUDE_MACRO, macro, kiln_bytes_of(""));
    else
        keep(s, start, KILN_INCLUDE_COMPUTED, kiln_bytes_of(""), kiln_bytes_of(""));
}

static kiln_bytes macro_value(const char *body)
{
    const char *rest;
    kiln_bytes header = header_name(body, &rest), part = {body, 0};
    if (header.size && !*rest)
        return header;
    while (is_identifier(body[part.size]) || (body[part.size] && strchr("./-+", body[part.size])))
        part.size++;
    return *skip_blanks(body + part.size) ? kiln_bytes_of("?") : part;
}

static void read_define(scanner *s, const char *start, const char *body)
{
    kiln_bytes macro = take_word(&body);
    keep(s, start, KILN_DEFINE, macro, macro.data[macro.size] == '(' ? kiln_bytes_of("(") : macro_value(body));
}

static void read_directive(scanner *s, const char *start)
{
    kiln_buffer_truncate(&s->line, 0);
    pass_line(s, &s->line);
    const char *rest = skip_blanks(kiln_buffer_text(&s->line));
    kiln_bytes word = take_word(&rest);
    if (read_conditional(s, start, word, rest) || s->dead_depth)
        return;
    s->unguarded |= s->depth == 0;
    if (kiln_bytes_are(word, "include")) {
        read_include(s, start, rest);
    } else if (kiln_bytes_are(word, "define")) {
        read_define(s, start, rest);
    } else if (kiln_bytes_are(word, "undef")) {
        keep(s, start, KILN_UNDEF, take_word(&rest), kiln_bytes_of(""));
    } else if (kiln_bytes_are(word, "include_next") || kiln_bytes_are(word, "import") ||
               kiln_bytes_are(word, "embed")) {
        s->file->uncacheable = "uses #include_next, #import or #embed";
    } else if (kiln_bytes_are(word, "pragma")) {
        kiln_bytes pragma = take_word(&rest);
        s->file->cannot_inline |= kiln_bytes_are(pragma, "pop_macro");
        if (kiln_bytes_are(pragma, "once")) {
            keep(s, start, KILN_ONCE, kiln_bytes_of(""), kiln_bytes_of(""));
            s->file->has_once = true;
            s->file->is_once |= s->depth == 0 && !s->included;
        }
    }
}

static void read_line(scanner *s)
{
    for (;;) {
        if (is_blank(peek(s)))
            s->at++;
        else if (!skip_comment(s))
            break;
    }
    const char *start = s->at;
    bool digraph = *start == '%' && *skip_splices(start + 1) == ':';
    if (*start == '#' || digraph) {
        s->at = digraph ? skip_splices(start + 1) + 1 : start + 1;
        read_directive(s, start);
    } else if (!at_line_end(s)) {
        s->unguarded |= s->depth == 0;
        pass_line(s, NULL);
    }
    s->at += *s->at != '\0';
}

static const char *find_guard(const scanner *s)
{
    const kiln_file *file = s->file;
    if (s->unguarded || s->outer_conditionals != 1 || file->unbalanced || kiln_directive_count(file) < 3)
        return NULL;
    const kiln_directive *test = kiln_directive_at(file, 0), *define = kiln_directive_at(file, 1);
    const char *macro = kiln_word(file, test->name), *value = kiln_word(file, define->value);
    bool guards = *macro && define->kind == KILN_DEFINE && strcmp(macro, kiln_word(file, define->name)) == 0 &&
                  (!*value || strcmp(value, "1") == 0);
    return guards ? macro : NULL;
}

bool kiln_file_scan(kiln_file *file)
{
    scanner s = {.file = file, .at = file->text.data};
    kiln_buffer_add(&file->words, "", 1);
    while (*s.at)
        read_line(&s);
    if (s.depth > 0)
        file->unbalanced = "has an #if with no #endif";
    for (const char *at = strstr(file->text.data, "??"); at; at = strstr(at + 1, "??"))
        if (at[2] == '=' || at[2] == '/' || at[2] == '\'')
            file->uncacheable = "uses trigraphs";
    bool succeeded = !s.line.failed && !file->words.failed && !file->directives.failed;
    if (succeeded)
        file->guard = find_guard(&s);
    kiln_buffer_free(&s.line);
    return succeeded;
}
