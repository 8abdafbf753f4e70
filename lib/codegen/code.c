/* Reading a formula's code as tokens: which names it mentions, and where it assigns its outputs. */
#include "codegen/fused.h"
#include "source/token.h"

/* The token that ends the expression which starts at this one. */
static const kiln_token *end_of_expression(const kiln_token *token)
{
    for (size_t depth = 0, open_choices = 0; token->text.size; token++) {
        const char *c = token->text.size == 1 ? token->text.data : "_";
        if (depth == 0 && (strchr(";)]}", *c) || (strchr(",:", *c) && !open_choices)))
            break;
        depth = depth + (strchr("([{", *c) != NULL) - (strchr(")]}", *c) != NULL);
        open_choices = depth ? open_choices : open_choices + (*c == '?') - (*c == ':');
    }
    return token;
}

static const kiln_token *next(const kiln_token *token)
{
    return token + (token->text.size > 0);
}

static bool has_word(const char *text, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = text ? strstr(text, word) : NULL; at; at = strstr(at + 1, word))
        if ((at == text || !kiln_is_name_part(at[-1])) && !kiln_is_name_part(at[size]))
            return true;
    return false;
}

bool kiln_formula_mentions(const kiln_formula *formula, const char *name)
{
    for (int s = 0; formula->fused && s < formula->fused->stage_count; s++)
        if (kiln_formula_mentions(formula->fused->formulas[s], name))
            return true;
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
    const kiln_formula *formula;
    kiln_buffer *out;
    const char *copied; /* up to here */
    bool is_assigned[KILN_MAX_TERMS];
} rewriter;

static void copy_through(rewriter *r, const kiln_token *token)
{
    const char *end = token->text.data + token->text.size;
    kiln_buffer_add(r->out, r->copied, (size_t)(end - r->copied));
    r->copied = end;
}

/* Assignments nest no deeper than the translation allows. */
static void rewrite(rewriter *r, const kiln_token *token, const kiln_token *end)
{
    for (bool is_member = false; token < end; token++) {
        const kiln_term *term = is_member ? NULL : assignable(r->formula, token->text);
        is_member = kiln_token_is(token, ".") || kiln_token_is(token, "->");
        const kiln_token *sign = token + 1;
        if (term && kiln_token_is(sign, "["))
            sign = next(end_of_expression(sign + 1));
        if (!term || !kiln_token_is(sign, "="))
            continue;
        token = end_of_expression(sign + 1) - 1;
        r->is_assigned[term - r->formula->terms] = true;
        copy_through(r, sign);
        kiln_buffer_printf(r->out, " kiln_to_%s(", kiln_value_type(term->depth));
        rewrite(r, sign + 1, token + 1);
        copy_through(r, token);
        kiln_buffer_puts(r->out, ")");
    }
}

static void write_tokens(rewriter *r, const kiln_token *first, const kiln_token *end, clkiln_error **error)
{
    const kiln_formula *f = r->formula;
    rewrite(r, first, end);
    size_t wanted = 0;
    const kiln_term *unassigned = NULL;
    KILN_EACH_TERM(term, f) {
        bool is_wanted = term->role == KILN_OUT || term->role == KILN_TOTAL;
        wanted += is_wanted;
        unassigned = is_wanted && !r->is_assigned[term - f->terms] ? term : unassigned;
    }
    const kiln_token *stop = end_of_expression(first);
    bool is_bare = !f->translation_hash && stop > first && next(stop) == end;
    if (unassigned && wanted == 1 && is_bare) {
        kiln_buffer_printf(r->out, "%s = kiln_to_%s(", unassigned->name, kiln_value_type(unassigned->depth));
        copy_through(r, stop - 1);
        kiln_buffer_puts(r->out, "\n)");
    } else if (unassigned) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "the code never assigns %s", unassigned->name);
    }
    kiln_buffer_puts(r->out, r->copied);
}

void kiln_write_code(const kiln_formula *formula, kiln_buffer *code, clkiln_error **error)
{
    kiln_buffer text = {0}, tokens = {0};
    kiln_buffer_puts(&text, formula->code);
    kiln_tokenize(&text, &tokens);
    size_t count = KILN_ITEM_COUNT(&tokens, kiln_token);
    kiln_buffer_add(&tokens, &(kiln_token){0}, sizeof(kiln_token));
    rewriter r = {.formula = formula, .out = code, .copied = kiln_buffer_text(&text)};
    if (text.failed || tokens.failed)
        kiln_raise_memory(error);
    else
        write_tokens(&r, KILN_ITEMS(&tokens, kiln_token), KILN_ITEMS(&tokens, kiln_token) + count, error);
    kiln_buffer_free(&tokens);
    kiln_buffer_free(&text);
}
