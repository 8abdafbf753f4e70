/* A fake OpenCL driver, for what no real one does on demand. It counts calls and objects, and fails when told to. It
 * runs no kernel and moves no data.
 *
 * A test in the same process reaches `fake` through use_fake_driver. Other processes set
 *
 *   FAKE_CL_DEVICES           cpu, igpu and dgpu, separated by commas, or none; default: dgpu
 *   FAKE_CL_PLATFORM, FAKE_CL_PLATFORM_VERSION, FAKE_CL_DRIVER_VERSION
 *   FAKE_CL_BUILD_LOG         what the compiler says of every program
 *   FAKE_CL_COMPILE_LOG       a file that gets a line for each compile
 *   FAKE_CL_COMPILE_MS        how long a compile takes
 *   FAKE_CL_COMPILE_SIGNAL    a signal that each compile raises
 *   FAKE_CL_FAIL_CALL, FAKE_CL_REFUSAL   those fields of fake_state, as numbers
 *
 * A source is rejected, with a blank log, if it has #error or `#define FAKE_REJECT 1`. FAKE_CRASH and FAKE_HANG make
 * its compile do that.
 */
#ifndef FAKE_H
#define FAKE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum fake_refusal {
    FAKE_ACCEPT,
    FAKE_REFUSE_AT_CREATE,
    FAKE_REFUSE_AT_BUILD,
    FAKE_REFUSE_AT_KERNEL,
    FAKE_GIVE_EMPTY_BINARY,
    FAKE_REFUSE_NATIVE,
} fake_refusal;

typedef struct fake_state {
    atomic_long calls, compiles, loads, set_args, launches, bytes_moved;
    atomic_long live_objects, live_programs, live_bytes;
    atomic_long damaged_binaries; /* that it was handed */

    atomic_long fail_call; /* this call fails, counted as `calls` is; 0: none */
    fake_refusal refusal;
    bool passes_over_error; /* #error does not reject a source, for one that has it under a condition */
    size_t kernel_limit;    /* default: the device's, 256 */
    long memory_limit;      /* past this many live bytes, */
    bool allocates_lazily;  /* making a buffer fails, or else launching does */

    size_t global[3], local[3]; /* of the last launch */
} fake_state;

/* What the fake libcuda puts before the code that it links. */
#define FAKE_NATIVE_MARK "native "

typedef struct fake_cuda_state {
    int links, retained, pushed;
    bool refuses;
} fake_cuda_state;

#endif
