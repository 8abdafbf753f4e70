/* Defining an OpenCL function that passes its call on to a dispatch table. */
#ifndef KILN_LAYER_FORWARD_H
#define KILN_LAYER_FORWARD_H

#include <CL/cl_icd.h>
#include <stddef.h>
#include <stdint.h>

/* OpenCL's parameters and results are all integers or pointers, and no function takes more than 14 words. Linux's
 * calling conventions let a function ignore those that it does not have, so one prototype serves for all. */
#define KILN_WORDS(word) \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n
typedef uintptr_t (*kiln_cl_function)(KILN_WORDS(uintptr_t));

#define KILN_DISPATCH_COUNT (sizeof(cl_icd_dispatch) / sizeof(kiln_cl_function))
#define KILN_DISPATCH_INDEX(name) (offsetof(cl_icd_dispatch, name) / sizeof(kiln_cl_function))

typedef union kiln_dispatch_table {
    cl_icd_dispatch named;
    kiln_cl_function entries[KILN_DISPATCH_COUNT];
} kiln_dispatch_table;

/* table is an expression that points to a kiln_dispatch_table. The empty statement prevents a tail call, which could
 * write those words back over what are really the caller's variables. */
#define KILN_FORWARD(name, table)                                                                \
    uintptr_t forward_##name(KILN_WORDS(uintptr_t)) __asm__(#name);                              \
    __attribute__((noinline)) uintptr_t forward_##name(KILN_WORDS(uintptr_t))                    \
    {                                                                                            \
        uintptr_t result = (table)->entries[KILN_DISPATCH_INDEX(name)](KILN_WORDS(/* names */)); \
        __asm__ volatile("");                                                                    \
        return result;                                                                           \
    }

#endif
