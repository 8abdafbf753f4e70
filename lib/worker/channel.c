#include "worker/channel.h"

#include <errno.h>
#include <sys/socket.h>

static bool send_all(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(socket, (char *)bytes + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool kiln_channel_send(int socket, kiln_message_kind kind, kiln_bytes body)
{
    const uint64_t head[] = {kind, body.size};
    return send_all(socket, head, sizeof head) && send_all(socket, body.data, body.size);
}

bool kiln_channel_receive(int socket, kiln_message_kind *kind, kiln_buffer *body)
{
    uint64_t head[2];
    if (!receive_all(socket, head, sizeof head))
        return false;
    if (kind)
        *kind = (kiln_message_kind)head[0];
    void *room = kiln_buffer_extend(body, (size_t)head[1]);
    return !body->failed && receive_all(socket, room, (size_t)head[1]);
}
