#include "program/entry-point.h"

#include <stdlib.h>

static size_t room_for(const kiln_param *param)
{
    return param->kind != KILN_PARAM_POINTER && param->size > sizeof(uint64_t) ? param->size : 0;
}

static kiln_entry_point *allocate(kiln_build *build, const kiln_signature *signature)
{
    size_t head = sizeof(kiln_entry_point) + signature->param_count * sizeof(kiln_slot), size = head;
    for (size_t i = 0; i < signature->param_count; i++)
        size += room_for(&signature->params[i]);
    kiln_entry_point *point = calloc(1, size);
    if (!point)
        return NULL;
    point->build = build;
    point->signature = signature;
    pthread_mutex_init(&point->lock, NULL);
    unsigned char *next = (unsigned char *)point + head;
    for (size_t i = 0; i < signature->param_count; next += room_for(&signature->params[i++]))
        point->slots[i].bytes = room_for(&signature->params[i]) ? next : NULL;
    return point;
}

void kiln_entry_point_free(kiln_entry_point *point)
{
    if (!point)
        return;
    if (point->id)
        clReleaseKernel(point->id);
    for (size_t i = 0; i < point->signature->param_count; i++) {
        if (point->slots[i].table)
            clReleaseMemObject(point->slots[i].table);
        kiln_buffer_free(&point->slots[i].table_bytes);
    }
    free(point->guard);
    pthread_mutex_destroy(&point->lock);
    free(point);
}

static clkiln_status read_info(kiln_entry_point *point, clkiln_error **error)
{
    clkiln_kernel_info *info = &point->info;
    info->struct_size = sizeof *info;
    const struct {
        cl_kernel_work_group_info query;
        size_t size;
        void *answer;
    } queries[] = {
        {CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &info->max_work_group},
        {CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t), &info->work_group_multiple},
        {CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong), &info->local_memory},
        {CL_KERNEL_PRIVATE_MEM_SIZE, sizeof(cl_ulong), &info->private_memory},
    };
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; code == CL_SUCCESS && i < KILN_COUNT(queries); i++)
        code = clGetKernelWorkGroupInfo(point->id, point->build->context->device->id, queries[i].query, queries[i].size,
                                        queries[i].answer, NULL);
    /* PoCL 7.1 answers 0 for a kernel that came from a binary. */
    if (code == CL_SUCCESS && !info->work_group_multiple &&
        clGetDeviceInfo(point->build->context->device->id, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t),
                        &info->work_group_multiple, NULL) != CL_SUCCESS)
        info->work_group_multiple = 1;
    memcpy(info->required_work_group, point->signature->required, sizeof info->required_work_group);
    return KILN_CHECK_CL(error, code, "cannot read the limits of the kernel %s", point->signature->name);
}

static clkiln_status create(kiln_build *build, const kiln_signature *signature, kiln_entry_point *_Atomic *stored,
                            clkiln_error **error)
{
    kiln_entry_point *point = allocate(build, signature);
    if (!point)
        return KILN_FAIL_MEMORY(error);
    clkiln_status status = kiln_build_create_kernel(build, signature->name, &point->id, error);
    if (status == CLKILN_OK)
        status = read_info(point, error);
    if (status == CLKILN_OK)
        *stored = point;
    else
        kiln_entry_point_free(point);
    return status;
}

clkiln_status kiln_entry_point_get(kiln_build *build, const kiln_signature *signature, kiln_entry_point **point,
                                   clkiln_error **error)
{
    kiln_entry_point *_Atomic *stored = &build->entry_points[signature - build->signatures.kernels];
    clkiln_status status = CLKILN_OK;
    if (!*stored) {
        pthread_mutex_lock(&build->lock);
        if (!*stored)
            status = create(build, signature, stored, error);
        pthread_mutex_unlock(&build->lock);
    }
    *point = *stored;
    return status;
}

kiln_entry_point *kiln_entry_point_new_private(const kiln_entry_point *shared, clkiln_error **error)
{
    kiln_entry_point *_Atomic point = NULL;
    pthread_mutex_lock(&shared->build->lock);
    create(shared->build, shared->signature, &point, error);
    pthread_mutex_unlock(&shared->build->lock);
    return point;
}

void kiln_entry_points_free(kiln_build *build)
{
    for (size_t i = 0; build->entry_points && i < build->signatures.count; i++)
        kiln_entry_point_free(build->entry_points[i]);
}

bool kiln_entry_point_note(kiln_entry_point *point, const kiln_shape *shape)
{
    for (size_t i = 0; i < point->shape_count; i++)
        if (memcmp(&point->shapes[i], shape, sizeof *shape) == 0)
            return false;
    /* Where the driver chooses, each image size is a shape; those must not crowd out the others. */
    if (point->shape_count >= (shape->local[0] ? KILN_MAX_SHAPES : KILN_MAX_SHAPES / 4))
        return false;
    point->shapes[point->shape_count++] = *shape;
    if (point->build->context->device->driver->holds)
        point->build->may_improve = true;
    return true;
}

void kiln_build_shapes(kiln_build *build, kiln_buffer *shapes)
{
    for (size_t i = 0; i < build->signatures.count; i++) {
        kiln_entry_point *point = build->entry_points[i];
        if (!point)
            continue;
        pthread_mutex_lock(&point->lock);
        for (size_t j = 0; j < point->shape_count; j++)
            kiln_buffer_add(shapes, &(kiln_kernel_shape){point->signature->name, point->shapes[j]},
                            sizeof(kiln_kernel_shape));
        pthread_mutex_unlock(&point->lock);
    }
}
