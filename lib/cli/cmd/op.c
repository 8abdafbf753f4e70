/* clkiln op */
#include "cli/chain.h"
#include "cli/flags.h"
#include "cli/paths.h"
#include "cli/results.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEY_THEN = 0x100,
    KEY_FILES_FROM,
    KEY_EXPLAIN,
    KEY_GRAPHVIZ,
    MAX_LIST_BYTES = 64 << 20,
    MAX_LIST_LINES = 100000,
};

static const struct argp_option options[] = {
    {"then", KEY_THEN, "PRIMITIVE", 0, "Pass the result on to this primitive, whose own flags follow", 1},
    {"files-from", KEY_FILES_FROM, "LIST", 0, "Run once for each line of LIST, which has the files with tabs between",
     1},
    {"explain", KEY_EXPLAIN, NULL, 0, "Do not run, but print the launches and the steps that each one holds", 1},
    {"graphviz", KEY_GRAPHVIZ, NULL, 0, "The same as a diagram, for Graphviz's dot", 1},
    {0},
};

/* The files of one run. */
typedef struct file_set {
    const char **paths;
    size_t count;
    size_t line; /* in the list, or 0 */
} file_set;

typedef struct request {
    cli_context_flags context;
    const char *list_path;
    bool explains;
    clkiln_graph_format format;
    cli_chain chain;

    char *list;
    const char **listed_paths;
    file_set *sets;
    size_t set_count;

    const char **output_paths; /* of the present run */
    cli_array like;
    clkiln_queue *queue;
    clkiln_graph *graph;
} request;

static void print_list(void)
{
    puts("Usage: clkiln op NAME [--PARAMETER VALUE]... [--then NAME [--PARAMETER VALUE]...]... INPUT... [OUTPUT]\n"
         "Runs an image primitive on PNG, JPEG or .npy files. See clkiln op NAME --help.\n"
         "With --then, the primitives run as one graph, and each result is the first input of the next step.\n"
         "Name a step's further inputs before the next --then, or after the first step's inputs.");
    for (const struct argp_option *option = options; option->name; option++) {
        char *flag = cli_format("--%s%s%s", option->name, option->arg ? "=" : "", option->arg ? option->arg : "");
        printf("      %-21s%s\n", flag, option->doc);
        free(flag);
    }
    const char *family = "";
    for (size_t i = 0; clkiln_op_at(i); i++) {
        const clkiln_op *op = clkiln_op_at(i);
        if (strcmp(op->family, family) != 0)
            printf("\n%s\n", family = op->family);
        printf("  %-25s%s\n", op->name, op->summary);
    }
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    request *r = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &r->context;
    } else if (key == KEY_THEN) {
        argp_error(state, "--then cannot be abbreviated");
    } else if (key == KEY_FILES_FROM) {
        r->list_path = arg;
    } else if (key == KEY_EXPLAIN || key == KEY_GRAPHVIZ) {
        r->explains = true;
        r->format = key == KEY_EXPLAIN ? CLKILN_GRAPH_TEXT : CLKILN_GRAPH_DOT;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void read_list(request *r, clkiln_error **error)
{
    size_t size = 0, separators = 1, path_count = 0, line_number = 0;
    cli_will_read(r->list_path, error);
    char *rest = r->list = *error ? NULL : cli_read_file(r->list_path, MAX_LIST_BYTES, &size, error);
    if (rest && strlen(rest) < size)
        cli_fail(error, CLKILN_ERROR_INVALID, "%s is UTF-16 or not text; save it as UTF-8", r->list_path);
    if (!rest || *error)
        return;
    for (const char *at = rest; *at; at++)
        separators += *at == '\n' || *at == '\t';
    r->listed_paths = cli_alloc(separators, sizeof *r->listed_paths);
    r->sets = cli_alloc(MAX_LIST_LINES, sizeof *r->sets);
    rest += strncmp(rest, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (rest && !*error) {
        char *line = strsep(&rest, "\n");
        file_set set = {r->listed_paths + path_count, 0, ++line_number};
        if (*line && line[strlen(line) - 1] == '\r')
            line[strlen(line) - 1] = '\0';
        for (const char *path; (path = strsep(&line, "\t"));)
            if (*path)
                set.paths[set.count++] = path;
        path_count += set.count;
        if (set.count && r->set_count == MAX_LIST_LINES)
            cli_fail(error, CLKILN_ERROR_LIMIT, "%s has more than %d lines; split it", r->list_path, MAX_LIST_LINES);
        else if (set.count)
            r->sets[r->set_count++] = set;
    }
}

static size_t count_lacking(const cli_step *step)
{
    return step->min_inputs > step->own_path_count ? step->min_inputs - step->own_path_count : 0;
}

static bool refuse_files(const request *r, const file_set *set, size_t lacking, clkiln_error **error)
{
    const clkiln_op *last = r->chain.steps[r->chain.count - 1].op;
    char *inputs = r->chain.count == 1 ? cli_format("%s", last->inputs)
                                       : cli_format("%zu input%s and then", lacking, lacking == 1 ? "" : "s");
    cli_fail(error, CLKILN_ERROR_INVALID, "the files %sare %s %s, and %zu %s named%s",
             r->chain.count == 1 ? "" : "after the last step ", inputs, last->outputs, set->count,
             set->count == 1 ? "is" : "are", set->line ? "; separate a line's files with tabs" : "");
    free(inputs);
    return false;
}

static void drop_graph(request *r)
{
    clkiln_graph_unref(r->graph);
    r->graph = NULL;
}

/* Gives each step the inputs that it lacks, in order, and the rest of the files are outputs. Spare files go to a step
 * that takes a varying number, unless it has named its own. */
static bool assign_files(request *r, const file_set *set, clkiln_error **error)
{
    cli_chain *chain = &r->chain;
    const clkiln_op *last = chain->steps[chain->count - 1].op;
    size_t lacking = 0, next = 0;
    for (size_t i = 0; i < chain->count; i++)
        lacking += count_lacking(&chain->steps[i]);
    size_t min_outputs = last->results || (r->explains && set->count == lacking) ? 0 : last->least_outputs;
    if (set->count < lacking + min_outputs)
        return refuse_files(r, set, lacking, error);
    size_t spare = set->count - lacking - min_outputs;
    for (cli_step *step = chain->steps; step < chain->steps + chain->count; step++) {
        size_t count = step->own_path_count + count_lacking(step);
        for (; spare && !step->own_path_count && count < step->max_inputs; spare--)
            count++;
        for (size_t i = step->own_path_count; i < count; i++)
            step->paths[i] = set->paths[next++];
        if (count != step->input_count)
            drop_graph(r);
        step->input_count = count;
    }
    if (set->count - next > last->most_outputs)
        return refuse_files(r, set, lacking, error);
    if (set->count - next != chain->output_count)
        drop_graph(r);
    chain->output_count = set->count - next;
    r->output_paths = set->paths + next;
    return true;
}

/* A step's own files are read once, so with a list no output may replace them. */
static void declare_files(request *r, bool is_first_set, clkiln_error **error)
{
    for (const cli_step *step = r->chain.steps; step < r->chain.steps + r->chain.count; step++) {
        for (size_t i = is_first_set ? 0 : step->own_path_count; i < step->input_count; i++)
            (r->list && i < step->own_path_count ? cli_will_read : cli_will_read_matrix)(step->paths[i], error);
        cli_will_read(is_first_set ? step->mask_path : NULL, error);
    }
    for (size_t i = 0; i < r->chain.output_count; i++)
        cli_will_write(r->output_paths[i], error);
}

/* The graph serves for as long as the files keep their shapes and types. */
static void load_inputs(request *r, clkiln_error **error)
{
    for (cli_step *step = r->chain.steps; step < r->chain.steps + r->chain.count; step++) {
        for (size_t i = 0; i < step->input_count; i++) {
            cli_array *like = step == r->chain.steps && i == 0 ? &r->like : NULL;
            if ((i >= step->own_path_count || !step->inputs[i]) &&
                !cli_mat_reload(r->queue, step->paths[i], &step->inputs[i], like, error))
                drop_graph(r);
        }
        if (!step->mask)
            step->mask = cli_mask_load(clkiln_queue_context(r->queue), step->mask_path, error);
    }
}

static void print_results(const request *r, const file_set *set, clkiln_error **error)
{
    const char *names = r->chain.steps[r->chain.count - 1].op->results;
    const char **labels = cli_alloc(strlen(names) + 1, sizeof *labels);
    char *text = cli_format("%s", names), *rest = text;
    for (size_t i = 0; rest; i++)
        labels[i] = strsep(&rest, ",");
    if (set->line && !r->chain.json && !*error)
        printf("%s:\n", set->paths[0]);
    cli_numbers_print(r->queue, r->chain.outputs[0], *names ? labels : NULL, r->chain.json, error);
    free(labels);
    free(text);
}

static void run(request *r, const file_set *set, clkiln_error **error)
{
    cli_chain *chain = &r->chain;
    assign_files(r, set, error);
    load_inputs(r, error);
    if (!r->graph && (chain->count > 1 || r->explains))
        r->graph = cli_chain_record(chain, r->queue, NULL, NULL, NULL, error);
    if (r->explains) {
        cli_print_explanation(r->graph, r->format, error);
        return;
    }
    if (r->graph)
        clkiln_graph_run(r->queue, r->graph, NULL, error);
    else
        cli_chain_call(chain, r->queue, NULL, NULL, error);
    cli_mats_save(r->queue, chain->outputs, r->output_paths, chain->output_count, &r->like, error);
    if (!chain->output_count || chain->json)
        print_results(r, set, error);
    fflush(stdout);
}

/* Every line of a list is checked before any work starts. */
static int run_all(request *r)
{
    clkiln_error *error = NULL;
    const file_set typed = {r->chain.paths, r->chain.path_count, 0}, *set = &typed;
    bool is_misused = r->list_path
                          ? typed.count && !cli_fail(&error, CLKILN_ERROR_INVALID,
                                                     "with --files-from, '%s' belongs in the list", *typed.paths)
                          : !assign_files(r, &typed, &error);
    if (r->list_path)
        read_list(r, &error);
    const file_set *sets = r->list_path ? r->sets : &typed;
    size_t count = r->list_path ? r->set_count : 1;
    for (size_t i = 0; !error && i < count; i++)
        if (assign_files(r, set = &sets[i], &error))
            declare_files(r, i == 0, &error);
    clkiln_context *context = cli_open_context(&r->context, &error);
    r->queue = clkiln_context_queue(context);
    set = context ? &typed : set;
    for (size_t i = 0; !error && i < count && !(r->explains && i); i++)
        run(r, set = &sets[i], &error);
    drop_graph(r);
    cli_chain_free(&r->chain);
    clkiln_context_unref(context);
    int status = cli_finish(error);
    if (status && status != CLI_EXIT_NO_DEVICE && set->line)
        fprintf(stderr, "clkiln: that is at line %zu of %s\n", set->line, r->list_path);
    return is_misused ? CLI_EXIT_USAGE : status;
}

int cli_op(int argc, char **argv)
{
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {0}};
    static const struct argp flags = {.options = options, .parser = parse, .children = children};
    const char *name = argc > 1 ? argv[1] : "list";
    if (strcmp(name, "list") == 0 || strcmp(name, "--list") == 0 || strcmp(name, "--help") == 0 ||
        strcmp(name, "-h") == 0) {
        print_list();
        return cli_finish(NULL);
    }
    request r = {0};
    cli_chain_parse(&r.chain, "clkiln op", argc - 1, argv + 1, &flags, &r);
    int status = run_all(&r);
    free(r.sets);
    free(r.listed_paths);
    free(r.list);
    return status;
}
