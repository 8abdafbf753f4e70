#include "graph/compile.h"

#include "context/context.h"
#include "graph/precompile.h"

#include <unistd.h>

enum {
    MAX_THREADS = 16
};

typedef struct job {
    clkiln_program_source *source;
    const char *options;
    clkiln_program *program;
} job;

typedef struct jobs {
    kiln_call *call;
    kiln_buffer all;
    atomic_size_t next;
} jobs;

static void release_source(void *source)
{
    clkiln_program_source_unref(source);
}

static void release_program(void *program)
{
    clkiln_program_unref(program);
}

static clkiln_status add_job(void *user, const clkiln_precompile_desc *program, clkiln_error **error)
{
    jobs *j = user;
    const char *options = program->options ? program->options : "";
    for (size_t i = 0; i < KILN_ITEM_COUNT(&j->all, job); i++) {
        const job *earlier = &KILN_ITEMS(&j->all, job)[i];
        if (earlier->source == program->source && strcmp(earlier->options, options) == 0)
            return CLKILN_OK;
    }
    job next = {.source = kiln_call_hold(j->call, clkiln_program_source_ref(program->source), release_source)};
    next.options = kiln_call_copy_text(j->call, options);
    if (next.options)
        kiln_buffer_add(&j->all, &next, sizeof next);
    return kiln_buffer_check(&j->all, error);
}

static void *work(void *user)
{
    jobs *j = user;
    for (size_t i; (i = j->next++) < KILN_ITEM_COUNT(&j->all, job);) {
        job *mine = &KILN_ITEMS(&j->all, job)[i];
        mine->program = clkiln_program_new(j->call->context, mine->source, mine->options, NULL);
    }
    return NULL;
}

static void do_jobs(jobs *j)
{
    size_t count = KILN_ITEM_COUNT(&j->all, job), started = 0;
    long processors = count > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
    size_t wanted = kiln_clamp(count, 1, kiln_clamp(processors > 0 ? (size_t)processors : 1, 1, MAX_THREADS));
    pthread_t threads[MAX_THREADS];
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, j) == 0)
        started++;
    if (!started)
        return;
    work(j);
    while (started)
        pthread_join(threads[--started], NULL);
    for (size_t i = 0; i < count; i++)
        kiln_call_hold(j->call, KILN_ITEMS(&j->all, job)[i].program, release_program);
}

void kiln_compile_side_by_side(kiln_graph *graph)
{
    if (graph->call.context->device->driver->is_single_threaded)
        return;
    jobs j = {.call = &graph->call};
    const clkiln_preparation given = graph->prepare;
    graph->prepare = (clkiln_preparation){.precompile = add_job, .user = &j};
    kiln_precompile_graph(graph);
    graph->prepare = given;
    if (!graph->call.error)
        do_jobs(&j);
    kiln_buffer_free(&j.all);
}
