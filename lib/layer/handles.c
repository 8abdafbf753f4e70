#include "layer/handles.h"

#include <stdlib.h>

/* A handle leaves its table before the driver frees it, because another thread may then be given the same address. */
static struct {
    pthread_mutex_t lock; /* no other is taken while it is held */
    kiln_host_program *programs;
    kiln_host_kernel *kernels;
} tables = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock(void)
{
    pthread_mutex_lock(&tables.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&tables.lock);
}

void kiln_handles_start(void)
{
    pthread_atfork(lock, unlock, unlock);
}

static kiln_host_program *find_program(cl_program id)
{
    kiln_host_program *program;
    HASH_FIND_PTR(tables.programs, &id, program);
    return program;
}

static kiln_host_kernel *find_kernel(cl_kernel id)
{
    kiln_host_kernel *kernel;
    HASH_FIND_PTR(tables.kernels, &id, kernel);
    return kernel;
}

void kiln_host_program_reset(kiln_host_program *program)
{
    kiln_stand_in_free(atomic_exchange(&program->stand_in, NULL));
    free(program->options);
    free(program->refusal);
    program->options = program->refusal = NULL;
}

static void free_program(kiln_host_program *program)
{
    kiln_host_program_reset(program);
    kiln_program_input_free(&program->input);
    pthread_mutex_destroy(&program->lock);
    free(program);
}

void kiln_host_program_add(cl_program id, kiln_program_input *input)
{
    kiln_host_program *program = calloc(1, sizeof *program);
    if (!program) {
        kiln_program_input_free(input);
        return;
    }
    program->id = id;
    program->holds = 1;
    program->input = *input;
    pthread_mutex_init(&program->lock, NULL);
    lock();
    HASH_ADD_PTR(tables.programs, id, program);
    bool is_added = KILN_ADDED(program);
    unlock();
    if (!is_added)
        free_program(program);
}

kiln_host_program *kiln_host_program_find(cl_program id)
{
    lock();
    kiln_host_program *program = find_program(id);
    unlock();
    return program;
}

void kiln_host_program_ref(cl_program id)
{
    lock();
    kiln_host_program *program = find_program(id);
    if (program)
        program->holds++;
    unlock();
}

void kiln_host_program_unref(cl_program id)
{
    lock();
    kiln_host_program *program = find_program(id);
    bool is_last = program && --program->holds == 0;
    if (is_last)
        HASH_DEL(tables.programs, program);
    unlock();
    if (is_last)
        free_program(program);
}

cl_uint kiln_stand_ins_of(cl_context context)
{
    cl_uint count = 0;
    lock();
    for (const kiln_host_program *program = tables.programs; program; program = program->hh.next)
        count += program->input.context == context && program->stand_in;
    unlock();
    return count;
}

bool kiln_host_kernel_add(cl_kernel id, kiln_host_program *program)
{
    kiln_host_kernel *kernel = malloc(sizeof *kernel);
    if (!kernel)
        return false;
    *kernel = (kiln_host_kernel){.id = id, .refs = 1, .program = program};
    lock();
    HASH_ADD_PTR(tables.kernels, id, kernel);
    bool is_added = KILN_ADDED(kernel);
    program->holds += is_added;
    unlock();
    if (!is_added) {
        free(kernel);
        return false;
    }
    program->kernel_count++;
    clRetainProgram(program->id);
    return true;
}

kiln_host_program *kiln_host_kernel_program(cl_kernel id)
{
    lock();
    const kiln_host_kernel *kernel = find_kernel(id);
    kiln_host_program *program = kernel ? kernel->program : NULL;
    unlock();
    return program;
}

void kiln_host_kernel_ref(cl_kernel id)
{
    lock();
    kiln_host_kernel *kernel = find_kernel(id);
    if (kernel)
        kernel->refs++;
    unlock();
}

cl_int kiln_host_kernel_release(cl_kernel id)
{
    lock();
    kiln_host_kernel *kernel = find_kernel(id);
    kiln_host_program *program = kernel && --kernel->refs == 0 ? kernel->program : NULL;
    if (program)
        HASH_DEL(tables.kernels, kernel);
    unlock();
    cl_int code = clReleaseKernel(id);
    if (program) {
        free(kernel);
        pthread_mutex_lock(&program->lock);
        program->kernel_count--;
        cl_program held = program->id;
        pthread_mutex_unlock(&program->lock);
        kiln_host_program_unref(held);
        clReleaseProgram(held);
    }
    return code;
}
