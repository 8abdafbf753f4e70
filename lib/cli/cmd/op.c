/* clkiln op */
#include "cli/flags.h"
#include "cli/paths.h"
#include "cli/primitive.h"
#include "cli/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_MASK = 0x100,
    KEY_JSON,
    KEY_FIRST_PARAM,
};

typedef struct request {
    const clkiln_op *op;
    cli_context_flags context;
    cli_values values;
    const char *mask, *paths[2 * CLKILN_MAX_OP_MATS];
    size_t path_count, input_count;
    bool json;
} request;

static void print_list(void)
{
    puts("Usage: clkiln op NAME [--PARAMETER VALUE]... INPUT... [OUTPUT]\n"
         "Runs an image primitive on PNG, JPEG or .npy files. See clkiln op NAME --help.");
    const char *family = "";
    for (size_t i = 0; clkiln_op_at(i); i++) {
        const clkiln_op *op = clkiln_op_at(i);
        if (strcmp(op->family, family) != 0)
            printf("\n%s\n", family = op->family);
        printf("  %-25s%s\n", op->name, op->summary);
    }
}

/* A primitive with no input changes the picture that it is given. */
static void count_inputs(const struct argp_state *state, request *r)
{
    const clkiln_op *op = r->op;
    size_t min_inputs = op->least_inputs + !op->least_inputs, min_outputs = op->results ? 0 : op->least_outputs;
    r->input_count =
        op->most_inputs > min_inputs && r->path_count > min_inputs ? r->path_count - min_outputs : min_inputs;
    if (r->path_count < r->input_count + min_outputs || r->path_count > r->input_count + op->most_outputs ||
        r->input_count > CLKILN_MAX_OP_MATS)
        argp_error(state, "the files are %s %s, and %zu are named", op->inputs, op->outputs, r->path_count);
    for (size_t i = 0; op->params[i]; i++)
        if (!op->params[i]->is_optional && !r->values.of[i].count)
            argp_error(state, "give --%s, such as %s: %s", op->params[i]->name, op->params[i]->example,
                       op->params[i]->summary);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    request *r = state->input;
    clkiln_error *error = NULL;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &r->context;
    else if (key == KEY_MASK)
        r->mask = arg;
    else if (key == KEY_JSON)
        r->json = true;
    else if (key >= KEY_FIRST_PARAM && key < KEY_FIRST_PARAM + CLKILN_MAX_OP_PARAMS)
        cli_values_parse(&r->values, r->op, (size_t)(key - KEY_FIRST_PARAM), arg, &error);
    else if (key == ARGP_KEY_ARG && r->path_count < CLI_COUNT(r->paths))
        r->paths[r->path_count++] = arg;
    else if (key == ARGP_KEY_END)
        count_inputs(state, r);
    else
        return ARGP_ERR_UNKNOWN;
    if (error)
        argp_error(state, "%s", clkiln_error_message(error));
    return 0;
}

static char *describe_param(const clkiln_op_param *param)
{
    char *choices = cli_format("%s", "");
    /* Where a choice is called "default", the summary says what that is. */
    bool names_default = param->choices && strcmp(param->choices[0], "default") == 0;
    for (size_t i = names_default; param->choices && param->choices[i]; i++) {
        char *longer = cli_format("%s%s %s", choices, *choices ? "," : ":", param->choices[i]);
        free(choices);
        choices = longer;
    }
    const char *more = param->kind == CLKILN_PARAM_PER_CHANNEL ? ", for all channels or for each" : choices;
    char *text =
        !param->is_optional ? cli_format("%s%s (such as %s)", param->summary, more, param->example)
        : isnan(param->preset) || names_default
            ? cli_format("%s%s", param->summary, more)
            : cli_format("%s%s (default: %s)", param->summary, more,
                         param->choices ? param->choices[(size_t)param->preset] : cli_real(param->preset).text);
    free(choices);
    return text;
}

static void read_request(int argc, char **argv, request *r)
{
    static const char *const value_names[] = {
        [CLKILN_PARAM_NUMBER] = "NUMBER",   [CLKILN_PARAM_WHOLE] = "N",     [CLKILN_PARAM_PER_CHANNEL] = "NUMBER[,...]",
        [CLKILN_PARAM_LIST] = "NUMBER,...", [CLKILN_PARAM_CHOICE] = "NAME", [CLKILN_PARAM_DEPTH] = "DEPTH"};
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {0}};
    const clkiln_op *op = r->op;
    struct argp_option options[CLKILN_MAX_OP_PARAMS + 3] = {{0}};
    char *summaries[CLKILN_MAX_OP_PARAMS] = {NULL}, *types = cli_need(clkiln_op_types(op, NULL));
    char *files = cli_format("%s %s", op->inputs, op->outputs),
         *doc = cli_format("Gives %s.\vIt takes %s. %s", op->summary, types, op->details ? op->details : "");
    size_t count = 0;
    for (; op->params[count]; count++) {
        const clkiln_op_param *param = op->params[count];
        summaries[count] = describe_param(param);
        const char *value = param->placeholder ? param->placeholder : value_names[param->kind];
        options[count] = (struct argp_option){param->name, KEY_FIRST_PARAM + (int)count, value, 0, summaries[count], 0};
    }
    if (op->takes_mask)
        options[count++] = (struct argp_option){"mask", KEY_MASK, "FILE", 0, "only the pixels where this is not 0", 0};
    if (op->results)
        options[count] = (struct argp_option){"json", KEY_JSON, NULL, 0, "print the result as JSON", 0};
    cli_parse(&(struct argp){.options = options, .parser = parse, .args_doc = files, .doc = doc, .children = children},
              argc, argv, r);
    for (size_t i = 0; i < CLKILN_MAX_OP_PARAMS; i++)
        free(summaries[i]);
    free(types);
    free(files);
    free(doc);
}

static void print_results(const request *r, clkiln_queue *queue, clkiln_mat *results, clkiln_error **error)
{
    const char **labels = cli_alloc(strlen(r->op->results) + 1, sizeof *labels);
    char *text = cli_format("%s", r->op->results), *rest = text;
    for (size_t i = 0; rest; i++)
        labels[i] = strsep(&rest, ",");
    cli_numbers_print(queue, results, *r->op->results ? labels : NULL, r->json, error);
    free(labels);
    free(text);
}

static void run(request *r, clkiln_error **error)
{
    for (size_t i = 0; i < r->path_count; i++)
        (i < r->input_count ? cli_will_read_matrix : cli_will_write)(r->paths[i], error);
    cli_will_read(r->mask, error);
    clkiln_context *context = cli_open_context(&r->context, error);
    clkiln_queue *queue = clkiln_context_queue(context);
    clkiln_mat *inputs[CLKILN_MAX_OP_MATS] = {NULL}, *outputs[CLKILN_MAX_OP_MATS] = {NULL};
    size_t written = r->path_count - r->input_count;
    cli_array like = {0};
    for (size_t i = 0; i < r->input_count; i++)
        (r->op->most_inputs ? inputs : outputs)[i] = cli_mat_load(context, r->paths[i], i ? NULL : &like, error);
    clkiln_mat *mask = cli_mask_load(context, r->mask, error);
    clkiln_op_run(queue, r->op,
                  CLKILN_OP(.inputs = inputs, .input_count = r->op->most_inputs ? r->input_count : 0,
                            .outputs = outputs, .output_count = written + !written, .values = r->values.of,
                            .value_count = cli_param_count(r->op), .mask = mask),
                  error);
    cli_mats_save(queue, outputs, r->paths + r->input_count, written, &like, error);
    if (!written || r->json)
        print_results(r, queue, outputs[0], error);
    fflush(stdout);
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++) {
        clkiln_mat_unref(inputs[i]);
        clkiln_mat_unref(outputs[i]);
    }
    clkiln_mat_unref(mask);
    clkiln_context_unref(context);
}

int cli_op(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "list";
    if (strcmp(name, "list") == 0 || strcmp(name, "--list") == 0 || strcmp(name, "--help") == 0 ||
        strcmp(name, "-h") == 0) {
        print_list();
        return cli_finish(NULL);
    }
    clkiln_error *error = NULL;
    if (*name == '-')
        cli_fail(&error, CLKILN_ERROR_INVALID, "the primitive's name comes first, and flags after it");
    request r = {.op = clkiln_op_find(name, &error)};
    if (!r.op) {
        cli_finish(error);
        fputs("clkiln op lists them all.\n", stderr);
        return CLI_EXIT_USAGE;
    }
    char *title = argv[1] = cli_format("clkiln op %s", r.op->name);
    read_request(argc - 1, argv + 1, &r);
    run(&r, &error);
    cli_values_free(&r.values);
    free(title);
    return cli_finish(error);
}
