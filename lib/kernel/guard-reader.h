/* Finds a kernel's guard by abstract interpretation. The reader goes through the preprocessed tokens as one work-item
 * that stands for all: it takes both arms of each branch, repeats a loop until no variable changes, and follows each
 * call. At each access to global memory it notes which comparisons a work-item must have passed to get there.
 *
 * The source is known to compile, so nothing is checked. On syntax that it does not know, the reader gives up. */
#ifndef KILN_KERNEL_GUARD_READER_H
#define KILN_KERNEL_GUARD_READER_H

#include "kernel/guard-value.h"

/* Narrows the guard by this text's definition of the kernel, and sets *found, if it has one. False if memory runs out.
 */
bool kiln_read_kernel(const kiln_token *tokens, const kiln_signature *signature, kiln_guard *guard, bool *found);

/* The rest is shared by the reader's files. */

typedef struct kiln_declared_type {
    bool is_typedef, is_in_global, is_pointer, is_array, is_image, is_number;
    bool is_integer, is_wide; /* a wide integer has at least 32 bits */
    unsigned lanes;           /* of a vector */
} kiln_declared_type;

/* A variable or a typedef. */
typedef struct kiln_guard_symbol {
    kiln_bytes name;
    kiln_declared_type type;
    kiln_abstract value;
    size_t level;     /* the reader's, where it was declared */
    unsigned clamped; /* the axes along which it has been, as by `if (x >= cols) x = cols - 1` */
    bool is_set, has_address_taken;
} kiln_guard_symbol;

/* The symbol that stands for all private and local memory that is reached through a pointer. */
#define KILN_MEMORY_SYMBOL 0

/* What the function that is being read has done so far. */
typedef struct kiln_guard_call {
    size_t first_symbol;
    kiln_facts at_return, at_break, at_continue, at_switch;
    kiln_abstract result;
    bool has_result;
} kiln_guard_call;

typedef struct kiln_guard_reader {
    const kiln_token *at;
    kiln_guard *guard;
    bool lacks_memory;
    size_t steps, depth;

    kiln_buffer functions; /* that the program defines */
    kiln_buffer symbols;   /* kiln_guard_symbol: the program's, and then those in scope in each open call */
    kiln_buffer lanes;     /* kiln_abstract */
    size_t program_symbol_count;
    size_t first_changed; /* the first symbol whose value has changed in this turn of a loop */
    size_t level;         /* how many branches and loops are open */
    kiln_facts facts;
    unsigned tested; /* by the condition of the innermost open if */
    kiln_guard_call call;

    /* For each axis, what is known at every write, and at every read or write that follows the work-item's position and
     * has no comparison of that position before it. */
    kiln_facts at_writes[3], at_uncompared[3];
    unsigned compared_axes;  /* along which a position is compared anywhere */
    unsigned barrier_axes;   /* along which a comparison keeps work-items from a barrier */
    unsigned grid_size_axes; /* along which get_global_size is asked */
    bool sees_work_group;
} kiln_guard_reader;

/* After this the reader is at the end of the text, so every loop ends. */
void kiln_guard_give_up(kiln_guard_reader *r, const char *reason);
/* Counts one level of nesting, to be taken off r->depth afterwards. False past a limit. */
bool kiln_guard_descend(kiln_guard_reader *r);
void kiln_guard_move_to(kiln_guard_reader *r, const kiln_token *token);
bool kiln_guard_take(kiln_guard_reader *r, const char *text);
void kiln_guard_expect(kiln_guard_reader *r, const char *text);
/* From an opening bracket of any kind to after its partner. */
void kiln_guard_skip_brackets(kiln_guard_reader *r);

/* NULL if no such name is in scope. It moves when another is declared. */
kiln_guard_symbol *kiln_guard_find_symbol(kiln_guard_reader *r, const kiln_token *name);
bool kiln_guard_starts_type(kiln_guard_reader *r, const kiln_token *token);
kiln_declared_type kiln_read_specifiers(kiln_guard_reader *r);
/* Returns the name, or NULL if there is none. It stops before a function's parameters. */
const kiln_token *kiln_read_declarator(kiln_guard_reader *r, kiln_declared_type *type);
kiln_abstract kiln_guard_convert(kiln_abstract value, const kiln_declared_type *type);
void kiln_guard_assign(kiln_guard_reader *r, size_t index, kiln_abstract value);

/* With commas, and without. */
kiln_abstract kiln_read_expression(kiln_guard_reader *r);
kiln_abstract kiln_read_assignment(kiln_guard_reader *r);
kiln_abstract kiln_read_initializer(kiln_guard_reader *r);
void kiln_read_statement(kiln_guard_reader *r);
/* False if the program does not define the function. */
bool kiln_read_call(kiln_guard_reader *r, const kiln_token *name, const kiln_abstract *args, size_t count,
                    kiln_abstract *result);

#endif
