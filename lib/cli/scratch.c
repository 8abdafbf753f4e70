#include "cli/scratch.h"

#include "cli/cli.h"

#include <ftw.h>
#include <stdlib.h>

char *cli_scratch_folder_new(void)
{
    const char *parent = getenv("TMPDIR");
    char *path = cli_format("%s/clkiln-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    if (mkdtemp(path))
        return path;
    free(path);
    return NULL;
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *position)
{
    (void)info, (void)kind, (void)position;
    remove(path);
    return 0;
}

void cli_scratch_folder_remove(char *path)
{
    if (path)
        nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    free(path);
}
