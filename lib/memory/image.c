#include "memory/image.h"

#include "context/work.h"
#include "memory/set-bytes.h"

#include <inttypes.h>
#include <stdlib.h>

/* By channels; by depth, and then by whether it is normalized; and by clkiln_addressing. */
static const cl_channel_order orders[17] = {[1] = CL_R, [2] = CL_RG, [4] = CL_RGBA};
static const cl_channel_type types[CLKILN_S64 + 1][2] = {
    [CLKILN_U8] = {CL_UNSIGNED_INT8, CL_UNORM_INT8},
    [CLKILN_S8] = {CL_SIGNED_INT8, CL_SNORM_INT8},
    [CLKILN_U16] = {CL_UNSIGNED_INT16, CL_UNORM_INT16},
    [CLKILN_S16] = {CL_SIGNED_INT16, CL_SNORM_INT16},
    [CLKILN_U32] = {CL_UNSIGNED_INT32, 0},
    [CLKILN_S32] = {CL_SIGNED_INT32, 0},
    [CLKILN_F16] = {CL_HALF_FLOAT, CL_HALF_FLOAT},
    [CLKILN_F32] = {CL_FLOAT, CL_FLOAT},
};
static const cl_addressing_mode modes[] = {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                           CL_ADDRESS_MIRRORED_REPEAT, CL_ADDRESS_NONE};

static clkiln_status need_images(const clkiln_context *context, clkiln_error **error)
{
    if (clkiln_device_supports(context->device, CLKILN_FEATURE_IMAGES))
        return CLKILN_OK;
    return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "%s does not support images or samplers",
                     clkiln_device_name(context->device));
}

static clkiln_status find_format(const clkiln_image *image, cl_image_format *format, clkiln_error **error)
{
    clkiln_type type = image->layout.type;
    *format = (cl_image_format){orders[clkiln_type_channels(type)],
                                types[clkiln_type_depth(type)][image->shape.normalized != 0]};
    if (format->image_channel_order && format->image_channel_data_type)
        return CLKILN_OK;
    return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED,
                     "OpenCL has no%s image of %s; use 1, 2 or 4 channels of at most 32 bits, "
                     "or at most 16 bits for normalized integers",
                     image->shape.normalized ? " normalized" : "", clkiln_type_name(type));
}

static clkiln_status check_size(const clkiln_image *image, clkiln_error **error)
{
    const kiln_layout *layout = &image->layout;
    const size_t sizes[] = {layout->cols, layout->rows, layout->slices};
    static const char *const names[] = {"cols", "rows", "slices"};
    clkiln_property first = layout->is_3d ? CLKILN_PROPERTY_IMAGE_3D_MAX_WIDTH : CLKILN_PROPERTY_IMAGE_2D_MAX_WIDTH;
    for (unsigned axis = 0; axis < (layout->is_3d ? 3U : 2U); axis++) {
        uint64_t limit = kiln_device_value(image->context->device, (clkiln_property)(first + axis));
        if (sizes[axis] == 0 || sizes[axis] > limit)
            return KILN_FAIL(error, sizes[axis] ? CLKILN_ERROR_LIMIT : CLKILN_ERROR_INVALID,
                             "an image on %s must have from 1 to %" PRIu64 " %s, not %zu",
                             clkiln_device_name(image->context->device), limit, names[axis], sizes[axis]);
    }
    return CLKILN_OK;
}

static clkiln_status create(clkiln_image *image, clkiln_error **error)
{
    const clkiln_image_desc *shape = &image->shape;
    clkiln_context *context = image->context;
    cl_image_format format;
    clkiln_status status = kiln_layout_make(
        CLKILN_MAT(.rows = shape->rows, .cols = shape->cols, .slices = shape->slices, .type = shape->type),
        &image->layout, error);
    if (status == CLKILN_OK)
        status = check_size(image, error);
    if (status == CLKILN_OK)
        status = find_format(image, &format, error);
    if (status != CLKILN_OK)
        return status;
    const cl_image_desc desc = {.image_type = shape->slices ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                                .image_width = shape->cols,
                                .image_height = shape->rows,
                                .image_depth = shape->slices};
    cl_int code = CL_SUCCESS;
    bool retried = false;
    do
        image->id = clCreateImage(context->id, CL_MEM_READ_WRITE, &format, &desc, NULL, &code);
    while (code != CL_SUCCESS && kiln_reclaim_memory(context, code, &retried));
    if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED || code == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED,
                         "%s does not support images of %s; every device supports four channels",
                         clkiln_device_name(context->device), clkiln_type_name(image->layout.type));
    return KILN_CHECK_CL(error, code, "cannot make a %s image", kiln_layout_name(&image->layout).text);
}

clkiln_image *clkiln_image_new(clkiln_context *context, const clkiln_image_desc *desc, clkiln_error **error)
{
    clkiln_image made = {.refs = 1, .context = context, .serial = kiln_serial()};
    if (KILN_ENTER_CL(error, context && desc, "a context and a descriptor") != CLKILN_OK ||
        KILN_DESC_READ(&made.shape, desc, error) != CLKILN_OK || need_images(context, error) != CLKILN_OK ||
        create(&made, error) != CLKILN_OK)
        return NULL;
    clkiln_image *image = kiln_allocated(malloc(sizeof *image), error);
    if (!image) {
        clReleaseMemObject(made.id);
        return NULL;
    }
    made.shape.struct_size = KILN_SIZE_THROUGH(clkiln_image_desc, normalized);
    made.shape.type = made.layout.type;
    kiln_context_hold(context);
    *image = made;
    return image;
}

clkiln_image *clkiln_image_new_from_mat(clkiln_queue *queue, clkiln_mat *mat, bool normalized, clkiln_error **error)
{
    if (KILN_ENTER_QUEUE(error, queue, mat, "a queue and a matrix") != CLKILN_OK)
        return NULL;
    clkiln_mat_desc shape = kiln_layout_desc(&mat->layout);
    clkiln_image *image = clkiln_image_new(queue->context,
                                           CLKILN_IMAGE(.rows = shape.rows, .cols = shape.cols, .slices = shape.slices,
                                                        .type = shape.type, .normalized = normalized),
                                           error);
    if (image && clkiln_image_copy_from(queue, image, mat, error) != CLKILN_OK) {
        clkiln_image_unref(image);
        return NULL; /* NOLINT(clang-analyzer-unix.Malloc): that was the only reference */
    }
    return image;
}

clkiln_image *clkiln_image_ref(clkiln_image *image)
{
    return KILN_REF(image);
}

void clkiln_image_unref(clkiln_image *image)
{
    if (!image || kiln_forked() || !kiln_unref(&image->refs))
        return;
    clReleaseMemObject(image->id);
    kiln_context_drop(image->context);
    free(image);
}

const clkiln_image_desc *clkiln_image_shape(const clkiln_image *image)
{
    return image ? &image->shape : NULL;
}

cl_mem clkiln_image_cl(const clkiln_image *image)
{
    return image ? image->id : NULL;
}

static clkiln_status copy_packed(clkiln_queue *queue, const clkiln_image *image, clkiln_mat *mat, bool to_image,
                                 clkiln_error **error)
{
    kiln_work work;
    clkiln_status status = kiln_mat_use(mat, queue, error);
    if (status == CLKILN_OK)
        status = kiln_work_begin(&work, queue, (kiln_order){0}, error);
    if (status != CLKILN_OK)
        return status;
    const size_t origin[3] = {0}, region[3] = {image->layout.cols, image->layout.rows, image->layout.slices};
    cl_mem buffer = mat->storage->id;
    if (!to_image)
        kiln_mark_set(mat->storage, &mat->layout);
    cl_int code;
    do
        code = to_image
                   ? clEnqueueCopyBufferToImage(queue->id, buffer, image->id, 0, origin, region, 0, NULL, work.event)
                   : clEnqueueCopyImageToBuffer(queue->id, image->id, buffer, origin, region, 0, 0, NULL, work.event);
    while (kiln_work_retry(&work, code));
    status = KILN_CHECK_CL(error, code, "cannot copy a %s image", kiln_layout_name(&image->layout).text);
    return status == CLKILN_OK ? kiln_work_end(&work, "copy", to_image ? "matrix to image" : "image to matrix", error)
                               : status;
}

/* OpenCL copies between an image and packed pixels only, so a view goes by way of a packed matrix. */
static clkiln_status copy(const char *function, clkiln_queue *queue, clkiln_image *image, clkiln_mat *mat,
                          bool to_image, clkiln_error **error)
{
    clkiln_status status = kiln_enter_queue(error, queue, image && mat, function, "a queue, an image and a matrix");
    if (status == CLKILN_OK && image->context != queue->context)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the image is of another context than the queue");
    if (status == CLKILN_OK)
        status = kiln_layouts_match(to_image ? &mat->layout : &image->layout, to_image ? &image->layout : &mat->layout,
                                    error);
    if (status != CLKILN_OK)
        return status;
    if (kiln_is_contiguous(&mat->layout) && mat->layout.offset == 0)
        return copy_packed(queue, image, mat, to_image, error);
    clkiln_error *failure = NULL;
    clkiln_mat_desc shape = kiln_layout_desc(&mat->layout);
    clkiln_mat *packed = kiln_mat_new(queue->context, &shape, &failure);
    if (to_image)
        clkiln_mat_copy(queue, mat, packed, &failure);
    if (packed && !failure)
        copy_packed(queue, image, packed, to_image, &failure);
    if (!to_image)
        clkiln_mat_copy(queue, packed, mat, &failure);
    clkiln_mat_unref(packed);
    return kiln_forward(error, failure);
}

clkiln_status clkiln_image_copy_from(clkiln_queue *queue, clkiln_image *image, clkiln_mat *mat, clkiln_error **error)
{
    return copy(__func__, queue, image, mat, true, error);
}

clkiln_status clkiln_image_copy_to(clkiln_queue *queue, clkiln_image *image, clkiln_mat *mat, clkiln_error **error)
{
    return copy(__func__, queue, image, mat, false, error);
}

clkiln_sampler *clkiln_sampler_new(clkiln_context *context, const clkiln_sampler_desc *desc, clkiln_error **error)
{
    clkiln_sampler_desc ours;
    if (KILN_ENTER_CL(error, context, "a context") != CLKILN_OK || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK ||
        need_images(context, error) != CLKILN_OK)
        return NULL;
    bool repeats = ours.addressing == CLKILN_ADDRESS_REPEAT || ours.addressing == CLKILN_ADDRESS_MIRRORED_REPEAT;
    if ((size_t)ours.addressing >= KILN_COUNT(modes) || (repeats && !ours.normalized_coordinates)) {
        kiln_raise(error, CLKILN_ERROR_INVALID, "%s",
                   repeats ? "a sampler that repeats needs .normalized_coordinates"
                           : ".addressing is not a clkiln_addressing");
        return NULL;
    }
    clkiln_sampler *sampler = malloc(sizeof *sampler);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    cl_sampler id = sampler ? clCreateSampler(context->id, ours.normalized_coordinates, modes[ours.addressing],
                                              ours.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code)
                            : NULL;
    if (KILN_CHECK_CL(error, code, "cannot make a sampler") != CLKILN_OK) {
        free(sampler);
        return NULL;
    }
    *sampler = (clkiln_sampler){
        .refs = 1, .context = kiln_context_hold(context), .id = id, .desc = ours, .serial = kiln_serial()};
    return sampler;
}

clkiln_sampler *clkiln_sampler_ref(clkiln_sampler *sampler)
{
    return KILN_REF(sampler);
}

void clkiln_sampler_unref(clkiln_sampler *sampler)
{
    if (!sampler || kiln_forked() || !kiln_unref(&sampler->refs))
        return;
    clReleaseSampler(sampler->id);
    kiln_context_drop(sampler->context);
    free(sampler);
}

static clkiln_type type_of(cl_image_format format, clkiln_flag *normalized)
{
    size_t channels = 0;
    while (channels < KILN_COUNT(orders) && orders[channels] != format.image_channel_order)
        channels++;
    for (clkiln_depth depth = CLKILN_U8; depth <= CLKILN_S64; depth++)
        for (*normalized = 0; *normalized < 2; ++*normalized)
            if (types[depth][*normalized] == format.image_channel_data_type)
                return clkiln_type_make(depth, channels);
    return CLKILN_TYPE_NONE;
}

const char *kiln_image_describe(cl_mem image, clkiln_image_desc *shape)
{
    cl_mem_object_type kind = 0;
    cl_image_format format = {0};
    if (clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof kind, &kind, NULL) ||
        clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL) ||
        clGetImageInfo(image, CL_IMAGE_WIDTH, sizeof shape->cols, &shape->cols, NULL) ||
        clGetImageInfo(image, CL_IMAGE_HEIGHT, sizeof shape->rows, &shape->rows, NULL) ||
        (kind == CL_MEM_OBJECT_IMAGE3D &&
         clGetImageInfo(image, CL_IMAGE_DEPTH, sizeof shape->slices, &shape->slices, NULL)))
        return "is an image that the driver will not describe";
    if (kind != CL_MEM_OBJECT_IMAGE2D && kind != CL_MEM_OBJECT_IMAGE3D)
        return "is a 1-D image or an array of images, and clkiln has only 2-D and 3-D ones";
    shape->type = type_of(format, &shape->normalized);
    return shape->type ? NULL : "is an image whose format is packed, or is not CL_R, CL_RG or CL_RGBA";
}

bool kiln_sampler_describe(cl_sampler sampler, clkiln_sampler_desc *desc)
{
    cl_bool normalized = CL_FALSE;
    cl_addressing_mode mode = 0;
    cl_filter_mode filter = 0;
    if (clGetSamplerInfo(sampler, CL_SAMPLER_NORMALIZED_COORDS, sizeof normalized, &normalized, NULL) ||
        clGetSamplerInfo(sampler, CL_SAMPLER_ADDRESSING_MODE, sizeof mode, &mode, NULL) ||
        clGetSamplerInfo(sampler, CL_SAMPLER_FILTER_MODE, sizeof filter, &filter, NULL))
        return false;
    *desc = *CLKILN_SAMPLER(.normalized_coordinates = normalized, .linear = filter == CL_FILTER_LINEAR);
    while ((size_t)desc->addressing < KILN_COUNT(modes) && modes[desc->addressing] != mode)
        desc->addressing++;
    return (size_t)desc->addressing < KILN_COUNT(modes);
}
