/* A step of a manifest that calls a skeleton. Its keys are the fields of that skeleton's descriptor. */
#ifndef KILN_PRECOMPILE_FORMULA_H
#define KILN_PRECOMPILE_FORMULA_H

#include "precompile/replay.h"

/* The keys that a call on the skeleton with this name may have, or NULL if there is no such skeleton. */
const char *kiln_formula_keys(const char *name);
void kiln_replay_formula(kiln_replay *r, const kiln_location *at, json_t *step);

#endif
