#include "ops/trial.h"

size_t op_count(void)
{
    size_t count = 0;
    while (clkiln_op_at(count))
        count++;
    return count;
}

clkiln_type type_for(const clkiln_op *op, size_t index)
{
    clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS];
    for (size_t channels = 1; channels <= 4; channels++)
        for (clkiln_depth depth = CLKILN_U8; depth <= CLKILN_F64; depth++)
            if (clkiln_op_shapes(op, CLKILN_MAT(.rows = 64, .cols = 64, .type = clkiln_type_make(depth, channels)),
                                 shapes, NULL) &&
                index-- == 0)
                return clkiln_type_make(depth, channels);
    return CLKILN_TYPE_NONE;
}

size_t type_count(const clkiln_op *op)
{
    size_t count = 0;
    while (type_for(op, count))
        count++;
    return count;
}

bool has_window(const clkiln_op *op)
{
    return strstr("camera tensor filters morphology edges geometry integral blobs matching fft", op->family);
}

/* Whether its result for reals rounds only once, and so can be known for extreme values too. */
static bool rounds_once(const clkiln_op *op)
{
    if (has_window(op))
        return strstr("mirror flip transpose label", op->name);
    static const char *const several[] = {"add-square",    "magnitude", "multiply", "divide", "add-weighted", "scale-",
                                          "levels-linear", "hsv",       "gray",     "ycrcb",  "sum",          "mean",
                                          "deviation",     "convert",   "average",  "dot",    "norm"};
    for (size_t i = 0; i < COUNT(several); i++)
        if (strstr(op->name, several[i]) && !(strstr(op->name, "-constant") && (i == 2 || i == 3)))
            return false;
    return true;
}

bool has_param(const trial *t, const char *name)
{
    for (size_t i = 0; t->op->params[i]; i++)
        if (strcmp(t->op->params[i]->name, name) == 0)
            return true;
    return false;
}

static size_t index_of(const trial *t, const char *name)
{
    size_t i = 0;
    while (t->op->params[i] && strcmp(t->op->params[i]->name, name) != 0)
        i++;
    if (!t->op->params[i])
        ck_abort_msg("%s has no parameter %s", t->op->name, name);
    return i;
}

clkiln_value param_list(const trial *t, const char *name)
{
    return t->values[index_of(t, name)];
}

double param(const trial *t, const char *name, long channel)
{
    clkiln_value value = param_list(t, name);
    return value.count ? value.numbers[channel % value.count] : t->op->params[index_of(t, name)]->preset;
}

/* As a rule one of the picture's own, so that equality is met; else between two, or out of the depth's range. */
static double value_like(const picture *p)
{
    double own = p->rows && p->cols ? p->values[random_below(p->rows * p->cols * p->channels)] : 1;
    own = fabs(own) < 1e10 && fabs(own) > 1e-10 ? own : 0;
    uint32_t kind = random_below(8);
    return kind < 4   ? own
           : kind < 7 ? (float)(own + 0.25 * (kind - 3))
                      : (float)(random_between(-2, 2) * highest_of(p->depth));
}

static size_t fill_list(const trial *t, const clkiln_op_param *p, unsigned variant, double *numbers)
{
    const picture *first = &t->inputs[0];
    bool is_order = strcmp(p->name, "order") == 0;
    size_t count = is_order ? 1 + variant % 4 : p->most == 2 ? 2 : 2 + variant % 9;
    double low = lowest_of(first->depth), span = (highest_of(first->depth) - low) / (double)count;
    for (size_t i = 0; i < count; i++) {
        double rising = low + span * ((double)i + random_between(0, 0.9));
        numbers[i] = is_order                                  ? (double)((variant + 3 * i) % (first->channels + 1)) - 1
                     : strcmp(p->name, "values") == 0          ? (float)random_between(low, highest_of(first->depth))
                     : is_integer(first->depth) && variant % 2 ? floor(rising)
                                                               : (float)rising;
    }
    return count;
}

/* Returns how many numbers the settings give it. "*N" is so many random ones. */
static size_t read_setting(const char *settings, const char *name, double *numbers)
{
    char *at = strstr(text_of(" %s", settings), text_of(" %s=", name));
    size_t count = 0;
    for (at = at ? strchr(at, '=') : NULL; at && (*at == '=' || *at == ',');) {
        for (long n = at[1] == '*' ? strtol(at + 2, &at, 10) : 0; n > 0; n--)
            numbers[count++] = (float)random_between(-0.2, 0.2);
        if (*at == '=' || *at == ',')
            numbers[count++] = strtod(at + 1, &at);
    }
    return count;
}

static clkiln_value make_value(const trial *t, const clkiln_op_param *p, unsigned variant, const char *settings)
{
    double *numbers = KEEP((double *)calloc(2048, sizeof(double)));
    size_t count = read_setting(settings, p->name, numbers), choices = 0;
    bool is_left_out = p->is_optional && (*settings || variant % 3 == 0);
    is_left_out |= p->is_optional && strcmp(p->name, "kernel") == 0 && variant % 5 < 3; /* or no element would count */
    if (count || is_left_out)
        return (clkiln_value){numbers, count};
    count = has_window(t->op) || IS("clahe") ? choose_window_numbers(t, p, variant, numbers) : 0;
    if (count)
        return (clkiln_value){numbers, count};
    count = 1;
    variant += has_window(t->op) ? variant / 11 * (unsigned)strlen(p->name) : 0;
    switch (p->kind) {
    case CLKILN_PARAM_NUMBER:
        numbers[0] = (float)random_between(-2, 2);
        break;
    case CLKILN_PARAM_WHOLE:
        numbers[0] = IS("histogram") ? (double[]){256, 37, 1, 3000, 65536}[variant % 5]
                                     : (double)(variant % t->inputs[0].channels);
        break;
    case CLKILN_PARAM_PER_CHANNEL:
        count = variant / 2 % 2 ? t->inputs[0].channels : 1;
        for (size_t c = 0; c < count; c++)
            numbers[c] = value_like(&t->inputs[0]);
        break;
    case CLKILN_PARAM_LIST:
        count = fill_list(t, p, variant, numbers);
        break;
    case CLKILN_PARAM_CHOICE:
        while (p->choices[choices])
            choices++;
        numbers[0] = (double)(variant / 3 % (choices + !choices));
        break;
    case CLKILN_PARAM_DEPTH:
        numbers[0] = CLKILN_U8 + variant / 2 % 9;
        break;
    }
    return (clkiln_value){numbers, count};
}

trial make_trial(const clkiln_op *op, clkiln_type type, long rows, long cols, unsigned variant, const char *settings)
{
    bool is_tame = !rounds_once(op);
    double pattern[2] = {0};
    trial t = {.op = op};
    clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS];
    size_t count = clkiln_op_shapes(op, CLKILN_MAT(.rows = rows, .cols = cols, .type = type), shapes, &t.output_count);
    ck_assert_uint_gt(count, 0);
    if (strcmp(op->name, "lut") == 0)
        shapes[1].type = clkiln_type_make(CLKILN_U8 + variant % 6, variant / 2 % 2 ? clkiln_type_channels(type) : 1);
    if (read_setting(settings, "pattern", pattern))
        shapes[1].rows = (size_t)fmin(pattern[0], (double)rows),
        shapes[1].cols = (size_t)fmin(pattern[1], (double)cols);
    for (size_t i = 0; i < count; i++)
        t.inputs[i] = random_picture((long)shapes[i].rows, (long)shapes[i].cols, shapes[i].type, is_tame);
    shape_window_inputs(&t, type, is_tame);
    t.input_count = op->most_inputs ? count : 0;
    choose_planes(&t);
    for (; op->params[t.value_count]; t.value_count++)
        t.values[t.value_count] = make_value(&t, op->params[t.value_count], variant, settings);
    if (op->takes_mask && variant % 5 == 1) {
        uint32_t density = random_below(4);
        t.mask = blank_picture(rows, cols, 1, CLKILN_U8);
        EACH_PIXEL(&t.mask)
            AT(&t.mask, row, col, 0) = random_below(density == 0 ? 500 : 2) == 0 ? 1 + random_below(255) : 0;
    }
    return t;
}
