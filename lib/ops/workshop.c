#include "ops/workshop.h"

#include "base/embedded.h"
#include "context/context.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    MAX_PLANS = 1024
};

struct kiln_workshop {
    bool is_gpu, has_doubles, shape_is_misspelt;
    const char *obstacle;
    pthread_mutex_t lock;
    kiln_plan *plans; /* oldest first */
};

void kiln_plan_unref(kiln_plan *plan)
{
    if (!plan || !kiln_unref(&plan->refs))
        return;
    if (plan->more)
        plan->free_more(plan->more);
    clkiln_program_source_unref(plan->source);
    free(plan->options);
    free(plan);
}

void kiln_workshop_forget(kiln_workshop *workshop)
{
    pthread_mutex_lock(&workshop->lock);
    KILN_TABLE_FREE(workshop->plans, kiln_plan, kiln_plan_unref);
    pthread_mutex_unlock(&workshop->lock);
}

static void *create_workshop(clkiln_context *context)
{
    kiln_workshop *workshop = calloc(1, sizeof *workshop);
    if (!workshop)
        return NULL;
    const clkiln_device *device = context->device;
    const char *shape = kiln_setting("CLKILN_KERNEL_SHAPE");
    /* The GPU's shape takes words apart as a little-endian device does, and OpenCL promises work-groups of only 1. */
    bool suits_gpu_shape = device->type != CLKILN_DEVICE_CPU &&
                           kiln_device_value(device, CLKILN_PROPERTY_LITTLE_ENDIAN) &&
                           kiln_device_value(device, CLKILN_PROPERTY_MAX_WORK_GROUP) >= 64 &&
                           kiln_device_value(device, CLKILN_PROPERTY_MAX_WORK_ITEMS_X) >= 64;
    workshop->is_gpu = shape ? strcasecmp(shape, "gpu") == 0 : suits_gpu_shape;
    workshop->shape_is_misspelt = shape && !workshop->is_gpu && strcasecmp(shape, "cpu") != 0;
    workshop->obstacle = kiln_device_skeleton_obstacle(device);
    workshop->has_doubles =
        clkiln_device_supports(device, CLKILN_FEATURE_DOUBLES) && !kiln_setting("CLKILN_NO_DOUBLES");
    pthread_mutex_init(&workshop->lock, NULL);
    return workshop;
}

static void destroy_workshop(void *part)
{
    kiln_workshop *workshop = part;
    kiln_workshop_forget(workshop);
    pthread_mutex_destroy(&workshop->lock);
    free(workshop);
}

static const kiln_part_type workshop_part = {KILN_PART_WORKSHOP, create_workshop, NULL, destroy_workshop, NULL};

bool kiln_workshop_open(kiln_run *run)
{
    if (KILN_ENTER_CL(&run->error, true, "") != CLKILN_OK)
        return false;
    run->workshop = kiln_context_part(run->context, &workshop_part);
    if (!run->workshop) {
        kiln_raise_memory(&run->error);
        return false;
    }
    run->is_gpu = run->workshop->is_gpu;
    run->optimises = !run->context->device->driver->fails_optimised;
    run->has_doubles = run->workshop->has_doubles;
    if (run->workshop->obstacle) {
        kiln_run_raise(run, CLKILN_ERROR_UNSUPPORTED, "skeletons and primitives cannot run on %s: %s",
                       clkiln_device_name(run->context->device), run->workshop->obstacle);
        return false;
    }
    return !run->workshop->shape_is_misspelt || KILN_REFUSE(run, "CLKILN_KERNEL_SHAPE must be gpu or cpu");
}

void clkiln_formulas_refresh(clkiln_context *context)
{
    kiln_workshop *workshop = context ? kiln_context_part(context, &workshop_part) : NULL;
    if (workshop)
        kiln_workshop_forget(workshop);
}

/* The path of the user's copy of an embedded file, or NULL. */
static char *find_override(kiln_run *run, const kiln_embedded_file *file)
{
    const char *folder = run->context->kernel_path;
    char *path = folder ? kiln_format("%s/%s", folder, strchr(file->name, '/') + 1) : NULL;
    struct stat info;
    if (folder && !path)
        kiln_raise_memory(&run->error);
    else if (path && stat(path, &info) == 0)
        return path;
    else if (path && (errno != ENOENT || stat(folder, &info) != 0))
        kiln_raise_errno(&run->error, "cannot look for edited kernels in %s", folder);
    free(path);
    return NULL;
}

/* The files are given as the source's own, so that a recording holds them and does not depend on this version. */
clkiln_program_source *kiln_workshop_source(kiln_run *run, const clkiln_text *pieces, size_t count)
{
    kiln_buffer headers = {0}, paths = {0};
    for (const kiln_embedded_file *file = kiln_embedded_files; file->name; file++) {
        char *path = find_override(run, file);
        clkiln_text text = {.name = file->name, .path = path};
        if (!path)
            text = (clkiln_text){.name = file->name, .text = (const char *)file->text, .size = file->size};
        kiln_buffer_add(&headers, &text, sizeof text);
        kiln_buffer_add(&paths, &path, sizeof path);
        if (paths.failed)
            free(path);
    }
    kiln_buffer_check(&headers, &run->error);
    kiln_buffer_check(&paths, &run->error);
    clkiln_program_source *source = clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces = pieces, .piece_count = count, .headers = KILN_ITEMS(&headers, clkiln_text),
                              .header_count = KILN_ITEM_COUNT(&headers, clkiln_text)),
        &run->error);
    for (size_t i = 0; i < KILN_ITEM_COUNT(&paths, char *); i++)
        free(KILN_ITEMS(&paths, char *)[i]);
    kiln_buffer_free(&paths);
    kiln_buffer_free(&headers);
    return source;
}

kiln_plan *kiln_workshop_find(kiln_workshop *workshop, XXH128_hash_t key)
{
    kiln_plan *plan;
    pthread_mutex_lock(&workshop->lock);
    HASH_FIND(hh, workshop->plans, &key, sizeof key, plan);
    if (plan)
        kiln_ref(&plan->refs);
    pthread_mutex_unlock(&workshop->lock);
    return plan;
}

/* Running out of memory here only makes the next call slower. */
void kiln_workshop_add(kiln_workshop *workshop, kiln_plan *plan)
{
    kiln_plan *leaving;
    pthread_mutex_lock(&workshop->lock);
    HASH_FIND(hh, workshop->plans, &plan->key, sizeof plan->key, leaving);
    if (!leaving && HASH_COUNT(workshop->plans) == MAX_PLANS)
        leaving = workshop->plans;
    if (leaving)
        HASH_DEL(workshop->plans, leaving);
    HASH_ADD(hh, workshop->plans, key, sizeof plan->key, plan);
    if (KILN_ADDED(plan))
        kiln_ref(&plan->refs);
    pthread_mutex_unlock(&workshop->lock);
    kiln_plan_unref(leaving);
}
