/* A private folder in $TMPDIR, for the length of a command. */
#ifndef CLI_SCRATCH_H
#define CLI_SCRATCH_H

/* NULL, with errno, if none can be made. */
char *cli_scratch_folder_new(void);
/* Removes it with all that it holds, and frees the path. Takes NULL. */
void cli_scratch_folder_remove(char *path);

#endif
