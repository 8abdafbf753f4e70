/* Streams that remember why a write failed. libc keeps only that one did, and errno has changed by the time we ask. */
#ifndef CLI_STREAM_H
#define CLI_STREAM_H

#include <stdio.h>

typedef struct cli_stream {
    FILE *file;
    int fd, cause;
} cli_stream;

/* Takes over fd. Closing the file closes it, and frees the stream. */
cli_stream *cli_stream_new(int fd);
/* Returns the errno of the first write that failed, or 0. */
int cli_stream_flush(cli_stream *stream);

/* Makes stdout such a stream. The program then fails at its exit if anything that it printed was lost. */
void cli_watch_stdout(void);

#endif
