/* Finds a kernel's guard by abstract interpretation. It walks the syntax tree as one work-item that stands for all of
 * them: it takes both arms of each branch, repeats a loop until no variable changes, and follows each call. At each
 * access to global memory it notes which comparisons a work-item must have passed to get there.
 *
 * The source is known to compile, so nothing is checked. The walk gives up on anything that it cannot follow. */
#ifndef KILN_KERNEL_GUARD_WALK_H
#define KILN_KERNEL_GUARD_WALK_H

#include "kernel/guard-value.h"
#include "program/signature.h"

/* If these preprocessed tokens define the kernel, narrows the guard by that definition and sets *found. Returns false
 * if memory runs out. */
bool kiln_guard_walk(kiln_token *tokens, const kiln_signature *signature, kiln_guard *guard, bool *found);

#endif
