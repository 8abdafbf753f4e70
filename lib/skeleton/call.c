#include "skeleton/call.h"

#include "memory/mat.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct kiln_held {
    struct kiln_held *older;
    void *object;
    void (*release)(void *object); /* NULL for the slot of an output that was made */
} kiln_held;

void kiln_call_raise(kiln_call *call, clkiln_status status, const char *format, ...)
{
    char *reason;
    va_list args;
    va_start(args, format);
    if (vasprintf(&reason, format, args) < 0)
        reason = NULL;
    va_end(args);
    if (reason)
        kiln_raise(&call->error, status, "%s: %s", call->title, reason);
    else
        kiln_raise_memory(&call->error);
    free(reason);
}

void kiln_require_depth(kiln_call *call, const char *name, clkiln_depth depth)
{
    if (depth == CLKILN_F64 && !call->has_doubles)
        kiln_call_raise(call, CLKILN_ERROR_UNSUPPORTED, "%s needs doubles, which %s lacks", name,
                        clkiln_device_name(clkiln_context_device(call->context)));
}

uint64_t kiln_call_property(const kiln_call *call, clkiln_property property)
{
    uint64_t value = 0;
    clkiln_device_number(clkiln_context_device(call->context), property, &value);
    return value;
}

void *kiln_call_hold(kiln_call *call, void *object, void (*release)(void *object))
{
    kiln_held *held = object ? kiln_call_copy(call, &(kiln_held){call->held, object, release}, sizeof *held) : NULL;
    if (held)
        call->held = held;
    else if (object && release)
        release(object);
    return held ? object : NULL;
}

void kiln_call_release(kiln_call *call)
{
    for (const kiln_held *held = call->held; held; held = held->older) {
        if (held->release) {
            held->release(held->object);
        } else if (call->error) {
            clkiln_mat **slot = held->object;
            clkiln_mat_unref(*slot);
            *slot = NULL;
        }
    }
    kiln_arena_release(&call->arena);
}

clkiln_mat_desc kiln_shape_of(const clkiln_mat *mat)
{
    return *CLKILN_MAT(.slices = clkiln_mat_dims(mat) == 3 ? clkiln_mat_slices(mat) : 0, .rows = clkiln_mat_rows(mat),
                       .cols = clkiln_mat_cols(mat), .type = clkiln_mat_type(mat));
}

bool kiln_slices_are_adjacent(const clkiln_mat *mat)
{
    return clkiln_mat_slices(mat) < 2 || clkiln_mat_slice_step(mat) == clkiln_mat_rows(mat) * clkiln_mat_step(mat);
}

bool kiln_is_packed(const clkiln_mat *mat)
{
    return kiln_slices_are_adjacent(mat) &&
           (clkiln_mat_rows(mat) * clkiln_mat_slices(mat) < 2 ||
            clkiln_mat_step(mat) == clkiln_mat_cols(mat) * clkiln_type_size(clkiln_mat_type(mat)));
}

kiln_shape_text kiln_shape_text_of(const clkiln_mat_desc *shape)
{
    kiln_shape_text shown;
    snprintf(shown.text, sizeof shown.text, "%.0zu%s%zux%zu %s", shape->slices, shape->slices ? "x" : "", shape->rows,
             shape->cols, shape->type ? clkiln_type_name(shape->type) : "struct");
    return shown;
}

bool kiln_expect_shape(kiln_call *call, const char *name, const clkiln_mat *mat, const clkiln_mat_desc *shape)
{
    clkiln_mat_desc has = kiln_shape_of(mat);
    if (!mat)
        return KILN_REFUSE(call, "%s is NULL", name);
    if (has.slices != shape->slices || has.rows != shape->rows || has.cols != shape->cols || has.type != shape->type)
        return KILN_REFUSE(call, "%s has the wrong %s: it is %s, and must be %s", name,
                           has.type != shape->type ? "type" : "shape", KILN_SHAPE(&has), KILN_SHAPE(shape));
    return !call->error;
}

clkiln_mat *kiln_make_output(kiln_call *call, const char *name, clkiln_mat **slot, const clkiln_mat_desc *shape)
{
    if (!slot)
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "needs the address of a pointer for %s, and was given NULL", name);
    if (!slot || call->error)
        return NULL;
    size_t index = ((uintptr_t)slot - (uintptr_t)call->replay.slots) / sizeof(clkiln_mat *);
    if (index < call->replay.count)
        *slot = call->replay.mats[index];
    if (*slot)
        return kiln_expect_shape(call, name, *slot, shape) ? *slot : NULL;
    if (kiln_call_hold(call, slot, NULL))
        *slot = call->recording ? kiln_mat_new_deferred(call->context, shape, call->recording, &call->error)
                                : kiln_mat_new(call->context, shape, &call->error);
    return *slot;
}

bool kiln_call_has_made(const kiln_call *call, clkiln_mat *const *slot)
{
    const kiln_held *held = call->held;
    while (held && held->object != slot)
        held = held->older;
    return held;
}

static void release_mat(void *mat)
{
    clkiln_mat_unref(mat);
}

clkiln_mat *kiln_call_keep(kiln_call *call, clkiln_mat *mat)
{
    return kiln_call_hold(call, mat, release_mat);
}

clkiln_mat *kiln_view(kiln_call *call, clkiln_mat *mat, size_t x, size_t y, size_t cols, size_t rows)
{
    return kiln_call_keep(call, clkiln_mat_view(mat, x, y, cols, rows, &call->error));
}

clkiln_mat *kiln_temporary_of(kiln_call *call, const clkiln_mat_desc *shape)
{
    call->has_temporaries = true;
    return call->error ? NULL : kiln_call_keep(call, kiln_mat_new_deferred(call->context, shape, 0, &call->error));
}

clkiln_mat *kiln_temporary(kiln_call *call, size_t rows, size_t cols, clkiln_type type)
{
    return kiln_temporary_of(call, CLKILN_MAT(.rows = rows, .cols = cols, .type = type));
}
