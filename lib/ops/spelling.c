/* Parameters and types as the command line and manifests spell them. */
#include "base/buffer.h"

#include <clkiln/op.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <strings.h>

static void parse_choice(const clkiln_op_param *param, const char *text, double *number, clkiln_error **error)
{
    kiln_buffer known = {0};
    size_t i = 0;
    for (; param->choices[i] && strcasecmp(param->choices[i], text) != 0; i++)
        kiln_buffer_printf(&known, "%s%s", i ? ", " : "", param->choices[i]);
    *number = (double)i;
    if (!param->choices[i])
        kiln_raise(error, CLKILN_ERROR_INVALID, "%s is one of %s, not '%s'", param->name, kiln_buffer_text(&known),
                   text);
    kiln_buffer_free(&known);
}

static void parse_numbers(const clkiln_op_param *param, const char *text, double *numbers, size_t count,
                          clkiln_error **error)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    const char *at = text;
    for (size_t i = 0; !*error && i < count; i++) {
        char *end;
        numbers[i] = strtod_l(at, &end, plain);
        if (end == at || *end != (i + 1 < count ? ',' : '\0'))
            kiln_raise(error, CLKILN_ERROR_INVALID, "%s takes numbers such as %s, not '%s'", param->name,
                       param->example, text);
        at = end + 1;
    }
    freelocale(plain);
}

double *clkiln_op_param_parse(const clkiln_op_param *param, const char *text, size_t *count, clkiln_error **error)
{
    if (KILN_ENTER(error, param && text && count, "a parameter, a text and a pointer for the count") != CLKILN_OK)
        return NULL;
    bool is_word = param->kind == CLKILN_PARAM_CHOICE || param->kind == CLKILN_PARAM_DEPTH;
    *count = 1;
    for (const char *at = text; !is_word && *at; at++)
        *count += *at == ',';
    clkiln_error *trouble = NULL;
    double *numbers = calloc(*count, sizeof *numbers);
    if (!numbers)
        kiln_raise_memory(&trouble);
    else if (param->kind == CLKILN_PARAM_CHOICE)
        parse_choice(param, text, numbers, &trouble);
    else if (param->kind == CLKILN_PARAM_DEPTH)
        *numbers = clkiln_type_depth(clkiln_type_parse(text, &trouble));
    else
        parse_numbers(param, text, numbers, *count, &trouble);
    if (kiln_forward(error, trouble) == CLKILN_OK)
        return numbers;
    free(numbers);
    *count = 0;
    return NULL;
}

clkiln_depth clkiln_parse_large_integers(const char *text, uint64_t *integers, size_t capacity)
{
    bool has_large = false, has_negative = false, exceeds_signed = false;
    for (size_t i = 0; text && integers && i < capacity; i++) {
        char *end;
        text += strspn(text, " ");
        const char *digits = text + (*text == '-' || *text == '+');
        errno = 0;
        uint64_t magnitude = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
        bool is_negative = *text == '-' && magnitude;
        if (*digits < '0' || *digits > '9' || errno || (*end && *end != ',') ||
            (is_negative && magnitude - 1 > INT64_MAX))
            return 0;
        integers[i] = is_negative ? -magnitude : magnitude;
        has_large |= magnitude >> 53 != 0;
        has_negative |= is_negative;
        exceeds_signed |= !is_negative && magnitude > INT64_MAX;
        if (!*end)
            return !has_large || (has_negative && exceeds_signed) ? 0 : exceeds_signed ? CLKILN_U64 : CLKILN_S64;
        text = end + 1;
    }
    return 0;
}

char *clkiln_op_types(const clkiln_op *op, clkiln_error **error)
{
    if (KILN_ENTER(error, op, "a primitive") != CLKILN_OK)
        return NULL;
    kiln_buffer text = {0};
    for (clkiln_depth depth = CLKILN_U8; depth <= CLKILN_S64; depth++) {
        const char *name = clkiln_type_name(clkiln_type_make(depth, 1));
        if (op->depths & 1U << depth)
            kiln_buffer_printf(&text, "%.*s ", (int)strcspn(name, "c"), name);
    }
    int min = __builtin_ctz(op->channels), max = 31 - __builtin_clz(op->channels);
    if (min == max)
        kiln_buffer_printf(&text, "with %d channel%s", min, min > 1 ? "s" : "");
    else
        kiln_buffer_printf(&text, "with %d to %d channels", min, max);
    kiln_buffer_check(&text, error);
    return kiln_buffer_take(&text);
}
