/* A formula's operands, as the names that lib/codegen takes. */
#ifndef KILN_GRAPH_BINDINGS_H
#define KILN_GRAPH_BINDINGS_H

#include "codegen/translate.h"
#include "graph/graph.h"

/* No device holds so many pixels. */
#define KILN_MAX_SUMMANDS 0x1p40

/* What a translation may assume besides the formula's types. It is coarse, so that one program serves many calls. */
typedef struct kiln_assumptions {
    kiln_interval locations[2]; /* col and row */
    kiln_interval window[2];
    double summand_count;
    bool has_window, interpolates;
    struct {
        kiln_interval values;
        size_t length;
        bool is_integral, exceeds_float;
    } terms[KILN_MAX_TERMS];
} kiln_assumptions;

/* With by_value it takes the very values of the scalars that are integers. Returns the bytes that count. */
size_t kiln_assume(const kiln_call *call, const kiln_node *node, bool by_value, kiln_assumptions *assumed);

typedef struct kiln_bindings {
    /* A code has col, row, channel and the terms. A result has channel, count and three names for each total. */
    kiln_binding items[3 + KILN_MAX_TERMS + 3 * CLKILN_MAX_TOTALS];
    size_t count;
    kiln_binding *of_term[KILN_MAX_TERMS]; /* or NULL */
    char length_codes[KILN_MAX_TERMS][48];
    kiln_buffer names;
} kiln_bindings;

/* Each takes zeroed bindings, whose names the caller frees. */
void kiln_bind_code(const kiln_call *call, const kiln_formula *f, const kiln_assumptions *assumed, kiln_bindings *to);
void kiln_bind_results(const kiln_call *call, const kiln_formula *f, kiln_bindings *to);
void kiln_bind_combiner(const kiln_term *total, kiln_bindings *to);

/* The type of a variable of that depth. */
static inline kiln_scalar kiln_scalar_for(clkiln_depth depth)
{
    return depth == CLKILN_F16 ? KILN_FLOAT : (kiln_scalar)depth;
}

#endif
