#ifndef KILN_MEMORY_IMAGE_H
#define KILN_MEMORY_IMAGE_H

#include "memory/mat.h"

struct clkiln_image {
    kiln_refs refs;
    clkiln_context *context;
    cl_mem id;
    uint64_t serial;
    clkiln_image_desc shape;
    kiln_layout layout; /* of its pixels, tightly packed */
};

struct clkiln_sampler {
    kiln_refs refs;
    clkiln_context *context;
    cl_sampler id;
    clkiln_sampler_desc desc;
    uint64_t serial;
};

/* What would make an image like one of the driver's. Returns NULL, or why nothing would, to follow the image's name in
 * a sentence. */
const char *kiln_image_describe(cl_mem image, clkiln_image_desc *shape);
/* The same for a sampler, which returns whether anything would. */
bool kiln_sampler_describe(cl_sampler sampler, clkiln_sampler_desc *desc);

#endif
