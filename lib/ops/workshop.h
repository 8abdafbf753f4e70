/* What a context keeps for its skeletons: the kernels' texts, and a plan for each kind of launch that it has seen. */
#ifndef KILN_OPS_WORKSHOP_H
#define KILN_OPS_WORKSHOP_H

#include "base/api.h"
#include "base/table.h"
#include "ops/run.h"

/* Immutable. It holds no kernel, which would keep the context alive; one comes from memory at next to no cost. */
typedef struct kiln_plan {
    UT_hash_handle hh;
    XXH128_hash_t key;
    kiln_refs refs;
    clkiln_program_source *source;
    char *options;
    size_t per_group[3], local[3];
    void *more; /* instead of all that, for the FFT */
    void (*free_more)(void *more);
} kiln_plan;

/* Fills the run's workshop, and what it knows of the device. */
bool kiln_workshop_open(kiln_run *run);

/* A source of these pieces that can include the kernels' files, or the user's edited copies of them. */
clkiln_program_source *kiln_workshop_source(kiln_run *run, const clkiln_text *pieces, size_t count);

/* A reference, or NULL. */
kiln_plan *kiln_workshop_find(kiln_workshop *workshop, XXH128_hash_t key);
void kiln_workshop_add(kiln_workshop *workshop, kiln_plan *plan);
void kiln_workshop_forget(kiln_workshop *workshop);
void kiln_plan_unref(kiln_plan *plan);

#endif
