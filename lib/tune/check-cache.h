/* The shape checks that have been passed, so that a repeated sweep need not run them again. They are kept in the file
 * KEY.checked of docs/tuning.md. Trouble with that file only costs time, so it is not reported. */
#ifndef KILN_TUNE_CHECK_CACHE_H
#define KILN_TUNE_CHECK_CACHE_H

#include "tune/shape-check.h"
#include "tune/winners.h"

/* As kiln_check_shape_kind, but it runs nothing if exactly this check has been passed before. */
void kiln_check_shape_kind_cached(const kiln_winners *winners, const kiln_shape_check *check, clkiln_shape_kind kind,
                                  kiln_buffer *message, clkiln_error **error);

#endif
