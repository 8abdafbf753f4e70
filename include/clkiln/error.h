/* Errors and the log callback.
 *
 * Start with `clkiln_error *err = NULL` and pass &err to each call. Once a call has failed, later calls that are given
 * the same error do nothing and return its status, or NULL. So a series of calls needs only one check, at its end. Pass
 * NULL instead if you want only the status. The library never aborts or exits. It prints only under CLKILN_CHECK=1, and
 * only if the context has no log callback.
 */
#ifndef CLKILN_ERROR_H
#define CLKILN_ERROR_H

#include <clkiln/api.h>

CLKILN_BEGIN_DECLS

typedef enum clkiln_status {
    CLKILN_OK = 0,
    CLKILN_ERROR_INVALID,     /* an argument or an input is invalid */
    CLKILN_ERROR_MEMORY,      /* the host or the device is out of memory */
    CLKILN_ERROR_IO,          /* a file could not be read or written */
    CLKILN_ERROR_NO_DRIVER,   /* no OpenCL driver is installed */
    CLKILN_ERROR_NO_DEVICE,   /* there is a driver, but not the device that was asked for */
    CLKILN_ERROR_BUILD,       /* the program does not compile; see clkiln_error_build_log */
    CLKILN_ERROR_NOT_FOUND,   /* no kernel has that name */
    CLKILN_ERROR_SIGNATURE,   /* the arguments do not fit the kernel's parameters */
    CLKILN_ERROR_LIMIT,       /* a limit of clkiln, the kernel or the device is exceeded */
    CLKILN_ERROR_UNSUPPORTED, /* the device or its driver lacks the feature */
    CLKILN_ERROR_DRIVER,      /* an OpenCL call failed (see clkiln_error_driver_code), or a driver cannot start */
    CLKILN_ERROR_CACHE_MISS,  /* the program is not cached, and the cache mode forbids compiling */
    CLKILN_ERROR_FORKED,      /* this process was forked from one that had used OpenCL */
    CLKILN_ERROR_STRAY_WRITE, /* with CLKILN_CHECK=1: a kernel wrote to memory that is not one of its outputs */
} clkiln_status;

/* Immutable. */
typedef struct clkiln_error clkiln_error;

/* Returns CLKILN_OK for NULL. */
CLKILN_API clkiln_status clkiln_error_status(const clkiln_error *error);
/* The cause, and what to change. It may have several lines. This and the other texts are "" if there is none. */
CLKILN_API const char *clkiln_error_message(const clkiln_error *error);
/* The OpenCL code behind the error, or 0, and its name, such as "CL_OUT_OF_RESOURCES". */
CLKILN_API int clkiln_error_driver_code(const clkiln_error *error);
CLKILN_API const char *clkiln_error_driver_name(const clkiln_error *error);
/* The compiler's whole log, with the caller's file names and line numbers. */
CLKILN_API const char *clkiln_error_build_log(const clkiln_error *error);
CLKILN_API void clkiln_error_free(clkiln_error *error);

/* Raises an error of the caller's own, as a callback does. An earlier error is kept, and its status is returned. */
CLKILN_API clkiln_status clkiln_error_set(clkiln_status status, const char *message, clkiln_error **error);

/* The constant's name, such as "CLKILN_ERROR_BUILD". */
CLKILN_API const char *clkiln_status_name(clkiln_status status);

typedef enum clkiln_log_level {
    CLKILN_LOG_WARNING = 1, /* work goes on, as when a cache is unusable or checked mode doubts a result */
    CLKILN_LOG_INFO,        /* an ordinary event, such as a compile, a cache hit, or a miss and its reason */
} clkiln_log_level;

/* Receives one line without its newline, on whichever thread made the call, or on one that is compiling for a graph. A
 * context calls it from one thread at a time. It must not call clkiln. */
typedef void (*clkiln_log_fn)(void *user, clkiln_log_level level, const char *message);

CLKILN_END_DECLS
#endif
