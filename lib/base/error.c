#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reporting that memory ran out must not need any. It is never written. */
static char out_of_memory_text[] = "out of host memory";
static clkiln_error out_of_memory = {.status = CLKILN_ERROR_MEMORY, .message = out_of_memory_text};

static bool wanted(clkiln_error *const *error)
{
    return error && !*error;
}

char *kiln_vformat(const char *format, va_list args)
{
    char *text;
    return vasprintf(&text, format, args) < 0 ? NULL : text;
}

void kiln_raise_memory(clkiln_error **error)
{
    if (wanted(error))
        *error = &out_of_memory;
}

void kiln_raise_copy(clkiln_error **error, const clkiln_error *model)
{
    if (!wanted(error))
        return;
    clkiln_error *made = model->message ? malloc(sizeof *made) : NULL;
    if (made) {
        *made = *model;
        made->message = strdup(model->message);
        made->build_log = model->build_log ? strdup(model->build_log) : NULL;
        if (!made->message || (model->build_log && !made->build_log)) {
            clkiln_error_free(made);
            made = NULL;
        }
    }
    *error = made ? made : &out_of_memory;
}

void kiln_raise(clkiln_error **error, clkiln_status status, const char *format, ...)
{
    if (!wanted(error))
        return;
    va_list args;
    va_start(args, format);
    clkiln_error model = {.status = status, .message = kiln_vformat(format, args)};
    va_end(args);
    kiln_raise_copy(error, &model);
    free(model.message);
}

void kiln_raise_errno(clkiln_error **error, const char *format, ...)
{
    int cause = errno;
    va_list args;
    va_start(args, format);
    char *what = kiln_vformat(format, args);
    va_end(args);
    char text[128];
    if (what && cause != ENOMEM)
        kiln_raise(error, CLKILN_ERROR_IO, "%s: %s", what, strerror_r(cause, text, sizeof text));
    else
        kiln_raise_memory(error);
    free(what);
}

int kiln_public_name_length(const char *function)
{
    const char *suffix = strrchr(function, '_');
    return (int)(suffix && strcmp(suffix, "_sized") == 0 ? (size_t)(suffix - function) : strlen(function));
}

clkiln_status kiln_forward(clkiln_error **error, clkiln_error *caught)
{
    clkiln_status status = clkiln_error_status(caught);
    if (wanted(error))
        *error = caught;
    else
        clkiln_error_free(caught);
    return status;
}

clkiln_status clkiln_error_set(clkiln_status status, const char *message, clkiln_error **error)
{
    if (status != CLKILN_OK)
        kiln_raise(error, status, "%s", message ? message : clkiln_status_name(status));
    return error ? kiln_stuck(error) : status;
}

clkiln_status clkiln_error_status(const clkiln_error *error)
{
    return error ? error->status : CLKILN_OK;
}

const char *clkiln_error_message(const clkiln_error *error)
{
    return error ? error->message : "";
}

int clkiln_error_driver_code(const clkiln_error *error)
{
    return error ? error->driver_code : 0;
}

const char *clkiln_error_driver_name(const clkiln_error *error)
{
    return error && error->driver_name ? error->driver_name : "";
}

const char *clkiln_error_build_log(const clkiln_error *error)
{
    return error && error->build_log ? error->build_log : "";
}

void clkiln_error_free(clkiln_error *error)
{
    if (!error || error == &out_of_memory)
        return;
    free(error->message);
    free(error->build_log);
    free(error);
}

const char *clkiln_status_name(clkiln_status status)
{
#define NAMED(constant) [constant] = #constant
    static const char *const names[] = {
        NAMED(CLKILN_OK),
        NAMED(CLKILN_ERROR_INVALID),
        NAMED(CLKILN_ERROR_MEMORY),
        NAMED(CLKILN_ERROR_IO),
        NAMED(CLKILN_ERROR_NO_DRIVER),
        NAMED(CLKILN_ERROR_NO_DEVICE),
        NAMED(CLKILN_ERROR_BUILD),
        NAMED(CLKILN_ERROR_NOT_FOUND),
        NAMED(CLKILN_ERROR_SIGNATURE),
        NAMED(CLKILN_ERROR_LIMIT),
        NAMED(CLKILN_ERROR_UNSUPPORTED),
        NAMED(CLKILN_ERROR_DRIVER),
        NAMED(CLKILN_ERROR_CACHE_MISS),
        NAMED(CLKILN_ERROR_FORKED),
        NAMED(CLKILN_ERROR_STRAY_WRITE),
    };
    return (size_t)status < KILN_COUNT(names) ? names[status] : "an unknown status";
}

void kiln_log(const kiln_logger *logger, clkiln_log_level level, const char *format, ...)
{
    if (!logger || !logger->write)
        return;
    va_list args;
    va_start(args, format);
    char *line = kiln_vformat(format, args);
    va_end(args);
    if (line)
        logger->write(logger->user, level, line);
    free(line);
}
