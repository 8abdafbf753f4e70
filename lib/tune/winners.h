/* The winners of one kernel in a context's caches. */
#ifndef KILN_TUNE_WINNERS_H
#define KILN_TUNE_WINNERS_H

#include "base/hash.h"
#include "tune/winner-file.h"

typedef struct kiln_winners {
    clkiln_context *context;
    kiln_hash key;
    char name[64];
    /* The library's own kernels are right on every shape in every variant, so one winner serves a whole size class. */
    bool is_builtin;
    kiln_buffer file; /* that the last winner found borrows from */
} kiln_winners;

/* Free it either way. */
clkiln_status kiln_winners_init(kiln_winners *winners, clkiln_context *context, const char *kernel,
                                clkiln_program_source *source, const char *options, clkiln_error **error);
void kiln_winners_free(kiln_winners *winners);

/* The winner that serves a shape. global is the grid that the caller asks for, or NULL. */
bool kiln_winners_find(kiln_winners *winners, const kiln_launch_shape *shape, const size_t global[3],
                       kiln_winner *found, clkiln_error **error);
/* The one that a new winner has to beat. */
bool kiln_winners_find_rival(kiln_winners *winners, const kiln_winner *winner, kiln_winner *found,
                             clkiln_error **error);

/* Fails unless a winner could be stored. */
clkiln_status kiln_winners_check_storable(kiln_winners *winners, clkiln_error **error);
/* Stores a winner ahead of its rival, which stays for the shapes that only it serves unless it has gone wrong. Other
 * lines of the same variant lose the kinds of shape in failed. The caller holds the claim on the key. */
clkiln_status kiln_winners_store(kiln_winners *winners, const kiln_winner *winner, unsigned failed, bool rival_is_wrong,
                                 clkiln_error **error);

/* Adds a winner to the recording, if the context records. */
void kiln_winners_record(const kiln_winners *winners, const kiln_winner *winner);

#endif
