/* Talks to tests/peers/pipelines.py, which describes the requests. */
#include "bench/pipelines.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static FILE *requests, *replies;

static void start_python(void)
{
    const clkiln_device *device = clkiln_context_device(ctx);
    const char *own = text_of("%s/tests/peers/venv/bin/python", build_dir), *python = getenv("PYTHON");
    const char *type = clkiln_device_get_type(device) == CLKILN_DEVICE_CPU ? "CPU" : "GPU";
    setenv("PEERS_PYTHON", access(own, X_OK) == 0 ? own : python ? python : "python3", 1);
    setenv("OPENCV_OPENCL_DEVICE", text_of("%s:%s:", clkiln_device_platform(device)->name, type), 1);
    setenv("DEVICE_NAME", clkiln_device_name(device), 1);
    mkfifo("requests", 0600);
    /* NOLINTNEXTLINE(cert-env33-c): the command is this program's own */
    replies = popen("\"$PEERS_PYTHON\" -B \"$SOURCE_DIR/tests/peers/pipelines.py\" <requests", "re");
    requests = replies ? fopen("requests", "we") : NULL;
}

void stop_python_peers(void)
{
    if (requests) {
        fclose(requests);
        pclose(replies);
    }
    requests = NULL;
}

static double ask(const char *request)
{
    char reply[64] = "";
    if (!requests)
        start_python();
    if (!requests || fprintf(requests, "%s\n", request) < 0 || fflush(requests) != 0 ||
        !fgets(reply, sizeof reply, replies))
        clkiln_error_set(CLKILN_ERROR_IO, text_of("the Python peers did not answer this: %s", request), &err);
    check();
    return strtod(reply, NULL);
}

static void transfer(const char *path, bool writes, void *bytes, size_t size)
{
    FILE *file = fopen(path, writes ? "we" : "re");
    const size_t done = !file ? 0 : writes ? fwrite(bytes, 1, size, file) : fread(bytes, 1, size, file);
    if (!file || fclose(file) != 0 || done != size)
        clkiln_error_set(CLKILN_ERROR_IO, text_of("%s does not have its %zu bytes", path, size), &err);
    check();
}

typedef struct python_call {
    const char *peer;
    peer_task task;
} python_call;

static void *prepare(const peer_task *task, const char *peer)
{
    const char *request = text_of("prepare %s %s", peer, task->name);
    for (size_t i = 0; i < task->input_count; i++) {
        clkiln_mat *mat = task->inputs[i];
        const char *path = text_of("input-%zu", i);
        void *pixels = malloc(packed_size(mat));
        clkiln_mat_read(queue, mat, pixels, 0, &err);
        transfer(path, true, pixels, packed_size(mat));
        free(pixels);
        request = text_of("%s %s,%s,%zu,%zu", request, path, clkiln_type_name(clkiln_mat_type(mat)),
                          clkiln_mat_rows(mat), clkiln_mat_cols(mat));
    }
    python_call *call = ask(request) != 0 ? malloc(sizeof *call) : NULL;
    if (call)
        *call = (python_call){peer, *task};
    return call;
}

static double time_frames(void *call, int frames, bool waits)
{
    return ask(text_of("time %s %d %d", ((python_call *)call)->peer, frames, waits));
}

static void read_output(void *prepared, size_t output, void *pixels)
{
    const python_call *call = prepared;
    const clkiln_mat *like = call->task.outputs[output];
    ask(text_of("write %s %zu %s output", call->peer, output, clkiln_type_name(clkiln_mat_type(like))));
    transfer("output", false, pixels, packed_size(like));
}

const pipeline_peer python_peers = {prepare, time_frames, read_output, free};
