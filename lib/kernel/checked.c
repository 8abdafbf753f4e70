#include "kernel/checked.h"

#include "base/table.h"
#include "context/event.h"
#include "kernel/findings.h"
#include "kernel/guard.h"
#include "kernel/kernel.h"
#include "memory/set-bytes.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE
#define CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE 0x1185
#endif

enum {
    MAX_WARNINGS = 10 /* for one kernel */
};

typedef struct given_warning {
    uint64_t kernel, text; /* hashes */
} given_warning;

/* A context's part. */
typedef struct checker {
    /* Held for a whole launch. Otherwise two queues that write different pixels of one matrix could each copy the
     * other's old pixels back. */
    pthread_mutex_t launching;
    pthread_mutex_t lock; /* for the warnings */
    kiln_buffer warnings; /* given_warning */
} checker;

typedef struct checked_launch {
    clkiln_queue *queue;
    const clkiln_kernel *kernel;
    kiln_launch_fn *launch;
    checker *checker;
    kiln_checked_args args;
    kiln_shadows shadows;
    kiln_snapshot *snapshots; /* one for each shadow */
    /* The launch as the kernel gets it. */
    clkiln_launch_desc desc;
    clkiln_arg *shadow_args;
    clkiln_mat *shadow_mats; /* one for each of args */
    clkiln_error *error;
} checked_launch;

static void *create_checker(clkiln_context *context)
{
    (void)context;
    checker *c = calloc(1, sizeof *c);
    if (c) {
        pthread_mutex_init(&c->launching, NULL);
        pthread_mutex_init(&c->lock, NULL);
    }
    return c;
}

static void destroy_checker(void *part)
{
    checker *c = part;
    pthread_mutex_destroy(&c->launching);
    pthread_mutex_destroy(&c->lock);
    kiln_buffer_free(&c->warnings);
    free(c);
}

static const kiln_part_type checker_part = {KILN_PART_CHECK, create_checker, NULL, destroy_checker, NULL};

/* Whether a warning would be given: not twice, and not without end for a kernel in a loop. */
static bool is_news(const checked_launch *c, const char *text, bool remember)
{
    const kiln_entry_point *point = c->kernel->point;
    const char *name = point->signature->name;
    const given_warning warning = {XXH3_64bits(name, strlen(name)) ^
                                       XXH3_64bits(&point->build->request.key, sizeof(kiln_hash)),
                                   XXH3_64bits(text, strlen(text))};
    kiln_buffer *list = &c->checker->warnings;
    size_t count = 0;
    pthread_mutex_lock(&c->checker->lock);
    const given_warning *given = KILN_ITEMS(list, given_warning);
    for (size_t i = 0; i < KILN_ITEM_COUNT(list, given_warning); i++)
        if (given[i].kernel == warning.kernel)
            count += given[i].text == warning.text ? MAX_WARNINGS : 1;
    if (remember && count < MAX_WARNINGS)
        kiln_buffer_add(list, &warning, sizeof warning);
    pthread_mutex_unlock(&c->checker->lock);
    return count < MAX_WARNINGS;
}

/* The mode is turned on from outside the program, which may well have no log. */
static void warn(const checked_launch *c, const char *text)
{
    const kiln_logger *logger = &c->queue->context->logger;
    if (!*text || !is_news(c, text, true))
        return;
    if (logger->write)
        kiln_log(logger, CLKILN_LOG_WARNING, "%s", text);
    else
        fprintf(stderr, "clkiln: warning: %s\n", text);
}

static bool list_args(checked_launch *c, const clkiln_launch_desc *desc)
{
    size_t capacity = desc->arg_count + 1;
    c->args.items = calloc(capacity, sizeof *c->args.items);
    c->snapshots = calloc(capacity, sizeof *c->snapshots);
    c->shadow_args = calloc(capacity, sizeof *c->shadow_args);
    c->shadow_mats = calloc(capacity, sizeof *c->shadow_mats);
    if (!kiln_shadows_init(&c->shadows, capacity) || !c->args.items || !c->snapshots || !c->shadow_args ||
        !c->shadow_mats)
        return false;
    c->desc = *desc;
    c->desc.args = c->shadow_args;
    c->desc.wait_count = 0;
    for (size_t i = 0; i < desc->arg_count; i++) {
        const clkiln_arg *arg = &desc->args[i];
        clkiln_mat *mat = arg->kind == CLKILN_ARG_MAT ? arg->value.mat : NULL;
        c->shadow_args[i] = *arg;
        if (!mat || !mat->layout.span)
            continue;
        kiln_shadowed *buffer =
            kiln_shadows_add(&c->shadows, mat->storage, kiln_row_count(&mat->layout) > 1 ? mat->layout.step : 0);
        /* A launch knows its .over by its address, so a matrix that is repeated keeps one. */
        size_t first = 0;
        while (first < c->args.count && c->args.items[first].mat != mat)
            first++;
        c->shadow_mats[first] = (clkiln_mat){.context = mat->context, .storage = &buffer->copy, .layout = mat->layout};
        c->shadow_args[i].value.mat = &c->shadow_mats[first];
        c->desc.over = desc->over == mat ? &c->shadow_mats[first] : c->desc.over;
        c->args.items[c->args.count++] =
            (kiln_checked_arg){.param = kiln_param_of(desc->args, i),
                               .flags = arg->flags,
                               .is_output = kiln_may_write(c->kernel, desc->args, i),
                               .is_pointer_only = (arg->flags & CLKILN_PTR_ONLY) || kiln_passes_array(arg),
                               .mat = mat,
                               .buffer = buffer};
    }
    return true;
}

static bool mentions(const kiln_unit *unit, const char *word)
{
    for (size_t i = 0; i < kiln_node_count(unit); i++)
        if (!kiln_node_at(unit, i)->is_builtin && strstr(kiln_buffer_text(&kiln_node_at(unit, i)->file->text), word))
            return true;
    return false;
}

/* PoCL 3.1 has them if it is asked for OpenCL C 2.0, and then reports none. Later versions have them unasked, and so
 * does NVIDIA's driver, which never reports them. */
static bool may_have_global_variables(kiln_entry_point *point)
{
    kiln_build *build = point->build;
    if (kiln_guard_read_once(point, NULL) != CLKILN_OK || point->guard->has_global_variables)
        return true;
    const char *standard = strstr(kiln_buffer_text(&build->request.unit->options.flags), "-cl-std=");
    size_t size = 0;
    pthread_mutex_lock(&build->lock);
    clGetProgramBuildInfo(build->id, build->context->device->id, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                          sizeof size, &size, NULL);
    pthread_mutex_unlock(&build->lock);
    return size || (standard && !kiln_bytes_start_with(kiln_bytes_of(standard), "-cl-std=CL1"));
}

/* Only buffers are put back between runs, so any other effect would be doubled. */
static bool may_run_twice(kiln_entry_point *point)
{
    const kiln_unit *unit = point->build->request.unit;
    return unit && !mentions(unit, "printf") && !mentions(unit, "read_write") && !may_have_global_variables(point);
}

static cl_int read_shadow(const checked_launch *c, size_t index, void *to)
{
    const kiln_shadow *shadow = &c->shadows.items[index];
    return clEnqueueReadBuffer(c->queue->id, shadow->id, CL_TRUE, 0, shadow->size, to, 0, NULL, NULL);
}

static cl_int take_snapshots(checked_launch *c, bool runs_twice)
{
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; code == CL_SUCCESS && i < c->shadows.count; i++) {
        kiln_snapshot *s = &c->snapshots[i];
        s->size = c->shadows.items[i].size;
        s->before = malloc(s->size);
        s->after = malloc(s->size);
        s->mask = runs_twice ? malloc(s->size) : NULL;
        s->inverted = runs_twice ? malloc(s->size) : NULL;
        if (!s->before || !s->after || (runs_twice && (!s->mask || !s->inverted)))
            return CL_OUT_OF_HOST_MEMORY;
        if (runs_twice)
            memset(s->mask, 0xFF, s->size);
        code = read_shadow(c, i, s->before);
    }
    return code;
}

static bool loses_aliasing(const kiln_checked_args *args)
{
    for (const kiln_checked_arg *a = args->items; a < args->items + args->count; a++)
        for (const kiln_checked_arg *b = args->items; a->is_output && b < args->items + args->count; b++)
            if (a->buffer->shadow != b->buffer->shadow && clkiln_mat_overlap(a->mat, b->mat))
                return true;
    return false;
}

/* NULL, or why the launch cannot be checked. */
static const char *make_shadows(checked_launch *c, bool runs_twice)
{
    cl_int code = kiln_shadows_fill(&c->shadows, c->queue->context->id, c->queue->id);
    if (code == CL_SUCCESS && loses_aliasing(&c->args))
        return "two of its arguments wrap the same host memory from different addresses";
    if (code != CL_SUCCESS || take_snapshots(c, runs_twice) != CL_SUCCESS)
        return "there is no room for copies of its buffers";
    for (kiln_checked_arg *arg = c->args.items; arg < c->args.items + c->args.count; arg++) {
        arg->snapshot = &c->snapshots[arg->buffer->shadow - c->shadows.items];
        arg->layout = arg->mat->layout;
        arg->layout.offset += arg->buffer->copy.root_offset;
        /* So copying back changes no flag. */
        arg->buffer->copy.is_set = kiln_set_flags(arg->mat->storage);
    }
    if (runs_twice)
        kiln_choose_inverted_bytes(&c->args);
    return NULL;
}

static void apply_mask(const kiln_snapshot *s, const unsigned char *from, unsigned char *to)
{
    size_t at = 0;
    for (uint64_t word, mask; s->size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, from + at, sizeof word);
        memcpy(&mask, s->mask + at, sizeof mask);
        word ^= mask;
        memcpy(to + at, &word, sizeof word);
    }
    for (; at < s->size; at++)
        to[at] = from[at] ^ s->mask[at];
}

static void note_failure(checked_launch *c, cl_int code)
{
    if (code != CL_SUCCESS)
        kiln_raise_cl(&c->error, code, "kernel %s failed; it may have reached far outside its buffers",
                      c->args.signature->name);
}

static void drop_event(const clkiln_launch_desc *desc)
{
    if (desc->event) {
        clkiln_event_unref(*desc->event);
        *desc->event = NULL;
    }
}

static void run(checked_launch *c, bool is_inverted)
{
    for (size_t i = 0; !c->error && i < c->shadows.count && c->snapshots[i].mask; i++) {
        kiln_snapshot *s = &c->snapshots[i];
        if (is_inverted)
            apply_mask(s, s->before, s->inverted);
        note_failure(c, clEnqueueWriteBuffer(c->queue->id, c->shadows.items[i].id, CL_TRUE, 0, s->size,
                                             is_inverted ? s->inverted : s->before, 0, NULL, NULL));
    }
    drop_event(&c->desc);
    if (!c->error && c->launch(c->queue, c->kernel, &c->desc, &c->error) == CLKILN_OK)
        note_failure(c, clFinish(c->queue->id));
    for (size_t i = 0; !c->error && i < c->shadows.count; i++) {
        kiln_snapshot *s = &c->snapshots[i];
        note_failure(c, read_shadow(c, i, is_inverted ? s->inverted : s->after));
        if (is_inverted)
            apply_mask(s, s->inverted, s->inverted);
    }
}

static uint64_t hash_results(const checked_launch *c)
{
    uint64_t hash = 0;
    for (const kiln_snapshot *s = c->snapshots; s < c->snapshots + c->shadows.count; s++)
        hash = XXH3_64bits_withSeed(s->after, s->size, XXH3_64bits_withSeed(s->inverted, s->size, hash));
    return hash;
}

/* Results also differ between runs if they follow the order of the work-items, as a sum by atomics does. */
static bool is_repeatable(checked_launch *c)
{
    uint64_t first = hash_results(c);
    run(c, true);
    run(c, false);
    return !c->error && hash_results(c) == first;
}

/* A primitive or a skeleton may fill an output in several launches, and leave part of a temporary unused. Its kernel is
 * in a .cl file that the library includes or makes. */
static bool is_library_kernel(const kiln_unit *unit)
{
    for (size_t i = 0; i < kiln_node_count(unit); i++) {
        const kiln_unit_file *node = kiln_node_at(unit, i);
        bool is_piece = i < unit->source->piece_count;
        if (is_piece ? !node->file->path && fnmatch("clkiln-*.cl", node->file->shown, 0) == 0
                     : fnmatch("clkiln/*.cl", node->name, 0) == 0)
            return true;
    }
    return false;
}

static void give_warnings(checked_launch *c)
{
    kiln_buffer message = {0};
    if (kiln_find_unset_source(&c->args, &message) && is_news(c, kiln_buffer_text(&message), false) && is_repeatable(c))
        warn(c, kiln_buffer_text(&message));
    size_t count = is_library_kernel(c->kernel->point->build->request.unit) ? 0 : c->args.count;
    for (const kiln_checked_arg *arg = c->args.items; !c->error && arg < c->args.items + count; arg++) {
        kiln_buffer_truncate(&message, 0);
        if (arg->is_output && kiln_find_unwritten(&c->args, arg, &message))
            warn(c, kiln_buffer_text(&message));
    }
    kiln_buffer_free(&message);
}

/* Pixels that have not changed stay where they are, since wrapped memory may not be writable. */
static void copy_outputs_back(checked_launch *c)
{
    for (const kiln_checked_arg *arg = c->args.items; !c->error && arg < c->args.items + c->args.count; arg++) {
        if (!arg->is_output)
            continue;
        clkiln_mat copy = {.context = arg->mat->context, .storage = &arg->buffer->copy, .layout = arg->mat->layout};
        if (kiln_has_changed(arg))
            clkiln_mat_copy(c->queue, &copy, arg->mat, &c->error);
        kiln_mark_written(arg);
    }
}

static void run_and_judge(checked_launch *c, bool runs_twice)
{
    if (runs_twice)
        run(c, true);
    run(c, false);
    kiln_buffer stray = {0};
    bool has_stray = false;
    for (size_t i = 0; !c->error && !has_stray && i < c->shadows.count; i++)
        has_stray = kiln_find_stray_write(&c->args, &c->snapshots[i], &stray);
    if (!c->error && !has_stray && runs_twice)
        give_warnings(c);
    copy_outputs_back(c);
    if (has_stray && kiln_buffer_check(&stray, &c->error) == CLKILN_OK)
        kiln_raise(&c->error, CLKILN_ERROR_STRAY_WRITE, "%s", kiln_buffer_text(&stray));
    kiln_buffer_free(&stray);
}

static void free_shadows(checked_launch *c)
{
    for (kiln_snapshot *s = c->snapshots; s < c->snapshots + c->shadows.count; s++) {
        free(s->before);
        free(s->after);
        free(s->mask);
        free(s->inverted);
    }
    kiln_shadows_free(&c->shadows);
}

/* NULL, or why the launch is still to be made. */
static const char *check(checked_launch *c, const clkiln_launch_desc *desc)
{
    if (kiln_user_event_is_pending(c->queue->context))
        return "checking has to wait, and a user event has not been set yet";
    if (desc->wait_count)
        clkiln_queue_wait_for(c->queue, desc->wait, desc->wait_count, &c->error);
    if (c->error || kiln_queue_finish(c->queue, &c->error) != CLKILN_OK)
        return NULL;
    bool runs_twice = c->args.count && may_run_twice(c->kernel->point);
    pthread_mutex_lock(&c->checker->launching);
    const char *obstacle = make_shadows(c, runs_twice);
    if (!obstacle)
        run_and_judge(c, runs_twice);
    kiln_queue_finish(c->queue, &c->error);
    pthread_mutex_unlock(&c->checker->launching);
    return obstacle;
}

static void launch_unchecked(checked_launch *c, const clkiln_launch_desc *desc, const char *obstacle)
{
    if (c->error || c->launch(c->queue, c->kernel, desc, &c->error) != CLKILN_OK)
        return;
    for (const kiln_checked_arg *arg = c->args.items; arg < c->args.items + c->args.count; arg++)
        if (arg->is_output)
            kiln_mark_set(arg->mat->storage, &arg->mat->layout);
    char *text = kiln_format("a launch of kernel %s was not checked, because %s", c->args.signature->name, obstacle);
    warn(c, text ? text : "");
    free(text);
}

clkiln_status kiln_launch_on_shadows(clkiln_queue *queue, const clkiln_kernel *kernel, const clkiln_launch_desc *desc,
                                     kiln_launch_fn *launch, clkiln_error **error)
{
    checked_launch c = {.queue = queue,
                        .kernel = kernel,
                        .launch = launch,
                        .checker = kiln_context_part(queue->context, &checker_part),
                        .args.signature = kernel->point->signature};
    const char *obstacle = NULL;
    if (desc->event)
        *desc->event = NULL;
    if (c.checker && list_args(&c, desc))
        obstacle = check(&c, desc);
    else
        kiln_raise_memory(&c.error);
    free_shadows(&c);
    if (obstacle)
        launch_unchecked(&c, desc, obstacle);
    if (c.error)
        drop_event(desc);
    /* A caller that takes only the status would never see where the write was. */
    if (!error && clkiln_error_status(c.error) == CLKILN_ERROR_STRAY_WRITE)
        warn(&c, clkiln_error_message(c.error));
    free(c.args.items);
    free(c.snapshots);
    free(c.shadow_args);
    free(c.shadow_mats);
    return kiln_forward(error, c.error);
}
