/* clkiln stencil, clkiln resample and clkiln scan */
#include "cli/formula.h"
#include "cli/primitive.h"

#include <string.h>

/* The flags that a primitive has too are read as its parameters. */
enum {
    KEY_FIRST = 0x100,
    KEY_DIRECTION,
    KEY_SIZE,
    KEY_INTERPOLATION,
    KEY_BORDER,
    KEY_FILL,
};

typedef struct request {
    cli_formula formula;
    const char *first;
    clkiln_direction direction;
    json_t *texts;
    cli_values values;
    clkiln_error *error;
} request;

static void read_direction(const struct argp_state *state, request *r, const char *text)
{
    static const char *const names[] = {"both", "rows", "columns"};
    size_t i = 0;
    while (i < CLI_COUNT(names) && strcasecmp(names[i], text) != 0)
        i++;
    if (i == CLI_COUNT(names))
        argp_error(state, "--direction is both, rows or columns, not '%s'", text);
    r->direction = (clkiln_direction)i;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    static const char *const names[] = {"size", "interpolation", "border", "fill"};
    request *r = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &r->formula;
    else if (key == KEY_FIRST)
        r->first = arg;
    else if (key == KEY_DIRECTION)
        read_direction(state, r, arg);
    else if (key >= KEY_SIZE && key <= KEY_FILL)
        json_object_set_new(r->texts, names[key - KEY_SIZE], cli_json_text(arg));
    else if (key != ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    else if (!cli_values_read(&r->values, clkiln_op_find("shear", NULL), r->texts, &r->error))
        argp_error(state, "%s", clkiln_error_message(r->error));
    return 0;
}

/* The number at an index, or the only one, or else the default. */
static double number_of(request *r, const char *name, size_t index, double usual)
{
    const clkiln_op *op = clkiln_op_find("shear", NULL);
    size_t i = 0;
    while (strcmp(op->params[i]->name, name) != 0)
        i++;
    return r->values.of[i].count ? r->values.of[i].numbers[index % r->values.of[i].count] : usual;
}

static size_t side_of(request *r, size_t axis)
{
    double side = number_of(r, "size", axis, 3);
    if (side >= 1 && side <= CLKILN_MAX_WINDOW && side == (double)(size_t)side)
        return (size_t)side;
    return cli_fail(&r->error, CLKILN_ERROR_INVALID, "--size takes whole numbers from 1 to %d, not %g",
                    CLKILN_MAX_WINDOW, side);
}

static void read_border(request *r, clkiln_border *border, double *fill)
{
    *border = (clkiln_border)number_of(r, "border", 0, 0);
    for (size_t c = 0; c < 4; c++)
        fill[c] = number_of(r, "fill", c, 0);
}

static void run_stencil(request *r, clkiln_queue *queue)
{
    clkiln_stencil_desc desc = {.width = side_of(r, 0), .height = side_of(r, 1), .across = r->first};
    CLI_TAKE_FORMULA(&desc, &r->formula);
    read_border(r, &desc.border, desc.fill);
    (r->first ? clkiln_separable : clkiln_stencil)(queue, &desc, &r->error);
}

static void run_resample(request *r, clkiln_queue *queue)
{
    clkiln_resample_desc desc = {.interpolation =
                                     (clkiln_interpolation)number_of(r, "interpolation", 0, CLKILN_LINEAR)};
    CLI_TAKE_FORMULA(&desc, &r->formula);
    read_border(r, &desc.border, desc.fill);
    clkiln_resample(queue, &desc, &r->error);
}

static void run_scan(request *r, clkiln_queue *queue)
{
    clkiln_scan_desc desc = {.summand = r->first, .direction = r->direction};
    CLI_TAKE_FORMULA(&desc, &r->formula);
    clkiln_scan(queue, &desc, &r->error);
}

static int run(int argc, char **argv, const struct argp_option *options, const char *doc,
               void (*skeleton)(request *, clkiln_queue *))
{
    static const struct argp_child children[] = {{.argp = &cli_formula_argp}, {0}};
    request r = {.texts = cli_need(json_object())};
    cli_parse(
        &(struct argp){
            .options = options, .parser = parse, .args_doc = "CODE OPERAND...", .children = children, .doc = doc},
        argc, argv, &r);
    if (cli_formula_open(&r.formula, &r.error))
        skeleton(&r, clkiln_context_queue(r.formula.context));
    cli_formula_close(&r.formula, &r.error);
    cli_values_free(&r.values);
    json_decref(r.texts);
    return cli_finish(r.error);
}

#define BORDER_OPTIONS(usual)                                                                                       \
    {"border", KEY_BORDER, "NAME", 0, "constant, replicate, reflect, reflect-101 or wrap (default: " usual ")", 0}, \
        {"fill", KEY_FILL, "NUMBER[,...]", 0, "A constant border's pixel (default: 0)", 0},                         \
    {                                                                                                               \
        0                                                                                                           \
    }
#define MORE_OPERANDS CLI_OPERAND_HELP "Outputs are as for clkiln map. "
#define PARTIALS "A partial is NAME:partial[:DEPTH]. Without DEPTH it is f32, or f64 where its values need that. "

int cli_stencil(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"size", KEY_SIZE, "WIDTH[,HEIGHT]", 0, "The window (default: 3)", 0},
        {"across", KEY_FIRST, "CODE", 0,
         "Makes it separable: this reads a(dx) and assigns partials, which CODE reads as h(dy)", 0},
        BORDER_OPTIONS("reflect-101")};
    return run(argc, argv, options,
               "Runs a few lines of OpenCL C on the window around each pixel.\v" MORE_OPERANDS
               "The source, NAME:source=PATH, is read as NAME(dx, dy). NAME:taps=NUMBER,... is an array. " PARTIALS
               "\n\nExample: clkiln stencil 'abs(a(1, 0) - a(-1, 0))' a:source=a.png y:out=edges.png",
               run_stencil);
}

int cli_resample(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"interpolation", KEY_INTERPOLATION, "NAME", 0, "nearest, linear, cubic or lanczos (default: linear)", 0},
        BORDER_OPTIONS("constant")};
    return run(argc, argv, options,
               "Runs a few lines of OpenCL C that read a picture at any place.\v" MORE_OPERANDS
               "The source, NAME:source=PATH, is read as NAME(x, y).\n\n"
               "Example: clkiln resample 'a(col + 9 * sin(row * 0.1f), row)' a:source=a.png y:out=waves.png",
               run_resample);
}

int cli_scan(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"summand", KEY_FIRST, "CODE", 0, "Assigns the partials, which in CODE are running sums", 0},
        {"direction", KEY_DIRECTION, "NAME", 0, "both, rows or columns (default: both)", 0},
        {0}};
    return run(argc, argv, options,
               "Runs a few lines of OpenCL C on running sums.\v" MORE_OPERANDS PARTIALS
               "\n\nExample: clkiln scan 's / (col + 1)' --summand a --direction rows a:in=a.png s:partial y:out=b.png",
               run_scan);
}
