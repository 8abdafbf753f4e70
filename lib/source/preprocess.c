#include "source/preprocess.h"

#include "base/table.h"
#include "source/expression.h"

#include <stdlib.h>

enum {
    MAX_PARAMETERS = 127
};

typedef struct span {
    const kiln_token *at, *end;
} span;

typedef struct macro {
    UT_hash_handle hh;
    span parameters, body; /* parameters has the commas too, and is NULL for an object-like macro */
    bool is_defined, is_active;
    bool is_unknown; /* only the driver can tell whether it is defined, and how */
} macro;

/* A token that is yet to be scanned, or the end of a macro's expansion. */
typedef struct pending {
    kiln_token token;
    macro *ends;
} pending;

typedef enum branch {
    TAKING,
    SEEKING,
    PERHAPS_TAKING, /* and the branches after it too */
    DONE,
} branch;

typedef struct run {
    kiln_preprocessor *p;
    kiln_preprocessed result;
    macro *macros;
    kiln_buffer text; /* kiln_token: what has been passed since the macros last changed */
    branch branches[KILN_MAX_MACRO_NESTING];
    bool is_lenient, has_missed_include;
    size_t unsure_from; /* the outermost open conditional that only the driver can decide, counted from 1; or 0 */
    bool is_unsure;     /* of the latest condition */
    size_t branch_count, depth, expanded;
} run;

static void stop(run *r, kiln_preprocessed result)
{
    r->result = r->result ? r->result : result;
}

static void free_buffer(run *r, kiln_buffer *buffer)
{
    if (buffer->failed)
        r->result = KILN_PREPROCESS_NO_MEMORY;
    kiln_buffer_free(buffer);
}

static span span_of(const kiln_buffer *tokens)
{
    const kiln_token *first = KILN_ITEMS(tokens, kiln_token);
    return (span){first, first ? first + KILN_ITEM_COUNT(tokens, kiln_token) : NULL};
}

static bool take(span *s, const char *text)
{
    bool found = s->at != s->end && kiln_token_is(s->at, text);
    if (found)
        s->at++;
    return found;
}

static macro *find(const run *r, const kiln_token *name)
{
    macro *m = NULL;
    if (name->is_name)
        HASH_FIND(hh, r->macros, name->text.data, name->text.size, m);
    return m;
}

static void expand(run *r, span input, kiln_buffer *out);

/* The index of the parameter that the token names, or -1. */
static int parameter_index(const macro *m, const kiln_token *token)
{
    int index = 0;
    for (const kiln_token *at = m->parameters.at; token->is_name && at && at != m->parameters.end; at++) {
        if (kiln_bytes_equal(at->text, token->text) ||
            (kiln_token_is(at, "...") && kiln_token_is(token, "__VA_ARGS__")))
            return index;
        index += kiln_token_is(at, ",");
    }
    return -1;
}

static void paste(run *r, kiln_token *left, const kiln_token *right)
{
    char *text = kiln_format("%.*s%.*s", KILN_SHOW(left->text), KILN_SHOW(right->text));
    kiln_buffer_add(&r->p->pasted, &text, sizeof text);
    if (text && !r->p->pasted.failed) {
        const char *origin = left->origin;
        *left = kiln_token_of(kiln_bytes_of(text));
        left->origin = origin;
    } else {
        free(text);
        r->result = KILN_PREPROCESS_NO_MEMORY;
    }
}

/* The macro's body with its arguments in place. Argument i is tokens[starts[i]] up to tokens[starts[i + 1]]. */
static void substitute(run *r, const macro *m, const kiln_token *tokens, const size_t *starts, kiln_buffer *out)
{
    static const kiln_token string = {.text = {"\"\"", 2}};
    size_t operand_start = 0;
    for (span body = m->body; !r->result && body.at != body.end;) {
        bool is_pasted = take(&body, "##"), is_string = m->parameters.at && take(&body, "#");
        if (body.at == body.end)
            break;
        const kiln_token *token = body.at++;
        int index = parameter_index(m, token);
        span piece = is_string   ? (span){&string, &string + 1}
                     : index < 0 ? (span){token, token + 1}
                                 : (span){tokens + starts[index], tokens + starts[index + 1]};
        if (!is_pasted)
            operand_start = out->size;
        kiln_token *last =
            out->size > operand_start ? KILN_ITEMS(out, kiln_token) + out->size / sizeof *last - 1 : NULL;
        if (last && piece.at != piece.end && !kiln_token_is(last, ","))
            paste(r, last, piece.at++);
        if (index < 0 || is_pasted || (body.at != body.end && kiln_token_is(body.at, "##")))
            kiln_buffer_add(out, piece.at, (size_t)(piece.end - piece.at) * sizeof *token);
        else
            expand(r, piece, out);
    }
}

/* What is to be scanned: a stack of expansions, on top of the rest of the input. */
typedef struct scanner {
    kiln_buffer stack; /* pending */
    span rest;
} scanner;

static const kiln_token *peek(scanner *s)
{
    for (; s->stack.size; s->stack.size -= sizeof(pending)) {
        pending *top = &KILN_ITEMS(&s->stack, pending)[KILN_ITEM_COUNT(&s->stack, pending) - 1];
        if (!top->ends)
            return &top->token;
        top->ends->is_active = false;
    }
    return s->rest.at != s->rest.end ? s->rest.at : NULL;
}

static bool next(scanner *s, kiln_token *token)
{
    const kiln_token *found = peek(s);
    if (!found)
        return false;
    *token = *found;
    if (s->stack.size)
        s->stack.size -= sizeof(pending);
    else
        s->rest.at++;
    return true;
}

static void read_arguments(run *r, const macro *m, scanner *s, kiln_buffer *tokens, size_t *starts)
{
    size_t count = 0, depth = 0, parameter_count = (size_t)(m->parameters.end - m->parameters.at) / 2 + 1;
    kiln_token token;
    starts[0] = 0;
    for (next(s, &token); next(s, &token);) {
        if (!depth && kiln_token_is(&token, ")")) {
            while (count < parameter_count)
                starts[++count] = KILN_ITEM_COUNT(tokens, kiln_token);
            return;
        }
        depth += kiln_token_is(&token, "(");
        depth -= kiln_token_is(&token, ")");
        if (!depth && kiln_token_is(&token, ",") && count + 1 < parameter_count)
            starts[++count] = KILN_ITEM_COUNT(tokens, kiln_token);
        else
            kiln_buffer_add(tokens, &token, sizeof token);
    }
    stop(r, KILN_NOT_FOLLOWED);
}

static void invoke(run *r, macro *m, const kiln_token *name, scanner *s)
{
    kiln_buffer arguments = {0}, body = {0};
    size_t starts[MAX_PARAMETERS + 1] = {0};
    r->p->latest = *name;
    if (m->parameters.at && kiln_buffer_extend(&arguments, 0))
        read_arguments(r, m, s, &arguments, starts);
    if (!arguments.failed)
        substitute(r, m, KILN_ITEMS(&arguments, kiln_token), starts, &body);
    m->is_active = true;
    kiln_buffer_add(&s->stack, &(pending){.ends = m}, sizeof(pending));
    for (size_t i = KILN_ITEM_COUNT(&body, kiln_token); i-- > 0;) {
        pending one = {.token = KILN_ITEMS(&body, kiln_token)[i]};
        one.token.origin = name->origin;
        kiln_buffer_add(&s->stack, &one, sizeof one);
    }
    r->expanded += 1 + KILN_ITEM_COUNT(&body, kiln_token) + KILN_ITEM_COUNT(&arguments, kiln_token);
    free_buffer(r, &arguments);
    free_buffer(r, &body);
}

static void expand(run *r, span input, kiln_buffer *out)
{
    scanner s = {.rest = input};
    kiln_token token;
    r->depth++;
    while (!r->result && !s.stack.failed && next(&s, &token)) {
        macro *m = token.never_expands ? NULL : find(r, &token);
        token.never_expands |= m && m->is_active;
        if (r->depth > KILN_MAX_MACRO_NESTING || r->expanded > KILN_MAX_EXPANDED_TOKENS)
            stop(r, KILN_PAST_LIMIT);
        else if (m && m->is_defined && !m->is_active &&
                 (!m->parameters.at || (peek(&s) && kiln_token_is(peek(&s), "("))))
            invoke(r, m, &token, &s);
        else
            kiln_buffer_add(out, &token, sizeof token);
    }
    r->depth--;
    /* A run may go on after an error. */
    for (size_t i = 0; i < KILN_ITEM_COUNT(&s.stack, pending); i++)
        if (KILN_ITEMS(&s.stack, pending)[i].ends)
            KILN_ITEMS(&s.stack, pending)[i].ends->is_active = false;
    free_buffer(r, &s.stack);
}

static bool is_in_driver_flags(const run *r, const kiln_token *name)
{
    const char *flags = r->p->driver_flags;
    for (const char *at = flags; (at = memmem(at, strlen(at), name->text.data, name->text.size)); at++)
        if (at > flags && strchr("DU ", at[-1]) && strchr("= \n", at[name->text.size]))
            return true;
    return false;
}

/* Whether the driver may define a name that the source has said nothing of. */
static bool may_be_drivers(const run *r, const kiln_token *name)
{
    static const char names[] = " _* cl_* cles_* CL_* CLK_* FP_* FLT_* DBL_* HALF_* M_* CHAR_* SCHAR_* UCHAR_* SHRT_*"
                                " USHRT_* INT_* UINT_* LONG_* ULONG_* POCL_* KILN_* ";
    const macro *m = find(r, name);
    if (m || !name->is_name || kiln_token_is(name, "__cplusplus"))
        return m && m->is_unknown;
    return r->has_missed_include || kiln_is_one_of(name->text, names) || is_in_driver_flags(r, name);
}

static bool outcome(run *r, span condition)
{
    kiln_preprocessor *p = r->p;
    if (p->reads_formula) {
        stop(r, r->is_lenient ? KILN_PREPROCESSED : KILN_NOT_FOLLOWED);
        return r->is_unsure = true;
    }
    uint64_t hash = 0;
    for (; condition.at != condition.end; condition.at++)
        hash = XXH3_64bits_withSeed(condition.at->text.data, condition.at->text.size, hash);
    unsigned i = 0;
    while (i < p->condition_count && p->conditions[i] != hash)
        i++;
    if (i == KILN_MAX_DRIVER_CONDITIONS)
        stop(r, KILN_NOT_FOLLOWED);
    else if (i == p->condition_count)
        p->conditions[p->condition_count++] = hash;
    return p->outcomes >> i & 1;
}

static bool is_defined(const run *r, const kiln_token *name)
{
    const macro *m = find(r, name);
    return m && m->is_defined;
}

/* Replaces each `defined` and its operand, unless that may be the driver's. */
static void replace_defined(const run *r, span line, kiln_buffer *out)
{
    while (line.at != line.end) {
        kiln_token token = *line.at++;
        if (kiln_token_is(&token, "defined")) {
            bool has_parentheses = take(&line, "(");
            token = line.at != line.end ? *line.at++ : token;
            if (has_parentheses)
                take(&line, ")");
            if (!may_be_drivers(r, &token))
                token = (kiln_token){.text = {is_defined(r, &token) ? "1" : "0", 1}};
        }
        kiln_buffer_add(out, &token, sizeof token);
    }
}

static bool holds(run *r, span line)
{
    kiln_buffer replaced = {0}, expanded = {0};
    replace_defined(r, line, &replaced);
    expand(r, span_of(&replaced), &expanded);
    span rest = span_of(&expanded);
    bool is_drivers = false;
    for (const kiln_token *at = rest.at; at != rest.end; at++)
        is_drivers |= may_be_drivers(r, at);
    int64_t value = is_drivers && outcome(r, line);
    if (!is_drivers && !kiln_evaluate_condition(rest.at, rest.end, &value))
        stop(r, KILN_NOT_FOLLOWED);
    free_buffer(r, &replaced);
    free_buffer(r, &expanded);
    return value != 0;
}

/* For #ifdef and #ifndef. A name that the next line defines is an include guard or a default, whatever it looks like.
 */
static bool is_defined_here(run *r, span line)
{
    if (line.at == line.end)
        return false;
    span after = {line.end, span_of(r->p->input).end};
    bool is_own = take(&after, "#") && take(&after, "define") && after.at != after.end &&
                  kiln_bytes_equal(after.at->text, line.at->text) && !is_in_driver_flags(r, line.at);
    return !is_own && may_be_drivers(r, line.at) ? outcome(r, line) : is_defined(r, line.at);
}

static void flush(run *r)
{
    expand(r, span_of(&r->text), &r->p->output);
    kiln_buffer_truncate(&r->text, 0);
}

static void define(run *r, span line, bool defines)
{
    flush(r);
    if (line.at == line.end)
        return;
    const kiln_token *name = line.at++;
    macro *m = find(r, name);
    if (!m) {
        m = calloc(1, sizeof *m);
        if (m)
            HASH_ADD_KEYPTR(hh, r->macros, name->text.data, name->text.size, m);
        if (!m || !KILN_ADDED(m)) {
            free(m);
            r->result = KILN_PREPROCESS_NO_MEMORY;
            return;
        }
    }
    m->is_unknown = r->unsure_from > 0;
    m->is_defined = defines && !m->is_unknown;
    m->parameters = (span){0};
    if (line.at != line.end && !line.at->follows_space && take(&line, "(")) {
        for (m->parameters = (span){line.at, line.at}; line.at != line.end && !take(&line, ")");)
            m->parameters.end = ++line.at;
        /* Each parameter is one token, with a comma between. */
        size_t count = (size_t)(m->parameters.end - m->parameters.at), commas = 0;
        for (size_t i = 0; i < count; i++)
            commas += kiln_token_is(&m->parameters.at[i], ",");
        if (count / 2 >= MAX_PARAMETERS || commas != count / 2)
            stop(r, KILN_NOT_FOLLOWED);
    }
    m->body = line;
}

static bool is_taking(const run *r)
{
    branch top = r->branch_count ? r->branches[r->branch_count - 1] : TAKING;
    return top == TAKING || top == PERHAPS_TAKING;
}

/* For the innermost conditional, once its condition has been read. */
static branch branch_for(run *r, bool is_taken)
{
    bool is_unsure = r->is_unsure || (r->is_lenient && r->result == KILN_NOT_FOLLOWED);
    r->is_unsure = false;
    if (is_unsure && !r->unsure_from)
        r->unsure_from = r->branch_count;
    return is_unsure ? PERHAPS_TAKING : is_taken ? TAKING : SEEKING;
}

static void keep_pragma(run *r, const kiln_token *sign, span line)
{
    kiln_buffer words = {0};
    flush(r);
    expand(r, line, &words);
    kiln_token pragma = {kiln_bytes_of("#pragma"), .origin = sign->origin};
    for (span rest = span_of(&words); !r->result && rest.at != rest.end;) {
        paste(r, &pragma, &(kiln_token){.text = kiln_bytes_of(" ")});
        paste(r, &pragma, rest.at++);
    }
    kiln_buffer_add(&r->p->output, &pragma, sizeof pragma);
    free_buffer(r, &words);
}

static void obey(run *r, span line)
{
    const kiln_token *sign = line.at - 1;
    branch *top = r->branch_count ? &r->branches[r->branch_count - 1] : NULL;
    bool is_if = take(&line, "if"), is_ifdef = !is_if && take(&line, "ifdef"), was_taking = is_taking(r);
    r->p->latest = *sign;
    if (is_if || is_ifdef || take(&line, "ifndef")) {
        if (r->branch_count == KILN_MAX_MACRO_NESTING) {
            stop(r, KILN_PAST_LIMIT);
            return;
        }
        top = &r->branches[r->branch_count++];
        *top = was_taking ? branch_for(r, is_if ? holds(r, line) : is_defined_here(r, line) == is_ifdef) : DONE;
    } else if (top && take(&line, "elif")) {
        *top = *top == SEEKING ? branch_for(r, holds(r, line)) : *top == TAKING ? DONE : *top;
    } else if (top && take(&line, "else")) {
        *top = *top == SEEKING ? TAKING : *top == TAKING ? DONE : *top;
    } else if (top && take(&line, "endif")) {
        r->unsure_from = r->unsure_from == r->branch_count ? 0 : r->unsure_from;
        r->branch_count--;
    } else if (line.at != line.end && kiln_bytes_start_with(line.at->text, "elif")) {
        stop(r, KILN_NOT_FOLLOWED);
    } else if (!was_taking || line.at == line.end || take(&line, "line") || take(&line, "warning")) {
        return;
    } else if (take(&line, "define")) {
        define(r, line, true);
    } else if (take(&line, "undef")) {
        define(r, line, false);
    } else if (r->is_lenient) {
        r->has_missed_include |= take(&line, "include");
    } else if (!take(&line, "pragma") || take(&line, "pop_macro")) {
        stop(r, take(&line, "error") ? KILN_REACHED_ERROR : KILN_NOT_FOLLOWED);
    } else if (r->p->reads_formula) {
        keep_pragma(r, sign, line);
    }
}

/* What a formula's header leaves open must not swallow its code. */
static void end_header(run *r)
{
    flush(r);
    r->result = r->result == KILN_NOT_FOLLOWED ? KILN_PREPROCESSED : r->result;
    r->is_lenient = false;
    r->branch_count = r->unsure_from = 0;
}

void kiln_preprocessor_free(kiln_preprocessor *preprocessor)
{
    for (size_t i = 0; i < KILN_ITEM_COUNT(&preprocessor->pasted, char *); i++)
        free(KILN_ITEMS(&preprocessor->pasted, char *)[i]);
    kiln_buffer_free(&preprocessor->pasted);
    kiln_buffer_free(&preprocessor->output);
}

kiln_preprocessed kiln_preprocessor_run(kiln_preprocessor *preprocessor)
{
    kiln_preprocessor_free(preprocessor);
    run r = {.p = preprocessor, .is_lenient = preprocessor->lenient_count > 0};
    for (span rest = span_of(preprocessor->input); !r.result && rest.at != rest.end;) {
        span line = {rest.at, rest.at + 1};
        while (line.end != rest.end && !line.end->starts_line)
            line.end++;
        rest.at = line.end;
        if (take(&line, "#"))
            obey(&r, line);
        else if (is_taking(&r))
            kiln_buffer_add(&r.text, line.at, (size_t)(line.end - line.at) * sizeof *line.at);
        if (r.is_lenient && r.result == KILN_NOT_FOLLOWED)
            r.result = KILN_PREPROCESSED;
        if (r.is_lenient && rest.at == span_of(preprocessor->input).at + preprocessor->lenient_count)
            end_header(&r);
    }
    flush(&r);
    stop(&r, r.branch_count ? KILN_NOT_FOLLOWED : KILN_PREPROCESSED);
    kiln_buffer_add(&preprocessor->output, &(kiln_token){.text = {"", 0}}, sizeof(kiln_token));
    free_buffer(&r, &r.text);
    KILN_TABLE_FREE(r.macros, macro, free);
    return preprocessor->output.failed ? KILN_PREPROCESS_NO_MEMORY : r.result;
}
