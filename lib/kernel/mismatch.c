/* The message for arguments that do not fit a signature. */
#include "kernel/bind.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_EXTRA_ROWS = 16
};

static void describe_array(kiln_buffer *out, const kiln_layout *layout)
{
    kiln_buffer_printf(out, "an array of %zu ", layout->cols);
    if (layout->type)
        kiln_buffer_printf(out, "%s elements (%s)", clkiln_type_name(layout->type), clkiln_type_cl_name(layout->type));
    else
        kiln_buffer_puts(out, "structs");
    kiln_buffer_printf(out, " of %zu byte%s each", layout->pixel_size, layout->pixel_size > 1 ? "s" : "");
}

static void describe_arg(kiln_buffer *out, const clkiln_arg *arg)
{
    switch ((clkiln_arg_kind)arg->kind) {
    case CLKILN_ARG_MAT:
        if (!arg->value.mat)
            break;
        if (kiln_passes_array(arg))
            describe_array(out, &arg->value.mat->layout);
        else
            kiln_buffer_printf(out, "a %s matrix", kiln_layout_name(&arg->value.mat->layout).text);
        return;
    case CLKILN_ARG_INT:
        kiln_buffer_printf(out, "the number %" PRId64, arg->value.i);
        return;
    case CLKILN_ARG_UINT:
        kiln_buffer_printf(out, "the number %" PRIu64, arg->value.u);
        return;
    case CLKILN_ARG_REAL:
        kiln_buffer_printf(out, "the number %.15g", arg->value.real);
        return;
    case CLKILN_ARG_VECTOR:
        kiln_buffer_printf(out, "a vector of %zu:", arg->size);
        for (size_t i = 0; arg->value.lanes && i < arg->size && i < 16; i++)
            kiln_buffer_printf(out, " %s",
                               kiln_number_text_of(kiln_carrier_depth(arg->flags), arg->value.lanes + i).text);
        return;
    case CLKILN_ARG_BYTES:
    case CLKILN_ARG_CONSTANT:
        if (!arg->value.bytes)
            break;
        kiln_buffer_printf(out, "%s%zu bytes", arg->kind == CLKILN_ARG_BYTES ? "" : "a constant table of ", arg->size);
        return;
    case CLKILN_ARG_LOCAL:
        kiln_buffer_printf(out, "%zu bytes of local memory", arg->size);
        return;
    case CLKILN_ARG_NULL:
        kiln_buffer_puts(out, "a null pointer");
        return;
    case CLKILN_ARG_IMAGE:
        if (!arg->value.image)
            break;
        kiln_buffer_printf(out, "a %s image", kiln_layout_name(&arg->value.image->layout).text);
        return;
    case CLKILN_ARG_SAMPLER:
        if (!arg->value.sampler)
            break;
        kiln_buffer_puts(out, "a sampler");
        return;
    default:
        kiln_buffer_printf(out, "an argument of the unknown kind %u", (unsigned)arg->kind);
        return;
    }
    kiln_buffer_puts(out, "NULL");
}

static void describe_param(kiln_buffer *out, const kiln_param *param)
{
    const kiln_scalar_info *info = &kiln_scalars[param->scalar];
    switch (param->kind) {
    case KILN_PARAM_NUMBER:
        if (param->lanes > 1)
            kiln_buffer_printf(out, "a vector of %zu, each ", param->lanes);
        if (info->is_integer)
            kiln_buffer_printf(out, "an integer from %" PRId64 " to %" PRIu64, info->min, info->max);
        else
            kiln_buffer_printf(out, "a number within a %s's range", info->name);
        kiln_buffer_printf(out, " (%zu byte%s)", param->size, param->size > 1 ? "s" : "");
        if (info->is_integer && info->size == 8)
            kiln_buffer_puts(out, ", which a double can give only below 2^53");
        break;
    case KILN_PARAM_STRUCT:
        kiln_buffer_printf(out, "a struct of %zu bytes", param->size);
        break;
    case KILN_PARAM_POINTER:
        kiln_buffer_puts(out, param->space == KILN_LOCAL                         ? "a size of local memory"
                              : param->space == KILN_CONSTANT || param->is_const ? "a matrix or a constant table"
                                                                                 : "a matrix");
        break;
    case KILN_PARAM_IMAGE:
        kiln_buffer_printf(out, "an %s", param->type);
        break;
    case KILN_PARAM_SAMPLER:
        kiln_buffer_puts(out, "a sampler");
        break;
    case KILN_PARAM_UNKNOWN:
        kiln_buffer_puts(out, "clkiln_arg_bytes, because the driver does not report its type");
        break;
    }
}

/* A line for each parameter that the arguments fill. */
static void expand_args(kiln_buffer *out, const kiln_binding *b)
{
    for (size_t i = 0; i < b->first_param; i++)
        kiln_buffer_puts(out, "\n");
    for (size_t i = 0; i < b->arg_count && i < b->point->signature->param_count + MAX_EXTRA_ROWS; i++) {
        const clkiln_arg *arg = &b->args[i];
        kiln_mat_fields fields = {0};
        if (arg->kind == CLKILN_ARG_MAT && arg->value.mat)
            kiln_expand(arg, &fields);
        describe_arg(out, arg);
        kiln_buffer_puts(out, "\n");
        for (size_t j = 0; j < fields.count; j++)
            kiln_buffer_printf(out, "  its %s, %" PRIu64 "\n", fields.names[j], fields.values[j]);
    }
}

static void write_table(kiln_buffer *out, const kiln_binding *b)
{
    const kiln_signature *signature = b->point->signature;
    kiln_buffer params = {0}, given = {0};
    size_t width = strlen("parameter");
    for (size_t i = 0; i < signature->param_count; i++) {
        size_t start = params.size;
        kiln_param_write(&params, &signature->params[i]);
        width = params.size - start > width ? params.size - start : width;
        kiln_buffer_puts(&params, "\n");
    }
    expand_args(&given, b);
    kiln_buffer_printf(out, "\n      %-*s  given", (int)width, "parameter");
    kiln_bytes left = kiln_buffer_bytes(&params), right = kiln_buffer_bytes(&given);
    for (size_t row = 0; left.size || right.size; row++) {
        kiln_bytes param = kiln_bytes_of("-"), arg = kiln_bytes_of("-");
        kiln_bytes_split(&left, '\n', &param);
        kiln_bytes_split(&right, '\n', &arg);
        kiln_buffer_printf(out, "\n%c %2zu  %-*.*s  %.*s", row == b->next_param ? '>' : ' ', row, (int)width,
                           KILN_SHOW(param), KILN_SHOW(arg));
    }
    out->failed |= params.failed || given.failed;
    kiln_buffer_free(&params);
    kiln_buffer_free(&given);
}

clkiln_status kiln_mismatch(const kiln_binding *b, const char *format, ...)
{
    if (!b->error)
        return CLKILN_ERROR_SIGNATURE;
    const kiln_signature *signature = b->point->signature;
    va_list args;
    va_start(args, format);
    char *reason = kiln_vformat(format, args);
    va_end(args);
    kiln_buffer message = {.failed = !reason};
    kiln_buffer_printf(&message, "kernel %s", signature->name);
    if (b->next_param < signature->param_count) {
        kiln_buffer_printf(&message, ": parameter %zu (", b->next_param);
        kiln_param_write(&message, &signature->params[b->next_param]);
        kiln_buffer_puts(&message, ")");
    }
    kiln_buffer_printf(&message, " %s", reason ? reason : "");
    free(reason);
    write_table(&message, b);
    clkiln_status status =
        message.failed ? KILN_FAIL_MEMORY(b->error) : KILN_FAIL(b->error, CLKILN_ERROR_SIGNATURE, "%s", message.data);
    kiln_buffer_free(&message);
    return status;
}

clkiln_status kiln_wrong_kind(const kiln_binding *b, const clkiln_arg *arg, const char *field)
{
    kiln_buffer text = {0};
    describe_param(&text, &b->point->signature->params[b->next_param]);
    kiln_buffer_puts(&text, ", and is given ");
    if (field)
        kiln_buffer_printf(&text, "the %s of ", field);
    if (arg)
        describe_arg(&text, arg);
    else
        kiln_buffer_puts(&text, "nothing: there are too few arguments");
    if (field && strcmp(field, "pointer") != 0)
        kiln_buffer_puts(
            &text, "; if the kernel takes fewer parameters for that matrix, add CLKILN_NO_SIZE or CLKILN_PTR_ONLY");
    clkiln_status status = kiln_mismatch(b, "wants %s", kiln_buffer_text(&text));
    kiln_buffer_free(&text);
    return status;
}

clkiln_status kiln_wrong_elements(const kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = &b->point->signature->params[b->next_param];
    kiln_buffer text = {0};
    if (param->scalar)
        kiln_buffer_printf(&text, "%s%.0zu (%zu byte%s)", kiln_scalars[param->scalar].name,
                           param->lanes > 1 ? param->lanes : 0, param->size, param->size > 1 ? "s" : "");
    else
        kiln_buffer_printf(&text, "a struct of %zu bytes", (size_t)param->struct_size);
    kiln_buffer_puts(&text, ", and is given ");
    describe_arg(&text, arg);
    clkiln_status status =
        kiln_mismatch(b, "points to %s; if that is meant, add CLKILN_REINTERPRET", kiln_buffer_text(&text));
    kiln_buffer_free(&text);
    return status;
}
