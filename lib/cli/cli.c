#include "cli/cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void *cli_need(void *allocated)
{
    if (!allocated) {
        fputs("clkiln: out of memory\n", stderr);
        exit(CLI_EXIT_FAILED);
    }
    return allocated;
}

void *cli_alloc(size_t count, size_t size)
{
    return cli_need(calloc(count ? count : 1, size));
}

void cli_expect_filling(void *block, size_t size)
{
    const size_t min_size = 4 << 20, into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    if (block && size >= min_size)
        madvise((char *)block - into_page, size + into_page, MADV_HUGEPAGE);
}

static char *format_text(const char *format, va_list args) CLI_PRINTF(1, 0);
static char *format_text(const char *format, va_list args)
{
    char *text;
    return cli_need(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *cli_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = format_text(format, args);
    va_end(args);
    return text;
}

bool cli_fail(clkiln_error **error, clkiln_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = format_text(format, args);
    va_end(args);
    clkiln_error_set(status, message, error);
    free(message);
    return false;
}

int cli_exit_status(clkiln_status status)
{
    if (status == CLKILN_ERROR_NO_DRIVER || status == CLKILN_ERROR_NO_DEVICE)
        return CLI_EXIT_NO_DEVICE;
    return status == CLKILN_OK ? EXIT_SUCCESS : CLI_EXIT_FAILED;
}

int cli_finish(clkiln_error *error)
{
    fflush(stdout);
    const char *message = clkiln_error_message(error), *log = clkiln_error_build_log(error);
    /* A message shortens a long log, so its first line is followed by the whole log. */
    if (*log)
        fprintf(stderr, "clkiln: %.*s\n%s", (int)strcspn(message, "\n"), message, log);
    else if (error)
        fprintf(stderr, "clkiln: %s\n", message);
    int status = cli_exit_status(clkiln_error_status(error));
    clkiln_error_free(error);
    return status;
}

json_t *cli_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = cli_format("%s", text);
    for (char *at = ascii; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    string = cli_need(json_string(ascii));
    free(ascii);
    return string;
}

json_t *cli_json_sizes(const size_t sizes[3])
{
    json_t *list = cli_need(json_array());
    for (size_t axis = 0; axis < 3 && sizes[axis]; axis++)
        json_array_append_new(list, json_integer((json_int_t)sizes[axis]));
    return list;
}

void cli_print_json(json_t *value)
{
    json_dumpf(cli_need(value), stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(value);
}

const char *cli_json_get(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

cli_number_text cli_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < CLI_COUNT(units); unit++)
        size /= 1024;
    cli_number_text shown;
    snprintf(shown.text, sizeof shown.text, "%.*f %s", unit ? 1 : 0, size, units[unit]);
    return shown;
}

cli_number_text cli_real(double number)
{
    cli_number_text shown;
    for (int digits = 15; digits == 15 || (digits <= 17 && strtod(shown.text, NULL) != number); digits++)
        snprintf(shown.text, sizeof shown.text, "%.*g", digits, number);
    return shown;
}

double cli_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool cli_parse_count(const char *text, uint64_t min, uint64_t max, uint64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno && *count >= min && *count <= max;
}
