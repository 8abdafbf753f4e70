/* Small computations whose results on a device are compared with the host's. */
#ifndef CLI_SELF_CHECKS_H
#define CLI_SELF_CHECKS_H

#include "cli/cli.h"

typedef struct cli_check_location {
    const uint8_t *picture;
    const double *results; /* those before this location are right */
    int row, col;
} cli_check_location;

typedef struct cli_self_check {
    const char *title; /* such as "a map" */
    /* Both take a picture of bytes. The device's result is a new matrix of one channel. */
    clkiln_mat *(*on_device)(clkiln_context *context, clkiln_mat *picture, clkiln_error **error);
    double (*on_host)(cli_check_location at);
} cli_self_check;

/* The first is a trivial kernel, and the last has no title. */
extern const cli_self_check cli_self_checks[];

typedef struct cli_mismatch {
    size_t index;
    double actual, expected;
} cli_mismatch;

/* Returns whether the results agree. If they do not, it sets either the error or the first mismatch. */
bool cli_self_check_run(clkiln_context *context, const cli_self_check *check, cli_mismatch *mismatch,
                        clkiln_error **error);

#endif
