#include "layer/mapped-file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

kiln_mapped_file kiln_map_file(const char *path)
{
    struct stat info;
    kiln_mapped_file file = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return file;
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode)) {
        void *data = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (data != MAP_FAILED)
            file = (kiln_mapped_file){data, (size_t)info.st_size};
    }
    close(fd);
    return file;
}

void kiln_unmap_file(kiln_mapped_file file)
{
    if (file.size)
        munmap(file.data, file.size);
}

bool kiln_loader_takes_layers(const char *path)
{
    static const char name[] = "OPENCL_LAYERS";
    kiln_mapped_file file = kiln_map_file(path);
    bool reads_it = file.size && memmem(file.data, file.size, name, sizeof name);
    kiln_unmap_file(file);
    return reads_it;
}
