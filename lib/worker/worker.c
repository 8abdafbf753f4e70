#include "worker/worker.h"

#include "device/driver.h"
#include "worker/channel.h"
#include "worker/message.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const kiln_struct_form worker_form =
    KILN_STRUCT_FORM(kiln_worker, offsetof(kiln_worker, device_identity), offsetof(kiln_worker, desc.selector),
                     offsetof(kiln_worker, desc.binary_path), offsetof(kiln_worker, desc.system_path),
                     offsetof(kiln_worker, desc.kernel_path));

void kiln_worker_put_setup(kiln_buffer *out, const clkiln_context_desc *desc, kiln_bytes setup)
{
    kiln_buffer identity = {0};
    if (desc->device)
        kiln_driver_identity(desc->device, &identity);
    out->failed |= identity.failed;
    kiln_worker model = {
        .desc = *desc, .device_index = clkiln_device_index(desc->device), .device_identity = identity.data};
    kiln_put_fields(out, &model, &worker_form);
    kiln_put_text(out, setup);
    kiln_buffer_free(&identity);
}

kiln_worker kiln_worker_from_setup(kiln_bytes message)
{
    kiln_reader in = {.rest = message};
    kiln_worker worker;
    kiln_get_fields(&in, &worker, &worker_form);
    worker.setup = kiln_get_text(&in);
    worker.desc.struct_size = sizeof worker.desc;
    worker.desc.record_path = worker.desc.trace_path = "";
    return worker;
}

static bool has_identity(const clkiln_device *device, const char *identity)
{
    kiln_buffer own = {0};
    kiln_driver_identity(device, &own);
    bool is_same = strcmp(kiln_buffer_text(&own), identity) == 0;
    kiln_buffer_free(&own);
    return is_same;
}

clkiln_device *kiln_worker_device_new(const kiln_worker *worker, clkiln_error **error)
{
    if (!worker->device_identity)
        return clkiln_device_new(worker->desc.selector, error);
    /* The owner's index is tried first, to tell twins apart. A sub-device has none here, and its parent stands in. */
    clkiln_device_list *list = clkiln_device_list_new(NULL, error);
    clkiln_device *device = clkiln_device_list_get(list, worker->device_index);
    for (size_t i = 0;
         i <= clkiln_device_list_count(list) && !(device && has_identity(device, worker->device_identity)); i++)
        device = clkiln_device_list_get(list, i);
    if (!device)
        kiln_raise(error, CLKILN_ERROR_NO_DEVICE, "a worker process cannot find the device of this context:\n%s",
                   worker->device_identity);
    clkiln_device_ref(device);
    clkiln_device_list_unref(list);
    return device;
}

/* Takes over the device, which may be NULL. */
static clkiln_context *open_context(kiln_worker *worker, clkiln_device *device, clkiln_error **error)
{
    clkiln_context_desc desc = worker->desc;
    desc.device = device;
    desc.selector = NULL;
    clkiln_context_unref(worker->context);
    worker->context = device ? clkiln_context_new(&desc, error) : NULL;
    clkiln_device_unref(device);
    if (worker->is_process)
        kiln_channel_send(worker->socket, KILN_MESSAGE_DEVICE_IS_OPEN, kiln_bytes_of(""));
    return worker->context;
}

clkiln_context *kiln_worker_context(kiln_worker *worker, clkiln_error **error)
{
    return worker->context ? worker->context : open_context(worker, kiln_worker_device_new(worker, error), error);
}

clkiln_context *kiln_worker_context_on(kiln_worker *worker, size_t index, clkiln_error **error)
{
    if (worker->context && clkiln_device_index(clkiln_context_device(worker->context)) == index)
        return worker->context;
    clkiln_device_list *list = clkiln_device_list_new(NULL, error);
    clkiln_device *device = clkiln_device_ref(clkiln_device_list_get(list, index));
    clkiln_device_list_unref(list);
    if (!device)
        kiln_raise(error, CLKILN_ERROR_DRIVER, "the driver no longer lists device %zu", index);
    return open_context(worker, device, error);
}

clkiln_status kiln_worker_ask(kiln_worker *worker, const kiln_buffer *question, kiln_buffer *answer,
                              clkiln_error **error)
{
    if (question->failed)
        return KILN_FAIL_MEMORY(error);
    if (!worker->is_process)
        worker->answer(worker->user, &(kiln_reader){.rest = kiln_buffer_bytes(question)}, answer);
    else if (!kiln_channel_send(worker->socket, KILN_MESSAGE_QUESTION, kiln_buffer_bytes(question)) ||
             !kiln_channel_receive(worker->socket, NULL, answer))
        _exit(EXIT_FAILURE);
    return kiln_buffer_check(answer, error);
}

static void send_warning(void *worker, clkiln_log_level level, const char *message)
{
    if (level == CLKILN_LOG_WARNING)
        kiln_channel_send(((kiln_worker *)worker)->socket, KILN_MESSAGE_WARNING, kiln_bytes_of(message));
}

/* A worker that hangs in the driver must not outlive its owner. */
static void *exit_with_owner(void *socket)
{
    while (poll(&(struct pollfd){.fd = *(int *)socket, .events = POLLRDHUP}, 1, -1) < 0 && errno == EINTR)
        continue;
    _exit(EXIT_SUCCESS);
}

/* Moves the socket away from the programs that a driver may run, and closes what the host left open by oversight. */
static int take_socket(void)
{
#ifdef SYS_close_range
    syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
#endif
    int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return freopen("/dev/null", "r", stdin) ? socket : -1;
}

static bool serve_one(const kiln_service *service, kiln_worker *worker)
{
    kiln_buffer request = {0}, written = {0}, reply = {0};
    clkiln_error *error = NULL;
    /* What a driver or a kernel prints is shown only if the worker dies, so only this request's is kept. */
    bool is_served = kiln_channel_receive(worker->socket, NULL, &request) && ftruncate(STDOUT_FILENO, 0) == 0 &&
                     lseek(STDOUT_FILENO, 0, SEEK_SET) == 0;
    if (is_served) {
        service->serve(worker, &(kiln_reader){.rest = kiln_buffer_bytes(&request)}, &written, &error);
        kiln_buffer_check(&written, &error);
        kiln_put_error(&reply, error);
        kiln_buffer_add(&reply, written.data, error ? 0 : written.size);
        is_served = !reply.failed &&
                    kiln_channel_send(worker->socket, worker->is_spent ? KILN_MESSAGE_LAST_REPLY : KILN_MESSAGE_REPLY,
                                      kiln_buffer_bytes(&reply));
    }
    clkiln_error_free(error);
    kiln_buffer_free(&request);
    kiln_buffer_free(&written);
    kiln_buffer_free(&reply);
    return is_served;
}

int kiln_worker_main(int argc, char **argv, const kiln_service *const *services)
{
    while (*services && (argc != 2 || strcmp((*services)->name, argv[1]) != 0))
        services++;
    int socket = *services ? take_socket() : -1;
    kiln_buffer setup = {0};
    pthread_t watcher;
    if (socket < 0 || !kiln_channel_send(socket, KILN_MESSAGE_HELLO, kiln_bytes_of(clkiln_version()))) {
        fprintf(stderr, "This is the helper of clkiln %s. Only that library runs it.\n", clkiln_version());
        return 2;
    }
    kiln_drivers_prepare_worker();
    if (pthread_create(&watcher, NULL, exit_with_owner, &socket) == 0 && kiln_channel_receive(socket, NULL, &setup)) {
        kiln_worker worker = kiln_worker_from_setup(kiln_buffer_bytes(&setup));
        worker.is_process = true;
        worker.socket = socket;
        worker.desc.log = send_warning;
        worker.desc.log_user = &worker;
        while (serve_one(*services, &worker))
            continue;
    }
    /* The owner has gone. A driver's own exit handlers could only hang. */
    _exit(EXIT_FAILURE);
}
