#include "cli/io/stream.h"

#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ssize_t write_all(void *cookie, const char *data, size_t size)
{
    cli_stream *stream = cookie;
    size_t done = 0;
    while (done < size && !stream->cause) {
        ssize_t count = write(stream->fd, data + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            stream->cause = errno;
    }
    return (ssize_t)done;
}

static int close_stream(void *cookie)
{
    cli_stream *stream = cookie;
    int fd = stream->fd;
    free(stream);
    return close(fd);
}

cli_stream *cli_stream_new(int fd)
{
    cli_stream *stream = cli_alloc(1, sizeof *stream);
    stream->fd = fd;
    stream->file =
        cli_need(fopencookie(stream, "w", (cookie_io_functions_t){.write = write_all, .close = close_stream}));
    if (isatty(fd))
        setvbuf(stream->file, NULL, _IOLBF, BUFSIZ);
    return stream;
}

int cli_stream_flush(cli_stream *stream)
{
    fflush(stream->file);
    return stream->cause;
}

static cli_stream *standard_output;

/* At exit, because argp exits by itself after it prints help. */
static void check_stdout(void)
{
    int cause = cli_stream_flush(standard_output);
    if (cause) {
        fprintf(stderr, "clkiln: cannot write to standard output: %s\n", strerror(cause));
        _exit(CLI_EXIT_FAILED);
    }
}

void cli_watch_stdout(void)
{
    /* If one of these is closed, the next file to be opened would take its number, and get what is printed. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            exit(CLI_EXIT_FAILED);
    standard_output = cli_stream_new(STDOUT_FILENO);
    stdout = standard_output->file;
    atexit(check_stdout);
}
