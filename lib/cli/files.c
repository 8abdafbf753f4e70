#include "cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_JSON_BYTES = 256 << 20
};

static bool fail_writing(const cli_output *output, clkiln_error **error)
{
    return cli_fail(error, CLKILN_ERROR_IO, "cannot write %s: %s", output->shown, strerror(errno));
}

bool cli_output_open(cli_output *output, const char *path, clkiln_error **error)
{
    *output = (cli_output){.shown = path};
    if (*error)
        return false;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        output->file = fopen(path, "we");
        return output->file || fail_writing(output, error);
    }
    if (exists && access(path, W_OK) != 0)
        return fail_writing(output, error);
    /* Through a link, so that the link stays one. */
    output->path = exists ? realpath(path, NULL) : NULL;
    if (!output->path)
        output->path = cli_format("%s", path);
    const char *slash = strrchr(output->path, '/');
    output->aside = cli_format("%.*s.clkiln-XXXXXX", slash ? (int)(slash + 1 - output->path) : 0, output->path);
    mode_t mask = umask(0);
    umask(mask);
    int fd = mkostemp(output->aside, O_CLOEXEC);
    if (fd < 0) {
        fail_writing(output, error);
        free(output->aside);
        output->aside = NULL;
        return false;
    }
    fchmod(fd, exists ? old.st_mode & 0777 : 0666 & ~mask);
    output->file = cli_need(fdopen(fd, "w"));
    return true;
}

bool cli_output_flush(cli_output *output, clkiln_error **error)
{
    return !*error && ((fflush(output->file) == 0 && !ferror(output->file)) || fail_writing(output, error));
}

bool cli_output_close(cli_output *output, clkiln_error **error)
{
    if (output->file) {
        cli_output_flush(output, error);
        if (fclose(output->file) != 0)
            fail_writing(output, error);
    }
    if (output->aside && !*error && rename(output->aside, output->path) != 0)
        fail_writing(output, error);
    if (output->aside && *error)
        unlink(output->aside);
    free(output->aside);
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
