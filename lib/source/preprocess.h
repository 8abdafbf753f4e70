/* A C preprocessor for reading a source on the host. The driver is never given its output.
 *
 * It does not know the driver's own macros, so it takes the outcome of each condition that uses one from its caller,
 * who can try every combination. */
#ifndef KILN_SOURCE_PREPROCESS_H
#define KILN_SOURCE_PREPROCESS_H

#include "source/token.h"

enum {
    KILN_MAX_DRIVER_CONDITIONS = 6
};

typedef enum kiln_preprocessed {
    KILN_PREPROCESSED,
    KILN_REACHED_ERROR, /* an #error */
    KILN_NOT_FOLLOWED,  /* an #include, something malformed, or a limit */
    KILN_PREPROCESS_NO_MEMORY,
} kiln_preprocessed;

typedef struct kiln_preprocessor {
    const kiln_buffer *input; /* kiln_token */
    const char *driver_flags; /* a name that occurs in them may be the driver's macro too */

    /* The conditions on the driver's macros that any run has met. Bit i of outcomes says whether the i-th holds. */
    uint64_t conditions[KILN_MAX_DRIVER_CONDITIONS];
    unsigned condition_count, outcomes;

    kiln_buffer output; /* kiln_token, and then one with no text */
    kiln_buffer pasted; /* char *: the texts that ## made */
} kiln_preprocessor;

/* Replaces the output of the run before. */
kiln_preprocessed kiln_preprocessor_run(kiln_preprocessor *preprocessor);
void kiln_preprocessor_free(kiln_preprocessor *preprocessor);

#endif
