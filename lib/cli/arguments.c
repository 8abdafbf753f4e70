#include "cli/arguments.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool parse_integer(const char *text, clkiln_arg *arg)
{
    char *end;
    const char *digits = text + (*text == '-' || *text == '+');
    int base = strncasecmp(digits, "0x", 2) == 0 ? 16 : 10;
    errno = 0;
    *arg = *text == '-' ? clkiln_arg_int(strtoll(text, &end, base)) : clkiln_arg_uint(strtoull(text, &end, base));
    /* -0 is parsed as a float, so that a float gets its sign. */
    return *digits >= '0' && *digits <= '9' && !*end && !errno && (*text != '-' || arg->value.i != 0);
}

static bool parse_numbers(const char *text, cli_argument *argument)
{
    if (parse_integer(text, &argument->value))
        return true;
    uint64_t integers[CLI_COUNT(argument->lanes)];
    clkiln_depth depth = clkiln_parse_large_integers(text, integers, CLI_COUNT(integers));
    for (size_t count = 0; count < CLI_COUNT(argument->lanes); count++) {
        char *end;
        errno = 0;
        argument->lanes[count] = strtod(text, &end);
        if (end == text || (errno && isinf(argument->lanes[count])))
            return false;
        end += *end == 'f';
        argument->value = count ? clkiln_arg_vector(NULL, count + 1) : clkiln_arg_real(argument->lanes[0]);
        if (depth)
            memcpy(&argument->lanes[count], &integers[count], sizeof *integers);
        argument->value.flags = depth;
        if (*end != ',')
            return !*end;
        text = end + 1;
    }
    return false;
}

static bool parse_shape(char *text, cli_array *shape)
{
    uint64_t sizes[3] = {0};
    size_t count = 0;
    if (cli_parse_count(text, 0, SIZE_MAX, sizes)) {
        *shape = (cli_array){.rows = 1, .cols = sizes[0], .type = shape->type, .is_1d = true};
        return true;
    }
    for (const char *part = strsep(&text, "xX"); part; part = strsep(&text, "xX"))
        if (count == CLI_COUNT(sizes) || !cli_parse_count(part, 1, SIZE_MAX, &sizes[count++]))
            return false;
    shape->slices = count == 3 ? sizes[0] : 0;
    shape->rows = sizes[count == 3];
    shape->cols = sizes[1 + (count == 3)];
    return count >= 2;
}

static bool parse_modifier(char *word, cli_argument *argument)
{
    static const struct {
        const char *word;
        unsigned flag;
    } flags[] = {{"nosize", CLKILN_NO_SIZE}, {"ptr", CLKILN_PTR_ONLY}, {"reinterpret", CLKILN_REINTERPRET}};
    for (size_t i = 0; i < CLI_COUNT(flags); i++) {
        if (strcasecmp(word, flags[i].word) == 0) {
            argument->value.flags |= flags[i].flag;
            return true;
        }
    }
    clkiln_type type = clkiln_type_parse(word, NULL);
    if (strcasecmp(word, "3d") == 0) {
        argument->as_3d = true;
    } else if (strcasecmp(word, "channels") == 0) {
        argument->by_channel = true;
    } else if (type && !argument->given_depth) {
        argument->given_depth = clkiln_type_depth(type);
        argument->given.type = strpbrk(word, "cC") ? type : CLKILN_TYPE_NONE;
    } else {
        return !argument->given.rows && parse_shape(word, &argument->given);
    }
    return true;
}

static bool parse_matrix(char *head, cli_argument *argument, clkiln_error **error)
{
    const char *role = strsep(&head, ":");
    argument->is_read = strcmp(role, "in") == 0 || strcmp(role, "inout") == 0;
    argument->is_written = strcmp(role, "out") == 0 || strcmp(role, "inout") == 0;
    if (!argument->path || (!argument->is_read && !argument->is_written))
        return cli_fail(error, CLKILN_ERROR_INVALID,
                        "'%s' is not a number, local=BYTES, in=PATH, out=PATH or inout=PATH", argument->text);
    argument->value = clkiln_arg_mat(NULL, !argument->is_written ? CLKILN_READ_ONLY
                                           : !argument->is_read  ? CLKILN_WRITE_ONLY
                                                                 : CLKILN_READ_WRITE);
    argument->to_path = argument->is_read ? NULL : argument->path;
    for (char *word = strsep(&head, ":"); word; word = strsep(&head, ":")) {
        int length = (int)strlen(word);
        const char *shown = argument->text + (word - role);
        if (!parse_modifier(word, argument))
            return cli_fail(
                error, CLKILN_ERROR_INVALID,
                "in '%s', '%.*s' is not nosize, ptr, 3d, channels, reinterpret, one ROWSxCOLS or LENGTH, or one type "
                "such as f32c1",
                argument->text, length, shown);
    }
    return true;
}

static bool add_destination(cli_arguments *arguments, const char *path, clkiln_error **error)
{
    cli_argument *last = arguments->count ? &arguments->items[arguments->count - 1] : NULL;
    if (!last || !last->is_written || last->to_path)
        return cli_fail(error, CLKILN_ERROR_INVALID, "to=%s must come right after an inout=PATH", path);
    last->to_path = path;
    return true;
}

static bool add_expectation(cli_arguments *arguments, const char *path, clkiln_error **error)
{
    cli_argument *last = arguments->count ? &arguments->items[arguments->count - 1] : NULL;
    if (!last || !last->is_written || last->expect_path)
        return cli_fail(error, CLKILN_ERROR_INVALID, "expect=%s must come after an out=PATH or inout=PATH", path);
    last->expect_path = path;
    return true;
}

bool cli_arguments_add(cli_arguments *arguments, const char *text, clkiln_error **error)
{
    text += *text == ' ';
    const char *equals = strchr(text, '=');
    cli_argument argument = {.text = text, .path = equals ? equals + 1 : NULL};
    if (equals && !equals[1])
        return cli_fail(error, CLKILN_ERROR_INVALID, "'%s' has nothing after the =", text);
    if (strncmp(text, "to=", 3) == 0)
        return add_destination(arguments, argument.path, error);
    if (strncmp(text, "expect=", 7) == 0)
        return add_expectation(arguments, argument.path, error);
    if (strncmp(text, "local=", 6) == 0) {
        uint64_t bytes = 0;
        clkiln_parse_size(argument.path, &bytes, error);
        argument.value = clkiln_arg_local(bytes);
    } else if (equals || !parse_numbers(text, &argument)) {
        char *head = cli_format("%.*s", (int)strcspn(text, "="), text);
        parse_matrix(head, &argument, error);
        free(head);
    }
    if (*error)
        return false;
    arguments->items = cli_need(reallocarray(arguments->items, arguments->count + 1, sizeof argument));
    arguments->items[arguments->count++] = argument;
    return true;
}

static void take_given_shape(cli_argument *argument)
{
    cli_array *array = &argument->array;
    array->slices = argument->given.slices;
    array->rows = argument->given.rows;
    array->cols = argument->given.cols;
    array->is_1d = argument->given.is_1d;
    array->has_channel_axis = false;
}

static bool make_random(cli_argument *argument, uint64_t seed, clkiln_error **error)
{
    cli_array *array = &argument->array;
    clkiln_depth depth = argument->given_depth;
    if (!argument->given.rows || !depth)
        return cli_fail(error, CLKILN_ERROR_INVALID,
                        "'%s' needs a shape and a type, as in in:480x640:f32=random for 480 rows", argument->text);
    take_given_shape(argument);
    array->type = argument->given.type ? argument->given.type : clkiln_type_make(depth, 1);
    return cli_array_randomise(array, seed, argument->text, error);
}

static bool load_input(cli_argument *argument, size_t position, clkiln_error **error)
{
    uint64_t seed = position + 1;
    if (strcmp(argument->path, "random") == 0 ||
        (strncmp(argument->path, "random:", 7) == 0 && cli_parse_count(argument->path + 7, 0, UINT64_MAX, &seed)))
        return make_random(argument, seed, error);
    cli_array *array = &argument->array;
    const cli_array *given = &argument->given;
    if (!cli_array_read(argument->path, argument->as_3d, array, error))
        return false;
    if (given->type && clkiln_type_channels(given->type) != clkiln_type_channels(array->type))
        return cli_fail(error, CLKILN_ERROR_INVALID,
                        "%s is %s, and '%s' asks for %zu channel(s); a type converts values, not channels",
                        argument->path, clkiln_type_name(array->type), argument->text,
                        clkiln_type_channels(given->type));
    if (given->rows && cli_array_pixels(given) != cli_array_pixels(array))
        return cli_fail(error, CLKILN_ERROR_INVALID,
                        "%s has %zu rows and %zu cols, and '%s' has another number of pixels; a shape rearranges the "
                        "pixels, and does not resize",
                        argument->path, array->rows, array->cols, argument->text);
    if (given->rows && !given->slices && !array->slices && given->rows == array->cols && given->cols == array->rows &&
        given->rows != given->cols && given->rows > 1 && given->cols > 1)
        return cli_fail(error, CLKILN_ERROR_INVALID,
                        "%s has %zu rows and %zu cols, and '%s' swaps them; the order is ROWSxCOLS", argument->path,
                        array->rows, array->cols, argument->text);
    if (given->rows)
        take_given_shape(argument);
    return !argument->given_depth || cli_array_convert(array, argument->given_depth, argument->path, error);
}

static bool shape_output(cli_argument *argument, const cli_argument *first_input, clkiln_error **error)
{
    cli_array *array = &argument->array;
    if (!first_input && (!argument->given.rows || !argument->given_depth))
        return cli_fail(error, CLKILN_ERROR_INVALID,
                        "there is no input to take them from, so '%s' needs a shape and a type, as in "
                        "out:480x640:u8c1=PATH for 480 rows",
                        argument->text);
    *array = first_input ? first_input->array : (cli_array){.type = CLKILN_U8C1};
    array->data = NULL;
    if (argument->given.rows)
        take_given_shape(argument);
    if (argument->given_depth)
        array->type = argument->given.type ? argument->given.type
                                           : clkiln_type_make(argument->given_depth, clkiln_type_channels(array->type));
    if (argument->given.type)
        array->has_channel_axis = false;
    return !argument->as_3d || array->slices ||
           cli_fail(error, CLKILN_ERROR_INVALID, "'%s' is 3-D, so it needs a shape SLICESxROWSxCOLS", argument->text);
}

static bool load_expected(cli_argument *argument, clkiln_error **error)
{
    const cli_array *array = &argument->array;
    cli_array *expected = &argument->expected;
    if (!cli_array_read(argument->expect_path, array->slices > 0, expected, error))
        return false;
    if (expected->slices != array->slices || expected->rows != array->rows || expected->cols != array->cols ||
        clkiln_type_channels(expected->type) != clkiln_type_channels(array->type))
        return cli_fail(error, CLKILN_ERROR_INVALID, "%s is %zux%zu %s, and '%s' is %zux%zu %s (rows x cols)",
                        argument->expect_path, expected->rows, expected->cols, clkiln_type_name(expected->type),
                        argument->text, array->rows, array->cols, clkiln_type_name(array->type));
    return cli_array_convert(expected, clkiln_type_depth(array->type), argument->expect_path, error);
}

bool cli_arguments_load(cli_arguments *arguments, clkiln_error **error)
{
    const cli_argument *first_input = NULL;
    for (size_t i = 0; !*error && i < arguments->count; i++)
        if (arguments->items[i].is_read && load_input(&arguments->items[i], i, error) && !first_input)
            first_input = &arguments->items[i];
    for (size_t i = 0; !*error && i < arguments->count; i++)
        if (arguments->items[i].is_written && !arguments->items[i].is_read)
            shape_output(&arguments->items[i], first_input, error);
    for (size_t i = 0; !*error && i < arguments->count; i++)
        if (arguments->items[i].expect_path)
            load_expected(&arguments->items[i], error);
    return !*error;
}

void cli_arguments_free(cli_arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++) {
        cli_array_free(&arguments->items[i].array);
        cli_array_free(&arguments->items[i].expected);
    }
    free(arguments->items);
    *arguments = (cli_arguments){0};
}

size_t cli_arguments_covered(const cli_arguments *arguments)
{
    size_t first_input = arguments->count;
    for (size_t i = 0; i < arguments->count; i++) {
        if (arguments->items[i].is_written)
            return i;
        if (arguments->items[i].is_read && first_input > i)
            first_input = i;
    }
    return first_input;
}

clkiln_arg *cli_arguments_send(const cli_arguments *arguments, clkiln_context *context, clkiln_error **error)
{
    clkiln_arg *args = cli_alloc(arguments->count, sizeof *args);
    for (size_t i = 0; i < arguments->count; i++) {
        const cli_argument *argument = &arguments->items[i];
        const cli_array *array = &argument->array;
        args[i] = argument->value;
        if (args[i].kind == CLKILN_ARG_VECTOR)
            args[i].value.lanes = argument->lanes;
        if (args[i].kind != CLKILN_ARG_MAT)
            continue;
        args[i].wscale = argument->by_channel ? (uint32_t)clkiln_type_channels(array->type) : 1;
        args[i].value.mat =
            clkiln_mat_new(context,
                           CLKILN_MAT(.slices = array->slices, .rows = array->rows, .cols = array->cols,
                                      .type = array->type, .data = array->rows && array->cols ? array->data : NULL),
                           error);
        if (!array->data)
            clkiln_mat_fill(clkiln_context_queue(context), args[i].value.mat, &(double){0}, 1, error);
    }
    return args;
}

void cli_arguments_save(cli_arguments *arguments, const clkiln_arg *args, clkiln_queue *queue, clkiln_error **error)
{
    cli_output *outputs = cli_alloc(arguments->count, sizeof *outputs);
    for (size_t i = 0; !*error && i < arguments->count; i++) {
        cli_argument *argument = &arguments->items[i];
        if (!argument->is_written ||
            (!argument->array.data && !cli_array_alloc(&argument->array, argument->to_path, error)))
            continue;
        clkiln_mat_read(queue, args[i].value.mat, argument->array.data, 0, error);
        cli_output_open(&outputs[i], argument->to_path, error);
        outputs[i].is_draft = arguments->saves_drafts;
        cli_array_write(&outputs[i], &argument->array, error);
    }
    for (size_t i = 0; i < arguments->count; i++)
        cli_output_close(&outputs[i], error);
    free(outputs);
}

void cli_arguments_release(const cli_arguments *arguments, clkiln_arg *args)
{
    for (size_t i = 0; args && i < arguments->count; i++)
        if (args[i].kind == CLKILN_ARG_MAT)
            clkiln_mat_unref(args[i].value.mat);
    free(args);
}
