/* The expansion of C's macros. The caller keeps the macros, and says which one a name stands for. */
#ifndef KILN_SOURCE_EXPAND_H
#define KILN_SOURCE_EXPAND_H

#include "source/token.h"

enum {
    KILN_MAX_MACRO_NESTING = 128 /* of conditionals, and of macros' arguments */
};

typedef enum kiln_preprocessed {
    KILN_PREPROCESSED,
    KILN_REACHED_ERROR, /* an #error */
    KILN_NOT_FOLLOWED,  /* an #include, or something malformed */
    KILN_PAST_LIMIT,
    KILN_PREPROCESS_NO_MEMORY,
} kiln_preprocessed;

typedef struct kiln_tokens {
    const kiln_token *at, *end;
} kiln_tokens;

static inline kiln_tokens kiln_tokens_of(const kiln_buffer *tokens)
{
    const kiln_token *first = KILN_ITEMS(tokens, kiln_token);
    return (kiln_tokens){first, first ? first + KILN_ITEM_COUNT(tokens, kiln_token) : NULL};
}

/* Drops the first token if it has this text. */
static inline bool kiln_tokens_take(kiln_tokens *tokens, const char *text)
{
    bool found = tokens->at != tokens->end && kiln_token_is(tokens->at, text);
    if (found)
        tokens->at++;
    return found;
}

typedef struct kiln_definition {
    kiln_tokens parameters, body; /* parameters has the commas too, and is NULL for an object-like macro */
    bool is_active;
} kiln_definition;

/* Reads what follows the name in a #define, and borrows it. False if it is malformed. */
bool kiln_definition_read(kiln_definition *definition, kiln_tokens line);

typedef struct kiln_expander {
    /* Returns NULL unless the name is a macro now. */
    kiln_definition *(*find)(struct kiln_expander *expander, const kiln_token *name);
    size_t limit;       /* on `expanded` */
    kiln_buffer *texts; /* char *: receives the texts that # and ## make, for kiln_texts_free */
    kiln_token *latest; /* receives the name of each macro that is expanded */

    kiln_preprocessed result;
    size_t depth, expanded;
} kiln_expander;

/* Appends the expansion of the input to out, a buffer of kiln_token, or sets the result. */
void kiln_expand_macros(kiln_expander *expander, kiln_tokens input, kiln_buffer *out);
/* As ## does. */
void kiln_paste(kiln_expander *expander, kiln_token *left, const kiln_token *right);
void kiln_texts_free(kiln_buffer *texts);

/* Sets the result, unless it is set already. */
static inline void kiln_expander_stop(kiln_expander *expander, kiln_preprocessed result)
{
    expander->result = expander->result ? expander->result : result;
}

/* Frees a buffer, and sets the result if it ran out of memory. */
void kiln_expander_release(kiln_expander *expander, kiln_buffer *buffer);

#endif
