#define CL_USE_DEPRECATED_OPENCL_1_1_APIS /* hosts still call clCreateImage2D */
#include "layer/arguments.h"

#include "base/table.h"

#include <pthread.h>
#include <stdlib.h>

/* A kernel, a memory object or a sampler. It leaves the table before the driver frees it. */
typedef struct object {
    UT_hash_handle hh;
    void *id;
    kiln_host_arg_kind kind; /* as an argument; KILN_HOST_VALUE for a kernel */
    size_t refs;
    kiln_host_args args;
} object;

static struct {
    pthread_mutex_t lock; /* no other is taken while it is held */
    object *all;
} objects = {.lock = PTHREAD_MUTEX_INITIALIZER};

static cl_icd_dispatch wrapped;

static void lock(void)
{
    pthread_mutex_lock(&objects.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&objects.lock);
}

static void free_object(object *o)
{
    for (size_t i = 0; i < o->args.count; i++)
        free(o->args.items[i].bytes);
    free(o->args.items);
    free(o);
}

/* If memory runs out, the object stays unknown. */
static void add(void *id, kiln_host_arg_kind kind, size_t arg_count)
{
    object *o = calloc(1, sizeof *o);
    if (!o)
        return;
    *o = (object){.id = id, .kind = kind, .refs = 1};
    o->args.items = arg_count ? calloc(arg_count, sizeof *o->args.items) : NULL;
    o->args.count = o->args.items ? arg_count : 0;
    lock();
    if (o->args.count == arg_count)
        HASH_ADD_PTR(objects.all, id, o);
    bool is_added = KILN_ADDED(o);
    unlock();
    if (!is_added)
        free_object(o);
}

/* Needs the lock. */
static object *find(const void *id)
{
    object *o;
    HASH_FIND_PTR(objects.all, &id, o);
    return o;
}

static cl_int count_retain(const void *id, cl_int code)
{
    lock();
    object *o = code == CL_SUCCESS ? find(id) : NULL;
    if (o)
        o->refs++;
    unlock();
    return code;
}

static void count_release(const void *id)
{
    lock();
    object *o = find(id);
    bool is_last = o && --o->refs == 0;
    if (is_last)
        HASH_DEL(objects.all, o);
    unlock();
    if (is_last)
        free_object(o);
}

static kiln_host_args *args_of(cl_kernel kernel)
{
    lock();
    object *o = find(kernel);
    unlock();
    return o ? &o->args : NULL;
}

const kiln_host_args *kiln_host_args_of(cl_kernel kernel)
{
    return args_of(kernel);
}

/* A sub-buffer or an image can keep a buffer alive, so the driver says when a memory object ends. */
static void CL_CALLBACK forget_memory(cl_mem memory, void *unused)
{
    (void)unused;
    count_release(memory);
}

static cl_mem add_memory(cl_mem memory, kiln_host_arg_kind kind)
{
    if (memory && clSetMemObjectDestructorCallback(memory, forget_memory, NULL) == CL_SUCCESS)
        add(memory, kind, 0);
    return memory;
}

static cl_sampler add_sampler(cl_sampler sampler, kiln_host_arg_kind kind)
{
    if (sampler)
        add(sampler, kind, 0);
    return sampler;
}

#define UNWRAP(...) __VA_ARGS__
#define X(type, keep, kind, function, params, ...)                          \
    static type CL_API_CALL tracked_##function(UNWRAP params, cl_int *code) \
    {                                                                       \
        return keep(function(__VA_ARGS__, code), kind);                     \
    }
#include "layer/objects.def"
#undef X

static cl_int CL_API_CALL retain_sampler(cl_sampler sampler)
{
    return count_retain(sampler, clRetainSampler(sampler));
}

static cl_int CL_API_CALL release_sampler(cl_sampler sampler)
{
    count_release(sampler);
    return clReleaseSampler(sampler);
}

static cl_kernel add_kernel(cl_kernel kernel)
{
    cl_uint count = 0;
    if (kernel && clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) == CL_SUCCESS)
        add(kernel, KILN_HOST_VALUE, count);
    return kernel;
}

/* Copies the bytes. If memory runs out, the argument counts as unset. */
static void keep_arg(cl_kernel kernel, size_t index, kiln_host_arg arg, const void *bytes)
{
    kiln_host_args *args = args_of(kernel);
    if (!args || index >= args->count)
        return;
    arg.bytes = bytes ? malloc(arg.size + 1) : NULL;
    if (arg.bytes)
        memcpy(arg.bytes, bytes, arg.size);
    free(args->items[index].bytes);
    args->items[index] = bytes && !arg.bytes ? (kiln_host_arg){0} : arg;
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *code)
{
    return add_kernel(wrapped.clCreateKernel(program, name, code));
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count)
{
    cl_uint own_count = 0, *made = count ? count : &own_count;
    cl_int code = wrapped.clCreateKernelsInProgram(program, capacity, kernels, made);
    for (size_t i = 0; code == CL_SUCCESS && kernels && i < *made; i++)
        add_kernel(kernels[i]);
    return code;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel kernel, cl_int *code)
{
    cl_kernel clone = add_kernel(wrapped.clCloneKernel(kernel, code));
    kiln_host_args *from = args_of(kernel), *to = args_of(clone);
    for (size_t i = 0; from && i < from->count; i++)
        keep_arg(clone, i, from->items[i], from->items[i].bytes);
    if (from && to)
        to->has_indirect_svm = from->has_indirect_svm;
    return clone;
}

static cl_int CL_API_CALL retain_kernel(cl_kernel kernel)
{
    return count_retain(kernel, wrapped.clRetainKernel(kernel));
}

static cl_int CL_API_CALL release_kernel(cl_kernel kernel)
{
    count_release(kernel);
    return wrapped.clReleaseKernel(kernel);
}

static cl_int CL_API_CALL set_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_int code = clSetKernelArg(kernel, index, size, value);
    if (code != CL_SUCCESS)
        return code;
    kiln_host_arg arg = {.kind = value ? KILN_HOST_VALUE : KILN_HOST_NO_VALUE, .size = size};
    if (value && size == sizeof(cl_mem)) {
        memcpy(&arg.memory, value, size);
        lock();
        const object *o = find(arg.memory);
        arg.kind = o ? o->kind : arg.kind;
        unlock();
    }
    keep_arg(kernel, index, arg, value);
    return code;
}

static cl_int CL_API_CALL set_svm_arg(cl_kernel kernel, cl_uint index, const void *pointer)
{
    cl_int code = clSetKernelArgSVMPointer(kernel, index, pointer);
    if (code == CL_SUCCESS)
        keep_arg(kernel, index, (kiln_host_arg){.kind = KILN_HOST_SVM, .size = sizeof pointer}, NULL);
    return code;
}

static cl_int CL_API_CALL set_exec_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value)
{
    cl_int code = clSetKernelExecInfo(kernel, name, size, value);
    kiln_host_args *args = code == CL_SUCCESS ? args_of(kernel) : NULL;
    if (args && name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        args->has_indirect_svm = size != 0;
    return code;
}

void kiln_intercept_arguments(cl_icd_dispatch *table)
{
    pthread_atfork(lock, unlock, unlock);
    wrapped = *table;
#define X(type, keep, kind, function, ...) table->function = tracked_##function;
#include "layer/objects.def"
#undef X
    table->clRetainSampler = retain_sampler;
    table->clReleaseSampler = release_sampler;
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    table->clRetainKernel = retain_kernel;
    table->clReleaseKernel = release_kernel;
    table->clSetKernelArg = set_arg;
    table->clSetKernelArgSVMPointer = set_svm_arg;
    table->clSetKernelExecInfo = set_exec_info;
}
