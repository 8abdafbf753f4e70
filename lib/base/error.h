#ifndef KILN_BASE_ERROR_H
#define KILN_BASE_ERROR_H

#include <clkiln/error.h>
#include <stdarg.h>

#define KILN_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define KILN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct clkiln_error {
    clkiln_status status;
    int driver_code;
    const char *driver_name;
    char *message;
    char *build_log;
};

/* vasprintf that returns the text, or NULL. */
char *kiln_vformat(const char *format, va_list args) KILN_PRINTF(1, 0);

/* Does nothing if the caller wants no error or already has one. */
void kiln_raise(clkiln_error **error, clkiln_status status, const char *format, ...) KILN_PRINTF(3, 4);
/* Appends the text of errno. */
void kiln_raise_errno(clkiln_error **error, const char *format, ...) KILN_PRINTF(2, 3);
void kiln_raise_memory(clkiln_error **error);
/* Copies every field. */
void kiln_raise_copy(clkiln_error **error, const clkiln_error *model);

/* Macros, so that the compiler and the analyser see which status comes back. */
#define KILN_FAIL(error, status, ...) (kiln_raise(error, status, __VA_ARGS__), (clkiln_status)(status))
#define KILN_FAIL_ERRNO(error, ...) (kiln_raise_errno(error, __VA_ARGS__), (clkiln_status)CLKILN_ERROR_IO)
#define KILN_FAIL_MEMORY(error) (kiln_raise_memory(error), (clkiln_status)CLKILN_ERROR_MEMORY)

/* Returns what an allocation gave, and raises the error if that is NULL. */
static inline void *kiln_allocated(void *memory, clkiln_error **error)
{
    if (!memory)
        kiln_raise_memory(error);
    return memory;
}

/* The status of an error that the caller already holds. */
static inline clkiln_status kiln_stuck(clkiln_error *const *error)
{
    return error && *error ? (*error)->status : CLKILN_OK;
}

/* How much of an exported function's name the caller wrote: all but a final "_sized". */
int kiln_public_name_length(const char *function);

/* The first step of a public call. It fails if there is an earlier error, or if `given`, which says that no required
 * argument is NULL, is false. */
static inline clkiln_status kiln_enter(clkiln_error **error, bool given, const char *function, const char *needs)
{
    clkiln_status status = kiln_stuck(error);
    if (status != CLKILN_OK || given)
        return status;
    return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%.*s needs %s, and was given NULL",
                     kiln_public_name_length(function), function, needs);
}
#define KILN_ENTER(error, given, needs) kiln_enter(error, given, __func__, needs)

/* Hands an error that was caught locally to the caller, and returns its status. */
clkiln_status kiln_forward(clkiln_error **error, clkiln_error *caught);

typedef struct kiln_logger {
    clkiln_log_fn write;
    void *user;
} kiln_logger;

void kiln_log(const kiln_logger *logger, clkiln_log_level level, const char *format, ...) KILN_PRINTF(3, 4);

#endif
