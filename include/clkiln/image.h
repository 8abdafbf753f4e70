/* Images and samplers, for kernels that read through the texture units. */
#ifndef CLKILN_IMAGE_H
#define CLKILN_IMAGE_H

#include <clkiln/mat.h>

CLKILN_BEGIN_DECLS

/* An image's shape is immutable, and so is a sampler. */
typedef struct clkiln_image clkiln_image;
typedef struct clkiln_sampler clkiln_sampler;

typedef struct clkiln_image_desc {
    size_t struct_size;
    size_t rows, cols;
    size_t slices;          /* 0 makes an image2d_t, and any other number an image3d_t */
    clkiln_type type;       /* of 1, 2 or 4 channels, and not F64; default: CLKILN_U8C1 */
    clkiln_flag normalized; /* 8- and 16-bit integers read as floats in [0, 1] or [-1, 1] */
} clkiln_image_desc;
#define CLKILN_IMAGE(...) CLKILN_DESC(clkiln_image_desc, __VA_ARGS__)

/* Fails with CLKILN_ERROR_UNSUPPORTED if the device does not support images, or this format. */
CLKILN_API clkiln_image *clkiln_image_new(clkiln_context *context, const clkiln_image_desc *desc, clkiln_error **error);
/* Makes an image of a matrix's shape and type, and queues a copy of the pixels. */
CLKILN_API clkiln_image *clkiln_image_new_from_mat(clkiln_queue *queue, clkiln_mat *mat, bool normalized,
                                                   clkiln_error **error);
CLKILN_API clkiln_image *clkiln_image_ref(clkiln_image *image);
CLKILN_API void clkiln_image_unref(clkiln_image *image);
CLKILN_API const clkiln_image_desc *clkiln_image_shape(const clkiln_image *image);

/* These queue a copy. The image and the matrix must have the same shape and type. The matrix may be any view. */
CLKILN_API clkiln_status clkiln_image_copy_from(clkiln_queue *queue, clkiln_image *image, clkiln_mat *mat,
                                                clkiln_error **error);
CLKILN_API clkiln_status clkiln_image_copy_to(clkiln_queue *queue, clkiln_image *image, clkiln_mat *mat,
                                              clkiln_error **error);

typedef enum clkiln_addressing {
    CLKILN_ADDRESS_CLAMP_TO_EDGE = 0,
    CLKILN_ADDRESS_CLAMP,  /* to the border colour */
    CLKILN_ADDRESS_REPEAT, /* this mode and the next need normalized coordinates */
    CLKILN_ADDRESS_MIRRORED_REPEAT,
    CLKILN_ADDRESS_NONE,
} clkiln_addressing;

typedef struct clkiln_sampler_desc {
    size_t struct_size;
    clkiln_addressing addressing;
    bool normalized_coordinates;
    clkiln_flag linear; /* interpolate; the default reads the nearest pixel */
} clkiln_sampler_desc;
#define CLKILN_SAMPLER(...) CLKILN_DESC(clkiln_sampler_desc, __VA_ARGS__)

/* desc may be NULL. */
CLKILN_API clkiln_sampler *clkiln_sampler_new(clkiln_context *context, const clkiln_sampler_desc *desc,
                                              clkiln_error **error);
CLKILN_API clkiln_sampler *clkiln_sampler_ref(clkiln_sampler *sampler);
CLKILN_API void clkiln_sampler_unref(clkiln_sampler *sampler);

CLKILN_END_DECLS
#endif
