#include "cli/interruption.h"

#include "cli/cli.h"

#include <signal.h>

static volatile sig_atomic_t interruption;

static void note_signal(int number)
{
    /* Where no worker could be started, a driver may hang in this very process, so the third signal ends it. A single
     * interruption may arrive twice, as from timeout(1). */
    if (interruption == number)
        signal(number, SIG_DFL);
    interruption = number;
}

static void handle_signals(void (*handler)(int))
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < CLI_COUNT(numbers); i++) {
        struct sigaction old;
        /* nohup ignores SIGHUP for us. */
        if (sigaction(numbers[i], NULL, &old) == 0 && (old.sa_handler != SIG_IGN || numbers[i] != SIGHUP))
            sigaction(numbers[i], &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
    }
}

void cli_catch_interruptions(void)
{
    handle_signals(note_signal);
}

bool cli_should_stop(void *unused)
{
    (void)unused;
    return interruption != 0;
}

void cli_end_if_interrupted(void)
{
    fflush(stdout);
    handle_signals(SIG_DFL);
    if (interruption)
        raise(interruption);
}
