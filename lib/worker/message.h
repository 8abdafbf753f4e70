/* Values in the messages between an owner and its workers, beyond the numbers and texts of base/wire.h. What is read
 * points into the message. Both ends are the same version of clkiln, so a struct can be sent as its bytes. */
#ifndef KILN_WORKER_MESSAGE_H
#define KILN_WORKER_MESSAGE_H

#include "base/wire.h"

#include <clkiln/source.h>

/* Fails if the reader has. */
clkiln_status kiln_check_message(const kiln_reader *reader, clkiln_error **error);

/* A C string, which may be NULL. */
void kiln_put_string(kiln_buffer *out, const char *text);
const char *kiln_get_string(kiln_reader *reader);

/* A struct's size, and where its C strings are. Its other pointers mean nothing to the receiver. */
typedef struct kiln_struct_form {
    size_t size, text_count, texts[5];
} kiln_struct_form;
#define KILN_STRUCT_FORM(type, ...)                                     \
    {                                                                   \
        sizeof(type), sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t), \
        {                                                               \
            __VA_ARGS__                                                 \
        }                                                               \
    }

void kiln_put_fields(kiln_buffer *out, const void *value, const kiln_struct_form *form);
/* If the reader fails, the strings are empty. */
void kiln_get_fields(kiln_reader *reader, void *value, const kiln_struct_form *form);

/* An error, which may be NULL. */
void kiln_put_error(kiln_buffer *out, const clkiln_error *error);
void kiln_get_error(kiln_reader *reader, clkiln_error **error);

/* A source with the texts that it holds. The receiver reads included files from the disk, as the sender would. */
void kiln_put_source(kiln_buffer *out, clkiln_program_source *source);
clkiln_program_source *kiln_get_source(kiln_reader *reader, clkiln_error **error);

#endif
