#include "source/preprocess.h"

#include "base/table.h"
#include "source/expression.h"

#include <stdlib.h>

typedef struct macro {
    UT_hash_handle hh;
    kiln_definition definition;
    bool is_defined;
    bool is_unknown; /* only the driver can tell whether it is defined, and how */
} macro;

typedef enum branch {
    TAKING,
    SEEKING,
    PERHAPS_TAKING, /* and the branches after it too */
    DONE,
} branch;

typedef struct run {
    kiln_expander expander; /* first, so that a pointer to it is one to the run */
    kiln_preprocessor *p;
    macro *macros;
    kiln_buffer text; /* kiln_token: what has been passed since the macros last changed */
    branch branches[KILN_MAX_MACRO_NESTING];
    bool is_lenient, has_missed_include;
    size_t unsure_from; /* the outermost open conditional that only the driver can decide, counted from 1; or 0 */
    bool is_unsure;     /* of the latest condition */
    size_t branch_count;
} run;

static macro *find(const run *r, const kiln_token *name)
{
    macro *m = NULL;
    if (name->is_name)
        HASH_FIND(hh, r->macros, name->text.data, name->text.size, m);
    return m;
}

static kiln_definition *find_definition(kiln_expander *expander, const kiln_token *name)
{
    macro *m = find((const run *)expander, name);
    return m && m->is_defined ? &m->definition : NULL;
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

static bool outcome(run *r, kiln_tokens condition)
{
    kiln_preprocessor *p = r->p;
    if (p->reads_formula) {
        kiln_expander_stop(&r->expander, r->is_lenient ? KILN_PREPROCESSED : KILN_NOT_FOLLOWED);
        return r->is_unsure = true;
    }
    uint64_t hash = 0;
    for (; condition.at != condition.end; condition.at++)
        hash = XXH3_64bits_withSeed(condition.at->text.data, condition.at->text.size, hash);
    unsigned i = 0;
    while (i < p->condition_count && p->conditions[i] != hash)
        i++;
    if (i == KILN_MAX_DRIVER_CONDITIONS)
        kiln_expander_stop(&r->expander, KILN_NOT_FOLLOWED);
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
static void replace_defined(const run *r, kiln_tokens line, kiln_buffer *out)
{
    while (line.at != line.end) {
        kiln_token token = *line.at++;
        if (kiln_token_is(&token, "defined")) {
            bool has_parentheses = kiln_tokens_take(&line, "(");
            token = line.at != line.end ? *line.at++ : token;
            if (has_parentheses)
                kiln_tokens_take(&line, ")");
            if (!may_be_drivers(r, &token))
                token = (kiln_token){.text = {is_defined(r, &token) ? "1" : "0", 1}};
        }
        kiln_buffer_add(out, &token, sizeof token);
    }
}

static bool holds(run *r, kiln_tokens line)
{
    kiln_buffer replaced = {0}, expanded = {0};
    replace_defined(r, line, &replaced);
    kiln_expand_macros(&r->expander, kiln_tokens_of(&replaced), &expanded);
    kiln_tokens rest = kiln_tokens_of(&expanded);
    bool is_drivers = false;
    for (const kiln_token *at = rest.at; at != rest.end; at++)
        is_drivers |= may_be_drivers(r, at);
    int64_t value = is_drivers && outcome(r, line);
    if (!is_drivers && !kiln_evaluate_condition(rest.at, rest.end, &value))
        kiln_expander_stop(&r->expander, KILN_NOT_FOLLOWED);
    kiln_expander_release(&r->expander, &replaced);
    kiln_expander_release(&r->expander, &expanded);
    return value != 0;
}

/* For #ifdef and #ifndef. A name that the next line defines is an include guard or a default, whatever it looks like.
 */
static bool is_defined_here(run *r, kiln_tokens line)
{
    if (line.at == line.end)
        return false;
    kiln_tokens after = {line.end, kiln_tokens_of(r->p->input).end};
    bool is_own = kiln_tokens_take(&after, "#") && kiln_tokens_take(&after, "define") && after.at != after.end &&
                  kiln_bytes_equal(after.at->text, line.at->text) && !is_in_driver_flags(r, line.at);
    return !is_own && may_be_drivers(r, line.at) ? outcome(r, line) : is_defined(r, line.at);
}

static void flush(run *r)
{
    kiln_expand_macros(&r->expander, kiln_tokens_of(&r->text), &r->p->output);
    kiln_buffer_truncate(&r->text, 0);
}

static void define(run *r, kiln_tokens line, bool defines)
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
            r->expander.result = KILN_PREPROCESS_NO_MEMORY;
            return;
        }
    }
    m->is_unknown = r->unsure_from > 0;
    m->is_defined = defines && !m->is_unknown;
    if (!kiln_definition_read(&m->definition, line))
        kiln_expander_stop(&r->expander, KILN_NOT_FOLLOWED);
}

static bool is_taking(const run *r)
{
    branch top = r->branch_count ? r->branches[r->branch_count - 1] : TAKING;
    return top == TAKING || top == PERHAPS_TAKING;
}

/* For the innermost conditional, once its condition has been read. */
static branch branch_for(run *r, bool is_taken)
{
    bool is_unsure = r->is_unsure || (r->is_lenient && r->expander.result == KILN_NOT_FOLLOWED);
    r->is_unsure = false;
    if (is_unsure && !r->unsure_from)
        r->unsure_from = r->branch_count;
    return is_unsure ? PERHAPS_TAKING : is_taken ? TAKING : SEEKING;
}

static void keep_pragma(run *r, const kiln_token *sign, kiln_tokens line)
{
    kiln_buffer words = {0};
    flush(r);
    kiln_expand_macros(&r->expander, line, &words);
    kiln_token pragma = {kiln_bytes_of("#pragma"), .origin = sign->origin};
    for (kiln_tokens rest = kiln_tokens_of(&words); !r->expander.result && rest.at != rest.end;) {
        kiln_paste(&r->expander, &pragma, &(kiln_token){.text = kiln_bytes_of(" ")});
        kiln_paste(&r->expander, &pragma, rest.at++);
    }
    kiln_buffer_add(&r->p->output, &pragma, sizeof pragma);
    kiln_expander_release(&r->expander, &words);
}

static void obey(run *r, kiln_tokens line)
{
    const kiln_token *sign = line.at - 1;
    branch *top = r->branch_count ? &r->branches[r->branch_count - 1] : NULL;
    bool is_if = kiln_tokens_take(&line, "if"), is_ifdef = !is_if && kiln_tokens_take(&line, "ifdef"),
         was_taking = is_taking(r);
    r->p->latest = *sign;
    if (is_if || is_ifdef || kiln_tokens_take(&line, "ifndef")) {
        if (r->branch_count == KILN_MAX_MACRO_NESTING) {
            kiln_expander_stop(&r->expander, KILN_PAST_LIMIT);
            return;
        }
        top = &r->branches[r->branch_count++];
        *top = was_taking ? branch_for(r, is_if ? holds(r, line) : is_defined_here(r, line) == is_ifdef) : DONE;
    } else if (top && kiln_tokens_take(&line, "elif")) {
        *top = *top == SEEKING ? branch_for(r, holds(r, line)) : *top == TAKING ? DONE : *top;
    } else if (top && kiln_tokens_take(&line, "else")) {
        *top = *top == SEEKING ? TAKING : *top == TAKING ? DONE : *top;
    } else if (top && kiln_tokens_take(&line, "endif")) {
        r->unsure_from = r->unsure_from == r->branch_count ? 0 : r->unsure_from;
        r->branch_count--;
    } else if (line.at != line.end && kiln_bytes_start_with(line.at->text, "elif")) {
        kiln_expander_stop(&r->expander, KILN_NOT_FOLLOWED);
    } else if (!was_taking || line.at == line.end || kiln_tokens_take(&line, "line") ||
               kiln_tokens_take(&line, "warning")) {
        return;
    } else if (kiln_tokens_take(&line, "define")) {
        define(r, line, true);
    } else if (kiln_tokens_take(&line, "undef")) {
        define(r, line, false);
    } else if (r->is_lenient) {
        r->has_missed_include |= kiln_tokens_take(&line, "include");
    } else if (!kiln_tokens_take(&line, "pragma") || kiln_tokens_take(&line, "pop_macro")) {
        kiln_expander_stop(&r->expander, kiln_tokens_take(&line, "error") ? KILN_REACHED_ERROR : KILN_NOT_FOLLOWED);
    } else if (r->p->reads_formula) {
        keep_pragma(r, sign, line);
    }
}

/* What a formula's header leaves open must not swallow its code. */
static void end_header(run *r)
{
    flush(r);
    r->expander.result = r->expander.result == KILN_NOT_FOLLOWED ? KILN_PREPROCESSED : r->expander.result;
    r->is_lenient = false;
    r->branch_count = r->unsure_from = 0;
}

void kiln_preprocessor_free(kiln_preprocessor *preprocessor)
{
    kiln_texts_free(&preprocessor->pasted);
    kiln_buffer_free(&preprocessor->output);
}

kiln_preprocessed kiln_preprocessor_run(kiln_preprocessor *preprocessor)
{
    kiln_preprocessor_free(preprocessor);
    run r = {.expander = {find_definition, KILN_MAX_EXPANDED_TOKENS, &preprocessor->pasted, &preprocessor->latest},
             .p = preprocessor,
             .is_lenient = preprocessor->lenient_count > 0};
    for (kiln_tokens rest = kiln_tokens_of(preprocessor->input); !r.expander.result && rest.at != rest.end;) {
        kiln_tokens line = {rest.at, rest.at + 1};
        while (line.end != rest.end && !line.end->starts_line)
            line.end++;
        rest.at = line.end;
        if (kiln_tokens_take(&line, "#"))
            obey(&r, line);
        else if (is_taking(&r))
            kiln_buffer_add(&r.text, line.at, (size_t)(line.end - line.at) * sizeof *line.at);
        if (r.is_lenient && r.expander.result == KILN_NOT_FOLLOWED)
            r.expander.result = KILN_PREPROCESSED;
        if (r.is_lenient && rest.at == kiln_tokens_of(preprocessor->input).at + preprocessor->lenient_count)
            end_header(&r);
    }
    flush(&r);
    kiln_expander_stop(&r.expander, r.branch_count ? KILN_NOT_FOLLOWED : KILN_PREPROCESSED);
    kiln_buffer_add(&preprocessor->output, &(kiln_token){.text = {"", 0}}, sizeof(kiln_token));
    kiln_expander_release(&r.expander, &r.text);
    KILN_TABLE_FREE(r.macros, macro, free);
    return preprocessor->output.failed ? KILN_PREPROCESS_NO_MEMORY : r.expander.result;
}
