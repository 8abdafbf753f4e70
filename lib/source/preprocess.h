/* A C preprocessor for reading a source on the host.
 *
 * It does not know the driver's own macros, so it takes the outcome of each condition that uses one from its caller,
 * who can try every combination. */
#ifndef KILN_SOURCE_PREPROCESS_H
#define KILN_SOURCE_PREPROCESS_H

#include "source/expand.h"

enum {
    KILN_MAX_DRIVER_CONDITIONS = 6,
    KILN_MAX_EXPANDED_TOKENS = 1 << 21
};

typedef struct kiln_preprocessor {
    const kiln_buffer *input; /* kiln_token */
    const char *driver_flags; /* a name that occurs in them may be the driver's macro too */

    /* The conditions on the driver's macros that any run has met. Bit i of outcomes says whether the i-th holds. */
    uint64_t conditions[KILN_MAX_DRIVER_CONDITIONS];
    unsigned condition_count, outcomes;

    /* A formula has no outcomes. In its header, which is the first lenient_count tokens, every branch that the driver
     * might take is read, the macros defined there stay unexpanded, and a directive that cannot be followed is left for
     * the driver to judge. In its code such a condition is not followed, and a #pragma is passed on as one token. */
    bool reads_formula;
    size_t lenient_count;

    kiln_token latest;  /* the directive or the macro that a run stopped at */
    kiln_buffer output; /* kiln_token, and then one with no text */
    kiln_buffer pasted; /* char *: the texts that # and ## made */
} kiln_preprocessor;

/* Replaces the output of the run before. */
kiln_preprocessed kiln_preprocessor_run(kiln_preprocessor *preprocessor);
void kiln_preprocessor_free(kiln_preprocessor *preprocessor);

#endif
