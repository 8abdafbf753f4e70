#include "cli/formula.h"

#include "cli/paths.h"
#include "cli/primitive.h"
#include "cli/results.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEY_PER_PIXEL = 0x2000,
    KEY_HEADER,
    KEY_MASK,
    KEY_TUNE,
    KEY_BORDER,
    KEY_FILL
};

static bool starts_with_word(const char *text, const char *word)
{
    return strcspn(text, ":=") == strlen(word) && strncasecmp(text, word, strlen(word)) == 0;
}

static clkiln_depth read_depth(const char *text, clkiln_error **error)
{
    char *name = cli_format("%.*s", (int)strcspn(text, "="), text);
    clkiln_depth depth = clkiln_type_depth(clkiln_type_parse(name, error));
    free(name);
    return depth;
}

static bool add_total(cli_formula *f, const char *name, const char *rest, clkiln_error **error)
{
    static const char *const combiners[] = {"sum", "min", "max", "min-place", "max-place", "custom"};
    for (uint32_t i = 0; i < CLI_COUNT(combiners); i++) {
        if (!starts_with_word(rest, combiners[i]))
            continue;
        const char *depth = rest + strlen(combiners[i]);
        if (f->total_count == CLKILN_MAX_TOTALS)
            return !cli_fail(error, CLKILN_ERROR_LIMIT, "a formula may have at most %d totals", CLKILN_MAX_TOTALS);
        f->totals[f->total_count++] =
            (clkiln_total)CLKILN_TOTAL(name, CLKILN_SUM + i, *depth ? read_depth(depth + 1, error) : 0);
        return true;
    }
    return false;
}

static void add_operand(cli_formula *f, const char *text, clkiln_error **error)
{
    size_t length = strcspn(text, ":=");
    if (f->arguments.count == CLKILN_MAX_OPERANDS) {
        cli_fail(error, CLKILN_ERROR_LIMIT, "a formula may have at most %d operands", CLKILN_MAX_OPERANDS);
        return;
    }
    char *name = f->texts[f->text_count++] = cli_format("%s", text), *rest = name + length + (text[length] != '\0');
    name[length] = '\0';
    clkiln_operand operand = {.name = name, .role = CLKILN_ROLE_SCALAR};
    bool has_kind = text[length] == ':';
    if (has_kind && f->takes_totals && !strchr(rest, '=') && add_total(f, name, rest, error))
        return;
    if (has_kind && starts_with_word(rest, "partial") && !strchr(rest, '=')) {
        rest += strlen("partial");
        f->operands[f->arguments.count] = (clkiln_operand)CLKILN_PARTIAL(name, *rest ? read_depth(rest + 1, error) : 0);
        cli_arguments_add(&f->arguments, "0", error); /* keeps the two lists in step */
        return;
    }
    if (has_kind && (starts_with_word(rest, "table") || starts_with_word(rest, "source"))) {
        operand.role = starts_with_word(rest, "table") ? CLKILN_ROLE_TABLE : CLKILN_ROLE_SOURCE;
        rest += strcspn(rest, ":=") - 2;
        rest[0] = 'i', rest[1] = 'n';
    } else if (has_kind && strncmp(rest, "taps=", 5) == 0) {
        operand.role = CLKILN_ROLE_TAPS;
        rest += 5;
    } else if (has_kind && (starts_with_word(rest, "in") || starts_with_word(rest, "out"))) {
        operand.role = starts_with_word(rest, "in") ? CLKILN_ROLE_IN : CLKILN_ROLE_OUT;
    } else if (has_kind && strchr(rest, '=')) {
        operand.type = read_depth(rest, error);
        rest = strchr(rest, '=') + 1;
    }
    bool is_scalar = operand.role == CLKILN_ROLE_SCALAR || operand.role == CLKILN_ROLE_TAPS;
    f->operands[f->arguments.count] = operand;
    clkiln_error *failure = NULL;
    bool is_valid = strchr(text, '=') && !(is_scalar && strchr(rest, '=')) &&
                    cli_arguments_add(&f->arguments, rest, is_scalar ? &failure : error);
    clkiln_error_free(failure);
    if (!is_valid)
        cli_fail(error, CLKILN_ERROR_INVALID, "'%s' is not an operand, such as NAME:in=PATH, NAME=NUMBER or %s", text,
                 f->takes_totals ? "NAME:COMBINER" : "NAME:out=PATH");
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    cli_formula *f = state->input;
    clkiln_error *error = NULL;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &f->context_flags;
        state->child_inputs[1] = &f->options;
    } else if (key == KEY_PER_PIXEL || key == KEY_TUNE) {
        *(key == KEY_TUNE ? &f->tune : &f->per_pixel) = true;
    } else if (key == KEY_HEADER || key == KEY_MASK) {
        *(key == KEY_MASK ? &f->mask_path : &f->header_path) = arg;
    } else if (key == ARGP_KEY_ARG && !f->code) {
        f->code = arg;
    } else if (key == ARGP_KEY_ARG) {
        add_operand(f, arg, &error);
    } else if (key == ARGP_KEY_END && !f->arguments.count) {
        argp_error(state, "give the code, and then its operands");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    if (error)
        argp_error(state, "%s", clkiln_error_message(error));
    return 0;
}

static const struct argp_option options[] = {
    {"per-pixel", KEY_PER_PIXEL, NULL, 0, "Run the code once for each pixel, with the channels as an array", 0},
    {"header", KEY_HEADER, "FILE", 0, "OpenCL C to include before the code", 0},
    {"mask", KEY_MASK, "FILE", 0, "Work only on the pixels where this file is not 0", 0},
    {"tune", KEY_TUNE, NULL, 0,
     "First find the fastest variant, and store it for this code, these types and this shape", 0},
    {0},
};
static const struct argp_child children[] = {{.argp = &cli_context_argp}, {.argp = &cli_build_argp}, {0}};

static const struct argp formula_argp = {.options = options, .parser = parse, .children = children};
const struct argp_child cli_formula_children[] = {{.argp = &formula_argp}, {0}};

/* Fewer numbers than channels are repeated. */
static void read_fill(const struct argp_state *state, cli_formula *f, const char *text)
{
    size_t count = 0;
    for (const char *at = text; at; count++) {
        char *end;
        double number = strtod(at, &end);
        if (end == at || (*end && *end != ',') || count == CLI_COUNT(f->fill)) {
            argp_error(state, "--fill takes one to four numbers, as in 255,0,0, not '%s'", text + (*text == ' '));
            return;
        }
        f->fill[count] = number;
        at = *end ? end + 1 : NULL;
    }
    f->fill_depth = clkiln_parse_large_integers(text, f->integer_fill, count);
    for (size_t c = count; c < CLI_COUNT(f->fill); c++) {
        f->fill[c] = f->fill[c - count];
        f->integer_fill[c] = f->integer_fill[c - count];
    }
}

static error_t parse_border(int key, char *arg, struct argp_state *state)
{
    static const char *const names[] = {"default", "constant", "replicate", "reflect", "reflect-101", "wrap", NULL};
    cli_formula *f = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = f;
    else if (key == KEY_BORDER)
        f->border = (clkiln_border)cli_flag_choice(state, "--border", arg, names);
    else if (key == KEY_FILL)
        read_fill(state, f, arg);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option border_options[] = {
    {"border", KEY_BORDER, "NAME", 0,
     "constant, replicate, reflect, reflect-101 or wrap (default: reflect-101 for stencil, constant for resample)", 0},
    {"fill", KEY_FILL, "NUMBER[,...]", 0, "The pixel of a constant border (default: 0)", 0},
    {0},
};
static const struct argp border_argp = {
    .options = border_options, .parser = parse_border, .children = cli_formula_children};
const struct argp_child cli_source_formula_children[] = {{.argp = &border_argp}, {0}};

static void point_at_values(cli_argument *argument, clkiln_operand *operand)
{
    const clkiln_arg *value = &argument->value;
    clkiln_depth depth = value->flags;
    if (value->kind == CLKILN_ARG_INT || value->kind == CLKILN_ARG_UINT) {
        uint64_t integer;
        depth = clkiln_parse_large_integers(argument->text, &integer, 1);
        argument->lanes[0] = value->kind == CLKILN_ARG_INT ? (double)value->value.i : (double)value->value.u;
        if (depth)
            memcpy(argument->lanes, &integer, sizeof integer);
    }
    operand->type |= CLKILN_VALUES_ARE(depth);
    operand->values = argument->lanes;
    operand->value_count = value->kind == CLKILN_ARG_VECTOR ? value->size : 1;
}

/* The header is included by name from its own folder, so that its includes and the lines in a log are right. */
static const char *include_header(cli_formula *f, clkiln_error **error)
{
    const char *name = basename(f->header_path);
    char *folder = cli_format("%.*s.", (int)(name - f->header_path), f->header_path);
    clkiln_options_include(f->options, folder, error);
    free(folder);
    return f->texts[f->text_count++] = cli_format("#include <%s>", name);
}

bool cli_formula_open(cli_formula *f, clkiln_error **error)
{
    static char title[] = "the code";
    if (!cli_arguments_load(&f->arguments, error))
        return false;
    cli_will_read(f->header_path, error);
    cli_will_read(f->mask_path, error);
    cli_will_use_arguments(&f->arguments, true, error);
    for (const cli_argument *item = f->arguments.items; !*error && item < f->arguments.items + f->arguments.count;
         item++)
        if (item->is_written)
            cli_array_can_write(item->to_path, &item->array, error);
    f->context = cli_open_context(&f->context_flags, error);
    f->queue = clkiln_context_queue(f->context);
    f->sent = cli_arguments_send(&f->arguments, f->context, error);
    for (size_t i = 0; i < f->arguments.count; i++) {
        if (f->sent[i].kind != CLKILN_ARG_MAT)
            point_at_values(&f->arguments.items[i], &f->operands[i]);
        else
            f->operands[i].mats = &f->sent[i].value.mat;
    }
    f->search.struct_size = sizeof f->search;
    f->prepare = *CLKILN_PREPARATION(.tune = &f->search, .tuned = cli_print_tuned, .user = title);
    f->desc =
        *CLKILN_MAP(.code = f->code, .header = f->header_path ? include_header(f, error) : NULL,
                    .operands = f->operands, .operand_count = f->arguments.count, .per_pixel = f->per_pixel,
                    .mask = cli_mask_load(f->context, f->mask_path, error), .prepare = f->tune ? &f->prepare : NULL);
    f->desc.options = clkiln_options_text(f->options);
    return !*error;
}

int cli_formula_finish(cli_formula *f, clkiln_error *error)
{
    cli_arguments_save(&f->arguments, f->sent, f->queue, &error);
    fflush(stdout);
    clkiln_mat_unref(f->desc.mask);
    cli_arguments_release(&f->arguments, f->sent);
    clkiln_context_unref(f->context);
    cli_arguments_free(&f->arguments);
    clkiln_options_unref(f->options);
    while (f->text_count > 0)
        free(f->texts[--f->text_count]);
    return cli_finish(error);
}
