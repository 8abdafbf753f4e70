/* The sweep of docs/tuning.md beside Kernel Tuner's, where that is installed. Both check every variant's output. It
 * leaves matmul.csv and matmul.svg in the build folder. */
#include "bench/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPACE "--vary GX=8,16,32 --vary GY=4,8,16 --vary COLS=1,2,4,8 --vary ROWS=1,2,4,8 --vary DEPTH=8,16"

static int side;

/* Returns the winner's row of the CSV. */
static char *sweep(const char *flags, const char *csv)
{
    return run_command(text_of(
        "CUDA_CACHE_PATH=$PWD/our-driver \"$BUILD_DIR/clkiln\" sweep \"$SOURCE_DIR/examples/matmul.cl\" matmul %s "
        "--binary-path ours "
        "--per-item COLS,ROWS in:%dx%d:f32=random in:%dx%d:f32=random out=c --csv %s >/dev/null && sed -n 2p %s",
        flags, side, side, side, side, csv, csv));
}

/* From words of NAME=VALUE. */
static double time_of(const char *settings)
{
    const char *flags = "--no-store";
    for (char *rest = text_of("%s", settings), *word = strsep(&rest, " \n"); word; word = strsep(&rest, " \n"))
        flags = *word ? text_of("%s --vary %s", flags, word) : flags;
    return strtod(strstr(sweep(flags, "one.csv"), ",ok,") + strlen(",ok,"), NULL);
}

void bench_sweep(void)
{
    const clkiln_device *device = clkiln_context_device(ctx);
    side = clkiln_device_get_type(device) == CLKILN_DEVICE_CPU ? 256 : 1024;
    bool have_peer = *run_command("\"$PYTHON\" -c 'import kernel_tuner, pyopencl; print(1)' 2>/dev/null || true");
    const char *const names[] = {"clkiln", "Kernel Tuner", "the kernel's defaults"};
    char *ours = NULL, *theirs = NULL;
    for (int again = 0; again < 2; again++) {
        double start = now_us(), times[2] = {0, NAN};
        ours = sweep(SPACE " --chart \"$BUILD_DIR/matmul.svg\"", "\"$BUILD_DIR/matmul.csv\"");
        times[0] = now_us() - start;
        if (have_peer)
            times[1] =
                1e6 *
                strtod(run_command(text_of(
                           "CUDA_CACHE_PATH=$PWD/their-driver \"$PYTHON\" -W ignore "
                           "\"$SOURCE_DIR/tests/bench/kernel-tuner-peer.py\" "
                           "\"$SOURCE_DIR/examples/matmul.cl\" \"$SOURCE_DIR/kernels/include\" %d %zu | tail -n 1",
                           side, clkiln_device_index(device))),
                       &theirs);
        report(again ? "sweep 288 variants again" : "sweep 288 variants from empty caches", names, times, 2);
    }
    static const char *const axes[] = {"GX", "GY", "COLS", "ROWS", "DEPTH"};
    const char *winner = "";
    for (size_t i = 0; i < COUNT(axes); i++)
        winner = text_of("%s %s=%s", winner, axes[i], strsep(&ours, ","));
    const double times[] = {time_of(winner), theirs ? time_of(theirs) : NAN, time_of("COLS=1 ROWS=1")};
    report(text_of("the winner,%s", winner), names, times, 3);
}
