#include "kernel/bind.h"

#include "program/struct-sizes.h"

#include <inttypes.h>
#include <math.h>

#define ALL_FLAGS                                                                                   \
    (CLKILN_READ_ONLY | CLKILN_WRITE_ONLY | CLKILN_NO_SIZE | CLKILN_PTR_ONLY | CLKILN_REINTERPRET | \
     CLKILN_IGNORE_OFFSET | CLKILN_MAY_BE_EMPTY | CLKILN_AS_MATRIX)

/* Values for a pointer's slot that no serial number equals. */
#define NULL_WORD 0
#define TABLE_WORD UINT64_MAX

void kiln_expand(const clkiln_arg *arg, kiln_mat_fields *fields)
{
    static const char *const names_3d[] = {"slice step", "step", "offset", "slices", "rows", "cols"};
    static const char *const names_2d[] = {"step", "offset", "rows", "cols"};
    const kiln_layout *layout = &arg->value.mat->layout;
    uint64_t *next = fields->values;
    if (layout->is_3d)
        *next++ = layout->slice_step;
    *next++ = layout->step;
    *next++ = layout->offset;
    fields->address_count = (size_t)(next - fields->values);
    if (layout->is_3d)
        *next++ = layout->slices;
    *next++ = layout->rows;
    *next = kiln_scaled_cols(arg);
    bool is_pointer_only = (arg->flags & CLKILN_PTR_ONLY) || kiln_passes_array(arg);
    fields->count = is_pointer_only ? 0 : fields->address_count * (arg->flags & CLKILN_NO_SIZE ? 1 : 2);
    fields->names = layout->is_3d ? names_3d : names_2d;
}

static const kiln_param *next_param(const kiln_binding *b)
{
    return &b->point->signature->params[b->next_param];
}

static kiln_slot *next_slot(const kiln_binding *b)
{
    return &b->point->slots[b->next_param];
}

static clkiln_status set_driver_arg(kiln_binding *b, size_t size, const void *value)
{
    cl_int code = clSetKernelArg(b->point->id, (cl_uint)b->next_param, size, value);
    /* Without a known size, one word could stand for two values. */
    next_slot(b)->is_set = code == CL_SUCCESS && next_param(b)->kind != KILN_PARAM_UNKNOWN;
    if (code == CL_INVALID_ARG_SIZE || code == CL_INVALID_ARG_VALUE || code == CL_INVALID_MEM_OBJECT ||
        code == CL_INVALID_SAMPLER)
        return kiln_mismatch(b, "is given %zu bytes that the driver refuses (%s)", size, kiln_cl_name(code));
    b->next_param++;
    return KILN_CHECK_CL(b->error, code, "cannot set an argument of %s", b->point->signature->name);
}

/* `word` identifies the value, so that the driver is not called if it has not changed. */
static inline clkiln_status set(kiln_binding *b, uint64_t word, size_t size, const void *value)
{
    kiln_slot *slot = next_slot(b);
    if (slot->is_set && slot->word == word) {
        b->next_param++;
        return CLKILN_OK;
    }
    slot->word = word;
    return set_driver_arg(b, size, value);
}

static clkiln_status set_bytes(kiln_binding *b, const void *bytes, size_t size)
{
    kiln_slot *slot = next_slot(b);
    uint64_t word = 0;
    if (size <= sizeof word) {
        memcpy(&word, bytes, size);
    } else if (slot->bytes && memcmp(slot->bytes, bytes, size) != 0) {
        memcpy(slot->bytes, bytes, size);
        slot->is_set = false;
    }
    return set(b, word, size, bytes);
}

/* Each writes a number as a scalar, if it fits. */
static bool fit_float(kiln_scalar scalar, double value, void *to)
{
    const kiln_scalar_info *info = &kiln_scalars[scalar];
    if (info->is_integer) {
        if (kiln_is_too_coarse((clkiln_depth)scalar, value))
            return false;
        /* max + 1 is a power of two, so unlike max it is exact. */
        if (!(value >= (double)info->min && value < 2 * (double)((info->max >> 1) + 1)))
            return false;
        uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        kiln_store_integer(to, info->size, bits);
        return (value < 0 ? (double)(int64_t)bits : (double)bits) == value;
    }
    kiln_store_depth((clkiln_depth)scalar, to, value);
    return !isfinite(value) || isfinite(kiln_load_depth((clkiln_depth)scalar, to));
}

static bool fit_integer(kiln_scalar scalar, uint64_t bits, bool negative, void *to)
{
    const kiln_scalar_info *info = &kiln_scalars[scalar];
    if (!info->is_integer)
        return fit_float(scalar, negative ? (double)(int64_t)bits : (double)bits, to);
    kiln_store_integer(to, info->size, bits);
    return negative ? (int64_t)bits >= info->min : bits <= info->max;
}

static clkiln_status bind_number(kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = next_param(b);
    uint64_t word = 0;
    if (param->kind != KILN_PARAM_NUMBER || param->lanes != 1 ||
        !(arg->kind == CLKILN_ARG_REAL
              ? fit_float(param->scalar, arg->value.real, &word)
              : fit_integer(param->scalar, arg->value.u, arg->kind == CLKILN_ARG_INT && arg->value.i < 0, &word)))
        return kiln_wrong_kind(b, arg, NULL);
    return set(b, word, param->size, &word);
}

static bool fit_lane(kiln_scalar scalar, const clkiln_arg *vector, size_t lane, void *to)
{
    if (!kiln_is_long_depth(vector->flags))
        return fit_float(scalar, vector->value.lanes[lane], to);
    uint64_t bits;
    memcpy(&bits, vector->value.lanes + lane, sizeof bits);
    return fit_integer(scalar, bits, vector->flags == CLKILN_S64 && bits >> 63, to);
}

static clkiln_status bind_vector(kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = next_param(b);
    unsigned char bytes[16 * sizeof(double)] = {0};
    bool fits = param->kind == KILN_PARAM_NUMBER && param->lanes == arg->size && arg->value.lanes;
    for (size_t i = 0; fits && i < arg->size; i++)
        fits = fit_lane(param->scalar, arg, i, bytes + i * kiln_scalars[param->scalar].size);
    return fits ? set_bytes(b, bytes, param->size) : kiln_wrong_kind(b, arg, NULL);
}

static bool takes(const kiln_param *param, kiln_param_kind kind)
{
    return param->kind == kind || param->kind == KILN_PARAM_UNKNOWN;
}

static bool takes_buffer(const kiln_param *param)
{
    return takes(param, KILN_PARAM_POINTER) && param->space != KILN_LOCAL &&
           (param->space != KILN_PRIVATE || !*param->type);
}

static clkiln_status check_constant_size(const kiln_binding *b, size_t size)
{
    uint64_t limit = kiln_device_value(b->point->build->context->device, CLKILN_PROPERTY_CONSTANT_MEMORY);
    if (next_param(b)->space != KILN_CONSTANT || size <= limit)
        return CLKILN_OK;
    return kiln_mismatch(b, "is given %zu bytes, and the device's constant memory holds %" PRIu64 "; make it global",
                         size, limit);
}

static clkiln_status check_mat_clh(const kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = next_param(b);
    const clkiln_mat *mat = arg->value.mat;
    const kiln_layout *layout = &mat->layout;
    if (arg->flags & (param->is_const ? CLKILN_WRITE_ONLY : CLKILN_READ_ONLY))
        return kiln_mismatch(b, "is an %s, and is given a %s matrix", param->is_const ? "input" : "output",
                             param->is_const ? "write-only" : "read-only");
    if (!param->size || !layout->span)
        return CLKILN_OK;
    if (kiln_scaled_cols(arg) > kiln_row_bytes(layout) / param->size)
        return kiln_mismatch(b,
                             "would reach past each row: %" PRIu64
                             " columns of %zu bytes, in a %s matrix whose rows have %zu; "
                             "scale the columns with clkiln_arg_scaled, or for three channels use LOAD and STORE",
                             kiln_scaled_cols(arg), param->size, kiln_layout_name(layout).text, kiln_row_bytes(layout));
    size_t addresses = (layout->offset + mat->storage->misalignment) | (layout->rows > 1 ? layout->step : 0) |
                       (layout->slices > 1 ? layout->slice_step : 0);
    if (addresses & (param->size - 1))
        return kiln_mismatch(
            b, "wants rows that start on a multiple of %zu bytes, and is given a misaligned view: offset %zu, step %zu",
            param->size, layout->offset + mat->storage->misalignment, layout->step);
    return CLKILN_OK;
}

static void drop_table(kiln_slot *slot)
{
    if (slot->table)
        clReleaseMemObject(slot->table);
    kiln_buffer_free(&slot->table_bytes);
    slot->table = NULL;
    slot->is_set = false;
}

/* Whether buffers of this size for all of the kernel's constant pointers would fit the device together. */
static bool fits_constant_memory(const kiln_binding *b, size_t size)
{
    const kiln_signature *signature = b->point->signature;
    uint64_t total = 0;
    for (size_t i = 0; i < signature->param_count; i++)
        total += signature->params[i].space == KILN_CONSTANT ? size : 0;
    return total <= kiln_device_value(b->point->build->context->device, CLKILN_PROPERTY_CONSTANT_MEMORY);
}

/* Passes so many bytes of a matrix's buffer, from an offset on, as a buffer of their own. */
static clkiln_status bind_sub_buffer(kiln_binding *b, const clkiln_mat *mat, size_t offset, size_t size)
{
    kiln_slot *slot = next_slot(b);
    drop_table(slot);
    cl_int code = CL_SUCCESS;
    slot->table = clCreateSubBuffer(mat->storage->root, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){mat->storage->root_offset + offset, size}, &code);
    b->has_sub_buffers = true;
    clkiln_status status =
        KILN_CHECK_CL(b->error, code, "cannot pass a %s matrix as a sub-buffer", kiln_layout_name(&mat->layout).text);
    return status == CLKILN_OK ? set(b, TABLE_WORD, sizeof(cl_mem), &slot->table) : status;
}

/* A driver counts the whole buffer against constant memory, and a view's or a pooled one can be larger than the matrix.
 * Where that may matter, the kernel gets a sub-buffer that ends with the matrix. */
static clkiln_status bind_constant_mat(kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_layout *layout = &arg->value.mat->layout;
    const kiln_storage *storage = arg->value.mat->storage;
    size_t size = layout->offset + layout->span;
    clkiln_status status = check_constant_size(b, size);
    if (status != CLKILN_OK)
        return status;
    /* A kernel that finds the view for itself may read around it too. */
    bool needs_all = (arg->flags & CLKILN_IGNORE_OFFSET) && layout->offset;
    if (size == storage->size || !size || needs_all || fits_constant_memory(b, storage->size))
        return set(b, storage->serial, sizeof(cl_mem), &storage->id);
    return bind_sub_buffer(b, arg->value.mat, 0, size);
}

static clkiln_status bind_slice(kiln_binding *b, const clkiln_arg *arg)
{
    const clkiln_mat *mat = arg->value.mat;
    clkiln_status status = check_constant_size(b, mat->layout.span);
    if (status != CLKILN_OK)
        return status;
    /* One that is misaligned has been replaced by a copy before any launch that runs. */
    if (!b->will_run || b->is_only_checked || !mat->layout.span)
        return set(b, NULL_WORD, sizeof(cl_mem), NULL);
    return bind_sub_buffer(b, mat, mat->layout.offset, mat->layout.span);
}

static clkiln_status check_struct_size(const kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = next_param(b);
    kiln_build *build = b->point->build;
    if (!param->struct_size && build->request.unit && param->kind == KILN_PARAM_POINTER &&
        strcmp(param->type, "void*") != 0) {
        clkiln_status status = kiln_build_learn_struct_sizes(build, b->error);
        if (status != CLKILN_OK)
            return status;
    }
    size_t size = param->struct_size;
    return !size || size == KILN_UNSIZED || size == arg->value.mat->layout.pixel_size ? CLKILN_OK
                                                                                      : kiln_wrong_elements(b, arg);
}

/* A pointer to a scalar also takes elements of several channels, and sees them one after another. */
static clkiln_status check_elements(const kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = next_param(b);
    const kiln_layout *layout = &arg->value.mat->layout;
    if (param->from_mat_clh)
        return kiln_mismatch(b, "wants a matrix with its step and size, and is given an array; add CLKILN_AS_MATRIX");
    if (arg->flags & CLKILN_REINTERPRET)
        return CLKILN_OK;
    if (!param->scalar)
        return check_struct_size(b, arg);
    bool has_size = param->size == layout->pixel_size;
    bool fits =
        layout->type ? param->scalar == (kiln_scalar)(layout->type % 256) && (has_size || param->lanes == 1) : has_size;
    return fits ? CLKILN_OK : kiln_wrong_elements(b, arg);
}

static clkiln_status check_depth(const kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = next_param(b);
    const kiln_layout *layout = &arg->value.mat->layout;
    bool untyped = !param->scalar || (param->scalar == KILN_UCHAR && param->lanes == 1 && !param->from_mat_clh);
    if (untyped || param->scalar == (kiln_scalar)(layout->type % 256) || (arg->flags & CLKILN_REINTERPRET))
        return CLKILN_OK;
    return kiln_mismatch(b, "wants a matrix of %s, and is given a %s matrix; if that is meant, add CLKILN_REINTERPRET",
                         kiln_scalars[param->scalar].name, kiln_layout_name(layout).text);
}

static clkiln_status bind_pointer(kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = next_param(b);
    const clkiln_mat *mat = arg->value.mat;
    if (!mat || !takes_buffer(param))
        return kiln_wrong_kind(b, arg, mat ? "pointer" : NULL);
    bool is_array = kiln_passes_array(arg);
    clkiln_status status = is_array ? check_elements(b, arg) : check_depth(b, arg);
    if (status != CLKILN_OK)
        return status;
    if (arg->flags & ~(unsigned)ALL_FLAGS)
        return kiln_mismatch(b, "is given a matrix with the unknown flags %#x", (unsigned)arg->flags);
    if (!mat->layout.span && b->will_run && !(arg->flags & CLKILN_MAY_BE_EMPTY))
        return kiln_mismatch(b,
                             "is given the empty %s matrix, and the grid is not empty; check the %s, or add "
                             "CLKILN_MAY_BE_EMPTY if the kernel is written for that",
                             kiln_layout_name(&mat->layout).text,
                             is_array ? "array's length" : "matrix's .rows and .cols");
    if (is_array && mat->layout.offset)
        return bind_slice(b, arg);
    unsigned pointer_flags = arg->flags & (CLKILN_PTR_ONLY | CLKILN_IGNORE_OFFSET);
    if (pointer_flags == CLKILN_IGNORE_OFFSET)
        return kiln_mismatch(
            b, "is given a matrix with CLKILN_IGNORE_OFFSET, which can be used only with CLKILN_PTR_ONLY");
    if (pointer_flags == CLKILN_PTR_ONLY && mat->layout.offset && mat->layout.span)
        return kiln_mismatch(b,
                             "is given only the pointer of a view at offset %zu, and that points to the start of the "
                             "view's buffer; if other arguments tell the kernel where the view is, add "
                             "CLKILN_IGNORE_OFFSET, and otherwise pass the step and offset too, or copy the view",
                             mat->layout.offset);
    status = param->from_mat_clh ? check_mat_clh(b, arg) : CLKILN_OK;
    if (status != CLKILN_OK)
        return status;
    if (!mat->storage)
        return set(b, NULL_WORD, sizeof(cl_mem), NULL);
    return param->space == KILN_CONSTANT ? bind_constant_mat(b, arg)
                                         : set(b, mat->storage->serial, sizeof(cl_mem), &mat->storage->id);
}

static clkiln_status fail_count(const kiln_binding *b)
{
    return kiln_mismatch(b,
                         "is given too many arguments; to pass a matrix without its rows and cols, add CLKILN_NO_SIZE");
}

static clkiln_status bind_mat(kiln_binding *b, const clkiln_arg *arg)
{
    clkiln_status status = bind_pointer(b, arg);
    if (status != CLKILN_OK)
        return status;
    kiln_mat_fields fields;
    kiln_expand(arg, &fields);
    const kiln_layout *layout = &arg->value.mat->layout;
    uint64_t last_byte = layout->span ? layout->offset + layout->span - 1 : 0;
    for (size_t i = 0; status == CLKILN_OK && i < fields.count; i++) {
        if (b->next_param == b->point->signature->param_count)
            return fail_count(b);
        const kiln_param *param = next_param(b);
        const kiln_scalar_info *info = &kiln_scalars[param->kind == KILN_PARAM_UNKNOWN ? KILN_INT : param->scalar];
        if (!takes(param, KILN_PARAM_NUMBER) || !info->is_integer || param->lanes > 1)
            return kiln_wrong_kind(b, arg, fields.names[i]);
        uint64_t value = fields.values[i], needed = i < fields.address_count && last_byte > value ? last_byte : value;
        if (needed > info->max)
            return kiln_mismatch(b,
                                 "is the %s of a %s matrix and must reach %" PRIu64
                                 ", which %s cannot; declare it as long "
                                 "(for <clkiln/mat.clh>, -D CLKILN_INDEX=long)",
                                 fields.names[i], kiln_layout_name(layout).text, needed, info->name);
        uint64_t bytes;
        kiln_store_integer(&bytes, info->size, value);
        status = set(b, value, info->size, &bytes);
    }
    return status;
}

static clkiln_status bind_table(kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = next_param(b);
    kiln_slot *slot = next_slot(b);
    if ((param->space == KILN_GLOBAL && !param->is_const) || !arg->value.bytes || !arg->size)
        return kiln_wrong_kind(b, arg, NULL);
    clkiln_status status = check_constant_size(b, arg->size);
    if (status != CLKILN_OK)
        return status;
    /* A new buffer each time it changes, because launches that are still queued read the old one. */
    if (!slot->table ||
        !kiln_bytes_equal(kiln_buffer_bytes(&slot->table_bytes), (kiln_bytes){arg->value.bytes, arg->size})) {
        drop_table(slot);
        kiln_buffer_add(&slot->table_bytes, arg->value.bytes, arg->size);
        status = kiln_buffer_check(&slot->table_bytes, b->error);
        if (status == CLKILN_OK)
            status = kiln_buffer_create(b->point->build->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, arg->size,
                                        slot->table_bytes.data, &slot->table, b->error);
    }
    return status == CLKILN_OK ? set(b, TABLE_WORD, sizeof(cl_mem), &slot->table) : status;
}

static clkiln_status bind_image(kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = next_param(b);
    const clkiln_image *image = arg->value.image;
    if (!image || !takes(param, KILN_PARAM_IMAGE) ||
        (param->kind == KILN_PARAM_IMAGE && strcmp(param->type, image->layout.is_3d ? "image3d_t" : "image2d_t") != 0))
        return kiln_wrong_kind(b, arg, NULL);
    if (image->context != b->point->build->context)
        return kiln_mismatch(b, "is given an image of another context");
    return set(b, image->serial, sizeof(cl_mem), &image->id);
}

static clkiln_status bind_sampler(kiln_binding *b, const clkiln_arg *arg)
{
    const clkiln_sampler *sampler = arg->value.sampler;
    if (!sampler || !takes(next_param(b), KILN_PARAM_SAMPLER))
        return kiln_wrong_kind(b, arg, NULL);
    if (sampler->context != b->point->build->context)
        return kiln_mismatch(b, "is given a sampler of another context");
    return set(b, sampler->serial, sizeof(cl_sampler), &sampler->id);
}

static clkiln_status bind_one(kiln_binding *b, const clkiln_arg *arg)
{
    const kiln_param *param = next_param(b);
    switch ((clkiln_arg_kind)arg->kind) {
    case CLKILN_ARG_MAT:
        return bind_mat(b, arg);
    case CLKILN_ARG_INT:
    case CLKILN_ARG_UINT:
    case CLKILN_ARG_REAL:
        return bind_number(b, arg);
    case CLKILN_ARG_VECTOR:
        return bind_vector(b, arg);
    case CLKILN_ARG_CONSTANT:
        if (takes_buffer(param))
            return bind_table(b, arg);
        /* OpenCV passes its constants by value. */
        __attribute__((fallthrough));
    case CLKILN_ARG_BYTES:
        if (arg->value.bytes && arg->size &&
            (param->kind == KILN_PARAM_UNKNOWN ||
             ((param->kind == KILN_PARAM_NUMBER || param->kind == KILN_PARAM_STRUCT) && arg->size == param->size)))
            return set_bytes(b, arg->value.bytes, arg->size);
        break;
    case CLKILN_ARG_LOCAL:
        if (!arg->size || (param->space != KILN_LOCAL && *param->type))
            break;
        b->local_bytes += arg->size < UINT32_MAX ? arg->size : UINT32_MAX;
        return set(b, arg->size, arg->size, NULL);
    case CLKILN_ARG_NULL:
        if (takes_buffer(param))
            return set(b, NULL_WORD, sizeof(cl_mem), NULL);
        break;
    case CLKILN_ARG_IMAGE:
        return bind_image(b, arg);
    case CLKILN_ARG_SAMPLER:
        return bind_sampler(b, arg);
    }
    return kiln_wrong_kind(b, arg, NULL);
}

clkiln_status kiln_bind(kiln_binding *b)
{
    clkiln_status status = CLKILN_OK;
    b->next_param = b->first_param;
    for (size_t i = 0; status == CLKILN_OK && i < b->arg_count; i++)
        status = b->next_param < b->point->signature->param_count ? bind_one(b, &b->args[i]) : fail_count(b);
    return status;
}

void kiln_release_sub_buffers(kiln_entry_point *point)
{
    for (size_t i = 0; i < point->signature->param_count; i++)
        if (point->slots[i].table && !point->slots[i].table_bytes.size)
            drop_table(&point->slots[i]);
}
