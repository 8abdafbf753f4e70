/* Mesa's Rusticl. Its binary is SPIR-V, which it lowers to NIR at each load and compiles to machine code by the first
 * launch. It keeps both results in Mesa's shader cache alone, and no call gives them out or takes them in. The
 * variables of those later steps therefore never reach an entry. */
#include "device/driver.h"

#include <stdlib.h>

/* Seen in 22.3, and gone in 25.0. The releases between were not tried. */
static const char *known_fault(const clkiln_device *device)
{
    const char *version = clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION);
    bool is_llvmpipe = kiln_mentions(clkiln_device_name(device), kiln_bytes_of("llvmpipe"));
    return is_llvmpipe && version && strtol(version, NULL, 10) < 25
               ? "before Mesa 25, llvmpipe may end a kernel's loops after 65,535 iterations and report no error"
               : NULL;
}

static const char *const environment[] = {KILN_COMMON_ENVIRONMENT, NULL};

const kiln_driver kiln_rusticl_driver = {
    .platform = "rusticl",
    .environment = environment,
    .absence_hint = "it lists only the drivers that RUSTICL_ENABLE names, such as radeonsi, iris or llvmpipe",
    .portable_reason = "Rusticl's binary is SPIR-V, and its machine code is kept only in Mesa's shader cache",
    .cache_sees_headers_since = 22, /* with -I, it does not look the source up */
    .known_fault = known_fault,
};
