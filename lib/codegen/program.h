/* The text of a whole program: a kernel template with a formula written around it. */
#ifndef KILN_CODEGEN_PROGRAM_H
#define KILN_CODEGEN_PROGRAM_H

#include "codegen/formula.h"

typedef struct kiln_program_desc {
    const char *title;           /* of the call; it names the program */
    const char *file;            /* the template, under kernels/ */
    const kiln_formula *formula; /* or NULL */
    bool is_gpu, has_doubles;
} kiln_program_desc;

/* In the order of the program, where the caller's header comes after the first. */
typedef struct kiln_formula_text {
    kiln_buffer definitions, first_opening, first_code, opening, code, closing;
} kiln_formula_text;

typedef struct kiln_program_text {
    clkiln_text pieces[7]; /* in the order in which they are compiled */
    kiln_formula_text parts;
    char *name;
} kiln_program_text;

/* Free the text whether it succeeds or not. The pieces borrow the formula's header. */
clkiln_status kiln_program_text_write(const kiln_program_desc *desc, kiln_program_text *text, clkiln_error **error);
void kiln_program_text_free(kiln_program_text *text);

#endif
