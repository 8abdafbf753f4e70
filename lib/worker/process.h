/* Starting and ending one worker process. It is spawned, since drivers do not survive fork. */
#ifndef KILN_WORKER_PROCESS_H
#define KILN_WORKER_PROCESS_H

#include "base/error.h"

#include <sys/types.h>

typedef struct kiln_process {
    pid_t pid; /* 0 if it is not running */
    int socket;
    int output; /* a file in memory that receives what the worker prints */
} kiln_process;

/* Returns once the helper has shown that it runs and is of this version. */
clkiln_status kiln_process_start(kiln_process *process, const char *service, clkiln_error **error);

bool kiln_process_has_ended(const kiln_process *process);
/* Kills it without waiting, so that several can end at once. */
void kiln_process_kill(const kiln_process *process);
/* Kills it and waits. Raises an error that says how the subject ended, with the last of what it printed. */
void kiln_process_end(kiln_process *process, const char *subject, clkiln_error **error);

#endif
