/* Evaluates C's expressions on 64-bit integers: the conditions of #if, and the constraints and sizes of clkiln/space.h.
 */
#ifndef KILN_SOURCE_EXPRESSION_H
#define KILN_SOURCE_EXPRESSION_H

#include "source/token.h"

/* An integer, or else a text. */
typedef struct kiln_term {
    bool is_number;
    int64_t number;
    kiln_bytes text;
} kiln_term;

kiln_term kiln_term_of(kiln_bytes text);

/* False for a name that it does not know. */
typedef bool (*kiln_lookup_fn)(const void *user, kiln_bytes name, kiln_term *term);

/* Evaluates up to `capacity` expressions with commas between them. The other values stay as they are. */
clkiln_status kiln_evaluate(const char *text, kiln_lookup_fn lookup, const void *user, int64_t *values, size_t capacity,
                            clkiln_error **error);

/* For #if, whose macros have been expanded: any name but `true` is 0, and overflow wraps around. Returns false if the
 * tokens are not one expression. */
bool kiln_evaluate_condition(const kiln_token *first, const kiln_token *end, int64_t *value);

#endif
