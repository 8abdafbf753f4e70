#include "device/disassembler.h"

#include "base/file.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_OUTPUT ((size_t)1 << 30)

const kiln_disassembler kiln_objdump = {"objdump", "--disassemble=", "binutils"};

/* Returns an errno value. The exit status is not asked for, since a host that ignores SIGCHLD has none to give. */
static int run(char *const *argv, int input, int output)
{
    pid_t pid = 0;
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    const int streams[] = {[STDIN_FILENO] = input, [STDOUT_FILENO] = output, [STDERR_FILENO] = output};
    for (int fd = 0; !cause && fd < (int)KILN_COUNT(streams); fd++)
        cause = posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    if (!cause)
        cause = posix_spawnp(&pid, *argv, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!cause && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    return cause;
}

/* Both files are in memory, so nothing is left behind. Returns an errno value. */
static int capture(char *const *argv, kiln_bytes file, kiln_buffer *printed)
{
    int input = memfd_create("code", MFD_CLOEXEC), output = input < 0 ? -1 : memfd_create("assembly", MFD_CLOEXEC);
    int cause = output >= 0 && kiln_write_at(input, 0, file) ? run(argv, input, output) : errno;
    if (!cause && (lseek(output, 0, SEEK_SET) != 0 || !kiln_read_all(output, MAX_OUTPUT, printed)))
        cause = errno;
    kiln_close(input);
    kiln_close(output);
    return cause;
}

/* The listing starts at its first label, such as "0000000000001100 <name>:". What comes before names the file. */
static const char *first_label(const char *printed)
{
    const char *label = strstr(printed, ">:\n");
    while (label && label > printed && label[-1] != '\n')
        label--;
    return label;
}

clkiln_status kiln_disassemble(const kiln_disassembler *tool, kiln_bytes file, const char *symbol, kiln_buffer *text,
                               clkiln_error **error)
{
    char *program = strdup(tool->program),
         *choice = symbol ? kiln_format("%s%s", tool->symbol_option, symbol) : strdup("--disassemble");
    /* The second section is for code in the large model, as Intel's is. */
    char text_section[] = "--section=.text", large_section[] = "--section=.ltext";
    char no_bytes[] = "--no-show-raw-insn", path[] = "/dev/stdin";
    char *const argv[] = {program, choice, text_section, large_section, no_bytes, path, NULL};
    kiln_buffer printed = {0};
    int cause = program && choice ? capture(argv, file, &printed) : ENOMEM;
    const char *said = kiln_buffer_text(&printed), *listing = first_label(said);
    clkiln_status status = CLKILN_OK;
    errno = cause;
    if (cause == ENOENT)
        status = KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED,
                           "the driver gives machine code, and %s, which disassembles it, is not in $PATH; install %s",
                           tool->program, tool->package);
    else if (cause)
        status = KILN_FAIL_ERRNO(error, "cannot run %s", tool->program);
    else if (!listing)
        status = KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "%s cannot disassemble the driver's code: %.400s",
                           tool->program, said + strspn(said, "\n"));
    else
        kiln_buffer_puts(text, listing);
    kiln_buffer_free(&printed);
    free(program);
    free(choice);
    return status;
}
