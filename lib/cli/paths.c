#include "cli/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A file that exists is known by its inode, and a new one by its folder's inode and its name. */
typedef struct file_id {
    dev_t device;
    ino_t inode;
    const char *new_name;
} file_id;

typedef struct use {
    char *path;
    file_id id;
    bool is_written;
} use;

static use *uses;
static size_t use_count;

/* False for a device or a pipe, which may be named any number of times, and for a path in no folder. */
static bool identify(const char *path, file_id *id)
{
    struct stat info;
    if (stat(path, &info) == 0) {
        *id = (file_id){info.st_dev, info.st_ino, ""};
        return S_ISREG(info.st_mode);
    }
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char *folder = cli_format("%.*s.", (int)(name - path), path);
    bool found = stat(folder, &info) == 0;
    free(folder);
    if (found)
        *id = (file_id){info.st_dev, info.st_ino, name};
    return found;
}

static bool same_id(file_id a, file_id b)
{
    return a.device == b.device && a.inode == b.inode && strcmp(a.new_name, b.new_name) == 0;
}

static void refuse(const use *earlier, const use *later, clkiln_error **error)
{
    if (earlier->is_written && later->is_written && strcmp(earlier->path, later->path) == 0)
        cli_fail(error, CLKILN_ERROR_INVALID, "two results would be written to %s", later->path);
    else if (earlier->is_written && later->is_written)
        cli_fail(error, CLKILN_ERROR_INVALID, "two results would be written to one file, as %s and as %s",
                 earlier->path, later->path);
    else
        cli_fail(error, CLKILN_ERROR_INVALID,
                 "the output %s would overwrite the input %s; give the output another name",
                 (later->is_written ? later : earlier)->path, (later->is_written ? earlier : later)->path);
}

static bool declare(const char *path, bool is_written, clkiln_error **error)
{
    if (!path || *error)
        return !*error;
    use added = {.path = cli_format("%s", path), .is_written = is_written};
    if (!identify(added.path, &added.id)) {
        free(added.path);
        return true;
    }
    for (size_t i = 0; i < use_count; i++)
        if ((is_written || uses[i].is_written) && same_id(uses[i].id, added.id))
            refuse(&uses[i], &added, error);
    uses = cli_need(reallocarray(uses, use_count + 1, sizeof *uses));
    uses[use_count++] = added;
    return !*error;
}

bool cli_will_read(const char *path, clkiln_error **error)
{
    return declare(path, false, error);
}

bool cli_will_write(const char *path, clkiln_error **error)
{
    return declare(path, true, error);
}

bool cli_will_read_source(clkiln_program_source *source, const char *options, clkiln_error **error)
{
    if (*error)
        return false;
    /* A source whose headers cannot be listed may still build. */
    clkiln_program_source *bundle = clkiln_program_source_bundle(source, options, NULL);
    const clkiln_program_source_desc *contents = clkiln_program_source_contents(bundle ? bundle : source);
    for (size_t i = 0; i < contents->piece_count; i++)
        cli_will_read(contents->pieces[i].path, error);
    for (size_t i = 0; i < contents->header_count; i++)
        cli_will_read(contents->headers[i].path, error);
    clkiln_program_source_unref(bundle);
    return !*error;
}

static bool is_updated(const cli_argument *argument)
{
    file_id from, to;
    return argument->is_written && argument->to_path && identify(argument->path, &from) &&
           identify(argument->to_path, &to) && same_id(from, to);
}

bool cli_will_use_arguments(const cli_arguments *arguments, bool writes_outputs, clkiln_error **error)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const cli_argument *argument = &arguments->items[i];
        if (argument->is_read && argument->path && !(writes_outputs && is_updated(argument)))
            cli_will_read(argument->path, error);
        if (argument->is_written && writes_outputs)
            cli_will_write(argument->to_path, error);
        cli_will_read(argument->expect_path, error);
    }
    return !*error;
}
