#ifndef KILN_GRAPH_VARIANTS_H
#define KILN_GRAPH_VARIANTS_H

#include "skeleton/dispatch.h"

/* The variants of a dispatch's kernel that fit the device, the default first. In each, per_item is the work of a whole
 * work-group. */
clkiln_space *kiln_variant_space(kiln_call *call, const kiln_dispatch *dispatch);

#endif
