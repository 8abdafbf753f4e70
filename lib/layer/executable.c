#include "layer/executable.h"

#include "base/file.h"
#include "layer/mapped-file.h"

#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

char *kiln_find_in_folders(const char *folders, const char *name, int mode)
{
    for (kiln_bytes rest = kiln_bytes_of(folders), folder; kiln_bytes_split(&rest, ':', &folder);) {
        char *path = kiln_format("%.*s%s/%s", KILN_SHOW(folder), folder.size ? "" : ".", name);
        struct stat info;
        if (path && stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, mode) == 0)
            return path;
        free(path);
    }
    return NULL;
}

/* Copies the item at an index of a table in the file. False if it lies outside. */
static bool read_item(kiln_mapped_file file, size_t table, size_t index, void *item, size_t size)
{
    bool is_inside = table <= file.size && index < (file.size - table) / size;
    if (is_inside)
        memcpy(item, file.data + table + index * size, size);
    return is_inside;
}

/* The first segment of this type, which for PT_LOAD must hold the address. */
static bool find_segment(kiln_mapped_file file, const ElfW(Ehdr) * header, uint32_t type, size_t address,
                         ElfW(Phdr) * segment)
{
    for (size_t i = 0; i < header->e_phnum && read_item(file, header->e_phoff, i, segment, sizeof *segment); i++)
        if (segment->p_type == type && (type != PT_LOAD || address - segment->p_vaddr < segment->p_filesz))
            return true;
    return false;
}

static bool find_tag(kiln_mapped_file file, const ElfW(Phdr) * dynamic, long tag, size_t *value)
{
    ElfW(Dyn) item;
    for (size_t i = 0; read_item(file, dynamic->p_offset, i, &item, sizeof item) && item.d_tag != DT_NULL; i++) {
        *value = item.d_un.d_val;
        if (item.d_tag == tag)
            return true;
    }
    return false;
}

static void read_folders(kiln_mapped_file file, const ElfW(Ehdr) * header, long tag, kiln_bytes origin,
                         kiln_buffer *out)
{
    ElfW(Phdr) dynamic, holder;
    size_t strings, offset;
    if (!find_segment(file, header, PT_DYNAMIC, 0, &dynamic) || !find_tag(file, &dynamic, DT_STRTAB, &strings) ||
        !find_tag(file, &dynamic, tag, &offset) || !find_segment(file, header, PT_LOAD, strings, &holder))
        return;
    for (size_t at = holder.p_offset + (strings - holder.p_vaddr) + offset; at < file.size && file.data[at];) {
        kiln_bytes rest = {file.data + at, file.size - at};
        size_t mark = kiln_bytes_start_with(rest, "$ORIGIN")     ? strlen("$ORIGIN")
                      : kiln_bytes_start_with(rest, "${ORIGIN}") ? strlen("${ORIGIN}")
                                                                 : 0;
        kiln_buffer_add(out, mark ? origin.data : rest.data, mark ? origin.size : 1);
        at += mark ? mark : 1;
    }
}

static void read_elf(const char *path, kiln_executable *executable)
{
    kiln_mapped_file file = kiln_map_file(path);
    ElfW(Ehdr) header;
    ElfW(Phdr) interpreter;
    if (read_item(file, 0, 0, &header, sizeof header) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
        header.e_phentsize == sizeof interpreter) {
        executable->is_static = !find_segment(file, &header, PT_INTERP, 0, &interpreter);
        read_folders(file, &header, DT_RUNPATH, kiln_folder_of(path), &executable->runpath);
        if (!executable->runpath.size)
            read_folders(file, &header, DT_RPATH, kiln_folder_of(path), &executable->rpath);
    }
    kiln_unmap_file(file);
}

kiln_executable kiln_executable_read(const char *program)
{
    kiln_executable executable = {0};
    char *found = program && !strchr(program, '/') ? kiln_find_in_folders(getenv("PATH"), program, X_OK) : NULL;
    char *path = program ? realpath(found ? found : program, NULL) : NULL;
    struct stat info;
    if (path && stat(path, &info) == 0) {
        executable.is_privileged = ((info.st_mode & S_ISUID) && info.st_uid != getuid()) ||
                                   ((info.st_mode & S_ISGID) && info.st_gid != getgid()) ||
                                   (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
        read_elf(path, &executable);
    }
    free(path);
    free(found);
    return executable;
}

void kiln_executable_free(kiln_executable *executable)
{
    kiln_buffer_free(&executable->rpath);
    kiln_buffer_free(&executable->runpath);
}
