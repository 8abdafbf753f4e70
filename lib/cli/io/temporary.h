/* Temporary files that are removed if the program exits, or a signal such as Ctrl-C ends it. For the main thread. */
#ifndef CLI_TEMPORARY_H
#define CLI_TEMPORARY_H

/* As mkstemp. The pattern is borrowed until it is forgotten. */
int cli_temporary_create(char *pattern);
/* Call it once the file has been renamed or removed. */
void cli_temporary_forget(const char *path);

#endif
