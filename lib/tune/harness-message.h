/* Sending a harness's description to a worker process, with the pixels of its arguments. */
#ifndef KILN_TUNE_HARNESS_MESSAGE_H
#define KILN_TUNE_HARNESS_MESSAGE_H

#include "base/wire.h"

#include <clkiln/tune.h>

/* Both ends are the same version of clkiln, so a struct without pointers is sent as its bytes. */
#define KILN_PUT_STRUCT(out, value) kiln_put_text(out, (kiln_bytes){(const char *)(value), sizeof *(value)})
#define KILN_GET_STRUCT(in, value) kiln_get_struct(in, value, sizeof *(value))
void kiln_get_struct(kiln_reader *in, void *value, size_t size);

/* Appends the arguments, with all of their contents that a kernel may read, and which of them is .over. In this file,
 * error must not be NULL. */
void kiln_put_args(kiln_buffer *out, clkiln_queue *queue, const clkiln_rig_desc *desc, clkiln_error **error);
/* Appends all of desc but the source, the kernel's name and the callback. */
void kiln_put_harness(kiln_buffer *out, clkiln_context *context, const clkiln_rig_desc *desc, clkiln_error **error);

/* What a received harness borrows. It is kept until the worker process ends. */
typedef struct kiln_harness_message {
    kiln_buffer bytes; /* an error, or else what kiln_put_harness wrote */
    clkiln_arg *args;
    kiln_buffer *copies; /* of the bytes that each argument points to, since those in a message are not aligned */
    const void **expected;
} kiln_harness_message;

/* Makes the sender's harness in a worker. desc has what was left out; its callback is used if the sender had one. */
clkiln_rig *kiln_get_harness(kiln_harness_message *message, clkiln_context *context, clkiln_rig_desc desc,
                             clkiln_error **error);

#endif
