/* The step that Canny's detector takes from Sobel's filter. */
#ifndef KILN_OPS_FILTERS_DERIVATIVES_H
#define KILN_OPS_FILTERS_DERIVATIVES_H

#include "ops/neighbourhood.h"

/* Finishes a stencil whose output is a function, of the header's, of Sobel's derivatives by x and by y. */
void kiln_builder_finish_sobel(kiln_builder *builder, size_t side, const char *function);

#endif
