/* How stored formats encode numbers and texts.
 *
 *   number = 8 bytes, least significant first
 *   text   = number, that many bytes, NUL
 */
#ifndef KILN_BASE_WIRE_H
#define KILN_BASE_WIRE_H

#include "base/buffer.h"

void kiln_put_number(kiln_buffer *out, uint64_t number);
void kiln_put_text(kiln_buffer *out, kiln_bytes text);

/* Reading past the end sets `failed`, and from then on reads give 0 and "". */
typedef struct kiln_reader {
    kiln_bytes rest;
    bool failed;
} kiln_reader;

uint64_t kiln_get_number(kiln_reader *reader);
/* Points into what is being read, and has a NUL after it. */
kiln_bytes kiln_get_text(kiln_reader *reader);

#endif
