#include "ops/run.h"

#include "base/api.h"
#include "ops/workshop.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct temporary {
    clkiln_mat *mat;
    clkiln_mat *home; /* that it is copied to, or NULL */
} temporary;

bool kiln_run_begin(kiln_run *run, const char *title, clkiln_queue *queue, const clkiln_preparation *prepare)
{
    *run = (kiln_run){.title = title, .queue = queue, .context = clkiln_queue_context(queue)};
    if (!queue)
        return KILN_REFUSE(run, "needs a queue, and was given NULL");
    if (prepare && KILN_DESC_READ(&run->prepare, prepare, &run->error) != CLKILN_OK)
        return false;
    return kiln_workshop_open(run);
}

clkiln_status kiln_run_end(kiln_run *run, clkiln_error **error)
{
    kiln_run_release(run, 0);
    if (run->translation && run->error && run->error->status == CLKILN_ERROR_BUILD) {
        /* A header that is then mended must be read again. */
        kiln_workshop_forget(run->workshop);
        if (run->error->driver_code)
            kiln_run_retell_build_error(run);
    }
    kiln_plan_unref(run->translation);
    for (size_t i = 0; run->error && i < KILN_ITEM_COUNT(&run->made, clkiln_mat **); i++) {
        clkiln_mat **slot = KILN_ITEMS(&run->made, clkiln_mat **)[i];
        clkiln_mat_unref(*slot);
        *slot = NULL;
    }
    kiln_buffer_free(&run->temporaries);
    kiln_buffer_free(&run->made);
    return kiln_forward(error, run->error);
}

void kiln_run_raise(kiln_run *run, clkiln_status status, const char *format, ...)
{
    char reason[512];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    kiln_raise(&run->error, status, "%s: %s", run->title, reason);
}

void kiln_require_depth(kiln_run *run, const char *name, clkiln_depth depth)
{
    if (depth == CLKILN_F64 && !run->has_doubles)
        kiln_run_raise(run, CLKILN_ERROR_UNSUPPORTED, "%s needs doubles, which %s lacks", name,
                       clkiln_device_name(clkiln_context_device(run->context)));
}

void kiln_run_precompile(kiln_run *run, clkiln_program_source *source, const char *options, const char *kernel,
                         const size_t local[3])
{
    const clkiln_planned_launch planned = {kernel, {local[0], local[1], local[2]}, false};
    clkiln_status status = run->prepare.precompile(
        run->prepare.user,
        CLKILN_PRECOMPILE(.source = source, .options = options, .launches = &planned, .launch_count = 1), &run->error);
    if (status != CLKILN_OK)
        kiln_run_raise(run, status, "the caller's precompiling failed");
}

uint64_t kiln_run_property(const kiln_run *run, clkiln_property property)
{
    uint64_t value = 0;
    clkiln_device_number(clkiln_context_device(run->context), property, &value);
    return value;
}

clkiln_mat_desc kiln_shape_of(const clkiln_mat *mat)
{
    return *CLKILN_MAT(.slices = clkiln_mat_dims(mat) == 3 ? clkiln_mat_slices(mat) : 0, .rows = clkiln_mat_rows(mat),
                       .cols = clkiln_mat_cols(mat), .type = clkiln_mat_type(mat));
}

static bool slices_follow_on(const clkiln_mat *mat)
{
    return clkiln_mat_slices(mat) < 2 || clkiln_mat_slice_step(mat) == clkiln_mat_rows(mat) * clkiln_mat_step(mat);
}

bool kiln_is_packed(const clkiln_mat *mat)
{
    return slices_follow_on(mat) &&
           (clkiln_mat_rows(mat) * clkiln_mat_slices(mat) < 2 ||
            clkiln_mat_step(mat) == clkiln_mat_cols(mat) * clkiln_type_size(clkiln_mat_type(mat)));
}

kiln_shape_text kiln_shape_text_of(const clkiln_mat_desc *shape)
{
    kiln_shape_text shown;
    snprintf(shown.text, sizeof shown.text, "%.0zu%s%zux%zu %s", shape->slices, shape->slices ? "x" : "", shape->rows,
             shape->cols, clkiln_type_name(shape->type));
    return shown;
}

bool kiln_run_expect(kiln_run *run, const char *name, const clkiln_mat *mat, const clkiln_mat_desc *shape)
{
    clkiln_mat_desc has = kiln_shape_of(mat);
    if (!mat)
        return KILN_REFUSE(run, "%s is NULL", name);
    if (has.slices != shape->slices || has.rows != shape->rows || has.cols != shape->cols || has.type != shape->type)
        return KILN_REFUSE(run, "%s has the wrong %s: it is %s, and must be %s", name,
                           has.type != shape->type ? "type" : "size", KILN_SHAPE(&has), KILN_SHAPE(shape));
    return !run->error;
}

clkiln_mat *kiln_run_output(kiln_run *run, const char *name, clkiln_mat **slot, const clkiln_mat_desc *shape)
{
    if (!slot)
        kiln_run_raise(run, CLKILN_ERROR_INVALID, "needs a place for %s, and was given NULL", name);
    if (!slot || run->error)
        return NULL;
    if (*slot)
        return kiln_run_expect(run, name, *slot, shape) ? *slot : NULL;
    kiln_buffer_add(&run->made, &slot, sizeof slot);
    kiln_buffer_check(&run->made, &run->error);
    return *slot = clkiln_mat_new(run->context, shape, &run->error);
}

static clkiln_mat *keep(kiln_run *run, temporary item)
{
    kiln_buffer_add(&run->temporaries, &item, sizeof item);
    if (kiln_buffer_check(&run->temporaries, &run->error) == CLKILN_OK)
        return item.mat;
    clkiln_mat_unref(item.mat);
    return NULL;
}

clkiln_mat *kiln_run_keep(kiln_run *run, clkiln_mat *mat)
{
    return keep(run, (temporary){mat, NULL});
}

clkiln_mat *kiln_run_temporary(kiln_run *run, size_t rows, size_t cols, clkiln_type type)
{
    return kiln_run_keep(
        run, clkiln_mat_new(run->context, CLKILN_MAT(.rows = rows, .cols = cols, .type = type), &run->error));
}

static clkiln_mat *join_slices(kiln_run *run, clkiln_mat *mat)
{
    if (clkiln_mat_dims(mat) != 3)
        return mat;
    const clkiln_mat_desc *flat = CLKILN_MAT(.rows = clkiln_mat_slices(mat) * clkiln_mat_rows(mat),
                                             .cols = clkiln_mat_cols(mat), .step = clkiln_mat_step(mat));
    return kiln_run_keep(run, clkiln_mat_reshape(mat, flat, &run->error));
}

clkiln_mat *kiln_run_copy(kiln_run *run, clkiln_mat *mat, bool is_written)
{
    clkiln_mat_desc shape = kiln_shape_of(mat);
    clkiln_mat *copy =
        keep(run, (temporary){clkiln_mat_new(run->context, &shape, &run->error), is_written ? mat : NULL});
    clkiln_mat_copy(run->queue, mat, copy, &run->error);
    return join_slices(run, copy);
}

clkiln_mat *kiln_run_flatten(kiln_run *run, clkiln_mat *mat, bool is_written)
{
    return slices_follow_on(mat) ? join_slices(run, mat) : kiln_run_copy(run, mat, is_written);
}

void kiln_run_release(kiln_run *run, size_t mark)
{
    for (size_t i = mark / sizeof(temporary); i < KILN_ITEM_COUNT(&run->temporaries, temporary); i++) {
        const temporary *item = &KILN_ITEMS(&run->temporaries, temporary)[i];
        if (item->home)
            clkiln_mat_copy(run->queue, item->mat, item->home, &run->error);
        clkiln_mat_unref(item->mat);
    }
    kiln_buffer_truncate(&run->temporaries, mark);
}
