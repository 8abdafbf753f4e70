/* The definitions that all headers share, and the rules that hold for the whole API.
 *
 * Errors. The last parameter of a call that can fail is an optional clkiln_error **. See error.h.
 *
 * Ownership. Handles are opaque and reference-counted. A _new function returns one reference, _ref adds one, and _unref
 * drops one and accepts NULL. What a getter returns is borrowed, and lives as long as the handle that it came from.
 * Getters accept NULL, and then return 0 or NULL. Handles may be released in any order, even while queued work uses
 * them.
 *
 * Threads. Each type says whether it is immutable, is locked internally, or must be used by one thread at a time.
 *
 * Compiling. A call that makes a program or a kernel may compile, and so may the first launch of a kernel, a fill, a
 * primitive or a skeleton. clkiln_context_flush_cache and the last clkiln_context_unref may compile, to make cache
 * entries ready to launch. So may clkiln_queue_unref, after that. Releasing any other handle never compiles.
 *
 * Shapes and sizes. A matrix has a shape, which text gives as ROWSxCOLS. The size of anything else, such as a window, a
 * grid or a work-group, has the width (x) first. Parameters and fields are named for their axes.
 *
 * Structs. A field that is left at zero has its default, so initialise the whole struct. Later versions may append
 * fields to any struct, and programs that are already built keep working, because the library is always told the size:
 *
 *   - A descriptor, which is a struct of a call's settings, starts with struct_size. The macro beside it sets that.
 *   - A struct that the library allocates starts with struct_size too, which tells which fields it has.
 *   - The elements of arrays, and the structs that a call fills, have no such field. A function that uses them is a
 *     small inline one, which passes their sizeof to the exported NAME_sized. Other languages call NAME_sized.
 *
 * A program that sets a field which the running library does not have gets CLKILN_ERROR_UNSUPPORTED.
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

/* A bool at the end of a struct. It is wide so that the struct ends without padding, whose bytes would be undefined. */
typedef uint64_t clkiln_flag;

CLKILN_BEGIN_DECLS

/* The version of the library that is running, as "MAJOR.MINOR.PATCH". */
CLKILN_API const char *clkiln_version(void);

/* The version, compiler, OpenCL headers, xxHash and default paths of this build, as lines of "name: value". */
CLKILN_API const char *clkiln_build_information(void);

/* Frees memory that a call has handed over to the caller. */
CLKILN_API void clkiln_free(void *memory);

CLKILN_END_DECLS
#endif
