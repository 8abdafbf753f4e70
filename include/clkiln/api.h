/* What every header shares, and the rules that hold for the whole API.
 *
 * Errors. The last parameter of a call that can fail is an optional clkiln_error **. See error.h.
 *
 * Ownership. Handles are opaque and counted: _new gives one reference, _ref adds one, _unref drops one and takes NULL.
 * Getters lend: what they return lives as long as the handle that was asked. They take NULL and then return 0 or NULL.
 * Handles may be released in any order, also while work that uses them is queued.
 *
 * Descriptors. A struct named _desc starts with its own size, and a field left at zero means its default. The macro
 * beside each fills the size in C. Other languages fill the same struct themselves.
 *
 * Threads. Each type says whether it is immutable, locked inside, or for one thread at a time.
 */
#ifndef CLKILN_API_H
#define CLKILN_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define CLKILN_API __attribute__((visibility("default")))
#else
#define CLKILN_API
#endif

#ifdef __cplusplus
#define CLKILN_BEGIN_DECLS extern "C" {
#define CLKILN_END_DECLS }
#else
#define CLKILN_BEGIN_DECLS
#define CLKILN_END_DECLS
#endif

/* The address of a descriptor that lives until the end of the enclosing block. */
#define CLKILN_DESC(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})

CLKILN_BEGIN_DECLS

/* The version of the library that is running, as "MAJOR.MINOR.PATCH". */
CLKILN_API const char *clkiln_version(void);

/* The version, compiler, OpenCL headers, xxHash and default paths of this build, as lines of "name: value". */
CLKILN_API const char *clkiln_build_information(void);

/* Frees memory that a call says is the caller's. */
CLKILN_API void clkiln_free(void *memory);

CLKILN_END_DECLS
#endif
