/* A formula's header and options as a scope of their own, so that several formulas can share a program; and what the
 * formula's code does, as far as that bears on fusing it.
 *
 * OpenCL C has one name space. A scope gives each name that its header declares a prefix, by means of a macro, and
 * removes all of its macros at its end. */
#ifndef KILN_CODEGEN_SCOPE_H
#define KILN_CODEGEN_SCOPE_H

#include "codegen/formula.h"

/* Every scope may rely on these, and has their text left out of its own. */
#define KILN_SHARED_HEADERS                    \
    "#include <clkiln/skeletons/common.clh>\n" \
    "#include <clkiln/skeletons/rank.clh>\n"   \
    "#include <clkiln/math.clh>\n"

typedef struct kiln_scope {
    kiln_buffer text;   /* the options' macros and then the header, with its includes inlined */
    kiln_buffer flags;  /* the other options, but for the one that rounds_exactly stands for */
    kiln_buffer names;  /* that the header declares; each word in these lists has a space after it */
    kiln_buffer macros; /* that the text defines */
    kiln_buffer active; /* those that may be defined at its end */
    kiln_buffer tested; /* the macros that it asks about, and so may have found defined already */
    uint64_t hash;
    const char *obstacle; /* a clause that says why the formula cannot share a program, or NULL */
    bool rounds_exactly;  /* it is built with -cl-fp32-correctly-rounded-divide-sqrt */

    /* These are about the code and the functions that it calls. */
    bool divides;       /* or takes a square root, so that rounds_exactly may change its result */
    bool has_loops;     /* whose length may depend on the pixels */
    bool calls_library; /* a function that keeps a CPU from vectorising */
    size_t operations;  /* a rough count */
} kiln_scope;

/* Takes a scope that has its text, and fills in the rest from that, the driver's flags and the formula's codes.
 * `macros` defines what the skeleton does for the header. */
clkiln_status kiln_scope_read(kiln_scope *scope, const char *flags, const char *macros, const kiln_formula *formula,
                              clkiln_error **error);
void kiln_scope_free(kiln_scope *scope);

/* The number tells the scope from the others in its program. */
void kiln_write_scope_opening(const kiln_scope *scope, int number, kiln_buffer *out);
void kiln_write_scope_closing(const kiln_scope *scope, int number, kiln_buffer *out);

#endif
