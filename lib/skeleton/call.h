/* One call on a skeleton or a primitive, while its work is being described: what is known of the device, the error,
 * and the memory and matrices that last until the call ends. It has no queue, so nothing here can launch anything.
 *
 * After an error every function that takes a call does nothing, so a sequence of steps needs no checks between them. */
#ifndef KILN_SKELETON_CALL_H
#define KILN_SKELETON_CALL_H

#include "base/arena.h"
#include "base/buffer.h"

#include <clkiln/skeleton.h>

typedef struct kiln_call {
    const char *title; /* starts each error message */
    clkiln_context *context;
    bool is_gpu, has_doubles;
    bool has_temporaries;
    uint64_t recording; /* the serial of the recorder that takes this call, whose new outputs are intermediates; or 0 */
    /* When a recorded call is made again: an output that is NULL in one of these slots is the matrix beside it. */
    struct {
        clkiln_mat **slots, **mats;
        size_t count;
    } replay;
    clkiln_error *error;
    kiln_arena arena;
    struct kiln_held *held;
    struct kiln_command *commands; /* those that no node has taken yet; see command.h */
} kiln_call;

void kiln_call_raise(kiln_call *call, clkiln_status status, const char *format, ...) KILN_PRINTF(3, 4);
#define KILN_REFUSE(call, ...) (kiln_call_raise(call, CLKILN_ERROR_INVALID, __VA_ARGS__), false)

/* Whether the call is a step of a recorded graph, and so may be fused with others. */
static inline bool kiln_call_is_recorded(const kiln_call *call)
{
    return call->recording || call->replay.count;
}

/* Refuses F64 on a device without doubles. */
void kiln_require_depth(kiln_call *call, const char *name, clkiln_depth depth);
uint64_t kiln_call_property(const kiln_call *call, clkiln_property property);

/* What these return lasts until the call ends. The copy of NULL is NULL. */
static inline void *kiln_call_allocate(kiln_call *call, size_t size)
{
    void *memory = call->error ? NULL : kiln_arena_allocate(&call->arena, size);
    if (!memory)
        kiln_raise_memory(&call->error);
    return memory;
}

static inline void *kiln_call_copy(kiln_call *call, const void *bytes, size_t size)
{
    void *copy = bytes ? kiln_call_allocate(call, size) : NULL;
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static inline const char *kiln_call_copy_text(kiln_call *call, const char *text)
{
    return text ? kiln_call_copy(call, text, strlen(text) + 1) : NULL;
}

/* Takes over a reference to an object, which may be NULL. `release` is called on it when the call ends. */
void *kiln_call_hold(kiln_call *call, void *object, void (*release)(void *object));
/* Frees all that the call has. After an error, it also releases the outputs that it made, and sets them to NULL. */
void kiln_call_release(kiln_call *call);

/* The size and type of a matrix, tightly packed. */
clkiln_mat_desc kiln_shape_of(const clkiln_mat *mat);
bool kiln_slices_are_adjacent(const clkiln_mat *mat);
bool kiln_is_packed(const clkiln_mat *mat);

typedef struct kiln_shape_text {
    char text[96];
} kiln_shape_text;

/* Such as "480x640 u8c3". */
kiln_shape_text kiln_shape_text_of(const clkiln_mat_desc *shape);
#define KILN_SHAPE(shape) kiln_shape_text_of(shape).text

/* Refuses a matrix that is NULL, or not of this size and type. */
bool kiln_expect_shape(kiln_call *call, const char *name, const clkiln_mat *mat, const clkiln_mat_desc *shape);
/* Does the same for an output, but makes one that is NULL. The slot must last until the call ends. */
clkiln_mat *kiln_make_output(kiln_call *call, const char *name, clkiln_mat **slot, const clkiln_mat_desc *shape);
/* Whether kiln_make_output has made the matrix in this slot. */
bool kiln_call_has_made(const kiln_call *call, clkiln_mat *const *slot);

/* These matrices last until the call ends. A temporary has device memory only from its first use to its last. */
clkiln_mat *kiln_call_keep(kiln_call *call, clkiln_mat *mat);
clkiln_mat *kiln_view(kiln_call *call, clkiln_mat *mat, size_t x, size_t y, size_t cols, size_t rows);
clkiln_mat *kiln_temporary_of(kiln_call *call, const clkiln_mat_desc *shape);
clkiln_mat *kiln_temporary(kiln_call *call, size_t rows, size_t cols, clkiln_type type);

#endif
