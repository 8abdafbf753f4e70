/* clkiln-worker, the program that each worker process runs. It holds its own copy of the library, so that it starts
 * wherever it lies, whichever way the host was linked. */
#include "precompile/service.h"
#include "tune/sweep-service.h"
#include "worker/worker.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    static const kiln_service *const services[] = {
        &kiln_precompile_service,
        &kiln_sweep_service,
        NULL,
    };
    unsetenv("CLKILN_CAPTURE"); /* it is for the launches of the worker's owner */
    return kiln_worker_main(argc, argv, services);
}
