/* Reading whole files, and writing them so that a failure never spoils an old one. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "cli/cli.h"
#include "cli/io/stream.h"

typedef struct cli_output {
    const char *shown;
    char *path, *temporary; /* temporary is NULL for a device or a pipe, which is written directly */
    cli_stream *stream;
    FILE *file;    /* the stream's */
    bool is_draft; /* it will soon be replaced, so writing it quickly counts for more than its size */
} cli_output;

/* Close it either way. */
bool cli_output_open(cli_output *output, const char *path, clkiln_error **error);
/* Finishes writing, so that a full disk shows before any of several files is replaced. Takes a zeroed output. */
bool cli_output_flush(cli_output *output, clkiln_error **error);
/* Puts the file in place if there is no error, and otherwise removes it. Takes a zeroed output. */
bool cli_output_close(cli_output *output, clkiln_error **error);

/* A whole file, with a NUL after it, for the caller to free. */
char *cli_read_file(const char *path, size_t limit, size_t *size, clkiln_error **error);
/* A JSON file, as an editor may have saved it. */
json_t *cli_read_json(const char *path, clkiln_error **error);

#endif
