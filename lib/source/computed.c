#include "source/computed.h"

#include "source/expand.h"
#include "source/macros.h"

#include <stdlib.h>

#define MARKER "CLKILN_DEFINITION_OF_"

enum {
    MAX_EXPANSIONS = 1024,   /* of one #include */
    MAX_TOKENS = 1 << 14,    /* in one expansion */
    MAX_ALL_TOKENS = 1 << 23 /* in all those of a unit */
};

/* A #define. */
typedef struct mention {
    const kiln_file *file;
    size_t directive;
    kiln_edge *edge; /* NULL for an option */
} mention;

/* A directive as tokens. */
typedef struct line {
    kiln_buffer text, tokens;
} line;

/* One way in which a macro may be defined. */
typedef struct state {
    line line;
    kiln_definition definition;
} state;

typedef struct macro {
    UT_hash_handle hh;
    kiln_buffer mentions;
    bool is_option, is_undefined_by_file, is_unreadable;

    bool has_states;
    kiln_buffer states;
    size_t chosen;    /* an index into states, or their count for "not defined" */
    size_t chosen_in; /* the last expansion that looked it up */
} macro;

struct kiln_definitions {
    kiln_expander expander; /* first, so that a pointer to it is one to the whole */
    kiln_unit *unit;
    size_t *work;
    macro *macros;
    kiln_buffer texts;
    kiln_token latest;

    /* macro *: those that an expansion has looked up, in order. The next expansion repeats these choices. */
    kiln_buffer path;
    size_t looked_up, expansion;
    bool is_unreadable, has_reserved;
};

static macro *find_or_add(kiln_definitions *d, kiln_bytes name)
{
    macro *m;
    HASH_FIND(hh, d->macros, name.data, name.size, m);
    if (m)
        return m;
    char *key = strndup(name.data, name.size);
    kiln_buffer_add(&d->texts, &key, sizeof key);
    if (d->texts.failed)
        free(key);
    m = key && !d->texts.failed ? calloc(1, sizeof *m) : NULL;
    if (m)
        HASH_ADD_KEYPTR(hh, d->macros, key, name.size, m);
    if (m && KILN_ADDED(m))
        return m;
    free(m);
    return NULL;
}

/* node is NULL for options. */
static bool add_file(kiln_definitions *d, const kiln_file *file, kiln_unit_file *node, bool is_unreadable)
{
    for (size_t i = 0; file && i < kiln_directive_count(file); i++) {
        const kiln_directive *directive = kiln_directive_at(file, i);
        bool defines = directive->kind == KILN_DEFINE;
        if (!defines && (directive->kind != KILN_UNDEF || !node))
            continue;
        macro *m = find_or_add(d, kiln_bytes_of(kiln_word(file, directive->name)));
        if (m && defines)
            kiln_buffer_add(&m->mentions, &(mention){file, i, node ? &node->edges[i] : NULL}, sizeof(mention));
        if (!m || m->mentions.failed)
            return false;
        m->is_option |= !node;
        m->is_undefined_by_file |= !defines;
        m->is_unreadable |= is_unreadable;
    }
    return true;
}

/* Returns what follows the directive's own name. */
static kiln_tokens read_line(line *l, const kiln_file *file, size_t index)
{
    const kiln_directive *directive = kiln_directive_at(file, index);
    kiln_buffer_add(&l->text, file->text.data + directive->start, directive->end - directive->start);
    kiln_tokenize(&l->text, &l->tokens);
    l->tokens.failed |= l->text.failed;
    kiln_tokens rest = kiln_tokens_of(&l->tokens);
    while (rest.at != rest.end && !rest.at++->is_name)
        continue;
    return rest;
}

static void free_line(line *l)
{
    kiln_buffer_free(&l->text);
    kiln_buffer_free(&l->tokens);
}

static size_t state_count(const macro *m)
{
    return KILN_ITEM_COUNT(&m->states, state);
}

static size_t choice_count(const macro *m)
{
    return state_count(m) + (!m->is_option || m->is_undefined_by_file);
}

/* Returns the definition's number, which counts from 1. Those that are written alike share one. */
static size_t add_state(kiln_definitions *d, macro *m, const mention *define)
{
    state made = {0};
    kiln_tokens rest = read_line(&made.line, define->file, define->directive);
    size_t i = 0;
    while (i < state_count(m) && !kiln_bytes_equal(kiln_buffer_bytes(&KILN_ITEMS(&m->states, state)[i].line.text),
                                                   kiln_buffer_bytes(&made.line.text)))
        i++;
    m->is_unreadable |= rest.at == rest.end || i == MAX_EXPANSIONS ||
                        !kiln_definition_read(&made.definition, (kiln_tokens){rest.at + 1, rest.end});
    bool is_new = i == state_count(m);
    if (is_new)
        kiln_buffer_add(&m->states, &made, sizeof made);
    if (made.line.tokens.failed || m->states.failed)
        d->expander.result = KILN_PREPROCESS_NO_MEMORY;
    if (!is_new || m->states.failed)
        free_line(&made.line);
    return i + 1;
}

/* Most macros play no part in any header's name, so they are read only when one is looked up. */
static void read_states(kiln_definitions *d, macro *m)
{
    const mention *mentions = KILN_ITEMS(&m->mentions, mention);
    m->has_states = true;
    for (size_t i = 0; !m->is_unreadable && i < KILN_ITEM_COUNT(&m->mentions, mention); i++) {
        size_t number = add_state(d, m, &mentions[i]);
        if (mentions[i].edge)
            mentions[i].edge->marker = number;
    }
    if (m->is_option && choice_count(m) > 1)
        kiln_buffer_printf(&d->unit->markers, "#define " MARKER "%s 1\n", (const char *)m->hh.key);
}

static kiln_definition *choose(kiln_expander *expander, const kiln_token *name)
{
    kiln_definitions *d = (kiln_definitions *)expander;
    /* ## can make a token that is no identifier. */
    if (kiln_identifier_length(name->text.data) < name->text.size || kiln_token_is(name, "defined"))
        return NULL;
    macro *m = find_or_add(d, name->text);
    if (m && !m->has_states)
        read_states(d, m);
    if (m && m->chosen_in != d->expansion) {
        m->chosen_in = d->expansion;
        if (d->looked_up++ == KILN_ITEM_COUNT(&d->path, macro *)) {
            m->chosen = 0;
            kiln_buffer_add(&d->path, &m, sizeof(macro *));
        }
    }
    if (!m || d->path.failed)
        expander->result = KILN_PREPROCESS_NO_MEMORY;
    if (!m || expander->result)
        return NULL;
    d->is_unreadable |= m->is_unreadable;
    if (m->chosen < state_count(m) && !m->is_unreadable)
        return &KILN_ITEMS(&m->states, state)[m->chosen].definition;
    d->has_reserved |= kiln_has_reserved_name(m->hh.key);
    return NULL;
}

kiln_definitions *kiln_definitions_new(kiln_unit *unit, size_t *work)
{
    kiln_definitions *d = calloc(1, sizeof *d);
    if (!d)
        return NULL;
    *d = (kiln_definitions){.expander = {choose, MAX_TOKENS, &d->texts, &d->latest}, .unit = unit, .work = work};
    kiln_buffer_truncate(&unit->markers, 0);
    const kiln_options *options = &unit->options;
    bool is_made = add_file(d, options->defines, NULL, false) &&
                   add_file(d, options->extra_defines, NULL, options->extra_is_quoted);
    for (size_t i = 0; is_made && i < kiln_node_count(unit); i++)
        is_made = add_file(d, kiln_node_at(unit, i)->file, kiln_node_at(unit, i), false);
    if (is_made)
        return d;
    kiln_definitions_free(d);
    return NULL;
}

static void free_macro(macro *m)
{
    for (size_t i = 0; i < state_count(m); i++)
        free_line(&KILN_ITEMS(&m->states, state)[i].line);
    kiln_buffer_free(&m->states);
    kiln_buffer_free(&m->mentions);
    free(m);
}

void kiln_definitions_free(kiln_definitions *definitions)
{
    if (!definitions)
        return;
    KILN_TABLE_FREE(definitions->macros, macro, free_macro);
    kiln_texts_free(&definitions->texts);
    kiln_buffer_free(&definitions->path);
    free(definitions);
}

/* Moves to the next combination of choices, as an odometer does. False after the last. */
static bool choose_again(kiln_definitions *d)
{
    for (; d->path.size; kiln_buffer_truncate(&d->path, d->path.size - sizeof(macro *))) {
        macro *last = KILN_ITEMS(&d->path, macro *)[KILN_ITEM_COUNT(&d->path, macro *) - 1];
        if (++last->chosen < choice_count(last))
            return true;
    }
    return false;
}

/* A word that the unit never defines is tested too, because the driver may. */
static void write_condition(const kiln_definitions *d, kiln_buffer *out)
{
    kiln_buffer_puts(out, out->size ? " || (1" : "(1");
    for (size_t i = 0; i < KILN_ITEM_COUNT(&d->path, macro *); i++) {
        const macro *m = KILN_ITEMS(&d->path, macro *)[i];
        const char *name = m->hh.key;
        if (m->chosen == state_count(m))
            kiln_buffer_printf(out, " && !defined(%s)", name);
        else if (choice_count(m) > 1)
            kiln_buffer_printf(out, " && defined(%s) && " MARKER "%s == %zu", name, name, m->chosen + 1);
    }
    kiln_buffer_puts(out, ")");
}

/* Appends `"name` or `<name`, or nothing if the tokens are not a header's name. */
static void write_spelling(kiln_tokens tokens, kiln_buffer *out)
{
    if (tokens.at == tokens.end)
        return;
    const kiln_token *first = tokens.at, *last = tokens.end - 1;
    if (first == last && first->text.size > 2 && *first->text.data == '"')
        kiln_buffer_add(out, first->text.data, first->text.size - 1);
    if (last - first < 2 || !kiln_token_is(first, "<") || !kiln_token_is(last, ">"))
        return;
    for (const kiln_token *at = first; at != last; at++)
        kiln_buffer_printf(out, "%.*s%s", KILN_SHOW(at->text), at[1].follows_space ? " " : "");
}

/* Takes over the spelling. False if memory runs out. */
static bool add_choice(const kiln_definitions *d, kiln_edge *edge, kiln_buffer *spelling)
{
    while (edge->next && !kiln_bytes_are(kiln_buffer_bytes(spelling), edge->next->spelling))
        edge = edge->next;
    if (!edge->next) {
        edge->next = calloc(1, sizeof *edge);
        if (!edge->next)
            return false;
        edge->next->spelling = edge->next->expanded = kiln_buffer_take(spelling);
    }
    write_condition(d, &edge->next->condition);
    return !edge->next->condition.failed;
}

/* An expansion that is malformed names no header, which is an error only if the compiler chooses it. */
static kiln_computed expand_once(kiln_definitions *d, kiln_tokens operand, kiln_edge *edge)
{
    kiln_expander *expander = &d->expander;
    kiln_buffer tokens = {0}, spelling = {0};
    d->expansion++;
    d->looked_up = expander->expanded = 0;
    expander->result = KILN_PREPROCESSED;
    kiln_expand_macros(expander, operand, &tokens);
    *d->work += expander->expanded + (size_t)(operand.end - operand.at) + 1;
    if (!expander->result)
        write_spelling(kiln_tokens_of(&tokens), &spelling);
    if (spelling.size && !spelling.failed && !add_choice(d, edge, &spelling))
        expander->result = KILN_PREPROCESS_NO_MEMORY;
    kiln_expander_release(expander, &tokens);
    kiln_expander_release(expander, &spelling);
    if (expander->result == KILN_PREPROCESS_NO_MEMORY || d->unit->markers.failed)
        return KILN_COMPUTED_NO_MEMORY;
    bool is_followed = expander->result != KILN_PAST_LIMIT && !d->is_unreadable && *d->work <= MAX_ALL_TOKENS;
    return is_followed ? KILN_COMPUTED : KILN_NOT_COMPUTED;
}

kiln_computed kiln_compute_include(kiln_definitions *definitions, kiln_unit_file *node, size_t directive)
{
    line include = {0};
    kiln_tokens operand = read_line(&include, node->file, directive);
    kiln_computed result = include.tokens.failed ? KILN_COMPUTED_NO_MEMORY : KILN_COMPUTED;
    definitions->has_reserved = false;
    kiln_buffer_truncate(&definitions->path, 0);
    for (size_t count = 0; result == KILN_COMPUTED && (count == 0 || choose_again(definitions)); count++)
        result =
            count < MAX_EXPANSIONS ? expand_once(definitions, operand, &node->edges[directive]) : KILN_NOT_COMPUTED;
    free_line(&include);
    return result == KILN_COMPUTED && definitions->has_reserved ? KILN_COMPUTED_WITH_RESERVED : result;
}

void kiln_write_marker(kiln_buffer *out, const kiln_unit_file *node, size_t directive)
{
    const char *name = kiln_word(node->file, kiln_directive_at(node->file, directive)->name);
    kiln_buffer_printf(out, "#undef " MARKER "%s\n#define " MARKER "%s %zu\n", name, name,
                       node->edges[directive].marker);
}
