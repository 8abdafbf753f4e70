/* Sending a harness's arguments to a worker process, with their pixels. In this file, error must not be NULL. */
#ifndef KILN_TUNE_HARNESS_MESSAGE_H
#define KILN_TUNE_HARNESS_MESSAGE_H

#include "base/arena.h"
#include "base/wire.h"

#include <clkiln/tune.h>

/* Both ends are the same version of clkiln, so a struct without pointers is sent as its bytes. If what is read has
 * another size, the reader fails and the value stays as it was. */
#define KILN_PUT_STRUCT(out, value) kiln_put_text(out, (kiln_bytes){(const char *)(value), sizeof *(value)})
#define KILN_GET_STRUCT(in, value) kiln_get_struct(in, value, sizeof *(value))
void kiln_get_struct(kiln_reader *in, void *value, size_t size);

/* Appends the arguments, with all of their contents that a kernel may read, and which of them is .over. */
void kiln_put_args(kiln_buffer *out, clkiln_queue *queue, const clkiln_rig_desc *desc, clkiln_error **error);

/* Appends the arguments, their shape and the expected pixels. */
void kiln_put_harness(kiln_buffer *out, clkiln_context *context, const clkiln_rig_desc *desc, clkiln_error **error);
/* Makes the sender's harness from those and the rest of its descriptor. The harness borrows from the arena. */
clkiln_rig *kiln_get_harness(kiln_reader *in, clkiln_context *context, clkiln_rig_desc desc, kiln_arena *arena,
                             clkiln_error **error);

#endif
