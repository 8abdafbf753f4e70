/* Picks the work type of each expression from its values, and rewrites the code to compute in it. lower.c has the
 * operators and statements, and lower-calls.c the functions. */
#ifndef KILN_CODEGEN_LOWER_H
#define KILN_CODEGEN_LOWER_H

#include "codegen/rewrite.h"

/* What the user of a value needs of it. */
typedef struct kiln_demand {
    int low_bits;      /* of an integer, only so many: 32 or 64. 0 is all */
    bool takes_double; /* an untyped scalar must have a double's precision */
    bool may_round;    /* it is about to become a float or to saturate, so a large product can be a double's */
    bool saturates;    /* to an integer of at most 64 bits, so a product beyond 128 bits need only stay large */
} kiln_demand;

#define KILN_EXACT ((kiln_demand){0})

void kiln_lower_statement(kiln_translator *t, kiln_ast *node);
/* For a value that saturates to this type. */
void kiln_lower_result(kiln_translator *t, kiln_ast *node, kiln_scalar type);

/* The rest is for those two files. */
void kiln_lower(kiln_translator *t, kiln_ast *node, kiln_demand demand);
void kiln_lower_condition(kiln_translator *t, kiln_ast *node);
/* For a value that C goes on to convert to this type, which may be unknown. */
void kiln_lower_as(kiln_translator *t, kiln_ast *node, kiln_c_type type);
/* Converts numbers to one float type, and returns it. */
kiln_work_type kiln_lower_floats(kiln_translator *t, kiln_ast *const *nodes, size_t count, kiln_demand demand);
/* Converts integers to one type that holds them and these values too, and returns it. */
kiln_work_type kiln_lower_integers(kiln_translator *t, kiln_ast *const *nodes, size_t count, kiln_interval values,
                                   const kiln_token *where);
void kiln_lower_index(kiln_translator *t, kiln_ast *index, const kiln_binding *of);
void kiln_lower_call(kiln_translator *t, kiln_ast *node, kiln_demand demand);

#endif
