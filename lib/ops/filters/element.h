/* Morphology's structuring element, and taking the extreme under one that is not a rectangle. */
#ifndef KILN_OPS_FILTERS_ELEMENT_H
#define KILN_OPS_FILTERS_ELEMENT_H

#include "ops/neighbourhood.h"

/* A run of the element's pixels in one row. It starts at this offset from the centre. */
typedef struct kiln_chord {
    int dx, dy, length;
} kiln_chord;

typedef struct kiln_element {
    kiln_window window;
    size_t count;       /* 0 if the element fills its window */
    kiln_chord *chords; /* the shortest first, and those that cover the same columns together */
} kiln_element;

/* The element that the parameters "size", "element" and "kernel" give. */
kiln_element kiln_element_param(const kiln_operation *op);

/* Whether a stencil has room for a partial for each span of columns that the chords cover. */
bool kiln_element_suits_stencil(const kiln_operation *op, const kiln_element *element);
/* Finishes such a stencil, which has the macro IS_MAX. `finish` is the code that makes its output from `extreme`. */
void kiln_builder_finish_element(kiln_builder *builder, const kiln_element *element, const char *finish);
/* For any other element: gives the call's output the extremes in several passes. */
void kiln_fold_chords(const kiln_operation *op, const kiln_element *element, bool is_max);

#endif
