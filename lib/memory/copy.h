#ifndef KILN_MEMORY_COPY_H
#define KILN_MEMORY_COPY_H

#include <clkiln/mat.h>

clkiln_status kiln_copy_check(const clkiln_queue *queue, const clkiln_mat *from, const clkiln_mat *to,
                              clkiln_error **error);
/* Whether clkiln_mat_copy has to go by way of another matrix. */
bool kiln_copy_needs_temporary(const clkiln_mat *from, const clkiln_mat *to);

#endif
