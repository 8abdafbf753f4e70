#include "service.h"

#include "worker/message.h"

#include <clkiln/program.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void build(kiln_worker *worker, kiln_reader *request, kiln_buffer *reply, clkiln_error **error)
{
    clkiln_program_source *source = kiln_get_source(request, error);
    clkiln_program *program = clkiln_program_new(kiln_worker_context(worker, error), source, NULL, error);
    if (program)
        kiln_buffer_printf(reply, "%s on %s", clkiln_program_key(program),
                           clkiln_device_name(clkiln_context_device(worker->context)));
    clkiln_program_unref(program);
    clkiln_program_source_unref(source);
}

static void serve(kiln_worker *worker, kiln_reader *request, kiln_buffer *reply, clkiln_error **error)
{
    kiln_bytes word = kiln_get_text(request);
    worker->is_spent = kiln_bytes_are(word, "retire");
    if (kiln_bytes_are(word, "crash")) {
        fputs("last words\n", stderr);
        abort();
    }
    while (kiln_bytes_are(word, "hang"))
        pause();
    if (kiln_bytes_are(word, "build"))
        build(worker, request, reply, error);
    else if (kiln_bytes_are(word, "ask"))
        kiln_worker_ask(worker, &(kiln_buffer){.data = (char[]){"why"}, .size = 3}, reply, error);
    else if (kiln_bytes_are(word, "setup"))
        kiln_buffer_add(reply, worker->setup.data, worker->setup.size);
    else if (kiln_bytes_are(word, "descriptor"))
        kiln_buffer_puts(reply, fcntl(100, F_GETFD) < 0 ? "closed" : "open");
    else
        kiln_buffer_printf(reply, "%d", (int)getpid());
}

const kiln_service test_service = {"test", serve, NULL};
