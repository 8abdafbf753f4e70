/* Arguments that are set one by one. A handle keeps them, and a launch then binds them like any others. */
#include "kernel/bind.h"
#include "kernel/kernel.h"

#include <stdlib.h>

struct kiln_kept_place {
    size_t first, end;
    void *copy; /* of what the argument pointed to */
};

static void let_go(const clkiln_arg *arg, const struct kiln_kept_place *place)
{
    if (arg->kind == CLKILN_ARG_MAT)
        clkiln_mat_unref(arg->value.mat);
    else if (arg->kind == CLKILN_ARG_IMAGE)
        clkiln_image_unref(arg->value.image);
    else if (arg->kind == CLKILN_ARG_SAMPLER)
        clkiln_sampler_unref(arg->value.sampler);
    free(place->copy);
}

static bool keep(clkiln_arg *arg, struct kiln_kept_place *place)
{
    if (arg->kind == CLKILN_ARG_MAT) {
        clkiln_mat_ref(arg->value.mat);
    } else if (arg->kind == CLKILN_ARG_IMAGE) {
        clkiln_image_ref(arg->value.image);
    } else if (arg->kind == CLKILN_ARG_SAMPLER) {
        clkiln_sampler_ref(arg->value.sampler);
    } else if (arg->kind == CLKILN_ARG_VECTOR || arg->kind == CLKILN_ARG_BYTES || arg->kind == CLKILN_ARG_CONSTANT) {
        size_t size = arg->size * (arg->kind == CLKILN_ARG_VECTOR ? sizeof(double) : 1);
        place->copy = malloc(size);
        if (!place->copy)
            return false;
        arg->value.bytes = memcpy(place->copy, arg->value.bytes, size);
    }
    return true;
}

/* It takes the place of every argument that it overlaps. */
static void insert(clkiln_kernel *kernel, clkiln_arg arg, struct kiln_kept_place place)
{
    size_t from = 0;
    while (from < kernel->kept_count && kernel->places[from].end <= place.first)
        from++;
    size_t to = from;
    for (; to < kernel->kept_count && kernel->places[to].first < place.end; to++)
        let_go(&kernel->kept[to], &kernel->places[to]);
    size_t after = kernel->kept_count - to;
    memmove(&kernel->kept[from + 1], &kernel->kept[to], after * sizeof arg);
    memmove(&kernel->places[from + 1], &kernel->places[to], after * sizeof place);
    kernel->kept[from] = arg;
    kernel->places[from] = place;
    kernel->kept_count = from + 1 + after;
}

int clkiln_kernel_set(clkiln_kernel *kernel, int index, const clkiln_arg *arg, clkiln_error **error)
{
    if (KILN_ENTER_CL(error, kernel && arg, "a kernel and an argument") != CLKILN_OK)
        return -1;
    kiln_entry_point *point = kernel->point;
    size_t count = point->signature->param_count;
    if (index < 0 || (size_t)index >= count) {
        kiln_raise(error, CLKILN_ERROR_SIGNATURE, "kernel %s has %zu parameters, and none at index %d",
                   point->signature->name, count, index);
        return -1;
    }
    kiln_binding binding = {.point = point, .args = arg, .arg_count = 1, .first_param = (size_t)index, .error = error};
    pthread_mutex_lock(&point->lock);
    clkiln_status status = kiln_bind(&binding);
    kiln_unbind(&binding);
    pthread_mutex_unlock(&point->lock);
    if (status != CLKILN_OK)
        return -1;
    if (!kernel->kept)
        kernel->kept = calloc(count, sizeof *kernel->kept);
    if (!kernel->places)
        kernel->places = calloc(count, sizeof *kernel->places);
    clkiln_arg copy = *arg;
    struct kiln_kept_place place = {.first = (size_t)index, .end = binding.next_param};
    if (!kernel->kept || !kernel->places || !keep(&copy, &place)) {
        kiln_raise_memory(error);
        return -1;
    }
    insert(kernel, copy, place);
    return (int)place.end;
}

clkiln_status kiln_kept_check(const clkiln_kernel *kernel, clkiln_error **error)
{
    kiln_binding filled = {.point = kernel->point, .args = kernel->kept, .error = error};
    for (; filled.arg_count < kernel->kept_count && kernel->places[filled.arg_count].first == filled.next_param;
         filled.arg_count++)
        filled.next_param = kernel->places[filled.arg_count].end;
    return filled.next_param == kernel->point->signature->param_count ? CLKILN_OK
                                                                      : kiln_mismatch(&filled, "has not been set");
}

void kiln_kept_free(clkiln_kernel *kernel)
{
    for (size_t i = 0; i < kernel->kept_count; i++)
        let_go(&kernel->kept[i], &kernel->places[i]);
    free(kernel->kept);
    free(kernel->places);
}
