/* What OpenCL C has built in: its constants and functions. */
#ifndef KILN_CODEGEN_BUILTINS_H
#define KILN_CODEGEN_BUILTINS_H

#include "codegen/translator.h"

/* How a function treats arguments that are numbers. */
typedef enum kiln_builtin_kind {
    KILN_BUILTIN_FLOAT,       /* takes and gives floats of one type */
    KILN_BUILTIN_ROUNDING,    /* the same, and gives an integer's value next to its argument */
    KILN_BUILTIN_MEASURE,     /* the same, and gives a number for vectors too */
    KILN_BUILTIN_TEST,        /* takes floats, and gives an int */
    KILN_BUILTIN_SINGLE,      /* exists for floats alone, not for doubles */
    KILN_BUILTIN_EXPONENT,    /* takes a float and an int */
    KILN_BUILTIN_TWO_RESULTS, /* takes floats, and last a pointer */
    KILN_BUILTIN_ABS,         /* these four take integers or floats */
    KILN_BUILTIN_MIN,
    KILN_BUILTIN_MAX,
    KILN_BUILTIN_CLAMP,
    KILN_BUILTIN_SELECT,
    KILN_BUILTIN_OPERATORS, /* it is a way to write - or *, and then + */
    KILN_BUILTIN_BITS,      /* its result depends on the width of its integers */
    KILN_BUILTIN_CONVERT,
    KILN_BUILTIN_REINTERPRET,
} kiln_builtin_kind;

typedef struct kiln_builtin {
    kiln_builtin_kind kind;
    uint8_t argument_count;
    bool gives_float; /* for integers too */
    const char *names;
} kiln_builtin;

typedef struct kiln_constant {
    const char *name;
    kiln_scalar type;
    kiln_interval values;
} kiln_constant;

/* These give NULL or false for any other name. */
const kiln_builtin *kiln_find_builtin(kiln_bytes name);
const kiln_constant *kiln_find_constant(kiln_bytes name);
/* The T of convert_T_sat_rte or as_T. */
bool kiln_find_converted_type(kiln_bytes name, kiln_c_type *type);

#endif
