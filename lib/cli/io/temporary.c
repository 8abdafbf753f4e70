#include "cli/io/temporary.h"

#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct temporary {
    const char *path;
    struct temporary *next;
} temporary;

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
static struct sigaction earlier_actions[CLI_COUNT(signals)];

/* The list changes only in the owner's thread, with the signals blocked. */
static temporary *temporaries;
static pid_t owner;
static pthread_t owner_thread;

static void remove_all(void)
{
    /* A forked worker has a copy of the list, but the files are not its own. */
    for (const temporary *file = temporaries; file && getpid() == owner; file = file->next)
        unlink(file->path);
}

static void on_signal(int number)
{
    /* A driver's thread may get the signal while the list is changing. */
    if (getpid() == owner && !pthread_equal(pthread_self(), owner_thread)) {
        pthread_kill(owner_thread, number);
        return;
    }
    remove_all();
    for (size_t i = 0; i < CLI_COUNT(signals); i++)
        if (signals[i] == number)
            sigaction(number, &earlier_actions[i], NULL);
    raise(number);
}

static void start_watching(void)
{
    owner = getpid();
    owner_thread = pthread_self();
    atexit(remove_all);
    for (size_t i = 0; i < CLI_COUNT(signals); i++)
        if (sigaction(signals[i], NULL, &earlier_actions[i]) == 0 && earlier_actions[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}

static sigset_t block_signals(void)
{
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < CLI_COUNT(signals); i++)
        sigaddset(&blocked, signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    return before;
}

int cli_temporary_create(char *pattern)
{
    temporary *file = cli_alloc(1, sizeof *file);
    sigset_t before = block_signals();
    if (!owner)
        start_watching();
    int fd = mkostemp(pattern, O_CLOEXEC), cause = errno;
    *file = (temporary){pattern, temporaries};
    if (fd >= 0)
        temporaries = file;
    else
        free(file);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return fd;
}

void cli_temporary_forget(const char *path)
{
    sigset_t before = block_signals();
    temporary **link = &temporaries;
    while ((*link)->path != path)
        link = &(*link)->next;
    temporary *file = *link;
    *link = file->next;
    free(file);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
