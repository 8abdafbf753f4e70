/* What a translation is given, and what it gives back. */
#ifndef KILN_CODEGEN_BINDING_H
#define KILN_CODEGEN_BINDING_H

#include "codegen/interval.h"

typedef enum kiln_binding_kind {
    KILN_BINDING_VALUE,  /* the code reads it */
    KILN_BINDING_TARGET, /* the code assigns it, and the caller makes that saturate */
    KILN_BINDING_SOURCE, /* the code calls it with a position */
} kiln_binding_kind;

/* A name that the skeleton gives to the code. */
typedef struct kiln_binding {
    const char *name;
    kiln_binding_kind kind;
    kiln_scalar type; /* in OpenCL C, of one value */
    kiln_interval values;
    /* Of an array, or a source's channels if a call names one; else 0. With length_code, which then gives the length
     * at run time, this is only a lower bound. */
    size_t length;
    const char *length_code;
    size_t axes; /* a source's: how many coordinates a call gives */
    kiln_interval window[2];
    bool has_window;
    bool is_untyped;  /* a scalar that is a float or a double as its neighbours need */
    bool is_integral; /* and whose values are known to be integers */
    /* It has no type of the caller's, and is an integer only so that it stays exact beside 64-bit ones. Like the float
     * that it would be otherwise, it makes a division keep its fraction. */
    bool stands_for_float;
    bool is_int128; /* its variable is a KILN_INT128, and `type` is long */

    /* The translation fills these in. */
    bool needs_double;      /* an untyped scalar is used as a double, or a target is given one */
    bool is_given_floats;   /* a target */
    kiln_interval assigned; /* to a target, before it saturates */
} kiln_binding;

/* What all the codes of one formula share. */
typedef struct kiln_prelude {
    const char *text; /* the options' macros and the header, with its includes inlined */
    bool has_doubles;
    bool has_float_literals; /* -cl-single-precision-constant */
    bool has_wide_operands;  /* a float cannot hold the values of every operand */
    bool has_wide_inputs;    /* nor those of every input */
    bool has_large_integers; /* an integer that a float cannot hold must become a double */
    bool has_window;
    kiln_interval window[2]; /* for EACH_DX and EACH_DY */
} kiln_prelude;

typedef struct kiln_code {
    const char *name; /* in messages */
    const char *text;
    kiln_binding *bindings;
    size_t binding_count;
    /* The text is one expression, and the translation is one too, for a value of this type. */
    kiln_scalar expression_type;

    /* The translation fills these in. Its lines are those of the text. */
    char *translated;   /* for the caller to free */
    bool uses_helpers;  /* from kernels/skeletons/exact.clh */
    bool leaves_window; /* an offset could not be shown to lie in the window */
} kiln_code;

enum {
    KILN_MAX_FORMULA_CHAIN = 4000, /* operators that each take the result of the one before */
    KILN_MAX_FORMULA_VARIABLES = 4000,
};

#endif
