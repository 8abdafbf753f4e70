#include "cli/results.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

clkiln_mat *cli_mat_send(clkiln_context *context, const cli_array *array, clkiln_error **error)
{
    return clkiln_mat_new(context,
                          CLKILN_MAT(.slices = array->slices, .rows = array->rows, .cols = array->cols,
                                     .type = array->type, .data = array->rows && array->cols ? array->data : NULL),
                          error);
}

static cli_array shape_of(const clkiln_mat *mat)
{
    return (cli_array){.slices = clkiln_mat_dims(mat) == 3 ? clkiln_mat_slices(mat) : 0,
                       .rows = clkiln_mat_rows(mat),
                       .cols = clkiln_mat_cols(mat),
                       .type = clkiln_mat_type(mat)};
}

bool cli_mat_reload(clkiln_queue *queue, const char *path, clkiln_mat **mat, cli_array *like, clkiln_error **error)
{
    cli_array array = {0}, old = shape_of(*mat);
    if (!path || *error)
        return false;
    cli_array_read(path, false, &array, error);
    bool fits = *mat && array.slices == old.slices && array.rows == old.rows && array.cols == old.cols &&
                array.type == old.type;
    if (!fits) {
        clkiln_mat_unref(*mat);
        *mat = cli_mat_send(clkiln_queue_context(queue), &array, error);
    } else if (array.rows && array.cols) {
        clkiln_mat_write(queue, *mat, array.data, 0, error);
    }
    if (like) {
        *like = array;
        like->data = NULL;
    }
    cli_array_free(&array);
    return fits;
}

clkiln_mat *cli_mask_load(clkiln_context *context, const char *path, clkiln_error **error)
{
    clkiln_mat *read = NULL, *mask = NULL;
    cli_mat_reload(clkiln_context_queue(context), path, &read, NULL, error);
    if (!read || clkiln_type_depth(clkiln_mat_type(read)) == CLKILN_U8)
        return read;
    clkiln_compare_constant(clkiln_context_queue(context), read, CLKILN_VALUES(0), CLKILN_NOT_EQUAL, &mask, error);
    clkiln_mat_unref(read);
    return mask;
}

static cli_array fetch(clkiln_queue *queue, clkiln_mat *mat, const char *name, clkiln_error **error)
{
    cli_array array = shape_of(mat);
    if (!*error && cli_array_alloc(&array, name, error))
        clkiln_mat_read(queue, mat, array.data, 0, error);
    return array;
}

/* Whether mapping gives packed pixels with no copy. */
static bool is_on_host(clkiln_queue *queue, const clkiln_mat *mat)
{
    const cli_array shape = shape_of(mat);
    const clkiln_device *device = clkiln_context_device(clkiln_queue_context(queue));
    uint64_t is_unified = 0;
    clkiln_device_number(device, CLKILN_PROPERTY_UNIFIED_MEMORY, &is_unified);
    return is_unified && !shape.slices && cli_array_bytes(&shape) &&
           clkiln_mat_step(mat) * shape.rows == cli_array_bytes(&shape);
}

void cli_mats_save(clkiln_queue *queue, clkiln_mat *const *mats, const char *const *paths, size_t count,
                   const cli_array *like, clkiln_error **error)
{
    cli_output *outputs = cli_alloc(count, sizeof *outputs);
    for (size_t i = 0; !*error && i < count; i++) {
        const bool maps = is_on_host(queue, mats[i]);
        cli_array array = maps ? shape_of(mats[i]) : fetch(queue, mats[i], paths[i], error);
        if (maps)
            array.data = clkiln_mat_map(queue, mats[i], CLKILN_MAP_READ, error);
        if (array.rows == like->rows && array.cols == like->cols) {
            array.is_1d = like->is_1d && clkiln_type_channels(array.type) == 1;
            array.has_channel_axis =
                like->has_channel_axis && clkiln_type_channels(array.type) == clkiln_type_channels(like->type);
        }
        if (!*error && cli_array_can_write(paths[i], &array, error) && cli_output_open(&outputs[i], paths[i], error))
            cli_array_write(&outputs[i], &array, error);
        if (maps)
            clkiln_mat_unmap(queue, mats[i], error);
        else
            cli_array_free(&array);
    }
    for (size_t i = 0; i < count; i++)
        cli_output_close(&outputs[i], error);
    free(outputs);
}

static json_t *json_of(double number)
{
    return !isfinite(number)                                 ? json_null()
           : fabs(number) < 0x1p53 && number == rint(number) ? json_integer((json_int_t)number)
                                                             : json_real(number);
}

/* Jansson's integers are signed, so a larger one is a string of its digits. */
static json_t *describe_number(const cli_array *array, size_t index, cli_number_text *shown)
{
    uint64_t bits;
    memcpy(&bits, (const uint64_t *)array->data + index, sizeof bits);
    if (array->type == CLKILN_S64C1 || (array->type == CLKILN_U64C1 && bits <= INT64_MAX)) {
        snprintf(shown->text, sizeof shown->text, "%" PRId64, (int64_t)bits);
        return json_integer((int64_t)bits);
    }
    if (array->type == CLKILN_U64C1) {
        snprintf(shown->text, sizeof shown->text, "%" PRIu64, bits);
        return json_string(shown->text);
    }
    *shown = cli_real(((const double *)array->data)[index]);
    return json_of(((const double *)array->data)[index]);
}

void cli_numbers_print(clkiln_queue *queue, clkiln_mat *numbers, const char *const *labels, bool as_json,
                       clkiln_error **error)
{
    cli_array array = fetch(queue, numbers, "the result", error);
    json_t *all = cli_need(labels ? json_object() : json_array());
    if (!*error && array.type != CLKILN_S64C1 && array.type != CLKILN_U64C1)
        cli_array_convert(&array, CLKILN_F64, "the result", error);
    for (size_t row = 0; !*error && row < array.rows; row++) {
        json_t *line = cli_need(json_array());
        if (labels && !as_json)
            printf("%s: ", labels[row]);
        for (size_t col = 0; col < array.cols; col++) {
            cli_number_text shown;
            json_array_append_new(line, describe_number(&array, row * array.cols + col, &shown));
            if (!as_json)
                printf("%s%c", shown.text, col + 1 < array.cols ? ' ' : '\n');
        }
        if (!labels)
            json_array_append_new(all, line);
        else if (json_object_set_new(all, labels[row], line) != 0 && as_json)
            cli_fail(error, CLKILN_ERROR_INVALID,
                     "the result '%s' cannot be named in JSON, because it is not UTF-8 text", labels[row]);
    }
    if (as_json && !*error) {
        json_dumpf(all, stdout, 0);
        putchar('\n');
    }
    json_decref(all);
    cli_array_free(&array);
}
