/* The socket between an owner and a worker. A message is two 64-bit numbers, its kind and its size, and then its body.
 * A peer that has gone makes these calls return false, and raises no SIGPIPE. */
#ifndef KILN_WORKER_CHANNEL_H
#define KILN_WORKER_CHANNEL_H

#include "base/buffer.h"

typedef enum kiln_message_kind {
    /* From the worker. The first keeps its number in every version. */
    KILN_MESSAGE_HELLO, /* its version of clkiln */
    KILN_MESSAGE_DEVICE_IS_OPEN,
    KILN_MESSAGE_WARNING,
    KILN_MESSAGE_QUESTION,
    KILN_MESSAGE_REPLY,      /* an error or none, and then what the service wrote */
    KILN_MESSAGE_LAST_REPLY, /* the same, from a worker that asks to be replaced */
    /* From the owner: the setup, then requests and answers. */
    KILN_MESSAGE_FROM_OWNER,
} kiln_message_kind;

bool kiln_channel_send(int socket, kiln_message_kind kind, kiln_bytes body);
/* Appends the body. kind may be NULL. */
bool kiln_channel_receive(int socket, kiln_message_kind *kind, kiln_buffer *body);

#endif
