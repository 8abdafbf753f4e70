#include "device/elf.h"

#include <elf.h>

/* Nothing, unless all of it lies inside. */
static kiln_bytes part_of(kiln_bytes whole, uint64_t offset, uint64_t size)
{
    return whole.data && offset <= whole.size && size <= whole.size - offset ? (kiln_bytes){whole.data + offset, size}
                                                                             : (kiln_bytes){0};
}

/* A header need not be aligned, so it is copied. */
static bool read_at(kiln_bytes whole, uint64_t offset, void *header, size_t size)
{
    kiln_bytes bytes = part_of(whole, offset, size);
    if (bytes.data)
        memcpy(header, bytes.data, size);
    return bytes.data != NULL;
}

kiln_bytes kiln_elf_section(kiln_bytes file, const char *name)
{
    Elf64_Ehdr head;
    Elf64_Shdr section;
    if (!kiln_bytes_start_with(file, ELFMAG) || !read_at(file, 0, &head, sizeof head) ||
        head.e_ident[EI_CLASS] != ELFCLASS64)
        return (kiln_bytes){0};
    kiln_bytes table = part_of(file, head.e_shoff, head.e_shnum * sizeof section);
    if (!read_at(table, head.e_shstrndx * sizeof section, &section, sizeof section))
        return (kiln_bytes){0};
    const kiln_bytes names = part_of(file, section.sh_offset, section.sh_size), wanted = {name, strlen(name) + 1};
    for (size_t at = 0; read_at(table, at, &section, sizeof section); at += sizeof section)
        if (kiln_bytes_equal(part_of(names, section.sh_name, wanted.size), wanted))
            return part_of(file, section.sh_offset, section.sh_size);
    return (kiln_bytes){0};
}

static uint64_t padded(uint64_t size)
{
    return (size + 3) / 4 * 4;
}

kiln_bytes kiln_elf_note(kiln_bytes file, uint32_t type)
{
    kiln_bytes notes = kiln_elf_section(file, ".note");
    Elf64_Nhdr note;
    for (uint64_t at = 0; read_at(notes, at, &note, sizeof note); at += padded(note.n_descsz)) {
        at += sizeof note + padded(note.n_namesz);
        if (note.n_type == type)
            return part_of(notes, at, note.n_descsz);
    }
    return (kiln_bytes){0};
}
