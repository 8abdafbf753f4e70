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

typedef enum path_role {
    INPUT,
    REPLACEABLE_INPUT,
    OUTPUT
} path_role;

typedef struct use {
    char *path;
    file_id id;
    path_role role;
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
    const char *name = basename(path);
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

/* Of two uses of one file. */
static void check_pair(const use *output, const use *other, clkiln_error **error)
{
    bool is_spelled_alike = strcmp(output->path, other->path) == 0;
    if (other->role == OUTPUT && is_spelled_alike)
        cli_fail(error, CLKILN_ERROR_INVALID, "two results would be written to %s", output->path);
    else if (other->role == OUTPUT)
        cli_fail(error, CLKILN_ERROR_INVALID, "two results would be written to one file, as %s and as %s", output->path,
                 other->path);
    else if (other->role == INPUT || !is_spelled_alike)
        cli_fail(error, CLKILN_ERROR_INVALID,
                 "the output %s would overwrite the input %s; give the output another name%s", output->path,
                 other->path, other->role == INPUT ? "" : ", or spell the two alike to replace the input");
}

static bool declare(const char *path, path_role role, clkiln_error **error)
{
    if (!path || *error)
        return !*error;
    use added = {.path = cli_format("%s", path), .role = role};
    if (!identify(added.path, &added.id)) {
        free(added.path);
        return true;
    }
    for (size_t i = 0; i < use_count; i++)
        if ((role == OUTPUT || uses[i].role == OUTPUT) && same_id(uses[i].id, added.id))
            check_pair(uses[i].role == OUTPUT ? &uses[i] : &added, uses[i].role == OUTPUT ? &added : &uses[i], error);
    uses = cli_need(reallocarray(uses, use_count + 1, sizeof *uses));
    uses[use_count++] = added;
    return !*error;
}

bool cli_will_read(const char *path, clkiln_error **error)
{
    return declare(path, INPUT, error);
}

bool cli_will_read_matrix(const char *path, clkiln_error **error)
{
    return declare(path, REPLACEABLE_INPUT, error);
}

bool cli_will_write(const char *path, clkiln_error **error)
{
    return declare(path, OUTPUT, error);
}

bool cli_will_read_source(clkiln_program_source *source, const char *options, clkiln_error **error)
{
    if (*error)
        return false;
    /* A source whose headers cannot be listed may still build. */
    char **files = clkiln_program_source_files(source, options, NULL);
    for (char **path = files; path && *path; path++)
        cli_will_read(*path, error);
    const clkiln_program_source_desc *contents = clkiln_program_source_contents(source);
    for (size_t i = 0; !files && i < contents->piece_count; i++)
        cli_will_read(contents->pieces[i].path, error);
    clkiln_free((void *)files);
    return !*error;
}

bool cli_will_use_arguments(const cli_arguments *arguments, bool writes_outputs, clkiln_error **error)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const cli_argument *argument = &arguments->items[i];
        if (argument->is_read)
            declare(argument->path, writes_outputs ? REPLACEABLE_INPUT : INPUT, error);
        if (argument->is_written && writes_outputs)
            cli_will_write(argument->to_path, error);
        cli_will_read(argument->expect_path, error);
    }
    return !*error;
}
