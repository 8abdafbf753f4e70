/* The ELF files that some drivers give as binaries. Only 64-bit files in the host's byte order are read. */
#ifndef KILN_DEVICE_ELF_H
#define KILN_DEVICE_ELF_H

#include "base/buffer.h"

/* The contents of a section, or nothing. */
kiln_bytes kiln_elf_section(kiln_bytes file, const char *name);
/* The contents of the first note of this type in the section .note, or nothing. */
kiln_bytes kiln_elf_note(kiln_bytes file, uint32_t type);

#endif
