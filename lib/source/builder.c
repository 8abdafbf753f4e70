#include "base/api.h"
#include "base/scalar.h"
#include "source/options.h"

#include <clkiln/options.h>
#include <clkiln/source.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct clkiln_options {
    kiln_refs refs;
    kiln_buffer text;
};

clkiln_options *clkiln_options_new(clkiln_error **error)
{
    if (kiln_stuck(error))
        return NULL;
    clkiln_options *options = kiln_allocated(calloc(1, sizeof *options), error);
    if (options)
        atomic_init(&options->refs, 1);
    return options;
}

clkiln_options *clkiln_options_ref(clkiln_options *options)
{
    return KILN_REF(options);
}

void clkiln_options_unref(clkiln_options *options)
{
    if (options && kiln_unref(&options->refs)) {
        kiln_buffer_free(&options->text);
        free(options);
    }
}

const char *clkiln_options_text(const clkiln_options *options)
{
    return options ? kiln_buffer_text(&options->text) : NULL;
}

/* Each addition is parsed alone, so that it cannot change the meaning of its neighbours. */
clkiln_status clkiln_options_add(clkiln_options *options, const char *text, clkiln_error **error)
{
    kiln_options parsed;
    clkiln_status status = KILN_ENTER(error, options && text, "a builder and a text");
    if (status == CLKILN_OK)
        status = kiln_options_parse(text, &parsed, error);
    if (status != CLKILN_OK)
        return status;
    kiln_options_free(&parsed);
    kiln_buffer_printf(&options->text, "%s%s", options->text.size && *text ? " " : "", text);
    status = kiln_buffer_check(&options->text, error);
    options->text.failed = false;
    return status;
}

static clkiln_status add_pair(clkiln_options *options, const char *flag, const char *operand, clkiln_error **error)
{
    kiln_buffer pair = {.failed = !operand};
    kiln_options_add_word(&pair, flag);
    kiln_options_add_word(&pair, operand ? operand : "");
    clkiln_status status = pair.failed ? KILN_FAIL_MEMORY(error) : clkiln_options_add(options, pair.data, error);
    kiln_buffer_free(&pair);
    return status;
}

clkiln_status clkiln_options_include(clkiln_options *options, const char *folder, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER(error, options && folder, "a builder and a folder");
    return status == CLKILN_OK ? add_pair(options, "-I", folder, error) : status;
}

clkiln_status clkiln_options_define(clkiln_options *options, const char *name, const char *value, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER(error, options && name, "a builder and a name");
    if (status != CLKILN_OK)
        return status;
    if (!*name || name[kiln_macro_head_length(name)])
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "'%.60s' is not a macro's name", name);
    char *operand = kiln_format("%s=%s", name, value ? value : "1");
    status = add_pair(options, "-D", operand, error);
    free(operand);
    return status;
}

/* Consumes value. */
static clkiln_status define_as(clkiln_options *options, const char *name, kiln_buffer *value, clkiln_error **error)
{
    clkiln_status status = value->failed && !kiln_stuck(error)
                               ? KILN_FAIL_MEMORY(error)
                               : clkiln_options_define(options, name, kiln_buffer_text(value), error);
    kiln_buffer_free(value);
    return status;
}

/* An integer times a power of two is exact, and has no decimal point for a locale to change. */
static void write_float(kiln_buffer *out, double value, bool is_double)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bool negative = bits >> 63;
    if (!isfinite(value)) {
        /* NVIDIA's INFINITY and NAN are not constants. */
        kiln_buffer_printf(out, isnan(value) ? "%s__builtin_nan%s(\"\"))" : "%s__builtin_inf%s())",
                           negative && !isnan(value) ? "(-" : "(", is_double ? "" : "f");
        return;
    }
    int biased = (int)(bits >> 52 & 0x7ff), exponent = (biased ? biased : 1) - 1075;
    uint64_t mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | (biased ? UINT64_C(1) << 52 : 0);
    for (; mantissa && mantissa % 2 == 0; mantissa /= 2)
        exponent++;
    kiln_buffer_printf(out, "%s0x%" PRIx64 "p%d%s%s", negative ? "(-" : "", mantissa, mantissa ? exponent : 0,
                       is_double ? "" : "f", negative ? ")" : "");
}

static void write_integer(kiln_buffer *out, int64_t value)
{
    if (value == INT64_MIN)
        kiln_buffer_printf(out, "(-%" PRId64 "-1)", INT64_MAX);
    else
        kiln_buffer_printf(out, "%" PRId64, value);
}

static void write_tap(kiln_buffer *out, clkiln_depth depth, const void *tap)
{
    int64_t integer;
    kiln_convert_value(depth, tap, depth == CLKILN_U64 ? depth : CLKILN_S64, &integer);
    if (kiln_is_float_depth(depth))
        write_float(out, kiln_load_depth(depth, tap), depth == CLKILN_F64);
    else if (depth == CLKILN_U64)
        kiln_buffer_printf(out, "%" PRIu64 "UL", (uint64_t)integer);
    else
        write_integer(out, integer);
}

clkiln_status clkiln_options_define_int(clkiln_options *options, const char *name, int64_t value, clkiln_error **error)
{
    kiln_buffer text = {0};
    write_integer(&text, value);
    return define_as(options, name, &text, error);
}

clkiln_status clkiln_options_define_float(clkiln_options *options, const char *name, float value, clkiln_error **error)
{
    kiln_buffer text = {0};
    write_float(&text, (double)value, false);
    return define_as(options, name, &text, error);
}

clkiln_status clkiln_options_define_double(clkiln_options *options, const char *name, double value,
                                           clkiln_error **error)
{
    kiln_buffer text = {0};
    write_float(&text, value, true);
    return define_as(options, name, &text, error);
}

static clkiln_status check_type(clkiln_type type, const char *name, clkiln_error **error)
{
    clkiln_status status = kiln_stuck(error);
    if (status == CLKILN_OK && !clkiln_type_size(type))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the type or depth given for %s does not exist",
                         name ? name : "a define");
    return status;
}

clkiln_status clkiln_options_define_taps(clkiln_options *options, const char *name, clkiln_depth depth,
                                         const void *taps, size_t count, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER(error, taps || count == 0, "taps");
    if (status == CLKILN_OK)
        status = check_type(clkiln_type_make(depth, 1), name, error);
    if (status != CLKILN_OK)
        return status;
    kiln_buffer text = {0};
    for (size_t i = 0; i < count && text.size <= CLKILN_MAX_OPTIONS_BYTES; i++) {
        kiln_buffer_puts(&text, "DIG(");
        write_tap(&text, depth, (const char *)taps + i * kiln_scalars[depth].size);
        kiln_buffer_puts(&text, ")");
    }
    return define_as(options, name, &text, error);
}

clkiln_status clkiln_options_define_type(clkiln_options *options, const char *name, clkiln_type type,
                                         clkiln_error **error)
{
    clkiln_status status = check_type(type, name, error);
    return status == CLKILN_OK ? clkiln_options_define(options, name, clkiln_type_cl_name(type), error) : status;
}

clkiln_status clkiln_options_define_convert(clkiln_options *options, const char *name, clkiln_depth from,
                                            clkiln_type to, clkiln_error **error)
{
    clkiln_status status = check_type(kiln_is_depth(from) ? to : CLKILN_TYPE_NONE, name, error);
    if (status != CLKILN_OK)
        return status;
    const kiln_scalar_info *source = &kiln_scalars[from], *target = &kiln_scalars[clkiln_type_depth(to)];
    bool holds_all = source->is_integer && source->min >= target->min && source->max <= target->max;
    kiln_buffer text = {0};
    if (source == target)
        kiln_buffer_puts(&text, "noconvert");
    else
        kiln_buffer_printf(&text, "convert_%s%s%s", clkiln_type_cl_name(to),
                           target->is_integer && !holds_all ? "_sat" : "",
                           target->is_integer && !source->is_integer ? "_rte" : "");
    return define_as(options, name, &text, error);
}

clkiln_status clkiln_options_describe_type(clkiln_options *options, const char *name, clkiln_type type,
                                           clkiln_error **error)
{
    static const int opencv_depths[] = {
        [CLKILN_U8] = 0,  [CLKILN_S8] = 1,  [CLKILN_U16] = 2,  [CLKILN_S16] = 3,  [CLKILN_S32] = 4, [CLKILN_F32] = 5,
        [CLKILN_F64] = 6, [CLKILN_F16] = 7, [CLKILN_U64] = 10, [CLKILN_S64] = 11, [CLKILN_U32] = 12};
    clkiln_status status = KILN_ENTER(error, options && name, "a builder and a name");
    if (status == CLKILN_OK)
        status = check_type(type, name, error);
    if (status != CLKILN_OK)
        return status;
    if (!*name || name[kiln_identifier_length(name)])
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "'%.60s' is not a macro's name", name);
    clkiln_depth depth = clkiln_type_depth(type);
    char *text =
        kiln_format("-D %s_T=%s -D %s_T1=%s -D %s_CN=%zu -D %s_TSIZE=%zu -D %s_T1SIZE=%zu -D %s_DEPTH=%d", name,
                    clkiln_type_cl_name(type), name, kiln_scalars[depth].name, name, clkiln_type_channels(type), name,
                    clkiln_type_size(type), name, kiln_scalars[depth].size, name, opencv_depths[depth]);
    status = text ? clkiln_options_add(options, text, error) : KILN_FAIL_MEMORY(error);
    free(text);
    return status;
}
