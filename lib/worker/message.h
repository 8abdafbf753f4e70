/* Values in the messages between an owner and its workers, beyond the numbers and texts of base/wire.h. What is read
 * points into the message. Both ends are the same version of clkiln, so a plain struct can be sent as a text. */
#ifndef KILN_WORKER_MESSAGE_H
#define KILN_WORKER_MESSAGE_H

#include "base/wire.h"

#include <clkiln/source.h>

/* A C string, which may be NULL. */
void kiln_put_string(kiln_buffer *out, const char *text);
const char *kiln_get_string(kiln_reader *reader);

/* An error, which may be NULL. */
void kiln_put_error(kiln_buffer *out, const clkiln_error *error);
void kiln_get_error(kiln_reader *reader, clkiln_error **error);

/* A source with the texts that it holds. The receiver reads included files from the disk, as the sender would. */
void kiln_put_source(kiln_buffer *out, clkiln_program_source *source);
clkiln_program_source *kiln_get_source(kiln_reader *reader, clkiln_error **error);

#endif
