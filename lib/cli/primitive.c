#include "cli/primitive.h"

#include "cli/io/array.h"

#include <stdlib.h>
#include <string.h>

size_t cli_param_count(const clkiln_op *op)
{
    size_t count = 0;
    while (op->params[count])
        count++;
    return count;
}

static double *make_room(cli_values *values, size_t index, size_t count)
{
    free(values->owned[index]);
    values->owned[index] = cli_alloc(count, sizeof(double));
    values->of[index] = (clkiln_value){values->owned[index], count};
    return values->owned[index];
}

static bool parse_choice(const clkiln_op_param *param, const char *text, double *number, clkiln_error **error)
{
    char known[256] = "";
    for (size_t i = 0; param->choices[i]; i++) {
        *number = (double)i;
        if (strcasecmp(param->choices[i], text) == 0)
            return true;
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "", param->choices[i]);
    }
    return cli_fail(error, CLKILN_ERROR_INVALID, "%s is one of %s, not '%s'", param->name, known, text);
}

bool cli_values_parse(cli_values *values, const clkiln_op *op, size_t index, const char *text, clkiln_error **error)
{
    const clkiln_op_param *param = op->params[index];
    size_t count = 1;
    text += *text == ' ';
    for (const char *at = text; *at; at++)
        count += *at == ',';
    if (param->kind == CLKILN_PARAM_CHOICE)
        return parse_choice(param, text, make_room(values, index, 1), error);
    if (param->kind == CLKILN_PARAM_DEPTH) {
        *make_room(values, index, 1) = clkiln_type_depth(clkiln_type_parse(text, error));
        return !*error;
    }
    double *numbers = make_room(values, index, count);
    const char *at = text;
    for (size_t i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(at, &end);
        if (end == at || *end != (i + 1 < count ? ',' : '\0'))
            return cli_fail(error, CLKILN_ERROR_INVALID, "%s takes numbers such as %s, not '%s'", param->name,
                            param->example, text);
        at = end + 1;
    }
    return true;
}

bool cli_values_read(cli_values *values, const clkiln_op *op, json_t *texts, clkiln_error **error)
{
    const char *name;
    json_t *text;
    json_object_foreach(texts, name, text) {
        size_t i = 0;
        while (op->params[i] && strcmp(op->params[i]->name, name) != 0)
            i++;
        if (!op->params[i])
            return cli_fail(error, CLKILN_ERROR_INVALID, "%s has no parameter %s", op->name, name);
        cli_values_parse(values, op, i, json_string_value(text), error);
    }
    return !*error;
}

void cli_values_free(cli_values *values)
{
    for (size_t i = 0; i < CLKILN_MAX_OP_PARAMS; i++)
        free(values->owned[i]);
    *values = (cli_values){0};
}

/* How many different programs a parameter that must be given can make. */
static size_t count_forms(const clkiln_op_param *param)
{
    return param->kind == CLKILN_PARAM_DEPTH ? CLKILN_F64 : param->kind == CLKILN_PARAM_PER_CHANNEL ? 2 : 1;
}

static void take_form(const cli_rehearsal *r, size_t index, size_t form, cli_values *values, clkiln_error **error)
{
    const clkiln_op_param *param = r->op->params[index];
    cli_values_parse(values, r->op, index, param->example, error);
    size_t count = param->kind == CLKILN_PARAM_PER_CHANNEL ? clkiln_type_channels(r->picture.type) : 1;
    double number = param->kind == CLKILN_PARAM_PER_CHANNEL ? values->owned[index][0] : (double)(CLKILN_U8 + form);
    if (!r->every_form || param->is_optional || count_forms(param) == 1 ||
        (param->kind == CLKILN_PARAM_PER_CHANNEL && form == 0))
        return;
    double *numbers = make_room(values, index, count);
    for (size_t c = 0; c < count; c++)
        numbers[c] = number;
}

/* Even forms leave the optional parameters out, and pairs of forms count through the others'. False past the last. */
static bool choose_values(const cli_rehearsal *r, size_t form, cli_values *values, clkiln_error **error)
{
    bool omits = r->every_form && form % 2 == 0;
    form = r->every_form ? form / 2 : form;
    cli_values_read(values, r->op, r->parameters, error);
    for (size_t i = 0; !*error && r->op->params[i]; i++) {
        const clkiln_op_param *param = r->op->params[i];
        size_t forms = r->every_form && !param->is_optional ? count_forms(param) : 1;
        if (values->of[i].count || (omits && param->is_optional))
            continue;
        take_form(r, i, form % forms, values, error);
        form /= forms;
    }
    return form == 0 && !*error;
}

/* A sweep checks results, which needs real pixels. */
static clkiln_mat *make_matrix(clkiln_context *context, const cli_rehearsal *r, const clkiln_mat_desc *shape,
                               clkiln_error **error)
{
    cli_array array = {.rows = shape->rows, .cols = shape->cols, .type = shape->type};
    clkiln_mat_desc desc = *shape;
    if (r->prepare->tune && cli_array_randomise(&array, shape->rows, "a matrix to tune on", error))
        desc.data = array.rows && array.cols ? array.data : NULL;
    clkiln_mat *mat = clkiln_mat_new(context, &desc, error);
    cli_array_free(&array);
    return mat;
}

void cli_rehearse(clkiln_context *context, const cli_rehearsal *r, clkiln_error **error)
{
    enum {
        LIST = 2
    };
    clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS], mask = r->picture;
    clkiln_mat *inputs[CLKILN_MAX_OP_MATS * LIST] = {NULL}, *outputs[CLKILN_MAX_OP_MATS * LIST] = {NULL};
    clkiln_op_desc desc = *CLKILN_OP(.inputs = inputs, .outputs = outputs, .value_count = cli_param_count(r->op),
                                     .list_length = r->as_list ? LIST : 1, .prepare = r->prepare);
    size_t count = clkiln_op_shapes(r->op, &r->picture, shapes, &desc.output_count);
    desc.input_count = r->op->most_inputs ? count : 0;
    for (size_t i = 0; i < desc.input_count * desc.list_length; i++)
        inputs[i] = i % desc.list_length ? clkiln_mat_ref(inputs[i - 1])
                                         : make_matrix(context, r, &shapes[i / desc.list_length], error);
    mask.type = CLKILN_U8C1;
    desc.mask = r->with_mask && r->op->takes_mask ? make_matrix(context, r, &mask, error) : NULL;
    cli_values values = {0};
    for (size_t form = 0; choose_values(r, form, &values, error); form++) {
        for (size_t i = 0; !desc.input_count && i < desc.list_length; i++)
            outputs[i] = make_matrix(context, r, &shapes[0], error);
        desc.values = values.of;
        clkiln_op_run(clkiln_context_queue(context), r->op, &desc, error);
        for (size_t i = 0; i < CLI_COUNT(outputs); i++) {
            clkiln_mat_unref(outputs[i]);
            outputs[i] = NULL;
        }
        cli_values_free(&values);
    }
    cli_values_free(&values);
    for (size_t i = 0; i < CLI_COUNT(inputs); i++)
        clkiln_mat_unref(inputs[i]);
    clkiln_mat_unref(desc.mask);
}

char *cli_op_types(const clkiln_op *op)
{
    char depths[64] = "";
    for (clkiln_depth depth = CLKILN_U8; depth <= CLKILN_F64; depth++) {
        const char *name = clkiln_type_name(clkiln_type_make(depth, 1));
        if (op->depths & 1U << depth)
            snprintf(depths + strlen(depths), sizeof depths - strlen(depths), "%.*s ", (int)strcspn(name, "c"), name);
    }
    int least = __builtin_ctz(op->channels), most = 31 - __builtin_clz(op->channels);
    return least == most ? cli_format("%swith %d channel%s", depths, least, least > 1 ? "s" : "")
                         : cli_format("%swith %d to %d channels", depths, least, most);
}

void cli_print_tuned(void *user, const char *kernel, clkiln_space *space, clkiln_search *search)
{
    size_t count;
    const clkiln_result *ranking = clkiln_search_ranking(search, &count), *first = ranking;
    for (size_t i = 0; i < count; i++)
        first = ranking[i].verdict == CLKILN_VERDICT_OK && ranking[i].variant < first->variant ? &ranking[i] : first;
    clkiln_variant *best = cli_need(clkiln_space_variant(space, ranking->variant, NULL));
    clkiln_winner winner;
    bool is_kept = clkiln_search_winner(search, &winner) && winner.is_rival_kept;
    printf("%s, kernel %s: %.1f us, and %.1f us by default; best of %zu: %s%s\n", (const char *)user, kernel,
           ranking->median_us, first->median_us, count, best->own_options,
           is_kept ? "; the stored winner is no slower, and is kept" : "");
    fflush(stdout);
    clkiln_free(best);
}
