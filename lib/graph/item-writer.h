/* Writing a call or a graph as an item of a manifest: its values, and the names and declarations of its matrices.
 * docs/precompiling.md describes the format. After an error, what these functions make is not used. */
#ifndef KILN_GRAPH_ITEM_WRITER_H
#define KILN_GRAPH_ITEM_WRITER_H

#include "base/json.h"
#include "graph/step.h"

/* Starts zeroed. */
typedef struct kiln_item_writer {
    bool is_outline;         /* numbers and sizes are made coarse, so that similar calls are written alike */
    const kiln_steps *steps; /* NULL, or those whose swaps apply to the matrices */
    kiln_buffer mats;        /* those that have been named */
    clkiln_error *error;
} kiln_item_writer;

/* These two take over the value. A NULL one means that memory ran out. */
void kiln_write_key(kiln_item_writer *w, json_t *object, const char *key, json_t *value);
void kiln_write_item(kiln_item_writer *w, json_t *list, json_t *value);

/* Fails unless the text is UTF-8. The key is for the message. */
json_t *kiln_exact_text(kiln_item_writer *w, const char *key, const char *text);

/* These leave the key out for NULL, 0 and false. */
void kiln_write_text(kiln_item_writer *w, json_t *object, const char *key, const char *text);
void kiln_write_size(kiln_item_writer *w, json_t *object, const char *key, size_t size);
void kiln_write_flag(kiln_item_writer *w, json_t *object, const char *key, bool flag);
void kiln_write_word(kiln_item_writer *w, json_t *object, const char *key, const char *const *words, size_t value);
/* A clkiln_type or a clkiln_depth. */
void kiln_write_type(kiln_item_writer *w, json_t *object, const char *key, uint32_t type);
/* In an outline only their count is written, unless they are sizes. */
void kiln_write_numbers(kiln_item_writer *w, json_t *object, const char *key, clkiln_arg vector, bool are_sizes);
void kiln_write_matrices(kiln_item_writer *w, json_t *object, const char *key, clkiln_mat *const *mats, size_t count);

/* A matrix's name, or a list of names for several. */
json_t *kiln_name_matrices(kiln_item_writer *w, clkiln_mat *const *mats, size_t count);
/* Says that a step made this matrix, which is given with the swaps applied. */
void kiln_note_made(kiln_item_writer *w, const clkiln_mat *mat);
/* After the last step: fills the item's "matrices" and adds its "keep", and frees the names. */
void kiln_declare_matrices(kiln_item_writer *w, json_t *item);

#endif
