#include "device/driver.h"

static const char *const environment[] = {"OCLGRIND_BUILD_OPTIONS", "OCLGRIND_INTERACTIVE", NULL};

const kiln_driver kiln_oclgrind_driver = {
    .platform = "Oclgrind",
    .environment = environment,
    .appended_options = {"OCLGRIND_BUILD_OPTIONS"},
    .source_name = "input.cl",
    .fails_optimised = true,
    .is_single_threaded = true,
    .shares_work_group_limit = true,
};
