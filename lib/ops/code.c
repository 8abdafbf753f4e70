/* Reading a formula's code as tokens: which names it mentions, and where it assigns its outputs. */
#include "codegen/lexer.h"
#include "ops/formula.h"

static kiln_bytes token_after(const char *at)
{
    return kiln_lex(at, NULL);
}

static kiln_bytes next(kiln_bytes token)
{
    return token_after(token.data + token.size);
}

/* The token that ends the expression which starts at this one. */
static kiln_bytes end_of_expression(kiln_bytes token)
{
    for (size_t depth = 0, open_choices = 0; token.size; token = next(token)) {
        char c = token.size == 1 ? *token.data : '_';
        if (depth == 0 && (strchr(";)]}", c) || (strchr(",:", c) && !open_choices)))
            break;
        depth = depth + (strchr("([{", c) != NULL) - (strchr(")]}", c) != NULL);
        open_choices = depth ? open_choices : open_choices + (c == '?') - (c == ':');
    }
    return token;
}

static bool has_word(const char *text, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = text ? strstr(text, word) : NULL; at; at = strstr(at + 1, word))
        if ((at == text || !kiln_is_word_letter(at[-1])) && !kiln_is_word_letter(at[size]))
            return true;
    return false;
}

bool kiln_formula_mentions(const kiln_formula *formula, const char *name)
{
    return has_word(formula->code, name) || has_word(formula->first, name) || has_word(formula->header, name) ||
           has_word(formula->options, name);
}

static const kiln_term *assignable(const kiln_formula *f, kiln_bytes name)
{
    KILN_EACH_TERM(term, f)
        if ((term->role == KILN_OUT || term->role == KILN_TOTAL) && kiln_bytes_are(name, term->name))
            return term;
    return NULL;
}

typedef struct rewriter {
    kiln_run *run;
    const kiln_formula *formula;
    kiln_buffer *out;
    const char *copied; /* up to here */
    bool is_assigned[KILN_MAX_TERMS];
} rewriter;

enum {
    MAX_NESTING = 64
};

static void copy_up_to(rewriter *r, const char *at)
{
    kiln_buffer_add(r->out, r->copied, (size_t)(at - r->copied));
    r->copied = at;
}

static void rewrite(rewriter *r, kiln_bytes token, const char *end, int nesting)
{
    if (nesting > MAX_NESTING)
        kiln_run_raise(r->run, CLKILN_ERROR_LIMIT, "the code nests more than %d assignments", MAX_NESTING);
    for (kiln_bytes before = {0}; !r->run->error && token.size && token.data < end;
         before = token, token = next(token)) {
        bool is_member = kiln_bytes_are(before, ".") || kiln_bytes_are(before, "->");
        const kiln_term *term = is_member ? NULL : assignable(r->formula, token);
        kiln_bytes sign = next(token);
        if (term && kiln_bytes_are(sign, "["))
            sign = next(end_of_expression(next(sign)));
        if (!term || !kiln_bytes_are(sign, "="))
            continue;
        kiln_bytes last = sign, stop = end_of_expression(next(sign));
        while (next(last).data < stop.data)
            last = next(last);
        r->is_assigned[term - r->formula->terms] = true;
        copy_up_to(r, sign.data + 1);
        kiln_buffer_printf(r->out, " kiln_to_%s(", kiln_value_type(term->depth));
        rewrite(r, next(sign), stop.data, nesting + 1);
        copy_up_to(r, last.data + last.size);
        kiln_buffer_puts(r->out, ")");
        token = last;
    }
}

void kiln_write_code(kiln_run *run, const kiln_formula *formula, kiln_buffer *code)
{
    const char *text = formula->code, *end = text + strlen(text);
    rewriter r = {.run = run, .formula = formula, .out = code, .copied = text};
    rewrite(&r, token_after(text), end, 0);
    size_t wanted = 0;
    const kiln_term *unassigned = NULL;
    KILN_EACH_TERM(term, formula) {
        bool is_wanted = term->role == KILN_OUT || term->role == KILN_TOTAL;
        wanted += is_wanted;
        unassigned = is_wanted && !r.is_assigned[term - formula->terms] ? term : unassigned;
    }
    kiln_bytes stop = end_of_expression(token_after(text));
    bool is_bare =
        token_after(text).size && !next(stop).size && !(formula->per_pixel && unassigned && unassigned->channels > 1);
    if (unassigned && wanted == 1 && is_bare) {
        kiln_buffer_printf(code, "%s = kiln_to_%s(", unassigned->name, kiln_value_type(unassigned->depth));
        copy_up_to(&r, stop.data);
        kiln_buffer_puts(code, "\n)");
    } else if (unassigned) {
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "the code never assigns %s", unassigned->name);
    }
    copy_up_to(&r, end);
}
