/* The text of a .tuned file, in the formats of docs/tuning.md. */
#ifndef KILN_TUNE_WINNER_FILE_H
#define KILN_TUNE_WINNER_FILE_H

#include "base/buffer.h"
#include "tune/shape.h"

#define KILN_WINNERS_SUFFIX ".tuned"
#define KILN_WINNERS_HEAD "clkiln tuned 2\n"

/* Up to .options, it is the numbers of its line in their order. */
typedef struct kiln_winner {
    size_t passed; /* a bit for each clkiln_shape_kind */
    size_t per_item[3], local[3], global[3];
    kiln_launch_shape swept;
    kiln_bytes options; /* those that the axes add; borrowed */
} kiln_winner;

typedef struct kiln_winner_reader {
    int format; /* 0 if the file is truncated, or of an unknown format */
    kiln_bytes rest;
    bool is_damaged;
} kiln_winner_reader;

kiln_winner_reader kiln_winners_open(const kiln_buffer *file);
/* The next line that can be read. */
bool kiln_winners_next(kiln_winner_reader *reader, kiln_winner *winner);
/* Fails for a file that a newer version wrote, which must not be replaced. */
clkiln_status kiln_winners_check_format(const kiln_buffer *file, clkiln_error **error);
void kiln_winner_write(kiln_buffer *file, const kiln_winner *winner);

/* Fails if the format has no room for the variants or the arguments of a sweep. */
clkiln_status kiln_check_line_fits(const clkiln_rig_desc *harness, clkiln_error **error);
/* Fills all but the shape. */
void kiln_winner_of_variant(const clkiln_variant *variant, kiln_winner *winner);

/* Equal for winners with the same options and grid, and never 0. */
uint64_t kiln_winner_id(const kiln_winner *winner);

/* Whether a winner serves the shape that an older one was swept on, and has passed every kind that it has. */
bool kiln_winner_covers(const kiln_winner *winner, const kiln_winner *older);

#endif
