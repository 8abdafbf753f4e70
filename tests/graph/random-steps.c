/* The steps that random graphs are made of, and how each is called. */
#include "graph/random.h"

#define D(depth) (1U << CLKILN_##depth)
#define BYTES D(U8)
#define NARROW (D(U8) | D(S8) | D(U16) | D(S16))
#define INTEGERS (NARROW | D(U32) | D(S32))
#define FLOATS (D(F32) | D(F64))
#define GRAY (1U << 1)
#define COLOUR (1U << 3 | 1U << 4)

#define BORDER " border={replicate|reflect-101|reflect|constant|constant fill=77|wrap}"
#define OTHER_BORDER " border={reflect-101|replicate|reflect|constant|constant fill=9|wrap}"
#define ANY_WINDOW "size={3,3|2,2|4,1|1,5|6,3|2,7|5,5|9,9|1,1}"
#define SAMPLING " interpolation={linear|nearest|cubic}"

/* clang-format off */
const step_kind step_kinds[] = {
    {PRIMITIVE, "bgr-to-gray", "ay", "", 1, COMMON},
    {PRIMITIVE, "absdiff", "aby", "", 2, COMMON},
    {PRIMITIVE, "threshold", "ay", "level=K value={200|255} relation={gt|le}", 0, COMMON},
    {PRIMITIVE, "add", "aby", "", 2},
    {PRIMITIVE, "subtract", "aby", "", 2},
    {PRIMITIVE, "max", "aby", "", 1},
    {PRIMITIVE, "xor", "aby", "", .depths = INTEGERS},
    {PRIMITIVE, "not", "ay", "", .depths = INTEGERS},
    {PRIMITIVE, "add-constant", "ay", "value=K", 1},
    {PRIMITIVE, "multiply", "aby", "scale={0.0078125|0.01}", .depths = NARROW},
    {PRIMITIVE, "divide", "aby", "scale=K", .depths = NARROW},
    {PRIMITIVE, "add-weighted", "aby", "alpha={0.3|1.5} beta={0.7|-0.5} gamma=K", 3},
    {PRIMITIVE, "magnitude", "aby", "", 2},
    {PRIMITIVE, "compare", "aby", "relation={ge|ne}"},
    {PRIMITIVE, "in-range", "ay", "low=20 high=K"},
    {PRIMITIVE, "select", "abgy", ""},
    {PRIMITIVE, "copy", "ay", "", 1},
    {PRIMITIVE, "set", "x", "value=K"},
    {PRIMITIVE, "lut", "aty", ""},
    {PRIMITIVE, "levels-linear", "ay", "levels=0,64,200 values=10,150,90", .depths = NARROW},
    {PRIMITIVE, "convert", "ay", "type={f32|s16|u16|u8|s8}", .depths = NARROW | D(F16)},
    {PRIMITIVE, "convert", "ay", "type={f16|f32}", .depths = BYTES},
    {PRIMITIVE, "convert", "ay", "type={u8|f32|s16} scale={0.5|0.37} offset={0|K}", 1, .depths = NARROW | FLOATS},
    {PRIMITIVE, "convert", "ay", "type={s32|f64|u32|u8}", 1, NEEDS_DOUBLES},
    {PRIMITIVE, "select-channel", "ay", "index={1|0}", 1, .channels = 1U << 2 | COLOUR},
    {PRIMITIVE, "reorder-channels", "ay", "order={0,0|0,0,0,-1}", 1},
    {PRIMITIVE, "swap-red-blue", "ay", "", 1},
    {PRIMITIVE, "split", "ap", "", 1},
    {PRIMITIVE, "merge", "aby", "", 1},
    {PRIMITIVE, "merge", "abby", "", 1},
    {PRIMITIVE, "gray-to-rgb", "ay", "", 1},
    {PRIMITIVE, "rgb-to-hsv", "ay", "", .depths = BYTES},
    {PRIMITIVE, "rgb-to-ycrcb", "ay", "", 2},

    {PRIMITIVE, "gaussian-blur", "ay", "size={5,5|3,3|7,3|1,5|9,9 sigma=1.7}" BORDER, 1, COMMON},
    {PRIMITIVE, "gaussian-blur", "ay", "size={3,3|5,5}" OTHER_BORDER, 1},
    {PRIMITIVE, "dilate", "ay", "size={3,2|3,3|5,1|4,4} iterations={1|1|2}" OTHER_BORDER, 1, COMMON},
    {PRIMITIVE, "erode", "ay", ANY_WINDOW BORDER, 1},
    {PRIMITIVE, "open", "ay", "size={3,3|2,4}" BORDER, 1},
    {PRIMITIVE, "gradient", "ay", "size={3,3|5,2}" BORDER, 2},
    {PRIMITIVE, "top-hat", "ay", "size={3,3|4,3}" BORDER, 2},
    {PRIMITIVE, "box", "ay", ANY_WINDOW BORDER, 1},
    {PRIMITIVE, "box", "ay", "size={15,15|41,35}" BORDER, .depths = BYTES},
    {PRIMITIVE, "median", "ay", "size={3|3|5}" BORDER, 1},
    {PRIMITIVE, "sobel", "ay", "gradient={x|y|magnitude} {type=s16|type=f32|}" BORDER, 12, .depths = NARROW | FLOATS},
    {PRIMITIVE, "laplace", "ay", BORDER, 8},
    {PRIMITIVE, "filter", "ay", "taps={1,-2,3,0,1,-2|0.1,0.2,0.3,0.15,0.05,0.2} width={2|3}" BORDER, 9},
    {PRIMITIVE, "separable-filter", "ay", "across={0.25,0.75|1,-1,1} down={0.2,0.3,0.1,0.4|1}" BORDER, 3},

    {PRIMITIVE, "resize", "ay", "size=NEAR interpolation={linear|linear|nearest|cubic|area}", 2},
    {PRIMITIVE, "flip", "ay", "direction={both|vertical|horizontal}", 1},
    {PRIMITIVE, "transpose", "ay", "", 1},
    {PRIMITIVE, "rotate", "ay", "angle=K" SAMPLING BORDER, 2, .depths = NARROW | D(F32)},
    {PRIMITIVE, "remap", "auvy", SAMPLING BORDER, 2, JUMPS, NARROW | D(F32)},

    {PRIMITIVE, "minimum", "ar", "", 1},
    {PRIMITIVE, "count-non-zero", "ar", "", 0, COMMON},
    {PRIMITIVE, "sum", "ar", "", .depths = NARROW},
    {PRIMITIVE, "mean", "ar", "", 1},
    {PRIMITIVE, "min-max-place", "ar", ""},
    {PRIMITIVE, "deviation", "ar", "", .depths = BYTES},
    {PRIMITIVE, "histogram", "ar", "{bins=256|bins=10 range=3,200}", .depths = NARROW | D(F32)},
    {PRIMITIVE, "histogram", "ar", "", .depths = BYTES},
    {PRIMITIVE, "equalise", "ay", "", .depths = BYTES},
    {PRIMITIVE, "otsu", "ay", "", .depths = BYTES},
    {PRIMITIVE, "integral", "ay", "type=u32", .depths = BYTES},

    {MAP, "y = (a * 3 + b + col * 5 - row * 7) % 251 + channel", "aby", "", 0, COMMON, NARROW},
    {MAP, "y = a * (k / 128) - b * 0.25f", "aby", "{|type=f32|type=s16}", 2},
    {MAP, "y = a * 100 / b; z = a % (b - 9)", "abyz", "", .depths = INTEGERS},
    {MAP, "y = a / (fabs(b) + 1)", "aby", "", 1, JUMPS, FLOATS},
    {MAP, "if (g > k) return; y = a; if (a > 90) z = g", "agyz", ""},
    {MAP, "int n = 0; for (int i = a & 31; i > 0; i /= 2) n += i; y = n + t[a]", "aty", "", .depths = NARROW},
    {MAP, "a - s[channel]", "asy", "", 2, NEEDS_DOUBLES},
    {MAP, "uint h = a & 255; y = h * 2654435761u >> 24", "ay", "", .depths = NARROW},
    /* The headers and options of these three define the same names in different ways. */
    {MAP, "twist(a & 255) + BIAS", "ay", "", .depths = NARROW, .header = "int twist(int n) { return n ^ n >> 3; }",
     .options = "-D BIAS=3"},
    {MAP, "twist(b & 255) - BIAS + a / 4", "aby", "", .depths = NARROW,
     .header = "int twist(int n) { return 255 - n; }", .options = "-D BIAS=40"},
    {STENCIL, "twist(a(-1, 1), a(1, 0)) + BIAS", "ay", "size=3,3" BORDER, .depths = NARROW,
     .header = "#define BIAS 1\n#define twist(p, q) ((p) - (q) / 2)"},
    {MAP, "y = max(a[0], a[2]) - a[1] / 2 + col % 3", "ay", "type={u8c1|s16c1}", 0, PER_PIXEL, NARROW, COLOUR},
    {MAP, "y[0] = a; y[1] = g; y[2] = row", "agy", "type=u8c3", 0, PER_PIXEL, NARROW, GRAY},

    {REDUCE, "e = abs(a - b) + row % 2; f = a", "abr", "", .depths = NARROW,
     .totals = {CLKILN_TOTAL("e", CLKILN_SUM, CLKILN_U16), CLKILN_TOTAL("f", CLKILN_MAX_PLACE, CLKILN_S32)}},
    {REDUCE, "e = a * (col + 1) & 0xfffff", "ar", "", .depths = NARROW,
     .totals = {CLKILN_CUSTOM_TOTAL("e", CLKILN_S32, "a ^ b", "0")}},
    {REDUCE, "y = max(a, b) - col % 4; e = y > k", "abyr", "", .depths = NARROW,
     .totals = {CLKILN_TOTAL("e", CLKILN_SUM, CLKILN_U8)}},
    {REDUCE, "e = a[0] > a[2]", "ar", "", 0, PER_PIXEL, .channels = COLOUR,
     .totals = {CLKILN_TOTAL("e", CLKILN_SUM, CLKILN_U8)}},

    {STENCIL, "y = a(-(WINDOW_WIDTH / 2), (WINDOW_HEIGHT - 1) / 2) - a((WINDOW_WIDTH - 1) / 2, -(WINDOW_HEIGHT / 2)) + b",
     "aby", "size={4,3|2,2|1,6|7,2|3,3}" OTHER_BORDER, 3, COMMON},
    {STENCIL, "int n = 0; EACH_DY(j) EACH_DX(i) n += a(i, j) * (i + 3 * j + 20); y = n / (20 * WINDOW_WIDTH * WINDOW_HEIGHT)",
     "ay", ANY_WINDOW BORDER, .depths = NARROW},
    {STENCIL, "y = a(1, 0) + col % 7 - channel; z = a(0, -1) > k ? row : t[col]", "atyz", "size=3,3" BORDER, .depths = NARROW},
    {STENCIL, "a(-1, 1) - c(1, -1) + c(0, 0)", "acy", "size={3,3|4,5}" BORDER, 3},
    {STENCIL, "a(g % 7 - 3, g % 3 - 1)", "agy", "size={7,3|3,3}" BORDER},
    {STENCIL, "y = a(-1, 0, 2) - a(0, 1, 0) / 2", "ay", "size=3,3 type=u8c1" BORDER, 0, PER_PIXEL, NARROW, COLOUR},
    {SEPARABLE, "int n = 0; EACH_DY(j) n += h(j) * (j + 5); y = n / (25 * WINDOW_WIDTH * WINDOW_HEIGHT) + row % 3", "ay",
     ANY_WINDOW " partial=s32" BORDER, .depths = NARROW, .first = "int m = 0; EACH_DX(i) m += a(i) * (5 - i); h = m"},
    {SEPARABLE, "y = h(-1) * w[0] + h(0) * w[2] - b", "aby", "size=3,2 taps=0.25,0.5,1.125" BORDER, 4,
     .first = "h = a(-1) * w[0] + a(0) * w[1] + a(1) * (k / 256)"},
    {SEPARABLE, "y = (h(-1) - h(1)) / 2 + b", "acby", "size=2,3 partial=s32" BORDER, .depths = NARROW,
     .first = "h = a(-1) * 2 - c(0)"},
    {RESAMPLE, "a(col * 0.75f + 0.25f, row - 2) + col % 2", "ay", "{|size=NEAR}" SAMPLING BORDER, 2},
    {RESAMPLE, "y = a(col + g % 5, row - g % 3) - b", "agby", "interpolation=nearest" BORDER, .depths = NARROW},
    {SCAN, "y = h % 241 + b / 8", "aby", "partial=u32 direction={rows|columns|both}", .depths = NARROW,
     .first = "h = a & 255"},

    {FILL, "fill", "x", "value=K", 0, COMMON},
    {COPY, "copy", "ay", "", 1, COMMON},
    {LAUNCH, "upside_down", "ay", "", 1},
    {LAUNCH, "scramble", "x", "k=K", 0, COMMON, BYTES},
};
/* clang-format on */
const size_t step_kind_count = COUNT(step_kinds);

static const char kernels[] =
    "kernel void upside_down(global const uchar *a, int a_step, int a_offset,\n"
    "                        global uchar *y, int y_step, int y_offset, int rows, int cols) {\n"
    "    int col = get_global_id(0), row = get_global_id(1);\n"
    "    if (col < cols && row < rows)\n"
    "        y[y_offset + row * y_step + col] = a[a_offset + (rows - 1 - row) * a_step + col];\n"
    "}\n"
    "kernel void scramble(global uchar *x, int step, int offset, int rows, int cols, int k) {\n"
    "    int col = get_global_id(0), row = get_global_id(1);\n"
    "    if (col < cols && row < rows)\n"
    "        x[offset + row * step + col] ^= (k + col) & 63;\n"
    "}\n";

static clkiln_status ignore_program(void *user, const clkiln_precompile_desc *program, clkiln_error **error)
{
    return CLKILN_OK;
}

const clkiln_preparation shapes_only = {sizeof shapes_only, .precompile = ignore_program};

/* NULL if the step has no such setting. */
static const char *setting(const script_step *step, const char *name)
{
    const char *found = strstr(text_of(" %s", step->settings), text_of(" %s=", name));
    found = found ? strchr(found, '=') + 1 : NULL;
    return found ? text_of("%.*s", (int)strcspn(found, " "), found) : NULL;
}

const char *scalar_name(const script_step *step)
{
    if (step->kind->call >= MAP && step->kind->call <= SCAN)
        return "k";
    const char *end = strstr(step->settings, "=K"), *start = end;
    while (start && start > step->settings && start[-1] != ' ')
        start--;
    return start ? text_of("%.*s", (int)(end - start), start) : NULL;
}

/* Reads a setting as the primitive's parameter of that name is read. */
static clkiln_value value_of(const script_step *step, double k, const clkiln_op *op, const char *name)
{
    const char *text = setting(step, name);
    const clkiln_op_param *const *param = op->params;
    clkiln_value value = {NULL, 0};
    while (strcmp((*param)->name, name) != 0)
        param++;
    if (text)
        value.numbers = keep_until_end(
            clkiln_op_param_parse(*param, strcmp(text, "K") == 0 ? text_of("%g", k) : text, &value.count, &err),
            (void (*)(void))clkiln_free);
    return value;
}

/* A formula's settings are spelled as the parameters of `rotate` are. One that is left out is 0. */
static double number_of(const script_step *step, const char *name, size_t index)
{
    const clkiln_value value = value_of(step, 0, clkiln_op_find("rotate", &err), name);
    return value.count ? value.numbers[index] : 0;
}

static void call_primitive(const script_step *step, double k, clkiln_mat **slots, clkiln_mat *mask,
                           const clkiln_preparation *prepare)
{
    const clkiln_op *op = clkiln_op_find(step->kind->name, &err);
    clkiln_value values[CLKILN_MAX_OP_PARAMS];
    size_t value_count = 0, input_count = strcspn(step->letters, "xypr");
    for (; op && op->params[value_count]; value_count++)
        values[value_count] = value_of(step, k, op, op->params[value_count]->name);
    clkiln_op_run(queue, op,
                  CLKILN_OP(.inputs = slots, .input_count = input_count, .outputs = slots + input_count,
                            .output_count = strlen(step->letters) - input_count, .values = values,
                            .value_count = value_count, .mask = mask, .prepare = prepare),
                  &err);
}

/* A depth alone leaves an operand's channels to the call. */
static uint32_t type_of(const script_step *step, const char *name)
{
    const char *text = setting(step, name);
    const clkiln_type type = text ? clkiln_type_parse(text, &err) : CLKILN_TYPE_NONE;
    return text && strchr(text, 'c') ? (uint32_t)type : (uint32_t)clkiln_type_depth(type);
}

static size_t list_operands(const script_step *step, const double *k, clkiln_mat **slots, clkiln_operand *operands)
{
    const call call = step->kind->call;
    const bool has_source = call == STENCIL || call == SEPARABLE || call == RESAMPLE;
    size_t count = 0;
    for (const char *letter = step->letters; *letter && *letter != 'r'; letter++, count++) {
        const clkiln_role role = is_output(*letter)                    ? CLKILN_ROLE_OUT
                                 : strchr("ts", *letter)               ? CLKILN_ROLE_TABLE
                                 : has_source && strchr("ac", *letter) ? CLKILN_ROLE_SOURCE
                                                                       : CLKILN_ROLE_IN;
        operands[count] = (clkiln_operand){text_of("%c", *letter), role, is_output(*letter) ? type_of(step, "type") : 0,
                                           slots + count};
    }
    operands[count++] = (clkiln_operand){"k", CLKILN_ROLE_SCALAR, 0, NULL, k, 1};
    if (step->kind->first)
        operands[count++] = (clkiln_operand)CLKILN_PARTIAL("h", type_of(step, "partial"));
    const clkiln_value taps = value_of(step, 0, clkiln_op_find("filter", &err), "taps");
    if (taps.count)
        operands[count++] = (clkiln_operand)CLKILN_TAPS("w", CLKILN_F32, taps.numbers, taps.count);
    return count;
}

static void call_formula(const script_step *step, double k, clkiln_mat **slots, clkiln_mat *mask,
                         const clkiln_preparation *prepare)
{
    const step_kind *kind = step->kind;
    clkiln_operand operands[MAX_OPERANDS + 3];
    const size_t count = list_operands(step, &k, slots, operands);
    const size_t width = (size_t)number_of(step, "size", 0), height = (size_t)number_of(step, "size", 1);
    const double fill = number_of(step, "fill", 0);
    const clkiln_border border = (clkiln_border)number_of(step, "border", 0);
    const char *direction = setting(step, "direction");
#define FORMULA                                                                                 \
    .code = kind->name, .header = kind->header, .options = kind->options, .operands = operands, \
    .operand_count = count, .per_pixel = kind->flags & PER_PIXEL, .mask = mask, .prepare = prepare
#define AT_BORDER .border = border, .fill = {fill, fill * 2, fill / 2, fill}
    if (kind->call == MAP)
        clkiln_map(queue, CLKILN_MAP(FORMULA), &err);
    else if (kind->call == REDUCE)
        clkiln_reduce(queue,
                      CLKILN_REDUCE(FORMULA, .totals = kind->totals, .total_count = kind->totals[1].name ? 2 : 1,
                                    .to_device = slots + strcspn(step->letters, "r")),
                      &err);
    else if (kind->call == RESAMPLE)
        clkiln_resample(queue,
                        CLKILN_RESAMPLE(FORMULA, AT_BORDER, .rows = height, .cols = width,
                                        .interpolation = (clkiln_interpolation)number_of(step, "interpolation", 0)),
                        &err);
    else if (kind->call == SCAN)
        clkiln_scan(queue,
                    CLKILN_SCAN(FORMULA, .summand = kind->first,
                                .direction = strcmp(direction, "rows") == 0      ? CLKILN_ALONG_ROWS
                                             : strcmp(direction, "columns") == 0 ? CLKILN_DOWN_COLUMNS
                                                                                 : CLKILN_BOTH_WAYS),
                    &err);
    else
        (kind->first ? clkiln_separable : clkiln_stencil)(
            queue, CLKILN_STENCIL(FORMULA, AT_BORDER, .width = width, .height = height, .across = kind->first), &err);
}

static void call_kernel(const script_step *step, double k, clkiln_mat **slots)
{
    clkiln_program_source *source = clkiln_program_source_new(kernels, &err);
    clkiln_kernel *kernel = clkiln_kernel_new(ctx, step->kind->name, source, NULL, &err);
    const uint32_t pixel = (uint32_t)clkiln_type_size(clkiln_mat_type(slots[0]));
    if (step->letters[0] == 'x')
        clkiln_launch(queue, kernel,
                      CLKILN_LAUNCH(.over = slots[0], CLKILN_ARGS(clkiln_arg_scaled(slots[0], 0, pixel, 1), k)), &err);
    else
        clkiln_launch(queue, kernel,
                      CLKILN_LAUNCH(.over = slots[1], CLKILN_ARGS(clkiln_arg_mat(slots[0], CLKILN_NO_SIZE),
                                                                  clkiln_arg_scaled(slots[1], 0, pixel, 1))),
                      &err);
    clkiln_kernel_unref(kernel);
    clkiln_program_source_unref(source);
}

void call_step(const script_step *step, double k, clkiln_mat **slots, clkiln_mat *mask,
               const clkiln_preparation *prepare)
{
    const call call = step->kind->call;
    if (call == PRIMITIVE)
        call_primitive(step, k, slots, mask, prepare);
    else if (call == FILL)
        clkiln_mat_fill(queue, slots[0], &k, 1, &err);
    else if (call == COPY)
        clkiln_mat_copy(queue, slots[0], slots[1], &err);
    else if (call == LAUNCH)
        call_kernel(step, k, slots);
    else
        call_formula(step, k, slots, mask, prepare);
}
