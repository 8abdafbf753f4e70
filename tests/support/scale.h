/* The simplest formula, and its result on the host. */
#ifndef SUPPORT_SCALE_H
#define SUPPORT_SCALE_H

#include "support/picture.h"

static inline void scale(clkiln_queue *on, clkiln_mat *from, double factor, clkiln_mat **to, clkiln_error **error)
{
    clkiln_map(on,
               CLKILN_MAP(.code = "x * k",
                          CLKILN_OPERANDS(CLKILN_IN("x", from), CLKILN_SCALAR("k", factor), CLKILN_OUT("y", to, 0))),
               error);
}

static inline picture scaled(const picture *p, double factor)
{
    picture result = blank_picture(p->rows, p->cols, p->channels, p->depth);
    EACH_VALUE(p)
        expect_value(&result, row, col, c, AT(p, row, col, c) * factor, 0);
    return result;
}

#endif
