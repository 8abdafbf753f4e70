#include "cli/workers.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_LAST_WORDS = 4000
};

typedef struct worker {
    pid_t pid; /* 0 if it is not running */
    int socket, output;
    bool is_up;      /* it is past opening its device */
    json_t *request; /* NULL if it is idle; with no pid, the request waits */
    double seconds, deadline;
} worker;

struct cli_workers {
    cli_serve_fn serve;
    void *user;
    size_t limit, busy;
    sigset_t waiting_mask;
    struct pollfd *polled;
    worker workers[];
};

/* In a worker. */
static json_t *warnings;
static int owner_socket;

void cli_forward_warning(void *unused, clkiln_log_level level, const char *message)
{
    (void)unused;
    if (level == CLKILN_LOG_WARNING)
        json_array_append_new(warnings, cli_json_text(message));
}

int cli_interruption(void)
{
    return cli_should_stop(NULL);
}

/* A message is its length, then JSON. */
static bool send_message(int fd, const json_t *message)
{
    char *text = cli_need(json_dumps(message, JSON_COMPACT));
    size_t size = strlen(text);
    bool sent = send(fd, &size, sizeof size, MSG_NOSIGNAL) == sizeof size;
    for (size_t done = 0; sent && done < size;) {
        ssize_t count = send(fd, text + done, size - done, MSG_NOSIGNAL);
        sent = count > 0 || errno == EINTR;
        done += count > 0 ? (size_t)count : 0;
    }
    free(text);
    return sent;
}

static bool receive_bytes(int fd, void *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(fd, (char *)to + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static json_t *receive_message(int fd)
{
    size_t size;
    char *text = receive_bytes(fd, &size, sizeof size) ? malloc(size + 1) : NULL;
    json_t *message = text && receive_bytes(fd, text, size) ? json_loadb(text, size, 0, NULL) : NULL;
    free(text);
    return message;
}

void cli_worker_is_up(void)
{
    json_t *message = cli_need(json_array());
    send_message(owner_socket, message);
    json_decref(message);
}

/* Drivers print as they compile, and kernels may too; that is kept, and shown only if the worker dies. The signals that
 * interrupt stay blocked, for it is the owner that ends its workers. */
static _Noreturn void serve(const cli_workers *pool, pid_t owner, int socket, int output)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    owner_socket = socket;
    for (size_t i = 0; i < pool->limit; i++)
        if (pool->workers[i].pid)
            close(pool->workers[i].socket);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    while (getppid() == owner) {
        json_t *request = receive_message(socket);
        if (!request || ftruncate(output, 0) != 0 || lseek(output, 0, SEEK_SET) != 0)
            break;
        warnings = cli_need(json_array());
        json_t *reply = cli_need(pool->serve(pool->user, request));
        json_object_set_new(reply, "warnings", warnings);
        send_message(socket, reply);
        json_decref(reply);
        json_decref(request);
    }
    _exit(EXIT_SUCCESS);
}

static void start(const cli_workers *pool, worker *w)
{
    int ends[2];
    pid_t owner = getpid(), pid = -1;
    fflush(NULL);
    w->output = memfd_create("worker", MFD_CLOEXEC);
    if (w->output >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
        pid = fork();
    if (pid < 0) {
        fprintf(stderr, "clkiln: cannot start a worker: %s; try a smaller -j\n", strerror(errno));
        exit(CLI_EXIT_FAILED);
    }
    close(ends[pid != 0]);
    if (pid == 0)
        serve(pool, owner, ends[1], w->output);
    w->pid = pid;
    w->is_up = false;
    w->socket = ends[0];
}

/* Returns its last words. */
static char *reap(worker *w)
{
    int status = 0;
    kill(w->pid, SIGKILL);
    while (waitpid(w->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    char printed[MAX_LAST_WORDS + 1] = "";
    off_t size = lseek(w->output, 0, SEEK_END);
    ssize_t count = pread(w->output, printed, MAX_LAST_WORDS, size > MAX_LAST_WORDS ? size - MAX_LAST_WORDS : 0);
    while (count > 0 && printed[count - 1] == '\n')
        printed[--count] = '\0';
    close(w->socket);
    close(w->output);
    w->pid = 0;
    if (WIFSIGNALED(status))
        return cli_format("the driver crashed (%s)%s%s", strsignal(WTERMSIG(status)), *printed ? ":\n" : "", printed);
    return cli_format("the driver ended the process with status %d%s%s", WEXITSTATUS(status), *printed ? ":\n" : "",
                      printed);
}

cli_workers *cli_workers_new(size_t limit, cli_serve_fn serve_request, void *user)
{
    cli_workers *pool = cli_alloc(1, sizeof *pool + limit * sizeof(worker));
    pool->serve = serve_request;
    pool->user = user;
    pool->limit = limit;
    pool->polled = cli_alloc(limit, sizeof *pool->polled);
    /* Blocked but for the wait, so that one cannot slip in between a check and it. */
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGHUP);
    cli_catch_interruptions();
    sigprocmask(SIG_BLOCK, &set, &pool->waiting_mask);
    return pool;
}

void cli_workers_stop(cli_workers *pool)
{
    for (worker *w = pool->workers; w < pool->workers + pool->limit; w++)
        if (w->pid)
            kill(w->pid, SIGKILL);
    for (worker *w = pool->workers; w < pool->workers + pool->limit; w++) {
        if (w->pid)
            free(reap(w));
        json_decref(w->request);
        w->request = NULL;
    }
    pool->busy = 0;
}

void cli_workers_free(cli_workers *pool)
{
    cli_workers_stop(pool);
    sigprocmask(SIG_SETMASK, &pool->waiting_mask, NULL);
    free(pool->polled);
    free(pool);
}

bool cli_workers_have_room(const cli_workers *pool)
{
    return pool->busy < pool->limit && !cli_interruption();
}

static void deliver(worker *w)
{
    w->deadline = w->seconds > 0 ? cli_seconds() + w->seconds : 0;
    /* If it is dead, the wait finds that out. */
    send_message(w->socket, w->request);
}

/* NVIDIA's driver opens one context at a time, each for as long as a few builds take. Workers started all at once would
 * all come up late, so they start a few at a time, and one that is free takes a request that waits. */
static void place_waiting_requests(cli_workers *pool)
{
    worker *end = pool->workers + pool->limit, *idle = pool->workers;
    size_t up = 0, starting = 0;
    for (const worker *w = pool->workers; w < end; w++) {
        up += w->pid && w->is_up;
        starting += w->pid && !w->is_up;
    }
    for (worker *w = pool->workers; w < end; w++) {
        if (w->pid || !w->request)
            continue;
        while (idle < end && (!idle->pid || idle->request))
            idle++;
        if (idle < end) {
            idle->request = w->request;
            idle->seconds = w->seconds;
            w->request = NULL;
            deliver(idle);
        } else if (starting++ < 2 + up / 8) {
            start(pool, w);
            deliver(w);
        }
    }
}

void cli_workers_send(cli_workers *pool, json_t *request, double seconds)
{
    worker *w = pool->workers;
    while (w->request)
        w++;
    w->request = cli_need(request);
    w->seconds = seconds;
    w->deadline = 0;
    pool->busy++;
    if (w->pid)
        deliver(w);
}

/* False if the worker has only said that it is up. */
static bool conclude(cli_workers *pool, worker *w, bool timed_out, cli_outcome *outcome)
{
    json_t *reply = timed_out ? NULL : receive_message(w->socket);
    w->is_up = true;
    if (json_is_array(reply)) {
        json_decref(reply);
        return false;
    }
    *outcome = (cli_outcome){.request = w->request, .reply = reply, .timed_out = timed_out};
    w->request = NULL;
    pool->busy--;
    size_t i;
    json_t *warning;
    json_array_foreach(json_object_get(outcome->reply, "warnings"), i, warning)
        fprintf(stderr, "%sclkiln: warning: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", json_string_value(warning));
    /* A worker may ask to be replaced, when what it ran may have left its driver in a bad state. */
    if (!outcome->reply || json_is_true(json_object_get(outcome->reply, "spent")))
        outcome->last_words = reap(w);
    return true;
}

bool cli_workers_wait(cli_workers *pool, cli_outcome *outcome)
{
    while (pool->busy && !cli_interruption()) {
        place_waiting_requests(pool);
        double now = cli_seconds(), pause = 60;
        for (size_t i = 0; i < pool->limit; i++) {
            const worker *w = &pool->workers[i];
            pool->polled[i] = (struct pollfd){.fd = w->request && w->pid ? w->socket : -1, .events = POLLIN};
            if (w->request && w->deadline > 0 && w->deadline - now < pause)
                pause = w->deadline > now ? w->deadline - now : 0;
        }
        struct timespec wait = {(time_t)pause, (long)((pause - (double)(time_t)pause) * 1e9)};
        if (ppoll(pool->polled, pool->limit, &wait, &pool->waiting_mask) < 0)
            continue;
        for (size_t i = 0; i < pool->limit; i++) {
            worker *w = &pool->workers[i];
            bool is_due = pool->polled[i].revents || (w->request && w->deadline > 0 && cli_seconds() >= w->deadline);
            if (is_due && conclude(pool, w, !pool->polled[i].revents, outcome))
                return true;
        }
    }
    return false;
}

void cli_outcome_free(cli_outcome *outcome)
{
    json_decref(outcome->request);
    json_decref(outcome->reply);
    free(outcome->last_words);
    *outcome = (cli_outcome){0};
}

json_t *cli_error_reply(clkiln_error *error)
{
    json_t *reply = json_pack("{si so}", "error", (int)clkiln_error_status(error), "message",
                              cli_json_text(clkiln_error_message(error)));
    clkiln_error_free(error);
    return reply;
}

bool cli_outcome_check(const cli_outcome *outcome, clkiln_error **error)
{
    if (!outcome->reply)
        return cli_fail(error, CLKILN_ERROR_DRIVER, "%s",
                        outcome->timed_out ? "the driver did not answer in time" : outcome->last_words);
    clkiln_status status = (clkiln_status)json_integer_value(json_object_get(outcome->reply, "error"));
    return status == CLKILN_OK || cli_fail(error, status, "%s", cli_json_get(outcome->reply, "message"));
}
