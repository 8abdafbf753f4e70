#include "precompile/primitive.h"

#include "base/scalar.h"
#include "ops/primitive.h"

#include <stdlib.h>

enum {
    LIST_LENGTH = 2
};

typedef struct call {
    clkiln_context *context;
    const clkiln_op *op;
    clkiln_type type;
    kiln_bytes parameters;
    bool every_form, needs_pixels;
    clkiln_value values[CLKILN_MAX_OP_PARAMS];
    double *numbers[CLKILN_MAX_OP_PARAMS]; /* that the values point to */
    clkiln_error **error;
} call;

size_t kiln_param_index(const clkiln_op *op, const char *name, clkiln_error **error)
{
    for (size_t i = 0; op->params[i]; i++)
        if (strcmp(op->params[i]->name, name) == 0)
            return i;
    kiln_raise(error, CLKILN_ERROR_INVALID, "%s has no parameter %s", op->name, name);
    return 0;
}

static void set_value(call *c, size_t index, const char *text)
{
    free(c->numbers[index]);
    c->numbers[index] = clkiln_op_param_parse(c->op->params[index], text, &c->values[index].count, c->error);
    size_t count = c->values[index].count;
    uint64_t integers[4];
    clkiln_depth depth = c->numbers[index] ? clkiln_parse_large_integers(text, integers, KILN_COUNT(integers)) : 0;
    if (depth)
        memcpy(c->numbers[index], integers, count * sizeof *integers);
    c->values[index] = clkiln_value_of(depth, c->numbers[index], count);
}

static void clear_values(call *c)
{
    for (size_t i = 0; i < CLKILN_MAX_OP_PARAMS; i++) {
        free(c->numbers[i]);
        c->numbers[i] = NULL;
        c->values[i] = (clkiln_value){0};
    }
}

/* How many different programs a parameter that was left out can make. */
static size_t count_forms(const call *c, const clkiln_op_param *param)
{
    if (!c->every_form || param->is_optional)
        return 1;
    return param->kind == CLKILN_PARAM_DEPTH ? CLKILN_S64 : param->kind == CLKILN_PARAM_PER_CHANNEL ? 2 : 1;
}

/* The forms of a depth are all the depths. Those of a per-channel value are the example, and one number a channel. */
static void set_form(call *c, size_t index, size_t form)
{
    const clkiln_op_param *param = c->op->params[index];
    kiln_buffer text = {0};
    if (param->kind == CLKILN_PARAM_DEPTH && count_forms(c, param) > 1)
        kiln_buffer_puts(&text, clkiln_type_name(clkiln_type_make((clkiln_depth)(CLKILN_U8 + form), 1)));
    else if (form == 0)
        kiln_buffer_puts(&text, param->example);
    else
        for (size_t i = 0; i < clkiln_type_channels(c->type); i++)
            kiln_buffer_printf(&text, "%s%.*s", i ? "," : "", (int)strcspn(param->example, ","), param->example);
    kiln_buffer_check(&text, c->error);
    set_value(c, index, text.data);
    kiln_buffer_free(&text);
}

/* Even forms leave the optional parameters out, and pairs of forms count through the others'. False past the last. */
static bool choose_values(call *c, size_t form)
{
    bool omits = c->every_form && form % 2 == 0;
    form = c->every_form ? form / 2 : form;
    clear_values(c);
    for (kiln_bytes rest = c->parameters, name, text;
         kiln_bytes_split(&rest, '\0', &name) && kiln_bytes_split(&rest, '\0', &text);)
        set_value(c, kiln_param_index(c->op, name.data, c->error), text.data);
    for (size_t i = 0; !*c->error && c->op->params[i]; i++) {
        const kiln_op_param *param = (const kiln_op_param *)c->op->params[i];
        if (c->values[i].count || (omits && param->info.is_optional) || param->has_unusual_example)
            continue;
        size_t forms = count_forms(c, &param->info);
        set_form(c, i, form % forms);
        form /= forms;
    }
    return form == 0 && !*c->error;
}

/* Integers that fit a byte, or floats from 0 to 1, which the depth holds exactly. */
static void *random_pixels(const clkiln_mat_desc *shape, clkiln_error **error)
{
    clkiln_depth depth = clkiln_type_depth(shape->type);
    size_t size = clkiln_type_size(clkiln_type_make(depth, 1)), row_size = clkiln_type_size(shape->type) * shape->cols;
    char *pixels = shape->cols <= SIZE_MAX / clkiln_type_size(shape->type) ? calloc(shape->rows, row_size) : NULL;
    if (!pixels)
        kiln_raise_memory(error);
    unsigned bits = depth == CLKILN_S8 ? 7 : !kiln_is_float_depth(depth) ? 8 : depth == CLKILN_F16 ? 11 : 24;
    double values[1024], scale = kiln_is_float_depth(depth) ? 1.0 / (1 << bits) : 1;
    unsigned short state[3] = {(unsigned short)shape->rows};
    for (size_t done = 0, run, count = pixels ? shape->rows * row_size / size : 0; done < count; done += run) {
        run = count - done < KILN_COUNT(values) ? count - done : KILN_COUNT(values);
        for (size_t i = 0; i < run; i++)
            values[i] = (double)(nrand48(state) >> (31 - bits)) * scale;
        clkiln_depth_convert(CLKILN_F64, values, depth, pixels + done * size, run, error);
    }
    return pixels;
}

clkiln_mat *kiln_example_matrix(clkiln_context *context, const clkiln_mat_desc *desc, bool needs_pixels,
                                clkiln_error **error)
{
    clkiln_mat *mat = clkiln_mat_new(context, desc, error);
    if (mat && needs_pixels && desc->rows && desc->cols) {
        void *pixels = random_pixels(
            CLKILN_MAT(.rows = desc->rows * clkiln_mat_slices(mat), .cols = desc->cols, .type = desc->type), error);
        clkiln_mat_write(clkiln_context_queue(context), mat, pixels, 0, error);
        free(pixels);
    }
    return mat;
}

static clkiln_mat *make_matrix(const call *c, clkiln_mat_desc desc)
{
    return kiln_example_matrix(c->context, &desc, c->needs_pixels, c->error);
}

static void release_all(clkiln_mat **mats, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        clkiln_mat_unref(mats[i]);
        mats[i] = NULL;
    }
}

void kiln_prepare_primitive(clkiln_context *context, const kiln_manifest_primitive *primitive, kiln_bytes parameters,
                            bool every_form, const clkiln_preparation *prepare, clkiln_error **error)
{
    /* A sweep checks results, which needs pixels that differ. */
    call c = {context,    clkiln_op_find(primitive->name, error), primitive->type, parameters,
              every_form, .needs_pixels = prepare->tune,          .error = error};
    if (!c.op)
        return;
    clkiln_mat_desc image = *CLKILN_MAT(.rows = primitive->rows, .cols = primitive->cols, .type = primitive->type);
    clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS];
    clkiln_mat *inputs[CLKILN_MAX_OP_MATS * LIST_LENGTH] = {NULL}, *outputs[CLKILN_MAX_OP_MATS * LIST_LENGTH] = {NULL};
    clkiln_op_desc desc = *CLKILN_OP(.inputs = inputs, .outputs = outputs, .values = c.values,
                                     .list_length = primitive->as_list ? LIST_LENGTH : 1, .prepare = prepare);
    while (c.op->params[desc.value_count])
        desc.value_count++;
    size_t shape_count = clkiln_op_shapes(c.op, &image, shapes, &desc.output_count);
    desc.input_count = c.op->most_inputs ? shape_count : 0;
    for (size_t i = 0; i < desc.input_count * desc.list_length; i++)
        inputs[i] =
            i % desc.list_length ? clkiln_mat_ref(inputs[i - 1]) : make_matrix(&c, shapes[i / desc.list_length]);
    image.type = CLKILN_U8C1;
    desc.mask = primitive->with_mask && c.op->takes_mask ? make_matrix(&c, image) : NULL;
    for (size_t form = 0; choose_values(&c, form); form++) {
        for (size_t i = 0; shape_count && !desc.input_count && i < desc.list_length; i++)
            outputs[i] = make_matrix(&c, shapes[0]);
        clkiln_op_run(clkiln_context_queue(context), c.op, &desc, error);
        release_all(outputs, KILN_COUNT(outputs));
    }
    clear_values(&c);
    release_all(inputs, KILN_COUNT(inputs));
    clkiln_mat_unref(desc.mask);
}
