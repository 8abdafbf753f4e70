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

#endif
