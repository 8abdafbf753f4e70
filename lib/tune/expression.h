/* The integer expressions of clkiln/space.h. */
#ifndef KILN_TUNE_EXPRESSION_H
#define KILN_TUNE_EXPRESSION_H

#include "base/buffer.h"

/* An integer, or else a text. */
typedef struct kiln_term {
    bool is_number;
    int64_t number;
    kiln_bytes text;
} kiln_term;

kiln_term kiln_term_of(kiln_bytes text);

/* False for a name that it does not know. */
typedef bool (*kiln_lookup_fn)(const void *user, kiln_bytes name, kiln_term *term);

/* Evaluates up to `room` expressions with commas between. Those that are not there stay as they are. */
clkiln_status kiln_evaluate(const char *text, kiln_lookup_fn lookup, const void *user, int64_t *values, size_t room,
                            clkiln_error **error);

#endif
