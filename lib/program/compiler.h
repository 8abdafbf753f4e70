/* The driver's compiler and loader. These return OpenCL's codes, and leave *program NULL unless they succeed. */
#ifndef KILN_PROGRAM_COMPILER_H
#define KILN_PROGRAM_COMPILER_H

#include "context/context.h"
#include "program/signature.h"
#include "source/input.h"

/* It is among the options of the library's own builds, so that the layer does not cache them a second time. */
#define KILN_OWN_BUILD_MARK "-DCLKILN_INPUT_"

/* Compiles an input with some text after it. log, which may be NULL, gets what kiln_log_abstract makes. */
cl_int kiln_compile(clkiln_context *context, const kiln_input *input, const char *appendix, cl_program *program,
                    char **log);
cl_int kiln_load(clkiln_context *context, kiln_bytes binary, const char *flags, cl_program *program);

typedef struct kiln_device_ids {
    const cl_device_id *ids;
    cl_uint count;
} kiln_device_ids;

/* The same two for several devices of one cl_context. The log is that of the context's own device. */
cl_int kiln_compile_for(clkiln_context *context, kiln_device_ids devices, const kiln_input *input, const char *appendix,
                        cl_program *program, char **log);
cl_int kiln_load_for(cl_context context, kiln_device_ids devices, const size_t *sizes, const unsigned char **binaries,
                     const char *flags, cl_program *program);

cl_int kiln_fetch_binary(cl_program program, const clkiln_device *device, kiln_buffer *binary);

/* The log as the driver gives it, or NULL if memory runs out. */
char *kiln_read_log(cl_program program, const clkiln_device *device);
/* Moves the compiler's report on the kernels from a log to `kept`, unless that has a longer one. The log keeps it too
 * if the caller's own flags asked for it. */
void kiln_take_report(const kiln_driver *driver, const char *own_flags, char *log, kiln_buffer *kept);

/* Whether a code says that the host or the device is short of something, and nothing about the program. */
static inline bool kiln_is_shortage(cl_int code)
{
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

/* Drivers name a typedef or a struct and say no more, so the compiler is asked what each is. */
cl_int kiln_resolve_types(clkiln_context *context, const kiln_input *input, kiln_signatures *signatures);
bool kiln_has_types_to_resolve(const kiln_signatures *signatures);

/* Whether the unit defines a macro with the name of a type that those questions use. 0.1.0 let it change the answers.
 */
bool kiln_macro_shadows_type(const kiln_unit *unit, const kiln_signatures *signatures);

#endif
