/* For each kernel, ptxas reports
 *
 *   ptxas info    : Compiling entry function 'NAME' for 'sm_90'
 *   ptxas info    : Function properties for NAME
 *       96 bytes stack frame, 88 bytes spill stores, 92 bytes spill loads
 *   ptxas info    : Used 32 registers, used 1 barriers, 96 bytes cumulative stack size, 1024 bytes smem
 *
 * The last line leaves out what is 0. The properties of functions that were not inlined come before or after these. */
#include "device/ptx.h"

#include <clkiln/inspect.h>
#include <ctype.h>
#include <stdlib.h>

/* Whether the line has these words, then the name, and then a character that cannot be part of a name. */
static bool names(kiln_bytes line, const char *words, const char *name)
{
    const char *at = memmem(line.data, line.size, words, strlen(words)), *end = line.data + line.size;
    if (!at)
        return false;
    at += strlen(words);
    if (!kiln_bytes_start_with((kiln_bytes){at, (size_t)(end - at)}, name))
        return false;
    at += strlen(name);
    return at == end || strchr("('\r ", *at);
}

static size_t count_of(kiln_bytes line, char character)
{
    size_t count = 0;
    for (size_t i = 0; i < line.size; i++)
        count += line.data[i] == character;
    return count;
}

/* Braces are counted, because inline assembly may put one of its own at the start of a line. */
void kiln_ptx_select(const char *ptx, const char *kernel, kiln_buffer *out)
{
    bool is_other = false;
    size_t depth = 0;
    for (kiln_bytes rest = kiln_bytes_of(ptx), line; kiln_bytes_split(&rest, '\n', &line);) {
        if (kernel && (kiln_bytes_start_with(line, ".entry ") || kiln_bytes_start_with(line, ".visible .entry ")))
            is_other = !names(line, ".entry ", kernel);
        if (!is_other) {
            kiln_buffer_printf(out, "%.*s\n", KILN_SHOW(line));
            continue;
        }
        depth += count_of(line, '{') - count_of(line, '}');
        is_other = depth > 0 || !(count_of(line, '}') || kiln_bytes_are(line, ";"));
    }
}

static void read_number_before(kiln_bytes line, const char *words, int64_t *number)
{
    const char *end = memmem(line.data, line.size, words, strlen(words)), *start = end;
    while (start && start > line.data && isdigit((unsigned char)start[-1]))
        start--;
    if (start != end)
        *number = strtoll(start, NULL, 10);
}

void kiln_ptxas_read_report(const char *report, const char *kernel, int64_t *resources)
{
    bool in_kernel = false, follows_name = false;
    for (kiln_bytes rest = kiln_bytes_of(report), line; kiln_bytes_split(&rest, '\n', &line);) {
        in_kernel |= names(line, "Compiling entry function '", kernel);
        if (!in_kernel)
            continue;
        if (follows_name) {
            read_number_before(line, " bytes stack frame", &resources[CLKILN_RESOURCE_PRIVATE_MEMORY]);
            read_number_before(line, " bytes spill stores", &resources[CLKILN_RESOURCE_SPILLS]);
            read_number_before(line, " bytes spill loads", &resources[CLKILN_RESOURCE_SPILL_LOADS]);
        }
        follows_name = names(line, "Function properties for ", kernel);
        if (memmem(line.data, line.size, ": Used ", strlen(": Used "))) {
            resources[CLKILN_RESOURCE_LOCAL_MEMORY] = 0;
            read_number_before(line, " registers", &resources[CLKILN_RESOURCE_REGISTERS]);
            read_number_before(line, " bytes cumulative stack size", &resources[CLKILN_RESOURCE_PRIVATE_MEMORY]);
            read_number_before(line, " bytes smem", &resources[CLKILN_RESOURCE_LOCAL_MEMORY]);
            return;
        }
    }
}
