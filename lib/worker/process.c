#include "worker/process.h"

#include "base/file.h"
#include "worker/channel.h"
#include "worker/helper.h"

#include <clkiln/api.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_LAST_WORDS = 4000,
    /* For the helper to say hello, and for the rest of any message that it has begun. */
    RECEIVE_WAIT_SECONDS = 30
};

/* The socket becomes the helper's standard input. Returns an errno value. */
static int spawn(pid_t *pid, char *const *argv, int socket, int output)
{
    /* A terminal's interrupt reaches the whole process group, but it is for the owner to end its workers. */
    sigset_t blocked, restored;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGTERM);
    sigaddset(&blocked, SIGHUP);
    /* PoCL waits for its linker, which it cannot do if the host ignores SIGCHLD. */
    sigemptyset(&restored);
    sigaddset(&restored, SIGCHLD);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; !cause && fd <= STDERR_FILENO; fd++)
        cause = posix_spawn_file_actions_adddup2(&actions, fd == STDIN_FILENO ? socket : output, fd);
    if (!cause)
        cause = posix_spawn(pid, argv[0], &actions, &attributes, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

/* A host that has closed a standard descriptor may still print to it, and that must not reach a worker. Takes -1. */
static int move_past_standard(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    kiln_close(fd);
    return moved;
}

static clkiln_status launch(kiln_process *process, char *path, const char *service, clkiln_error **error)
{
    int ends[2] = {-1, -1};
    char *name = strdup(service);
    bool has_socket = name && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    *process = (kiln_process){.socket = move_past_standard(ends[0])};
    const struct timeval wait = {.tv_sec = RECEIVE_WAIT_SECONDS};
    has_socket = has_socket && process->socket >= 0 &&
                 setsockopt(process->socket, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait) == 0;
    process->output = has_socket ? move_past_standard(memfd_create("worker", MFD_CLOEXEC)) : -1;
    int cause =
        process->output < 0 ? errno : spawn(&process->pid, (char *[]){path, name, NULL}, ends[1], process->output);
    free(name);
    kiln_close(ends[1]);
    if (!cause)
        return CLKILN_OK;
    kiln_close(process->socket);
    kiln_close(process->output);
    process->pid = 0;
    errno = cause;
    return KILN_FAIL_ERRNO(error, "cannot start %s", path);
}

static bool is_our_version(const kiln_process *process, const char *path, clkiln_error **error)
{
    kiln_buffer version = {0};
    bool has_answered = kiln_channel_receive(process->socket, NULL, &version);
    bool is_ours = has_answered && kiln_bytes_are(kiln_buffer_bytes(&version), clkiln_version());
    if (has_answered && !is_ours)
        kiln_raise(error, CLKILN_ERROR_UNSUPPORTED, "%s belongs to clkiln %.40s, but this is clkiln %s", path,
                   kiln_buffer_text(&version), clkiln_version());
    kiln_buffer_free(&version);
    return is_ours;
}

clkiln_status kiln_process_start(kiln_process *process, const char *service, clkiln_error **error)
{
    /* A helper could not tell that its environment comes from a less privileged user. */
    if (getauxval(AT_SECURE))
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "a set-user-ID program does not start workers");
    char *path = kiln_helper_path();
    clkiln_status status = path ? launch(process, path, service, error) : KILN_FAIL_MEMORY(error);
    if (status == CLKILN_OK && !is_our_version(process, path, error)) {
        kiln_process_end(process, path, error);
        status = CLKILN_ERROR_UNSUPPORTED;
    }
    free(path);
    return status;
}

bool kiln_process_has_ended(const kiln_process *process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void kiln_process_kill(const kiln_process *process)
{
    /* The host may have reaped it already, and its number may then be another process's. */
    if (!kiln_process_has_ended(process))
        kill(process->pid, SIGKILL);
}

void kiln_process_end(kiln_process *process, const char *subject, clkiln_error **error)
{
    int status = 0;
    pid_t reaped;
    kiln_process_kill(process);
    do
        reaped = waitpid(process->pid, &status, 0);
    while (reaped < 0 && errno == EINTR);

    char printed[MAX_LAST_WORDS + 1] = "";
    off_t size = lseek(process->output, 0, SEEK_END);
    ssize_t count = pread(process->output, printed, MAX_LAST_WORDS, size > MAX_LAST_WORDS ? size - MAX_LAST_WORDS : 0);
    while (count > 0 && printed[count - 1] == '\n')
        printed[--count] = '\0';
    const char *colon = *printed ? ":\n" : "";
    if (reaped < 0)
        kiln_raise(error, CLKILN_ERROR_DRIVER, "%s crashed or ended the process%s%s", subject, colon, printed);
    else if (WIFSIGNALED(status))
        kiln_raise(error, CLKILN_ERROR_DRIVER, "%s crashed (%s)%s%s", subject, strsignal(WTERMSIG(status)), colon,
                   printed);
    else
        kiln_raise(error, CLKILN_ERROR_DRIVER, "%s ended the process with status %d%s%s", subject, WEXITSTATUS(status),
                   colon, printed);
    close(process->socket);
    close(process->output);
    process->pid = 0;
}
