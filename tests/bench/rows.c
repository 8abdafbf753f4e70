/* Which calls the primitives' benchmarks time, and making them. */
#include "bench/rows.h"

#include <regex.h>
#include <stdlib.h>

/* A primitive that is not named here has one row, with its defaults or else its examples. */
static const setting settings[] = {
    {"add-constant", ""},
    {"add-constant", "value=1,2,3"},
    {"norm", "norm-type=l2"},
    {"norm-difference", "norm-type=l1"},
    {"norm-difference", "norm-type=l2"},
    {"norm-difference", "norm-type=inf"},
    {"gaussian-blur", "size=3"},
    {"gaussian-blur", "size=5"},
    {"gaussian-blur", "size=15"},
    {"gaussian-blur", "size=31"},
    {"box", "size=3"},
    {"box", "size=15"},
    {"box", "size=63"},
    {"box", "size=255"},
    {"median", "size=3"},
    {"median", "size=5"},
    {"median", "size=11"},
    {"sobel", "gradient=x"},
    {"sobel", "gradient=x size=5"},
    {"sobel", "gradient=magnitude"},
    {"prewitt", "gradient=x"},
    {"scharr", "gradient=x"},
    {"laplace", "size=3"},
    {"filter", ""},
    {"filter", "taps=*121"},
    {"erode", "size=3"},
    {"erode", "size=5"},
    {"erode", "size=15"},
    {"erode", "size=63"},
    {"erode", "size=255"},
    {"dilate", "size=3"},
    {"dilate", "size=3 element=cross"},
    {"dilate", "size=11 element=ellipse"},
    {"dilate", "size=41 element=ellipse"},
    {"morphology", "operation=open size=5 element=ellipse"},
    {"bilateral", "size=9"},
    {"adaptive-threshold", "size=11 method=mean"},
    {"adaptive-threshold", "size=11 method=gaussian"},
    {"clahe", "clip-limit=2"},
    {"canny", "norm-type=l1"},
    {"canny", "norm-type=l2"},
    {"resize", "scale=0.75"},
    {"resize", "scale=0.75 interpolation=nearest"},
    {"resize", "scale=0.75 interpolation=cubic"},
    {"resize", "scale=0.75 interpolation=lanczos"},
    {"resize", "scale=0.3 interpolation=area"},
    {"pad", "top=16 bottom=16 left=16 right=16 border=replicate"},
    {NV12_TENSOR_NAME, ""},
    {"integral", "type=s32"},
    {"integral", "type=f32"},
    {"match-template", "method=correlation"},
    {"match-template", "method=coefficient-normed"},
    {"match-template", "method=squared template=40"},
    {FIVE_STEPS_NAME, ""},
    {BLUR_HSV_NAME, ""},
    {BLUR_HSV_NAME "-fused", ""},
};

setting setting_at(size_t index)
{
    for (size_t i = 0; clkiln_op_at(i); i++) {
        bool is_named = false;
        for (size_t j = 0; j < COUNT(settings); j++)
            is_named |= strcmp(settings[j].name, clkiln_op_at(i)->name) == 0;
        if (!is_named && index-- == 0)
            return (setting){clkiln_op_at(i)->name, ""};
    }
    return index < COUNT(settings) ? settings[index] : (setting){0};
}

char *row_name(setting what, clkiln_type type, const char *size)
{
    return text_of("%s%s%s %s %s", what.name, *what.parameters ? " " : "", what.parameters, clkiln_type_name(type),
                   size);
}

bool is_wanted(const char *row)
{
    regex_t wanted;
    if (regcomp(&wanted, getenv("ROWS") ? getenv("ROWS") : "", REG_EXTENDED | REG_NOSUB) != 0)
        clkiln_error_set(CLKILN_ERROR_INVALID, "ROWS is not a regular expression", &err);
    check();
    bool matches = regexec(&wanted, row, 0, NULL, 0) == 0;
    regfree(&wanted);
    return matches;
}

/* "*N" stands for N equal numbers that add up to 1. */
static size_t read_numbers(const clkiln_op_param *param, char *text, double *numbers)
{
    size_t count = 0;
    text[strcspn(text, " ")] = '\0';
    while (param->choices && strcmp(param->choices[count], text) != 0)
        count++;
    *numbers = param->kind == CLKILN_PARAM_DEPTH ? clkiln_type_depth(clkiln_type_parse(text, &err)) : (double)count;
    if (param->choices || param->kind == CLKILN_PARAM_DEPTH)
        return 1;
    if (*text == '*') {
        for (double wanted = strtod(text + 1, NULL); (double)count < wanted; count++)
            numbers[count] = 1 / wanted;
        return count;
    }
    do
        numbers[count++] = strtod(text, &text);
    while (*text++ == ',');
    return count;
}

static bool read_parameters(own_call *c, const char *text, size_t channels)
{
    for (const clkiln_op *op = c->task.op; op && op->params[c->value_count]; c->value_count++) {
        const clkiln_op_param *param = op->params[c->value_count];
        const char *given = strstr(text, text_of("%s=", param->name));
        bool has_value = given || !param->is_optional || strcmp(op->name, "shear") == 0;
        double *numbers = c->numbers[c->value_count];
        size_t count = has_value ? read_numbers(param,
                                                text_of("%s", given            ? strchr(given, '=') + 1
                                                              : param->choices ? param->choices[(size_t)param->preset]
                                                                               : param->example),
                                                numbers)
                                 : 0;
        if (param->kind == CLKILN_PARAM_PER_CHANNEL && count > 1 && count != channels)
            return false;
        c->values[c->value_count] = (clkiln_value){numbers, count};
    }
    return true;
}

static bool is_pipeline(const own_call *c, const char *name)
{
    return strncmp(c->task.name, name, strlen(name)) == 0;
}

bool plan_call(own_call *c, setting what, clkiln_mat_desc picture, clkiln_mat_desc *shapes)
{
    c->task = (peer_task){what.name, clkiln_op_find(what.name, NULL), queue, .values = c->values};
    const clkiln_op *op = c->task.op ? c->task.op
                                     : clkiln_op_find(is_pipeline(c, FIVE_STEPS_NAME)    ? "add"
                                                      : is_pipeline(c, NV12_TENSOR_NAME) ? "nv12-to-rgb"
                                                                                         : "bgr-to-hsv",
                                                      &err);
    bool is_real = picture.type == CLKILN_F32C1;
    if ((is_pipeline(c, FIVE_STEPS_NAME) && !is_real) ||
        (strcmp(what.name, "integral") == 0 && is_real != !strcmp(what.parameters, "type=f32")))
        return false;
    /* These take none of the three types, and stand under the nearest. */
    picture.type = picture.type == CLKILN_U8C1 && strstr(op->name, "yuyv") ? CLKILN_U8C2
                   : !is_real                                              ? picture.type
                   : strcmp(op->inputs, "LABELS") == 0                     ? CLKILN_S32C1
                   : strcmp(op->name, "inverse-fft") == 0                  ? CLKILN_F32C2
                                                                           : picture.type;
    size_t count = clkiln_op_shapes(op, &picture, shapes, &c->task.output_count);
    c->task.input_count = op->most_inputs ? count : 0;
    if (strstr(what.parameters, "template="))
        shapes[1].rows = shapes[1].cols = strtoul(strrchr(what.parameters, '=') + 1, NULL, 10);
    return count && read_parameters(c, what.parameters, clkiln_type_channels(picture.type));
}

static void blur_then_hsv(own_call *c)
{
    clkiln_mat *blurred = NULL;
    clkiln_gaussian_blur(queue, c->inputs[0], 5, 5, 0, CLKILN_BORDER_DEFAULT, &blurred, &err);
    clkiln_bgr_to_hsv(queue, blurred, c->outputs, &err);
    clkiln_mat_unref(blurred);
}

static void blur_and_hsv(own_call *c)
{
    clkiln_separable(
        queue,
        CLKILN_STENCIL(.width = 5, .height = 5, .per_pixel = true, .options = "-D DEPTH=1",
                       .header =
                           "#include <clkiln/ops/colour.clh>\n"
                           "#define BLUR(c) ((h(-2, c) + h(2, c) + 4 * (h(-1, c) + h(1, c)) + 6 * h(0, c) + 128) >> 8)",
                       .across = "a(-2) + a(2) + 4 * (a(-1) + a(1)) + 6 * a(0)",
                       .code = "const triple t = to_hsv(BLUR(2), BLUR(1), BLUR(0)); y[0] = t.x; y[1] = t.y; y[2] = t.z",
                       CLKILN_OPERANDS(CLKILN_SOURCE("a", c->inputs[0]), CLKILN_PARTIAL("h", CLKILN_U16),
                                       CLKILN_OUT("y", c->outputs, 0))),
        &err);
}

static void nv12_to_tensor(own_call *c)
{
    clkiln_mat *rgb = NULL;
    clkiln_nv12_to_rgb(queue, c->inputs, 1, CLKILN_BT601, CLKILN_LIMITED_RANGE, &rgb, &err);
    clkiln_to_tensor(queue, rgb, TENSOR_SIDE, TENSOR_SIDE, NULL, 0, CLKILN_FIT_LETTERBOX, 114, false,
                     CLKILN_VALUES(124, 116, 104), CLKILN_VALUES(0.017, 0.018, 0.0175), 0, c->outputs, &err);
    clkiln_mat_unref(rgb);
}

/* The call that makes the output is not recorded, for the caller then replaces that. */
static void run_as_graph(own_call *c, void (*calls)(own_call *c))
{
    if (!c->outputs[0]) {
        calls(c);
        return;
    }
    if (!c->graph) {
        clkiln_graph_begin(queue, &err);
        calls(c);
        c->graph = clkiln_graph_end(queue, NULL, &err);
    }
    clkiln_graph_run(queue, c->graph, NULL, &err);
}

void run_own(void *call, int count)
{
    own_call *c = call;
    const peer_task *t = &c->task;
    for (int i = 0; i < count; i++) {
        if (t->op)
            clkiln_op_run(queue, t->op,
                          CLKILN_OP(.inputs = c->inputs, .input_count = t->input_count, .outputs = c->outputs,
                                    .output_count = t->output_count, .values = c->values, .value_count = c->value_count,
                                    .list_length = c->length),
                          &err);
        else if (is_pipeline(c, NV12_TENSOR_NAME))
            run_as_graph(c, nv12_to_tensor);
        else if (is_pipeline(c, BLUR_HSV_NAME))
            (strcmp(t->name, BLUR_HSV_NAME) == 0 ? blur_then_hsv : blur_and_hsv)(c);
        else
            clkiln_map(queue,
                       CLKILN_MAP(.code = FIVE_STEPS_CODE,
                                  CLKILN_OPERANDS(CLKILN_IN("a", c->inputs[0]), CLKILN_IN("b", c->inputs[1]),
                                                  CLKILN_OUT("y", c->outputs, 0))),
                       &err);
    }
    clkiln_queue_finish(queue, &err);
}

/* Like a photograph, it has shading, outlines whose contrast comes and goes, patches of fine texture, and grain. */
static const char scene[] = "const float x = col, v = row + 17 * channel, shape = sin(x * 0.021f + 3 * sin(v * "
                            "0.013f)) * sin(v * 0.017f + 2 * sin(x * 0.009f));"
                            "const float texture = max(sin(x * 0.004f) * sin(v * 0.005f), 0) * sin(x * 0.6f + 4 * "
                            "sin(v * 0.11f)) * sin(v * 0.5f);"
                            "y = 120 + 40 * sin(x * 0.002f + v * 0.003f) + 30 * sin(x * 0.006f - v * 0.004f) * "
                            "clamp(30 * shape, -1, 1) + 45 * texture"
                            "+ (noise & 7)";

clkiln_mat *suit_input(const own_call *c, size_t index, clkiln_mat *noise)
{
    const char *name = c->task.name;
    const char *code =
        strcmp(name, "remap") == 0 && index ? (index == 1 ? "col + 9 * sin(row * 0.02f)" : "row + 9 * sin(col * 0.02f)")
        : strcmp(name, "canny") == 0        ? scene
        : strcmp(name, "label") == 0 ? "sin(col * 0.05f) * sin(row * 0.07f) + sin(col * 0.011f + row * 0.013f) > 0.3f"
        : strcmp(name, "renumber") == 0 ? "(row / 40 * 400 + col / 40) * 3"
        : strcmp(name, "label-stats") == 0
            ? "sin(col * 0.05f) * sin(row * 0.07f) > 0.3f ? (row / 45 * 61 + col / 63) % 1023 + 1 : 0"
            : NULL;
    clkiln_mat *made = NULL;
    if (code)
        clkiln_map(queue,
                   CLKILN_MAP(.code = code, CLKILN_OPERANDS(CLKILN_IN("noise", noise), CLKILN_OUT("y", &made, 0))),
                   &err);
    return made;
}
