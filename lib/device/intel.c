/* Intel's two runtimes, for CPUs and for GPUs. The binaries of both hold machine code. */
#include "device/driver.h"

static const char *const environment[] = {
    KILN_COMMON_ENVIRONMENT,
    /* The CPU runtime's. Its other variables set threads, memory sizes and logging. */
    "CL_CONFIG_CPU_EXPENSIVE_MEM_OPT",
    "CL_CONFIG_CPU_FORCE_MAX_WORK_GROUP_SIZE",
    "CL_CONFIG_CPU_FORCE_PRIVATE_MEM_SIZE",
    "CL_CONFIG_CPU_O0_VECTORIZATION",
    "CL_CONFIG_CPU_REQD_SUB_GROUP_SIZE",
    "CL_CONFIG_CPU_RT_LOOP_UNROLL_FACTOR",
    "CL_CONFIG_CPU_STREAMING_ALWAYS",
    "CL_CONFIG_CPU_SUB_GROUP_CONSTRUCTION",
    "CL_CONFIG_LLVM_OPTIONS",
    "CL_CONFIG_LTO_PM",
    "CL_CONFIG_REPLACE_IR_*",
    "CL_CONFIG_USE_FAST_RELAXED_MATH",
    "CL_CONFIG_USE_VTUNE",
    /* The GPU runtime's, and those of its compiler. The first turns on the debugging settings that follow it. */
    "NEOReadDebugKeys",
    "DisableForceToStateless",
    "DisableStatelessToStatefulOptimization",
    "EnableStatelessToStatefulBufferOffsetOpt",
    "ForceDefaultGrfCompilationMode",
    "ForceLargeGrfCompilationMode",
    "InjectApiBuildOptions",
    "InjectInternalBuildOptions",
    "NEO_FP64_EMULATION",
    "IGC_*",
    NULL,
};

static const char *const log_noise[] = {
    "Compilation started",
    "Compilation done",
    "Compilation failed",
    "Linking started",
    "Linking done",
    "Device build started",
    "Device build done",
    "Options used by backend compiler:*",
    "remark: *",
    "Kernel [\"<]*[\">] was *vectorized*",
    "Done.",
    NULL,
};

const kiln_driver kiln_intel_driver = {
    .platform = "Intel(R) OpenCL",
    .environment = environment,
    .had_unkeyed_settings = true,
    .log_noise = log_noise,
    .cache_sees_headers_since = 1, /* with an #include, it goes by what the front end made */
    .gives_native_code = true,
};
