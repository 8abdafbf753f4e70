/* The winners of one kernel in a context's caches. */
#ifndef KILN_TUNE_WINNERS_H
#define KILN_TUNE_WINNERS_H

#include "base/hash.h"
#include "tune/winner-file.h"

typedef struct kiln_winners {
    clkiln_context *context;
    kiln_hash key;
    char name[64]; /* of the file */
    /* The library's own kernels are right on every shape in every variant, so one winner serves a whole size class. */
    bool is_builtin;
    kiln_buffer file; /* that the last winner found borrows from; the caller frees it */
} kiln_winners;

/* It has nothing to free until a winner is looked for. */
kiln_winners kiln_winners_of(clkiln_context *context, const char *kernel, clkiln_program_source *source,
                             const char *options, clkiln_error **error);
kiln_winners kiln_winners_of_rig(clkiln_context *context, const clkiln_rig_desc *rig, clkiln_error **error);

/* The winner that serves a shape. global is the grid that the caller asks for, or NULL. */
bool kiln_winners_find(kiln_winners *winners, const kiln_launch_shape *shape, const size_t global[3],
                       kiln_winner *found, clkiln_error **error);
/* The one that a new winner has to beat. */
bool kiln_winners_find_rival(kiln_winners *winners, const kiln_winner *winner, kiln_winner *found,
                             clkiln_error **error);

/* Fails unless any winner of this rig could be stored. error must not be NULL. */
clkiln_status kiln_winners_check_storable(clkiln_context *context, const clkiln_rig_desc *rig, clkiln_error **error);
/* Stores a winner ahead of its rival, which stays for the shapes that only it serves unless it has gone wrong. Other
 * lines of the same variant lose the kinds of shape in failed. The caller holds the claim on the key. */
clkiln_status kiln_winners_store(kiln_winners *winners, const kiln_winner *winner, unsigned failed, bool rival_is_wrong,
                                 clkiln_error **error);

/* Adds a winner to the recording, if the context records. */
void kiln_winners_record(const kiln_winners *winners, const kiln_winner *winner);

#endif
