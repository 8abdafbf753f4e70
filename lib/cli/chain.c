#include "cli/chain.h"

#include "cli/flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define THEN "--then"

enum {
    KEY_MASK = 0x100,
    KEY_JSON,
    KEY_FIRST_PARAM,
};

typedef struct parser {
    cli_chain *chain;
    cli_step *step;
    bool is_last;
    char *prefix; /* of a message: the step's number, if there are several */
    void *flags_input;
} parser;

static void add_path(const struct argp_state *state, const parser *p, const char *path)
{
    cli_step *step = p->step;
    if (p->is_last)
        p->chain->paths[p->chain->path_count++] = path;
    else if (step->own_path_count < step->max_inputs)
        step->paths[step->own_path_count++] = path;
    else
        argp_error(state, "%s'%s' is one file too many for this step; name the chain's files after its last step",
                   p->prefix, path);
}

static void check_required(const struct argp_state *state, const parser *p)
{
    const clkiln_op_param *const *params = p->step->op->params;
    for (size_t i = 0; params[i]; i++)
        if (!params[i]->is_optional && !p->step->values.of[i].count)
            argp_error(state, "%sgive --%s, such as %s: %s", p->prefix, params[i]->name, params[i]->example,
                       params[i]->summary);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    parser *p = state->input;
    clkiln_error *error = NULL;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = p->flags_input;
    else if (key == KEY_MASK)
        p->step->mask_path = arg;
    else if (key == KEY_JSON && p->is_last)
        p->chain->json = true;
    else if (key == KEY_JSON)
        argp_error(state, "%sonly the last step's result is printed, so --json belongs there", p->prefix);
    else if (key >= KEY_FIRST_PARAM && key < KEY_FIRST_PARAM + CLKILN_MAX_OP_PARAMS)
        cli_values_parse(&p->step->values, p->step->op, (size_t)(key - KEY_FIRST_PARAM), arg, &error);
    else if (key == ARGP_KEY_ARG)
        add_path(state, p, arg);
    else if (key == ARGP_KEY_END)
        check_required(state, p);
    else
        return ARGP_ERR_UNKNOWN;
    if (error)
        argp_error(state, "%s%s", p->prefix, clkiln_error_message(error));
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

static void parse_step(parser *p, int argc, char **argv, const struct argp *flags)
{
    static const char *const value_names[] = {
        [CLKILN_PARAM_NUMBER] = "NUMBER",   [CLKILN_PARAM_WHOLE] = "N",     [CLKILN_PARAM_PER_CHANNEL] = "NUMBER[,...]",
        [CLKILN_PARAM_LIST] = "NUMBER,...", [CLKILN_PARAM_CHOICE] = "NAME", [CLKILN_PARAM_DEPTH] = "DEPTH"};
    const struct argp_child children[] = {{.argp = flags}, {0}};
    const clkiln_op *op = p->step->op;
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
    argv[0] = p->step->title;
    cli_parse(&(struct argp){.options = options, .parser = parse, .args_doc = files, .doc = doc, .children = children},
              argc, argv, p);
    for (size_t i = 0; i < CLKILN_MAX_OP_PARAMS; i++)
        free(summaries[i]);
    free(types);
    free(files);
    free(doc);
}

/* The index of the first --then from this word on, or argc. After "--", every word is a file. */
static int find_then(int argc, char **argv, int from)
{
    for (int i = from; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], THEN) == 0 || strncmp(argv[i], THEN "=", strlen(THEN "=")) == 0)
            return i;
    return argc;
}

bool cli_is_chain(int argc, char **argv)
{
    return find_then(argc, argv, 0) < argc;
}

static const clkiln_op *find_op(const char *name, const char *prefix)
{
    clkiln_error *error = NULL;
    if (!name || *name == '-')
        cli_fail(&error, CLKILN_ERROR_INVALID, "the primitive's name comes first, and flags after it");
    const clkiln_op *op = clkiln_op_find(name, &error);
    if (op)
        return op;
    fprintf(stderr, "clkiln: %s%s\nclkiln op lists them all.\n", prefix, clkiln_error_message(error));
    clkiln_error_free(error);
    exit(CLI_EXIT_USAGE);
}

/* A primitive with no input changes the picture that it is given. One that gives several matrices, as split does,
 * supplies all of the next step's inputs. */
static void count_inputs(cli_step *step, const cli_step *before)
{
    const clkiln_op *op = step->op;
    if (before && before->op->least_outputs > 1)
        return;
    step->min_inputs = op->least_inputs + !op->least_inputs - (before != NULL);
    step->max_inputs = op->most_inputs + !op->most_inputs - (before != NULL);
}

void cli_chain_parse(cli_chain *chain, const char *command, int argc, char **argv, const struct argp *flags,
                     void *input)
{
    *chain = (cli_chain){.steps = cli_alloc((size_t)argc + 1, sizeof *chain->steps),
                         .paths = cli_alloc((size_t)argc, sizeof *chain->paths)};
    for (int start = 0, end;; start = end) {
        const char *name = start ? strchr(argv[start], '=') : NULL;
        start += start && !name;
        name = name ? name + 1 : argv[start];
        end = find_then(argc, argv, start + 1);
        cli_step *step = &chain->steps[chain->count++];
        parser p = {chain, step, end == argc, NULL, input};
        p.prefix = start || end < argc ? cli_format("step %zu: ", chain->count) : cli_format("%s", "");
        step->op = find_op(name, p.prefix);
        step->title = cli_format("%s %s", command, step->op->name);
        count_inputs(step, start ? step - 1 : NULL);
        parse_step(&p, end - start, argv + start, flags);
        free(p.prefix);
        if (p.is_last)
            return;
    }
}

static void release_all(clkiln_mat *mats[CLKILN_MAX_OP_MATS])
{
    for (size_t i = 0; i < CLKILN_MAX_OP_MATS; i++) {
        clkiln_mat_unref(mats[i]);
        mats[i] = NULL;
    }
}

void cli_chain_free(cli_chain *chain)
{
    for (cli_step *step = chain->steps; step < chain->steps + chain->count; step++) {
        release_all(step->inputs);
        clkiln_mat_unref(step->mask);
        cli_values_free(&step->values);
        free(step->title);
    }
    release_all(chain->outputs);
    free(chain->steps);
    free(chain->paths);
}

/* Replaces the `given` matrices in `passed` by the step's outputs, and returns how many there are. */
static size_t call_step(const cli_step *step, clkiln_queue *queue, clkiln_mat **passed, size_t given,
                        size_t output_count, clkiln_error **error)
{
    clkiln_mat *inputs[2 * CLKILN_MAX_OP_MATS] = {NULL}, *outputs[CLKILN_MAX_OP_MATS] = {NULL};
    memcpy(inputs, passed, given * sizeof(clkiln_mat *));
    memcpy(inputs + given, step->inputs, step->input_count * sizeof(clkiln_mat *));
    size_t input_count = given + step->input_count, channels = clkiln_type_channels(clkiln_mat_type(inputs[0]));
    if (!output_count)
        output_count = step->op->least_outputs > 1 && channels <= CLKILN_MAX_OP_MATS ? channels : 1;
    if (!step->op->most_inputs && input_count == 1)
        outputs[0] = clkiln_mat_ref(inputs[--input_count]);
    clkiln_op_run(queue, step->op,
                  CLKILN_OP(.inputs = inputs, .input_count = input_count, .outputs = outputs,
                            .output_count = output_count, .values = step->values.of,
                            .value_count = cli_param_count(step->op), .mask = step->mask),
                  error);
    release_all(passed);
    memcpy(passed, outputs, sizeof outputs);
    return output_count;
}

void cli_chain_call(cli_chain *chain, clkiln_queue *queue, cli_supply_fn *supply, void *user, clkiln_error **error)
{
    size_t given = 0;
    release_all(chain->outputs);
    for (size_t i = 0; !*error && i < chain->count; i++) {
        if (supply)
            supply(user, &chain->steps[i], chain->outputs[0], error);
        given = call_step(&chain->steps[i], queue, chain->outputs, given,
                          i + 1 == chain->count ? chain->output_count : 0, error);
    }
}

clkiln_graph *cli_chain_record(cli_chain *chain, clkiln_queue *queue, cli_supply_fn *supply, void *user,
                               const clkiln_preparation *prepare, clkiln_error **error)
{
    clkiln_graph_begin(queue, error);
    cli_chain_call(chain, queue, supply, user, error);
    size_t count = 0;
    while (count < CLKILN_MAX_OP_MATS && chain->outputs[count])
        count++;
    return clkiln_graph_end(queue, CLKILN_GRAPH(.keep = chain->outputs, .keep_count = count, .prepare = prepare),
                            error);
}

void cli_print_explanation(clkiln_graph *graph, clkiln_graph_format format, clkiln_error **error)
{
    char *text = clkiln_graph_explain(graph, format, error);
    fputs(text ? text : "", stdout);
    clkiln_free(text);
}
