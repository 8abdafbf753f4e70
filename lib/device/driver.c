#include "device/driver.h"

#include <stdlib.h>

static const char *const other_environment[] = {KILN_COMMON_ENVIRONMENT, NULL};

static const kiln_driver other_driver = {.environment = other_environment};

static const kiln_driver *const drivers[] = {&kiln_amd_driver,      &kiln_intel_driver, &kiln_nvidia_driver,
                                             &kiln_oclgrind_driver, &kiln_pocl_driver,  &kiln_rusticl_driver};

void kiln_drivers_prepare_worker(void)
{
    for (size_t i = 0; i < KILN_COUNT(drivers); i++)
        if (drivers[i]->build_process_setting[0])
            setenv(drivers[i]->build_process_setting[0], drivers[i]->build_process_setting[1], 0);
}

const kiln_driver *kiln_driver_for(const char *platform_name)
{
    for (size_t i = 0; i < KILN_COUNT(drivers); i++)
        if (strstr(platform_name, drivers[i]->platform))
            return drivers[i];
    return &other_driver;
}
