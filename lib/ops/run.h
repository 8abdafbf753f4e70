/* What the generated C functions of the primitives call. */
#ifndef KILN_OPS_RUN_H
#define KILN_OPS_RUN_H

#include <clkiln/op.h>

/* clkiln_op_run by name. *row starts as NULL, and remembers the primitive. */
clkiln_status kiln_op_call(_Atomic(const clkiln_op *) *row, const char *name, clkiln_queue *queue,
                           const clkiln_op_desc *desc, clkiln_error **error);

/* The same for a descriptor with one output, and a second output that is wanted unless `second` is NULL. */
static inline clkiln_status kiln_op_call_with_second(_Atomic(const clkiln_op *) *row, const char *name,
                                                     clkiln_queue *queue, const clkiln_op_desc *desc,
                                                     clkiln_mat **second, clkiln_error **error)
{
    if (!desc->outputs || !second)
        return kiln_op_call(row, name, queue, desc, error);
    clkiln_mat *both[] = {*desc->outputs, *second};
    clkiln_op_desc with_both = *desc;
    with_both.outputs = both;
    with_both.output_count = 2;
    clkiln_status status = kiln_op_call(row, name, queue, &with_both, error);
    *desc->outputs = both[0];
    *second = both[1];
    return status;
}

#endif
