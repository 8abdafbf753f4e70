/* Handing a build's cl_program to a host, which makes its own kernels from it. */
#ifndef KILN_PROGRAM_JOIN_H
#define KILN_PROGRAM_JOIN_H

#include "program/build.h"
#include "program/compiler.h"

/* A driver may refuse a cached binary only when it is asked for a kernel. The host could not recover from that, so this
 * asks for one, and compiles the source after all if need be. */
clkiln_status kiln_build_try_kernel(kiln_build *build, clkiln_error **error);

/* Fills an empty buffer with the code of the build's entry, or else with the binary of the program that holds the
 * build. A driver need not give back the native code that it has loaded, and PoCL compiles every kernel when it is
 * asked. */
cl_int kiln_build_read_binary(const kiln_build *build, cl_program program, kiln_buffer *binary);

/* OpenCL cannot join programs, so this makes one for several devices from the binaries of their builds. One build may
 * stand for several devices of the same kind. */
cl_int kiln_builds_join(kiln_build *const *builds, kiln_device_ids devices, cl_program *program);

#endif
