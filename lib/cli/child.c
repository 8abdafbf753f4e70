#include "cli/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the child's ID, or -1 with errno. The child starts with the signal settings that this process was given. */
static pid_t start(char **argv)
{
    sigset_t all, mask;
    int failure[2], cause = 0;
    if (pipe2(failure, O_CLOEXEC) != 0)
        return -1;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        /* SIGKILL cannot be passed on in any other way. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        if (getppid() == parent)
            execvp(argv[0], argv);
        cause = errno;
        _exit(write(failure[1], &cause, sizeof cause) < 0);
    }
    cause = errno;
    close(failure[1]);
    if (child > 0 && read(failure[0], &cause, sizeof cause) > 0) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(failure[0]);
    errno = cause;
    return child;
}

/* A terminal signals the child itself, as one of its foreground group; but it hangs up only on the session's leader. */
static bool should_pass_on(const siginfo_t *info, pid_t child)
{
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGALRM || (info->si_signo == SIGHUP && getsid(0) == getpid());
    return info->si_code <= SI_USER && info->si_pid != child;
}

bool cli_run_child(char **argv, int *status)
{
    sigset_t all;
    sigfillset(&all);
    pid_t child = start(argv);
    if (child < 0)
        return false;
    for (;;) {
        siginfo_t info;
        int number = sigwaitinfo(&all, &info);
        /* The first process of a container inherits every orphan. */
        for (pid_t ended; number == SIGCHLD && (ended = waitpid(-1, status, WNOHANG)) > 0;)
            if (ended == child)
                return true;
        if (number > 0 && should_pass_on(&info, child))
            kill(child, number);
        if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
            raise(SIGSTOP);
    }
}

int cli_end_like_child(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, WTERMSIG(status));
    fflush(NULL);
    /* A dump of this process could replace the child's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &own, NULL);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}
