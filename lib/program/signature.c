#include "program/signature.h"

#include "base/wire.h"

#include <stdlib.h>

#define MAT_CLH_SUFFIX "_clkiln_base"

enum {
    MAX_PARAM_SIZE = 1 << 20,
    MAX_LISTED = 40
};

void kiln_param_set_scalar(kiln_param *param, kiln_scalar scalar, size_t lanes)
{
    param->scalar = scalar;
    param->lanes = lanes;
    param->size = kiln_scalars[scalar].size * (lanes == 3 ? 4 : lanes);
}

void kiln_signature_put(kiln_buffer *out, const kiln_signature *signature)
{
    kiln_put_text(out, kiln_bytes_of(signature->name));
    for (size_t axis = 0; axis < 3; axis++)
        kiln_put_number(out, signature->required[axis]);
    kiln_put_number(out, signature->work_group_limit);
    kiln_put_number(out, signature->param_count);
}

void kiln_param_put(kiln_buffer *out, const kiln_param *param)
{
    kiln_put_text(out, kiln_bytes_of(param->name));
    kiln_put_text(out, kiln_bytes_of(param->type));
    size_t size = param->size ? param->size : param->struct_size;
    const uint64_t numbers[] = {param->kind, param->space, param->scalar, param->lanes, size, param->is_const};
    for (size_t i = 0; i < KILN_COUNT(numbers); i++)
        kiln_put_number(out, numbers[i]);
}

void kiln_signatures_encode(const kiln_signatures *signatures, kiln_buffer *out)
{
    kiln_put_number(out, signatures->count);
    for (size_t i = 0; i < signatures->count; i++) {
        kiln_signature_put(out, &signatures->kernels[i]);
        for (size_t j = 0; j < signatures->kernels[i].param_count; j++)
            kiln_param_put(out, &signatures->kernels[i].params[j]);
    }
}

static size_t get_at_most(kiln_reader *reader, size_t max)
{
    uint64_t number = kiln_get_number(reader);
    reader->failed |= number > max;
    return reader->failed ? 0 : (size_t)number;
}

static kiln_param get_param(kiln_reader *reader)
{
    kiln_bytes name = kiln_get_text(reader);
    kiln_param param = {.name = name.data, .type = kiln_get_text(reader).data};
    param.kind = (kiln_param_kind)get_at_most(reader, KILN_PARAM_SAMPLER);
    param.space = (kiln_space)get_at_most(reader, KILN_LOCAL);
    param.scalar = (kiln_scalar)get_at_most(reader, KILN_SCALAR_END - 1);
    param.lanes = get_at_most(reader, 16);
    if (param.kind == KILN_PARAM_POINTER && !param.scalar)
        param.struct_size = get_at_most(reader, KILN_UNSIZED);
    else
        param.size = get_at_most(reader, MAX_PARAM_SIZE);
    param.is_const = get_at_most(reader, 1);
    if (param.scalar)
        kiln_param_set_scalar(&param, param.scalar, param.lanes);
    reader->failed |= (param.kind == KILN_PARAM_NUMBER || param.scalar) && (!param.scalar || !param.lanes);
    size_t suffix = strlen(MAT_CLH_SUFFIX);
    param.from_mat_clh = name.size > suffix && strcmp(name.data + name.size - suffix, MAT_CLH_SUFFIX) == 0;
    return param;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const kiln_signature *)a)->name, ((const kiln_signature *)b)->name);
}

clkiln_status kiln_signatures_decode(kiln_bytes bytes, kiln_signatures *signatures)
{
    *signatures = (kiln_signatures){0};
    kiln_buffer_add(&signatures->storage, bytes.data, bytes.size);
    kiln_reader reader = {.rest = kiln_buffer_bytes(&signatures->storage)};
    size_t count = get_at_most(&reader, bytes.size / sizeof(uint64_t));
    signatures->kernels = calloc(count + 1, sizeof *signatures->kernels);
    if (!signatures->kernels || signatures->storage.failed)
        return CLKILN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        kiln_signature *signature = &signatures->kernels[i];
        signature->name = kiln_get_text(&reader).data;
        for (size_t axis = 0; axis < 3; axis++)
            signature->required[axis] = get_at_most(&reader, UINT32_MAX);
        signature->work_group_limit = get_at_most(&reader, SIZE_MAX);
        signature->param_count = get_at_most(&reader, reader.rest.size);
        for (size_t j = 0; j < signature->param_count && !reader.failed; j++) {
            kiln_param param = get_param(&reader);
            kiln_buffer_add(&signatures->params, &param, sizeof param);
        }
    }
    if (!kiln_buffer_extend(&signatures->params, 0))
        return CLKILN_ERROR_MEMORY;
    if (reader.failed)
        return CLKILN_ERROR_INVALID;
    for (size_t i = 0, first = 0; i < count; first += signatures->kernels[i++].param_count)
        signatures->kernels[i].params = KILN_ITEMS(&signatures->params, kiln_param) + first;
    signatures->count = count;
    qsort(signatures->kernels, count, sizeof *signatures->kernels, by_name);
    return CLKILN_OK;
}

void kiln_signatures_free(kiln_signatures *signatures)
{
    free(signatures->kernels);
    kiln_buffer_free(&signatures->storage);
    kiln_buffer_free(&signatures->params);
    *signatures = (kiln_signatures){0};
}

const kiln_signature *kiln_signatures_find(const kiln_signatures *signatures, const char *name, const char *title,
                                           clkiln_error **error)
{
    const kiln_signature *found =
        bsearch(&(kiln_signature){.name = name}, signatures->kernels, signatures->count, sizeof *found, by_name);
    if (found)
        return found;
    kiln_buffer names = {0};
    for (size_t i = 0; i < signatures->count && i <= MAX_LISTED; i++)
        kiln_buffer_printf(&names, "%s%s", i ? ", " : "", i < MAX_LISTED ? signatures->kernels[i].name : "...");
    kiln_raise(error, CLKILN_ERROR_NOT_FOUND, "%s has no kernel named '%.200s'; it has %s", title, name,
               signatures->count ? kiln_buffer_text(&names) : "none with these options");
    kiln_buffer_free(&names);
    return NULL;
}

const char *kiln_space_name(kiln_space space)
{
    static const char *const names[] = {"private", "global", "constant", "local"};
    return names[space];
}

kiln_bytes kiln_param_name(const kiln_param *param)
{
    return (kiln_bytes){param->name, strlen(param->name) - (param->from_mat_clh ? strlen(MAT_CLH_SUFFIX) : 0)};
}

void kiln_param_cite(kiln_buffer *out, const kiln_signature *signature, size_t index)
{
    kiln_buffer_printf(out, "parameter %zu", index);
    if (signature && index < signature->param_count && *signature->params[index].name)
        kiln_buffer_printf(out, " (%.*s)", KILN_SHOW(kiln_param_name(&signature->params[index])));
}

void kiln_param_write(kiln_buffer *out, const kiln_param *param)
{
    if (!*param->type) {
        kiln_buffer_puts(out, "?");
        return;
    }
    bool is_pointer = param->kind == KILN_PARAM_POINTER, starred = param->type[strlen(param->type) - 1] == '*';
    kiln_bytes type = {param->type, strlen(param->type) - starred}, name = kiln_param_name(param);
    if (is_pointer && param->space != KILN_PRIVATE)
        kiln_buffer_printf(out, "%s ", kiln_space_name(param->space));
    kiln_buffer_printf(out, "%s%.*s %s%.*s",
                       is_pointer && param->is_const && param->space != KILN_CONSTANT ? "const " : "", KILN_SHOW(type),
                       starred ? "*" : "", KILN_SHOW(name));
}
