#include "cli/io/files.h"

#include "cli/io/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_JSON_BYTES = 256 << 20
};

static bool fail_writing(const cli_output *output, int cause, clkiln_error **error)
{
    return cli_fail(error, CLKILN_ERROR_IO, "cannot write %s: %s", output->shown, strerror(cause));
}

/* Creates the temporary file that will replace the old one, which may be NULL. */
static int open_temporary(cli_output *output, const struct stat *old)
{
    if (old && access(output->shown, W_OK) != 0)
        return -1;
    /* Through a link, so that the link stays one. */
    output->path = old ? realpath(output->shown, NULL) : NULL;
    if (!output->path)
        output->path = cli_format("%s", output->shown);
    output->temporary = cli_format("%.*s.clkiln-XXXXXX", (int)(basename(output->path) - output->path), output->path);
    mode_t mask = umask(0);
    umask(mask);
    int fd = cli_temporary_create(output->temporary);
    if (fd >= 0)
        fchmod(fd, old ? old->st_mode & 0777 : 0666 & ~mask);
    return fd;
}

bool cli_output_open(cli_output *output, const char *path, clkiln_error **error)
{
    *output = (cli_output){.shown = path};
    if (*error)
        return false;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int fd = exists && !S_ISREG(old.st_mode) ? open(path, O_WRONLY | O_CLOEXEC)
                                             : open_temporary(output, exists ? &old : NULL);
    if (fd < 0)
        return fail_writing(output, errno, error);
    output->stream = cli_stream_new(fd);
    output->file = output->stream->file;
    return true;
}

bool cli_output_flush(cli_output *output, clkiln_error **error)
{
    int cause = output->stream && !*error ? cli_stream_flush(output->stream) : 0;
    return cause ? fail_writing(output, cause, error) : !*error;
}

bool cli_output_close(cli_output *output, clkiln_error **error)
{
    cli_output_flush(output, error);
    if (output->file && fclose(output->file) != 0)
        fail_writing(output, errno, error);
    if (output->file && output->temporary) {
        if (!*error && rename(output->temporary, output->path) != 0)
            fail_writing(output, errno, error);
        if (*error)
            unlink(output->temporary);
        cli_temporary_forget(output->temporary);
    }
    free(output->temporary);
    free(output->path);
    *output = (cli_output){0};
    return !*error;
}

char *cli_read_file(const char *path, size_t limit, size_t *size, clkiln_error **error)
{
    FILE *file = *error ? NULL : fopen(path, "re");
    struct stat info;
    if (!file || fstat(fileno(file), &info) != 0) {
        cli_fail(error, CLKILN_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
        if (file)
            fclose(file);
        return NULL;
    }
    char *data = NULL;
    *size = (uint64_t)info.st_size > limit ? limit + 1 : 0;
    for (size_t room = (size_t)info.st_size + 4096; *size <= limit && !feof(file) && !ferror(file); room *= 2) {
        data = cli_need(realloc(data, room + 1));
        cli_expect_filling(data, room);
        *size += fread(data + *size, 1, room - *size, file);
        data[*size] = '\0';
    }
    if (ferror(file))
        cli_fail(error, CLKILN_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    else if (*size > limit)
        cli_fail(error, CLKILN_ERROR_LIMIT, "%s is over the limit of %s", path, cli_size(limit).text);
    fclose(file);
    if (!*error)
        return data;
    free(data);
    return NULL;
}

json_t *cli_read_json(const char *path, clkiln_error **error)
{
    size_t size;
    char *text = cli_read_file(path, MAX_JSON_BYTES, &size, error);
    if (!text)
        return NULL;
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t where;
    json_t *document = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &where);
    if (!document && memchr(text, '\0', size))
        cli_fail(error, CLKILN_ERROR_INVALID, "%s is UTF-16 or not text; save it as UTF-8", path);
    else if (!document)
        cli_fail(error, CLKILN_ERROR_INVALID, "%s:%d:%d: %s", path, where.line, where.column, where.text);
    free(text);
    return document;
}
