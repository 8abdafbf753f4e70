/* Unmodified programs under clkiln exec and alone. exec.py takes the times. */
#include "bench/bench.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

void bench_exec(void)
{
    const clkiln_device *device = clkiln_context_device(ctx);
    setenv("HOST_PLATFORM", clkiln_device_platform(device)->name, 1);
    setenv("OPENCV_OPENCL_DEVICE", text_of("%s:ALL:", clkiln_device_platform(device)->name), 1);
    /* The program itself, since libtool's wrapper script takes longer to start than all that exec does. */
    char *rest = run_command("cd \"$BUILD_DIR\" && LD_LIBRARY_PATH=\"$PWD/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\" "
                             "\"$PYTHON\" -B \"$SOURCE_DIR/tests/bench/exec.py\" .libs/clkiln tests/layer/host 9");
    for (const char *line; *rest && (line = strsep(&rest, "\n"));) {
        json_t *row = json_loads(line, 0, NULL), *value;
        const char *names[4] = {"clkiln"}, *name;
        double medians[4] = {json_number_value(json_array_get(row, 1))};
        size_t count = 1;
        json_object_foreach(json_array_get(row, 2), name, value) {
            if (count < COUNT(names)) {
                names[count] = name;
                medians[count++] = json_number_value(value);
            }
        }
        report(json_string_value(json_array_get(row, 0)), names, medians, count);
        json_decref(row);
    }
}
