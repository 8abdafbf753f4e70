#include "layer/capture.h"

#include "base/wire.h"
#include "kernel/capturer.h"
#include "layer/handles.h"
#include "layer/launches.h"
#include "layer/report.h"
#include "layer/settings.h"
#include "layer/user-events.h"

/* The layer's builds leave typedefs unresolved, but a replay's floats have to be compared as floats. If the compiler
 * will not tell, the parameter is captured as bytes. */
static const kiln_signature *resolve(const kiln_host_launch *l, kiln_signatures *own)
{
    kiln_buffer encoded = {0};
    kiln_input input = {0};
    kiln_put_number(&encoded, 1);
    kiln_signature_put(&encoded, l->signature);
    for (size_t i = 0; i < l->signature->param_count; i++)
        kiln_param_put(&encoded, &l->signature->params[i]);
    bool is_copied = !encoded.failed && kiln_signatures_decode(kiln_buffer_bytes(&encoded), own) == CLKILN_OK;
    if (is_copied && kiln_has_types_to_resolve(own)) {
        if (kiln_input_make(l->build->request.unit, &input, NULL) == CLKILN_OK)
            kiln_resolve_types(l->build->context, &input, own);
        kiln_input_free(&input);
    }
    kiln_buffer_free(&encoded);
    return is_copied ? own->kernels : l->signature;
}

/* A plain number stays one, so that it can be read, and suits a variant with another type. */
static clkiln_arg value_of(const kiln_param *param, const kiln_host_arg *arg)
{
    clkiln_depth depth = (clkiln_depth)param->scalar;
    if (param->kind != KILN_PARAM_NUMBER || param->lanes != 1 || param->size != arg->size)
        return clkiln_arg_bytes(arg->bytes, arg->size);
    clkiln_arg number = clkiln_arg_of_kind(kiln_is_float_depth(depth) ? CLKILN_ARG_REAL
                                           : depth == CLKILN_U64      ? CLKILN_ARG_UINT
                                                                      : CLKILN_ARG_INT,
                                           0);
    uint64_t again;
    kiln_convert_value(depth, arg->bytes, kiln_depth_of_number(&number), &number.value);
    kiln_convert_value(kiln_depth_of_number(&number), &number.value, depth, &again);
    return memcmp(&again, arg->bytes, arg->size) == 0 ? number : clkiln_arg_bytes(arg->bytes, arg->size);
}

/* A buffer becomes an array of what the pointer points to, or else of bytes. */
static void describe_buffer(kiln_capturer *c, size_t index, const kiln_param *param, cl_mem buffer)
{
    unsigned access = kiln_is_read_only(param) ? CLKILN_READ_ONLY : CLKILN_READ_WRITE;
    kiln_captured_arg *arg = kiln_capturer_set(c, index, param, clkiln_arg_mat(NULL, access | CLKILN_REINTERPRET));
    size_t size = 0, offset = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof offset, &offset, NULL);
    kiln_scalar scalar =
        param->scalar && (size | offset) % kiln_scalars[param->scalar].size == 0 ? param->scalar : KILN_UCHAR;
    arg->element_size = kiln_scalars[scalar].size;
    arg->shape =
        *CLKILN_MAT(.rows = 1, .cols = size / arg->element_size, .type = clkiln_type_make((clkiln_depth)scalar, 1));
    kiln_capturer_set_buffer(c, index, buffer, 0, size);
}

/* The signature knows a number that happens to equal a handle, and a handle that an extension has made. */
static kiln_host_arg_kind kind_of(const kiln_param *param, const kiln_host_arg *arg)
{
    if (arg->kind == KILN_HOST_UNSET || arg->kind == KILN_HOST_SVM || arg->kind == KILN_HOST_PIPE || !arg->bytes)
        return arg->kind;
    switch (param->kind) {
    case KILN_PARAM_POINTER:
        return arg->memory ? KILN_HOST_BUFFER : KILN_HOST_NO_VALUE;
    case KILN_PARAM_IMAGE:
        return KILN_HOST_IMAGE;
    case KILN_PARAM_SAMPLER:
        return KILN_HOST_SAMPLER;
    case KILN_PARAM_NUMBER:
    case KILN_PARAM_STRUCT:
        return KILN_HOST_VALUE;
    case KILN_PARAM_UNKNOWN:
        break;
    }
    return arg->kind;
}

static void describe_arg(kiln_capturer *c, size_t index, const kiln_param *param, const kiln_host_arg *arg)
{
    kiln_host_arg_kind kind = kind_of(param, arg);
    bool is_local = param->space == KILN_LOCAL || (!*param->type && !arg->bytes);
    const char *obstacle = kind == KILN_HOST_SVM                 ? "is a pointer to shared virtual memory"
                           : kind == KILN_HOST_PIPE              ? "is a pipe"
                           : strcmp(param->type, "queue_t") == 0 ? "is a queue on the device"
                           : kind == KILN_HOST_UNSET             ? "has not been set"
                                                                 : NULL;
    if (obstacle) {
        kiln_capturer_set(c, index, param, clkiln_arg_null());
        kiln_capturer_refuse(c, index, obstacle);
    } else if (kind == KILN_HOST_BUFFER) {
        describe_buffer(c, index, param, arg->memory);
    } else if (kind == KILN_HOST_IMAGE) {
        kiln_capturer_set(c, index, param, clkiln_arg_image(NULL));
        kiln_capturer_set_image(c, index, arg->memory);
    } else if (kind == KILN_HOST_SAMPLER) {
        kiln_capturer_set(c, index, param, clkiln_arg_sampler(NULL));
        kiln_capturer_set_sampler(c, index, arg->sampler);
    } else if (kind == KILN_HOST_NO_VALUE) {
        kiln_capturer_set(c, index, param, is_local ? clkiln_arg_local(arg->size) : clkiln_arg_null());
    } else {
        kiln_capturer_set(c, index, param, value_of(param, arg));
    }
}

static void describe_grid(kiln_capturer *c, const kiln_host_launch *l)
{
    clkiln_capture_info *info = &c->capture->info;
    for (size_t axis = 0; axis < l->dims; axis++) {
        info->global[axis] = l->global[axis];
        info->local[axis] = l->local ? l->local[axis] : 0;
        info->offset[axis] = l->offset ? l->offset[axis] : 0;
        if (info->local[axis] && info->global[axis] % info->local[axis])
            kiln_raise(&c->error, CLKILN_ERROR_UNSUPPORTED,
                       "its work-group does not divide its grid, and clkiln cannot replay such a launch");
    }
    size_t chosen[3] = {0};
    if (!l->local && !l->signature->required[0] && !c->error)
        kiln_ask_work_group(l->build->context, l->dims, l->global, chosen);
    if (chosen[0] * chosen[1] * chosen[2] <= l->signature->work_group_limit)
        memcpy(info->driver_local, chosen, sizeof chosen);
}

static void describe(kiln_capturer *c, const kiln_host_launch *l)
{
    const kiln_host_program *program = kiln_host_kernel_program(l->kernel);
    if (!l->signature) {
        kiln_raise(&c->error, CLKILN_ERROR_UNSUPPORTED, "%s",
                   program ? "its program came as a binary with no source; if the application has a cache of its own, "
                             "empty that and run it again"
                           : "clkiln did not build its program, and clkiln exec --stats says why; if it came as a "
                             "binary, empty the application's own cache and run it again");
        return;
    }
    kiln_signatures own = {0};
    const kiln_signature *signature = resolve(l, &own);
    for (size_t i = 0; i < l->args->count && i < signature->param_count; i++)
        describe_arg(c, i, &signature->params[i], &l->args->items[i]);
    kiln_signatures_free(&own);
    if (l->args->count != l->signature->param_count)
        kiln_raise(&c->error, CLKILN_ERROR_DRIVER, "the driver gives two counts of its parameters");
    if (l->args->has_indirect_svm)
        kiln_raise(&c->error, CLKILN_ERROR_UNSUPPORTED, "it reaches shared virtual memory that is not an argument");
    describe_grid(c, l);
}

static bool is_empty(const kiln_host_launch *l)
{
    return !l->global[0] || !l->global[l->dims - 1] || (l->dims == 3 && !l->global[1]);
}

cl_int kiln_capture_host_launch(const kiln_host_launch *l, kiln_host_launch_fn *launch)
{
    kiln_capture_request *request = kiln_layer_settings.capture;
    /* libclkiln captures its own launches. */
    bool is_taken =
        request && !is_empty(l) && !kiln_host_launch_is_from_library(l) && kiln_capture_request_take(request, l->name);
    kiln_capturer *c = is_taken ? kiln_capturer_new(request, &kiln_layer_logger, l->args->count) : NULL;
    if (!c)
        return launch(l);
    describe(c, l);
    kiln_capturer_begin(c, l->build, (kiln_capture_order){l->queue, l->wait_count, l->wait, !kiln_host_may_wait()});
    cl_int code = launch(l);
    /* OpenCL's codes for a caller's mistakes start here. */
    kiln_capturer_end(c, code == CL_SUCCESS         ? KILN_LAUNCH_QUEUED
                         : code <= CL_INVALID_VALUE ? KILN_LAUNCH_INVALID
                                                    : KILN_LAUNCH_FAILED);
    return code;
}
