/* Matrices between files and the device, and results that are a few numbers. */
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include "cli/io/array.h"

clkiln_mat *cli_mat_send(clkiln_context *context, const cli_array *array, clkiln_error **error);
/* Reads a file into *mat and returns true, if that has the file's shape and type. Otherwise it replaces *mat, which may
 * be NULL, by a new matrix. Unless like is NULL, it receives the file's shape, without the pixels. */
bool cli_mat_reload(clkiln_queue *queue, const char *path, clkiln_mat **mat, cli_array *like, clkiln_error **error);
/* Reads a mask, in which any value but 0 counts. Returns NULL for no path. */
clkiln_mat *cli_mask_load(clkiln_context *context, const char *path, clkiln_error **error);

/* Writes each matrix to its path, or after any failure none. One of like's size has NumPy's axes as like had them. */
void cli_mats_save(clkiln_queue *queue, clkiln_mat *const *mats, const char *const *paths, size_t count,
                   const cli_array *like, clkiln_error **error);

/* A line for each row, with its label first, or a JSON object. Without labels, the rows alone, or a JSON array. */
void cli_numbers_print(clkiln_queue *queue, clkiln_mat *numbers, const char *const *labels, bool as_json,
                       clkiln_error **error);

#endif
