/* Machine code as text, by way of objdump or a program like it. */
#ifndef KILN_DEVICE_DISASSEMBLER_H
#define KILN_DEVICE_DISASSEMBLER_H

#include "base/buffer.h"

typedef struct kiln_disassembler {
    const char *program;       /* looked for in $PATH */
    const char *symbol_option; /* followed by a function's name, shows only that one */
    const char *package;       /* that has the program */
} kiln_disassembler;

/* For the host's own processor. */
extern const kiln_disassembler kiln_objdump;

/* Appends the instructions of an ELF file: those of one function, or all if symbol is NULL. */
clkiln_status kiln_disassemble(const kiln_disassembler *tool, kiln_bytes file, const char *symbol, kiln_buffer *text,
                               clkiln_error **error);

#endif
